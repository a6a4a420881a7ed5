"""A metric of each label against the rest, or of each case, and the ways to average it."""

import math
from typing import Any, NamedTuple

import numpy as np

from fourfold.core.confusion import Array, Table, Values
from fourfold.core.metric import Parameters
from fourfold.errors import InputError
from fourfold.i18n import N_, _
from fourfold.metrics._indicators import Indicators
from fourfold.metrics._inputs import ArrayLike, check_choice, warn, warn_undefined
from fourfold.metrics._labels import check_positive, check_two_classes
from fourfold.metrics._matrices import several_labels
from fourfold.metrics._tally import Tally
from fourfold.stats.registry import COUNT_METRICS
from fourfold.text import quoted

ZeroDivision = str | float

_AVERAGES = ("binary", "micro", "macro", "weighted", "samples", None)


class Parts(NamedTuple):
    """One table, or arrays of those that an average is taken over, with their weights in it."""

    table: Table
    average: str | None
    weights: Array | None = None

    def score(
        self, name: str, zero_division: ZeroDivision, beta: float = 1.0, warns: bool = True
    ) -> Any:
        """A float, or with no average an array that has one for each label."""
        if zero_division == zero_division:  # NaN is allowed too
            check_choice("zero_division", zero_division, ("warn", 0, 1))
        values = _values(name, self.table, beta)
        if values.ndim == 0 and not math.isnan(values):
            return float(values)
        if (undefined := np.isnan(values)).any():
            if zero_division == "warn" and warns:
                warn_undefined(name, 0.0, _("Choose that value with zero_division."))
            values = np.where(undefined, 0.0 if zero_division == "warn" else zero_division, values)
        if self.average is None:
            return values
        if not (known := ~np.isnan(values)).any():
            return math.nan
        if self.weights is None or not (weights := self.weights[known]).any():
            return float(values[known].mean())
        return float((values[known] * weights).sum() / weights.sum())


def _values(name: str, table: Table, beta: float) -> Values:
    if not beta >= 0:
        raise InputError(_("beta must be 0 or more."), "bad_value", "beta")
    with np.errstate(all="ignore"):
        if name == "jaccard":
            return table.tp / (table.tp + table.fp + table.fn)
        metric = COUNT_METRICS["recall" if name == "fbeta" and math.isinf(beta) else name]
        return metric.formula(table, Parameters(beta))


def parts_of(found: Tally, labels: ArrayLike, pos_label: Any, average: str | None) -> Parts:
    check_choice("average", average, _AVERAGES)
    if average == "binary":
        return Parts(_of_the_positive(found, pos_label), average)
    if pos_label not in (None, 1):
        message = _(
            "pos_label={label} is ignored with average={average}. To score that class alone, list "
            "it in labels."
        )
        warn(message.format(label=quoted(pos_label), average=repr(average)))
    if average == "samples":
        cases = several_labels(found, "average", average)
        table = cases.tables_by_case(labels)
        if cases.weights is None:
            return Parts(table, average)
        counted = cases.weights > 0
        return Parts(Table(*(cell[counted] for cell in table)), average, cases.weights[counted])
    table = found.tables(labels)
    if average == "micro":
        return Parts(Table(*np.sum(table, axis=1)), average)
    return Parts(table, average, table.positives if average == "weighted" else None)


def _of_the_positive(found: Tally, pos_label: Any) -> Table:
    if isinstance(found, Indicators):
        raise InputError(
            _(
                'Cases have several labels. Choose average="micro", "macro", "weighted" or '
                '"samples", or None for a value for each label.'
            ),
            "ambiguous_labels",
            "average",
        )
    remedy = N_('Choose average="micro", "macro" or "weighted", or None for a value for each.')
    check_two_classes(found.classes, remedy, "average")
    check_positive(pos_label, found.classes)
    return found.table(pos_label)
