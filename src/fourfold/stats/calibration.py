"""Whether probabilities can be taken at face value: calibration and decision curves."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain

import numpy as np

from fourfold.core.confusion import Array, Limits, Values
from fourfold.core.estimate import Confidence
from fourfold.stats.sorted_scores import SortedScores, Sweep
from fourfold.stats.threads import BLOCK, by_blocks, fill
from fourfold.stats.variance import Variance, unbiased

_MOST_STEPS, LONGEST_STEP, SETTLED = 500, 4.0, 1e-7
# A fit to the means of neighbours starts the full one so close that it mostly needs one pass.
_WARM_UP_CASES, _NEIGHBOURS, _ENDS = 200_000, 64, 4096
_IN_CACHE = BLOCK // 4


class Unfit(Exception):
    """There is no finite fit. The argument is the reason's code."""


@dataclass(frozen=True, eq=False)
class Fit:
    value: float
    # The variance if the fitted curve is the true one and the cases are independent.
    model_variance: float
    influence: Callable[[], list[Array]]
    plain_variance: Callable[[], float]


@dataclass(frozen=True, eq=False)
class Calibration:
    ranking: SortedScores

    @cached_property
    def _inner(self) -> list[slice]:
        """Each class's rows of finite logit. A right 0 or 1 adds nothing to the likelihood."""
        positives, negatives = (side.scores for side in self.ranking.sides)
        if positives[0] == 0 or negatives[-1] == 1:
            raise Unfit("certain_and_wrong")
        inner = [
            slice(0, np.searchsorted(positives, 1)),
            slice(np.searchsorted(negatives, 0, "right"), None),
        ]
        if not (len(positives[inner[0]]) and len(negatives[inner[1]])):
            raise Unfit("perfect_separation")
        return inner

    @cached_property
    def _classes(self) -> list["_Class"]:
        classes = []
        for side, inner, outcome in zip(self.ranking.sides, self._inner, (1, 0), strict=True):
            scores, mass = side.scores[inner], side.cases.mass
            logits = fill(np.empty(len(scores)), partial(_logits, scores))
            classes.append(_Class(logits, None if mass is None else mass[inner], outcome))
        return classes

    def fit(self, with_slope: bool, of_intercept: bool = False) -> Fit:
        """The slope, or the intercept of that line; or else the intercept with a slope of 1."""
        classes, at = self._classes, int(with_slope and not of_intercept)
        if with_slope:
            (low1, high1), (low0, high0) = (each.logits[[0, -1]] for each in classes)
            if low1 == high1 == low0 == high0:
                raise Unfit("constant_scores")
            if low1 >= high0 or low0 >= high1:
                raise Unfit("perfect_separation")
        line = np.array([0.0, 0.0 if with_slope else 1.0])
        if sum(len(each.logits) for each in classes) > _WARM_UP_CASES:
            line = _maximise([each.thinned() for each in classes], line, with_slope)[0]
        line, inverse = _maximise(classes, line, with_slope)
        row = inverse[at]

        def moved(each: _Class, block: slice) -> Array:
            logits = each.logits[block]
            residuals = each.outcome - _logistic(line[0] + line[1] * logits)
            return np.asarray(residuals * (row[0] + row[1] * logits))

        def influence() -> list[Array]:
            found = [np.zeros(len(side.cases)) for side in self.ranking.sides]
            for target, inner, each in zip(found, self._inner, classes, strict=True):
                fill(target[inner], partial(moved, each))
            return found

        def squares(each: _Class, block: slice) -> float:
            return float(np.einsum("i,i", part := moved(each, block), part))

        def plain_variance() -> float:
            return sum(
                unbiased(len(side.cases)) * sum(by_blocks(partial(squares, each), len(each.logits)))
                for side, each in zip(self.ranking.sides, classes, strict=True)
            )

        return Fit(line[at], row[at], influence, plain_variance)


@dataclass(frozen=True, eq=False)
class _Class:
    logits: Array
    mass: Array | None
    outcome: int

    def thinned(self) -> "_Class":
        size = len(self.logits)
        # The ends stay, so that the two classes overlap as they did.
        rows = np.arange(size, step=_NEIGHBOURS)
        starts = np.unique(np.r_[rows, :_ENDS, size - _ENDS : size].clip(0, size - 1))
        if self.mass is None:
            mass, sums = np.diff(starts, append=size), np.add.reduceat(self.logits, starts)
        else:
            mass, sums = (np.add.reduceat(x, starts) for x in (self.mass, self.mass * self.logits))
        return replace(self, logits=sums / np.where(mass > 0, mass, 1), mass=mass)


def _logits(scores: Array, block: slice) -> Values:
    return np.log(scores[block] / (1 - scores[block]))


def _logistic(values: Array) -> Values:
    with np.errstate(over="ignore"):
        return 1 / (1 + np.exp(-values))


def _derivatives(classes: list[_Class], line: Array) -> tuple[Array, Array]:
    """The log-likelihood's gradient, and the information."""

    def of_a_block(each: _Class, block: slice) -> list[float]:
        logits = each.logits[block]
        fitted = _logistic(line[0] + line[1] * logits)
        residuals, weights = each.outcome - fitted, fitted * (1 - fitted)
        if each.mass is not None:
            residuals, weights = residuals * each.mass[block], weights * each.mass[block]
        moments = weights * logits
        gradient = residuals.sum(), np.einsum("i,i", residuals, logits)
        return [*gradient, weights.sum(), moments.sum(), np.einsum("i,i", moments, logits)]

    parts = (by_blocks(partial(of_a_block, each), len(each.logits), _IN_CACHE) for each in classes)
    sums = np.sum([*chain(*parts)], axis=0)
    return sums[:2], np.array([sums[2:4], sums[3:5]])


