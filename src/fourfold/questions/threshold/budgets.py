"""Rules on the alerts, which count every case that has a score, and rules for every group."""

import math
from collections.abc import Sequence
from dataclasses import replace
from statistics import NormalDist

import numpy as np

from fourfold.core.caution import Severity
from fourfold.core.classifier import NoAlertThreshold
from fourfold.core.confusion import Array
from fourfold.core.metric import MetricRef
from fourfold.core.results import Budget
from fourfold.core.rule import Rule
from fourfold.designs.estimators import Estimator
from fourfold.engine.analysis import Analysis
from fourfold.engine.measures import Measures
from fourfold.questions.threshold.search import Judged, Search
from fourfold.stats.registry import METRICS
from fourfold.stats.sorted_scores import Sweep, distinct_scores


def search_of(
    measures: Measures,
    sweep: Sweep,
    objective: MetricRef,
    rules: Sequence[Rule],
    prevalence: float | None,
) -> Search:
    wider = {rule: wide for rule in rules if (wide := counting_more(measures, rule, prevalence))}
    others = [rule for rule in rules if rule not in wider]
    search = Search.of(objective, others, prevalence, measures.estimator, sweep)
    if not wider:
        return search
    everyone = next(iter(wider.values()))
    # A sweep ends with every case an alert, which takes one more threshold.
    theirs = Sweep.of(everyone.ranking, np.r_[-np.inf, sweep.thresholds[:0:-1]])
    other = Search.of(objective, [*wider], prevalence, everyone, theirs)
    shared = np.arange(len(sweep.thresholds))
    return replace(search.joined(other.at(shared), theirs.at(shared)), rules=rules)


def counting_more(measures: Measures, rule: Rule, prevalence: float | None) -> Estimator | None:
    """The estimator of the rule's metric, if it counts other cases than the labelled ones."""
    estimator = measures.estimator_of(rule.ref.metric, prevalence)
    return None if estimator is measures.estimator else estimator


def chance_of_holding(
    measures: Measures, rule: Rule, prevalence: float | None, expected: float
) -> float:
    """For a rule on the alerts or their rate, in a new sample of this size.

    That sample's alerts vary around their mean, and those of this one did just as much.
    """
    estimator = measures.estimator_of(rule.ref.metric, prevalence)
    if isinstance(estimator.classifier.threshold, NoAlertThreshold):
        return float(rule.shortfall(0) <= 0)
    rate = estimator.estimate(MetricRef(METRICS["alert_rate"]))
    cases = float(estimator.from_counts.table.total)
    deviation = math.sqrt(2) * cases * (rate.high - rate.low) / (2 * estimator.confidence.z)
    unit = 1 if rule.ref.metric.is_amount else cases
    # Half a case, since a sample that is just on the bound satisfies the rule.
    return NormalDist().cdf((0.5 - unit * float(rule.shortfall(expected))) / deviation)


# Any that is not 0 would do.
_SOME = 1e-300


def in_every_group(
    search: Search, sweep: Sweep, parts: Sequence[tuple[Analysis, Sequence[Rule]]]
) -> Search:
    """The search, with how far all the groups are from their rules at each entry of the sweep.

    A group changes only at its own scores, so this takes no longer for many groups than for one.
    """
    size, kinds = len(sweep.thresholds), tuple[Judged, ...](("value", "worse limit"))
    gaps, broken = np.zeros((2, len(kinds), size + 1))
    rising, prevalence = sweep.thresholds[:0:-1], search.prevalence
    for measures, rules in ((group.sides[0], rules) for group, rules in parts):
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
