"""The variance of an estimate from the influence of each case, with or without clusters."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple, TypeVar, cast

import numpy as np

from fourfold.core.cases import Cases
from fourfold.core.confusion import Array, Table, Values
from fourfold.core.estimate import Confidence
from fourfold.core.metric import MetricRef
from fourfold.stats.sorted_scores import Sweep

# Cases, and for each row the change in the estimate for one more unit of its weight.
Part = tuple[Cases, Array]
Size = TypeVar("Size", float, Array)


class Variance(NamedTuple):
    # To be used with a normal quantile: the allowance for few clusters is in it.
    variance: Values
    # How many times larger that is than for independent cases.
    inflation: Values = 1.0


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


def clustered_spread(parts: Sequence[Part], confidence: Confidence) -> Variance:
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
    return Variance(independent * factor, factor)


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


def unbiased(size: Size) -> Size:
    """Bessel's correction, for one size or for an array of them."""
    return cast(Size, size / np.maximum(size - 1, 1))


_TINY, _ROUNDING = 1e-30, 1e-14


class DesignEffect(ABC):
    """Tells how many cases are worth one independent case, for a function of the cells."""

    @abstractmethod
    def inflation(
        self, function: Callable[[Array], Values], domain: Array | None, confidence: Confidence
    ) -> Values:
        """`domain` marks the cells of a proportion's denominator; other metrics have none."""

    def inflation_of(
        self, ref: MetricRef, prevalence: float | None, confidence: Confidence
    ) -> Values:
        metric, parameters = ref.of_counts, ref.parameters
        return self.inflation(
            lambda cells: metric.formula(Table(*cells).at_prevalence(prevalence), parameters),
            metric.domain(prevalence),
            confidence,
        )


@dataclass(frozen=True, eq=False)
class ClusterSums(DesignEffect):
    """Each array starts with the cells' axes, and may end with one for thresholds or groups."""

    totals: Array
    squares: Array
    sizes: Array
    # For each pair of cells, the sum over the clusters of the product of their totals.
    products: Array
    # The number of clusters that have a case in any of the marked cells.
    reaching: Callable[[Array], Values]

    @classmethod
    def of(cls, cases: Cases, cell: Array, totals: Array, squares: Array) -> "ClusterSums":
        cluster, cells = np.asarray(cases.cluster), len(totals)
        if cluster.max(initial=0) > len(cluster):  # a few cases, of a sample with many clusters
            cluster = np.unique(cluster, return_inverse=True)[1]
        span = int(cluster.max(initial=0)) + 1
        sums = np.bincount(cell * np.intp(span) + cluster, cases.mass, cells * span)
        sums, sizes = sums.reshape(cells, span), np.bincount(cell, cases.count, cells)
        present = sums != 0
        return cls(
            totals, squares, sizes, sums @ sums.T, lambda marked: present[marked].any(axis=0).sum()
        )

    @classmethod
    def by_group(
        cls, cases: Cases, cell: Array, group: Array, totals: Array, squares: Array
    ) -> "ClusterSums":
        (cells, groups), span = totals.shape, int(np.asarray(cases.cluster).max()) + 1
        found, unit = np.unique(group * span + cases.cluster, return_inverse=True)
        sums = np.bincount(cell * np.intp(len(found)) + unit, cases.mass, cells * len(found))
        sums = sums.reshape(cells, -1)
        total = partial(np.bincount, found // span, minlength=groups)
        products = np.array([[total(ours * theirs) for theirs in sums] for ours in sums])
        sizes = np.bincount(cells * group + cell, cases.count, totals.size).reshape(-1, cells).T
        reaching = cache(lambda *marked: total(sums[[*marked]].any(axis=0)))
        return cls(totals, squares, sizes, products, lambda marked: reaching(*marked))

    @classmethod
    def along(cls, cases: Cases, sweep: Sweep) -> "ClusterSums":
        """At every entry of a sweep of unweighted cases, following each cluster as it changes."""
        steps, scores = len(sweep.thresholds), np.asarray(cases.score)
        step = steps - np.searchsorted(sweep.thresholds[:0:-1], scores, "right")
        order = np.lexsort([step, np.asarray(cases.cluster)])
        cases, step = cases.take(order), step[order]
        _found, starts, cluster = np.unique(
            np.asarray(cases.cluster), return_index=True, return_inverse=True
        )
        moved = np.array([cases.weighted(cases.truth), cases.weighted(~cases.truth)], np.float64)
        whole, running = np.add.reduceat(moved, starts, axis=1), moved.cumsum(axis=1)
        alerts = running - (running - moved)[:, starts][:, cluster]
        after = np.concatenate([alerts, whole[:, cluster] - alerts])
        before = after - np.concatenate([moved, -moved])
        at_first = np.concatenate([0 * whole, whole])
        products = np.array(
            [
                [
                    np.bincount(step, after[i] * after[j] - before[i] * before[j], steps).cumsum()
                    + at_first[i] @ at_first[j]
                    for j in range(4)
                ]
                for i in range(4)
            ]
        )
        first = np.minimum.reduceat(np.where(moved > 0, step, steps), starts, axis=1)
        last = np.maximum.reduceat(np.where(moved > 0, step, 0), starts, axis=1)

        def reaching(cells: Array) -> Array:
            # A cluster is absent from when its last unalerted case goes until its first alert.
            leaves = last[cells[2:]].max(axis=0, initial=0)
            returns = np.maximum(first[cells[:2]].min(axis=0, initial=steps), leaves)
            gone, back = (np.bincount(at, minlength=steps + 1) for at in (leaves, returns))
            return np.asarray(len(starts) - (gone - back).cumsum()[:steps])

        totals = np.array(sweep.table)
        return cls(totals, totals, totals, products, reaching)

    def inflation(
        self, function: Callable[[Array], Values], domain: Array | None, confidence: Confidence
    ) -> Values:
        cells = np.arange(len(self.totals))
        with np.errstate(all="ignore"):
            # A step along the imaginary axis gives a derivative with no rounding error.
            step = _TINY * self.totals.sum(axis=0)
            nudges = (np.multiply.outer(cells == cell, step * 1j) for cell in cells)
            gradient = np.array([function(self.totals + nudge).imag / step for nudge in nudges])
            # Where it should be zero, rounding would decide how much the clusters matter.
            gradient[abs(gradient) < _ROUNDING * abs(gradient).max(axis=0)] = 0
            independent = (gradient**2 * self.squares).sum(axis=0)
            clustered = np.einsum("i...,ij...,j...->...", gradient, self.products, gradient)
            involved = self.reaching(cells >= 0 if domain is None else domain)
            clustered = clustered * involved / np.maximum(involved - 1, 1)
            parts = [cells % 2 == 0, cells % 2 == 1] if domain is None else [domain]
            parts = [part for part in parts if self.sizes[part].any()] or parts
            counts = np.array([self.reaching(part) for part in parts])
            worst = np.max([self.sizes[part].sum(axis=0) for part in parts] / counts, axis=0)
            if domain is None and len(cells) == 4:
                # An empty cell's cases would show how alike a cluster's are, and none was seen.
                clustered = np.where((self.totals == 0).any(axis=0), 0, clustered)
        return inflation(clustered, independent, counts.min(axis=0), worst, confidence)
