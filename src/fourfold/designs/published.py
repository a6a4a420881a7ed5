"""Rates that were published without the counts behind them, so that nothing has an interval."""

import math
from dataclasses import dataclass, field

from fourfold.core.cases import Cases
from fourfold.core.classifier import Classifier
from fourfold.core.estimate import NO_COUNTS, Confidence, Estimate
from fourfold.core.figures import SampleSize
from fourfold.core.findings import Note
from fourfold.core.metric import MetricRef
from fourfold.designs.design import Design
from fourfold.designs.estimators import Estimator
from fourfold.designs.independent import EqualWeights
from fourfold.designs.weighted import SamplingWeights

# As many digits as a division leaves right, so that 99% comes back as 0.99.
_DIGITS = 14


@dataclass(frozen=True)
class Published(Design):
    """Its four cases are the four cells, each weighing its share of the population."""

    weighting: EqualWeights = field(default_factory=SamplingWeights)

    def estimator(self, cases: Cases, classifier: Classifier, confidence: Confidence) -> Estimator:
        return _ValuesAlone(self, cases, classifier, confidence)

    def describe(self, size: SampleSize) -> tuple[Note, ...]:
        return ()


class _ValuesAlone(Estimator):
    def estimate(self, ref: MetricRef, prevalence: float | None = None) -> Estimate:
        prevalence = ref.metric.applied(prevalence)
        if math.isnan(value := self.from_counts.value(ref, prevalence)):
            return Estimate.undefined(
                ref.of_counts.why_undefined(self.from_counts.table, prevalence)
            )
        return Estimate(float(f"{value:.{_DIGITS}g}"), reason=NO_COUNTS)
