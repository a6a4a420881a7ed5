"""Rules that a threshold must meet in every group, and what a cap on the alerts means."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from fourfold.analysis.choosing.search import Judged, Search
from fourfold.analysis.study import Study
from fourfold.model.confusion import Array
from fourfold.model.finding import Judgement
from fourfold.model.kinds.in_use import Budget
from fourfold.model.metric import MetricRef
from fourfold.model.rule import Rule
from fourfold.stats.registry import METRICS
from fourfold.stats.scores.sweep import Sweep

# Any that is not 0 would do.
_SOME = 1e-300


def in_every_group(search: Search, sweep: Sweep, rules: Sequence[Rule], study: Study) -> Search:
    """The search, with how far all the groups are from those rules at each entry of the sweep.

    A group changes only at its own scores, so this takes no longer for many groups than for one.
    """
    size, kinds = len(sweep.thresholds), tuple[Judged, ...](("value", "worse limit"))
    gaps, broken = np.zeros((2, len(kinds), size + 1))
    for estimator in (group.sides[0].estimator for group in study.groups):
        own = Sweep.of(estimator.ranking)
        starts = np.r_[0, size - np.searchsorted(sweep.thresholds[:0:-1], own.thresholds[1:]) - 1]
        judged = [rule for rule in rules if not np.isnan(search.values(own, rule.ref)).all()]
        local = Search.of(search.objective, judged, search.prevalence, estimator, own)
        for at, kind in enumerate(kinds):
            shortfall = np.minimum(local.shortfall(own, kind), 1)
            gaps[at, starts] += np.diff(shortfall, prepend=0)
            broken[at, starts] += np.diff((shortfall > 0).astype(np.int8), prepend=0)
    totals = np.where(broken.cumsum(axis=1) > 0, np.maximum(gaps.cumsum(axis=1), _SOME), 0)
    return replace(search, in_groups=dict(zip(kinds, totals[:, :size], strict=True)))


def budgets(judgements: Sequence[Judgement]) -> Iterator[Budget]:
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


def with_its_cost(budget: Budget, cap: Rule, search: Search, sweep: Sweep, chosen: int) -> Budget:
    recall: Array = sweep.values(MetricRef(METRICS["recall"]), None)
    free = replace(search, in_groups={})
    on_average = replace(cap, bound=cap.bound * budget.groups, on_value=True)
    entries = free.best(sweep), replace(free, rules=[*free.rules, on_average]).best(sweep)
    without, averaged = (float(recall[entry or 0]) for entry in entries)
    return replace(
        budget, recall=float(recall[chosen]), recall_without=without, recall_on_average=averaged
    )
