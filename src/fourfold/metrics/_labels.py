"""scikit-learn's rules for labels: values as they are, in sorted order."""

import math
from collections.abc import Collection, Set
from typing import Any, NamedTuple

import numpy as np

from fourfold.core.confusion import Array
from fourfold.errors import Code, InputError
from fourfold.i18n import _
from fourfold.metrics._inputs import ArrayLike, WrongTypeError, bad_value, missing_values
from fourfold.stats.counting import as_booleans
from fourfold.text import listed, quoted


class EncodedLabels(NamedTuple):
    """The labels in order, and the position of each case's: as a boolean, with one or two."""

    classes: list[Any]
    codes: Array

    def equal_to(self, label: Any) -> Array:
        if label not in self.classes:
            _check_bytes(label, self.classes)
            return np.zeros(len(self.codes), dtype=bool)
        position = self.classes.index(label)
        if self.codes.dtype == bool:
            return self.codes if position else ~self.codes
        return np.asarray(self.codes == position)

    def among(self, classes: list[Any]) -> Array:
        """Each case's position in a list that has all the labels."""
        return positions(self.classes, classes).take(self.codes)


def positions(labels: Collection[Any], classes: list[Any]) -> Array:
    """The index of each label among the classes; one past the last if it is not there."""
    known = {label: position for position, label in enumerate(classes)}
    return np.array([known.get(label, len(classes)) for label in labels], np.intp)


def encode_labels(values: Array) -> EncodedLabels:
    if (ones := as_booleans(values)) is not None:
        count, (no, yes) = np.count_nonzero(ones), np.array([0, 1], values.dtype).tolist()
        if count == len(ones):
            return EncodedLabels([yes], ~ones)
        return EncodedLabels([no, yes] if count else [no], ones)
    return _two_labels(values) or _many_labels(values)


def _two_labels(values: Array) -> EncodedLabels | None:
    """At most two labels, found by comparisons, which cost less than any search; else None."""
    try:
        differs = values != values[:1]
        other = differs.argmax()
        if (differs & (values != values[other : other + 1])).any():
            return None
    except (TypeError, ValueError):  # such as pandas' NA, which a search will name
        return None
    found = values[[0, other]].tolist()
    classes = sort_labels(found)
    return EncodedLabels(classes, differs if classes[0] == found[0] else ~differs)


def _many_labels(values: Array) -> EncodedLabels:
    if values.dtype == object:
        # Hashing Python objects is much faster than sorting them.
        each = values.tolist()
        classes = sort_labels(each)
        return EncodedLabels(classes, positions(each, classes))
    sort_labels(values[:100].tolist())  # scores are refused before they are all sorted
    distinct = np.unique(values)
    return EncodedLabels(sort_labels(distinct.tolist()), distinct.searchsorted(values))


def sort_labels(found: list[Any]) -> list[Any]:
    try:
        distinct = set(found)
    except TypeError:
        raise InputError(
            _(
                "The labels are lists or sets. If cases have several labels, pass a matrix of 0 "
                "and 1 with a column for each label."
            ),
            "bad_column",
        ) from None
    if any(map(_is_missing, distinct)):
        raise missing_values()
    if any(isinstance(label, float) and not label.is_integer() for label in distinct):
        raise InputError(
            _("The labels are continuous numbers. Apply a threshold to them first."),
            "scores_as_labels",
        )
    _check_one_kind(distinct)
    return sorted(distinct)


def _is_missing(label: Any) -> bool:
    try:
        return label is None or bool(label != label) or label in (math.inf, -math.inf)
    except TypeError:  # pandas' NA is neither equal nor unequal
        return True


def _check_one_kind(labels: Collection[Any]) -> None:
    if len({isinstance(label, bytes) for label in labels}) > 1:
        raise _bytes_labels("bad_column")
    if len({isinstance(label, str) for label in labels}) > 1:
        raise InputError(_("The labels mix text and numbers. Use one kind."), "bad_column")


def _check_bytes(pos_label: Any, classes: list[Any]) -> None:
    if isinstance(classes[0], bytes) and not isinstance(pos_label, bytes):
        raise _bytes_labels("unknown_label", "pos_label")


def _bytes_labels(code: Code, keyword: str | None = None) -> InputError:
    return WrongTypeError(
        _("Labels that are bytes match no text or number. Decode them first, as with astype(str)."),
        code,
        keyword,
    )


def given_labels(labels: ArrayLike, classes: list[Any]) -> list[Any]:
    """The argument `labels`, in its own order; by default, the classes."""
    if labels is None or labels is classes:
        return classes
    given = np.asarray(list(labels) if isinstance(labels, Set) else labels)
    if given.ndim == 0 or given.size != len(given):
        raise bad_value("labels", labels, _("a list"))
    chosen: list[Any] = given.ravel().tolist()
    _check_one_kind([*chosen, classes[0]])
    return chosen


def column_labels(found: EncodedLabels, labels: ArrayLike, columns: int, name: str) -> list[Any]:
    """The class of each column of scores or probabilities: always in sorted order."""
    classes = found.classes if labels is None else sort_labels(given_labels(labels, found.classes))
    if unknown := sorted(set(found.classes) - set(classes)):
        raise InputError(
            _("y_true has labels that are not in labels: {labels}. Add them."),
            "ambiguous_labels",
            "labels",
            labels=listed(unknown),
        )
    if len(classes) != columns:
        raise InputError(
            _(
                "{name} is for {columns} classes, but the labels are {labels}. Give it a column "
                "for each class, in sorted order. If y_true lacks a class, list them all in labels."
            ),
            "ambiguous_labels",
            "labels",
            name=name,
            columns=columns,
            labels=listed(classes),
        )
    return classes


def check_two_classes(classes: list[Any], remedy: str, keyword: str | None = None) -> None:
    if len(classes) > 2:
        raise InputError(
            _("There are more than two classes: {labels}. {remedy}"),
            "ambiguous_labels",
            keyword,
            labels=listed(classes),
            remedy=_(remedy),
        )


def check_positive(pos_label: Any, classes: list[Any]) -> None:
    if len(classes) == 2 and pos_label not in classes:
        _check_bytes(pos_label, classes)
        raise InputError(
            _("pos_label={label} is not a valid label. The labels are {labels}."),
            "unknown_label",
            "pos_label",
            label=quoted(pos_label),
            labels=listed(classes),
        )


def implied_positive(classes: list[Any]) -> Any:
    """The positive label 1, where scikit-learn takes it without being told."""
    if isinstance(classes[0], bytes):
        raise _bytes_labels("ambiguous_labels", "pos_label")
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
