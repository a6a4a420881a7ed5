"""Estimates of the averages over classes, and of their differences between two classifiers."""

import math
from dataclasses import replace
from functools import cached_property
from typing import cast

import numpy as np

from fourfold.core.cases import POSITIVE
from fourfold.core.classes import FALSE_ALARM, FOUND, MISSED, ClassSample
from fourfold.core.confusion import Array
from fourfold.core.estimate import Confidence, Difference, Estimate
from fourfold.core.metric import Metric, MetricRef
from fourfold.core.table import Changes
from fourfold.designs.design import Design
from fourfold.designs.estimators import CountEstimator, Estimator
from fourfold.designs.paired import PairedEstimator
from fourfold.stats.multiclass import (
    AVERAGES,
    Average,
    AverageInterval,
    OfAllClasses,
    difference_of_averages,
    drawn_cells,
)
from fourfold.stats.weighted_kappa import KappaInterval, WeightedKappa


def _interval(metric: OfAllClasses, sample: ClassSample) -> AverageInterval | KappaInterval:
    if isinstance(metric, WeightedKappa):
        return KappaInterval(metric, sample)
    return AverageInterval(cast(Average, metric), sample)


class AverageEstimator(Estimator):
    """One classifier's averages. Its `cases` have the right answers as their positives.

    Accuracy is thus a share like any other, with the design's own interval.
    """

    def __init__(self, design: Design, sample: ClassSample, confidence: Confidence) -> None:
        answers = replace(sample.classifiers[0], score=None)
        # Row for row like that of another classifier on the same cases.
        self.unmerged = replace(sample, classifiers=(answers,), slices=(), slice_of=None)
        self.sample = _weighed(design, self.unmerged.merged())
        right = self.sample.cases.truth == self.sample.pred
        alerts = np.full(len(right), POSITIVE, np.int8)
        cases = replace(self.sample.cases, truth=right)
        super().__init__(design, cases, replace(answers, pred=alerts), confidence)

    def at(self, confidence: Confidence) -> Estimator:
        return AverageEstimator(self.design, self.unmerged, confidence)

    def under(self, design: Design) -> Estimator:
        return AverageEstimator(design, self.unmerged, self.confidence)

    @cached_property
    def from_counts(self) -> CountEstimator:
        """Of the cases that have all their labels, since only those can be wholly right."""
        answered = replace(self.cases, pred=self.classifier.pred)
        complete = answered.take(np.flatnonzero(~self.sample.incomplete))
        return CountEstimator(self.design, complete, self.confidence)

    def value(self, ref: MetricRef, prevalence: float | None = None) -> float:
        if not isinstance(ref.metric, OfAllClasses):
            return self.from_counts.value(ref, None)
        return _interval(ref.metric, self.sample).value if len(self.cases) else math.nan

    def influence(self, ref: MetricRef, prevalence: float | None = None) -> list[Array]:
        right = self.cases.truth
        if isinstance(ref.metric, OfAllClasses):
            moved = _interval(ref.metric, self.sample).influence
        else:
            counted = ~self.sample.incomplete / self.from_counts.table.total
            moved = (right - self.value(ref)) * counted
        return [moved[right], moved[~right]]

    def as_share(self, ref: MetricRef) -> tuple[float, float, float]:
        """For accuracy or for macro recall, whose variance is that of a mean of proportions."""
        if not isinstance(ref.metric, Average):
            return super().as_share(ref)
        cases = self.sample.cases
        squares = cases.mass if cases.weight is None else cases.weighted(cases.weight)
        sizes, squares = (
            self.sample.sums(e)[[FOUND, MISSED]].sum(0) for e in (cases.mass, squares)
        )
        if not (true := sizes > 0).any():
            return math.nan, 0, 0
        size = float(true.sum() ** 2 / (squares[true] / sizes[true] ** 2).sum())
        return self.value(ref), size, size / self.design.inflation

    def estimate(self, ref: MetricRef, prevalence: float | None = None) -> Estimate:
        if (ref, None) not in self._known:
            # The averages share their draws, which are too large to keep, so all are found now.
            together = isinstance(ref.metric, Average) and not self.confidence.exact
            draws: dict[float, Array | None] = {}
            for each in {ref, *map(MetricRef, AVERAGES.values() if together else ())}:
                estimate = self._estimate(each.metric, draws)
                self._known[each, None] = self.design.aggregation.marked(estimate)
        return self._known[ref, None]

    def _estimate(self, metric: Metric, draws: dict[float, Array | None]) -> Estimate:
        if not len(self.cases):
            return Estimate.undefined("no_cases")
        if not isinstance(metric, OfAllClasses):
            return self.from_counts.estimate(MetricRef(metric), None)
        found, false_alarms, missed = self.sample.sums(None)[[FOUND, FALSE_ALARM, MISSED]]
        true, said = found + missed > 0, found + false_alarms > 0
        if metric.needs_one_label and self.sample.label_sets is not None:
            return Estimate.undefined("several_labels")
        # Counted, since rounding may leave a little of a denominator that is zero.
        classes = {"kappa": (true | said).sum(), "mcc": min(true.sum(), said.sum())}
        if classes.get("kappa" if isinstance(metric, WeightedKappa) else metric.id, 2) < 2:
            return Estimate.undefined("one_class")
        average = _interval(metric, self.sample)
        if math.isnan(average.value):
            return Estimate.undefined("no_predicted_positives" if true.any() else "no_positives")
        parts = [(self.cases, average.influence)]
        inflation = self.design.spread(parts, self.confidence, by_class=True).inflation
        method, (low, high) = "joint_draws", (math.nan, math.nan)
        if isinstance(average, KappaInterval):
            method = "jackknife_kappa"
            low, high = (
                (low, high) if math.isnan(inflation) else average.limits(self.confidence, inflation)
            )
        elif not math.isnan(inflation):
            if inflation not in draws:
                draws[inflation] = drawn_cells(self.sample, self.confidence, inflation)
            method, (low, high) = average.limits(self.confidence, inflation, draws[inflation])
        if metric.mean_of == "precision" and isinstance(average, AverageInterval):
            # A model must not gain by avoiding a class, whose precision could be anything.
            known = 1 - average.share_never_predicted
            low, high = known * low, known * high + 1 - known
        estimate = Estimate.within(average.value, low, high, method, metric.bounds)
        return self.design.dependence.marked(estimate)


