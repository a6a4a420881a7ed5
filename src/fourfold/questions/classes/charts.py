"""The charts of a report on classes."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.patches import Rectangle

from fourfold.core.confusion import Array
from fourfold.core.table import Figures
from fourfold.i18n import _
from fourfold.questions.classes import tables
from fourfold.questions.classes.analysis import ClassData
from fourfold.report.blocks import Chart
from fourfold.report.charts import style
from fourfold.report.charts.intervals import dots
from fourfold.report.charts.time_series import charts_in_use
from fourfold.report.names import about, both_sides, fitting, name_of
from fourfold.report.notation import count, value_of
from fourfold.report.sections.subgroups import is_by_period

# Classes in the matrix, and the characters that fit across it.
_MOST_DRAWN, _ACROSS = 20, 48
_LONGEST_NAME = 14


def class_gallery(found: ClassData) -> list[Chart]:
    if not found.overall.size.total:
        return []
    classes, charts = tables.shown_classes(found), [*charts_in_use(found)]
    if found.matrix is not None:
        caption = _(
            "Each row is a true class, split by what was predicted. Blue cells are right and "
            "orange ones wrong; the darker a cell, the larger its share of the row."
        )
        if len(found.matrix) > _MOST_DRAWN:
            caption += " " + _("Only the classes in the commonest confusions are drawn.")
        draw, is_news = partial(_matrix, found, found.matrix), not tables.matrix_table(found)
        title = _("Where the cases went")
        title = about(found.overall.first.classifier, title) if found.overall.compared else title
        charts.append(Chart("matrix", title, caption, draw, 4.4, is_news))
    if found.overall.compared:
        caption = _(
            "Right of the line, {candidate} is ahead. A difference is shown only where the "
            "whole bar is on one side of it."
        ).format(**both_sides())
        return [
            *charts,
            Chart("differences", _("Paired differences"), caption, partial(_means, found)),
        ]
    caption = _(
        "The dot is the estimate. The bar covers the values that the data leave "
        "plausible: the more cases, the shorter it is."
    )
    if not all(each.is_withheld for each in found.overall.first.metrics.values()):
        title = _("How sure each measure is")
        charts.append(Chart("measures", title, caption, partial(_means, found)))
    caption = _(
        "Each class's value with its interval. Small classes have long bars, so a dot that stands "
        "apart may be chance."
    )
    if len(classes) < len(found.overall.classes) and tables.has_figures(classes, "f1"):
        caption += " " + _("Only the classes with the lowest F1 are drawn.")
    names = [tables.class_name(each, _LONGEST_NAME) for each in classes]
    draw = partial(_pairs, found, classes, names, tables.of_a_class()[:2])
    if any(tables.has_figures(classes, name) for name in tables.of_a_class()[:2]):
        charts.append(Chart("classes", _("Class by class"), caption, draw, _height(names)))
    groups = tables.shown_groups(found)
    if tables.has_figures(groups, "accuracy") and not is_by_period(found):
        caption = _(
            "Each group's value with its interval. Small groups have long bars, so a dot that "
            "stands apart may be chance."
        )
        if len(groups) < len(found.groups):
            caption += " " + _("Only the weakest groups are drawn.")
        groups = [*groups, found.overall]
        names = [tables.name_of_group(each, _LONGEST_NAME) for each in groups]
        of_groups = partial(_pairs, found, groups, names, found.headline[:2])
        charts.append(Chart("groups", _("Group by group"), caption, of_groups, _height(names)))
    return charts


def _height(rows: Sequence[str]) -> float:
    return max(Chart.height, 1 + 0.3 * len(rows))


def _means(found: ClassData, ax: Axes) -> None:
    metrics = found.overall.leading
    shown = [metrics[name] for name in fitting(metrics) if metrics[name].metric.percent]
    refs = [each.ref for each in shown]
    dots(ax, found, [*map(name_of, refs)], {"": [each.estimate for each in shown]}, refs)
    for row, each in enumerate(shown):
        value = value_of(each.metric, each.estimate)
        ax.text(1.03, row, value, transform=ax.get_yaxis_transform(), **style.text(va="center"))


def _pairs(
    found: ClassData,
    parts: Sequence[Figures],
    names: Sequence[str],
    metrics: Sequence[str],
    ax: Axes,
) -> None:
    refs = [parts[0].first.metrics[name].ref for name in metrics]
    series = {name_of(ref): [part.first.metrics[ref.id].estimate for part in parts] for ref in refs}
    dots(ax, found, names, series, refs)
    style.legend(ax)


def _most_confused(matrix: Array) -> list[int]:
    errors = matrix * ~np.eye(len(matrix), dtype=bool)
    chosen: dict[int, None] = {}
    for cell in np.argsort(-errors, axis=None, kind="stable"):
        chosen |= dict.fromkeys(divmod(int(cell), len(matrix)))
        if len(chosen) >= min(_MOST_DRAWN, len(matrix)):
            break
    return list(chosen)[:_MOST_DRAWN]


def _matrix(found: ClassData, matrix: Array, ax: Axes) -> None:
    drawn = _most_confused(matrix) if len(matrix) > _MOST_DRAWN else list(range(len(matrix)))
    names = [tables.class_name(found.overall.classes[at], _LONGEST_NAME) for at in drawn]
    cells, sizes, size = matrix[np.ix_(drawn, drawn)], matrix.sum(axis=1)[drawn], len(drawn)
    longest = max(len(count(number)) for number in cells.ravel().tolist())
    font = min(9.5 * _ACROSS / size / (longest + 1), 10)
    for row, column in zip(*np.nonzero(cells), strict=True):
        # By its square root, so that a rare error still shows.
        strength = 0.1 + 0.9 * np.sqrt(cells[row, column] / sizes[row])
        color = to_rgba(style.BLUE if row == column else style.ORANGE, strength)
        ax.add_patch(Rectangle((column - 0.48, row - 0.48), 0.96, 0.96, color=color, lw=0))
        if font >= 5:
            ink = "white" if row == column and strength > 0.7 else style.INK
            look = style.text(ha="center", va="center", fontsize=font, color=ink)
            ax.text(column, row, count(cells[row, column].item()), **look)
    style.frame(ax, _("Prediction"), _("Truth"))
    ax.grid(False)
    for axis in (ax.xaxis, ax.yaxis):
        style.ticks(axis, range(size), names, style.INK)
        for tick in axis.get_major_ticks(size):
            tick.label1.set_fontsize(9 if size <= 12 else 7.5)
    if size > style.room_for(max(map(len, names)) + 2):
        for tick in ax.xaxis.get_major_ticks(size):
            tick.label1.set(rotation=60, ha="right", va="center", rotation_mode="anchor")
    ax.set(xlim=(-0.5, size - 0.5), ylim=(size - 0.5, -0.5))
