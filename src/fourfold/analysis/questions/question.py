"""What the questions have in common."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Self, cast, get_args

from fourfold.analysis import gate, groups
from fourfold.analysis.caveats.cautions import cautions
from fourfold.analysis.caveats.miscalibration import expected_positives
from fourfold.analysis.caveats.repeated_cases import same_cases
from fourfold.analysis.curves import probe
from fourfold.analysis.indeterminate import three_by_two
from fourfold.analysis.lazy import Lazy
from fourfold.analysis.measures import Measures
from fourfold.analysis.named import named_metrics
from fourfold.analysis.rules import ref_of
from fourfold.analysis.sampling.stratifying import labelling
from fourfold.analysis.study import Study
from fourfold.analysis.verdicts import verdicts
from fourfold.model.classifier import ByCost
from fourfold.model.figures import Figures
from fourfold.model.finding import Judgement, Verdict
from fourfold.model.findings import Findings, Indeterminates, Policy, SampleFindings
from fourfold.model.kinds.in_use import Budget, Timeline
from fourfold.model.kinds.mistaken import MistakesFile
from fourfold.model.metric import MetricRef
from fourfold.model.sample import WHOLE
from fourfold.model.settings import Settings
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

    def findings(self, complete: bool = False) -> Findings:
        """A report shows only a few metrics of each group, so only data wait for all of them."""
        raise NotImplementedError

    @cached_property
    def requirements(self) -> tuple[Judgement, ...]:
        return ()

    @property
    def paths(self) -> tuple[Path, ...]:
        return ()


@dataclass(eq=False, repr=False)
class SampleQuestion(Question):
    """A question about a sample, or about one group or one classifier of a `whole` question."""

    study: Study
    whole: "SampleQuestion | None" = None
    mistakes: MistakesFile | None = None

    @property
    def paths(self) -> tuple[Path, ...]:
        return self.study.sample.paths

    @cached_property
    def requirements(self) -> tuple[Judgement, ...]:
        if self.whole is None:
            return tuple(gate.requirements(self.study, self.settings))
        # As judged among the other groups, and not afresh.
        return tuple(filter(self._concerns, self.whole.requirements))

    def _concerns(self, judged: Judgement) -> bool:
        if self.study.slice not in (WHOLE, judged.finding.slice):
            return False
        return self.study.alone is None or not (self.study.alone or judged.rule.on_difference)

    def groups(self) -> list[Self]:
        return [replace(self, study=group, whole=self.whole or self) for group in self.study.groups]

    def at_prevalence(self, prevalence: float) -> "SampleQuestion":
        settings = self.settings.having(opt.PREVALENCE, (prevalence,))
        whole = self.whole and self.whole.at_prevalence(prevalence)
        return replace(self, settings=settings, whole=whole)

    def verdicts(self, prevalences: tuple[float, ...]) -> dict[str, Verdict]:
        return verdicts(self.study, prevalences)

    def findings(self, complete: bool = False) -> SampleFindings:
        if not (complete and self.study.groups):
            return self._brief
        return self._complete

    @cached_property
    def _brief(self) -> SampleFindings:
        found = self._find()
        return replace(found, cautions=cautions(found, self.study))

    @cached_property
    def _complete(self) -> SampleFindings:
        prevalences = self.settings[opt.PREVALENCE]
        return replace(self._brief, groups=self.study.of_groups(prevalences))

    def _find(self) -> SampleFindings:
        study, prevalences = self.study, self.settings[opt.PREVALENCE]
        named = list(filter(study.leading.applies, named_metrics(self.settings)))
        against = _AGAINST_ANOTHER if study.reference is not None else ()
        agreed = ("accuracy",) * (self.settings[opt.VOCABULARY] == "agreement")
        of_a_group = (*_OF_A_GROUP, *against, *agreed, *(metric.id for metric in named))
        of_all = (*_OF_ALL, *(metric.id for metric in named))
        return SampleFindings(
            kind=self.kind,
            settings=self.settings,
            level=study.confidence.level,
            requirements=self.requirements,
            overall=_with_expected_positives(study.figures(prevalences), study),
            of_all=study.of_all.figures(prevalences, of_all) if study.of_all else None,
            same_cases=same_cases(study),
            ledger=study.sample.ledger,
            design=study.design.describe(study.size),
            probes={side.classifier.slot: probe(side) for side in study.sides},
            command="compare" if len(study.sample.classifiers) > 1 else "evaluate",
            implied=self._thresholds(),
            alone=None if study.alone is None else study.sides[0].classifier,
            named=tuple(ref_of(metric, self.settings) for metric in named),
            groups=study.of_groups(prevalences, of_a_group),
            weakest=groups.weakest(study.of_all if study.of_all and study.compared else study),
            indeterminate=self._indeterminates(),
            labelling=labelling(study),
            timeline=self._timeline(),
            budgets=self._budgets(),
            reference=study.reference,
            mistakes=None if self.whole else self.mistakes,
            design_effects={
                s.classifier.slot: _design_effects(s)
                for s in study.sides
                if study.size.clusters and s.classifier.has_answers
            },
        )

    def _timeline(self) -> Timeline | None:
        if opt.TIME not in self.settings:
            return None
        from fourfold.analysis.in_use.trends import timeline

        return timeline(self.study, self.settings[opt.PREVALENCE])

    def _budgets(self) -> tuple[Budget, ...]:
        if opt.REQUIRE_EACH not in self.settings:
            return ()
        from fourfold.analysis.in_use.budgets import budgets

        return tuple(budgets(self.requirements))

    def _thresholds(self) -> dict[str, Any]:
        given = zip(SLOTS, self.study.sample.classifiers, strict=False)
        return {
            slot.threshold: ByCost() if each.cut_by_cost else each.threshold
            for slot, each in given
            if each.threshold is not None and not each.assumed_threshold
        }

    def _indeterminates(self) -> Indeterminates | None:
        study, slots = self.study, [side.classifier.slot for side in self.study.sides]
        if not study.policy:
            return None
        cases = study.design.weighed(study.sample.cases)
        tables = {
            each.slot: three_by_two(cases, each.pred, study.design.weighting.amount)
            for each in study.sample.classifiers
            if each.slot in slots and each.pred is not None
        }
        if not tables:
            return None
        policies = {
            name: replace(study, policy=name).figures(self.settings[opt.PREVALENCE], _SIDE_BY_SIDE)
            for name in get_args(Policy)
        }
        return Indeterminates(cast(Policy, study.policy), tables, policies)


def _with_expected_positives(figures: Figures, study: Study) -> Figures:
    sides = (
        replace(side, expected_positives=expected_positives(own.estimator))
        if "brier" in side.metrics and side.metrics["brier"].value >= 0
        else side
        for side, own in zip(figures.performances, study.sides, strict=True)
    )
    return replace(figures, performances=tuple(sides))


def _design_effects(side: Measures) -> dict[str, float]:
    counted = side.estimator.from_counts
    refs = (MetricRef(METRICS[name]) for name in ("recall", "specificity"))
    known = (ref for ref in refs if not math.isnan(counted.value(ref, None)))
    effects = {ref.id: counted.inflation(ref, None) for ref in known}
    return {name: effect for name, effect in effects.items() if math.isfinite(effect)}
