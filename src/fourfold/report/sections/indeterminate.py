"""Indeterminate results, and what each way of counting them gives."""

from collections.abc import Iterator

from fourfold.core.results import Indeterminates, SampleData
from fourfold.i18n import N_, _
from fourfold.report.blocks import Block, Cell, Count, Section, Sentence, Table, ValueAndInterval
from fourfold.report.names import class_titles, fitting, name_of, names_of, side_name
from fourfold.report.population import of_the_sample, population_note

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


def policy_warning_section(found: SampleData) -> Section:
    unclear = found.indeterminate
    unsettled = [ref for ref in unclear.unsettled if fitting([ref.id])] if unclear else []
    if not (unclear and unsettled):
        return Section("policy", "", [])
    flipped = unclear.flipped
    wordings = {
        _("Which test wins depends on how indeterminate results are counted, for: {metrics}."): [
            ref for ref in flipped if ref in unsettled
        ],
        _(
            "Whether a difference is shown depends on how indeterminate results are counted, "
            "for: {metrics}."
        ): [ref for ref in unsettled if ref not in flipped],
    }
    said = [text.format(metrics=names_of(refs)) for text, refs in wordings.items() if refs]
    said.append(_("The four ways are set side by side below."))
    return Section("policy", "", [Sentence(" ".join(said), "open")])


def indeterminate_section(found: SampleData) -> Section:
    blocks = list(_blocks(found, found.indeterminate)) if found.indeterminate else []
    return Section("indeterminate", _("Indeterminate results"), blocks, needs_title=True)


def _blocks(found: SampleData, unclear: Indeterminates) -> Iterator[Block]:
    compared = found.overall.compared
    for side in found.overall.performances:
        if table := unclear.tables.get(side.classifier.slot):
            rows: list[list[Cell]] = [
                [_(_ANSWERS[answer]), Count(row.positives), Count(row.negatives)]
                for answer, row in vars(table).items()
            ]
            corner = side_name(side.classifier) if compared else ""
            if found.stated_prevalence:
                corner = of_the_sample(corner or _("Cases"), found)
            yield Table([corner, *class_titles()], rows, "lrr")
    columns = [figures.in_use for figures in unclear.policies.values()]
    refs = [columns[0][name].ref for name in fitting(columns[0])]
    rows = [
        [name_of(ref), *(ValueAndInterval(ref.metric, c[ref.id].estimate, "\n") for c in columns)]
        for ref in refs
    ]
    corner = _("Difference") if compared else _("Measure")
    yield Table([corner, *(_(POLICIES[policy]) for policy in unclear.policies)], rows, "lllll")
    yield from population_note(refs, found)
    yield Sentence(
        _('The rest of this report uses "{policy}".[[ Choose with --indeterminate-as.]]').format(
            policy=_(POLICIES[unclear.policy])
        )
    )