class AverageDifferences(PairedEstimator):
    """One classifier's averages less another's, on the same cases."""

    sides: tuple[AverageEstimator, AverageEstimator]

    @cached_property
    def _joint(self) -> ClassSample:
        """A row for each truth and pair of answers."""
        first, second = (side.unmerged for side in self.sides)
        classifiers = *first.classifiers, *second.classifiers
        both = replace(first, classifiers=classifiers, unlabelled=None, unanswered=None)
        return _weighed(self.design, both.merged())

    @cached_property
    def _right_answers(self) -> PairedEstimator:
        """The pair as two yes/no tests on cases that are all positive, alerting when right."""
        joint = self._joint.take(np.flatnonzero(~self._joint.incomplete))
        cases = replace(joint.cases, truth=np.ones(len(joint.cases), bool))
        right = (
            replace(each, pred=np.asarray(each.pred == joint.cases.truth, np.int8))
            for each in joint.classifiers
        )
        return self.design.paired(
            *(self.design.estimator(cases, c, self.confidence) for c in right)
        )

    @property
    def changes(self) -> Changes | None:
        return None

    def _difference(self, ref: MetricRef, prevalence: float | None) -> Difference:
        sides = [side.estimate(ref) for side in self.sides]
        if undefined := [side for side in sides if math.isnan(side.value)]:
            return Difference(math.nan, reason=undefined[0].reason)
        if not isinstance(ref.metric, OfAllClasses):
            return self._right_answers.difference(ref)
        joint = self._joint
        ours, theirs = (_interval(ref.metric, joint.only(at)) for at in (0, 1))
        with np.errstate(all="ignore"):
            spreads = [
                self.design.spread([(joint.cases, influence)], self.confidence, by_class=True)
                for influence in (
                    ours.influence - theirs.influence,
                    ours.influence,
                    theirs.influence,
                )
            ]
            # A few lone disagreements do not show that errors come in clusters, but each side's
            # own errors do. The unseen error is then as heavy as theirs.
            variance = spreads[0]._replace(inflation=max(each.inflation for each in spreads))
            difference = difference_of_averages(ours, theirs, variance, self.confidence)
        return self.design.aggregation.marked(self.design.dependence.marked(difference))


def _weighed(design: Design, sample: ClassSample) -> ClassSample:
    return replace(sample, cases=design.weighed(sample.cases))
