"""Whether probabilities can be taken at face value: logistic regression on their logit."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain

import numpy as np

from fourfold.model.confusion import Array, Limits, Values
from fourfold.model.estimate import Confidence
from fourfold.stats.scores.ranking import Ranking
from fourfold.stats.spread import Spread, unbiased
from fourfold.stats.threads import BLOCK, by_blocks, fill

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
    ranking: Ranking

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

    def fit(self, with_slope: bool) -> Fit:
        """The slope; or else the intercept, with the slope fixed at 1."""
        classes = self._classes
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
        row = inverse[int(with_slope)]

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

        return Fit(line[int(with_slope)], row[int(with_slope)], influence, plain_variance)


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


def at_least_the_models(spread: Spread, model_variance: Values, surprise: Values) -> Spread:
    """A model's variance is too small if it is wrong, and the sandwich in a small sample."""
    sandwich = spread.variance + surprise**2 * spread.inflation
    return spread._replace(variance=np.maximum(sandwich, model_variance * spread.inflation))


def wald(value: Values, confidence: Confidence, spread: Spread) -> Limits:
    reach = confidence.z * np.sqrt(spread.variance)
    return value - reach, value + reach
