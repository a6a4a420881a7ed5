"""The four cells at some thresholds, and how far chance can move a rate that is made of them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fourfold.model.confusion import Array, Limits, Values
from fourfold.stats.scores.ranking import Ranking, Side
from fourfold.stats.scores.sweep import Sweep

# Rows of the cells, which are tp, fp, fn and tn.
_CLASSES = ([0, 2], [1, 3])


class Rate(NamedTuple):
    """The share of some cells, among those and the rest."""

    part: list[int]
    rest: list[int]

    def of(self, cells: Array | tuple[Values, ...]) -> Array:
        part, rest = (sum(cells[row] for row in rows) for rows in self)
        with np.errstate(all="ignore"):
            return np.asarray(np.divide(part, part + rest))


RECALL, SPECIFICITY, PRECISION = Rate([0], [2]), Rate([3], [1]), Rate([0], [1])
ALERT_RATE = Rate([0, 1], [2, 3])


@dataclass(frozen=True, eq=False)
class Cuts:
    """A row for each cell, and a column for each threshold."""

    cells: Array
    # What one independent case adds to each cell.
    units: Array
    # Whether the classes' shares are stated, and so owe nothing to chance.
    by_class: bool

    @classmethod
    def of(cls, ranking: Ranking, sweep: Sweep) -> "Cuts":
        cells, sampled = np.array(sweep.table, np.float64), ranking.sampled or ranking
        scale = np.tile(
            [a.total / b.total for a, b in zip(ranking.sides, sampled.sides, strict=True)], 2
        )
        units = np.ones(cells.shape)
        if sampled.positives.cases.weight is not None:
            units = _units(sampled, sweep.thresholds)
        return cls(cells, units * scale[:, None], ranking.sampled is not None)

    def between(self, alerts: Array) -> "Cuts":
        """At these amounts of alerts, a tie being cut in proportion."""
        known = self.cells[:2].sum(axis=0)
        cells, units = (
            np.array([np.interp(alerts, known, row) for row in rows])
            for rows in (self.cells, self.units)
        )
        return replace(self, cells=cells, units=units)

    def inflated(self, factor: float) -> "Cuts":
        return replace(self, units=self.units * factor)

    @cached_property
    def _smoothed(self) -> Array:
        """An empty cell is not known to be empty."""
        return np.asarray(self.cells + self.units)

    def gradient(self, rate: Rate, by_class: bool) -> Array:
        """The change in a rate for one more unit of weight in each cell."""
        cells = self._smoothed
        share, moves = rate.of(cells), np.zeros(cells.shape)
        moves[rate.part], moves[rate.rest] = 1 - share, -share
        moves /= cells[rate.part + rate.rest].sum(axis=0)
        for rows in _CLASSES if by_class else ():
            moves[rows] -= (moves[rows] * cells[rows]).sum(axis=0) / cells[rows].sum(axis=0)
        return moves

    def _covariance(self, first: Array, second: Array) -> Array:
        return np.asarray(np.einsum("ij,ij,ij,ij->j", first, second, self._smoothed, self.units))

    def correlation(self, first: Rate, second: Rate) -> Array:
        a, b = (self.gradient(rate, self.by_class) for rate in (first, second))
        scale = np.sqrt(self._covariance(a, a) * self._covariance(b, b))
        return np.asarray(np.clip(self._covariance(a, b) / scale, -1, 1))

    def _as_counts(self, rate: Rate) -> tuple[Array, Array, Array]:
        """The successes and trials that would tell as much, and the rate's odds over theirs."""
        cells, gain = self._smoothed, np.ones(1)
        squares = cells * self.units
        part, rest = (squares[rows].sum(axis=0) / cells[rows].sum(axis=0) for rows in rate)
        if self.by_class:
            free, fixed = self.gradient(rate, False), self.gradient(rate, True)
            gain = self._covariance(free, free) / self._covariance(fixed, fixed)
        hits = gain * self.cells[rate.part].sum(axis=0) / part
        return hits, hits + gain * self.cells[rate.rest].sum(axis=0) / rest, part / rest

    def excess(self, rate: Rate, bound: float) -> Limits:
        """By how many standard errors a rate is above a bound, less and plus half a case."""
        hits, trials, odds = self._as_counts(rate)
        share = bound / (bound + (1 - bound) * odds)
        above, error = hits - trials * share, np.sqrt(trials * share * (1 - share))
        with np.errstate(all="ignore"):
            return (above - 0.5) / error, (above + 0.5) / error

    def moved(self, rate: Rate, z: Array, corrected: bool) -> Array:
        """Wilson's limit, `z` standard errors up or down; `corrected` for continuity or not."""
        hits, trials, odds = self._as_counts(rate)
        hits = np.clip(hits + corrected * np.sign(z) / 2, 0, trials)
        with np.errstate(all="ignore"):
            reach = z * np.sqrt(hits * (1 - hits / trials) + z**2 / 4)
            share = np.clip((hits + z**2 / 2 + reach) / (trials + z**2), 0, 1)
        share = np.where((hits == 0) & (z <= 0), 0, share)  # exactly, whatever the rounding
        return np.asarray(share * odds / (share * odds + 1 - share))


def _units(ranking: Ranking, thresholds: Array) -> Array:
    """Kish's weight of each cell, with an unseen case as heavy as any on its side of the cut."""
    above, below = np.maximum(*(_heaviest(side, thresholds) for side in ranking.sides))
    largest, units = max(above.max(), below.max()), np.empty((4, len(thresholds)))
    for side, rows in zip(ranking.sides, _CLASSES, strict=True):
        rank = np.searchsorted(side.scores, thresholds)
        for row, total, heaviest in zip(
            rows, (side.from_, side.below), (above, below), strict=True
        ):
            unseen = np.where(heaviest > 0, heaviest, largest)
            units[row] = (total(rank, side.cases.weight) + unseen**2) / (total(rank) + unseen)
    return units


def _heaviest(side: Side, thresholds: Array) -> Array:
    """The largest weight from each threshold up, and below it."""
    weight, rank = np.asarray(side.cases.weight), np.searchsorted(side.scores, thresholds)
    above = np.maximum.accumulate(np.r_[0, weight[::-1]])[::-1]
    return np.array([above[rank], np.maximum.accumulate(np.r_[0, weight])[rank]])
