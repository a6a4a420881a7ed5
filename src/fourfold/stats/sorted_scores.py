"""Scored cases in order, and the fourfold table at every threshold."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from functools import cached_property
from threading import Lock
from typing import Any

import numpy as np

from fourfold.core.cases import Cases
from fourfold.core.confusion import Array, Table, Values
from fourfold.core.metric import MetricRef, Parameters
from fourfold.stats.canonical_order import first_by_content
from fourfold.stats.threads import IN_CACHE, LONG, by_blocks, cores, in_parallel

_SEARCHED_TOGETHER = 2048
# A class past this many times one core's share is split, at the median of one score in so many.
_MOST_IN_A_SHARE, _SAMPLED = 1.3, 1009
# In proportion, what a long running sum may be off by.
SUMMING = 1e-9


def sorted_by_class(truth: Array, scores: Array) -> tuple[Array, Array]:
    """The scores of the positives and those of the negatives, each in rising order."""
    positives, share = int(np.count_nonzero(truth)), max(len(scores) // cores(), LONG)
    piles = _Pile(positives, scores.dtype), _Pile(len(scores) - positives, scores.dtype)
    for pile, is_positive in zip(piles, (True, False), strict=True):
        if len(pile.scores) >= _MOST_IN_A_SHARE * share:
            some = np.sort(scores[::_SAMPLED][truth[::_SAMPLED] == is_positive])
            pile.pivot = some[len(some) // 2] if len(some) else None

    def deal(block: slice) -> None:
        piles[0].add(scores[block], truth[block])
        piles[1].add(scores[block], ~truth[block])

    by_blocks(deal, len(scores))
    pieces = (piece for pile in piles for half in pile.halves for piece in _pieces(half, share))
    in_parallel(np.ndarray.sort, sorted(filter(len, pieces), key=len, reverse=True), len(scores))
    return piles[0].scores, piles[1].scores


class _Pile:
    """Scores that threads add in any order. Those under a pivot go first, to sort apart."""

    pivot: float | None = None

    def __init__(self, size: int, kind: np.dtype[Any]) -> None:
        self.scores, self._lock = np.empty(size, kind), Lock()
        self._low, self._high = 0, size

    def add(self, scores: Array, members: Array) -> None:
        under = members if self.pivot is None else members & (scores < self.pivot)
        # Unlike a boolean index, this has no branch to mispredict.
        low = np.flatnonzero(under)
        high = low[:0] if self.pivot is None else np.flatnonzero(members ^ under)
        with self._lock:
            self._low, self._high = self._low + len(low), self._high - len(high)
            places = (low, self._low - len(low)), (high, self._high)
        for rows, start in places:
            scores.take(rows, out=self.scores[start : start + len(rows)], mode="clip")

    @property
    def halves(self) -> tuple[Array, Array]:
        return self.scores[: self._low], self.scores[self._low :]


def _pieces(scores: Array, share: int) -> list[Array]:
    """Views of about one core's share, such that sorting each sorts the whole."""
    if len(scores) < _MOST_IN_A_SHARE * share:
        return [scores]
    middle = len(scores) // 2
    scores.partition(middle)
    return _pieces(scores[:middle], share) + _pieces(scores[middle:], share)


def ranks(ordered: Array, scores: Array) -> Array:
    """For each of the rising `scores`, how many of `ordered` are lower."""
    if len(scores) <= _SEARCHED_TOGETHER:
        return np.searchsorted(ordered, scores)
    lower = np.empty(len(scores), np.intp)

    def search(block: slice) -> None:
        # Neighbouring scores land near each other, so each run searches a short stretch only.
        starts = range(block.start, block.stop, _SEARCHED_TOGETHER)
        edges = np.searchsorted(ordered, scores[[*starts, block.stop - 1]]).tolist()
        for start, low, high in zip(starts, edges, edges[1:], strict=False):
            run = slice(start, start + _SEARCHED_TOGETHER)
            np.add(ordered[low:high].searchsorted(scores[run]), low, out=lower[run])

    by_blocks(search, len(scores), IN_CACHE, beside=len(ordered))
    return lower


def ranks_past_ties(ordered: Array, scores: Array, lower: Array) -> Array:
    """How many are no higher, given `ranks`. With no tie, that is the same array."""

    def tied(block: slice) -> Array:
        equal = ordered.take(lower[block], mode="clip") == scores[block]
        return np.flatnonzero(equal) + int(block.start)

    rows = np.concatenate(by_blocks(tied, len(scores), beside=len(ordered))) if len(ordered) else ()
    if not len(rows):
        return lower
    if len(rows) < len(scores) // 8:
        no_higher = lower.copy()
        no_higher[rows] = np.searchsorted(ordered, scores[rows], "right")
        return no_higher
    # Many ties: search once for each distinct score.
    starts = run_starts(scores)
    past: Array = np.searchsorted(ordered, scores[starts], "right")
    return past.repeat(np.diff(starts, append=len(scores)))


def run_starts(ordered: Array) -> Array:
    """Where each distinct value first appears."""
    differs = np.ones(len(ordered), dtype=bool)
    np.not_equal(ordered[1:], ordered[:-1], out=differs[1:])
    return np.flatnonzero(differs)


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

    @cached_property
    def total_score(self) -> float:
        return self.sum_of_scores(slice(None))

    def sum_of_scores(self, rows: slice) -> float:
        """Over these rows, with their weights."""
        cases = self.cases.take(rows)
        if cases.mass is not None:
            return cases.total(cases.score)
        return float(sum(by_blocks(lambda block: self.scores[rows][block].sum(), len(cases))))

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


def has_ties(ordered: Array) -> bool:
    return bool((ordered[1:] == ordered[:-1]).any())


