"""The area under the start of the ROC curve, scaled so that chance gives 0.5 (McClish, 1989)."""

import math

import numpy as np

from fourfold.model.confusion import Array, Limits, Values
from fourfold.model.estimate import Confidence
from fourfold.stats.counts.proportions import wilson
from fourfold.stats.points.profile import require_a_case
from fourfold.stats.scores.discrimination import logit_limits, partial_roc_auc
from fourfold.stats.scores.linearised import Linearised
from fourfold.stats.scores.ranking import Ranking, Side
from fourfold.stats.scores.sweep import Sweep
from fourfold.stats.spread import Spread, effective_size


def partial_area(most: float, ranking: Ranking, confidence: Confidence) -> Linearised:
    """The limits are found for the mean recall up to that false positive rate, then scaled."""
    positives, negatives = ranking.sides
    require_a_case(negatives, most, "too_few_negatives")
    table = Sweep.of(ranking).table
    value, slope = partial_roc_auc(table, most), 1 / (2 - most)
    mean = min(max(1 - (1 - value) / slope, 0.0), 1.0)
    last = float(np.interp(most * negatives.total, table.fp, table.tp)) / positives.total

    def influence() -> list[Array]:
        moves = _room(most, negatives, positives.scores), -_room(last, positives, negatives.scores)
        return [
            (move - side.cases.total(move) / side.total) * slope / most / side.total
            for side, move in zip(ranking.sides, moves, strict=True)
        ]

    def limits(spread: Spread) -> Limits:
        m, n = (effective_size(side.cases) / spread.inflation for side in ranking.sides)
        lows, highs = zip(
            wilson(mean * m, m, confidence),
            logit_limits(mean, spread.variance / slope**2, confidence),
            strict=True,
        )
        # The sample may lack the negative that outscores every positive, or have one by bad luck.
        unseen = confidence.z * last / (n * most)
        low = max(mean - math.hypot(mean - min(lows), unseen), 0)
        high = min(mean + math.hypot(max(highs) - mean, unseen * (1 - mean)), 1)
        return 1 - (1 - low) * slope, 1 - (1 - high) * slope

    return Linearised(value, influence, "logit_wilson", limits)


def _room(most: float, side: Side, scores: Array) -> Values:
    """By how much the share of that class above each score is under `most`; in a tie, the mean."""
    above, from_it = (
        side.from_(rank) / side.total
        for rank in (side.scores.searchsorted(scores, "right"), side.scores.searchsorted(scores))
    )
    first, last, tied = np.maximum(most - above, 0), np.maximum(most - from_it, 0), from_it - above
    inside = np.divide(first - last, tied, out=np.ones(len(scores)), where=tied > 0)
    return inside * (first + last) / 2
