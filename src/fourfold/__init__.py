"""Evaluate yes/no classifiers and diagnostic tests: how good, how sure, and fit for what.

>>> import fourfold as ff
>>> ff.from_counts(tp=190, fp=210, fn=10, tn=3590).recall.value
0.95
"""

from fourfold import metrics
from fourfold.api.comparison import Comparison
from fourfold.api.evaluation import Evaluation, ThresholdChoice
from fourfold.api.functions import choose_threshold, compare, evaluate, from_counts, plan
from fourfold.api.result import Plan
from fourfold.errors import CautionWarning, InputError, RowsLeftOutWarning
from fourfold.model.confusion import Counts
from fourfold.model.estimate import Difference, Estimate
from fourfold.version import __version__

__all__ = [
    "CautionWarning",
    "Comparison",
    "Counts",
    "Difference",
    "Estimate",
    "Evaluation",
    "InputError",
    "Plan",
    "RowsLeftOutWarning",
    "ThresholdChoice",
    "__version__",
    "choose_threshold",
    "compare",
    "evaluate",
    "from_counts",
    "metrics",
    "plan",
]
