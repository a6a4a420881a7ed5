"""The likelihood of the bivariate binomial model of several studies (Chu and Cole, 2006).

A study's hits are binomial, and the log odds of its recall and specificity are bivariate normal.
The first axis of an array is the two rates, and its last is the studies.
"""

from typing import NamedTuple

import numpy as np

from fourfold.core.confusion import Array, Values

_MOST_STEPS, _LONGEST_STEP = 40, 1.5
# With fewer hits or misses than this, a study's likelihood is far from a bell.
_SPARSE = 3
# In standard deviations: close together for the cliff of a zero cell, and far out for its tail.
_NODES = np.sinh(np.linspace(-2.7, 2.7, 13, dtype=np.float32))[:, None, None]
_NODE_WEIGHTS = np.hypot(1, _NODES) / (np.hypot(1, _NODES) * np.exp(-(_NODES**2) / 2)).sum()


class Spread(NamedTuple):
    """The covariance of the studies' log odds. It may be singular, so it is never inverted."""

    variances: Array
    covariance: Array
    determinant: Array

    @classmethod
    def of(cls, factor: Array) -> "Spread":
        """From the three entries of its Cholesky factor, row by row."""
        first, shared, own = factor
        return cls(np.array([first**2, shared**2 + own**2]), first * shared, (first * own) ** 2)

    def times(self, vector: Array) -> Array:
        product: Array = self.variances * vector + self.covariance * vector[::-1]
        return product

    def curvature(self, weights: Array) -> Array:
        """det(I + WS), as a sum of positive terms: huge studies would cancel digits."""
        first, second = weights
        found: Array = 1 + first * self.variances[0]
        found += second * (self.variances[1] + first * self.determinant)
        return found

    def solve(self, weights: Array, vector: Array) -> Array:
        """(I + WS)⁻¹ times the vector."""
        solved: Array = (1 + weights * self.variances)[::-1] * vector
        solved -= weights * self.covariance * vector[::-1]
        solved /= self.curvature(weights)
        return solved


def empirical_logit(hits: Array, misses: Array, added: Values = 0.5) -> tuple[Array, Array]:
    """Finite log odds and their weight. Searches start here; no result is corrected by them."""
    variance = 1 / (hits + added) + 1 / (misses + added)
    return np.log((hits + added) / (misses + added)), (hits + misses > 0) / variance


def log_likelihood(
    hits: Array, misses: Array, mu: Array, factor: Array, tolerance: float, *, refined: bool
) -> Array:
    """A row for each column of `mu` and `factor`, and in it each study's term, up to a constant.

    The integral over a study's log odds is Laplace's, as in lme4's glmer. That overstates the
    rates of very small studies, so a `refined` one is corrected by quadrature along each rate.
    """
    hits, misses, mu, factor = hits[:, None], misses[:, None], mu[..., None], factor[..., None]
    own, weights = empirical_logit(hits, misses)
    trials, spread = hits + misses, Spread.of(factor)
    # A study's log odds are mu plus the spread times its pull.
    pull = spread.solve(weights, weights * (own - mu))
    moving = np.arange(mu.shape[1])
    for _ in range(_MOST_STEPS):  # Newton's method
        part, now = Spread.of(factor[:, moving]), pull[:, moving]
        rate, rest = _rates(mu[:, moving] + part.times(now))
        step = part.solve(trials * rate * rest, hits * rest - misses * rate - now)
        length = np.maximum(*abs(part.times(step)))
        pull[:, moving] = now + step * (_LONGEST_STEP / np.maximum(length, _LONGEST_STEP))
        if not len(moving := moving[length.max(axis=1) > tolerance]):
            break
    effects = spread.times(pull)
    rate, rest = _rates(mu + effects)
    fit = _binomial(hits, misses, own, mu + effects) - pull * effects / 2
    weights = trials * rate * rest
    curvature = spread.curvature(weights)
    if refined:
        variances = (spread.variances + weights[::-1] * spread.determinant) / curvature
        which, study = np.nonzero(((np.minimum(hits, misses) < _SPARSE) & (trials > 0))[:, 0])
        sparse = (each[which, :, study] for each in (trials, np.minimum(rate, rest), variances))
        fit[which, :, study] += _beyond_laplace(*(each.astype(np.float32) for each in sparse))
    found: Array = fit[0] + fit[1] - np.log(curvature) / 2
    return found


def _beyond_laplace(trials: Array, rate: Array, variance: Array) -> Array:
    """The log of the integral over one log odds, less that of the bell which stands in for it."""
    steps = _NODES * np.sqrt(variance)
    bell = steps * (rate + rate * (1 - rate) / 2 * steps)
    heights = trials * (bell - np.log1p(rate * np.expm1(steps))) - _NODES**2 / 2
    found: Array = np.log((_NODE_WEIGHTS * np.exp(heights)).sum(axis=0))
    return found


def _rates(logit: Array) -> tuple[Array, Array]:
    odds = np.exp(logit)
    rest = 1 / (1 + odds)
    return odds * rest, rest


def _binomial(hits: Array, misses: Array, peak: Array, logit: Array) -> Array:
    """The log likelihood less its value near the peak, so that 10^15 cases lose no digit."""
    away = np.where(peak > 0, -1, 1) * (logit - peak)
    grown = np.log1p(_rates(-abs(peak))[0] * np.expm1(away))
    found: Array = np.minimum(hits, misses) * away - (hits + misses) * grown
    return found
