"""An order for the rows of a sample of classes that does not depend on the classes' names.

It is colour refinement (Weisfeiler and Leman) on the graph of rows and classes, with hashes for
colours. Classes that it cannot tell apart are interchangeable, so any may be singled out.
"""

import numpy as np

from fourfold.model.confusion import Array
from fourfold.model.kinds.classes import ClassSample
from fourfold.stats.mixing import mixed


def canonical_order(sample: ClassSample) -> Array:
    """The positions of its rows, whose equal ones have been merged, by what they hold alone."""
    row, of, outcome = sample.involvements
    present, of = np.unique(of, return_inverse=True)
    edges = _hashed(outcome.astype(np.uint64))
    rows = np.zeros(len(sample.cases), np.uint64)
    for amounts in (sample.cases.count, sample.cases.weight):
        if amounts is not None:
            rows = _hashed(rows ^ amounts.astype(np.float64).view(np.uint64))
    classes, distinct = np.zeros(len(present), np.uint64), 0
    while distinct < len(present):
        np.add.at(classes, of, _hashed(rows[row] ^ edges))
        colours, first, sizes = np.unique(classes, return_index=True, return_counts=True)
        if len(colours) == distinct:
            classes[first[np.argmax(sizes > 1)]] ^= np.uint64(1)
        distinct = len(np.unique(classes))
        np.add.at(rows, row, _hashed(classes[of] ^ edges))
    return np.argsort(rows, kind="stable")


def _hashed(values: Array) -> Array:
    """A step of SplitMix64, whose increment keeps 0 from staying 0."""
    return mixed(values + np.uint64(0x9E3779B97F4A7C15))
