"""Estimates of the metrics that come from scores."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from fourfold.designs.at_a_threshold import placed
from fourfold.model.classifier import Classifier
from fourfold.model.confusion import Limits
from fourfold.model.estimate import Confidence, Estimate
from fourfold.model.kinds.operating_point import OperatingPoint
from fourfold.stats.scores.calibration import Unfit
from fourfold.stats.scores.linearised import Linearised, ScoreMetric
from fourfold.stats.scores.ranking import Ranking
from fourfold.stats.spread import Spread

if TYPE_CHECKING:
    from fourfold.designs.design import Design


@dataclass(frozen=True, eq=False)
class ScoreEstimator:
    design: "Design"
    ranking: Ranking
    confidence: Confidence

    def estimate(self, metric: ScoreMetric, prevalence: float | None, of: Classifier) -> Estimate:
        """In floored scores, ties may hide an order, and the interval allows for any."""
        try:
            with np.errstate(all="ignore"):
                found = self.linearised(metric, prevalence)
                if math.isinf(found.value):
                    return Estimate(found.value, found.value, found.value, found.method)
                method, (low, high) = self._interval(metric, found, prevalence)
                if of.step is not None and metric.hidden_by_ties:
                    ranking = self.ranking.at_prevalence(prevalence)
                    down, up = metric.hidden_by_ties(ranking, found.value)
                    low, high = low + down, high + up
        except Unfit as unfit:
            return (Estimate if metric.at is None else OperatingPoint).undefined(unfit.args[0])
        estimate = Estimate.within(found.value, low, high, method, metric.bounds)
        estimate = self.design.dependence.marked(estimate)
        return placed(estimate, found.point, of) if found.point else estimate

    def _interval(
        self, metric: ScoreMetric, found: Linearised, prevalence: float | None
    ) -> tuple[str, Limits]:
        # At a stated prevalence the classes are weighted, which voids the model's variance.
        plain = self.design.is_plain and prevalence is None
        if found.model_variance and self.confidence.classic and plain:
            return "wald", found.limits(Spread(found.model_variance))
        low, high = self._limits(found, prevalence)
        # These methods have their own allowance for a case that the sample lacks.
        allowed = found.method in ("gamma", "profile_score")
        others = [] if allowed else self.design.weighting.also_plausible(self.ranking)
        for other in (replace(self, ranking=ranking) for ranking in others):
            with suppress(Unfit):
                more = other._limits(other.linearised(metric, prevalence), prevalence)
                low, high = np.minimum(low, more[0]), np.maximum(high, more[1])
        return found.method, (low, high)

    def _limits(self, found: Linearised, prevalence: float | None) -> Limits:
        sides = self.ranking.at_prevalence(prevalence).sides
        one_to_a_row = sides[0].cases.columns().keys() == {"truth", "score"}
        if found.plain_variance and one_to_a_row and self.design.is_plain:
            spread = Spread(found.plain_variance())
        else:
            parts = [(side.cases, u) for side, u in zip(sides, found.influence(), strict=True)]
            spread = self.design.spread(parts, self.confidence, by_class=prevalence is not None)
        if math.isnan(spread.inflation):
            return math.nan, math.nan
        if prevalence is None:
            spread = self.design.weighting.with_model(spread, found)
        return found.limits(spread)

    def linearised(self, metric: ScoreMetric, prevalence: float | None) -> Linearised:
        """Raises `Unfit` where the metric is undefined."""
        if not any(side.total for side in self.ranking.sides):
            raise Unfit("no_cases")
        for side, name in zip(self.ranking.sides, ("positives", "negatives"), strict=True):
            if not side.total and (prevalence is not None or name in metric.undefined_without):
                raise Unfit(f"no_{name}")
        return metric.linearise(self.ranking.at_prevalence(prevalence), self.confidence)
