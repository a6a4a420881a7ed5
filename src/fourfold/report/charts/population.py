"""The four cells in a population: the matrix, icons, predictive values and Fagan's nomogram."""

import math
from functools import partial
from textwrap import fill

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.patches import Patch, PathPatch, Rectangle
from matplotlib.path import Path

from fourfold.core.confusion import Counts, Table, Values
from fourfold.core.results import SampleData
from fourfold.core.table import Performance
from fourfold.i18n import _
from fourfold.report.charts import style
from fourfold.report.charts.style import CELL_COLORS, MUTED, legend, text, wrapped
from fourfold.report.names import (
    answer_titles,
    cell_names,
    class_titles,
    have_long_names,
    name_of,
    short_side_name,
)
from fourfold.report.notation import count, percent, plain, stated
from fourfold.report.population import drawn_at, labelled, out_of, prevalence_shown
from fourfold.report.sections.clinical import after_the_test

_ACROSS, _DOWN = 40, 25


def matrix(found: SampleData, ax: Axes) -> None:
    table = found.overall.first.table
    names = cell_names(Counts(**table._asdict()))
    centred = partial(text, ha="center", va="center")
    for position, (cell, number) in enumerate(table._asdict().items()):
        x, y = position % 2, position // 2
        total = table.negatives if x else table.positives
        of = _("{share} of negatives") if x else _("{share} of positives")
        color = CELL_COLORS[cell]
        ax.add_patch(
            Rectangle(
                (x + 0.015, y + 0.02),
                0.97,
                0.96,
                color=to_rgba(color, 0.4 if cell == "tn" else 0.16),
                lw=0,
            )
        )
        ax.add_patch(
            Rectangle((x + 0.015, y + 0.93), 0.97 * number / (total or 1), 0.05, color=color, lw=0)
        )
        size = 17 if len(count(number)) < 12 else 9.5
        ax.text(x + 0.5, y + 0.25, count(number), **centred(fontsize=size, weight="bold"))
        notes = [
            *names[cell].split("\n"),
            *([of.format(share=percent(number / total))] if total else []),
        ]
        for line, note in enumerate(notes):
            muted = {"color": MUTED, "fontsize": 8.5} if line else {}
            ax.text(x + 0.5, y + 0.48 + 0.16 * line, note, **centred(**muted))
    for x, title in enumerate(class_titles()):
        ax.text(x + 0.5, -0.03, fill(title, 26), **centred(va="bottom"))
    for y, title in enumerate(answer_titles(found.overall.first.classifier.slot)):
        ax.text(
            -0.01,
            y + 0.5,
            fill(title, 22),
            rotation=90,
            rotation_mode="anchor",
            **centred(fontsize=8.5, va="bottom"),
        )
    bottom = 2.0
    if found.stated_prevalence:
        note = _("In the sample, not at the stated prevalence")
        ax.text(1, (bottom := 2.16) - 0.07, note, **centred(color=MUTED, fontsize=8.5))
    ax.set(xlim=(-0.14, 2), ylim=(bottom, -0.18))
    ax.set_axis_off()


def icons(found: SampleData, side: Performance, ax: Axes) -> None:
    shares = Table.of(*side.table).at_prevalence(drawn_at(found))
    numbers = vars(out_of(shares, _ACROSS * _DOWN))
    # In this order, the positives are together, and so are the alerts.
    wording = {
        "fn": _("missed: {n}"),
        "tp": _("found: {n}"),
        "fp": _("false alarms: {n}"),
        "tn": _("rightly cleared: {n}"),
    }
    corners = 0.78 * np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
    first, slivers, handles = 0, 0, []
    for cell, label in wording.items():
        places = np.arange(first, first := first + numbers[cell])
        if len(places):
            squares = corners + np.stack(np.divmod(places, _DOWN), axis=1)[:, None]
            outline = Path.make_compound_path_from_polys(squares)
            ax.add_artist(PathPatch(outline, color=CELL_COLORS[cell], lw=0))
        expected = getattr(shares, cell) / shares.total * _ACROSS * _DOWN
        shown = (
            count(numbers[cell])
            if numbers[cell] or not expected
            else plain(float(f"{expected:.2g}"))
        )
        if expected and not numbers[cell]:
            # Part of a square, so that a rare cell is not taken for an empty one.
            x, y = divmod(min(first, _ACROSS * _DOWN - 1), _DOWN)
            sliver = Rectangle((x, y + 0.26 * slivers), 0.78, 0.26, zorder=3)
            slivers += 1
            ax.add_artist(sliver).set(color=CELL_COLORS[cell], lw=0)
        handles.append(Patch(color=CELL_COLORS[cell], label=label.format(n=shown)))
    ax.set(xlim=(0, _ACROSS), ylim=(_DOWN, 0), aspect="equal")
    ax.set_axis_off()
    legend(ax, handles=handles, handlelength=0.8)
    where = labelled(_("1,000 cases"), drawn_at(found), ", ")
    ax.text(
        _ACROSS / 2, _DOWN + 0.6, wrapped(where, 56), **text(ha="center", va="top", color=MUTED)
    )


