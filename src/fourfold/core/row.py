"""One row of the table of estimates."""

import math
from collections import ChainMap
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, cast

from fourfold.core.classifier import Classifier
from fourfold.core.estimate import Estimate
from fourfold.core.metric import Metric, MetricRef
from fourfold.core.sample import Slice

Conclusion = Literal["better", "worse", "not_shown"]


# Against the reference group.
Relation = Literal["ratio", "gap"]
# A difference is against the baseline, and `behind_best` against the first of a ranking.
ContrastKind = Literal["difference", "behind_best", Relation]


@dataclass(frozen=True, eq=False)
class EstimateRow:
    """An estimate with its address: classifier, slice, prevalence, metric and contrast.

    The slice holds the group, the period and the class.
    """

    classifier: Classifier
    slice: Slice
    # None for the sample's own.
    prevalence: float | None
    ref: MetricRef
    estimate: Estimate
    contrast: ContrastKind | None = None
    # For a difference: the classifier that is subtracted, and what the interval shows.
    against: Classifier | None = None
    conclusion: Conclusion | None = None
    # How its name is made from the metric's id, if it is not of the cases as they are.
    qualifier: str = "{}"

    @property
    def metric(self) -> Metric:
        return self.ref.metric

    @property
    def value(self) -> float:
        return self.estimate.value

    @property
    def name(self) -> str:
        """What a long table calls its metric: recall, recall.gap or recall_of_all, say."""
        if self.contrast == "behind_best":
            return self.contrast
        suffix = f".{self.contrast}" if self.contrast in ("ratio", "gap") else ""
        return self.qualifier.format(self.ref.id + suffix)

    @property
    def is_withheld(self) -> bool:
        """Whether a caution made its value null, and not only its limits."""
        return self.estimate.is_withheld and math.isnan(self.value)


ByMetric = Mapping[str, EstimateRow]


# The fields of an estimate that lacks nothing: its value, limits and method, and for a difference
# its p-value. Many groups have many, and a tuple costs a fraction of an `Estimate`.
Record = tuple[Any, ...]


class LazyRows(ByMetric):
    """Rows by metric id, each estimated when it is first read.

    `records` gives the finite ones in one go, and None for the others. For differences,
    `concluding` tells what the limits of such a record show.
    """

    def __init__(
        self,
        refs: Mapping[str, MetricRef],
        prevalence: float | None,
        row: Callable[[MetricRef, float | None], EstimateRow],
        records: Callable[[], Sequence[Record | None]] | None = None,
        concluding: Callable[[Metric, float, float], Conclusion | None] | None = None,
    ) -> None:
        self.refs, self._prevalence, self._row = refs, prevalence, row
        self.records, self.concluding = records, concluding

    def __getitem__(self, name: str) -> EstimateRow:
        return self._row(self.refs[name], self._prevalence)

    def __contains__(self, name: object) -> bool:
        return name in self.refs

    def __iter__(self) -> Iterator[str]:
        return iter(self.refs)

    def __len__(self) -> int:
        return len(self.refs)


def conclusions_of(rows: ByMetric) -> dict[str, Conclusion]:
    """Of the differences that have one."""
    if isinstance(rows, LazyRows) and rows.records and (concluding := rows.concluding):
        found = (
            concluding(ref.metric, record[1], record[2]) if record else rows[name].conclusion
            for (name, ref), record in zip(rows.refs.items(), rows.records(), strict=True)
        )
    else:
        found = (row.conclusion for row in rows.values())
    return {name: conclusion for name, conclusion in zip(rows, found, strict=True) if conclusion}


def overlaid(rows: ByMetric, newer: ByMetric) -> ByMetric:
    """`rows`, with those of `newer` in their place. None is estimated before it is read."""
    return rows if newer is rows else ChainMap(cast(Any, newer), cast(Any, rows))
