"""Indeterminate results, and what each way of counting them gives."""

from collections.abc import Iterator

from fourfold.i18n import N_, _
from fourfold.report.blocks import Block, Document, Section, Sentence, Table
from fourfold.report.measures import name_of, names_of
from fourfold.report.numbers import count, difference_with_limits, with_limits
from fourfold.stats.registry import METRICS

POLICIES = {
    "exclude": N_("Left out"),
    "positive": N_("As positive"),
    "negative": N_("As negative"),
    "wrong": N_("As wrong"),
}
_ANSWERS = {
    "positive": N_("Predicted positive"),
    "indeterminate": N_("Indeterminate"),
    "negative": N_("Predicted negative"),
}
SIDES = {"candidate": N_("Candidate"), "baseline": N_("Baseline")}


def policy_warning_section(document: Document) -> Section:
    blocks = []
    if names := document.get("indeterminate", {}).get("depends_on_policy"):
        sentence = _(
            "Which test wins depends on how indeterminate results are counted, for: {metrics}. "
            "The four ways are set side by side below."
        )
        blocks.append(Sentence(sentence.format(metrics=names_of(names, document)), "open"))
    return Section("policy", "", blocks)


def indeterminate_section(document: Document) -> Section:
    blocks = list(_blocks(document)) if "indeterminate" in document else []
    return Section("indeterminate", _("Indeterminate results"), blocks, needs_title=True)


def _blocks(document: Document) -> Iterator[Block]:
    found, compared = document["indeterminate"], "differences" in document
    for side, table in found["tables"].items():
        rows = [[_(_ANSWERS[answer]), *map(count, row.values())] for answer, row in table.items()]
        corner = _(SIDES[side]) if compared else ""
        yield Table([corner, _("Truly positive"), _("Truly negative")], rows, "lrr")
    key, cell = ("differences", difference_with_limits) if compared else ("metrics", with_limits)
    columns = [found["policies"][policy][key] for policy in POLICIES]
    rows = [
        [name_of(METRICS[name], document), *(cell(METRICS[name], c[name], "\n") for c in columns)]
        for name in columns[0]
    ]
    corner = _("Difference") if compared else _("Measure")
    yield Table([corner, *(_(wording) for wording in POLICIES.values())], rows, "lllll")
    yield Sentence(
        _('The rest of this report uses "{policy}". Choose with --indeterminate-as.').format(
            policy=_(POLICIES[found["policy"]])
        )
    )
