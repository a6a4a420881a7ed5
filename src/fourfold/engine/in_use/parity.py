"""Each group against a reference group: the ratio and the gap of every metric."""

import math
from dataclasses import replace
from functools import cache
from typing import cast

import numpy as np

from fourfold.core.estimate import Difference, Estimate
from fourfold.core.finding import EstimateRow
from fourfold.core.kinds.in_use import Reference
from fourfold.core.metric import CountMetric, Metric, MetricRef
from fourfold.core.rule import Relation
from fourfold.core.sample import Sample, Slice
from fourfold.designs.estimators import Estimator
from fourfold.engine.measures import Measures
from fourfold.errors import InputError, suggestion
from fourfold.i18n import _
from fourfold.stats import proportions
from fourfold.stats.paired import p_from_limits
from fourfold.stats.proportions import difference_limits
from fourfold.text import exact_name, listed, normalize, quoted

_OF_PROPORTIONS = ("wilson", "clopper_pearson")


def reference_in(sample: Sample, wanted: str) -> Reference:
    """With several columns, each group is set against that which differs only in this one."""
    dimensions = sample.slices[0].dimensions
    places = [
        (at, position)
        for at, dimension in enumerate(dimensions)
        for position, level in enumerate(dimension.levels)
        if normalize(level or "").removesuffix(".0") == normalize(wanted).removesuffix(".0")
    ]
    if len({at for at, _position in places}) < len(places):
        # Under --spellings exact, several groups of one column may be alike.
        name = exact_name(wanted)
        places = [(at, p) for at, p in places if exact_name(dimensions[at].levels[p] or "") == name]
    levels = [level for each in dimensions for level in each.levels if level]
    if len(places) != 1:
        message = _("{name} is a value of more than one column, so --reference is unclear.")
        if not places:
            message = _("--reference names {name}, which is not a group.{hint} They are: {groups}.")
        raise InputError(
            message,
            "bad_value",
            "reference",
            name=quoted(wanted),
            hint=suggestion(wanted, levels[:1000]),
            groups=listed(levels),
        )
    at, position = places[0]

    def against(where: Slice) -> Slice:
        positions = (*where.positions[:at], position, *where.positions[at + 1 :])
        return replace(where, positions=positions)

    others = {where: against(where) for where in sample.slices if where != against(where)}
    if not others:
        message = _("{name} is the only group, so --reference has none to set against it.")
        raise InputError(message, "bad_value", "reference", name=quoted(wanted))
    return Reference(dimensions[at].name, dimensions[at].levels[position] or "", others)


def related(
    own: Measures, other: Estimator, ref: MetricRef, relation: Relation, at: float | None
) -> EstimateRow:
    found = own.finding(ref, at)
    shown = ref._replace(metric=_as_ratio(ref.metric)) if relation == "ratio" else ref
    theirs = other.estimate(ref, at)
    estimate: Estimate = next((e for e in (found.estimate, theirs) if math.isnan(e.value)), theirs)
    if not math.isnan(estimate.value):
        with np.errstate(all="ignore"):
            estimate = (_ratio if relation == "ratio" else _gap)(own.estimator, other, ref, at)
    return replace(found, ref=shown, estimate=estimate)


@cache
def _as_ratio(metric: Metric) -> Metric:
    return replace(metric, percent=False, bounds=(0.0, math.inf))


def _terms(
    first: Estimator, second: Estimator, ref: MetricRef, at: float | None
) -> tuple[proportions.Limited, proportions.Limited, float]:
    a, b = (side.estimate(ref, at) for side in (first, second))
    correlation = 0.0
    if not math.isnan(a.low + b.low) and math.isfinite(a.value + b.value):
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
