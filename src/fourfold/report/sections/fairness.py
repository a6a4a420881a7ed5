"""Each group against the reference group."""

import math
from collections.abc import Iterator, Sequence

from fourfold.core.estimate import Difference
from fourfold.core.results import SampleData
from fourfold.core.table import Figures, Performance
from fourfold.i18n import _
from fourfold.report.blocks import Block, Cell, Section, Sentence, Table, ValueAndInterval
from fourfold.report.names import (
    about,
    as_errors,
    fitting,
    group_name,
    name_of,
    names_of,
    reason,
    side_name,
)
from fourfold.report.notation import count, interval, percent, value_of
from fourfold.report.population import population_note
from fourfold.report.sections.cautions import at_the_default, of_all_sentence
from fourfold.text import printable

_SHOWN = ("alert_rate", "recall", "false_positive_rate", "precision")
_MOST_GROUPS, _MOST_SIDES = 20, 6


def shown_names(found: SampleData, side: Performance) -> list[str]:
    names = [*found.headline[:2]] or [name for name in _SHOWN if name in side.metrics]
    if not names and side.classifier.is_risk_model and "observed_expected" in side.metrics:
        names = ["roc_auc", "observed_expected"]
    return fitting(names or ["roc_auc", "average_precision"])


def set_against(found: SampleData, side: Performance) -> Sequence[Figures]:
    """That classifier's groups in order; or, if they are many, those that surely differ most."""
    groups = [g.only(side.classifier).as_used for g in found.groups if g.first.gaps]
    if len(groups) > _MOST_GROUPS:
        names = shown_names(found, side)
        groups.sort(key=lambda group: -max(_surely(group, name) for name in names))
    return groups[:_MOST_GROUPS]


def _sides(found: SampleData) -> Sequence[Performance]:
    """Both sides of a comparison, or the first of a ranking; none without a reference."""
    return found.overall.performances[: 1 + found.overall.compared] if found.reference else ()


def _surely(group: Figures, name: str) -> float:
    """The factor by which it is at least apart from the reference."""
    ratio = group.first.ratios[name].estimate
    return 0 if math.isnan(ratio.low) else max(ratio.low, 1 / ratio.high if ratio.high else 0)


def _is_beyond_chance(group: Figures, name: str, found: SampleData) -> bool:
    """Allowing for every group and measure from which it was picked (Bonferroni)."""
    gap, groups = group.first.gaps[name].estimate, sum(bool(g.first.gaps) for g in found.groups)
    tried = groups * sum(len(shown_names(found, side)) for side in _sides(found))
    return isinstance(gap, Difference) and gap.p * tried < 1 - found.level


def widest_gap_sentences(found: SampleData) -> Iterator[Sentence]:
    for side in _sides(found):
        if said := _widest_gap(found, side):
            several = len(found.overall.performances) > 1
            yield Sentence(about(side.classifier, said) if several else said)


def _widest_gap(found: SampleData, side: Performance) -> str | None:
    assert found.reference
    groups = set_against(found, side)
    every = [(group, name) for group in groups for name in shown_names(found, side)]
    if found.two_groups:  # the opening has the conclusion, to which only a sure ratio adds
        every = [(g, name) for g, name in every if _is_beyond_chance(g, name, found)]
    if all(group.first.ratios[name].estimate.is_withheld for group, name in every):
        return None
    reference = printable(found.reference.level)
    if not (pairs := [(g, name) for g, name in every if not math.isnan(g.first.gaps[name].value)]):
        lacking = (g.first.gaps[name].estimate for g, name in every)
        return _("No group can be set against {reference}, since {reason}.").format(
            reference=reference, reason=reason(next(e for e in lacking if not e.is_withheld))
        )
    group, name = max(pairs, key=lambda pair: _surely(*pair))
    # A figure that is cut off at 0 blunts its ratio, and not its gap.
    sure = [pair for pair in pairs if _is_beyond_chance(*pair, found)]
    if only_gaps := bool(sure) and _surely(group, name) <= 1:
        if found.two_groups:
            return None
        group, name = max(sure, key=lambda pair: abs(pair[0].first.gaps[pair[1]].value))
    ratio = group.first.ratios[name]
    said = _(
        "The clearest difference from {reference} is in {group}, whose {metric} is {ratio} times "
        "as high ({limits})."
    )
    if found.two_groups:
        said = _(
            "Group {reference} differs from {group}, whose {metric} is {ratio} times as high "
            "({limits})."
        )
    if only_gaps or ratio.value in (0, math.inf):
        ratio = group.first.gaps[name]
        said = _(
            "The clearest difference from {reference} is in {group}, whose {metric} differs by "
            "{ratio} ({limits})."
        )
    known = {name: group.first.gaps[name].ref for group, name in pairs}
    if _surely(group, name) <= 1 and not only_gaps:
        said = _("No group is shown to differ from {reference}, which does not show them alike.")
        if len(known) < len(shown_names(found, side)):
            said += " " + _("That is only on {known}, as the other measures have no figure.")
    elif len(groups) > 1 and not _is_beyond_chance(group, name, found):
        said += " " + _("Among many groups, one may stand out by chance.")
    said = said.format(
        reference=reference,
        known=names_of(known.values()),
        group=group_name(group.slice),
        metric=names_of([ratio.ref]),
        ratio=value_of(ratio.metric, ratio.estimate),
        limits=interval(ratio.metric, ratio.estimate),
    )
    said = of_all_sentence(said) if found.of_all else said
    return at_the_default(said) if side.classifier.rests_on_a_default(ratio.metric) else said


def reference_section(found: SampleData) -> Section:
    sides = found.overall.performances if found.reference else ()
    blocks = [block for side in sides[:_MOST_SIDES] for block in _blocks(found, side)]
    if blocks and len(sides) > _MOST_SIDES:
        note = _("These are the first {shown} of {all}. The JSON output has them all.")
        blocks.append(Sentence(note.format(shown=count(_MOST_SIDES), all=count(len(sides)))))
    level = printable(found.reference.level) if found.reference else ""
    title = _("Against {reference}").format(reference=level)
    return Section("reference", as_errors(title, found.of_all), blocks, True)


def _blocks(found: SampleData, side: Performance) -> Iterator[Block]:
    assert found.reference
    if not (groups := set_against(found, side)):
        return
    names, rows = shown_names(found, side), list[list[Cell]]()
    for group in groups:
        for name in names:
            ratio, gap = group.first.ratios[name], group.first.gaps[name]
            cells = (ValueAndInterval(each.metric, each.estimate) for each in (ratio, gap))
            rows.append([group_name(group.slice) * (name == names[0]), name_of(gap.ref), *cells])
    corner = side_name(side.classifier) if len(found.overall.performances) > 1 else _("Group")
    widened = side.standing if side.standing and side.standing.is_widened else None
    yield Table([corner + "*" * bool(widened), _("Measure"), _("Ratio"), _("Gap")], rows, "llll")
    if widened:
        note = _("* Coming first flatters it, so its intervals are at {level}.")
        yield Sentence(note.format(level=percent(widened.level)))
    yield from population_note([groups[0].first.gaps[name].ref for name in names], found)
    if len(groups) < (total := len(found.reference.against)):
        said = _(
            "These are the {shown} groups, of {all}, that differ most. The JSON output has them "
            "all."
        )
        yield Sentence(said.format(shown=count(len(groups)), all=count(total)))
