"""The fast way through a large delimited file, which works only if the file is regular."""

import io
import re
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb
import numpy as np

from fourfold.data.cells.boundaries import Survey, survey
from fourfold.data.cells.in_sql import literal
from fourfold.data.cells.numbers import BadCell
from fourfold.data.database import Connection, connect
from fourfold.data.file import File
from fourfold.data.header import Header
from fourfold.data.readers.duck import (
    Scan,
    is_padded,
    may_have_totals,
    path_literal,
    read_columns,
    with_places,
)
from fourfold.data.readers.empty_rows import empty_is_a_label, is_lone
from fourfold.data.readers.layout import Layout
from fourfold.data.request import SCORES, Request
from fourfold.data.rows import Rows, has_scores
from fourfold.data.totals import says_total
from fourfold.stats.threads import cores

_BUFFER, _TAIL = 1 << 23, 1 << 16


def read_large_csv(
    file: File, path: Path, layout: Layout, start: int, request: Request
) -> Rows | None:
    """None if the file needs reading line by line, if only to say where its fault is.

    The first case is at the byte `start`.
    """
    header, found = layout.header, _surveyed(path, layout, start)
    if found is None:
        return None
    with connect(file) as database, _scan(database, path, layout, start, found) as scan:
        if not has_scores(header.positions):
            # Left alone, DuckDB keeps text that it has read for as long as there is memory.
            database.execute(f"SET threads = {cores()}; SET memory_limit = '{80 + 50 * cores()}MB'")
        try:
            rows = read_columns(scan, header, request)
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
            rows = with_places(rows, scan, header, request, lambda n: file.place(layout.above + n))
        except duckdb.InterruptException:
            raise
        except (duckdb.Error, BadCell):
            return None
    misplaced = (rows.gaps or rows.marked) and not _has_a_row_on_each_line(path, start, found.rows)
    return None if misplaced or not len(rows) else rows


@contextmanager
def regular_scan(
    database: Connection, path: Path, layout: Layout, start: int
) -> Iterator[Scan | None]:
    """The rows, for a query of the caller's own."""
    found = _surveyed(path, layout, start)
    if found is None:
        yield None
        return
    with _scan(database, path, layout, start, found) as scan:
        try:
            doubtful = may_have_totals(scan, layout.header)
        except duckdb.InvalidInputException:
            doubtful = True
        yield None if doubtful else scan


def _surveyed(path: Path, layout: Layout, start: int) -> Survey | None:
    if _may_end_with_a_total(path, layout.delimiter):
        return None
    header = layout.header
    found = survey(path, start, layout.delimiter, len(header.names), _header_finder(layout))
    return found if found and found.rows else None


@contextmanager
def _scan(
    database: Connection, path: Path, layout: Layout, start: int, found: Survey
) -> Iterator[Scan]:
    with tempfile.TemporaryDirectory() as folder:
        if layout.above > 1:
            # Told to skip titles, DuckDB may skip the whole file; so it gets a copy without them.
            with path.open("rb") as source, (path := Path(folder) / "cases").open("wb") as target:
                source.seek(start)
                shutil.copyfileobj(source, target)
        cells = [f"c{position}" for position in range(len(layout.header.names))]
        types = ", ".join(f"{cell}: 'VARCHAR'" for cell in cells)
        # Every option is explicit: left to guess, DuckDB drops rows and overwrites columns.
        relation = (
            f"read_csv({path_literal(path)}, auto_detect = false, header = {layout.above == 1}, "
            f"skip = 0, delim = {literal(layout.delimiter)}, quote = '\"', escape = '\"', "
            "comment = '', strict_mode = true, null_padding = false, hive_partitioning = false, "
            f"compression = 'none', buffer_size = {_BUFFER}, columns = {{{types}}})"
        )
        if faults := " OR ".join(_faults(layout, found)):
            sound = f"CASE WHEN {faults} THEN error('irregular row') ELSE true END"
            relation = f"(SELECT * FROM {relation} WHERE {sound})"
        yield Scan(database, relation, cells, {}, found.rows, _filled(cells, layout.header))


def _faults(layout: Layout, found: Survey) -> Iterator[str]:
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
    """Else a row's rank does not give its line number."""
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
    """Tells whether a line of some text may repeat the header."""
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
