"""Precision and NPV against prevalence."""

import numpy as np
from matplotlib.axes import Axes

from fourfold.i18n import _
from fourfold.model.confusion import Values
from fourfold.model.findings import SampleFindings
from fourfold.report.charts import style
from fourfold.report.names import have_long_names, name_of, short_side_name
from fourfold.report.notation import stated
from fourfold.report.population import prevalence_shown

_NAMES = ("precision", "npv")


def _log_odds(share: Values) -> Values:
    return np.log10(share / (1 - share))


def predictive_values(found: SampleFindings, ax: Axes) -> None:
    here, compared = _log_odds(prevalence_shown(found)), found.overall.compared
    left, right = min(-3, np.floor(here - 0.2)), max(1, np.ceil(here + 0.2))
    grid = np.linspace(left, right, 61)
    for position, side in enumerate(found.overall.performances):
        if not side.has_a_table:
            continue
        metrics_at = found.probes[side.classifier.slot].metrics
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
