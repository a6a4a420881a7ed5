"""The empty rows that a frame took over from a sheet, which `empty_rows` tells from cases."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from itertools import compress
from typing import Any

import narwhals as nw
import numpy as np

from fourfold.data.header import Header
from fourfold.data.readers.arrays import as_array
from fourfold.data.readers.empty_rows import ENOUGH_CELLS, shows_padding
from fourfold.data.request import Request
from fourfold.errors import InputError
from fourfold.text import spell


def filled_in_frame(
    frame: Any, header: Header, request: Request, records: Callable[[Any], Iterable[Any]]
) -> Callable[[list[nw.Expr]], nw.Expr] | None:
    """None unless the frame is padded. Else, from its columns to whether a row is a case."""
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


def arrays_without_padding(
    columns: Mapping[Any, Any], header: Header, request: Request
) -> Mapping[Any, Any]:
    arrays = {}
    for at, values in enumerate(columns.values()):
        with suppress(InputError):  # a dict may hold anything beside its columns
            arrays[at] = as_array("data", values)
    sizes = {len(arrays.get(at, ())) for at in header.positions.values()}
    if len(sizes) > 1 or sizes == {0}:
        return columns
    filled = {at: _filled(array) for at, array in arrays.items() if len(array) in sizes}
    kept = np.logical_or.reduce([*filled.values()])
    if kept.all():
        return columns
    full = {at: {*map(spell, arrays[at][kept])} for at, own in filled.items() if own[kept].all()}
    if not shows_padding(full, header, request):
        return columns
    return {
        name: _kept(values, arrays[at], kept) if at in filled else values
        for at, (name, values) in enumerate(columns.items())
    }


def _filled(array: Any) -> Any:
    if array.dtype.kind in "OUST":
        return np.array([bool(spell(cell).strip()) for cell in array.tolist()], bool)
    return array == array


def _kept(values: Any, array: Any, kept: Any) -> Any:
    return list(compress(values, kept)) if isinstance(values, list) else array[kept]
