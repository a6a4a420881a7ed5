"""Where a count, weight, cost, or one of the `UNITS` is missing.

Whether a row needs one is known only once its labels have a meaning, when equal rows have been
grouped. So a reader notes the first place of each kind of row that has a gap.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from fourfold.data.cells.numbers import NumberReader
from fourfold.data.cells.spelling import MISSING, label_key
from fourfold.data.request import AMOUNTS, LABELS, NUMBERS, UNITS, Reading, Roles
from fourfold.text import spell

NEEDED = (*AMOUNTS, *UNITS)
# The roles that decide whether a row needs a value.
DECIDING = Roles((*LABELS, *NUMBERS, *UNITS))
GAP = "gap"


class Gap(NamedTuple):
    place: str
    kinds: Mapping[str, str]


def kind_of(role: str, value: Any) -> str:
    """All that matters of a spelling or a number."""
    if role in LABELS:
        return label_key(value)
    if role in UNITS:
        return GAP if value.strip().casefold() in MISSING else ""
    return GAP if value != value else "zero" if role in AMOUNTS and value == 0 else ""


def first_gaps(
    records: Iterable[tuple[int, Sequence[Any]]],
    positions: Mapping[str, int],
    reading: Reading,
    place: Callable[[int], str],
) -> Iterator[Gap]:
    """A record is its number and its cells."""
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
                yield Gap(place(number), dict(kinds))
