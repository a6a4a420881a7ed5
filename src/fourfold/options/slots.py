"""The keywords through which each classifier is given."""

from typing import NamedTuple


class ClassifierKey(NamedTuple):
    name: str
    pred: str
    score: str
    threshold: str
    # Whether it is one of many, which share their keywords.
    is_numbered: bool = False


SLOTS = (
    ClassifierKey("candidate", "pred", "score", "threshold"),
    ClassifierKey("baseline", "baseline", "baseline_score", "baseline_threshold"),
)


def numbered(position: int | str) -> ClassifierKey:
    return ClassifierKey(f"#{position}", f"pred:{position}", f"score:{position}", "threshold", True)


def slot_named(name: str) -> ClassifierKey:
    return next((slot for slot in SLOTS if slot.name == name), None) or numbered(name[1:])
