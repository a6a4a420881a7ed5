"""The report on a true rate: the answer, what it rests on, and what would narrow it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Annotated, Any, NotRequired, TypedDict

from fourfold.core.caution import Caution
from fourfold.core.estimate import Estimate
from fourfold.core.ledger import Ledger
from fourfold.core.results import GroupDifference, SampleData
from fourfold.core.sample import Slice
from fourfold.core.table import Figures, SampleSize
from fourfold.i18n import N_, _
from fourfold.options import table as opt
from fourfold.questions.true_rate.analysis import Narrowed, RateData
from fourfold.questions.true_rate.estimator import RATES
from fourfold.report import shapes
from fourfold.report.blocks import (
    Block,
    Cell,
    Chart,
    Count,
    Interval,
    Section,
    Sentence,
    Table,
    Value,
    ValueAndInterval,
)
from fourfold.report.names import group_name, interval_title, reason
from fourfold.report.notation import count, exact, interval, percent, stated
from fourfold.report.outline import Outline, pictures, register
from fourfold.report.quoted import note_described
from fourfold.report.sections.answer import follow_up, threshold_sentence
from fourfold.report.sections.cautions import undermining_section
from fourfold.report.sections.command import command_line, with_the_command
from fourfold.report.sections.fairness import reference_section
from fourfold.report.sections.indeterminate import POLICIES
from fourfold.report.sections.methods import (
    follow_up_methods,
    sampling_sentences,
    subgroup_sentence,
)
from fourfold.report.sections.provenance import (
    ledger_sentences,
    left_out_blocks,
    note_sentences,
    which_group,
)
from fourfold.report.sections.requirements import gate_section, requirements_section
from fourfold.report.sections.subgroups import (
    MOST_GROUPS_SHOWN,
    groups_title,
    last_periods,
    which_are_shown,
)
from fourfold.report.sections.tested_difference import with_interval_and_p
from fourfold.report.sections.two_groups import difference_first, two_groups_methods
from fourfold.report.wordings.catalogue import message_of, wording
from fourfold.stats.registry import METRICS
from fourfold.text import listed, quoted

_RATE_METHODS = {
    "mover_fieller": N_(
        "Its two-sided {level} interval joins the limits of those three shares (Jeffreys's for "
        "simple counts) by the method of variance estimates recovery, in Fieller's form."
    ),
    "lang_reiczigel": N_("Its two-sided {level} interval is Lang and Reiczigel's."),
}


def _sections(found: RateData, on_a_page: bool = False) -> Iterator[Section]:
    yield undermining_section(found)
    yield Section("part", "", [*map(Sentence, which_group(found.overall.slice))])
    yield Section("left-out", "", list(_left_out(found)))
    yield from difference_first(found, [rate_section(found)], _difference)
    yield from [gate_section(found)] if on_a_page else []
    yield requirements_section(found, with_outcome=not on_a_page)
    yield from (narrowing_section(found), assumption_section(found))
    yield from (rate_groups_section(found), reference_section(found))
    yield from [pictures(_charts(found))] if on_a_page else []
    yield Section("validation", _("Validation"), list(_validation(found)), needs_title=True)
    sentences = [
        *ledger_sentences(found.ledger),
        *_decision(found),
        *note_sentences(found.design),
    ]
    yield Section("input", _("Cases"), [*map(Sentence, sentences)], needs_title=True)
    yield from [_methods(found)] if on_a_page else []


def _left_out(found: RateData) -> Iterator[Sentence]:
    if found.ledger:
        yield from left_out_blocks(found.ledger)
        if found.ledger.lost and not found.overall.leading["apparent"].is_withheld:
            yield Sentence(_("The rates are those of the other cases."), "open")
    if found.validation.ledger:
        for block in left_out_blocks(found.validation.ledger):
            yield Sentence(_("Validation: {text}").format(text=block.text), block.tone)


def _decision(found: RateData) -> Iterator[str]:
    classifier = found.overall.leading["rate"].classifier
    if classifier.threshold is not None:
        yield threshold_sentence(classifier)
    if found.policy:
        policy = _(POLICIES[found.policy])
        yield _('Indeterminate results follow the policy "{policy}".').format(policy=policy)


def _validation(found: RateData) -> Iterator[Block]:
    own = found.validation
    shares = (
        (METRICS["recall"], own.size.positives, own.recall),
        (METRICS["specificity"], own.size.negatives, own.specificity),
    )
    rows: list[list[Cell]] = [
        [_(metric.name), Count(size), Value(metric, share), Interval(metric, share)]
        for metric, size, share in shares
    ]
    yield Table([_("Measure"), _("Cases"), _("Value"), interval_title(found)], rows, "lrrl")
    yield from map(Sentence, ledger_sentences(own.ledger))
    if own.classifier.threshold is not None:
        yield Sentence(threshold_sentence(own.classifier))
    yield from map(Sentence, note_sentences(own.design))


def _charts(found: RateData) -> list[Chart]:
    from fourfold.questions.true_rate.charts import flagged_and_true  # loads Matplotlib
    from fourfold.report.charts.time_series import charts_in_use

    caption = _(
        "The dot is the true rate, and the square is the share that the classifier flagged. The "
        "bars are intervals: that of the true rate also allows for the validation."
    )
    height = 1.7 + 0.4 * len(groups_shown(found))
    chart = Chart("rate", _("Flagged and true"), caption, partial(flagged_and_true, found), height)
    return [chart, *charts_in_use(found)]


def _methods(found: RateData) -> Section:

    own, ledger = found.validation, found.ledger
    said = [
        _(
            "The true rate was estimated by Rogan and Gladen's correction of the share flagged "
            "(cases: {cases}), with the recall and specificity of a separate validation (truly "
            "positive: {positives}; truly negative: {negatives}), which were assumed to hold for "
            "these cases."
        ).format(
            cases=count(found.overall.amounts["cases"]),
            positives=count(own.size.positives),
            negatives=count(own.size.negatives),
        )
    ]
    if method := (rate := found.overall.leading["rate"]).estimate.method:
        note_described(rate.metric, rate.estimate)
        said.append(_(_RATE_METHODS[method]).format(level=stated(found.level)))
    said += [block.text for block in _left_out(found) if block.tone == "open"]
    said += [*_decision(found), *sampling_sentences(found)]
    said += (
        subgroup_sentence(each.slice, len(found.groups), found.settings)
        for each in found.groups[:1]
    )
    said += (_("Validation: {text}").format(text=text) for text in note_sentences(own.design))
    said += follow_up_methods(replace(found, reference=None, two_groups=()))
    if found.reference:
        said.append(
            _(
                "Against the reference group, the true rates have limits of the same form, which "
                "allow for the groups sharing one validation."
            )
        )
        said += two_groups_methods(found)
    if found.settings[opt.REQUIRE_EACH]:
        said.append(
            _(
                "Failures across groups were adjusted by Holm's method, and a rule on a mean of "
                "the groups was also tested on all of them together."
            )
        )
    files = [file.path for file in ledger.files] or [_("FILE")] if ledger else []
    return with_the_command(said, command_line("rate", files, _options(found), found))


def _options(found: RateData) -> dict[str, Any]:
    own, ledger, classifier = (
        found.validation,
        found.ledger,
        found.overall.leading["rate"].classifier,
    )
    options: dict[str, Any] = {}
    if not ledger:
        options |= {
            "alerts": found.overall.amounts["alerts"],
            "total": found.overall.amounts["cases"],
        }
        classifier = own.classifier
    if own.ledger:
        files = own.ledger.files
        options["validation"] = files[0].path if len(files) == 1 else _("FILE")
        options |= {**own.ledger.columns, **own.ledger.options}
    else:
        options |= vars(own.counts)
    options |= {**ledger.columns, **ledger.options} if ledger else {}
    if classifier.threshold is not None:
        options["threshold"] = classifier.threshold
        options |= {"lower_is_positive": True} if classifier.lower_is_positive else {}
    options |= {"indeterminate_as": found.policy} if found.policy else {}
    # An evaluation may have had others, such as its own groups.
    return {
        name: value
        for name, value in options.items()
        if name in found.settings.offered and (name != "by" or found.groups)
    }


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
    elsewhere = ("spellings_joined", "latest_period_differs", "trend")
    remarks = (c for c in found.cautions if not c.undermines and c.code not in elsewhere)
    blocks += [Sentence(message_of(each), "open") for each in remarks]
    blocks += follow_up(found)
    if found.timeline and found.timeline.changing:
        rival = _("The change over time could also come from a change in the classifier's errors.")
        blocks.append(Sentence(rival))
    blocks.append(Sentence(" ".join(_basis(found))))
    return Section("answer", "", blocks)


def _difference(each: GroupDifference, found: SampleData) -> str:
    gap, sides = each.gap, (each.own, each.reference)
    finding = _("the true rate is not shown to differ between {group} and {reference}")
    if math.isnan(gap.estimate.low):
        finding = _("the true rate cannot be tested between {group} and {reference}")
    elif each.is_shown and gap.value > 0:
        finding = _("the true rate is higher for {group} than for {reference}")
    elif each.is_shown:
        finding = _("the true rate is lower for {group} than for {reference}")
    sentence = _(
        "If the classifier errs in both groups as in its validation, {finding}: {own} against "
        "{other}, a difference of {difference}."
    )
    if any(side.value in (0, 1) for side in sides):
        sentence = _(
            "If the classifier errs in both groups as in its validation, {finding}: a difference "
            "of {difference}. Each rate is kept from 0 to 100%, so the two may look closer."
        )
    group, reference = (group_name(side.slice) for side in sides)
    return sentence.format(
        finding=finding.format(group=group, reference=reference),
        own=percent(each.own.value),
        other=percent(each.reference.value),
        difference=with_interval_and_p(gap, found),
    )


def _answer(found: RateData) -> str:
    overall, rate = found.overall, found.overall.leading["rate"].estimate
    if overall.leading["apparent"].is_withheld:
        return _("Given the caution above, the true rate is unknown.")
    if math.isnan(overall.leading["apparent"].value):
        return _("No case is left, so there is no rate.")
    if overall.leading["rate"].is_withheld:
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
        flagged=percent(overall.leading["apparent"].value),
        rate=percent(rate.value),
        limits=interval(_RATE, rate),
        reason=reason(rate),
    )


def _basis(found: RateData) -> Iterator[str]:
    validation = found.validation
    yield _("Flagged: {alerts} of {cases}.").format(
        alerts=count(found.overall.amounts["alerts"]), cases=count(found.overall.amounts["cases"])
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
    if not math.isnan(found.overall.leading["rate"].estimate.low):
        yield _(
            "The {level} interval allows for chance in both the cases and the validation."
        ).format(level=stated(found.level))


def assumption_section(found: RateData) -> Section:
    assumption = _(
        "This assumes that recall and specificity are the same on these cases as in the "
        "validation. That often fails on another model's answers, site or period, and when the "
        "cases to label were picked by the classifier's verdict. To do without it, label some of "
        "these very cases, and evaluate them[[ with --partly-labelled]]."
    )
    has_a_rate = any(each.leading["rate"].value >= 0 for each in (found.overall, *found.groups))
    blocks = [Sentence(assumption)] * has_a_rate
    return Section("assumption", _("What it assumes"), blocks)


def narrowing_section(found: RateData) -> Section:
    said = " ".join(_narrowing(found))
    return Section("narrowing", _("What would narrow it"), [Sentence(said)] if said else [])


def _narrowing(found: RateData) -> Iterator[str]:
    if math.isnan(found.overall.leading["rate"].estimate.low):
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


def groups_shown(found: RateData) -> Sequence[Figures]:
    """All of them in order; or, if they are many, those that are most surely high."""
    if len(found.groups) <= MOST_GROUPS_SHOWN:
        return found.groups
    if periods := last_periods(found):
        return periods

    def rank(group: Figures) -> list[float]:
        lows = group.leading["rate"].estimate.low, group.leading["apparent"].estimate.low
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
            Count(each.amounts["cases"]),
            Value(each.leading["apparent"].metric, each.leading["apparent"].estimate),
            ValueAndInterval(_RATE, each.leading["rate"].estimate),
        ]
        for name, each in named
    ]
    header = [_("Group"), _("Cases"), *(_(metric.name) for metric in RATES.values())]
    blocks: list[Block] = [Table(header, rows, "lrrl")]
    picked = _(
        "These are the {shown} groups, of {all}, with the highest lower limits. The JSON "
        "output has them all."
    )
    blocks += which_are_shown(found, shown, picked)
    shared = _(
        "The groups share one validation, so its error moves all their rates together. A group "
        "may also stand out only because the classifier errs differently there."
    )
    overlap = _("Intervals that overlap are no tie.[[ For the difference, give --reference.]]")
    if found.reference:
        overlap = _("Intervals that overlap are no tie: the gap below has its own.")
    return Section(
        "groups", groups_title(found), [*blocks, Sentence(f"{shared} {overlap}")], needs_title=True
    )


@wording
def validation_conflicts(below: bool, bound: float, slices: Sequence[Slice]) -> str:
    if below:
        evidence = _(
            "Fewer cases are flagged than false alarms alone would give ({bound} in the "
            "validation)."
        )
    else:
        evidence = _(
            "More cases are flagged than if all were positive ({bound} in the validation)."
        )
    where = _("That is so in {groups}.").format(groups=listed(map(group_name, slices), 5))
    remedy = _(
        "So the validation does not hold for these cases. Check that the classifier, its threshold "
        "and its positive label are the same in both, or validate it on some of these cases."
    )
    return " ".join([evidence.format(bound=percent(bound)), *[where] * bool(slices), remedy])


@wording
def validation_undermined(cause: Caution) -> str:
    return _("The validation is itself in doubt. {cause}").format(cause=message_of(cause))


@wording
def validation_tuned() -> str:
    return _(
        "The threshold was chosen on the validation's own cases, so its recall and specificity are "
        "optimistic, and the rate is biased. Evaluate that threshold on other cases."
    )


@wording
def cases_have_truth(name: str) -> str:
    return _(
        "The cases have a truth in column {name}, which was not used. Evaluating them gives their "
        "true rate with no other validation[[; add --partly-labelled|, even]] if only some have "
        "it."
    ).format(name=quoted(name))


@wording
def indeterminate_cases(share: float, validated: float | None) -> str:
    if validated is None:
        return _(
            "{share} of the cases have an indeterminate result. Check that the validation met as "
            "many, and counted them in the same way."
        ).format(share=percent(share))
    return _(
        "{share} of the cases have an indeterminate result, against {validated} in the validation, "
        "so its recall and specificity do not carry over. Find out why, or run those cases again."
    ).format(share=percent(share), validated=percent(validated))


@wording
def scores_on_two_scales() -> str:
    return _(
        "Between the cases and the validation, one has scores from 0 to 1 and the other does not, "
        "so one threshold cannot mean the same in both. Put them on one scale."
    )


@wording
def threshold_unchecked(threshold: float) -> str:
    return _(
        "Between the cases and the validation, one has yes/no answers and the other has scores. "
        "The rate holds only if those answers came from the same threshold, {threshold}."
    ).format(threshold=exact(threshold))


class ValidationFigures(shapes.Own):
    """What a true rate rests on."""

    sample: SampleSize
    input: NotRequired[Ledger]


class RateKeys(TypedDict):
    validation: ValidationFigures
    narrowing: Annotated[Sequence[Narrowed], "The narrowest first."]


def _keys(found: RateData) -> RateKeys:
    own = found.validation
    metrics = {"recall": own.recall, "specificity": own.specificity}
    validation: ValidationFigures = {"sample": own.size, "counts": own.counts, "metrics": metrics}
    if own.ledger:
        validation["input"] = own.ledger
    return {"validation": validation, "narrowing": found.narrowing}


register(
    RateData,
    Outline(
        title=lambda _found: _("True rate of positives"),
        short=_sections,
        full=lambda found, _interactive: _sections(found, on_a_page=True),
        charts=_charts,
        keys=_keys,
    ),
)
