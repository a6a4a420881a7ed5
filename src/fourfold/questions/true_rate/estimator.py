"""The apparent and the true rate of some cases, from three shares that each have their design."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, get_args

import numpy as np

from fourfold.core.confusion import Limits
from fourfold.core.estimate import Confidence, Difference, Estimate
from fourfold.core.metric import Declared, Metric, MetricRef, declared_in
from fourfold.core.row import Relation
from fourfold.designs.estimators import Estimator
from fourfold.engine.analysis import Analysis
from fourfold.i18n import N_
from fourfold.stats.paired import p_from_limits
from fourfold.stats.prevalence import (
    Bounded,
    corrected_limits,
    gap_limits,
    lang_reiczigel,
    rate_ratio_limits,
    rogan_gladen,
)
from fourfold.stats.proportions import clopper_pearson, difference_limits, jeffreys
from fourfold.stats.registry import METRICS

# The three samples that a true rate rests on: the cases, and each class of the validation.
Source = Literal["cases", "positives", "negatives"]


class Rates:
    """Apart from the registry, since an evaluation has neither."""

    apparent = Declared(
        Metric(
            name=N_("Flagged"),
            short_name=N_("Share flagged"),
            meaning=N_("cases that raise an alert"),
            definition="alerts / cases",
            aliases=("apparent rate", "alert rate", "taux apparent", "taux d'alerte"),
            better=None,
            pooled_by="truth",
        )
    )
    rate = Declared(
        Metric(
            name=N_("True rate"),
            meaning=N_("cases that are positive"),
            definition="(apparent - false positive rate) / (recall - false positive rate)",
            aliases=("true rate", "prevalence", "taux", "taux réel"),
            better=None,
            pooled_by="truth",
        )
    )


RATES: dict[str, Metric] = declared_in(Rates)


@dataclass(frozen=True, eq=False)
class AlertShare:
    """A proportion of one estimator's table, at any level of confidence."""

    estimator: Estimator
    metric: str

    @cached_property
    def fraction(self) -> tuple[float, float]:
        fraction = MetricRef(METRICS[self.metric]).of_counts.fraction
        assert fraction
        return fraction(self.estimator.from_counts.table)

    @cached_property
    def _known(self) -> dict[Confidence, Estimate]:
        return {}

    def estimate(self, confidence: Confidence) -> Estimate:
        """Kept, since every group asks the validation for the same ones."""
        if confidence not in self._known:
            self._known[confidence] = self._estimate(confidence)
        return self._known[confidence]

    def _estimate(self, confidence: Confidence) -> Estimate:
        own, (hits, trials) = self.estimator, self.fraction
        if not (own.design.is_plain and trials):
            return own.at(confidence).estimate(MetricRef(METRICS[self.metric]))
        limits = clopper_pearson if confidence.classic else jeffreys
        low, high = limits(hits, trials, confidence)
        return Estimate.within(hits / trials, low, high, limits.__name__, (0, 1))

    def bounded(self, confidence: Confidence, times: float = 1) -> Bounded:
        """With `times`, as it would be in a sample that many times larger."""
        found = self.estimate(confidence)
        value, low, high = found.value, found.low, found.high
        if times == 1:
            return Bounded(value, low, high)
        if self.estimator.design.is_plain:
            hits, trials = self.fraction
            return Bounded(value, *jeffreys(hits * times, trials * times, confidence))
        return Bounded(value, *(value + (end - value) / times**0.5 for end in (low, high)))


@dataclass(frozen=True, eq=False)
class Validation:
    analysis: Analysis

    def __reduce__(self) -> tuple[type, tuple[Analysis]]:
        return Validation, (self.analysis,)  # without what was computed

    @property
    def estimator(self) -> Estimator:
        return self.analysis.sides[0].estimator

    @cached_property
    def recall(self) -> AlertShare:
        return AlertShare(self.estimator, "recall")

    @cached_property
    def false_alarms(self) -> AlertShare:
        return AlertShare(self.estimator, "false_positive_rate")

    @cached_property
    def correlation(self) -> float:
        """A cluster that has both classes may push its recall and its false alarms up together.

        Where labels were chosen by verdict the two move apart, so 0 is on the safe side.
        """
        whole, design = self.estimator, self.analysis.design
        if whole.cases.cluster is None:
            return 0.0
        classes = (np.flatnonzero(rows) for rows in (whole.cases.truth, ~whole.cases.truth))
        positives, negatives = (
            design.estimator(whole.cases.take(rows), whole.classifier.take(rows), whole.confidence)
            for rows in classes
        )
        ref = MetricRef(METRICS["alert_rate"])
        return max(design.dependence.correlation(positives, negatives, ref), 0.0)

    def specificity(self, confidence: Confidence) -> Estimate:
        return AlertShare(self.estimator, "specificity").estimate(confidence)


