"""A score that is given as both columns of `predict_proba`."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from fourfold.core.ledger import Spellings
from fourfold.data.cells.spelling import label_key
from fourfold.data.request import SCORES, LabelRules
from fourfold.errors import InputError, option
from fourfold.i18n import _
from fourfold.text import listed, spell

# The class of each column, in scikit-learn's order.
_CLASSES = ({"0", "false"}, {"1", "true"})
# Half-precision floats, or three decimals, are off by this much.
_ROUNDING = 0.002


def positive_columns(columns: Mapping[str, Any], rules: LabelRules) -> dict[str, Any]:
    """By role, the positive class's column of each score that has two."""
    return {
        role: _column(role, columns[role], _position(rules))
        for role in SCORES.among(columns)
        if _has_two_columns(columns[role])
    }


def check_classes(roles: Collection[str], truth: Spellings, rules: LabelRules) -> None:
    """Refuse those scores unless the truth's classes say which column is which."""
    at = _position(rules)
    are_known = _are_of(truth.positive, at) and _are_of(truth.negative, 1 - at)
    for role in () if are_known else roles:
        raise InputError(
            _(
                "{option} has two columns, as predict_proba gives, but the classes are {labels} "
                "and not 0 and 1. Pass the positive class's column, whose position is in the "
                "model's classes_."
            ),
            "bad_column",
            role,
            option=option(role),
            labels=listed(sorted((*truth.negative, *truth.positive))),
        )


def _are_of(labels: Collection[str], position: int) -> bool:
    return {*map(label_key, labels)} <= _CLASSES[position]


def _position(rules: LabelRules) -> int:
    if rules.positive:
        return 0 if _are_of(rules.positive, 0) else 1
    return 0 if rules.negative and _are_of(rules.negative, 1) else 1


def _has_two_columns(values: Any) -> bool:
    if isinstance(values, list | tuple):
        return bool(values) and np.ndim(values[0]) == 1 and len(values[0]) == 2
    return tuple(getattr(values, "shape", ()))[1:] == (2,)


def _column(role: str, values: Any, position: int) -> Any:
    matrix = np.zeros((1, 2))
    with suppress(TypeError, ValueError):
        found = np.asarray(values.detach() if hasattr(values, "detach") else values)
        matrix = found if found.dtype.kind == "f" else found.astype(float)
    if (matrix < 0).any() or (abs(matrix.sum(axis=1) - 1) > _ROUNDING).any():
        raise InputError(
            _(
                "{option} has two columns, but its rows are not probabilities that add up to 1, as "
                "those of predict_proba are. Pass the positive class's column alone."
            ),
            "bad_column",
            role,
            option=option(role),
        )
    names = [*map(spell, getattr(values, "column_names", getattr(values, "columns", (0, 1))))]
    if names == ["column_0", "column_1"]:  # Polars's own
        names = ["0", "1"]
    if not any(_are_of([a], 0) and _are_of([b], 1) for a, b in (names, names[::-1])):
        raise InputError(
            _("{option} has two columns, named {names}. Pass that of the positive class alone."),
            "bad_column",
            role,
            option=option(role),
            names=listed(names),
        )
    at = position if _are_of(names[:1], 0) else 1 - position
    # A Series keeps its index, which is checked against the truth's.
    return values.iloc[:, at].rename(None) if hasattr(values, "iloc") else matrix[:, at]
