"""The search for the slices of one class in which errors are commonest. It proves nothing."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import combinations

import numpy as np

from fourfold.core.confusion import Array
from fourfold.questions.slices.features import Feature

# By the position of a feature, the mask of the codes that meet its condition.
Where = Mapping[int, Array]

_MOST_SLICES, _MOST_ROUNDS, _PAIRS_REFINED = 5, 8, 3
_FEWEST_CASES, _LEVELS_PAIRED = 4, 30
# What a bound of a range must add to the log likelihood; and what a slice must be left with, if it
# is not the first, to be worth a share of the 5%.
_FOR_A_BOUND, _PROMISING = 1.5, 1.0
# A bound or a condition is dropped unless it adds this much, or this share of the slice's strength.
# A core that is already small is narrowed only for as much.
_CLEAR, _A_FIFTH = 4.0, 0.2
_ROUNDING = 1e-12
_COARSE = np.r_[0.03, np.arange(1, 10) / 10, 0.97]
# From the totals of the losses -1, 0 and 1 to their number, their sum and their sum of squares.
_MOMENTS = np.array([[1.0, 1, 1], [-1, 0, 1], [1, 0, 1]])


def strength(sums: Array, whole: Array) -> Array:
    """About the log likelihood ratio for a higher loss in a part than in the whole, and than 0.

    Each has the number of cases, the sum of their losses and that of the squares. The variance is
    taken a third of the way to the part's, which makes the normal form right to the third order.
    """
    usual, usual_squares = np.maximum(whole[1] / whole[0], 0), whole[2] / whole[0]

    def departure(size: Array, loss: Array, squares: Array) -> Array:
        excess = loss / size - usual
        variance = (2 * usual_squares + squares / size) / 3 - (usual + excess / 3) ** 2
        return np.asarray(size * excess**2 / (2 * variance))

    with np.errstate(all="ignore"):
        rest = (all_ - own for all_, own in zip(whole, sums, strict=True))
        found = departure(*sums) + np.where(usual > 0, departure(*rest), 0)
    fits = (sums[0] >= _FEWEST_CASES) & (sums[0] <= whole[0] - _FEWEST_CASES)
    is_worse = sums[1] > (usual + _ROUNDING) * sums[0]
    return np.where(fits & is_worse & (found > 0), found, -np.inf)


def typical_penalty(features: int) -> float:
    """What a slice of two open ranges is charged, or of one where there is one feature."""
    return min(features, 2) * (math.log(features) + _FOR_A_BOUND)


def members(where: Where, codes: Sequence[Array]) -> Array:
    return np.asarray(np.logical_and.reduce([where[at].take(codes[at]) for at in where]))


@cache
def _ranges(size: int, step: int) -> tuple[Array, Array, Array]:
    """The first and last code of each range, and its number of bounds. The last code is alone."""
    lows, highs = np.r_[0, 1 : size - 1 : step], np.r_[size - 2, step - 1 : size - 2 : step]
    low, high = (each.ravel() for each in np.meshgrid(lows, highs, indexing="ij"))
    bounds = (low > 0).astype(int) + (high < size - 2)
    kept = (low <= high) & (bounds > 0)
    return np.r_[low[kept], size - 1], np.r_[high[kept], size - 1], np.r_[bounds[kept], 0]


@dataclass(frozen=True)
class _Grid:
    """A feature in a few bins, for the first look at every pair."""

    bin_of: Array
    # A row for each condition, with 1 for its bins; and what each is charged.
    conditions: Array
    penalties: Array

    @classmethod
    def of(cls, feature: Feature, sizes: Array, losses: Array) -> "_Grid":
        if feature.levels:
            # Past the levels with the most errors to spare, all share a bin that is no condition.
            excess = (losses - sizes * losses.sum() / sizes.sum()) / np.sqrt(sizes + 1)
            kept = min(feature.size, _LEVELS_PAIRED)
            bin_of = np.minimum((-excess).argsort(kind="stable").argsort(), kept)
            return cls(bin_of, np.eye(kept, kept + 1), np.full(kept, math.log(feature.size)))
        below = sizes[:-1].cumsum()
        ends = np.unique(np.r_[below.searchsorted(_COARSE * below[-1]), len(below) - 1])
        bins = np.arange(len(ends) + 1)
        low, high, bounds = _ranges(len(bins), 1)
        conditions = (low[:, None] <= bins) & (bins <= high[:, None])
        return cls(
            ends.searchsorted(np.arange(feature.size)), conditions * 1.0, _FOR_A_BOUND * bounds
        )


class Search:
    """`loss` is 1 for an error and else 0, less the baseline's. `mass` is in effective cases."""

    def __init__(self, features: Sequence[Feature], rows: Array, loss: Array, mass: Array) -> None:
        self.features, self.codes = features, [each.codes[rows] for each in features]
        self.loss, self.mass = (loss + 1).astype(np.uint16), mass
        # The cases of no slice so far.
        self.left = np.ones(len(rows), bool)

    def candidates(self) -> Iterator[Where]:
        """The strongest first. Each is sought outside those before it, and is unlike them."""
        found: list[Where] = []
        tables = self._tables(slice(None))
        for _round in range(_MOST_ROUNDS):
            if self.mass[self.left].sum() < 2 * _FEWEST_CASES:
                return
            score, where = self._best(tables)
            if score <= (_PROMISING if found else -np.inf):
                return
            inside = members(where, self.codes)
            is_new = 2 * self.mass[inside & self.left].sum() > self.mass[inside].sum()
            if is_new and not any(self._touches(where, other) for other in found):
                found.append(where)
                yield where
            if len(found) == _MOST_SLICES:
                return
            for pair, table in self._tables(np.flatnonzero(inside & self.left)).items():
                tables[pair] -= table
            self.left &= ~inside

    def core_of(self, where: Where) -> Where | None:
        """A small part of that slice that is clearly worse still, as at the end of a gradient."""
        core, inside = dict(where), np.flatnonzero(members(where, self.codes))
        rows = inside
        while True:
            whole = self._moments(rows)
            allowed = core if len(core) > 1 else range(len(self.features))
            found = {at: self._condition(at, rows, whole) for at in allowed}
            at = max(found, key=lambda at: found[at][0] - found[at][1])
            gain, penalty, chosen = found[at]
            is_small = 3 * whole[0] < self.mass[inside].sum()
            if gain - penalty <= (_CLEAR if is_small else _PROMISING):
                return core if is_small else None
            core[at] = chosen & core.get(at, True)
            rows = rows[chosen.take(self.codes[at][rows])]

    def _touches(self, where: Where, other: Where) -> bool:
        """Whether it is only the fringe of the other: the same features, and ranges that meet."""

        def meet(at: int) -> bool:
            ours, theirs = where[at], other[at]
            if self.features[at].levels or ours[-1] or theirs[-1]:
                return bool((ours & theirs).any())
            span = np.flatnonzero(ours | theirs)
            between = np.r_[~(ours | theirs)[:-1], False]
            between[: span[0]] = between[span[-1] :] = False
            sizes = self._sizes[at]
            return bool(sizes[between].sum() <= 0.05 * sizes.sum())

        return other.keys() <= where.keys() and all(map(meet, other))

    @cached_property
    def _sizes(self) -> list[Array]:
        pairs = zip(self.features, self.codes, strict=True)
        return [np.bincount(codes, self.mass, feature.size) for feature, codes in pairs]

    @cached_property
    def _grids(self) -> list[_Grid]:
        lost, pairs = self.mass * (self.loss - 1.0), zip(self.features, self.codes, strict=True)
        losses = (np.bincount(codes, lost, feature.size) for feature, codes in pairs)
        return [*map(_Grid.of, self.features, self._sizes, losses)]

    def _tables(self, rows: Array | slice) -> dict[tuple[int, int], Array]:
        """For each pair of features, the moments of the loss in each pair of their bins."""
        pairs = zip(self._grids, self.codes, strict=True)
        bins = [grid.bin_of.astype(np.uint8).take(codes[rows]) for grid, codes in pairs]
        widths = [grid.conditions.shape[1] for grid in self._grids]
        loss, mass, widest = self.loss[rows].astype(np.intp), self.mass[rows], max(widths)
        tables = {}
        for first, width in enumerate(widths[:-1]):
            start = (loss * width + bins[first]) * widest
            for second in range(first + 1, len(widths)):
                totals = np.bincount(start + bins[second], mass, 3 * width * widest)
                moments = (_MOMENTS @ totals.reshape(3, -1)).reshape(3, width, widest)
                tables[first, second] = moments[:, :, : widths[second]].copy()
        return tables

    def _best(self, tables: Mapping[tuple[int, int], Array]) -> tuple[float, Where]:
        left = np.flatnonzero(self.left)
        whole = self._moments(left)
        found: list[tuple[float, Where]] = []
        for at in range(len(self.features)):
            gain, penalty, chosen = self._condition(at, left, whole)
            found.append((gain - penalty, {at: chosen}))
        starts = []
        for first, second in combinations(range(len(self.features)), 2):
            ours, theirs = self._grids[first], self._grids[second]
            scores = strength(ours.conditions @ tables[first, second] @ theirs.conditions.T, whole)
            scores -= ours.penalties[:, None] + theirs.penalties
            row, column = divmod(int(scores.argmax()), scores.shape[1])
            masks = (
                ours.conditions[row][ours.bin_of] > 0,
                theirs.conditions[column][theirs.bin_of] > 0,
            )
            starts.append((scores[row, column], dict(zip((first, second), masks, strict=True))))
        starts.sort(key=lambda start: -start[0])
        found += [self._refined(where, whole) for _score, where in starts[:_PAIRS_REFINED]]
        score, where = max(found, key=lambda each: each[0])
        return score, self._simplified(where, whole) if score > -np.inf else where

    def _simplified(self, where: Where, whole: Array) -> Where:
        """Without what only trims a few cases that happened to be right."""

        def gain(where: Where) -> float:
            rows = np.flatnonzero(self.left & members(where, self.codes))
            return float(strength(self._moments(rows), whole))

        best = gain(where)
        least = best - min(_CLEAR + math.log(len(self.features)), _A_FIFTH * best)
        while simpler := [(gain(each), each) for each in self._simpler(where)]:
            kept, each = max(simpler, key=lambda pair: pair[0])
            if kept < least:
                break
            where = each
        return where

    def _simpler(self, where: Where) -> Iterator[Where]:
        """With one condition less, or with a range open at one more end."""
        for at, chosen in where.items():
            if len(where) > 1:
                yield {at: chosen}
            if not (self.features[at].levels or chosen[[0, -2, -1]].any()):
                above, below = chosen.cumsum() > 0, chosen[::-1].cumsum()[::-1] > 0
                yield from ({**where, at: each} for each in (np.r_[above[:-1], False], below))

    def _moments(self, rows: Array) -> Array:
        return np.asarray(_MOMENTS @ np.bincount(self.loss[rows], self.mass[rows], 3))

    def _refined(self, start: Where, whole: Array) -> tuple[float, Where]:
        """Each condition in turn is made the best there is within the other."""
        where, penalties = dict(start), {}
        for at, other in [(*start,), (*start,)[::-1], (*start,)]:
            within = np.flatnonzero(self.left & where[other].take(self.codes[other]))
            gain, penalties[at], where[at] = self._condition(at, within, whole)
        return gain - sum(penalties.values()), where

    def _condition(self, at: int, rows: Array, whole: Array) -> tuple[float, float, Array]:
        """The best on one feature among these rows: its strength, its penalty and its codes."""
        feature, codes = self.features[at], np.arange(self.features[at].size)
        place = self.loss[rows] * np.uint16(len(codes)) + self.codes[at][rows]
        sums = _MOMENTS @ np.bincount(place, self.mass[rows], 3 * len(codes)).reshape(3, -1)
        if feature.levels:
            # The best set is among the first levels by their loss, shrunk so that rare ones wait.
            excess = (sums[1] - sums[0] * max(whole[1] / whole[0], 0)) / (sums[0] + _FEWEST_CASES)
            codes = np.argsort(np.where(sums[0] > 0, -excess, np.inf), kind="stable")
            low, high = np.zeros_like(codes), np.arange(len(codes))
            # The logarithm of the number of such sets, which may not fall as they grow.
            penalties = np.maximum.accumulate(np.log((len(codes) - high) / (high + 1)).cumsum())
        else:
            low, high, bounds = _ranges(len(codes), 2)
            penalties = _FOR_A_BOUND * bounds
        running = np.c_[np.zeros(3), sums[:, codes].cumsum(axis=1)]
        gains = strength(running.take(high + 1, 1) - running.take(low, 1), whole)
        best, chosen = int((gains - penalties).argmax()), np.zeros(len(codes), bool)
        chosen[codes[low[best] : high[best] + 1]] = True
        return gains[best], penalties[best] + math.log(len(self.features)), chosen
