"""Estimates as dots, with their intervals as bars."""

import math
from collections.abc import Sequence
from dataclasses import replace

from matplotlib.axes import Axes

from fourfold.i18n import _
from fourfold.report.blocks import Document
from fourfold.report.charts import style
from fourfold.report.material import Material
from fourfold.report.notation import number, plain, value_of
from fourfold.report.population import estimates_of, labelled, stated_prevalence
from fourfold.report.sections.subgroups import group_metrics, group_name, shown_groups
from fourfold.report.sections.tables import interval_title, name_of
from fourfold.stats.registry import MAIN, METRICS

_LONGEST_NAME, _SHORTEST_NAME = 20, 9


def measure_names(material: Material) -> list[str]:
    present = estimates_of(material.document)
    return [name for name in (*MAIN, "roc_auc", "average_precision") if name in present]


def measures(ax: Axes, material: Material) -> None:
    """The main measures; in a comparison, their differences."""
    document, names = material.document, measure_names(material)
    labels = [name_of(METRICS[name], document) for name in names]
    estimates = [estimates_of(document)[name] for name in names]
    _dots(ax, material, labels, {"": estimates}, names)
    for row, (name, estimate) in enumerate(zip(names, estimates, strict=True)):
        # A difference is in the unit of the axis, whatever the metric's usual one.
        metric = replace(METRICS[name], percent=True) if material.compared else METRICS[name]
        value = value_of(metric, estimate)
        ax.text(1.03, row, value, transform=ax.get_yaxis_transform(), **style.text(va="center"))


def groups(ax: Axes, material: Material) -> None:
    document = material.document
    shown, names = shown_groups(document), group_metrics(document)[:2]
    longest = max(_LONGEST_NAME // len(shown[0]["key"]), _SHORTEST_NAME)
    labels = [group_name(group["key"], longest) for group in shown]
    series = {
        name_of(METRICS[name], document): [estimates_of(row)[name] for row in (*shown, document)]
        for name in names
    }
    _dots(ax, material, [*labels, _("All")], series, names)
    ax.axhline(len(labels) - 0.5, color=style.PALE, linewidth=1)
    style.legend(ax)


def _dots(
    ax: Axes,
    material: Material,
    labels: Sequence[str],
    series: dict[str, list[Document]],
    metrics: Sequence[str],
) -> None:
    reach = [0.0] if material.compared else [0.0, 1.0]
    for position, (name, estimates) in enumerate(series.items()):
        shift, color = 0.32 * (position - (len(series) - 1) / 2), style.SERIES[position]["color"]
        rows = [row + shift for row in range(len(labels))]
        value, low, high = ([number(e[key]) for e in estimates] for key in ("value", "low", "high"))
        ax.hlines(rows, low, high, color=color, linewidth=2.2, alpha=0.6, capstyle="round")
        ax.plot(value, rows, "os"[position], color=color, markersize=5.5, label=name or None)
        reach += [x for x in (*value, *low, *high) if math.isfinite(x)]
    left, right = min(reach), max(reach)
    room = 0.04 * (right - left) or 0.01
    changed = any(METRICS[name].depends_on_prevalence for name in metrics)
    prevalence = stated_prevalence(material.document) if changed else None
    if material.compared:
        style.frame(ax, labelled(_("Candidate minus baseline (points)"), prevalence), grid="x")
        ax.axvline(0, color=style.INK, linewidth=1)
        style.round_ticks(ax.xaxis, left - room, right + room, _points)
    else:
        title = _("Value and {interval}").format(interval=interval_title(material.document))
        style.frame(ax, labelled(title, prevalence), grid="x")
        style.round_ticks(ax.xaxis, 0, 1, style.tick_label(percent=True))
    style.ticks(ax.yaxis, range(len(labels)), labels, style.INK)
    ax.spines["left"].set_visible(False)
    ax.set(xlim=(left - room, right + room), ylim=(len(labels) - 0.5, -0.5))


def _points(share: float) -> str:
    return "+" * (share > 0) + plain(100 * share)
