"""A sample under its design: its classifiers' measures, their contrast, and its groups."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

from fourfold.analysis.contrast import Contrast
from fourfold.analysis.indeterminate import under_policy
from fourfold.analysis.lazy import Lazy
from fourfold.analysis.measures import Measures
from fourfold.designs.design import Design
from fourfold.model.estimate import Confidence
from fourfold.model.figures import Figures, SampleSize
from fourfold.model.finding import Caution, Finding, MoreNeeded
from fourfold.model.rule import Rule
from fourfold.model.sample import WHOLE, Sample, Slice
from fourfold.model.settings import Settings
from fourfold.options import table as opt
from fourfold.options.checking import confidence_of


@dataclass(eq=False, repr=False)
class Study(Lazy):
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
    doubts: tuple[Caution, ...] = ()

    @classmethod
    def of(cls, sample: Sample, settings: Settings) -> "Study":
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
            )
            for classifier in sample.classifiers
        )

    @property
    def sides(self) -> tuple[Measures, ...]:
        return self._every_side if self.alone is None else (self._every_side[self.alone],)

    @cached_property
    def contrast(self) -> Contrast:
        return Contrast(self.sides[0], self.sides[1], self.doubts)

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
    def groups(self) -> list["Study"]:
        parts = zip(self.sample.split(), self.sample.slices, strict=True)
        design = self.design.of_a_group
        return [replace(self, sample=sample, design=design, slice=where) for sample, where in parts]

    def only(self, position: int) -> "Study":
        """One of its classifiers, on the same cases."""
        part = replace(self, alone=position)
        part._every_side = self._every_side
        return part

    def apart(self) -> list["Study"]:
        """Each classifier as if it were the only one."""
        parts = []
        for classifier, side in zip(self.sample.classifiers, self._every_side, strict=True):
            doubts = tuple(doubt for doubt in self.doubts if doubt.concerns(classifier))
            sample = replace(self.sample, classifiers=(classifier,))
            parts.append(replace(self, sample=sample, doubts=doubts))
            parts[-1]._every_side = (side,)
        return parts

    def subject_of(self, rule: Rule) -> Measures | Contrast:
        return self.contrast if rule.on_difference else self.sides[0]

    def finding(self, rule: Rule, prevalence: float | None) -> Finding:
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
        )