class RateEstimator(Estimator):
    """Of cases whose truth is a stand-in, so that only their alerts mean anything."""

    def __init__(self, of_cases: Estimator, validation: Validation, beats_chance: bool) -> None:
        super().__init__(of_cases.design, *of_cases.given, of_cases.confidence)
        self.validation, self.beats_chance = validation, beats_chance
        self.alerts = AlertShare(of_cases, "alert_rate")

    @property
    def shares(self) -> dict[Source, AlertShare]:
        shares = self.alerts, self.validation.recall, self.validation.false_alarms
        return dict(zip(get_args(Source), shares, strict=True))

    def value(self, ref: MetricRef, prevalence: float | None = None) -> float:
        return self.estimate(ref).value if ref.id in RATES else super().value(ref)

    def estimate(self, ref: MetricRef, prevalence: float | None = None) -> Estimate:
        if ref.id == "apparent":
            return self.alerts.estimate(self.confidence)
        return self._rate if ref.id == "rate" else super().estimate(ref)

    @cached_property
    def _rate(self) -> Estimate:
        q, s, f = (share.estimate(self.confidence) for share in self.shares.values())
        for share in (s, f, q):
            if math.isnan(share.value):
                return share
        if s.value <= f.value:
            return Estimate.undefined("no_better_than_chance")
        value = float(rogan_gladen(q.value, s.value, f.value))
        method = "lang_reiczigel" if self._is_classic else "mover_fieller"
        if lacking := q.reason or s.reason or f.reason:
            return Estimate(value, method=method, reason=lacking)
        low, high = self.limits() if self.beats_chance else (0, 1)
        if high <= 0 or low >= 1:
            low = high = math.nan  # cut off at the bound, it would claim a certainty
        return Estimate.within(value, low, high, method, (0, 1))

    @property
    def _is_classic(self) -> bool:
        """A test among many groups needs exact limits."""
        return self.confidence.classic and not self.confidence.exact

    def limits(self, larger: Source | None = None, growth: float = 1) -> Limits:
        """Of the true rate; with `larger`, if that sample were `growth` times its size."""
        sized = [(share, growth if name == larger else 1) for name, share in self.shares.items()]
        if self._is_classic:
            q, s, f = (
                (each.fraction[0] * times, each.fraction[1] * times) for each, times in sized
            )
            return lang_reiczigel(q, s, f, self.confidence)
        alerts, recall, alarms = (each.bounded(self.confidence, times) for each, times in sized)
        return corrected_limits(alerts, recall, alarms, self.validation.correlation)

    def against(self, other: "RateEstimator", relation: Relation) -> Estimate:
        """Its true rate over that of another group, or less it. The two share the validation.

        The false alarms cancel in a gap, so it stands even where they cut a rate off at 0 or 1.
        """
        rates = self._rate, other._rate
        if undefined := [each for each in rates if math.isnan(each.value)]:
            return undefined[0]
        kind, bounds = (Difference, (-1, 1)) if relation == "gap" else (Estimate, (0, math.inf))
        ours, recall, alarms = (each.bounded(self.confidence) for each in self.shares.values())
        theirs = other.alerts.bounded(self.confidence)
        with np.errstate(all="ignore"):
            value = np.divide(rates[0].value, rates[1].value)
        if relation == "gap":
            value = np.clip((ours.value - theirs.value) / (recall.value - alarms.value), -1, 1)
        if math.isnan(value):
            return Estimate.undefined("both_zero")
        if lacking := rates[0].reason or rates[1].reason:
            return kind(float(value), method="mover_fieller", reason=lacking)
        limits: Limits = bounds
        together = self.design.dependence.correlation(self, other, MetricRef(METRICS["alert_rate"]))
        if self.beats_chance and relation == "gap":
            limits = gap_limits(ours, theirs, recall, alarms, together, self.validation.correlation)
        elif self.beats_chance:
            limits = rate_ratio_limits(ours, theirs, alarms, together)
        found = kind.within(value, limits[0], limits[1], "mover_fieller", bounds)
        if not isinstance(found, Difference):
            return found
        # The rates differ exactly where the shares flagged do.
        flagged = difference_limits(ours, theirs, together)
        p = p_from_limits(ours.value - theirs.value, flagged, self.confidence)
        return found.with_p(p if self.beats_chance and value else 1)
