"""Whether a metric moves steadily over the periods."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from fourfold.analysis.indeterminate import under_policy
from fourfold.analysis.study import Study
from fourfold.designs.estimator import Estimator
from fourfold.model.cases import Cases
from fourfold.model.kinds.in_use import Timeline, Trend
from fourfold.model.metric import MetricRef
from fourfold.model.sample import Sample, Slice
from fourfold.options import table as opt
from fourfold.stats.paired.discordance import two_sided
from fourfold.stats.registry import METRICS
from fourfold.stats.spread import Part
from fourfold.stats.trend import holm, line_through

_WATCHED = ("recall", "specificity", "precision", "npv")
_DRAWN = ("recall", "specificity", "precision", "roc_auc", "average_precision")
# So that steady data get the caution in 1 sample in 50.
_CHANCE = 0.02
# With more groups, only all of them together are tested.
_MOST_GROUPS = 50


def timeline(study: Study, prevalences: tuple[float, ...]) -> Timeline | None:
    sample = study.sample
    if not sample.slices or not (calendar := sample.slices[0].dimensions[0].calendar):
        return None
    ticks = np.array([*calendar.ticks, np.nan], np.float64) - calendar.ticks[0]
    over_time = sample.along(slice(1))
    period = ticks[[where.positions[0] for where in over_time.slices]][over_time.slice_of]
    dated = replace(sample, cases=replace(sample.cases, period=period))
    dated = dated.take(np.flatnonzero(~np.isnan(period)))
    parts = [(study.slice, dated)]
    crossed = len(sample.slices[0].dimensions) > 1
    if crossed and len((by_group := dated.along(slice(1, None))).slices) <= _MOST_GROUPS:
        parts += zip(by_group.slices, by_group.split(), strict=True)
    tried = [trend for where, part in parts for trend in _trends(study, where, part)]
    adjusted = zip(tried, holm([trend.p for trend in tried]), strict=True)
    plain = study.settings.having(opt.REFERENCE, None)
    periods = replace(study, sample=over_time, settings=plain).groups if crossed else study.groups
    return Timeline(
        tuple(each.figures(prevalences, _DRAWN) for each in periods[: len(calendar.ticks)]),
        tuple(replace(trend, p=p, shown=p < _CHANCE) for trend, p in adjusted),
    )


def _trends(study: Study, where: Slice, sample: Sample) -> Iterator[Trend]:
    sample, slots = under_policy(sample, study.policy), [s.classifier.slot for s in study.sides]
    for classifier in (each for each in sample.classifiers if each.slot in slots):
        own = _in_a_fixed_order(replace(sample, classifiers=(classifier,)))
        estimator = study.design.estimator(own.cases, own.classifiers[0], study.confidence)
        for name in _WATCHED if classifier.has_answers else ("roc_auc",):
            ref = MetricRef(METRICS[name])
            if 0 < (value := estimator.value(ref)) < 1 and (line := _line(estimator, ref)):
                first, last = np.clip(value + np.array(line[:2]), 0, 1).tolist()
                yield Trend(classifier, where, ref, first, last, line[2], False)


def _in_a_fixed_order(sample: Sample) -> Sample:
    """Single rows come in the source's order, which would change the last digits of a sum."""
    if sample.cases.count is not None or not len(sample.cases):
        return sample
    (classifier,) = sample.classifiers
    if classifier.has_answers:
        classifier = replace(classifier, pred=classifier.answers(), score=None)
    return replace(sample, classifiers=(classifier,), slices=(), slice_of=None).merged()


def _line(estimator: Estimator, ref: MetricRef) -> tuple[float, float, float] | None:
    """How far from the overall value it starts and ends, and its p-value."""
    parts = list(zip(estimator.cases.by_class(), estimator.influence(ref), strict=True))
    if ref.metric.needs == "scores":
        pools = [[part] for part in parts]
    else:
        # Only the cases of its denominator move a proportion.
        pools = [[(c.take(np.flatnonzero(u)), u[u != 0]) for c, u in parts]]
    line = line_through([_joined(pool) for pool in pools])
    if line is None:
        return None
    variance = line.variance
    if not estimator.design.is_plain:
        moves = [
            (c, u * (np.asarray(c.period) - line.centres[at % len(pools)]))
            for at, (c, u) in enumerate(parts)
        ]
        spread = estimator.design.spread(moves, estimator.confidence, by_class=False)
        variance = float(np.maximum(variance, spread.variance))
    if not variance > 0:
        return None
    return line.start, line.end, two_sided(line.score / math.sqrt(variance))


def _joined(parts: list[Part]) -> Part:
    return Cases.joined([cases for cases, _u in parts]), np.concatenate([u for _c, u in parts])
