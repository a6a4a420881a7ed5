"""The three shares of alerts that a true rate comes from, each under its own design."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fourfold.core.estimate import Confidence, Estimate
from fourfold.core.metric import MetricRef
from fourfold.designs.estimators import Estimator
from fourfold.engine.study import Analysis
from fourfold.stats.prevalence import Bounded
from fourfold.stats.proportions import clopper_pearson, jeffreys
from fourfold.stats.registry import METRICS


@dataclass(frozen=True, eq=False)
class AlertShare:
    """A proportion of one estimator's table, at any level of confidence."""

    estimator: Estimator
    metric: str

    @cached_property
    def fraction(self) -> tuple[float, float]:
        fraction = MetricRef(METRICS[self.metric]).of_counts.fraction
        assert fraction
        return fraction(self.estimator.from_counts.table)

    @cached_property
    def _known(self) -> dict[Confidence, Estimate]:
        return {}

    def estimate(self, confidence: Confidence) -> Estimate:
        """Kept, since every group asks the validation for the same ones."""
        if confidence not in self._known:
            self._known[confidence] = self._estimate(confidence)
        return self._known[confidence]

    def _estimate(self, confidence: Confidence) -> Estimate:
        own, (hits, trials) = self.estimator, self.fraction
        if not (own.design.is_plain and trials):
            return own.at(confidence).estimate(MetricRef(METRICS[self.metric]))
        limits = clopper_pearson if confidence.classic else jeffreys
        low, high = limits(hits, trials, confidence)
        return Estimate.within(hits / trials, low, high, limits.__name__, (0, 1))

    def bounded(self, confidence: Confidence, times: float = 1) -> Bounded:
        """With `times`, as it would be in a sample that many times larger."""
        found = self.estimate(confidence)
        value, low, high = found.value, found.low, found.high
        if times == 1:
            return Bounded(value, low, high)
        if self.estimator.design.is_plain:
            hits, trials = self.fraction
            return Bounded(value, *jeffreys(hits * times, trials * times, confidence))
        return Bounded(value, *(value + (end - value) / times**0.5 for end in (low, high)))


@dataclass(frozen=True, eq=False)
class Validation:
    analysis: Analysis

    def __reduce__(self) -> tuple[type, tuple[Analysis]]:
        return Validation, (self.analysis,)  # without what was computed

    @property
    def estimator(self) -> Estimator:
        return self.analysis.sides[0].estimator

    @cached_property
    def recall(self) -> AlertShare:
        return AlertShare(self.estimator, "recall")

    @cached_property
    def false_alarms(self) -> AlertShare:
        return AlertShare(self.estimator, "false_positive_rate")

    @cached_property
    def correlation(self) -> float:
        """A cluster that has both classes may push its recall and its false alarms up together.

        Where labels were chosen by verdict the two move apart, so 0 is on the safe side.
        """
        whole, design = self.estimator, self.analysis.design
        if whole.cases.cluster is None:
            return 0.0
        classes = (np.flatnonzero(rows) for rows in (whole.cases.truth, ~whole.cases.truth))
        positives, negatives = (
            design.estimator(whole.cases.take(rows), whole.classifier.take(rows), whole.confidence)
            for rows in classes
        )
        ref = MetricRef(METRICS["alert_rate"])
        return max(design.dependence.correlation(positives, negatives, ref), 0.0)

    def specificity(self, confidence: Confidence) -> Estimate:
        return AlertShare(self.estimator, "specificity").estimate(confidence)
