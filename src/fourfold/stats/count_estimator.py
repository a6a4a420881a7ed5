"""Estimates of the metrics that come from the four counts."""

import math
from dataclasses import replace
from functools import cached_property

import numpy as np

from fourfold.stats.cases import Cases
from fourfold.stats.cells import Cells, cell_of, central_limits
from fourfold.stats.counts import Counts, Table
from fourfold.stats.estimate import Confidence, Estimate
from fourfold.stats.metric import CountMetric, Parameters
from fourfold.stats.proportions import Limits
from fourfold.stats.registry import COUNT_METRICS


class CountEstimator:
    """Holds what the metrics of one set of predictions share: its cells and their draws."""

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
        value = metric.value(self.table, self.parameters, prevalence)
        if math.isnan(value):
            return Estimate.undefined(metric.why_undefined(self.table, prevalence))
        with np.errstate(all="ignore"):
            method, (low, high) = self._interval(metric, prevalence)
        estimate = Estimate.within(value, low, high, method, metric.bounds)
        if estimate.low == estimate.high and not self.confidence.classic:
            # Narrower than a double can tell: round outwards, since nothing counted is certain.
            low, high = np.clip(np.nextafter(value, metric.bounds), *metric.bounds)
            return replace(estimate, low=float(low), high=float(high))
        return estimate

    def _interval(self, metric: CountMetric, prevalence: float | None) -> tuple[str, Limits]:
        if prevalence is not None and metric.follows:
            method, limits = self._interval(COUNT_METRICS[metric.follows], None)
            return f"{method}_bayes", through_bayes(metric, limits, prevalence)
        formula = metric.method(self.confidence)
        if formula and prevalence is None:
            return formula.name, formula.limits(self.table, self.confidence)
        values = metric.value(self._draws, self.parameters, prevalence)
        return "dirichlet", central_limits(values, self.confidence)

    @cached_property
    def _draws(self) -> Table:
        return Table(*self.cells.draws(self.confidence))


def through_bayes(metric: CountMetric, ratio: Limits, prevalence: float) -> Limits:
    """The limits of a predictive value, from those of the likelihood ratio that it follows."""
    low, high = (limit * prevalence / (1 - prevalence) for limit in ratio)
    if COUNT_METRICS[str(metric.follows)].better == "higher":
        return 1 / (1 + 1 / low), 1 / (1 + 1 / high)
    return 1 / (1 + high), 1 / (1 + low)
