"""The charts of a risk model: its calibration, and its decision curve."""

import numpy as np
from matplotlib.axes import Axes

from fourfold.core.results import SampleData
from fourfold.i18n import _
from fourfold.report.blocks import ValueAndInterval
from fourfold.report.charts import style
from fourfold.report.charts.curves import line_of
from fourfold.report.names import have_long_names, interval_title
from fourfold.report.notation import stated
from fourfold.report.population import drawn_at, labelled
from fourfold.report.sections.risks import named_net_benefits

_LEAST_RISK_SHOWN = 0.05
# The share of the cases that the calibration plot has room for; and from where it shows all risks.
_DRAWN, _NEARLY_ALL = 0.999, 0.85
_BARS, _FINE = 50, np.r_[0, np.geomspace(1e-5, 1, 500)]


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
    _risk_ticks(ax, top, power)
    reach = -0.02 * top**power, 1.02 * top**power
    ax.set(xlim=reach, ylim=reach)
    style.legend(ax, 1 if found.overall.compared and have_long_names() else 2)


def calibration(found: SampleData, ax: Axes) -> None:
    """The smoothed curve with its band, over a histogram of the risks."""
    prevalence, sides = drawn_at(found), found.overall.having("brier")
    data = [found.curves[side.classifier.slot] for side in sides]
    drawn = [each.smoothed(prevalence) for each in data]
    passed = (each.histogram(_FINE, prevalence).sum(axis=0).cumsum() for each in data)
    reached = [_FINE[1:][each.searchsorted(each[-1] * np.array([0.5, _DRAWN]))] for each in passed]
    median, last = np.max(reached, axis=0)
    heights = (np.interp(last, curve["score"], curve["observed"]) for curve in drawn)
    top = min(1.15 * max(last, *heights, 1e-4), 1)
    top = 1 if top > _NEARLY_ALL else top
    power = 0.5 if median < top / 10 else 1
    size = top**power
    ax.plot([0, size], [0, size], **style.REFERENCE, label=_("Ideal"))
    for side, curve in zip(sides, drawn, strict=True):
        look = line_of(found, side, "brier")
        look["label"] = look["label"] if found.overall.compared else _("Smoothed")
        # On square-root scales, the straight pieces between its points are curved.
        first, end = np.minimum(curve["score"][[0, -1]], top) ** power
        at = np.linspace(first, end, 200)
        observed, low, high = (
            np.interp(at ** (1 / power), curve["score"], curve[name]) ** power
            for name in ("observed", "low", "high")
        )
        band = None if found.overall.compared else interval_title(found)
        ax.plot(at, observed, **look)
        ax.fill_between(at, low, high, color=look["color"], alpha=0.18, linewidth=0, label=band)
    if not found.overall.compared:
        groups = data[0].bins(prevalence)
        dots = sides[0].classifier.as_risks(groups["score"]) ** power, groups["observed"] ** power
        ax.plot(*dots, "o", color=style.INK, markersize=3.5, label=_("Groups"))
        _summary(found, ax)
    _histogram(found, ax, size, power)
    across = _("Estimated risk") if power == 1 else _("Estimated risk (square-root scales)")
    style.frame(ax, across, labelled(_("Observed proportion"), prevalence))
    _risk_ticks(ax, top, power)
    ax.set(xlim=(-0.02 * size, 1.02 * size), ylim=(-0.24 * size, 1.02 * size), aspect="equal")
    style.legend(ax, 1 if found.overall.compared and have_long_names() else 2)


def _histogram(found: SampleData, ax: Axes, size: float, power: float) -> None:
    """Under the plot: the two classes, or in a comparison the two models, back to back."""
    sides, base = found.overall.having("brier"), -0.13 * size
    edges = np.linspace(0, size, _BARS + 1)
    risks = np.round(edges ** (1 / power), 12)
    counted = [found.curves[s.classifier.slot].histogram(risks, drawn_at(found)) for s in sides]
    strips = [
        (counted[0][0], style.PLUM, _("Positives")),
        (counted[0][1], style.MUTED, _("Negatives")),
    ]
    if found.overall.compared:
        colors = (line_of(found, side, "brier")["color"] for side in sides)
        strips = [(bars.sum(axis=0), c, "") for bars, c in zip(counted, colors, strict=True)]
    for (bars, color, name), sign in zip(strips, (1, -1), strict=False):
        height = sign * 0.09 * size * bars / (bars.max() or 1)
        ax.stairs(base + height, edges, baseline=base, fill=True, color=color, alpha=0.7, lw=0)
        look = style.text(ha="right", va="center", color=color, fontsize=8)
        ax.text(-0.035 * size, base + sign * 0.04 * size, name, **look)


