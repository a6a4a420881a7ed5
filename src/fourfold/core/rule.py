"""Rules such as `recall>=0.9`, and how an estimate is judged by one."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from fourfold.core.confusion import Values
from fourfold.core.estimate import NO_COUNTS, ROUNDING, Estimate
from fourfold.core.metric import MetricRef

# "met" holds on the data that chose the threshold, which proves nothing.
Outcome = Literal["pass", "fail", "unproven", "no_data", "met"]
Relation = Literal["ratio", "gap"]


@dataclass(frozen=True)
class Rule:
    text: str
    ref: MetricRef
    at_least: bool
    bound: float
    on_value: bool = False
    on_difference: bool = False
    # Whether it is on a group's ratio or gap to the reference group.
    relation: Relation | None = None

    def shortfall(self, values: Values) -> Values:
        """How far values are on the wrong side of the bound; not positive when they satisfy it."""
        gap = self.bound - values if self.at_least else values - self.bound
        # A difference carries the rounding of its terms, which may be far larger than it is.
        return gap - ROUNDING * max(
            abs(self.bound), (self.on_difference or self.relation == "gap") * bool(self.bound)
        )

    def judge(self, estimate: Estimate) -> Outcome:
        if math.isnan(estimate.value):
            return "no_data"
        if estimate.reason == NO_COUNTS and not self.on_value:
            # Nothing can be proven, but to call a miss unproven could let it through.
            return "unproven" if self.shortfall(estimate.value) <= 0 else "fail"
        ends = (estimate.value,) if self.on_value else (estimate.low, estimate.high)
        if all(self.shortfall(end) <= 0 for end in ends):
            return "pass"
        return "fail" if all(self.shortfall(end) > 0 for end in ends) else "unproven"


def worst(outcomes: Iterable[Outcome]) -> Outcome:
    found = set(outcomes)
    order: tuple[Outcome, ...] = ("fail", "no_data", "unproven")
    return next((outcome for outcome in order if outcome in found), "pass")
