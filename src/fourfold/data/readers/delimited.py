"""CSV and its relatives."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from fourfold.core.limits import HEADER_SEARCH_LINES, LONGEST_LINE
from fourfold.data.cells.splitting import BadQuote, out_of_line, split
from fourfold.data.file import File
from fourfold.data.header import Header
from fourfold.data.printed.two_by_two import MOST_LINES, layout_or_table
from fourfold.data.readers.empty_rows import Line, empty_cases
from fourfold.data.readers.layout import (
    DELIMITERS,
    Layout,
    as_far_as_it_splits,
    find_layout,
    is_split_number,
)
from fourfold.data.readers.lines import filled, ragged, read_lines
from fourfold.data.request import SCORES, Request
from fourfold.data.rows import Rows
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.progress import progress

if TYPE_CHECKING:
    from fourfold.data.database import Connection
    from fourfold.data.readers.duck import Scan

_HEAD_SIZE = 1 << 20
# Below this size, loading DuckDB takes longer than reading the file.
LARGE_FILE = 1 << 18


def read_delimited(file: File, request: Request) -> Rows:
    with file.as_utf8(request.reading.encoding) as path:
        head = _head(file, path, request)
        layout = layout_or_table(
            partial(find_layout, file, head, request), _as_cells(head, request), request, file.name
        )
        if isinstance(layout, Rows):
            return layout
        rows = None
        if path.stat().st_size >= LARGE_FILE and not layout.header.is_count_table:
            from fourfold.data.readers.large_csv import read_large_csv

            rows = read_large_csv(file, path, layout, _first_case(file, path, layout), request)
        if rows is None:
            rows = _read_line_by_line(file, path, layout, request)
    rows.files = [layout.details]
    return rows


@contextmanager
def guarded_scan(
    database: "Connection", file: File, request: Request
) -> Iterator["tuple[Scan, Header, dict[str, Any]] | None"]:
    """The file as a relation, with the ledger's details; None if it must be read line by line.

    So must it if a query that reads all its rows raises `duckdb.Error`.
    """
    from fourfold.data.readers.large_csv import regular_scan

    with ExitStack() as stack:
        path = stack.enter_context(file.as_utf8(request.reading.encoding))
        layout, scan = find_layout(file, _head(file, path, request), request), None
        if not layout.header.is_count_table:
            start = _first_case(file, path, layout)
            scan = stack.enter_context(regular_scan(database, path, layout, start))
        yield None if scan is None else (scan, layout.header, layout.details)


@contextmanager
def delimited_cases(
    file: File, request: Request
) -> Iterator[tuple[Header, Callable[[], Iterator[list[str]]]]]:
    """The header, and a function that goes through the cells of each row."""
    with file.as_utf8(request.reading.encoding) as path:
        layout = find_layout(file, _head(file, path, request), request)

        lines = partial(_lines, file, path, layout, request, lambda _done: None)
        empty = empty_cases(lines(), layout.header, request)

        def cases() -> Iterator[list[str]]:
            return (cells for _number, cells in filled(lines(), layout.header, file.place, empty))

        yield layout.header, cases


def first_lines(file: File, request: Request) -> Iterator[list[list[str]]]:
    """Split on each separator in turn, for when no column is known to look for."""
    with file.as_utf8(request.reading.encoding) as path:
        head = _head(file, path, request)
    if any("\0" in line for line in head):
        raise file.undecodable(request.reading.encoding)
    for delimiter in request.reading.delimiter or DELIMITERS + " ":
        yield as_far_as_it_splits(head, delimiter)


def _as_cells(
    head: list[str], request: Request
) -> Iterator[tuple[dict[str, Any], list[list[str]]]]:
    """Split on each separator in turn, if they are few enough lines for a printed table."""
    lines = [line for line in head if line.strip()]
    for delimiter in request.reading.delimiter or DELIMITERS + " ":
        if not 0 < len(lines) <= MOST_LINES:
            return
        if delimiter != " ":
            with suppress(BadQuote):
                yield {"delimiter": delimiter}, list(split(lines, delimiter))
            continue
        for gap in (r"\s{2,}", r"\s+"):
            table = [re.split(gap, line.strip()) for line in lines]
            for line, cells in zip(lines, table, strict=True):
                if line[0].isspace() and len(cells) < len(table[-1]):
                    cells.insert(0, "")
            yield {"delimiter": delimiter}, table


def _text_lines(file: File, text: IO[str]) -> Iterator[str]:
    for line in iter(partial(text.readline, LONGEST_LINE + 2), ""):
        if len(line) > LONGEST_LINE + 1:
            raise file.line_too_long()
        yield line


def _head(file: File, path: Path, request: Request) -> list[str]:
    head, size, skip = [], 0, request.reading.skip or 0
    with path.open(encoding="utf-8-sig") as text:
        for line in islice(_text_lines(file, text), skip, skip + HEADER_SEARCH_LINES):
            head.append(line)
            if (size := size + len(line)) > _HEAD_SIZE and len(head) > 10:
                break
    return head


def _first_case(file: File, path: Path, layout: Layout) -> int:
    """Its offset in bytes."""
    with path.open(encoding="utf-8", newline="") as text:
        return sum(len(line.encode()) for line in islice(_text_lines(file, text), layout.above))


def _read_line_by_line(file: File, path: Path, layout: Layout, request: Request) -> Rows:
    """The reading that defines the result: it knows line numbers, blank rows and all line ends."""
    size, done = path.stat().st_size, [0]
    with progress(file.name, lambda: done[-1] / size):
        lines = partial(_lines, file, path, layout, request, done.append)
        return read_lines(lines, layout.header, request, file.name, file.place)


def _lines(
    file: File, path: Path, layout: Layout, request: Request, advance: Callable[[int], None]
) -> Iterator[Line]:
    width, number = len(layout.header.names), layout.above + 1
    with path.open(encoding="utf-8-sig") as text:
        lines: Iterator[str] = islice(_text_lines(file, text), layout.above, None)
        if layout.names_at:
            lines = _in_line(file, lines, layout, strictly=request.reading.delimiter is None)
        reader = split(lines, layout.delimiter)
        try:
            for cells in reader:
                following = layout.above + reader.line_num + 1
                if following > number + 1 and _holds_rows(cells, layout):
                    raise BadQuote
                if len(cells) > width and _splits_a_score(cells, layout):
                    raise ragged((number, cells), layout.header, file.place)
                yield number, cells
                number = following
                if not number % 8192:
                    advance(os.lseek(text.fileno(), 0, os.SEEK_CUR))
        except BadQuote:
            raise InputError(
                _(
                    "{place}: a cell opens a quote and does not close it at its end. "
                    'Correct the row; a quote inside a cell is written twice ("").'
                ),
                "bad_row",
                place=file.place(number),
            ) from None


def _in_line(file: File, lines: Iterator[str], layout: Layout, strictly: bool) -> Iterator[str]:
    for number, line in enumerate(lines, layout.above + 1):
        if out_of_line(line, layout.names_at, strictly):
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
    """Two cells that are each a lone quote, as ditto marks are, enclose the rows between them."""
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
