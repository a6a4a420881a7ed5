"""The base of the sources whose files DuckDB can read."""

from abc import abstractmethod
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from itertools import accumulate

from fourfold.core.confusion import Array
from fourfold.data.cells.numbers import NumberReader
from fourfold.data.cells.spelling import MISSING
from fourfold.data.file import File
from fourfold.data.readers.coded_batches import coded_batches
from fourfold.data.readers.scan import Place, Scan, as_number, mark_of
from fourfold.data.request import NUMBERS, Request
from fourfold.data.row_tables import QueryTable, RowTable
from fourfold.data.rows import Rows, iter_batches
from fourfold.data.sources.source import DistinctCount, Source
from fourfold.data.workspace import Workspace, literal

_FIRST_CELLS = 1_000
_GAPS = ", ".join(map(literal, sorted(MISSING)))
_LONGEST_GAP = 4
# Sorting hashes takes half the time of DuckDB's count, but cannot spill to disk.
_MOST_SORTED = 20_000_000


class ScannedSource(Source):
    """A file as a relation in DuckDB. A subclass gives `_cases`, its header and `aggregate`."""

    def __init__(self, file: File, request: Request, workspace: Workspace) -> None:
        super().__init__(request, workspace)
        self.file = file

    @abstractmethod
    def _cases(self) -> Scan:
        """The relation that has a row for each case."""

    def _whole_columns(self) -> list[tuple[str, str]]:
        """The name and SQL of each column, in its own type."""
        return list(zip(self.columns, self._cases().cells, strict=True))

    def _blaming_the_file(self) -> AbstractContextManager[None]:
        """A block in which DuckDB's errors become refusals of this file."""
        return nullcontext()

    def head(self, positions: Sequence[int], most: int | None) -> Iterator[Sequence[str]]:
        scan = self._cases()
        cells = (f"coalesce(CAST({scan.cells[at]} AS VARCHAR), '')" for at in positions)
        with self._blaming_the_file():
            yield from scan.records(", ".join(cells), f"LIMIT {most}" if most else "")

    def batches(self, is_needed: Callable[[str], bool]) -> Iterator[Rows]:
        import duckdb

        scan, header, reading = self._cases(), self.header.only(is_needed), self.request.reading
        values = {role: scan.value(role, at) for role, at in header.positions.items()}
        stored = [role for role in NUMBERS.among(values) if header.positions[role] in scan.floats]
        done = 0

        def read(converted: dict[str, str]) -> Iterator[Rows]:
            nonlocal done
            selection = ", ".join((values | converted).values())
            records = scan.records(selection, f"OFFSET {done}" if done else "")
            for rows in iter_batches(records, header.picked, reading, {*stored, *converted}):
                done += len(rows)
                yield scan.restore_types(rows)

        converted = {}
        for role in (role for role in NUMBERS.among(values) if role not in stored):
            reader = NumberReader.of(role, "", reading)
            first = scan.records(values[role], f"LIMIT {_FIRST_CELLS}")
            reader.read([text or "" for (text,) in first])
            if mark_of(reader) and not reader.censored:
                converted[role] = as_number(values[role], reader)
        if len(stored) + len(converted) == len(NUMBERS.among(values)):
            table = self.workspace.new_path().name
            if coded := coded_batches(scan, values | converted, header.picked, table):
                yield from map(scan.restore_types, coded)
                return
        if converted:
            # From the first cell that needs judgement, such as <0.05, Python reads the numbers.
            with suppress(duckdb.ConversionException, duckdb.InvalidInputException):
                yield from read(converted)
                return
        yield from read({})

    def take(self, marks: Array) -> RowTable:
        scan, table = self._cases(), self.workspace.new_path().name
        names, cells = zip(*self._whole_columns(), strict=True)
        scan.database.register(table, {"mark": marks})
        selection = ", ".join(f"{cell} AS c{at}" for at, cell in enumerate([*cells, "mark"]))
        sql = f"SELECT {selection} FROM {scan.relation} POSITIONAL JOIN {table} WHERE mark > 0"
        return QueryTable.marked(self.workspace, list(names), sql, marks)

    def scan(self) -> Scan | None:
        return self._cases()

    def count_distinct(
        self, filled: int, keys: Sequence[int], others: Sequence[Source]
    ) -> DistinctCount | None:
        def hashes(scan: Scan) -> str:
            key = ", ".join(_trim(scan.cells[at]) for at in keys)
            cell = _trim(scan.cells[filled])
            has_value = f"if(strlen({cell}) > {_LONGEST_GAP}, true, lower({cell}) NOT IN ({_GAPS}))"
            return f"SELECT hash({key}) AS key FROM {scan.relation} WHERE {has_value}"

        found = self._query_all(f"FROM {{}} LIMIT {_MOST_SORTED + 1}", hashes, others)
        if found and len(found[0]) <= _MOST_SORTED:
            return DistinctCount.of_hashes(found[0])
        counts = "SELECT count(*), count(DISTINCT key) FROM {}"
        found = found and self._query_all(counts, hashes, others)
        return DistinctCount(int(found[0][0]), int(found[1][0])) if found else None

    def distinct_values(self, column: int, others: Sequence[Source]) -> Iterable[str] | None:
        found = self._query_all(
            "SELECT DISTINCT coalesce(cell, '') FROM {}",
            lambda scan: f"SELECT {scan.cells[column]} AS cell FROM {scan.relation}",
            others,
        )
        return found[0].tolist() if found else None

    def _query_all(
        self, query: str, of_each: Callable[[Scan], str], others: Sequence[Source]
    ) -> list[Array] | None:
        """The columns of `query`, whose {} is the union of the files. None if one is irregular."""
        import duckdb

        scans = [scan for source in (self, *others) if (scan := source.scan())]
        if len(scans) <= len(others):
            return None
        union = " UNION ALL ".join(map(of_each, scans))
        try:
            return [*scans[0].database.execute(query.format(f"({union})")).fetchnumpy().values()]
        except duckdb.InterruptException:
            raise
        except duckdb.Error:
            return None


def _trim(cell: str) -> str:
    """SQL for the cell without outer spaces. Trimming is slow, so most cells skip it."""
    return f"CASE WHEN contains({cell}, ' ') THEN trim({cell}, ' ') ELSE coalesce({cell}, '') END"


def place_among(files: Sequence[File], sizes: Sequence[int]) -> Place:
    """The function from a row's rank in files that are read together to its place in its own."""
    before = [0, *accumulate(sizes)]
    return lambda row: files[at := bisect_left(before, row) - 1].row(row - before[at])
