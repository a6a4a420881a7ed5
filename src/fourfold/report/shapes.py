"""The JSON document as types, from which `make docs` writes schema.json.

A dataclass among them is an object whose fields are absent while they have their default. Text in
`Annotated` is a description. Keys are only ever added.
"""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, NotRequired, TypedDict

from fourfold.core.confusion import Counts
from fourfold.core.estimate import Estimate
from fourfold.core.ledger import Ledger
from fourfold.core.results import (
    Budget,
    MistakesFile,
    Policy,
    Primary,
    Resolution,
    Span,
    ThreeByTwo,
)
from fourfold.core.row import Conclusion, Relation
from fourfold.core.rule import MoreNeeded, Outcome, OutOfBag, PrevalenceRange
from fourfold.core.sample import Labelling
from fourfold.core.table import BetweenStudies, Changes, FixedAnswers, SampleSize

Key = Annotated[Mapping[str, str | None], "A group's value in each --by column."]
Threshold = Annotated[float, "A threshold; null is never."]


class Judged(TypedDict):
    rule: str
    prevalence: float | None
    outcome: Annotated[Outcome, "met: it holds on the data that chose the threshold."]
    metric: str
    bound: float
    estimate: Estimate


class Required(Judged):
    group: Key | None
    relation: NotRequired[Annotated[Relation, "The estimate is against the reference group."]]
    more_needed: NotRequired[MoreNeeded]
    unadjusted: NotRequired[Annotated[Literal["fail"], "It would fail but for Holm's adjustment."]]
    out_of_bag: NotRequired[OutOfBag]
    latest: NotRequired[Annotated[bool, "It is a rule on the latest period, which group names."]]
    pooled: NotRequired[Annotated[bool, "All the groups together refute a rule for each."]]
    undermined_by: NotRequired[Annotated[str, "The caution that leaves it unproven."]]


class Verdict(TypedDict):
    outcome: Outcome
    rules: Sequence[Judged]
    undermined_by: NotRequired[Annotated[str, "The caution that leaves it unproven."]]
    risk: NotRequired[Annotated[Estimate, "The share of those results that are wrong."]]
    default_target: NotRequired[Annotated[bool, "No target was given for the predictive value."]]
    holds_for: NotRequired[Annotated[PrevalenceRange, "The prevalences at which it would pass."]]


class Cutoff(TypedDict):
    threshold: float
    counts: NotRequired[Counts]
    metrics: Annotated[Mapping[str, Estimate], "By metric id."]


class Band(TypedDict):
    name: NotRequired[Annotated[str, "Of a zone: clear, review or block."]]
    low: Annotated[float | None, "Included, unless lower is positive. Null for the lowest band."]
    high: Annotated[float | None, "Included only if lower is positive. Null for the highest band."]
    positives: float
    negatives: float
    prevalence: NotRequired[Annotated[float, "The stated one, of `share` and `post_test`."]]
    share: Estimate
    likelihood_ratio: Estimate
    post_test: Annotated[Estimate, "The probability of a positive, for a score in the band."]


class Own(TypedDict, total=False):
    """The figures of one classifier."""

    threshold: Threshold
    lower_is_positive: bool
    counts: Counts
    metrics: Annotated[Mapping[str, Estimate], "By metric id."]
    cutoffs: Annotated[Sequence[Cutoff], "Rising."]
    bands: Annotated[Sequence[Band], "Lowest scores first, at the first stated prevalence if any."]
    mcnemar: Annotated[Estimate, "In agreement: its share of positives less the comparator's."]
    cost_if: FixedAnswers
    total_cost: Annotated[float, "Of all the errors of the sample."]
    expected_positives: Annotated[float, "The sum of the probabilities."]
    verdicts: Annotated[Mapping[str, Verdict], "rule_out and rule_in."]


class Related(TypedDict, total=False):
    ratios: Annotated[Mapping[str, Estimate], "To the reference group, by metric id."]
    gaps: Mapping[str, Estimate]


class Side(Own, Related):
    """The figures of one classifier, and in a group those against the reference group."""


class Paired(TypedDict, total=False):
    candidate: Side
    baseline: Side
    changes: Changes
    combinations: Annotated[Mapping[str, Side], "both, in series; and either, in parallel."]
    differences: Annotated[Mapping[str, Estimate], "Candidate minus baseline."]
    conclusions: Mapping[str, Conclusion]


class OneClass(Paired, Related):
    """A class against all the others."""

    label: str
    sample: SampleSize
    counts: Counts
    metrics: Annotated[Mapping[str, Estimate], "By metric id."]


