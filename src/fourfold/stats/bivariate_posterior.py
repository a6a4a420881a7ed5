"""The posterior of the bivariate binomial model, by importance sampling on Halton's points.

The priors are Jeffreys's on each summary rate, exponential on each tau, and the arcsine law on the
correlation. Nothing is random, so the same studies always give the same figures.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from scipy.special import logit, ndtr, ndtri, softmax

from fourfold.core.confusion import Array, Values
from fourfold.stats.bivariate_likelihood import Spread, empirical_logit, log_likelihood

_MEAN_TAU, _LARGEST_TAU = 2.0, 6.0
_BELOW_LARGEST = -np.expm1(-_LARGEST_TAU / _MEAN_TAU)
# Few studies cost little, and have long tails, so they get more points.
_POINTS_OF_A_ROUND, _FEWEST_POINTS, _MOST_POINTS, _POINTS_TIMES_STUDIES = 256, 1536, 8192, 24_576
_MOST_ROUNDS = 40
# Effective shares of the points: enough to stop adapting, and the least to adapt from.
_SETTLED, _USABLE = 0.3, 0.1
# Of the logistic proposal, in standard deviations of the posterior: a little the wider of the two.
_WIDTH = 0.6
# Points times studies that fit in a processor's cache; and the last step of a search for a mode.
_BLOCK, _TOLERANCE = 16_384, 0.15


@dataclass(frozen=True, eq=False)
class Posterior:
    """Weighted points. `mu` and `tau` have a row for recall and one for specificity."""

    mu: Array
    tau: Array
    correlation: Array
    weights: Array

    @classmethod
    def of(cls, hits: Array, misses: Array) -> "Posterior":
        """A rate with no case keeps its prior."""
        model = _Model.of(hits, misses)
        swapped = _Model.of(hits[::-1], misses[::-1])
        # The points must not depend on which class is called positive.
        if swapped.key < model.key:
            found = cls._sampled(swapped)
            return cls(found.mu[::-1], found.tau[::-1], found.correlation, found.weights)
        return cls._sampled(model)

    @classmethod
    def _sampled(cls, model: "_Model") -> "Posterior":
        centre, shape = model.start()
        for _ in range(_MOST_ROUNDS):
            points, log_weights, _parameters = model.weighed(centre, shape, _POINTS_OF_A_ROUND)
            share = _effective_share(log_weights)
            while _effective_share(log_weights) < _USABLE:
                log_weights = log_weights / 2
            weights = softmax(log_weights)
            moved = points @ weights - centre
            # While it is far from the peak, the proposal stretches the way that it is going.
            covariance = np.cov(points, aweights=weights) + np.outer(moved, moved) * (
                share < _USABLE
            )
            centre, shape = centre + moved, np.linalg.cholesky(covariance)
            if share > _SETTLED:
                break
        number = min(max(_POINTS_TIMES_STUDIES // len(model.times), _FEWEST_POINTS), _MOST_POINTS)
        _points, log_weights, parameters = model.weighed(centre, shape, number)
        return cls(parameters[:2], parameters[2:4], parameters[4], softmax(log_weights))

    def _resampled(self, number: int) -> Array:
        return np.searchsorted(self.weights.cumsum(), (np.arange(number) + 0.5) / number)

    def summaries(self, number: int) -> Array:
        """Draws of the two summary log odds."""
        return self.mu[:, self._resampled(number)]

    def new_studies(self, number: int) -> Array:
        """Draws of the two log odds in a study that is yet to be done."""
        at, normal = self._resampled(number), ndtri(_halton(number, (2, 3)))
        # Half the angle to each rate, so that neither comes first.
        along, across = np.sqrt((1 + np.outer([1, -1], self.correlation[at])) / 2) * normal
        across = across if self.mu[0, 0] < self.mu[1, 0] else -across
        found: Array = self.mu[:, at] + self.tau[:, at] * [along + across, along - across]
        return found

    def quantiles(self, values: Array, shares: Values) -> Array:
        """Those of a parameter, given by its value at each point."""
        order = values.argsort()
        found: Array = values[order[np.searchsorted(self.weights[order].cumsum()[:-1], shares)]]
        return found


@dataclass(frozen=True, eq=False)
class _Model:
    """The posterior in five coordinates that make it nearly normal.

    Those of each tau and of the correlation are standard normal under the prior. Those of mu are
    its distance, in standard errors, from the weighted mean that this spread would give.
    """

    # Of the distinct studies, and how many times each is there.
    hits: Array
    misses: Array
    times: Array

    @classmethod
    def of(cls, hits: Array, misses: Array) -> "_Model":
        studies, times = np.unique(np.vstack([hits, misses]), axis=1, return_counts=True)
        return cls(studies[:2].copy(), studies[2:].copy(), times.astype(np.float64))

    @property
    def key(self) -> list[float]:
        return [*self.hits.flat, *self.misses.flat, *self.times]

    @cached_property
    def _logits(self) -> tuple[Array, Array]:
        """Where errors are rare, half a case in every study would outnumber them."""
        rarer = np.minimum(self.hits @ self.times, self.misses @ self.times)[:, None]
        added = np.minimum((rarer + 0.5) / self.times.sum(), 0.5)
        return empirical_logit(self.hits, self.misses, added)

    def start(self) -> tuple[Array, Array]:
        """A first centre and shape for the proposal."""
        own, weights = self._logits
        seen = (weights > 0) * self.times + 1e-30
        studies = np.maximum(seen.sum(axis=1), 1)
        mean = np.average(own, axis=1, weights=seen)[:, None]
        variance = np.average((own - mean) ** 2 + 1 / (1 + weights) / 4, axis=1, weights=seen)
        tau = np.minimum(np.sqrt(variance) * 0.8, _LARGEST_TAU / 2)
        place = ndtri(-np.expm1(-tau / _MEAN_TAU) / _BELOW_LARGEST)
        widths = np.minimum(1.5 / np.sqrt(studies), 1)
        return np.r_[0, 0, place * (studies > 1), 0], np.diag(np.r_[1.2, 1.2, widths, 1])

    def weighed(self, centre: Array, shape: Array, number: int) -> tuple[Array, Array, Array]:
        """Points of a logistic proposal, their log weights, and the five parameters at each."""
        even = _halton(number, (2, 3, 5, 7, 11))
        points = centre[:, None] + _WIDTH * shape @ logit(even)
        blocks = np.array_split(points, 1 + number * len(self.times) // _BLOCK, axis=1)
        with np.errstate(all="ignore"):  # far points overflow, and have no weight
            found = np.hstack([self._at(block) for block in blocks])
        log_weights = found[0] - np.log(even * (1 - even)).sum(axis=0)
        return points, np.where(np.isfinite(log_weights), log_weights, -1e300), found[1:]

    def _at(self, points: Array) -> Array:
        """A row of log densities, then one for each parameter."""
        tau = -_MEAN_TAU * np.log1p(-_BELOW_LARGEST * ndtr(points[2:4]))
        angle = np.pi * ndtr(-abs(points[4]))
        correlation = np.sign(points[4]) * np.cos(angle)
        factor = np.array([tau[0], tau[1] * correlation, tau[1] * np.sin(angle)])
        mu, log_scale = self._mu(points[:2], Spread.of(factor[..., None]))
        density = log_likelihood(self.hits, self.misses, mu, factor, _TOLERANCE, refined=True)
        prior = -np.logaddexp(mu / 2, -mu / 2).sum(axis=0) - (points[2:] ** 2).sum(axis=0) / 2
        return np.vstack([density @ self.times + prior + log_scale, mu, tau, correlation])

    def _mu(self, distance: Array, spread: Spread) -> tuple[Array, Array]:
        """The summary log odds at that distance, and the log of the Jacobian."""
        own, weights = (each[:, None] for each in self._logits)
        share = self.times / spread.curvature(weights)
        # Jeffreys's prior has a variance of pi squared.
        direct = (weights * (1 + weights * spread.variances)[::-1] * share).sum(axis=2) + np.pi**-2
        cross = -spread.covariance[:, 0] * (share @ weights.prod(axis=0)[0])
        total = spread.solve(weights, weights * own) @ self.times
        determinant = direct[0] * direct[1] - cross**2
        mean = (direct[::-1] * total - cross * total[::-1]) / determinant
        first = distance[0] * np.sqrt(direct[1] / determinant)
        second = distance[1] / np.sqrt(direct[1]) - first * cross / direct[1]
        return mean + np.array([first, second]), -np.log(determinant) / 2


def _effective_share(log_weights: Array) -> float:
    return float(1 / (softmax(log_weights) ** 2).sum() / len(log_weights))


@lru_cache(maxsize=8)
def _halton(number: int, bases: tuple[int, ...]) -> Array:
    """A row for each base. SciPy's are in scipy.stats, which takes a second to load."""
    rows = []
    for base in bases:
        row = np.zeros(1)
        while len(row) < number:
            row = (row + np.arange(base)[:, None] / (base * len(row))).ravel()
        rows.append(row[:number] + 0.5 / len(row))
    return np.array(rows)
