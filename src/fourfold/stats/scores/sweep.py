"""The fourfold table at every threshold."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fourfold.model.confusion import Array, Table, Values
from fourfold.model.metric import MetricRef, Parameters
from fourfold.stats.scores.ordering import ranks, run_starts
from fourfold.stats.scores.ranking import Ranking


@dataclass(frozen=True, eq=False)
class Sweep:
    """Entry 0 never alerts; entry k alerts on scores of at least `thresholds[k]`, which fall."""

    thresholds: Array
    table: Table
    # Where cases have their own costs: the sums of those of the misses and of the false alarms.
    error_costs: tuple[Array, Array] | None = None

    @classmethod
    def of(cls, ranking: Ranking, at: Array | None = None) -> "Sweep":
        """At each of the rising thresholds `at`; by default, at every distinct score."""
        at = distinct_scores(ranking) if at is None else at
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


def distinct_scores(ranking: Ranking) -> Array:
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
