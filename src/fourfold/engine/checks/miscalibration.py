"""Whether scores are clearly not probabilities: beyond chance, and by enough to matter."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from fourfold.core.caution import A_QUARTER_MORE, Miscalibration
from fourfold.core.confusion import Array, Counts
from fourfold.core.estimate import Estimate
from fourfold.core.metric import MetricRef
from fourfold.core.sample import Sample
from fourfold.designs.estimators import Estimator
from fourfold.stats.calibration import shifted
from fourfold.stats.registry import METRICS

# The cases are looked at all together, and below and above each of these probabilities.
_EDGES = np.array([-np.inf, 0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 0.98, np.inf])
_BANDS = len(_EDGES) - 1
_RANGES = [(0, _BANDS), *((0, end) for end in range(1, _BANDS))]
_RANGES += [(start, _BANDS) for start in range(1, _BANDS)]
_LEVEL = 1 - 0.01 / len(_RANGES)
# A range counts if it holds this share of the cases, or of the positives.
_OF_THE_CASES, _OF_THE_POSITIVES = 0.1, 0.25
# It is off if its odds are by this factor, and its share by this gap; all the cases need no gap.
_FACTOR, _GAP, _FACTOR_OF_ALL = 2.0, 0.1, 3.0
# Its interval must leave out even this smaller factor.
_FACTOR_SHOWN = 1.2
_MOST_TESTED = 3
# With so many of each class, a score interval is as good as the exact one, which is slow to load.
_AMPLE = 10_000


def expected_positives(estimator: Estimator) -> float:
    """The sum of the probabilities, in the order of the scores so that no row order shows."""
    return sum(side.total_score for side in estimator.risks.sides)


def miscalibration(estimator: Estimator, prevalence: float | None) -> Miscalibration | None:
    classifier, ranking = estimator.classifier, estimator.risks
    if not any(side.total for side in ranking.sides):
        return None
    slack = (classifier.step or 0) / classifier.scale
    masses, sums = np.zeros((2, 2, _BANDS))
    for row, side in enumerate(ranking.sides):
        for band, ends in enumerate(pairwise(side.scores.searchsorted(_EDGES))):
            masses[row, band] = side.cases.take(slice(*ends)).total_mass
            sums[row, band] = side.sum_of_scores(slice(*ends))
    scale = np.ones(2) if prevalence is None else (prevalence, 1 - prevalence) / masses.sum(axis=1)
    everyone = scale @ masses.sum(axis=1)
    mean = float(np.clip(scale @ sums.sum(axis=1) / everyone, 0, 1))
    positives = float(scale[0] * masses[0].sum())
    totals = mean * everyone, positives
    suspects = []
    for start, end in _RANGES:
        inside = masses[:, start:end].sum(axis=1)
        mass = scale @ inside
        large = mass >= _OF_THE_CASES * everyone
        if not mass or not (large or inside[0] > _OF_THE_POSITIVES * masses[0].sum()):
            continue
        observed = scale[0] * inside[0] / mass
        floor = float(np.clip(scale @ sums[:, start:end].sum(axis=1) / mass, 0, 1))
        # Floored scores stand for any up to a step higher.
        expected = float(np.clip(observed, floor, min(floor + slack, 1)))
        if (_beyond(observed, expected, _FACTOR) and abs(observed - expected) >= _GAP) or (
            mass == everyone and _beyond(observed, expected, _FACTOR_OF_ALL)
        ):
            surprise = mass * (observed - expected) ** 2 / max(expected * (1 - expected), 1e-9)
            suspects.append(
                (surprise, start, end, Miscalibration(expected, float(observed), *totals))
            )
    for _surprise, start, end, off in sorted(suspects, reverse=True)[:_MOST_TESTED]:
        share = _share_of_positives(estimator, masses, slice(start, end), prevalence)
        if _beyond(
            float(np.clip(off.expected, share.low, share.high)), off.expected, _FACTOR_SHOWN
        ):
            return off
    share = positives / everyone
    expected = float(np.clip(share, mean, min(mean + slack, 1)))
    if max(share, expected) >= A_QUARTER_MORE * min(share, expected) and share != expected:
        limits = _share_of_positives(estimator, masses, slice(0, _BANDS), prevalence)
        # At a stated prevalence, the share of positives is given.
        if prevalence or not limits.low <= expected <= limits.high:
            return None if np.isnan(limits.low) else Miscalibration(expected, share, *totals, False)
    return None


def _beyond(share: float, expected: float, factor: float) -> bool:
    low, high = (shifted(expected, sign * np.log(factor)) for sign in (-1, 1))
    return bool(share < low or share > high)


def _share_of_positives(
    estimator: Estimator, masses: Array, bands: slice, prevalence: float | None
) -> Estimate:
    """It is the precision of alerting on those bands alone."""
    design, classifier, cases = estimator.design.of_a_study, estimator.classifier, estimator.cases
    exact = not design.is_plain or masses[:, bands].sum(axis=1).min() < _AMPLE
    if design.is_plain:
        (tp, fp), (positives, negatives) = masses[:, bands].sum(axis=1), masses.sum(axis=1)
        table = Sample.of_counts(Counts(tp=tp, fp=fp, fn=positives - tp, tn=negatives - fp), "")
        cases, (classifier,) = table.cases, table.classifiers
    else:
        low, high = _EDGES[[bands.start, bands.stop]]
        scores = classifier.as_risks(np.asarray(classifier.score))
        classifier = replace(classifier, pred=((scores >= low) & (scores < high)).view(np.int8))
    strict = replace(estimator.confidence, level=_LEVEL, classic=False, exact=exact)
    ref = MetricRef(METRICS["precision"])
    return design.estimator(cases, classifier, strict).estimate(ref, prevalence)
