"""What is declared about a metric."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

import numpy as np

from fourfold.core.confusion import Limits, Table, Values
from fourfold.core.estimate import Confidence, Estimate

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
    # A test of the table, and the method that serves instead where it holds.
    unless: "tuple[Callable[[Table], Values], Method] | None" = None


@dataclass(frozen=True, kw_only=True, eq=False)
class Metric:
    # Both are set by `Declared`.
    id: str = ""
    home: type = object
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
    # Whether its overall value is a mean of the groups', with weights that come from the truth
    # alone, so that the same holds for a difference, or from the answers too.
    pooled_by: Literal["truth", "answers"] | None = None
    # Whether it is a number of cases, which is known exactly and grows with the sample.
    is_amount: bool = False
    # What the user must supply for the metric to exist.
    needs: Literal["beta", "costs", "scores", "probabilities"] | None = None
    # The parameter that is part of its id and of its name: a share, or a whole number of cases.
    at: float | None = None
    # Whether chance can only raise it, so that its interval starts at 0.
    upper_limit_only: bool = False
    # Whether two classifiers' values have one numerator, and so nearly all their error in common.
    shares_a_numerator: bool = False

    @property
    def is_on_a_curve(self) -> bool:
        """Whether its parameter is a place on the ROC or precision-recall curve."""
        return self.at is not None and self.needs == "scores"

    @property
    def difference_bounds(self) -> tuple[float, float]:
        return self.bounds[0] - self.bounds[1], self.bounds[1] - self.bounds[0]

    def has(self, relation: str) -> bool:
        """Groups differ in size, and a ratio of signed figures means nothing."""
        return not self.is_amount and (relation == "gap" or self.bounds[0] == 0)

    def applied(self, prevalence: float | None) -> float | None:
        """The prevalence, if it changes this metric."""
        return prevalence if self.depends_on_prevalence else None

    def __reduce__(self) -> tuple[Any, ...]:
        return _declared, (self.home, self.id)  # its formulas cannot be pickled


def _declared(home: type, name: str) -> Any:
    return declared_in(home)[name]


@dataclass(frozen=True, kw_only=True, eq=False)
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

    def domain(self, prevalence: float | None) -> Values:
        """For a proportion, a mark on each cell of its denominator. None at a stated prevalence."""
        if self.fraction is None or prevalence is not None:
            return None
        return self.fraction(Table(*np.eye(4)))[1] > 0

    def method(self, confidence: Confidence) -> Method | None:
        return (self.classic or self.default) if confidence.classic else self.default

    def why_undefined(self, table: Table, prevalence: float | None = None) -> str:
        classes = () if prevalence is None else ("positives", "negatives")
        for margin in (*classes, *self.undefined_without):
            if getattr(table, margin) == 0:
                return f"no_{margin}"
        return "no_cases"


class MetricRef(NamedTuple):
    """A metric with its parameters, such as F-beta with its beta."""

    metric: Metric
    parameters: Parameters = Parameters()

    @property
    def id(self) -> str:
        return self.metric.id

    @property
    def of_counts(self) -> CountMetric:
        assert isinstance(self.metric, CountMetric)
        return self.metric


class Declared:
    """A metric as an attribute of results, which editors and type checkers can then see."""

    def __init__(self, metric: Metric) -> None:
        self.metric = metric
        self.__doc__ = f"{metric.name}: {metric.definition}."

    def __set_name__(self, home: type, name: str) -> None:
        self.metric = replace(self.metric, id=name, home=home)

    def __get__(self, result: Any, _owner: type | None = None) -> Estimate:
        found: Any = self if result is None else result._attribute(self.metric.id)
        return found  # type: ignore[no-any-return]


def declared_in(home: type) -> dict[str, Any]:
    return {name: each.metric for name, each in vars(home).items() if isinstance(each, Declared)}
