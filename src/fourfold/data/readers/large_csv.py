"""DuckDB's reader of large delimited files, used only where the line reader would agree."""

import io
import re
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from fourfold.core.confusion import Array
from fourfold.data.cells.numbers import BadCell
from fourfold.data.file import File
from fourfold.data.header import Header
from fourfold.data.readers.csv_layout import Layout
from fourfold.data.readers.empty_rows import empty_is_a_label, is_lone
from fourfold.data.readers.scan import Scan, add_places, is_padded, may_have_totals, read_columns
from fourfold.data.request import SCORES, Request
from fourfold.data.rows import Rows, has_scores
from fourfold.data.totals import says_total
from fourfold.data.workspace import connect, end_query, literal, path_literal
from fourfold.errors import InputError
from fourfold.stats.threads import cores, meanwhile

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


# Larger buffers are a little quicker, and add nothing to the memory that scores take anyway.
_BUFFER, _BUFFER_OF_SCORES, _TAIL = 1 << 22, 1 << 23, 1 << 16


# Small enough that its arrays stay in the processor's cache, and are not mapped afresh each time.
WINDOW = 120_000


# DuckDB would drop a last line that outgrows its buffer, and say nothing.
_LONGEST_ROW = 1 << 20


_LF, _CR, _QUOTE, _SPACE = b'\n\r" '


class _IrregularRow(Exception):
    pass


@dataclass
class RowBoundaries:
    """The rows and separators counted so far in a file's bytes."""

    separator: int
    width: int
    # The separators that end every row, past its last column.
    spare: int | None = None
    rows: int = 0
    # Is given each run of whole rows: its bytes, a mask of the line ends, and the rows before it.
    on_rows: Callable[[Array, Array, int], None] | None = None

    def take(self, text: bytes) -> int:
        """Check the whole rows that the text starts with, and give their length."""
        size = (text.rfind(b"\n") + 1) or (text.rfind(b"\r") + 1)
        if not size:
            return 0
        data = np.frombuffer(text, np.uint8, size)
        ends, separators = data == _LF, data == self.separator
        if b"\r" in text:
            ends |= data == _CR
        if b'"' in text and (outside := _outside_quotes(data, ends, separators)) is not None:
            ends, separators = ends & outside, separators & outside
            size = ends.tobytes().rfind(1) + 1
        if self.separator == _SPACE and _is_padded(text):
            raise _IrregularRow
        if not size:
            return 0
        if self.on_rows:
            self.on_rows(data[:size], ends[:size], self.rows)
        self._check_widths(ends[1:size] > ends[: size - 1], separators[1:size], separators[0])
        return size

    def _check_widths(self, ends: Array, separators: Array, starts_empty: bool) -> None:
        rows = int(np.count_nonzero(ends))
        if not rows:
            return
        each, rest = divmod(int(np.count_nonzero(separators)) + int(starts_empty), rows)
        spare = each - (self.width - 1)
        if rest or spare < 0 or self.spare not in (None, spare):
            raise _IrregularRow
        if spare:
            places = np.r_[np.full(int(starts_empty), -1), np.flatnonzero(separators)]
            if (places.reshape(rows, each)[:, -spare] != np.flatnonzero(ends) - spare).any():
                raise _IrregularRow
        self.spare, self.rows = spare, self.rows + rows


