"""Finding the wanted columns among a source's names, and refusing one that is picked twice."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cached_property
from typing import Any

import numpy as np

from fourfold.data.cells.numbers import split_sign
from fourfold.data.cells.spelling import KNOWN, is_number, label_key
from fourfold.data.names import COUNT_NAMES, count_role, paired, usual, usual_role
from fourfold.data.request import (
    FEATURES,
    NUMBERS,
    PREDICTIONS,
    SCORES,
    SPLITTING,
    UNITS,
    Match,
    Request,
    keyword_of,
)
from fourfold.data.totals import MOST_SEARCHED
from fourfold.errors import InputError, Remedy, option, suggestion, with_remedy
from fourfold.i18n import _
from fourfold.options.classifiers import ClassifierKey
from fourfold.text import closest, listed, normalize, quoted

# The roles of a table of counts: four cells, or the right answers with their totals.
CELLS, HITS_AND_TOTALS = ("tp", "fp", "fn", "tn"), ("tp", "cases", "tn", "controls")
# A file that is appended to another brings its byte-order mark along.
AROUND_A_NAME = '\ufeff" \t'
_MOST_LISTED = 15
_SOUGHT = {"truth": ("true", "label"), "pred": ("pred",), "score": ("score", "prob")}


@dataclass(frozen=True)
class Header:
    """A source's column names, and where each requested role is among them."""

    names: Sequence[str]
    # For each role, the position of its column.
    positions: dict[str, int]
    # Positions of a wanted column and of another of its name, which must be equal on every row.
    twins: tuple[tuple[int, int], ...] = ()

    @property
    def picked(self) -> dict[str, str]:
        """By role, the name of its column. One with no name goes by its position, from 1."""
        return {role: self.names[at].strip() or str(at + 1) for role, at in self.positions.items()}

    @property
    def is_count_table(self) -> bool:
        return "tp" in self.positions

    @cached_property
    def telling_names(self) -> frozenset[str]:
        """The names that show a repeat of the header. Empty if a case could have them all."""
        names = _bare(self.names)
        return names if len(names) > 1 and not looks_like_data(list(names)) else frozenset()

    def is_repeated_by(self, cells: Sequence[str]) -> bool:
        return bool(self.telling_names) and _bare(cells) == self.telling_names

    def only(self, is_needed: Callable[[str], bool]) -> "Header":
        """The same header, with only the roles that are needed."""
        return replace(self, positions={r: at for r, at in self.positions.items() if is_needed(r)})

    def after_row_names(self) -> "Header":
        positions = {role: at + 1 for role, at in self.positions.items()}
        return Header(["", *self.names], positions, tuple((a + 1, b + 1) for a, b in self.twins))


def _bare(cells: Sequence[str]) -> frozenset[str]:
    return frozenset(cell.strip(AROUND_A_NAME).lower() for cell in cells) - {""}


def match_header(
    names: Sequence[str], request: Request, source: str, *, twins: bool = False
) -> Header | None:
    """The header, or None if a wanted column is absent. Raises if one can be found in two ways.

    A reader that compares the header's `twins` on every row may allow them.
    """
    candidates = _candidates(names, request)
    if not all(candidates.values()):
        return None
    for role, positions in candidates.items():
        found = [names[position] for position in positions]
        if len({name.strip() for name in found} if twins else found) > 1:
            _refuse_several(role, found, source)
    header = Header(
        names,
        {role: positions[0] for role, positions in candidates.items()},
        tuple((first, other) for first, *others in candidates.values() for other in others),
    )
    for role in (*PREDICTIONS.among(header.positions), *SCORES.among(header.positions)):
        if header.positions[role] == header.positions.get("truth"):
            raise InputError(
                _("Column {name} is both the truth and {option}. Name two different columns."),
                "conflicting_options",
                keyword_of(role),
                name=quoted(header.picked[role]),
                option=option(keyword_of(role)),
            )
    if request.matches is not None:
        request.matches.append(Match(request, names, header.picked))
    return header


def require_header(names: Sequence[str], request: Request, source: str) -> Header:
    header = match_header(names, request, source)
    if header is None:
        raise missing_column_error(names, request, source)
    return header


