"""What every way of joining shares: which source has which column, and the checks on the ids."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from fourfold.core.confusion import Array
from fourfold.core.ledger import FileRead, Join
from fourfold.data.cells.spelling import NO_ROW
from fourfold.data.request import NUMBERS, PREDICTIONS, SCORES, Request, keyword_of
from fourfold.data.rows import Coded, Rows
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.text import normalize, quoted

# Tools write whole numbers as 7.0 once their column has a gap.
ZERO_DECIMALS = r"^(-?[0-9]+)\.0+$"
_ZERO_DECIMALS = re.compile(ZERO_DECIMALS)

Id = tuple[str, ...]


class JoinInput(NamedTuple):
    """What a backend joins. Each is a function from this to `Rows`, or to None if it cannot."""

    answers: Any
    truths: Any
    request: Request
    # The answers and the truths, as messages show them.
    names: tuple[str, str]


def id_of(spelling: str) -> str:
    """The id without outer spaces or a final .0. Nothing else is folded: 007 and 7 may differ."""
    text = spelling.strip(" ")
    return _ZERO_DECIMALS.sub(r"\1", text) if "." in text else text


def case_numbers(columns: Sequence[Coded]) -> Array:
    """Each entry's case, in the order of the ids, so that the order of the rows changes nothing."""
    case = np.zeros(len(columns[0].codes), np.int64)
    for codes, spellings in columns:
        keys = [*map(id_of, spellings)]
        ranks = {key: rank for rank, key in enumerate(sorted(set(keys)))}
        rank = np.fromiter(map(ranks.__getitem__, keys), np.int64, len(keys))
        case = np.unique(case * len(ranks) + rank[codes], return_inverse=True)[1]
    return case


def id_roles(request: Request) -> list[str]:
    return [role for role in request.columns if keyword_of(role) == "id"]


def of_the_truth(request: Request) -> Request:
    """The request for the truth's source.

    It is asked first for the columns that either source may have, since it has the unanswered
    cases.
    """
    columns = {r: c for r, c in request.columns.items() if r not in PREDICTIONS and r not in SCORES}
    optional = frozenset(columns) - {"truth", *id_roles(request)}
    return replace(
        request,
        columns=columns | dict(request.truth_ids),
        answers=(),
        optional=optional,
        grid=None,
        reading=replace(request.reading, **request.truth_reading),
    )


def of_the_answers(request: Request, taken: Collection[str]) -> Request:
    """The request for the answers' source, without the roles that the truth's has `taken`."""
    ids = id_roles(request)
    columns = {r: c for r, c in request.columns.items() if r in ids or r not in taken}
    return replace(request, columns=columns, has_truth=False, grid=None)


def assemble_rows(
    parts: Sequence[Rows],
    of_answers: Mapping[str, str],
    of_truths: Mapping[str, str],
    files: list[dict[str, Any]],
    truth_files: list[dict[str, Any]],
) -> Rows:
    """The joined rows. `parts` are the matched rows, then those of one source alone."""
    matched, *rest = parts
    rows = Rows.joined([matched, *(_completed(part, matched.names) for part in rest if len(part))])
    keys = {role: name for role, name in of_truths.items() if keyword_of(role) == "id"}
    ours = tuple(of_answers[role] for role in keys)
    are_alike = [*map(normalize, ours)] == [*map(normalize, keys.values())]
    join = Join(
        tuple(keys.values()),
        matched.source_rows,
        tuple(name for role, name in of_truths.items() if role not in keys),
        FileRead(**truth_files[0]) if truth_files else None,
        () if are_alike else ours,
    )
    return replace(rows, files=files, join=join)


def in_order(names: Mapping[str, str], request: Request) -> dict[str, str]:
    return {role: names[role] for role in ("truth", *request.columns, *names) if role in names}


def _completed(rows: Rows, names: dict[str, str]) -> Rows:
    """Rows of one source alone, with the other's columns missing."""
    text, numbers = dict(rows.text), dict(rows.numbers)
    for role in names.keys() - rows.names.keys():
        if role in NUMBERS:
            numbers[role] = np.full(len(rows), 1.0 if role == "count" else np.nan)
        else:
            text[role] = Coded(np.zeros(len(rows), np.uint8), [NO_ROW])
    return replace(rows, names=names, text=text, numbers=numbers)


def shown(key: Id) -> str:
    return " / ".join(map(quoted, key))


def repeated_id_error(key: Id, source: str) -> InputError:
    return InputError(
        _(
            "In {source}, the id {id} is on more than one row. Remove the repeats, or add with "
            "--id the column that tells them apart."
        ),
        "repeated_id",
        "id",
        source=source,
        id=shown(key),
    )


@dataclass(frozen=True)
class Unmatched:
    """Of one source: how many of its ids the other lacks, and the first of them in order."""

    source: str
    count: int
    first: Sequence[Id]


# How many of those are looked at.
FIRST_UNMATCHED = 1000


def check_matches(matched: int, unmatched: Sequence[Unmatched], request: Request) -> None:
    """Refuse ids that seem respelt, as when a spreadsheet turns 007 into 7."""
    answers, truths = unmatched
    if not (answers.first and truths.first):
        return
    loosely = {_loose(key): key for key in truths.first}
    twin = next((key for key in answers.first if _loose(key) in loosely), None)
    few = matched < min(answers.count, truths.count)
    if matched and (request.drops_missing or not (few or twin)):
        return
    ours, theirs = (twin, loosely[_loose(twin)]) if twin else (answers.first[0], truths.first[0])
    advice = _("Check --id, and that both write the ids alike.")
    if matched:
        advice = _("Check that both write the ids alike, or go on with --missing drop.")
    raise InputError(
        _("Ids that match: {matched}. {answers} has {ours}, and {truths} has {theirs}.")
        + " "
        + advice,
        "unmatched_ids",
        "missing" if matched else "id",
        matched=matched,
        answers=answers.source,
        ours=shown(ours),
        truths=truths.source,
        theirs=shown(theirs),
    )


def _loose(key: Id) -> Id:
    return tuple(normalize(part).lstrip("0") for part in key)
