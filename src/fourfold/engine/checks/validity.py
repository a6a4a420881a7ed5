"""Whether answers and scores are what they were taken for: not reversed, nor a confidence."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from fourfold.core.cases import NEGATIVE, POSITIVE
from fourfold.core.caution import Aspect, Caution, Severity
from fourfold.core.classifier import Classifier, NoAlertThreshold
from fourfold.designs.estimators import Estimator
from fourfold.engine.analysis import Analysis
from fourfold.engine.checks.abstention import abstention, as_it_answered
from fourfold.engine.checks.miscalibration import miscalibration
from fourfold.engine.rules import all_rules, named_metrics, ref_of, with_a_parameter
from fourfold.engine.thresholds import all_within, score_names
from fourfold.engine.verdicts import is_balanced
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.options import table as opt
from fourfold.options.classifiers import slot_named
from fourfold.stats.losses import upper_tail
from fourfold.stats.registry import METRICS
from fourfold.text import normalize, quoted

# The cautions that undermine an answer: the data are not what they were taken for.
# They are found once, on all the cases, and hold for every part of the result.

# One-sided, so that a classifier at chance is called reversed in 1 sample in 100.
_REVERSED_LEVEL = 0.98
# Below this AUC, a score that is always high hardly ranks, as is usual for a confidence.
_HARDLY_RANKS = 0.7
_JUST_ABOVE_A_HALF, _CROWD = 0.55, 6
# How the ids start of the metrics that judge risks against a population's share of positives.
_OF_A_POPULATION = ("observed_expected", "ici", "net_benefit")


def classifier_checks(analysis: Analysis, found: Sequence[Caution]) -> Iterator[Caution]:
    """The cautions about each yes/no classifier, given those `found` about the cases."""
    # A sample that misleads would also make sound probabilities look miscalibrated.
    misleads = any(each.undermines_figure(Severity.NO_FIGURE, METRICS["recall"]) for each in found)
    skipping = list(abstention(analysis))
    for position, side in enumerate(analysis.sides):
        own = list(_of_a_classifier(analysis, side.estimator))
        # The cases that it skipped would make a sound one look miscalibrated too.
        skips = any(each.undermines and each.concerns(side.classifier) for each in skipping)
        is_explained = any(each.code != "classes_reversed" for each in own)
        if side.classifier.probabilities and not (misleads or skips or is_explained):
            estimator = as_it_answered(analysis, position) if skipping else side.estimator
            own[:0] = _miscalibrated(analysis, estimator)
        yield from (replace(caution, classifier=side.classifier) for caution in own)
        # A threshold that is still to be chosen has no errors yet.
        if not isinstance(side.classifier.threshold, NoAlertThreshold):
            yield from skewed_costs(side.estimator)
    yield from skipping
    yield from _equal_classes(analysis)


def _equal_classes(analysis: Analysis) -> Iterator[Caution]:
    """Where an answer or a rule would rest on risks set against a case-control sample."""
    settings = analysis.settings
    if opt.PREVALENCE in settings or not any(s.classifier.probabilities for s in analysis.sides):
        return
    ruled = (rule.ref.metric for _keyword, rule in all_rules(settings))
    asked = (*named_metrics(settings), *with_a_parameter(settings), *ruled)
    only = frozenset(each.id for each in asked if each.id.startswith(_OF_A_POPULATION))
    if only and is_balanced(analysis):
        yield Caution("equal_classes", severity=Severity.NO_CONCLUSION, only=only)


def _of_a_classifier(analysis: Analysis, estimator: Estimator) -> Iterator[Caution]:
    classifier, settled = estimator.classifier, opt.SCORE_TYPE in analysis.settings
    of_the_score: tuple[Aspect, ...] = Caution.aspects if classifier.pred is None else ("scores",)
    slot = slot_named(classifier.slot)
    confidence = classifier.probabilities and not settled and _is_confidence(analysis, estimator)
    if confidence:
        _refuse_its_own_label(analysis, classifier)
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
    if scored and _below_chance(analysis, estimator, "roc_auc", 0.5):
        values = reversal(analysis, estimator)
        yield Caution(
            "score_reversed", values, severity=Severity.NO_CONCLUSION, aspects=of_the_score
        )
        if classifier.pred is None:
            return
    suspect = classifier.has_answers and (classifier.pred is not None or sum(_rates(estimator)) < 1)
    if suspect and _below_chance(analysis, estimator, "youden", 0):
        yield Caution("classes_reversed", severity=Severity.NO_CONCLUSION, aspects=("answers",))


def _refuse_its_own_label(analysis: Analysis, classifier: Classifier) -> None:
    guessed = _guessed_truth(analysis)
    if classifier.pred is None and guessed and normalize(guessed) in opt.ALSO_ANSWERS:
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


def reversal(analysis: Analysis, estimator: Estimator) -> dict[str, str | None]:
    """Among several classifiers, the name by which to turn this one alone."""
    classifier, ledger = estimator.classifier, analysis.sample.ledger
    if len(analysis.sample.classifiers) == 1 or classifier.lower_is_positive or not ledger:
        return {"name": None}
    names = score_names(analysis.sample)
    unique = len(set(names.values())) == len(names)
    return {"name": names[slot_named(classifier.slot)] if unique else classifier.slot}


def _below_chance(analysis: Analysis, estimator: Estimator, name: str, chance: float) -> bool:
    ref = ref_of(METRICS[name], analysis.settings)
    if not estimator.value(ref) < chance:
        return False
    confidence = replace(analysis.confidence, level=_REVERSED_LEVEL, classic=False)
    return estimator.at(confidence).estimate(ref).high < chance


def _miscalibrated(analysis: Analysis, estimator: Estimator) -> Iterator[Caution]:
    """In a case-control study, sound probabilities fit the stated prevalence and not the sample."""
    stated = analysis.settings[opt.PREVALENCE] if analysis.size.has_both_classes else ()
    by_cost = estimator.classifier.cut_by_cost
    # The cut that costs imply is the cheapest only where the probabilities fit, and a risk model
    # is validated there. The first place is the one that is told of: the sample's may be off the
    # other way.
    must_fit_there = by_cost or estimator.classifier.is_risk_model
    places = stated if must_fit_there and stated else (*stated, None)
    if not (off := miscalibration(estimator, places[0])):
        return
    if not all(miscalibration(estimator, prevalence) for prevalence in places[1:]):
        return
    # Costs imply a threshold only for true probabilities, so another may win at its own.
    misplaces_the_cut = by_cost and len(analysis.sample.classifiers) > 1
    severity = Severity.NO_WINNER if misplaces_the_cut else Severity.ADVISES
    size = analysis.size
    by_design = not stated and size.positives == size.negatives
    values = {"off": off, "by_cost": by_cost, "prevalence": places[0], "by_design": by_design}
    values |= {"scale": estimator.classifier.scale, "declared": estimator.classifier.is_risk_model}
    yield Caution("miscalibrated", values, severity=severity, aspects=("answers",))


def _rates(estimator: Estimator) -> tuple[float, float]:
    """A score's recall and specificity, from its ranking, which spares a pass over the cases."""
    classifier, shares = estimator.classifier, []
    for side in estimator.ranking.sides:
        below = side.scores.searchsorted(classifier.oriented(np.array(classifier.cut)))
        mass = side.cases.total_mass
        shares.append(side.cases.take(slice(0, below)).total_mass / mass if mass else np.nan)
    return 1 - shares[0], shares[1]


