"""The keywords through which each classifier is given."""

from typing import NamedTuple


class Slot(NamedTuple):
    name: str
    pred: str
    score: str
    threshold: str


SLOTS = (
    Slot("candidate", "pred", "score", "threshold"),
    Slot("baseline", "baseline", "baseline_score", "baseline_threshold"),
)
