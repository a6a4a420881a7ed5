"""One classifier on one slice of the cases: which metrics it has, and what they are."""

import math
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from fourfold.core.cases import NEGATIVE, POSITIVE
from fourfold.core.caution import Caution, Severity
from fourfold.core.classifier import Classifier
from fourfold.core.confusion import Counts, Values
from fourfold.core.estimate import Estimate
from fourfold.core.figures import FixedAnswers, Performance
from fourfold.core.finding import EstimateRow, MoreNeeded
from fourfold.core.metric import CountMetric, Metric, MetricRef
from fourfold.core.rule import Rule
from fourfold.core.sample import Slice
from fourfold.core.settings import Settings
from fourfold.designs.estimators import Estimator
from fourfold.engine.named import refusal, with_a_parameter
from fourfold.engine.rules import has_costs, ref_of
from fourfold.engine.withholding import WithheldError, undermining, withheld
from fourfold.errors import InputError, option
from fourfold.i18n import N_, _
from fourfold.options import table as opt
from fourfold.stats.count_intervals import formula_interval, has_formula
from fourfold.stats.registry import METRICS, find_metric
from fourfold.stats.sample_size import smallest

NEED_NO_TRUTH = frozenset({"alerts", "alert_rate"})


def missing_requirement(
    classifier: Classifier, metric: Metric, settings: Settings
) -> tuple[str, str] | None:
    """What would have to be given for the metric to exist: a message, and the option."""
    if isinstance(metric, CountMetric) and not classifier.has_answers:
        message = N_("{metric} needs --threshold, since the scores are not probabilities.")
        return message, "threshold"
    if metric.is_amount and opt.RECALL in settings:
        return N_("Published rates have no {metric}. Give the four counts instead."), "tp"
    if metric.needs in ("scores", "probabilities") and classifier.score is None:
        return N_("{metric} needs --score."), "score"
    if metric.at is not None:
        return refusal(settings)
    if metric.needs == "probabilities" and not classifier.probabilities:
        message = N_("{metric} needs scores that are the probability of a positive, from 0 to 1.")
        return message, "score"
    if metric.needs == "probabilities" and classifier.step:
        return N_("{metric} needs the exact scores. Leave out --resolution."), "resolution"
    if metric.needs == "beta" and opt.BETA not in settings:
        return N_("{metric} needs --beta."), "beta"
    if metric.needs == "costs" and not has_costs(settings):
        return N_("{metric} needs --cost-fn or --cost-fp."), "cost_fn"
    return None


def require(classifier: Classifier, metric: Metric, settings: Settings, name: str = "") -> None:
    if lacking := missing_requirement(classifier, metric, settings):
        message, keyword = lacking
        values = {"metric": name or metric.id, "option": option(keyword)}
        raise InputError(_(message), "unavailable_metric", keyword, **values)


def require_labels(estimator: Estimator) -> None:
    """For what is made from the cases themselves, and not from estimates."""
    if estimator.unknown:
        raise InputError(
            _(
                "Among cases of one kind, such as those predicted negative, none has a label, so "
                "nothing tells what a threshold would miss. Label some of them, picked at random."
            ),
            "missing_values",
        )


