"""The user's rules, and how each fared."""

from collections import Counter
from collections.abc import Iterator

from fourfold.i18n import _, ngettext
from fourfold.report.blocks import Block, Document, Section, Sentence, Table
from fourfold.report.notation import (
    count,
    figure,
    interval,
    percent,
    stated,
    value_of,
)
from fourfold.report.sections.subgroups import group_name
from fourfold.report.sections.tables import interval_title
from fourfold.report.sections.verdicts import OUTCOMES
from fourfold.stats.registry import METRICS
from fourfold.text import printable

_MOST_ROWS, _MOST_ADVICE = 24, 3
_WORST_FIRST = ("fail", "no_data", "unproven", "pass", "met")


def requirements_section(document: Document) -> Section:
    blocks = list(_blocks(document)) if "requirements" in document else []
    return Section("requirements", _("Requirements"), blocks)


def _blocks(document: Document) -> Iterator[Block]:
    shown = requirements = document["requirements"]
    if "objective" not in document:
        yield gate_sentence(document)
    if len(requirements) > _MOST_ROWS:
        shown = sorted(requirements, key=lambda r: _WORST_FIRST.index(r["outcome"]))[:_MOST_ROWS]
    yield _table(shown, document)
    if len(shown) < len(requirements):
        yield Sentence(
            _(
                "These are {shown} of {all} checks, worst first. The JSON output has them all."
            ).format(shown=count(len(shown)), all=count(len(requirements)))
        )
    if any("unadjusted" in requirement for requirement in shown):
        yield Sentence(
            _("* Alone it would fail, but among so many groups that may be chance (Holm).")
        )
    for requirement in [r for r in shown if "more_needed" in r][:_MOST_ADVICE]:
        yield Sentence(_advice(requirement))
    for requirement in shown:
        if (resampled := requirement.get("out_of_bag", {})).get("rate") is not None:
            yield Sentence(
                _(
                    "{rule} held for the cases left out in {rate} of resamples; "
                    "expect {value} on new data."
                ).format(
                    rule=printable(requirement["rule"]),
                    rate=percent(resampled["rate"]),
                    value=figure(METRICS[requirement["metric"]], resampled["value"]),
                )
            )


def gate_sentence(document: Document) -> Sentence:
    found = Counter(requirement["outcome"] for requirement in document["requirements"])
    if found["fail"]:
        return Sentence(_("The requirements are not met."), "fail")
    if found["no_data"]:
        return Sentence(_("No requirement fails, but there is no data to judge them all."), "open")
    if found["unproven"] and document["settings"].get("allow_unproven"):
        return Sentence(_("No requirement fails. Not all are proven, which is allowed."), "pass")
    if found["unproven"]:
        return Sentence(_("No requirement fails, but not all are proven."), "open")
    return Sentence(_("The requirements are met."), "pass")


def _scope(requirement: Document) -> str:
    parts = [group_name(requirement["group"])] if requirement["group"] else []
    if requirement["prevalence"] is not None:
        parts.append(_("prevalence {share}").format(share=stated(requirement["prevalence"])))
    return ", ".join(parts)


def _table(requirements: list[Document], document: Document) -> Table:
    scoped, rows = any(map(_scope, requirements)), []
    for requirement in requirements:
        metric, estimate = METRICS[requirement["metric"]], requirement["estimate"]
        rows.append(
            [
                printable(requirement["rule"]),
                *([_scope(requirement) or _("All")] if scoped else []),
                _(OUTCOMES[requirement["outcome"]]) + "*" * ("unadjusted" in requirement),
                value_of(metric, estimate, (requirement["bound"],)),
                interval(metric, estimate, (requirement["bound"],)),
            ]
        )
    header = [_("Rule"), *[_("For")] * scoped, _("Outcome"), _("Value"), interval_title(document)]
    return Table(header, rows, "l" * scoped + "llrl")


def _advice(requirement: Document) -> str:
    more, scope = requirement["more_needed"], _scope(requirement)
    return ngettext(
        "If the estimate holds, about {cases} more case would settle {rule} "
        "(positives among them: {positives}).",
        "If the estimate holds, about {cases} more cases would settle {rule} "
        "(positives among them: {positives}).",
        more["cases"],
    ).format(
        cases=count(more["cases"]),
        positives=count(more["positives"]),
        rule=printable(requirement["rule"]) + (f" [{scope}]" if scope else ""),
    )
