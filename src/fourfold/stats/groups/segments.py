"""Scored cases of several groups, one group after another, and sums within each."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fourfold.model.confusion import Array


@dataclass(frozen=True, eq=False)
class Segments:
    """Each group has both classes. A row stands for `count` independent cases."""

    truth: Array
    score: Array
    count: Array
    # The rows of each group.
    lengths: Array

    @cached_property
    def starts(self) -> Array:
        return np.asarray(self.lengths.cumsum() - self.lengths)

    def sums(self, values: Array) -> Array:
        return np.add.reduceat(values, self.starts)

    def largest(self, values: Array) -> Array:
        return np.maximum.reduceat(values, self.starts)

    def each(self, of_groups: Array) -> Array:
        """For each row, its group's."""
        return np.repeat(of_groups, self.lengths)

    @cached_property
    def classes(self) -> tuple[Array, Array]:
        """The positives and the negatives that each row stands for."""
        positives = self.count * self.truth
        return positives, self.count - positives

    @cached_property
    def sizes(self) -> tuple[Array, Array]:
        return self.sums(self.classes[0]), self.sums(self.classes[1])

    def variance(self, influence: Array) -> Array:
        """As `spread.independent_variance`."""
        return self.sums(influence * influence * self._unbiased)

    @cached_property
    def _unbiased(self) -> Array:
        positives, negatives = (self.each(size / np.maximum(size - 1, 1)) for size in self.sizes)
        return np.asarray(self.classes[0] * positives + self.classes[1] * negatives)

    @cached_property
    def ranked(self) -> "RankedSegments":
        order = np.argsort(self.score)
        group = self.each(np.arange(len(self.lengths), dtype=np.int16))
        order = order[np.argsort(group[order], kind="stable")]
        score = self.score[order]
        if (tied := (score[1:] == score[:-1]) & (group[1:] == group[:-1])).any():
            run = np.concatenate([[0], (~tied).cumsum()])
            order = order[np.argsort(2 * run + self.truth[order], kind="stable")]
        return RankedSegments(self.truth[order], score, self.count[order], self.lengths, order)

    def in_order(self) -> "Segments":
        """Sums over these do not depend on how the rows arrived."""
        return replace(self.ranked, order=None)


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

    @cached_property
    def _tied(self) -> tuple[Array, Array] | tuple[slice, slice]:
        """Where each row's run of equal scores starts and ends."""
        new = np.concatenate([[True], self.score[1:] != self.score[:-1], [True]])
        new[self.starts] = True
        if new.all():
            return slice(-1), slice(1, None)
        edges = np.flatnonzero(new)
        return edges[:-1].repeat(np.diff(edges)), edges[1:].repeat(np.diff(edges))

    @cached_property
    def classes_below(self) -> list[tuple[Array, Array]]:
        return [self.below(members) for members in self.classes]
