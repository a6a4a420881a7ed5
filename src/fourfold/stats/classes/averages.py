"""The metrics of all the classes together, declared once.

Each is a function of a few sums over the classes, so the effect of one case on it takes only the
classes that the case involves.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from fourfold.i18n import N_
from fourfold.model.confusion import Array, Table, Values
from fourfold.model.metric import CountMetric, Declared, Metric, declared_in
from fourfold.stats.registry import COUNT_METRICS

Terms = Callable[[Table], tuple[Values, ...]]


@dataclass(frozen=True, kw_only=True, eq=False)
class Average(Metric):
    # What each class adds to the sums. Its true negatives play no part.
    terms: Terms
    of_sums: Callable[..., Values]
    # For a macro average, the metric of a class that it is the mean of.
    mean_of: str | None = None
    # Whether it has a meaning only where each case has one class.
    needs_one_label: bool = False

    def of_classes(self, cells: Array) -> Array:
        """`cells` starts with an axis for tp, fp and fn; the result, with one for the terms."""
        return np.array(self.terms(Table(cells[0], cells[1], cells[2], 0.0)))

    def value(self, sums: Array) -> Values:
        with np.errstate(all="ignore"):
            return np.clip(self.of_sums(*sums), *self.bounds)


def _where_defined(metric: CountMetric, table: Table) -> tuple[Values, Values]:
    assert metric.fraction
    part, whole = metric.fraction(table)
    return part / np.where(whole > 0, whole, 1), 1.0 * (whole > 0)


def _macro(of: str, **facts: Any) -> Declared:
    metric = COUNT_METRICS[of]
    return Declared(
        Average(
            terms=lambda table: _where_defined(metric, table),
            of_sums=np.divide,
            mean_of=of,
            definition=f"mean of {of} over the classes in which it is defined",
            **facts,
        )
    )


def _agreement(of: str, of_sums: Callable[..., Values], **facts: Any) -> Declared:
    def terms(t: Table) -> tuple[Values, ...]:
        true, said = t.positives, t.predicted_positives
        return true, t.fn, true * said, true * true, said * said

    shared = ("name", "short_name", "meaning", "aliases", "bounds", "percent")
    facts |= {name: getattr(COUNT_METRICS[of], name) for name in shared}
    return Declared(Average(terms=terms, of_sums=of_sums, needs_one_label=True, **facts))


def _kappa(total: Values, errors: Values, both: Values, *_squares: Values) -> Values:
    return 1 - errors * total / (total * total - both)


def _mcc(total: Values, errors: Values, both: Values, true: Values, said: Values) -> Values:
    """Gorodkin's (2004), for any number of classes."""
    pairs = total * total
    return (pairs - both - errors * total) / np.sqrt((pairs - true) * (pairs - said))


class Averages:
    accuracy = Declared(COUNT_METRICS["accuracy"])
    macro_recall = _macro(
        "recall",
        name=N_("Macro recall"),
        meaning=N_("mean of the classes' recalls"),
        aliases=(
            *("balanced accuracy", "recall macro", "macro sensitivity"),
            *("rappel macro", "exactitude équilibrée"),
        ),
    )
    macro_precision = _macro(
        "precision",
        name=N_("Macro precision"),
        meaning=N_("mean of the classes' precisions"),
        aliases=("precision macro",),
    )
    macro_f1 = _macro(
        "f1", name=N_("Macro F1"), meaning=N_("mean of the classes' F1"), aliases=("F1 macro",)
    )
    weighted_f1 = Declared(
        Average(
            name=N_("Weighted F1"),
            meaning=N_("the same, weighted by their sizes"),
            definition="mean of f1 over the classes, weighted by their true cases",
            aliases=("F1 weighted", "F1 pondéré"),
            terms=lambda t: (t.positives * _where_defined(COUNT_METRICS["f1"], t)[0], t.positives),
            of_sums=np.divide,
        )
    )
    kappa = _agreement("kappa", _kappa, definition=COUNT_METRICS["kappa"].definition)
    mcc = _agreement("mcc", _mcc, definition="correlation of the true and predicted classes")


AVERAGES: dict[str, Metric] = declared_in(Averages)
