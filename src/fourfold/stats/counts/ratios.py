"""Intervals for likelihood ratios and the odds ratio."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from fourfold.model.confusion import Limits, Table, Values
from fourfold.model.estimate import Confidence
from fourfold.stats.counts.proportions import clopper_pearson, difference_limits
from fourfold.stats.roots import boundary

# Beyond the logarithm of any limit that counts of up to 10^15 can give.
_FAR = 120.0
# A value, and its limits.
Limited = tuple[Values, Values, Values]


def koopman(x1: Values, n1: Values, x2: Values, n2: Values, confidence: Confidence) -> Limits:
    """Koopman's (1984) score interval for (x1/n1) / (x2/n2).

    The roots are bracketed, because the closed-form cubic loses precision at rare prevalence.
    """
    single = all(isinstance(count, float) for count in (x1, n1, x2, n2))
    return (_koopman_of_one if single else _koopman)(x1, n1, x2, n2, confidence)


# The predictive values at every prevalence follow from the same two ratios.
@lru_cache(maxsize=256, typed=True)
def _koopman_of_one(x1: float, n1: float, x2: float, n2: float, confidence: Confidence) -> Limits:
    low, high = _koopman(x1, n1, x2, n2, confidence)
    return np.float64(low), np.float64(high)


def _koopman(x1: Values, n1: Values, x2: Values, n2: Values, confidence: Confidence) -> Limits:
    if confidence.exact:
        return _from_exact_limits(x1, n1, x2, n2, confidence)
    z2, p1, p2 = confidence.z**2, x1 / n1, x2 / n2
    misses = 4 * (n1 - x1) * (n2 - x2)

    def accepts(log_ratio: Values) -> Values:
        ratio = np.exp(log_ratio)
        a, b = ratio * (n1 + x2), x1 + n2
        # The likeliest pair of proportions that has this ratio.
        q2 = 2 * (x1 + x2) / (a + b + np.sqrt((a - b) ** 2 + ratio * misses))
        q1 = ratio * q2
        variance = q1 * np.maximum(1 - q1, 0) / n1 + ratio * q1 * np.maximum(1 - q2, 0) / n2
        return (p1 - ratio * p2) ** 2 <= z2 * variance

    return _ratios_accepted(accepts, p1, p2)


def _from_exact_limits(
    x1: Values, n1: Values, x2: Values, n2: Values, confidence: Confidence
) -> Limits:
    first, second = ((x / n, *clopper_pearson(x, n, confidence)) for x, n in ((x1, n1), (x2, n2)))
    return ratio_limits(first, second)


def ratio_limits(first: Limited, second: Limited, correlation: float = 0.0) -> Limits:
    """The ratios r for which the interval of first - r second holds zero."""
    if not np.isfinite([*first, *second]).all() and np.ndim(first[0]) == 0:
        return np.nan, np.nan

    def accepts(log_ratio: Values) -> Values:
        ratio = np.exp(log_ratio)
        low, high = difference_limits(
            first, (ratio * second[0], ratio * second[1], ratio * second[2]), correlation
        )
        return (low <= 0) & (high >= 0)

    return _ratios_accepted(accepts, first[0], second[0])


def _ratios_accepted(accepts: Callable[[Values], Values], p1: Values, p2: Values) -> Limits:
    start = np.clip(np.log(np.divide(p1, p2)), -_FAR, _FAR)
    far = np.multiply.outer([-_FAR, _FAR], np.ones_like(start))
    low, high = np.exp(boundary(accepts, start, far))
    return np.where(p1 == 0, 0.0, low), np.where(p2 == 0, np.inf, high)


def log_ratio(x1: Values, n1: Values, x2: Values, n2: Values, confidence: Confidence) -> Limits:
    """The interval of Katz and others (1978) for (x1/n1) / (x2/n2); none if a numerator is 0."""
    if confidence.exact:
        return _from_exact_limits(x1, n1, x2, n2, confidence)
    variance = (1 - x1 / n1) / x1 + (1 - x2 / n2) / x2
    return _around(x1 / n1 / (x2 / n2), variance, confidence)


def woolf(table: Table, confidence: Confidence) -> Limits:
    """Woolf's (1955) interval for the odds ratio; none if a cell is empty."""
    tp, fp, fn, tn = table
    return _around(tp * tn / (fp * fn), 1 / tp + 1 / fp + 1 / fn + 1 / tn, confidence)


def woolf_add_half(table: Table, confidence: Confidence) -> Limits:
    """Woolf's interval with a half added to every cell (Haldane, 1956; Anscombe, 1956)."""
    return woolf(Table(*(cell + 0.5 for cell in table)), confidence)


def cornfield(table: Table, confidence: Confidence) -> Limits:
    """Cornfield's (1956) score interval for the odds ratio, with no continuity correction."""
    tp, fp, fn, tn = table
    z2 = confidence.z**2

    # The tables with the same margins are this one with `moved` more cases in tp and in tn.
    def accepts(moved: Values) -> Values:
        cells = tp + moved, fp - moved, fn - moved, tn + moved
        return moved**2 * sum(1 / cell for cell in cells) <= z2

    ends = np.array([-np.minimum(tp, tn), np.minimum(fp, fn)])
    moved = boundary(accepts, 0.0, ends)
    low, high = (tp + moved) * (tn + moved) / ((fp - moved) * (fn - moved))
    return low, high


def rests_on_one_case(table: Table) -> Values:
    """Adding a half to such a cell draws Woolf's interval too far towards 1."""
    smallest = np.minimum(np.minimum(table.tp, table.fp), np.minimum(table.fn, table.tn))
    return (smallest > 0) & (smallest < 2)


def _around(ratio: Values, log_variance: Values, confidence: Confidence) -> Limits:
    reach = np.where(np.isfinite(log_variance), confidence.z * np.sqrt(log_variance), np.nan)
    return ratio * np.exp(-reach), ratio * np.exp(reach)
