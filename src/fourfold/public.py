"""What `fourfold` exports. `make docs` writes public.pyi, with each function's keywords."""

from fourfold.core.confusion import Counts
from fourfold.core.estimate import Difference, Estimate, OperatingPoint
from fourfold.data.batches.tally import Tally
from fourfold.errors import CautionWarning, InputError, RowsLeftOutWarning
from fourfold.questions.classes import evaluate_classes
from fourfold.questions.classes.result import ClassEvaluation
from fourfold.questions.compare import compare
from fourfold.questions.compare.result import Comparison
from fourfold.questions.evaluate import evaluate, from_counts, from_rates
from fourfold.questions.evaluate.result import Evaluation
from fourfold.questions.matrix import from_matrix
from fourfold.questions.plan import plan
from fourfold.questions.plan.result import Plan
from fourfold.questions.rank import rank
from fourfold.questions.rank.result import Leaderboard
from fourfold.questions.scorer import scorer
from fourfold.questions.slices import find_slices
from fourfold.questions.slices.result import WeakSlices
from fourfold.questions.threshold import choose_threshold
from fourfold.questions.threshold.result import ThresholdChoice
from fourfold.questions.true_rate import true_rate
from fourfold.questions.true_rate.result import TrueRate
from fourfold.questions.zones import choose_zones
from fourfold.questions.zones.result import ZoneChoice
from fourfold.stored import load
from fourfold.stored.result import StoredReport

__all__ = [
    "CautionWarning",
    "ClassEvaluation",
    "Comparison",
    "Counts",
    "Difference",
    "Estimate",
    "Evaluation",
    "InputError",
    "Leaderboard",
    "OperatingPoint",
    "Plan",
    "RowsLeftOutWarning",
    "StoredReport",
    "Tally",
    "ThresholdChoice",
    "TrueRate",
    "WeakSlices",
    "ZoneChoice",
    "choose_threshold",
    "choose_zones",
    "compare",
    "evaluate",
    "evaluate_classes",
    "find_slices",
    "from_counts",
    "from_matrix",
    "from_rates",
    "load",
    "plan",
    "rank",
    "scorer",
    "true_rate",
]
