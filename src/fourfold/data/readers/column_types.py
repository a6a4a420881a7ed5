"""Columns of Arrow, Polars and pandas in types that their engines can group, join and spell."""

import sys
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from typing import Any

from fourfold.data.cells.stored_types import Extension, extension_in, extension_of
from fourfold.data.workspace import connect


def plain_arrow(column: Any, kind: Extension | None = None) -> Any:
    """The array, whole or in chunks, in a plain type. Only an ordered dictionary stays one.

    `kind` is the extension type that its field names, if Arrow does not know it.
    """
    arrow, stored = sys.modules["pyarrow"], column.type
    if arrow.types.is_run_end_encoded(stored):
        return plain_arrow(import_module("pyarrow.compute").run_end_decode(column), kind)
    is_extension = isinstance(stored, arrow.BaseExtensionType)
    if not (kind or is_extension or arrow.types.is_dictionary(stored)):
        # Arrow can neither pick from views nor join a column that has no type.
        usual = {"string_view": "large_string", "binary_view": "large_binary", "null": "string"}
        return column.cast(usual[str(stored)]) if str(stored) in usual else column
    if hasattr(column, "chunks"):
        chunks = column.chunks or [arrow.nulls(0, stored)]
        return arrow.chunked_array([plain_arrow(each, kind) for each in chunks])
    if is_extension:
        return plain_arrow(column.storage, _extension(stored))
    if arrow.types.is_dictionary(stored):
        values = plain_arrow(column.dictionary, kind)
        if stored.ordered:
            return arrow.DictionaryArray.from_arrays(column.indices, values, ordered=True)
        return values.take(column.indices)
    assert kind
    if arrow.types.is_integer(stored):
        distinct = column.dictionary_encode()
        return (
            _spelled(arrow.table, distinct.dictionary, kind).combine_chunks().take(distinct.indices)
        )
    return _spelled(arrow.table, column, kind).combine_chunks()


def _extension(stored: Any) -> Extension | None:
    serialize = getattr(stored, "__arrow_ext_serialize__", None)
    return extension_of(stored.extension_name, serialize and serialize())


def spell_pandas_types(table: Any) -> Any:
    """An Arrow table with its periods and intervals as text, while their fields still name them."""
    for at, field in enumerate(table.schema):
        values = getattr(field.type, "value_type", field.type)
        is_known = hasattr(values, "extension_name") and not hasattr(field.type, "value_field")
        named = extension_in(field.metadata)
        if (kind := _extension(values) if is_known else named) and kind.is_of_pandas:
            text = plain_arrow(table.column(at), named)
            # By the table's metadata, pandas would take the text for its own type again.
            table = table.set_column(at, field.name, text).replace_schema_metadata()
    return table


def take_from_arrow(column: Any, rows: Any) -> Any:
    """The values at some positions, in the column's own type if Arrow can pick from that."""
    with suppress(NotImplementedError):
        return column.take(rows)
    with suppress(NotImplementedError):
        return plain_arrow(column).take(rows)
    # Views within lists or records.
    return sys.modules["pyarrow"].array([column[at].as_py() for at in rows.tolist()])


def is_polars_extension(kind: Any) -> bool:
    return hasattr(kind, "ext_name")


def plain_polars(series: Any) -> Any:
    if not is_polars_extension(series.dtype):
        return series
    stored = series.ext.storage()
    if kind := extension_of(series.dtype.ext_name(), series.dtype.ext_metadata()):
        return _spelled(sys.modules["polars"].DataFrame, stored, kind).alias(series.name)
    return stored


def plain_pandas(series: Any) -> Any:
    """The Series or array in a plain type; the same object if it has one."""
    kind = series.dtype
    if hasattr(getattr(getattr(kind, "categories", None), "dtype", None), "closed"):
        # Beside a null, the bounds of pandas.cut would become doubles and match no category.
        return getattr(series, "cat", series).rename_categories(str)
    if not hasattr(kind, "pyarrow_dtype"):
        return series
    column = getattr(series, "array", series).__arrow_array__()
    if (plain := plain_arrow(column)).type == column.type:
        return series
    array = sys.modules["pandas"].arrays.ArrowExtensionArray(plain)
    return type(series)(array, series.index, name=series.name) if hasattr(series, "iloc") else array


class _Stream:
    """A table that DuckDB takes without converting it, so that Polars needs no PyArrow."""

    def __init__(self, table: Any) -> None:
        self.table = table

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.table.__arrow_c_stream__(requested_schema)


def _spelled(table_of: Callable[[Any], Any], stored: Any, kind: Extension) -> Any:
    """The column as text, in the library whose tables `table_of` makes."""

    with connect(kind.name) as database:
        rows = database.from_arrow(_Stream(table_of({"stored": stored})))
        return table_of(_Stream(rows.project(f"{kind.text_sql('stored')} AS text")))["text"]
