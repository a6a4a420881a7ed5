"""Estimates of the metrics that come from the four counts."""

import math
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, cast

import numpy as np

from fourfold.model.cases import Cases
from fourfold.model.confusion import Array, Counts, Limits, Table
from fourfold.model.estimate import Confidence, Estimate
from fourfold.model.metric import MetricRef
from fourfold.stats.counts.cluster_sums import ClusterSums
from fourfold.stats.counts.draws import Cells, Drawable, cell_of, central_limits
from fourfold.stats.counts.formulas import formula_interval, has_formula
from fourfold.stats.scores import losses
from fourfold.stats.scores.sweep import with_own_costs

if TYPE_CHECKING:
    from fourfold.designs.design import Design

# A whole case added to the right answers, then to the errors: for a proportion, Clopper-Pearson.
_EXACT = np.array([[1, 0, 0, 1], [0, 1, 1, 0]])

# Of the total: what a cell is moved by, to see how a formula follows.
_STEP = 1e-8


class CountEstimator:
    """Holds what the metrics of one set of answers share: its cells and its clusters."""

    def __init__(self, design: "Design", cases: Cases, confidence: Confidence) -> None:
        assert cases.pred is not None
        self.design, self.cases, self.confidence = design, cases, confidence
        self.answers, self.cell = cases.pred, cell_of(cases.truth, cases.pred)
        self.cells: Drawable = design.weighting.cells(cases, self.cell, 4)
        self.table = Table.of(*self.cells.totals)

    @property
    def counts(self) -> Counts:
        tp, fp, fn, tn = map(self.design.weighting.amount, self.table)
        return Counts(tp=tp, fp=fp, fn=fn, tn=tn)

    def has_own_costs(self, ref: MetricRef) -> bool:
        return ref.metric.needs == "costs" and self.cases.cost is not None

    def value(self, ref: MetricRef, prevalence: float | None) -> float:
        parameters = ref.parameters
        if self.has_own_costs(ref):
            _tp, fp, fn, _tn = np.bincount(self.cell, self.cases.weighted(self.cases.cost), 4)
            parameters = with_own_costs(parameters, self.table, (fn, fp))
        return float(ref.of_counts.value(self.table, parameters, prevalence))

    def estimate(self, ref: MetricRef, prevalence: float | None) -> Estimate:
        metric, value = ref.of_counts, self.value(ref, prevalence)
        if math.isnan(value):
            return Estimate.undefined(metric.why_undefined(self.table, prevalence))
        with np.errstate(all="ignore"):
            method, (low, high) = self._interval(ref, prevalence)
        estimate = Estimate.within(value, low, high, method, metric.bounds)
        if estimate.low == estimate.high and not self.confidence.classic:
            # Narrower than a double can tell: round outwards, since nothing counted is certain.
            low, high = np.clip(np.nextafter(value, metric.bounds), *metric.bounds)
            estimate = replace(estimate, low=float(low), high=float(high))
        return self.design.dependence.marked(estimate)

    def _interval(self, ref: MetricRef, prevalence: float | None) -> tuple[str, Limits]:
        metric, confidence = ref.of_counts, self.confidence
        if self.has_own_costs(ref):
            parts = self._own_costs(ref, prevalence)
            mean = losses.mean_loss(parts)
            influence = losses.loss_influence(parts, mean)
            spread = self.design.spread(influence, confidence, by_class=prevalence is not None)
            return "gamma", losses.loss_limits(parts, mean, spread, confidence)
        inflation = self.inflation(ref, prevalence)
        if self.design.has_formulas and has_formula(metric, prevalence):
            table = self.table.scaled(1 / inflation)
            return formula_interval(metric, table, confidence, prevalence)
        limits: list[float] = []
        for added in _EXACT if confidence.exact else (0.5,):
            table = Table(*self.cells.draws(confidence, inflation, added))
            limits += central_limits(metric.value(table, ref.parameters, prevalence), confidence)
        return self.design.weighting.draws, (np.min(limits), np.max(limits))

    def inflation(self, ref: MetricRef, prevalence: float | None) -> float:
        """How many cases are worth one independent case, for this metric."""
        sums = self._sums
        shown = 1.0 if sums is None else float(sums.inflation_of(ref, prevalence, self.confidence))
        return shown * self.design.inflation

    @cached_property
    def _sums(self) -> ClusterSums | None:
        return self.design.dependence.sums(self.cases, self.cell, cast(Cells, self.cells))

    def _own_costs(self, ref: MetricRef, prevalence: float | None) -> list[losses.Losses]:
        units = ref.parameters.cost_fn, ref.parameters.cost_fp
        return [
            losses.cost_losses(cases, cases.pred != cases.truth, unit)
            for cases, unit in zip(self.cases.by_class(prevalence), units, strict=True)
        ]

    def influence(self, ref: MetricRef, prevalence: float | None) -> list[Array]:
        if self.has_own_costs(ref):
            parts = self._own_costs(ref, prevalence)
            return [u for _cases, u in losses.loss_influence(parts, losses.mean_loss(parts))]
        if (fraction := ref.of_counts.fraction) and prevalence is None:
            hits, trials = fraction(Table(*np.eye(4)))
            of_cells = (hits - self.value(ref, None) * trials) / fraction(self.table)[1]
        else:
            table = self.table.at_prevalence(prevalence)
            step = _STEP * table.total
            nudged = Table(*(np.array(table)[:, None] + step * np.eye(4, 5)))
            values = ref.of_counts.value(nudged, ref.parameters, prevalence)
            of_cells = (values[:4] - values[4]) / step
        return [of_cells[self.cell[rows]] for rows in (self.cases.truth, ~self.cases.truth)]
