"""The rows that lack a truth or an answer, kept for the figures that do not need it."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from fourfold.core.cases import Cases
from fourfold.core.confusion import Array
from fourfold.data.dimensions import ordered_levels
from fourfold.data.request import UNITS
from fourfold.data.rows import Rows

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
