"""What the questions have in common."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Self, cast, get_args

from fourfold.core.classifier import ByCost
from fourfold.core.figures import Figures
from fourfold.core.finding import RuleResult, Verdict
from fourfold.core.findings import Indeterminates, Policy, ResultData, SampleData
from fourfold.core.kinds.in_use import Budget, Timeline
from fourfold.core.kinds.mistaken import MistakesFile
from fourfold.core.metric import MetricRef
from fourfold.core.sample import WHOLE
from fourfold.core.settings import Settings
from fourfold.engine import gate, groups
from fourfold.engine.caveats.cautions import all_cautions
from fourfold.engine.caveats.miscalibration import expected_positives
from fourfold.engine.caveats.repeated_cases import same_cases
from fourfold.engine.curves import probe
from fourfold.engine.indeterminate import three_by_two
from fourfold.engine.lazy import Lazy
from fourfold.engine.measures import Measures
from fourfold.engine.named import named_metrics
from fourfold.engine.rules import ref_of
from fourfold.engine.sampling.stratifying import labelling
from fourfold.engine.study import Analysis
from fourfold.engine.verdicts import verdicts
from fourfold.options import table as opt
from fourfold.options.slots import SLOTS
from fourfold.stats.registry import MAIN, METRICS

_SIDE_BY_SIDE = (*MAIN, "accuracy", "cost")
_OF_ALL = (*_SIDE_BY_SIDE, "lr_positive", "lr_negative", "prevalence", "roc_auc")
_OF_A_GROUP = ("recall", "specificity", "precision", "roc_auc", "average_precision")
_AGAINST_ANOTHER = ("alert_rate", "false_positive_rate")


@dataclass(eq=False, repr=False)
class Question(Lazy):
    kind: ClassVar[str]
    settings: Settings

    def findings(self, complete: bool = False) -> ResultData:
        """A report shows only a few metrics of each group, so only data wait for all of them."""
        raise NotImplementedError

    @cached_property
    def requirements(self) -> tuple[RuleResult, ...]:
        return ()

    @property
    def paths(self) -> tuple[Path, ...]:
        return ()


@dataclass(eq=False, repr=False)
class SampleQuestion(Question):
    """A question about a sample, or about one group or one classifier of a `whole` question."""

    analysis: Analysis
    whole: "SampleQuestion | None" = None
    mistakes: MistakesFile | None = None

    @property
    def paths(self) -> tuple[Path, ...]:
        return self.analysis.sample.paths

    @cached_property
    def requirements(self) -> tuple[RuleResult, ...]:
        if self.whole is None:
            return tuple(gate.requirements(self.analysis, self.settings))
        # As judged among the other groups, and not afresh.
        return tuple(filter(self._concerns, self.whole.requirements))

    def _concerns(self, judged: RuleResult) -> bool:
        if self.analysis.slice not in (WHOLE, judged.finding.slice):
            return False
        return self.analysis.alone is None or not (self.analysis.alone or judged.rule.on_difference)

    def groups(self) -> list[Self]:
        return [
            replace(self, analysis=group, whole=self.whole or self)
            for group in self.analysis.groups
        ]

    def at_prevalence(self, prevalence: float) -> "SampleQuestion":
        settings = self.settings.having(opt.PREVALENCE, (prevalence,))
        whole = self.whole and self.whole.at_prevalence(prevalence)
        return replace(self, settings=settings, whole=whole)

    def verdicts(self, prevalences: tuple[float, ...]) -> dict[str, Verdict]:
        return verdicts(self.analysis, prevalences)

    def findings(self, complete: bool = False) -> SampleData:
        if not (complete and self.analysis.groups):
            return self._brief
        return self._complete

    @cached_property
    def _brief(self) -> SampleData:
        found = self._find()
        return replace(found, cautions=all_cautions(found, self.analysis))

    @cached_property
    def _complete(self) -> SampleData:
        prevalences = self.settings[opt.PREVALENCE]
        return replace(self._brief, groups=self.analysis.of_groups(prevalences))

    def _find(self) -> SampleData:
        analysis, prevalences = self.analysis, self.settings[opt.PREVALENCE]
        named = list(filter(analysis.leading.applies, named_metrics(self.settings)))
        against = _AGAINST_ANOTHER if analysis.reference is not None else ()
        agreed = ("accuracy",) * (self.settings[opt.VOCABULARY] == "agreement")
        of_a_group = (*_OF_A_GROUP, *against, *agreed, *(metric.id for metric in named))
        of_all = (*_OF_ALL, *(metric.id for metric in named))
        return SampleData(
            kind=self.kind,
            settings=self.settings,
            level=analysis.confidence.level,
            requirements=self.requirements,
            overall=_with_expected_positives(analysis.figures(prevalences), analysis),
            of_all=analysis.of_all.figures(prevalences, of_all) if analysis.of_all else None,
            same_cases=same_cases(analysis),
            ledger=analysis.sample.ledger,
            design=analysis.design.describe(analysis.size),
            probes={side.classifier.slot: probe(side) for side in analysis.sides},
            command="compare" if len(analysis.sample.classifiers) > 1 else "evaluate",
            implied=self._thresholds(),
            alone=None if analysis.alone is None else analysis.sides[0].classifier,
            named=tuple(ref_of(metric, self.settings) for metric in named),
            groups=analysis.of_groups(prevalences, of_a_group),
            weakest=groups.weakest(
                analysis.of_all if analysis.of_all and analysis.compared else analysis
            ),
            indeterminate=self._indeterminates(),
            labelling=labelling(analysis),
            timeline=self._timeline(),
            budgets=self._budgets(),
            reference=analysis.reference,
            mistakes=None if self.whole else self.mistakes,
            design_effects={
                s.classifier.slot: _design_effects(s)
                for s in analysis.sides
                if analysis.size.clusters and s.classifier.has_answers
            },
        )

    def _timeline(self) -> Timeline | None:
        if opt.TIME not in self.settings:
            return None
        from fourfold.engine.in_use.trends import timeline

        return timeline(self.analysis, self.settings[opt.PREVALENCE])

    def _budgets(self) -> tuple[Budget, ...]:
        if opt.REQUIRE_EACH not in self.settings:
            return ()
        from fourfold.engine.in_use.budgets import budgets

        return tuple(budgets(self.requirements))

    def _thresholds(self) -> dict[str, Any]:
        given = zip(SLOTS, self.analysis.sample.classifiers, strict=False)
        return {
            slot.threshold: ByCost() if each.cut_by_cost else each.threshold
            for slot, each in given
            if each.threshold is not None and not each.assumed_threshold
        }

    def _indeterminates(self) -> Indeterminates | None:
        analysis, slots = self.analysis, [side.classifier.slot for side in self.analysis.sides]
        if not analysis.policy:
            return None
        cases = analysis.design.weighed(analysis.sample.cases)
        tables = {
            each.slot: three_by_two(cases, each.pred, analysis.design.weighting.amount)
            for each in analysis.sample.classifiers
            if each.slot in slots and each.pred is not None
        }
        if not tables:
            return None
        policies = {
            name: replace(analysis, policy=name).figures(
                self.settings[opt.PREVALENCE], _SIDE_BY_SIDE
            )
            for name in get_args(Policy)
        }
        return Indeterminates(cast(Policy, analysis.policy), tables, policies)


def _with_expected_positives(figures: Figures, analysis: Analysis) -> Figures:
    sides = (
        replace(side, expected_positives=expected_positives(own.estimator))
        if "brier" in side.metrics and side.metrics["brier"].value >= 0
        else side
        for side, own in zip(figures.performances, analysis.sides, strict=True)
    )
    return replace(figures, performances=tuple(sides))


def _design_effects(side: Measures) -> dict[str, float]:
    counted = side.estimator.from_counts
    refs = (MetricRef(METRICS[name]) for name in ("recall", "specificity"))
    known = (ref for ref in refs if not math.isnan(counted.value(ref, None)))
    effects = {ref.id: counted.inflation(ref, None) for ref in known}
    return {name: effect for name, effect in effects.items() if math.isfinite(effect)}
