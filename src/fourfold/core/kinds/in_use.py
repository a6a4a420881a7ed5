"""What is found of a classifier in use: over time, under a budget, and against one group."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated

from fourfold.core.classifier import Classifier
from fourfold.core.figures import Figures
from fourfold.core.metric import MetricRef
from fourfold.core.sample import Slice


@dataclass(frozen=True)
class Span:
    """A metric as it was observed in one period, or in several together."""

    first: Annotated[str, "The first of those periods."]
    last: str
    value: float


@dataclass(frozen=True, eq=False)
class Trend:
    """A metric's change from its first periods to its last."""

    classifier: Classifier
    # With --by: the group; otherwise all the cases.
    slice: Slice
    ref: MetricRef
    first: Span
    last: Span
    # Adjusted for all the trends that were tried.
    p: float
    shown: bool = False
    # Where a rise gave way to a fall, or a fall to a rise.
    turn: Span | None = None


@dataclass(frozen=True, eq=False)
class Shift:
    """A metric whose last periods differ from all the earlier ones."""

    classifier: Classifier
    slice: Slice
    ref: MetricRef
    earlier: Span
    latest: Span


@dataclass(frozen=True, eq=False)
class Swing:
    """The extremes of a metric that varies widely between periods."""

    classifier: Classifier
    ref: MetricRef
    low: Span
    high: Span


@dataclass(frozen=True, eq=False)
class Timeline:
    # Each period that has a case, whatever its groups.
    periods: tuple[Figures, ...]
    trends: tuple[Trend, ...]
    shifts: tuple[Shift, ...]
    # How many periods those were looked for in.
    followed: int
    late: tuple[str, ...]
    swing: Swing | None

    @property
    def changing(self) -> set[MetricRef]:
        return {each.ref for each in self.trends if each.shown} | {s.ref for s in self.shifts}


@dataclass(frozen=True)
class Budget:
    """A cap on the alerts of every period or group."""

    rule: str
    busiest: Mapping[str, str | None]
    most_alerts: float
    groups: int
    over: Annotated[int, "The groups that broke the rule."]
    chance_over: Annotated[float, "That a new group like these breaks it: at most, if none did."]
    recall: float | None = None
    recall_without: Annotated[float | None, "At the threshold chosen without the cap."] = None
    recall_on_average: Annotated[float | None, "Were the cap to hold only on average."] = None


@dataclass(frozen=True, eq=False)
class Reference:
    dimension: str
    level: str
    # For each group, that which it is set against.
    against: Mapping[Slice, Slice]
