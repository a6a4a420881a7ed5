"""One classifier on one slice of the cases: which metrics it has, and what they are."""

import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from fourfold.core.cases import NEGATIVE, POSITIVE
from fourfold.core.caution import Caution, Severity
from fourfold.core.classifier import Classifier
from fourfold.core.confusion import Counts, Values
from fourfold.core.estimate import Estimate
from fourfold.core.metric import CountMetric, Metric, MetricRef
from fourfold.core.row import ByMetric, EstimateRow, LazyRows
from fourfold.core.rule import MoreNeeded, Rule
from fourfold.core.sample import Slice
from fourfold.core.settings import Settings
from fourfold.core.table import FixedAnswers, Performance
from fourfold.designs.estimators import Estimator
from fourfold.engine.rules import ref_of, with_a_parameter
from fourfold.engine.withholding import WithheldError, undermining, withheld
from fourfold.errors import InputError, option
from fourfold.i18n import N_, _
from fourfold.options import table as opt
from fourfold.options.settings import has_costs
from fourfold.options.support import PARAMETER, features_of, require_support, supports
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
        if classifier.probabilities:
            message = N_("{metric} needs --threshold.")
        if classifier.cutoffs:
            message = N_("{metric} needs one --threshold, beside the cut-offs.")
        return message, "threshold"
    if metric.is_amount and opt.RECALL in settings:
        return N_("Published rates have no {metric}. Give the four counts instead."), "tp"
    if metric.needs in ("scores", "probabilities") and classifier.score is None:
        return N_("{metric} needs --score."), "score"
    if metric.needs == "probabilities" and not classifier.probabilities:
        message = N_(
            "{metric} needs scores that are the probability of a positive, from 0 to 1, or from 0 "
            "to 100 with --score-type percent."
        )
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
    if metric.is_on_a_curve:
        require_support(features_of(settings, PARAMETER), shown={PARAMETER: metric.id})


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
class RowSource:
    """What fills some rows of the table of estimates, each once: a classifier, or a contrast."""

    _rows: dict[tuple[MetricRef, float | None], EstimateRow] = field(
        default_factory=dict, init=False
    )

    def refs(self, prevalence: float | None) -> Mapping[str, MetricRef]:
        """The metrics that it has, by id. At a stated prevalence, only those that it changes."""
        raise NotImplementedError

    def ref(self, metric: Metric) -> MetricRef:
        """The metric with its parameters. Raises if it does not have it."""
        raise NotImplementedError

    def _estimate(self, ref: MetricRef, prevalence: float | None) -> EstimateRow:
        raise NotImplementedError

    def row(self, metric: Metric | MetricRef, prevalence: float | None = None) -> EstimateRow:
        ref = self.ref(metric.metric if isinstance(metric, MetricRef) else metric)
        return self._row(ref, prevalence)

    def rows(self, prevalence: float | None, only: Collection[str] | None = None) -> ByMetric:
        refs = self.refs(prevalence)
        if only is not None:
            refs = {name: ref for name, ref in refs.items() if name in only}
        return LazyRows(refs, prevalence, self._row)

    def _row(self, ref: MetricRef, prevalence: float | None) -> EstimateRow:
        if (row := self._rows.get((ref, prevalence))) is None:
            row = self._rows[ref, prevalence] = self._estimate(ref, prevalence)
        return row


