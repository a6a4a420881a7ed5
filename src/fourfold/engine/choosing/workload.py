"""Rules on the alerts, which count every case that has a score, labelled or not."""

import math
from collections.abc import Sequence
from dataclasses import replace
from statistics import NormalDist

import numpy as np

from fourfold.core.classifier import NoAlertThreshold
from fourfold.core.metric import MetricRef
from fourfold.core.rule import Rule
from fourfold.designs.estimators import Estimator
from fourfold.engine.choosing.search import Search
from fourfold.engine.measures import Measures
from fourfold.stats.registry import METRICS
from fourfold.stats.sorted_scores import Sweep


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
