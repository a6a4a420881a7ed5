"""The measures of a risk model: observed over expected, the ICI, and net benefit at one risk."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from fourfold.core.confusion import Array, Limits, Values
from fourfold.core.estimate import Confidence
from fourfold.stats.calibration import Calibration, Unfit, wald
from fourfold.stats.linearised import Linearised
from fourfold.stats.lowess import Lowess
from fourfold.stats.proportions import difference_limits, wilson
from fourfold.stats.sorted_scores import SortedScores
from fourfold.stats.threads import by_blocks, dot
from fourfold.stats.variance import Variance, effective_size, unbiased

# A variance under this share of the binomial one is only rounding.
_NONE = 1e-12


def share_limits(share: Values, variance: Values, size: Values, confidence: Confidence) -> Limits:
    """Wilson's, at the size that gives this variance; or at `size` where the cases show none."""
    binomial = share * (1 - share)
    is_shown = (binomial > _NONE) & (variance * size > _NONE * binomial)
    trials = np.where(is_shown, binomial / np.where(is_shown, variance, 1), size)
    return wilson(share * trials, trials, confidence)


def ratio_limits(
    ratio: Values, spread: Variance, confidence: Confidence, mean_risk: Values, size: Values
) -> Limits:
    """Of observed over expected, which is a share of positives over the mean risk."""
    share, variance = np.minimum(ratio * mean_risk, 1), spread.variance * mean_risk**2
    low, high = share_limits(share, variance, size / spread.inflation, confidence)
    return low / mean_risk, high / mean_risk


def _size(ranking: SortedScores) -> float:
    """Kish's effective number of cases."""
    sides = [side for side in ranking.sides if side.total]
    squares = sum(side.total**2 / effective_size(side.cases) for side in sides)
    return sum(side.total for side in sides) ** 2 / squares


def observed_expected(ranking: SortedScores, confidence: Confidence) -> Linearised:
    classes = list(zip(ranking.sides, (1, 0), strict=True))
    expected = sum(side.total_score for side in ranking.sides)
    if not expected:
        raise Unfit("no_risk")
    value = ranking.positives.total / expected

    def influence() -> list[Array]:
        return [(outcome - value * side.scores) / expected for side, outcome in classes]

    def squares(scores: Array, outcome: int, block: slice) -> float:
        moved = value * scores[block]
        return dot(np.subtract(outcome, moved, out=moved), moved)

    def plain_variance() -> float:
        sums = (
            unbiased(len(side.cases))
            * sum(by_blocks(partial(squares, side.scores, outcome), len(side.cases)))
            for side, outcome in classes
        )
        return sum(sums) / expected / expected

    mean = expected / sum(side.total for side in ranking.sides)
    limits = partial(
        ratio_limits, value, confidence=confidence, mean_risk=mean, size=_size(ranking)
    )
    return Linearised(value, influence, "wilson_ratio", limits, plain_variance)


def calibration_index(ranking: SortedScores, confidence: Confidence) -> Linearised:
    """Austin and Steyerberg's (2019) ICI.

    Noise only adds to it, so no lower limit is known. It is at least the mean of the residuals,
    each with the sign of the true gap, and the standard error of such a mean gives the upper one.
    """
    smooth = Lowess.of(ranking)
    gaps = np.abs(smooth.fitted - smooth.risks)
    value = float(smooth.shares @ gaps)
    signs = np.where(smooth.fitted < smooth.risks, -1, 1)
    moved = (signs * smooth.residuals + gaps - value) / smooth.masses.sum()

    def plain_variance() -> float:
        sums = (moved * moved * smooth.rows).sum(axis=1)
        return float(sums @ [unbiased(len(side.cases)) for side in ranking.sides])

    def limits(spread: Variance) -> Limits:
        # As in Wilson's limit, so that a sample with no event still leaves room for some.
        room = confidence.z**2 * spread.inflation / _size(ranking) / 2
        return 0.0, value + room + math.sqrt(confidence.z**2 * spread.variance + room**2)

    return Linearised(value, partial(smooth.of_rows, moved), "upper_limit", limits, plain_variance)


def band(smooth: Lowess, ranking: SortedScores, spread: Variance, confidence: Confidence) -> Limits:
    """The limits of the smoothed curve at each node: the outer of Wald's and Wilson's."""
    nearby = _size(ranking) / ((smooth.weights * smooth.masses.sum()) ** 2 @ smooth.shares)
    share, size = smooth.at_nodes, nearby / spread.inflation
    # A local line may end near 0 and still vary, which Wilson's limits would take for few cases.
    capped = np.minimum(spread.variance, 2 * share * (1 - share) / size)
    with np.errstate(all="ignore"):
        low, high = share_limits(share, capped, size, confidence)
    least, most = np.clip(wald(share, confidence, spread), 0, 1)
    return np.minimum(low, least), np.maximum(high, most)


