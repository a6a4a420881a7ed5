"""A sample whose truth and answers are any number of classes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fourfold.core.confusion import Array
from fourfold.core.sample import Sample

# What a case can be to a class that it involves. To every other class it is a true negative.
FOUND, FALSE_ALARM, MISSED = range(3)
# In place of a class's position.
ABSENT = -1


@dataclass(frozen=True, eq=False, kw_only=True)
class ClassSample(Sample):
    """Its truth and predictions are positions in `labels`, and its score has a column for each."""

    labels: tuple[str, ...]
    # If the classes have an order: the place of each on the scale, which may have empty grades.
    grades: tuple[int, ...] = ()
    # Where a case may have several labels, they are positions among these rows of booleans instead.
    label_sets: Array | None = None
    # Beside each of those rows, the labels that are missing from it, if any ever is.
    unknown: Array | None = None
    # If the labels that were predicted are those whose scores reach a threshold: that of each.
    thresholds: tuple[float, ...] = ()
    # The positions of the classes that have no score of their own.
    unscored: frozenset[int] = frozenset()
    # The spellings within one column that were taken for one class.
    joined: tuple[tuple[str, ...], ...] = ()
    # The same for lists of tags, in either column.
    joined_tags: tuple[tuple[str, ...], ...] = ()
    # They have ABSENT for what they lack. A row that lacks only some labels is a case as well.
    unlabelled: "ClassSample | None" = None
    unanswered: "ClassSample | None" = None

    @property
    def pred(self) -> Array:
        return np.asarray(self.classifiers[0].pred)

    def has(self, codes: Array, position: int) -> Array:
        """Which of these truths or predictions include a class."""
        found = codes == position if self.label_sets is None else self.label_sets[codes, position]
        return np.asarray(found)

    def lacks(self, codes: Array, position: int) -> Array:
        """Which of these truths or predictions say nothing of a class."""
        return np.asarray(
            codes == ABSENT if self.unknown is None else self.unknown[codes, position]
        )

    @property
    def incomplete(self) -> Array:
        """Which rows lack the truth or the answer of some label."""
        if self.unknown is None:
            return np.zeros(len(self.cases), bool)
        has_a_gap = np.asarray(self.unknown.any(axis=1))
        return np.asarray(has_a_gap[self.cases.truth] | has_a_gap[self.pred])

    @cached_property
    def involvements(self) -> tuple[Array, Array, Array]:
        """Each row, class and what the first is to the second, in the order of the classes."""
        truth, pred = self.cases.truth, self.pred
        if self.label_sets is None:
            right, wrong = np.flatnonzero(truth == pred), np.flatnonzero(truth != pred)
            parts = [(right, truth[right]), (wrong, pred[wrong]), (wrong, truth[wrong])]
        else:
            true, said = self.label_sets[truth], self.label_sets[pred]
            if self.unknown is not None:
                true, said = true & ~self.unknown[pred], said & ~self.unknown[truth]
            masks = (true & said, said & ~true, true & ~said)
            parts = [(row, of) for row, of in map(np.nonzero, masks)]
        row, of = (np.concatenate(column).astype(np.intp) for column in zip(*parts, strict=True))
        outcome = np.repeat([FOUND, FALSE_ALARM, MISSED], [len(rows) for rows, _of in parts])
        order = np.argsort(of, kind="stable")
        return row[order], of[order], outcome[order]

    def sums(self, amounts: Array | None) -> Array:
        """Of an amount that each row has: for each outcome, its sum in each class."""
        (row, of, outcome), size = self.involvements, len(self.labels)
        found = np.bincount(
            outcome * size + of, None if amounts is None else amounts[row], 3 * size
        )
        return found.reshape(3, size).astype(np.float64)

    def matrix(self, amounts: Array | None) -> Array:
        """A row for each true class, and a column for each predicted one."""
        size = len(self.labels)
        cell = self.cases.truth.astype(np.intp) * size + self.pred
        return np.bincount(cell, amounts, size * size).reshape(size, size)
