"""Recall and specificity pooled over studies: the summary point, its curve and its regions."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial

import numpy as np
from numpy.polynomial import Polynomial
from scipy.special import expit, logit, ndtri, stdtrit

from fourfold.core.confusion import Array, Table, Values
from fourfold.core.estimate import Confidence
from fourfold.stats.bivariate_posterior import Posterior
from fourfold.stats.draws import number_of_draws

# Two studies always lie on a line.
_FEWEST_FOR_CORRELATION = 3
# Maximum likelihood takes the spread as known, which with fewer studies leaves no honest limits.
_FEWEST_FOR_CLASSIC = 5
# A threshold effect needs this many studies, and a correlation that is this low and, at that
# one-sided level, below zero.
_FEWEST_FOR_AN_EFFECT, _STRONG, _BY_CHANCE = 5, -0.5, 0.025
_LEAST_SHARE = 1e-12
_POINTS_OF_A_LINE = 200

# From shares, such as 0.025, to the quantiles at them; NaN where there is none.
Quantiles = Callable[[Values], Values]
# Draws of the two log odds, in a row for recall and one for specificity.
Draws = Callable[[Confidence], Array]


def _only(value: float, shares: Values) -> Values:
    return np.where(np.equal(shares, 0.5), value, np.nan)


_UNKNOWN = partial(_only, math.nan)


@dataclass(frozen=True, eq=False)
class PooledRate:
    """Recall or specificity pooled over studies, on the scale of log odds."""

    # Those that have a case of its class.
    studies: int
    summary: Quantiles = _UNKNOWN
    tau: Quantiles = _UNKNOWN
    # Only maximum likelihood has a formula for it.
    new_study: Quantiles = _UNKNOWN
    # Why it has no limits.
    reason: str | None = None


@dataclass(frozen=True, eq=False)
class SummaryPoint:
    recall: PooledRate
    specificity: PooledRate
    summaries: Draws
    new_studies: Draws
    # Of the two log odds, from study to study.
    correlation: Quantiles = _UNKNOWN
    has_a_threshold_effect: bool = False

    @staticmethod
    def of(tables: Array, classic: bool) -> "SummaryPoint":
        """`tables` has a row of tp, fp, fn and tn for each study."""
        return _fitted(tables.astype(np.float64).tobytes(), classic)

    @cached_property
    def logits(self) -> Array:
        return np.array([self.recall.summary(0.5), self.specificity.summary(0.5)])

    @cached_property
    def table(self) -> Table:
        """For one positive and one negative."""
        return _table(self.logits)

    def draws(self, confidence: Confidence) -> Table:
        return _table(self.summaries(confidence))

    def draws_of_a_new_study(self, confidence: Confidence) -> Table:
        return _table(self.new_studies(confidence))

    def confidence_region(self, confidence: Confidence) -> Array:
        return _region(self.summaries(confidence), confidence.level)

    def prediction_region(self, confidence: Confidence) -> Array:
        return _region(self.new_studies(confidence), confidence.level)

    def curve(self, tables: Array) -> Array:
        """Recall and specificity along the summary ROC curve, within the range of these studies.

        It is Rutter and Gatsonis's: in log odds, the line through the summary point whose slope
        is the ratio of the taus (Harbord and others, 2007). With no correlation, it is empty.
        """
        if math.isnan(self.correlation(0.5)):
            return np.empty((2, 0))
        hits, misses = _hits_and_misses(tables)
        # A rate of 0 or 1 has no log odds, so the line stops just short of it.
        edge = np.minimum(1e-3, 0.5 / np.maximum(hits + misses, 1))
        with np.errstate(invalid="ignore"):
            own = logit(np.clip(hits / (hits + misses), edge, 1 - edge))
        direction = np.array([[self.recall.tau(0.5)], [-self.specificity.tau(0.5)]])
        along = (own - self.logits[:, None]) / direction
        first, last = np.nanmin(along, axis=1).max(), np.nanmax(along, axis=1).min()
        steps = np.linspace(first, last, _POINTS_OF_A_LINE if first < last else 0)
        return np.asarray(expit(self.logits[:, None] + direction * steps))


def _table(logits: Array) -> Table:
    """The four cells of one positive and one negative, at these two log odds."""
    recall, specificity = logits
    return Table(expit(recall), expit(-specificity), expit(-recall), expit(specificity))


def _region(draws: Array, level: float) -> Array:
    """Recall and specificity around the region that holds that share of the draws, if any.

    It is an ellipse in their normal scores. Normal log odds thus get their usual ellipse, and the
    skewed ones of zero cells are not taken for symmetric.
    """
    if np.isnan(draws).any():
        return np.empty((2, 0))
    normal = ndtri((np.arange(draws.shape[1]) + 0.5) / draws.shape[1])
    scores, order = np.empty(draws.shape), draws.argsort(axis=1, kind="stable")
    np.put_along_axis(scores, order, normal, axis=1)
    axes = np.array([[1, 1], [1, -1]]) / math.sqrt(2)
    widths = np.maximum((axes @ scores).std(axis=1, keepdims=True), _LEAST_SHARE)
    radius = np.quantile(np.hypot(*(axes @ scores / widths)), level)
    angles = np.linspace(0, 2 * np.pi, _POINTS_OF_A_LINE)
    outline = axes @ (radius * widths * [np.cos(angles), np.sin(angles)])
    # A cubic follows the skew and the tails of each margin, and not the steps between its draws.
    margins = (Polynomial.fit(normal[5::10], own[5::10], 3) for own in np.sort(draws))
    return np.asarray(expit([margin(own) for margin, own in zip(margins, outline, strict=True)]))


def _hits_and_misses(tables: Array) -> tuple[Array, Array]:
    return tables.T[[0, 3]], tables.T[[2, 1]]


@lru_cache(maxsize=8)  # a report asks again at other levels, and for each policy
def _fitted(counts: bytes, classic: bool) -> SummaryPoint:
    hits, misses = _hits_and_misses(np.frombuffer(counts).reshape(-1, 4))
    found = (_by_maximum_likelihood if classic else _by_posterior)(hits, misses)
    with_both = int((hits + misses).all(axis=0).sum())
    if with_both < _FEWEST_FOR_CORRELATION:
        found = replace(found, correlation=_UNKNOWN)
    is_strong = with_both >= _FEWEST_FOR_AN_EFFECT and bool(found.correlation(0.5) <= _STRONG)
    return replace(found, has_a_threshold_effect=found.has_a_threshold_effect and is_strong)


def _by_posterior(hits: Array, misses: Array) -> SummaryPoint:
    posterior, studies = Posterior.of(hits, misses), np.count_nonzero(hits + misses, axis=1)
    rates = [
        PooledRate(
            int(number),
            partial(posterior.quantiles, posterior.mu[at]),
            partial(posterior.quantiles, posterior.tau[at]),
        )
        if number
        else PooledRate(0, reason="no_cases")
        for at, number in enumerate(studies)
    ]
    correlation = partial(posterior.quantiles, posterior.correlation)
    return SummaryPoint(
        rates[0],
        rates[1],
        partial(_from_the_posterior, posterior.summaries, studies),
        partial(_from_the_posterior, posterior.new_studies, studies),
        correlation,
        bool(correlation(1 - _BY_CHANCE) < 0),
    )


def _from_the_posterior(
    draws: Callable[[int], Array], studies: Array, confidence: Confidence
) -> Array:
    """A rate with no case has only its prior, which is no finding."""
    return np.where(studies[:, None] > 0, draws(number_of_draws(confidence)), np.nan)


def _by_maximum_likelihood(hits: Array, misses: Array) -> SummaryPoint:
    from fourfold.stats.bivariate_maximum import Maximum  # loads SciPy's optimisers

    studies = np.count_nonzero(hits + misses, axis=1).tolist()
    with np.errstate(all="ignore"):
        added = np.log(hits.sum(axis=1) / misses.sum(axis=1))
    rates = [
        PooledRate(n, partial(_only, own), reason="no_finite_fit" if n else "no_cases")
        for n, own in zip(studies, added, strict=True)
    ]
    finite = np.flatnonzero(np.isfinite(added))
    if not len(finite):
        return _classic(rates)
    with np.errstate(all="ignore"):  # a search that runs off overflows, and then has no error
        fit = Maximum.of(hits[finite], misses[finite])
    for at, which in enumerate(finite):
        # If every study is all right or all wrong, the exact likelihood rises with tau for ever.
        # Where the search stopped then means nothing, so the rate stays that of the sum.
        if not (hits[which] * misses[which]).any():
            rates[which] = replace(rates[which], reason="no_convergence")
            continue
        rates[which] = _wald(studies[which], fit.mu[at], fit.between[at, at], fit.error[at, at])
    if any(rate.reason for rate in rates):
        return _classic(rates)
    # Without a spread in both, a correlation is that of two roundings.
    if not (np.diag(fit.between) > 1e-4 * np.diag(fit.error)).all():
        return _classic(rates, _correlation(fit.error))
    with np.errstate(all="ignore"):
        apart = sum(Maximum.of(hits[[at]], misses[[at]]).log_likelihood for at in finite)
    return replace(
        _classic(rates, _correlation(fit.error), between := _correlation(fit.between)),
        correlation=partial(_only, between),
        has_a_threshold_effect=bool(2 * (fit.log_likelihood - apart) > ndtri(_BY_CHANCE) ** 2),
    )


def _wald(studies: int, mu: float, between: float, error: float) -> PooledRate:
    """Wald limits, with the prediction interval of Higgins, Thompson and Spiegelhalter (2009)."""
    tau = partial(_only, math.sqrt(between))
    if studies < _FEWEST_FOR_CLASSIC or math.isnan(error):
        reason = "too_few_studies" if studies < _FEWEST_FOR_CLASSIC else "no_convergence"
        return PooledRate(studies, partial(_only, mu), tau, reason=reason)
    return PooledRate(
        studies,
        lambda shares: mu + math.sqrt(error) * ndtri(shares),
        tau,
        lambda shares: mu + math.sqrt(between + error) * stdtrit(studies - 2, shares),
    )


def _classic(rates: list[PooledRate], of_errors: float = 0.0, between: float = 0.0) -> SummaryPoint:
    summaries = [_UNKNOWN if rate.reason else rate.summary for rate in rates]
    new = [_UNKNOWN if rate.reason else rate.new_study for rate in rates]
    return SummaryPoint(
        rates[0], rates[1], partial(_paired, summaries, of_errors), partial(_paired, new, between)
    )


def _paired(rates: list[Quantiles], rho: float, confidence: Confidence) -> Array:
    """Each rate takes its quantiles at even steps, so only their pairing is left to chance."""
    shares = np.linspace(0, 1, number_of_draws(confidence) + 1)
    shares = np.clip(shares, _LEAST_SHARE, 1 - _LEAST_SHARE)
    noise = np.random.default_rng(confidence.seed).standard_normal(len(shares))
    ranks = (rho * ndtri(shares) + math.sqrt(1 - rho**2) * noise).argsort().argsort()
    return np.array([rates[0](shares), rates[1](shares[ranks])])


def _correlation(covariance: Array) -> float:
    return float(np.clip(covariance[0, 1] / np.sqrt(np.diag(covariance).prod()), -1, 1))
