"""The smoothed calibration curve, and its mean distance from the diagonal.

The smoother is Cleveland's (1979) lowess with no robust step, as in Harrell's `val.prob`. It is
fitted to narrow bins of the risks, so that its cost hardly grows with the number of cases.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fourfold.core.confusion import Array
from fourfold.stats.sorted_scores import SortedScores

# The share of the cases that each local line is fitted to.
SPAN = 2 / 3
# Of the range: where the bins start, and where lines are fitted. Each is used on several scales.
_STEPS, _SHARES = np.linspace(0, 1, 250), np.linspace(0, 1, 25)
# Risks that spread over less than this share of their window give a mean, and no line. R takes it
# of the whole range, which would flatten the curve where rare risks crowd.
_FLAT = 1e-3
_RAREST = 1e-12


@dataclass(frozen=True, eq=False)
class Lowess:
    # For each bin that holds a case: its mean risk; and by class, its rows and their mass.
    risks: Array
    rows: Array
    masses: Array

    @classmethod
    def of(cls, ranking: SortedScores) -> "Lowess":
        edges = _edges(ranking)
        rows, masses, sums = np.zeros((3, 2, len(edges)))
        for at, side in enumerate(ranking.sides):
            starts, mass = side.scores.searchsorted(edges), side.cases.mass
            rows[at] = np.diff(starts, append=len(side.cases))
            filled = rows[at] > 0
            sums[at, filled] = np.add.reduceat(side.cases.weighted(side.scores), starts[filled])
            masses[at, filled] = (
                rows[at, filled] if mass is None else np.add.reduceat(mass, starts[filled])
            )
        kept = rows.any(axis=0)
        mass = np.maximum(masses.sum(axis=0), np.finfo(float).tiny)
        risks = np.maximum.accumulate(np.maximum(sums.sum(axis=0) / mass, edges)[kept])
        return cls(risks, rows[:, kept].astype(np.intp), masses[:, kept])

    @cached_property
    def shares(self) -> Array:
        """Of all the cases, in each bin."""
        return np.asarray(self.masses.sum(axis=0) / self.masses.sum())

    @cached_property
    def nodes(self) -> Array:
        """The risks at which a line is fitted. Between them the curve is interpolated."""
        risks = self.risks
        if len(risks) <= 3 * len(_SHARES):
            return np.unique(risks)
        even = risks.searchsorted(risks[0] + _SHARES * (risks[-1] - risks[0]) * (1 - 1e-9))
        crowded = self.shares.cumsum().searchsorted(_SHARES * (1 - 1e-9))
        by_bin = (_SHARES * len(risks)).astype(np.intp)
        return np.unique(risks[np.r_[even, crowded, by_bin].clip(0, len(risks) - 1)])

    @cached_property
    def weights(self) -> Array:
        """For each node: what a positive of unit mass in each bin adds to the curve there."""
        risks, nodes, shares = self.risks, self.nodes[:, None], self.shares
        passed = shares.cumsum()
        ends = passed.searchsorted(passed - shares + SPAN * (1 - 1e-9))
        ends = ends[ends < len(risks)]
        apart = risks - nodes
        reach = np.maximum(-apart[:, : len(ends)], apart[:, ends]).min(axis=1, keepdims=True)
        near = np.minimum(np.abs(apart) / np.maximum(reach, _RAREST), 1)
        near = 1 - near * near * near
        near *= near * near
        near /= (near @ shares)[:, None]
        centre = ((near * apart) @ shares)[:, None]
        apart -= centre
        spread = ((near * apart * apart) @ shares)[:, None]
        slopes = spread > (_FLAT * reach) ** 2 + _RAREST**2
        tilt = np.divide(centre, spread, out=np.zeros(spread.shape), where=slopes)
        return np.asarray(near * (1 - tilt * apart) / self.masses.sum())

    @cached_property
    def at_nodes(self) -> Array:
        return np.asarray(np.clip(self.weights @ self.masses[0], 0, 1))

    @cached_property
    def fitted(self) -> Array:
        """The curve at each bin."""
        return np.interp(self.risks, self.nodes, self.at_nodes)

    @property
    def residuals(self) -> Array:
        """By class and bin."""
        return np.array([1 - self.fitted, -self.fitted])

    def of_rows(self, by_bin: Array) -> list[Array]:
        """From values by class and bin, to those of each class's rows."""
        return [values.repeat(rows) for values, rows in zip(by_bin, self.rows, strict=True)]


def _edges(ranking: SortedScores) -> Array:
    """The lowest risk of each bin: in even steps of the risk, and of its log odds."""
    filled = [side.scores for side in ranking.sides if len(side.scores)]
    low, high = min(each[0] for each in filled), max(each[-1] for each in filled)
    ends = np.clip([low, high], _RAREST, 1 - _RAREST)
    first, last = np.log(ends / (1 - ends))
    by_odds = 1 / (1 + np.exp(-first - _STEPS[1:-1] * (last - first)))
    return np.unique(np.r_[low + _STEPS * (high - low), by_odds].clip(low, high))
