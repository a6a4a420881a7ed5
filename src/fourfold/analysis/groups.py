"""Telling a weak group from an unlucky one."""

import math
from collections.abc import Sequence
from dataclasses import replace

from fourfold.analysis.gate import in_every_group
from fourfold.analysis.rules import parse_rules
from fourfold.analysis.study import Study
from fourfold.model.confusion import Counts
from fourfold.model.finding import Finding
from fourfold.model.metric import CountMetric, Metric
from fourfold.model.sample import Sample
from fourfold.stats.counts.proportions import difference_limits
from fourfold.stats.registry import METRICS

_MOST_GAPS = 5


def _watched(study: Study) -> list[Metric]:
    """What groups are compared on. Precision is not, since it follows each group's prevalence."""
    on_answers = study.has_answers
    if study.compared and any(side.classifier.assumed_threshold for side in study.sides):
        if not study.contrast.applies(METRICS["roc_auc"]):
            return []
        on_answers = False
    names = ("recall", "specificity") if on_answers else ("roc_auc",)
    return [METRICS[name] for name in names] if study.groups else []


def _by_group(study: Study, metric: Metric) -> list[Finding]:
    return [group.leading.finding(metric) for group in study.groups]


def _lowest(found: Sequence[Finding]) -> Finding | None:
    """None where there is no choice to make: a single group, or all equal."""
    known = [each for each in found if not math.isnan(each.value)]
    if len({each.value for each in known}) < 2:
        return None
    return min(known, key=lambda each: (each.value, each.estimate.high))


def weakest(study: Study) -> tuple[Finding, ...]:
    return tuple(filter(None, (_lowest(_by_group(study, m)) for m in _watched(study))))


def worse_than_the_other(study: Study) -> tuple[Finding, ...]:
    """The groups in which the first classifier is shown to be worse than the second."""
    rules = parse_rules((f"{metric.id}.diff>=0" for metric in _watched(study)), study.settings)
    judged = (each for rule in rules for each in in_every_group(rule, None, study.of_all or study))
    failed = (each.finding for each in judged if each.outcome == "fail")
    return tuple(each for each in failed if each.conclusion == "worse")


def below_the_rest(study: Study) -> tuple[Finding, ...]:
    """The groups shown to be below all the others together, allowing for how many were tried."""
    gaps, metrics = [], _watched(study) if study.design.adds_up else []
    for metric in metrics:
        overall, found = study.leading.finding(metric).value, _by_group(study, metric)
        tried = sum(not math.isnan(each.value) for each in found) * len(metrics)
        distances = {
            at: (each.value - overall) / (each.estimate.high - each.value)
            for at, each in enumerate(found)
            if each.value < overall and each.estimate.high > each.value
        }
        # The report names the weakest, so that one is always put to the test.
        lowest = _lowest(found)
        for rank, at in enumerate(sorted(distances, key=distances.__getitem__)):
            if (rank < _MOST_GAPS or found[at] is lowest) and _is_below(metric, study, at, tried):
                gaps.append(found[at])
    return tuple(gaps)


def _rest(study: Study, position: int, metric: Metric) -> Sample:
    """All the other groups together. Four counts will do, if they say all there is."""
    if not (study.design.is_plain and isinstance(metric, CountMetric)):
        return study.sample.without(position)
    whole, own = (vars(each.sides[0].counts) for each in (study, study.groups[position]))
    counts = Counts(**{cell: whole[cell] - own[cell] for cell in whole})
    rest = Sample.of_counts(counts, study.sides[0].classifier.slot)
    # The study may be of one side of a comparison, by its position.
    return replace(rest, classifiers=rest.classifiers * len(study.sample.classifiers))


def _is_below(metric: Metric, study: Study, position: int, tried: int) -> bool:
    confidence = study.confidence
    level = max(1 - 4 * confidence.tail / max(tried, 2), confidence.level)  # one-sided
    strict = replace(confidence, level=level, classic=False, exact=True)
    group, rest = (
        replace(study, sample=sample, confidence=strict).sides[0]
        for sample in (study.groups[position].sample, _rest(study, position, metric))
    )
    first, second = group.finding(metric), rest.finding(metric)
    if math.isnan(first.estimate.low + second.estimate.low):
        return False
    _low, high = difference_limits(
        (first.value, first.estimate.low, first.estimate.high),
        (second.value, second.estimate.low, second.estimate.high),
        study.design.dependence.correlation(group.estimator, rest.estimator, first.ref),
    )
    return bool(high < 0)
