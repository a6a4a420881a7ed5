"""Fewer points for a long curve, with the same look."""

from itertools import pairwise

import numpy as np

from fourfold.model.confusion import Array

_COLUMNS = 500


def thinned(x: Array, y: Array) -> tuple[Array, Array]:
    """The first, last, lowest and highest point in each narrow column. `x` must be monotone."""
    finite = np.isfinite(x) & np.isfinite(y)
    if not finite.all():
        x, y = x[finite], y[finite]
    if len(x) <= _COLUMNS:
        return x, y
    rising = x if x[0] <= x[-1] else -x
    shares = np.linspace(0, 1, _COLUMNS, endpoint=False)
    borders = rising[0] * (1 - shares) + rising[-1] * shares
    edges = np.unique([0, *np.searchsorted(rising, borders), len(x)])
    kept = []
    for start, end in pairwise(edges):
        kept += [start, end - 1, start + y[start:end].argmin(), start + y[start:end].argmax()]
    rows = np.unique(kept)
    return x[rows], y[rows]