@dataclass(eq=False)
class Measures(RowSource):
    """One classifier's rows on one slice of the cases."""

    estimator: Estimator
    # Every metric that its kind of sample has, by id.
    metrics: Mapping[str, Metric]
    settings: Settings
    slice: Slice
    cautions: tuple[Caution, ...] = ()
    # Of the same cases and those with no truth, for the figures that need none.
    everyone: Estimator | None = None
    # The ids of the metrics that it has, but that its rows leave out.
    unlisted: frozenset[str] = frozenset()
    # What `refs` has found, which the groups of one classifier share.
    listed: dict[bool, dict[str, MetricRef]] = field(default_factory=dict, init=False)

    @property
    def classifier(self) -> Classifier:
        return self.estimator.classifier

    def applies(self, metric: Metric) -> bool:
        if metric.is_on_a_curve and not supports(features_of(self.settings, PARAMETER)):
            return False
        is_known = metric.id in self.metrics or metric.at is not None
        return is_known and not missing_requirement(self.classifier, metric, self.settings)

    def ref(self, metric: Metric) -> MetricRef:
        if (known := self.listed.get(False, {}).get(metric.id)) and known.metric is metric:
            return known
        require(self.classifier, metric, self.settings)
        return ref_of(metric, self.settings)

    def refs(self, prevalence: float | None) -> Mapping[str, MetricRef]:
        if (stated := prevalence is not None) not in self.listed:
            self.listed[stated] = self._refs(stated, None)
        return self.listed[stated]

    def rows(self, prevalence: float | None, only: Collection[str] | None = None) -> ByMetric:
        refs = self.refs(prevalence) if only is None else self._refs(prevalence is not None, only)
        if not (among := self.estimator.among) or self.departs(Severity.NO_LIMITS):
            return LazyRows(refs, prevalence, self._row)
        records = partial(among[0].of_a_group, refs, prevalence, among[1])
        return LazyRows(refs, prevalence, self._row, records)

    def departs(self, severity: Severity) -> bool:
        """Whether a row may be other than its estimator's, by a caution that is so severe."""
        return bool(self.everyone) or any(each.severity >= severity for each in self.cautions)

    def _refs(self, stated: bool, only: Collection[str] | None) -> dict[str, MetricRef]:
        return {
            metric.id: ref_of(metric, self.settings)
            for metric in (*self.metrics.values(), *with_a_parameter(self.settings))
            if (metric.id not in self.unlisted if only is None else metric.id in only)
            if self.applies(metric) and (metric.depends_on_prevalence or not stated)
        }

    def rows_named(self, names: Iterable[str], prevalence: float | None) -> dict[str, EstimateRow]:
        """Those of these metrics that it has, whether or not the prevalence changes them."""
        metrics = (self.metrics.get(name) or find_metric(name) for name in names)
        return {m.id: self.row(m, prevalence) for m in metrics if self.applies(m)}

    @property
    def counts(self) -> Counts:
        require(self.classifier, METRICS["alerts"], self.settings, "counts")
        return self.estimator.counts

    def _estimate(self, ref: MetricRef, prevalence: float | None) -> EstimateRow:
        estimate = self.estimator_of(ref.metric, prevalence).estimate(ref, prevalence)
        row = EstimateRow(self.classifier, self.slice, prevalence, ref, estimate)
        return withheld(row, self.cautions) if self.cautions else row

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
        """Raise if that figure is withheld, before a curve or a search is made from the cases."""
        if caution := self.caution_about(ref, prevalence, Severity.NO_FIGURE):
            raise WithheldError(caution)

    def performance(self, prevalence: float | None, only: Collection[str] | None) -> Performance:
        rows = self.rows(prevalence, only)
        counted = prevalence is None and "alerts" in self.refs(None) and not self.estimator.unknown
        side = Performance(self.classifier, rows, self.counts if counted else None)
        if "cost" not in rows:
            return side
        cost = self.refs(prevalence)["cost"]
        if self.caution_about(cost, prevalence, Severity.NO_FIGURE):
            return side
        side = replace(side, cost_if=self._fixed_answers(cost, prevalence))
        if side.counts and self.estimator.design.adds_up:
            side = replace(side, total_cost=self.estimator.value(cost) * side.counts.total)
        return side

    def _fixed_answers(self, cost: MetricRef, prevalence: float | None) -> FixedAnswers:
        size = len(self.estimator.cases)
        always, never = (
            self.estimator.answering(np.full(size, answer, np.int8))
            for answer in (POSITIVE, NEGATIVE)
        )
        return FixedAnswers(*(each.value(cost, prevalence) for each in (always, never)))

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
