"""One figure, a rule's judgement of one, and a caution about them."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import Any, Literal

from fourfold.model.classifier import Classifier
from fourfold.model.estimate import Estimate
from fourfold.model.metric import Metric, MetricRef
from fourfold.model.rule import Outcome, Rule, worst
from fourfold.model.sample import WHOLE, Slice

Conclusion = Literal["better", "worse", "not_shown"]
# The figures that come from the yes/no answers, and those that come from the scores.
Aspect = Literal["answers", "scores"]


class Severity(IntEnum):
    """What a caution withholds. Each step adds to those before it."""

    ADVISES = 0
    # No classifier wins, and no rule on a difference passes.
    NO_WINNER = 1
    # The figures are true as labelled, but no verdict or rule on them passes.
    NO_CONCLUSION = 2
    # Their limits are null.
    NO_LIMITS = 3
    # So are their values.
    NO_FIGURE = 4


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
    # The code of the caution that leaves it unproven.
    undermined_by: str | None = None


@dataclass(frozen=True)
class PrevalenceRange:
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class Verdict:
    # For each prevalence: the rule on the predictive value, then that on the likelihood ratio.
    judgements: tuple[Judgement, ...]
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


@dataclass(frozen=True, eq=False)
class Caution:
    code: str
    values: Mapping[str, Any] = field(default_factory=dict)
    # Among several classifiers, the one that it is about.
    classifier: Classifier | None = None
    severity: Severity = Severity.ADVISES
    aspects: tuple[Aspect, ...] = ("answers", "scores")
    # The ids of the metrics that it leaves alone, unless a stated prevalence changes them.
    spares: frozenset[str] = frozenset()
    # Among many classes, the same for each class that has more of them, by its label.
    spares_of_class: Mapping[str, frozenset[str]] = field(default_factory=dict)
    # Or else those of the only metrics that it is about.
    only: frozenset[str] | None = None
    # Exactly the slices that it is about. None is all the cases, and every part of them.
    slices: frozenset[Slice] | None = None
    # The name of its words, where a question has its own for this code.
    wording: str | None = None

    @property
    def undermines(self) -> bool:
        return self.severity > Severity.ADVISES

    def reaches(
        self,
        severity: Severity,
        metric: Metric,
        where: Slice = WHOLE,
        prevalence: float | None = None,
    ) -> bool:
        """Whether it is at least that severe for this figure."""
        aspect = "scores" if metric.needs in ("scores", "probabilities") else "answers"
        is_spared = metric.id in self.spares and metric.applied(prevalence) is None
        is_spared |= self.only is not None and metric.id not in self.only
        is_there = self.slices is None or where in self.slices
        return self.severity >= severity and aspect in self.aspects and is_there and not is_spared

    def for_class(self, label: str) -> "Caution":
        return replace(self, spares=self.spares | self.spares_of_class.get(label, frozenset()))

    def concerns(self, classifier: Classifier) -> bool:
        return self.classifier is None or self.classifier.slot == classifier.slot
