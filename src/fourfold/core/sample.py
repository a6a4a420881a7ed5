"""The sample that every input is reduced to, with its groups, periods and strata."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Self, cast

import numpy as np

from fourfold.core.cases import NEGATIVE, POSITIVE, Cases
from fourfold.core.classifier import Classifier
from fourfold.core.confusion import Array, Counts
from fourfold.core.ledger import Ledger

PERIODS = ("hour", "day", "week", "month", "quarter", "year")
_LENGTHS = {"hour": timedelta(hours=1), "day": timedelta(days=1), "week": timedelta(weeks=1)}
_MONTHS = {"month": 1, "quarter": 3, "year": 12}
# A Monday.
_ORIGIN = datetime(1, 1, 1)
# Up to this many last periods with few labels are taken as late.
MOST_LATE = 3


def tick_of(moment: datetime, period: str) -> int:
    if period in _LENGTHS:
        return (moment - _ORIGIN) // _LENGTHS[period]
    return (12 * moment.year + moment.month - 1) // _MONTHS[period]


def start_of(tick: int, period: str) -> datetime:
    try:
        if period in _LENGTHS:
            return _ORIGIN + tick * _LENGTHS[period]
        year, month = divmod(tick * _MONTHS[period], 12)
        return datetime(year, month + 1, 1)
    except (OverflowError, ValueError):
        return datetime.max  # the end of the period that holds 9999-12-31


@dataclass(frozen=True)
class Calendar:
    period: str
    # The number of each level of a dimension, but for a last one that has no date.
    ticks: tuple[int, ...]
    # Those that the data cover only in part.
    partial: frozenset[int]
    # How the column as a whole showed that 01/02 is to be read.
    month_first: bool = field(default=False, compare=False)
    # Whether the times had offsets, and no zone was named.
    in_utc: bool = field(default=False, compare=False)

    def name(self, tick: int) -> str:
        """Its start, as in ISO 8601."""
        start = start_of(tick, self.period)
        return start.isoformat(timespec="minutes") if self.period == "hour" else str(start.date())

    @property
    def empty(self) -> list[int]:
        return sorted({*range(self.ticks[0], self.ticks[-1])} - {*self.ticks})


@dataclass(frozen=True)
class Thinning:
    """The last periods, in which a clearly smaller share of the cases have a truth."""

    calendar: Calendar
    periods: tuple[str, ...]
    # That share, and that of the earlier periods.
    share: float
    rest: float
    # Those of the periods that have a label at all.
    labelled: tuple[str, ...]

    @property
    def late(self) -> tuple[str, ...]:
        """Those that are set aside: all of them if they are few or have no label, else none."""
        return self.periods if len(self.periods) <= MOST_LATE or not self.labelled else ()


# Why an estimate is undefined if it depends on cases of a kind of which none has a label.
UNLABELLED = "unlabelled_stratum"


@dataclass(frozen=True, kw_only=True)
class Stratum:
    """Cases that had the same chance of getting a label."""

    answers: Annotated[Mapping[str, str], "Of the candidate, and of a baseline."] = field(
        default_factory=dict
    )
    key: Annotated[Mapping[str, str | None], "Its value in each --labelled-by column."] = field(
        default_factory=dict
    )


@dataclass(frozen=True, kw_only=True)
class Labelled(Stratum):
    cases: int
    labelled: int
    positives: Annotated[int, "Among those labelled."]
    more_labels: Annotated[int | None, "Of the fewest that would halve the interval."] = None
    helps_most: Annotated[bool, "The next label would help most here."] = False


@dataclass(frozen=True)
class Labelling:
    strata: tuple[Labelled, ...]
    narrowest: Annotated[
        float | None, "The share of the true rate's interval that labelling every case would leave."
    ] = None


Key = dict[str, str | None]


@dataclass(frozen=True, eq=False)
class Dimension:
    """A column that splits the cases. Its levels are in order, and None is the empty one."""

    name: str
    levels: tuple[str | None, ...]
    # If its levels are periods.
    calendar: Calendar | None = None
    # The spellings that were taken for one level.
    joined: tuple[tuple[str, ...], ...] = ()
    # Whether each level is a class against the rest, which has all the cases.
    of_classes: bool = False


@dataclass(frozen=True)
class Slice:
    """The cases that are at one level of each of these dimensions. With none, all the cases."""

    dimensions: tuple[Dimension, ...] = ()
    positions: tuple[int, ...] = ()

    @property
    def key(self) -> Key:
        places = zip(self.dimensions, self.positions, strict=True)
        return {dimension.name: dimension.levels[at] for dimension, at in places}

    @property
    def level(self) -> str:
        """Its level in its last dimension, such as its class."""
        return self.dimensions[-1].levels[self.positions[-1]] or ""

    @property
    def group(self) -> "Slice":
        """The same without its class."""
        if self.dimensions and self.dimensions[-1].of_classes:
            return Slice(self.dimensions[:-1], self.positions[:-1])
        return self

    def narrowed(self, dimension: Dimension, position: int) -> "Slice":
        """Its cases at one level of another dimension."""
        return Slice((*self.dimensions, dimension), (*self.positions, position))

    @property
    def period(self) -> str | None:
        """Its name, if it is in one."""
        is_dated = self.dimensions and self.dimensions[0].calendar
        return self.dimensions[0].levels[self.positions[0]] if is_dated else None

    @property
    def is_partial(self) -> bool:
        """Whether it is in a period that the data cover only in part, or has no date."""
        if not (self.dimensions and (calendar := self.dimensions[0].calendar)):
            return False
        return (*calendar.ticks, None)[self.positions[0]] in (*calendar.partial, None)


WHOLE = Slice()


@dataclass(frozen=True)
class Recency:
    """The last period that has a row, and the last that has one old enough for its label."""

    last: Slice
    last_mature: Slice
    # With --mature-after: the last moment that is old enough.
    cutoff: datetime | None = None

    def is_too_recent(self, where: Slice) -> bool:
        """Whether it is in a period that has no such row. Their names sort as their dates do."""
        return (where.period or "") > str(self.last_mature.period)


@dataclass(frozen=True, eq=False)
class Sample:
    """The cases, indeterminate ones included, and what each classifier made of them."""

    # The truth, and each row's count, weight, cost and cluster.
    cases: Cases
    classifiers: tuple[Classifier, ...]
    # The slices that occur, in order, and each row's position among them.
    slices: tuple[Slice, ...] = ()
    slice_of: Array | None = None
    ledger: Ledger | None = None
    # Absolute, so that they are not overwritten even after a change of directory.
    paths: tuple[Path, ...] = ()
    # If each row of the source was a whole table: its positives, negatives, place, tp and tn.
    tables: Array | None = None
    # What each code of `cases.stratum` stands for.
    strata: tuple[Stratum, ...] = ()
    # The rows that were left out for want of a truth, if they have their answers; and for want of
    # an answer, if they have a truth. Their `slice_of` is -1 where they are in no slice.
    unlabelled: "Sample | None" = None
    unanswered: "Sample | None" = None
    # The rows of late periods are among the `unlabelled`, even those that have a truth.
    thinning: Thinning | None = None
    # With --mature-after or --require-latest. Among the `unlabelled`, a mark on the recent rows.
    recency: Recency | None = None
    young: Array | None = None
    # What each code of `cases.study` stands for.
    studies: Dimension | None = None
    # The same for `cases.reader`.
    readers: Dimension | None = None
    # For each column of labels, by role: the code that each of its spellings was given. Under
    # "score", with many classes: the class of each role.
    codes: Mapping[str, Mapping[str, int]] = field(default_factory=dict)
    # What `data` needs to read the rows again, for the mistakes.
    origin: Any = None

    @classmethod
    def of_counts(cls, counts: Counts, slot: str) -> "Sample":
        cells = np.array([counts.tp, counts.fp, counts.fn, counts.tn], np.float64)
        pred = np.array([POSITIVE, POSITIVE, NEGATIVE, NEGATIVE], np.int8)
        cases = Cases(np.array([True, False, True, False]), count=cells)
        return cls(cases, (Classifier(slot, "pred", pred),))

    @property
    def calendar(self) -> Calendar | None:
        return self.slices[0].dimensions[0].calendar if self.slices else None

    def take(self, rows: Array | slice) -> Self:
        return replace(
            self,
            cases=self.cases.take(rows),
            classifiers=tuple(classifier.take(rows) for classifier in self.classifiers),
            slice_of=None if self.slice_of is None else self.slice_of[rows],
            young=None if self.young is None else self.young[rows],
        )

    def without_the_young(self) -> Self:
        """Without the rows that are too recent, whose lack of a label tells nothing."""
        if not (rows := self.unlabelled) or rows.young is None:
            return self
        older = np.flatnonzero(~rows.young)
        return replace(self, unlabelled=rows.take(older) if len(older) else None)

    def emptied(self) -> Self:
        return replace(self.take(np.arange(0)), unlabelled=None, unanswered=None)

    def in_order_of_slices(self) -> Self:
        """The same rows, slice after slice. Within each, they keep their order."""
        if (codes := self.slice_of) is None or (codes[1:] >= codes[:-1]).all():
            return self
        # The smallest integers are sorted in one or two passes.
        codes = codes.astype(np.min_scalar_type(len(self.slices)))
        return self.take(np.argsort(codes, kind="stable"))

    def edges(self) -> Array:
        """Where each slice starts and the last ends, once the rows are `in_order_of_slices`."""
        return np.asarray(self.slice_of).searchsorted(np.arange(len(self.slices) + 1))

    def split(self) -> list[Self]:
        """The cases of each slice, with its own rows among those left out."""
        if self.slice_of is None:
            return []
        ordered = self.in_order_of_slices()
        unsplit = replace(ordered, slices=(), slice_of=None)
        parts = [unsplit.take(slice(*ends)) for ends in pairwise(ordered.edges().tolist())]
        for name, rows in self._left_out().items():
            placed = rows.take(np.flatnonzero(np.asarray(rows.slice_of) >= 0))
            own: Iterable[Any] = (each if len(each.cases) else None for each in placed.split())
            parts = [replace(part, **{name: each}) for part, each in zip(parts, own, strict=True)]
        return parts

    def _left_out(self) -> dict[str, Any]:
        both = {"unlabelled": self.unlabelled, "unanswered": self.unanswered}
        return {name: rows for name, rows in both.items() if rows}

    def along(self, dimensions: slice) -> Self:
        """Split by only some of its dimensions."""
        keys = [where.positions[dimensions] for where in self.slices]
        places = {key: at for at, key in enumerate(sorted(set(keys)))}
        slices = tuple(Slice(self.slices[0].dimensions[dimensions], key) for key in places)
        return replace(
            self,
            slices=slices,
            slice_of=np.array([*map(places.get, keys), -1])[self.slice_of],
            **{name: rows.along(dimensions) for name, rows in self._left_out().items()},
        )

    def by_study(self, where: Slice) -> Self:
        """The same cases, which are those of that slice, split by study."""
        assert self.studies
        parts = [self, *self._left_out().values()]
        codes = np.unique(np.concatenate([each.cases.study for each in parts]))
        slices = tuple(where.narrowed(self.studies, code) for code in codes.tolist())
        own, *left_out = (
            replace(each, slices=slices, slice_of=codes.searchsorted(np.asarray(each.cases.study)))
            for each in parts
        )
        return cast(Self, replace(own, **dict(zip(self._left_out(), left_out, strict=True))))

    def by_reader(self) -> Self:
        """The same cases, split by reader alone, without the rows that were left out."""
        assert self.readers
        codes, slice_of = np.unique(np.asarray(self.cases.reader), return_inverse=True)
        slices = tuple(WHOLE.narrowed(self.readers, code) for code in codes.tolist())
        return replace(self, slices=slices, slice_of=slice_of, unlabelled=None, unanswered=None)

    @property
    def is_split_by_reader(self) -> bool:
        """Whether each of its groups is of a single reader."""
        if self.cases.reader is None or self.slice_of is None:
            return False
        pairs = np.unique(self.cases.reader.astype(np.int64) * len(self.slices) + self.slice_of)
        return len(pairs) == len(np.unique(self.slice_of))

    @property
    def is_split_by_study(self) -> bool:
        return bool(self.slices) and self.slices[0].dimensions[-1] is self.studies

    def only(self, position: int) -> Self:
        """With that classifier alone, here and in the rows that were left out."""
        left_out = {name: rows.only(position) for name, rows in self._left_out().items()}
        return replace(self, classifiers=(self.classifiers[position],), **left_out)

    def without(self, position: int) -> Self:
        """The cases of all the other slices together."""
        others = np.flatnonzero(self.slice_of != position)
        whole = replace(self, slices=(), slice_of=None, unlabelled=None, unanswered=None)
        return whole.take(others)

    def as_answered_in(self, rows: "Sample") -> tuple[Classifier, ...]:
        """Its classifiers, with their thresholds, on some rows that were left out."""
        theirs = {each.slot: each for each in rows.classifiers}
        return tuple(
            replace(own, **{name: getattr(theirs[own.slot], name) for name in own.columns()})
            for own in self.classifiers
        )

    def including(self, rows: "Sample") -> Self:
        """With some rows that were left out put back, after its own."""
        parts = [self.cases, rows.cases]
        if any(each.count is not None for each in parts):
            ones = (np.ones(len(each)) if each.count is None else each.count for each in parts)
            parts = [replace(each, count=count) for each, count in zip(parts, ones, strict=True)]
        classifiers = tuple(
            replace(own, **{k: np.r_[c, getattr(more, k)] for k, c in own.columns().items()})
            for own, more in zip(self.classifiers, self.as_answered_in(rows), strict=True)
        )
        slice_of = None if self.slice_of is None else np.r_[self.slice_of, rows.slice_of]
        return replace(self, cases=Cases.joined(parts), classifiers=classifiers, slice_of=slice_of)

    def merged(self) -> Self:
        """Equal rows as one, in a fixed order, so sums do not depend on how the rows arrived."""
        if not len(self.cases):
            return replace(self, cases=replace(self.cases, count=np.zeros(0)))
        truth, *amounts = replace(self.cases, count=None).columns().values()
        answers = [column for each in self.classifiers for column in each.columns().values()]
        keys = [truth, *answers, *amounts, *([] if self.slice_of is None else [self.slice_of])]
        order = np.lexsort(keys)
        differs = np.zeros(len(order) - 1, dtype=bool)
        for key in keys:
            ordered = key[order]
            differs |= ordered[1:] != ordered[:-1]
        starts = np.flatnonzero(np.concatenate([[True], differs]))
        count = np.ones(len(order)) if self.cases.count is None else self.cases.count[order]
        first = self.take(order[starts])
        return replace(first, cases=replace(first.cases, count=np.add.reduceat(count, starts)))
