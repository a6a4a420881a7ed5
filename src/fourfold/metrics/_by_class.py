"""Metrics of one label against the rest."""

from collections.abc import Collection
from typing import Any, Protocol

from fourfold.metrics._averages import ZeroDivision, parts_of
from fourfold.metrics._inputs import ArrayLike
from fourfold.metrics._matrices import count_type
from fourfold.metrics._tally import tally

_WARNED_AS = {"precision": "precision", "recall": "recall", "fbeta": "f-score"}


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
        parts = parts_of(tally(y_true, y_pred, sample_weight), labels, pos_label, average)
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


recall_score = _function("recall", "The share of positives that are found: tp / (tp + fn).")
precision_score = _function("precision", "The share of alerts that are right: tp / (tp + fp).")
f1_score = _function("f1", "The harmonic mean of recall and precision.")
jaccard_score = _function("jaccard", "The overlap of positives and alerts: tp / (tp + fp + fn).")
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
    parts = parts_of(tally(y_true, y_pred, sample_weight), labels, pos_label, average)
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
    found = tally(y_true, y_pred, sample_weight)
    parts = parts_of(found, labels, pos_label, average)
    precision, recall, fbeta = (
        parts.score(name, zero_division, beta, warned in warn_for)
        for name, warned in _WARNED_AS.items()
    )
    support = parts.table.positives.astype(count_type(found)) if average is None else None
    return precision, recall, fbeta, support
