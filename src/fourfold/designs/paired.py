"""One classifier's metrics less another's, on the same cases."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, cast

import numpy as np

from fourfold.core.cases import Cases
from fourfold.core.confusion import Array, Limits, Values
from fourfold.core.estimate import Difference
from fourfold.core.metric import MetricRef
from fourfold.core.table import Change, Changes
from fourfold.designs.estimators import Estimator
from fourfold.stats import lattice, paired
from fourfold.stats.draws import Cells, Drawable
from fourfold.stats.linearised import ScoreMetric
from fourfold.stats.paired import linearised_difference
from fourfold.stats.saddlepoint import proportion_limits
from fourfold.stats.variance import DesignEffect

if TYPE_CHECKING:
    from fourfold.designs.design import Design
    from fourfold.designs.grouped_differences import GroupedDifferences


class PairedEstimator:
    # For a group that is computed together with the others: they, and its position.
    among: "tuple[GroupedDifferences, int] | None" = None

    def __init__(self, design: "Design", first: Estimator, second: Estimator) -> None:
        self.design, self.sides = design, (first, second)
        self.cases, self.confidence = first.cases, first.confidence
        self._known: dict[tuple[MetricRef, float | None], Difference] = {}

    @property
    def changes(self) -> Changes | None:
        shared = self.among[0].totals(self.among[1]) if self.among else None
        totals = self._cells.totals if shared is None else shared
        sizes = [self.design.weighting.amount(total) for total in totals]
        return Changes(Change(sizes[2], sizes[4]), Change(sizes[5], sizes[3]))

    def difference(self, ref: MetricRef, prevalence: float | None = None) -> Difference:
        key = ref, ref.metric.applied(prevalence)
        if self.among and (record := self.among[0].records(*key)[self.among[1]]):
            value, low, high, method, p = record
            return Difference(value, low, high, method, p=p)
        if (found := self._known.get(key)) is None:
            found = self._known[key] = self._difference(*key)
        return found

    def _difference(self, ref: MetricRef, prevalence: float | None) -> Difference:
        first, second = (
            self.sides[0].estimate(ref, prevalence),
            self.sides[1].estimate(ref, prevalence),
        )
        value = first.value - second.value
        if math.isnan(value):
            undefined = [side.reason for side in (first, second) if math.isnan(side.value)]
            return Difference(value, reason=next(iter(undefined), "both_infinite"))
        if first.method == second.method == "exact":
            return Difference(value, value, value, first.method)
        if paired.is_rounding(first.value, second.value, ref.metric):
            value = 0.0
        if not (
            isinstance(ref.metric, ScoreMetric) or self.sides[0].from_counts.has_own_costs(ref)
        ):
            return self.design.dependence.marked(self._from_counts(ref, value, prevalence))
        if math.isinf(value):
            return Difference(value, value, value, first.method)  # as for the infinite side itself
        with np.errstate(all="ignore"):
            return self.design.dependence.marked(self._linearised(ref, prevalence))

    def _from_counts(self, ref: MetricRef, value: float, prevalence: float | None) -> Difference:
        metric, confidence = ref.of_counts, self.confidence
        terms, factor = None, self.design.inflation
        if metric.fraction and prevalence is None:
            terms = paired.terms_of(metric.fraction)
        if self._sums is not None:
            factor *= float(paired.inflation(self._sums, ref, prevalence, confidence))
            if math.isnan(factor):
                return Difference(value, reason="too_few_clusters")
        cells, has_formulas = self._cells, self.design.has_formulas
        totals, method = cells.totals / factor, self.design.weighting.draws
        is_a_share = terms is not None and paired.share_a_denominator(terms)
        with np.errstate(all="ignore"):
            if terms and is_a_share and has_formulas:
                method, (limits, p) = "tango", paired.tango_of_cells(terms, totals, confidence)
            elif terms and is_a_share and confidence.exact and isinstance(cells, Cells):
                (ours, trials), (theirs, _same) = terms
                limits = proportion_limits(*cells.gammas(factor), ours - theirs, trials, confidence)
                p = paired.p_from_limits(value, limits, confidence)
            else:
                limits, p = self._drawn(ref, value, prevalence, factor)
                if terms and has_formulas and metric.follows:
                    p = paired.score_test(terms, totals)
        return Difference.within(value, *limits, method, metric.difference_bounds).with_p(p)

    def _drawn(
        self, ref: MetricRef, value: float, prevalence: float | None, inflation: float
    ) -> tuple[Limits, Values]:
        """The limits and the p-value."""
        confidence, totals = self.confidence, self._cells.totals / inflation
        if self.design.has_formulas and lattice.serves(confidence, totals):
            found = lattice.paired_limits(totals[None], [ref], prevalence, confidence)[0, 0]
            return (found[0], found[1]), lattice.paired_p(value, found, confidence)
        order, cells = self._in_order
        draws = paired.between(ref, paired.tables(cells.draws(confidence, inflation), prevalence))
        low, high, p = paired.summary_of_draws(draws, order, value, confidence)
        return (low, high), p

    @cached_property
    def _in_order(self) -> tuple[int, Drawable]:
        return paired.in_fixed_order(self._cells)

    def _linearised(self, ref: MetricRef, prevalence: float | None) -> Difference:
        classes = self.cases.by_class(prevalence)

        def variance(influence: Sequence[Array]) -> float:
            parts = list(zip(classes, influence, strict=True))
            spread = self.design.spread(parts, self.confidence, prevalence is not None)
            return float(spread.variance)

        ours, theirs = (side.influence(ref, prevalence) for side in self.sides)
        apart = [a - b for a, b in zip(ours, theirs, strict=True)]
        symmetric = isinstance(ref.metric, ScoreMetric) and ref.metric.symmetric
        unseen = self._unseen_variance() if symmetric and not self.confidence.classic else 0.0
        # One side can jump without the other, so then no case tells how they vary together.
        jumps = any(side.jumps(ref, prevalence) for side in self.sides)
        return linearised_difference(
            ref.metric,
            [side.estimate(ref, prevalence) for side in self.sides],
            [variance(influence) for influence in (ours, theirs, apart)],
            self.confidence,
            smaller_class=0 if jumps else self._smaller_class(ref, classes),
            symmetric=symmetric and (self.design.has_formulas or unseen > 0),
            unseen=unseen,
        )

    def _unseen_variance(self) -> float:
        return self.design.weighting.unseen_in_auc_difference(self.sides)

    def _smaller_class(self, ref: MetricRef, classes: Sequence[Cases]) -> int:
        return min(members.size for members in classes)

    @cached_property
    def _cell(self) -> Array:
        first, second = (side.from_counts.answers for side in self.sides)
        return paired.joint_cell(self.cases.truth, first, second)

    @cached_property
    def _cells(self) -> Drawable:
        classifiers = [side.classifier for side in self.sides]
        weighting = self.design.weighting.answered_by(self.cases, classifiers)
        return weighting.cells(self.cases, self._cell, 8)

    @cached_property
    def _sums(self) -> DesignEffect | None:
        return self.design.dependence.sums(self.cases, self._cell, cast(Cells, self._cells))
