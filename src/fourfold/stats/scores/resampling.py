"""Bootstrap samples of scored cases, and the cases that each leaves out.

The cases are first summed into a few thousand cells, so a round's cost does not grow with them.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from fourfold.model.confusion import Array, Table
from fourfold.stats.scores.ranking import Ranking, Side
from fourfold.stats.scores.sweep import Sweep

_MOST_THRESHOLDS, _QUANTILES, _IN_A_TAIL, _NEIGHBOURS = 3000, 400, 60, 50
_ROWS_KEPT_APART = 5000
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
class _Cells:
    """One class: each cell's first alerting entry, its size, and its sums of weights and costs."""

    step: Array
    size: Array
    mass: Array
    cost: Array | None
    cluster: Array | None

    @classmethod
    def of(cls, side: Side, thresholds: Array) -> "_Cells":
        cases = side.cases
        step = len(thresholds) - np.searchsorted(thresholds[:0:-1], side.scores, "right")
        keys = [step] if cases.cluster is None else [step, cases.cluster]
        if cases.cluster is None:
            # Cases in a cell are resampled as if alike, so their amounts must be about equal.
            amounts = [column for column in (cases.weight, cases.cost) if column is not None]
            many = len(cases) > _ROWS_KEPT_APART
            keys += [np.frexp(column)[1] if many else column for column in amounts]
        cell = np.zeros(len(cases), np.int64)
        for key in keys:
            levels, level = np.unique(key, return_inverse=True)
            cell = cell * len(levels) + level
        _found, first, cell = np.unique(cell, return_index=True, return_inverse=True)
        mass = np.ones(len(cases)) if cases.mass is None else cases.mass
        return cls(
            step[first],
            np.bincount(cell, cases.count).astype(np.int64),
            np.bincount(cell, mass),
            None if cases.cost is None else np.bincount(cell, mass * cases.cost),
            None if cases.cluster is None else cases.cluster[first],
        )

    def shares(self, random: np.random.Generator, drawn: Array | None) -> tuple[Array, Array]:
        """How much of each cell is in the bag, and how much is left out."""
        if drawn is not None:
            times = drawn[self.cluster]
            return times, times == 0
        left_out = random.binomial(self.size, _LEFT_OUT)
        kept = self.size - left_out
        # The sum of the further draws, as the negative binomial with their mean and variance.
        scale = _EXTRA_VARIANCE / _EXTRA_MEAN - 1
        extra = random.poisson(random.gamma(kept * _EXTRA_MEAN / scale, scale))
        return (kept + extra) / self.size, left_out / self.size

    def split(self, amounts: Array, steps: int) -> tuple[Array, Array]:
        """At each entry, the amount that alerts and the amount that does not."""
        by_step = np.bincount(self.step, amounts, steps + 1).astype(np.float64)
        return by_step[:-1].cumsum(), by_step[:0:-1].cumsum()[::-1]


def resamples(
    ranking: Ranking, thresholds: Array, rounds: int, seed: int
) -> Iterator[tuple[Sweep, Sweep]]:
    """For each round, the sweep of the bag and that of the rest. Clusters are drawn whole."""
    random, steps = np.random.default_rng(seed), len(thresholds)
    positives, negatives = (_Cells.of(side, thresholds) for side in ranking.sides)
    clusters = None
    if positives.cluster is not None and negatives.cluster is not None:
        clusters = np.union1d(positives.cluster, negatives.cluster)

    def sweep(of_positives: Array, of_negatives: Array) -> Sweep:
        tp, fn = positives.split(of_positives * positives.mass, steps)
        fp, tn = negatives.split(of_negatives * negatives.mass, steps)
        costs = None
        if positives.cost is not None and negatives.cost is not None:
            costs = (
                positives.split(of_positives * positives.cost, steps)[1],
                negatives.split(of_negatives * negatives.cost, steps)[0],
            )
        return Sweep(thresholds, Table(tp, fp, fn, tn), costs)

    for _ in range(rounds):
        drawn = None
        if clusters is not None:
            drawn = np.bincount(random.choice(clusters, len(clusters)), minlength=clusters[-1] + 1)
        bag, rest = zip(
            positives.shares(random, drawn), negatives.shares(random, drawn), strict=True
        )
        yield sweep(*bag), sweep(*rest)
