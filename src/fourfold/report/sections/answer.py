"""The first lines of a report, for someone who has never heard of recall."""

import math
from collections.abc import Iterator

from fourfold.i18n import _, current_vocabulary, ngettext
from fourfold.model.classifier import Classifier, Never
from fourfold.model.figures import Performance
from fourfold.model.finding import Reach
from fourfold.model.findings import SampleFindings
from fourfold.report.blocks import Section, Sentence, Tone
from fourfold.report.notation import count, exact, percent, stated
from fourfold.report.sections.advice import (
    agreement_note,
    at_face_value,
    beside_the_answer,
    message_of,
)
from fourfold.report.sections.clinic.headline import headline_sentences, in_each_population
from fourfold.report.sections.costs import cost_sentences, stakes_sentences
from fourfold.report.sections.in_use.fairness import widest_gap_sentences
from fourfold.report.sections.in_use.over_time import steady_sentences
from fourfold.report.sections.provenance import design_sentences
from fourfold.report.sections.sampling.who_was_labelled import estimated_shares, true_rate_sentences

# Fewer cannot move the AUC as it is printed.
_TIES_THAT_SHOW = 0.001


def answer_section(found: SampleFindings) -> Section:
    side = found.overall.first
    blocks: list[Sentence] = []
    for name, sentences in (("recall", _yes_and_no), ("roc_auc", _ranking)):
        said = list(sentences(found)) if name in side.metrics else []
        doubted = bool(said) and found.doubts(Reach.UNDERMINES, side.metrics[name].metric)
        # A chosen threshold has its own opening.
        if doubted and not found.choice and not any(block.tone == "plain" for block in blocks):
            said[0] = at_face_value(said[0])
        tone: Tone = "plain" if found.choice or doubted else "lead"
        blocks += [Sentence(text, tone) for text in said]
    if side.classifier.threshold is not None and not found.choice:
        blocks.append(Sentence(threshold_sentence(side.classifier)))
    return Section("answer", "", [*blocks, *notes(found)])


def notes(found: SampleFindings) -> Iterator[Sentence]:
    if not found.choice:
        yield from map(Sentence, stakes_sentences(found))
    yield from agreement_note()
    yield from (Sentence(message_of(caution), "open") for caution in beside_the_answer(found))
    yield from (*steady_sentences(found), *widest_gap_sentences(found))
    yield from true_rate_sentences(found)
    yield from map(Sentence, design_sentences(found, beside_the_answer=True))


def _ranking(found: SampleFindings) -> Iterator[str]:
    if math.isnan(auc := found.overall.first.metrics["roc_auc"].value):
        return
    sentence = _("Its score ranks a positive above a negative {share} of the time.")
    if found.tied_share >= _TIES_THAT_SHOW:
        sentence = _(
            "Its score ranks a positive above a negative {share} of the time, counting each tie as "
            "half ({tied} of the pairs are tied)."
        )
    yield sentence.format(share=percent(auc), tied=percent(found.tied_share))


def threshold_sentence(classifier: Classifier) -> str:
    if isinstance(classifier.threshold, Never):
        return _("With the threshold at never, no case is an alert.")
    threshold = exact(classifier.shown_threshold)
    if classifier.lower_is_positive:
        return _("A score of {threshold} or less is an alert.").format(threshold=threshold)
    return _("A score of {threshold} or more is an alert.").format(threshold=threshold)


def _yes_and_no(found: SampleFindings) -> Iterator[str]:
    if not (found.choice and found.choice.apparent.ref.id == "cost"):
        for figures in found.overall.populations:
            yield from cost_sentences(figures.first, figures.prevalence)
    if current_vocabulary() != "ml":
        yield from headline_sentences(found)
        return
    side = found.overall.first
    finds, is_right = estimated_shares(found) if found.labelling else _found_and_right(side)
    yield finds
    in_the_sample = found.stated_prevalence and side.metrics["precision"].value >= 0
    yield (
        _("In the sample, {text}").format(text=is_right)
        if in_the_sample
        else is_right[0].upper() + is_right[1:]
    )
    yield from predictive_sentences(found)


def predictive_sentences(found: SampleFindings) -> Iterator[str]:
    """At each stated prevalence."""
    if current_vocabulary() != "ml":
        yield from in_each_population(found)
        return
    for figures in found.overall.at_prevalence:
        precision, npv = (figures.first.metrics[name].value for name in ("precision", "npv"))
        if figures.prevalence and not math.isnan(precision + npv):
            yield _(
                "At a prevalence of {prevalence}, {precision} of its alerts and {npv} of its "
                "all-clears would be right."
            ).format(
                prevalence=stated(figures.prevalence),
                precision=percent(precision),
                npv=percent(npv),
            )


def _found_and_right(side: Performance) -> Iterator[str]:
    table, metrics = side.table, side.metrics
    if table.positives:
        found = _("It finds {share} of the positives ({found} of {all}) and misses {missed}.")
        if not table.fn:
            found = _("It finds {share} of the positives ({found} of {all}) and misses none.")
        yield found.format(
            share=percent(metrics["recall"].value),
            found=count(table.tp),
            all=count(table.positives),
            missed=count(table.fn),
        )
    else:
        yield _("No case is truly positive, so the share that it finds is unknown.")
    if table.predicted_positives:
        right = ngettext(
            "{share} of its alerts are right ({right} of {all}); {wrong} is a false alarm.",
            "{share} of its alerts are right ({right} of {all}); {wrong} are false alarms.",
            table.fp,
        )
        if not table.fp:
            right = _("{share} of its alerts are right ({right} of {all}); none is a false alarm.")
        yield right.format(
            share=percent(metrics["precision"].value),
            right=count(table.tp),
            all=count(table.predicted_positives),
            wrong=count(table.fp),
        )
    else:
        yield _("It raises no alert: it calls every case negative.")
