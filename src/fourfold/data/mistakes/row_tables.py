"""The rows that were picked, wherever they are held: as records, as a frame, or as Parquet."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time
from importlib import import_module
from importlib.util import find_spec
from itertools import count
from pathlib import Path
from typing import Any, Protocol

import duckdb
import narwhals as nw
import numpy as np

from fourfold.core.limits import LONGEST_LINE
from fourfold.data.cells.in_sql import literal
from fourfold.data.database import Connection
from fourfold.data.readers.duck import path_literal
from fourfold.text import normalize, spell

Record = Sequence[Any]

_FETCHED = 5_000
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
    @property
    def names(self) -> list[str]: ...

    def records(self) -> Iterator[Record]: ...

    def frame(self, module: Any) -> Any: ...

    def write_parquet(self, path: Path) -> None: ...


def free_name(name: str, taken: Iterable[str]) -> str:
    """The name, numbered if a column has it already in any case."""
    folded = set(map(normalize, taken))
    choices = (name if number == 1 else f"{name}_{number}" for number in count(1))
    return next(each for each in choices if normalize(each) not in folded)


def distinct(names: Sequence[str]) -> list[str]:
    """Unlike a sheet, a frame or a Parquet file needs a name of its own for each column."""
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
class Queried:
    """The query's columns are c0, c1, and so on."""

    database: Connection
    query: str
    names: list[str]

    def records(self) -> Iterator[Record]:
        kinds = self.database.sql(self.query).types
        cells = ", ".join(_plain(f"c{at}", kind.id) for at, kind in enumerate(kinds))
        result = self._run(f"SELECT {cells} FROM ({self.query})")
        fine = {at for at, kind in enumerate(kinds) if kind.id == "timestamp_ns"}
        while batch := result.fetchmany(_FETCHED):
            for record in batch:
                yield _with_nanoseconds(record, fine) if fine else record

    def frame(self, module: Any) -> Any:
        self.database.execute("RESET memory_limit")
        if find_spec("pyarrow"):
            return from_arrow(self.database.sql(self._named).to_arrow_table(), module)
        if module == "pandas":
            return self.database.sql(self._named).df()
        columns = list(zip(*self.records(), strict=True)) or [() for _name in self.names]
        return Listed(self.database, self.names, columns, Path()).frame(module)

    def write_parquet(self, path: Path) -> None:
        options = "FORMAT parquet, ROW_GROUP_SIZE 32768"
        self._run(f"COPY ({self._named}) TO {literal(str(path))} ({options})")

    @property
    def _named(self) -> str:
        names = (name.replace('"', '""') for name in distinct(self.names))
        cells = ", ".join(f'c{at} AS "{name}"' for at, name in enumerate(names))
        return f"SELECT {cells} FROM ({self.query})"

    def _run(self, query: str) -> Connection:
        try:
            return self.database.execute(query)
        except duckdb.OutOfMemoryException:
            # Very long rows do not fit in what is enough to sort any number of others.
            return self.database.execute(f"RESET memory_limit; {query}")


def _with_nanoseconds(record: Record, fine: set[int]) -> Record:
    """Python's own times stop at the microsecond."""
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
class Listed:
    """Columns of Python's or NumPy's values, which may be of several types, as in a sheet."""

    database: Connection
    names: list[str]
    columns: Sequence[Any]
    spool: Path

    def records(self) -> Iterator[Record]:
        return zip(*self.columns, strict=True)

    def frame(self, module: Any) -> Any:
        named = zip(distinct(self.names), self.columns, strict=True)
        columns = {name: _series(name, column, module).to_native() for name, column in named}
        return nw.from_dict(columns, backend=module).to_native()

    def write_parquet(self, path: Path) -> None:
        Queried(self.database, self.query(), self.names).write_parquet(path)

    def query(self) -> str:
        return spooled(self.records(), list(map(_type_of, self.columns)), self.spool)


def _series(name: str, column: Any, module: Any) -> Any:
    if isinstance(column, np.ndarray) and column.dtype != object:
        return nw.new_series(name, column, backend=module)
    # Only pandas has columns of mixed types.
    if module == "pandas" or len({type(value) for value in column if value is not None}) == 1:
        return nw.new_series(name, list(column), backend=module)
    if _type_of(column) in ("BIGINT", "DOUBLE"):
        numbers = [float(value) if spell(value) else None for value in column]
        return nw.new_series(name, numbers, nw.Float64, backend=module)
    return nw.new_series(name, [spell(v) or None for v in column], nw.String, backend=module)


def _type_of(column: Iterable[Any]) -> str:
    """The type of DuckDB that holds all the values as they are."""
    values = [value for value in column if spell(value)]
    kinds = set(map(type, values))
    for name, types in _TYPES.items():
        if not kinds or not all(issubclass(kind, types) for kind in kinds):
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


def spooled(records: Iterable[Record], types: Sequence[str], path: Path) -> str:
    """A query that gives these records, from a file that is written now."""
    with path.open("w", encoding="utf-8", errors="replace") as lines:
        for record in records:
            cells = [spell(value) or None for value in record]
            lines.write(json.dumps({"cells": cells}, ensure_ascii=False) + "\n")
    relation = (
        f"read_json({path_literal(path)}, format = 'newline_delimited', hive_partitioning = false, "
        f"columns = {{cells: 'VARCHAR[]'}}, maximum_object_size = {LONGEST_LINE})"
    )
    casts = ", ".join(f"cells[{at + 1}]::{kind} AS c{at}" for at, kind in enumerate(types))
    return f"SELECT {casts} FROM {relation}"
