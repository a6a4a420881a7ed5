"""The variance of an estimate, from how much each case moves it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fourfold.model.cases import Cases
from fourfold.model.confusion import Array, Values
from fourfold.model.estimate import Confidence

# Cases, and for each row the change in the estimate for one more unit of its weight.
Part = tuple[Cases, Array]


class Spread(NamedTuple):
    # To be used with a normal quantile: the allowance for few clusters is in it.
    variance: float
    # How many times larger that is than for independent cases.
    inflation: float = 1.0


def centred(parts: Sequence[Part]) -> list[Part]:
    """For when each part's share of the population is fixed."""
    return [(cases, u - cases.total(u) / cases.total_mass) for cases, u in parts if len(cases)]


def independent_variance(parts: Sequence[Part]) -> float:
    """The linearised variance, which for an AUC is DeLong's."""
    return sum(unbiased(cases.size) * _squares(cases, u) for cases, u in parts if len(cases))


def stratified_variance(parts: Sequence[Part]) -> float:
    """For labels drawn within strata, whose own sizes are those of a random sample."""
    size = 1 + max(int(np.asarray(cases.stratum).max(initial=0)) for cases, _u in parts)
    labels, mass, sums, squares = np.zeros((4, size))
    for cases, influence in parts:
        stratum, moved = np.asarray(cases.stratum), cases.weighted(influence)
        labels += np.bincount(stratum, cases.count, size)
        mass += np.bincount(stratum, cases.mass, size)
        sums += np.bincount(stratum, moved, size)
        squares += np.bincount(stratum, moved * influence * cases.weight, size)
    labels, present = np.maximum(labels, 1), labels > 0
    # One label shows no spread, so it is set against the whole sample's mean, which is 0.
    within = np.where(
        labels > 1, (squares - sums**2 / labels) * labels / (labels - 1 + (labels == 1)), squares
    )
    return float(np.maximum(within, 0).sum() + (sums[present] ** 2 / mass[present]).sum())


def clustered_spread(parts: Sequence[Part], confidence: Confidence) -> Spread:
    """The same over clusters, which for an AUC is Obuchowski's."""
    parts = [(cases, influence) for cases, influence in parts if len(cases)]
    independent = independent_variance(parts)
    last = max(np.max(np.asarray(cases.cluster)) for cases, _u in parts)
    sums, present = [], []
    for cases, influence in parts:
        cluster = np.asarray(cases.cluster)
        sums.append(np.bincount(cluster, cases.weighted(influence), last + 1))
        present.append(np.bincount(cluster, minlength=last + 1) > 0)
    counts = [int(np.count_nonzero(found)) for found in present]
    own = [float(total @ total) for total in sums]
    shared = float(np.sum(np.sum(sums, axis=0) ** 2)) - sum(own)
    clustered = sum(unbiased(n) * squares for n, squares in zip(counts, own, strict=True))
    clustered += unbiased(int(np.count_nonzero(np.any(present, axis=0)))) * shared
    worst = max(cases.size / n for (cases, _u), n in zip(parts, counts, strict=True))
    factor = float(inflation(clustered, independent, min(counts), worst, confidence))
    return Spread(independent * factor, factor)


def inflation(
    clustered: Values, independent: Values, clusters: Values, worst: Values, confidence: Confidence
) -> Values:
    """The design effect, times what turns a normal quantile into Student's. NaN for one cluster.

    It is never below 1, since so small a variance is mostly luck. Where the clusters show no
    variance at all, it is `worst`: the effect if each were worth a single case.
    """
    from scipy.special import stdtrit

    with np.errstate(all="ignore"):
        effect = np.divide(clustered, independent)
    effect = np.where((effect > 1e-9) & np.isfinite(effect), np.maximum(effect, 1), worst)
    freedom, position = np.unique(np.asarray(clusters) - 1.0, return_inverse=True)
    student = stdtrit(np.where(freedom > 0, freedom, math.nan), confidence.tail)[position]
    return effect * (student / confidence.z) ** 2


def effective_size(cases: Cases) -> float:
    """Kish's: the number of equally weighted cases that would tell as much."""
    if cases.weight is None:
        return cases.size
    return cases.total_mass**2 / cases.total(cases.weight)


def _squares(cases: Cases, influence: Array) -> float:
    moved = influence if cases.weight is None else influence * cases.weight
    return float(np.einsum("i,i", moved, moved if cases.count is None else moved * cases.count))


def unbiased(size: int) -> float:
    return size / max(size - 1, 1)
