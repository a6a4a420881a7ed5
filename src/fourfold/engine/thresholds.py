"""What a classifier's scores are, and from which score it alerts."""

import math
from dataclasses import replace

import numpy as np

from fourfold.core.cases import INDETERMINATE, MISSING, NO_BREAK_EVEN, POSITIVE, Cases
from fourfold.core.classifier import ByCost, Classifier, NoAlertThreshold, Percentage
from fourfold.core.confusion import Array
from fourfold.core.sample import Sample
from fourfold.core.settings import Settings
from fourfold.errors import InputError, option
from fourfold.i18n import _
from fourfold.options import table as opt
from fourfold.options.classifiers import ClassifierKey, ThresholdSpec, slot_named, threshold_specs
from fourfold.options.settings import idle_without, scale_of
from fourfold.options.support import conflict
from fourfold.stats.threads import by_blocks
from fourfold.text import quoted

# Scores beyond this are no shares, even with a percentage sign.
_NO_SHARE = 2
# Fewer scores may all be far above a threshold by chance.
_MANY = 20
# Halfway, in ratio, between the mean score as a share and as a percentage.
_NEARER_A_SHARE = 0.1


def with_thresholds(sample: Sample, settings: Settings) -> Sample:
    slots = [slot_named(each.slot) for each in sample.classifiers]
    names = score_names(sample)
    for idle in (opt.LOWER_IS_POSITIVE, opt.SCORE_TYPE, opt.CUTOFF):
        if idle in settings and not names:
            raise idle_without(
                idle.name, *(slot.score for slot in slots[: 1 if slots[0].is_numbered else None])
            )
    specs = threshold_specs(settings, names, slots)
    # Beside a confidence, a score with no predictions that goes under 0.5 is plainly not one.
    mixed = any(each.pred is not None and each.score is not None for each in sample.classifiers)
    classifiers = (
        _settled(
            classifier, slot, specs[slot], settings, not (mixed and _is_plain_score(classifier))
        )
        for classifier, slot in zip(sample.classifiers, slots, strict=True)
    )
    settled = tuple(classifiers)
    if opt.CUTOFF in settings:
        settled = (_with_cutoffs(settled[0], sample.cases, settings), *settled[1:])
    for classifier, slot in zip(settled, slots, strict=True):
        if classifier.scale != 1:
            _refuse_shares_as_percents(classifier, sample.cases, settings)
        if settings[opt.SCORE_TYPE] != "measurement":
            refuse_another_scale(classifier, sample.cases, specs[slot].keyword)

    def alike(rows: Sample | None) -> Sample | None:
        if rows is None:
            return None
        theirs = map(_settled_alike, rows.classifiers, sample.classifiers, settled)
        return _answered(replace(rows, classifiers=tuple(theirs)))

    unlabelled, unanswered = alike(sample.unlabelled), alike(sample.unanswered)
    return _answered(
        replace(sample, classifiers=settled, unlabelled=unlabelled, unanswered=unanswered)
    )


def _answered(sample: Sample) -> Sample:
    """With the answers of the classifiers that have a threshold for each case."""
    cut = (
        cut_by_own_costs(each, sample.cases) if each.has_own_thresholds else each
        for each in sample.classifiers
    )
    return replace(sample, classifiers=tuple(cut))


def cut_by_own_costs(classifier: Classifier, cases: Cases) -> Classifier:
    """The classifier that alerts where a case's risk reaches its own break-even."""
    risks, break_even = classifier.as_risks(classifier.score), np.asarray(cases.break_even)
    is_unknown = np.isnan(risks) | (break_even == NO_BREAK_EVEN)
    pred = np.where(is_unknown, MISSING, risks >= break_even).astype(np.int8)
    return replace(
        classifier, pred=pred, threshold=None, short_threshold=None, cut_by_cost=True, tuned=False
    )


