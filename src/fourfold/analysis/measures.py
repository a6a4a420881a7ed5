"""The metrics of one set of cases, each computed when it is first asked for."""

from functools import cached_property
from typing import Any

from fourfold.analysis.document import estimate_dict
from fourfold.analysis.rules import Rule, worst
from fourfold.analysis.settings import Settings
from fourfold.errors import InputError, option
from fourfold.i18n import _
from fourfold.stats.cases import Cases
from fourfold.stats.count_estimator import CountEstimator
from fourfold.stats.estimate import Estimate
from fourfold.stats.metric import CountMetric, Metric
from fourfold.stats.registry import METRICS

_SUPPLIED_BY = {"beta": ("beta",), "costs": ("cost_fn", "cost_fp")}


class Measures:
    def __init__(self, cases: Cases, settings: Settings) -> None:
        self.cases, self.settings = cases, settings
        self._known: dict[tuple[str, float | None], Estimate] = {}

    @cached_property
    def from_counts(self) -> CountEstimator:
        return CountEstimator(self.cases, self.settings.parameters, self.settings.confidence)

    def applies(self, metric: Metric) -> bool:
        return metric.needs is None or metric.needs in self.settings.supplied

    def require(self, metric: Metric) -> None:
        if not self.applies(metric):
            raise InputError(
                _("{metric} needs {options}."),
                metric=metric.id,
                options=option(*_SUPPLIED_BY[str(metric.needs)]),
            )

    def estimate(self, metric: Metric, prevalence: float | None = None) -> Estimate:
        self.require(metric)
        key = metric.id, prevalence if metric.depends_on_prevalence else None
        if key not in self._known:
            assert isinstance(metric, CountMetric)
            self._known[key] = self.from_counts.estimate(metric, key[1])
        return self._known[key]

    def metrics_dict(self, prevalence: float | None = None) -> dict[str, Any]:
        return {
            metric.id: estimate_dict(self.estimate(metric, prevalence))
            for metric in METRICS.values()
            if self.applies(metric) and (prevalence is None or metric.depends_on_prevalence)
        }

    def to_dict(self, prevalence: float | None = None) -> dict[str, Any]:
        """The figures for the sample, or those that change at a stated prevalence."""
        document: dict[str, Any] = {"prevalence": prevalence}
        if prevalence is None:
            document = {"counts": vars(self.from_counts.counts).copy()}
        document["metrics"] = self.metrics_dict(prevalence)
        if "costs" in self.settings.supplied:
            share = self.estimate(METRICS["prevalence"]).value if prevalence is None else prevalence
            document["cost_if"] = {
                "always": self.settings.parameters.cost_fp * (1 - share),
                "never": self.settings.parameters.cost_fn * share,
            }
        return document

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


def judgement(rule: Rule, estimate: Estimate, prevalence: float | None) -> dict[str, Any]:
    return {
        "rule": rule.text,
        "prevalence": prevalence,
        "outcome": rule.judge(estimate),
        "metric": rule.metric,
        "bound": rule.bound,
        "estimate": estimate_dict(estimate),
    }
