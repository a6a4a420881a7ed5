"""The variance of a partly labelled sample whose cases have sampling weights, or are clustered.

Each stratum's labelled cases are weighted up to its total, so a case moves an estimate in two ways:
by adding to that total and, if it has a label, by its distance from the stratum's mean (Särndal,
Swensson and Wretman, 1992, chapter 9).
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fourfold.core.cases import Cases
from fourfold.core.confusion import Array, Values
from fourfold.core.estimate import Confidence
from fourfold.stats.two_phase import Strata
from fourfold.stats.variance import DesignEffect, Part, Variance, inflation, unbiased

_TINY, _ROUNDING = 1e-30, 1e-14


@dataclass(frozen=True, eq=False)
class FirstPhase:
    """All the cases, with a label or not; and the labelled ones, weighted to stand for them."""

    everyone: Cases
    labelled: Cases

    @cached_property
    def sizes(self) -> Array:
        """The total weight of each stratum."""
        return np.bincount(np.asarray(self.everyone.stratum), self.everyone.mass).astype(np.float64)

    def _by_stratum(self, cases: Cases, amounts: Array | None) -> Array:
        return np.bincount(np.asarray(cases.stratum), amounts, len(self.sizes))

    @cached_property
    def _labelled_share(self) -> Array:
        everyone = self.everyone
        marks = np.ones(len(everyone)) if everyone.labelled is None else everyone.labelled
        return _divided(self._by_stratum(everyone, everyone.weighted(marks)), self.sizes)

    @cached_property
    def _squares(self) -> Array:
        everyone = self.everyone
        return self._by_stratum(everyone, everyone.weighted(_weights(everyone)))

    @cached_property
    def correction(self) -> Array:
        """For each stratum, what makes the variance among its labels unbiased."""
        labels = self._by_stratum(self.labelled, self.labelled.count)
        return np.asarray(labels / np.maximum(labels - 1, 1))

    def variances(self, cases: Cases, influence: Array, known: Values = 0.0) -> tuple[float, float]:
        """If the cases were independent, and over their clusters.

        `known` is the influence of a case in each stratum that has no label.
        """
        everyone, stratum = self.everyone, np.asarray(cases.stratum)
        count = 1.0 if cases.count is None else cases.count
        # At a stated prevalence each class has been rescaled, which is undone for the shares.
        ours, theirs = (np.bincount(~c.truth, c.mass, 2) for c in (self.labelled, cases))
        weight = _weights(cases) * _divided(ours, theirs)[(~cases.truth).astype(np.intp)]
        moved, mass = _weights(cases) * influence, self._by_stratum(cases, weight * count)
        means = np.where(mass > 0, _divided(self._by_stratum(cases, moved * count), mass), known)
        # One label shows no spread, so it is set against the whole sample's mean, which is 0.
        is_lone = self._by_stratum(cases, cases.count) == 1
        within = moved - weight * np.where(is_lone, 0, means)[stratum]
        within *= np.sqrt(np.maximum(self.correction, 1))[stratum]
        added = weight * (self._labelled_share * means)[stratum]
        independent = np.sum(count * within * (within + 2 * added)) + self._squares @ means**2
        if cases.cluster is None:
            return float(independent), float(independent)
        sums = np.bincount(
            np.asarray(everyone.cluster), everyone.weighted(means[np.asarray(everyone.stratum)])
        )
        sums += np.bincount(cases.cluster, count * within, len(sums))
        return float(independent), float(sums @ sums)

    def spread(self, parts: Sequence[Part], confidence: Confidence) -> Variance:
        parts = [(cases, influence) for cases, influence in parts if len(cases)]
        cases = Cases.joined([_bare(cases) for cases, _u in parts])
        independent, clustered = self.variances(cases, np.concatenate([u for _c, u in parts]))
        if cases.cluster is None:
            return Variance(independent)
        factor = _over_clusters(clustered, independent, [each for each, _u in parts], confidence)
        return Variance(independent * factor, factor)


@dataclass(frozen=True, eq=False)
class TwoPhaseEffect(DesignEffect):
    """How many times more a function of the cells varies than its strata's own sizes tell."""

    first: FirstPhase
    # Of each labelled row.
    cell: Array
    strata: Strata

    def inflation(
        self, function: Callable[[Array], Values], domain: Array | None, confidence: Confidence
    ) -> Values:
        first, strata, cases = self.first, self.strata, self.first.labelled
        cells, present = np.arange(strata.seen.shape[1]), first.sizes > 0
        # What is estimated at all is the same for every cell of a stratum that has no label.
        filled = np.where(strata.labels[:, None] > 0, strata.seen, strata.possible)
        shares = filled / filled.sum(axis=1, keepdims=True)
        totals = first.sizes[present] @ shares
        with np.errstate(all="ignore"):
            # A step along the imaginary axis gives a derivative with no rounding error.
            step = _TINY * totals.sum()
            gradient = np.array([function(totals + (cells == c) * step * 1j).imag for c in cells])
            gradient[abs(gradient) < _ROUNDING * abs(gradient).max()] = 0
            gradient /= abs(gradient).max() or 1
            means = np.zeros(len(present))
            means[present] = shares @ gradient
            independent, clustered = first.variances(cases, gradient[self.cell], means)
            spread = (shares @ gradient**2 - means[present] ** 2) * first.correction[present]
            within = _divided(first.sizes[present] ** 2 * spread, strata.labels).sum()
            assumed = within + strata.unit * first.sizes @ means**2
        if cases.cluster is None:
            return max(independent / assumed, 1.0) if assumed > 0 else 1.0
        if domain is None and len(cells) == 4 and not totals.all():
            clustered = 0  # an empty cell's cases would show how alike a cluster's are
        marks = [cases.truth, ~cases.truth] if domain is None else [domain[self.cell]]
        parts = [cases.take(np.flatnonzero(each)) for each in marks if each.any()]
        return _over_clusters(clustered, assumed, parts or [first.everyone], confidence)


def _over_clusters(
    clustered: float, independent: float, parts: Sequence[Cases], confidence: Confidence
) -> float:
    """The inflation, where the part that reaches the fewest clusters sets the freedom."""
    counts = [len(np.unique(np.asarray(each.cluster))) for each in parts]
    worst = max(each.size / n for each, n in zip(parts, counts, strict=True))
    clustered *= unbiased(min(counts))
    return float(inflation(clustered, independent, min(counts), worst, confidence))


def _bare(cases: Cases) -> Cases:
    count = np.ones(len(cases)) if cases.count is None else cases.count
    bare = Cases(cases.truth, cluster=cases.cluster, stratum=cases.stratum)
    return replace(bare, weight=_weights(cases), count=count)


def _weights(cases: Cases) -> Array:
    return np.ones(len(cases)) if cases.weight is None else cases.weight


def _divided(part: Array, whole: Array) -> Array:
    return np.asarray(np.divide(part, whole, out=np.zeros(len(part)), where=whole > 0))
