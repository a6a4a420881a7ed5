"""Bootstrap samples of scored cases, and the optimism of a threshold, measured out of bag."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from fourfold.core.confusion import Array, Table
from fourfold.stats.sorted_scores import Side, SortedScores, Sweep

# Bootstrap samples of scored cases, and the cases that each leaves out.
# The cases are first summed into a few thousand bins, so a round's cost does not grow with them.

_MOST_THRESHOLDS, _QUANTILES, _IN_A_TAIL, _NEIGHBOURS = 3000, 400, 60, 50
_FEW_BINS = 8
# A case is drawn a Poisson(1) number of times. If it is drawn at all, its further draws have:
_LEFT_OUT = math.exp(-1)
_EXTRA_MEAN = 1 / (1 - _LEFT_OUT) - 1
_EXTRA_VARIANCE = (1 + _EXTRA_MEAN) * (1 - _EXTRA_MEAN)


def coarse_steps(ranking: SortedScores, sweep: Sweep, chosen: int) -> Array:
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


# Resamples show about two thirds of the optimism of a threshold, because they only reweigh the
# scores that are there. The factor comes from simulation (benchmarks/coverage/threshold.py).
_FACTOR = 1.5
# For the better limit of an interval: the part of the correction that applies, and the most that
# it may add to the errors that were seen. A class with no error may truly have next to none.
_SURE_PART, _MOST_ADDED = 1 / 3, 0.25


@dataclass(frozen=True)
class Optimism:
    """The shares of the true positives, and of the true negatives, that are right by selection."""

    positives: float = 0.0
    negatives: float = 0.0

    @classmethod
    def of(cls, chosen: Table, picked: Table, chosen_out: Table, picked_out: Table) -> "Optimism":
        """From the errors that each round's pick makes out of bag, beyond those on all the cases.

        `chosen` and `picked` are the tables of all the cases, at the chosen threshold and at each
        round's pick; the others are those of the cases that each round left out. The same excess
        at the chosen threshold has a mean of 0, and is subtracted to remove noise.
        """
        shares = []
        for margin, wrong, right in (("positives", "fn", "tp"), ("negatives", "fp", "tn")):
            size, correct = getattr(chosen, margin), getattr(chosen, right)
            left_out = getattr(picked_out, margin)
            if not (correct > 0 and left_out.sum() > 0):
                # A lone case or cluster cannot both choose a threshold and test it.
                shares.append(math.nan if correct > 0 else 0.0)
                continue
            on_all = (getattr(picked, wrong) - getattr(chosen, wrong)) * left_out / size
            excess = getattr(picked_out, wrong) - getattr(chosen_out, wrong) - on_all
            errors = _FACTOR * size * excess.sum() / left_out.sum()
            shares.append(float(np.clip(errors / correct, 0, 1)))
        return cls(*shares)

    @property
    def is_known(self) -> bool:
        return not math.isnan(self.positives + self.negatives)

    def least(self, table: Table) -> "Optimism":
        """The smaller correction that gives the better limit of an interval."""
        classes = (self.positives, table.fn, table.tp), (self.negatives, table.fp, table.tn)
        return Optimism(
            *(
                float(min(share * _SURE_PART, _MOST_ADDED * wrong / right)) if right > 0 else 0.0
                for share, wrong, right in classes
            )
        )

    def corrected(self, cells: Array) -> Array:
        """With those shares counted as errors. The last axis is tp, fp, fn and tn."""
        moves = np.diag([1 - self.positives, 1, 1, 1 - self.negatives])
        moves[0, 2], moves[3, 1] = self.positives, self.negatives
        return np.asarray(cells @ moves)
