"""Parquet files. A field of a record is named `record.field`."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import duckdb
import numpy as np

from fourfold.sources.file import File
from fourfold.sources.header import nested_column, require_header
from fourfold.sources.readers.duck import Scan, connect, literal, path_literal, read_scan
from fourfold.sources.request import Request
from fourfold.sources.rows import Rows

_FLOATS, _NESTED = ("float", "double"), ("list", "array", "map")


def read_parquet(file: File, request: Request) -> Rows:
    path = path_literal(file.path)
    with connect(file) as database:
        try:
            names = _top_names(database, path)
            aliases = [f"c{position}" for position in range(len(names))]
            relation = f"read_parquet({path}, hive_partitioning = false) AS t({', '.join(aliases)})"
            kinds = database.sql(f"SELECT * FROM {relation}").types
            fields = [
                field
                for column in zip(names, aliases, kinds, strict=True)
                for field in _fields(*column)
            ]
            header = require_header([name for name, _sql, _kind in fields], request, file.name)
            for position in header.positions.values():
                if fields[position][2] in _NESTED:
                    raise nested_column(fields[position][0])
            floats = {
                position: f"CAST({sql} AS DOUBLE)"
                for position, (_name, sql, kind) in enumerate(fields)
                if kind in _FLOATS
            }
            cells = [_as_text(sql, kind) for _name, sql, kind in fields]
            rows = read_scan(Scan(database, relation, cells, floats), header, request, file)
            narrow = (role for role, at in header.positions.items() if fields[at][2] == "float")
            return replace(rows, narrow=dict.fromkeys(narrow, np.float32))
        except duckdb.InterruptException:
            raise
        except (duckdb.Error, UnicodeError):
            raise file.damaged("Parquet") from None


def _top_names(database: duckdb.DuckDBPyConnection, path: str) -> list[str]:
    """The names as stored. A relation would rename those that differ only in case."""
    nodes = database.execute(f"SELECT name, num_children FROM parquet_schema({path})").fetchall()
    names, inside = [], 0
    for name, children in nodes[1:]:
        if inside:
            inside -= 1
        else:
            names.append(name)
        inside += children or 0
    return names


def _fields(name: str, sql: str, kind: Any) -> Iterator[tuple[str, str, str]]:
    if kind.id != "struct":
        yield name, sql, kind.id
        return
    for child, child_kind in kind.children:
        yield from _fields(
            f"{name}.{child}", f"struct_extract({sql}, {literal(child)})", child_kind
        )


def _as_text(sql: str, kind: str) -> str:
    return (
        f"CAST(nullif({sql}, 'nan') AS VARCHAR)" if kind in _FLOATS else f"CAST({sql} AS VARCHAR)"
    )
