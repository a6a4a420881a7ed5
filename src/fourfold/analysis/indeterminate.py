"""Results that are neither positive nor negative, and the four ways to count them."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from fourfold.model.cases import INDETERMINATE, NEGATIVE, POSITIVE, Cases
from fourfold.model.classifier import Classifier
from fourfold.model.confusion import Array
from fourfold.model.findings import ByClass, ThreeByTwo
from fourfold.model.sample import Sample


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
