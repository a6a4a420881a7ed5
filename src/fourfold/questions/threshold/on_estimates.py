"""What the rules would allow if they judged the estimates, where their intervals cost much."""

import math
import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fourfold.core.metric import MetricRef
from fourfold.core.rule import Rule
from fourfold.questions.threshold.search import Search
from fourfold.stats.sorted_scores import Sweep

# An objective is far worse by this factor, or by this difference if its range is bounded.
_FACTOR, _DIFFERENCE = 1.5, 0.1
_COMPARISON = re.compile(r"\s*(>=|<=|≥|≤)\s*")


class OnEstimates(NamedTuple):
    # The rules that stand in its way, as they would be written.
    rules: list[str]
    # The entry of the sweep that would be chosen; the objective there, and at the chosen one.
    step: int
    value: float
    chosen: float


def on_estimates(
    search: Search, of_each: list[Rule], sweep: Sweep, step: int, is_useless: bool
) -> OnEstimates | None:
    """None unless the estimates satisfy the rules somewhere, and their limits leave the chosen
    `step` short of them, useless or far worse.
    """
    if all(rule.on_value for rule in (*search.rules, *of_each)):
        return None
    groups = search.in_groups and dict.fromkeys(search.in_groups, search.in_groups["value"])
    rules = [replace(rule, on_value=True) for rule in search.rules]
    relaxed = replace(search, rules=rules, half_widths={}, in_groups=groups)
    other = relaxed.best(sweep)
    # At either end of the sweep, everyone gets one answer.
    if not other or other == len(sweep.thresholds) - 1 or _falls_short(relaxed, sweep, other):
        return None
    in_the_way = search.unmet_at(sweep, other)
    if groups and search.in_groups["worse limit"][other] > 0:
        in_the_way += (rule for rule in of_each if not rule.on_value)
    value, chosen = map(float, search.values(sweep)[[other, step]])
    is_better = value > chosen if search.maximises else value < chosen
    is_costly = is_better and (is_useless or _are_far_apart(search.objective, value, chosen))
    if not (in_the_way and (is_costly or _falls_short(search, sweep, step))):
        return None
    written = [_COMPARISON.sub(r".value\1", rule.text.strip(), count=1) for rule in in_the_way]
    return OnEstimates([*dict.fromkeys(written)], other, value, chosen)


def _falls_short(search: Search, sweep: Sweep, step: int) -> bool:
    entries = np.array([step])
    return bool(search.at(entries).shortfall(sweep.at(entries), "worse limit")[0] > 0)


def _are_far_apart(objective: MetricRef, *values: float) -> bool:
    low, high = sorted(values)
    is_bounded = all(map(math.isfinite, objective.metric.bounds))
    return (low >= 0 and high >= _FACTOR * low) or (is_bounded and high - low >= _DIFFERENCE)