def _summary(found: SampleData, ax: Axes) -> None:
    """In the upper corner that the curve leaves free."""
    metrics = found.overall.as_used.first.metrics
    ratio, slope, index = (metrics[n] for n in ("observed_expected", "calibration_slope", "ici"))
    lines = [
        f"{name} {ValueAndInterval(each.metric, each.estimate)}"
        for name, each in ((_("O/E"), ratio), (_("Slope"), slope), (_("ICI"), index))
        if not np.isnan(each.value)
    ]
    x, y, ha, va = (
        (0.97, 0.23, "right", "bottom") if ratio.value > 1 else (0.04, 0.98, "left", "top")
    )
    look = style.text(ha=ha, va=va, fontsize=8, linespacing=1.4)
    ax.text(x, y, "\n".join(lines), transform=ax.transAxes, **look)


def _risk_ticks(ax: Axes, top: float, power: float) -> None:
    for axis in (ax.xaxis, ax.yaxis):
        if power == 1:
            style.round_ticks(axis, 0, top, stated)
        else:
            marks = [0, *(float(f"{top * share:.1g}") for share in (0.03, 0.15, 0.4, 0.8))]
            style.ticks(axis, np.sqrt(marks), map(stated, marks))


def net_benefit(found: SampleData, ax: Axes) -> None:
    prevalence, sides = drawn_at(found), found.overall.having("brier")
    drawn = [found.curves[side.classifier.slot].decisions(prevalence) for side in sides]
    first, is_risk_model = drawn[0][0], sides[0].classifier.is_risk_model
    top = max(*(curve["net_benefit"].max() for curve, _r, _h in drawn), first["always"].max())
    top = top if top > 0 else 0.001
    there = found.overall.populations[0]
    bottom, right = -0.25 * top, min(_LEAST_RISK_SHOWN, 10 * (prevalence or 1))
    for side, (curve, risk, height) in zip(sides, drawn, strict=True):
        look = line_of(found, side, "brier")
        if is_risk_model and not found.overall.compared:
            look["label"] = _("Model")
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
        # At a stated prevalence, only a risk model's curve is of its scores as they are.
        for each in (
            named_net_benefits(there.only(side.classifier).first)
            if is_risk_model or not prevalence
            else ()
        ):
            at, estimate = each.metric.at or 0, each.estimate
            ax.vlines(at, estimate.low, estimate.high, color=look["color"], linewidth=1.2)
            ax.plot(at, each.value, "D", color=look["color"], markerfacecolor="white", markersize=5)
            bottom, right = min(bottom, 1.1 * each.value), max(right, 1.1 * at)
    right = min(right, 1)
    everyone, nobody, across = _("Always alerting"), _("Never alerting"), _("Threshold")
    if is_risk_model:
        everyone, nobody, across = _("Treat all"), _("Treat none"), _("Threshold probability")
    elif prevalence:
        across = labelled(_("Risk at which you would act"), prevalence)
    ax.plot(first["threshold"], first["always"], **style.REFERENCE, label=everyone)
    ax.axhline(0, color=style.INK, linewidth=0.9, label=nobody)
    style.frame(ax, across, labelled(_("Net benefit per case"), prevalence))
    style.round_ticks(ax.xaxis, 0, right, stated)
    style.round_ticks(ax.yaxis, bottom, 1.08 * top, style.tick_label(percent=False))
    ax.set(xlim=(-0.02 * right, right), ylim=(bottom, 1.08 * top))
    style.legend(ax, 1 if found.overall.compared and have_long_names() else 2)
