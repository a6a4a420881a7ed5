"""Changes over time in words, the periods that are empty or partial, and a cap on their alerts."""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby

from fourfold.core.caution import Severity
from fourfold.core.findings import SampleData
from fourfold.core.kinds.in_use import Budget, Shift, Span, Swing, Trend
from fourfold.core.rule import Rule
from fourfold.core.sample import PERIODS, Dimension, Slice, Thinning
from fourfold.core.settings import Settings
from fourfold.i18n import _
from fourfold.options import table as opt
from fourfold.report.blocks import Section, Sentence
from fourfold.report.names import about, group_name, names_of, rule_words
from fourfold.report.notation import count, figure, percent
from fourfold.report.sections.wordings import wording
from fourfold.stats.registry import METRICS
from fourfold.text import printable

_MOST_NAMED = 5


def time_dimension(found: SampleData) -> Dimension:
    return found.groups[0].slice.dimensions[0]


def period_name(settings: Settings) -> str:
    names = _("hour"), _("day"), _("week"), _("month"), _("quarter"), _("year")
    return names[PERIODS.index(str(settings[opt.PERIOD]))]


@wording
def latest_period_differs(shifts: list[Shift]) -> str:
    said = []
    named = groupby(shifts[:_MOST_NAMED], lambda each: (each.slice, each.latest.first))
    for (where, start), group in named:
        changes = _("; ").join(
            _("{metric} is {latest}, against {earlier} before").format(
                metric=names_of([each.ref]),
                latest=figure(each.ref.metric, each.latest.value),
                earlier=figure(each.ref.metric, each.earlier.value),
            )
            for each in group
        )
        said.append(_in(where, _("since {start}, {changes}").format(start=start, changes=changes)))
    sentence = _(
        "The latest figures differ: {changes}. The overall figures mix old and new, so they may "
        "not hold today."
    ).format(changes=_joined(said, shifts))
    return " ".join((sentence, *_at_a_half(shifts)))


@wording
def trend(trends: list[Trend], ends: tuple[str, str]) -> str:
    said = []
    for each in trends[:_MOST_NAMED]:
        change = _("{metric} fell from {first} to {last}")
        if each.turn:
            change = _("{metric} went from {first} to {turn}, then to {last}")
        elif each.last.value > each.first.value:
            change = _("{metric} rose from {first} to {last}")
        change = change.format(
            metric=names_of([each.ref]),
            first=_observed(each, each.first, ends[0]),
            turn=each.turn and _observed(each, each.turn, None),
            last=_observed(each, each.last, ends[1]),
        )
        said.append(_in(each.slice, change))
    sentence = _(
        "From the first period to the last, {changes}. That trend is more than chance explains, so "
        "the overall figures may not hold today."
    ).format(changes=_joined(said, trends))
    return " ".join((sentence, *_at_a_half(trends)))


def _observed(of: Trend | Swing, span: Span, understood: str | None) -> str:
    """With its periods, unless it is of that one alone."""
    value = figure(of.ref.metric, span.value)
    if span.first != span.last:
        periods = _("{start} to {end}").format(start=span.first, end=span.last)
        return f"{value} ({periods})"
    return value if span.first == understood else f"{value} ({span.first})"


def _in(where: Slice, change: str) -> str:
    if not where.dimensions:
        return change
    return _("in {group}, {change}").format(group=group_name(where), change=change)


def _joined(said: list[str], changes: Sequence[Trend | Shift]) -> str:
    return _("; ").join([*said, *["..."] * (len(changes) > _MOST_NAMED)])


def _at_a_half(changes: Sequence[Trend | Shift]) -> Iterator[str]:
    if any(each.classifier.rests_on_a_default(each.ref.metric) for each in changes[:_MOST_NAMED]):
        yield _("Figures that need a threshold are at 0.5.")


@wording
def late_labels(thinning: Thinning) -> str:
    said = _(
        "The labels of {periods} are taken to be late: {share} of those cases have a truth, "
        "against {rest} before. They count in the alerts, and in no other figure."
    )
    if not thinning.labelled:
        said = _("From {start} on, no case has a truth: they count in the alerts alone.")
    return said.format(periods=", ".join(thinning.periods), **_shares(thinning))


