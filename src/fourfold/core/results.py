"""All that a question found. The JSON and every report are made from this alone."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, Literal, NamedTuple, Self

import numpy as np

from fourfold.core.caution import Caution, Severity
from fourfold.core.classifier import Classifier
from fourfold.core.confusion import Array
from fourfold.core.flow import Flow
from fourfold.core.ledger import Ledger
from fourfold.core.metric import Metric, MetricRef
from fourfold.core.row import ByMetric, EstimateRow
from fourfold.core.rule import Outcome, RuleResult, worst
from fourfold.core.sample import WHOLE, Labelling, Slice
from fourfold.core.settings import Settings
from fourfold.core.table import EstimateTable, Figures, Performance
from fourfold.i18n import Phrase


@dataclass(frozen=True)
class Span:
    """A metric as it was observed in one period, or in several together."""

    first: Annotated[str, "The first of those periods."]
    last: str
    value: float


@dataclass(frozen=True, eq=False)
class Trend:
    """A metric's change from its first periods to its last."""

    classifier: Classifier
    # With --by: the group; otherwise all the cases.
    slice: Slice
    ref: MetricRef
    first: Span
    last: Span
    # Adjusted for all the trends that were tried.
    p: float
    shown: bool = False
    # Where a rise gave way to a fall, or a fall to a rise.
    turn: Span | None = None


@dataclass(frozen=True, eq=False)
class Shift:
    """A metric whose last periods differ from all the earlier ones."""

    classifier: Classifier
    slice: Slice
    ref: MetricRef
    earlier: Span
    latest: Span


@dataclass(frozen=True, eq=False)
class Swing:
    """The extremes of a metric that varies widely between periods."""

    classifier: Classifier
    ref: MetricRef
    low: Span
    high: Span


@dataclass(frozen=True, eq=False)
class Timeline:
    # Each period that has a case, whatever its groups.
    periods: tuple[Figures, ...]
    trends: tuple[Trend, ...]
    shifts: tuple[Shift, ...]
    # How many periods those were looked for in.
    followed: int
    late: tuple[str, ...]
    swing: Swing | None
    # Whether each unanswered case is an error in all of these.
    of_all: bool = False

    @property
    def changing(self) -> set[MetricRef]:
        return {each.ref for each in self.trends if each.shown} | {s.ref for s in self.shifts}


@dataclass(frozen=True)
class Budget:
    """A cap on the alerts of every period or group."""

    rule: str
    busiest: Mapping[str, str | None]
    most_alerts: float
    groups: int
    over: Annotated[int, "The groups that broke the rule."]
    chance_over: Annotated[float, "That a new group like these breaks it: at most, if none did."]
    recall: float | None = None
    recall_without: Annotated[float | None, "At the threshold chosen without the cap."] = None
    recall_on_average: Annotated[float | None, "Were the cap to hold only on average."] = None


@dataclass(frozen=True, eq=False)
class Reference:
    dimension: str
    level: str
    # For each group, that which it is set against.
    against: Mapping[Slice, Slice]


class GroupDifference(NamedTuple):
    """A metric in one of two groups, less that in the other, which is the reference."""

    gap: EstimateRow
    own: EstimateRow
    reference: EstimateRow
    # Whether it is beyond chance, allowing for the other metrics that were tested.
    is_shown: bool = False


# A row's kind is the sum of those that hold.
# The columns that are added to the source's own, each with its word for each kind of mistake.
AddedColumns = Mapping[str, Sequence[str]]


class Mistaken(NamedTuple):
    # The number of cases, right ones included, of each kind: a code for a truth and its answers.
    tally: Counter[int]
    # For each mistake: its position in the source, its kind and, if there is one, its score.
    rows: Array
    kinds: Array
    scores: Array

    @classmethod
    def joined(cls, parts: Sequence["Mistaken"]) -> "Mistaken":
        none = cls(Counter(), np.zeros(0, np.intp), np.zeros(0, np.uint8), np.zeros(0))
        tallies, *columns = zip(none, *parts, strict=True)
        return cls(sum(tallies, Counter()), *map(np.concatenate, columns))


@dataclass(frozen=True)
class MistakesFile:
    """Where --mistakes wrote the rows."""

    path: str
    rows: int
    columns: Annotated[tuple[str, ...], "Those added: the kind of mistake, and who was right."]


Policy = Literal["exclude", "positive", "negative", "wrong"]
Curve = dict[str, Array]


@dataclass(frozen=True, eq=False, kw_only=True)
class ResultData:
    """Each question has a subclass, for which its report registers an outline."""

    kind: str
    settings: Settings
    level: float
    table: EstimateTable
    requirements: tuple[RuleResult, ...] = ()
    cautions: tuple[Caution, ...] = ()

    @property
    def outcome(self) -> Outcome:
        return worst(judged.outcome for judged in self.requirements)

    @property
    def level_of_rules(self) -> float:
        standing = self.table.overall and self.table.overall.first.standing
        return standing.level if standing else self.level

    def undermines(self, severity: Severity, metric: Metric) -> bool:
        """Whether a caution is that severe for this metric, on the cases that these are about."""
        where = self.table.overall.slice if self.table.overall else WHOLE
        return any(each.undermines_figure(severity, metric, where) for each in self.cautions)


@dataclass(frozen=True)
class ByClass:
    positives: float
    negatives: float


@dataclass(frozen=True)
class ThreeByTwo:
    positive: ByClass
    indeterminate: ByClass
    negative: ByClass


