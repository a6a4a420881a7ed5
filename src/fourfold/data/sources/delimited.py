"""CSV and its relatives."""

import csv
import os
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from functools import cached_property, partial
from itertools import compress, islice
from pathlib import Path
from typing import IO, Any

from fourfold.core.confusion import Array
from fourfold.core.limits import HEADER_SEARCH_LINES, LONGEST_LINE
from fourfold.data.file import File
from fourfold.data.header import Header
from fourfold.data.printed.grids import CandidateGrid
from fourfold.data.printed.reading import SeveralTables, find_layout_or_table, grids_of_text
from fourfold.data.readers.csv_excerpt import excerpt
from fourfold.data.readers.csv_layout import (
    DELIMITERS,
    Layout,
    find_layout,
    is_misaligned,
    is_split_number,
    split,
    split_until_bad_quote,
)
from fourfold.data.readers.empty_rows import (
    EmptyCases,
    Line,
    empty_cases,
    empty_is_a_label,
    is_lone,
)
from fourfold.data.readers.large_csv import open_regular_scan, read_large_csv
from fourfold.data.readers.lines import (
    batch_lines,
    guess_header,
    iter_cases,
    pick_cells,
    ragged_row_error,
    read_lines,
    request_header,
)
from fourfold.data.readers.markdown import without_markup
from fourfold.data.readers.scan import Scan, is_padded
from fourfold.data.request import SCORES, Request
from fourfold.data.row_tables import QueryTable, RowTable, spool_records
from fourfold.data.rows import Rows
from fourfold.data.sources.scanned import ScannedSource
from fourfold.data.sources.source import Format, Source
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.progress import progress

_HEAD_SIZE = 1 << 20
# Below this size, loading DuckDB takes longer than reading the file.
LARGE_FILE = 1 << 18


class DelimitedSource(ScannedSource):
    """Python's `csv` defines the result. DuckDB reads a large file if it would agree."""

    # Whether the line reader gave rows of `batches`, and so should give those of `take`.
    _was_read_by_line = False
    _note_lines = 0

    @cached_property
    def _path(self) -> Path:
        path = self.workspace.files.enter_context(self.file.as_utf8(self.request.reading.encoding))
        if plain := without_markup(path):
            self._note_lines, path = plain.note_lines, self.workspace.new_path()
            path.write_text(plain.text, encoding="utf-8", newline="")
        return path

    @cached_property
    def _top(self) -> list[str]:
        return _read_top(self.file, self._path, self.request)

    @cached_property
    def _layout(self) -> Layout:
        return find_layout(self.file, self._top, self.request)

    def _find_header(self) -> Header:
        return self._layout.header

    @property
    def details(self) -> dict[str, Any]:
        return self._layout.details | {"note_lines": self._note_lines}

    @property
    def _start(self) -> int:
        return _offset_of_cases(self.file, self._path, self._layout)

    def aggregate(self) -> Rows:
        file, path, request = self.file, self._path, self.request
        try:
            layout = find_layout_or_table(lambda: self._layout, self._grids, request, file.name)
        except SeveralTables as error:
            error.propose_the_last([""] * (request.reading.skip or 0) + self._top)
            raise
        if isinstance(layout, Rows):
            return layout
        rows = None
        if is_large(path) and not layout.header.is_count_table:
            rows = read_large_csv(file, path, layout, self._start, request)
        if rows is None:
            rows = _read_line_by_line(file, path, layout, request)
        rows.files = [self.details]
        return rows

    def _grids(self, most_lines: int) -> Iterator[CandidateGrid]:
        top = self._top
        if len(top) <= most_lines and sum(map(len, top)) <= _HEAD_SIZE:
            yield from grids_of_text(top, self.request.reading.delimiter)

    def _lines(self) -> Iterator[Line]:
        lines = _split_lines(self.file, self._path, self._layout, self.request, lambda _done: None)
        return self.workspace.enter_context(closing(lines))

    @cached_property
    def _empty_cases(self) -> EmptyCases | None:
        return empty_cases(self._lines(), self.header, self.request)

    def _rows(self) -> Iterator[list[str]]:
        cases = iter_cases(self._lines(), self.header, self.file.place, self._empty_cases)
        return (cells for _number, cells in cases)

    def head(self, positions: Sequence[int], most: int | None) -> Iterator[Sequence[str]]:
        return pick_cells(islice(self._rows(), most), positions)

    @cached_property
    def _scan(self) -> Scan | None:
        if self.header.is_count_table:
            return None
        scan = open_regular_scan(self.workspace.database, self._path, self._layout, self._start)
        return self.workspace.enter_context(scan)

    def scan(self) -> Scan | None:
        """It has the blank rows too. A query that meets an irregular row raises `duckdb.Error`."""
        return self._scan

    def _cases(self) -> Scan:
        assert self._scan
        if empty_is_a_label(self.request) and not is_padded(self._scan, self.header, self.request):
            return self._scan
        return self._scan.without_blank_rows()

    def batches(self, is_needed: Callable[[str], bool]) -> Iterator[Rows]:
        done = 0
        # In a lone column a blank line is a case, which DuckDB would drop.
        if is_large(self._path) and not is_lone(self.header) and self._scan:
            import duckdb

            with suppress(duckdb.InvalidInputException, duckdb.OutOfMemoryException):
                for rows in super().batches(is_needed):
                    done += len(rows)
                    yield rows
                return
        self._was_read_by_line = True
        rest = islice(self._rows(), done, None)
        yield from batch_lines(rest, self.header.only(is_needed), self.request.reading)

    def order_of(self, role: str, spellings: Sequence[str]) -> list[str]:
        # A small file is read line by line, which meets the spellings in their order.
        return super().order_of(role, spellings) if is_large(self._path) else list(spellings)

    def take(self, marks: Array) -> RowTable:
        names = list(self.columns)
        if not self._was_read_by_line:
            sql = excerpt(self._path, self._layout, self._start, marks, self.workspace.new_path())
            return (
                QueryTable.marked(self.workspace, names, sql, marks) if sql else super().take(marks)
            )
        picked = pick_cells(compress(self._rows(), marks), range(len(names)))
        records = ((*cells, mark) for cells, mark in zip(picked, marks[marks > 0], strict=False))
        types = [*["VARCHAR"] * len(names), "BIGINT"]
        sql = spool_records(records, types, self.workspace.new_path())
        return QueryTable(self.workspace, names, sql)

    def for_preview(self) -> Source:
        reading = self.request.reading
        if any("\0" in line for line in self._top):
            raise self.file.undecodable(reading.encoding)
        delimiters = reading.delimiter or DELIMITERS + " "
        splits = (split_until_bad_quote(self._top, each) for each in delimiters)
        request = request_header(guess_header(splits, self.file, reading), self.request)
        return DelimitedSource(self.file, request, self.workspace)


