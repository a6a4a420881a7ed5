"""Whether a test calls more cases positive than the method that it is set against."""

from dataclasses import replace

import numpy as np

from fourfold.core.cases import INDETERMINATE
from fourfold.core.classifier import Classifier
from fourfold.core.estimate import Difference
from fourfold.core.metric import MetricRef
from fourfold.core.row import EstimateRow
from fourfold.engine.measures import Measures
from fourfold.engine.withholding import withheld
from fourfold.i18n import N_
from fourfold.stats.registry import METRICS

_RATE = METRICS["alert_rate"]
# Under another id, since cautions spare the alert rate, which needs no truth.
_EXCESS = MetricRef(replace(_RATE, id="mcnemar", name=N_("McNemar's difference"), short_name=None))


def mcnemar(side: Measures) -> EstimateRow:
    """Its share of positives less the comparator's, as a paired difference under the design."""
    estimator, design = side.estimator, side.estimator.design
    if not design.adds_up:
        excess = Difference(np.nan, reason="not_pooled")
    else:
        cases, _classifier = estimator.given
        answers = np.where(
            True if cases.labelled is None else cases.labelled, cases.truth, INDETERMINATE
        )
        comparator = Classifier("comparator", "", answers.astype(np.int8))
        other = design.estimator(cases, comparator, estimator.confidence)
        excess = design.paired(estimator, other).difference(MetricRef(_RATE))
    return withheld(EstimateRow(side.classifier, side.slice, None, _EXCESS, excess), side.cautions)
