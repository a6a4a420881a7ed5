"""What a negative and a positive can be trusted for."""

import math
from collections.abc import Iterator

from fourfold.i18n import N_, _
from fourfold.model.estimate import NO_COUNTS
from fourfold.model.figures import ByMetric, Figures
from fourfold.model.finding import Judgement
from fourfold.model.findings import SampleFindings
from fourfold.report.blocks import Section, Sentence, Tone
from fourfold.report.names import rule_words
from fourfold.report.notation import NO_BREAK, interval, percent, stated, value_of

_QUESTIONS = {
    "rule_out": N_("Can a negative be trusted, as screening needs?"),
    "rule_in": N_("Can a positive be trusted, as diagnosis needs?"),
}
_ANSWERS = {
    "pass": N_("Yes."),
    "fail": N_("No."),
    "unproven": N_("Not shown by these data."),
    "no_data": N_("No data to tell."),
}
OUTCOMES = {
    "pass": N_("pass"),
    "met": N_("met on this data"),
    "fail": N_("fail"),
    "unproven": N_("unproven"),
    "no_data": N_("no data"),
}
# As a sentence has it.
_AS_SAID = OUTCOMES | {"pass": N_("reached"), "fail": N_("not reached")}


def _tone_of(outcome: str) -> Tone:
    return "pass" if outcome in ("pass", "met") else "fail" if outcome == "fail" else "open"


def verdicts_section(found: SampleFindings) -> Section:
    blocks = [
        sentence
        for figures in found.overall.populations
        if figures.first.verdicts
        for sentence in _verdicts(figures, found.overall.first.metrics)
    ]
    return Section("verdicts", _("Verdicts"), blocks)


def _verdicts(figures: Figures, sample: ByMetric) -> Iterator[Sentence]:
    missed, alerts = sample["false_negative_rate"].value, figures.first.metrics["alert_rate"].value
    if not math.isnan(missed + alerts):
        prevalence = figures.prevalence
        shown = stated(prevalence) if prevalence else percent(sample["prevalence"].value)
        yield Sentence(
            _(
                "With {prevalence} of cases positive, it alerts on {alerts} and misses {missed} "
                "of the positives."
            ).format(prevalence=shown, missed=percent(missed), alerts=percent(alerts))
        )
    for name, verdict in figures.first.verdicts.items():
        outcome = verdict.outcome
        answer, tone = _(_ANSWERS[outcome]), _tone_of(outcome)
        if outcome == "unproven" and sample["recall"].estimate.reason == NO_COUNTS:
            answer = _("At these rates, yes; but without counts that is not proven.")
        if verdict.undermined_by:
            withheld = _("No verdict, given the caution above.")
            answer, tone = _("At face value, no.") if outcome == "fail" else withheld, "open"
        yield Sentence(f"{_(_QUESTIONS[name])} {answer}", tone)
        yield Sentence(_("; ").join(map(_rule, verdict.judgements)), "detail")


def _rule(judged: Judgement) -> str:
    estimate = judged.finding.estimate
    write = value_of if estimate.reason == NO_COUNTS else interval
    limits = write(judged.finding.metric, estimate, (judged.rule.bound,))
    text = _("{rule}: {outcome}").format(
        rule=rule_words(judged.rule, opens=True), outcome=_(_AS_SAID[judged.outcome])
    )
    return text.replace(" ", NO_BREAK) + (f" ({limits})" if limits else "")
