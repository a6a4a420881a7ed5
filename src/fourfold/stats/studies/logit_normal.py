"""The likelihood of a study's hits, when its log odds are drawn from a normal law."""

import numpy as np
from numpy.polynomial.legendre import leggauss
from scipy.special import expit

from fourfold.model.confusion import Array, Values

# The integrand is followed until its logarithm has fallen by this much.
_FALL = 14.0
_NODES, _WEIGHTS = leggauss(10)
_MOST_STEPS = 60


def empirical_logit(hits: Array, misses: Array) -> tuple[Array, Array]:
    """Finite log odds and their variance. Searches start here; no result is corrected by them."""
    return np.log((hits + 0.5) / (misses + 0.5)), 1 / (hits + 0.5) + 1 / (misses + 0.5)


def binomial_log_likelihood(hits: Array, misses: Array, logit: Values) -> Values:
    """Less its value near the peak, so that no digit is lost to 10^15 cases."""
    peak = empirical_logit(hits, misses)[0]
    away = np.where(peak > 0, peak - logit, logit - peak)
    rarer = np.minimum(hits, misses)
    return rarer * away - (hits + misses) * np.log1p(expit(-abs(peak)) * np.expm1(away))


def marginal_log_likelihood(hits: Array, misses: Array, mean: Values, tau: Values) -> Values:
    """Up to a constant for each study.

    With a zero cell the integrand is a bell cut off by a cliff, which Gauss-Hermite nodes miss.
    So each side of its mode gets Gauss-Legendre nodes, as far as it reaches.
    """
    trials, precision = hits + misses, 1 / tau**2
    mode = _mode(hits, misses, mean, precision)
    rate = expit(-abs(mode))
    width = 1 / np.sqrt(precision + trials * rate * (1 - rate))

    def fall(step: Values, grown: Values) -> Values:
        return precision / 2 * step**2 + trials * (np.log1p(rate * grown) - rate * step)

    area, bell = np.zeros(mode.shape), np.sqrt(2 * _FALL) * width
    cliff = 1 + np.log1p(np.expm1(_FALL / trials) / rate)
    for reach in (-bell, np.minimum(bell, cliff)):
        for _ in range(3):  # Newton's method, on the logarithms of both
            grown = np.expm1(reach)
            slope = precision * reach + trials * rate * (1 - rate) * grown / (1 + rate * grown)
            fallen = fall(reach, grown)
            reach = reach * (_FALL / fallen) ** (fallen / (reach * slope))
        for node, weight in zip((_NODES + 1) / 2, _WEIGHTS, strict=True):
            step = reach * node
            area += weight * abs(reach) * np.exp(-fall(step, np.expm1(step)))
    peak = binomial_log_likelihood(hits, misses, mode) - precision / 2 * (mode - mean) ** 2
    return peak + np.log(area / tau)


def _mode(hits: Array, misses: Array, mean: Values, precision: Values) -> Values:
    """Mirrored to below zero, where the slope is concave and Newton's method cannot cycle."""
    sign = np.where((hits - misses) / 2 + mean * precision > 0, -1.0, 1.0)
    rarer, trials, centre = np.where(sign > 0, hits, misses), hits + misses, sign * mean
    own, variance = empirical_logit(hits, misses)
    mode = np.minimum(sign * (own + mean * precision * variance) / (1 + precision * variance), 0)
    for _ in range(_MOST_STEPS):
        rate = expit(mode)
        curvature = precision + trials * rate * (1 - rate)
        step = (rarer - trials * rate - precision * (mode - centre)) / curvature
        mode = np.minimum(mode + step, 0)
        if abs(step).max() < 1e-7:
            break
    return sign * mode
