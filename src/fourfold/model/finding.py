"""One figure, a rule's judgement of one, and a caution about them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from fourfold.model.classifier import Classifier
from fourfold.model.estimate import Estimate
from fourfold.model.metric import Metric, MetricRef
from fourfold.model.rule import Outcome, Rule, worst
from fourfold.model.sample import Slice

Conclusion = Literal["better", "worse", "not_shown"]


@dataclass(frozen=True, eq=False)
class Finding:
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
class Judgement:
    rule: Rule
    finding: Finding
    outcome: Outcome
    more_needed: MoreNeeded | None = None
    # Whether it would fail, but for the allowance for many groups.
    fails_alone: bool = False
    out_of_bag: OutOfBag | None = None


@dataclass(frozen=True, eq=False)
class Verdict:
    judgements: tuple[Judgement, ...]

    @property
    def outcome(self) -> Outcome:
        return worst(judgement.outcome for judgement in self.judgements)


@dataclass(frozen=True, eq=False)
class Caution:
    code: str
    values: Mapping[str, Any] = field(default_factory=dict)
    # Among several classifiers, the one that it is about.
    classifier: Classifier | None = None