def _maximise(classes: list[_Class], line: Array, with_slope: bool) -> tuple[Array, Array]:
    """Newton's method. Gives the line, and the inverse of the information there."""
    gradient, information = _derivatives(classes, line)
    for _ in range(_MOST_STEPS):
        inverse = _inverse(information, with_slope)
        step = inverse @ gradient
        if np.abs(step).max() <= SETTLED * max(1, np.abs(line).max()):
            return line + step, inverse
        step *= min(1, LONGEST_STEP * max(1, np.abs(line).max()) / np.abs(step).max())
        rise = gradient @ step
        for _ in range(60):
            gradient, information = _derivatives(classes, line + step)
            if gradient @ step >= -rise / 2 and information[0, 0] > 0:  # not far past the top
                break
            step /= 2
        line = line + step
    raise Unfit("no_convergence")


def _inverse(information: Array, with_slope: bool) -> Array:
    (a, b), (_b, c) = information
    with np.errstate(all="ignore"):
        inverse = (
            np.array([[c, -b], [-b, a]]) / (a * c - b * b) if with_slope else np.diag([1 / a, 0])
        )
    if not (np.isfinite(inverse).all() and inverse[0, 0] > 0):
        raise Unfit("no_convergence")
    return inverse


def at_least_the_models(spread: Variance, model_variance: Values, surprise: Values) -> Variance:
    """A model's variance is too small if it is wrong, and the sandwich in a small sample."""
    sandwich = spread.variance + surprise**2 * spread.inflation
    return spread._replace(variance=np.maximum(sandwich, model_variance * spread.inflation))


def wald(value: Values, confidence: Confidence, spread: Variance) -> Limits:
    reach = confidence.z * np.sqrt(spread.variance)
    return value - reach, value + reach


_MOST_BINS, _FEWEST_IN_A_BIN = 10, 10
# Of the positives: the share in the highest bin from which it is split, and down to which.
_MOST_HIDDEN = 0.25, 0.1
RISKS = np.concatenate([np.arange(1, 10) / 1000, np.arange(1, 100) / 100])


def benefit(tp: Values, fp: Values, risk: Values) -> Values:
    return tp - fp * (risk / (1 - risk))


def shifted(risks: Values, log_odds: float) -> Values:
    factor = np.exp(log_odds)
    return risks * factor / (1 - risks + risks * factor)


def prevalence_shift(ranking: SortedScores, prevalence: float) -> float:
    """The log odds that move probabilities from the sample's prevalence to another.

    None are needed if they fit that one better, as a model of the population does in a
    case-control study.
    """

    def log_odds(share: float) -> float:
        with np.errstate(divide="ignore"):
            return float(np.log(share) - np.log1p(-share))

    def misfit(sample: SortedScores) -> float:
        mass = sum(side.total for side in sample.sides)
        mean = sum(side.cases.total(side.scores) for side in sample.sides) / mass
        return abs(log_odds(min(mean, 1)) - log_odds(sample.positives.total / mass))

    if misfit(ranking.at_prevalence(prevalence)) < misfit(ranking):
        return 0.0
    return log_odds(prevalence) - float(np.log(ranking.positives.total / ranking.negatives.total))


def net_benefit(
    ranking: SortedScores, prevalence: float | None, risks: Array = RISKS, shift: float = 0.0
) -> dict[str, Array]:
    """Vickers and Elkin's (2006) decision curve: true alerts less false ones at given odds.

    A case is an alert when its probability, moved by `shift`, is at least the risk.
    """
    cuts = shifted(risks, -shift) if shift else risks
    table = Sweep.of(ranking, cuts).table.at_prevalence(prevalence)
    tp, fp, fn, tn = (cell[:0:-1] / table.total[0] for cell in table)
    return {
        "threshold": risks.copy(),
        "net_benefit": benefit(tp, fp, risks),
        "always": benefit(tp + fn, fp + tn, risks),
    }


def reliability_edges(ranking: SortedScores, finer: bool = False) -> Array:
    """The lowest score of each bin. Bins hold about equal numbers of cases, and split no tie.

    If `finer`, the highest bin is halved for as long as it hides a large share of the positives.
    """
    sweep = Sweep.of(ranking)
    size = sum(side.cases.size for side in ranking.sides)
    bins = min(max(size // _FEWEST_IN_A_BIN, 1), _MOST_BINS)
    alerts = sweep.table.predicted_positives
    shares, found = [*np.arange(bins, 0, -1) / bins], sweep.table.tp
    while finer and shares[-1] * size >= 2 * _FEWEST_IN_A_BIN and len(shares) < 2 * _MOST_BINS:
        top = min(int(np.searchsorted(alerts, shares[-1] * alerts[-1])), len(alerts) - 1)
        if found[top] <= _MOST_HIDDEN[len(shares) > bins] * found[-1]:
            break
        shares.append(shares[-1] / 2)
    steps = np.searchsorted(alerts, np.array(shares) * alerts[-1])
    return np.unique(sweep.thresholds[np.clip(steps, 1, len(alerts) - 1)])
