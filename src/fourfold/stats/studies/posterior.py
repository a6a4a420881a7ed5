"""One rate over several studies: the posterior of its typical log odds and of their spread.

Hits are binomial, and the studies' log odds normal with mean mu and standard deviation tau. The
prior is Jeffreys's on expit(mu), and exponential on tau.
"""

from bisect import bisect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from numpy.polynomial import chebyshev
from scipy.special import log_expit, logsumexp, ndtr

from fourfold.model.confusion import Array, Values
from fourfold.stats.studies.logit_normal import empirical_logit, marginal_log_likelihood

_MEAN_TAU, _LARGEST_TAU = 2.0, 6.0
_ROWS, _ROWS_OF_A_SEARCH = 32, 16
# In a row, mu is its mode plus its width times sinh(v): dense at the peak, and long in the tails.
_REACH, _NODES, _CELLS = 3.5, 21, 150
# A row whose log density is this far below the highest is left out.
_NEGLIGIBLE = 12.0
_FARTHEST, _POINTS, _MOST_STEPS = 200.0, 2**16, 30

# From a row of values of mu for each tau, to their log densities.
Density = Callable[[Array, Array], Array]


@dataclass(frozen=True, eq=False)
class Posterior:
    """A grid with a row for each band of tau, and in each row its own cells of mu."""

    # The edges of the bands, and their middles.
    tau_edges: Array
    taus: Array
    mu_edges: Array
    mass: Array

    @classmethod
    def of(cls, hits: Array, misses: Array) -> "Posterior":
        """Every study must have a case."""
        studies, times = np.unique(np.column_stack([hits, misses]), axis=0, return_counts=True)
        density = partial(_log_density, studies[:, 0], studies[:, 1], times)
        own, variance = empirical_logit(hits, misses)
        # Bands are even up to the least tau that the data could show, and geometric from there.
        unit = min(np.sqrt(variance.min()), 0.5)

        def rows(ends: Array, number: int) -> tuple[Array, Array, Array, Array]:
            edges = np.linspace(ends[0], ends[1], number + 1)
            taus = unit * np.sinh(_middles(edges))
            weights = 1 / (variance + taus[:, None] ** 2)
            start = weights @ own / weights.sum(axis=1), 1 / np.sqrt(weights.sum(axis=1))
            return edges, taus, *_peaks(density, taus, *start)

        ends = np.array([0, np.arcsinh(_LARGEST_TAU / unit)])
        for _ in range(_MOST_STEPS):
            edges, taus, modes, widths = rows(ends, _ROWS_OF_A_SEARCH)
            heights = density(modes[:, None], taus)[:, 0] + np.log(widths * np.hypot(unit, taus))
            first, last = np.flatnonzero(heights >= heights.max() - _NEGLIGIBLE)[[0, -1]].tolist()
            ends = edges[[max(first - 1, 0), min(last + 2, _ROWS_OF_A_SEARCH)]]
            if last - first >= _ROWS_OF_A_SEARCH // 3:
                break
        edges, taus, modes, widths = rows(ends, _ROWS)
        mu_edges, log_mass = _cells(density, taus, modes, widths)
        log_mass += np.log(np.hypot(unit, taus))[:, None]
        return cls(unit * np.sinh(edges), taus, mu_edges, np.exp(log_mass - logsumexp(log_mass)))

    @cached_property
    def _mu_by_share(self) -> tuple[Array, Array]:
        points = np.unique(self.mu_edges)
        rows = zip(self.mu_edges, self.mass, strict=True)
        below = [np.interp(points, edges, _running(mass)) for edges, mass in rows]
        return np.sum(below, axis=0), points

    def typical(self, shares: Values) -> Values:
        """Quantiles of mu."""
        return np.interp(shares, *self._mu_by_share)

    def tau(self, shares: Values) -> Values:
        return np.interp(shares, _running(self.mass.sum(axis=1)), self.tau_edges)

    def new_study(self, shares: Values) -> Values:
        """Quantiles of the log odds in a study that is yet to be done."""
        low, centre, high = self.typical([0.25, 0.5, 0.75])
        unit, middles = np.hypot(high - low, self.tau(0.25)), _middles(self.mu_edges)
        points = centre + unit * np.sinh(np.arcsinh(_FARTHEST / unit) * np.linspace(-1, 1, _POINTS))

        def below(point: float) -> float:
            return float((self.mass * ndtr((point - middles) / self.taus[:, None])).sum())

        return points[[bisect(points, share, hi=_POINTS - 1, key=below) for share in shares]]


def _log_density(hits: Array, misses: Array, times: Array, mu: Array, taus: Array) -> Array:
    mu = np.clip(mu, -_FARTHEST, _FARTHEST)
    likelihood = marginal_log_likelihood(hits, misses, mu[..., None], taus[:, None, None]) @ times
    density: Array = likelihood + (log_expit(mu) + log_expit(-mu)) / 2 - taus[:, None] / _MEAN_TAU
    return density


def _peaks(density: Density, taus: Array, modes: Array, widths: Array) -> tuple[Array, Array]:
    """For each tau, the mode of mu and its width. The log density is concave: fit parabolas."""
    moving = np.arange(len(taus))
    for _ in range(_MOST_STEPS):
        mode, width = modes[moving], widths[moving]
        left, middle, right = density(mode[:, None] + np.outer(width, [-1, 0, 1]), taus[moving]).T
        bend = np.clip(2 * middle - left - right, 0.1, 100)
        step = np.clip(width * (right - left) / (2 * bend), -1 - width, 1 + width)
        modes[moving], widths[moving] = mode + step, np.minimum(width / np.sqrt(bend), _LARGEST_TAU)
        moving = moving[(abs(step) > width / 2) | (abs(np.log(bend)) > 1)]
        if not len(moving):
            break
    return modes, widths


def _cells(density: Density, taus: Array, modes: Array, widths: Array) -> tuple[Array, Array]:
    """The edges of fine cells and the log of their mass, interpolated from a few nodes."""

    def mu_at(places: Array) -> Array:
        mu: Array = modes[:, None] + widths[:, None] * np.sinh(_REACH * places)
        return mu

    nodes, places = chebyshev.chebpts1(_NODES), np.linspace(-1, 1, _CELLS + 1)
    heights = density(mu_at(nodes), taus)
    top = heights.max(axis=1) + 2
    # Beside a cliff the fall is exponential, and only its logarithm is smooth.
    smooth = chebyshev.chebfit(nodes, np.log(top[:, None] - heights).T, _NODES - 1)
    heights = top[:, None] - np.exp(chebyshev.chebval(_middles(places), smooth))
    return mu_at(places), heights + np.log(np.diff(mu_at(places)))


def _middles(edges: Array) -> Array:
    middles: Array = (edges[..., 1:] + edges[..., :-1]) / 2
    return middles


def _running(mass: Array) -> Array:
    return np.concatenate([[0], mass.cumsum()])
