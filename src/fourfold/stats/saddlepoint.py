"""Far limits of a proportion of gamma cells, where draws would have to number millions.

The proportion is past a bound when a weighted sum of the cells is positive. The chance of that
comes from the sum's saddlepoint (Barndorff-Nielsen, 1986).
"""

import math
from collections.abc import Callable

from fourfold.core.confusion import Array, Limits
from fourfold.core.estimate import Confidence

# Far finer than the approximation itself, which is within a fifth of the tail.
_PRECISION, _MOST_HALVINGS = 1e-3, 48


def proportion_limits(
    shapes: Array, scales: Array, hits: Array, trials: Array, confidence: Confidence
) -> Limits:
    """Of `hits @ cells / trials @ cells`. A cell with no trial must have no hit."""
    used = (trials > 0) & (shapes != 0)
    if not (used.any() and math.isfinite(shapes[used].sum())):
        return math.nan, math.nan
    shapes, sizes, values = shapes[used], (scales * trials)[used], hits[used] / trials[used]
    low, high = (_upper_limit(shapes, sizes, sign * values, confidence.z) for sign in (-1, 1))
    return -low, high


def _upper_limit(shapes: Array, sizes: Array, values: Array, z: float) -> float:
    """Of the mean of the values, each weighted by a gamma of that shape and scale."""
    mean, highest = float((shapes * sizes) @ values / (shapes @ sizes)), float(values.max())
    if values.min() == highest:
        return highest
    cells = [*zip(shapes.tolist(), sizes.tolist(), values.tolist(), strict=True)]

    def is_likely(bound: float) -> bool:
        return _deviations([(shape, size * (value - bound)) for shape, size, value in cells]) < z

    return _last(is_likely, min(mean, highest), highest)


def _deviations(cells: list[tuple[float, float]]) -> float:
    """How far 0 lies above a sum of gammas, given by shape and signed scale, as a normal z."""
    if (largest := max(scale for _shape, scale in cells)) <= 0:
        return math.inf

    def is_short(tilt: float) -> bool:
        return sum([shape * scale / (1 - tilt * scale) for shape, scale in cells]) < 0

    tilt = _last(is_short, 0, 1 / largest)
    exponent = sum(shape * math.log1p(-tilt * scale) for shape, scale in cells)
    if exponent <= 0:
        return 0
    spread = sum(shape * (scale / (1 - tilt * scale)) ** 2 for shape, scale in cells)
    root = math.sqrt(2 * exponent)
    return root + math.log(tilt * math.sqrt(spread) / root) / root


def _last(holds: Callable[[float], bool], start: float, end: float) -> float:
    """Where it stops holding, to a share of its distance from the nearer end."""
    low, high = start, end
    for _ in range(_MOST_HALVINGS):
        middle = (low + high) / 2
        low, high = (middle, high) if holds(middle) else (low, middle)
        if low - start > (high - low) / _PRECISION < end - high:
            break
    return (low + high) / 2
