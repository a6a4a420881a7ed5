"""Intervals and tests for the difference between two classifiers on the same cases."""

import math
from collections.abc import Sequence
from typing import TypeVar, cast

import numpy as np

from fourfold.core.classifier import Classifier
from fourfold.core.confusion import Array, Limits, Table, Values
from fourfold.core.estimate import Confidence, Difference, Estimate
from fourfold.core.metric import Fraction, Metric, MetricRef
from fourfold.stats.draws import Drawable, DrawnTable, cell_of, central_limits
from fourfold.stats.proportions import Limited, boundary, clopper_pearson, difference_limits
from fourfold.stats.variance import DesignEffect

D = TypeVar("D", bound=Drawable)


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


def cell_under(truth: Array, classifiers: Sequence[Classifier]) -> Array:
    """Each row's cell: one of four for a classifier, or of eight for two."""
    answers = [each.answers() for each in classifiers]
    return cell_of(truth, *answers) if len(answers) == 1 else joint_cell(truth, *answers)


def tables(cells: Array, prevalence: float | None = None) -> tuple[Table, Table]:
    both, first, second, neither = cells[0:2], cells[2:4], cells[4:6], cells[6:8]
    return (
        DrawnTable.at(prevalence, *(both + first), *(second + neither)),
        DrawnTable.at(prevalence, *(both + second), *(first + neither)),
    )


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


def p_from_draws(at_most_0: Values, at_least_0: Values, draws: int, value: Values) -> Values:
    """Twice the share of draws on the other side of zero, so that it agrees with their interval."""
    beyond: Values = np.where(value > 0, at_most_0, at_least_0)
    return np.where(value != 0, np.minimum(2 * (beyond + 1) / (draws + 1), 1), 1)[()]


def between(ref: MetricRef, sides: Sequence[Table]) -> Values:
    """The metric of the first table less that of the second."""
    formula = ref.of_counts.formula
    return formula(sides[0], ref.parameters) - formula(sides[1], ref.parameters)


def inflation(
    sums: DesignEffect, ref: MetricRef, prevalence: float | None, confidence: Confidence
) -> Values:
    """How many cases are worth one independent case, for the difference in that metric."""
    domain = None
    if (fraction := ref.of_counts.fraction) and prevalence is None:
        terms = terms_of(fraction)
        domain = terms[0][1] + terms[1][1] > 0
    return sums.inflation(lambda cells: between(ref, tables(cells, prevalence)), domain, confidence)


def in_fixed_order(cells: D) -> tuple[int, D]:
    """-1 and the exchanged cells if those come first; else 1, or 0 if they are the same."""
    exchanged = cast(D, cells.reordered(EXCHANGED))
    order = int(precedence(cells.signature, exchanged.signature))
    return order, exchanged if order < 0 else cells


def summary_of_draws(
    draws: Array, order: int, value: float, confidence: Confidence
) -> tuple[Values, Values, Values]:
    """The limits and p-value of a difference, from draws of its cells `in_fixed_order`."""
    draws = order * draws if order else np.concatenate([draws, -draws])
    signs = (int(np.count_nonzero(side)) for side in (draws <= 0, draws >= 0))
    p = p_from_draws(next(signs), next(signs), len(draws), value)
    return *central_limits(draws, confidence), p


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
    """The variances are those of each side, then that of their difference."""
    (first, second), value = sides, sides[0].value - sides[1].value
    if math.isnan(variances[2]) or first.reason or second.reason:
        return Difference(value, reason=first.reason or second.reason or "too_few_clusters")
    limited = [(side.value, side.low, side.high) for side in sides]
    method, limits = linearised_limits(
        metric, limited, variances, confidence, smaller_class, symmetric, unseen
    )
    found = Difference.within(value, *limits, str(method), metric.difference_bounds)
    return found.with_p(p_from_limits(value, limits, confidence))


@np.errstate(all="ignore")
def linearised_limits(
    metric: Metric,
    sides: Sequence[Limited],
    variances: Values,
    confidence: Confidence,
    smaller_class: Values,
    symmetric: Values,
    unseen: Values,
) -> tuple[Values, Limits]:
    """DeLong's if it is `symmetric`. Where it is skewed, each side's own limits are combined."""
    (ours, theirs, joint), value = np.asarray(variances), sides[0][0] - sides[1][0]
    larger, fewest = np.maximum(ours, theirs), np.maximum(smaller_class, 1)
    # A side with no variance at all owes that to a small sample, not to certainty.
    estimable = (larger > 0) & ((smaller_class >= _FEWEST) | (metric.needs != "scores"))
    # A lower limit of 0 owes nothing to the cases, so it does not vary with the other side's.
    estimable &= not metric.upper_limit_only
    # No case tells the two apart, but those unseen might.
    alike = (joint < _NONE * larger) & (not confidence.classic)
    scale = 2 * np.sqrt(ours * theirs)
    correlation = np.where(estimable & (scale > 0), (ours + theirs - joint) / scale, 0)
    correlation = np.clip(correlation, -1, np.where(alike, 1 - 1 / fewest, 1))
    low, high = difference_limits(sides[0], sides[1], correlation)
    if metric.shares_a_numerator:  # the two skews then cancel in one limit, and shorten it
        reach = confidence.z * np.sqrt(joint)
        low, high = np.minimum(low, value - reach), np.maximum(high, value + reach)
    least = alike * (1 - confidence.tail ** (1 / fewest)) / 2
    reach = np.maximum(confidence.z * np.sqrt(joint + unseen), least)
    is_delong = symmetric & (estimable | confidence.classic)
    low, high = np.where(is_delong, [value - reach, value + reach], [low, high])
    return np.where(is_delong, "delong", "mover"), (low, high)


@np.errstate(all="ignore")
def p_from_limits(value: Values, limits: Limits, confidence: Confidence) -> Values:
    reach = np.where(value > 0, value - limits[0], limits[1] - value)
    p = np.asarray(np.frompyfunc(two_sided, 1, 1)(confidence.z * value / reach), float)
    p = np.where(reach != 0, p, value == 0)
    return p if p.ndim else float(p)
