"""Whether probabilities can be taken at face value: calibration and decision curves."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from fourfold.core.confusion import Array, Limits, Values
from fourfold.core.estimate import Confidence
from fourfold.stats.sorted_scores import SortedScores, Sweep
from fourfold.stats.threads import IN_CACHE, by_blocks, dot, fill
from fourfold.stats.variance import Variance, unbiased

_MOST_STEPS, LONGEST_STEP, SETTLED = 500, 4.0, 1e-7
# A fit to the means of neighbours starts the full one so close that it mostly needs one pass.
_WARM_UP_CASES, _NEIGHBOURS = 200_000, 64
# The lengths of the runs from each end, where scores lie further apart; and how many have each.
_NEAR_AN_END, _OF_EACH_LENGTH = (1, 1, 2, 4, 8, 16, 32), 1024
# A sum whose terms are this much larger has lost too many digits.
_MOST_CANCELLED = 1e4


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
            mass = side.cases.mass
            classes.append(
                _Class(side.scores[inner], None if mass is None else mass[inner], outcome)
            )
        return classes

    def fit(self, with_slope: bool, of_intercept: bool = False) -> Fit:
        """The slope, or the intercept of that line; or else the intercept with a slope of 1."""
        classes, at = self._classes, int(with_slope and not of_intercept)
        if with_slope:
            (low1, high1), (low0, high0) = (_logits(each.scores[[0, -1]]) for each in classes)
            if low1 == high1 == low0 == high0:
                raise Unfit("constant_scores")
            if low1 >= high0 or low0 >= high1:
                raise Unfit("perfect_separation")
        line = np.array([0.0, 0.0 if with_slope else 1.0])
        if is_long := sum(len(each.scores) for each in classes) > _WARM_UP_CASES:
            line = _maximise([each.thinned() for each in classes], line, with_slope)[0]
        line, inverse, last = _maximise(classes, line, with_slope)
        row = inverse[at]

        def moved(each: _Class, block: slice) -> Array:
            logits = _logits(each.scores[block])
            return np.asarray((each.outcome - _logistic(line, logits)) * (row[0] + row[1] * logits))

        def influence() -> list[Array]:
            found = [np.zeros(len(side.cases)) for side in self.ranking.sides]
            for target, inner, each in zip(found, self._inner, classes, strict=True):
                fill(target[inner], partial(moved, each))
            return found

        def plain_variance() -> float:
            weights = [unbiased(len(side.cases)) for side in self.ranking.sides]
            terms = np.array([row[0] ** 2, 2 * row[0] * row[1], row[1] ** 2]) * last.squares
            # The last step is too short to show in limits so narrow, so another pass is needed
            # only where the scores are nearly all alike.
            if is_long and np.abs(terms).sum() < _MOST_CANCELLED * terms.sum():
                return float(np.dot(weights, terms.sum(axis=1)))
            return float(np.dot(weights, [_squares(moved, each) for each in classes]))

        return Fit(line[at], row[at], influence, plain_variance)


@dataclass(frozen=True, eq=False)
class _Class:
    scores: Array
    mass: Array | None
    outcome: int

    def thinned(self) -> "_Class":
        """Each run of neighbours as one row, at their mean."""
        if (size := len(self.scores)) < _OF_EACH_LENGTH:
            return self
        # The ends stay, so that the two classes overlap as they did.
        near = np.r_[0, np.repeat(_NEAR_AN_END, _OF_EACH_LENGTH).cumsum()]
        near = near[near < size / 2]
        starts = np.r_[near[:-1], near[-1] : size - near[-1] : _NEIGHBOURS, size - near[:0:-1]]
        if self.mass is None:
            mass, sums = np.diff(starts, append=size), np.add.reduceat(self.scores, starts)
        else:
            mass, sums = (np.add.reduceat(x, starts) for x in (self.mass, self.mass * self.scores))
        means = (sums / np.where(mass > 0, mass, 1)).clip(self.scores[0], self.scores[-1])
        return replace(self, scores=means, mass=mass)


def _logits(scores: Array) -> Array:
    odds = 1 - scores
    return np.asarray(np.log(np.divide(scores, odds, out=odds), out=odds))


def _logistic(line: Array, logits: Array) -> Array:
    """The risks that a line gives to these logits."""
    risks = logits * -line[1]
    risks -= line[0]
    with np.errstate(over="ignore"):
        np.exp(risks, out=risks)
    risks += 1
    return np.asarray(np.divide(1, risks, out=risks))


def _moved_by(intercept: float, scores: Array) -> Array:
    """The same for a slope of 1, which needs no logarithm."""
    risks = 1 - scores
    with np.errstate(over="ignore"):
        risks *= np.exp(-intercept)
    risks += scores
    return np.asarray(np.divide(scores, risks, out=risks))


def _squares(values: Callable[[_Class, slice], Array], each: _Class) -> float:
    def of_a_block(block: slice) -> float:
        return dot(part := values(each, block), part)

    return sum(by_blocks(of_a_block, len(each.scores), IN_CACHE))


class _Pass(NamedTuple):
    """What one pass over the cases gives, at a line."""

    gradient: Array
    information: Array
    # For each class, if a row is one case: the sums of residual² times 1, the logit and its square.
    squares: Array


def _pass(classes: list[_Class], line: Array, with_slope: bool) -> _Pass:
    def of_a_block(each: _Class, block: slice) -> list[float]:
        scores = each.scores[block]
        logits = _logits(scores) if with_slope else None
        fitted = _moved_by(line[0], scores) if logits is None else _logistic(line, logits)
        rest = 1 - fitted
        # The residuals without their sign, which is that of the class.
        misses, others = (rest, fitted) if each.outcome else (fitted, rest)
        sign = 1 if each.outcome else -1
        if each.mass is not None:
            misses *= each.mass[block]
        plain = [sign * misses.sum(), dot(misses, others), dot(misses, misses)]
        if logits is None:
            return [*plain, *[0.0] * 5]
        moments = misses * logits
        others *= logits
        first = sign * moments.sum(), dot(misses, others), dot(moments, misses)
        return [*plain, *first, dot(moments, others), dot(moments, moments)]

    parts = (by_blocks(partial(of_a_block, each), len(each.scores), IN_CACHE) for each in classes)
    sums = np.array([np.sum(part, axis=0) for part in parts])
    total = sums.sum(axis=0)
    return _Pass(total[[0, 3]], total[[1, 4, 4, 6]].reshape(2, 2), sums[:, [2, 5, 7]])


def _maximise(classes: list[_Class], line: Array, with_slope: bool) -> tuple[Array, Array, _Pass]:
    """Newton's method. Gives the line, the inverse of the information there, and the last pass."""
    last = _pass(classes, line, with_slope)
    for _ in range(_MOST_STEPS):
        inverse = _inverse(last.information, with_slope)
        step = inverse @ last.gradient
        if np.abs(step).max() <= SETTLED * max(1, np.abs(line).max()):
            return line + step, inverse, last
        step *= min(1, LONGEST_STEP * max(1, np.abs(line).max()) / np.abs(step).max())
        rise = last.gradient @ step
        for _ in range(60):
            last = _pass(classes, line + step, with_slope)
            # Not far past the top.
            if last.gradient @ step >= -rise / 2 and last.information[0, 0] > 0:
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
        mean = sum(side.total_score for side in sample.sides) / mass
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
