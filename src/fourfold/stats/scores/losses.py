"""The mean of a loss that is small for most cases and large for a few."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fourfold.model.cases import Cases
from fourfold.model.confusion import Array, Limits, Values
from fourfold.model.estimate import Confidence
from fourfold.stats.spread import Part, Spread, effective_size


class Losses(NamedTuple):
    """Cases, what each row lost, and what a bad case that the sample missed might lose."""

    cases: Cases
    lost: Array
    unseen: float


def mean_loss(parts: Sequence[Losses]) -> float:
    return sum(part.cases.total(part.lost) for part in parts) / _mass(parts)


def loss_influence(parts: Sequence[Losses], mean: float) -> list[Part]:
    mass = _mass(parts)
    return [(part.cases, (part.lost - mean) / mass) for part in parts]


def loss_limits(
    parts: Sequence[Losses], mean: float, spread: Spread, confidence: Confidence
) -> Limits:
    """Gamma limits, the upper one as if one more bad case had been seen (Fay and Feuer, 1997)."""
    unseen = max(
        part.unseen * (1 if part.cases.weight is None else float(part.cases.weight.max()))
        for part in parts
        if len(part.cases)
    )
    unseen *= spread.inflation / _mass(parts)
    # However alike the losses seen, so few cases may all have missed a share that lose nothing.
    squares = sum(p.cases.total_mass**2 / effective_size(p.cases) for p in parts if len(p.cases))
    least = mean * confidence.tail ** (spread.inflation * squares / _mass(parts) ** 2)
    return (
        min(_gamma_quantile(mean, spread.variance, -confidence.z), least),
        _gamma_quantile(mean + unseen, spread.variance + unseen**2, confidence.z),
    )


def brier_losses(cases: Cases, positive: bool) -> Losses:
    assert cases.score is not None
    return Losses(cases, (cases.score - positive) ** 2, 1.0)


def log_losses(cases: Cases, positive: bool) -> Losses:
    assert cases.score is not None
    with np.errstate(divide="ignore"):
        lost = -(np.log(cases.score) if positive else np.log1p(-cases.score))
    # Among n calibrated cases, the greatest surprise is about log n.
    return Losses(cases, lost, max(float(lost.max(initial=0)), math.log(cases.size + 2)))


def cost_losses(cases: Cases, wrong: Values, unit_cost: float) -> Losses:
    """For one class, whose cases each have their own cost."""
    assert cases.cost is not None
    lost = np.where(wrong, cases.cost * unit_cost, 0)
    # The typical cost of the cases in which most of the total lies, were one of them missed.
    heavy = cases.total(cases.cost**2) / (cases.total(cases.cost) or 1) * unit_cost
    return Losses(cases, lost, max(float(lost.max(initial=0)), heavy))


def _mass(parts: Sequence[Losses]) -> float:
    return sum(part.cases.total_mass for part in parts)


def _gamma_quantile(mean: float, variance: float, z: float) -> float:
    """By Wilson and Hilferty's cube root."""
    if mean == 0:
        return 0.0
    relative = variance / mean / mean / 9
    return mean * float(np.maximum(1 - relative + z * math.sqrt(relative), 0)) ** 3
