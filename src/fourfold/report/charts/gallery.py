"""Every chart: when a result has it, and how to read it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from matplotlib.axes import Axes

from fourfold.i18n import _
from fourfold.report.charts import intervals, matrix, prevalence, score_curves, thresholds
from fourfold.report.material import Material
from fourfold.report.notation import percent
from fourfold.report.sections.subgroups import MOST_GROUPS_SHOWN, shown_groups

WIDTH, HEIGHT = 4.6, 3.5


@dataclass(frozen=True)
class Plot:
    title: str
    caption: str
    draw: Callable[[Axes, Material], None]
    height: float = HEIGHT


def catalogue(material: Material) -> dict[str, Plot]:
    """By kind, in the order of the report."""
    if not material.sides:
        return {}
    plots = _of_counts(material) if "counts" in material.document else {}
    plots |= _of_intervals(material)
    if "counts" in material.document and material.has_both_classes:
        plots["prevalence"] = Plot(
            _("Precision and NPV depend on prevalence"),
            _(
                "Find your population's share of positives along the bottom. The rarer they are, "
                "the fewer alerts are right. The bands are intervals; the dots are at {prevalence}."
            ).format(prevalence=percent(material.prevalence)),
            prevalence.predictive_values,
        )
    if material.has_both_classes and material.having("roc_auc"):
        plots |= _of_scores(material)
    return plots


def metric_plot(name: str) -> Plot:
    return Plot("", "", partial(thresholds.along_thresholds, names=(name,)))


def _of_counts(material: Material) -> dict[str, Plot]:
    return {
        "matrix": Plot(
            _("Where the cases went"),
            _(
                "Each column is a true class, split by what was predicted. The bar under a cell "
                "is its share of that column. The top right and bottom left cells are errors."
            ),
            matrix.matrix,
        ),
        "icons": Plot(
            _("Out of 1,000 cases"),
            _(
                "Each square is a case. Blue and orange squares are the alerts, and only the blue "
                "ones are right. When positives are rare, a small share of the many negatives can "
                "outnumber them."
            ),
            matrix.icons,
        ),
    }


def _of_intervals(material: Material) -> dict[str, Plot]:
    if material.compared:
        kind, title = "differences", _("Paired differences")
        caption = _(
            "Right of the line, the candidate is ahead. A difference is shown only where the "
            "whole bar is on one side of it."
        )
    else:
        kind, title = "measures", _("How sure each measure is")
        caption = _(
            "The dot is the estimate. The bar covers the values that the data leave "
            "plausible: the more cases, the shorter it is."
        )
    plots = {kind: Plot(title, caption, intervals.measures)}
    if "groups" in material.document:
        caption = _(
            "Each group's value with its interval. Small groups have long bars, so a dot that "
            "stands apart may be chance."
        )
        if len(material.document["groups"]) > MOST_GROUPS_SHOWN:
            caption += " " + _("Only the weakest groups are drawn.")
        plots["groups"] = Plot(
            _("Group by group"),
            caption,
            intervals.groups,
            max(HEIGHT, 1 + 0.3 * len(shown_groups(material.document))),
        )
    return plots


def _of_scores(material: Material) -> dict[str, Plot]:
    plots = {
        "roc": Plot(
            _("ROC curve"),
            _(
                "Each point is a threshold: loosening it finds more positives (up) and raises more "
                "false alarms (right). The dashed line is a coin toss."
            ),
            score_curves.roc,
        ),
        "precision_recall": Plot(
            _("Precision against recall"),
            _(
                "Choose the share of positives to find along the bottom, and read the share of "
                "alerts that are then right. The dashed line is alerting at random."
            ),
            score_curves.precision_recall,
        ),
    }
    if not material.compared:
        plots["threshold"] = Plot(
            _("At every threshold"),
            _(
                "What each threshold gives on this data. Where a curve is flat, the exact "
                "threshold matters little."
            ),
            thresholds.along_thresholds,
        )
    if material.having("brier"):
        plots["reliability"] = Plot(
            _("Can the probabilities be believed?"),
            _(
                "Cases are binned by their probability. On the dashed line, a bin has as many "
                "positives as predicted; below it, the risk was overstated. Bars are intervals."
            ),
            score_curves.reliability,
        )
        plots["net_benefit"] = Plot(
            _("Decision curve"),
            _(
                "Choose the risk at which you would act. The score is worth using where its curve "
                "is above those of always and never alerting."
            ),
            score_curves.net_benefit,
        )
    return plots
