"""Intervals and tests for two sets of answers to the same cases."""

import math

import numpy as np

from fourfold.model.confusion import Limits, Values
from fourfold.model.estimate import Confidence
from fourfold.stats.counts.proportions import clopper_pearson
from fourfold.stats.roots import boundary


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
