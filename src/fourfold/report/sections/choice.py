"""The threshold that was chosen, and what to expect of it."""

from collections.abc import Iterator

from fourfold.i18n import N_, _
from fourfold.report.blocks import Block, Document, Section, Sentence, Table
from fourfold.report.notation import exact, figure, interval, value_of
from fourfold.report.population import at_prevalence, stated_prevalence
from fourfold.report.sections.answer import threshold_sentence
from fourfold.report.sections.tables import in_a_sentence, interval_title, name_of, reason
from fourfold.stats.registry import METRICS

_ALTERNATIVES = {
    "half": N_("Threshold 0.5"),
    "always": N_("Always alerting"),
    "never": N_("Never alerting"),
}


def choice_section(document: Document) -> Section:
    return Section("choice", "", list(_blocks(document)) if "objective" in document else [])


def _blocks(document: Document) -> Iterator[Block]:
    objective, threshold = document["objective"], exact(document["threshold"])
    metric, expected = METRICS[objective["name"]], objective["expected"]
    values = {"threshold": threshold, "metric": name_of(metric, document)}
    if all(rule["outcome"] == "met" for rule in document.get("requirements", ())):
        chosen = _("The best threshold for {metric} is {threshold}.")
        if document["threshold"] is None:
            chosen = _("For {metric}, no threshold does better than never alerting.")
        chosen = chosen.format(metric=in_a_sentence(values["metric"]), threshold=threshold)
        if "requirements" in document:
            chosen += " " + _("Only those that satisfy the rules were considered.")
        yield Sentence(at_prevalence(stated_prevalence(document), chosen), "lead")
    else:
        nearest = _("No threshold satisfies the rules on this data. The nearest is {threshold}.")
        yield Sentence(nearest.format(**values), "fail")
    yield Sentence(threshold_sentence(document, document["threshold"]))
    low, high = (exact(document["threshold_range"][end]) for end in ("low", "high"))
    if low != high:
        yield Sentence(
            _(
                "Thresholds from {low} to {high} are about as good: resamples chose among them."
            ).format(low=low, high=high)
        )
    rows = [
        [
            _("Expected on new data"),
            value_of(metric, expected),
            reason(expected) if expected["value"] is None else interval(metric, expected),
        ],
        [_("On this data (optimistic)"), figure(metric, objective["apparent"]), ""],
    ]
    rows += [
        [_(wording), figure(metric, objective["alternatives"][name]), ""]
        for name, wording in _ALTERNATIVES.items()
        if name in objective["alternatives"]
    ]
    yield Table(["", values["metric"], interval_title(document)], rows, "lrl")
