"""Metrics of one label against the rest, and their averages over the labels."""

import math
from collections.abc import Collection
from typing import Any, Protocol

import numpy as np

from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.metrics._inputs import (
    ArrayLike,
    Confusion,
    check_choice,
    check_positive,
    confusion,
    warn_undefined,
)
from fourfold.model.confusion import Array, Table
from fourfold.model.metric import Parameters
from fourfold.stats.registry import COUNT_METRICS

ZeroDivision = str | float

_AVERAGES = ("binary", "micro", "macro", "weighted", None)
_WARNED_AS = {"precision": "precision", "recall": "recall", "fbeta": "f-score"}


def tables_for(
    found: Confusion, labels: ArrayLike, pos_label: Any, average: str | None
) -> list[Table]:
    check_choice("average", average, _AVERAGES)
    if average == "binary":
        check_positive(pos_label, found.classes)
        return [found.table(pos_label)]
    wanted = found.classes if labels is None else np.asarray(labels).tolist()
    tables = [found.table(label) for label in wanted]
    return [Table(*np.sum(tables, axis=0))] if average == "micro" else tables


def averaged(
    name: str,
    tables: list[Table],
    average: str | None,
    zero_division: ZeroDivision,
    beta: float = 1.0,
    warn: bool = True,
) -> Any:
    """A float, or with no average an array that has one for each label."""
    if zero_division == zero_division:  # NaN is allowed too
        check_choice("zero_division", zero_division, ("warn", 0, 1))
    if not beta >= 0:
        raise InputError(_("beta must be 0 or more."), "bad_value", "beta")
    metric = COUNT_METRICS["recall" if name == "fbeta" and math.isinf(beta) else name]
    with np.errstate(all="ignore"):
        values = [float(metric.formula(table, Parameters(beta))) for table in tables]
    if any(map(math.isnan, values)):
        if zero_division == "warn" and warn:
            warn_undefined(name, 0.0)
        instead = 0.0 if zero_division == "warn" else float(zero_division)
        values = [instead if math.isnan(value) else value for value in values]
    if average is None:
        return np.array(values)
    if len(values) == 1:
        return values[0]
    known = [(v, t.positives) for v, t in zip(values, tables, strict=True) if not math.isnan(v)]
    if not known:
        return math.nan
    values, weights = map(list, zip(*known, strict=True))
    return float(
        np.average(values, weights=weights if average == "weighted" and any(weights) else None)
    )


def support(found: Confusion, tables: list[Table]) -> Array:
    # scikit-learn's is a float when no prediction is right, and its report prints it as one.
    any_right = any(found.cells.get((label, label)) for label in found.classes)
    whole = any_right and not found.weighted
    return np.array([table.positives for table in tables], np.int64 if whole else np.float64)


def _function(name: str, summary: str) -> "_Score":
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
        tables = tables_for(confusion(y_true, y_pred, sample_weight), labels, pos_label, average)
        return averaged(name, tables, average, zero_division)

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


recall_score = _function("recall", "The share of positives that are found: tp / (tp + fn).")
precision_score = _function("precision", "The share of alerts that are right: tp / (tp + fp).")
f1_score = _function("f1", "The harmonic mean of recall and precision.")
specificity_score = _function("specificity", "The share of negatives cleared: tn / (tn + fp).")
npv_score = _function("npv", "The share of all-clears that are right: tn / (tn + fn).")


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
    tables = tables_for(confusion(y_true, y_pred, sample_weight), labels, pos_label, average)
    return averaged("fbeta", tables, average, zero_division, beta)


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
    found = confusion(y_true, y_pred, sample_weight)
    tables = tables_for(found, labels, pos_label, average)
    precision, recall, fbeta = (
        averaged(name, tables, average, zero_division, beta, warned in warn_for)
        for name, warned in _WARNED_AS.items()
    )
    return precision, recall, fbeta, support(found, tables) if average is None else None
