"""All that a question found. The JSON and every report are made from this alone."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, ClassVar, Literal

from fourfold.core.caution import Caution, Severity
from fourfold.core.classifier import Classifier
from fourfold.core.confusion import Array
from fourfold.core.figures import ByMetric, Figures, Performance
from fourfold.core.finding import EstimateRow, Primary, RuleResult
from fourfold.core.kinds.in_use import Budget, Reference, Timeline
from fourfold.core.kinds.mistaken import MistakesFile
from fourfold.core.ledger import Ledger
from fourfold.core.metric import Metric, MetricRef
from fourfold.core.rule import Outcome, Rule, worst
from fourfold.core.sample import WHOLE, Labelling
from fourfold.core.settings import Settings
from fourfold.i18n import Phrase

Policy = Literal["exclude", "positive", "negative", "wrong"]
Curve = dict[str, Array]


@dataclass(frozen=True, eq=False, kw_only=True)
class ResultData:
    # The module of `report.kinds` that presents them.
    outline: ClassVar[str]
    kind: str
    settings: Settings
    level: float
    requirements: tuple[RuleResult, ...] = ()
    cautions: tuple[Caution, ...] = ()

    @property
    def outcome(self) -> Outcome:
        return worst(judgement.outcome for judgement in self.requirements)

    @property
    def level_of_rules(self) -> float:
        return self.level

    def undermines(self, severity: Severity, metric: Metric) -> bool:
        """Whether a caution is that severe for this metric, on the cases that these are about."""
        overall = getattr(self, "overall", None)
        where = overall.slice if overall else WHOLE
        return any(caution.undermines_figure(severity, metric, where) for caution in self.cautions)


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
    metrics: Callable[[float | None, tuple[str, ...]], ByMetric]
    # Those of the reliability curve; with rare positives, the highest is split.
    bins: Callable[[float | None], Curve]
    # The decision curve, and the risk and net benefit at its own threshold.
    decisions: Callable[[float | None], tuple[Curve, float, float]]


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


@dataclass(frozen=True, eq=False, kw_only=True)
class ReadData(ResultData):
    """Findings on cases that were read or counted."""

    ledger: Ledger | None
    design: tuple[Note, ...]
    # The command that gives these findings, and the options that it worked out for itself.
    command: str
    implied: Mapping[str, Any]


@dataclass(frozen=True, eq=False, kw_only=True)
class SampleData(ReadData):
    outline = "sample_report"
    has_intervals = True
    overall: Figures
    # By the classifier's slot.
    probes: Mapping[str, CurveData]
    # If these are the findings on one of several classifiers: that one.
    alone: Classifier | None = None
    # The metrics of --metric.
    named: tuple[MetricRef, ...] = ()
    groups: tuple[Figures, ...] = ()
    # For each metric watched, the lowest group; and those that are low beyond chance.
    weakest: tuple[EstimateRow, ...] = ()
    gaps: tuple[EstimateRow, ...] = ()
    indeterminate: Indeterminates | None = None
    resolution: Resolution | None = None
    choice: Choice | None = None
    on_new_data: Expected | None = None
    labelling: Labelling | None = None
    timeline: Timeline | None = None
    budgets: tuple[Budget, ...] = ()
    reference: Reference | None = None
    mistakes: MistakesFile | None = None
    # With the caution `abstains`: the main figures when each unanswered case is an error.
    of_all: Figures | None = None
    # In a comparison: its conclusion, and the differences behind it with their own.
    primary: Primary | None = None
    primary_differences: tuple[EstimateRow, ...] = ()
    # The column whose groups are readers, or other views, of the same cases.
    same_cases: SameCases | None = None
    # Of the pairs of a positive and a negative, the share whose scores are equal.
    tied_share: float = 0.0
    # With clusters: by slot and metric, how many cases are worth one independent case.
    design_effects: Mapping[str, Mapping[str, float]] = field(default_factory=dict)

    @property
    def as_expected(self) -> "SampleData":
        """At a chosen threshold, with the figures to expect on new data in place of its own."""
        new = self.on_new_data
        return replace(self, overall=new.overall, of_all=new.of_all) if new else self

    @property
    def stated_prevalence(self) -> float | None:
        """Where there is room for only one, it is the first."""
        return self.overall.populations[0].prevalence


@dataclass(frozen=True, eq=False, kw_only=True)
class PublishedData(SampleData):
    """From a recall and a specificity alone. Its table holds shares, and it has no counts."""

    outline = "published_report"
    has_intervals = False


@dataclass(frozen=True)
class Goal:
    metric: str
    expected: float
    cases: int
    low: Annotated[float, "Of the interval, with that many cases."]
    high: float
    margin: float | None = None
    rule: str | None = None
    power: float | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class PlanData(ResultData):
    outline = "plan_report"
    positives: int
    negatives: int
    total: int
    prevalence: float | None
    goals: tuple[Goal, ...]
    rules: Mapping[str, Rule]