def missing_column_error(names: Sequence[str], request: Request, source: str) -> InputError:
    lacking = [role for role, found in _candidates(names, request).items() if not found]
    # A name that was mistyped may be why another could not be guessed.
    role = min(lacking, key=lambda each: each not in request.columns)
    present = [name.strip() for name in names if name.strip() and name[0] != "\0"]
    keyword = keyword_of(role)
    sought = [str(request.columns[role])] if role in request.columns else _SOUGHT[role]
    shown = _likeliest_first(present, sought) if len(present) > _MOST_LISTED else present
    values = {"source": source, "names": listed(shown, _MOST_LISTED), "option": option(keyword)}
    if role not in request.columns:
        message = _("In {source}, name the column for {option}. The columns are {names}.")
        if lacking[1:]:
            message = _(
                "In {source}, name the columns for {option} and {other}. The columns are {names}."
            )
        return InputError(message, "missing_column", keyword, other=option(lacking[-1]), **values)
    wanted = str(request.columns[role])
    return InputError(
        _("There is no column {wanted} in {source} for {option}.{hint} The columns are {names}."),
        "missing_column",
        keyword,
        wanted=quoted(wanted),
        hint=suggestion(wanted, present[:1000]),
        **values,
    )


def _likeliest_first(names: list[str], sought: Sequence[str]) -> list[str]:
    slips = {closest(each, names[:1000]) for each in sought}
    keys = [normalize(each)[:100] for each in sought]

    def nearness(name: str) -> tuple[bool, bool, float]:
        folded = normalize(name)[:100]
        ratio = max(SequenceMatcher(None, key, folded).ratio() for key in keys)
        holds = any(key in folded for key in keys)
        return name in slips, holds, ratio if holds or ratio >= 0.6 else 0

    return sorted(names, key=nearness, reverse=True)


class NestedColumn(InputError):
    """A column whose cells are no plain values. They may be lists of tags."""


def nested_column_error(name: str) -> InputError:
    return NestedColumn(
        _("Column {name} holds lists or records. Give each case one plain value."),
        "bad_column",
        name=quoted(name),
    )


def count_matches(names: Sequence[str], request: Request) -> int:
    """How many of the wanted columns a line holds."""
    return sum(map(bool, _candidates(names, request).values()))


def looks_like_data(cells: Sequence[str]) -> bool:
    keys = [label_key(split_sign(cell)[1]) for cell in cells if cell.strip()]
    return all(key in KNOWN or is_number(key) for key in keys)


def _candidates(names: Sequence[str], request: Request) -> dict[str, list[int]]:
    folded = [normalize(name) for name in names]

    def among(choices: Sequence[str]) -> list[int]:
        return [position for position, name in enumerate(folded) if name in choices]

    named = {}
    for role, column in request.columns.items():
        exact = [position for position, name in enumerate(names) if name == str(column)]
        named[role] = exact or among([normalize(str(column))]) or _unnamed(names, str(column))
    named = {role: found for role, found in named.items() if found or role not in request.optional}
    taken = {position for positions in named.values() for position in positions}
    free = {position: name for position, name in enumerate(names) if position not in taken}

    def by_usual_name(role: str) -> list[int]:
        found = usual(role, free.values())
        if not found and role != "score" and (pair := paired([*free.values()])):
            # Beside another truth or answer, such a pair may be about something else.
            others = usual("pred" if role == "truth" else "truth", free.values())
            found = (
                []
                if named.keys() & {"truth", "pred"} or set(others) - {*pair}
                else [pair[role == "pred"]]
            )
        return [position for position, name in free.items() if name in found]

    guessed = (
        {"truth": by_usual_name("truth")} if request.has_truth and "truth" not in named else {}
    )
    guessed = {r: found for r, found in guessed.items() if found or r not in request.optional}
    if request.answers and {"pred", "score"}.isdisjoint(map(keyword_of, named)):
        answers = {role: found for role in request.answers if (found := by_usual_name(role))}
        if (
            len(answers) > 1
            and answers["score"][1:]
            and is_a_lesser_name(names[answers["score"][0]])
        ):
            del answers["score"]  # the predictions can do without
        guessed |= answers or {request.answers[0]: []}
    only_groups = all(keyword_of(role) in (*SPLITTING, *UNITS, *FEATURES) for role in named)
    if only_groups and "pred" in request.answers and not all(guessed.values()):
        for roles in (CELLS, HITS_AND_TOTALS):
            counts = {r: [at for at, name in free.items() if count_role(name) == r] for r in roles}
            if all(counts.values()):
                return counts | named
    return dict(sorted((guessed | named).items(), key=lambda entry: entry[0] != "truth"))


