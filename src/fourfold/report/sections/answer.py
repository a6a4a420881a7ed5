"""The first lines of a report, for someone who has never heard of recall."""

import math
from collections.abc import Iterator

from fourfold.core.classifier import Classifier, NoAlertThreshold
from fourfold.core.results import SampleData
from fourfold.core.table import Performance
from fourfold.i18n import _, current_vocabulary, ngettext
from fourfold.options.support import can_add
from fourfold.report.blocks import OutOf, Section, Sentence, Tone
from fourfold.report.names import column_title, leading, names_of
from fourfold.report.notation import count, exact, percent, stated
from fourfold.report.sections.cautions import (
    agreement_note,
    at_face_value,
    at_the_default,
    beside_the_answer,
    is_undermined,
    of_all_sentence,
    of_answered_sentence,
)
from fourfold.report.sections.clinical import headline_sentences, in_each_population
from fourfold.report.sections.costs import cost_sentences, stakes_sentences
from fourfold.report.sections.cutoffs import band_sentences
from fourfold.report.sections.fairness import widest_gap_sentences
from fourfold.report.sections.labelling import estimated_shares, true_rate_sentences
from fourfold.report.sections.named_metrics import finding_sentence
from fourfold.report.sections.on_new_data import expected_rates, expected_sentences
from fourfold.report.sections.over_time import steady_sentences
from fourfold.report.sections.provenance import design_sentences
from fourfold.report.sections.risks import calibration_sentences
from fourfold.report.sections.tables import counts_behind
from fourfold.report.sections.tested_difference import mcnemar_sentences
from fourfold.report.wordings.catalogue import message_of
from fourfold.report.wordings.of_scores import calibration_sentence
from fourfold.text import quoted

# Fewer cannot move the AUC as it is printed.
_TIES_THAT_SHOW = 0.001


def answer_section(found: SampleData) -> Section:
    """Without a chosen threshold, the score comes first."""
    side = found.overall.first
    by_default = side.classifier.assumed_threshold
    parts = [("recall", _yes_and_no), ("roc_auc", _ranking)]
    blocks: list[Sentence] = []
    is_validated = side.classifier.is_risk_model and not found.choice
    for name, sentences in parts[::-1] if by_default or is_validated else parts:
        said = list(sentences(found)) if name in side.metrics else []
        doubted = bool(said) and is_undermined(side.metrics[name], found)
        is_aside = by_default and name == "recall"
        if said and is_aside and not side.metrics[name].is_withheld:
            said[0] = at_the_default(said[0])
        # A chosen threshold has its own opening.
        elif doubted and not found.choice and not any(block.tone == "plain" for block in blocks):
            said[0] = at_face_value(said[0])
        tone: Tone = "plain" if found.choice or doubted or is_aside else "lead"
        blocks += [Sentence(text, tone) for text in said]
        if name == "roc_auc":
            blocks += (
                *(calibration_sentences(found) if is_validated else ()),
                *_calibration(found),
            )
    if side.classifier.is_cut and not (found.choice or by_default):
        blocks.append(Sentence(threshold_sentence(side.classifier)))
    mixed, others = [*_mixture(found)], notes(found, opens_with_mixture=True)
    return Section("answer", "", [*mixed, *blocks, *band_sentences(found), *others])


def notes(found: SampleData, opens_with_mixture: bool = False) -> Iterator[Sentence]:
    if not found.choice:
        yield from map(Sentence, stakes_sentences(found))
    yield from (*mcnemar_sentences(found), *agreement_note())
    yield from () if opens_with_mixture else _mixture(found)
    yield from _these_readers(found)
    yield from follow_up(found)
    yield from true_rate_sentences(found)
    yield from map(Sentence, design_sentences(found, beside_the_answer=True))


def follow_up(found: SampleData) -> Iterator[Sentence]:
    """What a reader who stops at the answer must know of the periods and the groups."""
    for caution in beside_the_answer(found):
        if found.overall.compared or caution.code != "miscalibrated":
            yield Sentence(message_of(caution), "open")
    yield from (*steady_sentences(found), *widest_gap_sentences(found))


def _mixture(found: SampleData) -> Iterator[Sentence]:
    if (same := found.same_cases) and not same.are_readers:
        sentence = _("The overall figures mix every {name}, and are those of no single one.")
        yield Sentence(sentence.format(name=quoted(column_title(same.column))))


def _these_readers(found: SampleData) -> Iterator[Sentence]:
    if not (found.same_cases and found.same_cases.are_readers):
        return
    sentence = _("The overall figures are those of these readers; others may do differently.")
    if can_add(found.settings, "reader"):
        sentence = _(
            "The overall figures are those of these readers; others may do differently.[[ To "
            "conclude about readers like these, name their column with --reader.]]"
        )
    yield Sentence(sentence)


