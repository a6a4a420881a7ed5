"""The fourfold table."""

from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
# A NumPy scalar or array: one formula serves a table, every threshold and every draw.
Values = Any
Limits = tuple[Values, Values]


@dataclass(frozen=True, kw_only=True)
class Counts:
    """True and false positives and negatives. With weights, each is a sum of weights.

    >>> Counts(tp=1, fp=2, fn=3, tn=4) + Counts(tp=1, fp=0, fn=0, tn=1)
    Counts(tp=2, fp=2, fn=3, tn=5)
    """

    tp: float
    fp: float
    fn: float
    tn: float

    @property
    def total(self) -> float:
        return self.tp + self.fp + self.fn + self.tn

    def __add__(self, other: "Counts") -> "Counts":
        if not isinstance(other, Counts):
            return NotImplemented
        return Counts(**{cell: n + getattr(other, cell) for cell, n in asdict(self).items()})

    def __radd__(self, other: int) -> "Counts":
        return self if other == 0 else NotImplemented  # so that sum() works


class Table(NamedTuple):
    """The four cells as floats or arrays of floats, with their margins."""

    tp: Values
    fp: Values
    fn: Values
    tn: Values

    @classmethod
    def of(cls, tp: Values, fp: Values, fn: Values, tn: Values) -> "Table":
        return cls(*(np.asarray(cell, dtype=np.float64)[()] for cell in (tp, fp, fn, tn)))

    @property
    def positives(self) -> Values:
        return self.tp + self.fn

    @property
    def negatives(self) -> Values:
        return self.fp + self.tn

    @property
    def predicted_positives(self) -> Values:
        return self.tp + self.fp

    @property
    def predicted_negatives(self) -> Values:
        return self.fn + self.tn

    @property
    def total(self) -> Values:
        return self.positives + self.negatives

    def scaled(self, factor: Values) -> "Table":
        return Table(*(cell * factor for cell in self))

    def at_prevalence(self, prevalence: float | None) -> "Table":
        """The shares that the same recall and specificity give in another population."""
        if prevalence is None:
            return self
        positives, negatives = self.positives, self.negatives
        with np.errstate(all="ignore"):
            return Table(
                self.tp / positives * prevalence,
                self.fp / negatives * (1 - prevalence),
                self.fn / positives * prevalence,
                self.tn / negatives * (1 - prevalence),
            )
