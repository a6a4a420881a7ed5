"""Metrics that depend only on the order of the scores: curves, and the areas under them."""

import math
from collections.abc import Callable
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np

from fourfold.core.cases import Cases
from fourfold.core.confusion import Array
from fourfold.errors import InputError
from fourfold.i18n import N_, _
from fourfold.metrics._confusion import indicators
from fourfold.metrics._inputs import (
    ArrayLike,
    UnsupportedError,
    as_array,
    as_numbers,
    check_choice,
    check_same_length,
    check_same_shape,
    column,
    missing_values,
    warn_undefined,
    weights_for,
)
from fourfold.metrics._labels import (
    EncodedLabels,
    check_positive,
    check_two_classes,
    column_labels,
    encode_labels,
    given_labels,
    implied_positive,
)
from fourfold.stats.discrimination import average_precision, partial_roc_auc, roc_auc
from fourfold.stats.sorted_scores import SortedScores, Sweep, distinct_scores
from fourfold.text import listed


def scores_for(truth: Array, y_score: ArrayLike) -> Array:
    scores = as_numbers(y_score, "y_score")
    check_same_length(truth, scores)
    return scores


def finite_scores(truth: Array, y_score: ArrayLike) -> Array:
    scores = scores_for(truth, y_score)
    if not np.isfinite(scores).all():
        raise missing_values()
    return scores


def one_score(scores: Array) -> Array:
    if scores.ndim > 1:
        raise InputError(
            _(
                "y_score has several columns. Pass one: of predict_proba, [:, 1] for the label "
                "that sorts last, or [:, 0] if pos_label is the other."
            ),
            "bad_column",
        )
    return scores


def class_of_each_case(found: EncodedLabels, labels: ArrayLike, columns: int) -> Array:
    """The index of the column of scores for each case's true class."""
    classes = column_labels(found, labels, columns, "y_score")
    if given_labels(labels, classes) != classes:
        raise InputError(
            _("Sort labels, without repeats, and the columns of y_score likewise: {labels}."),
            "bad_value",
            "labels",
            labels=listed(classes),
        )
    return found.among(classes)


def sort_scores(truth: Array, scores: Array, weights: Array | None) -> SortedScores:
    cases = Cases(truth, score=one_score(scores), weight=weights)
    if weights is not None:
        if not np.isfinite(scores).all():
            raise missing_values()
        cases = cases.take(np.flatnonzero(weights))
    ranking = SortedScores.of(cases)
    # NaN and the infinities sort to the ends.
    if not all(np.isfinite(side.scores[[0, -1]]).all() for side in ranking.sides if side.total):
        raise missing_values()
    return ranking


def _ranking(
    found: EncodedLabels, y_score: ArrayLike, pos_label: Any, weight: ArrayLike
) -> SortedScores:
    truth = found.equal_to(implied_positive(found.classes) if pos_label is None else pos_label)
    return sort_scores(truth, scores_for(truth, y_score), weights_for(truth, weight))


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
    found = encode_labels(column(y_true, "y_true"))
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
    ranking = _ranking(encode_labels(column(y_true, "y_true")), y_score, pos_label, sample_weight)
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
    found = encode_labels(column(y_true, "y_true"))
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
    check_same_length(across, up)
    steps = np.diff(across)
    falls = (steps < 0).any()
    if not len(steps) or (falls and not (steps <= 0).all()):
        raise InputError(
            _("An area needs two points or more, in rising or falling order of x."),
            "bad_value",
            "x",
        )
    return float(np.trapezoid(up, -across if falls else across))


_AVERAGES = ("micro", "macro", "samples", "weighted", None)
_A_COLUMN_EACH = N_("Give y_score a column for each, in that order.")

# Of booleans, their scores and their weights.
Area = Callable[[Array, Array, Array | None], float]


def _roc_area(
    truth: Array, scores: Array, weights: Array | None, max_fpr: float | None = None
) -> float:
    ranking = sort_scores(truth, scores, weights)
    if not all(side.total for side in ranking.sides):
        warn_undefined("roc_auc", math.nan)
        return math.nan
    if max_fpr is None or max_fpr == 1:
        return roc_auc(ranking)
    return partial_roc_auc(Sweep.of(ranking).table, max_fpr)


def _precision_area(truth: Array, scores: Array, weights: Array | None) -> float:
    ranking = sort_scores(truth, scores, weights)
    if not ranking.positives.total:
        warn_undefined("average_precision", 0.0)
        return 0.0
    return average_precision(ranking)


def _average_over_labels(
    area: Area, name: str, truth: Array, scores: Array, weights: Array | None, average: str | None
) -> Any:
    """The average area, over matrices with a column for each label."""
    check_same_shape(truth, finite_scores(truth, scores), "y_score")
    if average == "micro":
        repeated = None if weights is None else weights.repeat(truth.shape[1])
        return area(truth.ravel(), scores.ravel(), repeated)
    shares = None
    if average == "samples":
        shares, weights = weights, None
    else:
        truth, scores = truth.T, scores.T
    if average == "weighted":
        shares = truth.sum(axis=1) if weights is None else truth @ weights
        if not shares.any():
            warn_undefined(name, 0.0)
            return 0.0
    areas = np.array(
        [area(a.copy(), b.copy(), weights) for a, b in zip(truth, scores, strict=True)]
    )
    if average is None:
        return areas
    if shares is None:
        return float(areas.mean())
    # What has no share in the mean may be undefined without harm.
    return float(np.average(areas[shares > 0], weights=shares[shares > 0]))


