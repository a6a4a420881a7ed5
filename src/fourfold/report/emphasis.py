"""Which measures each vocabulary leads with, and which it keeps out of a report."""

from collections.abc import Iterable

from fourfold.i18n import current_vocabulary
from fourfold.stats.registry import MAIN

_LEADING = {
    "ml": MAIN,
    "clinical": ("recall", "specificity", "precision", "npv", "lr_positive", "lr_negative"),
    "agreement": ("recall", "specificity", "accuracy", "kappa"),
}
# These say what a result is worth as evidence of the truth, and a comparator is no truth.
_PREDICTIVE = (
    *("precision", "npv", "f1", "lr_positive", "lr_negative", "odds_ratio"),
    *("average_precision", "macro_precision", "macro_f1", "weighted_f1"),
)


def leading() -> tuple[str, ...]:
    return _LEADING[current_vocabulary()]


def is_clinical() -> bool:
    return current_vocabulary() == "clinical"


def has_a_truth() -> bool:
    return current_vocabulary() != "agreement"


def fitting(names: Iterable[str]) -> list[str]:
    """Those of these metrics that a report offers unasked."""
    return [name for name in dict.fromkeys(names) if has_a_truth() or name not in _PREDICTIVE]
