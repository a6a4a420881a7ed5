"""The grid and its quadrature, against sums over dense even grids and the normal limit."""

import numpy as np
import pytest
from scipy import special, stats

from tests.white_box.private import Posterior, marginal_log_likelihood

SHARES = np.array([0.025, 0.5, 0.975])
TAU_EDGES = np.linspace(0, 6, 61)
TAUS = TAU_EDGES[1:] - 0.05


def quantiles(mass, upper_edges):
    return np.interp(SHARES, mass.cumsum() / mass.sum(), upper_edges)


def log_prior(mu, tau):
    return (special.log_expit(mu) + special.log_expit(-mu)) / 2 - tau / 2


@pytest.mark.parametrize(("hits", "misses"), [(0, 300), (1, 0), (0, 10), (40, 2), (10**6, 0)])
def test_the_integral_holds_beside_the_cliff_of_a_zero_cell(hits, misses):
    means, taus = (grid.ravel() for grid in np.meshgrid([-15.0, -8, 0, 4, 16], [0.5, 2, 6]))
    logit = np.linspace(-60, 60, 12_001)[:, None]
    binomial = hits * special.log_expit(logit) + misses * special.log_expit(-logit)
    summed = special.logsumexp(binomial + stats.norm.logpdf(logit, means, taus), axis=0)
    found = marginal_log_likelihood(np.array([hits]), np.array([misses]), means, taus)
    assert np.ptp(found - summed) < 1e-3


@pytest.mark.parametrize(
    ("hits", "misses"),
    [([45], [5]), ([50, 20, 300], [0, 0, 0]), ([9, 30, 4, 0, 61, 9], [1, 12, 0, 2, 7, 1])],
)
def test_the_posterior_is_that_of_an_even_grid(hits, misses):
    hits, misses, step = np.array(hits), np.array(misses), 0.05
    logit = np.arange(-1200, 1201) * step
    binomials = stats.binom.pmf(hits[:, None], (hits + misses)[:, None], special.expit(logit))
    mu, mass, new = logit[600:-600], [], 0
    for tau in TAUS:
        bell = stats.norm.pdf(logit[600:-600], 0, tau)
        each = [np.convolve(binomial, bell / bell.sum(), "valid") for binomial in binomials]
        mass.append(np.prod(each, axis=0) * np.exp(log_prior(mu, tau)))
        new = new + np.convolve(mass[-1], bell / bell.sum())
    posterior = Posterior.of(hits, misses)
    expected = quantiles(np.sum(mass, axis=0), mu + step / 2)
    assert posterior.typical(SHARES) == pytest.approx(expected, abs=0.01)
    assert posterior.new_study(SHARES) == pytest.approx(quantiles(new, logit + step / 2), abs=0.01)
    expected = quantiles(np.r_[0, np.sum(mass, axis=1)], TAU_EDGES)
    assert posterior.tau(SHARES) == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize(("size", "spread"), [(1e7, 0.5), (1e14, 0.5), (1e7, 0), (1e14, 0)])
def test_huge_studies_follow_the_normal_model(size, spread):
    """With so many cases, a study's log odds are normal, with the variance 1/hits + 1/misses."""
    random = np.random.default_rng(0)
    hits = random.binomial(int(size), special.expit(random.normal(2, spread, 12))).astype(float)
    own, variance = np.log(hits / (size - hits)), 1 / hits + 1 / (size - hits)
    mu = own.mean() + own.std() * np.linspace(-3, 3, 601)
    taus = own.std() * (np.arange(300) + 0.5)[:, None] / 50
    widths = np.sqrt(variance + taus[..., None] ** 2)
    density = stats.norm.logpdf(own, mu[:, None], widths).sum(axis=2) + log_prior(mu, taus)
    expected = quantiles(special.softmax(density).sum(axis=0), mu + own.std() / 200)
    found = Posterior.of(hits, size - hits).typical(SHARES)
    assert found == pytest.approx(expected, abs=own.std() / 200)
