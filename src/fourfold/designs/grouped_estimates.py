"""One classifier's estimates in many groups, computed for all at once."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from fourfold.core.classifier import Classifier
from fourfold.core.confusion import Array, Limits, Table
from fourfold.core.metric import MetricRef
from fourfold.designs.grouped import Found, GroupedRecords, Groups
from fourfold.stats import lattice
from fourfold.stats.count_intervals import formula_interval, has_formula
from fourfold.stats.draws import Cells, DrawnTable, limits_of_rows
from fourfold.stats.segment_metrics import RECIPES, FoldSegments, InSegments, recipe_of
from fourfold.stats.segments import RankedSegments, Segments
from fourfold.stats.variance import ClusterSums, Variance

# Such a variance may be nothing but rounding, which must not decide how much clusters matter.
_NO_VARIANCE = 1e-18


class GroupedEstimator(GroupedRecords):
    def __init__(
        self,
        groups: Groups,
        classifier: Classifier,
        listed: Callable[[float | None], Mapping[str, MetricRef]],
    ) -> None:
        super().__init__(groups, listed)
        self.classifier = classifier

    def _tables(self) -> tuple[Cells, ClusterSums | None]:
        return self.groups.tables(self.classifier)

    def _from_counts(self, refs: list[MetricRef], prevalence: float | None) -> Iterator[Found]:
        """As `CountEstimator`."""
        (cells, sums), groups, design = self._counted, self.groups, self.design
        table, drawn = Table(*cells.totals), dict[MetricRef, Array]()
        intervals: dict[MetricRef, tuple[Any, Limits]] = {}
        for ref in refs:
            if groups.is_counted(ref):
                alerts = np.where(groups.are_usual, table.predicted_positives, np.nan)
                yield ref, np.arange(groups.size), "exact", [alerts] * 3
                continue
            shown = 1.0 if sums is None else sums.inflation_of(ref, prevalence, self.confidence)
            inflation = groups.inflation(shown)
            if design.has_formulas and has_formula(ref.of_counts, prevalence):
                scaled = table.scaled(1 / inflation)
                intervals[ref] = formula_interval(
                    ref.of_counts, scaled, self.confidence, prevalence
                )
            else:
                drawn[ref] = inflation
        for alike in self._sharing_draws([*drawn]):
            found = self._drawn(alike, drawn[alike[0]], prevalence)
            intervals |= {
                r: (design.weighting.draws, tuple(f.T)) for r, f in zip(alike, found, strict=True)
            }
        for ref, (method, limits) in intervals.items():
            values = ref.of_counts.value(table, ref.parameters, prevalence)
            yield ref, np.arange(groups.size), method, [values, *limits]

    def _drawn(self, refs: list[MetricRef], inflation: Array, prevalence: float | None) -> Array:
        """By metric, then by group: the two limits."""
        cells, confidence = self._counted[0], self.confidence

        def on_lattice(_groups: Array, totals: Array) -> Array:
            return lattice.metric_limits(totals, refs, prevalence, confidence)

        def of_one(at: int, among: int) -> Array:
            drawn = cells.of_table(at).draws(confidence, inflation[at], among=among)
            table = DrawnTable.at(prevalence, *drawn)
            draws = np.empty((len(refs), drawn.shape[1]))
            for row, ref in zip(draws, refs, strict=True):
                row[:] = ref.of_counts.formula(table, ref.parameters)
            return limits_of_rows(draws, confidence)

        return self.groups.by_draws(cells, inflation, (len(refs), 2), on_lattice, of_one)

    def _from_scores(self, refs: list[MetricRef], prevalence: float | None) -> Iterator[Found]:
        """As `ScoreEstimator`."""
        # The other methods have their own allowance for a case that the sample lacks.
        is_weighted = self.groups.cases.weight is not None
        widened = [ref for ref in refs if is_weighted and RECIPES[ref.id].method != "gamma"]

        def work(as_read: Segments) -> list[Array]:
            segments = as_read.in_order()
            found = self._linearised(segments, refs, prevalence)
            if widened:
                others, in_doubt = segments.with_unseen_positive()
                more = self._linearised(others, widened, prevalence)
                found += (np.where(in_doubt, np.nan, each) for each in more)
            return found

        taken, columns = self.groups.of_scores([self.classifier], work)
        is_plain = self.design.is_plain and prevalence is None
        recipes = {ref: recipe_of(ref.id, self.confidence, is_plain) for ref in refs}
        found: dict[MetricRef, list[Array]] = {}
        for ref, (values, variance, inflation, *terms) in zip(
            refs + widened, columns, strict=False
        ):
            spread = Variance(variance * self.design.inflation, inflation * self.design.inflation)
            low, high = recipes[ref].limits(values, spread, self.confidence, *terms)
            if own := found.get(ref):
                values, low, high = (
                    own[0] + 0 * values,
                    np.minimum(low, own[1]),
                    np.maximum(high, own[2]),
                )
            found[ref] = [values, low, high]
        for ref, each in found.items():
            yield ref, taken, recipes[ref].method, each

    def _linearised(
        self, segments: RankedSegments, refs: list[MetricRef], prevalence: float | None
    ) -> list[Array]:
        """For each metric, by group: its value, its variance and inflation, and its other terms."""
        of_folds = [ref for ref in refs if self.groups.is_by_folds(ref)]
        folds, found = FoldSegments(segments) if of_folds else None, []
        segments, by_class = segments.at_prevalence(prevalence), prevalence is not None
        for ref in refs:
            if folds is None or ref not in of_folds:
                found.append(self._with_spread(segments, RECIPES[ref.id].find(segments), by_class))
                continue
            found.append(np.full((5, len(segments.lengths)), np.nan))
            if len(folds.present):
                found[-1][:, folds.present] = self._with_spread(
                    folds.groups, folds.mean(ref.id), by_class
                )
        return found

    def _with_spread(self, segments: Segments, found: InSegments, by_class: bool) -> Array:
        variance, inflation = segments.spread(found.influence, self.confidence, by_class)
        is_sound = np.asarray(variance > _NO_VARIANCE * inflation) | self.design.is_plain
        return np.array(
            [np.where(is_sound, found.values, np.nan), variance, inflation, *found.terms]
        )
