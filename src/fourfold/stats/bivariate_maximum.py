"""The bivariate binomial model by maximum likelihood, as lme4's glmer fits it."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.optimize import minimize

from fourfold.core.confusion import Array
from fourfold.stats.bivariate_likelihood import empirical_logit, log_likelihood

# Of the finite differences, in standard errors.
_STEP, _SHORT_STEP = 0.01, 1e-5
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

        def losses(points: Array) -> Array:
            """One for each row."""
            mu, factor = np.zeros((2, len(points))), np.zeros((3, len(points)))
            mu[:rates], factor[: len(lower[0])] = np.split((start + units * points).T, [rates])
            found = log_likelihood(counts[0], counts[1], mu, factor, 1e-9, refined=False)
            total = found.sum(axis=1)
            return np.where(np.isfinite(total), -total, math.inf)

        best = minimize(partial(_with_gradient, losses), 0 * start, method="BFGS", jac=True)
        factor = np.zeros((rates, rates))
        mu, factor[lower] = np.split(start + units * best.x, [rates])
        error = np.full((rates, rates), np.nan)
        if abs(best.jac).max() < _FLAT:
            error = _error_of_mu(_hessian(losses, best.x), rates)
        error *= np.outer(units[:rates], units[:rates])
        return cls(mu, factor @ factor.T, error, -best.fun)


def _with_gradient(losses: Callable[[Array], Array], point: Array) -> tuple[float, Array]:
    steps = _SHORT_STEP * np.eye(len(point))
    found = losses(np.vstack([point, point + steps, point - steps]))
    above, below = found[1:].reshape(2, -1)
    return found[0], (above - below) / (2 * _SHORT_STEP)


def _hessian(losses: Callable[[Array], Array], point: Array) -> Array:
    """The Hessian by central differences, in 100 evaluations where SciPy's takes thousands."""
    steps = _STEP * np.eye(len(point))
    along, across = (
        (losses(point + each) + losses(point - each)).reshape(steps.shape)
        for each in ((steps + sign * steps[:, None]).reshape(-1, len(point)) for sign in (1, -1))
    )
    hessian: Array = (along - across) / (2 * _STEP) ** 2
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
