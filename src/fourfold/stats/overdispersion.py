"""Tests on a share that varies between periods by more than its own sampling error."""

import math
from typing import NamedTuple

import numpy as np

from fourfold.model.confusion import Array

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
