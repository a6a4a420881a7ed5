"""Predictions from a cross-validation: a model for each fold, and perhaps several repeats."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, cast

import numpy as np

from fourfold.core.cases import Cases
from fourfold.core.classifier import Classifier
from fourfold.core.confusion import Array, Limits
from fourfold.core.estimate import Confidence, Difference, Estimate, OperatingPoint
from fourfold.core.metric import MetricRef
from fourfold.core.results import Curve, Note
from fourfold.core.table import SampleSize
from fourfold.designs.estimators import Estimator, ScoreEstimator
from fourfold.designs.independent import E, EqualWeights, NoAggregation
from fourfold.designs.paired import PairedEstimator
from fourfold.errors import InputError
from fourfold.i18n import N_, Plural, _
from fourfold.stats.calibration import Unfit
from fourfold.stats.canonical_order import places_by_content
from fourfold.stats.cross_validation import (
    FoldMean,
    aligned,
    fold_of,
    mean_curve,
    mean_on_a_curve,
    rankings_of,
    recounted,
)
from fourfold.stats.discrimination import tied_share
from fourfold.stats.draws import Cells
from fourfold.stats.linearised import ScoreMetric
from fourfold.stats.operating_points import PointMetric
from fourfold.stats.sorted_scores import SortedScores

if TYPE_CHECKING:
    from fourfold.designs.design import Design


class MeanCounts(EqualWeights):
    def amount(self, cases: float) -> float:
        whole = round(float(cases))
        return whole if math.isclose(cases, whole, rel_tol=1e-14) else float(cases)

    def cells(self, cases: Cases, cell: Array, size: int) -> Cells:
        """Summed as whole cases, so that the margins stay whole."""
        repeats = _repeats(cases)
        stacked = replace(cases, count=np.rint(np.asarray(cases.count) * repeats))
        cells = super().cells(stacked, cell, size)
        return replace(cells, totals=cells.totals / repeats, squares=cells.squares / repeats)


def _repeats(cases: Cases) -> int:
    if cases.averaged_over is not None:
        return int(cases.averaged_over.max(initial=1))
    return 1 if cases.repeat is None else max(int(np.count_nonzero(np.bincount(cases.repeat))), 1)


def _notes(size: SampleSize, inflation: float) -> Iterator[Note]:
    about = N_("These figures are for the cross-validation's models, not for a final model.")
    yield Note(about, beside_the_answer=True)
    if (size.repeats or 1) > 1:
        averaged = N_("Counts are means over {n} repeats, which add no case.")
        yield Note(averaged, {"n": size.repeats or 1}, beside_the_answer=True)
    if size.folds is None:
        together = N_("No fold was named, so any scores are ranked together within a repeat.")
        yield Note(together, about_scores=True)
    else:
        folds = Plural("The cases are in {n} fold.", "The cases are in {n} folds.")
        yield Note(folds, {"n": size.folds})
        if size.folds > 1:
            mean = N_("Any AUC or average precision is a mean over the folds.")
            yield Note(mean, about_scores=True)
    if size.repeats is None:
        yield Note(N_("The folds are taken to be of one repeat, so that no case comes twice."))
    inflated = N_(
        "The models share their training data, so variances are multiplied by {factor}, an "
        "empirical factor. The intervals are for those models' mean performance on new cases."
    )
    yield Note(inflated, {"factor": inflation})


def _is_of_ranks(ref: MetricRef) -> bool:
    """Probabilities and answers mean the same in every fold, so their metrics take all at once."""
    return ref.metric.needs == "scores"


def _marked(estimate: E) -> E:
    if estimate.method in (None, "exact") or str(estimate.method).endswith("_folds"):
        return estimate
    return replace(estimate, method=f"{estimate.method}_folds")


class FoldEstimator(Estimator):
    def __init__(
        self, design: "Design", cases: Cases, classifier: Classifier, confidence: Confidence
    ) -> None:
        super().__init__(design, design.weighed(cases), classifier, confidence)

    @cached_property
    def rankings(self) -> list[SortedScores]:
        cases = self.scored()
        if cases.cluster is not None and cases.weight is not None and len(cases):
            # Clusters that are alike within a fold must not be told apart by their names.
            keys, fold = [cases.truth, cases.score, cases.weight], fold_of(cases)
            keys.append(places_by_content(cases, fold, keys)[fold])
            places = places_by_content(cases, cases.cluster, keys)
            cases = replace(cases, cluster=places[cases.cluster])
        return rankings_of(cases)

    @property
    def tied_share(self) -> float:
        return float(np.mean([*map(tied_share, self.rankings)] or math.nan))

    def averaged_curve(self, kind: str, prevalence: float | None) -> Curve:
        if not self.rankings:
            message = _("No fold has both classes, so there is no such curve. Use larger folds.")
            raise InputError(message, "unavailable_metric", "fold")
        return mean_curve(self.rankings, kind, prevalence)

    def estimate(self, ref: MetricRef, prevalence: float | None = None) -> Estimate:
        key = ref, ref.metric.applied(prevalence)
        if _is_of_ranks(ref) and key not in self._known:
            with np.errstate(all="ignore"):
                self._known[key] = self._of_ranks(*key)
        return _marked(super().estimate(ref, prevalence))

    def _mean(self, ref: MetricRef, prevalence: float | None) -> FoldMean:
        assert isinstance(ref.metric, ScoreMetric)
        mean = FoldMean(ref.metric, self.rankings, prevalence, self.confidence)
        return self._means.setdefault((ref, prevalence), mean)

    @cached_property
    def _means(self) -> dict[tuple[MetricRef, float | None], FoldMean]:
        return {}

    def value(self, ref: MetricRef, prevalence: float | None = None) -> float:
        ranked = _is_of_ranks(ref) and self.rankings and not ref.metric.is_on_a_curve
        return self._mean(ref, prevalence).value if ranked else super().value(ref, prevalence)

    def _of_ranks(self, ref: MetricRef, prevalence: float | None) -> Estimate:
        if not self.rankings:
            return Estimate.undefined(self._why_unranked())
        if isinstance(ref.metric, PointMetric):
            return self._on_a_curve(ref.metric, prevalence)
        mean, folds = self._mean(ref, prevalence), len(self.rankings)
        low, high = self._limits(mean)
        # Split the weighted design's one pseudo-observation equally among the folds.
        plausible = (
            self.design.weighting.also_plausible(recounted(r, folds)) for r in self.rankings
        )
        for others in zip(*plausible, strict=True):
            more = self._limits(replace(mean, rankings=[recounted(r, 1 / folds) for r in others]))
            low, high = np.minimum(low, more[0]), np.maximum(high, more[1])
        if self.classifier.step is not None:
            down, up = mean.hidden_by_ties()
            low, high = low + down, high + up
        estimate = Estimate.within(mean.value, low, high, mean.method, ref.metric.bounds)
        return self.design.dependence.marked(estimate)

    @cached_property
    def _aligned(self) -> ScoreEstimator:
        return ScoreEstimator(self.design, aligned(self.rankings), self.confidence)

    def _on_a_curve(self, metric: PointMetric, prevalence: float | None) -> Estimate:
        """The folds' mean, in the interval of all the cases once their scales are aligned.

        A small fold biases such a metric, and a mean keeps that bias. So one limit stays where it
        is, and the other moves as far as the mean is from the value of all the cases.
        """
        whole = [recounted(ranking, _repeats(self.cases)) for ranking in self.rankings]
        try:
            value = mean_on_a_curve(
                metric, whole, _repeats(self.cases), prevalence, self.confidence
            )
            is_a_point = self._aligned.linearised(metric, prevalence).point is not None
        except Unfit as unfit:
            return OperatingPoint.undefined(unfit.args[0])
        of_all = self._aligned
        if is_a_point:
            # The allowance for an unknown threshold already covers the shared training data.
            of_all = replace(of_all, design=replace(self.design, aggregation=NoAggregation()))
        together = of_all.estimate(metric, prevalence, replace(self.classifier, censored=()))
        if math.isnan(together.low):
            return Estimate(value if together.method else math.nan, reason=together.reason)
        move = value - together.value
        low, high = together.low + min(move, 0), together.high + max(move, 0)
        return Estimate.within(value, low, high, str(together.method), metric.bounds)

    def jumps(self, ref: MetricRef, prevalence: float | None) -> bool:
        metric = ref.metric
        is_a_point = isinstance(metric, PointMetric) and metric.is_on_a_curve
        return (
            is_a_point and self._aligned.linearised(cast(PointMetric, metric), prevalence).jumps()
        )

    def _limits(self, mean: FoldMean) -> Limits:
        spread = self.design.spread(mean.parts, self.confidence, mean.prevalence is not None)
        return (math.nan, math.nan) if math.isnan(spread.inflation) else mean.limits(spread)

    def _why_unranked(self) -> str:
        truth = self.cases.truth
        if not truth.any():
            return "no_positives" if len(truth) else "no_cases"
        return "no_negatives" if truth.all() else "no_fold_with_both_classes"

    def influence(self, ref: MetricRef, prevalence: float | None = None) -> list[Array]:
        if not _is_of_ranks(ref):
            return super().influence(ref, prevalence)
        moved, truth = np.zeros(len(self.cases)), self.cases.truth
        if isinstance(ref.metric, PointMetric):
            found = self._aligned.linearised(ref.metric, prevalence).influence()
            for side, influence in zip(self._aligned.ranking.sides, found, strict=True):
                moved[side.rows] = influence
            return [moved[truth], moved[~truth]]
        for at, (cases, influence) in enumerate(self._mean(ref, prevalence).parts):
            rows = np.concatenate([np.asarray(r.sides[at].rows) for r in self.rankings])
            moved[rows] = cases.weighted(influence)
        classes = zip((truth, ~truth), self.cases.by_class(prevalence), strict=True)
        return [moved[members] / np.asarray(cases.mass) for members, cases in classes]


class FoldPair(PairedEstimator):
    sides: tuple[FoldEstimator, FoldEstimator]

    def difference(self, ref: MetricRef, prevalence: float | None = None) -> Difference:
        return _marked(super().difference(ref, prevalence))

    def _unseen_variance(self) -> float:
        return 0.0  # the folds' scores cannot be ranked together, so each side's own limits serve

    def _smaller_class(self, ref: MetricRef, classes: Sequence[Cases]) -> int:
        """In independent cases. One that has no rank in its fold tells nothing of ranks."""
        if _is_of_ranks(ref):
            ranked = zip(*(ranking.sides for ranking in self.sides[0].rankings), strict=True)
            classes = [Cases.joined([side.cases for side in sides]) for sides in ranked]
        return math.ceil(super()._smaller_class(ref, classes) / self.design.inflation)


class Folds(NoAggregation):
    """Each fold has its own model, and the repeats are averaged."""

    estimator, paired = FoldEstimator, FoldPair
    # A case is tested once, but it also trains the other folds' models.
    inflation = 2.0

    def weighed(self, cases: Cases) -> Cases:
        """The same rows, with counts that make the repeats together count as one."""
        count = np.ones(len(cases)) if cases.count is None else cases.count
        if cases.repeat is None or cases.averaged_over is not None:
            return replace(cases, count=count)
        repeats = _repeats(cases)
        return replace(cases, count=count / repeats, averaged_over=np.full(len(cases), repeats))

    def each_repeat(self, ranking: SortedScores) -> list[SortedScores]:
        cases = Cases.joined([side.cases for side in ranking.sides])
        if cases.repeat is None:
            return [ranking]
        whole = np.rint(np.asarray(cases.count) * _repeats(cases))
        stacked = replace(cases, count=whole, averaged_over=None)
        return [SortedScores.of(stacked.take(cases.repeat == at)) for at in np.unique(cases.repeat)]

    def marked(self, estimate: E) -> E:
        return _marked(estimate)

    def size(self, size: SampleSize, cases: Cases) -> SampleSize:
        cases, repeats = self.weighed(cases), _repeats(cases)
        positives, negatives = (members.size for members in cases.by_class())
        folds = math.ceil(len(np.unique(fold_of(cases))) / repeats)
        return replace(
            size,
            positives=positives,
            negatives=negatives,
            folds=None if cases.fold is None else folds,
            repeats=None if cases.repeat is None else repeats,
        )

    def describe(self, size: SampleSize) -> list[Note]:
        return list(_notes(size, self.inflation))
