"""Whether the spellings that were taken for one group or class behave alike. If not, it stops."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fourfold.core.confusion import Array
from fourfold.data.cells.labels import is_known_word
from fourfold.data.cells.spelling import exact_key, label_key
from fourfold.data.dimensions import alike_names
from fourfold.data.request import CROSSED, LABELS, SCORES, LabelRules, Roles
from fourfold.data.rows import Coded, Rows
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.stats.contingency import Tables
from fourfold.text import exact_name, listed, quoted

# Of stopping on spellings that behave alike, for each column.
_CHANCE = 0.01
_QUANTILES = (0.1, 0.3, 0.5, 0.7, 0.9)
_SPLITTING = Roles((*CROSSED, "study"))


class Bands(NamedTuple):
    """Categories that are in order, so that each cut between two of them is tested."""

    category: Array


# For some entries: each one's category, or -1 if it has none.
Outcomes = Callable[[Array], Iterable[Array | Bands]]


@dataclass(frozen=True, eq=False)
class Variants:
    """The spellings of a column that were joined, and the entries that have them."""

    rows: Rows
    role: str
    # Each set of spellings that is one group or class, by their `key`.
    sets: Sequence[Sequence[str]]
    key: Callable[[str], str]
    # Which entries are cases, and how many each stands for.
    real: Array | None
    count: Array | None

    def positions_in(self, column: Coded) -> Array:
        """Of each entry's spelling among all those of the sets, or -1."""
        position = {text: at for at, text in enumerate(t for each in self.sets for t in each)}
        found = [position.get(self.key(text), -1) for text in column.spellings]
        return np.array(found, np.int32)[column.codes]

    @cached_property
    def _found(self) -> tuple[Array, Array]:
        spelling = self.positions_in(self.rows.text[self.role])
        entries = np.flatnonzero((spelling >= 0) & (True if self.real is None else self.real))
        return entries, spelling[entries].astype(np.intp)

    @cached_property
    def _set_of(self) -> Array:
        return np.arange(len(self.sets)).repeat([len(each) for each in self.sets])

    @cached_property
    def _first(self) -> Array:
        return np.searchsorted(self._set_of, np.arange(len(self.sets)))

    @cached_property
    def _worth(self) -> Array:
        """In independent cases: in each spelling, a cluster or a case's repeats count once."""
        entries, spelling = self._found
        count = np.ones(len(entries)) if self.count is None else self.count[entries]
        if cluster := self.rows.text.get("cluster"):
            pairs = spelling * len(cluster.spellings) + cluster.codes[entries]
            unit = np.unique(pairs, return_inverse=True)[1]
            return np.asarray(count / np.maximum(np.bincount(unit, count), 1)[unit])
        repeat = self.rows.text.get("repeat")
        return count / len(repeat.spellings) if repeat else count

    def _counts(self, category: Array) -> Array:
        """A row for each spelling, and a column for each category."""
        size = int(category.max(initial=0)) + 2
        cell = self._found[1] * size + 1 + category
        return np.bincount(cell, self._worth, len(self._set_of) * size).reshape(-1, size)[:, 1:]

    def _all_counts(self, outcomes: Outcomes) -> Iterator[Array]:
        for outcome in outcomes(self._found[0]):
            if isinstance(outcome, Bands):
                below = self._counts(outcome.category).cumsum(axis=1)
                yield from (np.column_stack([cut, below[:, -1] - cut]) for cut in below.T[:-1])
            else:
                yield self._counts(outcome)

    def _tables(self, counts: Array) -> tuple[Tables, Array]:
        """Each spelling against the rest of its set, in each category; and each table's set."""
        wholes = np.add.reduceat(counts, self._first)[self._set_of]
        sizes, totals = counts.sum(axis=1), wholes.sum(axis=1)
        # Of two spellings, or two categories, the second tells nothing more.
        tested = wholes > 0
        pairs = np.flatnonzero(tested.sum(axis=1) == 2)
        tested[pairs, tested[pairs].argmax(axis=1)] = False
        tested[self._first[np.bincount(self._set_of) == 2]] = False
        spelling, of = np.nonzero(tested)
        tables = Tables(
            counts[spelling, of], sizes[spelling], wholes[spelling, of], totals[spelling]
        )
        # Nor can a lone case show anything.
        telling = tables.margins.min(axis=0) >= 2
        return tables.take(telling), self._set_of[spelling[telling]]

    def unlike(self, outcomes: Outcomes, chance: float = _CHANCE) -> Sequence[str] | None:
        """The set whose spellings differ most, if that is beyond chance among all the tests."""
        found = [*map(self._tables, self._all_counts(outcomes))]
        p = np.concatenate([[], *(tables.p_values() for tables, _of in found)])
        if not len(p) or p.min() * len(p) >= chance:
            return None
        return self.sets[np.concatenate([of for _tables, of in found])[p.argmin()]]

    def go_together_in(self, other: Coded, chance: float) -> bool:
        """Whether, over all the sets, a case's spelling tells that which it has in the other."""
        entries, spelling = self._found
        theirs = self.positions_in(other)[entries]
        same_set = (theirs >= 0) & (self._set_of[theirs] == self._set_of[spelling])
        counts = self._counts(np.where(same_set, np.isin(theirs, self._first), -1))
        own, wholes = counts[self._first], np.add.reduceat(counts, self._first)
        tables = Tables(own[:, -1], own.sum(axis=1), wholes[:, -1], wholes.sum(axis=1))
        return tables.common_p() < chance


