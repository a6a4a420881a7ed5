"""A figure with its uncertainty, and the settings that shape it."""

import math
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import Self

# This near a bound, in proportion, a figure is on it: 0.1 + 0.2 is at most 0.3, as on paper.
ROUNDING = 4e-16


@dataclass(frozen=True)
class Confidence:
    """How intervals are made."""

    level: float = 0.95
    classic: bool = False
    seed: int = 0
    # For the far tails that a test among many groups needs, where score intervals are too eager.
    exact: bool = False

    @property
    def tail(self) -> float:
        return (1 - self.level) / 2

    @property
    def z(self) -> float:
        return -NormalDist().inv_cdf(self.tail)


@dataclass(frozen=True)
class Estimate:
    """A value and its two-sided interval.

    Whatever is undefined is NaN, and `reason` is a stable code that says why.
    """

    value: float
    low: float = math.nan
    high: float = math.nan
    method: str | None = None
    reason: str | None = None

    @classmethod
    def undefined(cls, reason: str) -> "Estimate":
        return cls(math.nan, reason=reason)

    @classmethod
    def within(
        cls, value: float, low: float, high: float, method: str, bounds: tuple[float, float]
    ) -> Self:
        """An estimate whose interval holds the value and stays within the metric's bounds."""
        if math.isnan(low) or math.isnan(high):
            return cls(float(value), method=method, reason="no_interval")
        low, high = max(min(low, value), bounds[0]), min(max(high, value), bounds[1])
        return cls(float(value), float(low), float(high), method)

    def __float__(self) -> float:
        return self.value

    def __format__(self, specification: str) -> str:
        return format(self.value, specification) if specification else str(self)

    def __str__(self) -> str:
        limits = self.reason or f"{self.low:.4g} to {self.high:.4g}"
        return f"{self.value:.4g} ({limits})"


@dataclass(frozen=True)
class Difference(Estimate):
    """Candidate minus baseline, with the two-sided p-value for there being no difference."""

    p: float = math.nan

    def with_p(self, p: float) -> Self:
        return replace(self, p=float(p))
