"""The table of estimates: by classifier, slice, prevalence, metric and contrast."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Annotated

from fourfold.core.classifier import Classifier
from fourfold.core.confusion import Counts, Table
from fourfold.core.estimate import Estimate
from fourfold.core.metric import MetricRef
from fourfold.core.row import ByMetric, EstimateRow, overlaid
from fourfold.core.rule import RuleResult, Verdict
from fourfold.core.sample import Slice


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
    # In a reader study, a case counts once, however many read it.
    readers: int | None = None
    reads: int | None = None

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


@dataclass(frozen=True)
class Variation:
    """How one rate varies from study to study."""

    tau: Annotated[Estimate, "The standard deviation of the studies' log odds."]
    new_study: Annotated[Estimate, "The true rate in a new study, with its prediction interval."]


@dataclass(frozen=True)
class BetweenStudies:
    """The spread between the studies, and what to expect in a new one."""

    recall: Variation
    specificity: Variation
    correlation: Annotated[float | None, "Of the two log odds, if the studies can show it."] = None
    correlation_low: Annotated[float | None, "Its lower limit. Not with classic intervals."] = None
    correlation_high: Annotated[float | None, "Its upper limit."] = None
    threshold_effect: Annotated[
        bool | None, "Whether the correlation is -0.5 or less, and below zero beyond chance."
    ] = None

    @property
    def by_metric(self) -> dict[str, Variation]:
        return {"recall": self.recall, "specificity": self.specificity}


@dataclass(frozen=True, eq=False)
class Standing:
    """A classifier's place in a ranking."""

    could_be_best: bool
    # Positive whichever way the metric goes.
    behind_best: EstimateRow
    # Of its intervals. The first one's is higher, to allow for selection bias.
    level: float
    is_widened: bool
    requirements: tuple[RuleResult, ...]


@dataclass(frozen=True, eq=False)
class Band:
    """The cases between two cut-offs. The lowest band has no `low`, and the highest no `high`."""

    name: str | None
    low: float | None
    high: float | None
    positives: float
    negatives: float
    share: EstimateRow
    likelihood_ratio: EstimateRow
    post_test: EstimateRow

    @property
    def rows(self) -> tuple[EstimateRow, ...]:
        return self.share, self.likelihood_ratio, self.post_test


@dataclass(frozen=True, eq=False)
class Banding:
    """A score at each of its cut-offs, and the bands between them, from the lowest scores up."""

    cutoffs: tuple["Performance", ...] = ()
    bands: tuple[Band, ...] = ()

    @property
    def prevalence(self) -> float:
        """That of the cases in the bands."""
        positives = sum(each.positives for each in self.bands)
        total = positives + sum(each.negatives for each in self.bands)
        return positives / total if total else math.nan

    def rows(self, prevalence: float | None) -> Iterator[EstimateRow]:
        """At a stated prevalence, only those that it changes."""
        yield from (row for each in self.cutoffs for row in each.metrics.values())
        yield from (row for each in self.bands for row in each.rows if row.prevalence == prevalence)


