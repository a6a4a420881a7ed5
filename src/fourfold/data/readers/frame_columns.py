"""A frame's columns, in types that leave its engine exactly; and its padding and totals."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any

import narwhals as nw
import numpy as np

from fourfold.data.cells.dates import QUARTERS
from fourfold.data.cells.stored_types import RESTORE, Restore, duration_in, instant, text_sql
from fourfold.data.header import Header, caption_positions
from fourfold.data.readers.column_types import (
    is_polars_extension,
    plain_arrow,
    plain_pandas,
    plain_polars,
)
from fourfold.data.readers.empty_rows import ENOUGH_CELLS, shows_padding
from fourfold.data.request import NUMBERS, Request, keyword_of
from fourfold.data.totals import ANY_HINT, hints_at_total
from fourfold.text import normalize, spell

NARROW_TYPES = {"Float16": np.float16, "Float32": np.float32}
# DuckDB hands these to NumPy rounded, without their zone, or as something that has no hash.
_DUCKDB_ALTERS = ("decimal", "hugeint", "uhugeint", "blob", "timestamp with time zone")


def list_columns(frame: Any) -> tuple[Any, list[str], list[nw.Expr]]:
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
    elif frame.implementation.is_ibis():
        frame = nw.from_native(
            native.select(**{f"n{at}": _in_ibis(native[n]) for at, n in enumerate(names)})
        )
    elif frame.implementation.is_duckdb():
        # It would find a field by its name in any case, so each is taken by its position.
        typed = enumerate(zip(names, native.types, strict=True), 1)
        fields = [f for at, (name, kind) in typed for f in _in_duckdb(name, f"#{at}", kind)]
        if inner := [(name, sql) for name, sql in fields if not sql.startswith("#")]:
            cells = [*(f"#{at + 1}" for at in range(own)), *(sql for _name, sql in inner)]
            selection = ", ".join(f"{sql} AS n{at}" for at, sql in enumerate(cells))
            frame = nw.from_native(native.project(selection))
            names += [name for name, _sql in inner]
    found = [(name, nw.nth(at)) for at, name in enumerate(names)]
    for at, kind in enumerate(frame.collect_schema().dtypes()):
        found += () if frame.implementation.is_duckdb() else _fields(*found[at], kind)
    taken = set(map(normalize, names[:own]))
    found[own:] = [(name, column) for name, column in found[own:] if normalize(name) not in taken]
    return frame, [name for name, _column in found], [column for _name, column in found]


def _in_ibis(column: Any) -> Any:
    """Ibis takes a database's enum for text, and would skip a cast to that."""
    if column.type().is_string():
        return column.concat("")
    return column.cast("string") if column.type().is_uuid() else column


def _in_duckdb(name: str, sql: str, kind: Any) -> Iterator[tuple[str, str]]:
    if kind.id != "struct":
        yield name, sql
        return
    for at, (field, inner) in enumerate(kind.children, 1):
        yield from _in_duckdb(f"{name}.{field}", f"struct_extract_at({sql}, {at})", inner)


def _fields(name: str, column: nw.Expr, kind: Any) -> Iterator[tuple[str, nw.Expr]]:
    for field in kind.fields if kind == nw.Struct else ():
        inner = f"{name}.{field.name}", column.struct.field(field.name)
        yield from _fields(*inner, field.dtype) if field.dtype == nw.Struct else [inner]


def simplify_types(frame: Any) -> Any:
    """The frame without extension types or views. Its columns must have plain names."""
    engine, native = frame.implementation, frame.to_native()
    if engine.is_pyarrow():
        return nw.from_native(native.from_arrays([*map(plain_arrow, native)], native.column_names))
    if engine.is_pandas():
        found = ((name, column, plain_pandas(column)) for name, column in native.items())
        changed = {name: plain.array for name, column, plain in found if plain is not column}
        return nw.from_native(native.assign(**changed)) if changed else frame
    if engine.is_polars() and any(map(is_polars_extension, native.collect_schema().dtypes())):
        eager = native.lazy().collect()
        plain = nw.from_native(eager.with_columns(*map(plain_polars, eager)))
        return plain.lazy() if isinstance(frame, nw.LazyFrame) else plain
    return frame


def cast_exactly(frame: Any, aliases: Mapping[str, str]) -> tuple[Any, dict[str, Restore]]:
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
        elif str(kind) in NARROW_TYPES:
            restores[role] = NARROW_TYPES[str(kind)]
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


def orders_in(frame: Any, aliases: Mapping[str, str]) -> dict[str, list[str]]:
    """By role, the categories of each ordered group. Narwhals has an Enum for all but Arrow's."""
    orders, schema, native = {}, frame.collect_schema(), frame.to_native()
    for role, alias in ((role, aliases[role]) for role in aliases if keyword_of(role) == "by"):
        if schema[alias] == nw.Enum:
            orders[role] = [*map(spell, schema[alias].categories)]
        elif frame.implementation.is_pyarrow() and getattr(native[alias].type, "ordered", None):
            orders[role] = [*map(spell, native[alias].combine_chunks().dictionary.to_pylist())]
    return orders


