"""The cells of a table. Each keeps its number, and reads as text in the current language."""

from dataclasses import dataclass

from fourfold.model.estimate import Estimate
from fourfold.model.metric import Metric
from fourfold.report import notation


@dataclass(frozen=True)
class Count:
    """A number of cases, or a sum of weights, with a note to set below it."""

    value: float
    note: str = ""

    def __str__(self) -> str:
        return notation.count(self.value) + (f"\n{self.note}" if self.note else "")


@dataclass(frozen=True)
class OutOf:
    part: float
    whole: float

    def __str__(self) -> str:
        return f"{notation.count(self.part)}/{notation.count(self.whole)}"


@dataclass(frozen=True)
class StatedShare:
    value: float

    def __str__(self) -> str:
        return notation.stated(self.value)


@dataclass(frozen=True)
class PValue:
    value: float

    def __str__(self) -> str:
        return notation.p_value(self.value)


@dataclass(frozen=True)
class Value:
    """An estimate's value, which rounding keeps on its side of each of `apart_from`."""

    metric: Metric
    estimate: Estimate
    apart_from: tuple[float, ...] = ()

    def __str__(self) -> str:
        return notation.value_of(self.metric, self.estimate, self.apart_from)


def without_limits(estimate: Estimate) -> Estimate:
    """For a value that stands alone, and so needs no more places to tell them apart."""
    return Estimate(estimate.value, reason=estimate.reason)


@dataclass(frozen=True)
class Interval:
    metric: Metric
    estimate: Estimate
    apart_from: tuple[float, ...] = ()
    unit: bool = True
    # Of a note below the table.
    mark: str = ""

    def __str__(self) -> str:
        return notation.interval(self.metric, self.estimate, self.apart_from, self.unit) + self.mark


@dataclass(frozen=True)
class ValueAndInterval:
    metric: Metric
    estimate: Estimate
    separator: str = " "

    def __str__(self) -> str:
        limits = notation.interval(self.metric, self.estimate, unit=False)
        value = notation.value_of(self.metric, self.estimate)
        return f"{value}{self.separator}({limits})" if limits else value


Cell = str | Count | OutOf | StatedShare | PValue | Value | Interval | ValueAndInterval
