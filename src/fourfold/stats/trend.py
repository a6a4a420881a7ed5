"""A steady change over time, and the adjustment of several p-values."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fourfold.stats.spread import Part


class Score(NamedTuple):
    value: float
    # For independent cases.
    variance: float
    # The mean period of each part.
    centres: list[float]


def trend_score(parts: Sequence[Part]) -> Score:
    """Each case's influence against its period. For a proportion, Cochran and Armitage's test."""
    score = variance = 0.0
    centres = []
    for cases, influence in parts:
        centres.append(cases.total(cases.period) / cases.total_mass)
        offset = np.asarray(cases.period) - centres[-1]
        score += cases.total(offset * influence)
        squares = cases.total(offset**2 * (1 if cases.weight is None else cases.weight))
        variance += cases.total(influence**2) / cases.total_mass * squares
    return Score(score, variance, centres)


def holm(p_values: Sequence[float]) -> list[float]:
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.sort(p_values) * np.arange(len(order), 0, -1))
    return [min(float(p), 1.0) for p in adjusted]
