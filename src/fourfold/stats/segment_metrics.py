"""The metrics from scores in many groups at once."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from fourfold.core.confusion import Array, Limits
from fourfold.core.estimate import Confidence
from fourfold.stats import calibration, discrimination, losses, risks
from fourfold.stats.cross_validation import fold_of
from fourfold.stats.segments import ByClass, RankedSegments, Segments
from fourfold.stats.threads import once
from fourfold.stats.variance import Variance

_MOST_STEPS = 25
# Taking this from a row leaves it out of a maximum, sooner than `np.where` would.
_PAST_ANY_LOGIT = 2000.0
_ONE_CASE = 1 + 1e-9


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
    ranked, (m, n) = segments.ranked, segments.masses
    positives, negatives = (lower + no_higher for lower, no_higher in ranked.classes_below)
    values = np.minimum(ranked.sums(ranked.classes[0] * negatives) / (2 * m * n), 1)
    of_positives = negatives - ranked.each(2 * n * values)
    of_negatives = ranked.each(2 * m * (1 - values)) - positives
    influence = np.where(ranked.truth, of_positives, of_negatives) / ranked.each(2 * m * n)
    return InSegments(values, ranked.unranked(influence), segments.effective_sizes)


def _average_precision(segments: Segments) -> InSegments:
    ranked, m = segments.ranked, segments.masses[0]
    tp, fp = ranked.classes_from
    alerts = tp + fp
    precision = tp / alerts
    values = np.minimum(ranked.sums(ranked.classes[0] * precision) / m, 1)
    # A case changes the precision at every positive that scores no higher than it does.
    shares = ranked.classes[0] / alerts
    gain = precision - ranked.each(values) + ranked.below(shares)[1]
    influence = (gain * ranked.truth - ranked.below(shares * precision)[1]) / ranked.each(m)
    return InSegments(values, ranked.unranked(influence), (segments.sizes[0], 0 * m))


def _mean_loss(segments: Segments, lost: Array, unseen: ByClass) -> InSegments:
    mass, weight = segments.mass, segments.cases.weight
    values = segments.totals(lost) / mass
    influence = (lost - segments.each(values)) / segments.each(mass)
    heaviest = 1 if weight is None else _largest_by_class(segments, weight)
    terms = np.multiply(unseen, heaviest).max(axis=0) / mass, segments.effective_size
    return InSegments(np.where(np.isinf(values), np.nan, values), influence, terms)


def _largest_by_class(segments: Segments, amounts: Array) -> Array:
    return np.array(
        [segments.largest(amounts * each) for each in (segments.truth, ~segments.truth)]
    )


def _brier(segments: Segments) -> InSegments:
    ones = np.ones(len(segments.lengths))
    return _mean_loss(segments, (segments.score - segments.truth) ** 2, (ones, ones))


def _log_loss(segments: Segments) -> InSegments:
    lost = -np.log(segments.score, out=np.log1p(-segments.score), where=segments.truth)
    is_weighted = segments.cases.weight is not None
    seen = _largest_by_class(segments, lost) if is_weighted else segments.largest(lost)
    positives, negatives = np.maximum(seen, np.log(np.add(segments.sizes, 2)))
    return _mean_loss(segments, lost, (positives, negatives))


def _observed_expected(segments: Segments) -> InSegments:
    expected = segments.totals(segments.score)
    values = np.where(expected > 0, segments.masses[0] / expected, np.nan)
    influence = (segments.truth - segments.each(values) * segments.score) / segments.each(expected)
    return InSegments(values, influence, (expected / segments.mass, segments.effective_size))


def _calibration(with_slope: bool, segments: Segments) -> InSegments:
    logits, mass, fits = _fittable(segments, with_slope)
    outcome, sums, each = segments.truth.astype(float), segments.sums, segments.each
    line, row = np.zeros((2, 2, len(fits)))
    line[1], moving = not with_slope, fits.copy()

    are_single = (mass == 1).all()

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
            residuals *= mass
            weights *= mass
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
    influence = (outcome - fitted()) * (each(row[0]) + each(row[1]) * logits) * (mass > 0)
    # With weights, only the sandwich has a meaning.
    variance = variance * (segments.cases.weight is None)
    return InSegments(values, influence, (variance, variance * (not with_slope)))


def _fittable(segments: Segments, with_slope: bool) -> tuple[Array, Array, Array]:
    """The logits, the cases whose logit is finite, and the groups that have a finite fit."""
    truth, score, (logits, finite) = segments.truth, segments.score, segments.logits
    ones, zeros = truth & finite, ~truth & finite
    fits = ~segments.largest(~finite & (score != truth))
    fits &= segments.largest(ones) & segments.largest(zeros)
    for higher, lower in ((ones, zeros), (zeros, ones)) if with_slope else ():
        highest = segments.largest(logits - _PAST_ANY_LOGIT * ~higher)
        fits &= highest > -segments.largest(-logits - _PAST_ANY_LOGIT * ~lower)
    return logits, np.asarray(segments.cases.weighted(finite)), fits


def _roc_auc_limits(values: Array, spread: Variance, c: Confidence, m: Array, n: Array) -> Limits:
    if c.classic:  # DeLong's variance needs two cases of each class
        return calibration.wald(np.where(np.minimum(m, n) > _ONE_CASE, values, np.nan), c, spread)
    return discrimination.roc_auc_limits((m, n), values, spread, c)


def _precision_limits(
    values: Array, spread: Variance, confidence: Confidence, m: Array, flattery: Array
) -> Limits:
    low, high = discrimination.average_precision_limits(m, values, spread, confidence)
    return low - flattery, high


def _loss_limits(values: Array, spread: Variance, c: Confidence, unseen: Array, n: Array) -> Limits:
    return losses.gamma_limits(
        values, spread.variance, unseen * spread.inflation, n / spread.inflation, c
    )


def _fit_limits(
    values: Array, spread: Variance, c: Confidence, model: Array, more: Array
) -> Limits:
    at_least = calibration.at_least_the_models(spread, model, more * (not c.classic))
    return calibration.wald(values, c, at_least)


def _model_limits(
    values: Array, _spread: Variance, c: Confidence, model: Array, _more: Array
) -> Limits:
    return calibration.wald(values, c, Variance(model))


RECIPES = {
    "roc_auc": Recipe("delong_newcombe", _roc_auc, _roc_auc_limits),
    "average_precision": Recipe("logit_wilson", _average_precision, _precision_limits),
    "brier": Recipe("gamma", _brier, _loss_limits),
    "log_loss": Recipe("gamma", _log_loss, _loss_limits),
    "observed_expected": Recipe("wilson_ratio", _observed_expected, risks.ratio_limits),
    "calibration_intercept": Recipe("sandwich", partial(_calibration, False), _fit_limits),
    "calibration_slope": Recipe("sandwich", partial(_calibration, True), _fit_limits),
}


def recipe_of(name: str, confidence: Confidence, is_plain: bool) -> Recipe:
    """`is_plain` is for independent cases, at the sample's own prevalence."""
    recipe = RECIPES[name]
    if confidence.classic and name == "roc_auc":
        return recipe._replace(method="delong")
    if confidence.classic and is_plain and recipe.method == "sandwich":
        return recipe._replace(method="wald", limits=_model_limits)
    return recipe


