"""One classifier's estimates on one set of cases, each computed when it is first asked for."""

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from fourfold.designs.from_counts import CountEstimator
from fourfold.designs.from_scores import ScoreEstimator
from fourfold.model.cases import Cases
from fourfold.model.classifier import Classifier
from fourfold.model.confusion import Array
from fourfold.model.estimate import Confidence, Estimate
from fourfold.model.findings import Curve
from fourfold.model.metric import MetricRef
from fourfold.stats.scores.discrimination import tied_share
from fourfold.stats.scores.linearised import ScoreMetric
from fourfold.stats.scores.ranking import Ranking

if TYPE_CHECKING:
    from fourfold.designs.design import Design
    from fourfold.designs.together import Together


class Estimator:
    # For a group that is computed together with the others: they, and its position.
    among: "tuple[Together, int] | None" = None

    def __init__(
        self, design: "Design", cases: Cases, classifier: Classifier, confidence: Confidence
    ) -> None:
        self.design, self.cases = design, cases
        self.classifier, self.confidence = classifier, confidence
        self._known: dict[tuple[MetricRef, float | None], Estimate] = {}

    @property
    def unknown(self) -> str | None:
        """Why its cases do not stand for all those in question, if they do not."""
        return None

    @property
    def given(self) -> tuple[Cases, Classifier]:
        """What it was made from."""
        return self.cases, self.classifier

    def at(self, confidence: Confidence) -> "Estimator":
        return self.design.estimator(*self.given, confidence)

    def at_entry(self, thresholds: Array, entry: int) -> "Estimator":
        """With the threshold of that entry of a sweep."""
        cases, classifier = self.given
        return self.design.estimator(cases, classifier.at_entry(thresholds, entry), self.confidence)

    def answering(self, answers: Array) -> CountEstimator:
        """Of the same cases, were these the answers."""
        return CountEstimator(self.design, replace(self.cases, pred=answers), self.confidence)

    @cached_property
    def from_counts(self) -> CountEstimator:
        return self.answering(self.classifier.answers())

    def exact_alerts(self) -> float | None:
        """None if they are only estimated, from weights."""
        counted = self.from_counts.table.predicted_positives
        return float(counted) if self.cases.weight is None else None

    def scored(self) -> Cases:
        """The cases with their scores, turned so that a higher one is more likely positive."""
        return replace(self.cases, score=self.classifier.turned(self.classifier.score))

    @cached_property
    def ranking(self) -> Ranking:
        return Ranking.of(self.scored())

    @property
    def tied_share(self) -> float:
        return tied_share(self.ranking)

    def averaged_curve(self, kind: str, prevalence: float | None) -> Curve | None:
        """The ROC or precision-recall curve, where the scores may not all be ranked together."""
        return None

    @cached_property
    def _ranking_of_rows(self) -> Ranking:
        return Ranking.of(self.scored(), keep_rows=True)

    def influence(self, ref: MetricRef, prevalence: float | None = None) -> list[Array]:
        """Of each positive and each negative, in the order of the cases."""
        if not isinstance(ref.metric, ScoreMetric):
            return self.from_counts.influence(ref, prevalence)
        ranking, influence = self._ranking_of_rows, np.empty(len(self.cases))
        from_scores = ScoreEstimator(self.design, ranking, self.confidence)
        found = from_scores.linearised(ref.metric, prevalence)
        for members, values in zip(ranking.sides, found.influence(), strict=True):
            influence[members.rows] = values
        return [influence[self.cases.truth], influence[~self.cases.truth]]

    def jumps(self, ref: MetricRef, prevalence: float | None) -> bool:
        """Whether ties near a metric's threshold make it move by jumps."""
        if ref.metric.at is None or not isinstance(ref.metric, ScoreMetric):
            return False
        from_scores = ScoreEstimator(self.design, self.ranking, self.confidence)
        return from_scores.linearised(ref.metric, prevalence).jumps()

    def value(self, ref: MetricRef, prevalence: float | None = None) -> float:
        """For a count metric, without the cost of its interval."""
        if isinstance(ref.metric, ScoreMetric):
            return self.estimate(ref, prevalence).value
        return self.from_counts.value(ref, prevalence)

    def estimate(self, ref: MetricRef, prevalence: float | None = None) -> Estimate:
        key = ref, ref.metric.applied(prevalence)
        if self.among and (found := self.among[0].estimates(*key)[self.among[1]]):
            return found
        if key not in self._known:
            if isinstance(ref.metric, ScoreMetric):
                from_scores = ScoreEstimator(self.design, self.ranking, self.confidence)
                self._known[key] = from_scores.estimate(ref.metric, key[1], self.classifier)
            elif ref.metric.is_amount and (alerts := self.exact_alerts()) is not None:
                self._known[key] = Estimate(alerts, alerts, alerts, "exact")
            else:
                self._known[key] = self.from_counts.estimate(*key)
        return self._known[key]
