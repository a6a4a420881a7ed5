"""Rows that were copied, as by oversampling, which a cross-validation would train and test on."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from fourfold.core.confusion import Array
from fourfold.data.loading import column_names
from fourfold.data.models.features import Features
from fourfold.errors import InputError
from fourfold.i18n import _

# Of the rows. Fewer copies are common in real data, and flatter little.
_MOST_COPIES = 0.1
# Rows that are equal by chance often differ in their truth.
_SAME_TRUTH = 0.95
_BEYOND_CHANCE = 100


def refuse_copies(features: Features) -> None:
    """Raise if many rows are equal in their features and their truth, far beyond chance."""
    if features.clusters is not None or "cluster" in features.request.declined:
        return
    rows = np.flatnonzero(features.is_labelled)
    kind, columns, first = np.zeros(len(rows), np.int64), [], rows[:0]
    for values in _columns(features.of()):
        columns.append(_codes(values[rows]))
        pairs = kind * len(rows) + columns[-1]
        _kinds, first, kind = np.unique(pairs, return_index=True, return_inverse=True)
        if len(first) >= (1 - _MOST_COPIES) * len(rows):
            return
    if not columns:
        return
    truths, copies = features.rows.text["truth"].codes[rows], len(rows) - len(first)
    if np.count_nonzero(truths != truths[first][kind]) > (1 - _SAME_TRUTH) * copies:
        return
    by_chance = np.prod([_chance_of_a_tie(column[first]) for column in columns])
    if _chance_of_a_tie(kind) - 1 / len(rows) > _BEYOND_CHANCE * by_chance:
        message = _(
            "{copies} of the {rows} rows are copies of others, so cv= would test a model on rows "
            "that it was fitted on. Remove the copies, and oversample inside the pipeline; or give "
            "them one --cluster. If they are truly other cases, give --cluster none."
        )
        raise InputError(message, "counted_twice", "cluster", copies=copies, rows=len(rows))


def _columns(data: Any) -> Iterator[Array]:
    """None of a sparse matrix or of a list of texts."""
    if hasattr(data, "columns"):
        yield from (np.asarray(data[name]) for name in column_names(data))
    elif isinstance(data, np.ndarray):
        yield from np.asarray(data).reshape(len(data), -1).T


def _codes(values: Array) -> Array:
    if values.dtype.kind in "biufMm":
        return np.unique(values, return_inverse=True)[1]
    seen: dict[str, int] = {}
    return np.array([seen.setdefault(str(each), len(seen)) for each in values])


def _chance_of_a_tie(codes: Array) -> float:
    return float(np.square(np.bincount(codes) / len(codes)).sum())
