"""What a metric from scores must give for any design to find its interval."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from fourfold.core.confusion import Array, Limits
from fourfold.core.estimate import Confidence
from fourfold.core.metric import Metric
from fourfold.stats.sorted_scores import SortedScores
from fourfold.stats.variance import Variance


class Point(NamedTuple):
    """A place on the ROC and precision-recall curves."""

    threshold: float
    recall: float
    false_positive_rate: float
    precision: float


@dataclass(frozen=True, eq=False)
class Linearised:
    """A value, each case's influence on it class by class, and how that gives its limits."""

    value: float
    influence: Callable[[], Sequence[Array]]
    method: str
    limits: Callable[[Variance], Limits]
    # A quicker way to the variance, for when each row is one independent case.
    plain_variance: Callable[[], float] | None = None
    # For a fitted coefficient: its variance if the model is true and the cases are independent.
    model_variance: float = 0.0
    # The influence of a case that the fit would find wholly surprising, which few samples hold.
    surprise: float = 0.0
    # Where one threshold gives the value.
    point: Point | None = None
    # Whether it moves by jumps, of which no influence tells.
    jumps: Callable[[], bool] = lambda: False


@dataclass(frozen=True, kw_only=True, eq=False)
class ScoreMetric(Metric):
    linearise: Callable[[SortedScores, Confidence], Linearised]
    # How far down and up its value could move, were the tied scores put in some order.
    hidden_by_ties: Callable[[SortedScores, float], Limits] | None = None
    # Whether the difference of two is near enough to normal for DeLong's interval.
    symmetric: bool = False