def read_large_csv(
    file: File, path: Path, layout: Layout, start: int, request: Request
) -> Rows | None:
    """The rows, or None if the file must be read line by line, if only to locate its fault.

    The first case is at the byte `start`.
    """
    import duckdb

    header, check = layout.header, partial(_regular_boundaries, path, layout, start)
    first = check(lambda: True)
    if first is None:
        return None
    with (
        meanwhile(check) as checked,
        connect(file.name) as database,
        _scan(database, path, layout, start, first) as scan,
    ):
        scan = replace(scan, keeps_order=request.keeps_order and not is_lone(header))
        if not has_scores(header.positions):
            # Left alone, DuckDB keeps text that it has read for as long as there is memory.
            database.execute(f"SET threads = {cores()}; SET memory_limit = '{80 + 50 * cores()}MB'")
        try:
            # Neither the rows nor a refusal count until the rest of the file has passed the check.
            try:
                rows = read_columns(scan, header, request)
            except (InputError, UnicodeError):
                if checked():
                    raise
            if (found := checked()) is None:
                return None
            may_lack_answers = is_lone(header) and _may_have_blank_rows(rows)
            if may_lack_answers and not (header.names[1:] and is_padded(scan, header, request)):
                return None  # blank rows are cases, unless they end the file
            if empty_is_a_label(request) and not is_padded(scan, header, request):
                if _ends_empty(path, layout) or not _has_a_row_on_each_line(
                    path, start, found.rows
                ):
                    return None
            elif _may_have_blank_rows(rows):
                # Only now are the other columns worth reading.
                rows = read_columns(scan.without_blank_rows(), header, request)
            rows = add_places(rows, scan, header, request, lambda n: file.place(layout.above + n))
        except duckdb.InterruptException:
            raise
        except (duckdb.Error, BadCell):
            return None
    misplaced = (rows.gaps or rows.marked) and not _has_a_row_on_each_line(path, start, found.rows)
    return None if misplaced or not len(rows) else rows


@contextmanager
def open_regular_scan(
    database: "DuckDBPyConnection", path: Path, layout: Layout, start: int
) -> Iterator[Scan | None]:
    """The rows for a query of the caller's own. None if they must be read line by line."""
    import duckdb

    found = _regular_boundaries(path, layout, start)
    if found is None:
        yield None
        return
    with _scan(database, path, layout, start, found) as scan:
        try:
            doubtful = may_have_totals(scan, layout.header)
        except duckdb.InvalidInputException:
            doubtful = True
        yield None if doubtful else replace(scan, size=found.rows)


def _regular_boundaries(
    path: Path, layout: Layout, start: int, is_enough: Callable[[], bool] = lambda: False
) -> RowBoundaries | None:
    if _may_end_with_a_total(path, layout.delimiter):
        return None
    header = layout.header
    found = check_boundaries(
        path, start, layout.delimiter, len(header.names), _header_finder(layout), is_enough
    )
    return found if found and found.rows else None


@contextmanager
def _scan(
    database: "DuckDBPyConnection", path: Path, layout: Layout, start: int, found: RowBoundaries
) -> Iterator[Scan]:
    with tempfile.TemporaryDirectory() as folder:
        if layout.above > 1:
            # Told to skip titles, DuckDB may skip the whole file; so it gets a copy without them.
            with path.open("rb") as source, (path := Path(folder) / "cases").open("wb") as target:
                source.seek(start)
                shutil.copyfileobj(source, target)
        cells = [f"c{position}" for position in range(len(layout.header.names))]
        buffer = _BUFFER_OF_SCORES if has_scores(layout.header.positions) else _BUFFER
        relation = csv_relation(path, layout.delimiter, len(cells), layout.above == 1, buffer)
        if faults := " OR ".join(_faults(layout, found)):
            sound = f"CASE WHEN {faults} THEN error('irregular row') ELSE true END"
            relation = f"(SELECT * FROM {relation} WHERE {sound})"
        try:
            yield Scan(database, relation, cells, {}, filled=_filled(cells, layout.header))
        finally:
            if layout.above > 1:
                end_query(database)


def csv_relation(
    path: Path, delimiter: str, width: int, has_header: bool = True, buffer: int = _BUFFER
) -> str:
    types = ", ".join(f"c{at}: 'VARCHAR'" for at in range(width))
    # Every option is explicit: left to guess, DuckDB drops rows and overwrites columns.
    return (
        f"read_csv({path_literal(path)}, auto_detect = false, header = {has_header}, "
        f"skip = 0, delim = {literal(delimiter)}, quote = '\"', escape = '\"', "
        "comment = '', strict_mode = true, null_padding = false, hive_partitioning = false, "
        f"compression = 'none', buffer_size = {buffer}, columns = {{{types}}})"
    )