@dataclass(frozen=True, eq=False)
class Indeterminates:
    policy: Policy
    # By the classifier's slot.
    tables: Mapping[str, ThreeByTwo]
    policies: Mapping[Policy, Figures]
    # In a comparison: the metrics whose conclusion depends on the policy; and whose winner does.
    unsettled: tuple[MetricRef, ...] = ()
    flipped: tuple[MetricRef, ...] = ()


@dataclass(frozen=True)
class Resolution:
    """The grid that the scores were floored to, and the most that it moves the AUC."""

    step: float
    roc_auc_error: float


@dataclass(frozen=True, eq=False)
class Choice:
    """A chosen threshold's objective, and the thresholds that are about as good."""

    apparent: EstimateRow
    expected: EstimateRow
    # The objective with other thresholds: always, never and, for probabilities, half.
    alternatives: Mapping[str, float]
    similar: tuple[float, float]
    similar_shown: tuple[float | None, float | None]
    # These metrics at other thresholds, rising.
    along: Callable[[tuple[str, ...]], list[Performance]]


@dataclass(frozen=True, eq=False)
class Expected:
    """The figures at a threshold that was chosen on these cases, corrected for that choice."""

    overall: Figures
    of_all: Figures | None
    # Those that it changes, at the stated prevalence if there is one.
    metrics: ByMetric


@dataclass(frozen=True, eq=False)
class CurveData:
    """What charts and sliders show of a classifier, computed only when they ask."""

    curve: Callable[[str, float | None], Curve]
    # Whether its ROC curve has a confidence band.
    has_band: Callable[[], bool]
    metrics: Callable[[float | None, tuple[str, ...]], ByMetric]
    # Those of the reliability curve; with rare positives, the highest is split.
    bins: Callable[[float | None], Curve]
    # The smoothed calibration curve with its band; and each class's cases between these risks.
    smoothed: Callable[[float | None], Curve]
    histogram: Callable[[Array, float | None], Array]
    # The decision curve, and the risk and net benefit at its own threshold.
    decisions: Callable[[float | None], tuple[Curve, float, float]]


@dataclass(frozen=True)
class Primary:
    """The one conclusion of a comparison, and the differences that it rests on."""

    metrics: tuple[str, ...]
    conclusion: Literal["better", "worse", "trade_off", "not_shown"]


@dataclass(frozen=True)
class SameCases:
    column: str
    are_readers: bool


@dataclass(frozen=True)
class Note:
    """What a design says of itself: beside the answer, or with the account of the data."""

    phrase: Phrase
    counts: Mapping[str, float] = field(default_factory=dict)
    beside_the_answer: bool = False
    # Whether it is left out of a report that has no measure of scores.
    about_scores: bool = False


@dataclass(frozen=True, eq=False, kw_only=True)
class SampleData(ResultData):
    """What the engine finds of any cases that were read or counted."""

    has_intervals = True

    ledger: Ledger | None
    design: tuple[Note, ...]
    # The command that gives this result, and the options that it worked out for itself.
    command: str
    implied: Mapping[str, Any]
    # If this is about one of several classifiers: that one.
    alone: Classifier | None = None
    # The metrics of --metric.
    named: tuple[MetricRef, ...] = ()
    # The ids of the metrics that sum up a group, where those are not recall and specificity.
    headline: tuple[str, ...] = ()
    # For each metric watched, the lowest group; and those that are low beyond chance.
    weakest: tuple[EstimateRow, ...] = ()
    gaps: tuple[EstimateRow, ...] = ()
    watches_groups: bool = False
    timeline: Timeline | None = None
    budgets: tuple[Budget, ...] = ()
    reference: Reference | None = None
    # If only one group is set against it, and the classifier is alone: the clearest first.
    two_groups: tuple[GroupDifference, ...] = ()
    labelling: Labelling | None = None
    mistakes: MistakesFile | None = None
    # With a baseline: the conclusion, and the differences behind it with their own.
    primary: Primary | None = None
    primary_differences: tuple[EstimateRow, ...] = ()

    # The rest is of yes/no classifiers. Curves are by the classifier's slot.
    curves: Mapping[str, CurveData] = field(default_factory=dict)
    flows: Mapping[str, Callable[[], Flow]] = field(default_factory=dict)
    indeterminate: Indeterminates | None = None
    resolution: Resolution | None = None
    choice: Choice | None = None
    on_new_data: Expected | None = None
    # The column whose groups are readers, or other views, of the same cases.
    same_cases: SameCases | None = None
    # Of the pairs of a positive and a negative, the share whose scores are equal.
    tied_share: float = 0.0
    # With clusters: by slot and metric, how many cases are worth one independent case.
    design_effects: Mapping[str, Mapping[str, float]] = field(default_factory=dict)

    @property
    def overall(self) -> Figures:
        assert self.table.overall
        return self.table.overall

    @property
    def groups(self) -> tuple[Figures, ...]:
        return self.table.groups

    @property
    def of_all(self) -> Figures | None:
        return self.table.of_all

    def with_table(self, **parts: Any) -> Self:
        """The same, with these parts of its table replaced."""
        return replace(self, table=replace(self.table, **parts))

    @property
    def as_expected(self) -> Self:
        """At a chosen threshold, with the figures to expect on new data in place of its own."""
        new = self.on_new_data
        return self.with_table(overall=new.overall, of_all=new.of_all) if new else self

    @property
    def as_decided(self) -> Self:
        """With the caution `abstains`, with the figures of all in place of those answered."""
        if not self.of_all:
            return self
        headline = tuple(name for name in self.headline if name in self.of_all.leading)
        found = self.with_table(overall=self.of_all, groups=self.table.groups_of_all)
        return replace(found, headline=headline)

    @property
    def stated_prevalence(self) -> float | None:
        """The first that was stated, for where there is room for only one."""
        return self.overall.populations[0].prevalence
