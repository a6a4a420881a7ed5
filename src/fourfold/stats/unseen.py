"""How heavy a case that a weighted sample lacks may be, by what the weights are seen to follow.

With all alerts checked and few all-clears, an unseen false alarm is light. With all positives and
few negatives, it is heavy. The sample is taken to be of the first kind only if it shows so.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fourfold.core.cases import Cases
from fourfold.core.classifier import Classifier
from fourfold.core.confusion import Array

# Heavy rows are taken to avoid some cases by design, if luck would do so this seldom.
_BY_LUCK = 0.02
# Weights follow the groups if these explain more than this share of their variance.
_EXPLAINED = 0.5
_ROUNDING = 1e-9


class Unseen(NamedTuple):
    # By answer or pair of answers, then for positives and negatives: the least weight to allow for.
    weights: Array
    follows_answers: bool


def unseen_cases(cases: Cases, classifiers: Sequence[Classifier]) -> Unseen:
    weight, kinds = np.asarray(cases.weight), 2 ** len(classifiers)
    if weight.min() == weight.max():
        return Unseen(np.full((kinds, 2), weight[0]), False)
    kind, side = answers_of(classifiers), (~cases.truth).view(np.int8)
    of_kinds = typical_weights(cases, kind, kinds)[:, None].repeat(2, axis=1)
    if any(_follows_answers(cases, each, side) for each in classifiers):
        return Unseen(of_kinds, True)
    if _follows_truth(cases, kind):
        return Unseen(np.tile(typical_weights(cases, side, 2), (kinds, 1)), False)
    return Unseen(np.maximum(of_kinds, typical_weights(cases, 0 * side, 1)), False)


def answers_of(classifiers: Sequence[Classifier]) -> Array:
    """A code for each row's answer or pair of answers, alerts first."""
    kind = np.zeros(1, np.int8)
    for classifier in classifiers:
        kind = 2 * kind + (classifier.answers() == 0)
    return kind


def typical_weights(cases: Cases, codes: Array, size: int) -> Array:
    """For each code: the geometric mean over the population, which no lone row sways. Else 0."""
    mass = np.asarray(cases.mass)
    logs = np.log(np.where(mass > 0, np.asarray(cases.weight), 1))
    totals, sums = (np.bincount(codes, each, size) for each in (mass, mass * logs))
    means = np.exp(sums / np.where(totals > 0, totals, 1))
    # Rounded down, so that equal weights never give a greater one.
    return np.where(totals > 0, means * (1 - _ROUNDING), 0)


def _follows_answers(cases: Cases, classifier: Classifier, side: Array) -> bool:
    alerts, weight = classifier.answers() != 0, np.asarray(cases.weight)
    for members, sign in ((alerts, 1), (~alerts, -1)):
        heavy = weight > weight.max(where=members, initial=0)
        if not (members.any() and heavy.any()):
            continue
        spared = [members]
        if classifier.score is not None:
            # Few cases pass a far threshold, but the scores beyond any heavy row's tell as much.
            scores = sign * np.asarray(classifier.oriented(classifier.score))
            spared.append(scores > scores[heavy].max())
        classes = side[heavy]
        if (heavy == (side == classes[0])).all():
            continue  # the truth explains them as well
        for each in spared:
            # Of one class and mixed with light rows, they may be from a site that thinned it.
            divides = (each != heavy).all()
            if (divides or classes.min() < classes.max()) and _is_spared(
                cases, each, heavy, side * (not divides)
            ):
                return True
    return False


def _follows_truth(cases: Cases, kind: Array) -> bool:
    weight = np.asarray(cases.weight)
    return any(
        _is_spared(cases, members, weight > weight.max(where=members, initial=0), kind)
        for members in (cases.truth, ~cases.truth)
    )


def _is_spared(cases: Cases, members: Array, heavy: Array, strata: Array) -> bool:
    """Whether it is more than luck that no heavy row is a member, stratum by stratum."""
    sizes = np.bincount(3 * strata + members + 2 * heavy, cases.count, 12).reshape(4, 3)
    log_chance = sum(
        _log_ways(others + own, own) - _log_ways(others + own + heavier, own)
        for others, own, heavier in sizes.tolist()
        if own and heavier
    )
    return bool(log_chance < math.log(_BY_LUCK))


def _log_ways(total: float, chosen: float) -> float:
    """Of taking so many in order."""
    return math.lgamma(total + 1) - math.lgamma(total - chosen + 1)


def follows_groups(cases: Cases, cell: Array, group: Array) -> bool:
    """Whether groups were sampled at rates of their own, so that one tells nothing of another."""
    logs = np.log(np.asarray(cases.weight))

    def variance_within(codes: Array) -> float:
        count = np.ones(len(logs)) if cases.count is None else cases.count
        sizes = np.bincount(codes, count)
        means = np.bincount(codes, count * logs) / np.where(sizes > 0, sizes, 1)
        freedom = sizes.sum() - np.count_nonzero(sizes)
        return float(count @ (logs - means[codes]) ** 2 / freedom) if freedom > 0 else math.inf

    # Sums of equal logarithms leave some rounding.
    return variance_within(8 * group + cell) + 1e-12 < (1 - _EXPLAINED) * variance_within(cell)
