"""The risk from which an alert is the cheaper answer, for cases that have their own costs."""

import numpy as np

from fourfold.core.cases import NO_BREAK_EVEN
from fourfold.core.confusion import Array
from fourfold.data.rows import Rows
from fourfold.data.tallying.amounts import refuse_gaps
from fourfold.errors import InputError, add_advice
from fourfold.i18n import _
from fourfold.text import quoted

_ROLES = ("cost_fn_column", "cost_fp_column")
# Fewer cases may all have one cost by chance.
_MANY = 10


def break_evens(rows: Rows, unit_costs: tuple[float, float]) -> Array:
    """For each entry. Where neither error costs anything, no risk calls for an alert."""
    miss, alarm = (
        rows.numbers.get(r, 1) * unit for r, unit in zip(_ROLES, unit_costs, strict=True)
    )
    both = np.asarray(miss + alarm)
    shares = np.divide(alarm, both, out=np.full(len(both), np.inf), where=both > 0)
    return np.where(np.isnan(both), NO_BREAK_EVEN, shares)


def refuse_unfit_costs(
    rows: Rows, answered: Array, classes: tuple[Array, Array], count: Array | None
) -> None:
    """Raises unless both costs of every case could be known before its truth.

    `classes` marks the positive entries and the negative ones.
    """
    for role, (own, other) in zip(_ROLES, (classes, classes[::-1]), strict=True):
        if (costs := rows.numbers.get(role)) is None:
            continue
        try:
            refuse_gaps(rows, role, np.isnan(costs) & answered)
        except InputError as error:
            add_advice(error, _("To be cut at its own threshold, every case needs both its costs."))
            raise
        if not (own.any() and other.any()) or np.ptp(costs[other]):
            continue
        value, size = costs[other][0], other.sum() if count is None else count[other].sum()
        if (size >= _MANY or not value) and np.mean(costs[own] != value) > 0.5:
            raise InputError(
                _(
                    "Column {name} is {value:g} for all the cases of one class, so thresholds "
                    "made from it would know the truth. Give what each error would have cost, as "
                    "known beforehand, or give --threshold a number."
                ),
                "bad_column",
                role,
                name=quoted(rows.names[role]),
                value=value,
            )
