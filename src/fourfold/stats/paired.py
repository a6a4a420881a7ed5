"""Intervals and tests for the difference between two classifiers on the same cases."""

import math
from collections.abc import Sequence

import numpy as np

from fourfold.core.confusion import Array, Limits, Table, Values
from fourfold.core.estimate import Confidence, Difference, Estimate
from fourfold.core.metric import Fraction, Metric
from fourfold.stats.draws import cell_of
from fourfold.stats.proportions import boundary, clopper_pearson, difference_limits


def two_sided(z: float) -> float:
    return math.erfc(abs(z) / math.sqrt(2))


def tango(gained: Values, lost: Values, size: Values, confidence: Confidence) -> Limits:
    """Tango's (1998) score interval for (gained - lost) / size."""
    z2 = confidence.z**2

    def accepts(delta: Values) -> Values:
        b = (2 * size - gained + lost) * delta - gained - lost
        # The likeliest share of lost cases, if the difference is delta.
        root = np.sqrt(np.maximum(b * b + 8 * size * lost * delta * (1 - delta), 0))
        share = (root - b) / (4 * size)
        return (gained - lost - size * delta) ** 2 <= z2 * size * (2 * share + delta * (1 - delta))

    ends = np.multiply.outer([-1.0, 1.0], np.ones_like(size))
    low, high = boundary(accepts, (gained - lost) / size, ends)
    if confidence.exact:
        # A net loss is shown to be no larger than the losses alone are; and likewise a gain.
        least_gained, least_lost = clopper_pearson(np.array([gained, lost]), size, confidence)[0]
        return min(low, least_gained), max(high, -least_lost)
    return low, high


def mcnemar(gained: float, lost: float) -> float:
    """The score test that goes with Tango's interval: McNemar's, with no continuity correction."""
    return two_sided((gained - lost) / math.sqrt(gained + lost)) if gained + lost else 1.0


def exact_mcnemar(gained: float, lost: float) -> float:
    from scipy.special import betainc

    fewer, more = sorted((gained, lost))
    return min(2 * float(betainc(more, fewer + 1, 0.5)), 1.0) if more else 1.0


def weighted_score_test(
    first: tuple[Values, Values], second: tuple[Values, Values], shared: tuple[Values, Values]
) -> Values:
    """Kosinski's (2013) test for two predictive values, each as (right, all).

    `shared` is the same for the cases to which both sides give that answer.
    """
    difference = first[0] / first[1] - second[0] / second[1]
    pooled = (first[0] + second[0]) / (first[1] + second[1])
    together = shared[0] * (1 - pooled) ** 2 + (shared[1] - shared[0]) * pooled**2
    variance = pooled * (1 - pooled) - 2 * together / (first[1] + second[1])
    variance *= 1 / first[1] + 1 / second[1]
    return np.frompyfunc(two_sided, 1, 1)(np.where(variance > 0, difference / np.sqrt(variance), 0))


# The eight cells of two classifiers' answers to the same cases.
# They are the positives and the negatives on which both alert, only the first does, only the second
# does, and neither does.

# How each joint cell enters the numerator and the denominator of a proportion, on each side.
Terms = list[tuple[Array, Array]]


def joint_cell(truth: Array, first: Array, second: Array) -> Array:
    cell: Array = 4 * (first == 0).astype(np.int8) + cell_of(truth, second)
    return cell


def tables(cells: Array) -> tuple[Table, Table]:
    both, first, second, neither = cells[0:2], cells[2:4], cells[4:6], cells[6:8]
    return Table(*(both + first), *(second + neither)), Table(*(both + second), *(first + neither))


def terms_of(fraction: Fraction) -> Terms:
    return [fraction(table) for table in tables(np.eye(8))]


def share_a_denominator(terms: Terms) -> bool:
    return bool((terms[0][1] == terms[1][1]).all())


def tango_of_cells(terms: Terms, totals: Values, confidence: Confidence) -> tuple[Limits, Values]:
    """The limits and the p-value, where they share a denominator. For one row of totals or many."""
    (first, denominator), (second, _same) = terms
    gained, lost = totals @ (first > second), totals @ (first < second)
    test = exact_mcnemar if confidence.classic else mcnemar
    p = np.frompyfunc(test, 2, 1)(gained, lost)
    return tango(gained, lost, totals @ denominator, confidence), p


