"""Estimates of the metrics that come from the four counts."""

import math
from dataclasses import replace
from functools import cached_property

import numpy as np

from fourfold.model.cases import Cases
from fourfold.model.confusion import Array, Counts, Limits, Table
from fourfold.model.estimate import Confidence, Estimate
from fourfold.model.metric import CountMetric, Parameters
from fourfold.stats.counts.cluster_sums import Clusters
from fourfold.stats.counts.draws import Cells, cell_of, central_limits
from fourfold.stats.registry import COUNT_METRICS
from fourfold.stats.scores import losses
from fourfold.stats.scores.sweep import with_own_costs
from fourfold.stats.spread import designed

# A whole case added to the right answers, then to the errors: for a proportion, Clopper-Pearson.
_EXACT = np.array([[1, 0, 0, 1], [0, 1, 1, 0]])


class CountEstimator:
    """Holds what the metrics of one set of predictions share: its cells and its clusters."""

    def __init__(self, cases: Cases, parameters: Parameters, confidence: Confidence) -> None:
        assert cases.pred is not None
        self.cases, self.parameters, self.confidence = cases, parameters, confidence
        self.cell = cell_of(cases.truth, cases.pred)
        self.cells = Cells.of(cases, self.cell)
        self.table = Table.of(*self.cells.totals)

    @property
    def counts(self) -> Counts:
        tp, fp, fn, tn = map(int if self.cases.weight is None else float, self.table)
        return Counts(tp=tp, fp=fp, fn=fn, tn=tn)

    def estimate(self, metric: CountMetric, prevalence: float | None = None) -> Estimate:
        if not metric.depends_on_prevalence:
            prevalence = None
        value = metric.value(self.table, self.priced, prevalence)
        if math.isnan(value):
            return Estimate.undefined(metric.why_undefined(self.table, prevalence))
        with np.errstate(all="ignore"):
            method, (low, high) = self._interval(metric, prevalence)
        estimate = designed(Estimate.within(value, low, high, method, metric.bounds), self.cases)
        if estimate.low == estimate.high and not self.confidence.classic:
            # Narrower than a double can tell: round outwards, since nothing counted is certain.
            low, high = np.clip(np.nextafter(value, metric.bounds), *metric.bounds)
            return replace(estimate, low=float(low), high=float(high))
        return estimate

    def _interval(self, metric: CountMetric, prevalence: float | None) -> tuple[str, Limits]:
        if metric.needs == "costs" and self.cases.cost is not None:
            parts, by_class = self._own_costs(prevalence), prevalence is not None
            return "gamma", losses.mean_with_limits(parts, self.confidence, by_class)[1:]
        inflation = self.inflation(metric, prevalence)
        if self.cases.weight is None and has_formula(metric, prevalence):
            table = self.table.scaled(1 / inflation)
            return formula_interval(metric, table, self.confidence, prevalence)
        limits: list[float] = []
        for added in _EXACT if self.confidence.exact else (0.5,):
            table = Table(*self.cells.draws(self.confidence, inflation, added))
            values = metric.value(table, self.parameters, prevalence)
            limits += central_limits(values, self.confidence)
        method = "dirichlet" if self.cases.weight is None else "gamma"
        return method, (np.min(limits), np.max(limits))

    def inflation(self, metric: CountMetric, prevalence: float | None) -> float:
        """How many cases are worth one independent case, for this metric."""
        if self.cases.cluster is None:
            return 1.0
        return float(
            self._clusters.inflation_of(metric, self.parameters, prevalence, self.confidence)
        )

    @cached_property
    def _clusters(self) -> Clusters:
        return Clusters.of(self.cases, self.cell, self.cells.totals, self.cells.squares)

    @cached_property
    def priced(self) -> Parameters:
        if self.cases.cost is None:
            return self.parameters
        _tp, fp, fn, _tn = np.bincount(self.cell, self.cases.weighted(self.cases.cost), 4)
        return with_own_costs(self.parameters, self.table, (fn, fp))

    def _own_costs(self, prevalence: float | None) -> list[losses.Losses]:
        units = self.parameters.cost_fn, self.parameters.cost_fp
        return [
            losses.cost_losses(cases, cases.pred != cases.truth, unit)
            for cases, unit in zip(self.cases.by_class(prevalence), units, strict=True)
        ]

    def own_cost_influence(self, prevalence: float | None) -> list[Array]:
        parts = self._own_costs(prevalence)
        return [
            influence for _cases, influence in losses.loss_influence(parts, losses.mean_loss(parts))
        ]


def has_formula(metric: CountMetric, prevalence: float | None) -> bool:
    """Whether its interval can be had without draws."""
    if prevalence is not None and metric.depends_on_prevalence:
        return metric.follows is not None
    return metric.default is not None


def formula_interval(
    metric: CountMetric, table: Table, confidence: Confidence, prevalence: float | None
) -> tuple[str, Limits]:
    """The method's name and its limits, for one table or an array of them."""
    if prevalence is None or metric.follows is None:
        method = metric.method(confidence)
        assert method is not None
        return method.name, method.limits(table, confidence)
    ratio = COUNT_METRICS[metric.follows]
    name, limits = formula_interval(ratio, table, confidence, None)
    low, high = (limit * prevalence / (1 - prevalence) for limit in limits)
    if ratio.better == "higher":
        return f"{name}_bayes", (1 / (1 + 1 / low), 1 / (1 + 1 / high))
    return f"{name}_bayes", (1 / (1 + high), 1 / (1 + low))