def _with_cutoffs(classifier: Classifier, cases: Cases, settings: Settings) -> Classifier:
    """They take the place of a default threshold. Raises for those off the score's scale."""
    # Among scores in percent, 10% has become 10 since they were sorted.
    cutoffs, keyword = tuple(sorted({*settings[opt.CUTOFF]})), opt.CUTOFF.name
    for there in map(classifier.at_cutoff, cutoffs):
        _refuse_a_threshold_past_a_limit(there, keyword)
        if settings[opt.SCORE_TYPE] != "measurement":
            refuse_another_scale(there, cases, keyword)
    scores = np.asarray(classifier.score)
    if len(scores) and all(np.ptp(classifier.at_cutoff(c).answers()) == 0 for c in cutoffs):
        raise InputError(
            _(
                "The scores of {name} run from {low:g} to {high:g}, so these cut-offs leave them "
                "all in one band. Give --cutoff values on that scale."
            ),
            "bad_value",
            keyword,
            name=quoted(classifier.name),
            low=scores.min(),
            high=scores.max(),
        )
    if classifier.assumed_threshold:
        classifier = replace(classifier, threshold=None, assumed_threshold=False)
    return replace(classifier, cutoffs=cutoffs)


def score_names(sample: Sample) -> dict[ClassifierKey, str]:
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


def _is_graded(scores: Array) -> bool:
    return any(((part > 0) & (part < 1)).any() for part in (scores[:100], scores))


def _settled(
    classifier: Classifier,
    slot: ClassifierKey,
    spec: ThresholdSpec,
    settings: Settings,
    is_confidence: bool,
) -> Classifier:
    kind, threshold = settings[opt.SCORE_TYPE], spec.threshold
    if kind == "confidence" and classifier.score is not None and is_confidence:
        classifier = _from_confidence(classifier, slot, spec, settings)
        if threshold is not None:
            classifier = replace(classifier, pred=None)
    if classifier.pred is not None and threshold is not None:
        raise conflict(slot.pred, spec.keyword)
    if classifier.score is None:
        return classifier
    scale = scale_of(settings)
    within_unit = kind != "measurement" and all_within(classifier.score, 0, scale)
    if kind == "percent" and not within_unit:
        raise InputError(
            _("Not all the scores are from 0 to 100, so --score-type percent does not apply."),
            "bad_value",
            "score_type",
        )
    if kind == "probability" and not within_unit:
        raise InputError(
            _("Not all the scores are from 0 to 1, so --score-type probability does not apply."),
            "bad_value",
            "score_type",
        )
    # A limit of detection belongs to a measurement.
    like_probabilities = within_unit and (kind is not None or not classifier.censored)
    by_default = threshold is None and like_probabilities and classifier.pred is None
    by_default &= kind != "percent"
    probabilities = like_probabilities and not spec.lower_is_positive
    if spec.by_cost and (spec.lower_is_positive or not like_probabilities):
        raise InputError(
            _(
                "Costs imply a threshold only for the probability of a positive, and {name} is "
                "not one. Find the cheapest with fourfold threshold."
            ),
            "bad_value",
            spec.keyword,
            name=quoted(classifier.name),
        )
    classifier = replace(
        classifier,
        # Scores of only 0 and 1 are answers, which any threshold between them tells apart.
        assumed_threshold=by_default and _is_graded(classifier.score),
        cut_by_cost=spec.by_cost,
        lower_is_positive=spec.lower_is_positive,
        probabilities=probabilities,
        is_risk_model=probabilities and kind in ("probability", "percent"),
        scale=scale,
        step=settings[opt.RESOLUTION],
    )
    if isinstance(threshold, ByCost):
        return classifier
    if isinstance(threshold, NoAlertThreshold):
        threshold = classifier.never
    classifier = replace(classifier, threshold=0.5 if by_default else threshold)
    if spec.by_cost:
        classifier = replace(classifier, short_threshold=classifier.shortened(classifier.cut))
    _refuse_a_threshold_past_a_limit(classifier, spec.keyword)
    return classifier


def _from_confidence(
    classifier: Classifier, slot: ClassifierKey, spec: ThresholdSpec, settings: Settings
) -> Classifier:
    """From the probability of the label that was predicted to that of a positive."""
    for other in (opt.RESOLUTION, opt.ONE_VS_REST):
        if other in settings:
            raise conflict("score_type", other.name)
    if spec.lower_is_positive:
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


