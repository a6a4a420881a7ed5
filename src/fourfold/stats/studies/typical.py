"""The typical study's recall and specificity, by either method, and the tables that they give."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial

import numpy as np
from scipy.special import expit, ndtr, ndtri, stdtrit

from fourfold.model.confusion import Array, Table, Values
from fourfold.model.estimate import Confidence
from fourfold.stats.counts.draws import number_of_draws
from fourfold.stats.studies.posterior import Posterior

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
class Rate:
    """On the scale of log odds."""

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
class Typical:
    recall: Rate
    specificity: Rate
    # Of the two log odds: from study to study, and in their estimates.
    correlation: float = math.nan
    error_correlation: float = 0.0

    @staticmethod
    def of(tables: Array, classic: bool) -> "Typical":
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

    def _draws(self, confidence: Confidence, of: Callable[[Rate], Quantiles], rho: float) -> Table:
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
def _fitted(counts: bytes, classic: bool) -> Typical:
    tables = np.frombuffer(counts).reshape(-1, 4)
    hits, misses = tables[:, [0, 3]], tables[:, [2, 1]]
    if classic:
        return _by_maximum_likelihood(hits, misses)
    recall, specificity = map(_by_posterior, hits.T, misses.T)
    return Typical(recall, specificity)


def _by_posterior(hits: Array, misses: Array) -> Rate:
    seen = hits + misses > 0
    if not seen.any():
        return Rate(0, reason="no_cases")
    posterior = Posterior.of(hits[seen], misses[seen])
    return Rate(int(seen.sum()), posterior.typical, posterior.tau, posterior.new_study)


def _by_maximum_likelihood(hits: Array, misses: Array) -> Typical:
    from fourfold.stats.studies.bivariate import Bivariate

    studies = np.count_nonzero(hits + misses, axis=0).tolist()
    with np.errstate(all="ignore"):
        added = np.log(hits.sum(axis=0) / misses.sum(axis=0))
    rates = [
        Rate(n, partial(_only, logit), reason="no_finite_fit" if n else "no_cases")
        for n, logit in zip(studies, added, strict=True)
    ]
    finite = np.flatnonzero(np.isfinite(added))
    if not len(finite):
        return Typical(rates[0], rates[1])
    fit = Bivariate.of(hits[:, finite], misses[:, finite])
    for at, which in enumerate(finite):
        # If every study is all right or all wrong, the exact likelihood rises with tau for ever.
        mixed = (hits[:, which] * misses[:, which]).any()
        error = fit.error[at, at] if mixed else math.nan
        rates[which] = _wald(studies[which], fit.mu[at], fit.between[at, at], error)
    typical = Typical(rates[0], rates[1])
    if any(rate.reason for rate in rates):
        return typical
    # Without a spread in both, a correlation is that of two roundings.
    varies = (np.diag(fit.between) > 1e-4 * np.diag(fit.error)).all()
    between = _correlation(fit.between) if varies else math.nan
    return replace(typical, correlation=between, error_correlation=_correlation(fit.error))


def _wald(studies: int, mu: float, between: float, error: float) -> Rate:
    """The prediction interval is that of Higgins, Thompson and Spiegelhalter (2009)."""
    tau = partial(_only, math.sqrt(between))
    if studies < _FEWEST_FOR_CLASSIC or math.isnan(error):
        reason = "too_few_studies" if studies < _FEWEST_FOR_CLASSIC else "no_convergence"
        return Rate(studies, partial(_only, mu), tau, partial(_only, mu), reason)
    return Rate(
        studies,
        lambda shares: mu + math.sqrt(error) * ndtri(shares),
        tau,
        lambda shares: mu + math.sqrt(between + error) * stdtrit(studies - 2, shares),
    )


def _correlation(covariance: Array) -> float:
    return float(np.clip(covariance[0, 1] / np.sqrt(np.diag(covariance).prod()), -1, 1))
