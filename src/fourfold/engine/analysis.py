"""A sample under its design, which fills the table of estimates."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property, partial
from typing import Any, ClassVar, Self, get_args

import numpy as np

from fourfold.core.caution import Caution
from fourfold.core.confusion import Array
from fourfold.core.estimate import Confidence, Estimate
from fourfold.core.metric import Metric, MetricRef
from fourfold.core.results import Reference, SampleData
from fourfold.core.row import EstimateRow, Relation
from fourfold.core.rule import MoreNeeded, Rule
from fourfold.core.sample import WHOLE, Sample, Slice
from fourfold.core.settings import Settings
from fourfold.core.table import EstimateTable, Figures, SampleSize
from fourfold.designs.between_groups import between_groups
from fourfold.designs.clustered import Clusters
from fourfold.designs.design import Design
from fourfold.designs.estimators import Estimator
from fourfold.designs.grouped import Groups
from fourfold.designs.grouped_differences import GroupedDifferences
from fourfold.designs.grouped_estimates import GroupedEstimator
from fourfold.designs.paired import PairedEstimator
from fourfold.engine.contrasts import Contrast, find_reference, reference_among
from fourfold.engine.measures import Measures, RowSource
from fourfold.engine.rules import named_metrics
from fourfold.engine.unanswered import under_policy, with_unanswered
from fourfold.options import table as opt
from fourfold.options.settings import confidence_of
from fourfold.progress import advancing
from fourfold.stats.registry import METRICS

_OF_A_READER = ("recall", "specificity", "precision", "npv", "balanced_accuracy", "cost", "roc_auc")


@dataclass(eq=False, repr=False)
class Lazy:
    """An object that computes each thing when it is first asked for. `replace` starts afresh."""

    def __getstate__(self) -> dict[str, Any]:
        """Its fields alone, since what was computed is larger than what it came from."""
        return {field.name: getattr(self, field.name) for field in fields(self)}


@dataclass(eq=False, repr=False)
class Analysis(Lazy):
    """The classifiers' measures on one slice, their contrasts, and the same in each group.

    A subclass says what is estimated, by the attributes and methods of the last part below.
    """

    sample: Sample
    design: Design
    settings: Settings
    confidence: Confidence
    # How indeterminate results count.
    policy: str | None = None
    slice: Slice = WHOLE
    # The position of a classifier that is looked at by itself.
    alone: int | None = None
    # What the checks found on all the cases, before any answer.
    cautions: tuple[Caution, ...] = ()
    # The level of --reference; and for a group, that which it is set against, maybe with no case.
    reference_level: Slice | None = None
    against: "Analysis | None" = None
    # The ids of the metrics that are estimated only when they are asked for by name.
    unlisted: frozenset[str] = frozenset()

    @classmethod
    def of(cls, sample: Sample, settings: Settings, **more: Any) -> Self:
        wanted = settings[opt.REFERENCE]
        level = find_reference(sample, wanted) if sample.slices and wanted is not None else None
        design, confidence = Design.of(settings), confidence_of(settings)
        policy = settings[opt.INDETERMINATE_AS]
        return cls(sample, design, settings, confidence, policy, reference_level=level, **more)

    # The classifiers

    @cached_property
    def _every_side(self) -> tuple[Measures, ...]:
        sample = under_policy(self.sample, self.policy)
        return tuple(
            Measures(
                self.estimator(sample, position),
                self.metrics,
                self.settings,
                self.slice,
                self.cautions,
                everyone,
                self.unlisted,
            )
            for position, everyone in enumerate(self._everyone())
        )

    def _everyone(self) -> list[Estimator | None]:
        """For each classifier: an estimator of all the rows it answered, if some have no truth."""
        sample, more = self.sample, self.sample.unlabelled
        if more and more.cases.weight is not None:
            more = more.take(np.flatnonzero(more.cases.weight))
        more = more if more and len(more.cases) else None
        # A chosen threshold cuts through the strata, whose labels would only estimate its alerts.
        cuts_strata = sample.strata and sample.classifiers[0].tuned
        if not ((more or cuts_strata) and self.design.adds_up and "alerts" in self.metrics):
            return [None] * len(sample.classifiers)
        design = self.design
        if sample.strata:  # the rows of late periods are in no stratum, and alerts need none
            design = Design.of_a_first_phase(sample.cases)
            sample = replace(sample, cases=replace(sample.cases, labelled=None, stratum=None))
        sample = under_policy(sample.including(more) if more else sample, self.policy)
        return [design.estimator(sample.cases, c, self.confidence) for c in sample.classifiers]

    @property
    def sides(self) -> tuple[Measures, ...]:
        return self._every_side if self.alone is None else (self._every_side[self.alone],)

    @property
    def compared(self) -> bool:
        """Whether it is of a candidate and a baseline."""
        classifiers = self.sample.classifiers
        return self.alone is None and classifiers[-1].slot == "baseline" and len(classifiers) > 1

    @property
    def has_answers(self) -> bool:
        return all(side.classifier.has_answers for side in self.sides)

    @cached_property
    def size(self) -> SampleSize:
        return self.design.size(self.sides[0].estimator.cases)

    def only(self, position: int) -> Self:
        """One of its classifiers, on the same cases."""
        against = self.against and self.against.only(position)
        part = replace(self, alone=position, against=against)
        part._every_side = self._every_side
        return part

    def apart(self) -> list[Self]:
        """Each classifier as if it were the only one."""
        parts = []
        for classifier, side in zip(self.sample.classifiers, self._every_side, strict=True):
            cautions = tuple(each for each in self.cautions if each.concerns(classifier))
            sample = replace(self.sample, classifiers=(classifier,))
            parts.append(replace(self, sample=sample, cautions=cautions))
            parts[-1]._every_side = (side,)
        return parts

    def with_cautions(self, cautions: Iterable[Caution]) -> Self:
        """The same with more of them, and with the estimates that it has so far."""
        analysis = replace(self, cautions=(*self.cautions, *cautions))
        sides = (replace(side, cautions=analysis.cautions) for side in self._every_side)
        analysis._every_side = tuple(sides)
        return analysis

    def with_confidence(self, **changes: Any) -> Self:
        return replace(self, confidence=replace(self.confidence, **changes))

    @cached_property
    def of_all(self) -> Self | None:
        """With the caution `abstains`: the same, with each unanswered case as an error."""
        others = tuple(each for each in self.cautions if not each.counts_the_unanswered)
        if len(others) == len(self.cautions):
            return None
        policy = self.policy
        if policy and opt.INDETERMINATE_AS not in self.settings:
            policy = "wrong"
        sample = self.sample if opt.MISSING in self.settings else self.with_unanswered()
        against = self.against and self.against.of_all
        return replace(self, sample=sample, policy=policy, cautions=others, against=against)

    @property
    def deciding(self) -> Self:
        """That on which conclusions, gaps between groups and trends rest."""
        return self.of_all or self

    # The contrasts

    @cached_property
    def pair(self) -> PairedEstimator:
        return self.paired(self.sides[0].estimator, self.sides[1].estimator)

    @cached_property
    def difference(self) -> Contrast:
        """The candidate less the baseline."""
        of_all = self.of_all.difference if self.of_all else None
        contrasting = partial(_difference, self.pair)
        first, second = self.sides[:2]
        return Contrast(first, second, "difference", contrasting, of_all, self.pair.among)

    @property
    def leading(self) -> Measures | Contrast:
        """What the question is about: the one classifier, or the difference of two."""
        return self.difference if self.compared else self.sides[0]

    def lead(self, first: Measures, second: Measures) -> Contrast:
        """Any classifier less another, on the cases of this slice."""
        contrasting = partial(_difference, self.paired(first.estimator, second.estimator))
        return Contrast(first, second, "behind_best", contrasting)

    @cached_property
    def _relations(self) -> list[dict[Relation, Contrast]]:
        """For each classifier: this group against the reference group."""
        if (other := self.against) is None:
            return [{} for _side in self.sides]
        if self.of_all:
            return self.of_all._relations
        if other.confidence != self.confidence:
            other = replace(other, confidence=self.confidence)
        return [
            {
                each: Contrast(ours, theirs, each, partial(self.between_groups, relation=each))
                for each in get_args(Relation)
            }
            for ours, theirs in zip(self.sides, other.sides, strict=True)
        ]

    @property
    def gap(self) -> Contrast:
        """This group less the reference group."""
        return self._relations[0]["gap"]

    def source_of(self, rule: Rule) -> RowSource:
        """What fills the rows that the rule is about."""
        if rule.relation:
            return self._relations[0][rule.relation]
        return self.difference if rule.on_difference else self.sides[0]

    def row(self, rule: Rule, prevalence: float | None) -> EstimateRow:
        return self.source_of(rule).row(rule.ref, prevalence)

    # The groups

    @cached_property
    def reference(self) -> Reference | None:
        level = self.reference_level
        if not (level and self.sample.slices) or level.dimensions[0] in self.slice.dimensions:
            return None
        return reference_among(self.sample.slices, level)

    @cached_property
    def _in_order(self) -> Sample:
        return self.sample.in_order_of_slices()

    @cached_property
    def groups(self) -> list[Self]:
        parts = zip(self._in_order.split(), self.sample.slices, strict=True)
        groups = {where: self._group(sample, where) for sample, where in parts}
        for where, other in self.reference.against.items() if self.reference else ():
            group = groups[where]
            group.against = groups.get(other) or self._group(group.sample.emptied(), other)
        sides, pair = self._grouped
        for position, group in enumerate(groups.values()) if sides else ():
            for own, whole, all_ in zip(group._every_side, self._every_side, sides, strict=True):
                own.listed, own.estimator.among = whole.listed, (all_, position)
            if pair:
                group.pair.among = pair, position
        return list(groups.values())

    def _group(self, sample: Sample, where: Slice) -> Self:
        """Under random effects, a group that is not a study pools its own studies."""
        design = self._design_of_a_group
        if self._groups_are_readers:
            design = Design(dependence=Clusters())
        if self._pools_groups and len(sample.cases):
            sample, design = sample.by_study(where), self.design
        return replace(self, sample=sample, design=design, slice=where, against=None)

    @cached_property
    def _design_of_a_group(self) -> Design:
        """With weights, it knows of the heavy rows that a group may lack."""
        design = self.design.of_a_study
        is_weighted = design.is_linearised and not design.has_formulas
        if not (is_weighted and self.sample.slices and self.metrics is METRICS):
            return design
        whole = under_policy(self.sample, self.policy)
        return replace(design, weighting=design.weighting.among(whole))

    @cached_property
    def _groups_are_readers(self) -> bool:
        return self.sample.is_split_by_reader

    def _readers(self) -> tuple[Figures, ...]:
        """The main figures of each reader, unless its groups already are those."""
        sample = self.sample
        if not sample.readers or self.slice != WHOLE:
            return ()
        if self._groups_are_readers and len(sample.slices[0].dimensions) == 1:
            return ()
        design = Design.of_a_reader(sample.cases)
        split = replace(self, sample=sample.by_reader(), design=design, reference_level=None)
        names = {*_OF_A_READER, *(metric.id for metric in named_metrics(self.settings))}
        return tuple(each.figures(only=names) for each in split.groups)

    @property
    def _pools_groups(self) -> bool:
        return not (self.design.adds_up or self.sample.is_split_by_study)

    @cached_property
    def _grouped(self) -> tuple[list[GroupedEstimator], GroupedDifferences | None]:
        """For each classifier, and for the pair: estimators of all the groups at once."""
        design = self._design_of_a_group
        are_alike = design.is_linearised and not self._pools_groups
        if not (self.sample.slices and are_alike and self.metrics is METRICS):
            return [], None
        groups = Groups(under_policy(self._in_order, self.policy), design, self.confidence)
        each = zip(groups.sample.classifiers, self._every_side, strict=True)
        sides = [GroupedEstimator(groups, classifier, side.refs) for classifier, side in each]
        if not self.compared:
            return sides, None
        return sides, GroupedDifferences(sides[0], sides[1], self.difference.refs)

    # The table

    def table(self, prevalences: tuple[float, ...], of_all: Collection[str] = ()) -> EstimateTable:
        """`of_all` names more metrics to give with each unanswered case as an error."""
        groups = tuple(group.figures(prevalences) for group in advancing(self.groups))
        fill = partial(self.fill, prevalences, groups)
        if not (whole := self.of_all):
            return EstimateTable(self.figures(prevalences), groups, fill=fill)
        # Each group has its ratios and gaps, which are already of all, among its own figures.
        overall, *parts = (
            each.figures(prevalences, (*self.of_all_metrics, *of_all))
            for each in (whole, *replace(whole, reference_level=None).groups)
        )
        return EstimateTable(self.figures(prevalences), groups, overall, tuple(parts), fill=fill)

    def fill(self, prevalences: tuple[float, ...], groups: Sequence[Figures] = ()) -> None:
        """Estimate every metric of every group, so that they share their draws and sorting."""
        sides, pair = self._grouped
        for prevalence in (None, *prevalences) if sides else ():
            for side in self.sides:
                grouped = sides[self._every_side.index(side)]
                grouped.prepare(side.refs(prevalence).values(), prevalence)
            if pair:
                pair.prepare(self.difference.refs(prevalence).values(), prevalence)
        for figures in () if sides else advancing(groups):
            _estimated = [*figures.rows(), *figures.classes]

    def figures(
        self, prevalences: tuple[float, ...] = (), only: Collection[str] | None = None
    ) -> Figures:
        """Its own part of the table. `only` names some of the metrics."""
        stated = tuple(self._figures(prevalence, only) for prevalence in prevalences)
        changes = self.pair.changes if self.compared and self.has_answers else None
        own, readers = self._figures(None, only), self._readers() if only is None else ()
        if changes or stated or readers:
            return replace(own, changes=changes, at_prevalence=stated, readers=readers)
        return own

    def _figures(self, prevalence: float | None, only: Collection[str] | None) -> Figures:
        sides = []
        for side, relations in zip(self.sides, self._relations, strict=True):
            own = side.performance(prevalence, only)
            if relations:
                ratios, gaps = (each.rows(prevalence, only) for each in relations.values())
                own = replace(own, ratios=ratios, gaps=gaps)
            sides.append(own)
        differences = self.difference.rows(prevalence, only) if self.compared else {}
        return Figures(self.slice, prevalence, self.size, tuple(sides), differences)

    # What is estimated

    # By id; and those that are given with each unanswered case as an error.
    metrics: ClassVar[Mapping[str, Metric]]
    of_all_metrics: ClassVar[tuple[str, ...]] = ()
    # The ids of those that sum up a group, where they are not recall and specificity.
    headline: ClassVar[tuple[str, ...]] = ()
    # Whether its figures may be cut off at a bound, while their gaps are not.
    clips: ClassVar[bool] = False

    @staticmethod
    def find_metric(name: str, keyword: str | None = None) -> Metric:
        """The metric of that name. Raises if there is none."""
        raise NotImplementedError

    def estimator(self, sample: Sample, position: int = 0) -> Estimator:
        """Of one classifier, on these cases or on a part of them."""
        return self.design.estimator(sample.cases, sample.classifiers[position], self.confidence)

    def paired(self, first: Estimator, second: Estimator) -> PairedEstimator:
        return self.design.paired(first, second)

    def between_groups(
        self,
        first: Estimator,
        second: Estimator,
        ref: MetricRef,
        at: float | None,
        relation: Relation,
    ) -> Estimate:
        """A group's figure over that of the reference group, or less it."""
        return between_groups(first, second, ref, at, relation)

    def with_unanswered(self) -> Sample:
        """The sample, with each row that lacks an answer put back as an error."""
        return with_unanswered(self.sample)

    def class_sizes(self, sample: Sample) -> Array:
        """A row for each group of the sample: its cases of each true class, answered or not."""
        sizes = np.zeros((len(sample.slices), 2))
        for part in (part for part in (sample, sample.unanswered) if part):
            placed = np.asarray(part.slice_of) >= 0
            place = 2 * np.asarray(part.slice_of, np.intp)[placed] + part.cases.truth[placed]
            count = None if part.cases.count is None else part.cases.count[placed]
            sizes += np.bincount(place, count, sizes.size).reshape(-1, 2)
        return sizes

    def uneven_labels(self) -> Iterable[Caution]:
        """The cautions on who got a label, without regard to time."""
        return ()

    def own_checks(self, found: Sequence[Caution]) -> Iterable[Caution]:
        """More cautions that hold for every part, given those that the common checks found."""
        return ()

    def remarks(self, found: SampleData) -> Iterable[Caution]:
        """The cautions that only advise, about the figures of this slice."""
        return ()

    def watched(self) -> list[Metric]:
        """The metrics on which a weak group is looked for."""
        return []

    def followed(self, side: Measures) -> list[Metric]:
        """The metrics in which a change over time is looked for."""
        raise NotImplementedError

    def tested_as(self, ref: MetricRef) -> MetricRef:
        """The share that changes whenever this metric does, and in the same direction."""
        return ref

    def primary_metrics(self) -> list[Metric]:
        """Those on which a comparison concludes."""
        raise NotImplementedError

    def compared_between_groups(self) -> list[Metric]:
        """Those on which one group is tested against the only other."""
        return []

    def subjects_of(self, rule: Rule) -> Sequence["Analysis"]:
        """The parts that a rule for each is judged in."""
        return [group for group in self.groups if group.against or not rule.relation]

    def mean_of(self, ref: MetricRef) -> MetricRef | None:
        """The metric of all the cases that is a mean of that of those parts, if one is."""
        return ref

    def more_needed(self, rule: Rule, prevalence: float | None) -> MoreNeeded | None:
        """The cases that would settle the rule. None if there is no sample-size formula."""
        return None


def _difference(
    pair: PairedEstimator, first: Estimator, second: Estimator, ref: MetricRef, at: float | None
) -> Estimate:
    """By `pair`, unless the metric counts other cases than those with a truth."""
    pair = pair if first is pair.sides[0] else first.design.paired(first, second)
    return pair.difference(ref, at)
