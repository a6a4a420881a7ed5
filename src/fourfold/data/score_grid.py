"""Flooring scores to a grid, so that an engine can hand back a tally and not every score.

An engine turns the scores, groups them by the grid's `keys`, and turns back the lowest of each
group.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np

from fourfold.core.confusion import Array

# So that 0.29 is in the cell of 0.29, although 0.29 / 0.01 is just below 29.
_SLACK = 1e-9
# Beyond this many steps, a double is its own cell.
_FARTHEST = 2.0**52


class Operations(NamedTuple):
    """What an engine does to a column of doubles, besides `*`, `/`, `+`, `<` and `>=` a number."""

    abs: Callable[[Any], Any]
    floor: Callable[[Any], Any]
    where: Callable[[Any, Any, Any], Any]


_NUMPY = Operations(np.abs, np.floor, np.where)


@dataclass(frozen=True)
class ScoreGrid:
    step: float
    # -1 when a lower score is more likely positive.
    sign: int = 1
    threshold: float | None = None
    # Scores that an engine must not group with any other: the codes for a missing one.
    apart: tuple[float, ...] = ()

    @property
    def cuts(self) -> list[float]:
        """No cell straddles these: the threshold, the default one, and the ends of 0 to 1."""
        low, high = sorted((0.0, float(self.sign)))
        given = [] if self.threshold is None else [self.sign * self.threshold]
        return sorted({*given, self.sign * 0.5, low, math.nextafter(high, math.inf)})

    def oriented(self, scores: Any) -> Any:
        """So that a higher score is more likely positive. Turning twice gives the scores back."""
        return scores * self.sign

    def keys(self, oriented: Any, engine: Operations) -> list[Any]:
        """The columns on which an engine groups the turned scores."""
        # It also keeps apart the float16 or float32 that stands for the threshold.
        with np.errstate(over="ignore"):
            narrow = (float(kind(cut)) for cut in self.cuts for kind in (np.float16, np.float32))
            cuts = sorted({*self.cuts, *narrow})
        for code in map(self.oriented, self.apart):
            cuts += [code, math.nextafter(code, math.inf)]
        return self._keys(oriented, engine, cuts)

    def _keys(self, oriented: Any, engine: Operations, cuts: list[float]) -> list[Any]:
        """The number of the cell, the score if it is too far to have one, and each cut's side."""
        with np.errstate(all="ignore"):
            steps = oriented / self.step + _SLACK
        near = engine.abs(steps) < _FARTHEST
        # Spark's floor gives an integer, so it must not see an infinity.
        cell = engine.floor(engine.where(near, steps, 0.0))
        return [cell, engine.where(near, 0.0, oriented), *(oriented >= cut for cut in cuts)]

    def clear_of_limits(self, scores: Array, sides: Array) -> Array:
        """Results past a limit, moved so that the slack cannot put <5 in the cell of 5."""
        return np.asarray(scores + sides * (1000 * _SLACK * self.step))

    def nearest(self, scores: Any) -> Any:
        """The multiples of the step that are nearest, as they would be typed."""
        with np.errstate(all="ignore"):
            return np.round(np.rint(scores / self.step) * self.step, self._places)

    @property
    def _places(self) -> int:
        return -int(Decimal(repr(self.step)).as_tuple().exponent)

    def stand_ins(self, scores: Array) -> Array:
        """Few scores of the same type, which are floored alike in either direction.

        Each is the middle of its cell. One that may count as on the cell's edge stays as it is.
        """
        if scores.dtype.itemsize <= 2:  # there are few enough
            return scores
        exact, cuts = scores.astype(np.float64), np.array([-np.inf, 0, 0.5, 1, np.inf])
        with np.errstate(all="ignore"):
            start, edge = np.floor(exact / self.step) * self.step, self.nearest(exact)
            above = cuts.searchsorted(exact).clip(1, len(cuts) - 1)
            low, high = (
                np.maximum(start, cuts[above - 1]),
                np.minimum(start + self.step, cuts[above]),
            )
            middle = ((low + high) / 2).astype(scores.dtype)
            stays = (abs(exact - edge) <= 2 * _SLACK * self.step) | (exact == cuts[above])
            stays |= scores == edge.astype(scores.dtype)
            # A narrow type may have no number well inside the cell.
            stays |= ~(abs(middle - (low + high) / 2) < (high - low) / 4)
        return np.where(stays, scores, middle)

    def floored(self, scores: Array) -> Array:
        """Each score as the start of its cell, which is a threshold that alerts on all the cell."""
        found, position = np.unique(self.oriented(scores), return_inverse=True)
        keys = self._keys(found, _NUMPY, self.cuts)
        first = np.r_[True, np.any([key[1:] != key[:-1] for key in keys], axis=0)]
        lowest, cell, far, *sides = (column[first] for column in (found, *keys))
        last_cut = np.r_[-np.inf, self.cuts][np.sum(sides, axis=0)]
        with np.errstate(all="ignore"):
            start = np.maximum(np.round(cell * self.step, self._places), last_cut)
        its_cell, its_far = self._keys(start, _NUMPY, [])
        start = np.where((start <= lowest) & (its_cell == cell) & (its_far == far), start, lowest)
        return np.asarray(self.oriented(start[first.cumsum() - 1][position]) + 0.0)
