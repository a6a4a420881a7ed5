"""How well scores put positives above negatives: ROC AUC and average precision."""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import TypeVar

import numpy as np

from fourfold.core.confusion import Array, Limits, Table, Values
from fourfold.core.estimate import Confidence
from fourfold.stats.proportions import boundary, wilson
from fourfold.stats.sorted_scores import Side, SortedScores, has_ties, run_starts
from fourfold.stats.threads import IN_CACHE, by_blocks, dot, in_parallel
from fourfold.stats.variance import Variance, unbiased

R = TypeVar("R")
# For the positives and for the negatives, as `spread.Part` defines it.
Influence = tuple[Array, Array]


def roc_auc(ranking: SortedScores) -> float:
    """The chance that a positive outscores a negative, a tie counting for half."""
    positives, negatives = ranking.sides
    lower, no_higher = ranking.crossing
    won = positives.cases.total(negatives.below(lower))
    not_lost = won if no_higher is lower else positives.cases.total(negatives.below(no_higher))
    return min((won + not_lost) / (2 * positives.total * negatives.total), 1.0)


def tied_share(ranking: SortedScores) -> float:
    """Of the pairs of a positive and a negative. Half of it bounds what ties do to the AUC."""
    positives, negatives = ranking.sides
    lower, no_higher = ranking.crossing
    tied = 0.0
    if no_higher is not lower:
        tied = positives.cases.total(negatives.below(no_higher) - negatives.below(lower))
    return tied / (positives.total * negatives.total or math.nan)


def partial_roc_auc(sweep: Table, most: float) -> float:
    """The area up to a false positive rate, scaled so that chance gives 0.5 (McClish, 1989)."""
    rate, recall = sweep.fp / sweep.fp[-1], sweep.tp / sweep.tp[-1]
    end = np.searchsorted(rate, most, "right")
    last = np.interp(most, rate[end - 1 : end + 1], recall[end - 1 : end + 1])
    area = np.trapezoid(np.append(recall[:end], last), np.append(rate[:end], most))
    return float(1 + (area - most**2 / 2) / (most - most**2 / 2)) / 2


def roc_auc_influence(ranking: SortedScores, auc: float) -> Influence:
    positives, negatives = ranking.sides
    lower, no_higher = ranking.crossing
    # Twice the negatives that each positive beats, and twice the positives that each negative does.
    of_positives = np.add(negatives.below(lower), negatives.below(no_higher), dtype=np.float64)
    size, mass = len(negatives.cases), positives.cases.mass
    passed = np.bincount(lower, mass, size + 1)
    passed += passed if no_higher is lower else np.bincount(no_higher, mass, size + 1)
    pairs = 2 * positives.total * negatives.total
    # In place, since these may be long.
    of_positives -= 2 * negatives.total * auc
    of_positives /= pairs
    of_negatives = passed.cumsum(out=passed)[:size] - 2 * positives.total * (1 - auc)
    of_negatives /= -pairs
    return of_positives, of_negatives


def share_below(side: Side, scores: Array) -> Array:
    """Of a class, the share that each of these scores beats, a tie counting for half."""
    ranks = (np.searchsorted(side.scores, scores, end) for end in ("left", "right"))
    return np.asarray(sum(map(side.below, ranks)) / (2 * side.total))


def delong_variance(ranking: SortedScores, auc: float) -> float:
    """What `spread` makes of that influence when each row is one independent case, but faster.

    The negatives between two positives all have the same influence, so each run counts once.
    """
    m, n = (len(side.cases) for side in ranking.sides)
    lower, no_higher = ranking.crossing
    # At each edge, the negatives fall behind one more positive; or, with ties, one more half.
    edges, step = (lower, 2) if no_higher is lower else (np.sort(np.r_[lower, no_higher]), 1)
    centre = 2 * m * (1 - auc)

    def of_positives(block: slice) -> float:
        moved = (lower[block] + no_higher[block]).astype(np.float64)
        moved -= 2 * n * auc
        return dot(moved, moved)

    def of_negatives(block: slice) -> float:
        """Of the runs that start at these edges."""
        ends = edges[block.start : block.stop + 1]
        moved = np.arange(step * (block.start + 1.0), step * (block.stop + 1), step)
        moved -= centre
        return dot(np.square(moved, out=moved), (ends[1:] - ends[:-1]).astype(np.float64))

    first_and_last = edges[0] * centre**2 + (n - edges[-1]) * (2 * m - centre) ** 2
    squares = [
        sum(by_blocks(*each, IN_CACHE))
        for each in ((of_positives, m), (of_negatives, len(edges) - 1))
    ]
    unbiased_sum = unbiased(m) * squares[0] + unbiased(n) * (squares[1] + first_and_last)
    return float(unbiased_sum / (2.0 * m * n) ** 2)


def roc_auc_limits(
    sizes: Sequence[Values], auc: Values, spread: Variance, confidence: Confidence
) -> Limits:
    """The outer limits of DeLong's interval on the logit scale and Newcombe's score interval."""
    m, n = (size / spread.inflation for size in sizes)
    bracket = np.maximum((m + n) / 2 - 1, 0)

    def accepts(area: Values) -> Values:
        # Hanley and McNeil's variance, with the mean class size for both (Newcombe, 2006).
        shape = 1 + bracket * ((1 - area) / (2 - area) + area / (1 + area))
        return (auc - area) ** 2 <= confidence.z**2 * area * (1 - area) * shape / (m * n)

    low, high = boundary(accepts, auc, np.multiply.outer([0.0, 1.0], np.ones_like(auc)))
    if confidence.exact:
        # So few cases may all be out of order by chance, however unlikely a normal tail makes it.
        unlucky = confidence.tail ** (1 / np.minimum(m, n))
        low, high = np.minimum(low, unlucky), np.maximum(high, 1 - unlucky)
    return _outer((low, high), logit_limits(auc, spread.variance, confidence))


