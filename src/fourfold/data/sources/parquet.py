"""Parquet files. A field of a record is named `record.field`, and an item `list.0`."""

import struct
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from importlib import import_module
from typing import Any, NamedTuple

from fourfold.data.cells.stored_types import (
    NARROW,
    RESTORE,
    Extension,
    Restore,
    duration_in,
    duration_units,
    number_sql,
    ordered_columns,
    pandas_types,
    text_sql,
)
from fourfold.data.file import File
from fourfold.data.header import Header, nested_column_error, require_header
from fourfold.data.names import COUNT_NAMES
from fourfold.data.readers.nested_names import position_in, wanted_items
from fourfold.data.readers.scan import Scan, read_scan, without_padding
from fourfold.data.request import SPLITTING, Request, keyword_of
from fourfold.data.rows import Rows, holds_tags
from fourfold.data.sources.scanned import ScannedSource, place_among
from fourfold.data.sources.source import Format
from fourfold.data.workspace import Workspace, connect, path_literal
from fourfold.text import normalize, spell

_NESTED = ("list", "array", "map", "struct")


class _ParquetField(NamedTuple):
    name: str
    sql: str
    kind: str


class _ParquetColumn(NamedTuple):
    whole: _ParquetField
    # Itself, or the fields of a record at any depth.
    fields: list[_ParquetField]


class ParquetSource(ScannedSource):
    @cached_property
    def _path(self) -> str:
        return path_literal(self.workspace.files.enter_context(self.file.path_for_duckdb()))

    @cached_property
    def _arrow_schema(self) -> bytes:
        query = f"SELECT value FROM parquet_kv_metadata({self._path}) WHERE key = 'ARROW:schema'"
        return bytes((self.workspace.database.execute(query).fetchone() or [b""])[0])

    def _relation(self, paths: str, width: int) -> str:
        aliases = ", ".join(f"c{at}" for at in range(width))
        return f"read_parquet({paths}, hive_partitioning = false) AS t({aliases})"

    @cached_property
    def _schema(self) -> list[_ParquetColumn]:
        """The columns under their stored names. DuckDB renames those that differ only in case."""
        query = f"SELECT name, num_children, logical_type FROM parquet_schema({self._path})"
        with self._blaming_the_file():
            nodes = iter(self.workspace.database.execute(query).fetchall()[1:])
            trees = [_tree(node, nodes) for node in nodes]
            kinds = self.workspace.database.sql(
                f"FROM {self._relation(self._path, len(trees))}"
            ).types
            arrow_schema = self._arrow_schema
        with _damage_in_schema(self.file):
            extensions = pandas_types(arrow_schema)
        return [
            _ParquetColumn(
                _ParquetField(tree[0], f"c{at}", kind.id),
                list(_fields(tree[0], tree, f"c{at}", kind, extensions)),
            )
            for at, (tree, kind) in enumerate(zip(trees, kinds, strict=True))
        ]

    @cached_property
    def _leaves(self) -> list[_ParquetField]:
        """Every field, and then the items of lists that are wanted."""
        fields = [field for column in self._schema for field in column.fields]
        relation, items = self._relation(self._path, len(self._schema)), list[_ParquetField]()
        for name in wanted_items(self.request, (field.name for field in fields)):
            for each in (f for f in fields if name.startswith(f"{normalize(f.name)}.")):
                [kind] = self.workspace.database.sql(f"SELECT {each.sql} FROM {relation}").types
                items += _item(each.name, each.sql, kind, name[len(normalize(each.name)) + 1 :])
        return fields + items

    def _find_header(self) -> Header:
        return require_header([field.name for field in self._leaves], self.request, self.file.name)

    def scan_of(self, paths: str) -> Scan:
        """The scan of some files with this one's schema. `paths` is SQL."""
        fields, header = self._leaves, self.header
        picked = {role: fields[at] for role, at in header.positions.items()}
        listing = [role for role in picked if holds_tags(role, self.request.reading)]
        listing = [role for role in listing if picked[role].kind in ("list", "array")]
        for role, field in picked.items():
            if field.kind in _NESTED and role not in listing:
                raise nested_column_error(field.name)
        numbers = {at: sql for at, f in enumerate(fields) if (sql := number_sql(f.sql, f.kind))}
        cells = [text_sql(field.sql, field.kind) for field in fields]
        for role, at in header.positions.items():
            if role in COUNT_NAMES and at in numbers:
                cells[at] = fields[at].sql
            elif role in listing:
                cells[at] = f"CAST(to_json({fields[at].sql}) AS VARCHAR)"
        restores = {role: RESTORE[f.kind] for role, f in picked.items() if f.kind in RESTORE}
        restores |= _durations(self._arrow_schema, picked, self.file)
        narrow = {role: NARROW[f.kind] for role, f in picked.items() if f.kind in NARROW}
        relation, database = self._relation(paths, len(self._schema)), self.workspace.database
        scan = Scan(database, relation, cells, numbers, restores=restores, narrow=narrow)
        scan = replace(scan, orders=self._orders(picked))
        with self._blaming_the_file():
            return without_padding(scan, header, self.request)

    def _orders(self, picked: Mapping[str, _ParquetField]) -> dict[str, list[str]]:
        groups = {role: field.name for role, field in picked.items() if keyword_of(role) == "by"}
        with _damage_in_schema(self.file):
            ordered = ordered_columns(self._arrow_schema) if groups and self._arrow_schema else {}
        return {
            role: ordered[name] or _stated_order(self.file, name)
            for role, name in groups.items()
            if name in ordered
        }

    @cached_property
    def _scan(self) -> Scan:
        return self.scan_of(self._path)

    def _cases(self) -> Scan:
        return self._scan

    def _whole_columns(self) -> list[tuple[str, str]]:
        found = []
        for whole, fields in self._schema:
            # A record stays whole, unless DuckDB would misname its fields.
            clash = len({field.name.lower() for field in fields}) < len(fields)
            found += fields if clash or fields[0].name == whole.name else [whole]
        return [(field.name, field.sql) for field in found]

    def _blaming_the_file(self) -> AbstractContextManager[None]:
        return _refusing_damage(self.file)

    def aggregate(self) -> Rows:
        with self._blaming_the_file():
            return read_scan(self._scan, self.header, self.request, self.file)

    def count_rows(self) -> int:
        with self._blaming_the_file():
            return self._scan.count()


