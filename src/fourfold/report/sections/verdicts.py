"""What a negative and a positive can be trusted for."""

from collections.abc import Iterator

from fourfold.i18n import N_, _
from fourfold.report.blocks import Document, Section, Sentence, Tone
from fourfold.report.notation import NO_BREAK, interval, percent, stated
from fourfold.stats.registry import METRICS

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


def tone_of(outcome: str) -> Tone:
    return "pass" if outcome in ("pass", "met") else "fail" if outcome == "fail" else "open"


def verdicts_section(document: Document) -> Section:
    blocks = [
        sentence
        for figures in document.get("at_prevalence") or [document]
        if "verdicts" in figures
        for sentence in _verdicts(figures, document["metrics"])
    ]
    return Section("verdicts", _("Verdicts"), blocks)


def _verdicts(figures: Document, sample: Document) -> Iterator[Sentence]:
    values = {
        "missed": percent(sample["false_negative_rate"]["value"]),
        "alerts": percent(figures["metrics"]["alert_rate"]["value"]),
    }
    if (
        sample["recall"]["value"] is not None
        and figures["metrics"]["alert_rate"]["value"] is not None
    ):
        prevalence = figures.get("prevalence")
        shown = stated(prevalence) if prevalence else percent(sample["prevalence"]["value"])
        yield Sentence(
            _(
                "With {prevalence} of cases positive, it alerts on {alerts} and misses {missed} "
                "of the positives."
            ).format(prevalence=shown, **values)
        )
    for name, verdict in figures["verdicts"].items():
        outcome = verdict["outcome"]
        yield Sentence(f"{_(_QUESTIONS[name])} {_(_ANSWERS[outcome])}", tone_of(outcome))
        yield Sentence(_("; ").join(map(_rule, verdict["rules"])), "detail")


def _rule(judged: Document) -> str:
    limits = interval(METRICS[judged["metric"]], judged["estimate"], (judged["bound"],))
    text = f"{judged['rule']} {_(OUTCOMES[judged['outcome']])}"
    return text.replace(" ", NO_BREAK) + (f" ({limits})" if limits else "")
