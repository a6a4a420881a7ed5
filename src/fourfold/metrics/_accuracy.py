"""Metrics of all the classes at once: accuracy, losses, agreement and likelihood ratios."""

import math
from numbers import Integral, Real
from typing import Any

import numpy as np

from fourfold.core.confusion import Array, Table
from fourfold.core.metric import Parameters
from fourfold.errors import InputError
from fourfold.i18n import N_, _
from fourfold.metrics._confusion import (
    LabelConfusion,
    MultilabelConfusion,
    count_confusion,
    count_single_label,
)
from fourfold.metrics._inputs import (
    ArrayLike,
    bad_value,
    check_choice,
    column,
    warn,
    warn_undefined,
    weights_for,
)
from fourfold.metrics._labels import check_two_classes, encode_labels, given_labels
from fourfold.metrics._ranking import class_of_each_case, finite_scores, one_score
from fourfold.stats.registry import COUNT_METRICS
from fourfold.text import listed


def accuracy_score(
    y_true: ArrayLike, y_pred: ArrayLike, *, normalize: bool = True, sample_weight: ArrayLike = None
) -> float:
    """The share of answers that are right, or their number. Of several labels, all must be."""
    right, wrong = count_confusion(y_true, y_pred, sample_weight).right_and_wrong()
    return right / (right + wrong) if normalize else right


def zero_one_loss(
    y_true: ArrayLike, y_pred: ArrayLike, *, normalize: bool = True, sample_weight: ArrayLike = None
) -> float:
    """The share of answers that are wrong, or their number. Of several labels, one is enough."""
    right, wrong = count_confusion(y_true, y_pred, sample_weight).right_and_wrong()
    return wrong / (right + wrong) if normalize else wrong


def hamming_loss(y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: ArrayLike = None) -> float:
    """The share of labels that are wrong. In a matrix, each cell counts."""
    found = count_confusion(y_true, y_pred, sample_weight)
    if isinstance(found, MultilabelConfusion):
        tables = found.tables(None)
        return float((tables.fp + tables.fn).sum() / tables.total.sum())
    right, wrong = found.right_and_wrong()
    return wrong / (right + wrong)


def top_k_accuracy_score(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    k: int = 2,
    normalize: bool = True,
    sample_weight: ArrayLike = None,
    labels: ArrayLike = None,
) -> float:
    """The share, or number, of cases whose class is among the `k` that score highest.

    Of classes that tie, the one that sorts last comes first. With two classes, `y_score` is the
    score of the last, which it predicts above 0.5; or above 0, unless all scores are from 0 to 1.
    """
    if not isinstance(k, Integral) or k < 1:
        raise bad_value("k", k, _("a whole number, 1 or more"))
    truth = column(y_true, "y_true")
    found, scores = encode_labels(truth), finite_scores(truth, y_score)
    if len(given_labels(labels, found.classes)) <= 2 and scores.shape[1:] == (2,):
        one_score(scores)
    classes = 2 if scores.ndim == 1 else scores.shape[1]
    ahead = _classes_ahead(class_of_each_case(found, labels, classes), scores)
    if k >= classes:
        message = _("With k={k} and {classes} classes, every answer counts as right. Lower k.")
        warn(message.format(k=k, classes=classes), undefined=True)
    right, wrong = np.bincount(ahead >= k, weights_for(truth, sample_weight), 2)
    return float(right / (right + wrong) if normalize else right)


def _classes_ahead(true: Array, scores: Array) -> Array:
    """The number of classes that come before the true one, for each case."""
    if scores.ndim == 1:
        threshold = 0.5 if scores.min() >= 0 and scores.max() <= 1 else 0
        return np.asarray((scores > threshold) != true)
    own = np.take_along_axis(scores, true[:, None], axis=1)
    later = np.arange(scores.shape[1]) > true[:, None]
    return np.asarray(((scores > own) | ((scores == own) & later)).sum(axis=1))


# Kappa counts a disagreement as the distance between the two labels, to this power.
_POWERS = {"linear": 1, "quadratic": 2, None: 0}
_RANGES = {"LR+": (1, math.inf), "LR-": (0, 1)}


def _value(name: str, table: Table) -> float:
    return float(COUNT_METRICS[name].value(table, Parameters()))


def _table(found: LabelConfusion) -> Table:
    """The 2×2 table of two classes, for a metric that is the same whichever is the positive."""
    return found.table(found.classes[-1])