@contextmanager
def _refusing_damage(file: File) -> Iterator[None]:
    import duckdb

    try:
        yield
    except duckdb.InterruptException:
        raise
    except duckdb.OutOfMemoryException:
        raise file.out_of_memory() from None
    except (duckdb.Error, UnicodeError):
        raise file.damaged("Parquet") from None


@contextmanager
def _damage_in_schema(file: File) -> Iterator[None]:
    try:
        yield
    except (ValueError, IndexError, RecursionError, struct.error):
        raise file.damaged("Parquet") from None


def _tree(node: Any, rest: Iterator[Any]) -> tuple[str, list[Any], str | None]:
    name, children, logical = node
    return name, [_tree(next(rest), rest) for _ in range(children or 0)], logical


def _fields(
    name: str, tree: Any, sql: str, kind: Any, extensions: Mapping[str, Extension]
) -> Iterator[_ParquetField]:
    _name, children, logical = tree
    if name in extensions:
        yield _ParquetField(name, extensions[name].text_sql(sql), "varchar")
        return
    if kind.id != "struct":
        # DuckDB widens a float16 without saying so.
        yield _ParquetField(name, sql, "half" if logical == "Float16Type()" else kind.id)
        return
    for at, (child, branch) in enumerate(zip(kind.children, children, strict=True), 1):
        inner = f"struct_extract_at({sql}, {at})"
        yield from _fields(f"{name}.{branch[0]}", branch, inner, child[1], extensions)


