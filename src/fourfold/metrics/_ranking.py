"""Areas under curves, which depend only on the order of the scores, and their averages."""

import math
from collections.abc import Callable
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np

from fourfold.core.confusion import Array
from fourfold.errors import InputError
from fourfold.i18n import N_, _
from fourfold.metrics._indicators import indicators
from fourfold.metrics._inputs import (
    ArrayLike,
    UnsupportedError,
    as_array,
    check_choice,
    same_shape,
    warn_undefined,
    weights_for,
)
from fourfold.metrics._labels import check_positive, check_two_classes, labels_of
from fourfold.metrics._scores import class_of_each_case, finite_scores, ranking_of, scores_for
from fourfold.stats.discrimination import average_precision, partial_roc_auc, roc_auc
from fourfold.stats.sorted_scores import Sweep

_AVERAGES = ("micro", "macro", "samples", "weighted", None)
_A_COLUMN_EACH = N_("Give y_score a column for each, in that order.")

# Of booleans, their scores and their weights.
Area = Callable[[Array, Array, Array | None], float]


def _roc_area(
    truth: Array, scores: Array, weights: Array | None, max_fpr: float | None = None
) -> float:
    ranking = ranking_of(truth, scores, weights)
    if not all(side.total for side in ranking.sides):
        warn_undefined("roc_auc", math.nan)
        return math.nan
    if max_fpr is None or max_fpr == 1:
        return roc_auc(ranking)
    return partial_roc_auc(Sweep.of(ranking).table, max_fpr)


def _precision_area(truth: Array, scores: Array, weights: Array | None) -> float:
    ranking = ranking_of(truth, scores, weights)
    if not ranking.positives.total:
        warn_undefined("average_precision", 0.0)
        return 0.0
    return average_precision(ranking)


def _averaged(
    area: Area, name: str, truth: Array, scores: Array, weights: Array | None, average: str | None
) -> Any:
    """Over matrices with a column for each label."""
    same_shape(truth, finite_scores(truth, scores), "y_score")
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
        return _averaged(area, "roc_auc", indicators(truth, "y_true"), scores, weights, average)
    found = labels_of(truth)
    if len(found.classes) <= 2 and scores.shape[1:] in ((), (2,)):
        return area(found.equal_to(found.classes[-1]), scores, weights)
    if scores.ndim == 1:
        check_two_classes(found.classes, _A_COLUMN_EACH)
    _check_for_many_classes(finite_scores(truth, scores), multi_class, average, max_fpr, weights)
    true = class_of_each_case(found, labels, scores.shape[1])
    if multi_class == "ovo":
        return _one_against_one(true, scores, average == "weighted")
    truth = true[:, None] == np.arange(scores.shape[1])
    return _averaged(area, "roc_auc", truth, scores, weights, average)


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
    elif len((found := labels_of(truth)).classes) > 2:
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
    return _averaged(_precision_area, "average_precision", truth, scores, weights, average)
