"""Draws of many tables' cells, spread so evenly that a tenth as many are nearly as precise.

Each cell takes the same quantiles of its gamma, in the order of a shifted lattice (Korobov, 1959).
"""

from collections.abc import Callable, Iterable
from functools import lru_cache

import numpy as np

from fourfold.core.confusion import Array, Values
from fourfold.core.estimate import Confidence
from fourfold.stats.threads import BLOCK, by_blocks

DRAWS = 2039
# For four cells and for eight: those whose limits came nearest to the exact ones.
_GENERATORS = {4: 154, 8: 110}
# From this shape, Wilson and Hilferty's cube root is within 0.004 deviations at the limits.
_NEAR_NORMAL = 5
# Up to this many cases in a cell, single precision is far finer than any interval.
_FEW_CASES = 1e5
_SMALLEST_TAIL, _NEIGHBOURS = 0.0249, 3


def serves(confidence: Confidence) -> bool:
    return confidence.tail > _SMALLEST_TAIL and not confidence.exact


def summarised(
    totals: Array, figures: Callable[[Array], Iterable[Values]], confidence: Confidence
) -> Array:
    """By figure, then by row of totals: the two limits, and the draws at most 0 and at least 0."""
    cells = totals.shape[1]
    shifts = np.random.default_rng(confidence.seed).integers(DRAWS, size=(cells, 1))
    steps = [pow(_GENERATORS[cells], cell, DRAWS) for cell in range(cells)]
    orders = (np.outer(steps, np.arange(DRAWS)) + shifts) % DRAWS
    normals = _quantiles(None)[orders].astype(np.float32 if totals.max() < _FEW_CASES else float)
    rank = round(confidence.tail * DRAWS)
    near = np.arange(rank - _NEIGHBOURS, rank + _NEIGHBOURS)
    at_once = BLOCK // DRAWS // 2

    def of_some(block: slice) -> Array:
        shapes = totals[block.start // DRAWS : block.stop // DRAWS].T + 0.5
        found = []
        with np.errstate(all="ignore"):
            for draws in figures(_gammas(shapes, orders, normals)):
                draws.sort()
                low, high = (draws[:, at].mean(axis=1, dtype=float) for at in (near, -1 - near))
                signs = (np.count_nonzero(side, axis=1) for side in (draws <= 0, draws >= 0))
                found.append(np.column_stack([low, high, *signs]))
        return np.array(found)

    return np.concatenate(by_blocks(of_some, len(totals) * DRAWS, at_once * DRAWS), axis=1)


def _gammas(shapes: Array, orders: Array, normals: Array) -> Array:
    """By cell, table and draw."""
    root = np.cbrt(shapes)[:, :, None]
    slope, centre = root / np.sqrt(9 * shapes[:, :, None]), root * (1 - 1 / 9 / shapes[:, :, None])
    draws: Array = slope.astype(normals.dtype) * normals[:, None, :]
    draws += centre.astype(normals.dtype)
    draws *= draws * draws
    for cell, of_cell in enumerate(shapes):
        for shape in np.unique(of_cell[of_cell < _NEAR_NORMAL]).tolist():
            draws[cell, of_cell == shape] = _quantiles(shape)[orders[cell]]
    return draws


@lru_cache(maxsize=8)
def _quantiles(shape: float | None) -> Array:
    """Of a gamma, or of the normal law."""
    from scipy.special import gammaincinv, ndtri

    shares = (np.arange(DRAWS) + 0.5) / DRAWS
    return np.asarray(ndtri(shares) if shape is None else gammaincinv(shape, shares))
