"""The differences between two classifiers in many groups of independent cases, all at once."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

import numpy as np

from fourfold.core.confusion import Array
from fourfold.core.estimate import Difference
from fourfold.core.metric import MetricRef
from fourfold.designs.grouped import GroupedEstimator
from fourfold.stats import lattice, paired
from fourfold.stats.linearised import ScoreMetric
from fourfold.stats.paired import linearised_difference
from fourfold.stats.segment_metrics import RECIPES
from fourfold.stats.segments import Segments

# For each group: a method, two limits and a p-value or the draws on each side of 0; or variances.
Rows = dict[int, list[Any]]
# A variance this small beside another may be nothing but the rounding of sums across groups.
_FAINT = 1e-12


class GroupedDifferences:
    def __init__(self, first: GroupedEstimator, second: GroupedEstimator) -> None:
        self.sides, self.groups, self.confidence = (first, second), first.groups, first.confidence
        self._known: dict[tuple[MetricRef, float | None], Rows] = {}

    def difference(
        self, ref: MetricRef, prevalence: float | None, position: int, value: float
    ) -> Difference | None:
        """None where the group must find its own."""
        if (rows := self._known.get((ref, prevalence))) is None:
            self.prepare([ref], prevalence)
            rows = self._known[ref, prevalence]
        if (row := rows.get(position)) is None:
            return None
        if isinstance(ref.metric, ScoreMetric):
            first, second = (side.estimates(ref, None)[position] for side in self.sides)
            if first is None or second is None:
                return None
            return linearised_difference(
                ref.metric,
                (first, second),
                row,
                self.confidence,
                smaller_class=self._smaller_class[position],
                symmetric=ref.metric.symmetric,
            )
        method, low, high, *p = row
        if len(p) > 1:
            p = [lattice.paired_p(value, row[1:], self.confidence)]
        return Difference.within(value, low, high, method, ref.metric.difference_bounds).with_p(
            p[0]
        )

    def prepare(self, refs: Iterable[MetricRef], prevalence: float | None) -> None:
        new = [ref for ref in refs if (ref, prevalence) not in self._known]
        with np.errstate(all="ignore"):
            found = dict(self._from_counts([*filter(self.groups.takes_counts, new)], prevalence))
        found |= self._from_scores([r for r in new if self.groups.takes_scores(r, prevalence)])
        self._known |= {(ref, prevalence): found.get(ref, {}) for ref in new}

    @cached_property
    def totals(self) -> Array:
        first, second = (side.classifier.answers() for side in self.sides)
        return self.groups.totals(paired.joint_cell(self.groups.cases.truth, first, second), 8)

    @cached_property
    def _smaller_class(self) -> list[int]:
        return list(map(int, self.groups.sizes.min(axis=1)))

    def _from_counts(
        self, refs: list[MetricRef], prevalence: float | None
    ) -> Iterator[tuple[MetricRef, Rows]]:
        drawn = {}
        for ref in refs:
            fraction = ref.of_counts.fraction if prevalence is None else None
            terms = paired.terms_of(fraction) if fraction else None
            if terms and paired.share_a_denominator(terms):
                limits, p = paired.tango_of_cells(terms, self.totals, self.confidence)
                yield ref, _rows("tango", *limits, p)
            elif lattice.serves(self.confidence, self.totals):
                drawn[ref] = terms if ref.of_counts.follows else None
        if not drawn:  # scores with no threshold have no totals
            return
        summaries = lattice.paired_limits(self.totals, [*drawn], prevalence, self.confidence)
        for (ref, terms), summary in zip(drawn.items(), summaries, strict=True):
            low, high, *signs = summary.T
            tested = [paired.score_test(terms, self.totals)] if terms else signs
            yield ref, _rows("dirichlet", low, high, *tested)

    def _from_scores(self, refs: list[MetricRef]) -> dict[MetricRef, Rows]:
        def work(first: Segments, second: Segments) -> list[Array]:
            found = []
            for ref in refs:
                ours, theirs = (RECIPES[ref.id].find(side).influence for side in (first, second))
                found.append(np.array([*map(first.variance, (ours, theirs, ours - theirs))]))
            return found

        if not refs:
            return {}
        taken, columns = self.groups.of_scores([side.classifier for side in self.sides], work)
        return {
            ref: {
                at: row
                for at, row in zip(taken.tolist(), variances.T.tolist(), strict=True)
                if min(row) > _FAINT * max(*row, _FAINT)
            }
            for ref, variances in zip(refs, columns, strict=False)
        }


def _rows(method: str, *columns: Array) -> Rows:
    return {at: [method, *row] for at, row in enumerate(np.column_stack(columns).tolist())}
