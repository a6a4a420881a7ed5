"""Losses of predicted probabilities."""

import warnings
from typing import Any

import numpy as np

from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.metrics._inputs import (
    ArrayLike,
    Labels,
    check_choice,
    column,
    implied_positive,
    labels_of,
    same_length,
    weights_for,
)
from fourfold.model.confusion import Array
from fourfold.text import quoted


def _probabilities(y_proba: ArrayLike, truth: Array) -> Array:
    """One column, or one for each label in order."""
    values = np.asarray(y_proba)
    values = values if values.dtype.kind == "f" else values.astype(np.float64)
    if values.ndim != 2 or values.shape[1] != 2:
        values = column(values, "y_proba")
    same_length(truth, values)
    if not (values.min() >= 0 and values.max() <= 1):
        raise InputError(
            _("y_proba must hold probabilities, from 0 to 1."), "bad_number", "y_proba"
        )
    if values.ndim == 2 and not np.allclose(
        values.sum(axis=1), 1, np.finfo(values.dtype).eps ** 0.5
    ):
        warnings.warn(_("The rows of y_proba do not add up to 1."), stacklevel=3)
    return values


def _has_second_label(found: Labels, labels: ArrayLike) -> Array:
    given = None if labels is None else column(labels, "labels")
    classes = found.classes if given is None else labels_of(given).classes
    if len(classes) < 2 or not set(found.classes) <= set(classes):
        raise InputError(
            _(
                "Two classes are needed. Give both in labels, sorted: y_proba, or its second "
                "column, is the probability of the label that sorts last. To choose the positive "
                "yourself, pass y_true as booleans with labels=[False, True]."
            ),
            "ambiguous_labels",
            "labels",
        )
    if given is not None and given.tolist() != classes:
        message = _(
            "The order of labels is ignored: y_proba, or its second column, is taken as the "
            "probability of {last}, which sorts last. If it is that of {first}, pass 1 - y_proba. "
            "Give labels={labels}."
        )
        first, last = map(quoted, classes)
        warnings.warn(message.format(first=first, last=last, labels=classes), stacklevel=3)
    return found.equal_to(classes[1])


def brier_score_loss(
    y_true: ArrayLike,
    y_proba: ArrayLike,
    *,
    sample_weight: ArrayLike = None,
    pos_label: Any = None,
    labels: ArrayLike = None,
    scale_by_half: bool | str = "auto",
) -> float:
    """The mean squared error of the probability; twice that if not `scale_by_half`."""
    check_choice("scale_by_half", scale_by_half, ("auto", True, False))
    truth = column(y_true, "y_true")
    found, probabilities = labels_of(truth), _probabilities(y_proba, truth).astype(np.float64)
    if probabilities.ndim == 2:
        second = _has_second_label(found, labels)
        errors = ((probabilities[:, 0] - ~second) ** 2 + (probabilities[:, 1] - second) ** 2) / 2
    else:
        if pos_label is None:
            last = found.classes[-1]
            known = isinstance(last, str) or found.classes in ([0], [-1])
            pos_label = implied_positive(found.classes) if known else last
        errors = (probabilities - found.equal_to(pos_label)) ** 2
    mean = float(np.average(errors, weights=weights_for(truth, sample_weight)))
    return mean if scale_by_half else 2 * mean


def log_loss(
    y_true: ArrayLike,
    y_proba: ArrayLike,
    *,
    normalize: bool = True,
    sample_weight: ArrayLike = None,
    labels: ArrayLike = None,
) -> float:
    """The mean, or sum, of -ln(probability given to the true label), clipped to stay finite.

    `y_proba` is the probability of the label that sorts last, whatever the order of `labels`.
    """
    truth = column(y_true, "y_true")
    second, values = _has_second_label(labels_of(truth), labels), _probabilities(y_proba, truth)
    of_first, of_second = values.T if values.ndim == 2 else (1 - values, values)
    margin = np.finfo(values.dtype).eps
    given = np.where(second, of_second, of_first).clip(margin, 1 - margin)
    weights = weights_for(truth, sample_weight)
    mean, mass = np.average(-np.log(given, dtype=np.float64), weights=weights, returned=True)
    return float(mean if normalize else mean * mass)
