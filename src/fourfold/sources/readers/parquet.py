"""Parquet files. A field of a record is named `record.field`."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import duckdb

from fourfold.sources.cells.durations import duration_units
from fourfold.sources.cells.stored import (
    NARROW,
    RESTORE,
    Restore,
    duration_in,
    number_sql,
    respell,
    text_sql,
)
from fourfold.sources.database import Connection, connect
from fourfold.sources.file import File
from fourfold.sources.header import COUNT_NAMES, Header, nested_column, require_header
from fourfold.sources.readers.duck import Scan, literal, path_literal, read_scan
from fourfold.sources.request import SPLITTING, Request, keyword_of
from fourfold.sources.rows import Rows

_NESTED = ("list", "array", "map")


class _Field(NamedTuple):
    name: str
    sql: str
    kind: str


def read_parquet(file: File, request: Request) -> Rows:
    with file.under_a_plain_name() as path, connect(file) as database, as_input_errors(file):
        scan, header, restores, narrow = parquet_scan(database, path, file, request)
        rows = read_scan(scan, header, request, file)
        respell(rows.text, restores)
        return replace(rows, narrow=narrow)


@contextmanager
def as_input_errors(file: File) -> Iterator[None]:
    try:
        yield
    except duckdb.InterruptException:
        raise
    except duckdb.OutOfMemoryException:
        raise file.out_of_memory() from None
    except (duckdb.Error, UnicodeError):
        raise file.damaged("Parquet") from None


def parquet_scan(
    database: Connection, plain: Path, file: File, request: Request
) -> tuple[Scan, Header, dict[str, Restore], dict[str, Any]]:
    """Then, by role: how to restore a label's value, and the type of a narrow number."""
    path = path_literal(plain)
    relation, fields = _schema(database, path)
    header = require_header([field.name for field in fields], request, file.name)
    picked = {role: fields[at] for role, at in header.positions.items()}
    for field in picked.values():
        if field.kind in _NESTED:
            raise nested_column(field.name)
    numbers = {at: sql for at, f in enumerate(fields) if (sql := number_sql(f.sql, f.kind))}
    cells = [text_sql(field.sql, field.kind) for field in fields]
    for role, at in header.positions.items():
        if role in COUNT_NAMES and at in numbers:
            cells[at] = fields[at].sql
    restores = {role: RESTORE[f.kind] for role, f in picked.items() if f.kind in RESTORE}
    restores |= _durations(database, path, picked, file)
    narrow = {role: NARROW[f.kind] for role, f in picked.items() if f.kind in NARROW}
    return Scan(database, relation, cells, numbers), header, restores, narrow


def _schema(database: Connection, path: str) -> tuple[str, list[_Field]]:
    """The names are as stored. A relation would rename those that differ only in case."""
    query = f"SELECT name, num_children, logical_type FROM parquet_schema({path})"
    nodes = iter(database.execute(query).fetchall()[1:])
    trees = [_tree(node, nodes) for node in nodes]
    aliases = [f"c{position}" for position in range(len(trees))]
    relation = f"read_parquet({path}, hive_partitioning = false) AS t({', '.join(aliases)})"
    kinds = database.sql(f"SELECT * FROM {relation}").types
    columns = zip(trees, aliases, kinds, strict=True)
    return relation, [f for tree, sql, kind in columns for f in _fields(tree[0], tree, sql, kind)]


def _tree(node: Any, rest: Iterator[Any]) -> tuple[str, list[Any], str | None]:
    name, children, logical = node
    return name, [_tree(next(rest), rest) for _ in range(children or 0)], logical


def _fields(name: str, tree: Any, sql: str, kind: Any) -> Iterator[_Field]:
    _name, children, logical = tree
    if kind.id != "struct":
        # DuckDB widens a float16 without saying so.
        yield _Field(name, sql, "half" if logical == "Float16Type()" else kind.id)
        return
    for (child, child_kind), branch in zip(kind.children, children, strict=True):
        inner = f"struct_extract({sql}, {literal(child)})"
        yield from _fields(f"{name}.{child}", branch, inner, child_kind)


def _durations(
    database: Connection, path: str, picked: dict[str, _Field], file: File
) -> dict[str, Restore]:
    groups = {
        r: f.name for r, f in picked.items() if keyword_of(r) in SPLITTING and f.kind == "bigint"
    }
    query = f"SELECT value FROM parquet_kv_metadata({path}) WHERE key = 'ARROW:schema'"
    if not groups or not (stored := database.execute(query).fetchone()):
        return {}
    try:
        units = duration_units(stored[0])
    except (ValueError, IndexError, RecursionError, struct.error):
        raise file.damaged("Parquet") from None
    return {role: duration_in(units[name]) for role, name in groups.items() if name in units}
