"""Every cell of a file as text, in any format, by the readers that will later read it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NamedTuple

from fourfold.data.file import File
from fourfold.data.header import CONVENTIONAL
from fourfold.data.request import Reading, Request, role_of
from fourfold.data.rows import BATCH
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.text import normalize, spell

_FIRST_LINES = 60


class CellTable(NamedTuple):
    names: Sequence[str]
    rows: Iterable[Sequence[str | None]]
    sheets: Sequence[str] = ()
    sheet: str | None = None
    # Its number of rows, where that is known without going through them.
    size: int = 0


def _nothing_wanted(reading: Reading) -> Request:
    """Whether the header looks like a case is left for the real reading to ask."""
    reading = replace(reading, skip=reading.skip or 0)
    return Request({}, answers=(), has_truth=False, reading=reading)


@contextmanager
def cell_table(file: File, reading: Reading) -> Iterator[CellTable]:
    request = _nothing_wanted(reading)
    if file.format == "delimited":
        from fourfold.data.readers.delimited import delimited_cases, first_lines

        header = _likeliest_header(first_lines(file, request), file, reading)
        with delimited_cases(file, _wanting(header, request)) as (found, cases):
            yield CellTable(found.names, cases())
    elif file.format == "workbook":
        yield _of_a_workbook(file, request)
    elif file.format in ("parquet", "json"):
        with _scanned(file, request) as table:
            yield table
    else:
        columns = _columns(file, request)
        rows = zip(*(map(spell, values) for values in columns.values()), strict=False)
        yield CellTable(list(columns), rows, size=max(map(len, columns.values()), default=0))


def _filled(cells: Sequence[str]) -> list[str]:
    return [cell for cell in cells if cell.strip()]


def _likeliest_header(splits: Iterable[list[list[str]]], file: File, reading: Reading) -> list[str]:
    """Of the first way to split the lines that makes a table: the first row that is about full."""
    lone: list[str] = []
    for lines in splits:
        rows = [cells for cells in lines if _filled(cells)][:_FIRST_LINES]
        widths = Counter(map(len, rows))
        width = max(widths, key=lambda each: (widths[each], each), default=0)
        if width > 1:
            usual = sorted(len(_filled(cells)) for cells in rows)[len(rows) // 2]
            # A title has one cell. R's header, and a printed table's, lack the first.
            least = min(max(usual - 1, 2), max(map(len, map(_filled, rows))))
            return (
                rows[0] if reading.no_header else next(r for r in rows if len(_filled(r)) >= least)
            )
        lone = lone or next(iter(rows), [])
    if not lone:
        raise InputError(_("{file} holds no table."), "no_cases", file=file.name)
    return lone


def _wanting(header: list[str], request: Request) -> Request:
    """The readers find a header by the columns that are asked for."""
    if request.reading.no_header:
        return replace(request, columns={role_of("id", 0): str(len(header))})
    times = Counter(map(normalize, _filled(header)))
    names = [name for name in _filled(header) if times[normalize(name)] == 1] or _filled(header)
    # The usual names say what their columns hold, which tells row names from a stray separator.
    roles = {
        role: n for role, usual in CONVENTIONAL.items() for n in names if normalize(n) in usual
    }
    others = [name for name in names if name not in roles.values()][:2]
    return replace(request, columns=roles | {role_of("id", at): n for at, n in enumerate(others)})


def _of_a_workbook(file: File, request: Request) -> CellTable:
    """The sheet that was chosen, or else the longest."""
    from fourfold.data.readers.workbook import first_rows, sheet_cases

    sheets = first_rows(file, replace(request, reading=replace(request.reading, sheet=None)))
    longest = max(sheets, key=lambda name: sheets[name][0], default="")
    sheet = request.reading.sheet if request.reading.sheet in sheets else longest
    reading = replace(request.reading, sheet=sheet)
    header = _likeliest_header([sheets[sheet][1]] if sheet else [], file, reading)
    found, cases = sheet_cases(file, _wanting(header, replace(request, reading=reading)))
    return CellTable(found.names, (cells for cells, _values in cases()), list(sheets), sheet)


@contextmanager
def _scanned(file: File, request: Request) -> Iterator[CellTable]:
    from fourfold.data.database import connect
    from fourfold.data.readers.json_records import json_scan
    from fourfold.data.readers.parquet import as_input_errors, parquet_scan

    with connect(file) as database:
        if file.format == "json":
            with json_scan(database, file, request, whole=True) as (scan, header, _values):
                yield CellTable(header.names, scan.records(", ".join(scan.cells or ["NULL"])))
            return
        with file.under_a_plain_name() as path, as_input_errors(file):
            scan, header, _restores, _narrow = parquet_scan(database, path, file, request)
            size = scan.count()
            yield CellTable(header.names, scan.records(", ".join(scan.cells)), size=size)


def _columns(file: File, request: Request) -> dict[str, Any]:
    from fourfold.data.readers.column_files import arrow_table, npz_columns
    from fourfold.data.readers.statistical import labelled_columns

    if file.format == "npz":
        return npz_columns(file)
    if file.format == "arrow":
        table = arrow_table(file).flatten()
        return {name: _Cells(each) for name, each in zip(table.column_names, table, strict=True)}
    return labelled_columns(file, request)


class _Cells:
    """An Arrow column, turned into Python's values a part at a time."""

    def __init__(self, column: Any) -> None:
        self._column = column

    def __len__(self) -> int:
        return len(self._column)

    def __iter__(self) -> Iterator[Any]:
        for start in range(0, len(self), BATCH):
            yield from self._column.slice(start, BATCH).to_pylist()
