"""The total of the cases for each pair of a true and a predicted label."""

from typing import Any, NamedTuple

import numpy as np

from fourfold.core.confusion import Array, Counts, Table
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.metrics._indicators import Indicators, as_target, remainder
from fourfold.metrics._inputs import ArrayLike, same_length, weights_for
from fourfold.metrics._labels import given_labels, in_order, labels_of, positions
from fourfold.metrics._pairs import count_pairs
from fourfold.stats.counting import count_zeros_and_ones
from fourfold.stats.threads import BLOCK
from fourfold.text import listed

_ROWS, _COLUMNS = np.array([0, 0, 1, 1]), np.array([0, 1, 0, 1])


class Confusion(NamedTuple):
    """The labels in order, and cells of their matrix: a row, a column and an amount for each.

    A cell may come more than once or not at all, so that many classes take no square of memory.
    """

    classes: list[Any]
    rows: Array
    columns: Array
    amounts: Array
    weighted: bool
    # Those of the classes that the truth has, even at a weight of 0.
    true_classes: list[Any]

    def matrix(self, labels: list[Any]) -> Array:
        if labels == self.classes:
            size = len(labels)
            return _sums(self.rows * size + self.columns, self.amounts, size**2).reshape(size, size)
        distinct = list(dict.fromkeys(labels))
        place, size = positions(self.classes, distinct), len(distinct) + 1
        totals = _sums(place[self.rows] * size + place[self.columns], self.amounts, size**2)
        order = positions(labels, distinct)
        return totals.reshape(size, size)[order[:, None], order]

    def table(self, positive: Any) -> Table:
        """Of that label against the rest."""
        at = self.classes.index(positive) if positive in self.classes else -1
        sums = [0.0] * 4
        # This is for few cells, where Python is quicker than the calls to NumPy.
        for row, column, amount in zip(
            self.rows.tolist(), self.columns.tolist(), self.amounts.tolist(), strict=True
        ):
            sums[2 * (column != at) + (row != at)] += amount
        return Table(*map(np.float64, sums))

    def tables(self, labels: ArrayLike) -> Table:
        """The same for each label, as arrays."""
        chosen = given_labels(labels, self.classes)
        if chosen and len(self.classes) <= 2:
            return Table(*np.array([self.table(label) for label in chosen]).T)
        wanted = positions(chosen, self.classes)
        tp, fp, fn = self._margins(self.amounts)
        counted = self.amounts > 0
        any_left = sum(self._margins(counted)) < np.count_nonzero(counted)
        tn = remainder(self.amounts.sum(), tp + fp + fn, any_left)
        return Table(tp[wanted], fp[wanted], fn[wanted], tn[wanted])

    def right_and_wrong(self) -> tuple[float, float]:
        right, wrong = np.bincount(self.rows != self.columns, self.amounts, 2).tolist()
        return right, wrong

    def chosen(self, labels: ArrayLike) -> list[Any]:
        """The labels to keep, of which the truth must have one."""
        chosen = given_labels(labels, self.classes)
        if set(chosen).isdisjoint(self.true_classes):
            raise InputError(
                _("None of the labels {labels} is in y_true."),
                "unknown_label",
                "labels",
                labels=listed(chosen) or "[]",
            )
        return chosen

    def _margins(self, amounts: Array) -> tuple[Array, Array, Array]:
        """tp, fp and fn, with a last entry for any label that no case has."""
        size, right = len(self.classes) + 1, self.rows == self.columns
        errors = amounts * ~right
        return (
            np.bincount(self.rows, amounts * right, size),
            np.bincount(self.columns, errors, size),
            np.bincount(self.rows, errors, size),
        )


Tally = Confusion | Indicators


def tally(y_true: ArrayLike, y_pred: ArrayLike, sample_weight: ArrayLike) -> Tally:
    truth, pred = as_target(y_true, "y_true"), as_target(y_pred, "y_pred")
    if truth.ndim == 2 or pred.ndim == 2:
        return Indicators.of(truth, pred, sample_weight)
    same_length(truth, pred)
    if (weights := weights_for(truth, sample_weight)) is not None:
        return confusion_of(truth, pred, weights, weighted=True)
    # A glance at the start of long arrays saves a pass that would come to nothing.
    may_be_binary = len(truth) <= BLOCK or count_zeros_and_ones(truth[:64], pred[:64]) is not None
    if may_be_binary and (counts := count_zeros_and_ones(truth, pred)) is not None:
        return _of_zeros_and_ones(counts, truth, pred)
    return confusion_of(*(count_pairs(truth, pred) or (truth, pred, None)), weighted=False)


def confusion(y_true: ArrayLike, y_pred: ArrayLike, sample_weight: ArrayLike) -> Confusion:
    """For what has a meaning only if each case has one label."""
    found = tally(y_true, y_pred, sample_weight)
    if isinstance(found, Indicators):
        raise InputError(
            _(
                "This metric needs one label for each case, not a matrix. If each row has a single "
                "1, pass argmax(axis=1); otherwise see multilabel_confusion_matrix."
            ),
            "bad_column",
        )
    return found


def _of_zeros_and_ones(counts: Counts, truth: Array, pred: Array) -> Confusion:
    negatives, positives = counts.tn + counts.fp, counts.tp + counts.fn
    # Each label is spelled as in the truth, if it is there.
    no = (truth if negatives else pred).dtype.type(0).item()
    yes = (truth if positives else pred).dtype.type(1).item()
    in_truth = [no] * bool(negatives) + [yes] * bool(positives)
    if len(truth) in (counts.tp, counts.tn):
        only = _ROWS[:1]
        return Confusion(in_truth, only, only, np.array([float(len(truth))]), False, in_truth)
    amounts = np.array([counts.tn, counts.fp, counts.fn, counts.tp], np.float64)
    return Confusion([no, yes], _ROWS, _COLUMNS, amounts, False, in_truth)


def confusion_of(truth: Array, pred: Array, amounts: Array | None, *, weighted: bool) -> Confusion:
    true, predicted = labels_of(truth), labels_of(pred)
    same = true.classes == predicted.classes
    classes = true.classes if same else in_order([*true.classes, *predicted.classes])
    width = len(predicted.classes)
    size = len(true.classes) * width
    if size > max(len(truth), 4):
        amounts = np.ones(len(truth)) if amounts is None else amounts
        rows, columns = true.codes, predicted.codes
    else:
        # Booleans stay a byte each, if that is enough.
        cells = true.codes * (np.uint8(width) if width <= 2 else width) + predicted.codes
        amounts = _sums(cells, amounts, size)
        rows, columns = np.divmod(np.arange(size), width)
    if not same:
        rows = positions(true.classes, classes).take(rows)
        columns = positions(predicted.classes, classes).take(columns)
    return Confusion(classes, rows, columns, amounts, weighted, true.classes)


def _sums(cells: Array, amounts: Array | None, size: int) -> Array:
    """As floats; but Python's integers stay so, and exact."""
    if amounts is None or amounts.dtype != object:
        return np.bincount(cells, amounts, size).astype(np.float64, copy=False)
    totals = np.zeros(size, object)
    np.add.at(totals, cells, amounts)
    return totals
