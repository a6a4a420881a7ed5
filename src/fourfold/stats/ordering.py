"""Sorting and searching long arrays of scores."""

import numpy as np

from fourfold.stats.cases import Cases
from fourfold.stats.counts import Array


def sorted_by_class(cases: Cases) -> list[Array]:
    """The scores of the positives and those of the negatives, each in rising order."""
    assert cases.score is not None
    return [np.sort(cases.score[members]) for members in (cases.truth, ~cases.truth)]


def ranks(ordered: Array, scores: Array) -> tuple[Array, Array]:
    """For each of the rising `scores`, how many of `ordered` are lower, and how many no higher."""
    return np.searchsorted(ordered, scores, "left"), np.searchsorted(ordered, scores, "right")
