"""Bootstrap samples of scored cases, and the cases that each leaves out.

The cases are first summed into a few thousand bins, so a round's cost does not grow with them.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from fourfold.model.confusion import Array, Table
from fourfold.stats.scores.ranking import Ranking, Side
from fourfold.stats.scores.sweep import Sweep

_MOST_THRESHOLDS, _QUANTILES, _IN_A_TAIL, _NEIGHBOURS = 3000, 400, 60, 50
_FEW_BINS = 8
# A case is drawn a Poisson(1) number of times. If it is drawn at all, its further draws have:
_LEFT_OUT = math.exp(-1)
_EXTRA_MEAN = 1 / (1 - _LEFT_OUT) - 1
_EXTRA_VARIANCE = (1 + _EXTRA_MEAN) * (1 - _EXTRA_MEAN)


def coarse_steps(ranking: Ranking, sweep: Sweep, chosen: int) -> Array:
    """The entries of a sweep that the bootstrap chooses among: all of them, if they are few."""
    size = len(sweep.thresholds)
    if size <= _MOST_THRESHOLDS:
        return np.arange(size)
    steps = [np.array([0, size - 1]), np.arange(chosen - _NEIGHBOURS, chosen + _NEIGHBOURS + 1)]
    for side, alerts in zip(ranking.sides, sweep.table[:2], strict=True):
        tail = np.geomspace(1 / max(side.cases.size, 2), 0.5, _IN_A_TAIL)
        shares = np.concatenate([np.linspace(0, 1, _QUANTILES), tail, 1 - tail])
        steps.append(np.searchsorted(alerts, shares * alerts[-1]))
    return np.unique(np.clip(np.concatenate(steps), 0, size - 1))


@dataclass(frozen=True, eq=False)
class Bins:
    """One class: each bin's first alerting entry, its size, and its sums of weights and costs."""

    step: Array
    size: Array
    mass: Array
    cost: Array | None
    # A row of the class that is in each bin.
    member: Array

    @classmethod
    def of(cls, side: Side, thresholds: Array, kept_apart: Sequence[Array]) -> "Bins":
        cases = side.cases
        step = len(thresholds) - np.searchsorted(thresholds[:0:-1], side.scores, "right")
        cell = np.zeros(len(cases), np.int64)
        for key in (step, *kept_apart):
            levels, level = np.unique(key, return_inverse=True)
            cell = cell * len(levels) + level
        _found, first, cell = np.unique(cell, return_index=True, return_inverse=True)
        mass = np.ones(len(cases)) if cases.mass is None else cases.mass
        return cls(
            step[first],
            np.bincount(cell, cases.count).astype(np.int64),
            np.bincount(cell, mass),
            None if cases.cost is None else np.bincount(cell, mass * cases.cost),
            first,
        )

    def split(self, amounts: Array, steps: int) -> tuple[Array, Array]:
        """At each entry of each round, the amount that alerts and the amount that does not."""
        rounds, width = len(amounts), steps + 1
        places = self.step + width * np.arange(rounds)[:, None]
        sums = np.bincount(places.ravel(), amounts.ravel(), rounds * width)
        by_step = sums.astype(np.float64).reshape(rounds, width)
        return by_step[:, :-1].cumsum(1).ravel(), by_step[:, :0:-1].cumsum(1)[:, ::-1].ravel()


def drawn_one_by_one(
    bins: Sequence[Bins], random: "np.random.Generator", rounds: int
) -> list[tuple[Array, Array]]:
    """For each class: how much of each bin is in the bag and how much is left out, by round."""
    drawn = [(each.size, *np.empty((2, rounds, len(each.size)), np.int64)) for each in bins]
    # The sum of the further draws, as the negative binomial with their mean and variance.
    scale = _EXTRA_VARIANCE / _EXTRA_MEAN - 1
    # Round by round and class by class: a seed's results depend on this order.
    for at in range(rounds):
        for size, left_out, extra in drawn:
            left_out[at] = _for_each(random.binomial, size, _LEFT_OUT)
            shape = (size - left_out[at]) * _EXTRA_MEAN / scale
            extra[at] = _for_each(random.poisson, _for_each(random.standard_gamma, shape) * scale)
    return [((size - left_out + extra) / size, left_out / size) for size, left_out, extra in drawn]


def _for_each(draw: Callable[..., Any], parameters: Array, *shared: float) -> Array:
    """The same numbers either way, but checking an array takes as long as drawing a few."""
    if len(parameters) > _FEW_BINS:
        return np.asarray(draw(parameters, *shared))
    return np.array([draw(each, *shared) for each in parameters.tolist()])


def sweeps_of(bins: Sequence[Bins], shares: Sequence[Array], thresholds: Array) -> Sweep:
    """Of these shares of each bin of the positives and of the negatives, round after round."""
    (positives, negatives), (of_positives, of_negatives), steps = bins, shares, len(thresholds)
    tp, fn = positives.split(of_positives * positives.mass, steps)
    fp, tn = negatives.split(of_negatives * negatives.mass, steps)
    costs = None
    if positives.cost is not None and negatives.cost is not None:
        costs = (
            positives.split(of_positives * positives.cost, steps)[1],
            negatives.split(of_negatives * negatives.cost, steps)[0],
        )
    return Sweep(np.tile(thresholds, len(of_positives)), Table(tp, fp, fn, tn), costs)