def balanced_accuracy_score(
    y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: ArrayLike = None, adjusted: bool = False
) -> float:
    """The mean recall of the classes in the truth. If `adjusted`, chance scores 0."""
    found = count_single_label(y_true, y_pred, sample_weight)
    if len(found.classes) == 2 and (table := _table(found)).positives and table.negatives:
        return _value("youden" if adjusted else "balanced_accuracy", table)
    tables = found.tables(None)
    present = tables.positives > 0
    recalls = tables.tp[present] / tables.positives[present]
    value, chance = float(recalls.mean()), 1 / len(recalls)
    if len(recalls) == 1:
        if adjusted:
            # Chance is already perfect with a single class.
            value = math.nan if value == 1 else -math.inf
        warn_undefined("balanced_accuracy", value)
        return value
    if not present.all():
        message = _("Classes that no case of y_true has are left out of the mean: {labels}.")
        warn(message.format(labels=listed(found.classes[at] for at in np.flatnonzero(~present))))
    return (value - chance) / (1 - chance) if adjusted else value


def matthews_corrcoef(
    y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: ArrayLike = None
) -> float:
    """The correlation between the prediction and the truth; 0 where either is constant."""
    found = count_single_label(y_true, y_pred, sample_weight)
    if len(found.classes) <= 2:
        value = _value("mcc", _table(found))
        return 0.0 if math.isnan(value) else value
    # Gorodkin's R_K: the covariance and both variances are sums over the classes.
    t = found.tables(None).scaled(1 / found.amounts.sum())
    variances = (
        (t.positives * t.negatives).sum(),
        (t.predicted_positives * t.predicted_negatives).sum(),
    )
    spread = math.sqrt(variances[0] * variances[1])
    return float(np.clip((t.tp * t.tn - t.fp * t.fn).sum() / spread, -1, 1)) if spread else 0.0


def cohen_kappa_score(
    y1: ArrayLike,
    y2: ArrayLike,
    *,
    labels: ArrayLike = None,
    weights: str | None = None,
    sample_weight: ArrayLike = None,
    replace_undefined_by: float = np.nan,
) -> float:
    """Agreement beyond chance. With `weights`, labels that are further apart disagree more."""
    check_choice("weights", weights, tuple(_POWERS))
    found = count_single_label(y1, y2, sample_weight)
    matrix = found.matrix(list(dict.fromkeys(found.chosen(labels))))
    if len(matrix) == 2:  # where every choice of weights gives the same
        (tn, fp), (fn, tp) = matrix.tolist()
        value = _value("kappa", Table.of(tp, fp, fn, tn))
    else:
        value = _kappa(matrix, _POWERS[weights])
    if math.isnan(value):
        warn_undefined("kappa", replace_undefined_by)
        return replace_undefined_by
    return value


def _kappa(matrix: Array, power: int) -> float:
    rank = np.arange(float(len(matrix)))
    distance = abs(rank[:, None] - rank)
    cost = distance**power * (distance > 0)
    by_chance = matrix.sum(axis=1) @ cost @ matrix.sum(axis=0)
    if not by_chance:
        return math.nan
    return float((by_chance - matrix.sum() * np.vdot(cost, matrix)) / by_chance)


def _replacements(given: Any) -> dict[str, Any]:
    def allowed(value: Any, low: float, high: float) -> bool:
        return isinstance(value, Real) and (math.isnan(value) or low <= float(value) <= high)

    # The only number that is in both ranges is 1.
    instead = given if isinstance(given, dict) else dict.fromkeys(_RANGES, given)
    if instead.keys() != _RANGES.keys() or not all(
        allowed(instead[key], *limits) for key, limits in _RANGES.items()
    ):
        expected = _('NaN, 1, or a dict with "LR+" (1 or more, or NaN) and "LR-" (0 to 1, or NaN)')
        raise bad_value("replace_undefined_by", given, expected)
    return instead


def class_likelihood_ratios(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: ArrayLike = None,
    sample_weight: ArrayLike = None,
    replace_undefined_by: float | dict[str, float] = np.nan,
) -> tuple[float, float]:
    """LR+ and LR-. `labels` is [negative, positive]. A division by zero counts as undefined."""
    instead = _replacements(replace_undefined_by)
    found = count_single_label(y_true, y_pred, sample_weight)
    check_two_classes(found.classes, N_("For one against the rest, pass booleans."))
    chosen = found.chosen(labels)
    if len(chosen) != 2:
        raise InputError(
            _("Two classes are needed. Give labels=[negative, positive]."),
            "ambiguous_labels",
            "labels",
        )
    (tn, fp), (fn, tp) = found.matrix(chosen).tolist()
    table, ratios = Table.of(tp, fp, fn, tn), []
    for name, key, divisor in (("lr_positive", "LR+", fp), ("lr_negative", "LR-", tn)):
        ratios.append(_value(name, table) if divisor else float(instead[key]))
        if not (divisor and table.positives):
            warn_undefined(name, ratios[-1])
    return ratios[0], ratios[1]
