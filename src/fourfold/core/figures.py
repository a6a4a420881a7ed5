"""What is found of one slice of the cases."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from fourfold.core.classifier import Classifier
from fourfold.core.confusion import Counts, Table
from fourfold.core.finding import EstimateRow, Verdict
from fourfold.core.sample import Slice

ByMetric = Mapping[str, EstimateRow]


@dataclass(frozen=True)
class SampleSize:
    """Numbers of cases used, whatever their weights."""

    positives: int
    negatives: int
    clusters: int | None = None
    clusters_with_positives: int | None = None
    clusters_with_negatives: int | None = None
    studies: int | None = None
    studies_with_positives: int | None = None
    studies_with_negatives: int | None = None
    # In a cross-validation, the cases and the folds are those of one repeat.
    folds: int | None = None
    repeats: int | None = None

    @property
    def total(self) -> int:
        return self.positives + self.negatives

    @property
    def has_both_classes(self) -> bool:
        return bool(self.positives and self.negatives)


@dataclass(frozen=True)
class FixedAnswers:
    """The figure that always alerting gives, and never alerting."""

    always: float
    never: float


@dataclass(frozen=True)
class Change:
    """The cases that only the first classifier gets right, and only the second."""

    gained: float
    lost: float


@dataclass(frozen=True)
class Changes:
    positives: Change
    negatives: Change


@dataclass(frozen=True, eq=False)
class Performance:
    """Of one classifier. At a stated prevalence, it holds only what that changes."""

    classifier: Classifier
    metrics: ByMetric
    counts: Counts | None = None
    cost_if: FixedAnswers | None = None
    verdicts: Mapping[str, Verdict] = field(default_factory=dict)
    # The cells that its metrics come from, where those are not counts: the typical study's, say.
    shares: Table | None = None
    # Of the sample: the cost of all its errors, and the sum of its probabilities.
    total_cost: float | None = None
    expected_positives: float | None = None

    @property
    def has_a_table(self) -> bool:
        """Whether its cells can stand for a population."""
        recall = self.metrics.get("recall")
        is_withheld = recall is not None and recall.is_withheld
        return not is_withheld and (self.shares is not None or self.counts is not None)

    @property
    def table(self) -> Table:
        if self.shares is not None:
            return self.shares
        assert self.counts is not None
        return Table(**vars(self.counts))


@dataclass(frozen=True, eq=False)
class Figures:
    slice: Slice
    prevalence: float | None
    size: SampleSize
    performances: tuple[Performance, ...]
    differences: ByMetric = field(default_factory=dict)
    changes: Changes | None = None
    at_prevalence: tuple["Figures", ...] = ()
    # Of a group, to the reference group.
    ratios: ByMetric = field(default_factory=dict)
    gaps: ByMetric = field(default_factory=dict)

    @property
    def compared(self) -> bool:
        return len(self.performances) > 1

    @property
    def first(self) -> Performance:
        return self.performances[0]

    def having(self, metric: str) -> list[Performance]:
        return [side for side in self.performances if metric in side.metrics]

    @property
    def leading(self) -> ByMetric:
        """What the question is about: the metrics, or in a comparison their differences."""
        return self.differences if self.compared else self.first.metrics

    @property
    def in_use(self) -> ByMetric:
        """The same, at the first stated prevalence if there is one."""
        return {**self.leading, **self.populations[0].leading}

    @property
    def as_used(self) -> "Figures":
        """Every figure, at the first stated prevalence if there is one and it changes that."""
        there = self.populations[0]
        sides = zip(self.performances, there.performances, strict=True)
        return replace(
            self,
            performances=tuple(replace(a, metrics={**a.metrics, **b.metrics}) for a, b in sides),
            differences={**self.differences, **there.differences},
        )

    @property
    def populations(self) -> tuple["Figures", ...]:
        """The figures at each stated prevalence, or else at the sample's."""
        return self.at_prevalence or (self,)
