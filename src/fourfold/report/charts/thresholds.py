"""Metrics against the threshold."""

import math

import numpy as np
from matplotlib.axes import Axes

from fourfold.i18n import _
from fourfold.model.confusion import Array, Values
from fourfold.report.charts import style
from fourfold.report.charts.thinning import thinned
from fourfold.report.material import Material
from fourfold.report.notation import number, plain
from fourfold.report.population import labelled
from fourfold.report.sections.tables import name_of
from fourfold.stats.registry import METRICS

_DECADES, _FARTHEST = 5, 1e300


def objective_names(material: Material) -> tuple[str, ...]:
    """The objective and what constrains it; else the cost; else the usual trade-off."""
    document = material.document
    if "objective" not in document:
        has_cost = "cost" in material.figures()["metrics"]
        return ("cost",) if has_cost else ("recall", "specificity", "precision")
    names = [
        document["objective"]["name"],
        *(r["metric"] for r in document.get("requirements", ())),
    ]
    alike = (
        n
        for n in dict.fromkeys(names)
        if n == names[0] or METRICS[n].percent & METRICS[names[0]].percent
    )
    return tuple(alike)[: len(style.SERIES)]


def along_thresholds(ax: Axes, material: Material, names: tuple[str, ...] = ()) -> None:
    names, document = names or objective_names(material), material.document
    changed = any(METRICS[name].depends_on_prevalence for name in names)
    prevalence = material.stated_prevalence if changed else None
    chosen, heights = number(material.figures().get("threshold")), [0.0]
    for name, look in zip(names, style.SERIES, strict=False):
        curve = material.sides["candidate"].curve(name, prevalence)
        scale = _Scale(curve["threshold"], chosen)
        x, y = thinned(scale.place(curve["threshold"]), curve[name])
        label = name_of(METRICS[name], document)
        ax.plot(
            x, y, **look, linewidth=1.8, drawstyle="steps-post", label=label if names[1:] else None
        )
        if len(np.unique(x)) == 1:
            ax.plot(x, y, "s", color=look["color"], markersize=5)  # a constant score makes no line
        heights += y.tolist()
        mark = None if names[1:] else _("Operating point")
        if material.figures().get("threshold", chosen) is None:
            edge = scale.ends[not document["settings"].get("lower_is_positive")]
            style.operating_point(
                ax, edge, curve[name][0], look["color"], mark and _("Never alerting")
            )
            heights += [curve[name][0]] * math.isfinite(curve[name][0])
        elif math.isfinite(chosen):
            side = -1 if document["settings"].get("lower_is_positive") else 1
            step = np.count_nonzero(side * curve["threshold"] >= side * chosen) - 1
            style.operating_point(ax, scale.place(chosen), curve[name][step], look["color"], mark)
    if (similar := document.get("threshold_range")) and similar["low"] != similar["high"]:
        ends = [scale.place(number(similar[end])) for end in ("low", "high")]
        low, high = np.clip(np.where(np.isnan(ends), scale.ends, ends), *scale.ends)
        ax.axvspan(low, high, color=style.BLUE, alpha=0.1, linewidth=0, label=_("About as good"))
    percent = METRICS[names[0]].percent
    across = _("Threshold (log scale)") if scale.log else _("Threshold")
    style.frame(ax, across, labelled("" if names[1:] else label, prevalence))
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
