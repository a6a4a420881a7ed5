"""Every chart: when a result has it, and how to read it."""

from collections.abc import Iterator
from functools import partial

from fourfold.i18n import _
from fourfold.model.findings import SampleFindings
from fourfold.model.metric import MetricRef
from fourfold.report.blocks import Chart
from fourfold.report.charts import intervals, matrix, prevalence, score_curves, thresholds
from fourfold.report.charts.following import charts_in_use
from fourfold.report.notation import percent
from fourfold.report.population import drawn_at, of_the_sample, prevalence_shown
from fourfold.report.sections.subgroups import MOST_GROUPS_SHOWN, is_by_period, shown_groups


def gallery(found: SampleFindings) -> list[Chart]:
    """In the order of the report."""
    overall = found.overall
    has_counts = not overall.compared and overall.first.counts and overall.size.total
    charts = [
        *charts_in_use(found),
        *(_of_counts(found) if has_counts else ()),
        *_of_intervals(found),
    ]
    if has_counts and overall.size.has_both_classes:
        charts.append(
            Chart(
                "prevalence",
                _("Precision and NPV depend on prevalence"),
                _(
                    "Find your population's share of positives along the bottom. The rarer they "
                    "are, the fewer alerts are right. The bands are intervals; the dots are at "
                    "{prevalence}."
                ).format(prevalence=percent(prevalence_shown(found))),
                partial(prevalence.predictive_values, found),
            )
        )
    if any(side.metrics["roc_auc"].value >= 0 for side in overall.having("roc_auc")):
        charts += _of_scores(found)
    return charts


def metric_chart(found: SampleFindings, ref: MetricRef) -> Chart:
    return Chart(ref.id, "", "", partial(thresholds.along_thresholds, found, refs=(ref,)))


def _of_counts(found: SampleFindings) -> Iterator[Chart]:
    yield Chart(
        "matrix",
        of_the_sample(_("Where the cases went"), found),
        _(
            "Each column is a true class, split by what was predicted. The bar under a cell "
            "is its share of that column. The top right and bottom left cells are errors."
        ),
        partial(matrix.matrix, found),
    )
    yield Chart(
        "icons",
        _("Out of 1,000 cases"),
        _(
            "Each square is a case. Blue and orange squares are the alerts, and only the blue "
            "ones are right. When positives are rare, a small share of the many negatives can "
            "outnumber them."
        ),
        partial(matrix.icons, found),
    )


def _of_intervals(found: SampleFindings) -> Iterator[Chart]:
    if found.overall.compared:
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
    yield Chart(kind, title, caption, partial(intervals.measures, found))
    if found.groups and not is_by_period(found):
        caption = _(
            "Each group's value with its interval. Small groups have long bars, so a dot that "
            "stands apart may be chance."
        )
        if found.overall.compared:
            caption = _(
                "In each group, the candidate's value less the baseline's, with its interval. "
                "Small groups have long bars, so a dot that stands apart may be chance."
            )
        if len(found.groups) > MOST_GROUPS_SHOWN:
            caption += " " + (
                _("Only the groups in which the candidate gains least are drawn.")
                if found.overall.compared
                else _("Only the weakest groups are drawn.")
            )
        yield Chart(
            "groups",
            _("Group by group"),
            caption,
            partial(intervals.groups, found),
            max(Chart.height, 1 + 0.3 * len(shown_groups(found))),
        )


def _of_scores(found: SampleFindings) -> Iterator[Chart]:
    size = found.overall.size
    mean = " " + _("The curve is the mean of those of the folds.") if size.folds else ""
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
        partial(score_curves.roc, found),
    )
    yield Chart(
        "precision_recall",
        _("Precision against recall"),
        _(
            "Choose the share of positives to find along the bottom, and read the share of "
            "alerts that are then right. The dashed line is alerting at random."
        )
        + mean,
        partial(score_curves.precision_recall, found),
    )
    if not found.overall.compared:
        yield Chart(
            "threshold",
            _("At every threshold"),
            _(
                "What each threshold gives on this data. Where a curve is flat, the exact "
                "threshold matters little."
            ),
            partial(thresholds.along_thresholds, found),
        )
    if found.overall.having("brier"):
        yield Chart(
            "reliability",
            _("Can the probabilities be believed?"),
            _(
                "Cases are binned by their probability. On the dashed line, a bin has as many "
                "positives as predicted; below it, the risk was overstated. Bars are intervals."
            ),
            partial(score_curves.reliability, found),
        )
        caption = _(
            "Choose the risk at which you would act. The score is worth using where its curve "
            "is above those of always and never alerting."
        )
        if drawn_at(found):
            caption += " " + _("Each score is read as the risk that it means at that prevalence.")
        draw = partial(score_curves.net_benefit, found)
        yield Chart("net_benefit", _("Decision curve"), caption, draw)
