"""Differences in the metrics that are linearised: those from scores, and the cost from a column."""

import math
from collections.abc import Sequence

from fourfold.model.confusion import Limits
from fourfold.model.estimate import Confidence, Difference, Estimate
from fourfold.model.metric import Metric
from fourfold.stats.counts.proportions import difference_limits
from fourfold.stats.paired.discordance import two_sided

# Fewer cases of a class than this say nothing of how two rankings vary together.
_FEWEST = 5
# A variance this small beside another is only rounding.
_NONE = 1e-20


def linearised_difference(
    metric: Metric,
    sides: Sequence[Estimate],
    variances: Sequence[float],
    confidence: Confidence,
    *,
    smaller_class: int,
    symmetric: bool,
    unseen: float = 0.0,
) -> Difference:
    """DeLong's if it is `symmetric`. Where it is skewed, each side's own limits are combined.

    The variances are those of each side, then that of their difference.
    """
    (first, second), (*own, joint) = sides, variances
    value = first.value - second.value
    if math.isnan(joint) or first.reason or second.reason:
        return Difference(value, reason=first.reason or second.reason or "too_few_clusters")
    # A side with no variance at all owes that to a small sample, not to certainty.
    estimable = max(own) > 0 and (smaller_class >= _FEWEST or metric.needs != "scores")
    # No case tells the two apart, but those unseen might.
    alike = joint < _NONE * max(own) and not confidence.classic
    if symmetric and (confidence.classic or estimable):
        method, reach = "delong", confidence.z * math.sqrt(joint + unseen)
        if alike:
            reach = max(reach, (1 - confidence.tail ** (1 / smaller_class)) / 2)
        low, high = value - reach, value + reach
    else:
        scale = 2 * math.sqrt(own[0] * own[1])
        correlation = min(max((sum(own) - joint) / scale, -1), 1) if scale and estimable else 0.0
        if alike:
            correlation = min(correlation, 1 - 1 / max(smaller_class, 1))
        limits = ((side.value, side.low, side.high) for side in (first, second))
        method, (low, high) = "mover", difference_limits(next(limits), next(limits), correlation)
    p = p_from_limits(value, (low, high), confidence)
    return Difference.within(value, low, high, method, metric.difference_bounds).with_p(p)


def p_from_limits(value: float, limits: Limits, confidence: Confidence) -> float:
    reach = value - limits[0] if value > 0 else limits[1] - value
    return two_sided(confidence.z * value / reach) if reach else float(value == 0)
