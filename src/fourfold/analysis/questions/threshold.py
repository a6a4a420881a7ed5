"""Which threshold should this score have?"""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import zip_longest
from typing import cast

import numpy as np

from fourfold.analysis.caveats.doubts import examined
from fourfold.analysis.caveats.fixed_answer import fixed_answer
from fourfold.analysis.choosing.outlook import Outlook, along_thresholds, outlook
from fourfold.analysis.choosing.search import Search
from fourfold.analysis.gate import in_each
from fourfold.analysis.in_use.budgets import in_every_group, with_its_cost
from fourfold.analysis.measures import Measures, require_labels
from fourfold.analysis.questions.evaluate import Evaluate
from fourfold.analysis.rules import has_costs, parse_rules, ref_of
from fourfold.analysis.sampling.stratifying import stratified
from fourfold.analysis.scoring import with_thresholds
from fourfold.analysis.withholding import unless_undermined
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.model.finding import Finding, Judgement
from fourfold.model.findings import Choice, SampleFindings
from fourfold.model.kinds.in_use import Budget
from fourfold.model.metric import CountMetric, MetricRef
from fourfold.model.rule import Rule
from fourfold.model.sample import Sample
from fourfold.model.settings import Settings
from fourfold.options import table as opt
from fourfold.stats.registry import COUNT_METRICS, find_metric
from fourfold.stats.scores.sweep import Sweep
from fourfold.text import quoted


@dataclass(eq=False, repr=False)
class ChooseThreshold(Evaluate):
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
        scored = replace(sample.classifiers[0], pred=None)
        if sample.ledger:
            scored = replace(scored, name=str(sample.ledger.columns.get("score", scored.name)))
        never = replace(scored, threshold=scored.never, assumed_threshold=False)
        trial = cls(settings, examined(replace(sample, classifiers=(never,)), settings))
        require_labels(trial.measures.estimator)
        rules = parse_rules((*settings[opt.REQUIRE], *settings[opt.REQUIRE_EACH]), settings)
        for ref in (trial.objective, *(rule.ref for rule in rules)):
            trial.measures.require(ref.metric)
            trial.measures.refuse_if_withheld(ref)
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
        chosen = replace(scored.at_entry(trial.sweep.thresholds, step), tuned=True)
        study = replace(trial.study, sample=replace(sample, classifiers=(chosen,)))
        choice = cls(settings, study, step=step)
        # Neither depends on the threshold, and each takes a sort.
        choice.measures.estimator.ranking = trial.measures.estimator.ranking
        choice.sweep, choice.search = trial.sweep, trial.search
        if useless := fixed_answer(
            choice.measures, choice.search, choice.sweep, lambda: choice.outlook.expected.value
        ):
            choice.study = study.with_doubts([replace(useless, classifier=chosen)])
        return choice

    @property
    def measures(self) -> Measures:
        return self.study.sides[0]

    @property
    def objective(self) -> MetricRef:
        return _objective(self.settings)

    @cached_property
    def sweep(self) -> Sweep:
        return Sweep.of(self.measures.estimator.ranking)

    @cached_property
    def search(self) -> Search:
        settings = self.settings
        search = Search.of(
            self.objective,
            parse_rules(settings[opt.REQUIRE], settings),
            next(iter(settings[opt.PREVALENCE]), None),
            self.measures.estimator,
            self.sweep,
        )
        return (
            in_every_group(search, self.sweep, self._of_each, self.study)
            if self._of_each
            else search
        )

    @property
    def _of_each(self) -> list[Rule]:
        return parse_rules(self.settings[opt.REQUIRE_EACH], self.settings)

    def groups(self) -> list[Evaluate]:  # type: ignore[override]
        """Each is evaluated at the threshold that was chosen for all."""
        return [Evaluate(self.settings, group, self) for group in self.study.groups]

    def _budgets(self) -> tuple[Budget, ...]:
        caps = {rule.text: rule for rule in self._of_each}
        return tuple(
            with_its_cost(each, caps[each.rule], self.search, self.sweep, self.step)
            for each in super()._budgets()
        )

    @cached_property
    def apparent(self) -> Finding:
        return self.measures.finding(self.objective, self.search.prevalence)

    @cached_property
    def outlook(self) -> Outlook:
        estimator, apparent = self.measures.estimator, self.apparent.estimate
        return outlook(estimator, self.sweep, self.search, self.step, apparent)

    @cached_property
    def requirements(self) -> tuple[Judgement, ...]:
        judged = []
        for rule in self.search.rules:
            found = self.measures.finding(rule.ref, self.search.prevalence)
            outcome = rule.judge(found.estimate)
            judged.append(Judgement(rule, found, "met" if outcome == "pass" else outcome))
        for rule in self._of_each:
            at = rule.ref.metric.applied(self.search.prevalence)
            judged += in_each(rule, at, self.study.groups)
        return tuple(unless_undermined(each, self.study.doubts) for each in judged)

    def at_prevalence(self, prevalence: float) -> Evaluate:
        """The threshold stays the one that was chosen, for which another may now be better."""
        return Evaluate(self.settings.having(opt.PREVALENCE, (prevalence,)), self.study)

    def _find(self) -> SampleFindings:
        classifier, ranking = self.measures.classifier, self.measures.estimator.ranking
        others = {"always": -np.inf} | ({"half": 0.5} if classifier.probabilities else {})
        values = self.search.values(Sweep.of(ranking, np.array([*others.values()])))
        ends = (classifier.at_entry(self.sweep.thresholds, step) for step in self.outlook.steps)
        low, high = sorted(ends, key=lambda end: float(end.threshold or 0))
        choice = Choice(
            self.apparent,
            replace(self.apparent, estimate=self.outlook.expected),
            dict(zip([*others, "never"], map(float, values[::-1]), strict=True)),
            (cast(float, low.threshold), cast(float, high.threshold)),
            (low.shown_threshold, high.shown_threshold),
            partial(along_thresholds, self.measures, self.sweep, self.step, self.search.prevalence),
        )
        # Only the rules on all the cases are resampled, and they come first.
        resampled = zip_longest(self.requirements, self.outlook.rules)
        return replace(
            super()._find(),
            requirements=tuple(replace(judged, out_of_bag=held) for judged, held in resampled),
            choice=choice,
            command="threshold",
            implied={opt.OPTIMIZE.name: self.objective.id},
        )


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
