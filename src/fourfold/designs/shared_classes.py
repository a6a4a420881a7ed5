"""The classes over which the macro averages of two groups can be compared."""

from typing import cast

import numpy as np

from fourfold.core.classes import FALSE_ALARM, FOUND, MISSED
from fourfold.core.confusion import Array
from fourfold.core.metric import Metric
from fourfold.designs.estimators import Estimator
from fourfold.designs.multiclass import AverageEstimator
from fourfold.stats.multiclass import Average


def _classes(estimator: Estimator, mean_of: str) -> Array:
    """Two rows of booleans: the classes that are true, and those that the mean is over."""
    occurs = cast(AverageEstimator, estimator).sample.sums(None) > 0
    true, said = (occurs[FOUND] | occurs[outcome] for outcome in (MISSED, FALSE_ALARM))
    return np.array([true, {"recall": true, "precision": said, "f1": true | said}[mean_of]])


def differ_in_classes(first: Estimator, second: Estimator, metric: Metric) -> bool:
    """Whether it is a macro average, and both groups have cases but not of the same classes."""
    if not (isinstance(metric, Average) and metric.mean_of):
        return False
    ours, theirs = (_classes(each, metric.mean_of) for each in (first, second))
    return bool(ours.any() and theirs.any() and (ours != theirs).any())


def on_the_same_classes(
    first: Estimator, second: Estimator, metric: Metric
) -> tuple[Estimator, Estimator] | None:
    """The two, without the cases of a class that only one has; None if that would not do.

    A class's recall rests on its own cases alone, but its precision on those of every class.
    """
    if not differ_in_classes(first, second, metric):
        return first, second
    sides = cast(AverageEstimator, first), cast(AverageEstimator, second)
    shared = _classes(first, "recall")[0] & _classes(second, "recall")[0]
    is_multi_label = sides[0].sample.label_sets is not None
    if cast(Average, metric).mean_of != "recall" or is_multi_label or not shared.any():
        return None

    def narrowed(side: AverageEstimator) -> Estimator:
        rows = np.flatnonzero(shared[side.unmerged.cases.truth])
        return AverageEstimator(side.design, side.unmerged.take(rows), side.confidence)

    return narrowed(sides[0]), narrowed(sides[1])
