"""The bivariate binomial model by maximum likelihood, as lme4's glmer fits it."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np
from scipy.optimize import minimize

from fourfold.core.confusion import Array
from fourfold.stats.bivariate_likelihood import empirical_logit, log_likelihood

# Of the finite differences, in standard errors.
_STEP = 0.01
# A search that ends on a steeper slope than this has not found the maximum.
_FLAT = 0.01


@dataclass(frozen=True, eq=False)
class Maximum:
    mu: Array
    # The covariance of the studies' log odds, and that of the estimate of mu (NaN if unknown).
    between: Array
    error: Array
    log_likelihood: float

    @classmethod
    def of(cls, hits: Array, misses: Array) -> "Maximum":
        """There may be one rate or two. Each must have a hit and a miss, or its mu is infinite."""
        rates, studies = hits.shape
        lower = np.tril_indices(rates)
        own, weights = empirical_logit(hits, misses)
        seen = weights > 0
        least = 1 / np.sqrt(np.max(weights, axis=1, initial=1))
        spread = np.maximum(np.std(own, axis=1, where=seen), least)
        start = np.r_[np.mean(own, axis=1, where=seen), np.diag(spread)[lower]]
        # The search is in units of about one standard error.
        units = np.r_[spread, spread[lower[0]]] / np.sqrt(studies)
        # A lone rate gets a second that has no case.
        counts = np.zeros((2, 2, studies))
        counts[:, :rates] = hits, misses

        def loss(point: Array) -> float:
            mu, factor = np.zeros((2, 1)), np.zeros((3, 1))
            mu[:rates, 0], factor[: len(lower[0]), 0] = np.split(start + units * point, [rates])
            found = log_likelihood(counts[0], counts[1], mu, factor, 1e-9, refined=False).sum()
            return -float(found) if np.isfinite(found) else math.inf

        best = minimize(loss, 0 * start, method="BFGS", jac="3-point", options={"gtol": 1e-5})
        factor = np.zeros((rates, rates))
        mu, factor[lower] = np.split(start + units * best.x, [rates])
        error = np.full((rates, rates), np.nan)
        if abs(best.jac).max() < _FLAT:
            error = _error_of_mu(_hessian(loss, best.x), rates)
        error *= np.outer(units[:rates], units[:rates])
        return cls(mu, factor @ factor.T, error, -best.fun)


def _hessian(loss: Callable[[Array], float], point: Array) -> Array:
    """The Hessian by central differences, in 60 evaluations where SciPy's takes thousands."""
    steps, hessian = _STEP * np.eye(len(point)), np.empty((len(point), len(point)))
    for i, j in combinations_with_replacement(range(len(point)), 2):
        along, across = (
            loss(point + step) + loss(point - step)
            for step in (steps[i] + steps[j], steps[i] - steps[j])
        )
        hessian[i, j] = hessian[j, i] = (along - across) / (2 * _STEP) ** 2
    return hessian


def _error_of_mu(hessian: Array, rates: int) -> Array:
    """The covariance of mu, leaving aside the directions in which L does not change the model."""
    if not np.isfinite(hessian).all():
        return np.full((rates, rates), np.nan)
    cross, of_factor = hessian[:rates, rates:], hessian[rates:, rates:]
    information = hessian[:rates, :rates] - cross @ np.linalg.pinv(of_factor, 1e-5) @ cross.T
    if not np.linalg.eigvalsh(information).min() > 0:
        return np.full((rates, rates), np.nan)
    return np.linalg.inv(information)
