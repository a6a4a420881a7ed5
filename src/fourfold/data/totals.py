"""Rows that add up other rows, as spreadsheets end with. Their cases would count twice."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from fourfold.core.confusion import Array
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.text import normalize

_TOTAL = re.compile(r"\b(grand |sub ?|sous )?tota(l|ls|ux)( general)?\b")
# These also name real things (ALL is a leukaemia, ensemble a model), so the sums must agree too.
_WHOLE = re.compile(r"\b(?:all|overall|sum|pooled|tous|toutes|ensemble|somme|global)\b")
# For an engine to search with: it matches at least the cells that hint at a total.
ANY_HINT = f"(?i)tota|{_WHOLE.pattern}"
# Searching more columns than this would take too long.
MOST_SEARCHED = 200
_MOST_SUSPECTS = 100


class TableRow(NamedTuple):
    place: str
    # Its other cells, any of which may say that it is a total.
    captions: tuple[str, ...]


@lru_cache(maxsize=1024)
def _words(cell: str) -> str:
    return " ".join(re.findall(r"\w+", normalize(cell[:100])))


def says_total(cell: str) -> bool:
    return _TOTAL.fullmatch(_words(cell)) is not None


@lru_cache(maxsize=1024)
def hints_at_total(cell: str) -> bool:
    return bool(_TOTAL.search(_words(cell)) or _WHOLE.search(_words(cell)))


def total_row_error(place: str) -> InputError:
    return InputError(
        _(
            "{place}: this row is a total of other rows, whose cases would count twice. "
            "Remove the totals, or rename the row if it is not one."
        ),
        "counted_twice",
        place=place,
    )


def refuse_total_among_tables(rows: Sequence[TableRow], counts: Array) -> None:
    """Refuse a row of a table of counts that adds up others. `counts` has each row's four."""
    filled, sizes = counts.any(axis=1), counts.sum(axis=1)
    sums_the_rest = (2 * counts == counts.sum(axis=0)).all(axis=1) & filled
    # Of two equal rows, either is the sum of the rest; only its name can tell.
    if filled.sum() > 2 and sums_the_rest.any():
        raise total_row_error(rows[sums_the_rest.argmax()].place)
    everywhere = set.intersection(*(set(row.captions) for row in rows)) if rows else set()
    names = [set(row.captions) - everywhere for row in rows]
    suspects = (
        at
        for at in np.flatnonzero(filled).tolist()
        if any(map(hints_at_total, names[at])) or names[at] == {""}
    )
    for at in islice(suspects, _MOST_SUSPECTS):
        named = any(map(says_total, names[at]))
        if (
            (named and sizes[at] == sizes.max())
            or (sums_the_rest[at] and names[at] != {""})
            or _sums_a_run(counts, at, shortest=1 if named else 2)
            or _sums_its_kind(names, counts, at)
        ):
            raise total_row_error(rows[at].place)


def _sums_a_run(counts: Array, at: int, shortest: int) -> bool:
    """Whether a row is the sum of some rows that follow one another."""
    running = np.vstack([0 * counts[at], np.delete(counts, at, axis=0)]).cumsum(axis=0)
    last = {tuple(sums): end for end, sums in enumerate(running.tolist())}
    wanted = (running + counts[at]).tolist()
    return any(last.get(tuple(sums), -1) - start >= shortest for start, sums in enumerate(wanted))


def _sums_its_kind(names: list[set[str]], counts: Array, at: int) -> bool:
    """Whether "women, all" is the sum of the rows for women, wherever they are."""
    kind = {name for name in names[at] if name and not hints_at_total(name)}
    members = [kind <= others and not any(map(hints_at_total, others)) for others in names]
    members[at] = False
    return sum(members) > 1 and bool((counts[members].sum(axis=0) == counts[at]).all())


def repeats_the_rest(marked: Counter[Any], everything: Counter[Any]) -> bool:
    """Whether the marked rows hold the others' cases again, once or more, answer by answer."""
    rest = everything - marked
    times = marked.total() // max(rest.total(), 1)
    return times > 0 and +marked == Counter({key: times * n for key, n in rest.items()})
