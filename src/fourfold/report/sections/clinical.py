"""The answer as a journal gives it, and the probability of the condition after the test."""

import math
from collections.abc import Iterator

from fourfold.core.estimate import Estimate
from fourfold.core.results import SampleData
from fourfold.core.row import ByMetric, EstimateRow
from fourfold.core.table import Figures
from fourfold.i18n import _
from fourfold.report.blocks import Section, Sentence
from fourfold.report.names import about, has_a_truth, interval_title, is_clinical
from fourfold.report.notation import interval, percent, stated, value_of
from fourfold.report.population import at_prevalence
from fourfold.report.sections.cautions import (
    at_face_value,
    at_the_default,
    is_undermined,
    of_answered_sentence,
)
from fourfold.report.sections.named_metrics import finding_sentence
from fourfold.report.sections.tables import counts_behind
from fourfold.stats.registry import METRICS


def headline_sentences(found: SampleData) -> Iterator[str]:
    sentence = _("Sensitivity is {recall} and specificity {specificity}.")
    if not has_a_truth():
        sentence = _(
            "Positive percent agreement is {recall} and negative percent agreement {specificity}."
        )
    yield _filled(sentence, ("recall", "specificity"), found.overall, found)
    yield from in_each_population(found)


def in_each_population(found: SampleData) -> Iterator[str]:
    for figures in found.overall.populations:
        names = "precision", "npv"
        sentence = _(
            "At the study's own prevalence of {prevalence}, the positive predictive value is "
            "{precision} and the negative {npv}."
        )
        if not has_a_truth():
            names = "accuracy", "kappa"
            sentence = _("Overall agreement is {accuracy} and kappa {kappa}.")
        elif figures.prevalence:
            sentence = _("The positive predictive value is {precision} and the negative {npv}.")
        yield _filled(sentence, names, figures, found)


def _filled(sentence: str, names: tuple[str, str], figures: Figures, found: SampleData) -> str:
    """If one of the two is undefined, each has a sentence of its own."""
    both = [figures.first.metrics[name] for name in names]
    if any(math.isnan(each.value) for each in both):
        return " ".join(finding_sentence(each, found) for each in both)
    told = {each.ref.id: _with_its_interval(each, found) for each in both}
    own = percent(found.overall.first.metrics["prevalence"].value)
    return at_prevalence(figures.prevalence, sentence.format(prevalence=own, **told))


def _with_its_interval(each: EstimateRow, found: SampleData) -> str:
    metric, estimate, side = each.metric, each.estimate, found.overall.first
    details = []
    if side.counts and not found.labelling and (cases := counts_behind(each, found, side)):
        details.append(str(cases))
    if not math.isnan(estimate.low):
        details.append(
            _("{interval}: {limits}").format(
                interval=interval_title(found), limits=interval(metric, estimate)
            )
        )
    value = percent(each.value) if metric.percent else value_of(metric, estimate)
    return f"{value} ({_('; ').join(details)})" if details else value


_SHARE = METRICS["precision"]


def after_the_test(metrics: ByMetric) -> dict[str, Estimate]:
    """The probability of the condition after a positive result, and after a negative one."""
    npv = metrics["npv"].estimate
    return {
        "positive": metrics["precision"].estimate,
        "negative": Estimate(1 - npv.value, 1 - npv.high, 1 - npv.low),
    }


def post_test_section(found: SampleData) -> Section:
    said = list(_sentences(found)) if is_clinical() and found.overall.size.has_both_classes else []
    return Section("post-test", _("From pre-test to post-test probability"), [*map(Sentence, said)])


def _sentences(found: SampleData) -> Iterator[str]:
    for figures in found.overall.populations:
        for side in figures.having("precision"):
            after = after_the_test(side.metrics)
            if any(math.isnan(each.value) for each in after.values()):
                continue
            before = figures.prevalence
            if not before and side.metrics["prevalence"].is_withheld:
                continue
            sentence = _(
                "A pre-test probability of {before} becomes {positive} after a positive result, "
                "and {negative} after a negative one."
            ).format(
                before=stated(before) if before else percent(side.metrics["prevalence"].value),
                **{result: _told(each) for result, each in after.items()},
            )
            if is_undermined(side.metrics["precision"], found):
                sentence = at_face_value(sentence)
            elif side.classifier.assumed_threshold:
                sentence = at_the_default(sentence)
            elif found.of_all:
                sentence = of_answered_sentence(sentence)
            yield about(side.classifier, sentence) if found.overall.compared else sentence


def _told(share: Estimate) -> str:
    limits = "" if math.isnan(share.low) else f" ({interval(_SHARE, share)})"
    return percent(share.value) + limits
