"""Pictures of the four cells."""

from functools import partial
from textwrap import fill

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.patches import Patch, PathPatch, Rectangle
from matplotlib.path import Path

from fourfold.i18n import _
from fourfold.model.confusion import Counts, Table
from fourfold.model.figures import Performance
from fourfold.model.findings import SampleFindings
from fourfold.report.charts.style import CELL_COLORS, MUTED, legend, text, wrapped
from fourfold.report.names import answer_titles, cell_names, class_titles
from fourfold.report.notation import count, percent, plain
from fourfold.report.population import drawn_at, labelled, out_of

_ACROSS, _DOWN = 40, 25


def matrix(found: SampleFindings, ax: Axes) -> None:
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


def icons(found: SampleFindings, side: Performance, ax: Axes) -> None:
    shares = Table.of(*side.table).at_prevalence(drawn_at(found))
    numbers = vars(out_of(shares, _ACROSS * _DOWN))
    # In this order, the positives are together, and so are the alerts.
    wording = {
        "fn": _("missed: {n}"),
        "tp": _("found: {n}"),
        "fp": _("false alarms: {n}"),
        "tn": _("rightly cleared: {n}"),
    }
    corners = 0.78 * np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)])
    first, slivers, handles = 0, 0, []
    for cell, label in wording.items():
        places = np.arange(first, first := first + numbers[cell])
        squares = [Path(corners + divmod(place, _DOWN), closed=True) for place in places]
        if squares:
            ax.add_artist(
                PathPatch(Path.make_compound_path(*squares), color=CELL_COLORS[cell], lw=0)
            )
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