@dataclass(eq=False)
class Measures:
    estimator: Estimator
    settings: Settings
    slice: Slice
    cautions: tuple[Caution, ...] = ()
    # Of the same cases and those with no truth, for the figures that need none.
    everyone: Estimator | None = None
    # What `refs_at` has found, which the groups of one classifier share.
    listed: dict[object, list[MetricRef]] = field(default_factory=dict, init=False)

    @property
    def classifier(self) -> Classifier:
        return self.estimator.classifier

    def applies(self, metric: Metric) -> bool:
        return missing_requirement(self.classifier, metric, self.settings) is None

    def require(self, metric: Metric) -> None:
        require(self.classifier, metric, self.settings)

    def metrics_at(self, prevalence: float | None) -> list[Metric]:
        """Those of the sample, or those that change at a stated prevalence."""
        return [
            metric
            for metric in (*METRICS.values(), *with_a_parameter(self.settings))
            if self.applies(metric) and (prevalence is None or metric.depends_on_prevalence)
        ]

    def refs_at(self, prevalence: float | None, only: Collection[str]) -> list[MetricRef]:
        key = prevalence, *only
        if key not in self.listed:
            metrics = (m for m in self.metrics_at(prevalence) if m.id in only or not only)
            self.listed[key] = [ref_of(metric, self.settings) for metric in metrics]
        return self.listed[key]

    @property
    def counts(self) -> Counts:
        require(self.classifier, METRICS["alerts"], self.settings, "counts")
        return self.estimator.from_counts.counts

    def finding(self, metric: Metric | MetricRef, prevalence: float | None = None) -> EstimateRow:
        ref = metric if isinstance(metric, MetricRef) else ref_of(metric, self.settings)
        self.require(ref.metric)
        return self._finding(ref, prevalence)

    def _finding(self, ref: MetricRef, prevalence: float | None) -> EstimateRow:
        estimate = self.estimator_of(ref.metric, prevalence).estimate(ref, prevalence)
        found = EstimateRow(self.classifier, self.slice, prevalence, ref, estimate)
        return withheld(found, self.cautions) if self.cautions else found

    def estimator_of(self, metric: Metric, prevalence: float | None) -> Estimator:
        needs_no_truth = metric.id in NEED_NO_TRUTH and metric.applied(prevalence) is None
        return self.everyone if self.everyone and needs_no_truth else self.estimator

    def caution_about(
        self, ref: MetricRef, prevalence: float | None, severity: Severity
    ) -> Caution | None:
        """The severest caution about that figure, if it is at least that severe."""
        about = EstimateRow(self.classifier, self.slice, prevalence, ref, Estimate(math.nan))
        return undermining(about, self.cautions, severity)

    def refuse_if_withheld(self, ref: MetricRef, prevalence: float | None = None) -> None:
        """For what is made from the cases themselves, such as a curve or a search."""
        if caution := self.caution_about(ref, prevalence, Severity.NO_FIGURE):
            raise WithheldError(caution)

    def findings(self, names: Iterable[str], prevalence: float | None) -> dict[str, EstimateRow]:
        metrics = filter(self.applies, (METRICS.get(name) or find_metric(name) for name in names))
        return {metric.id: self.finding(metric, prevalence) for metric in metrics}

    def performance(self, prevalence: float | None, only: Collection[str] = ()) -> Performance:
        found = {ref.id: self._finding(ref, prevalence) for ref in self.refs_at(prevalence, only)}
        counted = prevalence is None and self.applies(METRICS["alerts"])
        counted &= not self.estimator.unknown
        side = Performance(self.classifier, found, self.counts if counted else None)
        cost = found.get("cost")
        if cost is None or cost.is_withheld:
            return side
        side = replace(side, cost_if=self._fixed_answers(cost))
        if side.counts and self.estimator.design.adds_up:
            side = replace(side, total_cost=cost.value * side.counts.total)
        return side

    def _fixed_answers(self, found: EstimateRow) -> FixedAnswers:
        size = len(self.estimator.cases)
        always, never = (
            self.estimator.answering(np.full(size, answer, np.int8))
            for answer in (POSITIVE, NEGATIVE)
        )
        return FixedAnswers(*(each.value(found.ref, found.prevalence) for each in (always, never)))

    def more_needed(self, rule: Rule, prevalence: float | None) -> MoreNeeded | None:
        """How much larger a sample with the same rates would have to be to settle the rule."""
        metric, estimator = rule.ref.metric, self.estimator
        if not isinstance(metric, CountMetric) or metric.is_amount:
            return None
        if not (estimator.design.has_formulas and has_formula(metric, prevalence)):
            return None
        size, counted = estimator.cases.size, estimator.from_counts
        per_case = counted.table.scaled(1 / size / counted.inflation(rule.ref, prevalence))

        def settles(cases: Values) -> Values:
            table = per_case.scaled(cases)
            with np.errstate(all="ignore"):
                _method, limits = formula_interval(metric, table, estimator.confidence, prevalence)
            gaps = [rule.shortfall(limit) for limit in limits]
            return np.logical_or(np.max(gaps) <= 0, np.min(gaps) > 0)

        most = 1e6 * size
        if not settles(most):
            return None
        more = int(smallest(settles, float(size), most)) - size
        return MoreNeeded(more, math.ceil(more * counted.table.positives / size))
