"""A figure with its uncertainty, and the settings that shape it."""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist
from typing import Any, Self

# This near a bound, in proportion, a figure is on it: 0.1 + 0.2 is at most 0.3, as on paper.
ROUNDING = 4e-16
# Why published rates have no limits.
NO_COUNTS = "no_counts"


class CautionCode(str):
    """The `reason` of a figure that a caution withholds, as opposed to one that is undefined."""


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

    @cached_property
    def z(self) -> float:
        return -NormalDist().inv_cdf(self.tail)


def _on_values(operation: Callable[[Any, Any], Any]) -> Callable[["Estimate", Any], Any]:
    return lambda self, other: operation(
        self.value, other.value if isinstance(other, Estimate) else other
    )


def _reflected(operation: Callable[[Any, Any], Any]) -> Callable[["Estimate", Any], Any]:
    return lambda self, other: operation(other, self.value)


@dataclass(frozen=True, eq=False)
class Estimate:
    """A value and its two-sided interval.

    Whatever is undefined is NaN, and `reason` is a stable code that says why. It compares, rounds
    and does arithmetic as its value; but two estimates are equal only if their limits are too.

    >>> recall = Estimate(0.95, 0.91, 0.97)
    >>> recall > 0.9, round(1 - recall, 2)
    (True, 0.05)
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

    @property
    def is_withheld(self) -> bool:
        """Whether a caution made its value or its limits null. `reason` is that caution's code."""
        return isinstance(self.reason, CautionCode)

    def __float__(self) -> float:
        return self.value

    __lt__, __le__ = _on_values(operator.lt), _on_values(operator.le)
    __gt__, __ge__ = _on_values(operator.gt), _on_values(operator.ge)
    __add__, __radd__ = _on_values(operator.add), _reflected(operator.add)
    __sub__, __rsub__ = _on_values(operator.sub), _reflected(operator.sub)
    __mul__, __rmul__ = _on_values(operator.mul), _reflected(operator.mul)
    __truediv__, __rtruediv__ = _on_values(operator.truediv), _reflected(operator.truediv)
    __floordiv__, __rfloordiv__ = _on_values(operator.floordiv), _reflected(operator.floordiv)
    __mod__, __rmod__ = _on_values(operator.mod), _reflected(operator.mod)
    __pow__, __rpow__ = _on_values(operator.pow), _reflected(operator.pow)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Estimate):
            return self.value == other
        return type(other) is type(self) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash(tuple(vars(self).values()))

    def __neg__(self) -> float:
        return -self.value

    def __pos__(self) -> float:
        return self.value

    def __abs__(self) -> float:
        return abs(self.value)

    def __int__(self) -> int:
        return int(self.value)

    def __trunc__(self) -> int:
        return int(self.value)

    def __round__(self, places: int | None = None) -> Any:
        return round(self.value, places)

    def __format__(self, specification: str) -> str:
        return format(self.value, specification) if specification else str(self)

    def __str__(self) -> str:
        limits = self.reason or f"{self.low:.4g} to {self.high:.4g}"
        return f"{self.value:.4g} ({limits})"


@dataclass(frozen=True, eq=False)
class Difference(Estimate):
    """One classifier's figure less another's, with the two-sided p-value for no difference."""

    p: float = math.nan

    def with_p(self, p: float) -> Self:
        return type(self)(self.value, self.low, self.high, self.method, self.reason, float(p))


@dataclass(frozen=True, eq=False)
class OperatingPoint(Estimate):
    """A metric such as `recall@fpr=1%`, with its `threshold` and the rates seen there.

    The interval is for the metric, whose true threshold is unknown, and not for this threshold.
    """

    threshold: float = math.nan
    recall: float = math.nan
    false_positive_rate: float = math.nan
    precision: float = math.nan
