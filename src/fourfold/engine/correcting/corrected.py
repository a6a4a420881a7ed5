"""Unlabelled cases beside a validation: their apparent rate, their true rate, and their groups."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import get_args

from fourfold.core.cases import POSITIVE
from fourfold.core.caution import Caution
from fourfold.core.confusion import Limits
from fourfold.core.estimate import Confidence, Estimate
from fourfold.core.finding import EstimateRow
from fourfold.core.kinds.rates import RATES, Narrowed, RateFigures, Source
from fourfold.core.metric import MetricRef
from fourfold.core.rule import Rule
from fourfold.engine.correcting.shares import AlertShare, Validation
from fourfold.engine.lazy import Lazy
from fourfold.engine.study import Analysis
from fourfold.engine.withholding import withheld
from fourfold.stats import prevalence as correction

# Enough to halve an interval that rests on one sample alone.
_TIMES = 4


def _width(narrowed: Narrowed) -> float:
    return narrowed.high - narrowed.low


@dataclass(eq=False, repr=False)
class Corrected(Lazy):
    """`replace` gives one that computes its rates afresh."""

    # Its truth is a stand-in, so only its alerts mean anything.
    cases: Analysis
    validation: Validation
    confidence: Confidence
    cautions: tuple[Caution, ...] = ()
    adds_up = True

    @cached_property
    def groups(self) -> list["Corrected"]:
        return [replace(self, cases=group) for group in self.cases.groups]

    @cached_property
    def alerts(self) -> AlertShare:
        return AlertShare(self.cases.sides[0].estimator, "alert_rate")

    @property
    def _shares(self) -> dict[Source, AlertShare]:
        shares = self.alerts, self.validation.recall, self.validation.false_alarms
        return dict(zip(get_args(Source), shares, strict=True))

    @property
    def beats_chance(self) -> bool:
        """At the level that was asked for, whatever this one's."""
        shares = self.validation.recall, self.validation.false_alarms
        usual = replace(self.cases.confidence, classic=False)
        return bool(correction.beats_chance(*(share.bounded(usual) for share in shares)))

    @cached_property
    def rate(self) -> Estimate:
        """Before any caution withholds it."""
        q, s, f = (share.estimate(self.confidence) for share in self._shares.values())
        for share in (s, f, q):
            if math.isnan(share.value):
                return share
        if s.value <= f.value:
            return Estimate.undefined("no_better_than_chance")
        value = float(correction.rogan_gladen(q.value, s.value, f.value))
        method = "lang_reiczigel" if self._is_classic else "mover_fieller"
        if lacking := q.reason or s.reason or f.reason:
            return Estimate(value, method=method, reason=lacking)
        low, high = self._limits() if self.beats_chance else (0, 1)
        if high <= 0 or low >= 1:
            low = high = math.nan  # cut off at the bound, it would claim a certainty
        return Estimate.within(value, low, high, method, (0, 1))

    @property
    def _is_classic(self) -> bool:
        """A test among many groups needs exact limits."""
        return self.confidence.classic and not self.confidence.exact

    def _limits(self, larger: Source | None = None, growth: float = 1) -> Limits:
        sized = [(share, growth if name == larger else 1) for name, share in self._shares.items()]
        if self._is_classic:
            q, s, f = (
                (each.fraction[0] * times, each.fraction[1] * times) for each, times in sized
            )
            return correction.lang_reiczigel(q, s, f, self.confidence)
        alerts, recall, alarms = (each.bounded(self.confidence, times) for each, times in sized)
        return correction.corrected_limits(alerts, recall, alarms, self.validation.correlation)

    def narrowing(self) -> list[Narrowed]:
        """What each sample would give if it were larger, the narrowest first.

        Both classes of the validation get the same number of new labels, since those are the cost.
        """
        if math.isnan(self.named("rate").estimate.low) or not self.beats_chance:
            return []
        validated = self.validation.analysis.size
        sizes = self.cases.size.total, validated.positives, validated.negatives
        cases, *classes = (
            self._with_more(name, size, (_TIMES - 1) * size)
            for name, size in zip(self._shares, sizes, strict=True)
        )
        best, other = sorted(classes, key=_width)
        other = self._with_more(other.sample, other.now, best.then - best.now)
        return sorted([cases, best, other], key=_width)

    def _with_more(self, name: Source, size: int, more: int) -> Narrowed:
        then = Estimate.within(self.rate.value, *self._limits(name, 1 + more / size), "", (0, 1))
        return Narrowed(name, size, size + more, then.low, then.high)

    def named(self, name: str) -> EstimateRow:
        estimate = self.rate if name == "rate" else self.alerts.estimate(self.confidence)
        classifier = self.cases.sample.classifiers[0]
        found = EstimateRow(classifier, self.cases.slice, None, MetricRef(RATES[name]), estimate)
        # The share flagged is true as labelled, whatever the doubt.
        return withheld(found, self.cautions) if name == "rate" else found

    def finding(self, rule: Rule, prevalence: float | None) -> EstimateRow:
        return self.named(rule.ref.id)

    def more_needed(self, rule: Rule, prevalence: float | None) -> None:
        """More cases alone seldom settle a rule; `narrowing` tells what would help."""

    def figures(self) -> RateFigures:
        counted = self.alerts.estimator.from_counts
        flagged = replace(counted.cases, weight=None).total(counted.answers == POSITIVE)
        return RateFigures(
            counted.cases.size, int(flagged), self.named("apparent"), self.named("rate")
        )
