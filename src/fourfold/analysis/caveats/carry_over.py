"""Whether a validation can speak for the cases that it is applied to."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from fourfold.analysis.correcting.corrected import Corrected
from fourfold.analysis.scoring import all_within
from fourfold.designs.estimator import Estimator
from fourfold.model.cases import Cases
from fourfold.model.finding import Caution, Reach
from fourfold.stats.counts.proportions import difference_limits
from fourfold.stats.registry import METRICS

# The chance of a false alarm, for all the cases and again for all the groups.
_RISK = 0.01
# Fewer scores may all be from 0 to 1 by chance, and a smaller share may be a long tail.
_FEWEST_SCORES, _MANY_OUTSIDE = 30, 0.25


def doubts_about(study: Corrected) -> tuple[Caution, ...]:
    return *_of_the_validation(study), *_scales(study), *_conflicts(study)


def remarks_about(study: Corrected, truth_column: str | None) -> Iterator[Caution]:
    """What only advises."""
    if truth_column:
        yield Caution("cases_have_truth", {"name": truth_column})
    sides = study.alerts.estimator.classifier, study.validation.estimator.classifier
    ledgers = study.cases.sample.ledger, study.validation.study.sample.ledger
    scored = [each for each in sides if each.pred is None]
    if len(scored) == 1 and all(ledger and ledger.columns for ledger in ledgers):
        yield Caution("threshold_unchecked", {"threshold": scored[0].threshold})


def _of_the_validation(study: Corrected) -> Iterator[Caution]:
    classifier = study.validation.estimator.classifier
    for doubt in study.validation.study.doubts:
        if doubt.concerns(classifier) and doubt.reaches(Reach.UNDERMINES, METRICS["recall"]):
            # A threshold that was ill chosen is still the same one for the cases.
            reach = Reach.UNDERMINES if doubt.code == "miscalibrated" else Reach.VOIDS
            cause = replace(doubt, classifier=None)
            yield Caution("validation_undermined", {"cause": cause}, reach=reach)
    if classifier.tuned:
        yield Caution("validation_tuned", reach=Reach.VOIDS)


def _scales(study: Corrected) -> Iterator[Caution]:
    cases, validated = study.alerts.estimator, study.validation.estimator
    if cases.classifier.pred is not None:
        return
    if validated.classifier.score is None or validated.classifier.pred is not None:
        if cases.classifier.probabilities and cases.classifier.cut > 1:
            yield Caution("threshold_out_of_reach", reach=Reach.VOIDS)
    elif _on_two_scales(cases, validated) or _on_two_scales(validated, cases):
        yield Caution("scores_on_two_scales", reach=Reach.VOIDS)


def _on_two_scales(first: Estimator, second: Estimator) -> bool:
    """The first's scores are from 0 to 1, and many of the second's are not, in either class."""
    scores = np.asarray(first.classifier.score)
    if first.cases.size < _FEWEST_SCORES or not all_within(scores, 0, 1):
        return False
    classes = replace(second.cases, score=second.classifier.score).by_class()
    return all(_share_outside(members) > _MANY_OUTSIDE for members in classes if len(members))


def _share_outside(cases: Cases) -> float:
    scores = np.asarray(cases.score)
    return cases.total((scores < 0) | (scores > 1)) / cases.total_mass


def _conflicts(study: Corrected) -> Iterator[Caution]:
    if np.isnan(study.rate.value):
        return
    if side := _conflict(study, _RISK):
        yield _conflicting(study, side, [])
        return
    sides = [_conflict(group, _RISK / len(study.groups)) for group in study.groups]
    for side in ("below", "above"):
        if groups := [group for group, at in zip(study.groups, sides, strict=True) if at == side]:
            yield _conflicting(study, side, groups)


def _conflict(study: Corrected, risk: float) -> str | None:
    """Whatever the true rate, the alert rate is between the false positive rate and the recall."""
    shares = study.alerts, study.validation.recall, study.validation.false_alarms
    q, s, f = (share.estimate(study.confidence).value for share in shares)
    if not (q < f or q > s):
        return None
    strict = replace(study.confidence, level=1 - 2 * risk, classic=False, exact=True)
    alerts, recall, false_alarms = (share.bounded(strict) for share in shares)
    if difference_limits(alerts, false_alarms)[1] < 0:
        return "below"
    return "above" if difference_limits(alerts, recall)[0] > 0 else None


def _conflicting(study: Corrected, side: str, groups: list[Corrected]) -> Caution:
    share = study.validation.false_alarms if side == "below" else study.validation.recall
    values = {
        "below": side == "below",
        "bound": share.estimate(study.confidence).value,
        "slices": [group.cases.slice for group in groups],
    }
    return Caution("validation_conflicts", values, reach=Reach.VOIDS)