def _faults(layout: Layout, found: RowBoundaries) -> Iterator[str]:
    """Conditions on a row that the line reader may refuse."""
    header = layout.header
    for first, second in header.twins:
        yield f"trim(coalesce(c{first}, '')) != trim(coalesce(c{second}, ''))"
    if found.spare and layout.delimiter == ",":
        wanted = {*header.positions.values(), len(header.names)}
        for role, at in header.positions.items():
            if role in SCORES and at + 1 not in wanted:
                whole = rf"regexp_full_match(c{at}, '[^\d.]*\d+\s*')"
                yield rf"({whole} AND regexp_full_match(c{at + 1}, ' *\d+'))"


def _filled(cells: list[str], header: Header) -> str:
    first = cells[next(iter(header.positions.values()))]
    filled = rf"regexp_matches(concat({', '.join(cells)}), '[^\s\p{{Z}}]')"
    return f"CASE WHEN {first} >= '!' AND {first} < '~' THEN true ELSE {filled} END"


def _has_a_row_on_each_line(path: Path, start: int, rows: int) -> bool:
    """Whether a row's rank gives its line number."""
    with path.open("rb") as stream:
        stream.seek(start)
        lines = after_the_last = 0
        with io.TextIOWrapper(stream, "latin-1") as text:
            while chunk := text.read(_TAIL):
                lines += chunk.count("\n")
                filled = len(chunk.rstrip("\n"))
                after_the_last = len(chunk) - filled + (0 if filled else after_the_last)
    return lines - after_the_last + 1 == rows


def _last_lines(path: Path) -> list[str]:
    with path.open("rb") as stream:
        start = stream.seek(max(path.stat().st_size - _TAIL, 0))
        # The first may be cut.
        return stream.read().decode(errors="replace").splitlines()[bool(start) :]


def _ends_empty(path: Path, layout: Layout) -> bool:
    last = next(filter(None, reversed(_last_lines(path))), "")
    return not last.replace(layout.delimiter, "").replace('"', "").strip()


def _may_end_with_a_total(path: Path, delimiter: str) -> bool:
    # If none is filled, the last row is further up.
    filled = [line for line in _last_lines(path) if line.replace(delimiter, "").strip()]
    return not filled or any(says_total(line.partition(delimiter)[0]) for line in filled[-50:])


def _header_finder(layout: Layout) -> Callable[[bytes], bool]:
    """A function that tells whether a line of some text may repeat the header."""
    names = " ".join(layout.header.telling_names).encode()
    words = sorted(re.findall(b"[a-z0-9]+", names) or names.split(), key=len, reverse=True)
    letters = [bytes([letter]) for letter in sorted(set(b"".join(words)), reverse=True)]

    def finds(text: bytes) -> bool:
        # One letter that is absent settles it, far sooner than a search for a word.
        if not words or not all(letter in text or letter.upper() in text for letter in letters):
            return False
        text = text.lower()
        if not all(word in text for word in words):
            return False
        lines = text.splitlines()
        for word in words:
            lines = [line for line in lines if word in line]
        cells = (line.decode(errors="replace").split(layout.delimiter) for line in lines)
        return any(b'"' in line for line in lines) or any(map(layout.header.is_repeated_by, cells))

    return finds


def _may_have_blank_rows(rows: Rows) -> bool:
    blank = []
    for codes, spellings in rows.text.values():
        empty = np.array([not text.strip() for text in spellings], dtype=bool)
        if not empty.any():
            return False
        blank.append(empty[codes])
    blank += [np.isnan(numbers) for numbers in rows.numbers.values()]
    return bool(np.logical_and.reduce(blank).any())


