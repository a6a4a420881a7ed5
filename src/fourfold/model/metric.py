"""What is declared about a metric."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from fourfold.model.confusion import Limits, Table, Values
from fourfold.model.estimate import Confidence

Margin = Literal["positives", "negatives", "predicted_positives", "predicted_negatives"]
Fraction = Callable[[Table], tuple[Values, Values]]


class Parameters(NamedTuple):
    """The user's priorities. A cost is the mean cost of one error of that kind."""

    beta: float = 1.0
    cost_fn: Values = 1.0
    cost_fp: Values = 1.0


class Method(NamedTuple):
    """An interval that comes from a formula on the four counts."""

    name: str
    limits: Callable[[Table, Confidence], Limits]


@dataclass(frozen=True, kw_only=True)
class Metric:
    id: str
    name: str
    meaning: str
    definition: str
    short_name: str | None = None
    aliases: tuple[str, ...] = ()
    bounds: tuple[float, float] = (0.0, 1.0)
    better: Literal["higher", "lower"] | None = "higher"
    percent: bool = True
    depends_on_prevalence: bool = False
    # The margins whose emptiness can leave it undefined, the most telling first.
    undefined_without: tuple[Margin, ...] = ()
    # What the user must supply for the metric to exist.
    needs: Literal["beta", "costs", "scores", "probabilities"] | None = None

    @property
    def difference_bounds(self) -> tuple[float, float]:
        return self.bounds[0] - self.bounds[1], self.bounds[1] - self.bounds[0]


@dataclass(frozen=True, kw_only=True)
class CountMetric(Metric):
    formula: Callable[[Table, Parameters], Values]
    fraction: Fraction | None = None
    # Without a formula for the interval, it comes from draws.
    default: Method | None = None
    classic: Method | None = None
    # At a stated prevalence it is a monotone function of this other metric.
    follows: str | None = None

    def value(
        self, table: Table, parameters: Parameters, prevalence: float | None = None
    ) -> Values:
        """NaN for 0/0 and infinity for x/0."""
        with np.errstate(all="ignore"):
            return np.clip(self.formula(table.at_prevalence(prevalence), parameters), *self.bounds)

    def method(self, confidence: Confidence) -> Method | None:
        return (self.classic or self.default) if confidence.classic else self.default

    def why_undefined(self, table: Table, prevalence: float | None = None) -> str:
        classes = () if prevalence is None else ("positives", "negatives")
        for margin in (*classes, *self.undefined_without):
            if getattr(table, margin) == 0:
                return f"no_{margin}"
        return "no_cases"
