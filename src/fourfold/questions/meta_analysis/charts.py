"""Several studies: the forest plot, and the summary ROC plot."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.transforms import ScaledTranslation

from fourfold.core.confusion import Array
from fourfold.core.estimate import Estimate
from fourfold.core.metric import MetricRef
from fourfold.i18n import N_, _
from fourfold.questions.meta_analysis.analysis import MetaAnalysisData
from fourfold.questions.meta_analysis.report import MOST_LISTED, study_name
from fourfold.report.blocks import Chart, Interval, ValueAndInterval
from fourfold.report.charts import style
from fourfold.report.names import dimension_names, group_name, interval_title, name_of
from fourfold.report.notation import count, stated
from fourfold.stats.registry import METRICS

_LONGEST_NAME, _LONGEST_TITLE, _MOST_GROUPS = 24, 14, 6
# Where the second panel starts, the first being from 0 to 1.
_SECOND = 1.25
_CELLS = {"tp": N_("TP"), "fp": N_("FP"), "fn": N_("FN"), "tn": N_("TN")}
# In points: the forest plot's type, the width of a digit in it, and the gap between its columns.
_FONT, _DIGIT, _GAP = 8, 5.1, 9
# Wider counts would leave no room for the plot.
_MOST_DIGITS = 34
_TITLES, _OF_A_TITLE = -0.8, {"weight": "bold", "va": "bottom"}


def of_groups(found: MetaAnalysisData) -> Iterator[Chart]:
    """Each group's charts. The kinds of all but the first end with its number."""
    for number, part in enumerate(found.parts[:_MOST_GROUPS], 1):
        for chart in of_studies(part):
            title = _("{side}: {text}").format(
                side=group_name(part.overall.slice), text=chart.title
            )
            kind, draw = chart.kind + f"_{number}" * (number > 1), partial(_naming, part, chart)
            yield replace(chart, kind=kind, title=title, draw=draw)


def _naming(part: MetaAnalysisData, chart: Chart, ax: Axes) -> None:
    """A chart that is saved by itself has no title to say which group it is of."""
    chart.draw(ax)
    where, label = part.overall.slice, ax.xaxis.label
    group = _("{side}: {text}").format(side=dimension_names(where), text=group_name(where))
    label.set_text(f"{label.get_text()}\n{group}")


def of_studies(found: MetaAnalysisData) -> Iterator[Chart]:
    caption = _(
        "Each study's value and interval; the more cases, the larger the square. The diamond is "
        "the summary estimate, and the last bar is the prediction interval for a new study."
    )
    if len(found.groups) > MOST_LISTED:
        caption += " " + _("The studies are too many to name, and are in their given order.")
    height = 1.35 + 0.16 * min(len(found.groups), MOST_LISTED)
    yield Chart("forest", _("Forest plot"), caption, partial(_forest, found), height, is_wide=True)
    if found.overall.size.has_both_classes:
        caption = _(
            "Each circle is a study with both classes, larger with more cases. The confidence "
            "region is for the summary point, and the prediction region for a new study. The "
            "summary curve is drawn over the range of the studies, if they can show one."
        )
        yield Chart("roc", _("Summary ROC plot"), caption, partial(_summary_roc, found), 5.0)


def _columns(estimates: Sequence[Estimate]) -> Array:
    return np.array([(each.value, each.low, each.high) for each in estimates]).T


def _areas(sizes: Sequence[int], largest: float) -> Array:
    return np.interp(sizes, (0, max(sizes) or 1), (0.12 * largest, largest))


def _forest(found: MetaAnalysisData, ax: Axes) -> None:
    studies, named = found.groups, len(found.groups) <= MOST_LISTED
    scale = min(MOST_LISTED / len(studies), 1)
    rows = scale * np.arange(len(studies))
    summary_row, new_row = rows[-1] + 1.5, rows[-1] + 2.5
    panels = zip((0, _SECOND), found.between.by_metric.items(), strict=True)
    for left, (name, variation) in panels:
        value, low, high = left + _columns([study.leading[name].estimate for study in studies])
        sizes = [s.size.positives if name == "recall" else s.size.negatives for s in studies]
        ax.hlines(rows, low, high, color=style.BLUE, linewidth=0.2 + scale, alpha=0.6)
        ax.scatter(value, rows, _areas(sizes, 40 * scale), style.BLUE, marker="s", linewidths=0)
        summary = found.overall.leading[name]
        value, low, high = left + _columns([summary.estimate, variation.new_study])
        ax.axvline(value[0], **style.REFERENCE)
        ax.plot(value[0], summary_row, "|", color=style.INK)
        corners = summary_row + np.array([0, 0.35, 0, -0.35])
        ax.fill([low[0], value[0], high[0], value[0]], corners, color=style.INK, linewidth=0.5)
        ax.hlines(new_row, low[1], high[1], color=style.ORANGE, linewidth=4)
        ax.text(left + 0.5, _TITLES, _title(summary.ref), **_type(ha="center", **_OF_A_TITLE))
    style.frame(
        ax, _("Value and {interval}, in %").format(interval=interval_title(found)), grid="x"
    )
    marks = (0, 0.5, 1)
    places = [left + mark for left in (0, _SECOND) for mark in marks]
    style.ticks(ax.xaxis, places, (count(round(100 * mark)) for mark in 2 * marks))
    names = [study_name(study, _LONGEST_NAME) for study in studies] if named else []
    lines = [_TITLES, *rows[: len(names)], summary_row, new_row]
    width = _beside(ax, lines, list(_table(found, named)))
    style.ticks(ax.yaxis, lines[1:], [*names, _("Summary estimate"), _("Prediction interval")])
    ax.tick_params(axis="y", pad=width + _GAP, labelcolor=style.INK)
    ax.tick_params(labelsize=_FONT)
    ax.xaxis.label.set_fontsize(_FONT)
    ax.axhline(rows[-1] + 0.75, color=style.PALE, linewidth=1)
    ax.spines["left"].set_visible(False)
    ax.set(xlim=(-0.05, _SECOND + 1.05), ylim=(new_row + 0.7, -0.6))