def _ranking(found: SampleData) -> Iterator[str]:
    auc = found.overall.first.metrics["roc_auc"]
    if auc.is_withheld:
        yield finding_sentence(auc, found)
    if math.isnan(auc.value):
        return
    sentence = _("Its score ranks a positive above a negative {share} of the time.")
    if found.tied_share >= _TIES_THAT_SHOW:
        sentence = _(
            "Its score ranks a positive above a negative {share} of the time, counting each tie as "
            "half ({tied} of the pairs are tied)."
        )
    classifier = found.overall.first.classifier
    has_no_threshold = classifier.assumed_threshold or not classifier.has_answers
    has_no_threshold |= classifier.is_risk_model and not found.choice
    if has_no_threshold and auc.ref not in found.named:
        yield finding_sentence(auc, found)
    yield sentence.format(share=percent(auc.value), tied=percent(found.tied_share))
    if has_no_threshold and found.of_all:
        yield of_all_sentence(finding_sentence(found.of_all.first.metrics["roc_auc"], found))


def _calibration(found: SampleData) -> Iterator[Sentence]:
    side = found.overall.first
    if off := [each for each in beside_the_answer(found) if each.code == "miscalibrated"]:
        yield Sentence(message_of(off[0]), "open")
    elif side.expected_positives is None:
        return
    elif side.classifier.is_risk_model and not found.choice:
        ratio = side.metrics["observed_expected"].value
        if not (found.stated_prevalence or found.of_all or math.isnan(ratio)):
            observed = ratio * side.expected_positives
            yield Sentence(calibration_sentence(side.expected_positives, observed))
    elif not side.classifier.assumed_threshold:
        return
    elif found.stated_prevalence:
        yield Sentence(finding_sentence(found.overall.in_use["calibration_intercept"], found))
    elif side.counts and not found.of_all:
        yield Sentence(calibration_sentence(side.expected_positives, side.table.positives))


def threshold_sentence(classifier: Classifier) -> str:
    if classifier.has_own_thresholds:
        return _(
            "Each case has its own threshold: the cost of its false alarm, as a share of its two "
            "costs together."
        )
    if isinstance(classifier.threshold, NoAlertThreshold):
        return _("With the threshold at never, no case is an alert.")
    threshold = exact(classifier.shown_threshold)
    if classifier.lower_is_positive:
        return _("A score of {threshold} or less is an alert.").format(threshold=threshold)
    return _("A score of {threshold} or more is an alert.").format(threshold=threshold)


def _yes_and_no(found: SampleData) -> Iterator[str]:
    if found.overall.first.metrics["recall"].is_withheld:
        yield from _what_stands(found.as_expected)
    elif found.on_new_data and not isinstance(
        found.overall.first.classifier.threshold, NoAlertThreshold
    ):
        yield from _on_new_data(found.as_expected)
    elif found.of_all:
        yield from _answered_and_all(found, found.of_all.first)
    else:
        yield from _at_its_threshold(found)


def _on_new_data(found: SampleData) -> Iterator[str]:
    if not found.of_all:
        yield from expected_sentences(found)
        return
    yield of_all_sentence(expected_rates(found.with_table(overall=found.of_all)))
    yield of_answered_sentence(expected_rates(found))
    yield _("Unless they say otherwise, the tables and charts are of those answered.")


def _what_stands(found: SampleData) -> Iterator[str]:
    shown = [found.overall.in_use[name] for name in leading()]
    yield from (finding_sentence(each, found) for each in shown if not each.is_withheld)
    withheld = names_of(each.ref for each in shown if each.is_withheld)
    yield _("Given the caution above, there is no figure for {metrics}.").format(metrics=withheld)


def _answered_and_all(found: SampleData, of_all: Performance) -> Iterator[str]:
    def rates(side: Performance) -> str:
        table = side.table
        cases = OutOf(table.tp, table.positives), OutOf(table.tn, table.negatives)
        both = side.metrics["recall"], side.metrics["specificity"]
        return _(" and ").join(
            _("{metric} {value} ({cases})").format(
                metric=names_of([each.ref]),
                value=percent(each.value),
                cases=out_of,
            )
            for each, out_of in zip(both, cases, strict=True)
        )

    if of_all.has_a_table and found.overall.first.has_a_table:
        yield of_all_sentence(rates(of_all) + ".")
        yield of_answered_sentence(rates(found.overall.first) + ".")
        yield _("Unless they say otherwise, the tables and charts are of those answered.")


def _at_its_threshold(found: SampleData) -> Iterator[str]:
    if not (found.choice and found.choice.apparent.ref.id == "cost"):
        for figures in found.overall.populations:
            yield from cost_sentences(figures.first, figures.prevalence)
    if current_vocabulary() != "ml":
        yield from headline_sentences(found)
        return
    side = found.overall.first
    finds, is_right = estimated_shares(found) if found.labelling else _found_and_right(found)
    yield finds
    in_the_sample = found.stated_prevalence and side.metrics["precision"].value >= 0
    yield (
        _("In the sample, {text}").format(text=is_right)
        if in_the_sample
        else is_right[0].upper() + is_right[1:]
    )
    yield from predictive_sentences(found)


def predictive_sentences(found: SampleData) -> Iterator[str]:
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


def _found_and_right(sample: SampleData) -> Iterator[str]:
    side = sample.overall.first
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
        if sample.overall.size.readers and not counts_behind(metrics["precision"], sample, side):
            right = _("{share} of its alerts are right, on average over the readers.")
        yield right.format(
            share=percent(metrics["precision"].value),
            right=count(table.tp),
            all=count(table.predicted_positives),
            wrong=count(table.fp),
        )
    else:
        yield _("It raises no alert: it calls every case negative.")
