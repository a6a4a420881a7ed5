"""The wanted columns of any source, before their labels are interpreted."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import lru_cache
from itertools import islice
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from fourfold.core.classifier import Censored
from fourfold.core.confusion import Array
from fourfold.core.ledger import Join, Runs
from fourfold.core.limits import MOST_GROUPS, MOST_LABELS
from fourfold.data.cells.dates import check_times
from fourfold.data.cells.labels import check_label_count
from fourfold.data.cells.numbers import (
    NumberReader,
    as_stored,
    check_numbers,
    coded_numbers,
    stored_as,
)
from fourfold.data.cells.spelling import MISSING, is_number, label_key
from fourfold.data.dimensions import check_group_count, check_level_count, check_study_count
from fourfold.data.request import (
    AMOUNTS,
    CROSSED,
    FEATURES,
    LABELS,
    NUMBERS,
    SCORES,
    UNITS,
    Reading,
    Request,
    Roles,
    check_classifier_count,
    keyword_of,
)
from fourfold.data.totals import TableRow
from fourfold.stats.counting import count_codes
from fourfold.text import normalize, spell

# Where a count, weight, cost, or one of the `UNITS` is missing.
# Whether a row needs one is known only once its labels have a meaning, when equal rows have been
# grouped. So a reader notes the first place of each kind of row that has a gap.

NEEDED = (*AMOUNTS, *UNITS)
# The roles that decide whether a row needs a value.
DECIDING = Roles((*LABELS, *NUMBERS, *UNITS))
GAP = "gap"


class GapPlace(NamedTuple):
    place: str
    kinds: Mapping[str, str]


def kind_of(role: str, value: Any) -> str:
    """What decides whether a row needs a value: its label, or `GAP`, "zero" or nothing."""
    if role in LABELS:
        return label_key(value)
    if role in UNITS:
        return GAP if value.strip().casefold() in MISSING else ""
    return GAP if value != value else "zero" if role in AMOUNTS and value == 0 else ""


def find_first_gaps(
    records: Iterable[tuple[int, Sequence[Any]]],
    positions: Mapping[str, int],
    reading: Reading,
    place: Callable[[int], str],
) -> Iterator[GapPlace]:
    """The first place of each kind of row that has a gap. A record is its number and its cells."""
    readers = {role: NumberReader.of(role, "", reading) for role in positions if role in NUMBERS}

    @lru_cache(maxsize=4096)
    def kind(role: str, cell: Any) -> str:
        if role not in readers:
            return kind_of(role, spell(cell))
        return kind_of(role, readers[role].number("" if cell is None else cell))

    needed = [(role, at) for role, at in positions.items() if role in NEEDED]
    deciding = {role: at for role, at in positions.items() if role in DECIDING}
    seen = set()
    for number, cells in records:
        if any(kind(role, cells[at]) == GAP for role, at in needed):
            kinds = tuple((role, kind(role, cells[at])) for role, at in deciding.items())
            if kinds not in seen:
                seen.add(kinds)
                yield GapPlace(place(number), dict(kinds))


BATCH = 50_000
_READABLE = (str, float, int, np.number, np.bool_, Decimal)


class Coded(NamedTuple):
    """A column of text: each row's position in the list of spellings."""

    codes: Array
    spellings: list[str]

    @classmethod
    def of(cls, values: Sequence[Any]) -> "Coded":
        positions = {value: position for position, value in enumerate(dict.fromkeys(values))}
        kind = np.min_scalar_type(len(positions))
        codes = np.fromiter(map(positions.__getitem__, values), kind, len(values))
        return cls(codes, [spell(value) for value in positions])

    @classmethod
    def joined(cls, parts: Iterable["Coded"]) -> "Coded":
        positions: dict[str, int] = {}
        codes = [np.zeros(0, np.uint8)]
        for part in parts:
            moved = [positions.setdefault(text, len(positions)) for text in part.spellings]
            codes.append(np.array(moved, np.min_scalar_type(len(positions)))[part.codes])
        return cls(np.concatenate(codes), list(positions))


