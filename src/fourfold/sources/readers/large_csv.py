"""The fast way through a large delimited file, which works only if the file is regular."""

import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

import duckdb
import numpy as np

from fourfold.sources.cells.numbers import BadCell
from fourfold.sources.file import File
from fourfold.sources.header import Header
from fourfold.sources.readers.duck import Scan, connect, literal, path_literal, read_columns
from fourfold.sources.request import Request
from fourfold.sources.rows import Rows, has_scores
from fourfold.sources.totals import says_total
from fourfold.stats.threads import cores

_WINDOW = 1 << 20


def read_large_csv(
    file: File, path: Path, delimiter: str, above: list[str], header: Header, request: Request
) -> Rows | None:
    """None if the file needs reading line by line, if only to say where its fault is.

    `above` holds the lines before the first case, with their ends.
    """
    if _has_long_line(path) or _may_end_with_a_total(path, delimiter):
        return None
    if len(above) <= 1:
        return _read(file, path, delimiter, bool(above), header, request)
    # Told to skip titles, DuckDB may skip the whole file; so it gets a copy without them.
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder) / "cases"
        with path.open("rb") as source, copy.open("wb") as target:
            source.seek(len("".join(above).encode()))
            shutil.copyfileobj(source, target, _WINDOW)
        return _read(file, copy, delimiter, False, header, request)


def _read(
    file: File, path: Path, delimiter: str, has_header: bool, header: Header, request: Request
) -> Rows | None:
    cells = [f"c{position}" for position in range(len(header.names))]
    types = ", ".join(f"{cell}: 'VARCHAR'" for cell in cells)
    # Every option is explicit: left to guess, DuckDB drops rows and overwrites columns.
    relation = (
        f"read_csv({path_literal(path)}, auto_detect = false, header = {has_header}, skip = 0, "
        f"delim = {literal(delimiter)}, quote = '\"', escape = '\"', comment = '', "
        "strict_mode = true, null_padding = false, hive_partitioning = false, "
        f"compression = 'none', buffer_size = {8 * _WINDOW}, columns = {{{types}}})"
    )
    with connect(file) as database:
        if not has_scores(header.positions):
            # Left alone, DuckDB keeps text that it has read for as long as there is memory.
            database.execute(f"SET threads = {cores()}; SET memory_limit = '{80 + 50 * cores()}MB'")
        scan = Scan(database, relation, cells, {})
        try:
            rows = read_columns(scan, header, request)
            if _may_have_blank_rows(rows):
                # Only now are the other columns worth reading.
                filled = rf"regexp_matches(concat({', '.join(cells)}), '[^\s\p{{Z}}]')"
                scan = replace(scan, relation=f"(SELECT * FROM {relation} WHERE {filled})")
                rows = read_columns(scan, header, request)
        except duckdb.InterruptException:
            raise
        except (duckdb.Error, BadCell):
            return None
    # DuckDB keeps the quotes of a cell that is padded with several spaces.
    spellings = (text for column in rows.text.values() for text in column.spellings)
    padded = any(text.lstrip().startswith('"') for text in spellings)
    return None if padded or not len(rows) else rows


def _may_end_with_a_total(path: Path, delimiter: str) -> bool:
    with path.open("rb") as stream:
        stream.seek(max(path.stat().st_size - 4096, 0))
        lines = stream.read().decode(errors="replace").splitlines()
    return any(says_total(line.partition(delimiter)[0]) for line in lines)


def _has_long_line(path: Path) -> bool:
    """DuckDB drops a last line that is longer than its buffer, and says nothing."""
    with path.open("rb") as stream:
        for offset in range(0, path.stat().st_size, _WINDOW):
            stream.seek(offset)
            if len(stream.readline(_WINDOW)) == _WINDOW:
                return True
    return False


def _may_have_blank_rows(rows: Rows) -> bool:
    blank = []
    for codes, spellings in rows.text.values():
        empty = np.array([not text.strip() for text in spellings], dtype=bool)
        if not empty.any():
            return False
        blank.append(empty[codes])
    blank += [np.isnan(numbers) for numbers in rows.numbers.values()]
    return bool(np.logical_and.reduce(blank).any())
