"""Each group against the reference group."""

import math
from collections.abc import Iterator, Sequence

from fourfold.core.estimate import Difference
from fourfold.core.figures import ByMetric, Figures
from fourfold.core.findings import SampleData
from fourfold.i18n import _
from fourfold.report.blocks import Block, Cell, Section, Sentence, Table, ValueAndInterval
from fourfold.report.names import fitting, group_name, name_of, names_of
from fourfold.report.notation import count, interval, value_of
from fourfold.report.population import population_note
from fourfold.text import printable

_SHOWN = ("alert_rate", "recall", "false_positive_rate", "precision")
_MOST_GROUPS = 20


def in_use(group: Figures, relation: str) -> ByMetric:
    return {**getattr(group, relation), **getattr(group.populations[0], relation)}


def set_against(found: SampleData) -> Sequence[Figures]:
    """All of them in order; or, if they are many, those that surely differ most."""
    groups = [group for group in found.groups if group.ratios]
    if len(groups) > _MOST_GROUPS:
        groups.sort(key=lambda group: -max(_surely(group, name) for name in shown_names(group)))
    return groups[:_MOST_GROUPS]


def shown_names(group: Figures) -> list[str]:
    names = [name for name in _SHOWN if name in group.ratios]
    return fitting(names or ["roc_auc", "average_precision"])


def _surely(group: Figures, name: str) -> float:
    """The factor by which it is at least apart from the reference."""
    ratio = in_use(group, "ratios")[name].estimate
    return 0 if math.isnan(ratio.low) else max(ratio.low, 1 / ratio.high if ratio.high else 0)


def _is_beyond_chance(group: Figures, name: str, found: SampleData) -> bool:
    """Allowing for every group and measure from which it was picked (Bonferroni)."""
    gap = in_use(group, "gaps")[name].estimate
    tried = sum(bool(each.ratios) for each in found.groups) * len(shown_names(group))
    return isinstance(gap, Difference) and gap.p * tried < 1 - found.level


def widest_gap_sentences(found: SampleData) -> Iterator[Sentence]:
    if not (found.reference and (groups := set_against(found))):
        return
    pairs = [(group, name) for group in groups for name in shown_names(group)]
    if all(in_use(group, "ratios")[name].estimate.is_withheld for group, name in pairs):
        return
    group, name = max(pairs, key=lambda pair: _surely(*pair))
    ratio = in_use(group, "ratios")[name]
    said = _(
        "The clearest difference from {reference} is in {group}, whose {metric} is {ratio} times "
        "as high ({limits})."
    )
    if _surely(group, name) <= 1:
        said = _("No group is shown to differ from {reference}, which does not show them alike.")
    elif len(groups) > 1 and not _is_beyond_chance(group, name, found):
        said += " " + _("Among many groups, one may stand out by chance.")
    yield Sentence(
        said.format(
            reference=printable(found.reference.level),
            group=group_name(group.slice),
            metric=names_of([ratio.ref]),
            ratio=value_of(ratio.metric, ratio.estimate),
            limits=interval(ratio.metric, ratio.estimate),
        )
    )


def reference_section(found: SampleData) -> Section:
    if not (found.reference and (groups := set_against(found))):
        return Section("reference", "", [])
    names, blocks = shown_names(groups[0]), list[Block]()
    rows: list[list[Cell]] = []
    for group in groups:
        ratios, gaps = in_use(group, "ratios"), in_use(group, "gaps")
        for name in names:
            both = (
                ValueAndInterval(each[name].metric, each[name].estimate) for each in (ratios, gaps)
            )
            rows.append(
                [group_name(group.slice) * (name == names[0]), name_of(gaps[name].ref), *both]
            )
    blocks.append(Table([_("Group"), _("Measure"), _("Ratio"), _("Gap")], rows, "llll"))
    blocks += population_note([groups[0].gaps[name].ref for name in names], found)
    if len(groups) < (total := len(found.reference.against)):
        said = _(
            "These are the {shown} groups, of {all}, that differ most. The JSON output has them "
            "all."
        )
        blocks.append(Sentence(said.format(shown=count(len(groups)), all=count(total))))
    title = _("Against {reference}").format(reference=printable(found.reference.level))
    return Section("reference", title, blocks, needs_title=True)
