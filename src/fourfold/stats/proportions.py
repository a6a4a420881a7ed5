"""Intervals for proportions, their differences and their ratios."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from fourfold.core.confusion import Limits, Table, Values
from fourfold.core.estimate import Confidence

_BITS = 60
_PRECISION = 1e-13


def boundary(accepts: Callable[[Values], Values], inside: Values, outside: Values) -> Values:
    """Where `accepts` turns false on the way from `inside` to `outside`, element by element."""
    inside, outside = np.broadcast_arrays(inside, outside)
    # For a few elements, trying 63 points at once takes no longer than trying one.
    bits = 6 if inside.size <= 8 else 3 if inside.size <= 128 else 1
    shares = (np.arange(1, 2**bits) / 2**bits).reshape(-1, *[1] * inside.ndim)
    width = outside - inside
    for _ in range(_BITS // bits):
        accepted = accepts(inside + width * shares).sum(axis=0)
        width = width / 2**bits
        inside = inside + width * accepted
    return inside + width


def crossing(excess: Callable[[Values], Values], inside: Values, outside: Values) -> Values:
    """The same for where a nearly straight function passes 0, in a few steps (Illinois's rule)."""
    a, b = np.broadcast_arrays(inside, outside)
    at_a, at_b = excess(a), excess(b)
    a, at_a = np.where(at_b > 0, a, b), np.where(at_b > 0, at_a, -1)
    for _ in range(_BITS):
        new = b - (b - a) * at_b / np.where(at_b == at_a, np.inf, at_b - at_a)
        if (np.abs(new - b) <= _PRECISION * np.abs(new)).all():
            break
        at_new = excess(new)
        passed = at_new * at_b < 0
        a, at_a = np.where(passed, b, a), np.where(passed, at_b, at_a / 2)
        b, at_b = new, at_new
    return new


def wilson(hits: Values, trials: Values, confidence: Confidence) -> Limits:
    """Wilson's (1927) score interval. It ends at exactly 0 with no hit, and 1 with no miss."""
    if confidence.exact:
        return clopper_pearson(hits, trials, confidence)
    z2 = confidence.z**2
    misses = trials - hits
    reach = z2 / 2 + np.sqrt(z2 * (hits * (misses / trials) + z2 / 4))
    # The product of the two roots gives the lower one without subtracting near-equal numbers.
    low = hits * (hits / trials) / (hits + reach)
    return low, np.where(misses == 0, 1.0, (hits + reach) / (trials + z2))


def clopper_pearson(hits: Values, trials: Values, confidence: Confidence) -> Limits:
    """Clopper and Pearson's (1934) exact interval."""
    if np.ndim(hits) != 1 or np.shape(hits) != np.shape(trials):
        return _beta_limits(hits, trials, confidence)
    # Along a sweep, a class's counts stay the same until its next case, and each limit is slow.
    hits, trials = np.asarray(hits), np.asarray(trials)
    new = np.ones(len(hits), bool)
    new[1:] = (hits[1:] != hits[:-1]) | (trials[1:] != trials[:-1])
    low, high = (np.asarray(limit) for limit in _beta_limits(hits[new], trials[new], confidence))
    run = new.cumsum() - 1
    return low[run], high[run]


def _beta_limits(hits: Values, trials: Values, confidence: Confidence) -> Limits:
    from scipy.special import betainccinv, betaincinv

    misses = trials - hits
    return (
        np.where(hits == 0, 0.0, betaincinv(hits, misses + 1, confidence.tail)),
        np.where(misses == 0, 1.0, betainccinv(hits + 1, misses, confidence.tail)),
    )


def jeffreys(hits: Values, trials: Values, confidence: Confidence) -> Limits:
    """Jeffreys's interval, with the ends that Brown, Cai and DasGupta (2001) mend.

    With no hit, the upper limit takes both tails; with one, so does the lower.
    """
    if confidence.exact:
        return _beta_limits(hits, trials, confidence)
    from scipy.special import betaincinv

    def lower(x: Values) -> Values:
        low = betaincinv(x + 0.5, trials - x + 0.5, confidence.tail)
        low = np.where(x == 1, -np.expm1(np.log(confidence.level) / trials), low)
        return np.where(
            x == 0, 0.0, np.where(x == trials, (1 - confidence.level) ** (1 / trials), low)
        )

    return lower(hits), 1 - lower(trials - hits)


def newcombe(x1: Values, n1: Values, x2: Values, n2: Values, confidence: Confidence) -> Limits:
    """Newcombe's (1998) hybrid score interval for x1/n1 - x2/n2."""
    return difference_limits(
        (x1 / n1, *wilson(x1, n1, confidence)), (x2 / n2, *wilson(x2, n2, confidence))
    )


def difference_limits(
    first: tuple[Values, Values, Values],
    second: tuple[Values, Values, Values],
    correlation: Values = 0.0,
) -> Limits:
    """Limits for first - second, from the value, low and high of each (Zou and Donner, 2008)."""
    (a, a_low, a_high), (b, b_low, b_high) = first, second

    def joined(x: Values, y: Values) -> Values:
        return np.sqrt(np.maximum(x * x + y * y - 2 * correlation * x * y, 0))

    return a - b - joined(a - a_low, b_high - b), a - b + joined(a_high - a, b - b_low)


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
