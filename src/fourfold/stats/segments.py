"""The scored cases of many groups, each group being a segment of one array."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np

from fourfold.core.cases import Cases
from fourfold.core.confusion import Array
from fourfold.core.estimate import Confidence
from fourfold.stats.sorted_scores import SUMMING
from fourfold.stats.threads import once
from fourfold.stats.variance import Variance, inflation, unbiased

# For the positives and for the negatives.
ByClass = tuple[Array, Array]


@dataclass(frozen=True, eq=False)
class Segments:
    """Each group has both classes."""

    cases: Cases
    # The rows of each group.
    lengths: Array

    @property
    def truth(self) -> Array:
        return self.cases.truth

    @property
    def score(self) -> Array:
        return np.asarray(self.cases.score)

    @once
    def starts(self) -> Array:
        return np.asarray(self.lengths.cumsum() - self.lengths)

    @once
    def group(self) -> Array:
        return self.each(np.arange(len(self.lengths), dtype=np.int16))

    def sums(self, values: Array) -> Array:
        return np.add.reduceat(values, self.starts)

    def totals(self, values: Array) -> Array:
        """The sums over the cases, with their weights."""
        return self.sums(np.asarray(self.cases.weighted(values)))

    def largest(self, values: Array) -> Array:
        return np.maximum.reduceat(values, self.starts)

    def each(self, of_groups: Array) -> Array:
        """For each row, its group's."""
        return np.repeat(of_groups, self.lengths)

    def of_its_class(self, of_classes: ByClass) -> Array:
        """For each row, that of its class in its group."""
        return np.where(self.truth, *map(self.each, of_classes))

    def _by_class(self, amounts: Array | None) -> ByClass:
        positives = self.truth * (1.0 if amounts is None else amounts.astype(float, copy=False))
        return positives, (1.0 if amounts is None else amounts) - positives

    def _sums_by_class(self, amounts: Array | None) -> ByClass:
        positives, negatives = map(self.sums, self._by_class(amounts))
        return positives, negatives

    @once
    def classes(self) -> ByClass:
        """What each row adds to the totals of the classes."""
        return self._by_class(self.cases.mass)

    @once
    def masses(self) -> ByClass:
        return self.sums(self.classes[0]), self.sums(self.classes[1])

    @once
    def mass(self) -> Array:
        return np.asarray(self.masses[0] + self.masses[1])

    @once
    def counts(self) -> ByClass:
        """The cases, whatever their weights."""
        return self.masses if self.cases.weight is None else self._sums_by_class(self.cases.count)

    @once
    def sizes(self) -> ByClass:
        """As `Cases.size`."""
        positives, negatives = (np.maximum(each.round(6).round(), 1) for each in self.counts)
        return positives, negatives

    @once
    def effective_sizes(self) -> ByClass:
        """As `effective_size`."""
        if self.cases.weight is None:
            return self.sizes
        squares = self._sums_by_class(np.asarray(self.cases.weighted(self.cases.weight)))
        return self.masses[0] ** 2 / squares[0], self.masses[1] ** 2 / squares[1]

    @once
    def effective_size(self) -> Array:
        squares = np.square(self.masses) / self.effective_sizes
        return np.asarray(self.mass**2 / squares.sum(axis=0))

    @once
    def logits(self) -> tuple[Array, Array]:
        """With 0 for a probability of 0 or 1; and the rows whose logit is finite."""
        logits = np.log(self.score / (1 - self.score))
        finite = np.isfinite(logits)
        logits[~finite] = 0
        return logits, finite

    def variance(self, influence: Array) -> Array:
        """As `independent_variance`."""
        return self.sums(influence * influence * self._unbiased)

    @once
    def _unbiased(self) -> Array:
        positives, negatives = (unbiased(size) for size in self.sizes)
        factor = self.cases.weighted(self.of_its_class((positives, negatives)))
        return np.asarray(factor if self.cases.weight is None else factor * self.cases.weight)

    def at_prevalence(self, prevalence: float | None) -> Self:
        """With each class weighted to make up its share of another population."""
        if prevalence is None:
            return self
        weight = self.of_its_class((prevalence / self.masses[0], (1 - prevalence) / self.masses[1]))
        weight *= 1 if self.cases.weight is None else self.cases.weight
        return replace(self, cases=replace(self.cases, weight=weight))

    def spread(self, influence: Array, confidence: Confidence, by_class: bool) -> Variance:
        """As `Design.spread`, but for the design's own inflation."""
        if by_class:
            positives, negatives = (self.sums(influence * each) for each in self.classes)
            means = positives / self.masses[0], negatives / self.masses[1]
            influence = influence - self.of_its_class(means)
        independent = self.variance(influence)
        if self.cases.cluster is None:
            return Variance(independent, np.ones(len(independent)))
        place, group, present = self._clusters
        in_groups = partial(np.bincount, group)
        sums = np.bincount(place, self.cases.weighted(influence), 2 * len(group)).reshape(-1, 2).T
        counts = np.array([*map(in_groups, present)])
        clustered = (unbiased(counts) * [*map(in_groups, sums * sums)]).sum(axis=0)
        clustered += unbiased(in_groups()) * 2 * in_groups(sums[0] * sums[1])
        worst = (self.sizes / counts).max(axis=0)
        factor = inflation(clustered, independent, counts.min(axis=0), worst, confidence)
        return Variance(independent * factor, factor)

    @once
    def _clusters(self) -> tuple[Array, Array, Array]:
        """Each row's place by cluster and class; each cluster's group, and the classes it has."""
        cluster = np.asarray(self.cases.cluster)
        span = np.int64(cluster.max()) + 1
        found, at = np.unique(self.group * span + cluster, return_inverse=True)
        place = 2 * at + ~self.truth
        return place, found // span, np.bincount(place, None, 2 * len(found)).reshape(-1, 2).T > 0

    @once
    def ranked(self) -> "RankedSegments":
        order, group = np.argsort(self.score), self.group
        order = order[np.argsort(group[order], kind="stable")]
        score = self.score[order]
        if (tied := (score[1:] == score[:-1]) & (group[1:] == group[:-1])).any():
            run = np.concatenate([[0], (~tied).cumsum()])
            order = order[np.argsort(2 * run + self.truth[order], kind="stable")]
        cases = replace(replace(self.cases, score=None).take(order), score=score)
        return RankedSegments(cases, self.lengths, order)

    def in_order(self) -> "RankedSegments":
        """Sums over these do not depend on how the rows arrived."""
        return replace(self.ranked, order=None)

    def with_unit_weights(self) -> "Segments":
        """With weights that add up to 1 in each group, so that none drowns another in a sum."""
        if self.cases.weight is None:
            return self
        weight = self.cases.weight / self.each(self.mass)
        return Segments(replace(self.cases, weight=weight), self.lengths)


