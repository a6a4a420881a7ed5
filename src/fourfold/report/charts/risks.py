"""The charts of a risk model: its calibration, and its decision curve."""

import numpy as np
from matplotlib.axes import Axes

from fourfold.core.results import SampleData
from fourfold.i18n import _
from fourfold.report.charts import style
from fourfold.report.charts.curves import line_of
from fourfold.report.names import have_long_names
from fourfold.report.notation import stated
from fourfold.report.population import drawn_at, labelled

_LEAST_RISK_SHOWN = 0.05


def reliability(found: SampleData, ax: Axes) -> None:
    sides = [
        (
            found.curves[side.classifier.slot].bins(drawn_at(found)),
            side,
            line_of(found, side, "brier"),
        )
        for side in found.overall.having("brier")
    ]
    reached = ([*curve["score"], *curve["high"], side.classifier.cut] for curve, side, _l in sides)
    top = min(1.1 * max(np.nanmax([*each, 0.01]) for each in reached), 1)
    # Where most risks are small, a square-root scale keeps their bins apart.
    power = 0.5 if np.median(sides[0][0]["score"]) < top / 6 else 1
    ax.plot([0, 1], [0, 1], **style.REFERENCE)
    for curve, side, look in sides:
        score, observed, low, high = (
            curve[k] ** power for k in ("score", "observed", "low", "high")
        )
        ax.vlines(score, low, high, color=look["color"], alpha=0.5, linewidth=1.4)
        ax.plot(score, observed, marker="o", markersize=4.5, **look)
        if 0 <= (threshold := side.classifier.cut) <= top:
            label = None if found.overall.compared else _("Threshold")
            ax.axvline(
                threshold**power, color=look["color"], linewidth=1, linestyle=":", label=label
            )
    across = _("Predicted probability")
    if power != 1:
        across = _("Predicted probability (square-root scales)")
    style.frame(ax, across, labelled(_("Share truly positive"), drawn_at(found)))
    for axis in (ax.xaxis, ax.yaxis):
        if power == 1:
            style.round_ticks(axis, 0, top, stated)
        else:
            marks = [0, *(float(f"{top * share:.1g}") for share in (0.03, 0.15, 0.4, 0.8))]
            style.ticks(axis, np.sqrt(marks), map(stated, marks))
    reach = -0.02 * top**power, 1.02 * top**power
    ax.set(xlim=reach, ylim=reach)
    style.legend(ax, 1 if found.overall.compared and have_long_names() else 2)


def net_benefit(found: SampleData, ax: Axes) -> None:
    prevalence, sides = drawn_at(found), found.overall.having("brier")
    drawn = [found.curves[side.classifier.slot].decisions(prevalence) for side in sides]
    first = drawn[0][0]
    top = max(*(curve["net_benefit"].max() for curve, _r, _h in drawn), first["always"].max())
    top = top if top > 0 else 0.001
    bottom, right = -0.25 * top, min(_LEAST_RISK_SHOWN, 10 * (prevalence or 1))
    for side, (curve, risk, height) in zip(sides, drawn, strict=True):
        look = line_of(found, side, "brier")
        ax.plot(curve["threshold"], curve["net_benefit"], **look)
        # Past the last risk at which the score is of any use, the curve has nothing to show.
        useful = curve["threshold"][curve["net_benefit"] > top / 100]
        if prevalence and len(useful):
            # With rare positives, one stray case far to the right would squeeze out the rest.
            harmful = curve["threshold"][
                (curve["net_benefit"] < 0) & (curve["threshold"] > useful[0])
            ]
            useful = useful[useful < harmful.min(initial=1)]
        right = max(right, 1.25 * useful.max() if len(useful) else 1)
        if not np.isnan(risk):
            label = None if found.overall.compared else _("Operating point")
            style.operating_point(ax, risk, height, look["color"], label)
            bottom, right = min(bottom, 1.1 * height), max(right, 1.1 * risk)
            top = max(top, height)
    right = min(right, 1)
    ax.plot(first["threshold"], first["always"], **style.REFERENCE, label=_("Always alerting"))
    ax.axhline(0, color=style.INK, linewidth=0.9, label=_("Never alerting"))
    across = (
        labelled(_("Risk at which you would act"), prevalence) if prevalence else _("Threshold")
    )
    style.frame(ax, across, labelled(_("Net benefit per case"), prevalence))
    style.round_ticks(ax.xaxis, 0, right, stated)
    style.round_ticks(ax.yaxis, bottom, 1.08 * top, style.tick_label(percent=False))
    ax.set(xlim=(-0.02 * right, right), ylim=(bottom, 1.08 * top))
    style.legend(ax, 1 if found.overall.compared and have_long_names() else 2)
