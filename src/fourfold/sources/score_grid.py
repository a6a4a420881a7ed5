"""Flooring scores to a grid, so that an engine can hand back a tally and not every score.

An engine groups by `cell` and `side`, and gives the lowest score of each group. Scores are turned
first, so that a higher one is more likely positive.
"""

import math
from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from fourfold.model.confusion import Array

# So that 0.29 is in the cell of 0.29, although 0.29 / 0.01 is just below 29.
SLACK = 1e-9
# Beyond this many steps, a double is its own cell.
FARTHEST = 2.0**52


@dataclass(frozen=True)
class ScoreGrid:
    step: float
    # -1 when a lower score is more likely positive.
    sign: int = 1
    threshold: float | None = None

    @property
    def cuts(self) -> list[float]:
        """No cell straddles these: the threshold, the default one, and the ends of 0 to 1."""
        low, high = sorted((0.0, float(self.sign)))
        given = [] if self.threshold is None else [self.sign * self.threshold]
        return sorted({*given, self.sign * 0.5, low, math.nextafter(high, math.inf)})

    @property
    def engine_cuts(self) -> list[float]:
        """An engine also keeps apart the float32 that stands for the threshold."""
        with np.errstate(over="ignore"):
            return sorted({*self.cuts, *map(float, np.array(self.cuts, np.float32))})

    def _cell(self, turned: Array) -> Array:
        with np.errstate(all="ignore"):
            steps = turned / self.step + SLACK
        return np.where(np.abs(steps) < FARTHEST, np.floor(steps), np.nan)

    def floored(self, scores: Array) -> Array:
        """Each score as the start of its cell, which is a threshold that alerts on all the cell."""
        found, position = np.unique(self.sign * scores, return_inverse=True)
        cell, side = self._cell(found), np.searchsorted(self.cuts, found, "right")
        first = np.concatenate([[True], (cell[1:] != cell[:-1]) | (side[1:] != side[:-1])])
        lowest, cell, side = found[first], cell[first], side[first]
        places = -int(Decimal(repr(self.step)).as_tuple().exponent)
        with np.errstate(all="ignore"):
            start = np.maximum(np.round(cell * self.step, places), np.r_[-np.inf, self.cuts][side])
        start = np.where((start <= lowest) & (self._cell(start) == cell), start, lowest)
        return np.asarray(self.sign * start[first.cumsum() - 1][position] + 0.0)
