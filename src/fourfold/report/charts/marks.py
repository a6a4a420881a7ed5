"""The metrics with a parameter, marked on the curve that they are read from."""

from collections.abc import Iterable

from matplotlib.axes import Axes

from fourfold.model.figures import ByMetric
from fourfold.model.finding import Finding
from fourfold.model.kinds.operating_point import OperatingPoint
from fourfold.report.charts import style
from fourfold.report.names import name_of

_SHAPES = "Ds^vP<>X"


def marked(ax: Axes, sides: Iterable[ByMetric], x: str, y: str) -> bool:
    """Whether any was drawn. Their names are long, so the legend then needs a single column."""
    before = len(ax.get_legend_handles_labels()[1])
    for metrics, look in zip(sides, style.SERIES, strict=False):
        _mark(ax, metrics.values(), x, y, look["color"])
    return len(ax.get_legend_handles_labels()[1]) > before


def _mark(ax: Axes, findings: Iterable[Finding], x: str, y: str, color: str) -> None:
    """A shape for each metric, with its interval. The legend names it once for all the curves."""
    on_curve = (
        each
        for each in findings
        if each.metric.at is not None and each.metric.depends_on_prevalence == (y == "precision")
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
