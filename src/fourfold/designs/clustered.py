"""Cases that come several from one patient, slide or user."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fourfold.core.cases import Cases
from fourfold.core.confusion import Array
from fourfold.core.estimate import Confidence
from fourfold.core.metric import MetricRef
from fourfold.core.results import Note
from fourfold.core.table import SampleSize
from fourfold.designs.estimators import Estimator
from fourfold.designs.independent import Draw, E, IndependentCases
from fourfold.i18n import Plural
from fourfold.stats.bootstrap import Bins
from fourfold.stats.canonical_order import places_by_content
from fourfold.stats.draws import Cells
from fourfold.stats.sorted_scores import SortedScores, Sweep, run_starts
from fourfold.stats.variance import ClusterSums, Part, Variance, clustered_spread

# Fewer clusters in common say nothing of how two groups vary together.
_FEWEST_SHARED = 10


class Clusters(IndependentCases):
    def sums(self, cases: Cases, cell: Array, cells: Cells) -> ClusterSums:
        return ClusterSums.of(cases, cell, cells.totals, cells.squares)

    def sums_by_group(self, cases: Cases, cell: Array, group: Array, cells: Cells) -> ClusterSums:
        return ClusterSums.by_group(cases, cell, group, cells.totals, cells.squares)

    def sums_along(self, cases: Cases, sweep: Sweep) -> ClusterSums:
        return ClusterSums.along(cases, sweep)

    def spread(self, parts: Sequence[Part], confidence: Confidence) -> Variance:
        return clustered_spread(parts, confidence)

    def correlation(self, first: Estimator, second: Estimator, ref: MetricRef) -> float:
        """Readers of the same cases share their clusters, and so most of their luck."""
        clusters = [np.asarray(side.cases.cluster) for side in (first, second)]
        if np.isin(_distinct(clusters[0]), _distinct(clusters[1])).sum() < _FEWEST_SHARED:
            return 0.0
        size = max(int(cluster.max()) for cluster in clusters) + 1
        ours, theirs = (_cluster_influence(side, ref, size) for side in (first, second))
        shared = np.count_nonzero(ours * theirs)
        if shared < _FEWEST_SHARED:
            return 0.0
        # Shrunk, since the next cluster may be the one on which they part.
        correlation = ours @ theirs / np.sqrt((ours @ ours) * (theirs @ theirs))
        return float(min(correlation, correlation * (shared - 2) / shared))

    def marked(self, estimate: E) -> E:
        if estimate.method is None:
            return estimate
        reason = estimate.reason and "too_few_clusters"
        return replace(estimate, method=f"{estimate.method}_clustered", reason=reason)

    def bootstrap(self, ranking: SortedScores, thresholds: Array) -> tuple[list[Bins], Draw]:
        """Clusters are drawn whole."""
        bins, of_bins = [], []
        for side in ranking.sides:
            cluster = np.asarray(side.cases.cluster)
            bins.append(Bins.of(side, thresholds, [cluster]))
            of_bins.append(cluster[bins[-1].member])
        every = np.union1d(of_bins[0], of_bins[1])
        cases = Cases.joined([side.cases for side in ranking.sides])
        step = np.searchsorted(thresholds[:0:-1], np.asarray(cases.score), "right")
        keys = [cases.truth, step, cases.weight, cases.cost]
        place = places_by_content(cases, np.asarray(cases.cluster), keys)
        places = [place[cluster] for cluster in of_bins]

        def draw(random: np.random.Generator, rounds: int) -> list[tuple[Array, Array]]:
            chosen = random.choice(len(every), (rounds, len(every)))
            drawn = np.array([np.bincount(each, minlength=len(every)) for each in chosen])
            return [(times, times == 0) for times in (drawn.take(at, 1) for at in places)]

        return bins, draw

    def size(self, cases: Cases) -> SampleSize:
        cluster = np.asarray(cases.cluster)
        return replace(
            super().size(cases),
            clusters=len(_distinct(cluster)),
            clusters_with_positives=len(_distinct(cluster[cases.truth])),
            clusters_with_negatives=len(_distinct(cluster[~cases.truth])),
        )

    def describe(self, size: SampleSize) -> list[Note]:
        allowed_for = Plural(
            "The intervals allow for the cases being in {n} cluster.",
            "The intervals allow for the cases being in {n} clusters.",
        )
        return [Note(allowed_for, {"n": size.clusters or 0})]


def _distinct(codes: Array) -> Array:
    """In rising order. `np.unique` hashes them first, which takes several times as long."""
    ordered = np.sort(codes)
    return np.asarray(ordered[run_starts(ordered)])


def _cluster_influence(estimator: Estimator, ref: MetricRef, size: int) -> Array:
    parts = zip(estimator.cases.by_class(), estimator.influence(ref), strict=True)
    sums = [np.bincount(np.asarray(cases.cluster), cases.weighted(u), size) for cases, u in parts]
    return np.asarray(sums[0] + sums[1])
