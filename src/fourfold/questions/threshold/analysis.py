"""The threshold that is best for an objective, and what to expect of it on new data."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, cast

import numpy as np

from fourfold.core.caution import Caution
from fourfold.core.classifier import Classifier
from fourfold.core.confusion import Array
from fourfold.core.metric import CountMetric, MetricRef
from fourfold.core.results import Budget, Choice, Expected, SampleData
from fourfold.core.row import ByMetric, EstimateRow
from fourfold.core.rule import OutOfBag, Rule, RuleResult, Verdict
from fourfold.core.sample import Sample
from fourfold.core.settings import Settings
from fourfold.engine.analysis import Analysis
from fourfold.engine.cautions import run_checks
from fourfold.engine.checks.validity import skewed_costs
from fourfold.engine.computation import SampleComputation
from fourfold.engine.gate import in_each, in_the_latest_period, old_enough, requirements
from fourfold.engine.latest import Latest
from fourfold.engine.measures import NEED_NO_TRUTH, Measures, require_labels
from fourfold.engine.rules import all_rules, parse_rules, ref_of
from fourfold.engine.strata import stratified
from fourfold.engine.thresholds import with_thresholds
from fourfold.engine.verdicts import verdicts
from fourfold.engine.withholding import unless_undermined
from fourfold.engine.yes_no import YesNoAnalysis
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.options import table as opt
from fourfold.options.settings import has_costs
from fourfold.questions.evaluate.analysis import Evaluate
from fourfold.questions.threshold.budgets import (
    chance_of_holding,
    in_every_group,
    search_of,
    with_its_cost,
)
from fourfold.questions.threshold.by_cost import OwnThresholds, own_thresholds
from fourfold.questions.threshold.on_estimates import on_estimates
from fourfold.questions.threshold.options import OPTIMIZE
from fourfold.questions.threshold.out_of_bag import (
    OnNewData,
    OutOfBagSummary,
    along_thresholds,
    is_corrected,
    out_of_bag_summary,
    shifted,
)
from fourfold.questions.threshold.search import Search
from fourfold.questions.threshold.trivial_classifier import fixed_answer
from fourfold.stats.bootstrap import Optimism
from fourfold.stats.registry import COUNT_METRICS, find_metric
from fourfold.stats.sorted_scores import Sweep
from fourfold.text import quoted


@dataclass(frozen=True, eq=False, kw_only=True)
class ThresholdData(SampleData):
    by_cost: OwnThresholds | None = None


@dataclass(eq=False, repr=False)
class AtChosenThreshold(Evaluate):
    """Its answer and its verdicts rest on the figures to expect on new data."""

    # For a group or another prevalence: that of the choice, which was made on all the cases.
    inherited: Optimism | None = None

    @property
    def optimism(self) -> Optimism:
        assert self.inherited is not None
        return self.inherited

    @cached_property
    def corrected(self) -> OnNewData:
        return OnNewData(self.analysis.sides[0], self.optimism)

    @cached_property
    def _corrected_of_all(self) -> OnNewData:
        of_all = self.analysis.of_all
        return OnNewData(of_all.sides[0], self.optimism) if of_all else self.corrected

    def expected(self, apparent: EstimateRow) -> EstimateRow:
        return self.corrected.row(apparent)

    @cached_property
    def on_new_data(self) -> ByMetric:
        """Every measure that the choice can flatter, at the stated prevalence if there is one."""
        measures, stated = self.analysis.sides[0], next(iter(self.settings[opt.PREVALENCE]), None)
        metrics = (ref.metric for ref in measures.refs(None).values() if is_corrected(ref.metric))
        return {m.id: self.expected(measures.row(m, m.applied(stated))) for m in metrics}

    @property
    def _cautions_on_rules(self) -> tuple[Caution, ...]:
        """A useless threshold gets no verdict, but a rule that it meets is still `met`."""
        return tuple(d for d in self.analysis.cautions if d.code != "no_better_than_fixed_answer")

    @cached_property
    def requirements(self) -> tuple[RuleResult, ...]:
        if self.whole or self._cautions_on_rules == self.analysis.cautions:
            return super().requirements
        analysis = replace(self.analysis, cautions=self._cautions_on_rules)
        return tuple(requirements(analysis, self.settings))

    def verdicts(self, prevalences: tuple[float, ...]) -> dict[str, Verdict]:
        def find(analysis: Analysis, rule: Rule, prevalence: float | None) -> EstimateRow:
            return self._corrected_of_all.row(analysis.row(rule, prevalence))

        return verdicts(self.analysis, prevalences, find)

    def groups(self) -> Sequence[Any]:
        return [
            self._part(self.settings, group, self.whole or self) for group in self.analysis.groups
        ]

    def at_prevalence(self, prevalence: float) -> "AtChosenThreshold":
        """The threshold stays the one that was chosen, for which another may now be better."""
        whole = self.whole and self.whole.at_prevalence(prevalence)
        return self._part(self.settings.having(opt.PREVALENCE, (prevalence,)), self.analysis, whole)

    def _part(
        self, settings: Settings, analysis: Analysis, whole: SampleComputation | None
    ) -> "AtChosenThreshold":
        return AtChosenThreshold(settings, analysis, whole, inherited=self.optimism)

    def fields(self) -> dict[str, Any]:
        fields, of_all = super().fields(), self._corrected_of_all
        table, slot = fields["table"], self.analysis.sides[0].classifier.slot
        expected = Expected(
            self.corrected.figures(table.overall, self.expected),
            table.of_all and of_all.figures(table.of_all, of_all.row),
            self.on_new_data,
        )
        rows = (replace(row, qualifier="{}_on_new_data") for row in self.on_new_data.values())
        return fields | {
            "table": replace(table, more=tuple(rows)),
            "curves": {slot: replace(fields["curves"][slot], metrics=partial(_expected_at, self))},
            "on_new_data": expected,
        }


def _expected_at(
    question: AtChosenThreshold, prevalence: float | None, names: tuple[str, ...]
) -> ByMetric:
    apparent = question.analysis.sides[0].rows_named(names, prevalence)
    return {name: question.expected(each) for name, each in apparent.items()}


@dataclass(eq=False, repr=False)
class ChooseThreshold(AtChosenThreshold):
    kind, command, data_type = "threshold", "threshold", ThresholdData
    # The entry of the sweep that was chosen.
    step: int = 0

    @staticmethod
    def check(settings: Settings) -> None:
        _objective(settings)
        pred_serves = settings[opt.SCORE_TYPE] == "confidence" or settings[opt.PARTLY_LABELLED]
        if opt.PRED in settings and not pred_serves:
            message = _(
                "Here, --pred serves only --score-type confidence and --partly-labelled. Add one, "
                "or leave it out."
            )
            raise InputError(message, "missing_option", "score_type")
        if len(settings[opt.PREVALENCE]) > 1:
            message = _("A threshold is chosen for one population. Give --prevalence once.")
            raise InputError(message, "bad_value", "prevalence")
        for _keyword, rule in all_rules(settings):
            _check_rule(rule)

    @classmethod
    def of(cls, sample: Sample, settings: Settings) -> "ChooseThreshold":
        sample = stratified(with_thresholds(sample, settings), by_scores=False)
        scored = replace(sample.classifiers[0], pred=None, tuned=True)
        if sample.ledger:
            scored = replace(scored, name=str(sample.ledger.columns.get("score", scored.name)))
        never = replace(scored, threshold=scored.never, assumed_threshold=False)
        trial = cls(settings, run_checks(YesNoAnalysis.of(answered_by(never, sample), settings)))
        require_labels(trial.measures.estimator)
        rules = (rule for _keyword, rule in all_rules(settings))
        for ref in (trial.objective, *(rule.ref for rule in rules)):
            trial.measures.ref(ref.metric)
            trial.measures.refuse_if_withheld(ref, trial.prevalence)
        if (step := trial.search.best(trial.sweep)) is None:
            raise InputError(
                _(
                    "{metric} is undefined at every threshold, because the truth has one class or "
                    "the scores are all equal. Add cases, or give --optimize another metric."
                ),
                "unavailable_metric",
                "optimize",
                metric=trial.objective.id,
            )
        chosen = shortened(scored.at_entry(trial.sweep.thresholds, step), sample)
        analysis = replace(trial.analysis, sample=answered_by(chosen, sample))
        analysis = analysis.with_cautions(skewed_costs(analysis.sides[0].estimator))
        choice = cls(settings, analysis, step=step)
        # Neither depends on the threshold, and each takes a sort.
        choice.measures.estimator.ranking = trial.measures.estimator.ranking
        choice.sweep, choice.search = trial.sweep, trial.search
        if useless := fixed_answer(
            choice.measures,
            choice.search,
            choice.sweep,
            lambda: choice.expected(choice.apparent).value,
        ):
            choice.analysis = analysis.with_cautions([replace(useless, classifier=chosen)])
        return choice

    @property
    def measures(self) -> Measures:
        return self.analysis.sides[0]

    @property
    def objective(self) -> MetricRef:
        return _objective(self.settings)

    @cached_property
    def sweep(self) -> Sweep:
        return Sweep.of(self.measures.estimator.ranking)

    @property
    def prevalence(self) -> float | None:
        return next(iter(self.settings[opt.PREVALENCE]), None)

    @cached_property
    def search(self) -> Search:
        rules = parse_rules(self.settings[opt.REQUIRE], self.settings)
        search = search_of(self.measures, self.sweep, self.objective, rules, self.prevalence)
        parts = [(group, self._of_each) for group in self.analysis.groups] if self._of_each else []
        latest = Latest(self.analysis)
        for rule in self._of_the_latest:
            parts += [(period, [rule]) for period in latest.subjects_of(rule, self.prevalence)]
        return in_every_group(search, self.sweep, parts) if parts else search

    @property
    def _of_the_latest(self) -> list[Rule]:
        return parse_rules(self.settings[opt.REQUIRE_LATEST], self.settings)

    @cached_property
    def _of_each(self) -> list[Rule]:
        return parse_rules(self.settings[opt.REQUIRE_EACH], self.settings)

    def _with_their_cost(self, budgets: Sequence[Budget]) -> tuple[Budget, ...]:
        caps = {rule.text: rule for rule in self._of_each}
        return tuple(
            with_its_cost(each, caps[each.rule], self.measures, self.search, self.sweep, self.step)
            for each in budgets
        )

    @cached_property
    def apparent(self) -> EstimateRow:
        return self.measures.row(self.objective, self.prevalence)

    @cached_property
    def out_of_bag_summary(self) -> OutOfBagSummary:
        of_parts = [*self._of_each, *self._of_the_latest]
        return out_of_bag_summary(
            self.measures.estimator, self.sweep, self.search, self.step, of_parts
        )

    @property
    def optimism(self) -> Optimism:
        return self.out_of_bag_summary.optimism

    def expected(self, apparent: EstimateRow) -> EstimateRow:
        """A cost that was minimised is that of the left-out cases, each with its own if it has."""
        is_the_objective = (apparent.ref, apparent.prevalence) == (self.objective, self.prevalence)
        is_tested = self.step and not math.isnan(self.out_of_bag_summary.pooled)
        if not (is_the_objective and apparent.metric.needs == "costs" and is_tested):
            return super().expected(apparent)
        # Choosing can only flatter: doing better on new data is an accident of the resamples.
        cost = max(self.out_of_bag_summary.pooled, apparent.value)
        return replace(apparent, estimate=shifted(apparent.estimate, cost, apparent.ref))

    @cached_property
    def by_cost(self) -> OwnThresholds | None:
        """None under rules, which a threshold for each case is not held to."""
        if self.search.rules or self._of_each:
            return None
        return own_thresholds(self.measures, self.apparent, self.expected(self.apparent))

    def _out_of_bag(self, judged: RuleResult, rate: float) -> OutOfBag | None:
        found = judged.row
        if math.isnan(value := self.expected(found).value):
            return None
        if found.metric.is_amount:
            value += self.corrected.more_alerts
        if found.ref.id in NEED_NO_TRUTH and found.metric.applied(self.prevalence) is None:
            rate = chance_of_holding(self.measures, judged.rule, self.prevalence, value)
        return OutOfBag(value, rate)

    @cached_property
    def requirements(self) -> tuple[RuleResult, ...]:
        judged = []
        for rule in self.search.rules:
            at = None if rule.ref.metric.is_amount else self.prevalence
            found = self.measures.row(rule.ref, at)
            outcome = rule.judge(found.estimate)
            judged.append(RuleResult(rule, found, "met" if outcome == "pass" else outcome))
        for rule in self._of_each:
            at = rule.ref.metric.applied(self.prevalence)
            judged += in_each(rule, at, old_enough(rule, at, self.analysis))
        latest = Latest(replace(self.analysis, cautions=self._cautions_on_rules))
        return (
            *(unless_undermined(each, self._cautions_on_rules) for each in judged),
            *in_the_latest_period(self._of_the_latest, latest, self.settings),
        )

    def cautions(self, found: SampleData) -> tuple[Caution, ...]:
        cautions = super().cautions(found)
        is_useless = any(each.code == "no_better_than_fixed_answer" for each in cautions)
        if not (
            other := on_estimates(self.search, self._of_each, self.sweep, self.step, is_useless)
        ):
            return cautions
        there = self.measures.classifier.at_entry(self.sweep.thresholds, other.step)
        values = {
            "rules": other.rules,
            "threshold": shortened(there, self.analysis.sample).shown_threshold,
            "objective": self.objective,
            "values": None if other.step == self.step else (other.value, other.chosen),
        }
        return (*cautions, Caution("rule_on_interval", values))

    @property
    def implied(self) -> Mapping[str, Any]:
        return {OPTIMIZE.name: self.objective.id}

    def fields(self) -> dict[str, Any]:
        classifier, ranking = self.measures.classifier, self.measures.estimator.ranking
        has_a_default = classifier.probabilities and classifier.scale == 1
        others = {"always": -np.inf} | ({"half": 0.5} if has_a_default else {})
        values = self.search.values(Sweep.of(ranking, np.array([*others.values()])))
        ends = (
            classifier.at_entry(self.sweep.thresholds, step)
            for step in self.out_of_bag_summary.steps
        )
        low, high = sorted(ends, key=lambda end: float(end.threshold or 0))
        choice = Choice(
            self.apparent,
            self.expected(self.apparent),
            dict(zip([*others, "never"], map(float, values[::-1]), strict=True)),
            (cast(float, low.threshold), cast(float, high.threshold)),
            (low.shown_threshold, high.shown_threshold),
            partial(along_thresholds, self.measures, self.sweep, self.step, self.prevalence),
        )
        # Only the rules on all the cases are resampled, and they come first.
        rules = zip(self.requirements, self.out_of_bag_summary.rates, strict=False)
        resampled = [replace(each, out_of_bag=self._out_of_bag(each, rate)) for each, rate in rules]
        fields = super().fields()
        return fields | {
            "requirements": (*resampled, *self.requirements[len(resampled) :]),
            "budgets": self._with_their_cost(fields["budgets"]),
            "choice": choice,
            "by_cost": self.by_cost,
        }


def answered_by(classifier: Classifier, sample: Sample) -> Sample:
    """The rows that have no truth get the same threshold."""
    sample = replace(sample, classifiers=(classifier,))
    if not (rest := sample.unlabelled):
        return sample
    return replace(sample, unlabelled=replace(rest, classifiers=sample.as_answered_in(rest)))


def shortened(classifier: Classifier, sample: Sample) -> Classifier:
    """With a short threshold that gives the same answers on the cases with no truth too."""
    threshold, rest = cast(float, classifier.threshold), sample.unlabelled
    if not (rest or sample.strata):
        return classifier
    scores = [each.classifiers[0].score for each in (sample, rest) if each]
    scored = replace(classifier, score=np.concatenate(cast(list[Array], scores)))
    return replace(classifier, short_threshold=scored.shortened(threshold))


def _objective(settings: Settings) -> MetricRef:
    name = settings[OPTIMIZE]
    if name is None and not has_costs(settings):
        raise InputError(
            _(
                "Say what the threshold should be best for: give the errors' costs with --cost-fn "
                "and --cost-fp, or a metric such as f1 or youden with --optimize."
            ),
            "missing_option",
            "optimize",
        )
    metric = find_metric("cost" if name is None else name, "optimize")
    if not isinstance(metric, CountMetric) or metric.better is None:
        raise InputError(
            _("A threshold cannot be best for {metric}. Give --optimize one of: {names}."),
            "bad_value",
            "optimize",
            metric=metric.id,
            names=", ".join(name for name, known in COUNT_METRICS.items() if known.better),
        )
    return ref_of(metric, settings)


def _check_rule(rule: Rule) -> None:
    if not isinstance(rule.ref.metric, CountMetric):
        message = _("{rule} does not depend on the threshold. Give --require a metric from counts.")
        raise InputError(message, "bad_rule", "require", rule=quoted(rule.text))
