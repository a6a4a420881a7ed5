"""A threshold for each case, from its own costs, set beside the best single threshold."""

import math
from dataclasses import dataclass, replace
from typing import Annotated

from fourfold.core.cases import NO_BREAK_EVEN
from fourfold.core.estimate import Difference, Estimate
from fourfold.core.row import EstimateRow
from fourfold.engine.measures import Measures
from fourfold.engine.thresholds import cut_by_own_costs
from fourfold.questions.threshold.out_of_bag import METHOD
from fourfold.stats.paired import p_from_limits


@dataclass(frozen=True)
class OwnThresholds:
    """Each case cut where its own costs imply. Nothing of this is fitted to the cases."""

    cost: Estimate
    difference: Annotated[Difference, "That cost less the chosen threshold's on new data."]
    miscalibrated: Annotated[bool, "If so, the probabilities misplace these thresholds."]


def own_thresholds(
    chosen: Measures, apparent: EstimateRow, expected: EstimateRow
) -> OwnThresholds | None:
    """None unless costs are minimised, the scores are probabilities and every cost is known."""
    single, (cases, classifier) = chosen.estimator, chosen.estimator.given
    if apparent.ref.id != "cost" or not classifier.probabilities or classifier.step:
        return None
    if cases.break_even is None or (cases.break_even == NO_BREAK_EVEN).any():
        return None
    if math.isnan(expected.value):
        return None
    ref, prevalence, design = apparent.ref, apparent.prevalence, single.design
    own = design.estimator(cases, cut_by_own_costs(classifier, cases), single.confidence)
    cost = replace(chosen, estimator=own).row(ref, prevalence).estimate
    seen = design.paired(own, single).difference(ref, prevalence)
    # The single threshold was chosen on these cases. As for its own cost, one limit moves too.
    optimism = expected.value - apparent.value
    value, limits = seen.value - optimism, (seen.low - optimism, seen.high)
    difference = Difference(value, reason=cost.reason or seen.reason)
    if not math.isnan(cost.low + seen.low):
        difference = Difference.within(value, *limits, METHOD, ref.metric.difference_bounds)
        difference = difference.with_p(p_from_limits(value, limits, single.confidence))
    return OwnThresholds(cost, difference, any(c.code == "miscalibrated" for c in chosen.cautions))
