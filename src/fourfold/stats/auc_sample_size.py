"""How many cases the interval of an AUC needs."""

import math
from collections.abc import Callable

import numpy as np

from fourfold.core.confusion import Limits, Values
from fourfold.core.estimate import Confidence
from fourfold.stats.discrimination import roc_auc_limits
from fourfold.stats.proportions import boundary
from fourfold.stats.sample_size import MOST_CASES, smallest
from fourfold.stats.variance import Variance

# The numbers of positives and of negatives.
Sizes = tuple[int, int]
# With fewer cases of a class, the scores tell too little of the variance.
_FEWEST = 5
# Cases of each class kept in hand for the power, since a study must estimate its own variance.
_SPARE = 2


def variance(auc: Values, sizes: Sizes) -> Values:
    """Hanley and McNeil's (1982). The smaller class is given the wider scores, to be safe."""
    fewer, more = sorted(map(float, sizes))
    terms = (1 - auc) / (2 - auc), auc / (1 + auc)
    shape = 1 + (more - 1) * np.maximum(*terms) + (fewer - 1) * np.minimum(*terms)
    return auc * (1 - auc) * shape / (fewer * more)


def limits(auc: Values, sizes: Sizes, confidence: Confidence) -> Limits:
    """Those that an evaluation gives, if it finds that AUC with that variance."""
    if confidence.classic:
        reach = confidence.z * np.sqrt(variance(auc, sizes))
        return np.maximum(auc - reach, 0), np.minimum(auc + reach, 1)
    with np.errstate(all="ignore"):
        return roc_auc_limits([*map(float, sizes)], auc, Variance(variance(auc, sizes)), confidence)


def power(auc: float, bound: float, sizes: Sizes, confidence: Confidence) -> float:
    """The chance that the lower limit is at least `bound`, if the AUC found has a beta law."""
    from scipy.special import betainc

    sizes = sizes[0] - _SPARE, sizes[1] - _SPARE
    if limits(np.float64(1), sizes, confidence)[0] < bound:
        return 0.0
    needed = boundary(lambda found: limits(found, sizes, confidence)[0] < bound, bound, 1.0)
    total = auc * (1 - auc) / variance(auc, sizes) - 1
    return float(betainc((1 - auc) * total, auc * total, 1 - needed))


def fewest(is_enough: Callable[[Sizes], bool], prevalence: float) -> Sizes:
    """The smallest classes in those shares that are enough."""
    odds = max(prevalence, 1 - prevalence) / min(prevalence, 1 - prevalence)

    def sizes(smaller: Values) -> Sizes:
        larger = math.floor(round(min(float(smaller) * odds, MOST_CASES), 6))
        return (int(smaller), larger) if prevalence <= 0.5 else (larger, int(smaller))

    most = _FEWEST
    while most < MOST_CASES and not is_enough(sizes(most)):
        most *= 2
    least = max(most // 2, _FEWEST - 1)
    return sizes(smallest(lambda n: np.bool_(is_enough(sizes(n))), least, most))
