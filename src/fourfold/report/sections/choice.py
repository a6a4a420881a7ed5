"""The threshold that was chosen, and what to expect of it."""

import math
from collections.abc import Iterator

from fourfold.core.caution import Severity
from fourfold.core.classifier import NoAlertThreshold
from fourfold.core.estimate import Estimate
from fourfold.core.findings import Choice, SampleData
from fourfold.i18n import N_, _
from fourfold.report.blocks import Block, Cell, Interval, Section, Sentence, Table, Value
from fourfold.report.names import interval_title, name_of, names_of, reason
from fourfold.report.notation import exact
from fourfold.report.population import at_prevalence
from fourfold.report.sections.answer import threshold_sentence
from fourfold.report.sections.cautions import at_face_value
from fourfold.report.sections.costs import stakes_sentences

_ALTERNATIVES = {
    "half": N_("Threshold 0.5"),
    "always": N_("Always alerting"),
    "never": N_("Never alerting"),
}


def choice_section(found: SampleData) -> Section:
    return Section("choice", "", list(_blocks(found, found.choice)) if found.choice else [])


def _blocks(found: SampleData, choice: Choice) -> Iterator[Block]:
    classifier, ref = found.overall.first.classifier, choice.apparent.ref
    threshold = exact(classifier.shown_threshold)
    doubted = found.undermines(Severity.NO_CONCLUSION, ref.metric)
    # A group may have no case for a rule to be about.
    judged = [j for j in found.requirements if j.outcome != "no_data" or not j.finding.slice.key]
    if all(each.outcome == "met" or each.undermined_by for each in judged):
        chosen = _("The best threshold for {metric} is {threshold}.")
        if isinstance(classifier.threshold, NoAlertThreshold):
            chosen = _("For {metric}, no threshold does better than never alerting.")
            if found.undermines(Severity.NO_WINNER, ref.metric):
                chosen = at_face_value(chosen)
        elif doubted:
            chosen = _("The search for {metric} ends at a threshold of {threshold}, but see above.")
        chosen = chosen.format(metric=names_of([ref]), threshold=threshold)
        if found.requirements and not doubted:
            chosen += " " + _("Only those that satisfy the rules were considered.")
        yield Sentence(
            at_prevalence(found.stated_prevalence, chosen), "plain" if doubted else "lead"
        )
    else:
        nearest = _("No threshold satisfies the rules on this data. The nearest is {threshold}.")
        yield Sentence(nearest.format(threshold=threshold), "fail")
    yield Sentence(threshold_sentence(classifier))
    yield from map(Sentence, stakes_sentences(found))
    low, high = map(exact, choice.similar_shown)
    if low != high:
        yield Sentence(
            _(
                "Thresholds from {low} to {high} are about as good: resamples chose among them."
            ).format(low=low, high=high)
        )
    yield Table(["", name_of(ref), interval_title(found)], _rows(choice), "lrl")


def _rows(choice: Choice) -> list[list[Cell]]:
    metric, expected = choice.expected.metric, choice.expected.estimate
    limits = reason(expected) if math.isnan(expected.value) else Interval(metric, expected)
    others = {_("On this data (optimistic)"): choice.apparent.value}
    for name, wording in _ALTERNATIVES.items():
        if name in choice.alternatives:
            others[_(wording)] = choice.alternatives[name]
    rows: list[list[Cell]] = [[n, Value(metric, Estimate(v)), ""] for n, v in others.items()]
    return [[_("Expected on new data"), Value(metric, expected), limits], *rows]
