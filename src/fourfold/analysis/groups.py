"""Subgroups: splitting the cases, and telling a weak group from an unlucky one."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from fourfold.analysis.gate import Key
from fourfold.analysis.measures import Measures
from fourfold.model.cases import Cases
from fourfold.model.estimate import Estimate
from fourfold.model.metric import Metric
from fourfold.stats.counts.proportions import difference_limits
from fourfold.stats.registry import METRICS

_MOST_GAPS = 5


def split(cases: Cases, groups: int) -> list[Cases]:
    if cases.group is None:
        return []
    order = np.argsort(cases.group, kind="stable")
    edges = np.searchsorted(cases.group[order], np.arange(groups + 1))
    return [cases.take(order[start:end]) for start, end in pairwise(edges)]


def watched(has_counts: bool) -> list[Metric]:
    """What groups are compared on. Precision is not, since it follows each group's prevalence."""
    return [METRICS[name] for name in (("recall", "specificity") if has_counts else ("roc_auc",))]


def weakest(keys: Sequence[Key], estimates: Sequence[Estimate]) -> Key | None:
    """None where there is no choice to make: a single group, or all equal."""
    known = [(e.value, e.high, at) for at, e in enumerate(estimates) if not math.isnan(e.value)]
    return keys[min(known)[2]] if len({value for value, _high, _at in known}) > 1 else None


def gaps(whole: Measures, groups: Sequence[tuple[Key, Measures]]) -> list[dict[str, Any]]:
    """The groups shown to be below all the others together, allowing for how many were tried."""
    found, metrics = [], watched(whole.has_counts)
    for metric in metrics:
        overall = whole.estimate(metric).value
        estimates = [part.estimate(metric) for _key, part in groups]
        tried = sum(not math.isnan(e.value) for e in estimates) * len(metrics)
        below = [
            (at, e) for at, e in enumerate(estimates) if e.value < overall and e.high > e.value
        ]
        below.sort(key=lambda entry: (entry[1].value - overall) / (entry[1].high - entry[1].value))
        lowest = weakest([key for key, _part in groups], estimates)
        # The report names the weakest, so that one is always put to the test.
        for rank, (at, _estimate) in enumerate(below):
            if rank >= _MOST_GAPS and groups[at][0] != lowest:
                continue
            if _is_below_the_rest(metric, whole, groups[at][1], at, tried):
                found.append({"metric": metric.id, "key": groups[at][0]})
    return found


def _is_below_the_rest(
    metric: Metric, whole: Measures, group: Measures, position: int, tried: int
) -> bool:
    confidence = whole.settings.confidence
    level = max(1 - 4 * confidence.tail / max(tried, 2), confidence.level)  # one-sided
    strict = replace(confidence, level=level, classic=False, exact=True)
    settings = replace(whole.settings, confidence=strict)
    rest = whole.cases.take(np.flatnonzero(whole.cases.group != position))
    first, second = (
        Measures(cases, settings, whole.scoring).estimate(metric) for cases in (group.cases, rest)
    )
    _low, high = difference_limits(
        (first.value, first.low, first.high), (second.value, second.low, second.high)
    )
    return bool(high < 0)
