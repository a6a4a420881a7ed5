"""The table of subgroups."""

import math
from collections.abc import Iterator, Sequence

from fourfold.i18n import _
from fourfold.model.figures import Figures
from fourfold.model.finding import Finding
from fourfold.model.findings import SampleFindings
from fourfold.model.metric import MetricRef
from fourfold.report.blocks import Block, Section, Sentence, Table
from fourfold.report.names import dimension_names, group_name, name_of, names_of
from fourfold.report.notation import count
from fourfold.report.population import population_note
from fourfold.report.table_cells import Cell, Count, ValueAndInterval

MOST_GROUPS_SHOWN = 20


def group_metrics(found: SampleFindings) -> list[MetricRef]:
    present = found.overall.leading
    third = "roc_auc" if "roc_auc" in present else "precision"
    names = (
        ("recall", "specificity", third) if "recall" in present else (third, "average_precision")
    )
    return [present[name].ref for name in names]


def shown_groups(found: SampleFindings) -> Sequence[Figures]:
    """All of them in order; or, if they are many, those with a gap and then the weakest."""
    if len(found.groups) <= MOST_GROUPS_SHOWN:
        return found.groups
    first = group_metrics(found)[0].id
    named = {each.slice for each in (*found.gaps, *found.weakest)}

    def rank(group: Figures) -> tuple[bool, float]:
        value = group.in_use[first].value
        return group.slice not in named, math.inf if math.isnan(value) else value

    return sorted(found.groups, key=rank)[:MOST_GROUPS_SHOWN]


def groups_section(found: SampleFindings) -> Section:
    if not found.groups:
        return Section("groups", "", [])
    title = _("Differences by {names}") if found.overall.compared else _("By {names}")
    title = title.format(names=dimension_names(found.groups[0].slice))
    return Section("groups", title, list(_blocks(found)), needs_title=True)


def _blocks(found: SampleFindings) -> Iterator[Block]:
    refs, groups = group_metrics(found), shown_groups(found)

    def row(name: str, figures: Figures) -> list[Cell]:
        cells = (ValueAndInterval(ref.metric, figures.in_use[ref.id].estimate) for ref in refs)
        return [name, Count(figures.size.total), *cells]

    yield Table(
        [_("Group"), _("Cases"), *map(name_of, refs)],
        [*(row(group_name(group.slice), group) for group in groups), row(_("All"), found.overall)],
        "lr" + "l" * len(refs),
    )
    yield from population_note(refs, found)
    if len(groups) < len(found.groups):
        yield Sentence(
            _(
                "These are the {shown} weakest of {all} groups. The JSON output has them all."
            ).format(shown=count(len(groups)), all=count(len(found.groups)))
        )
    for lowest in found.weakest:
        sentence = _("The weakest group on {metric} is {group}.").format(
            metric=names_of([lowest.ref]), group=group_name(lowest.slice)
        )
        if not any((gap.ref, gap.slice) == (lowest.ref, lowest.slice) for gap in found.gaps):
            sentence += " " + _without_a_gap(lowest)
        yield Sentence(sentence)


def _without_a_gap(lowest: Finding) -> str:
    if math.isnan(lowest.estimate.low):
        return _("It has no interval, so nothing tells whether that is chance.")
    if lowest.against:
        return _("The candidate is not shown to be worse there.")
    return _("Chance could explain that.")