def score_test(terms: Terms, totals: Array) -> Values:
    shared = terms[0][0] * terms[1][0], terms[0][1] * terms[1][1]
    sums = ((totals @ a, totals @ b) for a, b in (*terms, shared))
    return weighted_score_test(*sums)


# Figures that are equal on paper can differ by this much.
_ONE_FIGURE = 5e-16


def is_rounding(first: Values, second: Values, metric: Metric) -> Values:
    """Whether two figures differ only as two ways to compute one would."""
    return abs(first - second) < _ONE_FIGURE * np.maximum(abs(first), metric.bounds[0] < 0)


def p_from_draws(at_most_0: float, at_least_0: float, draws: int, value: float) -> float:
    """Twice the share of draws on the other side of zero, so that it agrees with their interval."""
    beyond = at_most_0 if value > 0 else at_least_0
    return min(2 * (beyond + 1) / (draws + 1), 1.0) if value else 1.0


# An order of two classifiers that comes from their cells, and not from which is the candidate.
# Seeded draws are made in that order, so that exchanging the two mirrors every simulated limit.

# Where each of the eight joint cells goes when the two are exchanged.
EXCHANGED = np.array([0, 1, 4, 5, 2, 3, 6, 7])
# Sums of the same weights in another order may differ by this share.
_ROUNDING = 1e-11


def precedence(own: Array, exchanged: Array) -> Array:
    """Along the last axis: 1 or -1 as `own` is the larger or the smaller where they last differ.

    It is 0 if they never do. Of joint cells, it is 1 if the first side has fewer false alarms.
    """
    signs = np.where(np.isclose(own, exchanged, _ROUNDING, 0), 0, np.sign(own - exchanged))
    signs = signs[..., ::-1]
    return np.take_along_axis(signs, (signs != 0).argmax(axis=-1)[..., None], -1)[..., 0]


# Fewer cases of a class than this say nothing of how two rankings vary together.
_FEWEST = 5
# A variance this small beside another is only rounding.
_NONE = 1e-20


def linearised_difference(
    metric: Metric,
    sides: Sequence[Estimate],
    variances: Sequence[float],
    confidence: Confidence,
    *,
    smaller_class: int,
    symmetric: bool,
    unseen: float = 0.0,
) -> Difference:
    """DeLong's if it is `symmetric`. Where it is skewed, each side's own limits are combined.

    The variances are those of each side, then that of their difference.
    """
    (first, second), (*own, joint) = sides, variances
    value = first.value - second.value
    if math.isnan(joint) or first.reason or second.reason:
        return Difference(value, reason=first.reason or second.reason or "too_few_clusters")
    # A side with no variance at all owes that to a small sample, not to certainty.
    estimable = max(own) > 0 and (smaller_class >= _FEWEST or metric.needs != "scores")
    # A lower limit of 0 owes nothing to the cases, so it does not vary with the other side's.
    estimable &= not metric.upper_limit_only
    # No case tells the two apart, but those unseen might.
    alike = joint < _NONE * max(own) and not confidence.classic
    if symmetric and (confidence.classic or estimable):
        method, reach = "delong", confidence.z * math.sqrt(joint + unseen)
        if alike:
            reach = max(reach, (1 - confidence.tail ** (1 / smaller_class)) / 2)
        low, high = value - reach, value + reach
    else:
        scale = 2 * math.sqrt(own[0] * own[1])
        correlation = min(max((sum(own) - joint) / scale, -1), 1) if scale and estimable else 0.0
        if alike:
            correlation = min(correlation, 1 - 1 / max(smaller_class, 1))
        limits = ((side.value, side.low, side.high) for side in (first, second))
        method, (low, high) = "mover", difference_limits(next(limits), next(limits), correlation)
        if metric.shares_a_numerator:  # the two skews then cancel in one limit, and shorten it
            reach = confidence.z * math.sqrt(joint)
            low, high = min(low, value - reach), max(high, value + reach)
    p = p_from_limits(value, (low, high), confidence)
    return Difference.within(value, low, high, method, metric.difference_bounds).with_p(p)


def p_from_limits(value: float, limits: Limits, confidence: Confidence) -> float:
    reach = value - limits[0] if value > 0 else limits[1] - value
    return two_sided(confidence.z * value / reach) if reach else float(value == 0)
