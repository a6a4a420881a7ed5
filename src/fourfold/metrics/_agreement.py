"""The confusion matrix, and the metrics that treat both labels at once."""

import math
from typing import Any

import numpy as np

from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.metrics._inputs import ArrayLike, Confusion, check_choice, confusion, warn_undefined
from fourfold.model.confusion import Array, Table
from fourfold.model.metric import Parameters
from fourfold.stats.registry import COUNT_METRICS
from fourfold.text import listed

_AXES = {"true": 1, "pred": 0, "all": None}


def _value(name: str, table: Table) -> float:
    return float(COUNT_METRICS[name].value(table, Parameters()))


def _table(y_true: ArrayLike, y_pred: ArrayLike, sample_weight: ArrayLike) -> Table:
    """For a metric that is the same whichever label is the positive."""
    found = confusion(y_true, y_pred, sample_weight)
    return found.table(found.classes[-1])


def _chosen(found: Confusion, labels: ArrayLike, y_true: ArrayLike) -> list[Any]:
    if labels is None:
        return found.classes
    chosen: list[Any] = np.asarray(labels).tolist()
    in_truth = any(total and true in chosen for (true, _pred), total in found.cells.items())
    if not (in_truth or set(np.ravel(y_true).tolist()).intersection(chosen)):
        raise InputError(
            _("None of the labels {labels} is in y_true."),
            "unknown_label",
            "labels",
            labels=listed(chosen),
        )
    return chosen


def confusion_matrix(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: ArrayLike = None,
    sample_weight: ArrayLike = None,
    normalize: str | None = None,
) -> Array:
    """True labels in rows and predicted ones in columns, in order: [[tn, fp], [fn, tp]].

    >>> confusion_matrix([1, 1], [1, 1]).tolist()
    [[0, 0], [0, 2]]
    """
    check_choice("normalize", normalize, (*_AXES, None))
    found = confusion(y_true, y_pred, sample_weight)
    binary = labels is None and set(found.classes) <= {0, 1}
    whole = sample_weight is None or np.asarray(sample_weight).dtype.kind in "biu"
    chosen = [0, 1] if binary else _chosen(found, labels, y_true)
    matrix = np.array(found.matrix(chosen), np.int64 if whole else np.float64)
    if normalize is None:
        return matrix
    totals = matrix.sum(axis=_AXES[normalize], keepdims=True)
    return np.asarray(matrix / np.where(totals > 0, totals, 1))


def accuracy_score(
    y_true: ArrayLike, y_pred: ArrayLike, *, normalize: bool = True, sample_weight: ArrayLike = None
) -> float:
    """The share of answers that are right, or their number."""
    table = _table(y_true, y_pred, sample_weight)
    return _value("accuracy", table) if normalize else float(table.tp + table.tn)


def balanced_accuracy_score(
    y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: ArrayLike = None, adjusted: bool = False
) -> float:
    """The mean recall of the classes in the truth. If `adjusted`, chance scores 0."""
    table = _table(y_true, y_pred, sample_weight)
    if table.positives and table.negatives:
        return _value("youden" if adjusted else "balanced_accuracy", table)
    value = _value("accuracy", table)
    if adjusted:
        # Chance is already perfect with a single class.
        value = math.nan if value == 1 else -math.inf
    warn_undefined("balanced_accuracy", value)
    return value


def matthews_corrcoef(
    y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: ArrayLike = None
) -> float:
    """The correlation between the prediction and the truth; 0 where either is constant."""
    value = _value("mcc", _table(y_true, y_pred, sample_weight))
    return 0.0 if math.isnan(value) else value


def _among(found: Confusion, labels: list[Any]) -> Table:
    """The table of the cases that have those labels only. The last present is the positive."""
    cells = {pair: total for pair, total in found.cells.items() if set(pair) <= set(labels)}
    present = [label for label in labels if label in found.classes]
    return found._replace(cells=cells).table(present[-1])


def cohen_kappa_score(
    y1: ArrayLike,
    y2: ArrayLike,
    *,
    labels: ArrayLike = None,
    weights: str | None = None,
    sample_weight: ArrayLike = None,
    replace_undefined_by: float = np.nan,
) -> float:
    """Agreement beyond chance. With two classes, every choice of `weights` gives the same."""
    check_choice("weights", weights, ("linear", "quadratic", None))
    found = confusion(y1, y2, sample_weight)
    value = _value("kappa", _among(found, _chosen(found, labels, y1)))
    if math.isnan(value):
        warn_undefined("kappa", replace_undefined_by)
        return replace_undefined_by
    return value


def class_likelihood_ratios(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: ArrayLike = None,
    sample_weight: ArrayLike = None,
    replace_undefined_by: float | dict[str, float] = np.nan,
) -> tuple[float, float]:
    """LR+ and LR-. `labels` is [negative, positive]. A division by zero counts as undefined."""
    instead = replace_undefined_by
    if not isinstance(instead, dict):
        if not math.isnan(instead):
            check_choice("replace_undefined_by", instead, (1.0,))
        instead = {"LR+": instead, "LR-": instead}
    check_choice("replace_undefined_by", sorted(instead), (["LR+", "LR-"],))
    found = confusion(y_true, y_pred, sample_weight)
    chosen = _chosen(found, labels, y_true)
    if len(chosen) != 2:
        raise InputError(
            _("Two classes are needed. Give labels=[negative, positive]."),
            "ambiguous_labels",
            "labels",
        )
    (tn, fp), (fn, tp) = found.matrix(chosen)
    table, ratios = Table.of(tp, fp, fn, tn), []
    for name, key, divisor in (("lr_positive", "LR+", fp), ("lr_negative", "LR-", tn)):
        ratios.append(_value(name, table) if divisor else float(instead[key]))
        if not (divisor and table.positives):
            warn_undefined(name, ratios[-1])
    return ratios[0], ratios[1]
