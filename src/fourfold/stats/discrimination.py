"""How well scores put positives above negatives: ROC AUC and average precision."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from fourfold.core.confusion import Array, Limits, Table, Values
from fourfold.core.estimate import Confidence
from fourfold.stats.proportions import boundary, wilson
from fourfold.stats.sorted_scores import Side, SortedScores, run_starts
from fourfold.stats.threads import BLOCK, by_blocks
from fourfold.stats.variance import Variance, unbiased

# For the positives and for the negatives, as `spread.Part` defines it.
Influence = tuple[Array, Array]


def roc_auc(ranking: SortedScores) -> float:
    """The chance that a positive outscores a negative, a tie counting for half."""
    positives, negatives = ranking.sides
    doubled = sum(positives.cases.total(negatives.below(rank)) for rank in ranking.crossing)
    return min(doubled / (2 * positives.total * negatives.total), 1.0)


def tied_share(ranking: SortedScores) -> float:
    """Of the pairs of a positive and a negative. Half of it bounds what ties do to the AUC."""
    positives, negatives = ranking.sides
    lower, no_higher = map(negatives.below, ranking.crossing)
    return positives.cases.total(no_higher - lower) / (
        positives.total * negatives.total or math.nan
    )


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
        moved = lower[block] + no_higher[block] - 2 * n * auc
        return float(np.einsum("i,i", moved, moved))

    def of_negatives(block: slice) -> float:
        runs = np.diff(edges[block], append=edges[block.stop] if block.stop < len(edges) else n)
        moved = step * np.arange(block.start + 1.0, block.stop + 1) - centre
        return float(np.einsum("i,i", moved * moved, runs))

    squares = sum(by_blocks(of_positives, m)), sum(by_blocks(of_negatives, len(edges)))
    unbiased_sum = unbiased(m) * squares[0] + unbiased(n) * (squares[1] + edges[0] * centre**2)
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
        sums = (np.sum(sizes * tp / (tp + fp)) for sizes, tp, fp in _runs_of_positives(ranking))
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


def _runs_of_positives(ranking: SortedScores) -> Iterator[tuple[Array, Array, Array]]:
    """If each row is one case: a block at a time, the size of each run of ties, its tp and fp."""
    scores, (m, n) = ranking.positives.scores, (len(side.cases) for side in ranking.sides)
    edges = np.unique(np.r_[np.searchsorted(scores, scores[::BLOCK]), m]).tolist()
    for start, end in pairwise(edges):
        starts = start + run_starts(scores[start:end])
        yield np.diff(starts, append=end), float(m) - starts, float(n) - ranking.crossing[0][starts]


def average_precision_variance(ranking: SortedScores, value: float) -> float:
    """As `delong_variance` is for the AUC."""
    m, n = (len(side.cases) for side in ranking.sides)
    of_positives = of_negatives = gained = harmed = 0.0
    for sizes, tp, fp in _runs_of_positives(ranking):
        shares = sizes / (tp + fp) ** 2
        gains, harms = gained + (shares * fp).cumsum(), harmed + (shares * tp).cumsum()
        of_positives += np.einsum("i,i", sizes, (tp / (tp + fp) - value + gains) ** 2)
        # Each run adds to the harm of all the negatives that score no lower.
        of_negatives += np.einsum("i,i", fp, shares * tp * (2 * harms - shares * tp))
        gained, harmed = gains[-1], harms[-1]
    return float(unbiased(m) * of_positives + unbiased(n) * of_negatives) / m**2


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
