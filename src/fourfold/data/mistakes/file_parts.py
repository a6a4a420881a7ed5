"""One file, read twice more: for the columns that decide, then for the whole of the rows picked."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from itertools import islice
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

import duckdb
import numpy as np

from fourfold.core.confusion import Array
from fourfold.core.kinds.mistaken import Mistaken
from fourfold.data.cells.in_sql import as_number, mark_of
from fourfold.data.cells.numbers import NumberReader
from fourfold.data.cells.stored import Restore, respell
from fourfold.data.database import Connection
from fourfold.data.file import File
from fourfold.data.header import Header
from fourfold.data.mistakes.row_filter import RowFilter
from fourfold.data.mistakes.row_tables import Listed, Record, spooled
from fourfold.data.readers import delimited
from fourfold.data.readers.duck import Scan, is_padded
from fourfold.data.readers.empty_rows import empty_is_a_label, is_lone
from fourfold.data.readers.json_records import json_scan
from fourfold.data.readers.parquet import parquet_scan, whole_columns
from fourfold.data.request import NUMBERS, Request
from fourfold.data.rows import BATCH, Coded, Limits, Rows, on_the_threshold, read_numbers

_FIRST_CELLS = 1_000


class Part(NamedTuple):
    header: Header
    names: list[str]
    size: int
    found: Mistaken
    # From a mark for each row to the rows whose mark is not 0, with that as their last column:
    # a query whose columns are c0, c1 and so on, or else the values.
    marked: Callable[[Array], str | Listed]


@dataclass(frozen=True)
class Rereading:
    file: File
    request: Request
    row_filter: RowFilter
    database: Connection
    # What must stay open until the rows are written, and a name of its own for a scratch file.
    stack: ExitStack
    spool: Path

    def part(self) -> Part:
        readers = {"parquet": self._parquet, "json": self._json, "workbook": self._workbook}
        return readers.get(self.file.format, self._delimited)()

    def _delimited(self) -> Part:
        file, request = self.file, self.request
        if file.path.stat().st_size >= delimited.LARGE_FILE:
            found = self.stack.enter_context(delimited.guarded_scan(self.database, file, request))
            # In a lone column, a blank line is a case.
            if found and not is_lone(found[1]):
                scan, header, _details = found
                with suppress(duckdb.InvalidInputException, duckdb.OutOfMemoryException):
                    if not empty_is_a_label(request) or is_padded(scan, header, request):
                        scan = scan.without_blank_rows()
                    return self._scanned(scan, header, list(header.names), scan.cells)
        header, lines = self.stack.enter_context(delimited.delimited_cases(file, request))
        width = len(header.names)

        def marked(marks: Array) -> str:
            records = ((*(cells + [""] * width)[:width], m) for cells, m in _picked(lines(), marks))
            return spooled(records, [*["VARCHAR"] * width, "BIGINT"], self.spool)

        return Part(header, list(header.names), *self._sift_lines(lines(), header), marked)

    def _workbook(self) -> Part:
        from fourfold.data.readers.workbook import sheet_cases

        header, cases = sheet_cases(self.file, self.request)
        names = list(header.names)

        def marked(marks: Array) -> Listed:
            records = [(*values, mark) for (_cells, values), mark in _picked(cases(), marks)]
            columns = list(zip(*records, strict=True)) or [()] * (len(names) + 1)
            return Listed(self.database, names, columns, self.spool)

        lines = (cells for cells, _values in cases())
        return Part(header, names, *self._sift_lines(lines, header), marked)

    def _parquet(self) -> Part:
        path = self.stack.enter_context(self.file.under_a_plain_name())
        scan, header, restores, narrow = parquet_scan(self.database, path, self.file, self.request)
        names, cells = map(list, zip(*whole_columns(self.database, path, self.file), strict=True))
        return self._scanned(scan, header, names, cells, restores, narrow)

    def _json(self) -> Part:
        opened = json_scan(self.database, self.file, self.request, whole=True)
        scan, header, values = self.stack.enter_context(opened)
        kinds = next(scan.records(", ".join(f"list(DISTINCT {_kind(value)})" for value in values)))
        cells = list(map(_typed, values, kinds))
        return self._scanned(scan, header, list(header.names), cells)

    def _sift_lines(self, lines: Iterable[list[str]], header: Header) -> tuple[int, Mistaken]:
        header = self._needed(header)
        # With a spare cell, since one position alone would not give a tuple.
        records = map(itemgetter(*header.positions.values(), 0), lines)
        return self.row_filter.sift(self._batches(records, header))

    def _scanned(
        self,
        scan: Scan,
        whole: Header,
        names: list[str],
        cells: list[str],
        restores: Mapping[str, Restore] | None = None,
        narrow: dict[str, Any] | None = None,
    ) -> Part:
        header = self._needed(whole)
        values = {role: scan.value(role, at) for role, at in header.positions.items()}
        stored = [role for role in NUMBERS.among(values) if header.positions[role] in scan.floats]

        def sift(converted: dict[str, str]) -> tuple[int, Mistaken]:
            records = scan.records(", ".join((values | converted).values()))
            numbers = {*stored, *converted}
            return self.row_filter.sift(self._batches(records, header, numbers, restores, narrow))

        def marked(marks: Array) -> str:
            self.database.register(self.spool.name, {"mark": marks})
            selection = ", ".join(f"{cell} AS c{at}" for at, cell in enumerate([*cells, "mark"]))
            joined = f"{scan.relation} POSITIONAL JOIN {self.spool.name}"
            return f"SELECT {selection} FROM {joined} WHERE mark > 0"

        as_text = {r: values[r] for r in NUMBERS.among(values) if r not in stored}
        if converted := self._converted(scan, as_text):
            # Unless a cell needs judgement, as does <0.05.
            with suppress(duckdb.ConversionException, duckdb.InvalidInputException):
                return Part(whole, names, *sift(converted), marked)
        return Part(whole, names, *sift({}), marked)

    def _converted(self, scan: Scan, cells: Mapping[str, str]) -> dict[str, str]:
        """The SQL that reads each column of numbers whose first cells show their decimal mark."""
        converted = {}
        for role, cell in cells.items():
            reader = NumberReader.of(role, "", self.request.reading)
            reader.read([text or "" for (text,) in scan.records(cell, f"LIMIT {_FIRST_CELLS}")])
            if mark_of(reader) and not reader.censored:
                converted[role] = as_number(cell, reader)
        return converted

    def _needed(self, header: Header) -> Header:
        positions = {
            role: at for role, at in header.positions.items() if self.row_filter.needs(role)
        }
        return replace(header, positions=positions)

    def _batches(
        self,
        records: Iterator[Record],
        header: Header,
        converted: Collection[str] = (),
        restores: Mapping[str, Restore] | None = None,
        narrow: dict[str, Any] | None = None,
    ) -> Iterator[Rows]:
        """As `collect` reads them, but with an entry for each row."""
        names, reading = header.picked, self.request.reading
        while batch := list(islice(records, BATCH)):
            cells = {role: list(map(itemgetter(at), batch)) for at, role in enumerate(names)}
            text = {role: Coded.of(cells[role]) for role in names if role not in NUMBERS}
            respell(text, restores or {})
            readers = [NumberReader.of(role, names[role], reading) for role in NUMBERS.among(names)]
            numbers = {
                each.role: np.array(cells[each.role], np.float64)
                if each.role in converted
                else read_numbers(cells[each.role], each)
                for each in readers
            }
            limits = Limits.among(cells, *readers)
            rows = Rows(names, text, numbers, narrow=narrow or {}, limits=limits)
            yield on_the_threshold(rows, self.request)


def _picked(rows: Iterable[Any], marks: Array) -> Iterator[tuple[Any, int]]:
    return ((row, int(mark)) for row, mark in zip(rows, marks, strict=False) if mark)


def _kind(value: str) -> str:
    """A whole number that is too long for a type to hold is an id."""
    return rf"if(regexp_full_match({value}::VARCHAR, '-?\d{{19,}}'), 'VARCHAR', json_type({value}))"


def _typed(value: str, kinds: list[str | None]) -> str:
    """A field of JSON, in the one type that all its values have, or else as text."""
    found, text = set(kinds) - {None, "NULL"}, f"({value} ->> '$')"
    for kind, held in (
        ("BOOLEAN", {"BOOLEAN"}),
        ("BIGINT", {"BIGINT", "UBIGINT"}),
        ("DOUBLE", {"BIGINT", "UBIGINT", "DOUBLE"}),
    ):
        if found and found <= held:
            return f"{text}::{kind}"
    return text
