"""Curves of one class against the rest, as the threshold moves."""

import math
from typing import Any

import numpy as np

from fourfold.core.confusion import Array
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.metrics._inputs import (
    ArrayLike,
    as_numbers,
    column,
    same_length,
    warn_undefined,
    weights_for,
)
from fourfold.metrics._labels import Labels, check_positive, implied_positive, labels_of
from fourfold.metrics._scores import ranking_of, scores_for
from fourfold.stats.sorted_scores import SortedScores, Sweep, distinct_scores
from fourfold.text import listed


def _ranking(found: Labels, y_score: ArrayLike, pos_label: Any, weight: ArrayLike) -> SortedScores:
    truth = found.equal_to(implied_positive(found.classes) if pos_label is None else pos_label)
    return ranking_of(truth, scores_for(truth, y_score), weights_for(truth, weight))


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
    found = labels_of(column(y_true, "y_true"))
    sweep = Sweep.of(_ranking(found, y_score, pos_label, sample_weight))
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
    ranking = _ranking(labels_of(column(y_true, "y_true")), y_score, pos_label, sample_weight)
    thresholds = distinct_scores(ranking)
    table = Sweep.of(ranking, thresholds).table
    tp, fp, kept = table.tp[1:], table.fp[1:], np.ones(len(thresholds), dtype=bool)
    if drop_intermediate:
        # Only the ends of a run of equal recall show.
        kept[1:-1] = tp[2:] != tp[:-2]
    precision, recall = (tp / (tp + fp))[kept], _share(tp[kept], "recall", 1.0)
    return np.append(precision[::-1], 1.0), np.append(recall[::-1], 0.0), thresholds[kept[::-1]]


def det_curve(
    y_true: ArrayLike,
    y_score: ArrayLike,
    pos_label: Any = None,
    sample_weight: ArrayLike = None,
    drop_intermediate: bool = False,
) -> tuple[Array, Array, Array]:
    """False positive and false negative rates at rising thresholds.

    They run from the last threshold that misses nothing to the first with no false alarm.
    """
    found = labels_of(column(y_true, "y_true"))
    if len(found.classes) != 2:
        raise InputError(
            _("This curve needs exactly two classes, but the labels are {labels}."),
            "ambiguous_labels",
            labels=listed(found.classes),
        )
    if pos_label is not None:
        check_positive(pos_label, found.classes)
    sweep = Sweep.of(_ranking(found, y_score, pos_label, sample_weight))
    if drop_intermediate:
        # Only the ends of a run of equal misses show.
        tp = sweep.table.tp
        sweep = sweep.at(np.r_[True, tp[2:] != tp[:-2], True])
    fp, fn = sweep.table.fp, sweep.table.fn
    # The thresholds of a sweep fall, so fp rises from 0, and fn falls to it.
    ends = np.count_nonzero(fp == 0) - 1, np.count_nonzero(fn)
    shown = np.arange(ends[1], ends[0] - 1, -1)
    return (
        _share(fp, "false_positive_rate", math.nan)[shown],
        _share(fn[::-1], "false_negative_rate", math.nan)[::-1][shown],
        sweep.thresholds[shown],
    )


def auc(x: ArrayLike, y: ArrayLike) -> float:
    """The area under the straight lines that join some points, whose `x` only rises or only falls.

    >>> auc([0, 0.5, 1], [0, 1, 1])
    0.75
    """
    across, up = (
        column(as_numbers(values, name), name).astype(np.float64)
        for values, name in ((x, "x"), (y, "y"))
    )
    same_length(across, up)
    steps = np.diff(across)
    falls = (steps < 0).any()
    if not len(steps) or (falls and not (steps <= 0).all()):
        raise InputError(
            _("An area needs two points or more, in rising or falling order of x."),
            "bad_value",
            "x",
        )
    return float(np.trapezoid(up, -across if falls else across))
