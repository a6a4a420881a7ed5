"""The metrics from scores in many groups at once, each group being a segment of one array."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from fourfold.core.confusion import Array, Limits, Values
from fourfold.core.estimate import Confidence
from fourfold.stats import calibration, discrimination, losses, risks
from fourfold.stats.variance import Variance


@dataclass(frozen=True, eq=False)
class Segments:
    """Each group has both classes. A row stands for `count` independent cases."""

    truth: Array
    score: Array
    count: Array
    # The rows of each group.
    lengths: Array

    @cached_property
    def starts(self) -> Array:
        return np.asarray(self.lengths.cumsum() - self.lengths)

    def sums(self, values: Array) -> Array:
        return np.add.reduceat(values, self.starts)

    def largest(self, values: Array) -> Array:
        return np.maximum.reduceat(values, self.starts)

    def each(self, of_groups: Array) -> Array:
        """For each row, its group's."""
        return np.repeat(of_groups, self.lengths)

    @cached_property
    def classes(self) -> tuple[Array, Array]:
        """The positives and the negatives that each row stands for."""
        positives = self.count * self.truth
        return positives, self.count - positives

    @cached_property
    def sizes(self) -> tuple[Array, Array]:
        return self.sums(self.classes[0]), self.sums(self.classes[1])

    def variance(self, influence: Array) -> Array:
        """As `spread.independent_variance`."""
        return self.sums(influence * influence * self._unbiased)

    @cached_property
    def _unbiased(self) -> Array:
        positives, negatives = (self.each(size / np.maximum(size - 1, 1)) for size in self.sizes)
        return np.asarray(self.classes[0] * positives + self.classes[1] * negatives)

    @cached_property
    def ranked(self) -> "RankedSegments":
        order = np.argsort(self.score)
        group = self.each(np.arange(len(self.lengths), dtype=np.int16))
        order = order[np.argsort(group[order], kind="stable")]
        score = self.score[order]
        if (tied := (score[1:] == score[:-1]) & (group[1:] == group[:-1])).any():
            run = np.concatenate([[0], (~tied).cumsum()])
            order = order[np.argsort(2 * run + self.truth[order], kind="stable")]
        return RankedSegments(self.truth[order], score, self.count[order], self.lengths, order)

    def in_order(self) -> "Segments":
        """Sums over these do not depend on how the rows arrived."""
        return replace(self.ranked, order=None)


@dataclass(frozen=True, eq=False)
class RankedSegments(Segments):
    """By rising score within each group, negatives first."""

    # Where each row came from, if anything is to go back there.
    order: Array | None

    @property
    def ranked(self) -> "RankedSegments":
        return self

    def unranked(self, values: Array) -> Array:
        if self.order is None:
            return values
        restored = np.empty_like(values)
        restored[self.order] = values
        return restored

    def below(self, values: Array) -> tuple[Array, Array]:
        """For each row: the sums over its group's rows that score lower, and no higher."""
        passed = np.concatenate([[0], values.cumsum()])
        earlier = self.each(passed[self.starts])
        return passed[self._tied[0]] - earlier, passed[self._tied[1]] - earlier

    @cached_property
    def _tied(self) -> tuple[Array, Array] | tuple[slice, slice]:
        """Where each row's run of equal scores starts and ends."""
        new = np.concatenate([[True], self.score[1:] != self.score[:-1], [True]])
        new[self.starts] = True
        if new.all():
            return slice(-1), slice(1, None)
        edges = np.flatnonzero(new)
        return edges[:-1].repeat(np.diff(edges)), edges[1:].repeat(np.diff(edges))

    @cached_property
    def classes_below(self) -> list[tuple[Array, Array]]:
        return [self.below(members) for members in self.classes]


_MOST_STEPS = 25


class InSegments(NamedTuple):
    # NaN for a group that is out of the ordinary, and has to be taken by itself.
    values: Array
    influence: Array
    # What the limits take beside the values and their variances.
    terms: tuple[Array, ...]


class Recipe(NamedTuple):
    method: str
    find: Callable[[Segments], InSegments]
    limits: Callable[..., Limits]


def _roc_auc(segments: Segments) -> InSegments:
    ranked, (m, n) = segments.ranked, segments.sizes
    positives, negatives = (lower + no_higher for lower, no_higher in ranked.classes_below)
    values = np.minimum(ranked.sums(ranked.classes[0] * negatives) / (2 * m * n), 1)
    of_positives = negatives - ranked.each(2 * n * values)
    of_negatives = ranked.each(2 * m * (1 - values)) - positives
    influence = np.where(ranked.truth, of_positives, of_negatives) / ranked.each(2 * m * n)
    return InSegments(values, ranked.unranked(influence), (m, n))


def _average_precision(segments: Segments) -> InSegments:
    ranked, (m, n) = segments.ranked, segments.sizes
    (missed, _), (cleared, _) = ranked.classes_below
    tp = ranked.each(m) - missed
    alerts = tp + (ranked.each(n) - cleared)
    precision = tp / alerts
    values = np.minimum(ranked.sums(ranked.classes[0] * precision) / m, 1)
    # A case changes the precision at every positive that scores no higher than it does.
    shares = ranked.classes[0] / alerts
    gain = precision - ranked.each(values) + ranked.below(shares)[1]
    influence = (gain * ranked.truth - ranked.below(shares * precision)[1]) / ranked.each(m)
    return InSegments(values, ranked.unranked(influence), (m,))