def _item(name: str, sql: str, kind: Any, rest: str) -> Iterator[_ParquetField]:
    """What the `rest` of a normalized name leads to, from a list or a record."""
    if not rest:
        yield _ParquetField(name, sql, kind.id)
    elif kind.id in ("list", "array") and (at := position_in(rest)) is not None:
        inner = f"list_extract({sql}, {at + 1})"
        yield from _item(f"{name}.{at}", inner, kind.children[0][1], rest.partition(".")[2])
    elif kind.id == "struct":
        for at, (key, child) in enumerate(kind.children, 1):
            if f"{rest}.".startswith(step := f"{normalize(key)}."):
                inner = f"struct_extract_at({sql}, {at})"
                yield from _item(f"{name}.{key}", inner, child, rest[len(step) :])


def _stated_order(file: File, name: str) -> list[str]:
    """The categories of an ordered column, in a dictionary that DuckDB does not show.

    Without PyArrow, there are none.
    """
    with suppress(ImportError, ValueError, KeyError, OSError), file.open() as stream:
        source = import_module("pyarrow.parquet").ParquetFile(stream)
        for batch in source.iter_batches(1, columns=[name]):
            # Only text comes back as a dictionary.
            if hasattr(batch[name], "dictionary"):
                return [*map(spell, batch[name].dictionary.to_pylist())]
            break
    return []


def _durations(
    arrow_schema: bytes, picked: dict[str, _ParquetField], file: File
) -> dict[str, Restore]:
    groups = {
        r: f.name for r, f in picked.items() if keyword_of(r) in SPLITTING and f.kind == "bigint"
    }
    with _damage_in_schema(file):
        units = duration_units(arrow_schema) if groups and arrow_schema else {}
    return {role: duration_in(units[name]) for role, name in groups.items() if name in units}


def _read_together(files: Sequence[File], request: Request) -> tuple[Rows, list[int]] | None:
    import duckdb

    if not all(str(file.path).isprintable() for file in files):  # DuckDB takes only UTF-8
        return None
    paths = f"[{', '.join(path_literal(file.path) for file in files)}]"
    with Workspace(files[0].name) as workspace:
        try:
            described = workspace.database.execute(
                "SELECT hash([struct_update(s, file_name := '') FOR s IN parquet_schema]), "
                "[s.value FOR s IN parquet_kv_metadata IF s.key = 'ARROW:schema'][1], "
                "parquet_file_metadata[1].file_name, parquet_file_metadata[1].num_rows "
                f"FROM parquet_full_metadata({paths})"
            ).fetchall()
            by_name = {name: (schema, arrow, size) for schema, arrow, name, size in described}
            kinds, sizes = set(), []
            for file in files:
                schema, arrow, size = by_name.get(str(file.path), (None, None, 0))
                with _damage_in_schema(file):
                    types = (duration_units(arrow), pandas_types(arrow)) if arrow else ({}, {})
                kinds.add((schema, *types[0].items(), *types[1].items()))
                sizes.append(size)
            if len(kinds) > 1 or not all(sizes):
                return None
            first = ParquetSource(files[0], request, workspace)
            scan, place = first.scan_of(paths), place_among(files, sizes)
            return read_scan(scan, first.header, request, files[0], place), sizes
        except duckdb.InterruptException:
            raise
        except (duckdb.Error, UnicodeError):  # one is damaged, and DuckDB does not say which
            return None


def _unpacked_size(file: File) -> int:
    with file.path_for_duckdb() as path, connect(file.name) as database, _refusing_damage(file):
        query = f"SELECT sum(total_uncompressed_size) FROM parquet_metadata({path_literal(path)})"
        return int(database.execute(query).fetchall()[0][0] or 0)


FORMAT = Format(
    "parquet",
    ParquetSource,
    joins_in_duckdb=True,
    read_together=_read_together,
    unpacked_size=_unpacked_size,
)
