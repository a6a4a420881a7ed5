"""Which threshold should this score have?"""

import math
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import cast

import numpy as np

from fourfold.core.classifier import Classifier
from fourfold.core.confusion import Array
from fourfold.core.finding import EstimateRow, OutOfBag, RuleResult
from fourfold.core.findings import Choice, SampleData
from fourfold.core.kinds.in_use import Budget
from fourfold.core.metric import CountMetric, MetricRef
from fourfold.core.rule import Rule
from fourfold.core.sample import Sample
from fourfold.core.settings import Settings
from fourfold.engine.caveats.doubts import run_checks
from fourfold.engine.caveats.fixed_answer import fixed_answer
from fourfold.engine.caveats.skewed_costs import skewed_costs
from fourfold.engine.choosing.on_new_data import shifted
from fourfold.engine.choosing.outlook import OutOfBagSummary, along_thresholds, out_of_bag_summary
from fourfold.engine.choosing.search import Search
from fourfold.engine.choosing.workload import chance_of_holding, search_of
from fourfold.engine.gate import in_each
from fourfold.engine.in_use.budgets import in_every_group, with_its_cost
from fourfold.engine.measures import NEED_NO_TRUTH, Measures, require_labels
from fourfold.engine.questions.at_a_chosen_threshold import AtChosenThreshold
from fourfold.engine.rules import has_costs, parse_rules, ref_of
from fourfold.engine.sampling.stratifying import stratified
from fourfold.engine.scoring import with_thresholds
from fourfold.engine.withholding import unless_undermined
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.options import table as opt
from fourfold.stats.bootstrap import Optimism
from fourfold.stats.registry import COUNT_METRICS, find_metric
from fourfold.stats.sorted_scores import Sweep
from fourfold.text import quoted


@dataclass(eq=False, repr=False)
class ChooseThreshold(AtChosenThreshold):
    kind = "threshold"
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
        for rule in parse_rules((*settings[opt.REQUIRE], *settings[opt.REQUIRE_EACH]), settings):
            _check_rule(rule)

    @classmethod
    def of(cls, sample: Sample, settings: Settings) -> "ChooseThreshold":
        sample = stratified(with_thresholds(sample, settings), settings, by_scores=False)
        scored = replace(sample.classifiers[0], pred=None, tuned=True)
        if sample.ledger:
            scored = replace(scored, name=str(sample.ledger.columns.get("score", scored.name)))
        never = replace(scored, threshold=scored.never, assumed_threshold=False)
        trial = cls(settings, run_checks(_answered_by(never, sample), settings))
        require_labels(trial.measures.estimator)
        rules = parse_rules((*settings[opt.REQUIRE], *settings[opt.REQUIRE_EACH]), settings)
        for ref in (trial.objective, *(rule.ref for rule in rules)):
            trial.measures.require(ref.metric)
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
        chosen = _shortened(scored.at_entry(trial.sweep.thresholds, step), sample)
        analysis = replace(trial.analysis, sample=_answered_by(chosen, sample))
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
        rules, of_each = parse_rules(self.settings[opt.REQUIRE], self.settings), self._of_each
        search = search_of(self.measures, self.sweep, self.objective, rules, self.prevalence)
        return in_every_group(search, self.sweep, of_each, self.analysis) if of_each else search

    @property
    def _of_each(self) -> list[Rule]:
        return parse_rules(self.settings[opt.REQUIRE_EACH], self.settings)

    def _budgets(self) -> tuple[Budget, ...]:
        caps = {rule.text: rule for rule in self._of_each}
        return tuple(
            with_its_cost(each, caps[each.rule], self.measures, self.search, self.sweep, self.step)
            for each in super()._budgets()
        )

    @cached_property
    def apparent(self) -> EstimateRow:
        return self.measures.finding(self.objective, self.prevalence)

    @cached_property
    def out_of_bag_summary(self) -> OutOfBagSummary:
        return out_of_bag_summary(
            self.measures.estimator, self.sweep, self.search, self.step, self._of_each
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

    def _out_of_bag(self, judged: RuleResult, rate: float) -> OutOfBag | None:
        found = judged.finding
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
            found = self.measures.finding(rule.ref, at)
            outcome = rule.judge(found.estimate)
            judged.append(RuleResult(rule, found, "met" if outcome == "pass" else outcome))
        for rule in self._of_each:
            at = rule.ref.metric.applied(self.prevalence)
            judged += in_each(rule, at, self.analysis.groups)
        return tuple(unless_undermined(each, self._doubts_on_rules) for each in judged)

    def _find(self) -> SampleData:
        classifier, ranking = self.measures.classifier, self.measures.estimator.ranking
        others = {"always": -np.inf} | ({"half": 0.5} if classifier.probabilities else {})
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
        return replace(
            super()._find(),
            requirements=(*resampled, *self.requirements[len(resampled) :]),
            choice=choice,
            command="threshold",
            implied={opt.OPTIMIZE.name: self.objective.id},
        )


def _answered_by(classifier: Classifier, sample: Sample) -> Sample:
    """The rows that have no truth get the same threshold."""
    sample = replace(sample, classifiers=(classifier,))
    if not (rest := sample.unlabelled):
        return sample
    return replace(sample, unlabelled=replace(rest, classifiers=sample.as_answered_in(rest)))


def _shortened(classifier: Classifier, sample: Sample) -> Classifier:
    """With a short threshold that gives the same answers on the cases with no truth too."""
    threshold, rest = cast(float, classifier.threshold), sample.unlabelled
    if not (rest or sample.strata):
        return classifier
    scores = [each.classifiers[0].score for each in (sample, rest) if each]
    scored = replace(classifier, score=np.concatenate(cast(list[Array], scores)))
    return replace(classifier, short_threshold=scored.shortened(threshold))


def _objective(settings: Settings) -> MetricRef:
    name = settings[opt.OPTIMIZE]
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
    if not isinstance(rule.ref.metric, CountMetric) or rule.on_difference:
        message = _("{rule} does not depend on the threshold. Give --require a metric from counts.")
        raise InputError(message, "bad_rule", "require", rule=quoted(rule.text))