def refuse_another_scale(classifier: Classifier, cases: Cases, keyword: str) -> None:
    """Such as a threshold of 50 for probabilities, or of 50% for scores from 0 to 100."""
    scores, cut = classifier.score, classifier.cut
    if scores is None or classifier.assumed_threshold or not math.isfinite(cut):
        return
    message = None
    if classifier.scale != 1:
        message = _off_the_scale_of_percents(classifier, cases)
    elif not 0 <= cut <= 1 and not classifier.censored and all_within(scores, 0, 1):
        message = _(
            "All the scores of {name} are from 0 to 1. Give {option} a value on that scale; a "
            "percentage needs its sign, as in 50%. If that is meant, give --score-type measurement."
        )
    elif 0 < cut <= 1 and not classifier.probabilities and _dwarfs_its_threshold(classifier, cases):
        message = _(
            "The scores of {name} run from about {low:.0f} to {high:.0f}, and the threshold is a "
            "share. Give {option} a value on that scale, with no % sign. If a share is meant, give "
            "--score-type measurement."
        )
    if message:
        values = {"low": scores.min(), "high": scores.max()}
        name = quoted(classifier.name)
        raise InputError(message, "bad_value", keyword, name=name, option=option(keyword), **values)


def _off_the_scale_of_percents(classifier: Classifier, cases: Cases) -> str | None:
    if not 0 <= classifier.cut <= classifier.scale:
        return _("The scores of {name} are in percent. Give {option} a value from 0 to 100.")
    is_plain = classifier.cut_by_cost or isinstance(classifier.threshold, Percentage)
    if is_plain or not 0 < classifier.cut < 1:
        return None
    if cases.total(np.asarray(classifier.score) > 1) <= cases.total_mass / 2:
        return None
    return _(
        "The scores of {name} are in percent, so a threshold under 1 can be read in two ways. "
        "Give {option} its sign, as in 20% or 0.2%."
    )


def _refuse_shares_as_percents(classifier: Classifier, cases: Cases, settings: Settings) -> None:
    """A cell shown as 20% holds 0.2, which would be taken for a risk a hundred times too low."""
    scores = np.asarray(classifier.score)
    if not (len(scores) and all_within(scores, 0, 1)):
        return
    share = min(settings[opt.PREVALENCE] or [cases.total(cases.truth) / cases.total_mass])
    # In percent, none is over 1%, so they are not meant for a population where the mean is.
    is_above_all = opt.PREVALENCE in settings and share >= 1 / classifier.scale
    if is_above_all or share > _NEARER_A_SHARE * cases.total(scores) / cases.total_mass:
        raise InputError(
            _(
                "All the scores of {name} are from 0 to 1, and far too low for risks in percent. "
                "A cell shown as 20% holds 0.2: give --score-type probability. If the risks are "
                "truly under 1%, give --prevalence."
            ),
            "bad_value",
            "score_type",
            name=quoted(classifier.name),
        )


def looks_like_percents(classifier: Classifier, cases: Cases) -> bool:
    """Whether low and high scores, read as percents, each expect about the positives they have."""
    scores = np.asarray(classifier.score)
    if classifier.lower_is_positive or classifier.censored or not all_within(scores, 0, 100):
        return False
    are_high = scores * cases.total_mass > cases.total(scores)
    parts = [(cases.total(cases.truth & e), cases.total(scores * e)) for e in (are_high, ~are_high)]
    return all(seen / 2 < expected / 100 < 2 * seen for seen, expected in parts)


def _dwarfs_its_threshold(classifier: Classifier, cases: Cases) -> bool:
    scores = np.asarray(classifier.score)
    if all_within(scores, -_NO_SHARE, _NO_SHARE):
        return False
    if isinstance(classifier.threshold, Percentage):
        return True
    if cases.size >= _MANY and all_within(scores, _NO_SHARE, math.inf):
        return True
    # A concentration may span 0 to 100 too, but then the low class is mostly under the threshold.
    if not all_within(scores, 0, 100) or all_within(scores, 0, 50):
        return False
    low = cases.truth == classifier.lower_is_positive
    return cases.total(low & (scores > 1)) > cases.total(low) / 2


def _refuse_a_threshold_past_a_limit(classifier: Classifier, keyword: str) -> None:
    if classifier.threshold is None:
        return
    for result in classifier.censored:
        if not replace(classifier, censored=(result,)).can_cut(
            classifier.oriented(classifier.threshold)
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
