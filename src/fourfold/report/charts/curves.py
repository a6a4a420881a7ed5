"""The curves of a score, with its operating points marked."""

import math
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from fourfold.core.classifier import NoAlertThreshold
from fourfold.core.confusion import Array, Values
from fourfold.core.estimate import OperatingPoint
from fourfold.core.metric import MetricRef
from fourfold.core.results import Curve, SampleData
from fourfold.core.row import ByMetric, EstimateRow
from fourfold.core.table import Performance
from fourfold.i18n import _
from fourfold.report.charts import style
from fourfold.report.charts.point_labels import label_points
from fourfold.report.charts.style import thinned
from fourfold.report.names import fitting, have_long_names, interval_title, name_of, short_side_name
from fourfold.report.notation import figure, interval, plain
from fourfold.report.population import drawn_at, labelled
from fourfold.report.sections.cutoffs import cutoff_name
from fourfold.stats.registry import METRICS

_SHAPES = "Ds^vP<>X"
_ON_A_ROC_CURVE = "false_positive_rate", "recall"
_LEGEND_TOP = 0.3


def marked(ax: Axes, sides: Iterable[ByMetric], x: str, y: str) -> bool:
    """Whether any was drawn. Their names are long, so the legend then needs a single column."""
    before = len(ax.get_legend_handles_labels()[1])
    for metrics, look in zip(sides, style.SERIES, strict=False):
        _mark(ax, metrics.values(), x, y, look["color"])
    return len(ax.get_legend_handles_labels()[1]) > before


def _mark(ax: Axes, findings: Iterable[EstimateRow], x: str, y: str, color: str) -> None:
    """A shape for each metric, with its interval. The legend names it once for all the curves."""
    on_curve = (
        each
        for each in findings
        if each.metric.is_on_a_curve and each.metric.depends_on_prevalence == (y == "precision")
    )
    for position, each in enumerate(on_curve):
        name, point = name_of(each.ref), each.estimate
        is_new = name not in ax.get_legend_handles_labels()[1]
        if not point.value >= 0:
            continue
        if not isinstance(point, OperatingPoint):
            if is_new:
                ax.axvspan(0, each.metric.at or 0, color=style.MUTED, alpha=0.15, lw=0, label=name)
            continue
        across, up, goal = getattr(point, x), getattr(point, y), each.ref.id.partition("@")[0]
        if goal == y:
            ax.vlines(across, point.low, point.high, color=color, linewidth=1.2)
        else:
            ends = (point.low, point.high) if goal == x else (1 - point.high, 1 - point.low)
            ax.hlines(up, *ends, color=color, linewidth=1.2)
        shape = _SHAPES[position % len(_SHAPES)]
        ax.plot(across, up, shape, color=color, markerfacecolor="white", markersize=5.5, zorder=5)
        if is_new:
            ax.plot([], [], shape, color=style.INK, markerfacecolor="white", label=name)


def _metrics(found: SampleData, side: Performance) -> ByMetric:
    """At the prevalence of the charts."""
    there = found.overall.populations[0] if drawn_at(found) else found.overall
    return {**side.metrics, **there.performances[found.overall.performances.index(side)].metrics}


def _look(found: SampleData, side: Performance) -> dict[str, Any]:
    return style.SERIES[found.overall.performances.index(side)]


def line_of(found: SampleData, side: Performance, summary: str) -> dict[str, Any]:
    compared = found.overall.compared
    name = short_side_name(side.classifier) if compared else _("Score")
    if summary != "brier":
        shown = _metrics(found, side)[summary]
        if compared and summary == "roc_auc":
            name += ("\n" if have_long_names() else ", ") + name_of(shown.ref)
        name = f"{name if compared else name_of(shown.ref)} {figure(shown.metric, shown.value)}"
        if summary == "roc_auc" and not math.isnan(shown.estimate.low):
            name += f" ({interval(shown.metric, shown.estimate)})"
    return _look(found, side) | {"label": name, "linewidth": 1.8}


def _sides(
    found: SampleData, kind: str, needs: str
) -> Iterator[tuple[Curve, Performance, dict[str, Any]]]:
    """For each side that has the curve: the curve, the side's figures, and its line's look."""
    for side in found.overall.having(needs):
        curve = found.curves[side.classifier.slot].curve(kind, drawn_at(found))
        yield curve, side, line_of(found, side, needs)


def draw_curve(ax: Axes, curve: Curve, x: str, y: str, look: dict[str, Any]) -> None:
    across, up = thinned(curve[x], curve[y])
    if y == "precision" and len(up):
        # In steps from zero, so that the area under it is the average precision.
        across, up, look = np.r_[0, across], np.r_[up[0], up], look | {"drawstyle": "steps-pre"}
    ax.plot(across, up, **look)


