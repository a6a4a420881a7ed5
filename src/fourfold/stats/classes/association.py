"""Tests of independence in many 2×2 tables at once.

A table is `hits` of `size` cases, within a whole that has `all_hits` of `total`.
"""

import math
from typing import NamedTuple

import numpy as np

from fourfold.model.confusion import Array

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
