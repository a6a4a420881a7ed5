"""Tests on a share over periods: a trend, overdispersion, and labels that thin out."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fourfold.core.confusion import Array
from fourfold.core.sample import MOST_LATE
from fourfold.stats.contingency import g_statistic, independence_p
from fourfold.stats.variance import Part


class Score(NamedTuple):
    value: float
    # For independent cases.
    variance: float
    # The mean period of each part.
    centres: list[float]


def trend_score(parts: Sequence[Part]) -> Score:
    """Each case's influence against its period. For a proportion, Cochran and Armitage's test."""
    score = variance = 0.0
    centres = []
    for cases, influence in parts:
        centres.append(cases.total(cases.period) / cases.total_mass)
        offset = np.asarray(cases.period) - centres[-1]
        score += cases.total(offset * influence)
        squares = cases.total(offset**2 * (1 if cases.weight is None else cases.weight))
        variance += cases.total(influence**2) / cases.total_mass * squares
    return Score(score, variance, centres)


def holm(p_values: Sequence[float]) -> list[float]:
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.sort(p_values) * np.arange(len(order), 0, -1))
    return [min(float(p), 1.0) for p in adjusted]


# The periods' standard deviation, over that of one case, has a prior: Student's with this scale
# and these degrees of freedom. The scale is 1.2 points for a share of 80%.
_SCALE, _FREEDOM = 0.03, 4
_GRID = np.geomspace(0.01, 100, 96)
# The steps of the grid grow with its values.
_LOG_PRIOR = np.log(_GRID) - (_FREEDOM + 1) / 2 * np.log1p(_GRID**2 / _FREEDOM)


class Effect(NamedTuple):
    size: float
    # Two-sided.
    p: float


def effect_of(shares: Array, sizes: Array, *predictors: Array) -> Effect:
    """The coefficient of the last predictor, in a regression with a random effect for each period.

    A few periods tell little of that effect's variance, so the p-value is averaged over its
    posterior. With many large periods, this is Student's test on their shares.
    """
    mean = float(np.average(shares, weights=sizes))
    if not 0 < mean < 1:
        return Effect(0.0, 1.0)
    unit = math.sqrt(mean * (1 - mean))
    y = (shares - mean) / unit
    x = np.column_stack([np.ones(len(y)), *(each - each.mean() for each in predictors)])
    weights = 1 / (1 / sizes + (_SCALE * _GRID[:, None]) ** 2)
    products = (x[:, :, None] * x[:, None, :]).reshape(len(y), -1)
    information = (weights @ products).reshape(len(_GRID), x.shape[1], -1)
    covariance = np.linalg.inv(information)
    fitted = np.einsum("gij,gj->gi", covariance, weights @ (x * y[:, None]))
    # Minus twice the restricted log likelihood.
    deviance = (weights * (y - fitted @ x.T) ** 2 - np.log(weights)).sum(axis=1)
    log_posterior = _LOG_PRIOR - (deviance + np.linalg.slogdet(information)[1]) / 2
    posterior = np.exp(log_posterior - log_posterior.max())
    posterior /= posterior.sum()
    size = float(posterior @ fitted[:, -1])
    z = math.copysign(1, size) * fitted[:, -1] / np.sqrt(2 * covariance[:, -1, -1])
    return Effect(size * unit, min(float(posterior @ [*map(math.erfc, z.tolist())]), 1.0))


def homogeneity_p(shares: Array, sizes: Array) -> float:
    """Of Pearson's test that shares which differ are all equal, by Wilson and Hilferty's root."""
    mean, freedom = np.average(shares, weights=sizes), len(shares) - 1
    dispersion = sizes @ (shares - mean) ** 2 / (mean * (1 - mean) * freedom)
    variance = 2 / (9 * freedom)
    return math.erfc((dispersion ** (1 / 3) - 1 + variance) / math.sqrt(2 * variance)) / 2


# Two-sided, for the first periods found, and then for any just before them.
_CHANCE, _CHANCE_OF_MORE = 0.001, 0.01
# Of the labelled shares, and of their odds.
_RATIO, _ODDS_RATIO = 1.1, 2
# The log likelihood ratio from which a period is not thin, though its neighbours are.
_EVIDENCE = 2


def thin_periods(labels: Array, cases: Array) -> int:
    """From the labelled cases and all the cases of each period, in time order."""
    # Labelling may have started late.
    start, stop = int(np.argmax(labels > 0)), len(labels)
    chance = _CHANCE
    while thin := _at_the_end(labels[start:stop], cases[start:stop], chance):
        stop, chance = stop - thin, _CHANCE_OF_MORE
    return len(labels) - stop


def _at_the_end(labels: Array, cases: Array, chance: float) -> int:
    """The likeliest window among those that qualify, short ones being tried first."""
    size = len(labels)
    short = [n for n in range(1, min(MOST_LATE + 1, size)) if _is_thin(labels, cases, n)]
    for n in sorted(short, key=lambda n: -g_statistic(_cells(labels, cases, n))):
        if _p(labels, cases, n) < chance / MOST_LATE:
            return n
    if size < MOST_LATE + 2:
        return 0
    # The step that explains most of the shares' variance.
    excess = (labels - cases * labels.sum() / cases.sum())[::-1].cumsum()[MOST_LATE:-1]
    inside = cases[::-1].cumsum()[MOST_LATE:-1]
    n = MOST_LATE + 1 + int(np.argmin(excess / np.sqrt(inside * (cases.sum() - inside))))
    if not _is_thin(labels, cases, n):
        return 0
    # A slow decline makes no step that stands out from the earlier periods.
    slope = effect_of(labels / cases, cases, np.arange(size))
    slow = max(slope.p, independence_p(_cells(labels, cases, n))) if slope.size < 0 else 1
    return n if min(_p(labels, cases, n), slow) < chance / size else 0


def _cells(labels: Array, cases: Array, n: int) -> Array:
    """The cases with a label and without, before the last n periods and in them."""
    return np.add.reduceat(np.column_stack([labels, cases - labels]), [0, len(labels) - n])


def _is_thin(labels: Array, cases: Array, n: int) -> bool:
    cells = _cells(labels, cases, n)
    usual, share = cells[:, 0] / cells.sum(axis=1)
    if share * _RATIO > usual or _ODDS_RATIO * share * (1 - usual) > usual * (1 - share):
        return False
    # An audit of a fixed size does not thin out when the cases grow in number.
    before = labels[:-n][-MOST_LATE:].mean()
    if usual * _RATIO < 1 and labels[-n:].mean() * _RATIO > before:
        return False
    # A gap that labelled periods follow is no delay.
    last = slice(-min(n, MOST_LATE), None)
    with_label, without = labels[last], cases[last] - labels[last]
    earlier, own = (cells + 0.5) / (cells.sum(axis=1, keepdims=True) + 1)
    like_the_earlier = np.column_stack([with_label, without]) @ np.log(earlier / own) > _EVIDENCE
    return not (like_the_earlier & (with_label * _RATIO > usual * cases[last])).any()


def _p(labels: Array, cases: Array, n: int) -> float:
    """The larger of those against chance, and against the earlier periods' own spread."""
    labelled, sizes = (np.r_[each[:-n], each[-n:].sum()] for each in (labels, cases))
    spread = effect_of(labelled / sizes, sizes, np.r_[np.zeros(len(sizes) - 1), 1])
    return max(spread.p, independence_p(_cells(labels, cases, n)))
