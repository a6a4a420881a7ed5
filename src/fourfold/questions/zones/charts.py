"""The zones along the score, with the two rates that set them."""

import numpy as np
from matplotlib.axes import Axes

from fourfold.core.metric import MetricRef
from fourfold.i18n import _
from fourfold.questions.zones.analysis import ZonesData
from fourfold.report.charts import style
from fourfold.report.charts.curves import ScoreScale
from fourfold.report.names import name_of, role_title
from fourfold.report.notation import stated
from fourfold.stats.registry import METRICS

_COLORS = {"clear": style.BLUE, "review": style.MUTED, "block": style.ORANGE}


def zones(found: ZonesData, labels: list[str], ax: Axes) -> None:
    """`labels` are those of the bands. One that is empty is not drawn."""
    side = found.overall.first
    for name, look in zip(("recall", "specificity"), style.SERIES, strict=False):
        curve = found.curves[side.classifier.slot].curve(name, None)
        scale = ScoreScale(curve["threshold"], np.nan)
        x, y = style.thinned(scale.place(curve["threshold"]), curve[name])
        label = name_of(MetricRef(METRICS[name]))
        ax.plot(x, y, **look, linewidth=1.8, drawstyle="steps-post", label=label)
    for band, label in zip(side.bands, labels, strict=True):
        if label:
            ends = [scale.place(np.nan if b is None else b) for b in (band.low, band.high)]
            low, high = np.where(np.isnan(ends), scale.ends, ends)
            color = _COLORS[str(band.name)]
            ax.axvspan(low, high, color=color, alpha=0.14, linewidth=0, label=label)
    across = role_title(side.classifier.slot) or _("Score")
    style.frame(ax, _("{name} (log scale)").format(name=across) if scale.log else across)
    scale.apply(ax)
    style.round_ticks(ax.yaxis, 0, 1, stated)
    ax.set_ylim(-0.03, 1.03)
    # The curves in one column, and the zones in the other.
    handles = ax.get_legend_handles_labels()[0]
    blank = ax.plot([], [], " ", label=" ") * (len(handles) > 4)
    style.legend(ax, handles=[*handles[:2], *blank, *handles[2:]])
