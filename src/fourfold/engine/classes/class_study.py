"""A sample of classes under its design: its averages, each class against the rest, its groups."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

import numpy as np

from fourfold.core.cases import Cases
from fourfold.core.caution import Caution
from fourfold.core.classes import (
    FALSE_ALARM,
    FOUND,
    MISSED,
    AgainstTheRest,
    ClassFigures,
    ClassSample,
)
from fourfold.core.classifier import Classifier
from fourfold.core.confusion import Array
from fourfold.core.estimate import Confidence
from fourfold.core.figures import ByMetric, SampleSize
from fourfold.core.finding import EstimateRow
from fourfold.core.metric import Metric, MetricRef
from fourfold.core.rule import Rule
from fourfold.core.sample import WHOLE, Dimension, Sample, Slice
from fourfold.core.settings import Settings
from fourfold.designs.design import Design
from fourfold.designs.multiclass import AverageEstimator
from fourfold.engine.classes.class_gaps import for_one_class, with_unanswered
from fourfold.engine.lazy import Lazy
from fourfold.engine.study import Analysis
from fourfold.engine.withholding import withheld
from fourfold.options.settings import confidence_of
from fourfold.stats.multiclass import AVERAGES
from fourfold.stats.registry import MAIN

_OF_A_CLASS = (*MAIN, "roc_auc", "average_precision")
# The truth and the answer of each outcome, then those of a true negative.
_TRUTH, _ANSWER = np.array([True, False, True, False]), np.array([1, 1, 0, 0], np.int8)


@dataclass(eq=False, repr=False)
class ClassStudy(Lazy):
    """`replace` gives one that computes everything afresh."""

    compared = False

    sample: ClassSample
    design: Design
    settings: Settings
    confidence: Confidence
    dimension: Dimension
    slice: Slice = WHOLE
    cautions: tuple[Caution, ...] = ()
    adds_up = True

    @classmethod
    def of(cls, sample: ClassSample, settings: Settings) -> "ClassStudy":
        name, taken = "class", sample.slices[0].key if sample.slices else {}
        while name in taken:
            name += "_"
        dimension = Dimension(name, sample.labels)
        return cls(sample, Design.of(settings), settings, confidence_of(settings), dimension)

    @cached_property
    def _classifier(self) -> Classifier:
        return replace(self.sample.classifiers[0], score=None)

    @cached_property
    def tally(self) -> ClassSample:
        """The answers alone, with equal rows as one."""
        return _merged(replace(self.sample, classifiers=(self._classifier,)))

    @cached_property
    def _estimator(self) -> AverageEstimator:
        whole = self.tally
        if whole.slices:
            whole = _merged(replace(whole, slices=(), slice_of=None))
        return AverageEstimator(self.design, whole, self.confidence)

    @cached_property
    def size(self) -> SampleSize:
        return self.design.size(self._estimator.answered)

    @cached_property
    def numbers(self) -> tuple[Array, Array]:
        """Of each class, whatever the weights: its true cases, and those predicted to be of it."""
        sums = self.tally.sums(self.tally.cases.count)
        return sums[FOUND] + sums[MISSED], sums[FOUND] + sums[FALSE_ALARM]

    @cached_property
    def averages(self) -> ByMetric:
        return {found.ref.id: found for found in self._findings(list(AVERAGES.values()))}

    def _findings(self, metrics: list[Metric]) -> list[EstimateRow]:
        estimates = zip(metrics, self._estimator.estimates(metrics), strict=True)
        found = (
            EstimateRow(self._classifier, self.slice, None, MetricRef(m), e) for m, e in estimates
        )
        return [withheld(each, self.cautions) for each in found]

    @cached_property
    def of_all(self) -> ClassFigures | None:
        """With the caution `abstains`: the averages that count each unanswered case as an error."""
        if all(caution.code != "abstains" for caution in self.cautions):
            return None
        analysis = replace(self, sample=with_unanswered(self.tally))
        found = analysis._findings([AVERAGES["accuracy"], AVERAGES["macro_recall"]])
        return ClassFigures(self.slice, analysis.size, {each.ref.id: each for each in found})

    def more_needed(self, _rule: Rule, _prevalence: float | None) -> None:
        """No formula says it of an average."""

    def finding(self, rule: Rule, _prevalence: float | None) -> EstimateRow:
        """Of a rule on a class's own measure, the mean over the classes."""
        name = rule.ref.id
        return self._findings([AVERAGES.get(name) or AVERAGES[f"macro_{name}"]])[0]

    @cached_property
    def groups(self) -> list["ClassStudy"]:
        parts = zip(self.sample.split(), self.sample.slices, strict=True)
        return [replace(self, sample=cast(ClassSample, part), slice=at) for part, at in parts]

    @cached_property
    def present(self) -> list[int]:
        """The positions of its classes. A group has only those that its cases involve."""
        true, said = self.numbers
        if self.slice == WHOLE or not self.size.total:
            return list(range(len(true)))
        return [int(position) for position in np.flatnonzero(true + said)]

    def class_in(self, where: Slice, position: int) -> Slice:
        return Slice((*where.dimensions, self.dimension), (*where.positions, position))

    def against_the_rest(
        self, position: int, with_scores: bool = True, with_gaps: bool = False
    ) -> Analysis:
        """Not kept, since a ranking for each of many classes would fill the memory.

        `with_gaps`, it has the rows that lack a truth or an answer too.
        """
        whole = self.sample
        scored = whole.classifiers[0].score is not None and position not in whole.unscored
        sample = self._ranked(position) if scored and with_scores else self._counted(position)
        slices = tuple(self.class_in(where, position) for where in whole.slices)
        sample = replace(sample, slices=slices, ledger=whole.ledger, paths=whole.paths)
        if with_gaps:
            sample = for_one_class(sample, whole, position)
        return Analysis(
            sample,
            self.design,
            self.settings,
            self.confidence,
            None,
            self.class_in(self.slice, position),
            cautions=tuple(each.for_class(whole.labels[position]) for each in self.cautions),
        )

    def _ranked(self, position: int) -> Sample:
        sample = self.sample
        if sample.unknown is not None:
            sample = cast(ClassSample, sample.take(np.flatnonzero(~_lacking(sample, position))))
        classifier = sample.classifiers[0]
        score = np.ascontiguousarray(np.asarray(classifier.score)[:, position])
        own = replace(
            classifier,
            pred=sample.has(sample.pred, position).view(np.int8),
            score=score,
            probabilities=bool(((score >= 0) & (score <= 1)).all()),
        )
        cases = replace(sample.cases, truth=sample.has(sample.cases.truth, position))
        ranked = Sample(cases, (own,), slice_of=sample.slice_of)
        # Plain rows need no fixed order, since they are sorted anyway.
        return ranked.merged() if len(cases) and len(cases.columns()) > 1 else ranked

    @cached_property
    def _kinds(self) -> tuple[Array, Array, Array]:
        """Rows alike but for their classes: one of each kind, each row's kind, and their cases."""
        tally = self.tally
        columns = (tally.cases.weight, tally.cases.cluster, tally.slice_of)
        first, kind = np.zeros((2, len(tally.cases)), np.intp)
        for column in (np.zeros(len(kind)), *(each for each in columns if each is not None)):
            levels, level = np.unique(column, return_inverse=True)
            _keys, first, kind = np.unique(kind * len(levels) + level, True, True)
        return first, kind, np.bincount(kind, tally.cases.count)

    def _counted(self, position: int) -> Sample:
        """From the rows that involve the class alone, since with many classes those are few."""
        (first, kind, totals), (row, of, outcome) = self._kinds, self.tally.involvements
        own = slice(*np.searchsorted(of, [position, position + 1]))
        cell = outcome[own] * len(first) + kind[row[own]]
        amounts = np.asarray(self.tally.cases.count)[row[own]]
        cells = np.bincount(cell, amounts, 4 * len(first)).reshape(4, len(first))
        if self.tally.unknown is not None:
            lacking = self.tally.cases.count * _lacking(self.tally, position)
            totals = totals - np.bincount(kind, lacking)
        cells[3] = totals - cells.sum(axis=0)
        cell, of_kind = np.nonzero(cells)
        part = self.tally.take(first[of_kind])
        cases: Cases = replace(part.cases, truth=_TRUTH[cell], count=cells[cell, of_kind])
        answers = replace(self._classifier, pred=_ANSWER[cell])
        return Sample(cases, (answers,), slice_of=part.slice_of)

    def each_class(self) -> Iterator[AgainstTheRest]:
        for position in self.present:
            analysis = self.against_the_rest(position, with_scores=False)
            found = analysis.sides[0].findings(_OF_A_CLASS, None)
            if self.sample.classifiers[0].score is not None:
                ranked = self.against_the_rest(position).sides[0]
                for name, each in ranked.findings(_OF_A_CLASS[len(MAIN) :], None).items():
                    found[name] = replace(each, classifier=self._classifier)
            label = self.sample.labels[position]
            yield AgainstTheRest(
                label, analysis.slice, analysis.size, analysis.sides[0].counts, found
            )


def _lacking(sample: ClassSample, position: int) -> Array:
    return np.asarray(
        sample.lacks(sample.cases.truth, position) | sample.lacks(sample.pred, position)
    )


def _merged(sample: ClassSample) -> ClassSample:
    if len(sample.cases):
        return cast(ClassSample, sample.merged())
    return replace(sample, cases=replace(sample.cases, count=np.zeros(0)))
