"""Counting long arrays of labels at the speed of memory, and checking them on the way."""

import numpy as np

from fourfold.core.confusion import Array, Counts
from fourfold.stats.threads import BLOCK, by_blocks


def count_zeros_and_ones(truth: Array, pred: Array) -> Counts | None:
    """The table of two arrays of 0 and 1; None for any other arrays."""

    def count(block: slice) -> tuple[int, int, int] | None:
        actual, predicted = _ones(truth[block]), _ones(pred[block])
        if actual is None or predicted is None:
            return None
        (is_positive, positives), (is_alert, alerts) = actual, predicted
        return positives, alerts, int(np.count_nonzero(is_positive & is_alert))

    if truth.dtype.kind not in "biuf" or pred.dtype.kind not in "biuf":
        return None
    positives = alerts = both = 0
    # Narrow types fit more cases in the same cache.
    for counted in by_blocks(count, len(truth), BLOCK * 4 if truth.itemsize == 1 else BLOCK):
        if counted is None:
            return None
        positives, alerts, both = positives + counted[0], alerts + counted[1], both + counted[2]
    return Counts(
        tp=both, fp=alerts - both, fn=positives - both, tn=len(truth) - positives - alerts + both
    )


def count_codes(codes: Array, size: int) -> Array:
    """How often each code occurs. NumPy copies what it counts as 64-bit integers, so by blocks."""
    block = max(BLOCK, 64 * size)
    counts = by_blocks(lambda rows: np.bincount(codes[rows], minlength=size), len(codes), block)
    return np.asarray(sum(counts))


def as_booleans(labels: Array) -> Array | None:
    """A new array that is true for 1 and false for 0; None if there is any other label."""
    if labels.dtype.kind not in "biuf":
        return None
    booleans = np.empty(len(labels), dtype=bool)

    def convert(block: slice) -> bool:
        if (ones := _ones(labels[block])) is None:
            return False
        booleans[block], _count = ones
        return True

    return booleans if all(by_blocks(convert, len(labels))) else None


def _ones(block: Array) -> tuple[Array, int] | None:
    """Where the ones are, and how many; None unless all the rest are zeros."""
    kind = block.dtype.kind
    # NumPy counts floats slowly.
    not_zero = int(np.count_nonzero(block != 0 if kind == "f" else block))
    if kind == "b":
        return block, not_zero
    ones = block == 1
    return (ones, not_zero) if np.count_nonzero(ones) == not_zero else None