class Censoring(NamedTuple):
    """A column's results past a limit: each entry's position in `results`, or else -1."""

    codes: Array
    results: list[Censored]

    @classmethod
    def among(
        cls, cells: Mapping[str, Sequence[Any]], *readers: NumberReader
    ) -> dict[str, "Censoring"]:
        """By role, those that the readers met. Only the cells tell them from plain scores."""
        found = {}
        for reader in readers:
            if reader.censored:
                codes, spellings = Coded.of(cells[reader.role])
                results = [reader.censored.get(text.strip()) for text in spellings]
                past = np.array([result is not None for result in results])
                moved = np.where(past, past.cumsum() - 1, -1).astype(np.int32)
                found[reader.role] = cls(moved[codes], [each for each in results if each])
        return found

    @classmethod
    def joined(cls, role: str, parts: Iterable["Rows"]) -> "Censoring":
        positions: dict[Censored, int] = {}
        codes = []
        for part in parts:
            found = part.limits.get(role) or cls(np.full(len(part), -1), [])
            moved = [positions.setdefault(result, len(positions)) for result in found.results]
            codes.append(np.array([*moved, -1], np.int32)[found.codes])
        return cls(np.concatenate(codes), list(positions))

    @property
    def sides(self) -> Array:
        """For each entry, -1 below a limit, 1 above one, and else 0."""
        return np.array([*(-1 if each.below else 1 for each in self.results), 0])[self.codes]

    def tally(self, kept: Array, repeats: Array | None) -> dict[Censored, int]:
        """The number of rows of each result that is among the entries kept."""
        chosen = kept & (self.codes >= 0)
        weights = None if repeats is None else repeats[chosen]
        tally: Counter[Censored] = Counter()
        for code, rows in enumerate(np.bincount(self.codes[chosen], weights).tolist()):
            tally[self.results[code]] += int(rows)
        return +tally


class PossibleTotals(NamedTuple):
    """The rows of a file with a cell that hints at a total, and the place of the first."""

    place: str
    rows: "Rows"


@dataclass(eq=False)
class Rows:
    """Columns by role. An entry stands for `repeats` rows of the source (one if absent)."""

    names: dict[str, str]
    text: dict[str, Coded]
    numbers: dict[str, Array]
    repeats: Array | None = None
    files: list[dict[str, Any]] = field(default_factory=list)
    # A table of counts has four entries for each of its rows.
    table: list[TableRow] | None = None
    # The roles whose numbers were stored with fewer digits than a double's, and their type.
    narrow: dict[str, Any] = field(default_factory=dict)
    # The roles of scores that have results past a limit.
    limits: dict[str, Censoring] = field(default_factory=dict)
    # For numbers that were text, what they show of their decimal mark.
    readers: dict[str, NumberReader] = field(default_factory=dict)
    marked: list[PossibleTotals] = field(default_factory=list)
    gaps: list[GapPlace] = field(default_factory=list)
    # For data in memory: reads it again, with an entry for each row.
    ungrouped: Callable[[], "Rows"] | None = None
    # If one file was read row by row: an entry for each of those rows, as they came.
    in_order: "Rows | None" = None
    # For a printed table, the side that is the truth.
    truth_in: str | None = None
    # By role, its labels as they were printed: "Test +" where the spelling is "+".
    printed: dict[str, Sequence[str]] = field(default_factory=dict)
    # Whether its classes have numbers only because it had no labels.
    is_numbered: bool = False
    join: Join | None = None
    runs: Runs | None = None
    # For groups that are an ordered categorical: its spellings, in their order.
    orders: dict[str, list[str]] = field(default_factory=dict)
    # If a case had a row for each classifier: the names of those rows' columns.
    long_form: dict[str, str] | None = None
    # Whether names that differ only in case or accents are one ("join") or not ("exact"), if said.
    spellings: str | None = None

    @property
    def exact(self) -> bool:
        return self.spellings == "exact"

    def __len__(self) -> int:
        columns = [*(column.codes for column in self.text.values()), *self.numbers.values()]
        return len(columns[0]) if columns else 0

    @property
    def has_gaps(self) -> bool:
        """Whether a count, weight, cost or one of the `UNITS` is missing, needed or not."""
        units = ((r, text) for r in UNITS if r in self.text for text in self.text[r].spellings)
        return any(kind_of(*unit) == GAP for unit in units) or any(
            np.isnan(self.numbers[role]).any() for role in self.numbers.keys() & AMOUNTS
        )

    @property
    def source_rows(self) -> int:
        if self.table is not None:
            return len(self.table)
        return len(self) if self.repeats is None else int(self.repeats.sum())

    def take(self, entries: Array, without: Collection[str] = ()) -> "Rows":
        """Some of the entries and columns, with nothing about where they came from."""
        text = {}
        for role in (role for role in self.text if role not in without):
            used, codes = np.unique(self.text[role].codes[entries], return_inverse=True)
            text[role] = Coded(codes, [self.text[role].spellings[code] for code in used])
        return Rows(
            {role: name for role, name in self.names.items() if role not in without},
            text,
            {role: numbers[entries] for role, numbers in self.numbers.items()},
            None if self.repeats is None else self.repeats[entries],
            limits={r: Censoring(c[entries], results) for r, (c, results) in self.limits.items()},
        )

    def part(self, entries: slice) -> "Rows":
        """A view of its columns, with nothing about where they came from."""
        text = {role: Coded(codes[entries], texts) for role, (codes, texts) in self.text.items()}
        return Rows(self.names, text, {role: each[entries] for role, each in self.numbers.items()})

    def only(self, role: str) -> "Rows":
        def of(by_role: Mapping[str, Any]) -> dict[str, Any]:
            return {role: by_role[role]} if role in by_role else {}

        facts: dict[str, Any] = {n: of(getattr(self, n)) for n in ("narrow", "limits", "orders")}
        return Rows(of(self.names), of(self.text), of(self.numbers), **facts)

    def add(
        self, role: str, name: str, rows: "Rows", source: str, entries: Array, gap: str = ""
    ) -> None:
        """Add some entries of the column `source` of other rows. An entry of -1 is a `gap`."""
        self.names[role] = name
        if source in rows.numbers:
            self.numbers[role] = np.where(entries < 0, np.nan, rows.numbers[source][entries])
        else:
            codes, spellings = rows.text[source]
            padded = np.where(entries < 0, len(spellings), codes[entries].astype(np.intp))
            used, codes = np.unique(padded, return_inverse=True)
            spellings = [*spellings, gap]
            self.text[role] = Coded(codes, [spellings[code] for code in used])
        if limits := rows.limits.get(source):
            self.limits[role] = Censoring(
                np.where(entries < 0, -1, limits.codes[entries]), limits.results
            )
        if source in rows.narrow:
            self.narrow[role] = rows.narrow[source]

    @classmethod
    def joined(cls, parts: Sequence["Rows"]) -> "Rows":
        first = parts[0]
        if len(parts) == 1:
            return first
        repeats = None
        if any(part.repeats is not None for part in parts):
            repeats = np.concatenate(
                [np.ones(len(part)) if part.repeats is None else part.repeats for part in parts]
            )
        return cls(
            first.names,
            {role: Coded.joined(part.text[role] for part in parts) for role in first.text},
            {role: np.concatenate([p.numbers[role] for p in parts]) for role in first.numbers},
            repeats,
            [file for part in parts for file in part.files],
            None if first.table is None else [row for part in parts for row in part.table or ()],
            narrow={
                r: kind
                for r, kind in first.narrow.items()
                if all(p.narrow.get(r) is kind for p in parts)
            },
            limits={
                role: Censoring.joined(role, parts)
                for role in SCORES.among(first.numbers)
                if any(role in part.limits for part in parts)
            },
            readers={
                role: NumberReader.joined(found)
                for role in first.numbers
                if (found := [part.readers[role] for part in parts if role in part.readers])
            },
            marked=[each for part in parts for each in part.marked],
            gaps=[gap for part in parts for gap in part.gaps],
            truth_in=first.truth_in,
            orders={
                role: [*dict.fromkeys(text for p in parts for text in p.orders.get(role, ()))]
                for role in first.orders
            },
            is_numbered=first.is_numbered,
        )


