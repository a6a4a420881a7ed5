"""What a frame offers as columns, and the wanted ones in types that leave its engine whole."""

from collections.abc import Iterator, Mapping
from typing import Any

import narwhals as nw
import numpy as np

from fourfold.sources.cells.stored import RESTORE, Restore, duration_in, instant, text_sql
from fourfold.sources.request import NUMBERS
from fourfold.text import fold

NARROW = {"Float16": np.float16, "Float32": np.float32}
# DuckDB hands these to NumPy rounded, without their zone, or as something that has no hash.
_DUCKDB_ALTERS = ("decimal", "hugeint", "uhugeint", "blob", "timestamp with time zone")


def addressable(frame: Any) -> tuple[Any, list[str], list[nw.Expr]]:
    """The frame, and the name and expression of its columns, then of its index and its fields."""
    names = [str(name) for name in frame.collect_schema().names()]
    native, own = frame.to_native(), len(names)
    if frame.implementation.is_spark_like():  # which takes a dot in a name for a field
        frame = nw.from_native(native.toDF(*(f"n{at}" for at in range(own))))
    elif frame.implementation.is_dask() and native.index.name is not None:
        names.append(str(native.index.name))
        # Its name could be that of any column made later.
        frame = nw.from_native(native.assign(**{"\0index": native.index}).reset_index(drop=True))
    elif frame.implementation.is_pandas_like() and any(n is not None for n in native.index.names):
        native = native.copy(deep=False)
        for level, name in enumerate(native.index.names):
            if name is not None:
                native[f"\0index{level}"] = native.index.get_level_values(level)
                names.append(str(name))
        frame = nw.from_native(native)
    found = [(name, nw.nth(at)) for at, name in enumerate(names)]
    for at, kind in enumerate(frame.collect_schema().dtypes()):
        found += _fields(*found[at], kind)
    taken = set(map(fold, names[:own]))
    found[own:] = [(name, column) for name, column in found[own:] if fold(name) not in taken]
    return frame, [name for name, _column in found], [column for _name, column in found]


def _fields(name: str, column: nw.Expr, kind: Any) -> Iterator[tuple[str, nw.Expr]]:
    for field in kind.fields if kind == nw.Struct else ():
        inner = f"{name}.{field.name}", column.struct.field(field.name)
        yield from _fields(*inner, field.dtype) if field.dtype == nw.Struct else [inner]


def exact(frame: Any, aliases: Mapping[str, str]) -> tuple[Any, dict[str, Restore]]:
    """The wanted columns, cast where needed; and for labels and groups, how to undo that."""
    frame = _decoded(frame)
    engine, schema = frame.implementation, frame.collect_schema()
    casts: dict[str, nw.Expr] = {}
    restores: dict[str, Restore] = {}
    for role, alias in aliases.items():
        column, kind = nw.col(alias), schema[alias]
        if role in NUMBERS:
            if kind in (nw.Decimal, nw.Int128, nw.UInt128):
                # Only through its digits is a decimal sure to become the nearest double.
                casts[alias] = column.cast(nw.String).cast(nw.Float64)
        elif str(kind) in NARROW:
            restores[role] = NARROW[str(kind)]
        elif kind == nw.Datetime and kind.time_zone:
            if engine.is_spark_like():
                restores[role] = instant
        elif getattr(kind, "time_unit", None) == "ns" and engine.is_polars():
            # Python's own types stop at the microsecond.
            casts[alias] = column.cast(nw.Int64)
            restores[role] = duration_in("ns") if kind == nw.Duration else _nanoseconds
    if casts:
        frame = frame.with_columns(**casts)
    if not engine.is_duckdb():
        return frame, restores
    selection = []
    for (role, alias), stored in zip(aliases.items(), frame.to_native().types, strict=True):
        as_text = role not in NUMBERS and stored.id in (*_DUCKDB_ALTERS, "timestamp_ns")
        selection.append(f"{text_sql(alias, stored.id) if as_text else alias} AS {alias}")
        if as_text and stored.id in RESTORE:
            restores[role] = RESTORE[stored.id]
    return nw.from_native(frame.to_native().project(", ".join(selection))), restores


def _nanoseconds(text: str) -> np.datetime64:
    return np.datetime64(int(text), "ns")


def _decoded(frame: Any) -> Any:
    """Categories hide their values' type, and Arrow mishandles their nulls and their chunks."""
    native = frame.to_native()
    if frame.implementation.is_pyarrow():
        for at, field in enumerate(native.schema):
            if hasattr(field.type, "index_type"):
                native = native.set_column(at, field.name, native[at].cast(field.type.value_type))
    elif frame.implementation.is_pandas_like():
        for name, kind in native.dtypes.items():
            if hasattr(getattr(kind, "pyarrow_dtype", None), "index_type"):
                native = native.astype({name: type(kind)(kind.pyarrow_dtype.value_type)})
            elif hasattr(kind, "categories") and kind.categories.dtype.kind == "f":
                native = native.astype({name: kind.categories.dtype})
    return nw.from_native(native)