# Where the cells of a large file start and end, checked on its bytes with NumPy.
# DuckDB lets pass rows that the line reader refuses: it drops empty cells past the last column, and
# takes whatever lies between two quotes for a cell. It does refuse a row that is too short.


def check_boundaries(
    path: Path,
    start: int,
    delimiter: str,
    width: int,
    is_suspect: Callable[[bytes], bool],
    is_enough: Callable[[], bool] = lambda: False,
    on_rows: Callable[[Array, Array, int], None] | None = None,
    windows: int = 1,
) -> RowBoundaries | None:
    """The shape of the rows from the byte `start`. None unless both readers would agree on it.

    Once `is_enough`, it is that of the rows so far. It takes so many `windows` at a time.
    """
    if not delimiter.isascii():
        return None
    found = RowBoundaries(ord(delimiter), width, on_rows=on_rows)
    wanted = usual = windows * WINDOW
    with path.open("rb", buffering=0) as stream:
        while wanted <= windows * _LONGEST_ROW:
            stream.seek(start)
            text = stream.read(wanted)
            if is_last := len(text) < wanted:
                text = text.rstrip(b"\r\n") + b"\n"
            try:
                size = found.take(text)
                if not text.isascii():
                    text[:size].decode()
            except (_IrregularRow, UnicodeError):
                break
            if is_suspect(text):
                break
            if is_last:
                return found if size == len(text) else None
            if found.rows and is_enough():
                return found
            start, wanted = start + size, usual if size else 4 * wanted
    return None


def _is_padded(text: bytes) -> bool:
    return text.startswith(b" ") or any(run in text for run in (b"  ", b"\n ", b"\r "))


def _outside_quotes(data: Array, ends: Array, separators: Array) -> Array | None:
    """A mask of the bytes outside quotes. None if no quote opens a cell, as with inch marks."""
    quotes, edges = _bits(data == _QUOTE), _bits(ends | separators)
    loose = edges | _bits(data == _SPACE)
    if not (quotes & _after(loose, first=1)).any():
        return None
    inside = _odd_so_far(quotes)
    opening, closing = quotes & inside & ~_after(quotes), quotes & ~inside & ~_before(quotes)
    if (opening & ~_after(edges, first=1) | closing & ~_before(edges)).any():
        raise _IrregularRow
    # Two ditto marks look like one cell of several lines that starts and ends with a separator.
    if (starts := opening & _before(loose)).any() and (_bits(ends) & inside).any():
        first, last = (np.flatnonzero(_mask(bits, len(data))) for bits in (opening, closing))
        first, breaks = first[: len(last)], np.flatnonzero(ends)
        dittos = _mask(starts, len(data))[first] & _mask(loose, len(data))[last - 1]
        if (dittos & (breaks.searchsorted(first) != breaks.searchsorted(last))).any():
            raise _IrregularRow
    return _mask(~inside, len(data))


def _bits(mask: Array) -> Array:
    """A bit for each byte of the text, so that one operation takes 64 of them."""
    words = np.zeros(len(mask) // 64 + 1, "<u8")
    words.view(np.uint8)[: (len(mask) + 7) // 8] = np.packbits(mask, bitorder="little")
    return words


def _mask(bits: Array, size: int) -> Array:
    octets = bits.astype("<u8", copy=False).view(np.uint8)
    return np.unpackbits(octets, count=size, bitorder="little").view(bool)


def _after(bits: Array, first: int = 0) -> Array:
    moved = bits << 1
    moved[1:] |= bits[:-1] >> 63
    moved[:1] |= first
    return moved


def _before(bits: Array) -> Array:
    moved = bits >> 1
    moved[:-1] |= bits[1:] << 63
    return moved


def _odd_so_far(bits: Array) -> Array:
    for step in (1, 2, 4, 8, 16, 32):
        bits = bits ^ (bits << step)
    bits[1:] ^= -np.bitwise_xor.accumulate(bits[:-1] >> 63)
    return bits
