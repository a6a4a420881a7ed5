"""Changes over time in words, the periods that are empty or partial, and a cap on their alerts."""

import math
from collections.abc import Iterator

from fourfold.core.caution import Severity
from fourfold.core.results import Budget, SampleData, Swing
from fourfold.core.rule import Rule
from fourfold.core.sample import PERIODS, Dimension
from fourfold.core.settings import Settings
from fourfold.i18n import _
from fourfold.options import table as opt
from fourfold.report.blocks import Section, Sentence
from fourfold.report.names import about, names_of, rule_words
from fourfold.report.notation import count, percent
from fourfold.report.sections.cautions import of_all_sentence
from fourfold.report.wordings.of_time import observed_span
from fourfold.stats.registry import METRICS
from fourfold.text import printable

_MOST_NAMED = 5


def time_dimension(found: SampleData) -> Dimension:
    return found.groups[0].slice.dimensions[0]


def period_name(settings: Settings) -> str:
    names = _("hour"), _("day"), _("week"), _("month"), _("quarter"), _("year")
    return names[PERIODS.index(str(settings[opt.PERIOD]))]


def steady_sentences(found: SampleData) -> Iterator[Sentence]:
    timeline = found.timeline
    if not timeline or timeline.shifts or any(each.shown for each in timeline.trends):
        return
    if refs := dict.fromkeys(each.ref for each in timeline.trends):
        said = _("Over {n} periods, no steady rise or fall is shown in {metrics}.")
        if len(found.overall.performances) > 1:
            said = _("Over {n} periods, none of them shows a steady rise or fall in {metrics}.")
        said = said.format(n=count(timeline.followed), metrics=names_of(refs))
        yield Sentence(of_all_sentence(said) if timeline.of_all else said)
        yield from _swing_sentences(timeline.swing, len(found.overall.performances) > 1)
    elif not any(
        found.undermines(Severity.NO_LIMITS, METRICS[name]) for name in ("recall", "roc_auc")
    ):
        yield Sentence(_("There are too few periods, or too few errors, to look for a trend."))


def _swing_sentences(swing: Swing | None, several: bool) -> Iterator[Sentence]:
    if swing:
        low, high = (observed_span(swing, span, None) for span in (swing.low, swing.high))
        said = _("But {metric} varies, from {low} to {high}.")
        said = said.format(metric=names_of([swing.ref]), low=low, high=high)
        yield Sentence(about(swing.classifier, said) if several else said, "open")


def calendar_sentences(found: SampleData) -> Iterator[Sentence]:
    if not (found.timeline and (calendar := time_dimension(found).calendar)):
        return
    late = [tick for tick in calendar.ticks if calendar.name(tick) in found.timeline.late]
    for ticks, sentence in (
        (late, _("Too recent to be judged: {periods}.")),
        (sorted(calendar.partial), _("Covered only in part: {periods}.")),
        (calendar.empty, _("With no case: {periods}.")),
    ):
        more = [f"... (+{len(ticks) - _MOST_NAMED})"] * (len(ticks) > _MOST_NAMED)
        if ticks:
            named = [*map(calendar.name, ticks[:_MOST_NAMED]), *more]
            yield Sentence(sentence.format(periods=", ".join(named)))
    if calendar.in_utc:
        yield Sentence(_("The periods are in UTC.[[ For another zone, give --timezone.]]"))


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
