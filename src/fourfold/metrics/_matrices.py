"""The confusion matrix of all the classes, and that of each against the rest."""

from typing import Any

import numpy as np

from fourfold.core.confusion import Array
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.metrics._indicators import Indicators
from fourfold.metrics._inputs import ArrayLike, check_choice, column, warn
from fourfold.metrics._tally import Tally, confusion, confusion_of, tally
from fourfold.text import quoted

_AXES = {"true": 1, "pred": 0, "all": None}
_EXACT_AS_FLOAT = 2**53


def confusion_matrix(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: ArrayLike = None,
    sample_weight: ArrayLike = None,
    normalize: str | None = None,
) -> Array:
    """True labels in rows and predicted ones in columns, in order: [[tn, fp], [fn, tp]] for two.

    >>> confusion_matrix([1, 1], [1, 1]).tolist()
    [[0, 0], [0, 2]]
    >>> confusion_matrix(["a", "b", "c"], ["a", "c", "c"]).tolist()
    [[1, 0, 0], [0, 0, 1], [0, 0, 1]]
    """
    check_choice("normalize", normalize, (*_AXES, None))
    found = confusion(y_true, y_pred, sample_weight)
    binary = labels is None and set(found.classes) <= {0, 1}
    chosen = [0, 1] if binary else found.chosen(labels)
    if len(chosen) == 1 and labels is None:
        message = _("The only label is {label}, so the matrix is 1×1. List every class in labels.")
        warn(message.format(label=quoted(chosen[0])))
    matrix = found.matrix(chosen)
    if normalize is not None:
        totals = matrix.sum(axis=_AXES[normalize], keepdims=True)
        return np.asarray(matrix / np.where(totals > 0, totals, 1))
    if sample_weight is None:
        return matrix.astype(np.int64)
    if not _are_integers(sample_weight):
        return matrix
    if matrix.max() < _EXACT_AS_FLOAT:
        return matrix.astype(np.int64)
    return _of_huge_integers(y_true, y_pred, sample_weight, chosen)


def _are_integers(sample_weight: ArrayLike) -> bool:
    return np.asarray(sample_weight).dtype.kind in "biu"


def _of_huge_integers(
    y_true: ArrayLike, y_pred: ArrayLike, sample_weight: ArrayLike, labels: list[Any]
) -> Array:
    """Exact if 64 bits hold it, and else in floats: never wrapped round to a negative count."""
    truth, pred = column(y_true, "y_true"), column(y_pred, "y_pred")
    weights = column(sample_weight, "sample_weight").astype(object)
    matrix = confusion_of(truth, pred, weights, weighted=True).matrix(labels)
    return matrix.astype(np.int64 if matrix.max() <= np.iinfo(np.int64).max else np.float64)


def multilabel_confusion_matrix(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    sample_weight: ArrayLike = None,
    labels: ArrayLike = None,
    samplewise: bool = False,
) -> Array:
    """[[tn, fp], [fn, tp]] for each label against the rest; if `samplewise`, for each case."""
    found = tally(y_true, y_pred, sample_weight)
    if samplewise:
        cases = several_labels(found, "samplewise", True)
        table = cases.tables_by_case(labels)
        table = table if cases.weights is None else table.scaled(cases.weights)
    else:
        table = found.tables(labels)
    cells = np.column_stack([table.tn, table.fp, table.fn, table.tp]).reshape(-1, 2, 2)
    # As in scikit-learn, only the tables of cases keep the type of their weights.
    whole = samplewise and _are_integers(sample_weight) and cells.max() < _EXACT_AS_FLOAT
    return cells.astype(np.int64 if whole else count_type(found))


def several_labels(found: Tally, keyword: str, value: object) -> Indicators:
    if not isinstance(found, Indicators):
        raise InputError(
            _(
                "{keyword}={value} is for cases that have several labels. Pass matrices of 0 and 1 "
                "with a column for each label, or change {keyword}."
            ),
            "bad_value",
            keyword,
            keyword=keyword,
            value=repr(value),
        )
    return found


def count_type(found: Tally) -> type:
    # scikit-learn's is a float when no prediction is right, and its report prints it as one.
    whole = not found.weighted and (isinstance(found, Indicators) or found.right_and_wrong()[0])
    return np.int64 if whole else np.float64