class FoldSegments:
    """As `FoldMean`, for unweighted groups. Only the folds that have both classes count."""

    def __init__(self, segments: RankedSegments) -> None:
        fold = fold_of(segments.cases)
        unit = segments.group * (fold.max() + 1) + fold
        # Sorting is stable, so each fold stays ranked.
        order = np.argsort(unit, kind="stable")
        starts = np.flatnonzero(np.diff(unit[order], prepend=-1))
        lengths = np.diff(starts, append=len(order))
        positives = np.add.reduceat(segments.truth[order], starts, dtype=np.intp)
        usable = (positives > 0) & (positives < lengths)
        self._whole, self._rows = segments, order[usable.repeat(lengths)]
        self.folds = RankedSegments(segments.cases.take(self._rows), lengths[usable], None)
        # The groups that have such a fold, their first folds, and their numbers of folds.
        self.present, self._firsts, self._sizes = np.unique(
            segments.group[order[starts[usable]]], return_index=True, return_counts=True
        )

    def _mean(self, of_folds: Array) -> Array:
        return np.asarray(np.add.reduceat(of_folds, self._firsts) / self._sizes)

    @once
    def groups(self) -> Segments:
        """The cases, weighted by their share in the mean."""
        folds = self.folds
        share = 1 / folds.each(self._sizes.repeat(self._sizes)) / folds.of_its_class(folds.masses)
        lengths = np.add.reduceat(folds.lengths, self._firsts)
        return Segments(replace(folds.cases, weight=share), lengths)

    def mean(self, name: str) -> InSegments:
        folds, found = self.folds, RECIPES[name].find(self.folds)
        values = self._mean(found.values)
        apart = found.values - values.repeat(self._sizes)
        positives, negatives = apart * np.sqrt(1 - folds.masses / folds.mass)
        influence = found.influence * folds.of_its_class(folds.masses)
        influence += folds.of_its_class((positives, negatives))
        terms = self.groups.effective_sizes
        if name == "average_precision":
            terms = terms[0], np.maximum(values - self._mean(self._precision_of_the_others()), 0)
        return InSegments(values, influence, terms)

    def influence(self, name: str) -> Array:
        """On the mean, of every unranked row. One in a fold that does not count has none."""
        moved = np.zeros(len(self._whole.cases))
        if len(self.present):
            moved[self._rows] = self.mean(name).influence * self.groups.cases.weight
        return self._whole.unranked(moved)

    def _precision_of_the_others(self) -> Array:
        folds, m = self.folds, self.folds.masses[0]
        own = 1 if (repeats := folds.cases.averaged_over) is None else 1 / repeats
        tp = folds.classes_from[0] - own
        alerts = tp + folds.classes_from[1]
        highest_negative = folds.each(folds.largest(np.where(folds.truth, -np.inf, folds.score)))
        second = folds.sums((folds.score > highest_negative).astype(np.intp)) > 1
        precision = np.where(alerts > own / 2, tp / alerts, folds.each(second))
        return np.asarray(folds.sums(folds.classes[0] * precision) / m)
