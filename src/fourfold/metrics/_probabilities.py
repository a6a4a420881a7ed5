"""Losses of predicted probabilities."""

from typing import Any

import numpy as np

from fourfold.core.confusion import Array
from fourfold.errors import InputError
from fourfold.i18n import N_, _
from fourfold.metrics._confusion import indicators
from fourfold.metrics._inputs import (
    ArrayLike,
    as_array,
    as_numbers,
    check_choice,
    check_same_length,
    check_same_shape,
    warn,
    weights_for,
)
from fourfold.metrics._labels import (
    EncodedLabels,
    check_two_classes,
    column_labels,
    encode_labels,
    given_labels,
    implied_positive,
)
from fourfold.text import listed, quoted


def _probabilities(y_proba: ArrayLike, truth: Array) -> Array:
    """The checked probabilities: one column, or one for each label in order."""
    values = as_numbers(y_proba, "y_proba")
    values = values if values.dtype.kind == "f" else values.astype(np.float64)
    check_same_length(truth, values)
    if not (values.min() >= 0 and values.max() <= 1):
        raise InputError(
            _("y_proba must hold probabilities, from 0 to 1."), "bad_number", "y_proba"
        )
    if values.ndim == 2 and not np.allclose(
        values.sum(axis=1), 1, np.finfo(values.dtype).eps ** 0.5
    ):
        warn(_("The rows of y_proba do not add up to 1."))
    return values


def _classes(found: EncodedLabels, labels: ArrayLike, values: Array) -> list[Any]:
    """The classes that the probabilities are for. A single column is for the second of two."""
    given, columns = given_labels(labels, found.classes), values.shape[1:] or (2,)
    if columns == (2,) and len(set(given)) < 2:
        raise InputError(
            _(
                "Two classes are needed. Give both in labels, sorted: y_proba, or its second "
                "column, is the probability of the label that sorts last. To choose the positive "
                "yourself, pass y_true as booleans with labels=[False, True]."
            ),
            "ambiguous_labels",
            "labels",
        )
    classes = column_labels(found, labels, columns[0], "y_proba")
    if given != classes and len(classes) == 2:
        message = _(
            "The order of labels is ignored: y_proba, or its second column, is taken as the "
            "probability of {last}, which sorts last. If it is that of {first}, pass 1 - y_proba. "
            "Give labels={labels}."
        )
        first, last = map(quoted, classes)
        warn(message.format(first=first, last=last, labels=classes))
    elif given != classes:
        message = _(
            "The order of labels is ignored: the columns of y_proba are taken to be for {labels}. "
            "Put both in that order."
        )
        warn(message.format(labels=listed(classes)))
    return classes


def _outcomes(truth: Array, labels: ArrayLike, values: Array) -> Array:
    """For each of a matrix of probabilities, whether the case has the label of its column."""
    if truth.ndim == 1:
        found = encode_labels(truth)
        return np.column_stack([found.equal_to(each) for each in _classes(found, labels, values)])
    check_same_shape(truth, values, "y_proba")
    if labels is not None:
        numbers = list(range(truth.shape[1]))
        check_choice("labels", given_labels(labels, numbers), (None, numbers))
    return np.asarray(indicators(truth, "y_true"))


def brier_score_loss(
    y_true: ArrayLike,
    y_proba: ArrayLike,
    *,
    sample_weight: ArrayLike = None,
    pos_label: Any = None,
    labels: ArrayLike = None,
    scale_by_half: bool | str = "auto",
) -> float:
    """The mean squared error of the probabilities, summed over the classes.

    By default it is halved for two classes, which makes it that of the positive's alone.
    """
    check_choice("scale_by_half", scale_by_half, ("auto", True, False))
    truth = as_array(y_true, "y_true")
    values = _probabilities(y_proba, truth).astype(np.float64, copy=False)
    if values.ndim == 2 or truth.ndim == 2:
        errors = values - _outcomes(truth, labels, values)
        halves = np.einsum("ij,ij->i", errors, errors) / 2
    else:
        halves = (values - _is_positive(encode_labels(truth), pos_label)) ** 2
    mean = float(np.average(halves, weights=weights_for(truth, sample_weight)))
    halved = values.shape[1:] in ((), (2,)) if scale_by_half == "auto" else scale_by_half
    return mean if halved else 2 * mean


def _is_positive(found: EncodedLabels, pos_label: Any) -> Array:
    check_two_classes(found.classes, N_("Give y_proba a column for each, in that order."))
    if pos_label is None:
        last = found.classes[-1]
        known = isinstance(last, str) or found.classes in ([0], [-1])
        pos_label = implied_positive(found.classes) if known else last
    return found.equal_to(pos_label)


def log_loss(
    y_true: ArrayLike,
    y_proba: ArrayLike,
    *,
    normalize: bool = True,
    sample_weight: ArrayLike = None,
    labels: ArrayLike = None,
) -> float:
    """The mean, or sum, of -ln(probability given to the true label), clipped to stay finite.

    The columns of `y_proba` are for the labels in sorted order, whatever the order of `labels`.
    A single one is the probability of the label that sorts last.
    """
    truth = as_array(y_true, "y_true")
    values = _probabilities(y_proba, truth)
    if truth.ndim == 2:
        values = values if values.ndim == 2 else np.column_stack([1 - values, values])
        losses = _negative_log(values).sum(axis=1, where=_outcomes(truth, labels, values))
    else:
        found = encode_labels(truth)
        classes = _classes(found, labels, values)
        if len(classes) == 2:
            of_first, of_second = values.T if values.ndim == 2 else (1 - values, values)
            losses = _negative_log(np.where(found.equal_to(classes[1]), of_second, of_first))
        else:
            losses = _negative_log(values[np.arange(len(values)), found.among(classes)])
    mean, mass = np.average(losses, weights=weights_for(truth, sample_weight), returned=True)
    return float(mean if normalize else mean * mass)


def _negative_log(probabilities: Array) -> Array:
    margin = np.finfo(probabilities.dtype).eps
    losses: Array = probabilities.clip(margin, 1 - margin).astype(np.float64, copy=False)
    # In place, since these may be long.
    np.negative(np.log(losses, out=losses), out=losses)
    return losses