def on_the_threshold(rows: Rows, request: Request) -> Rows:
    """The rows, with missing-value codes as NaN and narrow floats snapped to their threshold.

    A float32 that prints as 0.7 is at a threshold of 0.7, although it widens to 0.69999999.
    """
    if codes := coded_numbers(request.reading.missing_value, request.reading.decimal):
        for role in SCORES.among(rows.numbers):
            kinds = [rows.narrow[role]] if role in rows.narrow else []
            coded = np.isin(rows.numbers[role], list(as_stored(codes, *kinds)))
            if role in rows.limits:
                coded &= rows.limits[role].codes < 0
            rows.numbers[role][coded] = np.nan
    for each in rows.marked:
        each.rows.narrow = rows.narrow
        on_the_threshold(each.rows, request)
    for role in rows.narrow.keys() & request.thresholds.keys():
        scores, threshold = rows.numbers[role], request.thresholds[role]
        scores[scores == stored_as(rows.narrow[role], threshold)] = threshold
    for cutoff in request.cutoffs if "score" in rows.narrow else ():
        scores = rows.numbers["score"]
        scores[scores == stored_as(rows.narrow["score"], cutoff)] = cutoff
    return rows


def merged_rows(rows: Rows) -> Rows:
    """Rows of text alone with an entry for each combination, unless those are too many."""
    sizes = [max(len(column.spellings), 1) for column in rows.text.values()]
    if math.prod(sizes) > 2**22:
        return rows
    combined = np.zeros(len(rows), np.min_scalar_type(math.prod(sizes)))
    for column, levels in zip(rows.text.values(), sizes, strict=True):
        combined *= levels
        np.add(combined, column.codes, out=combined, casting="unsafe")
    repeats = count_codes(combined, math.prod(sizes))
    found = np.flatnonzero(repeats)
    text = {
        role: Coded(codes, rows.text[role].spellings)
        for role, codes in zip(rows.text, np.unravel_index(found, sizes), strict=True)
    }
    return Rows(rows.names, text, {}, repeats[found].astype(np.float64))


