"""One figure, a rule's judgement of one, and a caution about them."""

import math
from dataclasses import dataclass
from typing import Literal

from fourfold.core.classifier import Classifier
from fourfold.core.estimate import Estimate
from fourfold.core.metric import Metric, MetricRef
from fourfold.core.rule import Outcome, Rule, worst
from fourfold.core.sample import Slice

Conclusion = Literal["better", "worse", "not_shown"]


@dataclass(frozen=True, eq=False)
class EstimateRow:
    classifier: Classifier
    slice: Slice
    # None for the sample's own.
    prevalence: float | None
    ref: MetricRef
    estimate: Estimate
    # For a difference: the classifier that is subtracted, and what the interval shows.
    against: Classifier | None = None
    conclusion: Conclusion | None = None

    @property
    def metric(self) -> Metric:
        return self.ref.metric

    @property
    def value(self) -> float:
        return self.estimate.value

    @property
    def is_withheld(self) -> bool:
        """Whether a caution made its value null, and not only its limits."""
        return self.estimate.is_withheld and math.isnan(self.value)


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
    finding: EstimateRow
    outcome: Outcome
    more_needed: MoreNeeded | None = None
    # Whether it would fail, but for the allowance for many groups.
    fails_alone: bool = False
    out_of_bag: OutOfBag | None = None
    # Whether it is a rule for each group that all of them together refute.
    pooled: bool = False
    # The code of the caution that leaves it unproven.
    undermined_by: str | None = None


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
        right = min((each.finding.estimate for each in self.judgements[::2]), key=float)
        return Estimate(1 - right.value, 1 - right.high, 1 - right.low, right.method, right.reason)


@dataclass(frozen=True)
class Primary:
    """The one conclusion of a comparison, and the differences that it rests on."""

    metrics: tuple[str, ...]
    conclusion: Literal["better", "worse", "trade_off", "not_shown"]
