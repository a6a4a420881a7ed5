"""The tally, as one classifier sees it: what every figure is computed from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fourfold.core.confusion import Array, Values

NEGATIVE, POSITIVE, INDETERMINATE, MISSING = 0, 1, 2, 3
# For a case that lacks one of its costs.
NO_BREAK_EVEN = -1.0


@dataclass(frozen=True, eq=False)
class Cases:
    """Columns of equal length. A row stands for `count` identical cases (one if absent).

    Yes/no predictions take a row for each distinct combination, usually a handful. Scores may
    take a row for each case.
    """

    truth: Array
    pred: Array | None = None
    score: Array | None = None
    weight: Array | None = None
    # What getting this case wrong would cost, as a multiple of its class's cost.
    cost: Array | None = None
    # The risk from which its own costs make an alert the cheaper answer.
    break_even: Array | None = None
    cluster: Array | None = None
    study: Array | None = None
    reader: Array | None = None
    count: Array | None = None
    # Its place among the rows that were read, where its features are.
    entry: Array | None = None
    # In a partly labelled sample. Where a case has no label, its truth means nothing.
    labelled: Array | None = None
    stratum: Array | None = None
    # Its period's number, while a trend is looked for.
    period: Array | None = None
    # In a cross-validation. Once the counts are means over the repeats: over how many.
    fold: Array | None = None
    repeat: Array | None = None
    averaged_over: Array | None = None

    @classmethod
    def joined(cls, parts: Sequence["Cases"]) -> "Cases":
        names = parts[0].columns()
        return cls(**{name: np.concatenate([getattr(p, name) for p in parts]) for name in names})

    def __len__(self) -> int:
        return len(self.truth)

    def columns(self) -> dict[str, Array]:
        present = ((name, getattr(self, name)) for name in self.__dataclass_fields__)
        return {name: column for name, column in present if column is not None}

    def take(self, rows: Array | slice) -> "Cases":
        return Cases(**{name: column[rows] for name, column in self.columns().items()})

    @cached_property
    def mass(self) -> Array | None:
        """What each row adds to a total. None when every row adds one."""
        if self.weight is None:
            return self.count
        return self.weight if self.count is None else self.weight * self.count

    @cached_property
    def size(self) -> int:
        """The number of cases, whatever their weights. A mean over repeats is rounded."""
        if self.averaged_over is not None and len(self):
            rows = np.rint(self.averaged_over * self.count).sum()
            return max(round(float(rows / self.averaged_over[0])), 1)
        return len(self) if self.count is None else int(self.count.sum())

    @cached_property
    def total_mass(self) -> float:
        return float(len(self) if self.mass is None else self.mass.sum())

    def weighted(self, values: Values) -> Values:
        return values if self.mass is None else values * self.mass

    def total(self, values: Values) -> float:
        """The sum of a value over the cases, with their weights."""
        amounts = np.asarray(self.weighted(values))
        # NumPy counts booleans many times faster than it adds them.
        return float(np.count_nonzero(amounts) if amounts.dtype == bool else amounts.sum())

    def by_class(self, prevalence: float | None = None) -> list["Cases"]:
        """The positives and the negatives; at a prevalence, weighted to make up their shares."""
        classes = [self.take(np.flatnonzero(members)) for members in (self.truth, ~self.truth)]
        if prevalence is None:
            return classes
        return [classes[0].with_mass(prevalence), classes[1].with_mass(1 - prevalence)]

    def with_mass(self, mass: float) -> "Cases":
        factor = mass / self.total_mass
        weight = np.broadcast_to(factor, len(self)) if self.weight is None else self.weight * factor
        return replace(self, weight=weight)
