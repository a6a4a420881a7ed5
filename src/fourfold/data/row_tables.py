"""The rows that were picked, wherever they are held: as records, as a frame, or as Parquet."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time
from importlib import import_module
from importlib.util import find_spec
from itertools import count
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from fourfold.core.confusion import Array
from fourfold.core.limits import LONGEST_LINE
from fourfold.core.results import AddedColumns
from fourfold.data.workspace import Workspace, literal, path_literal
from fourfold.text import normalize, spell

Record = Sequence[Any]

_FETCHED, _FEW_WORDS = 5_000, 8
# DuckDB gives Python these as they are. The rest, such as lists, go into a cell as text.
_PLAIN = ("varchar", "boolean", "double", "decimal", "date", "time", "timestamp")
_TYPES: dict[str, tuple[type, ...]] = {
    "BOOLEAN": (bool, np.bool_),
    "BIGINT": (int, np.integer),
    "FLOAT": (np.float32, np.float16),
    "DOUBLE": (float, np.floating, int, np.integer),
    "TIMESTAMP": (datetime, np.datetime64),
    "DATE": (date,),
    "TIME": (time,),
}


class RowTable(Protocol):
    """Rows with all their columns. Until it is `arranged`, each row also has its mark.

    A mark is a row's place in the order, from 1, times the number of kinds, plus the row's kind.
    """

    @property
    def names(self) -> list[str]: ...

    def arranged(self, added: AddedColumns) -> "RowTable":
        """The rows in the order of their marks, with columns that name their kinds."""

    def query(self) -> str:
        """SQL for the marked rows. The columns are c0, c1 and so on; the mark is the last."""

    def records(self) -> Iterator[Record]: ...

    def frame(self, module: Any) -> Any: ...

    def write_parquet(self, path: Path) -> None: ...


def spell_kinds(marks: Array, added: AddedColumns) -> dict[str, list[str]]:
    """The added columns, for rows that are sorted by their marks."""
    ordered = np.sort(marks).tolist()
    return {name: [words[at % len(words)] for at in ordered] for name, words in added.items()}


def free_name(name: str, taken: Iterable[str]) -> str:
    """The name, numbered if a column has it already in any case."""
    folded = set(map(normalize, taken))
    choices = (name if number == 1 else f"{name}_{number}" for number in count(1))
    return next(each for each in choices if normalize(each) not in folded)


def make_names_unique(names: Sequence[str]) -> list[str]:
    """The names, each different and not empty, as a frame or a Parquet file needs."""
    found: list[str] = []
    seen = set()
    for name in (name.replace("\0", "") for name in names):
        if not name or name.lower() in seen:
            name = free_name(name or "column", [*names, *found])
        found.append(name)
        seen.add(name.lower())
    return found


def from_arrow(table: Any, module: str) -> Any:
    if module == "pandas":
        # Beside a null, whole numbers would become doubles, and long ids lose their last digits.
        return table.to_pandas(integer_object_nulls=True)
    return table if module == "pyarrow" else import_module(module).from_arrow(table)


@dataclass(frozen=True)
class QueryTable:
    """Rows that DuckDB holds, and can sort beyond the size of memory."""

    workspace: Workspace
    names: list[str]
    # Its columns are c0, c1 and so on.
    unsorted: str
    # Whether the rows already come in the order of their marks.
    is_sorted: bool = False
    # Once it is arranged: the clause, if one is needed, that sorts by one more column, `mark`.
    order: str | None = None

    @classmethod
    def marked(cls, workspace: Workspace, names: list[str], sql: str, marks: Array) -> "QueryTable":
        """Of a query that gives the marked rows in the order of their source."""
        taken = marks[np.flatnonzero(marks > 0)]
        return cls(workspace, names, sql, bool((taken[1:] > taken[:-1]).all()))

    @property
    def sql(self) -> str:
        if self.order is None:
            return self.unsorted
        return f"SELECT * EXCLUDE (mark) FROM ({self.unsorted}) {self.order}"

    def arranged(self, added: AddedColumns) -> "QueryTable":
        mark, cells = f"c{len(self.names)}", [f"c{at}" for at in range(len(self.names))]
        cells += [_word(f"own.{mark}::BIGINT % {len(words)}", words) for words in added.values()]
        selection = ", ".join(f"{cell} AS c{at}" for at, cell in enumerate(cells))
        sql = f"SELECT {selection}, own.{mark} AS mark FROM ({self.sql}) own"
        order = "" if self.is_sorted else "ORDER BY mark"
        return QueryTable(self.workspace, [*self.names, *added], sql, order=order)

    def query(self) -> str:
        return self.sql

    def records(self) -> Iterator[Record]:
        kinds = self.workspace.database.sql(self.sql).types
        cells = ", ".join(_plain(f"c{at}", kind.id) for at, kind in enumerate(kinds))
        result = self.run(f"SELECT {cells} FROM ({self.sql})")
        fine = {at for at, kind in enumerate(kinds) if kind.id == "timestamp_ns"}
        while batch := result.fetchmany(_FETCHED):
            for record in batch:
                yield _with_nanoseconds(record, fine) if fine else record

    def frame(self, module: Any) -> Any:
        self.workspace.database.execute("RESET memory_limit")
        if find_spec("pyarrow"):
            return from_arrow(self.workspace.database.sql(self._named).to_arrow_table(), module)
        if module == "pandas":
            return self.workspace.database.sql(self._named).df()
        columns = list(zip(*self.records(), strict=True)) or [() for _name in self.names]
        return ColumnTable(self.workspace, self.names, columns).frame(module)

    def write_parquet(self, path: Path) -> None:
        options = "FORMAT parquet, ROW_GROUP_SIZE 32768"
        self.run(f"COPY ({self._named}) TO {literal(str(path))} ({options})")

    @property
    def _named(self) -> str:
        names = (name.replace('"', '""') for name in make_names_unique(self.names))
        cells = ", ".join(f'c{at} AS "{name}"' for at, name in enumerate(names))
        return f"SELECT {cells} FROM ({self.sql})"

    def run(self, query: str) -> Any:
        import duckdb

        try:
            return self.workspace.database.execute(query)
        except duckdb.OutOfMemoryException:
            # Very long rows do not fit in what is enough to sort any number of others.
            return self.workspace.database.execute(f"RESET memory_limit; {query}")


def _word(position: str, words: Sequence[str]) -> str:
    """SQL for the word at a position. Comparing is quicker than indexing, if they are few."""
    if len(words) > _FEW_WORDS:
        return f"[{', '.join(map(literal, words))}][{position} + 1]"
    choices = " ".join(f"WHEN {at} THEN {literal(word)}" for at, word in enumerate(words))
    return f"CASE {position} {choices} END"


def _with_nanoseconds(record: Record, fine: set[int]) -> Record:
    """The record with NumPy's times at the `fine` positions. Python's stop at the microsecond."""
    return [
        np.datetime64(cell) if at in fine and cell and cell[0].isdigit() else cell
        for at, cell in enumerate(record)
    ]


def _plain(cell: str, kind: str) -> str:
    if kind == "float":
        return f"{cell}::VARCHAR::DOUBLE"  # 0.7, and not 0.699999988
    if kind in ("struct", "list", "array", "map"):
        return f"to_json({cell})::VARCHAR"
    if kind in ("timestamp_ms", "timestamp_s"):
        return f"{cell}::TIMESTAMP"
    return cell if kind in _PLAIN or kind.endswith(("int", "integer")) else f"{cell}::VARCHAR"


@dataclass(frozen=True)
class ColumnTable:
    """Columns of Python's or NumPy's values, which may be of several types, as in a sheet."""

    workspace: Workspace
    names: list[str]
    columns: Sequence[Any]
    marks: Array = field(default_factory=lambda: np.zeros(0, int))

    def arranged(self, added: AddedColumns) -> "ColumnTable":
        order = np.argsort(self.marks)
        columns = [
            column[order] if isinstance(column, np.ndarray) else [column[at] for at in order]
            for column in self.columns
        ]
        columns += [np.array(words, str) for words in spell_kinds(self.marks, added).values()]
        return ColumnTable(self.workspace, [*self.names, *added], columns)

    def query(self) -> str:
        # A column with no value takes the type that it has in the other files.
        types = [*map(_type_of, self.columns), "BIGINT"]
        records = zip(*self.columns, self.marks, strict=True)
        return spool_records(records, types, self.workspace.new_path())

    def records(self) -> Iterator[Record]:
        return zip(*self.columns, strict=True)

    def frame(self, module: Any) -> Any:
        import narwhals as nw

        named = zip(make_names_unique(self.names), self.columns, strict=True)
        columns = {name: _series(name, column, module).to_native() for name, column in named}
        return nw.from_dict(columns, backend=module).to_native()

    def write_parquet(self, path: Path) -> None:
        types = [_type_of(column) or "VARCHAR" for column in self.columns]
        sql = spool_records(self.records(), types, self.workspace.new_path())
        QueryTable(self.workspace, self.names, sql).write_parquet(path)


def _series(name: str, column: Any, module: Any) -> Any:
    import narwhals as nw

    if isinstance(column, np.ndarray) and column.dtype != object:
        return nw.new_series(name, column, backend=module)
    # Beside a gap, pandas would make doubles of whole numbers, and long ids lose their last digits.
    if module == "pandas" and {type(value) for value in column} == {int, type(None)}:
        return nw.new_series(name, np.array(column, object), nw.Object, backend=module)
    # Only pandas has columns of mixed types.
    if module == "pandas" or len({type(value) for value in column if value is not None}) == 1:
        return nw.new_series(name, list(column), backend=module)
    if _type_of(column) in ("BIGINT", "DOUBLE"):
        numbers = [float(value) if spell(value) else None for value in column]
        return nw.new_series(name, numbers, nw.Float64, backend=module)
    return nw.new_series(name, [spell(v) or None for v in column], nw.String, backend=module)


def _type_of(column: Iterable[Any]) -> str | None:
    """The type of DuckDB that holds all the values as they are. None if there are none."""
    if not (values := [value for value in column if spell(value)]):
        return None
    kinds = set(map(type, values))
    for name, types in _TYPES.items():
        if not all(issubclass(kind, types) for kind in kinds):
            continue
        if name == "BOOLEAN" or not kinds & {bool, np.timedelta64}:
            whole = (abs(int(value)) for value in values if isinstance(value, int | np.integer))
            if max(whole, default=0) >= 2 ** (63 if name == "BIGINT" else 53):
                break
            if name == "TIMESTAMP" and any(getattr(value, "tzinfo", None) for value in values):
                return "TIMESTAMPTZ"
            # A sheet gives a midnight as a date.
            return "TIMESTAMP" if name == "DATE" and kinds != {date} else name
    return "VARCHAR"


def spool_records(records: Iterable[Record], types: Sequence[str | None], path: Path) -> str:
    """A query that gives these records, from a file that is written now."""
    with path.open("w", encoding="utf-8", errors="replace") as lines:
        for record in records:
            cells = [spell(value) or None for value in record]
            lines.write(json.dumps({"cells": cells}, ensure_ascii=False) + "\n")
    relation = (
        f"read_json({path_literal(path)}, format = 'newline_delimited', hive_partitioning = false, "
        f"columns = {{cells: 'VARCHAR[]'}}, maximum_object_size = {LONGEST_LINE})"
    )
    cells = [f"cells[{at}]::{kind}" if kind else "NULL" for at, kind in enumerate(types, 1)]
    casts = ", ".join(f"{cell} AS c{at}" for at, cell in enumerate(cells))
    return f"SELECT {casts} FROM {relation}"
