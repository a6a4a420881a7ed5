"""One figure, a rule's judgement of one, and a caution about them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, Literal

from fourfold.model.classifier import Classifier
from fourfold.model.estimate import Estimate
from fourfold.model.metric import CountMetric, Metric, MetricRef
from fourfold.model.rule import Outcome, Rule, worst
from fourfold.model.sample import Slice

Conclusion = Literal["better", "worse", "not_shown"]
# The figures that come from the yes/no answers, and those that come from the scores.
Aspect = Literal["answers", "scores"]


class Reach(IntEnum):
    """How far a caution goes. Each step adds to those before it."""

    ADVISES = 0
    # It comes before the answer, which is qualified, and no verdict says yes.
    UNDERMINES = 1
    # Neither of two classifiers wins, and no rule on their difference passes.
    NO_WINNER = 2
    # The figures are not about what they seem to be, so no rule passes.
    VOIDS = 3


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
    # Whether it is a rule for each group that all of them together refute.
    pooled: bool = False
    # The code of the caution but for which it would pass.
    undermined_by: str | None = None


@dataclass(frozen=True, eq=False)
class Verdict:
    judgements: tuple[Judgement, ...]
    undermined_by: str | None = None

    @property
    def at_face_value(self) -> Outcome:
        return worst(judgement.outcome for judgement in self.judgements)

    @property
    def outcome(self) -> Outcome:
        withheld = self.undermined_by and self.at_face_value == "pass"
        return "unproven" if withheld else self.at_face_value


@dataclass(frozen=True, eq=False)
class Caution:
    code: str
    values: Mapping[str, Any] = field(default_factory=dict)
    # Among several classifiers, the one that it is about.
    classifier: Classifier | None = None
    reach: Reach = Reach.ADVISES
    aspects: tuple[Aspect, ...] = ("answers", "scores")

    @property
    def undermines(self) -> bool:
        return self.reach >= Reach.UNDERMINES

    def reaches(self, reach: Reach, metric: Metric) -> bool:
        aspect = "answers" if isinstance(metric, CountMetric) else "scores"
        return self.reach >= reach and aspect in self.aspects

    def concerns(self, classifier: Classifier) -> bool:
        return self.classifier is None or self.classifier.slot == classifier.slot
