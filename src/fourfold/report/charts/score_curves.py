"""The curves of a score, with the operating point marked."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from fourfold.i18n import _
from fourfold.model.confusion import Table
from fourfold.report.blocks import Document
from fourfold.report.charts import style
from fourfold.report.charts.thinning import thinned
from fourfold.report.material import Curve, Material
from fourfold.report.notation import figure, number, stated
from fourfold.report.population import labelled
from fourfold.report.sections.policies import SIDES
from fourfold.report.sections.tables import name_of
from fourfold.stats.registry import METRICS
from fourfold.stats.scores.risks import benefit

_LEAST_RISK_SHOWN = 0.05


def _sides(
    material: Material, kind: str, needs: str
) -> Iterator[tuple[Curve, Document, dict[str, Any]]]:
    """For each side that has the curve: the curve, the side's figures, and its line's look."""
    for side in material.having(needs):
        figures = material.figures(side) | {"metrics": material.metrics(side)}
        name = _(SIDES[side]) if material.compared else _("Score")
        if needs != "brier":
            value = figure(METRICS[needs], figures["metrics"][needs]["value"])
            name = f"{name if material.compared else name_of(METRICS[needs], {})} {value}"
        look = style.SERIES[list(SIDES).index(side)] | {"label": name, "linewidth": 1.8}
        yield material.sides[side].curve(kind, material.stated_prevalence), figures, look


def _one_metric_against_another(
    ax: Axes, material: Material, kind: str, summary: str, x: str, y: str
) -> None:
    for curve, _figures, look in _sides(material, kind, summary):
        across, up = thinned(curve[x], curve[y])
        if kind == "precision_recall" and len(up):
            # In steps from zero, so that the area under it is the average precision.
            across, up, look = np.r_[0, across], np.r_[up[0], up], look | {"drawstyle": "steps-pre"}
        ax.plot(across, up, **look)
    for side in material.having("recall"):
        point = (number(material.metrics(side)[name]["value"]) for name in (x, y))
        label = None if material.compared else _("Operating point")
        if side not in material.having(summary):
            label = _(SIDES[side])  # it has answers but no score, so this is all there is of it
        color = style.SERIES[list(SIDES).index(side)]["color"]
        style.operating_point(ax, next(point), next(point), color, label)
    prevalence = material.stated_prevalence if METRICS[y].depends_on_prevalence else None
    style.frame(ax, _(METRICS[x].name), labelled(_(METRICS[y].name), prevalence))
    style.unit_square(ax)
    style.legend(ax, 1 if kind == "precision_recall" and not material.compared else 2)


def roc(ax: Axes, material: Material) -> None:
    ax.plot([0, 1], [0, 1], **style.REFERENCE)
    _one_metric_against_another(ax, material, "roc", "roc_auc", "false_positive_rate", "recall")


def precision_recall(ax: Axes, material: Material) -> None:
    side = material.sides[material.having("roc_auc")[0]]
    at_random = side.curve("precision_recall", material.stated_prevalence)["precision"][-1]
    ax.axhline(at_random, **style.REFERENCE)
    _one_metric_against_another(
        ax, material, "precision_recall", "average_precision", "recall", "precision"
    )


def reliability(ax: Axes, material: Material) -> None:
    sides = list(_sides(material, "reliability", "brier"))
    top = min(1.1 * max(np.nanmax([*c["score"], *c["high"], 0.01]) for c, _f, _l in sides), 1)
    # Where most risks are small, a square-root scale keeps their bins apart.
    power = 0.5 if np.median(sides[0][0]["score"]) < top / 6 else 1
    ax.plot([0, 1], [0, 1], **style.REFERENCE)
    for curve, figures, look in sides:
        score, observed, low, high = (
            curve[k] ** power for k in ("score", "observed", "low", "high")
        )
        ax.vlines(score, low, high, color=look["color"], alpha=0.5, linewidth=1.4)
        ax.plot(score, observed, marker="o", markersize=4.5, **look)
        if 0 <= (threshold := number(figures.get("threshold"))) <= top:
            label = None if material.compared else _("Threshold")
            ax.axvline(
                threshold**power, color=look["color"], linewidth=1, linestyle=":", label=label
            )
    across = _("Predicted probability")
    if power != 1:
        across = _("Predicted probability (square-root scales)")
    style.frame(ax, across, labelled(_("Share truly positive"), material.stated_prevalence))
    for axis in (ax.xaxis, ax.yaxis):
        if power == 1:
            style.round_ticks(axis, 0, top, stated)
        else:
            marks = [0, *(float(f"{top * share:.1g}") for share in (0.03, 0.15, 0.4, 0.8))]
            style.ticks(axis, np.sqrt(marks), map(stated, marks))
    reach = -0.02 * top**power, 1.02 * top**power
    ax.set(xlim=reach, ylim=reach)
    style.legend(ax)


def net_benefit(ax: Axes, material: Material) -> None:
    sides = list(_sides(material, "net_benefit", "brier"))
    first = sides[0][0]
    top = max(*(curve["net_benefit"].max() for curve, _f, _l in sides), first["always"].max())
    top = top if top > 0 else 0.001
    bottom, right = -0.25 * top, _LEAST_RISK_SHOWN
    for curve, figures, look in sides:
        ax.plot(curve["threshold"], curve["net_benefit"], **look)
        # Past the last risk at which the score is of any use, the curve has nothing to show.
        useful = curve["threshold"][curve["net_benefit"] > top / 100]
        right = max(right, 1.25 * useful.max() if len(useful) else 1)
        if 0 <= (threshold := number(figures.get("threshold"))) < 1 and "counts" in figures:
            table = Table.of(**figures["counts"]).at_prevalence(material.stated_prevalence)
            height = benefit(table.tp, table.fp, threshold) / table.total
            label = None if material.compared else _("Operating point")
            style.operating_point(ax, threshold, height, look["color"], label)
            bottom, right = min(bottom, 1.1 * height), max(right, 1.1 * threshold)
            top = max(top, height)
    right = min(right, 1)
    ax.plot(first["threshold"], first["always"], **style.REFERENCE, label=_("Always alerting"))
    ax.axhline(0, color=style.INK, linewidth=0.9, label=_("Never alerting"))
    style.frame(ax, _("Threshold"), labelled(_("Net benefit per case"), material.stated_prevalence))
    style.round_ticks(ax.xaxis, 0, right, stated)
    style.round_ticks(ax.yaxis, bottom, 1.08 * top, style.tick_label(percent=False))
    ax.set(xlim=(-0.02 * right, right), ylim=(bottom, 1.08 * top))
    style.legend(ax)
