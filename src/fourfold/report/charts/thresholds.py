"""Metrics against the threshold."""

import math

import numpy as np
from matplotlib.axes import Axes

from fourfold.i18n import _
from fourfold.model.classifier import Never
from fourfold.model.confusion import Array, Values
from fourfold.model.findings import SampleFindings
from fourfold.model.metric import MetricRef
from fourfold.report.charts import style
from fourfold.report.charts.thinning import thinned
from fourfold.report.emphasis import fitting
from fourfold.report.names import name_of
from fourfold.report.notation import plain
from fourfold.report.population import drawn_at, labelled
from fourfold.stats.registry import METRICS

_DECADES, _FARTHEST = 5, 1e300


def _followed(found: SampleFindings) -> tuple[MetricRef, ...]:
    """The objective and what constrains it; else the cost; else the usual trade-off."""
    if not found.choice:
        if cost := found.overall.first.metrics.get("cost"):
            return (cost.ref,)
        names = fitting(("recall", "specificity", "precision"))
        return tuple(MetricRef(METRICS[name]) for name in names)
    objective = found.choice.apparent.ref
    ruled = (judged.rule.ref for judged in found.requirements)
    alike = (ref for ref in ruled if ref.metric.percent and objective.metric.percent)
    return tuple(dict.fromkeys([objective, *alike]))[: len(style.SERIES)]


def along_thresholds(found: SampleFindings, ax: Axes, refs: tuple[MetricRef, ...] = ()) -> None:
    refs, classifier = refs or _followed(found), found.overall.first.classifier
    prevalence = drawn_at(found) if any(ref.metric.depends_on_prevalence for ref in refs) else None
    chosen, heights = classifier.cut, [0.0]
    for ref, look in zip(refs, style.SERIES, strict=False):
        curve, label = found.probes[classifier.slot].curve(ref.id, prevalence), name_of(ref)
        thresholds, values = curve["threshold"], curve[ref.id]
        scale = _Scale(thresholds, chosen)
        x, y = thinned(scale.place(thresholds), values)
        ax.plot(
            x, y, **look, linewidth=1.8, drawstyle="steps-post", label=label if refs[1:] else None
        )
        if len(np.unique(x)) == 1:
            ax.plot(x, y, "s", color=look["color"], markersize=5)  # a constant score makes no line
        heights += y.tolist()
        mark = None if refs[1:] else _("Operating point")
        if isinstance(classifier.threshold, Never):
            edge = scale.ends[not classifier.lower_is_positive]
            style.operating_point(ax, edge, values[0], look["color"], mark and _("Never alerting"))
            heights += [values[0]] * math.isfinite(values[0])
        elif math.isfinite(chosen):
            step = np.count_nonzero(classifier.turned(thresholds) >= classifier.turned(chosen)) - 1
            style.operating_point(ax, scale.place(chosen), values[step], look["color"], mark)
    if found.choice and len(set(map(repr, found.choice.similar))) > 1:
        ends = [scale.place(end) for end in found.choice.similar]
        low, high = np.clip(np.where(np.isnan(ends), scale.ends, ends), *scale.ends)
        ax.axvspan(low, high, color=style.BLUE, alpha=0.1, linewidth=0, label=_("About as good"))
    percent = refs[0].metric.percent
    across = _("Threshold (log scale)") if scale.log else _("Threshold")
    style.frame(ax, across, labelled("" if refs[1:] else label, prevalence))
    scale.apply(ax)
    bottom, top = min(heights), 1 if percent else max(heights) or 1
    style.round_ticks(ax.yaxis, bottom, top, style.tick_label(percent))
    ax.set_ylim(bottom - 0.03 * (top - bottom), top + 0.04 * (top - bottom))
    style.legend(ax)


class _Scale:
    """Logarithmic where most scores are a small share of the largest, as rare risks are."""

    def __init__(self, thresholds: Array, chosen: float) -> None:
        finite = thresholds[np.abs(thresholds) < _FARTHEST]
        known = [*finite[[0, -1]]] if len(finite) else [0.0]
        low, high = np.sort([*known, *([chosen] if abs(chosen) < _FARTHEST else [])])[[0, -1]]
        self.log = bool(low >= 0 and len(finite) > 2 and finite[len(finite) // 2] < high / 20)
        self.floor = max(low, min(high / 10**_DECADES, chosen / 10 if chosen > 0 else high))
        low, high = self.place(low), self.place(high)
        room = 0.03 * (high - low) if high - low > 1e-9 * abs(high) else max(0.5, abs(high) / 10)
        self.ends = low - room, high + room

    def place(self, thresholds: Values) -> Values:
        thresholds = np.where(np.abs(thresholds) > _FARTHEST, np.nan, thresholds)
        return np.log10(np.maximum(thresholds, self.floor)) if self.log else thresholds

    def apply(self, ax: Axes) -> None:
        low, high = self.ends
        if self.log:
            longest = len(plain(10.0 ** math.ceil(low))), len(plain(10.0 ** math.floor(high)))
            stride = int(high - low) // style.room_for(max(longest)) + 1
            decades = range(math.floor(high), math.ceil(low) - 1, -stride)
            style.ticks(ax.xaxis, decades, (plain(10.0**decade) for decade in decades))
        else:
            style.round_ticks(ax.xaxis, low, high, plain)
        ax.set_xlim(low, high)
