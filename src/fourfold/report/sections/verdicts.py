"""What a negative and a positive can be trusted for."""

from collections.abc import Iterator
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal

from fourfold.core.estimate import NO_COUNTS, Estimate
from fourfold.core.results import SampleData
from fourfold.core.rule import RuleResult, Verdict
from fourfold.core.table import Figures
from fourfold.i18n import N_, _
from fourfold.report.blocks import Section, Sentence, Tone
from fourfold.report.names import names_of, rule_words
from fourfold.report.notation import NO_BREAK, interval, percent, stated, value_of
from fourfold.report.sections.cautions import shows_verdicts
from fourfold.report.sections.on_new_data import on_new_data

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
_RISKS = {
    "rule_out": N_("{share} of all-clears are wrong."),
    "rule_in": N_("{share} of alerts are wrong."),
}
# By verdict, and whether it passes.
_HOLDS = {
    ("rule_out", True): N_("It holds up to {prevalence} prevalence."),
    ("rule_out", False): N_("It would hold up to {prevalence} prevalence."),
    ("rule_in", True): N_("It holds from {prevalence} prevalence."),
    ("rule_in", False): N_("It would take {prevalence} prevalence."),
}
# The caution of a verdict on as many positives as negatives.
_BY_DESIGN = "precision_depends_on_prevalence"
_NEARLY_ALL = 0.98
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


def verdicts_section(found: SampleData) -> Section:
    side, blocks = found.overall.first, []
    if shows_verdicts(side):
        blocks = [said for each in found.overall.populations for said in _verdicts(each, found)]
    elif side.verdicts and side.has_a_table:
        sentence = _(
            "There is no verdict until a threshold is chosen.[[ Give --threshold, or choose one "
            "with fourfold threshold.]]"
        )
        blocks = [Sentence(sentence, "open")]
    elif side.verdicts:
        blocks = [Sentence(_("No verdict, given the caution above."), "open")]
    return Section("verdicts", _("Verdicts"), blocks)


def _verdicts(figures: Figures, found: SampleData) -> Iterator[Sentence]:
    verdicts, sample = figures.first.verdicts, (found.of_all or found.overall).first.metrics
    if found.overall.size.has_both_classes:
        setting = _setting(figures, sample["prevalence"].estimate)
        is_a_clause = verdicts["rule_out"].judgements[0].undermined_by != _BY_DESIGN
        yield Sentence(on_new_data(setting) if found.on_new_data and is_a_clause else setting)
    if found.of_all:
        yield Sentence(_("Here, each missing answer counts as a wrong one."))
    for name, verdict in verdicts.items():
        has_counts = sample["recall"].estimate.reason != NO_COUNTS
        yield verdict_sentence(name, verdict.outcome, verdict.undermined_by, has_counts)
        if said := [*_risk(name, verdict), *_prevalences(name, verdict)]:
            yield Sentence(" ".join(said), "detail")
        yield Sentence(_("; ").join(map(_rule, verdict.judgements)), "detail")


def verdict_sentence(
    name: str, outcome: str, undermined_by: str | None, has_counts: bool = True
) -> Sentence:
    answer, tone = _(_ANSWERS[outcome]), _tone_of(outcome)
    if outcome == "unproven" and not has_counts:
        answer = _("At these rates, yes; but without counts that is not proven.")
    if undermined_by == _BY_DESIGN:
        answer = _("That depends on the prevalence.")
    elif undermined_by:
        withheld = _("No verdict, given the caution above.")
        answer, tone = _("At face value, no.") if outcome == "fail" else withheld, "open"
    return Sentence(f"{_(_QUESTIONS[name])} {answer}", tone)


def _setting(figures: Figures, own: Estimate) -> str:
    verdicts = figures.first.verdicts
    defaults = [name for name, each in verdicts.items() if each.has_default_target]
    targets = _("by default targets") if defaults else _("by your targets")
    if len(defaults) == 1:
        ref = verdicts[defaults[0]].judgements[0].rule.ref
        targets = _("by a default target for {metric}").format(metric=names_of([ref]))
    if figures.prevalence:
        sentence = _("At a prevalence of {prevalence}, {targets}:")
        return sentence.format(prevalence=stated(figures.prevalence), targets=targets)
    if any(each.judgements[0].undermined_by == _BY_DESIGN for each in verdicts.values()):
        return _(
            "As many positives as negatives is a design, and no prevalence: [[give the real one "
            "with --prevalence. Until then|the real one was not stated. Without it]], {targets}:"
        ).format(targets=targets)
    sentence = _("At the prevalence here, {prevalence}, {targets}:")
    if own.method == "median":
        sentence = _("At the studies' median prevalence, {prevalence}, {targets}:")
    return sentence.format(prevalence=percent(own.value), targets=targets)


def _risk(name: str, verdict: Verdict) -> Iterator[str]:
    if verdict.risk.value >= 0 and verdict.judgements[0].undermined_by != _BY_DESIGN:
        yield _(_RISKS[name]).format(share=percent(verdict.risk.value))


def _prevalences(name: str, verdict: Verdict) -> Iterator[str]:
    if where := verdict.holds_for:
        # Rounded inwards, so that the verdict holds at the figure shown.
        edge, rounding = (
            (where.high, ROUND_FLOOR) if name == "rule_out" else (where.low, ROUND_CEILING)
        )
        digits = 2 if edge < _NEARLY_ALL else 4
        shown = stated(float(Context(digits, rounding).plus(Decimal(repr(edge)))))
        yield _(_HOLDS[name, verdict.outcome == "pass"]).format(prevalence=shown)
    elif verdict.judgements[1].outcome == "fail":
        yield _("No prevalence would change that verdict.")


def _rule(judged: RuleResult) -> str:
    estimate = judged.row.estimate
    write = value_of if estimate.reason == NO_COUNTS else interval
    limits = (
        ""
        if judged.undermined_by == _BY_DESIGN
        else write(judged.row.metric, estimate, (judged.rule.bound,))
    )
    text = _("{rule}: {outcome}").format(
        rule=rule_words(judged.rule, opens=True), outcome=_(_AS_SAID[judged.outcome])
    )
    return text.replace(" ", NO_BREAK) + (f" ({limits})" if limits else "")
