"""Metrics and curves that depend only on the order of the scores."""

import math
from typing import Any

import numpy as np

from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.metrics._inputs import (
    ArrayLike,
    check_choice,
    check_positive,
    column,
    implied_positive,
    labels_of,
    missing_values,
    same_length,
    warn_undefined,
    weights_for,
)
from fourfold.model.cases import Cases
from fourfold.model.confusion import Array
from fourfold.stats.scores.discrimination import average_precision, partial_roc_auc, roc_auc
from fourfold.stats.scores.ranking import Ranking
from fourfold.stats.scores.sweep import Sweep, distinct_scores

_AVERAGES = ("micro", "macro", "samples", "weighted", None)


def _ranking(truth: Array, y_score: ArrayLike, sample_weight: ArrayLike) -> Ranking:
    scores = column(y_score, "y_score")
    same_length(truth, scores)
    if scores.dtype.kind not in "biuf":
        scores = scores.astype(np.float64)
    cases = Cases(truth, score=scores, weight=weights_for(truth, sample_weight))
    if cases.weight is not None:
        if not np.isfinite(scores).all():
            raise missing_values()
        cases = cases.take(np.flatnonzero(cases.weight))
    ranking = Ranking.of(cases)
    # NaN and the infinities sort to the ends.
    if not all(np.isfinite(side.scores[[0, -1]]).all() for side in ranking.sides if side.total):
        raise missing_values()
    return ranking


def _curve_ranking(
    y_true: ArrayLike, y_score: ArrayLike, pos_label: Any, sample_weight: ArrayLike
) -> Ranking:
    labels = labels_of(column(y_true, "y_true"))
    positive = implied_positive(labels.classes) if pos_label is None else pos_label
    return _ranking(labels.equal_to(positive), y_score, sample_weight)


def roc_auc_score(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    average: str | None = "macro",
    sample_weight: ArrayLike = None,
    max_fpr: float | None = None,
    multi_class: str = "raise",
    labels: ArrayLike = None,
) -> float:
    """The area under the ROC curve, the greater label being the positive.

    With `max_fpr`, the area up to that false positive rate, scaled so that chance gives 0.5.
    `average`, `multi_class` and `labels` have no effect with two classes.
    """
    check_choice("average", average, _AVERAGES)
    check_choice("multi_class", multi_class, ("raise", "ovr", "ovo"))
    if max_fpr is not None and not 0 < max_fpr <= 1:
        raise InputError(_("max_fpr must be above 0 and at most 1."), "bad_value", "max_fpr")
    ranking = _ranking(labels_of(column(y_true, "y_true")).is_last, y_score, sample_weight)
    if not all(side.total for side in ranking.sides):
        warn_undefined("roc_auc", math.nan)
        return math.nan
    if max_fpr is None or max_fpr == 1:
        return roc_auc(ranking)
    return partial_roc_auc(Sweep.of(ranking).table, max_fpr)


def average_precision_score(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    average: str | None = "macro",
    pos_label: Any = 1,
    sample_weight: ArrayLike = None,
) -> float:
    """The mean precision at the score of each positive."""
    check_choice("average", average, _AVERAGES)
    labels = labels_of(column(y_true, "y_true"))
    check_positive(pos_label, labels.classes)
    ranking = _ranking(labels.equal_to(pos_label), y_score, sample_weight)
    if not ranking.positives.total:
        warn_undefined("average_precision", 0.0)
        return 0.0
    return average_precision(ranking)


def _share(amounts: Array, name: str, instead: float) -> Array:
    if amounts[-1]:
        return np.asarray(amounts / amounts[-1])
    warn_undefined(name, instead)
    return np.full(len(amounts), instead)


def roc_curve(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    pos_label: Any = None,
    sample_weight: ArrayLike = None,
    drop_intermediate: bool = True,
) -> tuple[Array, Array, Array]:
    """False positive rates, recalls and their falling thresholds, from infinity."""
    sweep = Sweep.of(_curve_ranking(y_true, y_score, pos_label, sample_weight))
    fp, tp, kept = sweep.table.fp, sweep.table.tp, np.ones(len(sweep.thresholds), dtype=bool)
    if drop_intermediate:
        # A point between two equal steps adds nothing to the curve.
        kept[2:-1] = (np.diff(fp[1:], 2) != 0) | (np.diff(tp[1:], 2) != 0)
    rates = _share(fp[kept], "false_positive_rate", math.nan), _share(tp[kept], "recall", math.nan)
    return *rates, sweep.thresholds[kept]


def precision_recall_curve(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    pos_label: Any = None,
    sample_weight: ArrayLike = None,
    drop_intermediate: bool = False,
) -> tuple[Array, Array, Array]:
    """Precisions and recalls at rising thresholds, and then a last point of 1 and 0."""
    ranking = _curve_ranking(y_true, y_score, pos_label, sample_weight)
    thresholds = distinct_scores(ranking)
    table = Sweep.of(ranking, thresholds).table
    tp, fp, kept = table.tp[1:], table.fp[1:], np.ones(len(thresholds), dtype=bool)
    if drop_intermediate:
        # Only the ends of a run of equal recall show.
        kept[1:-1] = tp[2:] != tp[:-2]
    precision, recall = (tp / (tp + fp))[kept], _share(tp[kept], "recall", 1.0)
    return np.append(precision[::-1], 1.0), np.append(recall[::-1], 0.0), thresholds[kept[::-1]]
