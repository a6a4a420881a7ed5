"""Dirichlet limits of independent cases, for one table or for many at once, with the same result.

The draws are spread so evenly that few are needed: each cell takes the same quantiles of its
gamma, in the order of a shifted lattice (Korobov, 1959).
"""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import compress
from statistics import NormalDist

import numpy as np

from fourfold.core.confusion import Array, Values
from fourfold.core.estimate import Confidence
from fourfold.core.metric import MetricRef
from fourfold.stats.draws import DrawnTable
from fourfold.stats.paired import (
    EXCHANGED,
    between,
    p_from_draws,
    p_from_limits,
    precedence,
    tables,
)
from fourfold.stats.threads import BLOCK, by_blocks

DRAWS = 2039
# For four cells and for eight: those whose limits came nearest to the exact ones.
_GENERATORS = {4: 154, 8: 110}
# From this shape, Wilson and Hilferty's cube root is within 0.004 deviations at the limits.
_NEAR_NORMAL = 5
# Under this many cases in every cell, single precision is far finer than any interval.
_FEW_CASES = 1e4
_SMALLEST_TAIL, _NEIGHBOURS = 0.0249, 3
_SHARES = (np.arange(DRAWS) + 0.5) / DRAWS

# From metrics and draws of the cells to draws of a figure for each.
_Figures = Callable[[Sequence[MetricRef], Array], Iterator[Values]]


def reaches(confidence: Confidence) -> bool:
    """Whether the tails hold enough of so few draws."""
    return confidence.tail > _SMALLEST_TAIL and not confidence.exact


def serves(confidence: Confidence, totals: Array) -> bool:
    """Whether it also has whole counts."""
    return reaches(confidence) and not (totals % 1).any()


def metric_limits(
    totals: Array, refs: Sequence[MetricRef], prevalence: float | None, confidence: Confidence
) -> Array:
    """By metric, then by row of four totals: the two limits."""

    def figures(some: Sequence[MetricRef], cells: Array) -> Iterator[Values]:
        table = DrawnTable.at(prevalence, *cells)
        return (ref.of_counts.value(table, ref.parameters) for ref in some)

    return _summarised(totals, refs, figures, prevalence, confidence)[:, :, :2]


def paired_limits(
    totals: Array, refs: Sequence[MetricRef], prevalence: float | None, confidence: Confidence
) -> Array:
    """By metric, then by row of eight totals: a difference's limits, and its draws ≤ 0 and ≥ 0.

    Were the sides exchanged, each draw would only change its sign.
    """

    def figures(some: Sequence[MetricRef], cells: Array) -> Iterator[Values]:
        sides = tables(cells, prevalence)
        return (between(ref, sides) for ref in some)

    exchanged = totals[:, EXCHANGED]
    order = precedence(totals, exchanged)[:, None]
    found = _summarised(
        np.where(order < 0, exchanged, totals), refs, figures, prevalence, confidence
    )
    mirrored = found[:, :, [1, 0, 3, 2]] * [-1, -1, 1, 1]
    return np.select([order > 0, order < 0], [found, mirrored], (found + mirrored) / 2)


def paired_p(value: Values, summary: Array, confidence: Confidence) -> Values:
    """The p-values of rows of `paired_limits`. Past the last draw, the tail is taken as normal."""
    low, high, at_most_0, at_least_0 = summary.T
    p = p_from_draws(at_most_0, at_least_0, DRAWS, value)
    beyond = np.fmin(p, p_from_limits(value, (low, high), confidence))
    return np.where(np.minimum(at_most_0, at_least_0) > 0, p, beyond)


def _summarised(
    totals: Array,
    refs: Sequence[MetricRef],
    figures: _Figures,
    prevalence: float | None,
    confidence: Confidence,
) -> Array:
    """By metric and by row: the limits, and the draws at most 0 and at least 0."""
    found = np.empty((len(refs), len(totals), 4))
    # The precision depends on the table and the metric alone, and not on what is beside them.
    is_large = totals.max(axis=1) >= _FEW_CASES
    delicate = [prevalence is not None or ref.metric.needs == "costs" for ref in refs]
    is_delicate = np.array(delicate, bool)
    for of_refs, of_rows, precision in (
        (~is_delicate, ~is_large, np.float32),
        (~is_delicate, is_large, np.float64),
        (is_delicate, np.ones_like(is_large), np.float64),
    ):
        if of_refs.any() and of_rows.any():
            own = list(compress(refs, of_refs))
            summary = _in_blocks(totals[of_rows], own, figures, precision, confidence)
            found[np.ix_(of_refs, of_rows)] = summary
    return found


def _in_blocks(
    totals: Array,
    refs: Sequence[MetricRef],
    figures: _Figures,
    precision: type,
    confidence: Confidence,
) -> Array:
    orders, normals = _points(totals.shape[1], confidence.seed, precision)
    rank = round(confidence.tail * DRAWS)
    near = np.arange(rank - _NEIGHBOURS, rank + _NEIGHBOURS)
    at_once = BLOCK // DRAWS // 2

    def of_some(block: slice) -> Array:
        shapes = totals[block.start // DRAWS : block.stop // DRAWS].T + 0.5
        cells, found = _gammas(shapes, orders, normals), []
        with np.errstate(all="ignore"):
            for draws in figures(refs, cells):
                draws.sort()
                low, high = (
                    sum(draws[:, at].T.astype(float)) / len(at) for at in (near, -1 - near)
                )
                bits = (np.packbits(side, axis=1) for side in (draws <= 0, draws >= 0))
                signs = (np.bitwise_count(each).sum(axis=1) for each in bits)
                found.append(np.column_stack([low, high, *signs]))
        return np.array(found)

    return np.concatenate(by_blocks(of_some, len(totals) * DRAWS, at_once * DRAWS), axis=1)


@lru_cache(maxsize=8)
def _points(cells: int, seed: int, precision: type) -> tuple[Array, Array]:
    """For each cell, the order of its quantiles, and those of the normal law in that order."""
    shifts = np.random.default_rng(seed).integers(DRAWS, size=(cells, 1))
    steps = [pow(_GENERATORS[cells], cell, DRAWS) for cell in range(cells)]
    orders = (np.outer(steps, np.arange(DRAWS)) + shifts) % DRAWS
    normals: Array = np.array([*map(NormalDist().inv_cdf, _SHARES.tolist())], precision)
    return orders, normals[orders]


def _gammas(shapes: Array, orders: Array, normals: Array) -> Array:
    """By cell, table and draw."""
    root = np.cbrt(shapes)[:, :, None]
    slope, centre = root / np.sqrt(9 * shapes[:, :, None]), root * (1 - 1 / 9 / shapes[:, :, None])
    draws: Array = slope.astype(normals.dtype) * normals[:, None, :]
    draws += centre.astype(normals.dtype)
    draws *= draws * draws
    for cell, of_cell in enumerate(shapes):
        for shape in set(of_cell[of_cell < _NEAR_NORMAL].tolist()):
            draws[cell, of_cell == shape] = _gamma_quantiles(int(shape))[orders[cell]]
    return draws


@cache
def _gamma_quantiles(count: int) -> Array:
    """Of the shape `count` + 1/2, whose distribution has a closed form. SciPy is slow to load."""
    roots = np.linspace(0, 4.5, 4000)
    below = np.array([*map(math.erf, roots.tolist())])
    for step in range(count):
        below -= np.exp(-roots * roots) * roots ** (2 * step + 1) / math.gamma(step + 1.5)
    return np.asarray(np.interp(_SHARES, below, roots) ** 2)
