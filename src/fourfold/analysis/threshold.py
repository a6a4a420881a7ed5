"""Which threshold should this score have?"""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, Unpack

import numpy as np

from fourfold.analysis.document import estimate_dict, json_number
from fourfold.analysis.evaluation import Evaluation
from fourfold.analysis.gate import judgement
from fourfold.analysis.loading import load
from fourfold.analysis.material import along_thresholds
from fourfold.analysis.measures import Measures
from fourfold.analysis.options import Column, ThresholdOptions, accepts
from fourfold.analysis.outlook import Outlook, outlook
from fourfold.analysis.scoring import Scoring, threshold_json
from fourfold.analysis.search import Search
from fourfold.analysis.settings import Settings
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.model.estimate import Estimate
from fourfold.model.metric import CountMetric
from fourfold.report.material import Material
from fourfold.stats.count_estimator import has_formula
from fourfold.stats.counts.cluster_sums import Clusters
from fourfold.stats.registry import COUNT_METRICS, find_metric
from fourfold.stats.scores.sweep import Sweep
from fourfold.text import quoted


@dataclass(frozen=True)
class Objective:
    """What was optimised: its value on the data that chose the threshold, and on new data."""

    name: str
    apparent: float
    expected: Estimate


@dataclass(frozen=True, eq=False, repr=False)
class ThresholdChoice(Evaluation):
    """The chosen `threshold`, the evaluation at it, and what to expect of its `objective`."""

    _kind = "threshold"
    _objective: str
    _step: int

    @cached_property
    def _search(self) -> Search:
        return _search(self._measures, COUNT_METRICS[self._objective], self._sweep)

    @cached_property
    def _sweep(self) -> Sweep:
        return Sweep.of(self._measures.ranking)

    @cached_property
    def _apparent(self) -> Estimate:
        return self._measures.estimate(self._search.objective, self._search.prevalence)

    @cached_property
    def _outlook(self) -> Outlook:
        ranking = self._measures.ranking
        return outlook(ranking, self._sweep, self._search, self._step, self._apparent)

    @property
    def objective(self) -> Objective:
        return Objective(self._objective, self._apparent.value, self._outlook.expected)

    def _content(self, in_groups: tuple[str, ...]) -> dict[str, Any]:
        ends = sorted(self._scoring.threshold_at(self._sweep, step) for step in self._outlook.steps)
        others = {"always": -np.inf} | ({"half": 0.5} if self._scoring.probabilities else {})
        values = self._search.values(Sweep.of(self._measures.ranking, np.array([*others.values()])))
        return super()._content(in_groups) | {
            "objective": {
                "name": self._objective,
                "apparent": json_number(self._apparent.value),
                "expected": estimate_dict(self._outlook.expected),
                "alternatives": dict(
                    zip([*others, "never"], map(json_number, values[::-1]), strict=True)
                ),
            },
            "threshold_range": dict(zip(("low", "high"), map(threshold_json, ends), strict=True)),
        }

    def _judge(self) -> list[dict[str, Any]]:
        requirements, prevalence = [], self._search.prevalence
        for position, rule in enumerate(self._settings.rules):
            estimate = self._measures.estimate(COUNT_METRICS[rule.metric], prevalence)
            judged = judgement(rule, estimate, prevalence) | {"group": None}
            # The search made it hold, which proves nothing.
            judged["outcome"] = "met" if judged["outcome"] == "pass" else judged["outcome"]
            value, rate = map(json_number, self._outlook.rules[position])
            requirements.append(judged | {"out_of_bag": {"value": value, "rate": rate}})
        return requirements

    def _material(self) -> Material:
        stops = partial(along_thresholds, self._measures, self._sweep, self._step)
        return replace(super()._material(), along_thresholds=stops)

    def __repr__(self) -> str:
        return f"<ThresholdChoice: threshold={self.threshold!r} for {self._objective}>"


@accepts(ThresholdOptions)
def choose_threshold(
    truth: Column = None,
    score: Column = None,
    *,
    data: Any = None,
    **options: Unpack[ThresholdOptions],
) -> ThresholdChoice:
    """Find the threshold with the lowest cost, or the best value of the metric `optimize`.

    Every distinct score is tried, and so is never alerting. The fewest alerts win a tie. Rules in
    `require` constrain the search. The other arguments are those of `evaluate`.

    >>> choose_threshold([0, 1, 0, 1], [0.1, 0.2, 0.3, 0.9], cost_fn=10).threshold
    0.2
    """
    settings = Settings.of(options)
    objective = _objective(options.get("optimize"), settings)
    _check_rules(settings, weighted=options.get("weight") is not None)
    tally = load(data, {"truth": truth, "score": score}, options, ("score",))
    measures = Measures(tally.cases, settings, Scoring.of(tally.cases, settings, "never"))
    for name in (objective.id, *(rule.metric for rule in settings.rules)):
        measures.require(COUNT_METRICS[name])
    sweep = Sweep.of(measures.ranking)
    step = _search(measures, objective, sweep).best(sweep)
    if step is None:
        raise InputError(
            _(
                "{metric} is undefined at every threshold, because the truth has one class or "
                "the scores are all equal. Add cases, or give --optimize another metric."
            ),
            metric=objective.id,
        )
    scoring = replace(measures.scoring, threshold=measures.scoring.threshold_at(sweep, step))
    return ThresholdChoice(settings, tally, scoring, objective.id, step)


def _search(measures: Measures, objective: CountMetric, sweep: Sweep) -> Search:
    cases, settings = measures.cases, measures.settings
    search = Search(objective, settings, cases.weight is None and cases.cost is None)
    if cases.cluster is None or all(rule.on_value for rule in settings.rules):
        return search
    return search.within(Clusters.along(measures.scoring.oriented(cases), sweep))


def _objective(name: str | None, settings: Settings) -> CountMetric:
    if name is None and "costs" not in settings.supplied:
        raise InputError(
            _(
                "Say what the threshold should be best for: give the errors' costs with --cost-fn "
                "and --cost-fp, or a metric such as f1 or youden with --optimize."
            )
        )
    metric = find_metric("cost" if name is None else name)
    if not isinstance(metric, CountMetric) or metric.better is None:
        raise InputError(
            _("A threshold cannot be best for {metric}. Give --optimize one of: {names}."),
            metric=metric.id,
            names=", ".join(name for name, known in COUNT_METRICS.items() if known.better),
        )
    return metric


def _check_rules(settings: Settings, weighted: bool) -> None:
    if len(settings.prevalences) > 1:
        raise InputError(_("A threshold is chosen for one population. Give --prevalence once."))
    for rule in settings.rules:
        if rule.metric not in COUNT_METRICS or rule.on_difference:
            raise InputError(
                _("{rule} does not depend on the threshold. Give --require a metric from counts."),
                rule=quoted(rule.text),
            )
        prevalence = next(iter(settings.prevalences), None)
        if not rule.on_value and weighted:
            raise InputError(
                _(
                    "With --weight, intervals need random draws, so {rule} cannot be tried at "
                    "every threshold. Constrain the estimate instead, with {metric}.value."
                ),
                rule=quoted(rule.text),
                metric=rule.metric,
            )
        if not rule.on_value and not has_formula(COUNT_METRICS[rule.metric], prevalence):
            raise InputError(
                _(
                    "The interval for {rule} needs random draws, so it cannot be tried at every "
                    "threshold. Constrain the estimate instead, with {metric}.value."
                ),
                rule=quoted(rule.text),
                metric=rule.metric,
            )
