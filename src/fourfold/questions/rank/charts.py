"""Many classifiers on one chart."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from matplotlib.axes import Axes

from fourfold.core.row import EstimateRow
from fourfold.core.table import Figures, Performance
from fourfold.i18n import _
from fourfold.options import table as opt
from fourfold.questions.rank.analysis import RankData
from fourfold.questions.rank.report import MOST_SHOWN, standing_of
from fourfold.report.blocks import Chart
from fourfold.report.charts import style
from fourfold.report.charts.curves import draw_curve, marked
from fourfold.report.charts.time_series import charts_in_use
from fourfold.report.names import has_a_truth, name_of, shortened, side_name
from fourfold.report.notation import figure
from fourfold.report.population import labelled
from fourfold.stats.registry import METRICS

_LONGEST_NAME, _SHORT_NAME = 22, 10


def rank_charts(found: RankData) -> Iterator[Chart]:
    entries = found.overall.as_used.performances
    caption = _(
        "A filled dot is a classifier that could be the best. They are compared case by case, so "
        "one can be shown to be behind although the bars overlap."
    )
    height = max(2.2, 1 + 0.28 * len(entries[:MOST_SHOWN]))
    yield Chart("leaderboard", _("Leaderboard"), caption, partial(_intervals, found), height)
    lines = [
        (name, partial(_ranked_by, found, e))
        for name, e in zip(_names(found), entries, strict=False)
    ]
    yield from charts_in_use(found, lines)
    if not any(_has_curve(entry) for entry in entries[: len(style.SERIES)]):
        return
    cut = " " + _("Only the first {n} are drawn.").format(n=len(style.SERIES))
    cut *= len(entries) > len(style.SERIES)
    height = Chart.height + 0.15 * len(entries[: len(style.SERIES)])
    yield Chart(
        "roc",
        _("ROC curves"),
        _("Each line is a classifier, with its AUC. A dot is where it alerts today.") + cut,
        partial(_curves, found, "roc", "roc_auc", "false_positive_rate", "recall"),
        height,
    )
    yield Chart(
        "precision_recall",
        _("Precision against recall"),
        _("Each line is a classifier, with its average precision.") + cut,
        partial(_curves, found, "precision_recall", "average_precision", "recall", "precision"),
        height,
        in_report=has_a_truth(),
    )


def _has_curve(entry: Performance) -> bool:
    return "roc_auc" in entry.metrics and entry.metrics["roc_auc"].value >= 0


def _names(found: RankData) -> list[str]:
    names = [
        side_name(entry.classifier) for entry in found.overall.as_used.performances[:MOST_SHOWN]
    ]
    return [shortened(name, _LONGEST_NAME, names) for name in names]


def _intervals(found: RankData, ax: Axes) -> None:
    ref, entries = found.refs[0], found.overall.as_used.performances[:MOST_SHOWN]
    estimates = [entry.metrics[ref.id].estimate for entry in entries]
    for row, (entry, estimate) in enumerate(zip(entries, estimates, strict=True)):
        color = style.BLUE if standing_of(entry).could_be_best else style.MUTED
        ax.hlines(row, estimate.low, estimate.high, color=color, linewidth=2.2, alpha=0.6)
        face = color if standing_of(entry).could_be_best else "none"
        ax.plot(estimate.value, row, "o", color=color, markerfacecolor=face, markersize=6)
        value = figure(ref.metric, estimate.value)
        ax.text(1.03, row, value, transform=ax.get_yaxis_transform(), **style.text(va="center"))
    reach = np.array([(each.value, each.low, each.high) for each in estimates])
    reach = reach[np.isfinite(reach)] if np.isfinite(reach).any() else np.array([0, 1])
    room = 0.04 * np.ptp(reach) or 0.01
    left, right = reach.min() - room, reach.max() + room
    style.frame(ax, labelled(name_of(ref), found.prevalence), grid="x")
    style.round_ticks(ax.xaxis, left, right, style.tick_label(ref.metric.percent))
    style.ticks(ax.yaxis, range(len(entries)), _names(found), style.INK)
    ax.spines["left"].set_visible(False)
    ax.set(xlim=(left, right), ylim=(len(entries) - 0.5, -0.5))


def _curves(found: RankData, kind: str, summary: str, x: str, y: str, ax: Axes) -> None:
    prevalence = next(iter(found.settings[opt.PREVALENCE]), None)
    names = _names(found)
    if kind == "roc":
        ax.plot([0, 1], [0, 1], **style.REFERENCE)
    for rank, (entry, look) in enumerate(
        zip(found.overall.as_used.performances, style.SERIES, strict=False), 1
    ):
        label: str | None = f"{rank}. {names[rank - 1]}"
        if _has_curve(entry):
            area = figure(METRICS[summary], entry.metrics[summary].value)
            line = look | {"label": f"{label} {area}", "linewidth": 1.6, "zorder": 3 - rank / 10}
            draw_curve(ax, found.curves[entry.classifier.slot].curve(kind, prevalence), x, y, line)
            label = None
        if entry.classifier.has_answers:
            point = found.curves[entry.classifier.slot].metrics(prevalence, (x, y))
            style.operating_point(ax, point[x].value, point[y].value, look["color"], label)
    style.frame(
        ax, _(METRICS[x].name), labelled(_(METRICS[y].name), METRICS[y].applied(prevalence))
    )
    style.unit_square(ax)
    has_marks = marked(ax, (e.metrics for e in found.overall.as_used.performances), x, y)
    is_long = max(map(len, names[: len(style.SERIES)])) > _SHORT_NAME
    style.legend(ax, 1 if has_marks or is_long else 2)


def _ranked_by(found: RankData, side: Performance, period: Figures) -> EstimateRow:
    return period.only(side.classifier).in_use[found.refs[0].id]
