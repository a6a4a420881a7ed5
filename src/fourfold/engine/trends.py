"""Whether a metric moves steadily over the periods."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import cast

import numpy as np

from fourfold.core.cases import Cases
from fourfold.core.caution import Caution
from fourfold.core.confusion import Array
from fourfold.core.metric import MetricRef
from fourfold.core.results import Shift, Swing, Timeline, Trend
from fourfold.core.sample import Calendar, Sample
from fourfold.engine.analysis import Analysis
from fourfold.engine.change_points import latest_period_differs, shifts
from fourfold.engine.series import Periods, Series
from fourfold.stats.paired import two_sided
from fourfold.stats.trend import Effect, effect_of, holm, homogeneity_p, trend_score
from fourfold.stats.variance import Part

# So that steady data get the caution in 1 sample in 50.
_CHANCE = 0.02
# Periods are put together until a figure that is quoted has this many cases.
_FEWEST_QUOTED = 30
# A way back of this size, and of this many standard errors, is told.
_TURN, _TURN_ERRORS = 0.02, 2.5
# So is a range this wide, if chance gives such differences this seldom.
_SWING, _SWING_CHANCE = 0.1, 0.001


def timeline(analyses: Sequence[Analysis], prevalences: tuple[float, ...]) -> Timeline | None:
    """The trends and last changes of some classifiers, with the first one's figures by period."""
    analysis = analyses[0]
    if not analysis.sample.calendar or analysis.slice.period:
        return None
    periods = [Periods(each.deciding) for each in analyses]
    size = len(analysis.sample.calendar.ticks)
    drawn = tuple(each.figures(prevalences) for each in periods[0].whole.groups[:size])
    series = [one for each in periods for one in each.series]
    shifted = shifts(series)
    tried = [each for each in series if 0 < each.mean(0, len(each)) < 1]
    slopes = [effect_of(each.values, each.sizes, each.ticks) for each in tried]
    trends = (
        _trend(each, slope.size, p, _shift_of(each, shifted))
        for each, slope, p in zip(tried, slopes, _adjusted(tried, slopes), strict=True)
    )
    followed = {tick for each in tried for tick in each.ticks.tolist()}
    late = analysis.sample.thinning.late if analysis.sample.thinning else ()
    if recency := analysis.sample.recency:
        late += tuple(str(each.slice.period) for each in drawn if recency.is_too_recent(each.slice))
    of_all = analysis.of_all is not None
    return Timeline(drawn, tuple(trends), shifted, len(followed), late, _swing(tried), of_all)


def cautions_over_time(found: Timeline, several: bool) -> Iterator[Caution]:
    yield from latest_period_differs(found, several)
    shown = [each for each in found.trends if each.shown]
    for slot in dict.fromkeys(each.classifier.slot for each in shown):
        own = [each for each in shown if each.classifier.slot == slot]
        values = {
            "trends": own,
            "ends": (found.periods[0].slice.period, found.periods[-1].slice.period),
            "of_all": found.of_all,
        }
        yield Caution("trend", values, own[0].classifier if several else None)


def _swing(series: list[Series]) -> Swing | None:
    """Of the first metric that has one, on all the cases: no trend does not mean no change."""
    for each in (each for each in series if not each.slice.dimensions):
        quoted = np.flatnonzero(each.sizes >= _FEWEST_QUOTED)
        values, sizes = each.values[quoted], each.sizes[quoted]
        if (
            len(values)
            and np.ptp(values) >= _SWING
            and homogeneity_p(values, sizes) < _SWING_CHANCE
        ):
            ends = quoted[[values.argmin(), values.argmax()]].tolist()
            return Swing(each.classifier, each.ref, *(each.span(at, at + 1) for at in ends))
    return None


def _shift_of(series: Series, found: tuple[Shift, ...]) -> Shift | None:
    key = series.classifier.slot, series.slice, series.ref
    return next((s for s in found if (s.classifier.slot, s.slice, s.ref) == key), None)


def _adjusted(series: list[Series], slopes: list[Effect]) -> list[float]:
    """The larger p-value: against the periods' spread around a line, or chance under the design."""
    spread = np.array([each.p for each in slopes])
    # This test reads every case, so it waits for the other.
    chance = [_p_of_the_cases(s) if p < _CHANCE else p for s, p in zip(series, spread, strict=True)]
    in_a_group = np.array([bool(each.slice.dimensions) for each in series], bool)
    for family in (in_a_group, ~in_a_group):
        spread[family] = holm(spread[family].tolist())
    return [*map(float, np.maximum(spread, holm(chance)))]


