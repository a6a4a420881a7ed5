"""Parquet files. A field of a record is named `record.field`."""

import struct
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import duckdb

from fourfold.data.cells.arrow_schema import duration_units, pandas_types
from fourfold.data.cells.extension_types import Extension
from fourfold.data.cells.stored import (
    NARROW,
    RESTORE,
    Restore,
    duration_in,
    number_sql,
    respell,
    text_sql,
)
from fourfold.data.database import Connection, connect
from fourfold.data.file import File
from fourfold.data.header import COUNT_NAMES, Header, nested_column, require_header
from fourfold.data.readers.duck import Scan, path_literal, read_scan, without_padding
from fourfold.data.request import SPLITTING, Request, keyword_of
from fourfold.data.rows import Rows

_NESTED = ("list", "array", "map")


class _Field(NamedTuple):
    name: str
    sql: str
    kind: str


class _Column(NamedTuple):
    whole: _Field
    # Itself, or the fields of a record at any depth.
    fields: list[_Field]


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
    arrow_schema = _arrow_schema(database, path)
    relation, columns = _schema(database, path, arrow_schema, file)
    fields = [field for column in columns for field in column.fields]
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
    restores |= _durations(arrow_schema, picked, file)
    narrow = {role: NARROW[f.kind] for role, f in picked.items() if f.kind in NARROW}
    scan = without_padding(Scan(database, relation, cells, numbers), header, request)
    return scan, header, restores, narrow


def whole_columns(database: Connection, plain: Path, file: File) -> list[tuple[str, str]]:
    """The name and SQL of each column. A record stays whole, unless DuckDB would misname it."""
    path, found = path_literal(plain), []
    for whole, fields in _schema(database, path, _arrow_schema(database, path), file)[1]:
        clash = len({field.name.lower() for field in fields}) < len(fields)
        found += fields if clash or fields[0].name == whole.name else [whole]
    return [(field.name, field.sql) for field in found]


def _arrow_schema(database: Connection, path: str) -> bytes:
    query = f"SELECT value FROM parquet_kv_metadata({path}) WHERE key = 'ARROW:schema'"
    return bytes((database.execute(query).fetchone() or [b""])[0])


@contextmanager
def _damage_in_schema(file: File) -> Iterator[None]:
    try:
        yield
    except (ValueError, IndexError, RecursionError, struct.error):
        raise file.damaged("Parquet") from None


def _schema(
    database: Connection, path: str, arrow_schema: bytes, file: File
) -> tuple[str, list[_Column]]:
    """The names are as stored. A relation would rename those that differ only in case."""
    query = f"SELECT name, num_children, logical_type FROM parquet_schema({path})"
    nodes = iter(database.execute(query).fetchall()[1:])
    trees = [_tree(node, nodes) for node in nodes]
    aliases = [f"c{position}" for position in range(len(trees))]
    relation = f"read_parquet({path}, hive_partitioning = false) AS t({', '.join(aliases)})"
    kinds = database.sql(f"SELECT * FROM {relation}").types
    with _damage_in_schema(file):
        extensions = pandas_types(arrow_schema)
    return relation, [
        _Column(_Field(tree[0], sql, kind.id), list(_fields(tree[0], tree, sql, kind, extensions)))
        for tree, sql, kind in zip(trees, aliases, kinds, strict=True)
    ]


def _tree(node: Any, rest: Iterator[Any]) -> tuple[str, list[Any], str | None]:
    name, children, logical = node
    return name, [_tree(next(rest), rest) for _ in range(children or 0)], logical


def _fields(
    name: str, tree: Any, sql: str, kind: Any, extensions: Mapping[str, Extension]
) -> Iterator[_Field]:
    _name, children, logical = tree
    if name in extensions:
        yield _Field(name, extensions[name].text_sql(sql), "varchar")
        return
    if kind.id != "struct":
        # DuckDB widens a float16 without saying so.
        yield _Field(name, sql, "half" if logical == "Float16Type()" else kind.id)
        return
    for at, (child, branch) in enumerate(zip(kind.children, children, strict=True), 1):
        inner = f"struct_extract_at({sql}, {at})"
        yield from _fields(f"{name}.{branch[0]}", branch, inner, child[1], extensions)


def _durations(arrow_schema: bytes, picked: dict[str, _Field], file: File) -> dict[str, Restore]:
    groups = {
        r: f.name for r, f in picked.items() if keyword_of(r) in SPLITTING and f.kind == "bigint"
    }
    with _damage_in_schema(file):
        units = duration_units(arrow_schema) if groups and arrow_schema else {}
    return {role: duration_in(units[name]) for role, name in groups.items() if name in units}
