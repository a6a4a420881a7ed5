"""What each entry stands for: its count, weight, cost and cluster, even if it was left out."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from fourfold.core.cases import Cases
from fourfold.core.confusion import Array
from fourfold.core.limits import LARGEST_TOTAL
from fourfold.data.cells.spelling import MISSING
from fourfold.data.dimensions import ordered_levels
from fourfold.data.request import UNITS
from fourfold.data.rows import DECIDING, Rows, kind_of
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
    rows: Rows,
    chosen: Array | slice,
    truth: Array,
    labelled: Array | None,
    count: Array | None,
    repeats_may_differ: bool,
) -> dict[str, Array]:
    """The weight, cost, cluster, fold and repeat of each case, where they are asked for."""
    columns = {}
    if "weight" in rows.numbers:
        columns["weight"] = rows.numbers["weight"][chosen]
        refuse_gaps(rows, "weight", np.isnan(columns["weight"]), chosen)
    # A positive can only be missed and a negative only raise a false alarm.
    for role, positive in (("cost_fn_column", True), ("cost_fp_column", False)):
        if role in rows.numbers:
            amounts = rows.numbers[role][chosen]
            concerned = truth if positive else ~truth
            concerned = concerned if labelled is None else concerned & labelled
            refuse_gaps(rows, role, np.isnan(amounts) & concerned, chosen)
            columns["cost"] = np.where(concerned, amounts, columns.get("cost", 1.0))
    # A study is a slice too, and gets its code from that.
    for role in (role for role in UNITS if role in rows.text and role != "study"):
        codes, spellings = rows.text[role]
        columns[role], levels = ordered_levels(codes[chosen], spellings, None, exact=rows.exact)
        gaps = np.array([is_gap(level) for level in levels])
        refuse_gaps(rows, role, gaps[columns[role]], chosen)
        if role == "repeat" and not repeats_may_differ:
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


def refuse_unlike_repeats(cases: Cases, levels: Sequence[str | None], column: str) -> None:
    classes = max(int(cases.truth.max()) + 1, 2)
    place = classes * np.asarray(cases.repeat, np.int64) + cases.truth
    sizes = np.bincount(place, cases.count, classes * len(levels)).astype(np.int64)
    sizes = sizes.reshape(-1, classes)
    for other in np.flatnonzero((sizes != sizes[0]).any(axis=1))[:1]:
        message = _(
            "The repeats in column {name} do not hold the same cases. Positives and negatives "
            "with an answer: {ours} in {first}, but {theirs} in {other}. Keep the same cases "
            "in every repeat; or, if that column holds the folds, name it with --fold."
        )
        if cases.truth.dtype != bool:
            message = _(
                "The repeats {first} and {other} of column {name} do not have as many cases of "
                "each class. Keep the same cases in every repeat; or, if that column holds the "
                "folds, name it with --fold."
            )
        raise InputError(
            message,
            "bad_column",
            "repeat",
            name=quoted(column),
            first=quoted(levels[0]),
            other=quoted(levels[other]),
            ours="{1} + {0}".format(*sizes[0]),
            theirs="{1} + {0}".format(*sizes[other]),
        )


# Weights that add up to within this factor of all the rows stand for the unlabelled ones too.
_NEARLY_ALL = 1.25


def cases_left_out(
    rows: Rows, entries: Array, truth: Array, count: Array | None, kept: Array, used: Cases
) -> Cases:
    """Those entries, with the columns of the cases used. A gap is filled, since none was asked for.

    `used` has a row for each of the entries that were `kept`.
    """
    columns = {"truth": truth} | ({} if count is None else {"count": count[entries]})
    if used.weight is not None:
        columns["weight"] = np.nan_to_num(
            rows.numbers["weight"][entries], nan=float(used.weight.mean())
        )
    if used.cost is not None:
        columns["cost"] = np.ones(len(entries))
        for role, concerned in (("cost_fn_column", truth), ("cost_fp_column", ~truth)):
            if role in rows.numbers and not np.isnan(amounts := rows.numbers[role]).all():
                filled = np.nan_to_num(amounts[entries], nan=float(np.nanmean(amounts)))
                columns["cost"] = np.where(concerned, filled, columns["cost"])
    return Cases(**columns, **_units(rows, entries, kept, used.columns()))


def counted_once(unlabelled: Cases, stated: Array, used: Cases) -> Cases:
    """With a weight of 0 where they have none `stated`, or the labelled rows stand for them."""
    sizes = np.array([used.size + unlabelled.size, used.size])
    to_all, to_labelled = np.abs(np.log(used.total_mass / sizes))
    are_stood_for = to_all < min(to_labelled, np.log(_NEARLY_ALL))
    return replace(unlabelled, weight=np.nan_to_num(stated) * (not are_stood_for))


def _units(rows: Rows, entries: Array, kept: Array, used: Mapping[str, Array]) -> dict[str, Array]:
    """Each cluster, fold or repeat has the code that it has among the cases used, or a new one."""
    columns = {}
    for role in (role for role in UNITS if role in used and role != "study"):
        codes, spellings = rows.text[role]
        both = np.r_[codes[kept], codes[entries]]
        level, levels = ordered_levels(both, spellings, None, exact=rows.exact)
        code = np.full(len(levels), -1, used[role].dtype)
        code[level[: len(used[role])]] = used[role]
        code[code < 0] = code.max() + 1 + np.arange(np.count_nonzero(code < 0))
        columns[role] = code[level[len(used[role]) :]]
    return columns