def _trend(series: Series, slope: float, p: float, shift: Shift | None) -> Trend:
    """The figures are those observed at each end, and at a turn between them."""
    size, direction, turn = len(series), math.copysign(1, slope), None
    head, tail = _enough(series.sizes), _enough(series.sizes[::-1])
    if p < _CHANCE:
        tails = [tail << n for n in range(size.bit_length()) if tail << n <= size // 2]
        if shift and (shift.latest.value - shift.earlier.value) * direction < 0:
            tails = [_length(series, shift), *tails]
        turns = ((n, _turn(series, direction, head, n)) for n in tails)
        tail, turn = next((each for each in turns if each[1]), (tail, None))
    # Two small periods may by chance show little of the change, or its opposite.
    half = abs(slope) * np.ptp(series.ticks) / 2 if p < _CHANCE and not turn else -math.inf
    while _gain(series, head, tail) * direction < half and min(head, tail) < size // 2:
        head, tail = min(2 * head, size // 2), min(2 * tail, size // 2)
    first, last = series.span(0, head), series.span(size - tail, size)
    shown = p < _CHANCE and (turn is not None or (last.value - first.value) * direction > 0)
    where = series.classifier, series.slice, series.ref
    return Trend(*where, first, last, p, shown, turn and series.span(*turn))


def _enough(sizes: Array) -> int:
    """How many periods from this end are worth quoting, and at most half of them."""
    return min(int(sizes.cumsum().searchsorted(_FEWEST_QUOTED)) + 1, len(sizes) // 2)


def _length(series: Series, shift: Shift) -> int:
    calendar = cast(Calendar, series.analysis.sample.calendar)
    return sum(calendar.name(int(tick)) >= shift.latest.first for tick in series.ticks[-3:])


def _gain(series: Series, head: int, tail: int) -> float:
    return series.mean(len(series) - tail, len(series)) - series.mean(0, head)


def _turn(series: Series, direction: float, head: int, tail: int) -> tuple[int, int] | None:
    """The periods between the ends that went furthest, if the last ones are clearly back."""
    size, stop = len(series), len(series) - tail
    if stop <= head:
        return None
    length = min(max(head, tail), stop - head)
    hits, totals, sizes = (
        np.convolve(each[head:stop], np.ones(length), "valid")
        for each in (series.values * series.totals, series.totals, series.sizes)
    )
    last, values = series.mean(stop, size), hits / totals
    middle = (values + last) / 2
    variance = np.abs(middle * (1 - middle)) * (1 / sizes + 1 / series.sizes[stop:].sum())
    back = (values - last) * direction
    clear = back >= np.maximum(_TURN, _TURN_ERRORS * np.sqrt(variance))
    at = head + int(np.argmax(back * clear))
    return (at, at + length) if clear.any() else None


def _p_of_the_cases(series: Series) -> float:
    estimator = series.estimator(_in_a_fixed_order(series.sample(0, len(series)), series.tested))
    parts = list(zip(estimator.cases.by_class(), estimator.influence(series.tested), strict=True))
    if series.ref.metric.needs == "scores":
        pools = [[part] for part in parts]
    else:
        # Only the cases of its denominator move a proportion.
        pools = [[(c.take(np.flatnonzero(u)), u[u != 0]) for c, u in parts]]
    if not all(any(len(cases) for cases, _u in pool) for pool in pools):
        return 1.0
    score = trend_score([_joined(pool) for pool in pools])
    variance = score.variance
    if not estimator.design.is_plain:
        moves = [
            (c, u * (np.asarray(c.period) - score.centres[at % len(pools)]))
            for at, (c, u) in enumerate(parts)
        ]
        spread = estimator.design.spread(moves, estimator.confidence, by_class=False)
        variance = float(np.maximum(variance, spread.variance))
    return two_sided(score.value / math.sqrt(variance)) if variance > 0 else 1.0


def _in_a_fixed_order(sample: Sample, ref: MetricRef) -> Sample:
    """Single rows come in the source's order, which would change the last digits of a sum."""
    if sample.cases.count is not None:
        return sample
    (classifier,) = sample.classifiers
    if ref.metric.needs != "scores":
        classifier = replace(classifier, pred=classifier.answers(), score=None)
    return replace(sample, classifiers=(classifier,)).merged()


def _joined(parts: list[Part]) -> Part:
    return Cases.joined([cases for cases, _u in parts]), np.concatenate([u for _c, u in parts])
