"""Evaluate yes/no classifiers and diagnostic tests: how good, how sure, and fit for what.

>>> import fourfold as ff
>>> ff.from_counts(tp=190, fp=210, fn=10, tn=3590).recall.value
0.95
"""

from fourfold.analysis.evaluate import evaluate, from_counts
from fourfold.analysis.evaluation import Evaluation
from fourfold.analysis.threshold import ThresholdChoice, choose_threshold
from fourfold.errors import InputError, RowsLeftOutWarning
from fourfold.stats.counts import Counts
from fourfold.stats.estimate import Estimate
from fourfold.version import __version__

__all__ = [
    "Counts",
    "Estimate",
    "Evaluation",
    "InputError",
    "RowsLeftOutWarning",
    "ThresholdChoice",
    "__version__",
    "choose_threshold",
    "evaluate",
    "from_counts",
]
