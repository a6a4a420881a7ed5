"""Random-effects models of recall and specificity over several studies."""

import math
from bisect import bisect
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from itertools import combinations_with_replacement

import numpy as np
from numpy.polynomial import chebyshev
from numpy.polynomial.legendre import leggauss
from scipy.optimize import minimize
from scipy.special import expit, log_expit, logsumexp, ndtr, ndtri, stdtrit

from fourfold.core.confusion import Array, Table, Values
from fourfold.core.estimate import Confidence
from fourfold.stats.draws import number_of_draws

# The integrand is followed until its logarithm has fallen by this much.
_FALL = 14.0
_HERMITE_NODES, _WEIGHTS = leggauss(10)
_MOST_MODE_STEPS = 60


def empirical_logit(hits: Array, misses: Array) -> tuple[Array, Array]:
    """Finite log odds and their variance. Searches start here; no result is corrected by them."""
    return np.log((hits + 0.5) / (misses + 0.5)), 1 / (hits + 0.5) + 1 / (misses + 0.5)


def binomial_log_likelihood(hits: Array, misses: Array, logit: Values) -> Values:
    """The log likelihood less its value near the peak, so that 10^15 cases lose no digit."""
    peak = empirical_logit(hits, misses)[0]
    away = np.where(peak > 0, peak - logit, logit - peak)
    rarer = np.minimum(hits, misses)
    return rarer * away - (hits + misses) * np.log1p(expit(-abs(peak)) * np.expm1(away))