def _type(**changes: object) -> dict[str, Any]:
    return style.text(fontsize=_FONT, va="center_baseline") | changes


def _title(ref: MetricRef) -> str:
    return style.in_two_lines(name_of(ref), _LONGEST_TITLE)


def _table(found: MetaAnalysisData, named: bool) -> Iterator[list[str]]:
    """The forest plot's columns: a title, each study, the summary and a new study."""
    studies = found.groups if named else ()
    counts = [asdict(each) if (each := study.first.counts) else {} for study in studies]
    cells = [
        [_(title), *(count(own[cell]) if own else "" for own in counts), "", ""]
        for cell, title in _CELLS.items()
    ]
    if named and sum(max(map(len, column)) for column in cells) <= _MOST_DIGITS:
        yield from cells
    for name, variation in found.between.by_metric.items():
        rows = [each.leading[name] for each in (*studies, found.overall)]
        values = (str(ValueAndInterval(row.metric, row.estimate)) for row in rows)
        yield [_title(rows[-1].ref), *values, str(Interval(METRICS[name], variation.new_study))]


def _beside(ax: Axes, lines: Sequence[float], columns: Sequence[Sequence[str]]) -> float:
    """The width in points of these columns, which are written to the left of the plot."""
    width = float(_GAP)
    for column in reversed(columns):
        shift = ScaledTranslation(-width / 72, 0, ax.figure.dpi_scale_trans)
        look = _type(ha="right", transform=ax.get_yaxis_transform() + shift, in_layout=False)
        for at, (line, text) in enumerate(zip(lines, column, strict=True)):
            ax.text(0, line, text, **(look if at else look | _OF_A_TITLE))
        # Spaces and marks are narrower than digits, and a bold title is wider.
        widths = (
            len(text) - 0.4 * sum(c.isspace() or c in ".,()" for c in text) for text in column[1:]
        )
        width += _DIGIT * max(1.1 * max(map(len, column[0].split("\n"))), *widths) + _GAP
    return width - _GAP


def _summary_roc(found: MetaAnalysisData, ax: Axes) -> None:
    studies = [study for study in found.groups if study.size.has_both_classes]
    if studies:
        ax.scatter(
            [1 - study.leading["specificity"].value for study in studies],
            [study.leading["recall"].value for study in studies],
            _areas([study.size.total for study in studies], 150 / max(len(studies) / 40, 1) ** 0.5),
            style.BLUE,
            alpha=0.45,
            linewidths=0,
            label=_("Study"),
            clip_on=False,
        )
    x, y = (found.overall.leading[name].estimate for name in ("false_positive_rate", "recall"))
    ax.plot(x.value, y.value, "D", color=style.INK, ms=5, label=_("Summary point"), zorder=5)
    # Limits that are withheld, or that the method cannot give, are not drawn either.
    if not math.isnan(x.low + y.low):
        lines, level = found.summary_roc(), stated(found.level)
        confidence = _("{level} confidence region").format(level=level)
        prediction = _("{level} prediction region").format(level=level)
        for (recall, specificity), label, look in (
            (lines.curve, _("Summary curve"), {"color": style.INK}),
            (lines.confidence_region, confidence, style.SERIES[2]),
            (lines.prediction_region, prediction, style.SERIES[1]),
        ):
            if len(recall):
                ax.plot(1 - specificity, recall, linewidth=1.5, label=label, **look)
    ax.plot([0, 1], [0, 1], **style.REFERENCE)
    style.frame(ax, _(METRICS["false_positive_rate"].name), _(METRICS["recall"].name))
    style.unit_square(ax)
    ax.set_box_aspect(1)
    style.legend(ax, 2, handlelength=1.6)
