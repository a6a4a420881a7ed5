"""Scored cases, put in order once. A higher score is more likely positive."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from fourfold.model.cases import Cases
from fourfold.model.confusion import Array
from fourfold.stats.scores.ordering import ranks, ranks_past_ties, sorted_by_class
from fourfold.stats.scores.unit_order import first_by_content


@dataclass(frozen=True, eq=False)
class Side:
    """The cases of one class, by rising score."""

    cases: Cases
    # Where each came from among the unsorted cases, if that was kept.
    rows: Array | None = None

    @property
    def scores(self) -> Array:
        assert self.cases.score is not None
        return self.cases.score

    @property
    def total(self) -> float:
        return self.cases.total_mass

    def below(self, rank: Array, amounts: Array | None = None) -> Array:
        """The mass of the first `rank` rows, or the sum of their `amounts`."""
        mass = self._weighted(amounts)
        return rank if mass is None else np.concatenate([[0], mass.cumsum()])[rank]

    def from_(self, rank: Array, amounts: Array | None = None) -> Array:
        """The same for the other rows. Summed from the top, so that none gives exactly 0."""
        mass = self._weighted(amounts)
        if mass is None:
            return len(self.cases) - rank
        return np.concatenate([[0], mass[::-1].cumsum()])[::-1][rank]

    def _weighted(self, amounts: Array | None) -> Array | None:
        return self.cases.mass if amounts is None else self.cases.weighted(amounts)


def _has_ties(ordered: Array) -> bool:
    return bool((ordered[1:] == ordered[:-1]).any())


@dataclass(frozen=True, eq=False)
class Ranking:
    positives: Side
    negatives: Side
    # At a stated prevalence: the same cases, with the weights that they were sampled with.
    sampled: "Ranking | None" = field(default=None, kw_only=True)

    @classmethod
    def of(cls, cases: Cases, keep_rows: bool = False) -> "Ranking":
        assert cases.score is not None
        scores = cases.score
        cases = replace(cases, pred=None)
        sides = []
        if not keep_rows and cases.columns().keys() == {"truth", "score"}:
            # Sorting values is several times faster than finding their order.
            for truth, ordered in zip(
                (True, False), sorted_by_class(cases.truth, scores), strict=True
            ):
                sides.append(Side(Cases(np.broadcast_to(truth, len(ordered)), score=ordered)))
            return cls(*sides)
        for members in (cases.truth, ~cases.truth):
            rows = np.flatnonzero(members)
            rows = rows[np.argsort(scores[rows])]
            if cases.stratum is not None and _has_ties(scores[rows]):
                # Their weights differ, and a sum must not depend on the order of the source.
                rows = rows[np.lexsort([cases.stratum[rows], scores[rows]])]
            sides.append(Side(cases.take(rows), rows))
        return cls(*sides)

    @property
    def sides(self) -> tuple[Side, Side]:
        return self.positives, self.negatives

    @cached_property
    def crossing(self) -> tuple[Array, Array]:
        """For each positive, how many rows of negatives score lower, and how many no higher."""
        lower = ranks(self.negatives.scores, self.positives.scores)
        return lower, ranks_past_ties(self.negatives.scores, self.positives.scores, lower)

    def at_prevalence(self, prevalence: float | None) -> "Ranking":
        """With each class weighted to make up its share of another population."""
        if prevalence is None:
            return self
        return Ranking(
            replace(self.positives, cases=self.positives.cases.with_mass(prevalence)),
            replace(self.negatives, cases=self.negatives.cases.with_mass(1 - prevalence)),
            sampled=self.sampled or self,
        )

    def with_unseen_positive(self) -> "Ranking":
        """With one more positive, of the largest weight, where the heavy cases are."""
        both = Cases.joined([side.cases for side in self.sides])
        assert both.score is not None
        assert both.weight is not None
        order = np.lexsort([both.weight, both.score])
        heaviness = both.weighted(both.weight)[order].cumsum()
        typical = order[np.searchsorted(heaviness, heaviness[-1] / 2 * (1 - 1e-12))]
        alike = (both.score == both.score[typical]) & (both.weight == both.weight[typical])
        typical = first_by_content(both, np.flatnonzero(alike))
        unseen = replace(
            both.take(np.array([typical])),
            truth=np.array([True]),
            weight=both.weight.max(keepdims=True),
            count=None if both.count is None else np.ones(1),
        )
        positives = Cases.joined([self.positives.cases, unseen])
        return Ranking(
            Side(positives.take(np.argsort(np.asarray(positives.score), kind="stable"))),
            self.negatives,
        )
