"""Evaluate yes/no classifiers and diagnostic tests: how good, how sure, and fit for what.

>>> import fourfold as ff
>>> ff.from_counts(tp=190, fp=210, fn=10, tn=3590).recall.value
0.95
"""

from importlib import import_module
from typing import TYPE_CHECKING

from fourfold.version import __version__

if TYPE_CHECKING:
    from fourfold import metrics
    from fourfold.api.classes.class_function import evaluate_classes
    from fourfold.api.classes.classification import ClassEvaluation
    from fourfold.api.comparison import Comparison
    from fourfold.api.evaluation import Evaluation, ThresholdChoice
    from fourfold.api.functions import (
        choose_threshold,
        compare,
        evaluate,
        from_counts,
        from_rates,
        plan,
    )
    from fourfold.api.leaderboards import Leaderboard, rank
    from fourfold.api.rating.rate_function import TrueRate, true_rate
    from fourfold.api.result import Plan
    from fourfold.core.confusion import Counts
    from fourfold.core.estimate import Difference, Estimate, OperatingPoint
    from fourfold.errors import CautionWarning, InputError, RowsLeftOutWarning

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
    "ThresholdChoice",
    "TrueRate",
    "__version__",
    "choose_threshold",
    "compare",
    "evaluate",
    "evaluate_classes",
    "from_counts",
    "from_rates",
    "metrics",
    "plan",
    "rank",
    "true_rate",
]

# Loaded on first use, so that the command line can handle Ctrl-C before NumPy is imported.
_HOMES = {
    "api.classes.class_function": ("evaluate_classes",),
    "api.classes.classification": ("ClassEvaluation",),
    "api.comparison": ("Comparison",),
    "api.evaluation": ("Evaluation", "ThresholdChoice"),
    "api.functions": (
        "choose_threshold",
        "compare",
        "evaluate",
        "from_counts",
        "from_rates",
        "plan",
    ),
    "api.rating.rate_function": ("TrueRate", "true_rate"),
    "api.leaderboards": ("Leaderboard", "rank"),
    "api.result": ("Plan",),
    "errors": ("CautionWarning", "InputError", "RowsLeftOutWarning"),
    "core.confusion": ("Counts",),
    "core.estimate": ("Difference", "Estimate", "OperatingPoint"),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name == "metrics":
            return import_module("fourfold.metrics")
        for home, names in _HOMES.items():
            if name in names:
                return globals().setdefault(name, getattr(import_module(f"fourfold.{home}"), name))
        raise AttributeError(f"module 'fourfold' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
