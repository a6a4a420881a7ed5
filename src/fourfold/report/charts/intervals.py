"""Estimates as dots, with their intervals as bars."""

import math
from collections.abc import Sequence
from dataclasses import replace

from matplotlib.axes import Axes

from fourfold.core.estimate import Estimate
from fourfold.core.metric import MetricRef
from fourfold.core.results import SampleData
from fourfold.i18n import _
from fourfold.report.charts import style
from fourfold.report.names import (
    difference_title,
    fitting,
    group_name,
    interval_title,
    leading,
    name_of,
)
from fourfold.report.notation import plain, value_of
from fourfold.report.population import labelled
from fourfold.report.sections.labelling import instead_of_the_unknown
from fourfold.report.sections.subgroups import group_metrics, shown_groups

_LONGEST_NAME, _SHORTEST_NAME = 20, 9


def measures(found: SampleData, ax: Axes) -> None:
    """The main measures; in a comparison, their differences."""
    present = found.overall.in_use
    names = fitting((*leading(), *instead_of_the_unknown(present), "roc_auc", "average_precision"))
    # The likelihood ratios are on another scale.
    shown = [present[n] for n in names if n in present and present[n].metric.bounds[1] == 1]
    refs = [each.ref for each in shown]
    dots(ax, found, [*map(name_of, refs)], {"": [each.estimate for each in shown]}, refs)
    for row, each in enumerate(shown):
        # A difference is in the unit of the axis, whatever the metric's usual one.
        metric = replace(each.metric, percent=True) if each.against else each.metric
        value = value_of(metric, each.estimate)
        ax.text(1.03, row, value, transform=ax.get_yaxis_transform(), **style.text(va="center"))


def groups(found: SampleData, ax: Axes) -> None:
    shown, refs = shown_groups(found), group_metrics(found)[:2]
    refs = [ref for ref in refs if ref.metric.bounds[1] == 1] or refs  # a ratio has another scale
    longest = max(_LONGEST_NAME // len(shown[0].slice.dimensions), _SHORTEST_NAME)
    labels = [style.in_two_lines(group_name(group.slice, 2 * longest)) for group in shown]
    series = {
        name_of(ref): [row.in_use[ref.id].estimate for row in (*shown, found.overall)]
        for ref in refs
    }
    dots(ax, found, [*labels, _("All")], series, refs)
    ax.axhline(len(labels) - 0.5, color=style.PALE, linewidth=1)
    style.legend(ax)


def dots(
    ax: Axes,
    found: SampleData,
    labels: Sequence[str],
    series: dict[str, list[Estimate]],
    refs: Sequence[MetricRef],
) -> None:
    compared = found.overall.compared
    reach = ([0.0] if compared else [0.0, 1.0]) + dots_and_bars(ax, labels, series)
    left, right = min(reach), max(reach)
    room = 0.04 * (right - left) or 0.01
    changed = any(ref.metric.depends_on_prevalence for ref in refs)
    prevalence = found.stated_prevalence if changed else None
    if compared:
        title = _("{difference} (points)").format(difference=difference_title())
        style.frame(ax, labelled(title, prevalence), grid="x")
        ax.axvline(0, color=style.INK, linewidth=1)
        style.round_ticks(ax.xaxis, left - room, right + room, _points)
    else:
        title = _("Value and {interval}").format(interval=interval_title(found))
        style.frame(ax, labelled(title, prevalence), grid="x")
        style.round_ticks(ax.xaxis, left, 1, style.tick_label(percent=True))
    ax.set(xlim=(left - room, right + room))


def dots_and_bars(
    ax: Axes, labels: Sequence[str], series: dict[str, list[Estimate]]
) -> list[float]:
    """A row for each label. Gives every number that was drawn."""
    reach: list[float] = []
    for position, (name, estimates) in enumerate(series.items()):
        shift, color = 0.32 * (position - (len(series) - 1) / 2), style.SERIES[position]["color"]
        rows = [row + shift for row in range(len(labels))]
        value, low, high = (
            [getattr(e, key) for e in estimates] for key in ("value", "low", "high")
        )
        ax.hlines(rows, low, high, color=color, linewidth=2.2, alpha=0.6, capstyle="round")
        ax.plot(value, rows, "os"[position], color=color, markersize=5.5, label=name or None)
        reach += [x for x in (*value, *low, *high) if math.isfinite(x)]
    style.ticks(ax.yaxis, range(len(labels)), labels, style.INK)
    ax.spines["left"].set_visible(False)
    ax.set(ylim=(len(labels) - 0.5, -0.5))
    return reach


def _points(share: float) -> str:
    return "+" * (share > 0) + plain(100 * share)