def floor_times(frame: Any, alias: str) -> Any:
    """The frame with its times floored to a quarter of an hour, so that few come back."""
    column, kind, engine = nw.col(alias), frame.collect_schema()[alias], frame.implementation
    if kind == nw.Datetime and engine.is_spark_like() and kind.time_zone:
        floored = f"timestamp_seconds(floor(unix_seconds({alias}) / 900) * 900) AS {alias}"
        kept = (floored if name == alias else name for name in frame.collect_schema())
        return nw.from_native(frame.to_native().selectExpr(*kept))
    if kind == nw.Datetime and engine.is_ibis():
        column = column.dt.truncate("15m")
    elif kind == nw.Datetime and not (engine.is_spark_like() or engine.is_duckdb()):
        column = (column.dt.convert_time_zone("UTC") if kind.time_zone else column).dt.truncate(
            "15m"
        )
        if engine.is_polars():
            column = column.cast(nw.Datetime("us", kind.time_zone and "UTC"))
    elif kind == nw.Datetime or (kind == nw.String and not engine.is_pandas_like()):
        column = column.cast(nw.String)
        for pattern, quarter in QUARTERS.items():
            column = column.str.replace_all(pattern, quarter)
    return frame.with_columns(column.alias(alias))


def _nanoseconds(text: str) -> np.datetime64:
    return np.datetime64(int(text), "ns")


def _decoded(frame: Any) -> Any:
    """The frame with some categories decoded. They hide their type, and Arrow mishandles them."""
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


def find_frame_padding(
    frame: Any, header: Header, request: Request
) -> Callable[[list[nw.Expr]], nw.Expr] | None:
    """A function from the columns to whether a row is a case. None unless the frame is padded."""
    names, kinds = frame.collect_schema().names(), frame.collect_schema().dtypes()

    def is_filled(columns: list[nw.Expr]) -> nw.Expr:
        return nw.any_horizontal(*map(_has_value, columns, kinds), ignore_nulls=False)

    columns = [nw.col(name) for name in names]
    counts = [_has_value(column, kind).sum() for column, kind in zip(columns, kinds, strict=True)]
    totals = frame.select(*counts, size=nw.len(), filled=is_filled(columns).sum())
    *sizes, size, filled = next(iter(records(totals)))
    if size == filled:
        return None
    for at in (at for at, each in enumerate(sizes) if each == filled):
        cells = frame.select(columns[at]).filter(_has_value(columns[at], kinds[at]))
        some = cells if kinds[at].is_nested() or kinds[at] == nw.Object else cells.unique()
        found = [spell(cell) for (cell,) in records(some.head(ENOUGH_CELLS))]
        if shows_padding({at: found}, header, request):
            return is_filled
    return None


def _has_value(column: nw.Expr, kind: Any) -> nw.Expr:
    if kind in (nw.String, nw.Categorical, nw.Enum):
        filled = column.cast(nw.String).str.strip_chars() != ""
    elif kind.is_float():
        filled = ~column.is_nan()
    else:
        return ~column.is_null()
    return ~column.is_null() & filled.fill_null(False)


def find_totals_in_frame(frame: Any, header: Header) -> Any:
    """The wanted columns of the rows that hint at a total, or None. `frame` has every column."""
    schema = frame.collect_schema()
    aliases = schema.names()
    texts = (nw.String, nw.Categorical, nw.Enum, nw.Object)
    marks = []
    for at in caption_positions(
        (at for at, name in enumerate(aliases) if schema[name] in texts), header
    ):
        cell = nw.col(aliases[at]).cast(nw.String)
        with suppress(nw.exceptions.NarwhalsError):  # objects that have no text
            likely = frame.select(cell).filter(cell.str.contains(ANY_HINT).fill_null(False))
            if found := [text for (text,) in records(likely.unique()) if hints_at_total(text)]:
                marks.append(cell.is_in(found).fill_null(False))
    if not marks:
        return None
    wanted = (nw.nth(at).alias(f"c{rank}") for rank, at in enumerate(header.positions.values()))
    return frame.filter(nw.any_horizontal(*marks, ignore_nulls=False)).select(*wanted)


def records(frame: Any) -> Iterable[tuple[Any, ...]]:
    """The rows of any frame as tuples."""
    if frame.implementation.is_duckdb():
        return frame.to_native().fetchall()  # type: ignore[no-any-return]
    if frame.implementation.is_spark_like():
        return frame.to_native().collect()  # type: ignore[no-any-return]
    eager = frame.collect() if isinstance(frame, nw.LazyFrame) else frame
    return eager.iter_rows()
