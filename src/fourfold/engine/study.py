"""A sample under its design: its classifiers' measures, their contrast, and its groups."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from fourfold.core.caution import Caution
from fourfold.core.estimate import Confidence
from fourfold.core.figures import ByMetric, Figures, SampleSize
from fourfold.core.finding import EstimateRow, MoreNeeded
from fourfold.core.kinds.in_use import Reference
from fourfold.core.metric import MetricRef
from fourfold.core.rule import Relation, Rule
from fourfold.core.sample import WHOLE, Sample, Slice
from fourfold.core.settings import Settings
from fourfold.designs.design import Design
from fourfold.designs.estimators import Estimator
from fourfold.engine.contrast import Contrast
from fourfold.engine.in_use.parity import reference_in, related
from fourfold.engine.indeterminate import under_policy, with_unanswered
from fourfold.engine.lazy import Lazy
from fourfold.engine.measures import Measures
from fourfold.engine.withholding import withheld
from fourfold.options import table as opt
from fourfold.options.settings import confidence_of
from fourfold.progress import advancing

if TYPE_CHECKING:
    from fourfold.designs.grouped import GroupedDifferences, GroupedEstimator

_MANY_GROUPS = 32


@dataclass(eq=False, repr=False)
class Analysis(Lazy):
    """`replace` gives one that computes everything afresh."""

    sample: Sample
    design: Design
    settings: Settings
    confidence: Confidence
    # How indeterminate results count.
    policy: str | None
    slice: Slice = WHOLE
    # The position of a classifier that is looked at by itself.
    alone: int | None = None
    # What was found amiss with all the cases, before any answer.
    cautions: tuple[Caution, ...] = ()
    # For a group with --reference: the group that it is set against, which may have no case.
    against: "Analysis | None" = None

    @classmethod
    def of(cls, sample: Sample, settings: Settings) -> "Analysis":
        policy = settings[opt.INDETERMINATE_AS]
        return cls(sample, Design.of(settings), settings, confidence_of(settings), policy)

    @cached_property
    def _every_side(self) -> tuple[Measures, ...]:
        sample = under_policy(self.sample, self.policy)
        return tuple(
            Measures(
                self.design.estimator(sample.cases, classifier, self.confidence),
                self.settings,
                self.slice,
                self.cautions,
                everyone,
            )
            for classifier, everyone in zip(sample.classifiers, self._everyone(), strict=True)
        )

    def _everyone(self) -> list[Estimator | None]:
        """For each classifier: of all the rows that it answered, if some have no truth."""
        sample, more = self.sample, self.sample.unlabelled
        if more and more.cases.weight is not None:
            more = more.take(np.flatnonzero(more.cases.weight))
        more = more if more and len(more.cases) else None
        # A chosen threshold cuts through the strata, whose labels would only estimate its alerts.
        cuts_strata = sample.strata and sample.classifiers[0].tuned
        if not ((more or cuts_strata) and self.design.adds_up):
            return [None] * len(sample.classifiers)
        design = self.design
        if sample.strata:  # the rows of late periods are in no stratum, and alerts need none
            design = Design()
            sample = replace(sample, cases=replace(sample.cases, labelled=None, stratum=None))
        sample = under_policy(sample.including(more) if more else sample, self.policy)
        return [design.estimator(sample.cases, c, self.confidence) for c in sample.classifiers]

    def with_cautions(self, cautions: Iterable[Caution]) -> "Analysis":
        """With more of them, and with what it has computed so far."""
        analysis = replace(self, cautions=(*self.cautions, *cautions))
        analysis._every_side = tuple(
            replace(side, cautions=analysis.cautions) for side in self._every_side
        )
        return analysis

    @cached_property
    def of_all(self) -> "Analysis | None":
        """With the caution `abstains`: the same, with each unanswered case as an error."""
        others = tuple(d for d in self.cautions if not (d.code == "abstains" and d.undermines))
        if len(others) == len(self.cautions):
            return None
        policy = self.policy
        if policy and opt.INDETERMINATE_AS not in self.settings:
            policy = "wrong"
        sample = self.sample if opt.MISSING in self.settings else with_unanswered(self.sample)
        return replace(self, sample=sample, policy=policy, cautions=others, against=None)

    @property
    def sides(self) -> tuple[Measures, ...]:
        return self._every_side if self.alone is None else (self._every_side[self.alone],)

    @cached_property
    def contrast(self) -> Contrast:
        of_all = self.of_all.contrast if self.of_all else None
        return Contrast(self.sides[0], self.sides[1], of_all)

    @property
    def compared(self) -> bool:
        return len(self.sides) > 1

    @property
    def leading(self) -> Measures | Contrast:
        """What the question is about: the one classifier, or the difference of two."""
        return self.contrast if self.compared else self.sides[0]

    @property
    def adds_up(self) -> bool:
        return self.design.adds_up

    @property
    def has_answers(self) -> bool:
        return all(side.classifier.has_answers for side in self.sides)

    @cached_property
    def size(self) -> SampleSize:
        return self.design.size(self.sides[0].estimator.cases)

    @cached_property
    def groups(self) -> list["Analysis"]:
        parts = zip(self.sample.split(), self.sample.slices, strict=True)
        design = self.design.of_a_group
        groups = {w: replace(self, sample=sample, design=design, slice=w) for sample, w in parts}
        for where, other in self.reference.against.items() if self.reference else ():
            group = groups[where]
            group.against = groups.get(other) or replace(group, sample=group.sample.emptied())
        for position, group in enumerate(groups.values()):
            group._join(self, position)
        return list(groups.values())

    @cached_property
    def _together(self) -> "tuple[list[GroupedEstimator], GroupedDifferences | None]":
        """For each classifier, and for the pair: all the groups at once, where that is quicker."""
        if len(self.sample.slices) < _MANY_GROUPS or not self.design.of_a_group.is_plain:
            return [], None
        from fourfold.designs.grouped import GroupedDifferences, GroupedEstimator, Groups

        groups = Groups(under_policy(self.sample, self.policy), self.confidence)
        sides = [GroupedEstimator(groups, each) for each in groups.sample.classifiers]
        return sides, GroupedDifferences(*sides[:2]) if self.compared else None

    def _join(self, whole: "Analysis", position: int) -> None:
        sides, pair = whole._together
        if sides:
            for own, all_, together in zip(self._every_side, whole._every_side, sides, strict=True):
                own.listed, own.estimator.among = all_.listed, (together, position)
        if pair:
            self.contrast.paired.among = pair, position

    def of_groups(
        self, prevalences: tuple[float, ...], only: Collection[str] = ()
    ) -> tuple[Figures, ...]:
        sides, pair = self._together
        for prevalence in (None, *prevalences) if sides else ():
            for side in self.sides:
                together = sides[self._every_side.index(side)]
                together.prepare(side.refs_at(prevalence, only), prevalence)
            if pair:
                pair.prepare(self.contrast.refs_at(prevalence, only), prevalence)
        return tuple(group.figures(prevalences, only) for group in advancing(self.groups))

    @cached_property
    def reference(self) -> Reference | None:
        wanted = self.settings[opt.REFERENCE]
        return (
            reference_in(self.sample, wanted) if self.sample.slices and wanted is not None else None
        )

    @property
    def set_against(self) -> list["Analysis"]:
        return [group for group in self.groups if group.against]

    @cached_property
    def _other(self) -> Measures:
        """The reference group's, at this one's confidence."""
        assert self.against
        if self.against.confidence == self.confidence:
            return self.against.sides[0]
        return replace(self.against, confidence=self.confidence).sides[0]

    def _related(self, ref: MetricRef, relation: Relation, prevalence: float | None) -> EstimateRow:
        own, other = (s.estimator_of(ref.metric, prevalence) for s in (self.sides[0], self._other))
        found = related(replace(self.sides[0], estimator=own), other, ref, relation, prevalence)
        return withheld(withheld(found, self.cautions), self.cautions, self._other.slice)

    def related(
        self, relation: Relation, prevalence: float | None, only: Collection[str] = ()
    ) -> ByMetric:
        refs = self.sides[0].refs_at(prevalence, only) if self.against else []
        return {
            r.id: self._related(r, relation, prevalence) for r in refs if r.metric.has(relation)
        }

    def only(self, position: int) -> "Analysis":
        """One of its classifiers, on the same cases."""
        part = replace(self, alone=position)
        part._every_side = self._every_side
        return part

    def apart(self) -> list["Analysis"]:
        """Each classifier as if it were the only one."""
        parts = []
        for classifier, side in zip(self.sample.classifiers, self._every_side, strict=True):
            cautions = tuple(d for d in self.cautions if d.concerns(classifier))
            sample = replace(self.sample, classifiers=(classifier,))
            parts.append(replace(self, sample=sample, cautions=cautions))
            parts[-1]._every_side = (side,)
        return parts

    def subject_of(self, rule: Rule) -> Measures | Contrast:
        return self.contrast if rule.on_difference else self.sides[0]

    def finding(self, rule: Rule, prevalence: float | None) -> EstimateRow:
        if rule.relation:
            return self._related(rule.ref, rule.relation, prevalence)
        return self.subject_of(rule).finding(rule.ref, prevalence)

    def more_needed(self, rule: Rule, prevalence: float | None) -> MoreNeeded | None:
        return self.sides[0].more_needed(rule, prevalence)

    def figures(self, prevalences: tuple[float, ...], only: Collection[str] = ()) -> Figures:
        """The sample's, with those at each stated prevalence. `only` names some of the metrics."""
        stated = tuple(self._figures(prevalence, only) for prevalence in prevalences)
        changes = self.contrast.paired.changes if self.compared and self.has_answers else None
        return replace(self._figures(None, only), changes=changes, at_prevalence=stated)

    def _figures(self, prevalence: float | None, only: Collection[str]) -> Figures:
        return Figures(
            self.slice,
            prevalence,
            self.size,
            tuple(side.performance(prevalence, only) for side in self.sides),
            self.contrast.findings(prevalence, only) if self.compared else {},
            ratios=self.related("ratio", prevalence, only),
            gaps=self.related("gap", prevalence, only),
        )
