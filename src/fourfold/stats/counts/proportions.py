"""Intervals for a proportion, and for the difference of two independent ones."""

import numpy as np

from fourfold.model.confusion import Limits, Values
from fourfold.model.estimate import Confidence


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
    correlation: float = 0.0,
) -> Limits:
    """Limits for first - second, from the value, low and high of each (Zou and Donner, 2008)."""
    (a, a_low, a_high), (b, b_low, b_high) = first, second

    def joined(x: Values, y: Values) -> Values:
        return np.sqrt(np.maximum(x * x + y * y - 2 * correlation * x * y, 0))

    return a - b - joined(a - a_low, b_high - b), a - b + joined(a_high - a, b - b_low)
