"""The trend in words, the periods that are empty or partial, and a cap on each one's alerts."""

import math
from collections.abc import Iterator

from fourfold.i18n import _
from fourfold.model.calendar import PERIODS
from fourfold.model.findings import SampleFindings
from fourfold.model.kinds.in_use import Budget, Trend
from fourfold.model.rule import Rule
from fourfold.model.sample import Dimension
from fourfold.model.settings import Settings
from fourfold.options import table as opt
from fourfold.report.blocks import Section, Sentence
from fourfold.report.names import group_name, names_of, rule_words
from fourfold.report.notation import count, figure, percent
from fourfold.report.sections.wordings import wording
from fourfold.text import printable

_MOST_NAMED = 5


def time_dimension(found: SampleFindings) -> Dimension:
    return found.groups[0].slice.dimensions[0]


def period_name(settings: Settings) -> str:
    names = _("hour"), _("day"), _("week"), _("month"), _("quarter"), _("year")
    return names[PERIODS.index(str(settings[opt.PERIOD]))]


@wording
def trend(trends: list[Trend]) -> str:
    said = []
    for each in trends[:_MOST_NAMED]:
        change = _("{metric} fell from about {first} to {last}")
        if each.last > each.first:
            change = _("{metric} rose from about {first} to {last}")
        first, last = (figure(each.ref.metric, value) for value in (each.first, each.last))
        change = change.format(metric=names_of([each.ref]), first=first, last=last)
        if each.slice.dimensions:
            change = _("in {group}, {change}").format(group=group_name(each.slice), change=change)
        said.append(change)
    return _(
        "From the first period to the last, {changes}. That trend is more than chance explains, so "
        "the overall figures may not hold today."
    ).format(changes=_("; ").join([*said, *["..."] * (len(trends) > _MOST_NAMED)]))


def steady_sentences(found: SampleFindings) -> Iterator[Sentence]:
    if not found.timeline or any(each.shown for each in found.timeline.trends):
        return
    if refs := dict.fromkeys(each.ref for each in found.timeline.trends):
        said = _("Over {n} periods, no steady rise or fall is shown in {metrics}.")
        yield Sentence(said.format(n=count(len(found.timeline.periods)), metrics=names_of(refs)))
    else:
        yield Sentence(_("There are too few periods, or too few errors, to look for a trend."))


def calendar_sentences(found: SampleFindings) -> Iterator[Sentence]:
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


def budget_section(found: SampleFindings) -> Section:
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