class Figures(Own, Paired, total=False):
    """What is said of all the cases, of a group, at a prevalence or under a policy."""

    key: Key
    prevalence: float
    sample: SampleSize
    cases: Annotated[int, "For a true rate or many classes: those used, whatever their weights."]
    classifiers: Annotated[Sequence["Contender"], "Best first."]
    alerts: int
    apparent: Annotated[Estimate, "The share of the cases that was flagged."]
    rate: Annotated[Estimate, "The share of the cases that is truly positive."]
    classes: Annotated[
        Sequence[OneClass], "Sorted by label, or by --order; with several to a case, by column."
    ]
    between_studies: BetweenStudies
    readers: Annotated[Sequence["Group"], "With --reader: the main figures of each."]
    at_prevalence: Annotated[Sequence["Group"], "What depends on prevalence, at each stated one."]


class Group(Figures, Related, total=False):
    partial: Annotated[bool, "Its period is covered only in part, or it has no date."]
    studies: Annotated[Sequence["Group"], "With --study and --by: those that the group pools."]
    of_all: Annotated[Figures, "With the caution abstains: each unanswered case is an error."]


class Trend(TypedDict):
    metric: str
    classifier: str
    group: Key | None
    first: Annotated[float, "As observed in `first_periods`."]
    last: Annotated[float, "As observed in `last_periods`."]
    first_periods: NotRequired[Span]
    last_periods: NotRequired[Span]
    turn: NotRequired[Annotated[Span, "Where a rise gave way to a fall, or a fall to a rise."]]
    p: Annotated[float, "Adjusted by Holm's method."]
    shown: bool


class Shift(TypedDict):
    metric: str
    classifier: str
    group: Key | None
    earlier: Span
    latest: Span


class Time(TypedDict):
    period: str
    empty: Annotated[Sequence[str], "The periods between the first and the last that have no case."]
    trends: Sequence[Trend]
    latest: NotRequired[Annotated[Sequence[Shift], "What differs in the last periods."]]
    late: NotRequired[Annotated[Sequence[str], "The last periods, if late or too recent."]]


class Contender(Side):
    name: str
    could_be_best: Annotated[bool, "No other is shown to be better, allowing for their number."]
    behind_best: Annotated[
        Estimate, "Its gap to the first; positive, whichever way the metric goes."
    ]
    level: Annotated[float, "Of its intervals. The first one's is higher."]
    readers: NotRequired[Sequence[Group]]
    at_prevalence: NotRequired[Sequence[Group]]
    outcome: NotRequired[Outcome]
    requirements: NotRequired[Sequence[Required]]


class Gap(TypedDict):
    metric: str
    key: Key


class Indeterminate(TypedDict):
    policy: Policy
    tables: Annotated[Mapping[str, ThreeByTwo], "Of the candidate, and of a baseline."]
    policies: Mapping[str, Figures]
    depends_on_policy: NotRequired[Sequence[str]]


class Part(TypedDict, total=False):
    """The document is only of this group, or this side, of a larger result."""

    key: Key
    classifier: str


class Caution(TypedDict):
    code: str
    message: str
    undermines: NotRequired[Annotated[bool, "It withholds figures, or conclusions from them."]]
    command: NotRequired[Annotated[str, "One that allows for it, under an assumption."]]


class Working(TypedDict):
    formula: str
    numbers: Annotated[str | None, "The formula with the cells in it; null if they do not give it."]
    value: float | None
    sentence: Annotated[str, "What the value means, or why it has no working."]


class WorkedTable(TypedDict):
    title: str
    classifier: str
    label: NotRequired[Annotated[str, "The class that is set against the rest."]]
    prevalence: NotRequired[float]
    of_all: NotRequired[Annotated[bool, "Each unanswered case is an error."]]
    cells: Annotated[Counts, "As they are written in the working."]
    origin: NotRequired[Annotated[str, "Where the cells come from, unless they were counted."]]
    metrics: Annotated[Mapping[str, Working], "By metric id."]


class Head(TypedDict):
    schema: Literal[1]
    kind: str
    version: Annotated[str, "The version of fourfold."]
    level: float
    settings: Annotated[Mapping[str, Any], "The options that differ from their defaults."]


class Tail(TypedDict):
    requirements: NotRequired[Sequence[Required]]
    cautions: Sequence[Caution]


class Body(Figures, total=False):
    part: Part
    input: Ledger
    primary: Annotated[Primary, "The one conclusion of a comparison."]
    of_all: Annotated[Figures, "With the caution abstains: each unanswered case is an error."]
    resolution: Resolution
    labelling: Labelling
    time: Time
    budgets: Sequence[Budget]
    mistakes: MistakesFile
    indeterminate: Indeterminate
    groups: Annotated[Sequence[Group], "Sorted by key, null last."]
    weakest: Annotated[
        Mapping[str, Key], "By metric, the group with the lowest value or difference."
    ]
    gaps: Annotated[Sequence[Gap], "Groups that are weak beyond what chance explains."]
    working: Annotated[Sequence[WorkedTable], "With --explain: for each table of four cells."]
    on_new_data: Annotated[
        Mapping[str, Estimate],
        "By metric id: what to expect of a chosen threshold, at the stated prevalence if any.",
    ]


class Document(Head, Body, Tail):
    """A fourfold result. Keys that do not apply are absent. Later releases may add keys."""
