"""The differences between two classifiers on the same cases."""

from collections.abc import Collection, Sequence

from fourfold.analysis.measures import Measures
from fourfold.analysis.rules import ref_of
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.model.estimate import Estimate
from fourfold.model.finding import Caution, Conclusion, Finding, Reach
from fourfold.model.metric import Metric, MetricRef


class Contrast:
    def __init__(self, first: Measures, second: Measures, doubts: Sequence[Caution]) -> None:
        self.first, self.second, self.doubts = first, second, doubts
        self.paired = first.estimator.design.paired(first.estimator, second.estimator)

    def applies(self, metric: Metric) -> bool:
        """Whether both sides have it, and can differ in it."""
        return (
            metric.id != "prevalence" and self.first.applies(metric) and self.second.applies(metric)
        )

    def metrics_at(self, prevalence: float | None) -> list[Metric]:
        return list(filter(self.applies, self.first.metrics_at(prevalence)))

    def require(self, metric: Metric) -> None:
        self.first.require(metric)
        if not self.applies(metric):
            raise InputError(
                _(
                    "There is no difference in {metric}: the baseline lacks it. "
                    "See --baseline-score and --baseline-threshold."
                ),
                "unavailable_metric",
                "baseline_score" if self.second.classifier.has_answers else "baseline_threshold",
                metric=metric.id,
            )

    def finding(self, metric: Metric | MetricRef, prevalence: float | None = None) -> Finding:
        ref = metric if isinstance(metric, MetricRef) else ref_of(metric, self.first.settings)
        self.require(ref.metric)
        return self._finding(ref, prevalence)

    def _finding(self, ref: MetricRef, prevalence: float | None) -> Finding:
        difference = self.paired.difference(ref, prevalence)
        return Finding(
            self.first.classifier,
            self.first.slice,
            prevalence,
            ref,
            difference,
            self.second.classifier,
            self._conclusion(ref.metric, difference),
        )

    def findings(self, prevalence: float | None, only: Collection[str]) -> dict[str, Finding]:
        return {ref.id: self._finding(ref, prevalence) for ref in self.refs_at(prevalence, only)}

    def refs_at(self, prevalence: float | None, only: Collection[str]) -> list[MetricRef]:
        theirs = {ref.id for ref in self.second.refs_at(prevalence, only)} - {"prevalence"}
        return [ref for ref in self.first.refs_at(prevalence, only) if ref.id in theirs]

    def _conclusion(self, metric: Metric, difference: Estimate) -> Conclusion | None:
        """The interval decides."""
        if metric.better is None:
            return None
        doubted = any(doubt.reaches(Reach.NO_WINNER, metric) for doubt in self.doubts)
        if doubted or not (difference.low > 0 or difference.high < 0):
            return "not_shown"
        return "better" if (difference.low > 0) == (metric.better == "higher") else "worse"
