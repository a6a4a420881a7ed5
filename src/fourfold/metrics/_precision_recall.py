"""Metrics of each label against the rest, their averages, and the classification report."""

import math
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from fourfold.core.confusion import Array, Table, Values
from fourfold.core.metric import Parameters
from fourfold.errors import InputError
from fourfold.i18n import N_, _
from fourfold.metrics._confusion import (
    AnyConfusion,
    MultilabelConfusion,
    count_confusion,
    count_type,
    require_multilabel,
)
from fourfold.metrics._inputs import ArrayLike, check_choice, warn, warn_undefined
from fourfold.metrics._labels import check_positive, check_two_classes, given_labels
from fourfold.stats.registry import COUNT_METRICS
from fourfold.text import listed, quoted

ZeroDivision = str | float

_AVERAGES = ("binary", "micro", "macro", "weighted", "samples", None)


class AverageTerms(NamedTuple):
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


def split_for_average(
    found: AnyConfusion, labels: ArrayLike, pos_label: Any, average: str | None
) -> AverageTerms:
    check_choice("average", average, _AVERAGES)
    if average == "binary":
        return AverageTerms(_of_the_positive(found, pos_label), average)
    if pos_label not in (None, 1):
        message = _(
            "pos_label={label} is ignored with average={average}. To score that class alone, list "
            "it in labels."
        )
        warn(message.format(label=quoted(pos_label), average=repr(average)))
    if average == "samples":
        cases = require_multilabel(found, "average", average)
        table = cases.tables_by_case(labels)
        if cases.weights is None:
            return AverageTerms(table, average)
        counted = cases.weights > 0
        return AverageTerms(
            Table(*(cell[counted] for cell in table)), average, cases.weights[counted]
        )
    table = found.tables(labels)
    if average == "micro":
        return AverageTerms(Table(*np.sum(table, axis=1)), average)
    return AverageTerms(table, average, table.positives if average == "weighted" else None)


def _of_the_positive(found: AnyConfusion, pos_label: Any) -> Table:
    if isinstance(found, MultilabelConfusion):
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


_WARNED_AS = {"precision": "precision", "recall": "recall", "fbeta": "f-score"}


def _define_score(name: str, summary: str) -> "_Score":
    def score(
        y_true: ArrayLike,
        y_pred: ArrayLike,
        *,
        labels: ArrayLike = None,
        pos_label: Any = 1,
        average: str | None = "binary",
        sample_weight: ArrayLike = None,
        zero_division: ZeroDivision = "warn",
    ) -> Any:
        parts = split_for_average(
            count_confusion(y_true, y_pred, sample_weight), labels, pos_label, average
        )
        return parts.score(name, zero_division)

    # Scorers pickle a function by this name.
    score.__name__ = score.__qualname__ = f"{name}_score"
    score.__doc__ = summary
    return score


class _Score(Protocol):
    def __call__(
        self,
        y_true: ArrayLike,
        y_pred: ArrayLike,
        *,
        labels: ArrayLike = None,
        pos_label: Any = 1,
        average: str | None = "binary",
        sample_weight: ArrayLike = None,
        zero_division: ZeroDivision = "warn",
    ) -> Any: ...


recall_score = _define_score("recall", "The share of positives that are found: tp / (tp + fn).")
precision_score = _define_score("precision", "The share of alerts that are right: tp / (tp + fp).")
f1_score = _define_score("f1", "The harmonic mean of recall and precision.")
jaccard_score = _define_score(
    "jaccard", "The overlap of positives and alerts: tp / (tp + fp + fn)."
)
specificity_score = _define_score("specificity", "The share of negatives cleared: tn / (tn + fp).")
npv_score = _define_score("npv", "The share of all-clears that are right: tn / (tn + fn).")


def fbeta_score(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    beta: float,
    labels: ArrayLike = None,
    pos_label: Any = 1,
    average: str | None = "binary",
    sample_weight: ArrayLike = None,
    zero_division: ZeroDivision = "warn",
) -> Any:
    """The F-measure in which recall counts `beta` times as much as precision."""
    parts = split_for_average(
        count_confusion(y_true, y_pred, sample_weight), labels, pos_label, average
    )
    return parts.score("fbeta", zero_division, beta)


