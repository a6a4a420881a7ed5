"""The true rate: the answer, what it rests on, what would narrow it, and its groups."""

import math
from collections.abc import Iterator, Sequence

from fourfold.core.estimate import Estimate
from fourfold.core.kinds.rates import RATES, Narrowed, RateData, RateFigures
from fourfold.i18n import N_, _
from fourfold.report.blocks import (
    Block,
    Cell,
    Count,
    Section,
    Sentence,
    Table,
    Value,
    ValueAndInterval,
)
from fourfold.report.names import dimension_names, group_name, reason
from fourfold.report.notation import count, interval, percent, stated
from fourfold.report.sections.cautions import message_of
from fourfold.report.sections.subgroups import MOST_GROUPS_SHOWN

_RATE = RATES["rate"]
_MOST = {
    "cases": N_("More cases would narrow it most: {then} instead of {now} would give {limits}."),
    "positives": N_(
        "More positives in the validation would narrow it most: {then} instead of {now} would "
        "give {limits}."
    ),
    "negatives": N_(
        "More negatives in the validation would narrow it most: {then} instead of {now} would "
        "give {limits}."
    ),
}
_NEXT = {
    "cases": N_("With {then} cases instead, it would be {limits}."),
    "positives": N_("With {then} validated positives instead, it would be {limits}."),
    "negatives": N_("With {then} validated negatives instead, it would be {limits}."),
}


def rate_section(found: RateData) -> Section:
    doubted = any(each.undermines for each in found.cautions)
    blocks = [Sentence(_answer(found), "plain" if doubted else "lead")]
    remarks = (c for c in found.cautions if not c.undermines and c.code != "spellings_joined")
    blocks += [Sentence(message_of(each), "open") for each in remarks]
    blocks.append(Sentence(" ".join(_basis(found))))
    return Section("answer", "", blocks)


def _answer(found: RateData) -> str:
    overall, rate = found.overall, found.overall.rate.estimate
    if math.isnan(overall.apparent.value):
        return _("No case is left, so there is no rate.")
    if overall.rate.is_withheld:
        sentence = _("{flagged} were flagged; given the caution above, the true rate is unknown.")
    elif rate.is_withheld:
        sentence = _(
            "{flagged} were flagged; if the classifier errs here as in its validation, the true "
            "rate is estimated at {rate}. Given the caution above, it has no interval."
        )
    elif math.isnan(rate.value):
        sentence = _(
            "{flagged} were flagged; the true rate is unknown, since in the validation {reason}."
        )
    elif not (found.validation.beats_chance or math.isnan(rate.low)):
        sentence = _(
            "{flagged} were flagged; the true rate may be anything from {limits}, since the "
            "validation does not show that the classifier does better than chance."
        )
    elif math.isnan(rate.low):
        sentence = _(
            "{flagged} were flagged; if the classifier errs here as in its validation, the true "
            "rate is estimated at {rate}, with no interval, since {reason}."
        )
    elif (rate.low, rate.high) == (0, 1):
        sentence = _("{flagged} were flagged; the true rate may be anything from {limits}.")
    elif rate.value in (0, 1):
        # The estimate was cut off there, so only the limits mean anything.
        sentence = _(
            "{flagged} were flagged; if the classifier errs here as in its validation, the true "
            "rate is from {limits}."
        )
    else:
        sentence = _(
            "{flagged} were flagged; if the classifier errs here as in its validation, the true "
            "rate is about {rate} ({limits})."
        )
    return sentence.format(
        flagged=percent(overall.apparent.value),
        rate=percent(rate.value),
        limits=interval(_RATE, rate),
        reason=reason(rate),
    )


