"""Cases from several studies, each with its own recall and specificity."""

import math
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from fourfold.core.cases import Cases
from fourfold.core.confusion import Array, Table
from fourfold.core.estimate import Estimate
from fourfold.core.metric import CountMetric, MetricRef
from fourfold.core.results import Note
from fourfold.core.table import BetweenStudies, SampleSize, Variation
from fourfold.designs.estimators import CountEstimator, Estimator
from fourfold.designs.independent import NoAggregation
from fourfold.i18n import Plural
from fourfold.stats.draws import central_limits
from fourfold.stats.registry import METRICS

if TYPE_CHECKING:
    from fourfold.stats.meta_analysis import PooledRate, SummaryPoint


class SummaryRoc(NamedTuple):
    """Lines in ROC space, each with a row of recalls and one of specificities. Any may be empty."""

    curve: Array
    confidence_region: Array
    prediction_region: Array


class PooledEstimator(Estimator):
    @cached_property
    def from_counts(self) -> "SummaryCounts":
        cases = replace(self.cases, pred=self.classifier.answers())
        return SummaryCounts(self.design, cases, self.confidence)

    def answering(self, answers: Array) -> CountEstimator:
        """For one answer to everyone, which is the same in every study and needs no model."""
        return _AtTypicalPrevalence(self.design, replace(self.cases, pred=answers), self.confidence)

    def estimate(self, ref: MetricRef, prevalence: float | None = None) -> Estimate:
        # Ranking all the cases together would set one study's scores against another's.
        if not isinstance(ref.metric, CountMetric):
            return Estimate.undefined("not_pooled")
        return super().estimate(ref, prevalence)


class _AtTypicalPrevalence(CountEstimator):
    @cached_property
    def tables(self) -> Array:
        """A row of tp, fp, fn and tn for each study that has a case."""
        study = np.asarray(self.cases.study, np.int64)
        size = 4 * (study.max() + 1)
        tables = np.bincount(4 * study + self.cell, self.cases.count, size).reshape(-1, 4)
        return np.asarray(tables[tables.any(axis=1)], np.float64)

    @cached_property
    def prevalence(self) -> Estimate:
        """Recruitment sets it as much as nature does, so it is held fixed and not modelled."""
        each = Table(*self.tables.T)
        share, method = float(np.median(each.positives / each.total)), "median"
        if not 0 < share < 1:
            share, method = float(self.table.positives / self.table.total), "added"
        return Estimate(share, method=method, reason="held_fixed")

    def at(self, ref: MetricRef, prevalence: float | None) -> float | None:
        return ref.metric.applied(prevalence or self.prevalence.value)

    def value(self, ref: MetricRef, prevalence: float | None) -> float:
        return super().value(ref, self.at(ref, prevalence))


class SummaryCounts(_AtTypicalPrevalence):
    """Every metric follows from the summary recall and specificity, at a fixed prevalence."""

    @cached_property
    def point(self) -> "SummaryPoint":
        from fourfold.stats.meta_analysis import SummaryPoint  # loads SciPy

        return SummaryPoint.of(self.tables, self.confidence.classic)

    @cached_property
    def _draws(self) -> Table:
        return self.point.draws(self.confidence)

    @cached_property
    def _new_studies(self) -> Table:
        return self.point.draws_of_a_new_study(self.confidence)

    @property
    def _method(self) -> str:
        return "bivariate" if self.confidence.classic else "bivariate_posterior"

    def value(self, ref: MetricRef, prevalence: float | None) -> float:
        if ref.id == "prevalence":
            return self.prevalence.value
        # Without one alert in any study, a precision would come from the prior alone.
        if math.isnan(super().value(ref, prevalence)):
            return math.nan
        table = self.point.table
        return float(ref.of_counts.value(table, ref.parameters, self.at(ref, prevalence)))

    def estimate(self, ref: MetricRef, prevalence: float | None) -> Estimate:
        if ref.id == "prevalence":
            return self.prevalence
        metric, value, at = ref.of_counts, self.value(ref, prevalence), self.at(ref, prevalence)
        if math.isnan(value):
            return Estimate.undefined(metric.why_undefined(self.table, at))
        low, high = central_limits(metric.value(self._draws, ref.parameters, at), self.confidence)
        rates = self.point.recall, self.point.specificity
        why = next((rate.reason for rate in rates if rate.studies and rate.reason), None)
        return self._within(value, low, high, metric.bounds, why)

    def in_a_new_study(self, ref: MetricRef, prevalence: float | None) -> Estimate:
        found = self._predicted(ref, prevalence, None)
        return replace(found, method=f"{found.method}_prediction")

    def _predicted(self, ref: MetricRef, prevalence: float | None, why: str | None) -> Estimate:
        metric = ref.of_counts
        values = metric.value(self._new_studies, ref.parameters, self.at(ref, prevalence))
        low, high = central_limits(values, self.confidence)
        return self._within(self.value(ref, prevalence), low, high, metric.bounds, why)

    def between_studies(self) -> BetweenStudies:
        point = self.point
        value, low, high = (
            None if math.isnan(each) else float(each) for each in point.correlation(self._shares)
        )
        return BetweenStudies(
            self._variation(point.recall, "recall", "no_positives"),
            self._variation(point.specificity, "specificity", "no_negatives"),
            value,
            low,
            high,
            None if value is None else point.has_a_threshold_effect,
        )

    def summary_roc(self) -> SummaryRoc:
        return SummaryRoc(
            self.point.curve(self.tables),
            self.point.confidence_region(self.confidence),
            self.point.prediction_region(self.confidence),
        )

    @property
    def _shares(self) -> Array:
        return np.array([0.5, self.confidence.tail, 1 - self.confidence.tail])

    def _variation(self, rate: "PooledRate", name: str, if_absent: str) -> Variation:
        tau = rate.tau(self._shares)
        if math.isnan(tau[0]):
            unknown = Estimate.undefined(rate.reason if rate.studies and rate.reason else if_absent)
            return Variation(unknown, unknown)
        return Variation(
            self._within(tau[0], tau[1], tau[2], (0, math.inf), rate.reason),
            self._predicted(MetricRef(METRICS[name]), None, rate.reason),
        )

    def _within(
        self, value: float, low: float, high: float, bounds: tuple[float, float], why: str | None
    ) -> Estimate:
        estimate = Estimate.within(value, low, high, self._method, bounds)
        return replace(estimate, reason=why) if estimate.reason and why else estimate


class RandomEffects(NoAggregation):
    """The studies are a sample of studies, and the figures are those of the typical one."""

    estimator = PooledEstimator
    adds_up = False

    def size(self, size: SampleSize, cases: Cases) -> SampleSize:
        study = np.asarray(cases.study)
        return replace(
            size,
            studies=len(np.unique(study)),
            studies_with_positives=len(np.unique(study[cases.truth])),
            studies_with_negatives=len(np.unique(study[~cases.truth])),
        )

    def describe(self, size: SampleSize) -> list[Note]:
        pooled = Plural(
            "The cases are from {n} study; the intervals allow for studies to differ.",
            "The cases are from {n} studies; the intervals allow for studies to differ.",
        )
        return [Note(pooled, {"n": size.studies or 0})]
