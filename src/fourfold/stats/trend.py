"""A steady change over time, and the adjustment of several p-values."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fourfold.stats.spread import Part


class Line(NamedTuple):
    # Its ends, as distances from the overall value.
    start: float
    end: float
    score: float
    # Of that score, for independent cases.
    variance: float
    # The mean period of each part.
    centres: list[float]


def line_through(parts: Sequence[Part]) -> Line | None:
    """Each case's influence against its period. For a proportion, Cochran and Armitage's test."""
    score = variance = slope = 0.0
    centres, periods = [], np.concatenate([np.asarray(cases.period) for cases, _u in parts])
    for cases, influence in parts:
        if not np.ptp(np.asarray(cases.period)):
            return None
        centres.append(cases.total(cases.period) / cases.total_mass)
        offset = np.asarray(cases.period) - centres[-1]
        score += (own := cases.total(offset * influence))
        slope += own / cases.total(offset**2) * cases.total_mass
        squares = cases.total(offset**2 * (1 if cases.weight is None else cases.weight))
        variance += cases.total(influence**2) / cases.total_mass * squares
    start, end = slope * (np.array([periods.min(), periods.max()]) - np.mean(centres))
    return Line(float(start), float(end), score, variance, centres)


def holm(p_values: Sequence[float]) -> list[float]:
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.sort(p_values) * np.arange(len(order), 0, -1))
    return [min(float(p), 1.0) for p in adjusted]