def thinning_labels(thinning: Thinning, can_weigh: bool) -> str:
    """The words of `labels_depend_on_prediction`, where time is the evidence."""
    said = _(
        "The cases were not labelled evenly: in the last {n} periods, from {start} on, {share} "
        "have a truth, against {rest} before. So the labelled rows alone would give wrong figures. "
        "Remove those periods, or give a longer --period: up to three are taken as late."
    ).format(n=count(len(thinning.periods)), **_shares(thinning))
    advice = _(
        "If the prediction and the period alone decided who got a label, give --partly-labelled."
    )
    return f"{said} {advice}" if can_weigh else said


def _shares(thinning: Thinning) -> dict[str, str]:
    shares = {"share": percent(thinning.share), "rest": percent(thinning.rest)}
    return {"start": thinning.periods[0], **shares}


def steady_sentences(found: SampleData) -> Iterator[Sentence]:
    timeline = found.timeline
    if not timeline or timeline.shifts or any(each.shown for each in timeline.trends):
        return
    if refs := dict.fromkeys(each.ref for each in timeline.trends):
        said = _("Over {n} periods, no steady rise or fall is shown in {metrics}.")
        yield Sentence(said.format(n=count(timeline.followed), metrics=names_of(refs)))
        yield from _swing_sentences(timeline.swing, found.overall.compared)
    elif not any(
        found.undermines(Severity.NO_LIMITS, METRICS[name]) for name in ("recall", "roc_auc")
    ):
        yield Sentence(_("There are too few periods, or too few errors, to look for a trend."))


def _swing_sentences(swing: Swing | None, compared: bool) -> Iterator[Sentence]:
    if swing:
        low, high = (_observed(swing, span, None) for span in (swing.low, swing.high))
        said = _("But {metric} varies, from {low} to {high}.")
        said = said.format(metric=names_of([swing.ref]), low=low, high=high)
        yield Sentence(about(swing.classifier, said) if compared else said, "open")


def calendar_sentences(found: SampleData) -> Iterator[Sentence]:
    if not (found.timeline and (calendar := time_dimension(found).calendar)):
        return
    for ticks, sentence in (
        (sorted(calendar.partial), _("Covered only in part: {periods}.")),
        (calendar.empty, _("With no case: {periods}.")),
    ):
        more = [f"... (+{len(ticks) - _MOST_NAMED})"] * (len(ticks) > _MOST_NAMED)
        if ticks:
            named = [*map(calendar.name, ticks[:_MOST_NAMED]), *more]
            yield Sentence(sentence.format(periods=", ".join(named)))


def budget_section(found: SampleData) -> Section:
    rules = {judged.rule.text: judged.rule for judged in found.requirements}
    said = [Sentence(" ".join(_budget(each, rules[each.rule]))) for each in found.budgets]
    return Section("budget", _("Budget of alerts"), said)


def _budget(budget: Budget, rule: Rule) -> Iterator[str]:
    yield _("Under {rule}, the most alerts are in {busiest}: {n}.").format(
        rule=rule_words(rule),
        busiest=" / ".join(printable(level or _("(empty)")) for level in budget.busiest.values()),
        n=count(budget.most_alerts),
    )
    outlook = _(
        "None of the {all} goes over; the chance that a new one like them does is at most "
        "about {chance}."
    )
    if budget.over:
        outlook = _(
            "Of the {all}, {over} went over; the chance that a new one like them does is about "
            "{chance}."
        )
    yield outlook.format(
        all=count(budget.groups), over=count(budget.over), chance=percent(budget.chance_over)
    )
    recalls = budget.recall, budget.recall_without, budget.recall_on_average
    if (shares := [each for each in recalls if each is not None]) and not math.isnan(shares[0]):
        cost = _(
            "The cap lowers recall to {recall}, from {without} without it; were it to hold only on "
            "average, recall would be {average}."
        )
        if shares[0] >= shares[1]:
            cost = _("The cap costs no recall.")
        recall, without, average = map(percent, shares)
        yield cost.format(recall=recall, without=without, average=average)
