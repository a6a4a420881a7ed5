"""The differences between two classifiers in many groups, computed for all at once."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import cast

import numpy as np

from fourfold.core.confusion import Array, Values
from fourfold.core.metric import MetricRef
from fourfold.core.row import Record
from fourfold.designs.grouped import Found, GroupedRecords
from fourfold.designs.grouped_estimates import GroupedEstimator
from fourfold.stats import lattice, paired
from fourfold.stats.draws import Cells
from fourfold.stats.linearised import ScoreMetric
from fourfold.stats.segment_metrics import RECIPES, FoldSegments
from fourfold.stats.segments import Segments
from fourfold.stats.variance import ClusterSums

# A variance this small beside another may be nothing but the rounding of sums across groups.
_FAINT = 1e-12


class GroupedDifferences(GroupedRecords):
    def __init__(
        self,
        first: GroupedEstimator,
        second: GroupedEstimator,
        listed: Callable[[float | None], Mapping[str, MetricRef]],
    ) -> None:
        super().__init__(first.groups, listed)
        self.sides = first, second

    def _tables(self) -> tuple[Cells, ClusterSums | None]:
        return self.groups.tables(*(side.classifier for side in self.sides))

    def _from_counts(self, refs: list[MetricRef], prevalence: float | None) -> Iterator[Found]:
        """As `PairedEstimator._from_counts`."""
        (cells, sums), groups = self._counted, self.groups
        everyone, drawn = np.arange(groups.size), dict[MetricRef, Array]()
        tested: dict[MetricRef, Values] = {}
        differences = {ref: self._values(ref, prevalence) for ref in refs}
        for ref, values in differences.items():
            if groups.is_counted(ref):
                alerts = np.where(groups.are_usual, values, np.nan)
                yield ref, everyone, "exact", [alerts, alerts, alerts, np.nan * alerts]
                continue
            fraction = ref.of_counts.fraction if prevalence is None else None
            terms = paired.terms_of(fraction) if fraction else None
            inflation = groups.inflation(
                1.0 if sums is None else paired.inflation(sums, ref, prevalence, self.confidence)
            )
            totals, terms = (
                (cells.totals / inflation).T,
                terms if self.design.has_formulas else None,
            )
            if terms and paired.share_a_denominator(terms):
                limits, p = paired.tango_of_cells(terms, totals, self.confidence)
                yield ref, everyone, "tango", [values, *limits, p.astype(float)]
                continue
            drawn[ref] = inflation
            if terms and ref.of_counts.follows:
                tested[ref] = paired.score_test(terms, totals).astype(float)
        for alike in self._sharing_draws([*drawn]):
            each = np.array([differences[ref] for ref in alike])
            found = self._drawn(alike, each, drawn[alike[0]], prevalence).transpose(0, 2, 1)
            for ref, values, (low, high, p) in zip(alike, each, found, strict=True):
                columns: list[Values] = [values, low, high, tested.get(ref, p)]
                yield ref, everyone, self.design.weighting.draws, columns

    def _values(self, ref: MetricRef, prevalence: float | None) -> Array:
        tables = paired.tables(self._counted[0].totals)
        first, second = (ref.of_counts.value(each, ref.parameters, prevalence) for each in tables)
        is_rounding = paired.is_rounding(first, second, ref.metric) & (
            not self.groups.is_counted(ref)
        )
        return np.where(is_rounding, 0.0, first - second)

    def _drawn(
        self, refs: list[MetricRef], values: Array, inflation: Array, prevalence: float | None
    ) -> Array:
        """By metric, then by group: the two limits and the p-value."""
        cells, confidence = self._counted[0], self.confidence

        def on_lattice(groups: Array, totals: Array) -> Array:
            found = lattice.paired_limits(totals, refs, prevalence, confidence)
            for summary, value in zip(found, values[:, groups], strict=True):
                summary[:, 2] = lattice.paired_p(value, summary, confidence)
            return found[:, :, :3]

        def of_one(at: int, among: int) -> list[Values]:
            order, own = paired.in_fixed_order(cells.of_table(at))
            sides = paired.tables(own.draws(confidence, inflation[at], among=among), prevalence)
            return [
                paired.summary_of_draws(paired.between(ref, sides), order, value, confidence)
                for ref, value in zip(refs, values[:, at], strict=True)
            ]

        return self.groups.by_draws(cells, inflation, (len(refs), 3), on_lattice, of_one)

    def _from_scores(self, refs: list[MetricRef], prevalence: float | None) -> Iterator[Found]:
        """As `PairedEstimator._linearised`."""
        classifiers, confidence = [side.classifier for side in self.sides], self.confidence
        taken, columns = self.groups.of_scores(
            classifiers, partial(self._linearised, refs, prevalence)
        )
        for side in self.sides:
            side.prepare(refs, prevalence)
        for ref, (*variances, smaller_class, unseen) in zip(refs, columns, strict=False):
            first, second = (_limited(side.records(ref, prevalence), taken) for side in self.sides)
            symmetric = cast(ScoreMetric, ref.metric).symmetric
            symmetric &= self.design.has_formulas | (unseen > 0)
            method, limits = paired.linearised_limits(
                ref.metric, (first, second), variances, confidence, smaller_class, symmetric, unseen
            )
            is_sound = np.min(variances, axis=0) > _FAINT * np.max(
                variances, axis=0, initial=_FAINT
            )
            values = np.where(is_sound, first[0] - second[0], np.nan)
            p = paired.p_from_limits(values, limits, confidence)
            yield ref, taken, method.tolist(), [values, *limits, p]

    def _linearised(
        self, refs: list[MetricRef], prevalence: float | None, first: Segments, second: Segments
    ) -> list[Array]:
        """For each metric, by group: three variances, the smaller class, the unseen variance."""
        design, found, by_class = self.design, [], prevalence is not None
        first, second = first.at_prevalence(prevalence), second.at_prevalence(prevalence)
        of_folds = [ref for ref in refs if self.groups.is_by_folds(ref)]
        folds = [FoldSegments(side.ranked) for side in (first, second) if of_folds]
        for ref in refs:
            smaller_class = np.minimum(*first.sizes)
            if ref in of_folds:
                ours, theirs = (each.influence(ref.id) for each in folds)
                if len(folds[0].present):
                    smaller_class[folds[0].present] = np.minimum(*folds[0].groups.sizes)
            else:
                ours, theirs = (RECIPES[ref.id].find(side).influence for side in (first, second))
            spreads = (
                first.spread(each, self.confidence, by_class)
                for each in (ours, theirs, ours - theirs)
            )
            variances = [spread.variance * design.inflation for spread in spreads]
            unseen = np.zeros(len(smaller_class))
            if cast(ScoreMetric, ref.metric).symmetric and not self.confidence.classic:
                unseen += design.weighting.unseen_in_auc_differences(first, second)
            found.append(np.array([*variances, np.ceil(smaller_class / design.inflation), unseen]))
        return found


def _limited(records: list[Record | None], groups: Array) -> tuple[Array, Array, Array]:
    """The values and limits of those groups, with NaN where there is no record."""
    values, low, high = np.array([(records[at] or [np.nan] * 3)[:3] for at in groups.tolist()]).T
    return values, low, high
