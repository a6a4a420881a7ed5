"""Cases from several studies, each with its own recall and specificity."""

import math
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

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

if TYPE_CHECKING:
    from fourfold.stats.meta_analysis import PooledRate, SummaryPoint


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
    """Every metric follows from the typical recall and specificity, at a fixed prevalence."""

    @cached_property
    def typical(self) -> "SummaryPoint":
        from fourfold.stats.meta_analysis import SummaryPoint  # loads SciPy

        return SummaryPoint.of(self.tables, self.confidence.classic)

    @cached_property
    def _draws(self) -> Table:
        return self.typical.draws(self.confidence)

    @property
    def _method(self) -> str:
        return "bivariate" if self.confidence.classic else "logit_normal"

    def value(self, ref: MetricRef, prevalence: float | None) -> float:
        if ref.id == "prevalence":
            return self.prevalence.value
        # Without one alert in any study, a precision would come from the prior alone.
        if math.isnan(super().value(ref, prevalence)):
            return math.nan
        table = self.typical.table
        return float(ref.of_counts.value(table, ref.parameters, self.at(ref, prevalence)))

    def estimate(self, ref: MetricRef, prevalence: float | None) -> Estimate:
        if ref.id == "prevalence":
            return self.prevalence
        metric, value, at = ref.of_counts, self.value(ref, prevalence), self.at(ref, prevalence)
        if math.isnan(value):
            return Estimate.undefined(metric.why_undefined(self.table, at))
        low, high = central_limits(metric.value(self._draws, ref.parameters, at), self.confidence)
        rates = self.typical.recall, self.typical.specificity
        why = next((rate.reason for rate in rates if rate.studies and rate.reason), None)
        return self._within(value, low, high, metric.bounds, why)

    def in_a_new_study(self, ref: MetricRef, prevalence: float | None) -> Estimate:
        metric, draws = ref.of_counts, self.typical.draws_of_a_new_study(self.confidence)
        values = metric.value(draws, ref.parameters, self.at(ref, prevalence))
        low, high = central_limits(values, self.confidence)
        found = self._within(self.value(ref, prevalence), low, high, metric.bounds, None)
        return replace(found, method=f"{found.method}_prediction")

    def between_studies(self) -> BetweenStudies:
        typical = self.typical
        return BetweenStudies(
            self._variation(typical.recall, "no_positives"),
            self._variation(typical.specificity, "no_negatives"),
            None if math.isnan(typical.correlation) else typical.correlation,
        )

    def _variation(self, rate: "PooledRate", if_absent: str) -> Variation:
        from scipy.special import expit

        shares = np.array([0.5, self.confidence.tail, 1 - self.confidence.tail])
        tau, new = rate.tau(shares), np.asarray(expit(rate.new_study(shares)))
        if math.isnan(tau[0]):
            unknown = Estimate.undefined(rate.reason if rate.studies and rate.reason else if_absent)
            return Variation(unknown, unknown)
        return Variation(
            self._within(tau[0], tau[1], tau[2], (0, math.inf), rate.reason),
            self._within(new[0], new[1], new[2], (0, 1), rate.reason),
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