def check_groups(rows: Rows, real: Array | None, count: Array | None, outcomes: Outcomes) -> None:
    """For every column of groups, studies or strata."""
    for role in _SPLITTING.among(rows.text) if rows.spellings is None else ():
        sets = alike_names(rows.text[role].spellings)
        if sets and (
            unlike := Variants(rows, role, sets, exact_name, real, count).unlike(outcomes)
        ):
            raise _unlike_groups(rows.names[role], unlike)


def yes_no_outcomes(
    truth: Array, answers: Mapping[str, Array], entries: Array
) -> Iterator[Array | Bands]:
    """The truth; and within each of its values, each classifier's answers and scores."""
    yield (truth := truth[entries])
    for members in (truth == code for code in np.flatnonzero(np.bincount(truth))):
        for role, column in answers.items():
            yield from _categories(role, column[entries], members)


def _categories(role: str, values: Array, members: Array) -> Iterator[Array | Bands]:
    if role not in SCORES:
        yield np.where(members, values, -1)
        return
    if (gaps := np.isnan(values)).any():
        yield np.where(members, gaps, -1)
    if len(scores := values[scored := members & ~gaps]):
        edges = np.unique(np.quantile(scores, _QUANTILES, method="inverted_cdf"))
        band = np.full(len(values), -1, np.int8)
        band[scored] = sum((scores > edge).view(np.int8) for edge in edges)
        yield Bands(band)


def check_classes(
    rows: Rows,
    keys: Mapping[str, Sequence[str | None]],
    real: Array | None,
    count: Array | None,
    said: Coded | None = None,
) -> None:
    """`keys` has the class of each spelling of each column, or None where it does not matter.

    `said` stands for the predictions, where they come from scores.
    """
    for role, of_spellings in keys.items() if rows.spellings is None else ():
        found: dict[str, set[str]] = {}
        for key, text in zip(of_spellings, rows.text[role].spellings, strict=True):
            if key is not None:
                found.setdefault(key, set()).add(exact_key(text))
        if sets := sorted(sorted(each) for each in found.values() if len(each) > 1):
            others = LABELS.among(rows.text) if role == "truth" else ["truth"]
            columns = [rows.text[each] for each in others if each != role] + [said] * bool(said)
            _check_class_column(Variants(rows, role, sets, exact_key, real, count), columns)


def _check_class_column(variants: Variants, others: Sequence[Coded | None]) -> None:
    rows, columns = variants.rows, [each for each in others if each]

    def outcomes(entries: Array) -> Iterator[Array | Bands]:
        for codes, spellings in columns:
            yield np.unique([*map(exact_key, spellings)], return_inverse=True)[1][codes[entries]]
        for role in SCORES.among(rows.numbers) if variants.role == "truth" and not columns else ():
            yield from _categories(role, rows.numbers[role][entries], np.ones(len(entries), bool))

    unlike = variants.unlike(outcomes, _CHANCE / 2)
    if not unlike and any(variants.go_together_in(c, _CHANCE / 4 / len(columns)) for c in columns):
        unlike = variants.sets[0]
    if unlike:
        raise InputError(
            _(
                "Column {name} holds {labels}, which look like one class but behave differently. "
                "Keep them apart with --spellings exact, or count them as one with --spellings "
                "join."
            ),
            "ambiguous_labels",
            "spellings",
            name=quoted(rows.names[variants.role]),
            labels=listed(unlike, 4),
        )


def check_named_classes(
    rows: Rows,
    rules: LabelRules,
    meanings: Mapping[str, Mapping[str, str]],
    real: Array | None,
    count: Array | None,
) -> None:
    """For a yes/no question on one class among several, whose spellings may be other classes."""
    keys = {}
    for role, found in meanings.items():
        sides = {label_key(text): side for text, side in found.items() if side != "missing"}
        if rules.one_vs_rest or len(sides) > 2:
            keys[role] = [
                key if sides.get(key) == "positive" and not is_known_word(key, rules) else None
                for key in map(label_key, rows.text[role].spellings)
            ]
    check_classes(rows, keys, real, count)


def _unlike_groups(name: str, spellings: Sequence[str]) -> InputError:
    return InputError(
        _(
            "Column {name} holds {labels}, which look like one group but behave differently. Keep "
            "them apart with --spellings exact, or count them as one with --spellings join."
        ),
        "ambiguous_labels",
        "spellings",
        name=quoted(name),
        labels=listed(spellings, 4),
    )
