"""What a classifier's scores are, and from which score it alerts."""

from dataclasses import replace

import numpy as np

from fourfold.analysis.asked import Asked, asked
from fourfold.errors import InputError, option
from fourfold.i18n import _
from fourfold.model.cases import INDETERMINATE, POSITIVE
from fourfold.model.classifier import Classifier, Never
from fourfold.model.confusion import Array
from fourfold.model.sample import Sample
from fourfold.model.settings import Settings
from fourfold.options import table as opt
from fourfold.options.checking import conflict, idle_without
from fourfold.options.slots import Slot, slot_named
from fourfold.stats.threads import by_blocks
from fourfold.text import quoted


def with_thresholds(sample: Sample, settings: Settings) -> Sample:
    slots = [slot_named(each.slot) for each in sample.classifiers]
    names = score_names(sample)
    for idle in (opt.LOWER_IS_POSITIVE, opt.SCORE_TYPE):
        if idle in settings and not names:
            raise idle_without(
                idle.name, *(slot.score for slot in slots[: 1 if slots[0].is_numbered else None])
            )
    wishes = asked(settings, names, slots)
    # Beside a confidence, a score with no predictions that goes under 0.5 is plainly not one.
    mixed = any(each.pred is not None and each.score is not None for each in sample.classifiers)
    classifiers = (
        _settled(
            classifier, slot, wishes[slot], settings, not (mixed and _is_plain_score(classifier))
        )
        for classifier, slot in zip(sample.classifiers, slots, strict=True)
    )
    settled, unlabelled = tuple(classifiers), sample.unlabelled
    if unlabelled:
        alike = map(_settled_alike, unlabelled.classifiers, sample.classifiers, settled)
        unlabelled = replace(unlabelled, classifiers=tuple(alike))
    return replace(sample, classifiers=settled, unlabelled=unlabelled)


def score_names(sample: Sample) -> dict[Slot, str]:
    """What options call each score."""
    columns = sample.ledger.columns if sample.ledger else {}
    scored = ((slot_named(c.slot), c.name) for c in sample.classifiers if c.score is not None)
    return {slot: name if slot.is_numbered else str(columns[slot.score]) for slot, name in scored}


def _settled_alike(others: Classifier, before: Classifier, after: Classifier) -> Classifier:
    """The same classifier on other cases."""
    score = others.score if after.score is before.score else of_a_positive(others)
    return replace(after, pred=None if after.pred is None else others.pred, score=score)


def _is_plain_score(classifier: Classifier) -> bool:
    scores = classifier.score
    return classifier.pred is None and scores is not None and not all_within(scores, 0.5, 1)


def all_within(scores: Array, low: float, high: float) -> bool:
    def within(rows: slice) -> bool:
        return bool(scores[rows].min(initial=low) >= low and scores[rows].max(initial=low) <= high)

    return all(by_blocks(within, len(scores)))


def _settled(
    classifier: Classifier, slot: Slot, wish: Asked, settings: Settings, is_confidence: bool
) -> Classifier:
    kind, threshold = settings[opt.SCORE_TYPE], wish.threshold
    if kind == "confidence" and classifier.score is not None and is_confidence:
        classifier = _from_confidence(classifier, slot, wish, settings)
        if threshold is not None:
            classifier = replace(classifier, pred=None)
    if classifier.pred is not None and threshold is not None:
        raise conflict(slot.pred, wish.keyword)
    if classifier.score is None:
        return classifier
    within_unit = kind != "measurement" and all_within(classifier.score, 0, 1)
    if kind == "probability" and not within_unit:
        raise InputError(
            _("Not all the scores are from 0 to 1, so --score-type probability does not apply."),
            "bad_value",
            "score_type",
        )
    # A limit of detection belongs to a measurement.
    like_probabilities = within_unit and (kind is not None or not classifier.censored)
    by_default = threshold is None and like_probabilities and classifier.pred is None
    classifier = replace(
        classifier,
        assumed_threshold=by_default,
        lower_is_positive=wish.lower_is_positive,
        probabilities=like_probabilities and not wish.lower_is_positive,
        step=settings[opt.RESOLUTION],
    )
    if isinstance(threshold, Never):
        threshold = classifier.never
    classifier = replace(classifier, threshold=0.5 if by_default else threshold)
    _refuse_a_threshold_past_a_limit(classifier, wish.keyword)
    return classifier


def _from_confidence(
    classifier: Classifier, slot: Slot, wish: Asked, settings: Settings
) -> Classifier:
    """From the probability of the label that was predicted to that of a positive."""
    for other in (opt.RESOLUTION, opt.ONE_VS_REST):
        if other in settings:
            raise conflict("score_type", other.name)
    if wish.lower_is_positive:
        given = (
            opt.LOWER_IS_POSITIVE
            if opt.LOWER_IS_POSITIVE in settings
            else opt.LOWER_IS_POSITIVE_FOR
        )
        raise conflict("score_type", given.name)
    scores, pred = np.asarray(classifier.score), classifier.pred
    if pred is None:
        raise InputError(
            _("--score-type confidence needs the predicted labels. Name them with {option}."),
            "missing_option",
            slot.pred,
            option=option(slot.pred),
        )
    if not all_within(scores, 0.5, 1) or (pred == INDETERMINATE).any():
        raise InputError(
            _(
                "--score-type confidence needs two labels, and scores from 0.5 to 1. Otherwise, "
                "give the probability of a positive to {option}."
            ),
            "bad_value",
            "score_type",
            option=option(slot.score),
        )
    return replace(classifier, score=of_a_positive(classifier))


def of_a_positive(confident: Classifier) -> Array:
    scores = np.asarray(confident.score)
    # Rounded, so that 1 - 0.9 is at a threshold of 0.1.
    return np.where(confident.pred == POSITIVE, scores, np.round(1 - scores, 15))


def _refuse_a_threshold_past_a_limit(classifier: Classifier, keyword: str) -> None:
    if classifier.threshold is None:
        return
    for result in classifier.censored:
        if not replace(classifier, censored=(result,)).can_cut(
            classifier.turned(classifier.threshold)
        ):
            raise InputError(
                _(
                    "Nothing tells on which side of the threshold {value} is. Give {option} a "
                    "value within the range that was measured."
                ),
                "bad_value",
                keyword,
                value=quoted(result.text),
                option=option(keyword),
            )
