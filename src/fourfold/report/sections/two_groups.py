"""The opening of a report on two groups, one of which is the reference: their difference."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from fourfold.core.results import GroupDifference, SampleData
from fourfold.i18n import _
from fourfold.report.blocks import Block, Section, Sentence
from fourfold.report.names import group_name, name_of, names_of
from fourfold.report.notation import value_of
from fourfold.report.population import at_prevalence
from fourfold.report.sections.cautions import at_face_value, is_undermined, of_all_sentence
from fourfold.report.sections.tested_difference import with_interval_and_p

Wording = Callable[[GroupDifference, SampleData], str]


def difference_first(
    found: SampleData, pooled: Sequence[Section], wording: Wording | None = None
) -> list[Section]:
    """The sections of the answer; or one that has them after the difference of two groups."""
    if not found.two_groups:
        return list(pooled)
    together = Sentence(_("The figures that follow are of the two groups together."))
    rest = (_in_second_place(block) for section in pooled for block in section.blocks)
    return [Section("answer", "", [*_opening(found, wording or _sentence), together, *rest])]


def _in_second_place(block: Block) -> Block:
    if isinstance(block, Sentence) and block.tone == "lead":
        return replace(block, tone="plain")
    return block


def _opening(found: SampleData, wording: Wording) -> Iterator[Sentence]:
    may_be_paired = any(each.code == "groups_may_repeat_cases" for each in found.cautions)
    if may_be_paired:
        yield Sentence(
            _(
                "What follows holds only if the two groups are different cases. The same cases "
                "need a paired test.[[ For that, name each case with --cluster.]]"
            ),
            "open",
        )
    for each in found.two_groups:
        said = at_prevalence(each.gap.prevalence, wording(each, found))
        said = of_all_sentence(said) if found.of_all else said
        if is_undermined(each.gap, found):
            yield Sentence(at_face_value(said))
        else:
            yield Sentence(said, "plain" if may_be_paired else "lead")
    if sum(not math.isnan(each.gap.estimate.low) for each in found.two_groups) > 1:
        yield Sentence(
            _(
                "These conclusions allow for two measures being tested; the p-values are not "
                "adjusted."
            )
        )


def _sentence(each: GroupDifference, found: SampleData) -> str:
    gap = each.gap
    sentence = _("{metric} is not shown to differ between {group} and {reference}: {figures}.")
    if math.isnan(gap.estimate.low):
        sentence = _("{metric} cannot be tested between {group} and {reference}: {figures}.")
    elif each.is_shown and gap.value > 0:
        sentence = _("{metric} is higher for {group} than for {reference}: {figures}.")
    elif each.is_shown:
        sentence = _("{metric} is lower for {group} than for {reference}: {figures}.")
    figures = _("{own} against {other}, a difference of {difference}").format(
        own=value_of(gap.metric, each.own.estimate),
        other=value_of(gap.metric, each.reference.estimate),
        difference=with_interval_and_p(gap, found),
    )
    group, reference = (group_name(side.slice) for side in (each.own, each.reference))
    return sentence.format(
        metric=name_of(gap.ref), group=group, reference=reference, figures=figures
    )


def two_groups_methods(found: SampleData) -> Iterator[str]:
    if refs := [each.gap.ref for each in found.two_groups if not math.isnan(each.gap.estimate.low)]:
        yield _(
            "The two groups were compared on {metrics}, by the two-sided normal test that agrees "
            "with the interval of their difference."
        ).format(metrics=names_of(refs))
        if len(refs) > 1:
            sentence = _("The conclusion rests on {metrics}, with Holm's adjustment.")
            yield sentence.format(metrics=names_of(refs))
