"""The join of classifiers' runs, each in its own source, and of the truth's if that is apart."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from fourfold.core.confusion import Array
from fourfold.core.ledger import FileRead, Join, RunRead, Runs
from fourfold.data.aggregation import read_source
from fourfold.data.cells.spelling import KNOWN, MISSING, NO_ROW, label_key
from fourfold.data.dimensions import ordered_levels
from fourfold.data.file import files_of
from fourfold.data.joining import ids
from fourfold.data.request import LABELS, PREDICTIONS, SCORES, Request, Run
from fourfold.data.rows import Coded, Rows, on_the_threshold
from fourfold.data.tallying.tally import refuse_no_rows
from fourfold.errors import InputError, add_advice, option
from fourfold.i18n import _
from fourfold.text import normalize, quoted

# One file may store a weight with fewer digits than another.
_TOLERANCE = 1e-6


@dataclass
class _Part:
    """The rows of one source, under the roles that they have in the join."""

    # As messages show it.
    source: str
    rows: Rows
    # For each case, its entry in the rows, or -1.
    entries: Array

    @cached_property
    def has(self) -> Array:
        return self.entries >= 0


def of_a_run(request: Request, run: Run, taken: Sequence[str] | None = None) -> Request:
    """The request for a run's source, whose answers are its `pred` and `score`.

    `taken` are the roles that the truth's source has, if it is another. A run may lack any column
    but its ids and its answers.
    """
    keys = ids.id_roles(request)
    shared = {
        role: name
        for role, name in request.columns.items()
        if role in keys or not (role in PREDICTIONS or role in SCORES or role in (taken or ()))
    }
    # A baseline's id may have a name of its own, unless that is for the truth's source.
    own_ids = request.truth_ids if taken is None and run is not request.runs[0] else {}
    return replace(
        request,
        columns={**shared, **own_ids, **run.columns},
        answers=request.answers if run.is_the_data else ("pred", "score"),
        has_truth=taken is None,
        optional=frozenset({"truth", *shared}.difference(keys)),
        reading=replace(request.reading, **run.reading),
        thresholds={},
        runs=(run,),
    )


def join_runs(request: Request, truth_file: Any, keeps_ids: bool = False) -> Rows:
    """An entry for each case that any source has. What a source lacks is missing."""
    keys, sources, taken = ids.id_roles(request), [], None
    if truth_file is not None:
        truths = read_source(truth_file, replace(ids.of_the_truth(request), runs=()))
        sources.append((_shown(truth_file, option("truth_file")), truths))
        taken = list(truths.names)
    for run in request.runs:
        rows = _read_run(run, of_a_run(request, run, taken))
        sources.append((_shown(run.source, run.title), _renamed(rows, run.roles)))
    parts = _aligned(sources, keys)
    runs = parts[-len(request.runs) :]
    joined = Rows({}, {}, {}, files=runs[0].rows.files if request.runs[0].is_the_data else [])
    for role in dict.fromkeys(role for part in parts for role in part.rows.names):
        if keeps_ids or role not in keys:
            _add_column(joined, role, parts, request)
    _refuse_absent_columns(joined, request, runs[0])
    matched = np.logical_and.reduce([run.has for run in runs])
    _check_matches(runs, matched, parts[0].has if taken else True, request)
    names = [tuple(part.rows.names[role] for role in keys) for part in parts]
    if taken:
        joined.join = Join(
            names[0],
            int((parts[0].has & np.logical_or.reduce([run.has for run in runs])).sum()),
            tuple(truths.names[role] for role in taken if role not in keys),
            FileRead(**truths.files[0]) if truths.files else None,
            () if [*map(normalize, names[0])] == [*map(normalize, names[1])] else names[1],
        )
    accounts = _accounts(request, runs, joined, matched)
    joined.runs = Runs(int(matched.sum()), tuple(accounts))
    return on_the_threshold(joined, request)


def _read_run(run: Run, request: Request) -> Rows:
    try:
        rows = read_source(run.source, request)
    except InputError as error:
        if not (run.is_the_data or files_of(run.source)):
            add_advice(error, _("This is about the table given for {run}."), run=run.title)
        if error.option and run.roles.get(error.option) in ("baseline", "baseline_score"):
            add_advice(error, _("For the baseline alone, give --baseline or --baseline-score."))
            error.option, error.remedy = run.roles[error.option], None
        raise
    if run.is_cut and "score" in rows.names and "pred" in rows.names.keys() - run.columns.keys():
        del rows.names["pred"], rows.text["pred"]
    return rows


def _shown(source: Any, otherwise: str) -> str:
    return ", ".join(file.name for file in files_of(source)[:3]) or otherwise


def _renamed(rows: Rows, roles: Mapping[str, str]) -> Rows:
    for by_role in (rows.names, rows.text, rows.numbers, rows.narrow, rows.limits):
        for own in [own for own in roles if own in by_role]:
            by_role[roles[own]] = by_role.pop(own)  # type: ignore[assignment]
    return rows


def _aligned(sources: Sequence[tuple[str, Rows]], keys: list[str]) -> list[_Part]:
    """The sources, placed by case. A row that lacks its id is a case of its own."""
    for _source, rows in sources:
        if not len(rows):
            refuse_no_rows(rows)
    sources = [(source, _ungrouped(rows)) for source, rows in sources]
    columns = [Coded.joined(rows.text[role] for _source, rows in sources) for role in keys]
    case = ids.case_numbers(columns)
    blanks = [np.array([not t.strip(" ") for t in c.spellings])[c.codes] for c in columns]
    if (blank := np.logical_or.reduce(blanks)).any():
        case[blank] = case.max() + 1 + np.arange(blank.sum())
        case = np.unique(case, return_inverse=True)[1]
    parts, ends = [], np.cumsum([len(rows) for _source, rows in sources])
    for (source, rows), own in zip(sources, np.split(case, ends[:-1]), strict=True):
        entries = np.full(case.max() + 1, -1)
        entries[own] = np.arange(len(own))
        parts.append(_Part(source, rows, entries))
        if (repeated := np.bincount(own) > 1).any():
            raise ids.repeated_id_error(_id_at(parts[-1], keys, int(repeated.argmax())), source)
    return parts


def _ungrouped(rows: Rows) -> Rows:
    """With an entry for each row."""
    if rows.repeats is None or rows.repeats.max() == 1:
        return rows
    each = rows.take(np.repeat(np.arange(len(rows)), rows.repeats.astype(np.intp)))
    return replace(each, repeats=None, files=rows.files, narrow=rows.narrow, orders=rows.orders)


def _id_at(part: _Part, keys: list[str], case: int) -> ids.Id:
    return tuple(ids.id_of(_cell(part, role, case)) for role in keys)


def _cell(part: _Part, role: str, case: int) -> str:
    if role in part.rows.numbers:
        return f"{part.rows.numbers[role][part.entries[case]]:.10g}"
    codes, spellings = part.rows.text[role]
    return spellings[int(codes[part.entries[case]])]


def _add_column(joined: Rows, role: str, parts: Sequence[_Part], request: Request) -> None:
    """Add the column, from the sources that have it. Those that fill one cell must agree."""
    keys, parts = ids.id_roles(request), [part for part in parts if role in part.rows.names]
    stacked = Rows.joined([part.rows.only(role) for part in parts])
    values = np.zeros(len(stacked)) if role in keys else _comparable(stacked, role, request)
    values, start = np.append(values, np.nan), 0
    chosen, giver = np.full((2, len(parts[0].entries)), -1)
    for at, part in enumerate(parts):
        own = np.where(part.has, part.entries + start, -1)
        ours, theirs = values[own], values[chosen]
        tolerance = _TOLERANCE * (role in stacked.numbers)
        differs = ~(np.isclose(ours, theirs, tolerance, 0) | np.isnan(ours) | np.isnan(theirs))
        if differs.any():
            raise _disagreement(role, parts[giver[differs.argmax()]], part, differs, keys)
        is_new = (chosen < 0) | (np.isnan(theirs) & ~np.isnan(ours))
        chosen[is_new], giver[is_new] = own[is_new], at
        start += len(part.rows)
    joined.add(role, parts[0].rows.names[role], stacked, role, chosen, NO_ROW)
    if role == "count":
        joined.numbers[role][chosen < 0] = 1
    if role in stacked.orders:
        joined.orders[role] = stacked.orders[role]


def _comparable(rows: Rows, role: str, request: Request) -> Array:
    """A number for each entry, which is the same for the same value, and NaN for none."""
    if role in rows.numbers:
        return rows.numbers[role]
    (codes, spellings), rules = rows.text[role], request.labels
    if role not in LABELS:
        levels = ordered_levels(codes, spellings, None, exact=rules.spellings == "exact")[0]
        is_gap = np.array([label_key(text) in MISSING for text in spellings])
        return np.where(is_gap[codes], np.nan, levels)
    meanings = _classes(request)
    gaps = MISSING | {*map(label_key, (*rules.missing_value, *rules.unknown_truth))}
    keys = [meanings.get(key, key) for key in map(label_key, spellings)]
    return np.where([key in gaps for key in keys], np.nan, Coded.of(keys).codes)[codes]


def _classes(request: Request) -> dict[str, bool]:
    """The labels whose class is known, so that one file may write True where another has 1."""
    rules = request.labels
    named = dict.fromkeys(map(label_key, rules.positive), True)
    named |= dict.fromkeys(map(label_key, rules.negative), False)
    is_reversed = any(KNOWN.get(key, value) != value for key, value in named.items())
    return {key: value != is_reversed for key, value in KNOWN.items()} | named


def _disagreement(
    role: str, first: _Part, second: _Part, differs: Array, keys: list[str]
) -> InputError:
    case = int(differs.argmax())
    advice = _("Check --id, and mend them or take that column from one source with --truth-file.")
    return InputError(
        _(
            "The runs disagree on column {name}. For the id {id}, {first} has {ours} and {second} "
            "has {theirs}. Cases that differ: {n}."
        )
        + f" {advice}",
        "disagreeing_runs",
        "id",
        name=quoted(first.rows.names[role]),
        id=ids.shown(_id_at(first, keys, case)),
        first=first.source,
        ours=quoted(_cell(first, role, case)),
        second=second.source,
        theirs=quoted(_cell(second, role, case)),
        n=int(differs.sum()),
    )


def _refuse_absent_columns(joined: Rows, request: Request, first: _Part) -> None:
    """Refuse a column that every source was allowed to lack, and that none has."""
    wanted = replace(of_a_run(request, request.runs[0]), matches=None)
    if absent := wanted.optional - joined.names.keys():
        again = replace(wanted, optional=wanted.optional - absent)
        read_source(request.runs[0].source, again)


def _check_matches(
    runs: Sequence[_Part], matched: Array, counted: Array | bool, request: Request
) -> None:
    """Refuse runs of other cases. `counted` are the cases that the truth's own source has.

    Nothing tells whether a run skipped the cases that it lacks, or was never given them. To count
    them as errors could crown the wrong classifier, and so could leaving them out.
    """
    keys = ids.id_roles(request)
    for run in runs[1:]:
        unmatched = []
        for one, other in ((runs[0], run), (run, runs[0])):
            alone = np.flatnonzero(one.has & ~other.has)
            first = [_id_at(one, keys, case) for case in alone[: ids.FIRST_UNMATCHED]]
            unmatched.append(ids.Unmatched(one.source, len(alone), first))
        ids.check_matches(int((runs[0].has & run.has).sum()), unmatched, request)
    partial = np.logical_or.reduce([run.has for run in runs]) & ~matched & counted
    if partial.any() and not request.drops_missing:
        case = int(partial.argmax())
        having = next(run for run in runs if run.has[case])
        raise InputError(
            _(
                "The runs are not of the same cases: {having} has the id {id}, and {lacking} does "
                "not. Cases that only some runs have: {n}. Complete the runs, or compare them on "
                "the {matched} that they share with --missing drop."
            ),
            "unmatched_ids",
            "missing",
            having=having.source,
            id=ids.shown(_id_at(having, keys, case)),
            lacking=next(run.source for run in runs if not run.has[case]),
            n=int(partial.sum()),
            matched=int(matched.sum()),
        )


def _accounts(
    request: Request, parts: Sequence[_Part], joined: Rows, matched: Array
) -> Iterator[RunRead]:
    meanings, seen = _classes(request), dict[Any, str]()
    for run, part in zip(request.runs, parts, strict=True):
        roles = {own: role for own, role in run.roles.items() if role in joined.names}
        content: list[Any] = []
        for role in roles.values():
            if role in SCORES:
                scores = joined.numbers[role][matched]
                content.append(np.where(np.isnan(scores), np.nan, scores + 0.0).tobytes())
            else:
                codes, spellings = joined.text[role]
                labels = [meanings.get(key, key) for key in map(label_key, spellings)]
                content.append(tuple(np.array(labels, object)[codes[matched]]))
        yield RunRead(
            run.name,
            len(part.rows),
            tuple(part.rows.names[role] for role in ids.id_roles(request)),
            {own: joined.names[role] for own, role in roles.items()},
            tuple(FileRead(**file) for file in part.rows.files),
            seen.get(tuple(content)),
        )
        seen.setdefault(tuple(content), run.name)
