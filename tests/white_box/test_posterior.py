"""The posterior, against sums over dense even grids and the normal limit."""

import numpy as np
import pytest
from scipy import special, stats

from tests.white_box.private import Posterior

SHARES = np.array([0.025, 0.5, 0.975])
TAU_EDGES = np.linspace(0, 6, 61)
TAUS = TAU_EDGES[1:] - 0.05


def quantiles(mass, upper_edges):
    return np.interp(SHARES, mass.cumsum() / mass.sum(), upper_edges)


def log_prior(mu, tau):
    return (special.log_expit(mu) + special.log_expit(-mu)) / 2 - tau / 2


def of_one_rate(hits, misses):
    """With no case of the other class, the model is univariate, and a grid can hold it."""
    return Posterior.of(*(np.array([each, 0 * each], float) for each in (hits, misses)))


def assert_close(found, expected):
    assert found == pytest.approx(expected, abs=0.03 * np.ptp(expected))


@pytest.mark.parametrize(
    ("hits", "misses"),
    [
        ([45], [5]),
        ([50, 20, 300], [0, 0, 0]),
        ([9, 30, 4, 0, 61, 9], [1, 12, 0, 2, 7, 1]),
        # Laplace's approximation alone would put this rate above 99%.
        ([1] * 255 + [0] * 45, [0] * 255 + [1] * 45),
    ],
)
def test_the_posterior_is_that_of_an_even_grid(hits, misses):
    hits, misses, step = np.array(hits), np.array(misses), 0.05
    logit = np.arange(-1200, 1201) * step
    (found, missed), times = np.unique([hits, misses], axis=1, return_counts=True)
    binomials = stats.binom.pmf(found[:, None], (found + missed)[:, None], special.expit(logit))
    mu, mass, new = logit[600:-600], [], 0
    for tau in TAUS:
        bell = stats.norm.pdf(logit[600:-600], 0, tau)
        each = [np.convolve(binomial, bell / bell.sum(), "valid") for binomial in binomials]
        mass.append(np.prod(each ** times[:, None], axis=0) * np.exp(log_prior(mu, tau)))
        new = new + np.convolve(mass[-1], bell / bell.sum())
    posterior = of_one_rate(hits, misses)
    expected = quantiles(np.sum(mass, axis=0), mu + step / 2)
    assert_close(
        special.expit(posterior.quantiles(posterior.mu[0], SHARES)), special.expit(expected)
    )
    drawn = np.quantile(posterior.new_studies(20_000)[0], SHARES)
    # With no miss, the upper limit is beyond 99.9999%, where only the prior's tail matters.
    assert_close(*np.minimum([drawn, quantiles(new, logit + step / 2)], special.logit(0.999999)))
    expected = quantiles(np.r_[0, np.sum(mass, axis=1)], TAU_EDGES)
    # Studies of one case say nothing of tau, so its far tail shows the quadrature's error.
    some = 2 if (hits + misses).max() == 1 else 3
    found = posterior.quantiles(posterior.tau[0], SHARES)
    assert found[:some] == pytest.approx(expected[:some], abs=0.03 * np.ptp(expected))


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
    posterior = of_one_rate(hits, size - hits)
    assert_close(posterior.quantiles(posterior.mu[0], SHARES), expected)
