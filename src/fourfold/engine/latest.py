"""The latest period, in which the rules of --require-latest are judged."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from fourfold.core.caution import Caution
from fourfold.core.estimate import Estimate
from fourfold.core.rule import Rule, RuleResult
from fourfold.core.sample import Slice
from fourfold.engine.analysis import Analysis
from fourfold.engine.measures import NEED_NO_TRUTH
from fourfold.engine.series import Periods


def last_period(analysis: Analysis, rule: Rule, prevalence: float | None) -> Slice:
    """The last that can tell of that rule. The alerts of recent rows are already known."""
    recency, metric = analysis.sample.recency, rule.ref.metric
    assert recency
    needs_no_truth = metric.id in NEED_NO_TRUTH and metric.applied(prevalence) is None
    return recency.last if needs_no_truth else recency.last_mature


@dataclass(eq=False)
class Latest:
    analysis: Analysis

    @cached_property
    def by_period(self) -> Analysis:
        """With the groups of --by together. What undermines one of them undermines its period."""
        if (whole := Periods(self.analysis).whole) is self.analysis:
            return whole
        return replace(whole, cautions=tuple(map(_with_its_periods, whole.cautions)))

    def subjects_of(self, rule: Rule, prevalence: float | None) -> Sequence[Analysis]:
        """That period; or its classes; or, against a reference, its groups. Maybe none."""
        name = last_period(self.analysis, rule, prevalence).period
        whole = self.analysis if rule.relation else self.by_period
        return [part for part in whole.subjects_of(rule) if part.slice.period == name]

    def without_data(self, rule: Rule, prevalence: float | None) -> RuleResult:
        """The outcome where that period has nothing to judge."""
        like = next(iter(self.analysis.subjects_of(rule)), self.analysis).row(rule, prevalence)
        where = last_period(self.analysis, rule, prevalence)
        row = replace(like, slice=where, estimate=Estimate.undefined("no_cases"))
        return RuleResult(rule, row, "no_data")


def _with_its_periods(caution: Caution) -> Caution:
    if not caution.slices:
        return caution
    periods = {Slice(w.dimensions[:1], w.positions[:1]) for w in caution.slices if w.period}
    if caution.by_class and periods:
        groups = {where.group for where in caution.slices}
        return replace(caution, slices=frozenset(groups | periods), by_class=False)
    return replace(caution, slices=caution.slices | periods)
