"""Counting long arrays of labels at the speed of memory."""

import numpy as np

from fourfold.stats.counts import Array, Counts

# Small enough that each block is still in the cache when it is read a second time.
BLOCK = 1 << 16


def count_zeros_and_ones(truth: Array, pred: Array) -> Counts | None:
    """The table of two arrays of 0 and 1, checked as they are counted; None for other arrays."""
    if truth.dtype.kind not in "biuf" or pred.dtype.kind not in "biuf":
        return None
    positives = alerts = both = 0
    for start in range(0, len(truth), BLOCK):
        actual = _ones(truth[start : start + BLOCK])
        predicted = _ones(pred[start : start + BLOCK])
        if actual is None or predicted is None:
            return None
        positives += actual[1]
        alerts += predicted[1]
        both += int(np.count_nonzero(actual[0] & predicted[0]))
    return Counts(
        tp=both, fp=alerts - both, fn=positives - both, tn=len(truth) - positives - alerts + both
    )


def _ones(block: Array) -> tuple[Array, int] | None:
    if block.dtype.kind == "b":
        return block, int(np.count_nonzero(block))
    ones = block == 1
    count = int(np.count_nonzero(ones))
    return (ones, count) if count + np.count_nonzero(block == 0) == len(block) else None
