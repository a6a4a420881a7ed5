"""Several studies: a forest plot, and each one as a point in ROC space."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from fourfold.core.confusion import Array
from fourfold.core.estimate import Estimate
from fourfold.i18n import _
from fourfold.questions.meta_analysis.analysis import MetaAnalysisData
from fourfold.questions.meta_analysis.report import study_name
from fourfold.report.blocks import Chart
from fourfold.report.charts import style
from fourfold.report.names import dimension_names, group_name, interval_title, name_of
from fourfold.report.notation import stated
from fourfold.stats.registry import METRICS

_MOST_NAMED, _LONGEST_NAME, _MOST_GROUPS = 40, 18, 6
# Where the second panel starts, the first being from 0 to 1.
_SECOND = 1.3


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
        "the typical study, and the last bar is the range to expect in a new one."
    )
    if len(found.groups) > _MOST_NAMED:
        caption += " " + _("The studies are too many to name, and are in order of recall.")
    height = max(Chart.height, 1.4 + 0.2 * min(len(found.groups), _MOST_NAMED))
    yield Chart("forest", _("Forest plot"), caption, partial(_forest, found), height)
    if found.overall.size.has_both_classes:
        caption = _(
            "Each circle is a study with both classes, larger with more cases. Studies that rise "
            "to the right may differ in their threshold. The cross is the typical study's "
            "intervals; the box joins the two ranges to expect in a new one."
        )
        yield Chart("roc", _("The studies in ROC space"), caption, partial(_roc_space, found))


def _columns(estimates: Sequence[Estimate]) -> Array:
    return np.array([(each.value, each.low, each.high) for each in estimates]).T


def _areas(sizes: Sequence[int], largest: float) -> Array:
    return np.interp(sizes, (0, max(sizes) or 1), (0.12 * largest, largest))


def _forest(found: MetaAnalysisData, ax: Axes) -> None:
    studies, named = list(found.groups), len(found.groups) <= _MOST_NAMED
    if not named:
        studies.sort(key=lambda study: np.nan_to_num(study.leading["recall"].value, nan=2))
    scale = min(_MOST_NAMED / len(studies), 1)
    rows = scale * np.arange(len(studies))
    typical_row, new_row = rows[-1] + 1.5, rows[-1] + 2.5
    panels = zip((0, _SECOND), found.between.by_metric.items(), strict=True)
    for left, (name, variation) in panels:
        value, low, high = left + _columns([study.leading[name].estimate for study in studies])
        sizes = [s.size.positives if name == "recall" else s.size.negatives for s in studies]
        ax.hlines(rows, low, high, color=style.BLUE, linewidth=0.3 + scale, alpha=0.6)
        ax.scatter(value, rows, _areas(sizes, 45 * scale), style.BLUE, marker="s", linewidths=0)
        typical = found.overall.leading[name]
        value, low, high = left + _columns([typical.estimate, variation.new_study])
        ax.axvline(value[0], **style.REFERENCE)
        ax.plot(value[0], typical_row, "|", color=style.INK)
        corners = typical_row + np.array([0, 0.35, 0, -0.35])
        ax.fill([low[0], value[0], high[0], value[0]], corners, color=style.INK, linewidth=0.5)
        ax.hlines(new_row, low[1], high[1], color=style.ORANGE, linewidth=4)
        above = style.text(ha="center", va="bottom", transform=ax.get_xaxis_transform())
        ax.text(left + 0.5, 1.01, name_of(typical.ref), **above)
    style.frame(ax, _("Value and {interval}").format(interval=interval_title(found)), grid="x")
    marks = (0, 0.5, 1)
    places = [left + mark for left in (0, _SECOND) for mark in marks]
    style.ticks(ax.xaxis, places, map(stated, 2 * marks))
    names = [study_name(study, _LONGEST_NAME) for study in studies] if named else []
    style.ticks(
        ax.yaxis,
        [*rows[: len(names)], typical_row, new_row],
        [*names, _("Typical study"), _("In a new study")],
        style.INK,
    )
    ax.axhline(rows[-1] + 0.75, color=style.PALE, linewidth=1)
    ax.spines["left"].set_visible(False)
    ax.set(xlim=(-0.05, _SECOND + 1.05), ylim=(new_row + 0.7, -0.7))


def _roc_space(found: MetaAnalysisData, ax: Axes) -> None:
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
    ax.hlines(y.value, x.low, x.high, color=style.INK, linewidth=1.2)
    ax.vlines(x.value, y.low, y.high, color=style.INK, linewidth=1.2)
    ax.plot(x.value, y.value, "D", color=style.INK, markersize=5, label=_("Typical study"))
    across, up = found.between.specificity.new_study, found.between.recall.new_study
    if not math.isnan(across.low + up.low):
        box = Rectangle((1 - across.high, up.low), across.high - across.low, up.high - up.low)
        box.set(fill=False, color=style.ORANGE, linewidth=1.4, label=_("In a new study"))
        ax.add_patch(box)
    ax.plot([0, 1], [0, 1], **style.REFERENCE)
    style.frame(ax, _(METRICS["false_positive_rate"].name), _(METRICS["recall"].name))
    style.unit_square(ax)
    style.legend(ax, 3, handlelength=1)
