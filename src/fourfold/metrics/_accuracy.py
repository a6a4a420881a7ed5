"""How often the answer is right, or wrong."""

from numbers import Integral

import numpy as np

from fourfold.core.confusion import Array
from fourfold.i18n import _
from fourfold.metrics._indicators import Indicators
from fourfold.metrics._inputs import ArrayLike, bad_value, column, warn, weights_for
from fourfold.metrics._labels import given_labels, labels_of
from fourfold.metrics._scores import class_of_each_case, finite_scores, one_score
from fourfold.metrics._tally import tally


def accuracy_score(
    y_true: ArrayLike, y_pred: ArrayLike, *, normalize: bool = True, sample_weight: ArrayLike = None
) -> float:
    """The share of answers that are right, or their number. Of several labels, all must be."""
    right, wrong = tally(y_true, y_pred, sample_weight).right_and_wrong()
    return right / (right + wrong) if normalize else right


def zero_one_loss(
    y_true: ArrayLike, y_pred: ArrayLike, *, normalize: bool = True, sample_weight: ArrayLike = None
) -> float:
    """The share of answers that are wrong, or their number. Of several labels, one is enough."""
    right, wrong = tally(y_true, y_pred, sample_weight).right_and_wrong()
    return wrong / (right + wrong) if normalize else wrong


def hamming_loss(y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: ArrayLike = None) -> float:
    """The share of labels that are wrong. In a matrix, each cell counts."""
    found = tally(y_true, y_pred, sample_weight)
    if isinstance(found, Indicators):
        tables = found.tables(None)
        return float((tables.fp + tables.fn).sum() / tables.total.sum())
    right, wrong = found.right_and_wrong()
    return wrong / (right + wrong)


def top_k_accuracy_score(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    k: int = 2,
    normalize: bool = True,
    sample_weight: ArrayLike = None,
    labels: ArrayLike = None,
) -> float:
    """The share, or number, of cases whose class is among the `k` that score highest.

    Of classes that tie, the one that sorts last comes first. With two classes, `y_score` is the
    score of the last, which it predicts above 0.5; or above 0, unless all scores are from 0 to 1.
    """
    if not isinstance(k, Integral) or k < 1:
        raise bad_value("k", k, _("a whole number, 1 or more"))
    truth = column(y_true, "y_true")
    found, scores = labels_of(truth), finite_scores(truth, y_score)
    if len(given_labels(labels, found.classes)) <= 2 and scores.shape[1:] == (2,):
        one_score(scores)
    classes = 2 if scores.ndim == 1 else scores.shape[1]
    ahead = _classes_ahead(class_of_each_case(found, labels, classes), scores)
    if k >= classes:
        message = _("With k={k} and {classes} classes, every answer counts as right. Lower k.")
        warn(message.format(k=k, classes=classes), undefined=True)
    right, wrong = np.bincount(ahead >= k, weights_for(truth, sample_weight), 2)
    return float(right / (right + wrong) if normalize else right)


def _classes_ahead(true: Array, scores: Array) -> Array:
    """For each case, how many come before its own."""
    if scores.ndim == 1:
        threshold = 0.5 if scores.min() >= 0 and scores.max() <= 1 else 0
        return np.asarray((scores > threshold) != true)
    own = np.take_along_axis(scores, true[:, None], axis=1)
    later = np.arange(scores.shape[1]) > true[:, None]
    return np.asarray(((scores > own) | ((scores == own) & later)).sum(axis=1))
