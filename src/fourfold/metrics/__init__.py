"""scikit-learn's classification metrics: `from fourfold import metrics`.

They have the signatures, label rules and values of scikit-learn 1.9, for two classes, many, or
several labels a case. Any other name comes from scikit-learn, if it is installed.
docs/scikit-learn.md lists the few differences.
"""

from typing import Any

from fourfold.metrics._accuracy import (
    accuracy_score,
    balanced_accuracy_score,
    class_likelihood_ratios,
    cohen_kappa_score,
    hamming_loss,
    matthews_corrcoef,
    top_k_accuracy_score,
    zero_one_loss,
)
from fourfold.metrics._confusion import confusion_matrix, multilabel_confusion_matrix
from fourfold.metrics._forwarding import from_scikit_learn as _from_scikit_learn
from fourfold.metrics._precision_recall import (
    classification_report,
    f1_score,
    fbeta_score,
    jaccard_score,
    npv_score,
    precision_recall_fscore_support,
    precision_score,
    recall_score,
    specificity_score,
)
from fourfold.metrics._probabilities import brier_score_loss, log_loss
from fourfold.metrics._ranking import (
    auc,
    average_precision_score,
    det_curve,
    precision_recall_curve,
    roc_auc_score,
    roc_curve,
)

__all__ = [
    "accuracy_score",
    "auc",
    "average_precision_score",
    "balanced_accuracy_score",
    "brier_score_loss",
    "class_likelihood_ratios",
    "classification_report",
    "cohen_kappa_score",
    "confusion_matrix",
    "det_curve",
    "f1_score",
    "fbeta_score",
    "hamming_loss",
    "jaccard_score",
    "log_loss",
    "matthews_corrcoef",
    "multilabel_confusion_matrix",
    "npv_score",
    "precision_recall_curve",
    "precision_recall_fscore_support",
    "precision_score",
    "recall_score",
    "roc_auc_score",
    "roc_curve",
    "specificity_score",
    "top_k_accuracy_score",
    "zero_one_loss",
]


def __getattr__(name: str) -> Any:
    return _from_scikit_learn(name, __all__)
