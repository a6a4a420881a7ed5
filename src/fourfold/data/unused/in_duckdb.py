"""Counting the distinct rows of large files, in DuckDB."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from typing import Any

import duckdb

from fourfold.core.confusion import Array
from fourfold.data.cells.in_sql import literal
from fourfold.data.cells.spelling import MISSING
from fourfold.data.database import connect
from fourfold.data.file import File
from fourfold.data.readers.delimited import guarded_scan
from fourfold.data.readers.duck import Scan
from fourfold.data.readers.json_records import json_scan
from fourfold.data.readers.parquet import as_input_errors, parquet_scan
from fourfold.data.request import Request
from fourfold.data.unused.table import Part, Tally

_GAPS = ", ".join(map(literal, sorted(MISSING)))
_LONGEST_GAP = 4
# Sorting hashes takes half the time of DuckDB's count, but cannot spill to disk.
_MOST_SORTED = 20_000_000


class Scans:
    def __init__(self, files: Sequence[File], request: Request, stack: ExitStack) -> None:
        self._files, self._request, self._stack = files, request, stack
        self._database = stack.enter_context(connect(files[0]))
        self._opened: dict[File, tuple[Scan, Sequence[str]] | None] = {}

    def _scan(self, file: File) -> tuple[Scan, Sequence[str]] | None:
        """With its names. None for text that must be read line by line."""
        if file not in self._opened:
            database, request, enter = self._database, self._request, self._stack.enter_context
            found: tuple[Any, ...] | None
            if file.format == "parquet":
                with as_input_errors(file):
                    found = parquet_scan(database, enter(file.under_a_plain_name()), file, request)
            elif file.format == "json":
                found = enter(json_scan(database, file, request, whole=True))
            else:
                found = enter(guarded_scan(database, file, request))
            self._opened[file] = (found and (found[0], found[1].names)) or None
        return self._opened[file]

    def part(self, file: File) -> Part:
        """Of a Parquet or JSON file."""
        found = self._scan(file)
        assert found
        scan, names = found

        def records(positions: Sequence[int], most: int | None) -> Iterator[tuple[str, ...]]:
            cells = (f"coalesce(CAST({scan.cells[at]} AS VARCHAR), '')" for at in positions)
            with as_input_errors(file):
                yield from scan.records(", ".join(cells), f"LIMIT {most}" if most else "")

        return Part(names, records)

    def _fetch(self, query: str, of_each: Callable[[Scan], str]) -> list[Array] | None:
        """The columns of `query`, whose {} is the union of the files. None if one is irregular."""
        queries = []
        for file in self._files:
            if not (found := self._scan(file)):
                return None
            queries.append(of_each(found[0]))
        try:
            union = " UNION ALL ".join(queries)
            return [*self._database.execute(query.format(f"({union})")).fetchnumpy().values()]
        except duckdb.InterruptException:
            raise
        except duckdb.Error:
            return None

    def tally(self, filled: int, keys: Sequence[int]) -> Tally | None:
        def hashes(scan: Scan) -> str:
            key = ", ".join(_trimmed(scan.cells[at]) for at in keys)
            cell = _trimmed(scan.cells[filled])
            has_value = f"if(strlen({cell}) > {_LONGEST_GAP}, true, lower({cell}) NOT IN ({_GAPS}))"
            return f"SELECT hash({key}) AS key FROM {scan.relation} WHERE {has_value}"

        found = self._fetch(f"FROM {{}} LIMIT {_MOST_SORTED + 1}", hashes)
        if found and len(found[0]) <= _MOST_SORTED:
            return Tally.of_hashes(found[0])
        found = found and self._fetch("SELECT count(*), count(DISTINCT key) FROM {}", hashes)
        return Tally(int(found[0][0]), int(found[1][0])) if found else None

    def values(self, column: int) -> Iterable[str] | None:
        found = self._fetch(
            "SELECT DISTINCT coalesce(cell, '') FROM {}",
            lambda scan: f"SELECT {scan.cells[column]} AS cell FROM {scan.relation}",
        )
        return found[0].tolist() if found else None


def _trimmed(cell: str) -> str:
    """Trimming is slow, so it is kept for the few that may need it."""
    return f"CASE WHEN contains({cell}, ' ') THEN trim({cell}, ' ') ELSE coalesce({cell}, '') END"