def _precision_terms(ranking: SortedScores) -> tuple[Array, Array, Array]:
    """At each positive's score: tp, fp, and the end of its run of tied positives."""
    positives, negatives = ranking.sides
    starts = run_starts(positives.scores)
    sizes = np.diff(starts, append=len(positives.scores))
    start, end = starts.repeat(sizes), (starts + sizes).repeat(sizes)
    return positives.from_(start), negatives.from_(ranking.crossing[0]), end


def average_precision(ranking: SortedScores) -> float:
    """The mean precision at the score of each positive, without interpolation."""
    if ranking.positives.cases.mass is None and ranking.negatives.cases.mass is None:
        sums = _by_runs(lambda sizes, tp, fp: np.sum(sizes * tp / (tp + fp)), ranking)
        return min(float(sum(sums)) / ranking.positives.total, 1.0)
    tp, fp, _end = _precision_terms(ranking)
    return min(ranking.positives.cases.total(tp / (tp + fp)) / ranking.positives.total, 1.0)


def average_precision_range(ranking: SortedScores) -> Limits:
    """What it lies between, whatever the order of the cases that are tied."""
    positives, negatives = ranking.sides
    tp, fp, end = _precision_terms(ranking)
    earlier_tp, earlier_fp = positives.from_(end), negatives.from_(ranking.crossing[1])
    # At worst the tied positives come last, one by one: the mean of that precision is a logarithm.
    tied = tp - earlier_tp
    lost = np.where(fp > 0, fp / tied * np.log1p(tied / (earlier_tp + fp)), 0)
    best = tp / (tp + earlier_fp)
    low, high = (positives.cases.total(each) / positives.total for each in (1 - lost, best))
    return low, high


def average_precision_influence(ranking: SortedScores, value: float) -> Influence:
    positives, negatives = ranking.sides
    tp, fp, end = _precision_terms(ranking)
    alerts = (tp + fp).astype(np.float64)
    # A case changes the precision at every positive that scores no higher than it does.
    of_positives = tp / alerts - value + positives.below(end, fp / alerts**2)
    harm = positives.cases.weighted(tp / alerts**2)
    size = len(negatives.cases)
    of_negatives = np.bincount(ranking.crossing[0], harm, size + 1).cumsum()[:size]
    return of_positives / positives.total, of_negatives / -positives.total


def _by_runs(work: Callable[[Array, Array, Array], R], ranking: SortedScores) -> list[R]:
    """The result for each block of positives, from the size, tp and fp of its runs of ties.

    Each row must be one case.
    """
    scores, (m, n) = ranking.positives.scores, (len(side.cases) for side in ranking.sides)
    edges = np.unique(np.r_[np.searchsorted(scores, scores[::IN_CACHE]), m]).tolist()
    lower = ranking.crossing[0]

    def of_a_block(ends: tuple[int, int]) -> R:
        start, end = ends
        if not has_ties(scores[start:end]):
            tp = np.arange(float(m - start), m - end, -1)
            return work(np.ones(len(tp)), tp, float(n) - lower[start:end])
        starts = start + run_starts(scores[start:end])
        sizes = np.diff(starts, append=float(end))
        return work(sizes, float(m) - starts, float(n) - lower[starts])

    return in_parallel(of_a_block, [*pairwise(edges)], m)


def average_precision_variance(ranking: SortedScores, value: float) -> float:
    """As `delong_variance` is for the AUC."""
    m, n = (len(side.cases) for side in ranking.sides)

    def of_a_block(sizes: Array, tp: Array, fp: Array) -> list[float]:
        """Its sums as if it came first, and what it takes to add those of the earlier blocks."""
        alerts = tp + fp
        precision, shares = tp / alerts, sizes / (alerts * alerts)
        gains, harm = (shares * fp).cumsum(), shares * tp
        moved, harms = precision - value + gains, harm.cumsum()
        weighed, reach = sizes * moved, fp * harm
        # Each run adds to the harm of all the negatives that score no lower.
        squares = dot(weighed, moved), dot(reach, 2 * harms - harm)
        return [*squares, weighed.sum(), sizes.sum(), reach.sum(), gains[-1], harms[-1]]

    of_positives = of_negatives = gained = harmed = 0.0
    for own, others, moved, size, reach, gain, harm in _by_runs(of_a_block, ranking):
        of_positives += own + gained * (2 * moved + gained * size)
        of_negatives += others + 2 * harmed * reach
        gained, harmed = gained + gain, harmed + harm
    return float(unbiased(m) * max(of_positives, 0) + unbiased(n) * of_negatives) / m**2


def average_precision_limits(
    positives: Values, value: Values, spread: Variance, confidence: Confidence
) -> Limits:
    """The outer limits of the linearised logit interval and Wilson's on so many positives."""
    size = positives / spread.inflation
    binomial = wilson(value * size, size, confidence)
    return _outer(binomial, logit_limits(value, spread.variance, confidence))


def logit_limits(value: Values, variance: Values, confidence: Confidence) -> Limits:
    inside = (value > 0) & (value < 1)
    slope = np.where(inside, value * (1 - value), 1)
    reach = np.where(inside, np.minimum(confidence.z * np.sqrt(variance) / slope, 700), 0)
    low, high = (value / (value + (1 - value) * np.exp(step)) for step in (reach, -reach))
    return low, high


def _outer(first: Limits, second: Limits) -> Limits:
    return np.minimum(first[0], second[0]), np.maximum(first[1], second[1])
