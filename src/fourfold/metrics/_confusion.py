"""Counting true against predicted labels, one or several to a case; the confusion matrices."""

from typing import Any, NamedTuple

import numpy as np

from fourfold.core.confusion import Array, Counts, Table, Values
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.metrics._inputs import (
    ArrayLike,
    as_array,
    check_choice,
    check_same_length,
    check_same_shape,
    column,
    is_sparse,
    no_cases,
    warn,
    weights_for,
)
from fourfold.metrics._labels import encode_labels, given_labels, positions, sort_labels
from fourfold.stats.counting import count_zeros_and_ones
from fourfold.stats.threads import BLOCK, by_blocks
from fourfold.text import listed, quoted

# Of booleans, dense or sparse: the operators used here mean the same for both.
Matrix = Any


class MultilabelConfusion(NamedTuple):
    truth: Matrix
    pred: Matrix
    weights: Array | None

    @classmethod
    def of(cls, truth: Matrix, pred: Matrix, sample_weight: ArrayLike) -> "MultilabelConfusion":
        check_same_shape(truth, pred, "y_pred")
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
        """The 2×2 table of each label, over the cases."""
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
        """The unweighted 2×2 table of each case, over the labels."""
        cells = self._cells(labels)
        tp, fp, fn = (cell.sum(axis=1) for cell in cells)
        return Table.of(tp, fp, fn, cells[0].shape[1] - tp - fp - fn)

    def right_and_wrong(self) -> tuple[float, float]:
        """The totals of right and wrong cases. A case is right only if all its labels are."""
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
    """`whole - part`, but exactly 0 where no case is left, whatever the rounding of the sums."""
    return np.where(any_left, np.maximum(whole - part, 0), 0)


def as_target(values: ArrayLike, name: str) -> Matrix:
    """As `as_array`, but a sparse matrix stays sparse: a dense one might not fit in memory."""
    if type(values) is np.ndarray or not is_sparse(values) or values.shape[1:] in ((), (1,)):
        return as_array(values, name)
    if 0 in values.shape:
        raise no_cases(name)
    return values


def indicators(matrix: Matrix, name: str) -> Matrix:
    """The matrix as booleans: true for 1, and false for 0 or else for -1."""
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
        sort_labels(values.ravel().tolist())  # which names missing values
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


# Below this, finding the labels first costs no more.
_WORTHWHILE = 1 << 11


def count_pairs(truth: Array, pred: Array) -> tuple[Array, Array, Array] | None:
    """Pairs that occur, perhaps more than once, and their counts. None unless labels are close."""

    def count(block: slice) -> tuple[Array, Array, Array] | None:
        true, predicted = truth[block], pred[block]
        top, left = true.min(), predicted.min()
        height, width = int(true.max()) - int(top) + 1, int(predicted.max()) - int(left) + 1
        if height * width > BLOCK:
            return None
        # The narrowest type is the fastest. It may wrap on the way, but the result fits.
        cell = true.astype(np.min_scalar_type(height * width))
        cell -= top.astype(cell.dtype)
        cell *= width
        cell += predicted.astype(cell.dtype)
        cell -= left.astype(cell.dtype)
        counts = np.bincount(cell)
        occurring = np.flatnonzero(counts)
        row, column = np.divmod(occurring, width)
        return row.astype(true.dtype) + top, column.astype(pred.dtype) + left, counts[occurring]

    if len(truth) < _WORTHWHILE or truth.dtype.kind not in "iu" or pred.dtype.kind not in "iu":
        return None
    counted = by_blocks(count, len(truth))
    blocks = [block for block in counted if block is not None]
    if len(blocks) < len(counted):
        return None
    true, predicted, counts = map(np.concatenate, zip(*blocks, strict=True))
    return true, predicted, counts


_ROWS, _COLUMNS = np.array([0, 0, 1, 1]), np.array([0, 1, 0, 1])


