"""What is found of a classifier in use: over time, under a budget, and against one group."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated

from fourfold.model.classifier import Classifier
from fourfold.model.figures import Figures
from fourfold.model.metric import MetricRef
from fourfold.model.sample import Slice


@dataclass(frozen=True, eq=False)
class Trend:
    """A straight line through a metric's periods, from the first to the last."""

    classifier: Classifier
    # With --by: the group; otherwise all the cases.
    slice: Slice
    ref: MetricRef
    first: float
    last: float
    # Adjusted for all the trends that were tried.
    p: float
    shown: bool


@dataclass(frozen=True, eq=False)
class Timeline:
    # Each period that has a case, whatever its groups.
    periods: tuple[Figures, ...]
    trends: tuple[Trend, ...]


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