@dataclass(frozen=True, eq=False)
class RankedSegments(Segments):
    """By rising score within each group, negatives first."""

    # Where each row came from, if anything is to go back there.
    order: Array | None

    @property
    def ranked(self) -> "RankedSegments":
        return self

    def unranked(self, values: Array) -> Array:
        if self.order is None:
            return values
        restored = np.empty_like(values)
        restored[self.order] = values
        return restored

    def below(self, values: Array) -> tuple[Array, Array]:
        """For each row: the sums over its group's rows that score lower, and no higher."""
        passed = np.concatenate([[0], values.cumsum()])
        earlier = self.each(passed[self.starts])
        return passed[self._tied[0]] - earlier, passed[self._tied[1]] - earlier

    @once
    def _tied(self) -> tuple[Array, Array] | tuple[slice, slice]:
        """Where each row's run of equal scores starts and ends."""
        new = np.concatenate([[True], self.score[1:] != self.score[:-1], [True]])
        new[self.starts] = True
        if new.all():
            return slice(-1), slice(1, None)
        edges = np.flatnonzero(new)
        return edges[:-1].repeat(np.diff(edges)), edges[1:].repeat(np.diff(edges))

    @once
    def classes_below(self) -> list[tuple[Array, Array]]:
        return [self.below(members) for members in self.classes]

    @once
    def classes_from(self) -> list[Array]:
        """The sums over the rows that score no lower, which are exactly 0 if there is none."""
        last = self.starts + self.lengths - 1
        return [self.each(no_higher[last]) - lower for lower, no_higher in self.classes_below]

    def share_below(self, of_class: int) -> Array:
        """Of the positives (0) or the negatives (1), the share that each unranked row beats."""
        lower, no_higher = self.classes_below[of_class]
        return self.unranked((lower + no_higher) / self.each(2 * self.masses[of_class]))

    def with_unseen_positive(self) -> tuple["RankedSegments", Array]:
        """As in `SortedScores`; and the groups in which a tie leaves its cluster in doubt."""
        weight = np.asarray(self.cases.weight)
        heaviness = np.asarray(self.cases.weighted(weight))
        passed = (heaviness / self.each(self.sums(heaviness))).cumsum()
        before = np.r_[0, passed][self.starts]
        typical = np.searchsorted(passed, before + (1 - SUMMING) / 2)
        unseen: dict[str, Any] = self.cases.take(typical).columns()
        unseen |= {"truth": np.True_, "weight": self.largest(weight), "count": 1}
        ties = self.sums((self.score == self.each(self.score[typical])).astype(np.intp))
        columns = self.cases.columns().items()
        cases = Cases(**{name: np.insert(rows, typical, unseen[name]) for name, rows in columns})
        in_doubt = (ties > 1) & (self.cases.cluster is not None)
        return RankedSegments(cases, self.lengths + 1, None), in_doubt
