"""A metric period by period: what trends and changes are looked for in."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

import numpy as np

from fourfold.core.caution import Severity
from fourfold.core.classifier import Classifier
from fourfold.core.confusion import Array
from fourfold.core.metric import CountMetric, MetricRef
from fourfold.core.results import Span
from fourfold.core.sample import Calendar, Sample, Slice
from fourfold.designs.estimators import Estimator
from fourfold.engine.analysis import Analysis
from fourfold.engine.measures import Measures
from fourfold.engine.unanswered import under_policy

# With more groups, only all of them together are followed.
_MOST_GROUPS = 50


@dataclass(frozen=True, eq=False)
class Series:
    """One classifier's metric in those periods that have it, in time order."""

    # Some of its groups are those periods.
    analysis: Analysis
    side: int
    # With --by: the group; otherwise all the cases.
    slice: Slice
    ref: MetricRef
    groups: Array
    ticks: Array
    values: Array
    # Of each value: its denominator, and the independent cases that a share as precise would have.
    totals: Array
    sizes: Array

    def __len__(self) -> int:
        return len(self.values)

    @property
    def classifier(self) -> Classifier:
        return self.analysis.sides[self.side].classifier

    @property
    def tested(self) -> MetricRef:
        """The share whose `values` it has, which moves with its metric."""
        return self.analysis.tested_as(self.ref)

    def mean(self, start: int, stop: int) -> float:
        """Of those periods' values. For a proportion, that of all their cases."""
        return float(np.average(self.values[start:stop], weights=self.totals[start:stop]))

    def sample(self, start: int, stop: int) -> Sample:
        """The cases of those periods, each with its period's number."""
        whole = self.analysis.sample
        ticks = np.full(len(whole.slices), np.nan)
        ticks[self.groups[start:stop]] = self.ticks[start:stop] - self.ticks[0]
        period = ticks[whole.slice_of]
        dated = replace(whole, cases=replace(whole.cases, period=period))
        dated = replace(dated, slices=(), slice_of=None).take(np.flatnonzero(~np.isnan(period)))
        dated = under_policy(dated, self.analysis.policy)
        own = (each for each in dated.classifiers if each.slot == self.classifier.slot)
        return replace(dated, classifiers=tuple(own))

    def estimator(self, sample: Sample) -> Estimator:
        return self.analysis.estimator(sample)

    def span(self, start: int, stop: int) -> Span:
        """The metric as it was observed in those periods together."""
        if stop - start == 1 and self.tested == self.ref:
            value = float(self.values[start])
        elif isinstance(self.ref.metric, CountMetric):
            value = self.mean(start, stop)
        else:
            value = self.estimator(self.sample(start, stop)).value(self.ref)
        calendar = cast(Calendar, self.analysis.sample.calendar)
        first, last = (calendar.name(int(self.ticks[at])) for at in (start, stop - 1))
        return Span(first, last, value)


@dataclass(eq=False)
class Periods:
    """A study whose first dimension is time."""

    analysis: Analysis

    @cached_property
    def whole(self) -> Analysis:
        """The same, split by period alone."""
        if len(self.analysis.sample.slices[0].dimensions) == 1:
            return self.analysis
        by_period = self.analysis.sample.along(slice(1))
        return replace(self.analysis, sample=by_period, reference_level=None)

    @cached_property
    def series(self) -> list[Series]:
        """Those of all the cases, then those of each group."""
        found = list(_series(self.whole, {self.analysis.slice: [*range(len(self.whole.groups))]}))
        if self.whole is self.analysis:
            return found
        groups: dict[Slice, list[int]] = {}
        for at, where in enumerate(self.analysis.sample.slices):
            groups.setdefault(Slice(where.dimensions[1:], where.positions[1:]), []).append(at)
        if len(groups) <= _MOST_GROUPS:
            found += _series(
                self.analysis, dict(sorted(groups.items(), key=lambda g: g[0].positions))
            )
        return found


def _series(analysis: Analysis, groups: dict[Slice, list[int]]) -> Iterator[Series]:
    # Rows with no date are a last level.
    ticks = np.array([*cast(Calendar, analysis.sample.calendar).ticks, np.nan])
    ticks = ticks[[where.positions[0] for where in analysis.sample.slices]]
    watched = [
        [ref for ref in map(MetricRef, analysis.followed(side)) if not _is_withheld(side, ref)]
        for side in analysis.sides
    ]
    for where, positions in groups.items():
        dated = np.array(positions)[~np.isnan(ticks[positions])]
        for side, refs in enumerate(watched):
            for ref in refs:
                observed = [_observed(analysis.groups[at], side, ref) for at in dated]
                columns = np.reshape(observed, (-1, 3)).T
                if (known := ~np.isnan(columns.sum(axis=0))).sum() > 1:
                    kept = dated[known]
                    yield Series(analysis, side, where, ref, kept, ticks[kept], *columns[:, known])


def _is_withheld(side: Measures, ref: MetricRef) -> bool:
    """Without its limits, a figure cannot be set against chance either."""
    return bool(side.cautions and side.caution_about(ref, None, Severity.NO_LIMITS))


def _observed(period: Analysis, side: int, ref: MetricRef) -> tuple[float, float, float]:
    """The share that is tested, its denominator and its effective size; or NaN."""
    measures = period.sides[side]
    if not len(measures.estimator.cases) or _is_withheld(measures, ref):
        return math.nan, 0, 0
    return measures.estimator.as_share(period.tested_as(ref))
