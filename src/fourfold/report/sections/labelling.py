"""A partly labelled sample: its answer, who got a label, and which labels would help."""

import math
from collections.abc import Iterator

from fourfold.core.estimate import Estimate
from fourfold.core.results import SampleData
from fourfold.core.row import ByMetric
from fourfold.core.sample import UNLABELLED, Labelled, Labelling
from fourfold.i18n import N_, _, ngettext
from fourfold.options.classifiers import slot_named
from fourfold.report.blocks import Block, Cell, Count, Section, Sentence, Table, Value
from fourfold.report.names import column_title, side_name
from fourfold.report.notation import count, interval, percent
from fourfold.stats.registry import METRICS
from fourfold.text import printable

_ANSWERS = {
    "positive": N_("Predicted positive"),
    "negative": N_("Predicted negative"),
    "indeterminate": N_("Indeterminate"),
}
_SAYS = {
    "positive": N_("{side} says positive"),
    "negative": N_("{side} says negative"),
    "indeterminate": N_("{side} is indeterminate"),
}
_MOST_ROWS = 20


def estimated_shares(found: SampleData) -> Iterator[str]:
    """Recall and precision with no numbers of cases, since those are estimates."""
    metrics = found.overall.first.metrics
    recall, precision = metrics["recall"].value, metrics["precision"].value
    if math.isnan(recall):
        yield _("The labels do not tell what share of the positives it finds.")
    else:
        finds = _("Allowing for who got a label, it finds about {share} of the positives.")
        yield finds.format(share=percent(recall))
    if not metrics["alert_rate"].value:
        yield _("It raises no alert: it calls every case negative.")
    elif math.isnan(precision):
        yield _("The labels do not tell what share of its alerts are right.")
    else:
        yield _("about {share} of its alerts are right.").format(share=percent(precision))


def instead_of_the_unknown(differences: ByMetric) -> list[str]:
    """Labels on the disagreements alone tell the difference in accuracy, and little else."""
    recall = differences.get("recall")
    return (
        ["accuracy"] if recall and recall.against and recall.estimate.reason == UNLABELLED else []
    )


def true_rate_sentences(found: SampleData) -> Iterator[Sentence]:
    if not found.labelling:
        return
    strata = found.labelling.strata
    labelled, cases = sum(s.labelled for s in strata), sum(s.cases for s in strata)
    sentence = ngettext(
        "Of {cases} cases, {labelled} has a label.",
        "Of {cases} cases, {labelled} have a label.",
        labelled,
    ).format(cases=count(cases), labelled=count(labelled))
    rates = [side.metrics["prevalence"] for side in found.overall.having("prevalence")]
    if rates and not math.isnan(rates[0].value):
        sentence += " " + _("The true rate of positives is about {rate} ({limits}).").format(
            rate=percent(rates[0].value), limits=interval(rates[0].metric, rates[0].estimate)
        )
    yield Sentence(sentence)
    if empty := [_kind(each, found) for each in strata if not each.labelled]:
        sentence = _(
            "One kind of case has no label at all ({kinds}). Whatever depends on it is unknown "
            "until some of those cases, picked at random, are labelled."
        )
        if len(empty) > 1:
            sentence = _(
                "{n} kinds of case have no label at all: see below. Whatever depends on them is "
                "unknown until some cases of each, picked at random, are labelled."
            )
        yield Sentence(sentence.format(kinds=empty[0], n=count(len(empty))), "open")


def labelling_section(found: SampleData) -> Section:
    blocks = list(_blocks(found, found.labelling)) if found.labelling else []
    return Section("labelling", _("Who got a label"), blocks, needs_title=True)


def _blocks(found: SampleData, labelling: Labelling) -> Iterator[Block]:
    strata = labelling.strata
    advises = any(each.more_labels for each in strata)
    shown = strata
    if len(strata) > _MOST_ROWS:
        by_need = sorted(strata, key=lambda each: (each.labelled > 0, -(each.more_labels or 0)))
        shown = tuple(by_need[:_MOST_ROWS])
    rows: list[list[Cell]] = [
        [
            _kind(each, found),
            Count(each.cases),
            Count(each.labelled),
            Value(METRICS["prevalence"], Estimate(each.labelled / each.cases)),
            Count(each.positives),
            *[Count(each.more_labels or 0)] * advises,
        ]
        for each in shown
    ]
    header = ["", _("Cases"), _("Labelled"), _("Share"), _("Truly positive")]
    yield Table([*header, *[_("To label")] * advises], rows, "lrrrr" + "r" * advises)
    if len(shown) < len(strata):
        sentence = _("These are {shown} kinds of case, of {all}. The JSON output has them all.")
        yield Sentence(sentence.format(shown=count(len(shown)), all=count(len(strata))))
    if advises:
        yield Sentence(
            _(
                "About {n} more labels, shared out as in the last column, would halve the interval "
                "of the true rate."
            ).format(n=count(sum(each.more_labels or 0 for each in strata)))
        )
    elif labelling.narrowest is not None:
        yield Sentence(
            _(
                "Even with every case labelled, the interval of the true rate would keep {share} "
                "of its width. To halve it takes more cases."
            ).format(share=percent(round(min(labelling.narrowest, 1), 2)))
        )
        for each in (each for each in strata if each.helps_most):
            yield Sentence(_where_to_label(each, found))


def _where_to_label(stratum: Labelled, found: SampleData) -> str:
    if not (_has_sides(found) and stratum.answers):
        return _("More labels would help most here: {kind}.").format(kind=_kind(stratum, found))
    *others, last = _levels(stratum) + [
        _(_SAYS[answer]).format(side=_side(slot, found)) for slot, answer in stratum.answers.items()
    ]
    conditions = _(" and ").join([", ".join(others), last]) if others else last
    return _("More labels would help most where {conditions}.").format(conditions=conditions)


def _has_sides(found: SampleData) -> bool:
    return bool(found.alone) or len(found.overall.performances) > 1


def _side(slot: str, found: SampleData) -> str:
    is_one_of_many = slot_named(found.overall.first.classifier.slot).is_numbered
    return column_title(slot) if is_one_of_many else side_name(slot)


def _levels(stratum: Labelled) -> list[str]:
    return [
        f"{column_title(name)} = {_('(empty)') if level is None else printable(level)}"
        for name, level in stratum.key.items()
    ]


def _kind(stratum: Labelled, found: SampleData) -> str:
    parts = _levels(stratum)
    for slot, answer in stratum.answers.items():
        words = _(_ANSWERS[answer])
        if _has_sides(found):
            words = _("{side}: {text}").format(side=_side(slot, found), text=words.lower())
        elif found.overall.first.classifier.tuned:
            words = _("{decision}, when labelled").format(decision=words)
        parts.append(words)
    return ", ".join(parts)
