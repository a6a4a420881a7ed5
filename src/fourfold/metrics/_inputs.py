"""scikit-learn's rules for labels and weights: values as they are, in sorted order."""

import sys
import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.model.confusion import Array, Table
from fourfold.stats.counts.counting import as_booleans, count_zeros_and_ones
from fourfold.text import listed, quoted

ArrayLike = Any


class Labels(NamedTuple):
    """The one or two labels in order, and for each case whether it has the last of them."""

    classes: list[Any]
    is_last: Array

    def equal_to(self, label: Any) -> Array:
        if label == self.classes[-1]:
            return self.is_last
        return ~self.is_last if label == self.classes[0] else np.zeros_like(self.is_last)


class Confusion(NamedTuple):
    """The labels in order, and the total for each pair of a true and a predicted one."""

    classes: list[Any]
    cells: dict[tuple[Any, Any], float]
    weighted: bool

    def matrix(self, labels: Sequence[Any]) -> list[list[float]]:
        return [[self.cells.get((true, predicted), 0) for predicted in labels] for true in labels]

    def table(self, positive: Any) -> Table:
        """That label against the rest."""
        sums = [0.0] * 4
        for (true, predicted), total in self.cells.items():
            sums[2 * (predicted != positive) + (true != positive)] += total
        return Table(*map(np.float64, sums))


def confusion(y_true: ArrayLike, y_pred: ArrayLike, sample_weight: ArrayLike) -> Confusion:
    truth, pred = column(y_true, "y_true"), column(y_pred, "y_pred")
    same_length(truth, pred)
    weights = weights_for(truth, sample_weight)
    counts = count_zeros_and_ones(truth, pred) if weights is None else None
    if counts is not None:
        # Each label is spelled as in the truth, if it is there.
        no = (truth if counts.tn + counts.fp else pred).dtype.type(0).item()
        yes = (truth if counts.tp + counts.fn else pred).dtype.type(1).item()
        cells = {
            (no, no): counts.tn,
            (no, yes): counts.fp,
            (yes, no): counts.fn,
            (yes, yes): counts.tp,
        }
        present = [no] * (counts.tp < len(truth)) + [yes] * (counts.tn < len(truth))
        return Confusion(present, cells, weighted=False)
    true, predicted = labels_of(truth), labels_of(pred)
    classes = _in_order([*true.classes, *predicted.classes])
    totals = np.bincount(2 * true.is_last.view(np.uint8) + predicted.is_last, weights, 4).tolist()
    # With a single label its two entries share a key, and the second holds the cases.
    pairs = [(true.classes[row], predicted.classes[at]) for row in (0, -1) for at in (0, -1)]
    return Confusion(classes, dict(zip(pairs, totals, strict=True)), weights is not None)


def column(values: ArrayLike, name: str) -> Array:
    if isinstance(values, np.ma.MaskedArray) and values.mask.any():
        raise missing_values()
    array = np.asarray(values)
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim > 1:
        raise InputError(
            _(
                "{name} has several columns. Pass one: of predict_proba, [:, 1] for the label that "
                "sorts last, or [:, 0] if pos_label is the other. For multi-class or multi-label "
                "problems, use scikit-learn."
            ),
            "bad_column",
            name=name,
        )
    if array.ndim == 0 or not len(array):
        raise InputError(_("There are no rows to evaluate. Pass at least one case."), "no_cases")
    return array


def same_length(first: Array, second: Array) -> None:
    if len(first) != len(second):
        raise InputError(
            _("The arrays have different lengths, {first} and {second}. Give one per case."),
            "misaligned_columns",
            first=len(first),
            second=len(second),
        )


def weights_for(truth: Array, sample_weight: ArrayLike) -> Array | None:
    if sample_weight is None:
        return None
    weights = column(sample_weight, "sample_weight").astype(np.float64, copy=False)
    same_length(truth, weights)
    if not (weights.min() >= 0 and 0 < weights.max() < np.inf):
        raise InputError(
            _("sample_weight must be finite, not negative, and not all zero."),
            "bad_number",
            "sample_weight",
        )
    return weights


def labels_of(values: Array) -> Labels:
    if (ones := as_booleans(values)) is not None:
        count, (no, yes) = np.count_nonzero(ones), np.array([0, 1], values.dtype).tolist()
        return Labels(
            [no] * int(count < len(ones)) + [yes] * int(count > 0), ones if count else ~ones
        )
    try:
        differs = values != values[0]
        found = values[[0, differs.argmax()]].tolist()
        third = differs & (values != found[1])
    except TypeError:
        raise missing_values() from None
    classes = _in_order([*found, *values[np.flatnonzero(third)[:100]].tolist()])
    return Labels(classes, values == classes[-1])


def _in_order(found: list[Any]) -> list[Any]:
    if any(label is None or label != label for label in found):
        raise missing_values()
    if any(isinstance(label, float) and not label.is_integer() for label in found):
        raise InputError(
            _("The labels are continuous numbers. Apply a threshold to them first."),
            "scores_as_labels",
        )
    if len({isinstance(label, str) for label in found}) > 1:
        raise InputError(_("The labels mix text and numbers. Use one kind."), "bad_column")
    classes = sorted(set(found))
    if len(classes) > 2:
        raise InputError(
            _("There are more than two classes: {labels}. For multi-class, use scikit-learn."),
            "ambiguous_labels",
            labels=listed(classes),
        )
    return classes


def missing_values() -> InputError:
    return InputError(
        _("The input has NaN, missing or infinite values. fourfold.evaluate can account for them."),
        "missing_values",
    )


def check_positive(pos_label: Any, classes: list[Any]) -> None:
    if len(classes) == 2 and pos_label not in classes:
        raise InputError(
            _("pos_label={label} is not a valid label. The labels are {labels}."),
            "unknown_label",
            "pos_label",
            label=quoted(pos_label),
            labels=listed(classes),
        )


def implied_positive(classes: list[Any]) -> Any:
    """1, for the labels that scikit-learn reads without being told."""
    if not (set(classes) <= {0, 1} or set(classes) <= {-1, 1}):
        raise InputError(
            _(
                "The labels are {labels}. Name the positive one with pos_label: the one that a "
                "higher score makes more likely."
            ),
            "ambiguous_labels",
            "pos_label",
            labels=listed(classes),
        )
    return 1


def check_choice(name: str, value: Any, choices: Sequence[Any]) -> None:
    if value not in choices:
        raise InputError(
            _("{option} must be {expected}, not {value}."),
            "bad_value",
            name,
            option=name,
            expected=_(" or ").join(map(repr, choices)),
            value=quoted(value),
        )


def warn_undefined(metric: str, instead: float) -> None:
    """With scikit-learn's category if that is in use, so that existing filters still apply."""
    category = getattr(sys.modules.get("sklearn.exceptions"), "UndefinedMetricWarning", UserWarning)
    message = _("{metric} is ill-defined for these labels, and is set to {value}.")
    level, frame = 2, sys._getframe(1)
    while frame.f_back and frame.f_globals["__name__"].startswith("fourfold."):
        level, frame = level + 1, frame.f_back
    warnings.warn(message.format(metric=metric, value=instead), category, stacklevel=level)