def _basis(found: RateData) -> Iterator[str]:
    validation = found.validation
    yield _("Flagged: {alerts} of {cases}.").format(
        alerts=count(found.overall.alerts), cases=count(found.overall.cases)
    )
    if found.ledger and "weight" in found.ledger.columns:
        yield _("The shares allow for the weights.")
    if not math.isnan(validation.recall.value + validation.specificity.value):
        yield _(
            "In the validation, the classifier finds {recall} of the positives and flags {alarms} "
            "of the negatives."
        ).format(
            recall=percent(validation.recall.value),
            alarms=percent(1 - validation.specificity.value),
        )
    if not math.isnan(found.overall.rate.estimate.low):
        yield _(
            "The {level} interval allows for chance in both the cases and the validation."
        ).format(level=stated(found.level))


def assumption_section(found: RateData) -> Section:
    assumption = _(
        "This assumes that recall and specificity are the same on these cases as in the "
        "validation. That often fails on another model's answers, site or period, and when the "
        "cases to label were picked by the classifier's verdict. To do without it, label some of "
        "these very cases, and evaluate them with --partly-labelled."
    )
    has_a_rate = any(each.rate.value >= 0 for each in (found.overall, *found.groups))
    blocks = [Sentence(assumption)] * has_a_rate
    return Section("assumption", _("What it assumes"), blocks)


def narrowing_section(found: RateData) -> Section:
    said = " ".join(_narrowing(found))
    return Section("narrowing", _("What would narrow it"), [Sentence(said)] if said else [])


def _narrowing(found: RateData) -> Iterator[str]:
    if math.isnan(found.overall.rate.estimate.low):
        return
    helpful = [each for each in found.narrowing if each.sample in found.helpful]
    if not found.validation.beats_chance:
        yield _(
            "More cases would not narrow it: that takes more validation, or a better classifier."
        )
    elif not helpful:
        yield _("To narrow it, both the cases and the validation would have to grow.")
    else:
        yield _sized(_(_MOST[helpful[0].sample]), helpful[0])
        yield from (_sized(_(_NEXT[each.sample]), each) for each in helpful[1:])
        if "cases" not in found.helpful:
            yield _("More cases would change little.")
        elif len(helpful) == 1:
            yield _("More validation would change little.")


def _sized(sentence: str, larger: Narrowed) -> str:
    limits = interval(_RATE, Estimate(larger.low, larger.low, larger.high))
    return sentence.format(now=count(larger.now), then=count(larger.then), limits=limits)


def groups_shown(found: RateData) -> Sequence[RateFigures]:
    """All of them in order; or, if they are many, those that are most surely high."""
    if len(found.groups) <= MOST_GROUPS_SHOWN:
        return found.groups

    def rank(group: RateFigures) -> list[float]:
        lows = group.rate.estimate.low, group.apparent.estimate.low
        return [math.inf if math.isnan(low) else -low for low in lows]

    return sorted(found.groups, key=rank)[:MOST_GROUPS_SHOWN]


def rate_groups_section(found: RateData) -> Section:
    if not found.groups:
        return Section("groups", "", [])
    shown = groups_shown(found)
    named = [*((group_name(group.slice), group) for group in shown), (_("All"), found.overall)]
    rows: list[list[Cell]] = [
        [
            name,
            Count(each.cases),
            Value(each.apparent.metric, each.apparent.estimate),
            ValueAndInterval(_RATE, each.rate.estimate),
        ]
        for name, each in named
    ]
    header = [_("Group"), _("Cases"), *(_(metric.name) for metric in RATES.values())]
    blocks: list[Block] = [Table(header, rows, "lrrl")]
    if len(shown) < len(found.groups):
        sentence = _(
            "These are the {shown} groups, of {all}, with the highest lower limits. The JSON "
            "output has them all."
        )
        blocks.append(
            Sentence(sentence.format(shown=count(len(shown)), all=count(len(found.groups))))
        )
    shared = _(
        "The groups share one validation, so its error moves all their rates together. A group "
        "may also stand out only because the classifier errs differently there."
    )
    title = _("By {names}").format(names=dimension_names(found.groups[0].slice))
    return Section("groups", title, [*blocks, Sentence(shared)], needs_title=True)
