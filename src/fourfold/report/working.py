"""A measure's working: its formula, the same with the user's numbers, and what its value means.

A working is shown only if its numbers, rounded as they are written, give the value that is printed.
"""

import math
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

from fourfold.core.confusion import Table
from fourfold.core.metric import MetricRef
from fourfold.core.row import EstimateRow
from fourfold.i18n import N_, _
from fourfold.report.names import name_of, reason, without_capital
from fourfold.report.notation import count, plain, value_of, writer_of
from fourfold.stats.registry import COUNT_METRICS

_MOST_PLACES = 10
# In a metric's definition: its terms, and the spaces that stand for a product.
_TERM = re.compile(r"β|[a-z][a-z_ ]*[a-z]|n")
_PRODUCT = re.compile(r"(?<=[\d²)]) (?=[a-z])")
_SENTENCES = {
    "recall": N_("Among the truly positive cases, it finds {value}."),
    "specificity": N_("Among the truly negative cases, it clears {value}."),
    "precision": N_("When it raises an alert, it is right {value} of the time."),
    "npv": N_("When it gives an all-clear, it is right {value} of the time."),
    "f1": N_("The F-measure is the harmonic mean of recall and precision: high only if both are."),
    "accuracy": N_("Its answer is right {value} of the time."),
    "error_rate": N_("Its answer is wrong {value} of the time, in one way or the other."),
    "false_positive_rate": N_("This is α, the risk of a type I error on a truly negative case."),
    "false_negative_rate": N_("This is β, the risk of a type II error on a truly positive case."),
    "prevalence": N_("Of all the cases, {value} are truly positive."),
    "alert_rate": N_("It raises an alert on {value} of the cases, rightly or not."),
    "lr_positive": N_("An alert multiplies the odds of being positive by {value}."),
    "lr_negative": N_("An all-clear multiplies the odds of being positive by {value}."),
}


@dataclass(frozen=True)
class Working:
    row: EstimateRow
    name: str
    formula: str
    # None if the four cells do not give the value. The sentence then says why.
    numbers: str | None
    value: str
    sentence: str

    @property
    def equation(self) -> str:
        if self.numbers is None:
            return _("{rule}: {outcome}").format(rule=self.name, outcome=self.value)
        return " = ".join((self.name, self.formula, self.numbers, self.value))


def work_out(
    cells: Table, rows: Iterable[EstimateRow], without: Collection[str] = ()
) -> tuple[Table, dict[str, Working]]:
    """The cells with the fewest decimals that give these rows, and each row's working by its id.

    The metrics of `without` are known not to come from the cells.
    """
    rows = list(rows)
    follow = [row for row in rows if row.ref.id not in without and _gives(cells, row)]
    for places in range(1, _MOST_PLACES + 1):
        shown = Table.of(*(round(float(cell), places) for cell in cells))
        given = [row for row in follow if _gives(shown, row)]
        if given == follow and shown.count(0) == cells.count(0):
            break
    numbers = _numbers(shown, places)
    return shown, {row.ref.id: _working(row, numbers if row in given else None) for row in rows}


def _gives(cells: Table, row: EstimateRow) -> bool:
    write = writer_of(row.metric, row.estimate)
    value = float(row.ref.of_counts.value(cells, row.ref.parameters))
    return not row.is_withheld and (value == row.value or write(value) == write(row.value))


def _working(row: EstimateRow, numbers: Mapping[str, str] | None) -> Working:
    value = value_of(row.metric, row.estimate)
    if row.is_withheld or math.isnan(row.value):
        sentence = _("It has no value: {reason}.").format(reason=reason(row.estimate))
    elif numbers is None:
        sentence = _("It has no working, since it does not follow from these four counts alone.")
    elif row.ref.id in _SENTENCES:
        sentence = _(_SENTENCES[row.ref.id]).format(value=value)
    else:
        sentence = _("In words: {meaning}.").format(meaning=_(row.metric.meaning))
    own = dict(zip(("β", "cost_fn", "cost_fp"), map(plain, row.ref.parameters), strict=True))
    filled = None if numbers is None else _filled(row.ref, {**numbers, **own})
    return Working(row, name_of(row.ref), _filled(row.ref, _symbols()), filled, value, sentence)


def _filled(ref: MetricRef, terms: Mapping[str, str]) -> str:
    definition = _PRODUCT.sub(" × ", ref.metric.definition).replace(" - ", " − ")
    return _TERM.sub(lambda term: terms[term[0]], definition)


def cell_symbols() -> dict[str, str]:
    return {"tp": _("TP"), "fp": _("FP"), "fn": _("FN"), "tn": _("TN")}


def _symbols() -> dict[str, str]:
    cells, rates = cell_symbols(), ("recall", "specificity", "accuracy")
    return {
        **cells,
        **{name: without_capital(name_of(MetricRef(COUNT_METRICS[name]))) for name in rates},
        **{f"cost_{name}": _("cost({cell})").format(cell=cells[name]) for name in ("fn", "fp")},
        "n": "n",
        "β": "β",
        "chance agreement": _("chance agreement"),
        "product of the four margins": _("product of the four margins"),
    }


def written(number: float, places: int = _MOST_PLACES) -> str:
    """A cell, or a sum of cells, with every decimal that it was rounded to."""
    number = round(float(number), places)
    return count(number) if number.is_integer() else plain(number)


def _numbers(cells: Table, places: int) -> dict[str, str]:
    tp, fp, fn, tn = (written(cell, places) for cell in cells)
    margins = cells.predicted_positives, cells.positives, cells.predicted_negatives, cells.negatives
    alerts, positives, clears, negatives, n = (written(m, places) for m in (*margins, cells.total))
    return {
        **{"tp": tp, "fp": fp, "fn": fn, "tn": tn, "n": n},
        "recall": f"({tp} / {positives})",
        "specificity": f"({tn} / {negatives})",
        "accuracy": f"({tp} + {tn}) / {n}",
        "chance agreement": f"({alerts} × {positives} + {clears} × {negatives}) / {n}²",
        "product of the four margins": f"{alerts} × {positives} × {clears} × {negatives}",
    }
