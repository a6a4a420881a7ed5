"""The metrics of one set of cases, each computed when it is first asked for."""

import math
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from fourfold.analysis.document import estimate_dict, json_number
from fourfold.analysis.gate import judgement
from fourfold.analysis.rules import Rule, worst
from fourfold.analysis.scoring import Scoring
from fourfold.analysis.settings import Settings
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.model.cases import NEGATIVE, POSITIVE, Cases
from fourfold.model.confusion import Values
from fourfold.model.estimate import Estimate
from fourfold.model.metric import CountMetric, Metric
from fourfold.stats.count_estimator import CountEstimator, formula_interval, has_formula
from fourfold.stats.registry import COUNT_METRICS, METRICS
from fourfold.stats.sample_size import smallest
from fourfold.stats.score_estimator import ScoreEstimator
from fourfold.stats.scores.ranking import Ranking


class Measures:
    def __init__(self, cases: Cases, settings: Settings, scoring: Scoring) -> None:
        self.cases, self.settings, self.scoring = cases, settings, scoring
        self.has_counts = cases.pred is not None or scoring.threshold is not None
        self._known: dict[tuple[str, float | None], Estimate] = {}

    def with_settings(self, settings: Settings) -> "Measures":
        return Measures(self.cases, settings, self.scoring)

    def with_cases(self, cases: Cases) -> "Measures":
        return Measures(cases, self.settings, self.scoring)

    @cached_property
    def decided(self) -> Cases:
        """The cases with their yes/no answers."""
        self.require(METRICS["recall"])
        if self.cases.pred is not None:
            return self.cases
        return replace(self.cases, pred=self.scoring.alerts(self.cases))

    @cached_property
    def from_counts(self) -> CountEstimator:
        return CountEstimator(self.decided, self.settings.parameters, self.settings.confidence)

    @cached_property
    def ranking(self) -> Ranking:
        return Ranking.of(self.scoring.oriented(self.cases))

    def lacks(self, metric: Metric) -> str | None:
        """What would have to be given for the metric to exist."""
        if isinstance(metric, CountMetric) and not self.has_counts:
            return _("{metric} needs --threshold, since the scores are not probabilities.")
        if metric.needs in ("scores", "probabilities") and self.cases.score is None:
            return _("{metric} needs --score.")
        if metric.needs == "probabilities" and not self.scoring.probabilities:
            return _("{metric} needs scores that are the probability of a positive, from 0 to 1.")
        if metric.needs == "probabilities" and self.settings.resolution:
            return _("{metric} needs the exact scores. Leave out --resolution.")
        if metric.needs == "beta" and "beta" not in self.settings.supplied:
            return _("{metric} needs --beta.")
        if metric.needs == "costs" and "costs" not in self.settings.supplied:
            return _("{metric} needs --cost-fn or --cost-fp.")
        return None

    def applies(self, metric: Metric) -> bool:
        return self.lacks(metric) is None

    def require(self, metric: Metric) -> None:
        if message := self.lacks(metric):
            raise InputError(message, metric=metric.id)

    def estimate(self, metric: Metric, prevalence: float | None = None) -> Estimate:
        self.require(metric)
        key = metric.id, prevalence if metric.depends_on_prevalence else None
        if key not in self._known:
            if isinstance(metric, CountMetric):
                self._known[key] = self.from_counts.estimate(metric, key[1])
            else:
                floored = self.settings.resolution is not None
                estimator = ScoreEstimator(self.ranking, self.settings.confidence, floored)
                self._known[key] = estimator.estimate(metric, key[1])
        return self._known[key]

    def for_rule(self, rule: Rule, prevalence: float | None) -> Estimate:
        return self.estimate(METRICS[rule.metric], prevalence)

    def more_cases(self, rule: Rule, prevalence: float | None) -> dict[str, int] | None:
        """How much larger a sample with the same rates would have to be to settle the rule."""
        metric = COUNT_METRICS.get(rule.metric)
        if metric is None or self.cases.weight is not None or not has_formula(metric, prevalence):
            return None
        size, counted = self.cases.size, self.from_counts
        per_case = counted.table.scaled(1 / size / counted.inflation(metric, prevalence))

        def settles(cases: Values) -> Values:
            table, confidence = per_case.scaled(cases), self.settings.confidence
            with np.errstate(all="ignore"):
                _method, limits = formula_interval(metric, table, confidence, prevalence)
            gaps = [rule.shortfall(limit) for limit in limits]
            return np.logical_or(np.max(gaps) <= 0, np.min(gaps) > 0)

        most = 1e6 * size
        if not settles(most):
            return None
        more = int(smallest(settles, float(size), most)) - size
        return {"cases": more, "positives": math.ceil(more * counted.table.positives / size)}

    def metrics_at(self, prevalence: float | None) -> list[Metric]:
        """Those of the sample, or those that change at a stated prevalence."""
        return [
            metric
            for metric in METRICS.values()
            if self.applies(metric) and (prevalence is None or metric.depends_on_prevalence)
        ]

    def to_dict(
        self, prevalence: float | None = None, only: tuple[str, ...] = ()
    ) -> dict[str, Any]:
        document: dict[str, Any] = {}
        if prevalence is None and self.has_counts:
            document["counts"] = vars(self.from_counts.counts).copy()
        document["metrics"] = {
            metric.id: estimate_dict(self.estimate(metric, prevalence))
            for metric in self.metrics_at(prevalence)
            if metric.id in only or not only
        }
        if "cost" in document["metrics"]:
            document["cost_if"] = self._cost_of_fixed_answers(prevalence)
        return document

    def _cost_of_fixed_answers(self, prevalence: float | None) -> dict[str, Any]:
        costs = {}
        for name, answer in (("always", POSITIVE), ("never", NEGATIVE)):
            cases = replace(self.cases, pred=np.full(len(self.cases), answer, np.int8))
            fixed = CountEstimator(cases, self.settings.parameters, self.settings.confidence)
            cost = COUNT_METRICS["cost"].value(fixed.table, fixed.priced, prevalence)
            costs[name] = json_number(cost)
        return costs

    def verdicts_dict(self, prevalences: tuple[float, ...]) -> dict[str, Any]:
        """Judged at every one of these prevalences, or at the sample's if there is none."""
        verdicts = {}
        for name, rules in self.settings.verdict_rules.items():
            judged = [
                judgement(rule, self.estimate(METRICS[rule.metric], prevalence), prevalence)
                for prevalence in prevalences or (None,)
                for rule in rules
            ]
            verdicts[name] = {"outcome": worst(j["outcome"] for j in judged), "rules": judged}
        return verdicts