def _mean_loss(segments: Segments, lost: Array, unseen: Values) -> InSegments:
    size = segments.sizes[0] + segments.sizes[1]
    values = segments.sums(lost * segments.count) / size
    influence = (lost - segments.each(values)) / segments.each(size)
    return InSegments(np.where(np.isinf(values), np.nan, values), influence, (unseen / size, size))


def _brier(segments: Segments) -> InSegments:
    return _mean_loss(segments, (segments.score - segments.truth) ** 2, 1.0)


def _log_loss(segments: Segments) -> InSegments:
    lost = -np.log(segments.score, out=np.log1p(-segments.score), where=segments.truth)
    unseen = np.maximum(segments.largest(lost), np.log(np.maximum(*segments.sizes) + 2))
    return _mean_loss(segments, lost, unseen)


def _observed_expected(segments: Segments) -> InSegments:
    expected, size = segments.sums(segments.score * segments.count), np.add(*segments.sizes)
    values = np.where(expected > 0, segments.sizes[0] / expected, np.nan)
    influence = (segments.truth - segments.each(values) * segments.score) / segments.each(expected)
    return InSegments(values, influence, (expected / size, size))


def _calibration(with_slope: bool, segments: Segments) -> InSegments:
    logits, count, fits = _fittable(segments, with_slope)
    outcome, sums, each = segments.truth.astype(float), segments.sums, segments.each
    line, row = np.zeros((2, 2, len(fits)))
    line[1], moving = not with_slope, fits.copy()

    are_single = (count == 1).all()

    def fitted() -> Array:
        """In place, since the time goes in passes over the rows."""
        found = each(-line[0])
        found -= each(line[1]) * logits if with_slope else logits
        np.exp(found, out=found)
        found += 1
        return np.reciprocal(found, out=found)

    for _ in range(_MOST_STEPS):
        if not moving.any():
            break
        chances = fitted()
        residuals, weights = outcome - chances, 1 - chances
        weights *= chances
        if not are_single:
            residuals *= count
            weights *= count
        a, first = sums(weights), sums(residuals)
        if with_slope:
            weights *= logits
            b, c, second = sums(weights), sums(weights * logits), sums(residuals * logits)
            inverse = np.array([[c, -b], [-b, a]]) / (a * c - b * b)
            step, own = inverse[:, 0] * first + inverse[:, 1] * second, inverse[1]
        else:
            step, own = np.array([first / a, 0 * a]), np.array([1 / a, 0 * a])
        length = abs(step).max(axis=0) / np.maximum(abs(line).max(axis=0), 1)
        step *= np.minimum(1, calibration.LONGEST_STEP / length)
        line[:, moving], row[:, moving] = (line + step)[:, moving], own[:, moving]
        moving &= length > calibration.SETTLED
    variance = row[int(with_slope)]
    values = np.where(fits & ~moving & (variance > 0), line[int(with_slope)], np.nan)
    influence = (outcome - fitted()) * (each(row[0]) + each(row[1]) * logits) * (count > 0)
    return InSegments(values, influence, (variance, variance * (not with_slope)))


def _fittable(segments: Segments, with_slope: bool) -> tuple[Array, Array, Array]:
    """The logits, the cases whose logit is finite, and the groups that have a finite fit."""
    truth, score = segments.truth, segments.score
    logits = np.log(score / (1 - score))
    finite = np.isfinite(logits)
    logits[~finite] = 0
    ones, zeros = truth & finite, ~truth & finite
    fits = ~segments.largest(~finite & (score != truth))
    fits &= segments.largest(ones) & segments.largest(zeros)
    for higher, lower in ((ones, zeros), (zeros, ones)) if with_slope else ():
        highest = segments.largest(np.where(higher, logits, -np.inf))
        fits &= highest > -segments.largest(np.where(lower, -logits, -np.inf))
    return logits, segments.count * finite, fits


def _roc_auc_limits(values: Array, spread: Variance, c: Confidence, m: Array, n: Array) -> Limits:
    return discrimination.roc_auc_limits((m, n), values, spread, c)


def _precision_limits(values: Array, spread: Variance, confidence: Confidence, m: Array) -> Limits:
    return discrimination.average_precision_limits(m, values, spread, confidence)


def _loss_limits(values: Array, spread: Variance, c: Confidence, unseen: Array, n: Array) -> Limits:
    return losses.gamma_limits(values, spread.variance, unseen, n, c)


def _fit_limits(
    values: Array, spread: Variance, c: Confidence, model: Array, more: Array
) -> Limits:
    return calibration.wald(values, c, calibration.at_least_the_models(spread, model, more))


RECIPES = {
    "roc_auc": Recipe("delong_newcombe", _roc_auc, _roc_auc_limits),
    "average_precision": Recipe("logit_wilson", _average_precision, _precision_limits),
    "brier": Recipe("gamma", _brier, _loss_limits),
    "log_loss": Recipe("gamma", _log_loss, _loss_limits),
    "observed_expected": Recipe("wilson_ratio", _observed_expected, risks.ratio_limits),
    "calibration_intercept": Recipe("sandwich", partial(_calibration, False), _fit_limits),
    "calibration_slope": Recipe("sandwich", partial(_calibration, True), _fit_limits),
}
