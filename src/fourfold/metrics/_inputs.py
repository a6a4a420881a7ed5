"""Arrays, weights and options as scikit-learn takes them, and warnings as it gives them."""

import sys
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np

from fourfold.core.confusion import Array
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.text import quoted

ArrayLike = Any


class WrongTypeError(InputError, TypeError):
    """An input error where scikit-learn raises a TypeError."""


class UnsupportedError(InputError, NotImplementedError):
    """An input error where scikit-learn raises a NotImplementedError."""


def is_sparse(values: ArrayLike) -> bool:
    sparse = sys.modules.get("scipy.sparse")
    return sparse is not None and bool(sparse.issparse(values))


def as_array(values: ArrayLike, name: str) -> Array:
    """An array of one dimension for a single column, and of two for several."""
    if type(values) is not np.ndarray:
        if isinstance(values, np.ma.MaskedArray) and values.mask.any():
            raise missing_values()
        try:
            values = np.asarray(values.toarray() if is_sparse(values) else values)
        except ValueError:
            raise not_a_table(name) from None
    array: Array = values
    if array.ndim == 0 or not array.size:
        raise no_cases(name)
    if array.ndim > 2:
        raise not_a_table(name)
    return array[:, 0] if array.ndim == 2 and array.shape[1] == 1 else array


def column(values: ArrayLike, name: str) -> Array:
    array = as_array(values, name)
    if array.ndim > 1:
        raise InputError(
            _("{name} has several columns. Pass one, with a value for each case."),
            "bad_column",
            name=name,
        )
    return array


def as_numbers(values: ArrayLike, name: str) -> Array:
    array = as_array(values, name)
    if array.dtype.kind in "biuf":
        return array
    try:
        return array.astype(np.float64)
    except (TypeError, ValueError):
        raise InputError(
            _("{name} must hold numbers, and none may be missing."), "bad_number", name, name=name
        ) from None


def check_same_length(first: ArrayLike, second: ArrayLike) -> None:
    if first.shape[0] != second.shape[0]:
        raise InputError(
            _("The arrays have different lengths, {first} and {second}. Give one per case."),
            "misaligned_columns",
            first=first.shape[0],
            second=second.shape[0],
        )


def check_same_shape(truth: ArrayLike, other: ArrayLike, name: str) -> None:
    check_same_length(truth, other)
    if truth.shape != other.shape:
        raise InputError(
            _(
                "y_true has the shape {first}, and {name} {second}. Give both a column for each "
                "label, or both a single column."
            ),
            "misaligned_columns",
            name=name,
            first=truth.shape,
            second=other.shape,
        )


def weights_for(truth: ArrayLike, sample_weight: ArrayLike) -> Array | None:
    if sample_weight is None:
        return None
    size, weights = truth.shape[0], as_numbers(sample_weight, "sample_weight")
    if weights.shape != (size,):
        raise InputError(
            _("sample_weight has the shape {shape}. Give one weight for each case: {size}."),
            "misaligned_columns",
            "sample_weight",
            shape=weights.shape,
            size=size,
        )
    weights = weights.astype(np.float64, copy=False)
    if not (weights.min() >= 0 and 0 < weights.max() < np.inf):
        raise InputError(
            _("sample_weight must be finite, not negative, and not all zero."),
            "bad_number",
            "sample_weight",
        )
    return weights


def no_cases(name: str) -> InputError:
    return InputError(
        _("{name} is empty, or is not an array. Give it a value for each case."),
        "no_cases",
        name if name == "sample_weight" else None,
        name=name,
    )


def not_a_table(name: str) -> InputError:
    return InputError(
        _(
            "{name} is neither a column nor a table. If cases have several labels, pass a matrix "
            "of 0 and 1 with a column for each label."
        ),
        "bad_column",
        name=name,
    )


def missing_values() -> InputError:
    return InputError(
        _("The input has NaN, missing or infinite values. fourfold.evaluate can account for them."),
        "missing_values",
    )


def bad_value(name: str, value: Any, expected: str) -> InputError:
    return InputError(
        _("{option} must be {expected}, not {value}."),
        "bad_value",
        name,
        option=name,
        expected=expected,
        value=quoted(value),
    )


def check_choice(name: str, value: Any, choices: Sequence[Any]) -> None:
    if value not in choices:
        raise bad_value(name, value, _(" or ").join(map(repr, choices)))


def warn(message: str, undefined: bool = False) -> None:
    """Warn at the user's call, in scikit-learn's category if it is loaded, so filters apply."""
    theirs = sys.modules.get("sklearn.exceptions") if undefined else None
    level, frame = 2, sys._getframe(1)
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("fourfold."):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, getattr(theirs, "UndefinedMetricWarning", UserWarning), stacklevel=level)


def warn_undefined(metric: str, instead: float, remedy: str = "") -> None:
    message = _("{metric} is ill-defined for these labels, and is set to {value}.")
    warn(f"{message.format(metric=metric, value=instead)} {remedy}".strip(), undefined=True)
