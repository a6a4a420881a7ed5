"""One classifier's estimates on one set of cases, each computed when it is first asked for."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, cast

import numpy as np

from fourfold.core.cases import Cases
from fourfold.core.classifier import Classifier
from fourfold.core.confusion import Array, Counts, Limits, Table
from fourfold.core.estimate import Confidence, Estimate, OperatingPoint
from fourfold.core.metric import CountMetric, MetricRef
from fourfold.core.results import Curve
from fourfold.stats import lattice, losses
from fourfold.stats.calibration import Unfit
from fourfold.stats.count_intervals import formula_interval, has_formula
from fourfold.stats.discrimination import tied_share
from fourfold.stats.draws import Cells, Drawable, cell_of, central_limits
from fourfold.stats.linearised import Linearised, Point, ScoreMetric
from fourfold.stats.saddlepoint import proportion_limits
from fourfold.stats.sorted_scores import SortedScores, with_own_costs
from fourfold.stats.variance import DesignEffect, Variance, effective_size

if TYPE_CHECKING:
    from fourfold.designs.design import Design
    from fourfold.designs.grouped_estimates import GroupedEstimator


def with_operating_point(estimate: Estimate, point: Point, classifier: Classifier) -> Estimate:
    oriented = point.threshold
    if not classifier.can_cut(oriented):
        if point.recall < 1 or point.false_positive_rate < 1:
            return OperatingPoint(math.nan, reason="past_a_limit")
        oriented = -math.inf  # the same answers, by a threshold that can be told
    alerts = point.recall or point.false_positive_rate
    threshold = float(classifier.oriented(oriented)) if alerts else classifier.never
    return OperatingPoint(**vars(estimate), **point._replace(threshold=threshold)._asdict())


# A whole case added to the right answers, then to the errors: for a proportion, Clopper-Pearson.
_EXACT = np.array([[1, 0, 0, 1], [0, 1, 1, 0]])

# Of the total: what a cell is moved by, to see how a formula follows.
_STEP = 1e-8


class CountEstimator:
    """Holds what the metrics of one set of answers share: its cells and its clusters."""

    def __init__(
        self,
        design: "Design",
        cases: Cases,
        confidence: Confidence,
        classifier: Classifier | None = None,
    ) -> None:
        """`classifier` is that of the answers, if their limits are wanted."""
        assert cases.pred is not None
        self.design, self.cases, self.confidence = design, cases, confidence
        self.answers, self.cell = cases.pred, cell_of(cases.truth, cases.pred)
        weighting = design.weighting
        weighting = weighting.answered_by(cases, [classifier]) if classifier else weighting
        self.cells: Drawable = weighting.cells(cases, self.cell, 4)
        self.table = Table.of(*self.cells.totals)

    def has_own_costs(self, ref: MetricRef) -> bool:
        return ref.metric.needs == "costs" and self.cases.cost is not None

    def value(self, ref: MetricRef, prevalence: float | None) -> float:
        parameters = ref.parameters
        if self.has_own_costs(ref):
            _tp, fp, fn, _tn = np.bincount(self.cell, self.cases.weighted(self.cases.cost), 4)
            parameters = with_own_costs(parameters, self.table, (fn, fp))
        return float(ref.of_counts.value(self.table, parameters, prevalence))

    def estimate(self, ref: MetricRef, prevalence: float | None) -> Estimate:
        metric, value = ref.of_counts, self.value(ref, prevalence)
        if math.isnan(value):
            return Estimate.undefined(metric.why_undefined(self.table, prevalence))
        with np.errstate(all="ignore"):
            method, (low, high) = self._interval(ref, prevalence)
        estimate = Estimate.within(value, low, high, method, metric.bounds)
        if estimate.low == estimate.high and not self.confidence.classic:
            # Narrower than a double can tell: round outwards, since nothing counted is certain.
            low, high = np.clip(np.nextafter(value, metric.bounds), *metric.bounds)
            estimate = replace(estimate, low=float(low), high=float(high))
        return self.design.dependence.marked(estimate)

    def _interval(self, ref: MetricRef, prevalence: float | None) -> tuple[str, Limits]:
        metric, confidence = ref.of_counts, self.confidence
        if self.has_own_costs(ref):
            parts = self._own_costs(ref, prevalence)
            mean = losses.mean_loss(parts)
            influence = losses.loss_influence(parts, mean)
            spread = self.design.spread(influence, confidence, by_class=prevalence is not None)
            return "gamma", losses.loss_limits(parts, mean, spread, confidence)
        inflation = self.inflation(ref, prevalence)
        if self.design.has_formulas and has_formula(metric, prevalence):
            table = self.table.scaled(1 / inflation)
            return formula_interval(metric, table, confidence, prevalence)
        totals = self.cells.totals / inflation
        if self.design.has_formulas and lattice.serves(confidence, totals):
            low, high = lattice.metric_limits(totals[None], [ref], prevalence, confidence)[0, 0]
            return self.design.weighting.draws, (low, high)
        limits: list[float] = []
        cells, fraction = self.cells, metric.fraction if prevalence is None else None
        if confidence.exact and fraction and isinstance(cells, Cells):
            hits, trials = fraction(Table(*np.eye(4)))
            for gammas in (cells.gammas(inflation, added) for added in (hits > 0, hits == 0)):
                limits += proportion_limits(*gammas, hits, trials, confidence)
        else:
            for added in _EXACT if confidence.exact else (0.5,):
                table = Table(*cells.draws(confidence, inflation, added))
                draws = metric.value(table, ref.parameters, prevalence)
                limits += central_limits(draws, confidence)
        return self.design.weighting.draws, (np.min(limits), np.max(limits))

    def inflation(self, ref: MetricRef, prevalence: float | None) -> float:
        """How many cases are worth one independent case, for this metric."""
        sums = self._sums
        shown = 1.0 if sums is None else float(sums.inflation_of(ref, prevalence, self.confidence))
        return shown * self.design.inflation

    @cached_property
    def _sums(self) -> DesignEffect | None:
        return self.design.dependence.sums(self.cases, self.cell, cast(Cells, self.cells))

    def _own_costs(self, ref: MetricRef, prevalence: float | None) -> list[losses.Losses]:
        units = ref.parameters.cost_fn, ref.parameters.cost_fp
        return [
            losses.cost_losses(cases, cases.pred != cases.truth, unit)
            for cases, unit in zip(self.cases.by_class(prevalence), units, strict=True)
        ]

    def influence(self, ref: MetricRef, prevalence: float | None) -> list[Array]:
        if self.has_own_costs(ref):
            parts = self._own_costs(ref, prevalence)
            return [u for _cases, u in losses.loss_influence(parts, losses.mean_loss(parts))]
        if (fraction := ref.of_counts.fraction) and prevalence is None:
            hits, trials = fraction(Table(*np.eye(4)))
            of_cells = (hits - self.value(ref, None) * trials) / fraction(self.table)[1]
        else:
            table = self.table.at_prevalence(prevalence)
            step = _STEP * table.total
            nudged = Table(*(np.array(table)[:, None] + step * np.eye(4, 5)))
            values = ref.of_counts.value(nudged, ref.parameters, prevalence)
            of_cells = (values[:4] - values[4]) / step
        return [of_cells[self.cell[rows]] for rows in (self.cases.truth, ~self.cases.truth)]


@dataclass(frozen=True, eq=False)
class ScoreEstimator:
    design: "Design"
    ranking: SortedScores
    confidence: Confidence

    def estimate(self, metric: ScoreMetric, prevalence: float | None, of: Classifier) -> Estimate:
        """In floored scores, ties may hide an order, and the interval allows for any."""
        try:
            with np.errstate(all="ignore"):
                found = self.linearised(metric, prevalence)
                if math.isinf(found.value) or found.method == "exact":
                    return Estimate(found.value, found.value, found.value, found.method)
                method, (low, high) = self._interval(metric, found, prevalence)
                if of.step is not None and metric.hidden_by_ties:
                    ranking = self.ranking.at_prevalence(prevalence)
                    down, up = metric.hidden_by_ties(ranking, found.value)
                    low, high = low + down, high + up
        except Unfit as unfit:
            return (OperatingPoint if metric.is_on_a_curve else Estimate).undefined(unfit.args[0])
        estimate = Estimate.within(found.value, low, high, method, metric.bounds)
        estimate = self.design.dependence.marked(estimate)
        return with_operating_point(estimate, found.point, of) if found.point else estimate

    def _interval(
        self, metric: ScoreMetric, found: Linearised, prevalence: float | None
    ) -> tuple[str, Limits]:
        # At a stated prevalence the classes are weighted, which voids the model's variance.
        plain = self.design.is_plain and prevalence is None
        if found.model_variance and self.confidence.classic and plain:
            return "wald", found.limits(Variance(found.model_variance))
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
            spread = Variance(found.plain_variance())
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


class Estimator:
    # For a group that is computed together with the others: they, and its position.
    among: "tuple[GroupedEstimator, int] | None" = None

    def __init__(
        self, design: "Design", cases: Cases, classifier: Classifier, confidence: Confidence
    ) -> None:
        self.design, self.cases = design, cases
        self.classifier, self.confidence = classifier, confidence
        self._known: dict[tuple[MetricRef, float | None], Estimate] = {}

    @property
    def unknown(self) -> str | None:
        """Why its cases do not stand for all those in question, if they do not."""
        return None

    @property
    def given(self) -> tuple[Cases, Classifier]:
        """What it was made from."""
        return self.cases, self.classifier

    def at(self, confidence: Confidence) -> "Estimator":
        return self.design.estimator(*self.given, confidence)

    def under(self, design: "Design") -> "Estimator":
        """An estimator of the same cases under another design."""
        return design.estimator(*self.given, self.confidence)

    def at_entry(self, thresholds: Array, entry: int) -> "Estimator":
        """With the threshold of that entry of a sweep."""
        cases, classifier = self.given
        return self.design.estimator(cases, classifier.at_entry(thresholds, entry), self.confidence)

    def answering(self, answers: Array) -> CountEstimator:
        """Of the same cases, were these the answers."""
        return CountEstimator(self.design, replace(self.cases, pred=answers), self.confidence)

    @cached_property
    def from_counts(self) -> CountEstimator:
        answered = replace(self.cases, pred=self.classifier.answers())
        return CountEstimator(self.design, answered, self.confidence, self.classifier)

    @property
    def counts(self) -> Counts:
        shared = self.among[0].totals(self.among[1]) if self.among else None
        table = self.from_counts.table if shared is None else shared.tolist()
        tp, fp, fn, tn = map(self.design.weighting.amount, table)
        return Counts(tp=tp, fp=fp, fn=fn, tn=tn)

    def exact_alerts(self) -> float | None:
        """None if they are only estimated, from weights."""
        counted = self.from_counts.table.predicted_positives
        return float(counted) if self.cases.weight is None else None

    def scored(self) -> Cases:
        """The cases with their scores, turned so that a higher one is more likely positive."""
        return replace(self.cases, score=self.classifier.oriented(self.classifier.score))

    @cached_property
    def ranking(self) -> SortedScores:
        return SortedScores.of(self.scored())

    @cached_property
    def risks(self) -> SortedScores:
        """The ranking of probabilities, from 0 to 1 whatever the user's scale."""
        return self._as_risks(self.ranking)

    def _as_risks(self, ranking: SortedScores) -> SortedScores:
        return ranking if self.classifier.scale == 1 else ranking.rescored(self.classifier.as_risks)

    @property
    def tied_share(self) -> float:
        return tied_share(self.ranking)

    def averaged_curve(self, kind: str, prevalence: float | None) -> Curve | None:
        """The ROC or precision-recall curve, where the scores may not all be ranked together."""
        return None

    @cached_property
    def _ranking_of_rows(self) -> SortedScores:
        return SortedScores.of(self.scored(), keep_rows=True)

    def influence(self, ref: MetricRef, prevalence: float | None = None) -> list[Array]:
        """Of each positive and each negative, in the order of the cases."""
        if not isinstance(ref.metric, ScoreMetric):
            return self.from_counts.influence(ref, prevalence)
        ranking, influence = self._ranking_of_rows, np.empty(len(self.cases))
        if ref.metric.needs == "probabilities":
            ranking = self._as_risks(ranking)
        from_scores = ScoreEstimator(self.design, ranking, self.confidence)
        found = from_scores.linearised(ref.metric, prevalence)
        for members, values in zip(ranking.sides, found.influence(), strict=True):
            influence[members.rows] = values
        return [influence[self.cases.truth], influence[~self.cases.truth]]

    def as_share(self, ref: MetricRef) -> tuple[float, float, float]:
        """The value, its denominator, and the independent cases that a share as precise has."""
        if not isinstance(ref.metric, CountMetric):
            if math.isnan(value := self.value(ref)):
                return value, 0, 0
            # Exact for an AUC of 0.5, and close for others (Hanley and McNeil, 1982).
            size = 3 / sum(1 / effective_size(members) for members in self.cases.by_class())
            return value, size, size / self.design.inflation
        counted, fraction = self.from_counts, ref.metric.fraction
        assert fraction
        hits, total = map(float, fraction(counted.table))
        if not total > 0:
            return math.nan, 0, 0
        size, cases = total, counted.cases
        if cases.weight is not None:
            squares = np.bincount(counted.cell, cases.weighted(cases.weight), 4)
            size = total**2 / float(fraction(Table(*squares))[1])
        return hits / total, total, size / self.design.inflation

    def jumps(self, ref: MetricRef, prevalence: float | None) -> bool:
        """Whether ties near a metric's threshold make it move by jumps."""
        if not ref.metric.is_on_a_curve or not isinstance(ref.metric, ScoreMetric):
            return False
        from_scores = ScoreEstimator(self.design, self.ranking, self.confidence)
        return from_scores.linearised(ref.metric, prevalence).jumps()

    def value(self, ref: MetricRef, prevalence: float | None = None) -> float:
        """For a count metric, without the cost of its interval."""
        if isinstance(ref.metric, ScoreMetric):
            return self.estimate(ref, prevalence).value
        return self.from_counts.value(ref, prevalence)

    def _among_the_others(self, key: tuple[MetricRef, float | None]) -> Estimate | None:
        record = self.among[0].records(*key)[self.among[1]] if self.among else None
        return Estimate(*record) if record else None

    def estimate(self, ref: MetricRef, prevalence: float | None = None) -> Estimate:
        key = ref, ref.metric.applied(prevalence)
        if found := self._among_the_others(key):
            return found
        if key not in self._known:
            if isinstance(ref.metric, ScoreMetric):
                ranking = self.risks if ref.metric.needs == "probabilities" else self.ranking
                from_scores = ScoreEstimator(self.design, ranking, self.confidence)
                self._known[key] = from_scores.estimate(ref.metric, key[1], self.classifier)
            elif ref.metric.is_amount and (alerts := self.exact_alerts()) is not None:
                self._known[key] = Estimate(alerts, alerts, alerts, "exact")
            else:
                self._known[key] = self.from_counts.estimate(*key)
        found = self._known[key]
        if isinstance(ref.metric, ScoreMetric) and found.low < found.high and self._is_light:
            return replace(found, low=math.nan, high=math.nan, reason="no_heavy_rows")
        return found

    @cached_property
    def _is_light(self) -> bool:
        """Whether it drew none of the heavy rows, so that nothing tells where they would rank."""
        if (weight := self.cases.weight) is None:
            return False
        return bool(self.design.weighting.lacks_heavy_rows(weight.max(), self.cases.size))
