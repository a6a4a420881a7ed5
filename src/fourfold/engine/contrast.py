"""The differences between two classifiers on the same cases."""

from collections.abc import Collection
from dataclasses import replace

from fourfold.core.caution import Severity
from fourfold.core.finding import Conclusion, EstimateRow
from fourfold.core.metric import Metric, MetricRef
from fourfold.engine.measures import Measures
from fourfold.engine.rules import ref_of
from fourfold.engine.withholding import undermining, withheld
from fourfold.errors import InputError
from fourfold.i18n import _


class Contrast:
    def __init__(self, first: Measures, second: Measures, of_all: "Contrast | None") -> None:
        """`of_all` counts each unanswered case as an error, and then decides who wins."""
        self.first, self.second, self.of_all = first, second, of_all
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

    def finding(self, metric: Metric | MetricRef, prevalence: float | None = None) -> EstimateRow:
        ref = metric if isinstance(metric, MetricRef) else ref_of(metric, self.first.settings)
        self.require(ref.metric)
        return self._finding(ref, prevalence)

    def _finding(self, ref: MetricRef, prevalence: float | None) -> EstimateRow:
        first, second = (
            side.estimator_of(ref.metric, prevalence) for side in (self.first, self.second)
        )
        paired = (
            self.paired if first is self.first.estimator else first.design.paired(first, second)
        )
        found = EstimateRow(
            self.first.classifier,
            self.first.slice,
            prevalence,
            ref,
            paired.difference(ref, prevalence),
            self.second.classifier,
            None,
        )
        if self.first.cautions:
            found = withheld(found, self.first.cautions)
        return replace(found, conclusion=self._conclusion(found))

    def findings(self, prevalence: float | None, only: Collection[str]) -> dict[str, EstimateRow]:
        return {ref.id: self._finding(ref, prevalence) for ref in self.refs_at(prevalence, only)}

    def refs_at(self, prevalence: float | None, only: Collection[str]) -> list[MetricRef]:
        theirs = {ref.id for ref in self.second.refs_at(prevalence, only)} - {"prevalence"}
        return [ref for ref in self.first.refs_at(prevalence, only) if ref.id in theirs]

    def can_conclude(self, found: EstimateRow) -> bool:
        sides = self.first.classifier, self.second.classifier
        if any(side.rests_on_a_default(found.metric) for side in sides):
            return False
        cautions = self.first.cautions
        return not (cautions and undermining(found, cautions, Severity.NO_WINNER))

    def _conclusion(self, found: EstimateRow) -> Conclusion | None:
        """The interval decides."""
        metric, difference = found.metric, found.estimate
        if metric.better is None:
            return None
        if self.of_all:
            return self.of_all._finding(found.ref, found.prevalence).conclusion
        if not (difference.low > 0 or difference.high < 0) or not self.can_conclude(found):
            return "not_shown"
        return "better" if (difference.low > 0) == (metric.better == "higher") else "worse"
