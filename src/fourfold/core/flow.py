"""The flow of cases through a study, as STARD draws it."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class ByTruth:
    positives: int = 0
    negatives: int = 0
    unknown: int = 0

    @property
    def known(self) -> int:
        return self.positives + self.negatives

    @property
    def total(self) -> int:
        return self.known + self.unknown


@dataclass(frozen=True)
class Flow:
    # By result: positive, negative and, if any is, indeterminate. With no chosen threshold, scored.
    results: Mapping[str, ByTruth]
    # Those that lack a result; in a comparison, that of either test.
    unanswered: ByTruth
    # In a comparison: those left out because the other test's result is indeterminate.
    set_aside: ByTruth
    # Those with a weight of zero.
    weightless: int

    @property
    def tested(self) -> int:
        return sum(each.total for each in self.results.values())

    @property
    def left_out(self) -> int:
        return self.unanswered.total + self.set_aside.total + self.weightless

    @property
    def total(self) -> int:
        return self.tested + self.left_out
