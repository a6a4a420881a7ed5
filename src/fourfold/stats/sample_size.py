"""How many cases an interval for a proportion needs."""

import math
from collections.abc import Callable

import numpy as np

from fourfold.core.confusion import Array, Limits, Values
from fourfold.core.estimate import Confidence
from fourfold.stats.proportions import clopper_pearson, wilson

MOST_CASES = 10**12
_SIZES_TRIED = 20_000


def limits(hits: Values, size: Values, confidence: Confidence) -> Limits:
    with np.errstate(all="ignore"):
        return (clopper_pearson if confidence.classic else wilson)(hits, size, confidence)


def smallest(is_enough: Callable[[Values], Values], low: Values, high: Values) -> Values:
    """The least whole number above `low` that is enough, or `high` if none below it is."""
    while np.any(high - low > 1):
        middle = np.ceil((low + high) / 2)
        enough = is_enough(middle)
        low, high = np.where(enough | (middle == high), low, middle), np.where(enough, middle, high)
    return high


def size_for_margin(rate: float, margin: float, confidence: Confidence) -> int:
    """The interval around `rate` is then at most twice the margin wide."""

    def is_enough(size: Values) -> Values:
        low, high = limits(rate * size, size, confidence)
        return high - low <= 2 * margin

    return int(smallest(is_enough, 0.0, MOST_CASES))


def size_for_each_side(rate: float, margin: float, confidence: Confidence) -> int:
    """Neither limit of the interval is then further from `rate` than the margin."""

    def is_enough(size: Values) -> Values:
        low, high = limits(rate * size, size, confidence)
        return np.maximum(rate - low, high - rate) <= margin

    return int(smallest(is_enough, 0.0, MOST_CASES))


def power(size: Values, rate: float, bound: float, confidence: Confidence) -> Values:
    """The exact chance that the lower limit is at least `bound`, if the truth is `rate`."""
    from scipy.special import betainc

    if confidence.classic and 0 < bound < 1:
        needed = _needed_exactly(np.asarray(size), bound, confidence)
    else:
        needed = smallest(
            lambda hits: limits(hits, size, confidence)[0] >= bound, 0 * size - 1, size + 1
        )
    with np.errstate(all="ignore"):
        tail = betainc(np.maximum(needed, 1), np.maximum(size - needed + 1, 1), rate)
    return np.where(needed > size, 0.0, np.where(needed == 0, 1.0, tail))


def _needed_exactly(size: Array, bound: float, confidence: Confidence) -> Array:
    """The fewest hits whose exact limit reaches the bound. A tail is quicker than a limit."""
    from scipy.special import betainc

    def is_enough(hits: Array, size: Array) -> Values:
        chance = betainc(np.maximum(hits, 1), np.maximum(size - hits + 1, 1), bound)
        return (hits > size) | ((hits > 0) & (chance <= confidence.tail))

    # Cornish and Fisher's quantile is nearly always it.
    z, sizes = confidence.z, size.reshape(-1)
    guess = sizes * bound + z * np.sqrt(sizes * bound * (1 - bound))
    needed = np.minimum(np.ceil(guess + (z * z - 1) * (1 - 2 * bound) / 6 + 0.5), sizes + 1)
    wrong = ~is_enough(needed, sizes) | is_enough(needed - 1, sizes)
    left = sizes[wrong]
    needed[wrong] = smallest(lambda hits: is_enough(hits, left), 0 * left, left + 1)
    return np.asarray(needed.reshape(size.shape))


def size_for_power(rate: float, bound: float, wanted: float, confidence: Confidence) -> int:
    """The power rises in a saw-tooth, so this is the size from which it stays high enough."""
    z_power = max(Confidence(abs(2 * wanted - 1)).z, 1)
    spread = confidence.z * math.sqrt(bound * (1 - bound)) + z_power * math.sqrt(rate * (1 - rate))
    largest = 2 * (spread / (rate - bound)) ** 2 + 20 / (rate - bound)
    if largest > MOST_CASES:
        return MOST_CASES
    sizes: Array = np.unique(np.linspace(1, math.ceil(largest), _SIZES_TRIED).round())
    short = np.flatnonzero(power(sizes, rate, bound, confidence) < wanted)
    return int(sizes[min(short[-1] + 1, len(sizes) - 1)] if len(short) else 1)
