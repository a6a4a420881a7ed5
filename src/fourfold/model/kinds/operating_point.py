"""An estimate that a threshold gives."""

import math
from dataclasses import dataclass

from fourfold.model.estimate import Estimate


@dataclass(frozen=True, eq=False)
class OperatingPoint(Estimate):
    """A metric such as `recall@fpr=1%`, with its `threshold` and the rates seen there.

    The interval is for the metric, whose true threshold is unknown, and not for this threshold.
    """

    threshold: float = math.nan
    recall: float = math.nan
    false_positive_rate: float = math.nan
    precision: float = math.nan
