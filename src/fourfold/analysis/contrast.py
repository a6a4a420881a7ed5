"""The metrics of a candidate and a baseline on the same cases, and their differences."""

import math
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from fourfold.analysis.document import estimate_dict
from fourfold.analysis.measures import Measures
from fourfold.analysis.rules import Rule
from fourfold.analysis.scoring import Scoring
from fourfold.analysis.settings import Settings
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.model.cases import Cases
from fourfold.model.estimate import Difference, Estimate
from fourfold.model.metric import CountMetric, Metric
from fourfold.stats.paired.influences import Influenced, linearised_difference
from fourfold.stats.paired.joint_cells import PairedCounts
from fourfold.stats.registry import METRICS
from fourfold.stats.score_estimator import ScoreEstimator
from fourfold.stats.scores.ranking import Ranking

# Figures that are equal on paper can differ by this much.
_ROUNDING = 5e-16


def baseline_side(cases: Cases) -> Cases:
    return replace(cases, pred=cases.baseline, score=cases.baseline_score)


def conclusion(metric: Metric, difference: Estimate) -> str:
    """The interval decides."""
    if not (difference.low > 0 or difference.high < 0):
        return "not_shown"
    return "better" if (difference.low > 0) == (metric.better == "higher") else "worse"


class Contrast:
    def __init__(self, cases: Cases, settings: Settings, scorings: tuple[Scoring, Scoring]) -> None:
        self.cases, self.settings, self.scorings = cases, settings, scorings
        self.candidate = Measures(cases, settings, scorings[0])
        self.baseline = Measures(baseline_side(cases), settings, scorings[1])
        self.has_counts = self.candidate.has_counts and self.baseline.has_counts
        self._known: dict[tuple[str, float | None], Difference] = {}

    def with_settings(self, settings: Settings) -> "Contrast":
        return Contrast(self.cases, settings, self.scorings)

    def with_cases(self, cases: Cases) -> "Contrast":
        return Contrast(cases, self.settings, self.scorings)

    def metrics_at(self, prevalence: float | None) -> list[Metric]:
        """Those that both sides have, and in which they can differ."""
        shared = filter(self.baseline.applies, self.candidate.metrics_at(prevalence))
        return [metric for metric in shared if metric.id != "prevalence"]

    def require(self, metric: Metric) -> None:
        self.candidate.require(metric)
        if metric.id == "prevalence" or not self.baseline.applies(metric):
            raise InputError(
                _(
                    "There is no difference in {metric}: the baseline lacks it. "
                    "See --baseline-score and --baseline-threshold."
                ),
                metric=metric.id,
            )

    def difference(self, metric: Metric, prevalence: float | None = None) -> Difference:
        key = metric.id, prevalence if metric.depends_on_prevalence else None
        if key not in self._known:
            self.require(metric)
            self._known[key] = self._difference(metric, key[1])
        return self._known[key]

    def _difference(self, metric: Metric, prevalence: float | None) -> Difference:
        first, second = (m.estimate(metric, prevalence) for m in (self.candidate, self.baseline))
        value = first.value - second.value
        if math.isnan(value):
            undefined = [side.reason for side in (first, second) if math.isnan(side.value)]
            return Difference(value, reason=next(iter(undefined), "both_infinite"))
        if abs(value) < _ROUNDING * max(abs(first.value), metric.bounds[0] < 0):
            value = 0.0
        own_costs = metric.needs == "costs" and self.cases.cost is not None
        if isinstance(metric, CountMetric) and not own_costs:
            return self.paired.difference(metric, value, prevalence)
        if math.isinf(value):
            return Difference(value, value, value, first.method)  # as for the infinite side itself
        with np.errstate(all="ignore"):
            sides = self._influenced(0, metric, prevalence), self._influenced(1, metric, prevalence)
            confidence = self.settings.confidence
            return linearised_difference(metric, sides, self.cases, prevalence, confidence)

    def _influenced(self, side: int, metric: Metric, prevalence: float | None) -> Influenced:
        """The influences are in the order of the cases, so that the two sides' line up."""
        measures = (self.candidate, self.baseline)[side]
        estimate = measures.estimate(metric, prevalence)
        if isinstance(metric, CountMetric):
            return estimate, measures.from_counts.own_cost_influence(prevalence)
        ranking = self._rankings[side]
        found = ScoreEstimator(ranking, self.settings.confidence).linearised(metric, prevalence)
        influence = np.empty(len(self.cases))
        for members, values in zip(ranking.sides, found.influence(), strict=True):
            influence[members.rows] = values
        return estimate, (influence[self.cases.truth], influence[~self.cases.truth])

    @cached_property
    def _rankings(self) -> list[Ranking]:
        sides = self.candidate, self.baseline
        return [Ranking.of(side.scoring.oriented(side.cases), keep_rows=True) for side in sides]

    @cached_property
    def paired(self) -> PairedCounts:
        cases = replace(self.candidate.decided, baseline=self.baseline.decided.pred)
        return PairedCounts(cases, self.settings.parameters, self.settings.confidence)

    def for_rule(self, rule: Rule, prevalence: float | None) -> Estimate:
        if rule.on_difference:
            return self.difference(METRICS[rule.metric], prevalence)
        return self.candidate.for_rule(rule, prevalence)

    def more_cases(self, rule: Rule, prevalence: float | None) -> dict[str, int] | None:
        return None if rule.on_difference else self.candidate.more_cases(rule, prevalence)

    def to_dict(
        self, prevalence: float | None = None, only: tuple[str, ...] = ()
    ) -> dict[str, Any]:
        document: dict[str, Any] = {
            "candidate": self.candidate.to_dict(prevalence, only),
            "baseline": self.baseline.to_dict(prevalence, only),
        }
        if self.has_counts and prevalence is None:
            document["changes"] = self.paired.changes
        metrics = [m for m in self.metrics_at(prevalence) if m.id in only or not only]
        found = [(metric, self.difference(metric, prevalence)) for metric in metrics]
        document["differences"] = {metric.id: estimate_dict(value) for metric, value in found}
        document["conclusions"] = {m.id: conclusion(m, value) for m, value in found if m.better}
        return document
