"""Counting the pairs of true and predicted labels in long arrays of integers, in one pass."""

import numpy as np

from fourfold.core.confusion import Array
from fourfold.stats.threads import BLOCK, by_blocks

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
