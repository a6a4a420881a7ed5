"""The look that all charts share. Everything is set on the Axes, never in Matplotlib's settings."""

from collections.abc import Callable, Iterable
from itertools import pairwise
from textwrap import fill
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis, YAxis
from matplotlib.ticker import Formatter, MaxNLocator

from fourfold.core.confusion import Array
from fourfold.report.notation import plain, stated

# Okabe and Ito's blue and orange; the four cells also differ in lightness, for grey print.
BLUE, ORANGE, PLUM, PALE = "#0072b2", "#e69f00", "#7a1f4d", "#d3d9df"
INK, MUTED, RULE = "#1c2733", "#4b5764", "#e6eaee"
CELL_COLORS = {"tp": BLUE, "fp": ORANGE, "fn": PLUM, "tn": PALE}
SERIES: tuple[dict[str, Any], ...] = (
    {"color": BLUE, "linestyle": "-"},
    {"color": ORANGE, "linestyle": (0, (4, 1.5))},
    {"color": PLUM, "linestyle": (0, (1, 1.2))},
    {"color": "#009e73", "linestyle": (0, (5, 1.2, 1, 1.2))},
    {"color": "#d55e00", "linestyle": (0, (2, 2))},
    {"color": INK, "linestyle": (0, (3, 1, 1, 1, 1, 1))},
)
_CHARACTERS_ACROSS, TICK_PAD = 46, 5
GRID: dict[str, Any] = {"color": RULE, "linewidth": 0.8}
REFERENCE: dict[str, Any] = {"color": MUTED, "linewidth": 0.9, "linestyle": (0, (3, 3))}


def text(**changes: Any) -> dict[str, Any]:
    """Users' text must never be read as mathematics or TeX."""
    return {"parse_math": False, "usetex": False, "fontsize": 9.5, "color": INK} | changes


def wrapped(label: str, longest: int = _CHARACTERS_ACROSS) -> str:
    return "\n".join(fill(line, longest) for line in label.split("\n"))


def in_two_lines(name: str, longest: int = 20) -> str:
    """Broken at a space near its middle, if it has one."""
    if len(name) <= longest:
        return name
    middle = len(name) // 2
    spaces = [at + 1 for at, letter in enumerate(name) if letter in " _-" and abs(at - middle) < 5]
    cut = min(spaces, key=lambda at: abs(at - middle), default=middle)
    return f"{name[:cut].rstrip()}\n{name[cut:]}"


def frame(ax: Axes, x_label: str, y_label: str = "", grid: Any = "both") -> None:
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set_color(PALE)
    ax.tick_params(length=0, pad=TICK_PAD)
    ax.grid(True, axis=grid, **GRID)
    ax.set_axisbelow(True)
    ax.set_xlabel(wrapped(x_label), **text())
    ax.set_ylabel(wrapped(y_label, 38), **text())


def ticks(
    axis: Axis, positions: Iterable[float], labels: Iterable[str], color: str = MUTED
) -> None:
    """Not through `set_ticklabels`, which changes the warning filters of every thread."""
    places, look = list(positions), text(color=color, fontsize=9)
    axis.set_ticks(places)
    axis.set_major_formatter(Labels(dict(zip(places, labels, strict=True)), look))
    for tick in axis.get_major_ticks(len(places)):
        tick.label1.update(look)


class Labels(Formatter):
    def __init__(self, texts: dict[float, str], look: dict[str, Any]) -> None:
        self.texts, self.look = texts, look

    def __call__(self, x: float, pos: int | None = None) -> str:
        return self.texts.get(x, "")


def round_ticks(axis: Axis, low: float, high: float, label: Callable[[float], str]) -> None:
    """Fixed labels, since a formatter would run later, outside the report's language."""
    margin = (high - low) * 1e-9
    for bins in (5, 3, 2):
        found = MaxNLocator(bins, steps=[1, 2, 2.5, 5, 10]).tick_values(low, high)
        rounded = [0.0 if abs(x) < margin else float(f"{x:.10g}") for x in found]
        inside = [x for x in rounded if low - margin <= x <= high + margin]
        longest = max((len(label(x)) for x in inside), default=1)
        if isinstance(axis, YAxis) or len(inside) <= room_for(longest):
            break
    ticks(axis, inside, map(label, inside))


def room_for(characters: int) -> int:
    """How many labels of that length fit side by side under a chart."""
    return max(_CHARACTERS_ACROSS // (characters + 1), 1)


def tick_label(percent: bool) -> Callable[[float], str]:
    return stated if percent else plain


def unit_square(ax: Axes) -> None:
    for axis in (ax.xaxis, ax.yaxis):
        round_ticks(axis, 0, 1, stated)
    ax.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))


def legend(ax: Axes, columns: int = 2, **placement: Any) -> None:
    """Above the plot, where it can hide nothing."""
    placement = {"loc": "lower left", "bbox_to_anchor": (0, 1.0)} | placement
    if ax.get_legend_handles_labels()[0] or "handles" in placement:
        box = ax.legend(
            **placement,
            ncols=columns,
            frameon=False,
            fontsize=9,
            borderaxespad=0.2,
            borderpad=0.2,
            columnspacing=1.2,
            handletextpad=0.5,
        )
        for entry in box.get_texts():
            entry.set(**text(fontsize=9))


def operating_point(ax: Axes, x: float, y: float, color: str, label: str | None) -> None:
    ax.plot(
        x,
        y,
        "o",
        color=color,
        markersize=8,
        markeredgecolor=INK,
        label=label,
        zorder=5,
        clip_on=False,
    )


_COLUMNS = 500


def thinned(x: Array, y: Array) -> tuple[Array, Array]:
    """The first, last, lowest and highest point in each narrow column. `x` must be monotone."""
    finite = np.isfinite(x) & np.isfinite(y)
    if not finite.all():
        x, y = x[finite], y[finite]
    if len(x) <= _COLUMNS:
        return x, y
    rising = x if x[0] <= x[-1] else -x
    shares = np.linspace(0, 1, _COLUMNS, endpoint=False)
    borders = rising[0] * (1 - shares) + rising[-1] * shares
    edges = np.unique([0, *np.searchsorted(rising, borders), len(x)])
    kept = []
    for start, end in pairwise(edges.tolist()):
        column = y[start:end]
        kept += [start, end - 1, start + column.argmin(), start + column.argmax()]
    rows = np.unique(kept)
    return x[rows], y[rows]
