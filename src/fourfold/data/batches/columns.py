"""The columns of one batch, checked and copied."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from fourfold.core.confusion import Array
from fourfold.data.readers.arrays import as_array, not_a_column, refuse_reordered_index
from fourfold.data.request import SCORES, role_of
from fourfold.errors import InputError, option
from fourfold.i18n import _
from fourfold.text import spell


class Column(NamedTuple):
    """A keyword of `update`, and which of its columns: by name, by position, or its only one."""

    keyword: str
    part: str | int | None = None

    def __str__(self) -> str:
        return self.keyword if self.part is None else f"{self.keyword}[{self.part!r}]"


_ONLY = {name: Column(name) for name in ("truth", "pred", "baseline", "by", *SCORES)}


def columns_of(given: Mapping[str, Any]) -> dict[Column, Array]:
    """Flat arrays of one length that share no memory with what was given, by keyword."""
    columns, indexed = {}, {}
    for keyword, values in given.items():
        if values is None:
            continue
        plain = "biuf" if keyword.endswith("score") else "biufUO"
        if type(values) is np.ndarray and values.ndim == 1 and values.dtype.kind in plain:
            columns[_ONLY[keyword]] = values.copy()
        else:
            for at, (column, each) in enumerate(_parts(keyword, values).items()):
                array = as_array(keyword, each)
                columns[column] = _numbers(keyword, array) if keyword in SCORES else array.copy()
                if hasattr(each, "iloc"):
                    indexed[role_of(keyword, at)] = each
    if all(each.keyword in ("truth", "by") for each in columns):
        raise InputError(_("A batch needs --pred or --score."), "missing_option", "pred")
    (first, size), *others = [(column, len(array)) for column, array in columns.items()]
    for column, found in others:
        if found != size:
            raise InputError(
                _("{first} has {expected} values and {option} has {found}. Give one per case."),
                "misaligned_columns",
                column.keyword,
                first=option(first.keyword),
                expected=size,
                option=option(column.keyword),
                found=found,
            )
    if indexed:
        refuse_reordered_index(indexed)
    return columns


def _parts(keyword: str, values: Any) -> dict[Column, Any]:
    if keyword == "by" and hasattr(values, "columns"):
        values = {name: values[name] for name in getattr(values, "column_names", values.columns)}
    if isinstance(values, Mapping) and keyword in ("by", "pred", "score"):
        return {Column(keyword, spell(name)): each for name, each in values.items()}
    is_a_list = isinstance(values, list | tuple) and len(values) > 0
    if keyword == "by" and is_a_list and np.ndim(values[0]) > 0:
        return {Column(keyword, at): each for at, each in enumerate(values)}
    if keyword not in SCORES:
        return {_ONLY[keyword]: values}
    if hasattr(values, "__array__") and not hasattr(values, "shape"):
        values = np.asarray(values)
    shape: tuple[int, ...] = (
        (0, len(values[0])) if is_a_list and np.ndim(values[0]) else getattr(values, "shape", ())
    )
    if len(shape) != 2 or shape[1] < 2:
        return {_ONLY[keyword]: values}
    if [*getattr(values, "columns", range(shape[1]))] != [*range(shape[1])]:
        message = _(
            "Give a batch's scores as an array, or as a dict from each class to its column."
        )
        raise InputError(message, "bad_column", keyword)
    try:
        matrix = np.asarray(values.detach() if hasattr(values, "detach") else values)
    except (ValueError, TypeError, RuntimeError):
        raise not_a_column(keyword) from None
    return {Column(keyword, at): each for at, each in enumerate(matrix.T)}


def _numbers(keyword: str, array: Array) -> Array:
    if array.dtype.kind in "biuf":
        return array.copy()
    try:
        if array.dtype.kind in "OUT":
            return np.array([float(each) if spell(each) else math.nan for each in array])
    except (TypeError, ValueError):
        pass
    message = _("In a batch, {option} must hold numbers.")
    raise InputError(message, "bad_value", keyword, option=option(keyword))
