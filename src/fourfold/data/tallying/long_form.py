"""A row for each case and classifier, turned into a column for each classifier."""

from dataclasses import replace

import numpy as np

from fourfold.core.confusion import Array
from fourfold.data.cells.spelling import MISSING, label_key
from fourfold.data.dimensions import ordered_levels
from fourfold.data.joining.ids import id_of
from fourfold.data.request import check_classifier_count, keyword_of, role_of
from fourfold.data.rows import Censoring, Coded, Rows
from fourfold.data.tallying.reduction import refuse_no_rows
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.text import quoted

_ANSWERS = ("pred", "score")


def widened(rows: Rows) -> Rows:
    """Its answers are named by their classifiers, and are missing where one has no row."""
    if not len(rows):
        refuse_no_rows(rows)
    ids = [role for role in rows.text if keyword_of(role) == "id"]
    for role in (*ids, "classifier"):
        _refuse_blanks(rows, role)
    classifier, names = ordered_levels(*rows.text["classifier"], rows.repeats, exact=rows.exact)
    check_classifier_count(len(names))
    case = _cases(rows, [*ids, *rows.text.keys() & {"repeat"}])
    entry = np.full((len(names), case.max() + 1), -1)
    entry[classifier, case] = np.arange(len(rows))
    again = entry[classifier, case] != np.arange(len(rows))
    if (again := again if rows.repeats is None else again | (rows.repeats > 1)).any():
        raise InputError(
            _(
                "The id {id} is on more than one row for {name}. If those are repeats of a "
                "cross-validation, name their column with --repeat. If they are different cases, "
                "add with --id the column that tells them apart."
            ),
            "repeated_id",
            "id",
            id=_shown(rows, ids, again),
            name=quoted(names[classifier[again.argmax()]]),
        )
    wide = Rows({}, {}, {}, files=rows.files, orders=rows.orders, spellings=rows.spellings)
    for role in rows.names:
        if role in _ANSWERS:
            for position, name in enumerate(names):
                _add(wide, role_of(role, position), str(name), rows, role, entry[position])
        elif role not in (*ids, "classifier"):
            _add(wide, role, rows.names[role], rows, role, _agreed(rows, role, case, ids))
    return replace(wide, long_form=dict(rows.names))


def _refuse_blanks(rows: Rows, role: str) -> None:
    codes, spellings = rows.text[role]
    if np.array([not text.strip() for text in spellings])[codes].any():
        message = _(
            "Column {name} has no value in some rows that need one. Fill them or remove them."
        )
        raise InputError(message, "missing_values", name=quoted(rows.names[role]))


def _cases(rows: Rows, roles: list[str]) -> Array:
    """Numbered in the order of their ids, so that the order of the rows changes nothing."""
    case = np.zeros(len(rows), np.int64)
    for codes, spellings in (rows.text[role] for role in roles):
        keys, key = np.unique(np.array([*map(id_of, spellings)], object), return_inverse=True)
        case = np.unique(case * len(keys) + key[codes], return_inverse=True)[1]
    return case


def _agreed(rows: Rows, role: str, case: Array, ids: list[str]) -> Array:
    """For each case, an entry that has its value, which every row that has one must share."""
    if role in rows.numbers:
        values = rows.numbers[role]
        filled = ~np.isnan(values)
    else:
        codes, spellings = rows.text[role]
        if role == "truth":
            keys = [label_key(text) for text in spellings]
            values = Coded.of(keys).codes[codes]
            filled = np.array([key not in MISSING for key in keys])[codes]
        else:
            values = ordered_levels(codes, spellings, None, exact=rows.exact)[0]
            filled = np.array([bool(text.strip()) for text in spellings])[codes]
    entry = np.zeros(case.max() + 1, np.intp)
    entry[case] = np.arange(len(rows))
    entry[case[filled]] = np.flatnonzero(filled)
    if (differs := filled & (values != values[entry[case]])).any():
        message = _(
            "The rows with the id {id} do not agree on column {name}, so they are not one case. "
            "Mend them, or add with --id the column that tells them apart."
        )
        if role != "truth":
            message = _(
                "The rows with the id {id} do not agree on column {name}, which must be the same "
                "for every classifier."
            )
        raise InputError(
            message,
            "repeated_id",
            "id",
            id=_shown(rows, ids, differs),
            name=quoted(rows.names[role]),
        )
    return entry


def _add(wide: Rows, role: str, name: str, rows: Rows, source: str, entries: Array) -> None:
    """An entry of -1 is a missing value."""
    wide.names[role] = name
    if source in rows.numbers:
        wide.numbers[role] = np.where(entries < 0, np.nan, rows.numbers[source][entries])
    else:
        codes, spellings = rows.text[source]
        padded = np.where(entries < 0, len(spellings), codes[entries].astype(np.intp))
        used, codes = np.unique(padded, return_inverse=True)
        wide.text[role] = Coded(codes, [[*spellings, ""][code] for code in used])
    if limits := rows.limits.get(source):
        wide.limits[role] = Censoring(
            np.where(entries < 0, -1, limits.codes[entries]), limits.results
        )
    if source in rows.narrow:
        wide.narrow[role] = rows.narrow[source]


def _shown(rows: Rows, ids: list[str], entries: Array) -> str:
    columns = (rows.text[role] for role in ids)
    return " / ".join(quoted(each.spellings[each.codes[entries.argmax()]]) for each in columns)
