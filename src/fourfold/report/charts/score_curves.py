"""The curves of a score, with the operating point marked."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from fourfold.i18n import _
from fourfold.model.figures import ByMetric, Performance
from fourfold.model.findings import Curve, SampleFindings
from fourfold.report.charts import style
from fourfold.report.charts.marks import marked
from fourfold.report.charts.thinning import thinned
from fourfold.report.names import have_long_names, name_of, short_side_name
from fourfold.report.notation import figure, stated
from fourfold.report.population import drawn_at, labelled
from fourfold.stats.registry import METRICS

_LEAST_RISK_SHOWN = 0.05


def _metrics(found: SampleFindings, side: Performance) -> ByMetric:
    """At the prevalence of the charts."""
    there = found.overall.populations[0] if drawn_at(found) else found.overall
    return {**side.metrics, **there.performances[found.overall.performances.index(side)].metrics}


def _look(found: SampleFindings, side: Performance) -> dict[str, Any]:
    return style.SERIES[found.overall.performances.index(side)]


def _line(found: SampleFindings, side: Performance, summary: str) -> dict[str, Any]:
    compared = found.overall.compared
    name = short_side_name(side.classifier) if compared else _("Score")
    if summary != "brier":
        shown = _metrics(found, side)[summary]
        name = f"{name if compared else name_of(shown.ref)} {figure(shown.metric, shown.value)}"
    return _look(found, side) | {"label": name, "linewidth": 1.8}


def _sides(
    found: SampleFindings, kind: str, needs: str
) -> Iterator[tuple[Curve, Performance, dict[str, Any]]]:
    """For each side that has the curve: the curve, the side's figures, and its line's look."""
    for side in found.overall.having(needs):
        curve = found.probes[side.classifier.slot].curve(kind, drawn_at(found))
        yield curve, side, _line(found, side, needs)


def draw_curve(ax: Axes, curve: Curve, x: str, y: str, look: dict[str, Any]) -> None:
    across, up = thinned(curve[x], curve[y])
    if y == "precision" and len(up):
        # In steps from zero, so that the area under it is the average precision.
        across, up, look = np.r_[0, across], np.r_[up[0], up], look | {"drawstyle": "steps-pre"}
    ax.plot(across, up, **look)


def _one_metric_against_another(
    ax: Axes, found: SampleFindings, kind: str, summary: str, x: str, y: str
) -> None:
    for curve, _side, look in _sides(found, kind, summary):
        draw_curve(ax, curve, x, y, look)
    for side in found.overall.having("recall"):
        metrics = _metrics(found, side)
        label = None if found.overall.compared else _("Operating point")
        if summary not in metrics:
            # It has no score, so this is all there is of it.
            label = short_side_name(side.classifier)
        color = _look(found, side)["color"]
        style.operating_point(ax, metrics[x].value, metrics[y].value, color, label)
    prevalence = METRICS[y].applied(drawn_at(found))
    style.frame(ax, _(METRICS[x].name), labelled(_(METRICS[y].name), prevalence))
    style.unit_square(ax)
    long = marked(ax, (_metrics(found, side) for side in found.overall.performances), x, y)
    long |= found.overall.compared and have_long_names()
    style.legend(
        ax, 1 if long or (kind == "precision_recall" and not found.overall.compared) else 2
    )


def roc(found: SampleFindings, ax: Axes) -> None:
    ax.plot([0, 1], [0, 1], **style.REFERENCE)
    _one_metric_against_another(ax, found, "roc", "roc_auc", "false_positive_rate", "recall")


def precision_recall(found: SampleFindings, ax: Axes) -> None:
    side = found.probes[found.overall.having("roc_auc")[0].classifier.slot]
    at_random = side.curve("precision_recall", drawn_at(found))["precision"][-1]
    ax.axhline(at_random, **style.REFERENCE)
    _one_metric_against_another(
        ax, found, "precision_recall", "average_precision", "recall", "precision"
    )


def reliability(found: SampleFindings, ax: Axes) -> None:
    sides = [
        (
            found.probes[side.classifier.slot].bins(drawn_at(found)),
            side,
            _line(found, side, "brier"),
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


def net_benefit(found: SampleFindings, ax: Axes) -> None:
    prevalence, sides = drawn_at(found), found.overall.having("brier")
    drawn = [found.probes[side.classifier.slot].decisions(prevalence) for side in sides]
    first = drawn[0][0]
    top = max(*(curve["net_benefit"].max() for curve, _r, _h in drawn), first["always"].max())
    top = top if top > 0 else 0.001
    bottom, right = -0.25 * top, min(_LEAST_RISK_SHOWN, 10 * (prevalence or 1))
    for side, (curve, risk, height) in zip(sides, drawn, strict=True):
        look = _line(found, side, "brier")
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
