"""An unused column that says whose each row is, when some people have several."""

import re
from collections.abc import Mapping

from fourfold.data import names as named
from fourfold.data.cells.spelling import KNOWN, label_key
from fourfold.data.request import keyword_of
from fourfold.data.unused.profiler import ColumnProfiler
from fourfold.errors import InputError, option
from fourfold.i18n import _
from fourfold.text import listed, quoted

# One word with a digit, or a title and a number: 12, S01, sub-01, Subject 3.
_ID = re.compile(r"\S*\d\S*|(s|subj|subject|sujet|patient|participant|id)\.? #?\d+", re.IGNORECASE)
_FRACTION = re.compile(r"-?\d*[.,]\d*[1-9]\d*")
_MOSTLY, _MOST_WORDS = 0.9, 4
_TRAITS = {*KNOWN, "case", "cas", "control", "temoin", "patient", "inpatient", "outpatient"}
# In each level of these, a person comes once more or is another person.
_APART = ("classifier", "repeat", "study")


def person_column(table: ColumnProfiler, used: Mapping[str, str], has_counts: bool) -> str | None:
    """The column whose people have several cases. Raises if two such columns disagree.

    `used` has the columns that were read, by role. With `has_counts`, a row may be several cases.
    """
    taken = {name for role, name in used.items() if keyword_of(role) != "id"}
    apart = [used[role] for role in _APART if used.get(role) in table.names]
    found = [
        name
        for name in table.names
        if name not in taken
        and holds_people(table, name)
        and (has_counts or _repeats(table, name, apart))
    ]
    for other in found[1:]:
        pairs = table.tally(found[0], [found[0], other]).distinct
        if any(table.tally(name, [name]).distinct != pairs for name in (found[0], other)):
            raise InputError(
                _(
                    "Several columns name people who have more than one row: {names}. Name the one "
                    "whose rows are alike with --cluster. If all the rows are independent, give "
                    "--cluster none."
                ),
                "ambiguous_column",
                "cluster",
                names=listed(found),
            )
    for centre in filter(named.names_a_centre, table.names) if found and not has_counts else ():
        if not _repeats(table, found[0], [*apart, centre]):
            raise InputError(
                _(
                    "The ids in column {name} come again only in another {centre}. If each numbers "
                    "its own people, give --cluster none. If they are the same people, name that "
                    "column with --cluster."
                ),
                "ambiguous_column",
                "cluster",
                name=quoted(found[0]),
                centre=quoted(centre),
            )
    return found[0] if found else None


def holds_people(table: ColumnProfiler, name: str) -> bool:
    is_an_id, is_a_person = named.names_a_person_id(name), named.names_a_person(name)
    if not (is_an_id or is_a_person or named.may_name_a_person(name)):
        return False
    cells = set(table.first(name)) or table.values(name)
    if not cells or any(cell.startswith(("[", "{")) for cell in cells):
        return False
    if is_an_id:
        return True
    if _are_traits(cells) and _are_traits(cells := table.values(name)):
        return False
    if is_a_person:
        # In the log of a chat, `user` is what the user wrote.
        fitting = sum(len(cell.split()) <= _MOST_WORDS for cell in cells)
    else:
        fitting = sum(bool(_ID.fullmatch(cell)) and not _FRACTION.fullmatch(cell) for cell in cells)
    return fitting >= _MOSTLY * len(cells)


def _are_traits(cells: set[str]) -> bool:
    """Whether the cells describe people and do not name them, such as patient and control."""
    are_two_words = len(cells) == 2 and not any(map(_ID.fullmatch, cells))
    return are_two_words or all(label_key(cell) in _TRAITS for cell in cells)


def _repeats(table: ColumnProfiler, name: str, apart: list[str]) -> bool:
    tallies = (count(name, [name, *apart]) for count in (table.first_tally, table.tally))
    return any(distinct < rows for rows, distinct in tallies)


def cannot_cluster(name: str, keyword: str) -> InputError:
    return InputError(
        _(
            "Column {name} gives some people several cases, which {option} cannot allow for. Keep "
            "one case for each person. If they are independent all the same, give --cluster none."
        ),
        "conflicting_options",
        "cluster",
        name=quoted(name),
        option=option(keyword),
    )
