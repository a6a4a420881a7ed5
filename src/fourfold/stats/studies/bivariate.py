"""The bivariate binomial model by maximum likelihood.

Each study's two log odds are mu + L u, with u standard normal and L lower triangular. The integral
over u is Laplace's, as in lme4's glmer. Studies are rows, and rates are columns.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from fourfold.model.confusion import Array
from fourfold.stats.studies.logit_normal import binomial_log_likelihood, empirical_logit

_MOST_STEPS, _LONGEST_STEP = 100, 2.0
# Of the finite differences, in standard errors.
_STEP = 0.01
# A search that ends on a steeper slope than this has not found the maximum.
_FLAT = 0.01


@dataclass(frozen=True, eq=False)
class Bivariate:
    mu: Array
    # The covariance of the studies' log odds, and that of the estimate of mu (NaN if unknown).
    between: Array
    error: Array

    @classmethod
    def of(cls, hits: Array, misses: Array) -> "Bivariate":
        """There may be one rate or two. Each must have a hit and a miss, or its mu is infinite."""
        rates = hits.shape[1]
        lower = np.tril_indices(rates)
        own, variance = empirical_logit(hits, misses)
        seen = hits + misses > 0
        least = np.sqrt(np.min(variance, axis=0, where=seen, initial=1))
        spread = np.maximum(np.std(own, axis=0, where=seen), least)
        start = np.r_[np.mean(own, axis=0, where=seen), np.diag(spread)[lower]]
        # The search is in units of about one standard error.
        units = np.r_[spread, spread[lower[0]]] / np.sqrt(len(hits))

        def parts(point: Array) -> tuple[Array, Array]:
            parameters, factor = start + units * point, np.zeros((rates, rates))
            factor[lower] = parameters[rates:]
            return parameters[:rates], factor

        def loss(point: Array) -> float:
            return -_laplace(hits, misses, *parts(point))

        best = minimize(loss, 0 * start, method="BFGS", jac="3-point", options={"gtol": 1e-5})
        mu, factor = parts(best.x)
        error = np.full((rates, rates), np.nan)
        if abs(best.jac).max() < _FLAT:
            error = _error_of_mu(_hessian(loss, best.x), rates)
        return cls(mu, factor @ factor.T, error * np.outer(units[:rates], units[:rates]))


def _laplace(hits: Array, misses: Array, mu: Array, factor: Array) -> float:
    def solved(weights: Array, scores: Array) -> Array:
        curvature = np.eye(len(mu)) + (factor.T * weights[:, None, :]) @ factor
        return np.linalg.solve(curvature, scores[..., None])[..., 0]

    own, variance = empirical_logit(hits, misses)
    weights = (hits + misses > 0) / variance
    effects = solved(weights, (weights * (own - mu)) @ factor)
    for _ in range(_MOST_STEPS):
        logits = mu + effects @ factor.T
        rate, rest = expit(logits), expit(-logits)
        weights = (hits + misses) * rate * rest
        step = solved(weights, (hits * rest - misses * rate) @ factor - effects)
        length = abs(step @ factor.T).max(axis=1, keepdims=True)
        if length.max() < 1e-11:
            break
        effects += step / (1 + length / _LONGEST_STEP)
    fit = binomial_log_likelihood(hits, misses, logits).sum() - (effects**2).sum() / 2
    # The curvature's determinant, as a sum of positive terms: huge studies would cancel digits.
    both = weights.prod(axis=1) * np.diag(factor).prod() ** 2 if len(mu) == 2 else 0
    return float(fit - np.log1p(weights @ (factor**2).sum(axis=1) + both).sum() / 2)


def _hessian(loss: Callable[[Array], float], point: Array) -> Array:
    steps, hessian = _STEP * np.eye(len(point)), np.empty((len(point), len(point)))
    for i, j in combinations_with_replacement(range(len(point)), 2):
        along, across = (
            loss(point + step) + loss(point - step)
            for step in (steps[i] + steps[j], steps[i] - steps[j])
        )
        hessian[i, j] = hessian[j, i] = (along - across) / (2 * _STEP) ** 2
    return hessian


def _error_of_mu(hessian: Array, rates: int) -> Array:
    """Where a rate has no spread, L can turn without changing the model: that is left aside."""
    cross, of_factor = hessian[:rates, rates:], hessian[rates:, rates:]
    information = hessian[:rates, :rates] - cross @ np.linalg.pinv(of_factor, 1e-5) @ cross.T
    if not np.linalg.eigvalsh(information).min() > 0:
        return np.full((rates, rates), np.nan)
    return np.linalg.inv(information)
