"""Whether the last periods differ from the earlier ones."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from fourfold.core.caution import Caution
from fourfold.core.metric import MetricRef
from fourfold.core.results import Shift, Timeline
from fourfold.designs.estimators import Estimator
from fourfold.designs.independent import IndependentCases
from fourfold.engine.series import Series
from fourfold.stats.proportions import difference_limits
from fourfold.stats.trend import effect_of

_MOST_PERIODS = 3
# Over all the windows, measures, classifiers and groups.
_CHANCE = 0.01
# Two points, less what a subtraction may lose.
_SMALLEST = 0.02 - 1e-12
# At this level, the earlier periods are taken to drift.
_DRIFT = 0.05


def shifts(series: Sequence[Series]) -> tuple[Shift, ...]:
    """Groups are looked into for a classifier that shows nothing on all the cases."""
    ticks = np.unique(np.concatenate([[], *(each.ticks for each in series)]))
    # One earlier period says too little of what is usual to set several against it.
    starts = [ticks[-n] for n in range(1, _MOST_PERIODS + 1) if len(ticks) - n >= min(n, 2)]
    overall = [each for each in series if not each.slice.dimensions]
    of_groups = [each for each in series if each.slice.dimensions]
    chance = _CHANCE / (1 + bool(of_groups)) / max(len(starts), 1)
    found = [s for each in overall if (s := _shift(each, starts, chance / len(overall)))]
    settled = {each.classifier.slot for each in found}
    rest = (each for each in of_groups if each.classifier.slot not in settled)
    found += [s for each in rest if (s := _shift(each, starts, chance / len(of_groups)))]
    return tuple(found)


def latest_period_differs(found: Timeline, several: bool) -> Iterator[Caution]:
    """One for each classifier, which it names if there are `several`."""
    for slot in dict.fromkeys(each.classifier.slot for each in found.shifts):
        own = [each for each in found.shifts if each.classifier.slot == slot]
        values = {"shifts": own, "of_all": found.of_all}
        yield Caution("latest_period_differs", values, own[0].classifier if several else None)


def _shift(series: Series, starts: Sequence[float], chance: float) -> Shift | None:
    """At the clearest of the windows that start at these periods."""
    size = len(series)
    cuts = {int(cut) for cut in series.ticks.searchsorted(starts) if 0 < cut < size}
    for p, cut in sorted((_p_beyond_spread(series, cut), cut) for cut in cuts):
        if p < chance and _is_beyond_chance(series, cut, chance):
            earlier, latest = series.span(0, cut), series.span(cut, size)
            # A metric that is cut off at a bound may hide the change of its share.
            if earlier.value != latest.value:
                return Shift(series.classifier, series.slice, series.ref, earlier, latest)
    return None


def _p_beyond_spread(series: Series, cut: int) -> float:
    values, sizes, ticks, size = series.values, series.sizes, series.ticks, len(series)
    latest = series.mean(cut, size)
    gap = latest - series.mean(0, cut)
    if abs(gap) < _SMALLEST or _has_come_back(series, latest, gap):
        return 1.0
    in_window = (np.arange(size) >= cut) * 1.0
    # A drift is no spread: a fall after a long rise stands out from the line, and more rise not.
    drifts = cut > 2 and effect_of(values[:cut], sizes[:cut], ticks[:cut]).p < _DRIFT
    effect = effect_of(values, sizes, *[ticks] * drifts, in_window)
    return effect.p if effect.size * gap > 0 else 1.0


def _has_come_back(series: Series, latest: float, gap: float) -> bool:
    """Whether the very last period is clearly more like the earlier ones than like its window."""
    back = (latest - series.values[-1]) * math.copysign(1, gap)
    return bool(back > max(abs(gap) / 2, 2 * math.sqrt(latest * (1 - latest) / series.sizes[-1])))


def _is_beyond_chance(series: Series, cut: int, chance: float) -> bool:
    """By exact limits under the design, since a few errors are far from normal."""
    ends = (0, cut), (cut, len(series))
    earlier, latest = (series.estimator(series.sample(*each)) for each in ends)
    strict = replace(series.analysis.confidence, level=1 - chance, classic=False, exact=True)
    widening = _widening(earlier, latest, series.tested)
    figures = []
    for estimator in (latest, earlier):
        found = _unclustered(estimator).at(strict).estimate(series.tested)
        low, high = found.value + widening * (np.array([found.low, found.high]) - found.value)
        figures.append((found.value, low, high))
    gap, limits = figures[0][0] - figures[1][0], difference_limits(figures[0], figures[1])
    agrees = gap * (series.mean(*ends[1]) - series.mean(*ends[0])) > 0
    return bool(agrees and abs(gap) >= _SMALLEST and limits[0] * limits[1] > 0)


def _unclustered(estimator: Estimator) -> Estimator:
    if estimator.cases.cluster is None:
        return estimator
    return estimator.under(replace(estimator.design, dependence=IndependentCases()))


def _widening(earlier: Estimator, latest: Estimator, ref: MetricRef) -> float:
    """The root of the design effect. The latest periods may have too few clusters to show it."""
    if earlier.cases.cluster is None:
        return 1.0
    ratios = [1.0]
    for estimator, fewest in ((earlier, 5), (latest, 10)):
        if len(np.unique(np.asarray(estimator.cases.cluster))) >= fewest:
            own, plain = estimator.estimate(ref), _unclustered(estimator).estimate(ref)
            if plain.high > plain.low:
                ratios.append((own.high - own.low) / (plain.high - plain.low))
    return float(np.nanmax(ratios))