class LabelConfusion(NamedTuple):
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
        """The 2×2 table of that label against the rest."""
        at = self.classes.index(positive) if positive in self.classes else -1
        sums = [0.0] * 4
        # This is for few cells, where Python is quicker than the calls to NumPy.
        for true, predicted, amount in zip(
            self.rows.tolist(), self.columns.tolist(), self.amounts.tolist(), strict=True
        ):
            sums[2 * (predicted != at) + (true != at)] += amount
        return Table(*map(np.float64, sums))

    def tables(self, labels: ArrayLike) -> Table:
        """The 2×2 table of each label against the rest, as arrays."""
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


AnyConfusion = LabelConfusion | MultilabelConfusion


def count_confusion(y_true: ArrayLike, y_pred: ArrayLike, sample_weight: ArrayLike) -> AnyConfusion:
    truth, pred = as_target(y_true, "y_true"), as_target(y_pred, "y_pred")
    if truth.ndim == 2 or pred.ndim == 2:
        return MultilabelConfusion.of(truth, pred, sample_weight)
    check_same_length(truth, pred)
    if (weights := weights_for(truth, sample_weight)) is not None:
        return _count_labels(truth, pred, weights, weighted=True)
    # A glance at the start of long arrays saves a pass that would come to nothing.
    may_be_binary = len(truth) <= BLOCK or count_zeros_and_ones(truth[:64], pred[:64]) is not None
    if may_be_binary and (counts := count_zeros_and_ones(truth, pred)) is not None:
        return _of_zeros_and_ones(counts, truth, pred)
    return _count_labels(*(count_pairs(truth, pred) or (truth, pred, None)), weighted=False)


def count_single_label(
    y_true: ArrayLike, y_pred: ArrayLike, sample_weight: ArrayLike
) -> LabelConfusion:
    """The confusion counts, for a metric that needs each case to have one label."""
    found = count_confusion(y_true, y_pred, sample_weight)
    if isinstance(found, MultilabelConfusion):
        raise InputError(
            _(
                "This metric needs one label for each case, not a matrix. If each row has a single "
                "1, pass argmax(axis=1); otherwise see multilabel_confusion_matrix."
            ),
            "bad_column",
        )
    return found


def _of_zeros_and_ones(counts: Counts, truth: Array, pred: Array) -> LabelConfusion:
    negatives, positives = counts.tn + counts.fp, counts.tp + counts.fn
    # Each label is spelled as in the truth, if it is there.
    no = (truth if negatives else pred).dtype.type(0).item()
    yes = (truth if positives else pred).dtype.type(1).item()
    in_truth = [no] * bool(negatives) + [yes] * bool(positives)
    if len(truth) in (counts.tp, counts.tn):
        only = _ROWS[:1]
        return LabelConfusion(in_truth, only, only, np.array([float(len(truth))]), False, in_truth)
    amounts = np.array([counts.tn, counts.fp, counts.fn, counts.tp], np.float64)
    return LabelConfusion([no, yes], _ROWS, _COLUMNS, amounts, False, in_truth)


def _count_labels(
    truth: Array, pred: Array, amounts: Array | None, *, weighted: bool
) -> LabelConfusion:
    true, predicted = encode_labels(truth), encode_labels(pred)
    same = true.classes == predicted.classes
    classes = true.classes if same else sort_labels([*true.classes, *predicted.classes])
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
    return LabelConfusion(classes, rows, columns, amounts, weighted, true.classes)


def _sums(cells: Array, amounts: Array | None, size: int) -> Array:
    """The total of each cell, as floats; but Python's integers stay so, and exact."""
    if amounts is None or amounts.dtype != object:
        return np.bincount(cells, amounts, size).astype(np.float64, copy=False)
    totals = np.zeros(size, object)
    np.add.at(totals, cells, amounts)
    return totals


_AXES = {"true": 1, "pred": 0, "all": None}
_EXACT_AS_FLOAT = 2**53


