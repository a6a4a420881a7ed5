"""Checking scores, matching their columns with the classes, and putting them in order."""

import numpy as np

from fourfold.core.cases import Cases
from fourfold.core.confusion import Array
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.metrics._inputs import ArrayLike, as_numbers, missing_values, same_length
from fourfold.metrics._labels import Labels, column_labels, given_labels
from fourfold.stats.sorted_scores import SortedScores
from fourfold.text import listed


def scores_for(truth: Array, y_score: ArrayLike) -> Array:
    scores = as_numbers(y_score, "y_score")
    same_length(truth, scores)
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


def class_of_each_case(found: Labels, labels: ArrayLike, columns: int) -> Array:
    """The column of scores that is for its true class."""
    classes = column_labels(found, labels, columns, "y_score")
    if given_labels(labels, classes) != classes:
        raise InputError(
            _("Sort labels, without repeats, and the columns of y_score likewise: {labels}."),
            "bad_value",
            "labels",
            labels=listed(classes),
        )
    return found.among(classes)


def ranking_of(truth: Array, scores: Array, weights: Array | None) -> SortedScores:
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
