"""Tests of independence in a 2×2 table."""

import math

import numpy as np

from fourfold.model.confusion import Array


def g_statistic(cells: Array, corrected: bool = False) -> float:
    """The likelihood-ratio statistic; if `corrected`, with Yates's correction for continuity."""
    expected = np.outer(cells.sum(axis=1), cells.sum(axis=0)) / cells.sum()
    if corrected:
        cells = cells - np.clip(cells - expected, -0.5, 0.5)
    filled = cells > 0
    return max(float(2 * cells[filled] @ np.log(cells[filled] / expected[filled])), 0.0)


def independence_p(cells: Array, design_effect: float = 1.0) -> float:
    """The two-sided p-value, which is near Fisher's and has no slow import."""
    return math.erfc(math.sqrt(g_statistic(cells / design_effect, corrected=True) / 2))
