"""The cautions that undermine an answer: the data are not what they were taken for.

They are found once, on all the cases, and hold for every part of the result.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from fourfold.analysis.caveats.disagreement import disagreeing_rows
from fourfold.analysis.caveats.miscalibration import miscalibration
from fourfold.analysis.rules import ref_of
from fourfold.analysis.scoring import all_within, score_names
from fourfold.analysis.study import Study
from fourfold.designs.estimator import Estimator
from fourfold.model.cases import NEGATIVE, POSITIVE
from fourfold.model.classifier import Percentage
from fourfold.model.finding import Aspect, Caution, Reach
from fourfold.model.sample import Sample
from fourfold.model.settings import Settings
from fourfold.options import table as opt
from fourfold.options.slots import slot_named
from fourfold.stats.registry import METRICS
from fourfold.text import fold

# One-sided, so that a classifier at chance is called reversed in 1 sample in 100.
_REVERSED_LEVEL = 0.98
# Below this AUC, a score that is always high hardly ranks, as is usual for a confidence.
_HARDLY_RANKS = 0.7
_JUST_ABOVE_A_HALF, _CROWD = 0.55, 6
# A threshold that recognises less than this of a class is no sensible default.
_LOPSIDED = 1 / 3
# Scores above this are no shares, even with a percentage sign.
_NO_SHARE = 2
_MANY_SKIPPED = 0.05
# Rows this small may have the same positives and negatives by chance.
_FEWEST_IN_A_TABLE, _FEWEST_IN_EACH_OF_SEVERAL = 5, 10


def examined(sample: Sample, settings: Settings) -> Study:
    study = Study.of(sample, settings)
    found = list(_repeated_cases(sample)) or list(disagreeing_rows(sample))
    if sample.unlabelled or sample.strata:
        from fourfold.analysis.caveats.uneven_labels import uneven_labels

        found += uneven_labels(study)
    if sample.cases.fold is not None:
        from fourfold.analysis.caveats.unsound_folds import unsound_folds

        found += unsound_folds(sample)
    for side in study.sides:
        own = _of_a_classifier(study, side.estimator)
        found += [replace(caution, classifier=side.classifier) for caution in own]
    study.doubts = tuple(found)
    return study


def _repeated_cases(sample: Sample) -> Iterator[Caution]:
    if sample.tables is None:
        return
    tables = Counter(map(tuple, sample.tables[:, :3].tolist()))
    if sample.cases.study is not None:
        sizable = (n for (*size, _at), n in tables.items() if min(size) >= _FEWEST_IN_A_TABLE)
        if (most := max(sizable, default=1)) > 1:
            yield Caution("rows_repeat_cases", {"times": most, "studies": True}, reach=Reach.VOIDS)
        return
    times, smallest = set(tables.values()), min(p + n for p, n, _slice in tables)
    alike = len({(p, n) for p, n, _slice in tables}) == 1
    if smallest < (_FEWEST_IN_A_TABLE if alike else _FEWEST_IN_EACH_OF_SEVERAL):
        return
    if len(times) == 1 and min(times) > 1:
        yield Caution("rows_repeat_cases", {"times": min(times)}, reach=Reach.VOIDS)


def _of_a_classifier(study: Study, estimator: Estimator) -> Iterator[Caution]:
    classifier, settled = estimator.classifier, opt.SCORE_TYPE in study.settings
    of_the_score: tuple[Aspect, ...] = Caution.aspects if classifier.pred is None else ("scores",)
    slot = slot_named(classifier.slot)
    yield from _abstention(study, classifier.slot)
    confidence = classifier.probabilities and not settled and _is_confidence(study, estimator)
    if confidence:
        guessed = _guessed_truth(study)
        to_name = (slot.pred, slot.score) if classifier.pred is None else ()
        aspects = Caution.aspects if guessed else of_the_score
        values: dict[str, Any] = {"guessed": guessed, "to_name": to_name}
        yield Caution("score_is_confidence", values, reach=Reach.VOIDS, aspects=aspects)
    if not settled and _is_for_another_scale(estimator):
        values = {"keyword": slot.threshold, "threshold": classifier.cut}
        yield Caution("threshold_off_scale", values, reach=Reach.VOIDS, aspects=("answers",))
    if classifier.probabilities and classifier.cut > 1:
        yield Caution("threshold_out_of_reach", reach=Reach.VOIDS, aspects=("answers",))
    # Predictions that the scores do not order leave no doubt of what they are.
    explained = confidence and classifier.pred is not None
    scored = classifier.score is not None and not explained
    if scored and _below_chance(study, estimator, "roc_auc", 0.5):
        values = reversal(study, estimator)
        yield Caution("score_reversed", values, reach=Reach.NO_WINNER, aspects=of_the_score)
        if classifier.pred is None:
            return
    elif not (settled or confidence) and (classifier.probabilities or classifier.assumed_threshold):
        yield from _miscalibrated(
            study, estimator, "threshold_for" if slot.is_numbered else slot.threshold
        )
    suspect = classifier.has_answers and (classifier.pred is not None or sum(_rates(estimator)) < 1)
    if suspect and _below_chance(study, estimator, "youden", 0):
        yield Caution("classes_reversed", reach=Reach.NO_WINNER, aspects=("answers",))


def _abstention(study: Study, slot: str) -> Iterator[Caution]:
    """Cases that no classifier answered favour none."""
    if not (skipped := study.sample.skipped):
        return
    own, least = np.array(skipped[slot]), np.min([*skipped.values()], axis=0)
    if (own > least).any():
        doubtful = (own - least).max() >= _MANY_SKIPPED and opt.MISSING not in study.settings
        values = {"positives": own[0], "negatives": own[1]}
        yield Caution("abstains", values, reach=Reach.UNDERMINES if doubtful else Reach.ADVISES)


def reversal(study: Study, estimator: Estimator) -> dict[str, str | None]:
    """Among several classifiers, the name by which to turn this one alone."""
    classifier, ledger = estimator.classifier, study.sample.ledger
    if len(study.sample.classifiers) == 1 or classifier.lower_is_positive or not ledger:
        return {"name": None}
    names = score_names(study.sample)
    unique = len(set(names.values())) == len(names)
    return {"name": names[slot_named(classifier.slot)] if unique else classifier.slot}


def _below_chance(study: Study, estimator: Estimator, name: str, chance: float) -> bool:
    ref = ref_of(METRICS[name], study.settings)
    if not estimator.value(ref) < chance:
        return False
    confidence = replace(study.confidence, level=_REVERSED_LEVEL, classic=False)
    return estimator.at(confidence).estimate(ref).high < chance


def _miscalibrated(study: Study, estimator: Estimator, keyword: str) -> Iterator[Caution]:
    """In a case-control study, sound probabilities fit the stated prevalence and not the sample."""
    off = miscalibration(estimator, None)
    stated = study.settings[opt.PREVALENCE] if study.size.has_both_classes else ()
    if off is None or not all(miscalibration(estimator, prevalence) for prevalence in stated):
        return
    classifier = estimator.classifier
    # Scores of only 0 and 1 are answers, which any threshold between them tells apart.
    low, high = sorted(classifier.turned(np.array([0.0, 1.0])))
    ordered = (side.scores for side in estimator.ranking.sides)
    graded = any(
        scores.searchsorted(low, "right") < scores.searchsorted(high) for scores in ordered
    )
    undermines = (
        classifier.assumed_threshold and graded and (off.on_average or _lopsided(estimator))
    )
    values: dict[str, Any] = {"expected": off.expected, "observed": off.observed}
    values |= {"lower": classifier.lower_is_positive, "keyword": keyword if undermines else None}
    reach = Reach.UNDERMINES if undermines else Reach.ADVISES
    yield Caution("miscalibrated", values, reach=reach, aspects=("answers",))


def _lopsided(estimator: Estimator) -> bool:
    return any(rate < _LOPSIDED for rate in _rates(estimator))


def _rates(estimator: Estimator) -> tuple[float, float]:
    """A score's recall and specificity, from its ranking, which spares a pass over the cases."""
    classifier, shares = estimator.classifier, []
    for side in estimator.ranking.sides:
        below = side.scores.searchsorted(classifier.turned(np.array(classifier.cut)))
        mass = side.cases.total_mass
        shares.append(side.cases.take(slice(0, below)).total_mass / mass if mass else np.nan)
    return 1 - shares[0], shares[1]


