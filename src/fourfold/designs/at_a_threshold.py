"""An estimate with the threshold that gives it, on the user's own scale."""

import math

from fourfold.model.classifier import Classifier
from fourfold.model.estimate import Estimate
from fourfold.model.kinds.operating_point import OperatingPoint
from fourfold.stats.scores.linearised import Point


def placed(estimate: Estimate, point: Point, classifier: Classifier) -> Estimate:
    turned = point.threshold
    if not classifier.can_cut(turned):
        if point.recall < 1 or point.false_positive_rate < 1:
            return OperatingPoint(math.nan, reason="past_a_limit")
        turned = -math.inf  # the same answers, by a threshold that can be told
    alerts = point.recall or point.false_positive_rate
    threshold = float(classifier.turned(turned)) if alerts else classifier.never
    return OperatingPoint(**vars(estimate), **point._replace(threshold=threshold)._asdict())
