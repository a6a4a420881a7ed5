"""Results that are indeterminate or missing, and the ways to count them."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from fourfold.core.cases import INDETERMINATE, MISSING, NEGATIVE, POSITIVE, Cases
from fourfold.core.classifier import Classifier
from fourfold.core.confusion import Array
from fourfold.core.results import ByClass, ThreeByTwo
from fourfold.core.sample import Sample


def under_policy(sample: Sample, policy: str | None) -> Sample:
    """With `exclude`, a case that is indeterminate for any classifier is left out for all."""
    answers = [each.pred for each in sample.classifiers if each.pred is not None]
    if policy is None or not answers:
        return sample
    if policy == "exclude":
        clear = np.logical_and.reduce([answer != INDETERMINATE for answer in answers])
        return sample.take(np.flatnonzero(clear))
    instead: Any = {"positive": POSITIVE, "negative": NEGATIVE, "wrong": ~sample.cases.truth}[
        policy
    ]
    if policy == "wrong" and sample.cases.labelled is not None:
        instead = np.where(sample.cases.labelled, instead, INDETERMINATE)

    def decided(classifier: Classifier) -> Classifier:
        if (pred := classifier.pred) is None:
            return classifier
        pred = np.where(pred == INDETERMINATE, instead, pred).astype(np.int8)
        return replace(classifier, pred=pred)

    return replace(sample, classifiers=tuple(map(decided, sample.classifiers)))


def three_by_two(cases: Cases, answers: Array, amount: Callable[[float], float]) -> ThreeByTwo:
    def row(code: int) -> ByClass:
        classes = cases.truth, ~cases.truth
        return ByClass(*(amount(cases.total((answers == code) & members)) for members in classes))

    return ThreeByTwo(row(POSITIVE), row(INDETERMINATE), row(NEGATIVE))


def lacks_an_answer(classifier: Classifier) -> Array:
    """Which rows have no answer. Beside answers, a missing score leaves the row out too."""
    pred, score = classifier.pred, classifier.score
    lacks_pred = pred is not None and pred == MISSING
    return np.asarray(lacks_pred | (score is not None and np.isnan(score)))


def with_unanswered(sample: Sample) -> Sample:
    """With the rows that lack an answer: each that is missing is wrong, or the worst score."""
    if not (rows := sample.unanswered):
        return sample
    rows = rows.take(np.flatnonzero(rows.slice_of >= 0)) if rows.slice_of is not None else rows
    truth = rows.cases.truth

    def wrong(own: Classifier, lacking: Classifier) -> Classifier:
        pred, score = lacking.pred, lacking.score
        if pred is not None:
            pred = np.where(pred == MISSING, ~truth, pred).astype(np.int8)
        if score is not None:
            lowest, highest = _beyond_all_scores(own, score)
            score = np.where(np.isnan(score), np.where(truth, lowest, highest), score)
        return replace(lacking, pred=pred, score=score)

    classifiers = tuple(map(wrong, sample.classifiers, sample.as_answered_in(rows)))
    return replace(sample.including(replace(rows, classifiers=classifiers)), unanswered=None)


def _beyond_all_scores(classifier: Classifier, more: Array) -> tuple[float, float]:
    """The score that looks most negative, and the one that looks most positive."""
    if classifier.probabilities:
        return 0.0, classifier.scale
    known = np.r_[np.asarray(classifier.score), more, classifier.cut, 0]
    known = np.r_[known, [each for each in classifier.cutoffs if np.isfinite(each)]]
    low, high = np.nanmin(known), np.nanmax(known)
    ends = float(np.nextafter(low, -np.inf)), float(np.nextafter(high, np.inf))
    return (ends[1], ends[0]) if classifier.lower_is_positive else ends
