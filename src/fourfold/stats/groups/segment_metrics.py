"""The metrics from scores in several groups at once, as `stats.scores` defines them for one."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from fourfold.model.confusion import Array, Limits, Values
from fourfold.model.estimate import Confidence
from fourfold.stats.groups.segments import Segments
from fourfold.stats.scores import calibration, discrimination, losses
from fourfold.stats.spread import Spread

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


def _roc_auc_limits(values: Array, spread: Spread, c: Confidence, m: Array, n: Array) -> Limits:
    return discrimination.roc_auc_limits((m, n), values, spread, c)


def _precision_limits(values: Array, spread: Spread, confidence: Confidence, m: Array) -> Limits:
    return discrimination.average_precision_limits(m, values, spread, confidence)


def _loss_limits(values: Array, spread: Spread, c: Confidence, unseen: Array, n: Array) -> Limits:
    return losses.gamma_limits(values, spread.variance, unseen, n, c)


def _fit_limits(values: Array, spread: Spread, c: Confidence, model: Array, more: Array) -> Limits:
    return calibration.wald(values, c, calibration.at_least_the_models(spread, model, more))


RECIPES = {
    "roc_auc": Recipe("delong_newcombe", _roc_auc, _roc_auc_limits),
    "average_precision": Recipe("logit_wilson", _average_precision, _precision_limits),
    "brier": Recipe("gamma", _brier, _loss_limits),
    "log_loss": Recipe("gamma", _log_loss, _loss_limits),
    "calibration_intercept": Recipe("sandwich", partial(_calibration, False), _fit_limits),
    "calibration_slope": Recipe("sandwich", partial(_calibration, True), _fit_limits),
}
