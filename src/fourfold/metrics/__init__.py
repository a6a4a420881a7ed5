"""scikit-learn's metric functions, for two classes: `from fourfold import metrics`.

They have the signatures, label rules and values of scikit-learn 1.9. docs/scikit-learn.md lists
the few differences.
"""

from typing import TYPE_CHECKING

from fourfold.metrics._agreement import (
    accuracy_score,
    balanced_accuracy_score,
    class_likelihood_ratios,
    cohen_kappa_score,
    confusion_matrix,
    matthews_corrcoef,
)
from fourfold.metrics._by_class import (
    f1_score,
    fbeta_score,
    npv_score,
    precision_recall_fscore_support,
    precision_score,
    recall_score,
    specificity_score,
)
from fourfold.metrics._probabilities import brier_score_loss, log_loss
from fourfold.metrics._ranking import (
    average_precision_score,
    precision_recall_curve,
    roc_auc_score,
    roc_curve,
)
from fourfold.metrics._report import classification_report

__all__ = [
    "accuracy_score",
    "average_precision_score",
    "balanced_accuracy_score",
    "brier_score_loss",
    "class_likelihood_ratios",
    "classification_report",
    "cohen_kappa_score",
    "confusion_matrix",
    "f1_score",
    "fbeta_score",
    "log_loss",
    "matthews_corrcoef",
    "npv_score",
    "precision_recall_curve",
    "precision_recall_fscore_support",
    "precision_score",
    "recall_score",
    "roc_auc_score",
    "roc_curve",
    "specificity_score",
]

if not TYPE_CHECKING:  # a type checker would take it to mean that every name exists

    def __getattr__(name: str) -> object:
        raise AttributeError(
            f"fourfold.metrics has no {name!r}. It covers scikit-learn's main functions for two "
            "classes; import any other from sklearn.metrics."
        )
