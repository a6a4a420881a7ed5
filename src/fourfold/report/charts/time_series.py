"""A classifier in use: its measures period by period, and its groups against a reference."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from fourfold.core.results import SampleData
from fourfold.core.row import EstimateRow
from fourfold.core.table import Figures
from fourfold.i18n import _
from fourfold.report.blocks import Chart
from fourfold.report.charts import style
from fourfold.report.names import (
    about,
    difference_title,
    group_name,
    name_of,
    short_side_name,
    without_capital,
)
from fourfold.report.notation import plain
from fourfold.report.population import labelled
from fourfold.report.sections import fairness
from fourfold.report.sections.over_time import time_dimension
from fourfold.report.sections.subgroups import group_metrics
from fourfold.text import printable

_MOST_DOTS = 60
_FARTHEST_RATIO = 32
_HATCHED: dict[str, Any] = {"facecolor": "none", "edgecolor": style.PALE, "hatch": "////", "lw": 0}


# A line's name, and its row in a period.
Line = tuple[str, Callable[[Figures], EstimateRow]]


def charts_in_use(found: SampleData, lines: Sequence[Line] = ()) -> Iterator[Chart]:
    """`lines` are drawn over time, in place of the main metrics."""
    if found.timeline:
        caption = _(
            "Each period's value, in the band of its interval. Grey stripes are periods with no "
            "case, and hatched ones are covered only in part."
        )
        if found.timeline.late:
            caption += " " + _("The labels of the dotted ones are late.")
        yield Chart("time", _("Over time"), caption, partial(_over_time, found, lines))
    if found.reference and (groups := fairness.set_against(found, found.overall.first)):
        title = _("Against {reference}").format(reference=printable(found.reference.level))
        caption = _(
            "Each group's value over the reference's. It is shown to differ only where the whole "
            "bar is on one side of 1."
        )
        if len(found.overall.performances) > 1:
            title = about(found.overall.first.classifier, title)
        yield Chart("reference", title, caption, partial(_ratios, found), 1.8 + 0.6 * len(groups))


def _in_points(difference: float) -> str:
    return plain(round(100 * difference, 8))


def _in_use(name: str, period: Figures) -> EstimateRow:
    return period.in_use[name]


def _over_time(found: SampleData, lines: Sequence[Line], ax: Axes) -> None:
    calendar = time_dimension(found).calendar
    assert found.timeline
    assert calendar
    first, size = calendar.ticks[0], calendar.ticks[-1] - calendar.ticks[0] + 1
    drawn = []
    is_percent = not lines or lines[0][1](found.overall).metric.percent
    main: Sequence[Line] = [(name_of(r), partial(_in_use, r.id)) for r in group_metrics(found)[:2]]
    for (label, row_of), look in zip(lines or main, style.SERIES, strict=False):
        values = np.full((3, size), np.nan)
        for period in found.timeline.periods:
            each = row_of(period).estimate
            values[:, calendar.ticks[period.slice.positions[0]] - first] = (
                each.value,
                each.low,
                each.high,
            )
        marker = "o" if size <= _MOST_DOTS else "."
        ax.plot(values[0], **look, marker=marker, markersize=3.5, linewidth=1.3, label=label)
        # In steps, so that a period between two empty ones has its band too.
        edges = np.add.outer(np.arange(size), [-0.5, 0.5]).ravel()
        ax.fill_between(edges, *values[1:].repeat(2, axis=1), color=look["color"], alpha=0.18, lw=0)
        drawn += values[np.isfinite(values)].tolist()
    across = ax.get_xaxis_transform()
    late = {tick for tick in calendar.ticks if calendar.name(tick) in found.timeline.late}
    for ticks, look in (
        (calendar.empty, {"facecolor": style.RULE}),
        (calendar.partial - late, _HATCHED),
        (late, _HATCHED | {"hatch": "..."}),
    ):
        ax.broken_barh(
            [(tick - first - 0.5, 1) for tick in ticks], (0, 1), transform=across, **look
        )
    low, high = min(drawn, default=0), max(drawn, default=1)
    room = 0.05 * (high - low) or 0.01
    compared = found.overall.compared
    label = name_of(lines[0][1](found.overall).ref) if lines else ""
    if compared:
        label = _("{title}, in points").format(title=difference_title())
    style.frame(ax, _("Each missing answer is an error") if found.of_all else "", label, grid="y")
    if compared:
        ax.axhline(0, color=style.INK, linewidth=1)
    tick_label = _in_points if compared else style.tick_label(is_percent)
    style.round_ticks(ax.yaxis, low - room, high + room, tick_label)
    most = style.room_for(len(calendar.name(first)) + 3)
    marks = range(0, size, -(-size // most))
    style.ticks(ax.xaxis, marks, (calendar.name(first + mark) for mark in marks))
    ax.tick_params(axis="x", length=3, color=style.MUTED)
    ax.set(xlim=(-0.5, size - 0.5), ylim=(low - room, high + room))
    style.legend(ax)


def _ratios(found: SampleData, ax: Axes) -> None:
    groups = fairness.set_against(found, found.overall.first)
    names, reach = fairness.shown_names(found, found.overall.first), 0.4
    for position, name in enumerate(names):
        ratios = [group.first.ratios[name] for group in groups]
        ends = [(each.value, each.estimate.low, each.estimate.high) for each in ratios]
        value, low, high = np.log2(np.clip(ends, 1 / _FARTHEST_RATIO, _FARTHEST_RATIO)).T
        rows = np.arange(len(groups)) + 0.2 * (position - (len(names) - 1) / 2)
        color = style.SERIES[position]["color"]
        ax.hlines(rows, low, high, color=color, linewidth=2.2, alpha=0.6)
        ax.plot(value, rows, "osD^"[position], color=color, ms=5, label=name_of(ratios[0].ref))
        reach = np.fmax.reduce([reach, *np.abs([*value, *low, *high])])
    offered = (0.5, 0.8, 1, 1.25, 2) if reach < 2.3 else (0.05, 0.2, 0.5, 1, 2, 5, 20)
    marks = tuple(mark for mark in offered if abs(np.log2(mark)) <= reach)
    assert found.reference
    against = _("Against {reference}").format(reference=printable(found.reference.level, 30))
    changes = any(groups[0].first.ratios[name].metric.depends_on_prevalence for name in names)
    title = labelled(
        _("Ratio") + f" ({without_capital(against)})", found.stated_prevalence if changes else None
    )
    if len(found.overall.performances) > 1:
        side = short_side_name(found.overall.first.classifier)
        title = _("{side}: {text}").format(side=side, text=title)
    if found.of_all:
        title += "\n" + _("Each missing answer is an error")
    style.frame(ax, title, grid="x")
    ax.axvline(0, color=style.INK, linewidth=1)
    style.ticks(ax.xaxis, np.log2(marks), map(plain, marks))
    style.ticks(ax.yaxis, range(len(groups)), (group_name(g.slice, 18) for g in groups), style.INK)
    ax.spines["left"].set_visible(False)
    ax.set(xlim=(-1.05 * reach, 1.05 * reach), ylim=(len(groups) - 0.5, -0.5))
    style.legend(ax)
