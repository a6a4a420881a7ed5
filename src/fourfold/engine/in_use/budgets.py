"""Rules that a threshold must meet in every group, and what a cap on the alerts means."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from fourfold.core.caution import Severity
from fourfold.core.confusion import Array
from fourfold.core.finding import RuleResult
from fourfold.core.kinds.in_use import Budget
from fourfold.core.metric import MetricRef
from fourfold.core.rule import Rule
from fourfold.engine.choosing.search import Judged, Search
from fourfold.engine.choosing.workload import counting_more, search_of
from fourfold.engine.measures import Measures
from fourfold.engine.study import Analysis
from fourfold.stats.registry import METRICS
from fourfold.stats.sorted_scores import Sweep, distinct_scores

# Any that is not 0 would do.
_SOME = 1e-300


def in_every_group(
    search: Search, sweep: Sweep, rules: Sequence[Rule], analysis: Analysis
) -> Search:
    """The search, with how far all the groups are from those rules at each entry of the sweep.

    A group changes only at its own scores, so this takes no longer for many groups than for one.
    """
    size, kinds = len(sweep.thresholds), tuple[Judged, ...](("value", "worse limit"))
    gaps, broken = np.zeros((2, len(kinds), size + 1))
    rising, prevalence = sweep.thresholds[:0:-1], search.prevalence
    for measures in (group.sides[0] for group in analysis.groups):
        wider = {rule: counting_more(measures, rule, prevalence) for rule in rules}
        counted = next(filter(None, wider.values()), measures.estimator)
        # A score alerts from the highest threshold that is not above it.
        places = np.unique(np.searchsorted(rising, distinct_scores(counted.ranking), "right") - 1)
        places = places[places >= 0]
        own = Sweep.of(measures.estimator.ranking, rising[places])
        starts = np.r_[0, size - 1 - places[::-1]]
        judged = [
            rule
            for rule in rules
            if (wider[rule] or not np.isnan(own.values(rule.ref, prevalence)).all())
            and not measures.caution_about(rule.ref, prevalence, Severity.NO_FIGURE)
        ]
        local = search_of(measures, own, search.objective, judged, prevalence)
        for at, kind in enumerate(kinds):
            shortfall = np.minimum(local.shortfall(own, kind), 1)
            gaps[at, starts] += np.diff(shortfall, prepend=0)
            broken[at, starts] += np.diff((shortfall > 0).astype(np.int8), prepend=0)
    totals = np.where(broken.cumsum(axis=1) > 0, np.maximum(gaps.cumsum(axis=1), _SOME), 0)
    return replace(search, in_groups=dict(zip(kinds, totals[:, :size], strict=True)))


def budgets(judgements: Sequence[RuleResult]) -> Iterator[Budget]:
    caps = (j for j in judgements if j.rule.ref.metric.is_amount and j.finding.slice.dimensions)
    for rule, each in groupby(caps, lambda judged: judged.rule):
        if rule.at_least or rule.on_difference or len(family := list(each)) < 2:
            continue
        busiest = max((judged.finding for judged in family), key=lambda found: found.value)
        over = [rule.shortfall(judged.finding.value) > 0 for judged in family]
        whole = sum(o or not j.finding.slice.is_partial for o, j in zip(over, family, strict=True))
        # A new one is as likely to take any rank among them.
        chance = (sum(over) + 1) / (whole + 1)
        yield Budget(rule.text, busiest.slice.key, busiest.value, len(family), sum(over), chance)


def with_its_cost(
    budget: Budget, cap: Rule, measures: Measures, search: Search, sweep: Sweep, chosen: int
) -> Budget:
    """With the recall on these cases: under the cap, without it, and under it on average."""
    if measures.caution_about(MetricRef(METRICS["recall"]), None, Severity.NO_FIGURE):
        return budget
    recall: Array = sweep.values(MetricRef(METRICS["recall"]), None)
    free = replace(search, in_groups={})
    on_average = replace(cap, bound=cap.bound * budget.groups, on_value=True)
    rules = [*free.rules, on_average]
    loose = search_of(measures, sweep, search.objective, rules, search.prevalence)
    entries = free.best(sweep), loose.best(sweep)
    without, averaged = (float(recall[entry or 0]) for entry in entries)
    return replace(
        budget, recall=float(recall[chosen]), recall_without=without, recall_on_average=averaged
    )
