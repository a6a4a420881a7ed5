"""One group's figure against another's: the gap and the ratio of two sets of cases."""

import math
from typing import cast

import numpy as np

from fourfold.core.estimate import Difference, Estimate
from fourfold.core.metric import CountMetric, MetricRef
from fourfold.core.row import Relation
from fourfold.designs.estimators import Estimator
from fourfold.stats import proportions
from fourfold.stats.paired import p_from_limits
from fourfold.stats.proportions import difference_limits

_OF_PROPORTIONS = ("wilson", "clopper_pearson")


def _terms(
    first: Estimator, second: Estimator, ref: MetricRef, at: float | None
) -> tuple[proportions.Limited, proportions.Limited, float]:
    a, b = (side.estimate(ref, at) for side in (first, second))
    correlation = 0.0
    has_limits = not (math.isnan(a.low + b.low) or ref.metric.upper_limit_only)
    if has_limits and math.isfinite(a.value + b.value):
        correlation = first.design.dependence.correlation(first, second, ref)
    return (a.value, a.low, a.high), (b.value, b.low, b.high), np.nan_to_num(correlation)


def _gap(first: Estimator, second: Estimator, ref: MetricRef, at: float | None) -> Estimate:
    a, b, correlation = _terms(first, second, ref, at)
    if math.isnan(value := a[0] - b[0]):
        return Difference(value, reason="both_infinite")
    limits = difference_limits(a, b, correlation)
    gap = Difference.within(value, *limits, "mover", ref.metric.difference_bounds)
    return gap if gap.reason else gap.with_p(p_from_limits(value, limits, first.confidence))


def _ratio(first: Estimator, second: Estimator, ref: MetricRef, at: float | None) -> Estimate:
    a, b, correlation = _terms(first, second, ref, at)
    if math.isnan(value := float(np.divide(a[0], b[0]))):
        return Estimate.undefined("both_infinite" if a[0] else "both_zero")
    metric, confidence = cast(CountMetric, ref.metric), first.confidence
    if first.design.is_plain and at is None and first.estimate(ref).method in _OF_PROPORTIONS:
        assert metric.fraction
        terms = [n for side in (first, second) for n in metric.fraction(side.from_counts.table)]
        method, of = (
            ("log", proportions.log_ratio)
            if confidence.classic
            else ("koopman", proportions.koopman)
        )
        limits = of(terms[0], terms[1], terms[2], terms[3], confidence)
    else:
        method, limits = "mover", proportions.ratio_limits(a, b, correlation)
    return Estimate.within(value, *limits, method, (0, math.inf))


def between_groups(
    first: Estimator, second: Estimator, ref: MetricRef, at: float | None, relation: Relation
) -> Estimate:
    """The first's figure over the second's, or less it, from each one's own limits."""
    for side in (first, second):
        if math.isnan((own := side.estimate(ref, at)).value):
            return own
    with np.errstate(all="ignore"):
        own_way = first.design.dependence.contrast(
            first, second, ref, ref.metric.applied(at), relation
        )
        return own_way or (_ratio if relation == "ratio" else _gap)(first, second, ref, at)
