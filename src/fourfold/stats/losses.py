"""The mean of a loss that is small for most cases and large for a few."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from fourfold.core.cases import Cases
from fourfold.core.confusion import Array, Limits, Values
from fourfold.core.estimate import Confidence
from fourfold.stats.threads import IN_CACHE, by_blocks, dot
from fourfold.stats.variance import Part, Variance, effective_size


class Losses(NamedTuple):
    """Cases, what each row lost, and what a bad case that the sample missed might lose."""

    cases: Cases
    lost: Array
    unseen: float


# Of some cases of one class, which is positive or not.
Loss = Callable[[Cases, bool], Losses]


class Totalled(NamedTuple):
    """By blocks of rows: their number, their total loss, and its squares about their mean."""

    cases: Cases
    blocks: Array
    unseen: float

    @property
    def total(self) -> float:
        return float(self.blocks[1].sum())

    def squares_around(self, mean: float) -> float:
        """If each row is one case."""
        sizes, totals, squares = self.blocks
        return float(np.sum(squares + (totals - sizes * mean) ** 2 / np.maximum(sizes, 1)))


def totalled(loss: Loss, cases: Cases, positive: bool) -> Totalled:
    def of_a_block(block: slice) -> list[float]:
        some, lost, unseen = loss(cases.take(block), positive)
        with np.errstate(invalid="ignore"):
            moved = lost - lost.sum() / max(len(lost), 1)
        return [len(some), some.total(lost), dot(moved, moved), unseen]

    blocks = np.array(by_blocks(of_a_block, len(cases), IN_CACHE)).T
    # What goes unseen may grow with the size of the class, which one row of that count gives.
    one = cases.take(slice(1))
    least = loss(
        replace(one, count=np.full(len(one), cases.size), averaged_over=None), positive
    ).unseen
    return Totalled(cases, blocks[:3], max(blocks[3].max(), least))


def mean_loss(parts: Sequence[Losses]) -> float:
    return sum(part.cases.total(part.lost) for part in parts) / _mass(parts)


def loss_influence(parts: Sequence[Losses], mean: float) -> list[Part]:
    mass = _mass(parts)
    return [(part.cases, (part.lost - mean) / mass) for part in parts]


def loss_limits(
    parts: Sequence[Losses | Totalled], mean: float, spread: Variance, confidence: Confidence
) -> Limits:
    unseen = max(
        part.unseen * (1 if part.cases.weight is None else float(part.cases.weight.max()))
        for part in parts
        if len(part.cases)
    )
    unseen *= spread.inflation / _mass(parts)
    squares = sum(p.cases.total_mass**2 / effective_size(p.cases) for p in parts if len(p.cases))
    size = _mass(parts) ** 2 / (spread.inflation * squares)
    return gamma_limits(mean, spread.variance, unseen, size, confidence)


def gamma_limits(
    mean: Values, variance: Values, unseen: Values, size: Values, confidence: Confidence
) -> Limits:
    """The upper one is as if one more bad case had been seen (Fay and Feuer, 1997)."""
    # However alike the losses seen, so few cases may all have missed a share that lose nothing.
    least = mean * confidence.tail ** (1 / size)
    return (
        np.minimum(_gamma_quantile(mean, variance, -confidence.z), least),
        _gamma_quantile(mean + unseen, variance + unseen**2, confidence.z),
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
    errors = cases.take(np.flatnonzero(lost)).size
    unseen = max(float(lost.max(initial=0)), heavy, _in_the_tail(cases, errors) * unit_cost)
    return Losses(cases, lost, unseen)


def upper_tail(cases: Cases) -> tuple[float, float]:
    """The median cost, and the σ of the lognormal that the costs above it fit. Zeros aside."""
    priced = cases.take(np.flatnonzero(np.asarray(cases.cost)))
    if not len(priced):
        return 0.0, 0.0
    logs = np.log(np.asarray(priced.cost))
    order = np.argsort(logs)
    passed = priced.weighted(np.ones(len(logs)))[order].cumsum()
    # Between the two middle costs, if the halves are even.
    halves = passed[-1] / 2 * np.array([1 - 1e-9, 1 + 1e-9])
    middle = float(logs[order[np.searchsorted(passed, halves)]].mean())
    squares = priced.total(np.maximum(logs - middle, 0) ** 2)
    return math.exp(middle), math.sqrt(2 * squares / priced.total_mass)


def _in_the_tail(cases: Cases, errors: int) -> float:
    """The same typical cost in that lognormal, since a sample tends to lack the dearest cases.

    It is at most what one in five such sets of errors would hold, and thrice the dearest seen.
    """
    median, sigma = upper_tail(cases)
    z = min(1.5 * sigma, -NormalDist().inv_cdf(1 / (5 * (errors + 1))))
    with np.errstate(over="ignore"):
        return float(min(median * np.exp(sigma * z), 3 * np.asarray(cases.cost).max(initial=0)))


def _mass(parts: Sequence[Losses | Totalled]) -> float:
    return sum(part.cases.total_mass for part in parts)


def _gamma_quantile(mean: Values, variance: Values, z: float) -> Values:
    """By Wilson and Hilferty's cube root."""
    scale = np.where(mean == 0, 1, mean)
    relative = np.where(mean == 0, 0, variance / scale / scale / 9)
    return mean * np.maximum(1 - relative + z * np.sqrt(relative), 0) ** 3
