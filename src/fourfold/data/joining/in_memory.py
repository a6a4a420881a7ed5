"""The join that defines the result: of any two sources, once each has been read."""

import heapq
from dataclasses import replace

import numpy as np

from fourfold.core.confusion import Array
from fourfold.data.aggregation import read_source
from fourfold.data.joining import ids
from fourfold.data.joining.ids import Id, JoinInput, Unmatched
from fourfold.data.rows import Rows


def join_in_memory(pair: JoinInput) -> Rows:
    request, sources = pair.request, pair.names
    truths = read_source(pair.truths, ids.of_the_truth(request))
    answers = read_source(pair.answers, ids.of_the_answers(request, truths.names))
    roles = ids.id_roles(request)
    ours, theirs = by_id(answers, sources[0], roles), by_id(truths, sources[1], roles)
    shared = [key for key in ours if key in theirs]
    unmatched = [
        Unmatched(source, len(alone), heapq.nsmallest(ids.FIRST_UNMATCHED, alone))
        for source, alone in zip(sources, (ours.keys() - theirs, theirs.keys() - ours), strict=True)
    ]
    ids.check_matches(len(shared), unmatched, request)
    left, right = (np.array([side[key] for key in shared], np.intp) for side in (ours, theirs))
    first, second = truths.take(right, roles), answers.take(left, roles)
    matched = replace(
        second,
        names=first.names | second.names,
        text=first.text | second.text,
        numbers=first.numbers | second.numbers,
    )
    rest = [s.take(_others(at, len(s)), roles) for s, at in ((answers, left), (truths, right))]
    rows = ids.assemble_rows(
        [matched, *rest], answers.names, truths.names, answers.files, truths.files
    )
    return replace(rows, orders=answers.orders | truths.orders)


def by_id(rows: Rows, source: str, roles: list[str]) -> dict[Id, int]:
    """The entry of each id. A row that lacks its id, or a part of it, matches nothing."""
    columns = (rows.text[role] for role in roles)
    parts = [np.array([*map(ids.id_of, c.spellings)], object)[c.codes] for c in columns]
    entries: dict[Id, int] = {}
    repeated = []
    for entry, key in enumerate(zip(*parts, strict=True)):
        grouped = rows.repeats is not None and rows.repeats[entry] > 1
        if all(key) and (entries.setdefault(key, entry) != entry or grouped):
            repeated.append(key)
    if repeated:
        raise ids.repeated_id_error(min(repeated), source)
    return entries


def _others(entries: Array, size: int) -> Array:
    return np.setdiff1d(np.arange(size), entries, assume_unique=True)
