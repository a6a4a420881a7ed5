"""A search whose rules on the alerts count every case that has a score, labelled or not."""

from collections.abc import Sequence
from dataclasses import replace

from fourfold.analysis.choosing.search import Search
from fourfold.analysis.measures import Measures
from fourfold.designs.design import Design
from fourfold.designs.estimator import Estimator
from fourfold.model.metric import MetricRef
from fourfold.model.rule import Rule
from fourfold.stats.scores.sweep import Sweep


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
    theirs = Sweep.of(everyone.ranking, sweep.thresholds[:0:-1])
    joined = search.joined(Search.of(objective, [*wider], prevalence, everyone, theirs), theirs)
    return replace(joined, rules=rules)


def counting_more(measures: Measures, rule: Rule, prevalence: float | None) -> Estimator | None:
    """The estimator of the rule's metric, if it counts other cases than the labelled ones."""
    estimator = measures.estimator_of(rule.ref.metric, prevalence)
    cases, classifier = estimator.given
    if rule.ref.metric.is_amount and cases.labelled is not None:
        # In a partly labelled sample, the alerts are counted and not estimated from the labels.
        cases = replace(cases, labelled=None, stratum=None)
        return Design().estimator(cases, classifier, estimator.confidence)
    return None if estimator is measures.estimator else estimator