@dataclass(frozen=True, eq=False)
class Performance:
    """One classifier's rows on one slice. At a stated prevalence, only those that it changes."""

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
    # In a group, against the reference group.
    ratios: ByMetric = field(default_factory=dict)
    gaps: ByMetric = field(default_factory=dict)
    standing: Standing | None = None
    # Against a comparator: its share of positives less the comparator's.
    mcnemar: EstimateRow | None = None
    # Gives its cut-offs and bands, which a report needs for few of its groups.
    banding: Callable[[], Banding] = field(default=Banding)

    @property
    def banded(self) -> Banding:
        return self.banding()

    @property
    def cutoffs(self) -> tuple["Performance", ...]:
        return self.banded.cutoffs

    @property
    def bands(self) -> tuple[Band, ...]:
        return self.banded.bands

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
    """The part of the table that is about one slice, at one prevalence."""

    slice: Slice
    prevalence: float | None
    size: SampleSize
    # In a ranking, the best first.
    performances: tuple[Performance, ...]
    # The first classifier less the second, if there is a baseline.
    differences: ByMetric = field(default_factory=dict)
    changes: Changes | None = None
    # The two used together, in the slots `both` and `either`.
    combinations: tuple[Performance, ...] = ()
    at_prevalence: tuple["Figures", ...] = ()
    # Numbers of cases by name, where they are not positives and negatives.
    amounts: Mapping[str, int] = field(default_factory=dict)
    has_truth: bool = True
    # Gives each class against the rest, which a report needs for few of its groups.
    by_class: Callable[[], tuple["Figures", ...]] | None = None
    # Where studies are pooled: their spread and, in a group, each of them.
    between: BetweenStudies | None = None
    studies: tuple["Figures", ...] = ()
    # In a reader study: the main figures of each reader.
    readers: tuple["Figures", ...] = ()

    @property
    def first(self) -> Performance:
        return self.performances[0]

    @property
    def ranked(self) -> bool:
        return self.first.standing is not None

    @property
    def compared(self) -> bool:
        return len(self.performances) > 1 and self.performances[1].classifier.slot == "baseline"

    @property
    def classes(self) -> tuple["Figures", ...]:
        return self.by_class() if self.by_class else ()

    def having(self, metric: str) -> list[Performance]:
        return [side for side in self.performances if metric in side.metrics]

    def only(self, classifier: Classifier) -> "Figures":
        """These figures, for that classifier alone."""
        own = tuple(side for side in self.performances if side.classifier.slot == classifier.slot)
        stated = tuple(each.only(classifier) for each in self.at_prevalence)
        alone = replace(self, performances=own, differences={}, changes=None, at_prevalence=stated)
        readers = tuple(each.only(classifier) for each in self.readers)
        return replace(alone, combinations=(), readers=readers)

    @property
    def leading(self) -> ByMetric:
        """What the question is about: the metrics, or in a comparison their differences."""
        return self.differences if self.compared else self.first.metrics

    @property
    def populations(self) -> tuple["Figures", ...]:
        """The figures at each stated prevalence, or else at the sample's."""
        return self.at_prevalence or (self,)

    @property
    def in_use(self) -> ByMetric:
        """`leading`, at the first stated prevalence if there is one."""
        return overlaid(self.leading, self.populations[0].leading)

    @property
    def as_used(self) -> "Figures":
        """Every figure, at the first stated prevalence if there is one and it changes that."""
        there = self.populations[0]
        sides = (
            replace(
                own,
                metrics=overlaid(own.metrics, stated.metrics),
                ratios=overlaid(own.ratios, stated.ratios),
                gaps=overlaid(own.gaps, stated.gaps),
            )
            for own, stated in zip(self.performances, there.performances, strict=True)
        )
        differences = overlaid(self.differences, there.differences)
        return replace(self, performances=tuple(sides), differences=differences)

    def rows(self) -> Iterator[EstimateRow]:
        """Its own rows at every prevalence, without those of its classes and studies."""
        populations = (self, *self.at_prevalence)
        for there in populations:
            for own, side in zip(self.performances, there.performances, strict=True):
                rows = side.metrics.values()
                yield from map(_widened, rows) if own.standing and own.standing.is_widened else rows
                yield from side.banded.rows(there.prevalence)
            yield from there.differences.values()
            yield from (row for each in there.combinations for row in each.metrics.values())
        yield from (side.mcnemar for side in self.performances if side.mcnemar)
        for side in (side for there in populations for side in there.performances):
            yield from (*side.ratios.values(), *side.gaps.values())
        yield from (side.standing.behind_best for side in self.performances if side.standing)
        for name, each in self.between.by_metric.items() if self.between else ():
            rate = self.first.metrics[name]
            spread = MetricRef(replace(rate.metric, percent=False))
            yield replace(rate, estimate=each.new_study, qualifier="{}_in_new_study")
            yield replace(rate, ref=spread, estimate=each.tau, qualifier="{}_tau")


def _widened(row: EstimateRow) -> EstimateRow:
    """The row, with a method that says so, since a long table has no column for the level."""
    if not row.estimate.low < row.estimate.high:
        return row
    return replace(row, estimate=replace(row.estimate, method=f"{row.estimate.method}_widened"))


@dataclass(frozen=True, eq=False)
class EstimateTable:
    """Every estimate of a result. The JSON, data frames and reports all read it.

    The engine fills a row when it is first read, and rules and trends read the same rows.
    """

    overall: Figures | None = None
    groups: tuple[Figures, ...] = ()
    # With the caution `abstains`: the main figures when each unanswered case is an error.
    of_all: Figures | None = None
    groups_of_all: tuple[Figures, ...] = ()
    # The rows that are not of the cases as they are, such as those to expect on new data.
    more: tuple[EstimateRow, ...] = ()
    # Numbers that belong to no slice, by name.
    amounts: Mapping[str, int] = field(default_factory=dict)
    # Fills the rows of all the groups at once, which is quicker than reading them one by one.
    fill: Callable[[], None] = field(default=lambda: None)

    def parts(self) -> Iterator[Figures]:
        """The figures of every slice: all the cases, each group, and their own parts."""
        for figures in filter(None, (self.overall, *self.groups)):
            yield from (figures, *figures.classes, *figures.studies, *figures.readers)

    def rows(self, prevalence: float | None = None) -> Iterator[EstimateRow]:
        """Every row. With the one stated `prevalence`, only the figures that hold there."""
        self.fill()
        parts = self.parts()
        for overall in islice(parts, 1):
            yield from _holding_at(prevalence, overall.rows())
        yield from _holding_at(prevalence, self.more)
        for row in _holding_at(prevalence, self.of_all.rows()) if self.of_all else ():
            yield replace(row, qualifier=f"{row.qualifier}_of_all")
        for figures in parts:
            yield from _holding_at(prevalence, figures.rows())
        for figures in self.groups_of_all:
            rows = _holding_at(prevalence, figures.rows())
            yield from (replace(row, qualifier=f"{row.qualifier}_of_all") for row in rows)


def _holding_at(prevalence: float | None, rows: Iterable[EstimateRow]) -> Iterable[EstimateRow]:
    if prevalence is None:
        return rows
    stated = Estimate(prevalence, prevalence, prevalence, "stated")
    last = {(row.classifier.slot, row.contrast, row.name): row for row in rows}
    return (
        replace(
            row, prevalence=prevalence, estimate=stated if name == "prevalence" else row.estimate
        )
        for (*_whose, name), row in last.items()
        if name != "mcnemar"  # which tests the sample
    )
