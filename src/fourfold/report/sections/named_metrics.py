"""The measures of --metric, and the thresholds of those that have a parameter."""

import math
from collections.abc import Iterator, Sequence

from fourfold.core.classifier import NoAlertThreshold
from fourfold.core.estimate import Estimate, OperatingPoint
from fourfold.core.results import SampleData
from fourfold.core.row import EstimateRow
from fourfold.core.table import Figures
from fourfold.i18n import _
from fourfold.report.blocks import Block, Cell, Section, Sentence, Table, Value
from fourfold.report.names import fitting, interval_title, name_of, reason, side_name
from fourfold.report.notation import exact, interval, value_of
from fourfold.report.population import labelled
from fourfold.report.sections.cautions import (
    at_face_value,
    at_the_default,
    is_undermined,
    of_all_sentence,
    of_answered_sentence,
)
from fourfold.stats.registry import METRICS

_RATES = ("recall", "false_positive_rate", "precision")


def named_section(found: SampleData) -> Section:
    """What was asked for by name is the answer, so it comes first."""
    sentences, overall = [], found.overall
    for ref in found.named:
        for figures in overall.populations if ref.metric.depends_on_prevalence else [overall]:
            text = finding_sentence(figures.first.metrics[ref.id], found)
            if found.of_all:
                whole = (found.of_all, *found.of_all.at_prevalence)
                there = next(each for each in whole if each.prevalence == figures.prevalence)
                of_all = of_all_sentence(finding_sentence(there.first.metrics[ref.id], found))
                text = f"{of_all} {of_answered_sentence(text)}"
            doubted = is_undermined(figures.first.metrics[ref.id], found)
            if overall.first.classifier.rests_on_a_default(ref.metric):
                text = at_the_default(text)
            sentences.append(Sentence(at_face_value(text)) if doubted else Sentence(text, "lead"))
    return Section("named", "", sentences)


def _name(each: EstimateRow, separator: str) -> str:
    name = name_of(each.ref)
    if each.estimate.method == "out_of_bag":
        name = _("{metric} on new data").format(metric=name)
    return labelled(name, each.prevalence, separator)


def _undefined(name: str, estimate: Estimate) -> str:
    if estimate.is_withheld:
        return _("{metric}: withheld, given the caution above.").format(metric=name)
    return _("{metric}: undefined, since {reason}.").format(metric=name, reason=reason(estimate))


def finding_sentence(each: EstimateRow, found: SampleData) -> str:
    metric, estimate, name = each.metric, each.estimate, _name(each, ", ")
    if math.isnan(each.value):
        return _undefined(name, estimate)
    if not found.has_intervals:
        return _("{rule}: {outcome}").format(rule=name, outcome=value_of(metric, estimate)) + "."
    return _("{metric}: {value} ({interval}: {limits}).").format(
        metric=name,
        value=value_of(metric, estimate),
        interval=interval_title(found),
        limits=reason(estimate) if math.isnan(estimate.low) else interval(metric, estimate),
    )


def points_of(figures: Figures) -> list[EstimateRow]:
    """The metrics with a parameter: at each stated prevalence, for those that it changes."""
    return [
        each
        for there in (figures, *figures.at_prevalence)
        for side in there.performances
        for each in side.metrics.values()
        if each.metric.is_on_a_curve
        and not (there.at_prevalence and each.metric.depends_on_prevalence)
    ]


def thresholds_section(of: Sequence[Figures], said: Sequence[str] = ()) -> Section:
    """`said` are the ids of the metrics that already have their sentence."""
    points = [each for figures in of for each in points_of(figures)]
    ids = list(dict.fromkeys(each.ref.id for each in points))
    points.sort(key=lambda each: ids.index(each.ref.id))
    several = len(of) > 1 or of[0].compared
    blocks = [*_table(points, several, bool(of[0].at_prevalence))]
    for each in points:
        if math.isnan(each.value) and each.ref.id not in said:
            whose = f" ({side_name(each.classifier)})" * several
            blocks.append(Sentence(_undefined(_name(each, ", ") + whose, each.estimate)))
    methods = {str(each.estimate.method) for each in points}
    if of_folds := {method for method in methods if method.endswith("_folds")}:
        note = _("Each is a mean over the folds, which have their own thresholds.")
        if any(method.startswith("profile_score") for method in of_folds):
            note += " " + _("An operating point's variance is not multiplied by the folds' factor.")
        blocks.append(Sentence(note))
    return Section("points", _("Operating points"), blocks, needs_title=True)


def _table(points: Sequence[EstimateRow], several: bool, stated: bool) -> Iterator[Block]:
    rows: list[list[Cell]] = []
    shown = fitting(_RATES)
    for each in points:
        if isinstance(point := each.estimate, OperatingPoint) and not math.isnan(point.value):
            rates: list[Cell] = [Value(METRICS[n], Estimate(getattr(point, n))) for n in shown]
            if stated and each.prevalence is None and "precision" in shown:
                rates[-1] = ""  # the sample's precision would pass for the population's
            sign = "≤" if each.classifier.lower_is_positive else "≥"
            alerts = sign * (not isinstance(point.threshold, NoAlertThreshold))
            alerts += exact(each.classifier.shortened(point.threshold))
            whose = [side_name(each.classifier)] * several
            rows.append([_name(each, "\n"), *whose, alerts, *rates])
    if not rows:
        return
    titles = [_("Recall"), _("FPR"), _("Precision")][: len(shown)]
    header = [_("Measure"), *[_("Classifier")] * several, _("Alerts at"), *titles]
    yield Table(header, rows, "l" * several + "ll" + "r" * len(shown))
    note = _(
        "Each threshold was found on these cases, and may miss its condition on new ones. The "
        "measures' intervals allow for the right threshold being unknown."
    )
    if any(isinstance(each.metric.at, int) for each in points):
        note += " " + _("At the end of a top, tied cases count in proportion.")
    if any(isinstance(getattr(each.estimate, "threshold", 0), NoAlertThreshold) for each in points):
        note += " " + _('With "never", no threshold finds a positive within the condition.')
    yield Sentence(note)
