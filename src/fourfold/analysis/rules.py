"""Rules such as `recall>=0.9`, and how an estimate is judged by one."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from fourfold.analysis.values import as_number
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.model.confusion import Values
from fourfold.model.estimate import ROUNDING, Estimate
from fourfold.stats.registry import find_metric
from fourfold.text import quoted

Outcome = Literal["pass", "fail", "unproven", "no_data"]

_GRAMMAR = re.compile(r"([^<>=≥≤]+?)(\.diff)?(\.value)?\s*(>=|<=|≥|≤)([^<>=≥≤]+)", re.IGNORECASE)
_LONGEST_RULE = 200


@dataclass(frozen=True)
class Rule:
    text: str
    metric: str
    at_least: bool
    bound: float
    on_value: bool = False
    on_difference: bool = False

    @classmethod
    def parse(cls, text: str) -> "Rule":
        text = str(text).strip()
        parts = _GRAMMAR.fullmatch(text) if len(text) <= _LONGEST_RULE else None
        if not parts or math.isnan(bound := as_number(parts[5])):
            raise InputError(
                _(
                    '{rule} is not a rule. Write a metric, >= or <=, and a number: "recall>=0.9". '
                    "A shell needs the quotes."
                ),
                rule=quoted(text),
            )
        metric = find_metric(parts[1])
        low, high = metric.difference_bounds if parts[2] else metric.bounds
        if not (low <= bound <= high and math.isfinite(bound)):
            raise InputError(
                _(
                    "In {rule}, the bound must be from {low:g} to {high:g}. "
                    "A percentage needs its sign, as in 5%."
                ),
                rule=quoted(text),
                low=low,
                high=high,
            )
        return cls(text, metric.id, parts[4] in (">=", "≥"), bound, bool(parts[3]), bool(parts[2]))

    def shortfall(self, values: Values) -> Values:
        """How far values are on the wrong side of the bound; not positive when they satisfy it."""
        gap = self.bound - values if self.at_least else values - self.bound
        # A difference carries the rounding of its terms, which may be far larger than it is.
        return gap - ROUNDING * max(abs(self.bound), self.on_difference * bool(self.bound))

    def judge(self, estimate: Estimate) -> Outcome:
        if math.isnan(estimate.value):
            return "no_data"
        ends = (estimate.value,) if self.on_value else (estimate.low, estimate.high)
        if all(self.shortfall(end) <= 0 for end in ends):
            return "pass"
        return "fail" if all(self.shortfall(end) > 0 for end in ends) else "unproven"


def worst(outcomes: Iterable[Outcome]) -> Outcome:
    found = set(outcomes)
    order: tuple[Outcome, ...] = ("fail", "no_data", "unproven")
    return next((outcome for outcome in order if outcome in found), "pass")