def _guessed_truth(analysis: Analysis) -> str | None:
    ledger = analysis.sample.ledger
    guessed = ledger and opt.TRUTH not in analysis.settings and ledger.columns.get("truth")
    return str(guessed) if guessed else None


def _is_confidence(analysis: Analysis, estimator: Estimator) -> bool:
    scores, pred = np.asarray(estimator.classifier.score), estimator.classifier.pred
    if not len(scores) or scores[0] < 0.5 or not all_within(scores, 0.5, 1):
        return False
    if scores.min() == scores.max():
        return False
    if pred is not None and (pred == POSITIVE).any():
        return bool(scores[pred == NEGATIVE].max(initial=0) > scores[pred == POSITIVE].min())
    guessed = _guessed_truth(analysis)
    if (
        pred is None
        and guessed
        and normalize(guessed) in opt.ALSO_ANSWERS
        and analysis.size.has_both_classes
    ):
        return True  # the name that these tools give to their own answer
    if pred is None and analysis.size.has_both_classes:
        crowd = estimator.cases.take(np.flatnonzero(scores < _JUST_ABOVE_A_HALF))
        if crowd.size >= _CROWD:
            return True  # scores that were not folded at 0.5 would spill under it
    # With few negatives, sound probabilities may all be high.
    off = miscalibration(estimator, None)
    if off is None or off.observed > off.expected or not off.is_gross:
        return False
    auc = estimator.value(ref_of(METRICS["roc_auc"], analysis.settings))
    return pred is not None or bool(guessed) or auc < _HARDLY_RANKS


_FEW_ERRORS = 30
# The σ of lognormal costs above which an interval for a few errors is rough; and no longer holds.
_SKEWED, _TOO_SKEWED = 1.75, 2.5


def skewed_costs(estimator: Estimator) -> Iterator[Caution]:
    if estimator.cases.cost is None or not estimator.classifier.has_answers:
        return
    for members in estimator.from_counts.cases.by_class():
        errors = members.take(np.flatnonzero(members.pred != members.truth)).size
        if errors < _FEW_ERRORS and (sigma := upper_tail(members)[1]) > _SKEWED:
            yield Caution(
                "skewed_costs",
                classifier=estimator.classifier,
                severity=Severity.NO_LIMITS if sigma > _TOO_SKEWED else Severity.ADVISES,
                aspects=("answers",),
                only=frozenset({"cost"}),
            )
            return
