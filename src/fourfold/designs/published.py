"""Rates that were published without the counts behind them, so that nothing has an interval."""

import math

from fourfold.core.estimate import NO_COUNTS, Estimate
from fourfold.core.metric import MetricRef
from fourfold.core.results import Note
from fourfold.core.table import SampleSize
from fourfold.designs.design import Design
from fourfold.designs.estimators import Estimator
from fourfold.designs.independent import NoAggregation
from fourfold.designs.weighted import SamplingWeights

# As many digits as a division leaves right, so that 99% comes back as 0.99.
_DIGITS = 14


class _ValuesAlone(Estimator):
    def estimate(self, ref: MetricRef, prevalence: float | None = None) -> Estimate:
        prevalence = ref.metric.applied(prevalence)
        if math.isnan(value := self.from_counts.value(ref, prevalence)):
            return Estimate.undefined(
                ref.of_counts.why_undefined(self.from_counts.table, prevalence)
            )
        return Estimate(float(f"{value:.{_DIGITS}g}"), reason=NO_COUNTS)


class _Shares(SamplingWeights):
    def describe(self, size: SampleSize) -> list[Note]:
        return []


class _RatesAlone(NoAggregation):
    estimator = _ValuesAlone


# Its four cases are the four cells, each weighing its share of the population.
PUBLISHED = Design(_Shares(), aggregation=_RatesAlone())
