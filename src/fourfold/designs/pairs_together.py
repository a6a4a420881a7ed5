"""Differences between two classifiers in many groups of independent cases, for all at once."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

import numpy as np

from fourfold.designs.together import Together
from fourfold.model.confusion import Array
from fourfold.model.estimate import Difference
from fourfold.model.metric import MetricRef
from fourfold.stats.groups import lattice
from fourfold.stats.groups.segment_metrics import RECIPES
from fourfold.stats.groups.segments import Segments
from fourfold.stats.paired import joint_cells
from fourfold.stats.paired.influences import linearised_difference
from fourfold.stats.paired.sides import EXCHANGED, precedence
from fourfold.stats.scores.linearised import ScoreMetric

# For each group: a method, two limits and a p-value or the draws on each side of 0; or variances.
Rows = dict[int, list[Any]]
# A variance this small beside another may be nothing but the rounding of sums across groups.
_FAINT = 1e-12


class PairsTogether:
    def __init__(self, first: Together, second: Together) -> None:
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
            p = [joint_cells.p_from_draws(p[0], p[1], lattice.DRAWS, value)]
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
        return self.groups.totals(joint_cells.joint_cell(self.groups.cases.truth, first, second), 8)

    @cached_property
    def _smaller_class(self) -> list[int]:
        return list(map(int, self.groups.sizes.min(axis=1)))

    def _from_counts(
        self, refs: list[MetricRef], prevalence: float | None
    ) -> Iterator[tuple[MetricRef, Rows]]:
        drawn = {}
        for ref in refs:
            fraction = ref.of_counts.fraction if prevalence is None else None
            terms = joint_cells.terms_of(fraction) if fraction else None
            if terms and joint_cells.share_a_denominator(terms):
                limits, p = joint_cells.tango(terms, self.totals, self.confidence)
                yield ref, _rows("tango", *limits, p)
            elif lattice.serves(self.confidence):
                drawn[ref] = terms if ref.of_counts.follows else None

        def between(cells: Array) -> Iterator[Array]:
            first, second = (table.at_prevalence(prevalence) for table in joint_cells.tables(cells))
            for ref in drawn:
                formula = ref.of_counts.formula
                yield formula(first, ref.parameters) - formula(second, ref.parameters)

        if not drawn:
            return
        exchanged = self.totals[:, EXCHANGED]
        order = precedence(self.totals, exchanged)[:, None]
        in_order = np.where(order < 0, exchanged, self.totals)
        summaries = lattice.summarised(in_order, between, self.confidence)
        for (ref, terms), summary in zip(drawn.items(), summaries, strict=True):
            mirrored = summary[:, [1, 0, 3, 2]] * [-1, -1, 1, 1]
            either = (summary + mirrored) / 2
            low, high, *signs = np.select([order > 0, order < 0], [summary, mirrored], either).T
            tested = [joint_cells.score_test(terms, self.totals)] if terms else signs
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
