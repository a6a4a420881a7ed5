"""Fagan's (1975) nomogram: Bayes' rule as a straight line between scales of log odds."""

import math

import numpy as np
from matplotlib.axes import Axes

from fourfold.i18n import _
from fourfold.model.findings import SampleFindings
from fourfold.report.charts import style
from fourfold.report.names import short_side_name
from fourfold.report.notation import percent, plain, stated
from fourfold.report.population import prevalence_shown
from fourfold.report.sections.clinic.post_test import after_the_test

# In powers of ten of the odds: how far the scales go at least, and at most.
_NEAREST, _FARTHEST = 3, 6
_TICK = 0.03


def _log_odds(share: float) -> float:
    with np.errstate(all="ignore"):
        return float(np.log10(share) - np.log10(1 - share))


def nomogram(found: SampleFindings, ax: Axes) -> None:
    before, results = prevalence_shown(found), (_("Positive result"), _("Negative result"))
    lines = []
    for position, side in enumerate(found.overall.performances):
        if side.has_a_table:
            metrics = found.probes[side.classifier.slot].metrics(before, ("precision", "npv"))
            whose = f"{short_side_name(side.classifier)}, " * found.overall.compared
            for at, after in enumerate(after_the_test(metrics).values()):
                look = style.SERIES[at] | {"linestyle": style.SERIES[position]["linestyle"]}
                name = results[at].lower() if whose else results[at]
                label = f"{whose}{name} → {percent(after.value)}"
                lines += [(after.value, look | {"label": label})] * (after.value >= 0)
    ends = [abs(_log_odds(share)) for share in (before, *(after for after, _look in lines))]
    reach = min(math.ceil(max(_NEAREST, *filter(math.isfinite, ends))), _FARTHEST)
    for share, look in lines:
        # A certain result has no place on the scale, so its line goes just past the end.
        heights = np.clip([-_log_odds(before), _log_odds(share)], -reach - 0.25, reach + 0.25)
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
        (_("Pre-test\nprobability"), {-_log_odds(s): stated(s) for s in shares}),
        (_("Likelihood\nratio"), {math.log10(r) / 2: plain(r) for r in ratios}),
        (_("Post-test\nprobability"), {_log_odds(s): stated(s) for s in shares}),
    )
    for x, (title, marks) in enumerate(scales):
        ax.vlines(x, -reach, reach, color=style.MUTED, linewidth=1)
        ax.hlines(list(marks), x - _TICK, x + _TICK, color=style.MUTED, linewidth=1)
        side, look = (1, "left") if x else (-1, "right")
        for y, label in marks.items():
            small = style.text(fontsize=8, color=style.MUTED, ha=look, va="center")
            ax.text(x + 2 * _TICK * side, y, label, **small)
        ax.text(x, -reach * 1.12, title, **style.text(ha="center", va="top", fontsize=9))