def precision_recall_fscore_support(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    beta: float = 1.0,
    labels: ArrayLike = None,
    pos_label: Any = 1,
    average: str | None = None,
    warn_for: Collection[str] = ("precision", "recall", "f-score"),
    sample_weight: ArrayLike = None,
    zero_division: ZeroDivision = "warn",
) -> tuple[Any, Any, Any, Any]:
    """Precision, recall, F-beta and, with no average, the number of true cases of each label."""
    found = count_confusion(y_true, y_pred, sample_weight)
    parts = split_for_average(found, labels, pos_label, average)
    precision, recall, fbeta = (
        parts.score(name, zero_division, beta, warned in warn_for)
        for name, warned in _WARNED_AS.items()
    )
    support = parts.table.positives.astype(count_type(found)) if average is None else None
    return precision, recall, fbeta, support


_COLUMNS = {"precision": "precision", "recall": "recall", "f1-score": "f1"}

Row = tuple[str, dict[str, float], Any]


def classification_report(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: ArrayLike = None,
    target_names: Sequence[str] | None = None,
    sample_weight: ArrayLike = None,
    digits: int = 2,
    output_dict: bool = False,
    zero_division: ZeroDivision = "warn",
) -> Any:
    """A row for each label and for each average, as text or as a dict."""
    found = count_confusion(y_true, y_pred, sample_weight)
    chosen = given_labels(labels, found.classes)
    if target_names is not None and len(target_names) != len(chosen):
        message = _(
            "There are {labels} labels and {names} target_names. Give one name for each, in this "
            "order: {order}."
        )
        message = message.format(labels=len(chosen), names=len(target_names), order=listed(chosen))
        if labels is None:
            raise InputError(message, "bad_value", "target_names")
        warn(message)

    def scores(parts: AverageTerms) -> dict[str, Any]:
        return {key: parts.score(name, zero_division) for key, name in _COLUMNS.items()}

    by_label = split_for_average(found, chosen, None, None)
    each, cases = scores(by_label), by_label.table.positives.astype(count_type(found))
    names = map(str, np.asarray(chosen).tolist() if target_names is None else target_names)
    classes: list[Row] = [
        (name, {key: float(values[at]) for key, values in each.items()}, cases[at])
        for at, name in zip(range(len(chosen)), names, strict=False)
    ]
    titles = {average: f"{average} avg" for average in ("micro", "macro", "weighted")}
    if isinstance(found, MultilabelConfusion):
        titles["samples"] = "samples avg"
    elif set(chosen) >= set(found.classes):
        # Over every class, the micro average of each column is the accuracy.
        titles["micro"] = "accuracy"
    averages: list[Row] = [
        (title, scores(split_for_average(found, chosen, None, average)), cases.sum())
        for average, title in titles.items()
    ]
    if not output_dict:
        return _as_text(classes, averages, digits)
    report: dict[str, Any] = {
        name: row | {"support": float(n)} for name, row, n in classes + averages
    }
    if titles["micro"] == "accuracy":
        report["accuracy"] = report["accuracy"]["precision"]
    return report


def _as_text(classes: list[Row], averages: list[Row], digits: int) -> str:
    width = max(digits, *(len(name) for name, _scores, _cases in classes + averages))

    def line(name: str, cells: Sequence[object]) -> str:
        return f"{name:>{width}} " + "".join(f" {cell:>9}" for cell in cells) + "\n"

    def row(name: str, scores: dict[str, float], cases: Any, blank: int = 0) -> str:
        cells = [f"{value:.{digits}f}" for value in scores.values()]
        return line(name, [""] * blank + cells[blank:] + [cases])

    return "\n".join(
        [
            line("", [*_COLUMNS, "support"]),
            "".join(row(*entry) for entry in classes),
            "".join(row(*entry, blank=2 * (entry[0] == "accuracy")) for entry in averages),
        ]
    )
