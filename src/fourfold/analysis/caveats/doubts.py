"""The cautions that undermine an answer: the data are not what they were taken for.

They are found once, on all the cases, and hold for every part of the result.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from fourfold.analysis.caveats.abstention import abstention, as_it_answered
from fourfold.analysis.caveats.disagreement import disagreeing_rows
from fourfold.analysis.caveats.joined_groups import joined_groups
from fourfold.analysis.caveats.miscalibration import miscalibration
from fourfold.analysis.caveats.repeated_cases import repeated_groups, repeated_rows
from fourfold.analysis.caveats.skewed_costs import skewed_costs
from fourfold.analysis.rules import ref_of
from fourfold.analysis.scoring import all_within, score_names
from fourfold.analysis.study import Study
from fourfold.designs.estimator import Estimator
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.model.cases import NEGATIVE, POSITIVE
from fourfold.model.classifier import Classifier, Never
from fourfold.model.finding import Aspect, Caution, Severity
from fourfold.model.sample import Sample
from fourfold.model.settings import Settings
from fourfold.options import table as opt
from fourfold.options.slots import slot_named
from fourfold.stats.registry import METRICS
from fourfold.text import fold, quoted

# One-sided, so that a classifier at chance is called reversed in 1 sample in 100.
_REVERSED_LEVEL = 0.98
# Below this AUC, a score that is always high hardly ranks, as is usual for a confidence.
_HARDLY_RANKS = 0.7
_JUST_ABOVE_A_HALF, _CROWD = 0.55, 6


def examined(sample: Sample, settings: Settings) -> Study:
    study = Study.of(sample, settings)
    found = list(repeated_rows(study)) or list(disagreeing_rows(sample))
    found += [*repeated_groups(study), *joined_groups(sample)]
    if sample.unlabelled or sample.strata:
        from fourfold.analysis.caveats.late_labels import with_thin_periods
        from fourfold.analysis.caveats.uneven_labels import uneven_labels

        uneven = list(uneven_labels(study))
        found += with_thin_periods(study, uneven) if sample.thinning else uneven
    if sample.cases.fold is not None:
        from fourfold.analysis.caveats.unsound_folds import unsound_folds

        found += unsound_folds(sample)
    # A sample that misleads would also make sound probabilities look miscalibrated.
    misleads = any(each.reaches(Severity.NO_FIGURE, METRICS["recall"]) for each in found)
    skipping = list(abstention(study))
    for position, side in enumerate(study.sides):
        own = list(_of_a_classifier(study, side.estimator))
        # The cases that it skipped would make a sound one look miscalibrated too.
        skips = any(each.undermines and each.concerns(side.classifier) for each in skipping)
        is_explained = any(each.code != "classes_reversed" for each in own)
        if side.classifier.probabilities and not (misleads or skips or is_explained):
            own[:0] = _miscalibrated(
                study, as_it_answered(study, position) if skipping else side.estimator
            )
        found += [replace(caution, classifier=side.classifier) for caution in own]
        # A threshold that is still to be chosen has no errors yet.
        found += (
            () if isinstance(side.classifier.threshold, Never) else skewed_costs(side.estimator)
        )
    return study.with_doubts([*found, *skipping])


def _of_a_classifier(study: Study, estimator: Estimator) -> Iterator[Caution]:
    classifier, settled = estimator.classifier, opt.SCORE_TYPE in study.settings
    of_the_score: tuple[Aspect, ...] = Caution.aspects if classifier.pred is None else ("scores",)
    slot = slot_named(classifier.slot)
    confidence = classifier.probabilities and not settled and _is_confidence(study, estimator)
    if confidence:
        _refuse_its_own_label(study, classifier)
        yield Caution(
            "score_is_confidence",
            {"to_name": (slot.pred, slot.score) if classifier.pred is None else ()},
            severity=Severity.NO_FIGURE,
            aspects=of_the_score,
            spares=frozenset({"prevalence"}),
        )
    if confidence and classifier.pred is None:
        return
    scored = classifier.score is not None and not confidence
    if scored and _below_chance(study, estimator, "roc_auc", 0.5):
        values = reversal(study, estimator)
        yield Caution(
            "score_reversed", values, severity=Severity.NO_CONCLUSION, aspects=of_the_score
        )
        if classifier.pred is None:
            return
    suspect = classifier.has_answers and (classifier.pred is not None or sum(_rates(estimator)) < 1)
    if suspect and _below_chance(study, estimator, "youden", 0):
        yield Caution("classes_reversed", severity=Severity.NO_CONCLUSION, aspects=("answers",))


def _refuse_its_own_label(study: Study, classifier: Classifier) -> None:
    guessed = _guessed_truth(study)
    if classifier.pred is None and guessed and fold(guessed) == "label":
        raise InputError(
            _(
                "No score is below 0.5, so column {name} may be the model's own answer, and the "
                "score its confidence in it. Name the truth with --truth; for such a model, add "
                "--pred and --score-type confidence."
            ),
            "ambiguous_column",
            "truth",
            name=quoted(guessed),
        )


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


def _miscalibrated(study: Study, estimator: Estimator) -> Iterator[Caution]:
    """In a case-control study, sound probabilities fit the stated prevalence and not the sample."""
    stated = study.settings[opt.PREVALENCE] if study.size.has_both_classes else ()
    by_cost = estimator.classifier.cut_by_cost
    # The cut that costs imply is the cheapest only where the probabilities fit.
    places = stated if by_cost and stated else (None, *stated)
    if not (off := miscalibration(estimator, places[0])):
        return
    if not all(miscalibration(estimator, prevalence) for prevalence in places[1:]):
        return
    # Costs imply a threshold only for true probabilities, so another may win at its own.
    misplaces_the_cut = by_cost and len(study.sample.classifiers) > 1
    severity = Severity.NO_WINNER if misplaces_the_cut else Severity.ADVISES
    size = study.size
    by_design = not stated and size.positives == size.negatives
    values = {"off": off, "by_cost": by_cost, "prevalence": places[0], "by_design": by_design}
    yield Caution("miscalibrated", values, severity=severity, aspects=("answers",))


def _rates(estimator: Estimator) -> tuple[float, float]:
    """A score's recall and specificity, from its ranking, which spares a pass over the cases."""
    classifier, shares = estimator.classifier, []
    for side in estimator.ranking.sides:
        below = side.scores.searchsorted(classifier.turned(np.array(classifier.cut)))
        mass = side.cases.total_mass
        shares.append(side.cases.take(slice(0, below)).total_mass / mass if mass else np.nan)
    return 1 - shares[0], shares[1]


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
    if off is None or off.observed > off.expected or not off.is_gross:
        return False
    auc = estimator.value(ref_of(METRICS["roc_auc"], study.settings))
    return pred is not None or bool(guessed) or auc < _HARDLY_RANKS