def has_scores(roles: Iterable[str]) -> bool:
    """Whether any role is a score or a feature. Grouping those costs more than it saves."""
    return any(role in SCORES or role in FEATURES for role in roles)


def collect(
    records: Iterable[Sequence[Any]],
    names: Mapping[str, str],
    reading: Reading,
    *,
    counted: bool = False,
) -> Rows:
    """Gather records that hold a cell for each role and then, if `counted`, a number of rows.

    They are read in batches, so that a column past a limit is refused before memory fills up.
    A number that can be read in two ways is left for later, as another file may tell which.
    """
    readers = {
        role: NumberReader.of(role, names[role], reading) for role in names if role in NUMBERS
    }
    seen: dict[str, set[str]] = {role: set() for role in names if role not in NUMBERS}
    parts = [
        Rows(dict(names), dict.fromkeys(seen, Coded.of([])), {r: np.zeros(0) for r in readers})
    ]
    records = iter(records)
    while batch := list(islice(records, BATCH)):
        repeats = None
        if counted:
            repeats = np.array([record[-1] for record in batch], np.float64)
        elif not has_scores(names):
            distinct = Counter(batch)
            batch, repeats = list(distinct), np.array(list(distinct.values()), np.float64)
        cells = dict(zip(names, zip(*batch, strict=True), strict=False))
        text = {role: Coded.of(cells[role]) for role in seen}
        text = check_time_column(text, reading)
        for role, column in text.items():
            if not holds_tags(role, reading):
                check_distinct(role, names[role], column.spellings, seen[role])
        numbers = {role: read_numbers(cells[role], reader) for role, reader in readers.items()}
        limits = Censoring.among(cells, *readers.values())
        parts.append(Rows(dict(names), text, numbers, repeats, limits=limits))
    rows = Rows.joined(parts)
    for role, reader in readers.items():
        if not reader.doubt:
            check_numbers(role, rows.numbers[role], rows.numbers[role])
    rows.readers = readers
    return rows


def check_time_column(text: dict[str, Coded], reading: Reading) -> dict[str, Coded]:
    if "time" not in text:
        return text
    codes, spellings = text["time"]
    return text | {
        "time": Coded.joined([Coded(codes, check_times(spellings, reading.date_format))])
    }


def read_numbers(cells: Sequence[Any], reader: NumberReader) -> Array:
    """The cells as floats. Each distinct one is read once."""
    distinct = list(dict.fromkeys(cells))
    plain = [cell if isinstance(cell, _READABLE) else spell(cell) for cell in distinct]
    numbers = dict(zip(distinct, reader.read(plain).tolist(), strict=True))
    return np.fromiter(map(numbers.__getitem__, cells), np.float64, len(cells))


def holds_tags(role: str, reading: Reading) -> bool:
    """Whether its cells are lists, of which a few labels make any number."""
    return reading.tags is not None and role in LABELS


def check_distinct(role: str, name: str, spellings: Iterable[str], seen: set[str]) -> None:
    """Add to the labels or groups seen in a column, and refuse it as soon as they are too many."""
    if role in LABELS:
        for key in map(label_key, spellings):
            if key not in MISSING:
                seen.add(key)
            if len(seen) > MOST_LABELS:
                check_label_count(role, name, seen)
    elif role == "classifier":
        seen.update(map(normalize, spellings))
        check_classifier_count(max(len(seen), 2))
    elif role == "study":
        for text in spellings:
            seen.add(normalize(text))
            check_study_count(name, len(seen))
    elif role in FEATURES:
        for text in spellings:
            if text not in seen and not is_number(text.strip()):
                seen.add(text)
                check_level_count(name, len(seen))
    elif keyword_of(role) in CROSSED:
        for text in spellings:
            seen.add(normalize(text))
            if len(seen) > MOST_GROUPS:
                check_group_count([name], len(seen), keyword_of(role))


def iter_batches(
    records: Iterator[Sequence[Any]],
    names: dict[str, str],
    reading: Reading,
    converted: Collection[str] = (),
) -> Iterator[Rows]:
    """Batches with an entry for each record. The `converted` roles already hold floats."""
    while batch := list(islice(records, BATCH)):
        cells = {role: list(map(itemgetter(at), batch)) for at, role in enumerate(names)}
        text = {role: Coded.of(cells[role]) for role in names if role not in NUMBERS}
        readers = [NumberReader.of(role, names[role], reading) for role in NUMBERS.among(names)]
        numbers = {
            each.role: np.array(cells[each.role], np.float64)
            if each.role in converted
            else read_numbers(cells[each.role], each)
            for each in readers
        }
        yield Rows(names, text, numbers, limits=Censoring.among(cells, *readers))