def recalibration_intercept(ranking: SortedScores, confidence: Confidence) -> Linearised:
    """That of the line whose slope is the calibration slope. A prevalence moves it alone."""
    sampled = ranking.sampled or ranking
    fit = Calibration(sampled).fit(with_slope=True, of_intercept=True)
    factors = [now.total / was.total for now, was in zip(ranking.sides, sampled.sides, strict=True)]
    value = fit.value + math.log(factors[0] / factors[1])

    def influence() -> list[Array]:
        return [moved / factor for moved, factor in zip(fit.influence(), factors, strict=True)]

    limits = partial(wald, value, confidence)
    return Linearised(value, influence, "sandwich", limits, fit.plain_variance, fit.model_variance)


def net_benefit(risk: float, ranking: SortedScores, confidence: Confidence) -> Linearised:
    """Of treating from that risk: the positives treated, less the negatives treated at its odds."""
    return _weighed_shares((1, -risk / (1 - risk)), True, risk, ranking, confidence)


def net_benefit_gain(risk: float, ranking: SortedScores, confidence: Confidence) -> Linearised:
    """Over treating all: the negatives spared at those odds, less the positives missed."""
    return _weighed_shares((-1, risk / (1 - risk)), False, risk, ranking, confidence)


def net_benefit_of_all(risk: float, ranking: SortedScores, confidence: Confidence) -> Linearised:
    """It follows from the prevalence alone, so it is exact at a stated one."""
    found = _weighed_shares((1, -risk / (1 - risk)), True, 0, ranking, confidence)
    share = found.value * (1 - risk) + risk

    def limits(spread: Variance) -> Limits:
        variance, size = spread.variance * (1 - risk) ** 2, _size(ranking) / spread.inflation
        low, high = share_limits(np.clip(share, 0, 1), variance, size, confidence)
        return (low - risk) / (1 - risk), (high - risk) / (1 - risk)

    return replace(found, method="exact" if ranking.sampled else "wilson", limits=limits)


def _weighed_shares(
    worth: tuple[float, float],
    treated: bool,
    risk: float,
    ranking: SortedScores,
    confidence: Confidence,
) -> Linearised:
    """The mean worth of a case, where only those `treated`, or only the others, have any."""
    totals = np.array([side.total for side in ranking.sides])
    cuts = [int(side.scores.searchsorted(risk)) for side in ranking.sides]
    rows = [slice(cut, None) if treated else slice(cut) for cut in cuts]
    counted = [s.cases.take(each).total_mass for s, each in zip(ranking.sides, rows, strict=True)]
    value = float(np.dot(worth, counted) / totals.sum())

    def influence() -> list[Array]:
        found = [np.full(len(side.cases), -value / totals.sum()) for side in ranking.sides]
        for moved, each, own in zip(found, rows, worth, strict=True):
            moved[each] += own / totals.sum()
        return found

    def limits(spread: Variance) -> Limits:
        """Wilson's for the two shares, at the sizes that give the design's variance, combined."""
        if ranking.sampled:
            shares, factors = np.minimum(counted / totals, 1), worth * totals / totals.sum()
            sizes, correlation = np.array([effective_size(s.cases) for s in ranking.sides]), 0.0
        else:
            shares, factors = np.minimum(counted / totals.sum(), 1), np.array(worth)
            sizes = np.full(2, _size(ranking))
            correlation = -math.sqrt(min(shares.prod() / max((1 - shares).prod(), _NONE), 1))
        a, b = factors * np.sqrt(shares * (1 - shares) / sizes)
        binomial = a * a + b * b + 2 * correlation * a * b
        is_shown = binomial > _NONE * (factors**2 / sizes**2).min() and spread.variance > 0
        sizes = sizes / (spread.variance / binomial if is_shown else spread.inflation)
        low, high = wilson(shares * sizes, sizes, confidence)
        terms = np.array([shares, low, high]).T * np.abs(factors)[:, None]
        gained, lost = terms if worth[0] > 0 else terms[::-1]
        return difference_limits(tuple(gained), tuple(lost), correlation)

    return Linearised(value, influence, "wilson_mover", limits)