@dataclass(frozen=True, eq=False)
class SortedScores:
    positives: Side
    negatives: Side
    # At a stated prevalence: the same cases, with the weights that they were sampled with.
    sampled: "SortedScores | None" = field(default=None, kw_only=True)

    @classmethod
    def of(cls, cases: Cases, keep_rows: bool = False) -> "SortedScores":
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
            if cases.stratum is not None and has_ties(scores[rows]):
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

    def at_prevalence(self, prevalence: float | None) -> "SortedScores":
        """With each class weighted to make up its share of another population."""
        if prevalence is None:
            return self
        return SortedScores(
            replace(self.positives, cases=self.positives.cases.with_mass(prevalence)),
            replace(self.negatives, cases=self.negatives.cases.with_mass(1 - prevalence)),
            sampled=self.sampled or self,
        )

    def rescored(self, change: Callable[[Array], Array]) -> "SortedScores":
        """With its scores on another scale, in the same order."""
        return SortedScores(
            *(replace(s, cases=replace(s.cases, score=change(s.scores))) for s in self.sides)
        )

    def with_unseen_positive(self) -> "SortedScores":
        """With one more positive, of the largest weight, where the heavy cases are."""
        both = Cases.joined([side.cases for side in self.sides])
        assert both.score is not None
        assert both.weight is not None
        order = np.lexsort([both.weight, both.score])
        heaviness = both.weighted(both.weight)[order].cumsum()
        typical = order[np.searchsorted(heaviness, heaviness[-1] / 2 * (1 - SUMMING))]
        alike = (both.score == both.score[typical]) & (both.weight == both.weight[typical])
        typical = first_by_content(both, np.flatnonzero(alike))
        unseen = replace(
            both.take(np.array([typical])),
            truth=np.array([True]),
            weight=both.weight.max(keepdims=True),
            count=None if both.count is None else np.ones(1),
        )
        positives = Cases.joined([self.positives.cases, unseen])
        return SortedScores(
            Side(positives.take(np.argsort(np.asarray(positives.score), kind="stable"))),
            self.negatives,
        )


@dataclass(frozen=True, eq=False)
class Sweep:
    """Entry 0 never alerts; entry k alerts on scores of at least `thresholds[k]`, which fall."""

    thresholds: Array
    table: Table
    # Where cases have their own costs: the sums of those of the misses and of the false alarms.
    error_costs: tuple[Array, Array] | None = None

    @classmethod
    def of(cls, ranking: SortedScores, at: Array | None = None) -> "Sweep":
        """At each of the rising thresholds `at`; by default, at every distinct score."""
        if at is None:
            shared = _shared.get({})
            if ranking not in shared:
                shared.clear()  # first, so that two are never in memory
                shared[ranking] = cls.of(ranking, distinct_scores(ranking))
            return shared[ranking]
        positives, negatives = ranking.sides
        missed, cleared = (
            np.concatenate([[len(side.cases)], ranks(side.scores, at)[::-1]])
            for side in ranking.sides
        )
        table = Table.of(
            positives.from_(missed),
            negatives.from_(cleared),
            positives.below(missed),
            negatives.below(cleared),
        )
        costs = None
        if positives.cases.cost is not None:
            costs = (
                positives.below(missed, positives.cases.cost),
                negatives.from_(cleared, negatives.cases.cost),
            )
        return cls(np.concatenate([[np.inf], at[::-1] + 0.0]), table, costs)

    @classmethod
    def joined(cls, sweeps: Sequence["Sweep"]) -> "Sweep":
        return cls._of_columns(
            *map(np.concatenate, zip(*(s._columns() for s in sweeps), strict=True))
        )

    def at(self, entries: Array) -> "Sweep":
        return self._of_columns(*(column[entries] for column in self._columns()))

    def pooled(self) -> "Sweep":
        """One entry that holds the cases of all, and has no threshold."""
        sums = (column.sum(keepdims=True) for column in self._columns()[1:])
        return self._of_columns(np.array([np.nan]), *sums)

    def _columns(self) -> list[Array]:
        return [self.thresholds, *self.table, *(self.error_costs or ())]

    @classmethod
    def _of_columns(cls, thresholds: Array, *sums: Array) -> "Sweep":
        return cls(thresholds, Table(*sums[:4]), (sums[4], sums[5]) if sums[4:] else None)

    def values(self, ref: MetricRef, prevalence: float | None) -> Array:
        priced = with_own_costs(ref.parameters, self.table, self.error_costs)
        return np.asarray(ref.of_counts.value(self.table, priced, ref.metric.applied(prevalence)))


_shared: ContextVar[dict[SortedScores, Sweep]] = ContextVar("sweep")


@contextmanager
def sharing_sweeps() -> Iterator[None]:
    """A block that keeps the last whole sweep, for curves that follow one another to share.

    It is five times the size of the scores, so a result does not keep it.
    """
    token = _shared.set({})
    try:
        yield
    finally:
        _shared.reset(token)


def distinct_scores(ranking: SortedScores) -> Array:
    merged = np.concatenate([side.scores for side in ranking.sides])
    merged.sort(kind="stable")  # which only has to merge two ordered runs
    return merged[run_starts(merged)]


def with_own_costs(
    parameters: Parameters, table: Table, error_costs: tuple[Values, Values] | None
) -> Parameters:
    """Costs as the mean for one error of each kind, which is how the formulas take them."""
    if error_costs is None:
        return parameters
    misses, false_alarms = (np.where(errors > 0, errors, 1) for errors in (table.fn, table.fp))
    return parameters._replace(
        cost_fn=parameters.cost_fn * error_costs[0] / misses,
        cost_fp=parameters.cost_fp * error_costs[1] / false_alarms,
    )
