"""CSV and its relatives."""

import importlib.util
import os
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, Any

from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.model.limits import HEADER_SEARCH_LINES, LONGEST_LINE
from fourfold.sources.cells.numbers import split_sign
from fourfold.sources.file import File
from fourfold.sources.header import Header
from fourfold.sources.progress import progress
from fourfold.sources.readers.lines import (
    Line,
    filled,
    header_on,
    is_blank,
    no_header_found,
    ragged,
    read_lines,
)
from fourfold.sources.request import SCORES, Request
from fourfold.sources.rows import Rows

# The comma comes last, because it may be a decimal mark between the others.
_DELIMITERS = "\t;|,"
_HEAD_SIZE, _FIRST_LINES = 1 << 20, 5_000
# Below this size, loading DuckDB takes longer than reading the file.
LARGE_FILE = 1 << 18


def _own_parser() -> Any:
    """`csv` has one limit on a cell's size for the whole process; a new instance has its own."""
    spec = importlib.util.find_spec("_csv")
    assert spec is not None
    assert spec.loader is not None
    parser = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(parser)
    parser.field_size_limit(LONGEST_LINE)
    return parser


_csv = _own_parser()


@dataclass(frozen=True)
class _Layout:
    delimiter: str
    header: Header
    skipped: int
    # The number of lines before the first case.
    above: int


def read_delimited(file: File, request: Request) -> Rows:
    with file.as_utf8(request.reading.encoding) as path:
        layout = _find_layout(file, path, request)
        rows = None
        if path.stat().st_size >= LARGE_FILE and not layout.header.is_count_table:
            rows = _read_if_regular(file, path, layout, request)
        if rows is None:
            rows = _read_line_by_line(file, path, layout, request)
    rows.files = [{"delimiter": layout.delimiter, "skipped_lines": layout.skipped}]
    return rows


def first_lines(file: File, request: Request) -> Iterator[tuple[dict[str, Any], list[list[str]]]]:
    """The top of the file as cells, split on each separator in turn, with the ledger's details."""
    with file.as_utf8(request.reading.encoding) as path:
        head = _head(file, path, request)
    for delimiter in request.reading.delimiter or _DELIMITERS:
        with suppress(_csv.Error):
            yield {"delimiter": delimiter}, list(_reader(head, delimiter))


def _text_lines(file: File, text: IO[str]) -> Iterator[str]:
    for line in iter(partial(text.readline, LONGEST_LINE + 2), ""):
        if len(line) > LONGEST_LINE + 1:
            raise file.line_too_long()
        yield line


def _reader(lines: Iterable[str], delimiter: str) -> Any:
    # Strict, so that a stray quote cannot swallow rows; spaces after a closing quote are no fault.
    padding = re.compile(f'" +(?={re.escape(delimiter)}|$)')
    trimmed = (padding.sub('"', line) if '" ' in line else line for line in lines)
    return _csv.reader(trimmed, delimiter=delimiter, skipinitialspace=True, strict=True)


def _head(file: File, path: Path, request: Request) -> list[str]:
    head, size, skip = [], 0, request.reading.skip or 0
    with path.open(encoding="utf-8-sig") as text:
        for line in islice(_text_lines(file, text), skip, skip + HEADER_SEARCH_LINES):
            if "\0" in line:
                raise file.undecodable(request.reading.encoding)
            head.append(line)
            if (size := size + len(line)) > _HEAD_SIZE and len(head) > 10:
                break
    return head


def _find_layout(file: File, path: Path, request: Request) -> _Layout:
    reading, head = request.reading, _head(file, path, request)
    delimiters, skip = reading.delimiter or _DELIMITERS, reading.skip or 0
    seen = []
    for start, line in enumerate(head):
        if not line.strip().strip(delimiters + ' "'):
            continue
        readings = []
        for delimiter in delimiters:
            reader = _reader(head[start : start + 20], delimiter)
            try:
                cells = next(reader)
            except _csv.Error:
                continue
            if header := header_on(cells, request, file.name):
                height = 0 if reading.no_header else reader.line_num
                return _Layout(delimiter, header, skip + start, skip + start + height)
            readings.append(cells)
        seen.append(max(readings, key=len, default=[line]))
        if reading.no_header:
            break
    raise no_header_found([cells for cells in seen if not is_blank(cells)], request, file.name)


def _read_if_regular(file: File, path: Path, layout: _Layout, request: Request) -> Rows | None:
    from fourfold.sources.readers.large_csv import read_large_csv

    # DuckDB lets pass some faults of a file's layout, which show in its first lines.
    first = islice(_lines(file, path, layout, lambda _done: None), _FIRST_LINES)
    deque(filled(first, layout.header, file.place), maxlen=0)
    with path.open(encoding="utf-8", newline="") as text:
        above = list(islice(_text_lines(file, text), layout.above))
    return read_large_csv(file, path, layout.delimiter, above, layout.header, request)


def _read_line_by_line(file: File, path: Path, layout: _Layout, request: Request) -> Rows:
    """The reading that defines the result: it knows line numbers, blank rows and all line ends."""
    size, done = path.stat().st_size, [0]
    with progress(file.name, lambda: done[-1] / size):
        lines = partial(_lines, file, path, layout, done.append)
        return read_lines(lines, layout.header, request, file.name, file.place)


def _lines(
    file: File, path: Path, layout: _Layout, advance: Callable[[int], None]
) -> Iterator[Line]:
    width, number = len(layout.header.names), layout.above + 1
    with path.open(encoding="utf-8-sig") as text:
        reader = _reader(islice(_text_lines(file, text), layout.above, None), layout.delimiter)
        try:
            for cells in reader:
                following = layout.above + reader.line_num + 1
                if following > number + 1 and _holds_rows(cells, layout):
                    raise _csv.Error
                if len(cells) > width and _splits_a_score(cells, layout):
                    raise ragged((number, cells), layout.header, file.place)
                yield number, cells
                number = following
                if not number % 8192:
                    advance(os.lseek(text.fileno(), 0, os.SEEK_CUR))
        except _csv.Error:
            raise InputError(
                _(
                    "{place}: a cell opens a quote and does not close it at its end. "
                    'Correct the row; a quote inside a cell is written twice ("").'
                ),
                "bad_row",
                place=file.place(number),
            ) from None


def _holds_rows(cells: list[str], layout: _Layout) -> bool:
    """Two cells that are each a lone quote, as ditto marks are, enclose the rows between them."""
    delimiter, ends = layout.delimiter, (layout.delimiter, "\n")
    return any("\n" in c and c.startswith(ends) and c.endswith(ends) for c in cells) and all(
        line.count(delimiter) == len(layout.header.names) - 1
        for line in delimiter.join(cells).split("\n")
    )


def _splits_a_score(cells: list[str], layout: _Layout) -> bool:
    """Whether a row is too wide because of an unquoted decimal comma, as in 0,9 or <0,05."""
    wanted = layout.header.positions
    return layout.delimiter == "," and any(
        split_sign(cells[at])[1].lstrip("-").isdigit() and cells[at + 1].isdigit()
        for role, at in wanted.items()
        if role in SCORES and at + 1 not in wanted.values()
    )
