"""Estimates of the metrics of all the classes together."""

import math
from dataclasses import replace
from functools import cached_property

import numpy as np

from fourfold.core.cases import POSITIVE, Cases
from fourfold.core.classes import FALSE_ALARM, FOUND, MISSED, ClassSample
from fourfold.core.confusion import Array
from fourfold.core.estimate import Confidence, Estimate
from fourfold.core.metric import Metric, MetricRef
from fourfold.designs.design import Design
from fourfold.designs.estimators import CountEstimator
from fourfold.stats.multiclass import Average, AverageInterval, drawn_cells


class AverageEstimator:
    """For a sample whose equal rows have been merged."""

    def __init__(self, design: Design, sample: ClassSample, confidence: Confidence) -> None:
        self.design, self.sample, self.confidence = design, sample, confidence

    @cached_property
    def answered(self) -> Cases:
        """With the right answers as the positives, so that accuracy is a share like any other."""
        right = self.sample.cases.truth == self.sample.pred
        return replace(self.sample.cases, truth=right, pred=np.full(len(right), POSITIVE, np.int8))

    def estimates(self, metrics: list[Metric]) -> list[Estimate]:
        """They share their draws, which are too large to keep."""
        draws: dict[float, Array | None] = {}
        return [self._estimate(metric, draws) for metric in metrics]

    def _estimate(self, metric: Metric, draws: dict[float, Array | None]) -> Estimate:
        if not len(self.sample.cases):
            return Estimate.undefined("no_cases")
        if not isinstance(metric, Average):
            # Whether all of a case's labels are right is known only if it has them all.
            complete = self.answered.take(np.flatnonzero(~self.sample.incomplete))
            if not len(complete):
                return Estimate.undefined("no_cases")
            share = CountEstimator(self.design, complete, self.confidence)
            return share.estimate(MetricRef(metric), None)
        found, false_alarms, missed = self.sample.sums(None)[[FOUND, FALSE_ALARM, MISSED]]
        true, said = found + missed > 0, found + false_alarms > 0
        if metric.needs_one_label and self.sample.label_sets is not None:
            return Estimate.undefined("several_labels")
        # Counted, since rounding may leave a little of a denominator that is zero.
        classes = {"kappa": (true | said).sum(), "mcc": min(true.sum(), said.sum())}
        if classes.get(metric.id, 2) < 2:
            return Estimate.undefined("one_class")
        spreading = AverageInterval(metric, self.sample)
        if math.isnan(spreading.value):
            return Estimate.undefined("no_predicted_positives" if true.any() else "no_positives")
        inflation = self._inflation(spreading)
        method, (low, high) = "joint_draws", (math.nan, math.nan)
        if not math.isnan(inflation):
            if inflation not in draws:
                draws[inflation] = drawn_cells(self.sample, self.confidence, inflation)
            method, (low, high) = spreading.limits(self.confidence, inflation, draws[inflation])
        if metric.mean_of == "precision":
            # A model must not gain by avoiding a class, whose precision could be anything.
            known = said.sum() / (true | said).sum()
            low, high = known * low, known * high + 1 - known
        estimate = Estimate.within(spreading.value, low, high, method, metric.bounds)
        return self.design.dependence.marked(estimate)

    def _inflation(self, spreading: AverageInterval) -> float:
        parts = [(self.answered, spreading.influence)]
        return self.design.spread(parts, self.confidence, by_class=True).inflation
