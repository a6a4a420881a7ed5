"""The answer as a journal gives it: each measure by name, with its cases and its interval."""

import math
from collections.abc import Iterator

from fourfold.i18n import _
from fourfold.model.figures import Figures
from fourfold.model.finding import Finding
from fourfold.model.findings import SampleFindings
from fourfold.report.emphasis import has_a_truth
from fourfold.report.names import interval_title
from fourfold.report.notation import interval, percent, value_of
from fourfold.report.population import at_prevalence
from fourfold.report.sections.points.named_measures import finding_sentence
from fourfold.report.table_cells import OutOf


def headline_sentences(found: SampleFindings) -> Iterator[str]:
    sentence = _("Sensitivity is {recall} and specificity {specificity}.")
    if not has_a_truth():
        sentence = _(
            "Positive percent agreement is {recall} and negative percent agreement {specificity}."
        )
    yield _filled(sentence, ("recall", "specificity"), found.overall, found)
    yield from in_each_population(found)


def in_each_population(found: SampleFindings) -> Iterator[str]:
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


def _filled(sentence: str, names: tuple[str, str], figures: Figures, found: SampleFindings) -> str:
    """If one of the two is undefined, each has a sentence of its own."""
    both = [figures.first.metrics[name] for name in names]
    if any(math.isnan(each.value) for each in both):
        return " ".join(finding_sentence(each, found) for each in both)
    told = {each.ref.id: _with_its_interval(each, found) for each in both}
    own = percent(found.overall.first.metrics["prevalence"].value)
    return at_prevalence(figures.prevalence, sentence.format(prevalence=own, **told))


def _with_its_interval(each: Finding, found: SampleFindings) -> str:
    metric, estimate, side = each.metric, each.estimate, found.overall.first
    details = []
    fraction = each.ref.of_counts.fraction
    if fraction and side.counts and not (each.prevalence or found.labelling):
        details.append(str(OutOf(*fraction(side.table))))
    if not math.isnan(estimate.low):
        details.append(
            _("{interval}: {limits}").format(
                interval=interval_title(found), limits=interval(metric, estimate)
            )
        )
    value = percent(each.value) if metric.percent else value_of(metric, estimate)
    return f"{value} ({_('; ').join(details)})" if details else value
