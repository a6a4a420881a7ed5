"""Whether a column of costs is too skewed for so few errors to bound its mean."""

from collections.abc import Iterator

import numpy as np

from fourfold.core.caution import Caution, Severity
from fourfold.designs.estimators import Estimator
from fourfold.stats.losses import upper_tail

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
