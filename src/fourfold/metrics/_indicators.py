"""Cases that may have several labels: matrices with a row for each case and a column a label."""

from typing import Any, NamedTuple

import numpy as np

from fourfold.core.confusion import Array, Table, Values
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.metrics._inputs import (
    ArrayLike,
    as_array,
    is_sparse,
    no_cases,
    same_shape,
    weights_for,
)
from fourfold.metrics._labels import given_labels, in_order
from fourfold.text import listed

# Of booleans, dense or sparse: the operators used here mean the same for both.
Matrix = Any


class Indicators(NamedTuple):
    truth: Matrix
    pred: Matrix
    weights: Array | None

    @classmethod
    def of(cls, truth: Matrix, pred: Matrix, sample_weight: ArrayLike) -> "Indicators":
        same_shape(truth, pred, "y_pred")
        truth, pred = indicators(truth, "y_true"), indicators(pred, "y_pred")
        if is_sparse(truth) or is_sparse(pred):
            from scipy.sparse import csr_array

            truth, pred = csr_array(truth), csr_array(pred)
        return cls(truth, pred, weights_for(truth, sample_weight))

    @property
    def classes(self) -> list[Any]:
        return list(range(self.truth.shape[1]))

    @property
    def weighted(self) -> bool:
        return self.weights is not None

    def tables(self, labels: ArrayLike) -> Table:
        """Of each label, over the cases."""
        cells = self._cells(labels)
        counts = [cell.sum(axis=0) for cell in cells]
        neither = self.truth.shape[0] - sum(counts)
        if self.weights is None:
            return Table.of(counts[0], counts[1], counts[2], neither)
        tp, fp, fn = (self.weights @ cell for cell in cells)
        counted = (self.weights > 0).astype(np.float64)
        any_left = sum(counted @ cell for cell in cells) < counted.sum()
        return Table.of(tp, fp, fn, remainder(self.weights.sum(), tp + fp + fn, any_left))

    def tables_by_case(self, labels: ArrayLike) -> Table:
        """Of each case, over the labels, and without its weight."""
        cells = self._cells(labels)
        tp, fp, fn = (cell.sum(axis=1) for cell in cells)
        return Table.of(tp, fp, fn, cells[0].shape[1] - tp - fp - fn)

    def right_and_wrong(self) -> tuple[float, float]:
        """A case is right only if all its labels are."""
        wrong = (self.truth != self.pred).sum(axis=1) > 0
        right, others = np.bincount(wrong, self.weights, 2).tolist()
        return float(right), float(others)

    def _cells(self, labels: ArrayLike) -> tuple[Matrix, Matrix, Matrix]:
        truth, pred, classes = self.truth, self.pred, self.classes
        if (chosen := given_labels(labels, classes)) != classes:
            if unknown := set(chosen) - set(classes):
                raise InputError(
                    _("With a matrix, labels are column numbers from 0 to {last}, not {labels}."),
                    "unknown_label",
                    "labels",
                    last=classes[-1],
                    labels=listed(sorted(unknown)),
                )
            truth, pred = (matrix[:, np.array(chosen, np.intp)] for matrix in (truth, pred))
        return truth * pred, pred > truth, truth > pred


def remainder(whole: Values, part: Values, any_left: Values) -> Array:
    """Exactly 0 where no case is left, which a difference of rounded sums may not be."""
    return np.where(any_left, np.maximum(whole - part, 0), 0)


def as_target(values: ArrayLike, name: str) -> Matrix:
    """As `as_array`, but a sparse matrix stays sparse: a dense one might not fit in memory."""
    if type(values) is np.ndarray or not is_sparse(values) or values.shape[1:] in ((), (1,)):
        return as_array(values, name)
    if 0 in values.shape:
        raise no_cases(name)
    return values


def indicators(matrix: Matrix, name: str) -> Matrix:
    """True for 1, and false for 0 or else for -1."""
    if not is_sparse(matrix):
        return _ones(matrix, name, absent=(0, -1))
    from scipy.sparse import csr_array

    matrix = csr_array(matrix, copy=True)
    matrix.sum_duplicates()
    matrix.data = _ones(matrix.data, name, absent=(0,))
    matrix.eliminate_zeros()
    return matrix


def _ones(values: Array, name: str, absent: tuple[int, ...]) -> Array:
    if values.dtype == bool:
        return values
    if values.dtype == object:
        in_order(values.ravel().tolist())  # which names missing values
    ones = np.asarray(values == 1)
    if any((ones | (values == mark)).all() for mark in absent):
        return ones
    raise InputError(
        _(
            "{name} has several columns, so each must say with 0 or 1 whether a case has one "
            "label. Apply a threshold to scores, and evaluate separate outputs one at a time."
        ),
        "bad_column",
        name=name,
    )
