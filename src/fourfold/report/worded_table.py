"""The long table in the reader's words, for a sheet in another language than its identifiers."""

from collections.abc import Mapping, Sequence
from typing import Any

from fourfold.core.row import EstimateRow
from fourfold.i18n import N_, _
from fourfold.report.names import name_of, reason, without_capital
from fourfold.report.sections.cutoffs import banded_name
from fourfold.report.sections.methods import method_name

_CONTRASTS = {
    "difference": N_("difference in {metric}"),
    "ratio": N_("ratio of {metric}"),
    "gap": N_("gap in {metric}"),
    "behind_best": N_("{metric}, behind the first"),
}
_QUALIFIERS = {
    "rest.{}": N_("{metric}, outside the slice"),
    "validation_{}": N_("{metric}, in the validation"),
    "{}_on_new_data": N_("{metric}, on new data"),
    "{}_in_new_study": N_("{metric}, in a new study"),
    "{}_tau": N_("{metric}, spread between studies (tau)"),
}


def worded_columns(
    rows: Sequence[EstimateRow], columns: Mapping[str, list[Any]]
) -> dict[str, tuple[str, list[Any]]]:
    """By the name of a column of the long table, its heading and its cells. Groups have none."""
    worded = {
        "classifier": (_("Classifier"), columns["classifier"]),
        "prevalence": (_("Prevalence"), columns["prevalence"]),
        "metric": (_("Measure"), [*map(_measure, rows)]),
        "value": (_("Value"), columns["value"]),
        "low": (_("Lower limit"), columns["low"]),
        "high": (_("Upper limit"), columns["high"]),
        "method": (_("Method"), [*map(method_name, rows)]),
    }
    if (last := [*columns][-1]) != "method":
        worded[last] = _("Reason"), [*map(_reason, rows)]
    return worded


def _measure(row: EstimateRow) -> str:
    name = name_of(row.ref)
    if row.contrast:
        name = _(_CONTRASTS[row.contrast]).format(metric=without_capital(name))
    qualifier = row.qualifier.removesuffix("_of_all")
    if "@" in qualifier:
        name = banded_name(row, qualifier)
    elif qualifier != "{}":
        name = _(_QUALIFIERS[qualifier]).format(metric=name)
    if qualifier != row.qualifier:
        name = _("{title}, with each missing answer as an error").format(title=name)
    return name[0].upper() + name[1:]


def _reason(row: EstimateRow) -> str | None:
    if row.estimate.is_withheld:
        return _("see the caution in the report")
    return reason(row.estimate) if row.estimate.reason else None