_NAMES = ("precision", "npv")


def _log_odds(share: Values) -> Values:
    return np.log10(share / (1 - share))


def predictive_values(found: SampleData, ax: Axes) -> None:
    here, compared = _log_odds(prevalence_shown(found)), found.overall.compared
    left, right = min(-3, np.floor(here - 0.2)), max(1, np.ceil(here + 0.2))
    grid = np.linspace(left, right, 61)
    for position, side in enumerate(found.overall.performances):
        if not side.has_a_table:
            continue
        metrics_at = found.curves[side.classifier.slot].metrics
        figures = [metrics_at(1 / (1 + 10**-x), _NAMES) for x in grid]
        at_here = metrics_at(prevalence_shown(found), _NAMES)
        for name, look in zip(_NAMES, style.SERIES, strict=False):
            label = name_of(at_here[name].ref)
            if compared:
                look = look | {"color": style.SERIES[position]["color"]}
                label = f"{label}, {short_side_name(side.classifier)}"
            value, low, high = (
                [getattr(each[name].estimate, key) for each in figures]
                for key in ("value", "low", "high")
            )
            ax.fill_between(grid, low, high, color=look["color"], alpha=0.2, linewidth=0)
            ax.plot(grid, value, **look, linewidth=1.8, label=label)
            style.operating_point(ax, here, at_here[name].value, look["color"], None)
    ax.axvline(here, **style.REFERENCE)
    style.frame(ax, _("Prevalence (log-odds scale)"))
    decades = range(int(left), int(right) + 1, max(int(right - left) // 3, 1))
    marks = [0.5 if not k else 10.0**k if k < 0 else 1 - 10.0**-k for k in decades]
    style.ticks(ax.xaxis, map(_log_odds, marks), map(stated, marks))
    style.round_ticks(ax.yaxis, 0, 1, stated)
    ax.set(xlim=(left, right), ylim=(-0.02, 1.02))
    style.legend(ax, 1 if compared and have_long_names() else 2)


# In powers of ten of the odds: how far the scales go at least, and at most.
_NEAREST, _FARTHEST = 3, 6
_TICK = 0.03


def _height(share: float) -> float:
    with np.errstate(all="ignore"):
        return float(np.log10(share) - np.log10(1 - share))


def nomogram(found: SampleData, ax: Axes) -> None:
    before, results = prevalence_shown(found), (_("Positive result"), _("Negative result"))
    lines = []
    for position, side in enumerate(found.overall.performances):
        if side.has_a_table:
            metrics = found.curves[side.classifier.slot].metrics(before, ("precision", "npv"))
            whose = f"{short_side_name(side.classifier)}, " * found.overall.compared
            for at, after in enumerate(after_the_test(metrics).values()):
                look = style.SERIES[at] | {"linestyle": style.SERIES[position]["linestyle"]}
                name = results[at].lower() if whose else results[at]
                label = f"{whose}{name} → {percent(after.value)}"
                lines += [(after.value, look | {"label": label})] * (after.value >= 0)
    ends = [abs(_height(share)) for share in (before, *(after for after, _look in lines))]
    reach = min(math.ceil(max(_NEAREST, *filter(math.isfinite, ends))), _FARTHEST)
    for share, look in lines:
        # A certain result has no place on the scale, so its line goes just past the end.
        heights = np.clip([-_height(before), _height(share)], -reach - 0.25, reach + 0.25)
        ax.plot([0, 2], heights, **look, linewidth=1.8, marker="o", markersize=4.5, zorder=4)
    _scales(ax, reach)
    ax.set(xlim=(-0.5, 2.5), ylim=(-reach * 1.3, reach + 0.4))
    ax.set_axis_off()
    style.legend(ax, 1 if found.overall.compared else 2, handlelength=1.6)


def _scales(ax: Axes, reach: int) -> None:
    rare = [10.0**-power for power in range(1, reach + 1)]
    rare += [0.003, 0.03, 0.25] * (reach == _NEAREST)
    shares = [0.5, *rare, *(1 - share for share in rare)]
    ratios = [10.0**power for power in range(-reach - 1, reach + 2)]
    scales = (
        (_("Pre-test\nprobability"), {-_height(s): stated(s) for s in shares}),
        (_("Likelihood\nratio"), {math.log10(r) / 2: plain(r) for r in ratios}),
        (_("Post-test\nprobability"), {_height(s): stated(s) for s in shares}),
    )
    for x, (title, marks) in enumerate(scales):
        ax.vlines(x, -reach, reach, color=style.MUTED, linewidth=1)
        ax.hlines(list(marks), x - _TICK, x + _TICK, color=style.MUTED, linewidth=1)
        side, look = (1, "left") if x else (-1, "right")
        for y, label in marks.items():
            small = style.text(fontsize=8, color=style.MUTED, ha=look, va="center")
            ax.text(x + 2 * _TICK * side, y, label, **small)
        ax.text(x, -reach * 1.12, title, **style.text(ha="center", va="top", fontsize=9))