def roc_auc_score(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    average: str | None = "macro",
    sample_weight: ArrayLike = None,
    max_fpr: float | None = None,
    multi_class: str = "raise",
    labels: ArrayLike = None,
) -> Any:
    """The area under the ROC curve. Of two labels, the greater is the positive.

    With `max_fpr`, the area up to that false positive rate, scaled so that chance gives 0.5.
    More classes need a column of probabilities for each, and `multi_class`: "ovr" sets each
    against the rest, and "ovo" against each other one.
    """
    check_choice("average", average, _AVERAGES)
    check_choice("multi_class", multi_class, ("raise", "ovr", "ovo"))
    if max_fpr is not None and not 0 < max_fpr <= 1:
        raise InputError(_("max_fpr must be above 0 and at most 1."), "bad_value", "max_fpr")
    truth, area = as_array(y_true, "y_true"), partial(_roc_area, max_fpr=max_fpr)
    scores, weights = scores_for(truth, y_score), weights_for(truth, sample_weight)
    if truth.ndim == 2:
        return _average_over_labels(
            area, "roc_auc", indicators(truth, "y_true"), scores, weights, average
        )
    found = encode_labels(truth)
    if len(found.classes) <= 2 and scores.shape[1:] in ((), (2,)):
        return area(found.equal_to(found.classes[-1]), scores, weights)
    if scores.ndim == 1:
        check_two_classes(found.classes, _A_COLUMN_EACH)
    _check_for_many_classes(finite_scores(truth, scores), multi_class, average, max_fpr, weights)
    true = class_of_each_case(found, labels, scores.shape[1])
    if multi_class == "ovo":
        return _one_against_one(true, scores, average == "weighted")
    truth = true[:, None] == np.arange(scores.shape[1])
    return _average_over_labels(area, "roc_auc", truth, scores, weights, average)


def _check_for_many_classes(
    scores: Array, method: str, average: str | None, max_fpr: float | None, weights: Array | None
) -> None:
    if method == "raise":
        raise InputError(
            _(
                'With more than two classes, choose multi_class="ovr", each against the rest, or '
                '"ovo", each against each.'
            ),
            "missing_option",
            "multi_class",
        )
    for keyword, refused in {
        "max_fpr": max_fpr not in (None, 1),
        "sample_weight": method == "ovo" and weights is not None,
        "average": average == "samples" or (method == "ovo" and average in ("micro", None)),
    }.items():
        if refused:
            raise (UnsupportedError if keyword == "average" and not average else InputError)(
                _('This {keyword} does not apply to multi_class="{method}". Leave it out.'),
                "conflicting_options",
                keyword,
                keyword=keyword,
                method=method,
            )
    if not np.allclose(1, scores.sum(axis=1)):
        raise InputError(
            _("With more than two classes, y_score must be probabilities that add up to 1 by row."),
            "bad_number",
            "y_score",
        )


def _one_against_one(true: Array, scores: Array, weighted: bool) -> float:
    """Hand and Till's mean over the pairs of classes that occur, each taken both ways."""
    members = {each: np.flatnonzero(true == each) for each in np.unique(true)}
    areas, sizes = [], []
    for first, second in combinations(members, 2):
        rows = np.concatenate([members[first], members[second]])
        is_first = np.arange(len(rows)) < len(members[first])
        areas.append(_roc_area(is_first, scores[rows, first], None))
        areas.append(_roc_area(~is_first, scores[rows, second], None))
        sizes += [len(rows)] * 2
    if not areas:
        warn_undefined("roc_auc", math.nan)
        return math.nan
    return float(np.average(areas, weights=sizes if weighted else None))


def average_precision_score(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    average: str | None = "macro",
    pos_label: Any = 1,
    sample_weight: ArrayLike = None,
) -> Any:
    """The mean precision at the score of each positive.

    With more than two classes or several labels, `y_score` has a column for each, in order.
    """
    check_choice("average", average, _AVERAGES)
    truth = as_array(y_true, "y_true")
    scores, weights = scores_for(truth, y_score), weights_for(truth, sample_weight)
    if truth.ndim == 2:
        truth = indicators(truth, "y_true")
    elif len((found := encode_labels(truth)).classes) > 2:
        if scores.shape[1:] != (len(found.classes),):
            check_two_classes(found.classes, _A_COLUMN_EACH)
        truth = found.codes[:, None] == np.arange(len(found.classes))
    else:
        check_positive(pos_label, found.classes)
        return _precision_area(found.equal_to(pos_label), scores, weights)
    if pos_label != 1:
        raise InputError(
            _("pos_label is for two classes. Leave it out: average=None gives each label's value."),
            "conflicting_options",
            "pos_label",
        )
    return _average_over_labels(
        _precision_area, "average_precision", truth, scores, weights, average
    )
