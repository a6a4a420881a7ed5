"""Telling a weak group from an unlucky one."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import compress

from fourfold.core.confusion import Counts, Table
from fourfold.core.metric import CountMetric, Metric
from fourfold.core.row import EstimateRow
from fourfold.core.sample import Sample
from fourfold.designs.design import Design
from fourfold.designs.weighted import SamplingWeights
from fourfold.engine.analysis import Analysis
from fourfold.engine.gate import in_each, levels_up_to
from fourfold.engine.measures import Measures
from fourfold.engine.rules import parse_rules
from fourfold.stats.proportions import difference_limits
from fourfold.stats.threads import in_parallel

_MOST_GAPS = 5


def _by_group(analysis: Analysis, metric: Metric) -> list[EstimateRow]:
    return [group.leading.row(metric) for group in analysis.groups]


def _lowest(found: Sequence[EstimateRow]) -> EstimateRow | None:
    """None where there is no choice to make: a single group, or all equal."""
    known = [each for each in found if not math.isnan(each.value)]
    if len({each.value for each in known}) < 2:
        return None
    return min(known, key=lambda each: (each.value, each.estimate.high))


def weakest(analysis: Analysis) -> tuple[EstimateRow, ...]:
    return tuple(filter(None, (_lowest(_by_group(analysis, m)) for m in analysis.watched())))


def worse_than_the_baseline(analysis: Analysis) -> tuple[EstimateRow, ...]:
    """The groups in which the candidate is shown to be worse, allowing for their number."""
    texts = (f"{metric.id}.diff>=0" for metric in analysis.watched())
    rules = parse_rules(texts, analysis.settings, find=analysis.find_metric)
    judged = (each for rule in rules for each in in_each(rule, None, analysis.groups))
    failed = (each.row for each in judged if each.outcome == "fail")
    return tuple(each for each in failed if each.conclusion == "worse")


def below_the_rest(analysis: Analysis) -> tuple[EstimateRow, ...]:
    """The groups shown to be below all the others together, allowing for how many were tried."""
    gaps, metrics = [], analysis.watched() if analysis.design.adds_up else []
    for metric in metrics:
        overall, found = analysis.leading.row(metric).value, _by_group(analysis, metric)
        tried = sum(not math.isnan(each.value) for each in found) * len(metrics)
        distances = {
            at: (each.value - overall) / (each.estimate.high - each.value)
            for at, each in enumerate(found)
            if each.value < overall and each.estimate.high > each.value
        }
        # The report names the weakest, so that one is always put to the test.
        lowest = _lowest(found)
        ranked = enumerate(sorted(distances, key=distances.__getitem__))
        tested = [at for rank, at in ranked if rank < _MOST_GAPS or found[at] is lowest]
        test = partial(_is_below, metric, analysis, tried=tried)
        # Each test goes through all the rows several times.
        shown = in_parallel(test, tested, 8 * len(analysis.sample.cases))
        gaps += [found[at] for at in compress(tested, shown)]
    return tuple(gaps)


def _other_counts(analysis: Analysis, position: int) -> Counts:
    whole, own = (vars(each.sides[0].counts) for each in (analysis, analysis.groups[position]))
    return Counts(**{cell: whole[cell] - own[cell] for cell in whole})


def _rest(analysis: Analysis, position: int, metric: Metric) -> Sample:
    """All the other groups together. Four counts will do, if they say all there is."""
    if not (analysis.design.is_plain and isinstance(metric, CountMetric)):
        return analysis.sample.without(position)
    rest = Sample.of_counts(_other_counts(analysis, position), analysis.sides[0].classifier.slot)
    # The study may be of one side of a comparison, by its position.
    return replace(rest, classifiers=rest.classifiers * len(analysis.sample.classifiers))


def _is_below(metric: Metric, analysis: Analysis, position: int, tried: int) -> bool:
    confidence, design = analysis.confidence, analysis.groups[position].design
    level = max(1 - 4 * confidence.tail / max(tried, 2), confidence.level)  # one-sided
    rest = cache(partial(_rest, analysis, position, metric))
    levels, of_the_rest = [level], math.nan
    if isinstance(metric, CountMetric) and design == Design(SamplingWeights()):
        table = Table.of(**vars(_other_counts(analysis, position)))
        of_the_rest = metric.value(table, analysis.sides[0].ref(metric).parameters)
    elif isinstance(metric, CountMetric) and not design.is_linearised:
        levels = levels_up_to(level)
    for each in levels:
        strict = replace(confidence, level=each, classic=False, exact=True)
        there = partial(replace, analysis, design=design, confidence=strict)
        group = there(sample=analysis.groups[position].sample).sides[0]
        # Nor is it if the group's own interval reaches the rest, which are long to go through.
        if group.row(metric).estimate.high >= of_the_rest:
            return False
        if not _is_shown_below(metric, group, there(sample=rest()).sides[0]):
            return False
    return True


def _is_shown_below(metric: Metric, group: Measures, rest: Measures) -> bool:
    first, second = group.row(metric), rest.row(metric)
    dependence = group.estimator.design.dependence
    if math.isnan(first.estimate.low + second.estimate.low):
        return False
    if gap := dependence.contrast(group.estimator, rest.estimator, first.ref, None, "gap"):
        return gap.high < 0
    ours, theirs = ((row.value, row.estimate.low, row.estimate.high) for row in (first, second))
    # The correlation takes a pass over the rows, and as a rule not even a perfect one would do.
    if difference_limits(ours, theirs, 1.0)[1] >= 0:
        return False
    correlation = dependence.correlation(group.estimator, rest.estimator, first.ref)
    return bool(difference_limits(ours, theirs, correlation)[1] < 0)