FORMAT = Format(
    "delimited",
    DelimitedSource,
    frozenset({"encoding", "delimiter", "decimal", "skip", "no_header", "truth_in"}),
    may_be_gzipped=True,
    joins_in_duckdb=True,
)


def is_large(path: Path) -> bool:
    return path.stat().st_size >= LARGE_FILE


def _text_lines(file: File, text: IO[str]) -> Iterator[str]:
    for line in iter(partial(text.readline, LONGEST_LINE + 2), ""):
        if len(line) > LONGEST_LINE + 1:
            raise file.line_too_long()
        yield line


def _read_top(file: File, path: Path, request: Request) -> list[str]:
    head, size, skip = [], 0, request.reading.skip or 0
    with path.open(encoding="utf-8-sig") as text:
        for line in islice(_text_lines(file, text), skip, skip + HEADER_SEARCH_LINES):
            head.append(line)
            if (size := size + len(line)) > _HEAD_SIZE and len(head) > 10:
                break
    return head


def _offset_of_cases(file: File, path: Path, layout: Layout) -> int:
    """The byte at which the first case starts."""
    with path.open(encoding="utf-8", newline="") as text:
        return sum(len(line.encode()) for line in islice(_text_lines(file, text), layout.above))


def _read_line_by_line(file: File, path: Path, layout: Layout, request: Request) -> Rows:
    """The rows, from the reader that knows line numbers, blank rows and all line ends."""
    size, done = path.stat().st_size, [0]
    with progress(file.name, lambda: done[-1] / size), ExitStack() as passes:

        def lines() -> Iterator[Line]:
            # A pass that a refusal cuts short would keep the file open.
            started = _split_lines(file, path, layout, request, done.append)
            return passes.enter_context(closing(started))

        return read_lines(lines, layout.header, request, file.name, file.place)


def _split_lines(
    file: File, path: Path, layout: Layout, request: Request, advance: Callable[[int], None]
) -> Generator[Line, None, None]:
    width, number = len(layout.header.names), layout.above + 1
    with path.open(encoding="utf-8-sig") as text:
        lines: Iterator[str] = islice(_text_lines(file, text), layout.above, None)
        if layout.names_at:
            lines = _check_alignment(
                file, lines, layout, strictly=request.reading.delimiter is None
            )
        reader = split(lines, layout.delimiter)
        try:
            for cells in reader:
                following = layout.above + reader.line_num + 1
                if following > number + 1 and _holds_rows(cells, layout):
                    raise csv.Error
                if len(cells) > width and _splits_a_score(cells, layout):
                    raise ragged_row_error((number, cells), layout.header, file.place)
                yield number, cells
                number = following
                if not number % 8192:
                    advance(os.lseek(text.fileno(), 0, os.SEEK_CUR))
        except csv.Error:
            raise InputError(
                _(
                    "{place}: a cell opens a quote and does not close it at its end. "
                    'Correct the row; a quote inside a cell is written twice ("").'
                ),
                "bad_row",
                place=file.place(number),
            ) from None


def _check_alignment(
    file: File, lines: Iterator[str], layout: Layout, strictly: bool
) -> Iterator[str]:
    for number, line in enumerate(lines, layout.above + 1):
        if is_misaligned(line, layout.names_at, strictly):
            raise InputError(
                _(
                    "{place}: the cells are not under their names, so one may be empty and another "
                    "hold a space. Write NA in empty cells and quote those with spaces, or save "
                    "the file as CSV."
                ),
                "bad_row",
                place=file.place(number),
            )
        yield line


def _holds_rows(cells: list[str], layout: Layout) -> bool:
    """Whether a quoted cell holds whole rows, as it does between two ditto marks."""
    delimiter, ends = layout.delimiter, (layout.delimiter, "\n")
    return any("\n" in c and c.startswith(ends) and c.endswith(ends) for c in cells) and all(
        line.count(delimiter) == len(layout.header.names) - 1
        for line in delimiter.join(cells).split("\n")
    )


def _splits_a_score(cells: list[str], layout: Layout) -> bool:
    """Whether a row is too wide because of an unquoted decimal comma, as in 0,9 or <0,05."""
    wanted = layout.header.positions
    return layout.delimiter == "," and any(
        is_split_number(cells, at)
        for role, at in wanted.items()
        if role in SCORES and at + 1 not in wanted.values()
    )
