"""The differences between two classifiers in many groups of independent cases, all at once."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import cast

import numpy as np

from fourfold.core.confusion import Array, Values
from fourfold.core.estimate import Difference
from fourfold.core.metric import MetricRef
from fourfold.designs.grouped import GroupedEstimator
from fourfold.stats import lattice, paired
from fourfold.stats.linearised import ScoreMetric
from fourfold.stats.paired import linearised_difference
from fourfold.stats.segment_metrics import RECIPES
from fourfold.stats.segments import Segments

# By group, with None where the group must find its own.
Column = list[Difference | None]
# A variance this small beside another may be nothing but the rounding of sums across groups.
_FAINT = 1e-12


class GroupedDifferences:
    def __init__(self, first: GroupedEstimator, second: GroupedEstimator) -> None:
        self.sides, self.groups, self.confidence = (first, second), first.groups, first.confidence
        self._known: dict[tuple[MetricRef, float | None], Column] = {}

    def differences(self, ref: MetricRef, prevalence: float | None) -> Column:
        if (found := self._known.get((ref, prevalence))) is None:
            self.prepare([ref], prevalence)
        return found or self._known[ref, prevalence]

    def prepare(self, refs: Iterable[MetricRef], prevalence: float | None) -> None:
        new = [ref for ref in refs if (ref, prevalence) not in self._known]
        with np.errstate(all="ignore"):
            found = dict(self._from_counts([*filter(self.groups.takes_counts, new)], prevalence))
            found |= self._from_scores([r for r in new if self.groups.takes_scores(r, prevalence)])
        self._known |= {(ref, prevalence): found.get(ref, [None] * self.groups.size) for ref in new}

    @cached_property
    def totals(self) -> Array:
        first, second = (side.classifier.answers() for side in self.sides)
        return self.groups.totals(paired.joint_cell(self.groups.cases.truth, first, second), 8)

    def _from_counts(
        self, refs: list[MetricRef], prevalence: float | None
    ) -> Iterator[tuple[MetricRef, Column]]:
        drawn = {}
        for ref in refs:
            fraction = ref.of_counts.fraction if prevalence is None else None
            terms = paired.terms_of(fraction) if fraction else None
            if terms and paired.share_a_denominator(terms):
                limits, p = paired.tango_of_cells(terms, self.totals, self.confidence)
                yield ref, _column(ref, "tango", self._values(ref, prevalence), *limits, p)
            elif lattice.serves(self.confidence, self.totals):
                drawn[ref] = terms if ref.of_counts.follows else None
        if not drawn:  # scores with no threshold have no totals
            return
        summaries = lattice.paired_limits(self.totals, [*drawn], prevalence, self.confidence)
        for (ref, terms), summary in zip(drawn.items(), summaries, strict=True):
            values = self._values(ref, prevalence)
            if terms:
                p = paired.score_test(terms, self.totals)
            else:
                each = zip(values.tolist(), summary.tolist(), strict=True)
                p = np.array([lattice.paired_p(value, row, self.confidence) for value, row in each])
            yield ref, _column(ref, "dirichlet", values, summary[:, 0], summary[:, 1], p)

    def _values(self, ref: MetricRef, prevalence: float | None) -> Array:
        tables = paired.tables(self.totals.T)
        first, second = (ref.of_counts.value(each, ref.parameters, prevalence) for each in tables)
        return np.where(paired.is_rounding(first, second, ref.metric), 0.0, first - second)

    def _from_scores(self, refs: list[MetricRef]) -> Iterator[tuple[MetricRef, Column]]:
        def work(first: Segments, second: Segments) -> list[Array]:
            found = []
            for ref in refs:
                ours, theirs = (RECIPES[ref.id].find(side).influence for side in (first, second))
                found.append(np.array([*map(first.variance, (ours, theirs, ours - theirs))]))
            return found

        if not refs:
            return
        taken, columns = self.groups.of_scores([side.classifier for side in self.sides], work)
        smaller_class = self.groups.sizes.min(axis=1).astype(int).tolist()
        for ref, variances in zip(refs, columns, strict=False):
            column: Column = [None] * self.groups.size
            firsts, seconds = (side.estimates(ref, None) for side in self.sides)
            for at, row in zip(taken.tolist(), variances.T.tolist(), strict=True):
                first, second = firsts[at], seconds[at]
                if first and second and min(row) > _FAINT * max(*row, _FAINT):
                    column[at] = linearised_difference(
                        ref.metric,
                        (first, second),
                        row,
                        self.confidence,
                        smaller_class=smaller_class[at],
                        symmetric=cast(ScoreMetric, ref.metric).symmetric,
                    )
            yield ref, column


def _column(
    ref: MetricRef, method: str, values: Array, low: Values, high: Values, p: Values
) -> Column:
    """As `Difference.within`, where the value is finite and has limits."""
    least, most = ref.metric.difference_bounds
    low, high = (
        np.maximum(np.minimum(low, values), least),
        np.minimum(np.maximum(high, values), most),
    )
    are_usual = np.isfinite(values) & (low <= high)
    rows = zip(are_usual.tolist(), np.column_stack([values, low, high, p]).tolist(), strict=True)
    return [
        Difference(row[0], row[1], row[2], method, None, row[3]) if usual else None
        for usual, row in rows
    ]
