"""The share that was flagged beside the true rate, for all the cases and each group."""

from matplotlib.axes import Axes

from fourfold.i18n import _
from fourfold.questions.true_rate.analysis import RateData
from fourfold.questions.true_rate.estimator import RATES
from fourfold.questions.true_rate.report import groups_shown
from fourfold.report.charts import style
from fourfold.report.charts.intervals import dots_and_bars
from fourfold.report.names import group_name, interval_title

_LONGEST_NAME = 20


def flagged_and_true(found: RateData, ax: Axes) -> None:
    shown = (*groups_shown(found), found.overall)
    labels = [
        group_name(each.slice, max(_LONGEST_NAME // len(each.slice.dimensions), 9))
        if each.slice.dimensions
        else _("All")
        for each in shown
    ]
    series = {
        _(RATES[name].name): [each.leading[name].estimate for each in shown]
        for name in ("rate", "apparent")
    }
    # From 0, but not up to 100%: a rare rate would be a dot in the corner.
    right = max(dots_and_bars(ax, labels, series), default=0) or 1
    style.frame(ax, _("Value and {interval}").format(interval=interval_title(found)), grid="x")
    style.round_ticks(ax.xaxis, 0, min(1.04 * right, 1), style.tick_label(percent=True))
    ax.set(xlim=(-0.04 * right, 1.04 * right))
    if found.groups:
        ax.axhline(len(labels) - 1.5, color=style.PALE, linewidth=1)
    style.legend(ax)
