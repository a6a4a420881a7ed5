"""Every chart: when a result has it, and how to read it."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from fourfold.core.metric import MetricRef
from fourfold.core.results import SampleData
from fourfold.core.table import Performance
from fourfold.i18n import _
from fourfold.report.blocks import Chart
from fourfold.report.charts import curves, intervals, population, risks
from fourfold.report.charts.flow import flow_charts
from fourfold.report.charts.population import nomogram
from fourfold.report.charts.time_series import charts_in_use
from fourfold.report.names import about, both_sides, has_a_truth, is_clinical
from fourfold.report.notation import percent
from fourfold.report.population import drawn_at, prevalence_shown
from fourfold.report.sections.subgroups import MOST_GROUPS_SHOWN, is_by_period, shown_groups


def gallery(found: SampleData) -> list[Chart]:
    """In the order of the report."""
    overall = found.overall
    counted = [side for side in overall.performances if side.has_a_table and overall.size.total]
    charts = [*_of_counts(found, counted), *_of_intervals(found)]
    if counted and overall.size.has_both_classes and has_a_truth():
        charts.append(
            Chart(
                "fagan",
                _("Fagan's nomogram"),
                _(
                    "A straight line from the pre-test probability, through the likelihood ratio "
                    "of a result, ends at the post-test probability."
                ),
                partial(nomogram, found),
                4.2,
                in_report=is_clinical(),
            )
        )
        charts.append(
            Chart(
                "prevalence",
                _("Precision and NPV depend on prevalence"),
                _(
                    "Find your population's share of positives along the bottom. The rarer they "
                    "are, the fewer alerts are right. The dots are at {prevalence}."
                ).format(prevalence=percent(prevalence_shown(found)))
                + (" " + _("The bands are intervals.")) * found.has_intervals,
                partial(population.predictive_values, found),
            )
        )
    aucs = [side.metrics["roc_auc"] for side in overall.having("roc_auc")]
    if any(each.value >= 0 for each in aucs) and not any(each.is_withheld for each in aucs):
        charts += _of_scores(found)
    charts = [*charts_in_use(found), *(replace(chart, has_plain_axes=True) for chart in charts)]
    if overall.first.classifier.is_risk_model and not found.choice:
        charts.sort(key=lambda chart: chart.kind not in ("reliability", "net_benefit"))
    return [*charts, *flow_charts(found)]


def metric_chart(found: SampleData, ref: MetricRef) -> Chart:
    return Chart(ref.id, "", "", partial(curves.along_thresholds, found, refs=(ref,)))


def _of_counts(found: SampleData, sides: list[Performance]) -> Iterator[Chart]:
    title = _("Out of 1,000 cases")
    caption = _(
        "Each square is a case. Blue and orange squares are the alerts, and only the blue "
        "ones are right. When positives are rare, a small share of the many negatives can "
        "outnumber them."
    )
    if sides and not found.overall.compared:
        # A report has it as a table.
        draw = partial(population.matrix, found)
        yield Chart("matrix", _("Confusion matrix"), "", draw, in_report=False)
    for kind, side in zip(("icons", "baseline_icons"), sides, strict=False):
        named = about(side.classifier, title.lower()) if found.overall.compared else title
        yield Chart(kind, named, caption, partial(population.icons, found, side))
        caption = _("The same cases, as the other one sorts them.")


def _of_intervals(found: SampleData) -> Iterator[Chart]:
    if found.overall.compared:
        kind, title = "differences", _("Paired differences")
        caption = _(
            "Right of the line, {candidate} is ahead. A difference is shown only where the "
            "whole bar is on one side of it."
        ).format(**both_sides())
    else:
        kind, title = "measures", _("How sure each measure is")
        caption = _(
            "The dot is the estimate. The bar covers the values that the data leave "
            "plausible: the more cases, the shorter it is."
        )
    yield Chart(kind, title, caption, partial(intervals.measures, found))
    if found.groups and not is_by_period(found):
        caption = _(
            "Each group's value with its interval. Small groups have long bars, so a dot that "
            "stands apart may be chance."
        )
        if found.overall.compared:
            caption = _(
                "In each group, what {candidate} gains over {baseline}, with its interval. "
                "Small groups have long bars, so a dot that stands apart may be chance."
            ).format(**both_sides())
        if len(found.groups) > MOST_GROUPS_SHOWN:
            caption += " " + (
                _("Only the groups in which {candidate} gains least are drawn.").format(
                    **both_sides()
                )
                if found.overall.compared
                else _("Only the weakest groups are drawn.")
            )
        yield Chart(
            "groups",
            _("Group by group"),
            caption,
            partial(intervals.groups, found),
            max(Chart.height, 1.2 + 0.36 * len(shown_groups(found))),
        )


def _of_scores(found: SampleData) -> Iterator[Chart]:
    size = found.overall.size
    mean = " " + _("The curve is the mean of those of the folds.") if size.folds else ""
    if size.readers:
        mean = " " + _("The curve is the mean of those of the readers.")
    if size.repeats and not size.folds:
        mean = " " + _("The curve is the mean of those of the repeats.")
    yield Chart(
        "roc",
        _("ROC curve"),
        _(
            "Each point is a threshold: loosening it finds more positives (up) and raises more "
            "false alarms (right). The dashed line is a coin toss."
        )
        + mean,
        partial(curves.roc, found),
        4.6,
    )
    yield Chart(
        "precision_recall",
        _("Precision against recall"),
        _(
            "Choose the share of positives to find along the bottom, and read the share of "
            "alerts that are then right. The dashed line is alerting at random."
        )
        + mean,
        partial(curves.precision_recall, found),
        in_report=has_a_truth(),
    )
    if not found.overall.compared:
        yield Chart(
            "threshold",
            _("At every threshold"),
            _(
                "What each threshold gives on this data. Where a curve is flat, the exact "
                "threshold matters little."
            ),
            partial(curves.along_thresholds, found),
        )
    is_risk_model = any(side.classifier.is_risk_model for side in found.overall.having("brier"))
    if is_risk_model:
        caption = _(
            "The smoothed proportion of events at each estimated risk, with its band. Below the "
            "dashed line, the risk was overstated."
        )
        below = _(
            "The dots are groups of similar risk. Underneath are the risks with the event "
            "(up) and without it (down), each on its own scale."
        )
        if found.overall.compared:
            below = _("Underneath are the risks that each model gives.")
        draw = partial(risks.calibration, found)
        yield Chart("reliability", _("Calibration curve"), f"{caption} {below}", draw, 5.2)
    elif found.overall.having("brier"):
        yield Chart(
            "reliability",
            _("Can the probabilities be believed?"),
            _(
                "Cases are binned by their probability. On the dashed line, a bin has as many "
                "positives as predicted; below it, the risk was overstated. Bars are intervals."
            ),
            partial(risks.reliability, found),
        )
    if found.overall.having("brier"):
        caption = _(
            "Choose the risk at which you would act. The score is worth using where its curve "
            "is above those of always and never alerting."
        )
        if is_risk_model:
            caption = _(
                "Choose the risk at which you would treat. The model is worth using where its "
                "curve is above those of treating all and treating none."
            )
        elif drawn_at(found):
            caption += " " + _("Each score is read as the risk that it means at that prevalence.")
        draw = partial(risks.net_benefit, found)
        yield Chart("net_benefit", _("Decision curve"), caption, draw, in_report=has_a_truth())
