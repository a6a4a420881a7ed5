"""What a classifier's scores are, and from which score it alerts."""

from dataclasses import replace

from fourfold.model.classifier import Classifier, Never
from fourfold.model.sample import Sample
from fourfold.model.settings import Settings
from fourfold.options import table as opt
from fourfold.options.checking import idle_without
from fourfold.options.slots import SLOTS
from fourfold.stats.threads import by_blocks


def with_thresholds(sample: Sample, settings: Settings) -> Sample:
    if settings[opt.LOWER_IS_POSITIVE] and all(each.score is None for each in sample.classifiers):
        keywords = [slot.score for slot in SLOTS[: len(sample.classifiers)]]
        raise idle_without(opt.LOWER_IS_POSITIVE.name, *keywords)
    classifiers = (
        _with_threshold(classifier, settings[opt.OPTIONS[slot.threshold]], settings)
        for classifier, slot in zip(sample.classifiers, SLOTS, strict=False)
    )
    return replace(sample, classifiers=tuple(classifiers))


def _with_threshold(classifier: Classifier, given: float | None, settings: Settings) -> Classifier:
    if (scores := classifier.score) is None:
        return classifier
    lower = settings[opt.LOWER_IS_POSITIVE]
    within_unit = all(
        by_blocks(lambda rows: scores[rows].min() >= 0 and scores[rows].max() <= 1, len(scores))
    )
    classifier = replace(
        classifier,
        lower_is_positive=lower,
        probabilities=within_unit and not lower,
        step=settings[opt.RESOLUTION],
    )
    if given is None and within_unit and classifier.pred is None:
        given = 0.5
    return replace(classifier, threshold=classifier.never if isinstance(given, Never) else given)
