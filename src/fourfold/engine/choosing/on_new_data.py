"""The measures at a chosen threshold, corrected for the optimism of the choice."""

import math
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from fourfold.core.confusion import Table
from fourfold.core.estimate import Estimate
from fourfold.core.figures import Figures
from fourfold.core.finding import EstimateRow
from fourfold.core.metric import CountMetric, Metric, MetricRef
from fourfold.designs.estimators import CountEstimator
from fourfold.engine.measures import Measures
from fourfold.engine.withholding import withheld
from fourfold.stats.bootstrap import Optimism
from fourfold.stats.draws import Cells
from fourfold.stats.registry import METRICS
from fourfold.stats.sorted_scores import with_own_costs
from fourfold.stats.two_phase import Strata

METHOD = "out_of_bag"


def is_corrected(metric: Metric) -> bool:
    """Whether it is a rate or a ratio that depends on the threshold."""
    return isinstance(metric, CountMetric) and not metric.is_amount and metric.id != "prevalence"


@dataclass(frozen=True, eq=False)
class OnNewData:
    measures: Measures
    optimism: Optimism
    _known: dict[object, Estimate] = field(default_factory=dict)

    def finding(self, apparent: EstimateRow) -> EstimateRow:
        """What is undefined or withheld on these cases is so on new data too."""
        if not is_corrected(apparent.metric) or math.isnan(apparent.value):
            return apparent
        ref, prevalence = key = apparent.ref, apparent.metric.applied(apparent.prevalence)
        if key not in self._known:
            self._known[key] = self._estimate(ref, prevalence, apparent.estimate)
        return withheld(replace(apparent, estimate=self._known[key]), self.measures.cautions)

    def figures(self, apparent: Figures, expected: Callable[[EstimateRow], EstimateRow]) -> Figures:
        """With shares in place of counts, and each finding as `expected` gives it."""
        side = apparent.first
        corrected = replace(
            side,
            metrics={name: expected(each) for name, each in side.metrics.items()},
            counts=None,
            total_cost=None,
            shares=self.table if side.counts and self.optimism.is_known else None,
        )
        stated = tuple(self.figures(each, expected) for each in apparent.at_prevalence)
        return replace(apparent, performances=(corrected,), at_prevalence=stated)

    @property
    def counted(self) -> CountEstimator:
        return self.measures.estimator.from_counts

    @property
    def table(self) -> Table:
        return self._corrected[0].table

    @property
    def more_alerts(self) -> float:
        """Than on these cases, among as many new ones."""
        if not self.optimism.is_known:
            return 0.0
        more = self.table.predicted_positives - self.counted.table.predicted_positives
        # In a partly labelled sample the table is an estimate, and the alerts are not.
        every = self.measures.estimator_of(METRICS["alerts"], None).from_counts.table
        return float(np.clip(more, -every.predicted_positives, every.predicted_negatives))

    def _estimate(self, ref: MetricRef, prevalence: float | None, apparent: Estimate) -> Estimate:
        """The value of the corrected table, with the design's own interval.

        Its better limit comes from a table that is corrected less, since the correction is itself
        uncertain.
        """
        if not self.optimism.is_known:
            return Estimate.undefined("too_few_cases")
        counting = self.measures.estimator_of(ref.metric, prevalence)
        if counting is not self.measures.estimator:
            more = self.more_alerts / counting.from_counts.table.total
            return shifted(apparent, float(np.clip(apparent.value + more, 0, 1)), ref)
        if self.counted.has_own_costs(ref):
            return shifted(apparent, self._own_costs(ref, prevalence), ref)
        most, least = (each.estimate(ref, prevalence) for each in self._corrected)
        if math.isnan(most.low):
            return replace(most, method=most.method and METHOD)
        low, high = np.fmin(most.low, least.low), np.fmax(most.high, least.high)
        return Estimate.within(most.value, low, high, METHOD, ref.metric.bounds)

    @cached_property
    def _corrected(self) -> list[CountEstimator]:
        both = self.optimism, self.optimism.least(self.counted.table)
        return [_with_more_errors(self.counted, each) for each in both]

    def _own_costs(self, ref: MetricRef, prevalence: float | None) -> float:
        cases = self.counted.cases
        costs = np.bincount(self.counted.cell, cases.weighted(cases.cost), 4)
        _tp, fp, fn, _tn = self.optimism.corrected(costs)
        priced = with_own_costs(ref.parameters, self.table, (fn, fp))
        return float(ref.of_counts.value(self.table, priced, prevalence))


def shifted(apparent: Estimate, value: float, ref: MetricRef) -> Estimate:
    """That value, in the ordinary interval with one limit moved as far as the value was."""
    if math.isnan(apparent.low):
        return replace(apparent, value=value, method=METHOD)
    move = value - apparent.value if math.isfinite(apparent.value) else 0.0
    low, high = apparent.low + min(move, 0), apparent.high + max(move, 0)
    return Estimate.within(value, low, high, METHOD, ref.metric.bounds)


def _with_more_errors(counted: CountEstimator, optimism: Optimism) -> CountEstimator:
    """Its cells are corrected. What its clusters show stays that of the cases as they are."""
    if optimism == Optimism():
        return counted
    moved, cells = copy(counted), counted.cells
    moved.inflation = counted.inflation  # type: ignore[method-assign]
    if isinstance(cells, Strata):
        seen = optimism.corrected(cells.seen)
        moved.cells = Strata(cells.sizes, seen, cells.possible | (seen > 0))
    else:
        assert isinstance(cells, Cells)
        totals, squares = optimism.corrected(np.array([cells.totals, cells.squares]))
        moved.cells = replace(cells, totals=totals, squares=squares)
    moved.table = Table.of(*moved.cells.totals)
    return moved