def confusion_matrix(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: ArrayLike = None,
    sample_weight: ArrayLike = None,
    normalize: str | None = None,
) -> Array:
    """True labels in rows and predicted ones in columns, in order: [[tn, fp], [fn, tp]] for two.

    >>> confusion_matrix([1, 1], [1, 1]).tolist()
    [[0, 0], [0, 2]]
    >>> confusion_matrix(["a", "b", "c"], ["a", "c", "c"]).tolist()
    [[1, 0, 0], [0, 0, 1], [0, 0, 1]]
    """
    check_choice("normalize", normalize, (*_AXES, None))
    found = count_single_label(y_true, y_pred, sample_weight)
    binary = labels is None and set(found.classes) <= {0, 1}
    chosen = [0, 1] if binary else found.chosen(labels)
    if len(chosen) == 1 and labels is None:
        message = _("The only label is {label}, so the matrix is 1×1. List every class in labels.")
        warn(message.format(label=quoted(chosen[0])))
    matrix = found.matrix(chosen)
    if normalize is not None:
        totals = matrix.sum(axis=_AXES[normalize], keepdims=True)
        return np.asarray(matrix / np.where(totals > 0, totals, 1))
    if sample_weight is None:
        return matrix.astype(np.int64)
    if not _are_integers(sample_weight):
        return matrix
    if matrix.max() < _EXACT_AS_FLOAT:
        return matrix.astype(np.int64)
    return _of_huge_integers(y_true, y_pred, sample_weight, chosen)


def _are_integers(sample_weight: ArrayLike) -> bool:
    return np.asarray(sample_weight).dtype.kind in "biu"


def _of_huge_integers(
    y_true: ArrayLike, y_pred: ArrayLike, sample_weight: ArrayLike, labels: list[Any]
) -> Array:
    """The matrix in integers if 64 bits hold it, else in floats, so that no count wraps round."""
    truth, pred = column(y_true, "y_true"), column(y_pred, "y_pred")
    weights = column(sample_weight, "sample_weight").astype(object)
    matrix = _count_labels(truth, pred, weights, weighted=True).matrix(labels)
    return matrix.astype(np.int64 if matrix.max() <= np.iinfo(np.int64).max else np.float64)


def multilabel_confusion_matrix(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    sample_weight: ArrayLike = None,
    labels: ArrayLike = None,
    samplewise: bool = False,
) -> Array:
    """[[tn, fp], [fn, tp]] for each label against the rest; if `samplewise`, for each case."""
    found = count_confusion(y_true, y_pred, sample_weight)
    if samplewise:
        cases = require_multilabel(found, "samplewise", True)
        table = cases.tables_by_case(labels)
        table = table if cases.weights is None else table.scaled(cases.weights)
    else:
        table = found.tables(labels)
    cells = np.column_stack([table.tn, table.fp, table.fn, table.tp]).reshape(-1, 2, 2)
    # As in scikit-learn, only the tables of cases keep the type of their weights.
    whole = samplewise and _are_integers(sample_weight) and cells.max() < _EXACT_AS_FLOAT
    return cells.astype(np.int64 if whole else count_type(found))


def require_multilabel(found: AnyConfusion, keyword: str, value: object) -> MultilabelConfusion:
    if not isinstance(found, MultilabelConfusion):
        raise InputError(
            _(
                "{keyword}={value} is for cases that have several labels. Pass matrices of 0 and 1 "
                "with a column for each label, or change {keyword}."
            ),
            "bad_value",
            keyword,
            keyword=keyword,
            value=repr(value),
        )
    return found


def count_type(found: AnyConfusion) -> type:
    # scikit-learn's is a float when no prediction is right, and its report prints it as one.
    whole = not found.weighted and (
        isinstance(found, MultilabelConfusion) or found.right_and_wrong()[0]
    )
    return np.int64 if whole else np.float64