def is_a_lesser_name(name: str) -> bool:
    """Whether it is a usual name, but not among the most usual for its role."""
    return (usual_role(name) or ("", 0))[1] > 0


def _unnamed(names: Sequence[str], wanted: str) -> list[int]:
    return [at for at, name in enumerate(names) if wanted == str(at + 1) and not name.strip()]


def named_twice_error(name: str, source: str) -> InputError:
    return InputError(
        _("In {source}, more than one column is named {name}. Rename or remove one of them."),
        "ambiguous_column",
        source=source,
        name=quoted(name),
    )


def _refuse_several(role: str, names: list[str], source: str) -> None:
    if len(set(names)) < len(names) or role in COUNT_NAMES:
        raise named_twice_error(names[0], source)
    error = InputError(
        _("In {source}, several columns could be meant: {names}. Name one exactly with {option}."),
        "ambiguous_column",
        keyword_of(role),
        source=source,
        names=listed(names),
        option=option(keyword_of(role)),
    )
    raise with_remedy(error, Remedy({role: None}, names) if role == keyword_of(role) else None)


def refuse_one_column_twice(
    request: Request, names: Mapping[str, str], cuts: Mapping[ClassifierKey, Hashable]
) -> None:
    """Refuse two classifiers that are one column, unless it is a score at different `cuts`.

    `names` are the columns as they were found.
    """
    seen: dict[Hashable, list[tuple[ClassifierKey, str]]] = {}
    for slot in cuts:
        for role in (role for role in (slot.pred, slot.score) if role in names):
            column = request.columns.get(role, names[role])
            key = names[role] if isinstance(column, str | int) else _identity(column)
            for other, first in seen.setdefault(key, []):
                are_scores = (role, first) == (slot.score, other.score)
                if other != slot and not (are_scores and cuts[slot] != cuts[other]):
                    raise _both_sides_error(key if isinstance(key, str) else None, first, role)
            seen[key].append((slot, role))


def _identity(column: Any) -> Hashable:
    """A key for an array's memory, since indexing it twice gives two objects."""
    is_a_series = hasattr(column, "iloc") and isinstance(getattr(column, "dtype", None), np.dtype)
    if not (is_a_series or isinstance(column, np.ndarray)):
        return id(column)
    array = np.asarray(column)
    # Two columns of a frame share their memory until one is changed.
    name = str(column.name) if is_a_series else None
    return name, array.__array_interface__["data"][0], array.shape, array.strides


def _both_sides_error(name: str | None, first: str, second: str) -> InputError:
    """The error for one column given twice. `name` is None for an array."""
    if keyword_of(first) != keyword_of(second):
        message = _(
            "{first} and {second} are the same column, which cannot differ from itself. Give two "
            "different columns."
        )
    elif name is None:
        message = _("{option} names the same column twice. Name it once.")
    else:
        message = _("Column {name} is given for two classifiers. Give each its own column.")
    flags = {"first": option(first), "second": option(second), "option": option(second)}
    return InputError(message, "conflicting_options", second, name=quoted(name), **flags)


def caption_positions(positions: Iterable[int], header: Header) -> list[int]:
    """The columns in which to look for a word such as "total"."""
    numbers = {at for role, at in header.positions.items() if role in NUMBERS}
    return [at for at in positions if at not in numbers][:MOST_SEARCHED]


def arrays_of(request: Request) -> dict[str, Any]:
    """By role, the columns that were passed as values and not by name."""
    return {role: v for role, v in request.columns.items() if not isinstance(v, str | int)}


def match_beside_arrays(names: Sequence[str], own: int, request: Request, source: str) -> Header:
    """The header of data in memory, without the roles that were passed as arrays.

    Names past the first `own`, such as an index's, count only if those are not enough.
    """
    # Each array stands in under a name that no column can have.
    arrays = {role: f"\0{role}" for role in arrays_of(request)}
    wanted = replace(request, columns={**request.columns, **arrays})
    if match_header([*names[:own], *arrays.values()], wanted, source):
        names = names[:own]
    header = require_header([*names, *arrays.values()], wanted, source)
    return Header(names, {r: at for r, at in header.positions.items() if r not in arrays})
