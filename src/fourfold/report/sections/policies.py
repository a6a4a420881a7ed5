"""Indeterminate results, and what each way of counting them gives."""

from collections.abc import Iterator

from fourfold.i18n import N_, _
from fourfold.report.blocks import Block, Document, Section, Sentence, Table
from fourfold.report.notation import count, number, with_limits
from fourfold.report.population import estimates_of
from fourfold.report.sections.tables import name_of, names_of, population_note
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
    names = document.get("indeterminate", {}).get("depends_on_policy")
    if not names:
        return Section("policy", "", [])
    values = {name: [number(c[name]["value"]) for c in _by_policy(document)] for name in names}
    flipped = [n for n, v in values.items() if any(x < 0 for x in v) and any(x > 0 for x in v)]
    wordings = {
        _(
            "Which test wins depends on how indeterminate results are counted, for: {metrics}."
        ): flipped,
        _(
            "Whether a difference is shown depends on how indeterminate results are counted, "
            "for: {metrics}."
        ): [name for name in names if name not in flipped],
    }
    said = [text.format(metrics=names_of(of, document)) for text, of in wordings.items() if of]
    said.append(_("The four ways are set side by side below."))
    return Section("policy", "", [Sentence(" ".join(said), "open")])


def _by_policy(document: Document) -> list[Document]:
    return [estimates_of(document["indeterminate"]["policies"][policy]) for policy in POLICIES]


def indeterminate_section(document: Document) -> Section:
    blocks = list(_blocks(document)) if "indeterminate" in document else []
    return Section("indeterminate", _("Indeterminate results"), blocks, needs_title=True)


def _blocks(document: Document) -> Iterator[Block]:
    found, compared = document["indeterminate"], "differences" in document
    for side, table in found["tables"].items():
        rows = [[_(_ANSWERS[answer]), *map(count, row.values())] for answer, row in table.items()]
        corner = _(SIDES[side]) if compared else ""
        yield Table([corner, _("Truly positive"), _("Truly negative")], rows, "lrr")
    columns = _by_policy(document)
    rows = [
        [
            name_of(METRICS[name], document),
            *(with_limits(METRICS[name], c[name], "\n") for c in columns),
        ]
        for name in columns[0]
    ]
    corner = _("Difference") if compared else _("Measure")
    yield Table([corner, *(_(wording) for wording in POLICIES.values())], rows, "lllll")
    yield from population_note(columns[0], document)
    yield Sentence(
        _('The rest of this report uses "{policy}". Choose with --indeterminate-as.').format(
            policy=_(POLICIES[found["policy"]])
        )
    )
