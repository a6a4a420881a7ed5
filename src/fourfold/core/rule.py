"""Rules such as `recall>=0.9`, their outcomes, and the verdicts that they make."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from fourfold.core.confusion import Values
from fourfold.core.estimate import NO_COUNTS, ROUNDING, Estimate
from fourfold.core.metric import MetricRef
from fourfold.core.row import EstimateRow, Relation

# "met" holds on the data that chose the threshold, which proves nothing.
Outcome = Literal["pass", "fail", "unproven", "no_data", "met"]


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


@dataclass(frozen=True)
class MoreNeeded:
    """What would settle an unproven rule, if the estimate held."""

    cases: int
    positives: int


@dataclass(frozen=True)
class OutOfBag:
    """For the cases that resamples left out: the metric, and the share of rounds that held."""

    value: float
    rate: float


@dataclass(frozen=True, eq=False)
class RuleResult:
    rule: Rule
    row: EstimateRow
    outcome: Outcome
    more_needed: MoreNeeded | None = None
    # Whether it would fail, but for the allowance for many groups.
    fails_alone: bool = False
    out_of_bag: OutOfBag | None = None
    # Whether it is a rule for each group that all of them together refute.
    pooled: bool = False
    # The code of the caution that leaves it unproven.
    undermined_by: str | None = None
    # Whether it is a rule on the latest period.
    latest: bool = False


@dataclass(frozen=True)
class PrevalenceRange:
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class Verdict:
    # For each prevalence: the rule on the predictive value, then that on the likelihood ratio.
    judgements: tuple[RuleResult, ...]
    has_default_target: bool
    undermined_by: str | None = None
    # Where it would pass, if anywhere.
    holds_for: PrevalenceRange | None = None

    @property
    def outcome(self) -> Outcome:
        return worst(judgement.outcome for judgement in self.judgements)

    @property
    def risk(self) -> Estimate:
        """The share of those results that are wrong, at the prevalence where it is highest."""
        right = min((each.row.estimate for each in self.judgements[::2]), key=float)
        return Estimate(1 - right.value, 1 - right.high, 1 - right.low, right.method, right.reason)
