"""What each entry stands for: its count, weight, cost and cluster, none of which may be missing."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from fourfold.core.cases import Cases
from fourfold.core.confusion import Array
from fourfold.core.limits import LARGEST_TOTAL
from fourfold.data.cells.spelling import MISSING
from fourfold.data.dimensions import ordered_levels
from fourfold.data.request import UNITS
from fourfold.data.rows import DECIDING, Rows, kind_of
from fourfold.data.tallying.repeats import refuse_unlike_repeats
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.text import quoted


def cases_per_entry(rows: Rows, every_row_counts: bool) -> Array | None:
    count = rows.numbers.get("count")
    if count is None:
        return rows.repeats
    refuse_gaps(rows, "count", np.isnan(count) & (every_row_counts or _has_label(rows)))
    count = np.nan_to_num(count) * (1 if rows.repeats is None else rows.repeats)
    if count.sum() > LARGEST_TOTAL:
        raise InputError(
            _("The counts add up to more than 9 x 10^15, which is the limit."), "over_limit"
        )
    return np.asarray(count)


def _has_label(rows: Rows) -> Array:
    codes, spellings = rows.text["truth"]
    return np.array([bool(text.strip()) for text in spellings])[codes]


def real_entries(rows: Rows) -> Array | None:
    amounts = [rows.numbers[role] != 0 for role in ("count", "weight") if role in rows.numbers]
    return np.logical_and.reduce(amounts) if amounts else None


def amounts_of(
    rows: Rows, chosen: Array | slice, truth: Array, labelled: Array | None, count: Array | None
) -> dict[str, Array]:
    """The weight, cost, cluster, fold and repeat of each case, where they are asked for."""
    columns = {}
    if "weight" in rows.numbers:
        columns["weight"] = rows.numbers["weight"][chosen]
        refuse_gaps(rows, "weight", np.isnan(columns["weight"]), chosen)
    # A positive can only be missed and a negative only raise a false alarm.
    for role, concerned in (("cost_fn_column", truth), ("cost_fp_column", ~truth)):
        if role in rows.numbers:
            amounts = rows.numbers[role][chosen]
            concerned = concerned if labelled is None else concerned & labelled
            refuse_gaps(rows, role, np.isnan(amounts) & concerned, chosen)
            columns["cost"] = np.where(concerned, amounts, columns.get("cost", 1.0))
    # A study is a slice too, and gets its code from that.
    for role in (role for role in UNITS if role in rows.text and role != "study"):
        codes, spellings = rows.text[role]
        columns[role], levels = ordered_levels(codes[chosen], spellings, None, exact=rows.exact)
        gaps = np.array([is_gap(level) for level in levels])
        refuse_gaps(rows, role, gaps[columns[role]], chosen)
        if role == "repeat":
            counted = None if count is None else count[chosen]
            cases = Cases(truth, count=counted, repeat=columns[role])
            refuse_unlike_repeats(cases, levels, rows.names[role])
    return columns


def is_gap(level: str | None) -> bool:
    return level is None or level.casefold() in MISSING


def refuse_gaps(rows: Rows, role: str, gaps: Array, chosen: Array | slice = slice(None)) -> None:
    """`gaps` marks some of the chosen entries."""
    if not gaps.any():
        return
    place = _first_place(rows, np.arange(len(rows))[chosen][gaps])
    if place:
        message = _(
            "{place}: column {name} has no value, and this row needs one. Fill or remove it, and "
            "any other like it."
        )
    else:
        message = _(
            "Column {name} has no value in some rows that need one. Fill them or remove them."
        )
    raise InputError(message, "missing_values", place=place, name=quoted(rows.names[role]))


def _first_place(rows: Rows, entries: Array) -> str | None:
    """Of a row like one of these entries. Dask and Spark have no order to give one by."""
    roles = DECIDING.among([*rows.text, *rows.numbers])
    faulty = set(_kinds(rows, roles, entries))
    for gap in rows.gaps:
        if tuple(gap.kinds.get(role) for role in roles) in faulty:
            return gap.place
    if rows.ungrouped:
        with suppress(InputError):
            each = rows.ungrouped()
            for row, kinds in enumerate(_kinds(each, roles, np.arange(len(each)))):
                if kinds in faulty:
                    return _("Position {row}").format(row=row)
    return None


def _kinds(rows: Rows, roles: list[str], entries: Array) -> Iterator[tuple[str | None, ...]]:
    def column(role: str) -> Iterator[str]:
        if role in rows.numbers:
            return (kind_of(role, number) for number in rows.numbers[role][entries])
        codes, spellings = rows.text[role]
        return map([kind_of(role, text) for text in spellings].__getitem__, codes[entries])

    return zip(*map(column, roles), strict=True)