def marginal_log_likelihood(hits: Array, misses: Array, mean: Values, tau: Values) -> Values:
    """The log likelihood with the random effect integrated out, up to a constant for each study.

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
        for node, weight in zip((_HERMITE_NODES + 1) / 2, _WEIGHTS, strict=True):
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
    for _ in range(_MOST_MODE_STEPS):
        rate = expit(mode)
        curvature = precision + trials * rate * (1 - rate)
        step = (rarer - trials * rate - precision * (mode - centre)) / curvature
        mode = np.minimum(mode + step, 0)
        if abs(step).max() < 1e-7:
            break
    return sign * mode


# One rate over several studies: the posterior of its typical log odds and of their spread.
# Hits are binomial, and the studies' log odds normal with mean mu and standard deviation tau. The
# prior is Jeffreys's on expit(mu), and exponential on tau.

_MEAN_TAU, _LARGEST_TAU = 2.0, 6.0
_ROWS, _ROWS_OF_A_SEARCH = 32, 16
# In a row, mu is its mode plus its width times sinh(v): dense at the peak, and long in the tails.
_REACH, _GRID_NODES, _CELLS = 3.5, 21, 150
# A row whose log density is this far below the highest is left out.
_NEGLIGIBLE = 12.0
_FARTHEST, _POINTS, _MOST_GRID_STEPS = 200.0, 2**16, 30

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
        for _ in range(_MOST_GRID_STEPS):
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
    for _ in range(_MOST_GRID_STEPS):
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

    nodes, places = chebyshev.chebpts1(_GRID_NODES), np.linspace(-1, 1, _CELLS + 1)
    heights = density(mu_at(nodes), taus)
    top = heights.max(axis=1) + 2
    # Beside a cliff the fall is exponential, and only its logarithm is smooth.
    smooth = chebyshev.chebfit(nodes, np.log(top[:, None] - heights).T, _GRID_NODES - 1)
    heights = top[:, None] - np.exp(chebyshev.chebval(_middles(places), smooth))
    return mu_at(places), heights + np.log(np.diff(mu_at(places)))


def _middles(edges: Array) -> Array:
    middles: Array = (edges[..., 1:] + edges[..., :-1]) / 2
    return middles


def _running(mass: Array) -> Array:
    return np.concatenate([[0], mass.cumsum()])


# The bivariate binomial model by maximum likelihood. Each study's two log odds are mu + L u, with u
# standard normal and L lower triangular. The integral over u is Laplace's, as in lme4's glmer.
# Studies are rows, and rates are columns.

_MOST_FIT_STEPS, _LONGEST_STEP = 100, 2.0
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
            try:
                return -_laplace(hits, misses, *parts(point))
            except np.linalg.LinAlgError:  # a spread so large that its curvature has lost a rank
                return math.inf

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
    for _ in range(_MOST_FIT_STEPS):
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


# Maximum likelihood takes the spread as known, which with fewer studies leaves no honest limits.
_FEWEST_FOR_CLASSIC = 5
_LEAST_SHARE = 1e-12
# In standard deviations.
_KNOTS = np.linspace(-4, 4, 17)

# From shares, such as 0.025, to the quantiles at them; NaN where there is none.
Quantiles = Callable[[Values], Values]


def _only(value: float, shares: Values) -> Values:
    return np.where(np.equal(shares, 0.5), value, np.nan)


@dataclass(frozen=True, eq=False)
class PooledRate:
    """Recall or specificity pooled over studies, on the scale of log odds."""

    # Those that have a case of its class.
    studies: int
    typical: Quantiles = partial(_only, math.nan)  # noqa: RUF009
    tau: Quantiles = typical
    new_study: Quantiles = typical
    # Why it has no limits.
    reason: str | None = None

    def interpolated_new_study(self, shares: Values) -> Values:
        """For many shares, since each exact quantile takes a search."""
        return np.interp(ndtri(shares), _KNOTS, self._new_study_at_knots)

    @cached_property
    def _new_study_at_knots(self) -> Values:
        return self.new_study(ndtr(_KNOTS))


@dataclass(frozen=True, eq=False)
class SummaryPoint:
    recall: PooledRate
    specificity: PooledRate
    # Of the two log odds: from study to study, and in their estimates.
    correlation: float = math.nan
    error_correlation: float = 0.0

    @staticmethod
    def of(tables: Array, classic: bool) -> "SummaryPoint":
        """`tables` has a row of tp, fp, fn and tn for each study."""
        return _fitted(tables.astype(np.float64).tobytes(), classic)

    @cached_property
    def table(self) -> Table:
        """For one positive and one negative."""
        return _table(self.recall.typical(0.5), self.specificity.typical(0.5))

    def draws(self, confidence: Confidence) -> Table:
        return self._draws(confidence, lambda rate: rate.typical, self.error_correlation)

    def draws_of_a_new_study(self, confidence: Confidence) -> Table:
        rho = 0.0 if math.isnan(self.correlation) else self.correlation
        return self._draws(confidence, lambda rate: rate.interpolated_new_study, rho)

    def _draws(
        self, confidence: Confidence, of: Callable[[PooledRate], Quantiles], rho: float
    ) -> Table:
        """Each rate takes its quantiles at even steps, so only their pairing is left to chance."""
        shares = np.linspace(0, 1, number_of_draws(confidence) + 1)
        shares = np.clip(shares, _LEAST_SHARE, 1 - _LEAST_SHARE)
        noise = np.random.default_rng(confidence.seed).standard_normal(len(shares))
        ranks = (rho * ndtri(shares) + math.sqrt(1 - rho**2) * noise).argsort().argsort()
        recall, specificity = (
            np.full(len(shares), np.nan) if rate.reason else of(rate)(shares)
            for rate in (self.recall, self.specificity)
        )
        return _table(recall, specificity[ranks])


def _table(recall: Values, specificity: Values) -> Table:
    return Table(expit(recall), expit(-specificity), expit(-recall), expit(specificity))


@lru_cache(maxsize=8)  # a report asks again at other levels, and for each policy
def _fitted(counts: bytes, classic: bool) -> SummaryPoint:
    tables = np.frombuffer(counts).reshape(-1, 4)
    hits, misses = tables[:, [0, 3]], tables[:, [2, 1]]
    if classic:
        return _by_maximum_likelihood(hits, misses)
    recall, specificity = map(_by_posterior, hits.T, misses.T)
    return SummaryPoint(recall, specificity)


def _by_posterior(hits: Array, misses: Array) -> PooledRate:
    seen = hits + misses > 0
    if not seen.any():
        return PooledRate(0, reason="no_cases")
    posterior = Posterior.of(hits[seen], misses[seen])
    return PooledRate(int(seen.sum()), posterior.typical, posterior.tau, posterior.new_study)


def _by_maximum_likelihood(hits: Array, misses: Array) -> SummaryPoint:

    studies = np.count_nonzero(hits + misses, axis=0).tolist()
    with np.errstate(all="ignore"):
        added = np.log(hits.sum(axis=0) / misses.sum(axis=0))
    rates = [
        PooledRate(n, partial(_only, logit), reason="no_finite_fit" if n else "no_cases")
        for n, logit in zip(studies, added, strict=True)
    ]
    finite = np.flatnonzero(np.isfinite(added))
    if not len(finite):
        return SummaryPoint(rates[0], rates[1])
    with np.errstate(all="ignore"):  # a search that runs off overflows, and then has no error
        fit = Bivariate.of(hits[:, finite], misses[:, finite])
    for at, which in enumerate(finite):
        # If every study is all right or all wrong, the exact likelihood rises with tau for ever.
        # Where the search stopped then means nothing, so the rate stays that of the sum.
        if not (hits[:, which] * misses[:, which]).any():
            rates[which] = replace(rates[which], reason="no_convergence")
            continue
        rates[which] = _wald(studies[which], fit.mu[at], fit.between[at, at], fit.error[at, at])
    typical = SummaryPoint(rates[0], rates[1])
    if any(rate.reason for rate in rates):
        return typical
    # Without a spread in both, a correlation is that of two roundings.
    varies = (np.diag(fit.between) > 1e-4 * np.diag(fit.error)).all()
    between = _correlation(fit.between) if varies else math.nan
    return replace(typical, correlation=between, error_correlation=_correlation(fit.error))


def _wald(studies: int, mu: float, between: float, error: float) -> PooledRate:
    """Wald limits, with the prediction interval of Higgins, Thompson and Spiegelhalter (2009)."""
    tau = partial(_only, math.sqrt(between))
    if studies < _FEWEST_FOR_CLASSIC or math.isnan(error):
        reason = "too_few_studies" if studies < _FEWEST_FOR_CLASSIC else "no_convergence"
        return PooledRate(studies, partial(_only, mu), tau, partial(_only, mu), reason)
    return PooledRate(
        studies,
        lambda shares: mu + math.sqrt(error) * ndtri(shares),
        tau,
        lambda shares: mu + math.sqrt(between + error) * stdtrit(studies - 2, shares),
    )


def _correlation(covariance: Array) -> float:
    return float(np.clip(covariance[0, 1] / np.sqrt(np.diag(covariance).prod()), -1, 1))
