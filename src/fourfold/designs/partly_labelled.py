"""Cases of which only some have a truth, and whose stratum decided the chance of getting one."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from fourfold.core.cases import NEGATIVE, POSITIVE, Cases
from fourfold.core.classifier import Classifier
from fourfold.core.confusion import Array, Limits, Table, Values
from fourfold.core.estimate import Confidence, Difference, Estimate
from fourfold.core.metric import MetricRef
from fourfold.core.results import Note
from fourfold.core.sample import UNLABELLED
from fourfold.core.table import Changes, SampleSize
from fourfold.designs.clustered import Clusters
from fourfold.designs.estimators import CountEstimator, Estimator
from fourfold.designs.independent import FullVerification, IndependentCases
from fourfold.designs.paired import PairedEstimator
from fourfold.designs.weighted import SamplingWeights
from fourfold.i18n import N_
from fourfold.stats import paired
from fourfold.stats.draws import cell_of
from fourfold.stats.linearised import ScoreMetric
from fourfold.stats.paired import p_from_limits
from fourfold.stats.sorted_scores import SortedScores
from fourfold.stats.two_phase import Ratio, Strata
from fourfold.stats.two_phase_variance import FirstPhase, TwoPhaseEffect
from fourfold.stats.variance import (
    DesignEffect,
    Part,
    Variance,
    effective_size,
    stratified_variance,
)

if TYPE_CHECKING:
    from fourfold.designs.design import Design


_METHOD = "begg_greenes"
# One more positive that weighs this share of them moves a limit by 1% of its reach or so.
_NEGLIGIBLE = 1e-4


@dataclass(frozen=True)
class StratumWeights(SamplingWeights):
    # Whether all the cases had sampling weights to begin with.
    of_a_weighted_sample: bool = False

    draws = "stratum_draws"

    def also_plausible(self, ranking: SortedScores) -> list[SortedScores]:
        heaviest = max(np.asarray(side.cases.weight).max(initial=0) for side in ranking.sides)
        matters = heaviest > _NEGLIGIBLE * ranking.positives.total
        return super().also_plausible(ranking) if matters else []

    def describe(self, size: SampleSize) -> list[Note]:
        assumed = N_(
            "Each labelled case stands for the unlabelled ones of its kind. That assumes that, "
            "among cases of one kind, those to label were picked at random."
        )
        decided = N_(
            "This assumes that only the kinds of case listed below decided who got a label."
        )
        weighted = super().describe(size) if self.of_a_weighted_sample else []
        return [Note(decided, beside_the_answer=True), Note(assumed), *weighted]


@dataclass(frozen=True)
class TwoPhases(IndependentCases):
    # With weights or clusters, the cases with no label matter too. Each estimator has its own.
    first: FirstPhase | None = field(default=None, compare=False, repr=False)

    def spread(self, parts: Sequence[Part], confidence: Confidence) -> Variance:
        if self.first:
            return self.first.spread(parts, confidence)
        return Variance(stratified_variance(parts))


class TwoPhasesInClusters(TwoPhases, Clusters):
    def spread(self, parts: Sequence[Part], confidence: Confidence) -> Variance:
        """Without the cases that have no label, it is that of a weighted sample."""
        return (self.first or Clusters()).spread(parts, confidence)

    def correlation(self, first: Estimator, second: Estimator, ref: MetricRef) -> float:
        """Groups that share clusters are taken as independent, which errs on the wide side."""
        return 0.0

    def describe(self, size: SampleSize) -> list[Note]:
        """With no number, since `size` has only the clusters that got a label."""
        return [Note(N_("The intervals allow for the clusters."))]


class StratifiedEstimator(Estimator):
    """Its `cases` are those with a label, weighted; `everyone` is all that it was given."""

    def __init__(
        self, design: "Design", cases: Cases, classifier: Classifier, confidence: Confidence
    ) -> None:
        self.everyone, self.of_everyone = cases, classifier
        stratum = np.asarray(cases.stratum)
        self.sizes = np.bincount(stratum, cases.mass).astype(np.float64)
        rows = np.arange(len(cases)) if cases.labelled is None else np.flatnonzero(cases.labelled)
        labelled = cases.take(rows)
        labels = np.bincount(stratum[rows], labelled.mass, len(self.sizes))
        self.unlabelled = (self.sizes > 0) & (labels == 0)
        if cases.labelled is not None:
            labelled = design.verification.weighed(cases).take(rows)
        self.first = None
        if len(labelled) and (cases.weight is not None or cases.cluster is not None):
            self.first = FirstPhase(cases, labelled)
        if isinstance(design.dependence, TwoPhases):
            design = replace(design, dependence=replace(design.dependence, first=self.first))
        super().__init__(design, labelled, classifier.take(rows), confidence)

    @property
    def unknown(self) -> str | None:
        return UNLABELLED if self.unlabelled.any() else None

    @property
    def given(self) -> tuple[Cases, Classifier]:
        return self.everyone, self.of_everyone

    def can_answer(self, cases: Cases, answers: Array) -> Array:
        """For each stratum, whether it has an alert, and an all-clear. The undecided are both."""
        stratum, size = np.asarray(cases.stratum), len(self.sizes)
        found = np.bincount(3 * stratum + answers, minlength=3 * size).reshape(size, 3) > 0
        return np.asarray(found[:, [POSITIVE, NEGATIVE]] | found[:, 2:])

    @cached_property
    def answers_given(self) -> Array:
        return self.can_answer(self.everyone, self.of_everyone.answers())

    def exact_alerts(self) -> float | None:
        answers = self.of_everyone.answers()
        is_estimated = self.everyone.weight is not None or (answers > POSITIVE).any()
        return None if is_estimated else self.everyone.total(answers)

    def strata(self, cell: Array, can_answer: Array) -> Strata:
        possible, present = can_answer.repeat(2, axis=1), self.sizes > 0
        place = np.asarray(self.cases.stratum) * possible.shape[1] + cell

        def summed(amounts: Array | None) -> Array:
            cells = np.bincount(place, amounts, possible.size).reshape(possible.shape)
            return cells[present].astype(np.float64)

        if self.everyone.weight is None or not len(self.cases):
            return Strata(self.sizes[present], summed(self.cases.count), possible[present])
        # Kish's effective sizes: that of all the cases, and that of each stratum's labels.
        unit = self.everyone.total_mass / effective_size(self.everyone)
        mass, squares = summed(self.cases.mass), summed(self.cases.weighted(self.cases.weight))
        worth = mass.sum(axis=1) / np.maximum(squares.sum(axis=1), np.finfo(float).tiny)
        return Strata(self.sizes[present] / unit, mass * worth[:, None], possible[present], unit)

    def effect(self, cell: Array, strata: Strata) -> DesignEffect | None:
        return TwoPhaseEffect(self.first, cell, strata) if self.first else None

    def answering(self, answers: Array) -> CountEstimator:
        can_answer = self.can_answer(self.cases, answers) | self.unlabelled[:, None]
        return StratifiedCounts(self, answers, can_answer)

    @cached_property
    def from_counts(self) -> CountEstimator:
        return StratifiedCounts(self, self.classifier.answers(), self.answers_given)

    def estimate(self, ref: MetricRef, prevalence: float | None = None) -> Estimate:
        if self.unknown and isinstance(ref.metric, ScoreMetric):
            return Estimate.undefined(UNLABELLED)
        return super().estimate(ref, prevalence)


class StratifiedCounts(CountEstimator):
    cells: Strata

    def __init__(self, of: StratifiedEstimator, answers: Array, can_answer: Array) -> None:
        self.design, self.confidence = of.design, of.confidence
        self.cases, self.answers = replace(of.cases, pred=answers), answers
        self.cell = cell_of(of.cases.truth, answers)
        self.cells = of.strata(self.cell, can_answer)
        self.table, self.unknown = Table.of(*self.cells.totals), of.unknown
        self._sums = of.effect(self.cell, self.cells)

    def _ratio(self, ref: MetricRef, prevalence: float | None) -> Ratio | None:
        fraction = ref.of_counts.fraction if prevalence is None else None
        return Ratio.of(self.cells, *fraction(Table(*np.eye(4)))) if fraction else None

    def value(self, ref: MetricRef, prevalence: float | None) -> float:
        if not self.unknown:
            return super().value(ref, prevalence)
        return ratio.value if (ratio := self._ratio(ref, prevalence)) else math.nan

    def estimate(self, ref: MetricRef, prevalence: float | None) -> Estimate:
        if self.unknown and not self._ratio(ref, prevalence):
            return Estimate.undefined(UNLABELLED)
        return super().estimate(ref, prevalence)

    def _interval(self, ref: MetricRef, prevalence: float | None) -> tuple[str, Limits]:
        if ratio := self._ratio(ref, prevalence):
            return _METHOD, ratio.limits(
                self.confidence, ref.metric.bounds, self.inflation(ref, prevalence)
            )
        return super()._interval(ref, prevalence)


class StratifiedPair(PairedEstimator):
    sides: tuple[StratifiedEstimator, StratifiedEstimator]

    def __init__(self, design: "Design", first: Estimator, second: Estimator) -> None:
        super().__init__(first.design, first, second)

    @cached_property
    def _sums(self) -> DesignEffect | None:
        return self.sides[0].effect(self._cell, self._cells)

    @property
    def changes(self) -> Changes | None:
        return None if np.isnan(self._cells.totals[2:6]).any() else super().changes

    @cached_property
    def _cells(self) -> Strata:
        first, second = (side.answers_given for side in self.sides)
        both = (first[:, :, None] & second[:, None, :]).reshape(-1, 4)
        return self.sides[0].strata(self._cell, both)

    def _difference(self, ref: MetricRef, prevalence: float | None) -> Difference:
        """Where both have one denominator, the cases on which they agree may need no label."""
        fraction = None if isinstance(ref.metric, ScoreMetric) else ref.of_counts.fraction
        if fraction and prevalence is None:
            (ours, trials), (theirs, others) = paired.terms_of(fraction)
            ratio = (trials == others).all() and Ratio.of(self._cells, ours - theirs, trials)
            if ratio and not math.isnan(value := ratio.value):
                bounds = ref.metric.difference_bounds
                limits = ratio.limits(self.confidence, bounds, self._inflation(ratio))
                found = Difference.within(value, *limits, _METHOD, bounds)
                found = found.with_p(p_from_limits(value, limits, self.confidence))
                return self.design.dependence.marked(found)
        return super()._difference(ref, prevalence)

    def _inflation(self, ratio: Ratio) -> float:
        def of_cells(cells: Array) -> Values:
            return cells @ ratio.hits / (cells @ ratio.trials)

        sums = self._sums
        return float(sums.inflation(of_cells, ratio.trials > 0, self.confidence)) if sums else 1.0


class PartialVerification(FullVerification):
    """Only some cases have a truth, picked at random within each stratum."""

    estimator, paired = StratifiedEstimator, StratifiedPair

    def weighed(self, cases: Cases) -> Cases:
        """The same rows, where the labelled cases weigh for all those of their stratum."""
        if cases.labelled is None:
            return cases
        stratum = np.asarray(cases.stratum)
        sizes = np.bincount(stratum, cases.mass)
        labels = np.bincount(stratum, cases.weighted(cases.labelled))
        weight = (sizes / np.where(labels > 0, labels, 1))[stratum] * cases.labelled
        weight *= 1 if cases.weight is None else cases.weight
        return replace(cases, weight=weight, labelled=None)
