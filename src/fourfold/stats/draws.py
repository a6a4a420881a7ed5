"""Cases summed by truth and prediction, and plausible populations drawn from those sums."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Protocol

import numpy as np

from fourfold.core.cases import Cases
from fourfold.core.confusion import Array, Limits, Table, Values
from fourfold.core.estimate import Confidence
from fourfold.stats.counting import count_codes
from fourfold.stats.gammas import gamma_draws, remembered_draws, shared_draws
from fourfold.stats.threads import in_parallel, once

_DRAWS, _MOST_DRAWS, _DRAWS_IN_A_TAIL = 20_000, 2_000_000, 100
_MANY_TABLES = 40


def cell_of(truth: Array, pred: Array) -> Array:
    """0 to 3 for tp, fp, fn and tn."""
    cell: Array = 2 * (pred == 0).astype(np.int8) + ~truth
    return cell


class DrawnTable(Table):
    """A table of draws, whose margins are summed once for all the metrics that use them."""

    @classmethod
    def at(cls, prevalence: float | None, *cells: Values) -> "DrawnTable":
        return cls(*Table(*cells).at_prevalence(prevalence))

    @once
    def positives(self) -> Values:
        return super().positives

    @once
    def negatives(self) -> Values:
        return super().negatives

    @once
    def predicted_positives(self) -> Values:
        return super().predicted_positives

    @once
    def predicted_negatives(self) -> Values:
        return super().predicted_negatives

    @once
    def total(self) -> Values:
        return super().total


class Drawable(Protocol):
    @property
    def totals(self) -> Array: ...

    @property
    def signature(self) -> Array:
        """All that its draws depend on, in one row."""

    def reordered(self, cells: Array) -> "Drawable": ...

    def draws(self, confidence: Confidence, inflation: float, added: Values = 0.5, /) -> Array: ...


@dataclass(frozen=True, eq=False)
class Cells:
    """For each cell: the sum of its weights, of their squares, and the weight of an unseen case.

    Even cells hold positives and odd ones negatives; each pair shares its predictions.
    """

    totals: Array
    squares: Array
    unseen: Array

    @classmethod
    def of(cls, cases: Cases, cell: Array, size: int) -> "Cells":
        """As if every case had a weight of 1."""
        mass = cases.mass
        counted = count_codes(cell, size) if mass is None else np.bincount(cell, mass, size)
        totals = np.asarray(counted, np.float64)
        return cls(totals, totals, np.ones(size))

    @property
    def signature(self) -> Array:
        return np.concatenate([self.unseen, self.squares, self.totals])

    def in_tables(self, cells: int) -> "Cells":
        """Of several tables of so many cells, end to end: with a column for each table."""
        sums = self.totals, self.squares, self.unseen
        return Cells(*(each.reshape(-1, cells).T for each in sums))

    def of_table(self, at: int) -> "Cells":
        return Cells(self.totals[:, at], self.squares[:, at], self.unseen[:, at])

    def reordered(self, cells: Array) -> "Cells":
        return Cells(self.totals[cells], self.squares[cells], self.unseen[cells])

    def gammas(self, inflation: float, added: Values = 0.5) -> tuple[Array, Array]:
        """The shape and the scale of each cell.

        A cell is a gamma with the mean and variance of its sum, plus `added` unseen cases.
        Unweighted cells thus follow Dirichlet(counts + 1/2), up to their scale. With `inflation`,
        they vary as they would in a sample that many times smaller.
        """
        mean = self.totals + inflation * self.unseen * added
        variance = inflation * (self.squares + inflation * self.unseen**2 * added)
        scale = np.divide(variance, mean, out=np.ones_like(mean), where=mean > 0)
        return mean / scale, scale

    def draws(
        self, confidence: Confidence, inflation: float = 1.0, added: Values = 0.5, among: int = 1
    ) -> Array:
        """Seeded draws of those gammas, one row for each cell. They are `among` so many tables."""
        shapes, scales = self.gammas(inflation, added)
        size = number_of_draws(confidence)
        draw = shared_draws if among >= _MANY_TABLES else remembered_draws
        draw = draw if size == _DRAWS else gamma_draws
        gammas = _gammas if among == 1 else _gammas.__wrapped__
        return gammas(tuple(shapes), tuple(scales), size, confidence.seed, draw)


def number_of_draws(confidence: Confidence) -> int:
    return min(max(_DRAWS, round(_DRAWS_IN_A_TAIL / confidence.tail)), _MOST_DRAWS)


@lru_cache(maxsize=3)  # the metrics of a table share its draws
def _gammas(
    shapes: tuple[float, ...],
    scales: tuple[float, ...],
    size: int,
    seed: int,
    draw: Callable[..., Array],
) -> Array:
    draws = np.empty((len(shapes), size))

    def of_a_cell(cell: int) -> None:
        # Too few clusters leave the shape undefined, and NaN would miss the cache every time.
        unscaled = np.nan if np.isnan(shapes[cell]) else draw(cell, shapes[cell], size, seed)
        np.multiply(unscaled, scales[cell], out=draws[cell])

    in_parallel(of_a_cell, range(len(shapes)), draws.size)
    return draws


def central_limits(draws: Values, confidence: Confidence) -> Limits:
    """The quantiles that leave a tail on each side. Infinite draws count; undefined ones do not."""
    defined = draws[~np.isnan(draws)] if np.isnan(draws).any() else draws.copy()
    if not len(defined):
        return np.nan, np.nan
    low, high = limits_of_rows(defined[None], confidence)[0]
    return low, high


def limits_of_rows(draws: Array, confidence: Confidence) -> Array:
    """The same for each row, which it reorders. Threads gain little on steps of a single row."""
    outside = int(confidence.tail * draws.shape[1])
    # Asked for both ranks at once, NumPy is no quicker than a sort.
    draws.partition(outside)
    low, higher = draws[:, outside].copy(), draws[:, min(outside, draws.shape[1] - 1 - outside) :]
    higher.partition(-1 - outside)
    if np.isnan(higher[:, -1 - outside :]).any():  # undefined draws go last
        return np.array([central_limits(row, confidence) for row in draws])
    return np.column_stack([low, higher[:, -1 - outside]])
