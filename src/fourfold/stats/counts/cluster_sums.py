"""How much less is known when cases come in clusters, for any function of the cells."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fourfold.model.cases import Cases
from fourfold.model.confusion import Array, Table, Values
from fourfold.model.estimate import Confidence
from fourfold.model.metric import MetricRef
from fourfold.stats.scores.sweep import Sweep
from fourfold.stats.spread import inflation

_TINY, _ROUNDING = 1e-30, 1e-14


@dataclass(frozen=True, eq=False)
class ClusterSums:
    """Each array starts with the cells' axes, and may end with one for thresholds."""

    totals: Array
    squares: Array
    sizes: Array
    # For each pair of cells, the sum over the clusters of the product of their totals.
    products: Array
    # The number of clusters that have a case in any of the marked cells.
    reaching: Callable[[Array], Values]

    @classmethod
    def of(cls, cases: Cases, cell: Array, totals: Array, squares: Array) -> "ClusterSums":
        found, cluster = np.unique(np.asarray(cases.cluster), return_inverse=True)
        shape = len(found), len(totals)
        sums = np.bincount(cluster * shape[1] + cell, cases.mass, shape[0] * shape[1]).reshape(
            shape
        )
        sizes = np.bincount(cell, cases.count, shape[1])
        return cls(
            totals, squares, sizes, sums.T @ sums, lambda cells: sums[:, cells].any(axis=1).sum()
        )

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
        """`domain` marks the cells of a proportion's denominator; other metrics have none."""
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

    def inflation_of(
        self, ref: MetricRef, prevalence: float | None, confidence: Confidence
    ) -> Values:
        metric, parameters, domain = ref.of_counts, ref.parameters, None
        if metric.fraction and prevalence is None:
            domain = metric.fraction(Table(*np.eye(4)))[1] > 0
        return self.inflation(
            lambda cells: metric.formula(Table(*cells).at_prevalence(prevalence), parameters),
            domain,
            confidence,
        )
