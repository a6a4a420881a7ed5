"""Estimates of the metrics that come from scores."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import numpy as np

from fourfold.model.cases import Cases
from fourfold.model.confusion import Array, Limits
from fourfold.model.estimate import Confidence, Estimate
from fourfold.model.metric import Metric
from fourfold.stats.scores import discrimination, losses
from fourfold.stats.scores.calibration import Calibration, Unfit
from fourfold.stats.scores.ranking import Ranking
from fourfold.stats.spread import Spread, designed, spread


@dataclass(frozen=True, eq=False)
class Linearised:
    """A value, each case's influence on it class by class, and how that gives its limits."""

    value: float
    influence: Callable[[], Sequence[Array]]
    method: str
    limits: Callable[[Spread], Limits]
    # A quicker way to the variance, for when each row is one independent case.
    plain_variance: Callable[[], float] | None = None


class ScoreEstimator:
    """With `floored`, ties may hide an order, and the intervals allow for any."""

    def __init__(self, ranking: Ranking, confidence: Confidence, floored: bool = False) -> None:
        self.ranking, self.confidence, self.floored = ranking, confidence, floored

    def estimate(self, metric: Metric, prevalence: float | None = None) -> Estimate:
        if not metric.depends_on_prevalence:
            prevalence = None
        try:
            with np.errstate(all="ignore"):
                found = self.linearised(metric, prevalence)
                if math.isinf(found.value):
                    return Estimate(found.value, found.value, found.value, found.method)
                low, high = self._limits(found, prevalence)
                if self.ranking.positives.cases.weight is not None and found.method != "gamma":
                    # A sample often lacks the heavy positive that would change everything.
                    fuller = ScoreEstimator(self.ranking.with_unseen_positive(), self.confidence)
                    with suppress(Unfit):
                        more = fuller._limits(fuller.linearised(metric, prevalence), prevalence)
                        low, high = np.minimum(low, more[0]), np.maximum(high, more[1])
                if self.floored:
                    down, up = self._hidden_by_ties(metric, prevalence, found.value)
                    low, high = low + down, high + up
        except Unfit as unfit:
            return Estimate.undefined(unfit.args[0])
        estimate = Estimate.within(found.value, low, high, found.method, metric.bounds)
        return designed(estimate, self.ranking.positives.cases)

    def _hidden_by_ties(self, metric: Metric, prevalence: float | None, value: float) -> Limits:
        if metric.id == "roc_auc":
            error = discrimination.tied_share(self.ranking) / 2
            return -error, error
        low, high = discrimination.average_precision_range(self.ranking.at_prevalence(prevalence))
        return low - value, high - value

    def _limits(self, found: Linearised, prevalence: float | None) -> Limits:
        sides = self.ranking.at_prevalence(prevalence).sides
        if found.plain_variance and sides[0].cases.columns().keys() == {"truth", "score"}:
            return found.limits(Spread(found.plain_variance()))
        parts = [(side.cases, u) for side, u in zip(sides, found.influence(), strict=True)]
        variance = spread(parts, self.confidence, by_class=prevalence is not None)
        return (math.nan, math.nan) if math.isnan(variance.inflation) else found.limits(variance)

    def linearised(self, metric: Metric, prevalence: float | None) -> Linearised:
        """Raises `Unfit` where the metric is undefined."""
        if not any(side.total for side in self.ranking.sides):
            raise Unfit("no_cases")
        for side, name in zip(self.ranking.sides, ("positives", "negatives"), strict=True):
            if not side.total and (prevalence is not None or name in metric.undefined_without):
                raise Unfit(f"no_{name}")
        return _LINEARISE[metric.id](self.ranking.at_prevalence(prevalence), self.confidence)


def _roc_auc(ranking: Ranking, confidence: Confidence) -> Linearised:
    value = discrimination.roc_auc(ranking)
    influence = partial(discrimination.roc_auc_influence, ranking, value)
    variance = partial(discrimination.delong_variance, ranking, value)
    if not confidence.classic:
        limits = partial(discrimination.roc_auc_limits, ranking, value, confidence=confidence)
        return Linearised(value, influence, "delong_newcombe", limits, variance)
    # DeLong's variance needs two cases of each class.
    floor = 0.0 if min(side.cases.size for side in ranking.sides) > 1 else math.nan
    return Linearised(
        value, influence, "delong", partial(_wald, value, floor, confidence), variance
    )


def _average_precision(ranking: Ranking, confidence: Confidence) -> Linearised:
    value = discrimination.average_precision(ranking)
    limits = partial(discrimination.average_precision_limits, ranking, value, confidence=confidence)
    influence = partial(discrimination.average_precision_influence, ranking, value)
    return Linearised(value, influence, "logit_wilson", limits)


def _loss(
    of: Callable[[Cases, bool], losses.Losses], ranking: Ranking, confidence: Confidence
) -> Linearised:
    parts = [of(ranking.positives.cases, True), of(ranking.negatives.cases, False)]
    value = losses.mean_loss(parts)
    influence = [u for _cases, u in losses.loss_influence(parts, value)]
    limits = partial(losses.loss_limits, parts, value, confidence=confidence)
    return Linearised(value, lambda: influence, "gamma", limits)


def _calibration(with_slope: bool, ranking: Ranking, confidence: Confidence) -> Linearised:
    fit, cases = Calibration(ranking).fit(with_slope), ranking.positives.cases
    # The model's own variance is too small when the model is wrong, and the sandwich when the
    # sample is small. With weights, only the sandwich has a meaning.
    floor = fit.model_variance if cases.weight is None else 0.0
    limits = partial(_wald, fit.value, floor, confidence)
    if confidence.classic and cases.weight is None and cases.cluster is None:
        return Linearised(fit.value, lambda: fit.influence, "wald", lambda _: limits(Spread(0)))
    return Linearised(fit.value, lambda: fit.influence, "sandwich", limits)


def _wald(value: float, least_variance: float, confidence: Confidence, spread: Spread) -> Limits:
    reach = confidence.z * np.sqrt(np.maximum(spread.variance, least_variance * spread.inflation))
    return value - reach, value + reach


_LINEARISE: dict[str, Callable[[Ranking, Confidence], Linearised]] = {
    "roc_auc": _roc_auc,
    "average_precision": _average_precision,
    "brier": partial(_loss, losses.brier_losses),
    "log_loss": partial(_loss, losses.log_losses),
    "calibration_intercept": partial(_calibration, False),
    "calibration_slope": partial(_calibration, True),
}
