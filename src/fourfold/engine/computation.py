"""From an analysis to the data of a result: the steps that every question shares."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, ClassVar, Self, cast, get_args

from fourfold.core.caution import Caution
from fourfold.core.classifier import ByCost
from fourfold.core.ledger import Ledger
from fourfold.core.metric import MetricRef
from fourfold.core.results import (
    Indeterminates,
    MistakesFile,
    Policy,
    ResultData,
    SampleData,
    Timeline,
)
from fourfold.core.row import EstimateRow
from fourfold.core.rule import RuleResult, Verdict
from fourfold.core.sample import Sample
from fourfold.core.settings import Settings
from fourfold.core.table import EstimateTable, Figures
from fourfold.engine.analysis import Analysis, Lazy
from fourfold.engine.cautions import cautions_of
from fourfold.engine.checks.miscalibration import expected_positives
from fourfold.engine.checks.repeated_cases import same_cases
from fourfold.engine.curves import curve_data
from fourfold.engine.flow import flow
from fourfold.engine.gate import budgets, requirements
from fourfold.engine.groups import below_the_rest, weakest, worse_than_the_baseline
from fourfold.engine.mcnemar import mcnemar
from fourfold.engine.measures import Measures
from fourfold.engine.primary import primary, primary_differences
from fourfold.engine.rules import named_metrics, ref_of
from fourfold.engine.strata import labelling
from fourfold.engine.trends import timeline
from fourfold.engine.two_groups import two_groups
from fourfold.engine.unanswered import three_by_two
from fourfold.engine.verdicts import verdicts
from fourfold.engine.yes_no import SIDE_BY_SIDE
from fourfold.options import table as opt
from fourfold.options.classifiers import SLOTS
from fourfold.stats.registry import METRICS


@dataclass(eq=False, repr=False)
class Computation(Lazy):
    """What a question works out for one call."""

    # The JSON's `kind`.
    kind: ClassVar[str]

    settings: Settings

    @cached_property
    def data(self) -> ResultData:
        raise NotImplementedError

    @cached_property
    def requirements(self) -> tuple[RuleResult, ...]:
        return ()

    @property
    def samples(self) -> tuple[Sample, ...]:
        """Those that it rests on."""
        return ()

    @property
    def paths(self) -> tuple[Path, ...]:
        """The files that were read, which no output may replace."""
        return tuple(path for sample in self.samples for path in sample.paths)


@dataclass(eq=False, repr=False)
class SampleComputation(Computation):
    """About a sample, or about one group, class or classifier of a `whole` computation."""

    command: ClassVar[str]
    data_type: ClassVar[type[SampleData]] = SampleData

    analysis: Analysis
    whole: "SampleComputation | None" = None
    mistakes: MistakesFile | None = None
    # For a part of another question's result: its command, and the options that it worked out.
    asked_as: tuple[str, Mapping[str, Any]] | None = None

    @property
    def samples(self) -> tuple[Sample, ...]:
        return (self.analysis.sample,)

    @property
    def ledgers(self) -> list[Ledger]:
        """Those of the rows that this call read."""
        return [sample.ledger for sample in self.samples if sample.ledger]

    @property
    def checked(self) -> tuple[Caution, ...]:
        """The cautions that the checks found."""
        return self.analysis.cautions

    @property
    def prevalences(self) -> tuple[float, ...]:
        return self.settings[opt.PREVALENCE]

    @property
    def judged(self) -> Analysis:
        """The analysis whose mistakes are listed."""
        return self.analysis

    @property
    def implied(self) -> Mapping[str, Any]:
        """The options that its command worked out for itself."""
        return {}

    @cached_property
    def requirements(self) -> tuple[RuleResult, ...]:
        if self.whole is None:
            return tuple(requirements(self.analysis, self.settings))
        # As judged among the other groups, and not afresh.
        key, alone = self.analysis.slice.key.items(), self.analysis.alone
        return tuple(
            judged
            for judged in self.whole.requirements
            if key <= judged.row.slice.key.items()
            and (alone is None or not (alone or judged.rule.on_difference))
        )

    def groups(self) -> Sequence[Self]:
        return [replace(self, analysis=g, whole=self.whole or self) for g in self.analysis.groups]

    def at_prevalence(self, prevalence: float) -> "SampleComputation":
        settings = self.settings.having(opt.PREVALENCE, (prevalence,))
        whole = self.whole and self.whole.at_prevalence(prevalence)
        return replace(self, settings=settings, whole=whole)

    @cached_property
    def primary_differences(self) -> tuple[EstimateRow, ...]:
        return (
            primary_differences(self.analysis, self.prevalences) if self.analysis.compared else ()
        )

    @cached_property
    def data(self) -> SampleData:
        found = self.data_type(**self.fields())
        return replace(found, cautions=self.cautions(found))

    def cautions(self, found: SampleData) -> tuple[Caution, ...]:
        return cautions_of(found, self.analysis)

    def figures(self, prevalences: tuple[float, ...]) -> Figures:
        """Its own part of the table, without its groups."""
        return self.analysis.figures(prevalences)

    def table(self) -> EstimateTable:
        named = [metric.id for metric in named_metrics(self.settings)]
        return self.analysis.table(self.prevalences, named)

    def timeline(self) -> Timeline | None:
        return timeline([self.analysis], self.prevalences)

    def fields(self) -> dict[str, Any]:
        """Those of its `data_type`. A question adds its own."""
        analysis, differences = self.analysis, self.primary_differences
        command, implied = self.asked_as or (self.command, self.implied)
        named = filter(analysis.leading.applies, named_metrics(self.settings))
        gaps = worse_than_the_baseline if analysis.compared else below_the_rest
        return {
            "kind": self.kind,
            "settings": self.settings,
            "level": analysis.confidence.level,
            "requirements": self.requirements,
            "table": self.table(),
            "ledger": analysis.sample.ledger,
            "design": analysis.design.describe(analysis.size),
            "command": command,
            "implied": implied,
            "alone": None if analysis.alone is None else analysis.sides[0].classifier,
            "named": tuple(ref_of(metric, self.settings) for metric in named),
            "headline": analysis.headline,
            "weakest": weakest(analysis.deciding),
            "gaps": gaps(analysis.deciding),
            "watches_groups": bool(analysis.watched()),
            "timeline": self.timeline(),
            "budgets": tuple(budgets(self.requirements)),
            "reference": analysis.reference,
            "two_groups": two_groups(analysis, next(iter(self.prevalences), None)),
            "labelling": labelling(analysis),
            "mistakes": None if self.whole else self.mistakes,
            "primary": primary(differences) if differences else None,
            "primary_differences": differences,
        }


class YesNoComputation(SampleComputation):
    """With what only yes/no classifiers have: thresholds, curves, indeterminate results."""

    @property
    def implied(self) -> Mapping[str, Any]:
        given = zip(SLOTS, self.analysis.sample.classifiers, strict=False)
        return {
            slot.threshold: ByCost() if each.cut_by_cost else each.threshold
            for slot, each in given
            if each.is_cut and not each.assumed_threshold
        }

    def verdicts(self, prevalences: tuple[float, ...]) -> dict[str, Verdict]:
        return verdicts(self.analysis, prevalences)

    def table(self) -> EstimateTable:
        table = super().table()
        assert table.overall
        overall = _with_expected_positives(table.overall, self.analysis)
        if self.settings[opt.VOCABULARY] == "agreement" and opt.RECALL not in self.settings:
            overall = _with_mcnemar(overall, self.analysis)
        return replace(table, overall=overall)

    def fields(self) -> dict[str, Any]:
        analysis = self.analysis
        return super().fields() | {
            "watches_groups": True,
            "curves": {side.classifier.slot: curve_data(side) for side in analysis.sides},
            "flows": {
                side.classifier.slot: partial(flow, analysis, position)
                for position, side in enumerate(analysis.sides)
                # Repeats and readers count each case several times.
                if (analysis.size.repeats or analysis.size.readers or 1) == 1
            },
            "indeterminate": self._indeterminates(),
            "same_cases": same_cases(analysis),
            "design_effects": {
                side.classifier.slot: _design_effects(side)
                for side in analysis.sides
                if analysis.size.clusters and side.classifier.has_answers
            },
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
            name: replace(analysis, policy=name).figures(self.prevalences, SIDE_BY_SIDE)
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


def _with_mcnemar(figures: Figures, analysis: Analysis) -> Figures:
    """Not at a threshold that was chosen on these cases, which the test cannot allow for."""
    sides = (
        replace(side, mcnemar=mcnemar(own))
        if own.classifier.has_answers and not own.classifier.tuned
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
