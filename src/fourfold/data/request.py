"""What the user asks of a source.

A column's *role* is the keyword that names it: `truth`, `pred`, `weight`, and so on.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from fourfold.core.duration import Duration
from fourfold.core.limits import MOST_CLASSIFIERS
from fourfold.data.score_grid import ScoreGrid
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.options.classifiers import SLOTS

# Ends the role of a feature that is read as numbers.
AS_NUMBERS = ":numbers"


class Roles(tuple[str, ...]):
    """Keywords. It also holds the numbered roles of each, such as the scores of many classes."""

    def __contains__(self, role: object) -> bool:
        if str(role).endswith(AS_NUMBERS) and super().__contains__(AS_NUMBERS):
            return True
        return super().__contains__(keyword_of(str(role)))

    def among(self, roles: Iterable[str]) -> list[str]:
        return [role for role in roles if role in self]


PREDICTIONS = Roles(slot.pred for slot in SLOTS)
LABELS = Roles(("truth", *PREDICTIONS))
SCORES = Roles(slot.score for slot in SLOTS)
AMOUNTS = ("count", "weight", "cost_fn_column", "cost_fp_column")
# Columns that describe each case, by numbers or by words.
FEATURES = Roles(("feature",))
NUMBERS = Roles((*SCORES, *AMOUNTS, AS_NUMBERS))
# The roles that say which rows go together. Every case needs a value in them.
UNITS = ("cluster", "study", "reader", "fold", "repeat")
# The keywords whose columns split the cases by their levels. The first two take several.
CROSSED = ("by", "labelled_by")
SPLITTING = (*CROSSED, "study", "time")


def check_classifier_count(count: int) -> None:
    if count < 2:
        raise InputError(
            _(
                "A ranking needs two classifiers or more. Repeat --pred or --score, or name their "
                "column with --classifier. For one, use fourfold evaluate."
            ),
            "missing_option",
            "score",
        )
    if count > MOST_CLASSIFIERS:
        raise InputError(
            _("There are more than 200 classifiers, which is the limit."), "over_limit"
        )


def role_of(keyword: str, position: int) -> str:
    """For an option that names several columns."""
    return f"{keyword}:{position}"


def keyword_of(role: str) -> str:
    return role.partition(":")[0]


@dataclass(frozen=True)
class LabelRules:
    positive: tuple[str, ...] = ()
    negative: tuple[str, ...] = ()
    pred_positive: tuple[str, ...] = ()
    pred_negative: tuple[str, ...] = ()
    indeterminate: tuple[str, ...] = ()
    pred_indeterminate: tuple[str, ...] = ()
    unknown_truth: tuple[str, ...] = ()
    one_vs_rest: bool = False
    missing_value: tuple[str, ...] = ()
    spellings: str | None = None

    @property
    def set_aside(self) -> tuple[str, ...]:
        """The labels that settle nothing, in one column or in both."""
        return *self.indeterminate, *self.pred_indeterminate, *self.unknown_truth


@dataclass(frozen=True)
class Reading:
    encoding: str | None = None
    delimiter: str | None = None
    decimal: str | None = None
    skip: int | None = None
    no_header: bool = False
    sheet: str | None = None
    table: str | None = None
    missing_value: tuple[str, ...] = ()
    truth_in: str | None = None
    date_format: str | None = None
    # If the labels are lists of tags: what separates them, or "" if they are stored as lists.
    tags: str | None = None
    score_type: str | None = None


@dataclass(frozen=True, eq=False)
class Run:
    """One classifier's answers, in a source of their own."""

    name: str
    # What messages call its source, if that is no file.
    title: str
    source: Any
    # For its `pred` and its `score`: their roles among all the runs, and the columns named.
    roles: Mapping[str, str]
    columns: Mapping[str, Any]
    # Whether it has a threshold, beside which no column is taken for predictions if it has a score.
    is_cut: bool = False
    # The fields of the request's `reading` that it has of its own.
    reading: Mapping[str, Any] = field(default_factory=dict)
    # Whether it was given as the call's data.
    is_the_data: bool = False


@dataclass(frozen=True, eq=False)
class Request:
    # For each role, a column's name or the values themselves.
    columns: Mapping[str, Any]
    # What a conventionally named column may stand in for, when none of these is in `columns`.
    answers: tuple[str, ...] = ("pred",)
    labels: LabelRules = field(default_factory=LabelRules)
    reading: Reading = field(default_factory=Reading)
    grid: ScoreGrid | None = None
    # For each role of a score, the threshold that the user gave.
    thresholds: Mapping[str, float] = field(default_factory=dict)
    # More of them, for the first score.
    cutoffs: tuple[float, ...] = ()
    # Where each case's break-even is wanted: what a miss and a false alarm cost, or a unit of their
    # columns. With `cuts_by_cost`, every case must have one.
    unit_costs: tuple[float, float] | None = None
    cuts_by_cost: bool = False
    # In a join, one source has the truth, and each may lack the columns that the other has.
    has_truth: bool = True
    optional: frozenset[str] = frozenset()
    # What the truth's source has of its own: its ids' names by role, and fields of `reading`.
    truth_ids: Mapping[str, str] = field(default_factory=dict)
    truth_reading: Mapping[str, Any] = field(default_factory=dict)
    # The classifiers, if each has its own source.
    runs: tuple[Run, ...] = ()
    # The formats of all the sources that are read with the same options.
    beside: frozenset[str] = frozenset()
    period: str = "day"
    timezone: str | None = None
    mature_after: Duration | None = None
    as_of: str | None = None
    # Whether a rule is on the latest period.
    judges_latest: bool = False
    drops_missing: bool = False
    keeps_unlabelled: bool = False
    # Whether the labels are any classes, rather than positive or negative.
    of_classes: bool = False
    # Among any classes, the labels that would otherwise be missing values.
    kept_labels: tuple[str, ...] = ()
    # The roles that no column may be taken for unasked.
    declined: frozenset[str] = frozenset()
    # Whether the repeats are a splitter's, which may test other rows in each.
    repeats_may_differ: bool = False
    # Whether a column may be taken for the readers unasked.
    takes_readers: bool = False
    # Whether the mistakes will be listed, which takes the rows in their order.
    keeps_order: bool = False
    # Gains each header that has the wanted columns, whichever reader finds it.
    matches: "list[Match] | None" = None


class Match(NamedTuple):
    """A header's names, and those that a request picked, by role."""

    request: Request
    names: Sequence[str]
    picked: Mapping[str, str]