def _is_for_another_scale(estimator: Estimator) -> bool:
    """A threshold from 0 to 1, for scores that run from 0 to 100."""
    classifier = estimator.classifier
    if classifier.score is None or not 0 < classifier.cut <= 1 or classifier.probabilities:
        return False
    if all_within(classifier.score, 0, _NO_SHARE) or not all_within(classifier.score, 0, 100):
        return False
    if isinstance(classifier.threshold, Percentage):
        return True
    # A concentration may span as much, but then the low class is mostly under the threshold.
    low = estimator.cases.truth == classifier.lower_is_positive
    above = estimator.cases.total(low & (classifier.score > 1))
    return above > estimator.cases.total(low) / 2 and not all_within(classifier.score, 0, 50)


def _guessed_truth(study: Study) -> str | None:
    ledger = study.sample.ledger
    guessed = ledger and opt.TRUTH not in study.settings and ledger.columns.get("truth")
    return str(guessed) if guessed else None


def _is_confidence(study: Study, estimator: Estimator) -> bool:
    scores, pred = np.asarray(estimator.classifier.score), estimator.classifier.pred
    if not len(scores) or scores[0] < 0.5 or not all_within(scores, 0.5, 1):
        return False
    if scores.min() == scores.max():
        return False
    if pred is not None and (pred == POSITIVE).any():
        return bool(scores[pred == NEGATIVE].max(initial=0) > scores[pred == POSITIVE].min())
    guessed = _guessed_truth(study)
    if pred is None and guessed and fold(guessed) == "label" and study.size.has_both_classes:
        return True  # the name that these tools give to their own answer
    if pred is None and study.size.has_both_classes:
        crowd = estimator.cases.take(np.flatnonzero(scores < _JUST_ABOVE_A_HALF))
        if crowd.size >= _CROWD:
            return True  # scores that were not folded at 0.5 would spill under it
    # With few negatives, sound probabilities may all be high.
    off = miscalibration(estimator, None)
    if off is None or off.observed > off.expected:
        return False
    auc = estimator.value(ref_of(METRICS["roc_auc"], study.settings))
    return pred is not None or bool(guessed) or auc < _HARDLY_RANKS