def _one_metric_against_another(
    ax: Axes, found: SampleData, kind: str, summary: str, x: str, y: str
) -> bool:
    """Whether any metric with a parameter was marked."""
    for curve, _side, look in _sides(found, kind, summary):
        draw_curve(ax, curve, x, y, look)
    for side in found.overall.having("recall"):
        metrics = _metrics(found, side)
        label = None if found.overall.compared else _("Operating point")
        if summary not in metrics:
            # It has no score, so this is all there is of it.
            label = short_side_name(side.classifier)
        color = _look(found, side)["color"]
        style.operating_point(ax, metrics[x].value, metrics[y].value, color, label)
    prevalence = METRICS[y].applied(drawn_at(found))
    style.frame(ax, _(METRICS[x].name), labelled(_(METRICS[y].name), prevalence))
    style.unit_square(ax)
    return marked(ax, (_metrics(found, side) for side in found.overall.performances), x, y)


def roc(found: SampleData, ax: Axes) -> None:
    ax.plot([0, 1], [0, 1], **style.REFERENCE)
    has_marks = _one_metric_against_another(ax, found, "roc", "roc_auc", *_ON_A_ROC_CURVE)
    ax.set_aspect("equal")
    compared, first = found.overall.compared, found.overall.first
    for side in found.overall.having("roc_auc"):
        band = found.curves[side.classifier.slot].curve("roc_band", None)
        if len(band["low"]):
            label = (
                None
                if compared
                else _("{interval}, pointwise").format(interval=interval_title(found))
            )
            color = _look(found, side)["color"]
            limits = band["low"], band["high"]
            ax.fill_between(
                band["false_positive_rate"],
                *limits,
                color=color,
                alpha=0.16,
                linewidth=0,
                label=label,
            )
    lowest = 1.0 if compared else _cutoffs(ax, first)
    # Under a curve that beats chance, the corner is free.
    if compared or has_marks or lowest < _LEGEND_TOP or first.metrics["roc_auc"].value < 0.5:
        style.legend(ax, 1)
    else:
        style.legend(ax, 1, loc="lower right", bbox_to_anchor=(1, 0.01))


def _cutoffs(ax: Axes, side: Performance) -> float:
    """Mark them, and label them and a chosen threshold. Gives the height of the lowest label."""

    def point(each: Performance) -> tuple[float, float, str]:
        x, y = (each.metrics[name].value for name in _ON_A_ROC_CURVE)
        return x, y, cutoff_name(each)

    points = [*map(point, side.cutoffs)]
    if points:
        across, up, _labels = zip(*points, strict=True)
        ax.plot(across, up, "o", color=style.INK, markersize=4.5, zorder=6, label=_("Cut-off"))
    if math.isfinite(side.classifier.cut) and not side.classifier.assumed_threshold:
        points += [point(side)] * (side.classifier.cut not in side.classifier.cutoffs)
    return label_points(ax, [each for each in points if not math.isnan(each[0] + each[1])])


def precision_recall(found: SampleData, ax: Axes) -> None:
    side = found.curves[found.overall.having("roc_auc")[0].classifier.slot]
    at_random = side.curve("precision_recall", drawn_at(found))["precision"][-1]
    ax.axhline(at_random, **style.REFERENCE)
    has_marks = _one_metric_against_another(
        ax, found, "precision_recall", "average_precision", "recall", "precision"
    )
    style.legend(ax, 1 if has_marks or not found.overall.compared or have_long_names() else 2)


_DECADES, _FARTHEST = 5, 1e300


def _followed(found: SampleData) -> tuple[MetricRef, ...]:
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


def along_thresholds(found: SampleData, ax: Axes, refs: tuple[MetricRef, ...] = ()) -> None:
    refs, classifier = refs or _followed(found), found.overall.first.classifier
    prevalence = drawn_at(found) if any(ref.metric.depends_on_prevalence for ref in refs) else None
    chosen, heights = classifier.cut, [0.0]
    for ref, look in zip(refs, style.SERIES, strict=False):
        curve, label = found.curves[classifier.slot].curve(ref.id, prevalence), name_of(ref)
        thresholds, values = curve["threshold"], curve[ref.id]
        scale = ScoreScale(thresholds, chosen)
        x, y = thinned(scale.place(thresholds), values)
        ax.plot(
            x, y, **look, linewidth=1.8, drawstyle="steps-post", label=label if refs[1:] else None
        )
        if len(np.unique(x)) == 1:
            ax.plot(x, y, "s", color=look["color"], markersize=5)  # a constant score makes no line
        heights += y.tolist()
        mark = None if refs[1:] else _("Operating point")
        if isinstance(classifier.threshold, NoAlertThreshold):
            edge = scale.ends[not classifier.lower_is_positive]
            style.operating_point(ax, edge, values[0], look["color"], mark and _("Never alerting"))
            heights += [values[0]] * math.isfinite(values[0])
        elif math.isfinite(chosen):
            step = (
                np.count_nonzero(classifier.oriented(thresholds) >= classifier.oriented(chosen)) - 1
            )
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


class ScoreScale:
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
