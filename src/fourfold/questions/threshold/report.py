"""The report on a chosen threshold: that of an evaluation, after the choice."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, NotRequired, TypedDict

from fourfold.core.caution import Severity
from fourfold.core.classifier import NoAlertThreshold
from fourfold.core.estimate import Estimate
from fourfold.core.metric import MetricRef
from fourfold.core.results import Choice, SampleData
from fourfold.i18n import N_, _, ngettext
from fourfold.questions.evaluate.report import sections
from fourfold.questions.threshold.analysis import ThresholdData
from fourfold.questions.threshold.by_cost import OwnThresholds
from fourfold.report import shapes
from fourfold.report.blocks import Block, Cell, Explorer, Interval, Section, Sentence, Table, Value
from fourfold.report.names import fitting, in_unit, interval_title, name_of, names_of, reason
from fourfold.report.notation import decimal, exact, stated
from fourfold.report.outline import Outline, register
from fourfold.report.population import at_prevalence
from fourfold.report.sections.answer import threshold_sentence
from fourfold.report.sections.cautions import at_face_value
from fourfold.report.sections.costs import stakes_sentences
from fourfold.report.sections.explorers import BY_PREVALENCE, cells_sentence, measures_table
from fourfold.report.sections.layout import named_title, on_a_page, usual_charts
from fourfold.report.wordings.catalogue import message_of, wording
from fourfold.text import listed

_ALTERNATIVES = {
    "half": N_("Threshold 0.5"),
    "always": N_("Always alerting"),
    "never": N_("Never alerting"),
}


def choice_section(found: ThresholdData) -> Section:
    return Section("choice", "", list(_blocks(found, found.choice)) if found.choice else [])


def _blocks(found: ThresholdData, choice: Choice) -> Iterator[Block]:
    classifier, ref = found.overall.first.classifier, choice.apparent.ref
    threshold = exact(classifier.shown_threshold)
    doubted = found.undermines(Severity.NO_CONCLUSION, ref.metric)
    # A group may have no case for a rule to be about.
    judged = [j for j in found.requirements if j.outcome != "no_data" or not j.row.slice.key]
    if all(each.outcome == "met" or each.undermined_by for each in judged):
        chosen = _("The best threshold for {metric} is {threshold}.")
        if isinstance(classifier.threshold, NoAlertThreshold):
            chosen = _("For {metric}, no threshold does better than never alerting.")
            if found.undermines(Severity.NO_WINNER, ref.metric):
                chosen = at_face_value(chosen)
        elif doubted:
            chosen = _("The search for {metric} ends at a threshold of {threshold}, but see above.")
        chosen = chosen.format(metric=names_of([ref]), threshold=threshold)
        if judged and not doubted:
            chosen += " " + _("Only those that satisfy the rules were considered.")
        yield Sentence(
            at_prevalence(found.stated_prevalence, chosen), "plain" if doubted else "lead"
        )
    else:
        nearest = _("No threshold satisfies the rules on this data. The nearest is {threshold}.")
        yield Sentence(nearest.format(threshold=threshold), "fail")
    yield Sentence(threshold_sentence(classifier))
    yield from (
        Sentence(message_of(c), "open") for c in found.cautions if c.code == "rule_on_interval"
    )
    yield from map(Sentence, stakes_sentences(found))
    low, high = map(exact, choice.similar_shown)
    if low != high:
        yield Sentence(
            _(
                "Thresholds from {low} to {high} are about as good: resamples chose among them."
            ).format(low=low, high=high)
        )
    rows = _rows(choice)
    if own := found.by_cost:
        cells = Value(ref.metric, own.cost), Interval(ref.metric, own.cost)
        rows.insert(2, [_("A threshold for each case"), *cells])
    yield Table(["", name_of(ref), interval_title(found)], rows, "lrl")
    if own:
        yield Sentence(" ".join(_beside_own_thresholds(own, found)))


def _beside_own_thresholds(own: OwnThresholds, found: ThresholdData) -> Iterator[str]:
    difference = own.difference
    if difference.high < 0:
        sentence = _(
            "On new data, cutting each case where its own costs imply would save about {amount} "
            "per case on this single threshold ({interval}: {low} to {high})."
        )
    elif difference.low > 0:
        sentence = _(
            "On new data, cutting each case where its own costs imply would cost about {amount} "
            "more per case than this single threshold ({interval}: {low} to {high})."
        )
    else:
        sentence = _(
            "These data do not show whether it is cheaper to cut each case where its own costs "
            "imply."
        )
    low, high = (decimal(end) for end in sorted([abs(difference.low), abs(difference.high)]))
    amount = in_unit(decimal(abs(difference.value)))
    yield sentence.format(amount=amount, interval=interval_title(found), low=low, high=high)
    if own.miscalibrated:
        yield _(
            "That is with the probabilities as they are. They are miscalibrated, which misplaces "
            "each case's threshold, so recalibrate them and compare again."
        )
    if not difference.low > 0:
        yield _(
            "That rule needs the costs to be known before the decision.[[ To evaluate it, give "
            "--threshold by-cost to fourfold evaluate.]]"
        )


@wording
def rule_on_interval(
    rules: Sequence[str], threshold: float, objective: MetricRef, values: tuple[float, float] | None
) -> str:
    said = [
        ngettext(
            "A rule is judged on its interval. To judge the estimate alone, write it as {rules}.",
            "Rules are judged on their intervals. To judge the estimates alone, write them as "
            "{rules}.",
            len(rules),
        ).format(rules=listed(rules))
    ]
    if values:
        value, chosen = (str(Value(objective.metric, Estimate(each))) for each in values)
        sentence = _(
            "The threshold would then be {threshold}, and {metric} {value} instead of {chosen} on "
            "this data."
        )
        metric = names_of([objective])
        said.append(
            sentence.format(threshold=exact(threshold), metric=metric, value=value, chosen=chosen)
        )
    else:
        said.append(_("This threshold would then be enough."))
    said.append(_("But a bound that only the estimate meets may well fail on new data."))
    return " ".join(said)


def _rows(choice: Choice) -> list[list[Cell]]:
    metric, expected = choice.expected.metric, choice.expected.estimate
    limits = reason(expected) if math.isnan(expected.value) else Interval(metric, expected)
    others = {_("On this data (optimistic)"): choice.apparent.value}
    for name, label in _ALTERNATIVES.items():
        if name in choice.alternatives:
            others[_(label)] = choice.alternatives[name]
    rows: list[list[Cell]] = [[n, Value(metric, Estimate(v)), ""] for n, v in others.items()]
    return [[_("Expected on new data"), Value(metric, expected), limits], *rows]


def threshold_slider(found: SampleData) -> Section:
    if not (choice := found.choice):
        return Section("explore", "", [])
    shown = fitting(("recall", "specificity", *BY_PREVALENCE))
    stops = choice.along(tuple(dict.fromkeys((choice.apparent.ref.id, *shown))))
    frames: list[list[Sentence | Table]] = [
        [Sentence(cells_sentence(stop.counts)), measures_table({_("Value"): stop.metrics}, found)]
        for stop in stops
        if stop.counts
    ]
    labels = [exact(stop.classifier.shown_threshold) for stop in stops]
    note = _("These figures are counted on this data, and flatter the threshold that it chose.")
    if prevalence := found.stated_prevalence:
        more = _("The counts are the sample's; the measures are at a prevalence of {prevalence}.")
        note += " " + more.format(prevalence=stated(prevalence))
    start = labels.index(exact(found.overall.first.classifier.shown_threshold))
    return Section(
        "explore",
        "",
        [Explorer("threshold", _("Try another threshold:"), labels, frames, start, note)],
    )


class ObjectiveValues(TypedDict):
    name: str
    apparent: float
    expected: Estimate
    alternatives: Annotated[Mapping[str, float], "always, never and, for probabilities, half."]


class ThresholdRange(TypedDict):
    """Thresholds that are about as good."""

    low: shapes.Threshold
    high: shapes.Threshold


class ThresholdKeys(TypedDict):
    objective: ObjectiveValues
    threshold_range: ThresholdRange
    by_cost: NotRequired[OwnThresholds]


def _keys(found: ThresholdData) -> ThresholdKeys:
    choice = found.choice
    assert choice
    keys: ThresholdKeys = {
        "objective": {
            "name": choice.apparent.ref.id,
            "apparent": choice.apparent.value,
            "expected": choice.expected.estimate,
            "alternatives": choice.alternatives,
        },
        "threshold_range": {"low": choice.similar[0], "high": choice.similar[1]},
    }
    if found.by_cost:
        keys["by_cost"] = found.by_cost
    return keys


def _on_a_page(found: ThresholdData, interactive: bool) -> Iterator[Section]:
    own = sections(found, True, [choice_section(found)])
    return on_a_page(found, own, interactive, threshold_slider(found) if interactive else None)


register(
    ThresholdData,
    Outline(
        title=lambda found: named_title(found, _("Choice of a threshold")),
        short=lambda found: sections(found, False, [choice_section(found)]),
        full=_on_a_page,
        charts=usual_charts,
        keys=_keys,
    ),
)
