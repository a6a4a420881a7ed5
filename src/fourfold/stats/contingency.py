"""Tests of independence and of homogeneity in tables of counts."""

import math
from typing import NamedTuple

import numpy as np

from fourfold.core.confusion import Array


def g_statistic(cells: Array, corrected: bool = False) -> float:
    """The likelihood-ratio statistic; if `corrected`, with Yates's correction for continuity."""
    expected = np.outer(cells.sum(axis=1), cells.sum(axis=0)) / cells.sum()
    if corrected:
        cells = cells - np.clip(cells - expected, -0.5, 0.5)
    filled = cells > 0
    return max(float(2 * cells[filled] @ np.log(cells[filled] / expected[filled])), 0.0)


def independence_p(cells: Array, design_effect: float = 1.0) -> float:
    """The two-sided p-value, which is near Fisher's and has no slow import."""
    return math.erfc(math.sqrt(g_statistic(cells / design_effect, corrected=True) / 2))


# Tests of independence in many 2×2 tables at once.
# A table is `hits` of `size` cases, within a whole that has `all_hits` of `total`.

# Below this, the sum of the hits is too far from normal (after Mantel and Fleiss, 1980).
_LEAST_VARIANCE = 2.0


class Tables(NamedTuple):
    hits: Array
    size: Array
    all_hits: Array
    total: Array

    def take(self, tables: Array) -> "Tables":
        return Tables(*(column[tables] for column in self))

    def over(self, design_effect: float) -> "Tables":
        """With as many independent cases as these are worth."""
        return Tables(*(column / design_effect for column in self))

    @property
    def margins(self) -> Array:
        return np.array(
            [self.size, self.total - self.size, self.all_hits, self.total - self.all_hits]
        )

    @property
    def shares(self) -> tuple[Array, Array]:
        """Of hits among these cases, and among the rest. NaN where there is no case."""
        with np.errstate(all="ignore"):
            return self.hits / self.size, (self.all_hits - self.hits) / (self.total - self.size)

    def p_values(self) -> Array:
        """Two-sided, from the likelihood ratio with Yates's correction, which is near Fisher's."""
        margins = self.margins
        with np.errstate(all="ignore"):
            expected = margins[[0, 0, 1, 1]] * margins[[2, 3, 2, 3]] / self.total
            excess = np.maximum(np.abs(gap := self.hits - expected[0]) - 0.5, 0) * np.sign(gap)
            moved = np.outer([1, -1, -1, 1], excess)
            statistic = np.nansum((expected + moved) * np.log1p(moved / expected), axis=0)
        return np.array([*map(math.erfc, np.sqrt(np.maximum(statistic, 0)).tolist())])

    def common_ratio(self) -> float:
        """Mantel and Haenszel's ratio of the two shares, the larger over the smaller."""
        own = self.take(self.total > 0)
        terms = own.hits * (own.total - own.size), (own.all_hits - own.hits) * own.size
        smaller, larger = sorted(float(np.sum(each / own.total)) for each in terms)
        return larger / smaller if smaller else math.inf

    def common_p(self) -> float:
        """Cochran, Mantel and Haenszel's two-sided p-value; 1 if the cases are too few for it."""
        own = self.take(self.total > 1)
        variance = np.sum(own.margins.prod(axis=0) / own.total**2 / (own.total - 1))
        if variance < _LEAST_VARIANCE:
            return 1.0
        excess = abs(np.sum(own.hits - own.size * own.all_hits / own.total)) - 0.5
        return math.erfc(max(excess, 0) / math.sqrt(2 * variance))


# In standard deviations. Below this, a table of counts is spared the import of SciPy.
_USUAL = 2.5


def one_rate_p(hits: Array, trials: Array, group: Array) -> float:
    """The p-value of Pearson's statistic for one rate in each group, or 1 if it is far from small.

    Small expected counts give it a longer tail than chi-square's. So it is set against the
    chi-square that has its own first three cumulants.
    """
    found, total = (np.bincount(group, column)[group] for column in (hits, trials))
    telling = (trials > 0) & (trials < total) & (found > 0) & (found < total)
    if not telling.any():
        return 1.0
    n, rate, group = trials[telling], found[telling] / total[telling], group[telling]
    free, rarity = 1 - 1 / np.bincount(group)[group], 1 / (rate * (1 - rate))
    gaps, weights = abs(hits[telling] - n * rate), rarity / n * (1 - 1 / total[telling])
    # Yates's half case, for the farthest row alone: one miss in a tiny row must not decide.
    farthest = np.argmax(gaps**2 * weights)
    gaps[farthest] = max(gaps[farthest] - 0.5, 0)
    statistic = gaps**2 @ weights
    variance = free @ (2 + np.maximum(rarity - 6, 0) / n)
    skew = (22 * rarity - 112) / n + (rarity**2 - 30 * rarity + 120) / n**2
    degrees = 8 * variance**3 / (free @ (8 + np.maximum(skew, 0))) ** 2
    excess = (statistic - free.sum()) / np.sqrt(variance)
    if excess < _USUAL:
        return 1.0
    from scipy.special import chdtrc

    return float(chdtrc(degrees, degrees + excess * np.sqrt(2 * degrees)))
