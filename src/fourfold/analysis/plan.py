"""How many cases does a study need?"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Unpack

from fourfold.analysis.options import IntervalOptions, Number, accepts
from fourfold.analysis.result import Result
from fourfold.analysis.rules import Rule
from fourfold.analysis.settings import Settings
from fourfold.analysis.values import needs, proportion
from fourfold.errors import InputError, option
from fourfold.i18n import _
from fourfold.model.estimate import Confidence
from fourfold.stats import sample_size
from fourfold.text import quoted

_CLASS = {"recall": "positives", "specificity": "negatives"}
_COMPLEMENTS = {"false_negative_rate": "recall", "false_positive_rate": "specificity"}


@dataclass(frozen=True, eq=False, repr=False)
class Plan(Result):
    """The numbers of `positives` and `negatives` that a study needs, and its `total` size."""

    _kind = "plan"
    positives: int
    negatives: int
    total: int
    _goals: tuple[dict[str, Any], ...]

    def _content(self, in_groups: tuple[str, ...]) -> dict[str, Any]:
        sizes = {"positives": self.positives, "negatives": self.negatives, "total": self.total}
        return sizes | {"goals": list(self._goals)}

    def __repr__(self) -> str:
        return f"<Plan: positives={self.positives}, negatives={self.negatives}, total={self.total}>"


@accepts(IntervalOptions)
def plan(
    *,
    recall: Number | None = None,
    specificity: Number | None = None,
    margin: Number | None = None,
    require: str | Iterable[str] | None = None,
    power: Number | None = None,
    prevalence: Number | None = None,
    **options: Unpack[IntervalOptions],
) -> Plan:
    """Size a study from the `recall` or `specificity` that you expect.

    With `margin`, the interval will be at most twice that wide. With `require`, each rule will pass
    with probability `power` (0.8 unless given). With `prevalence`, `total` is the number of cases
    to examine to find those of each class.

    >>> plan(recall=0.95, margin=0.03, prevalence=0.05)
    <Plan: positives=215, negatives=4085, total=4300>
    """
    settings = Settings.of({**options, "require": require, "prevalence": prevalence})
    stated = {"recall": recall, "specificity": specificity}
    rates = {name: proportion(name, rate) for name, rate in stated.items() if rate is not None}
    if not rates or (margin is None and not settings.rules):
        raise InputError(
            _("Give the --recall or --specificity that you expect, and a --margin or a --require.")
        )
    if power is not None and not settings.rules:
        raise needs("power", "require")
    if len(settings.prevalences) > 1:
        raise InputError(_("A plan is for one population. Give --prevalence once."))
    confidence, wanted = settings.confidence, proportion("power", 0.8 if power is None else power)
    goals = [_proof(rule, rates, wanted, confidence) for rule in settings.rules]
    if margin is not None:
        goals += _margins(rates, proportion("margin", margin), confidence)
    needed = {goal["metric"]: 0 for goal in goals}
    for goal in goals:
        needed[goal["metric"]] = max(needed[goal["metric"]], goal["cases"])
    for name in rates.keys() - needed.keys():
        raise InputError(
            _("Nothing is asked of {option}. Add a --margin or a rule on it, or leave it out."),
            option=option(name),
        )
    if max(needed.values()) >= sample_size.MOST_CASES:
        raise InputError(_("That would take more than 10^12 cases. Ask for less."))
    positives, negatives = (needed.get(name, 0) for name in _CLASS)
    total = positives + negatives
    for share in settings.prevalences:
        total = math.ceil(round(max(positives / share, negatives / (1 - share)), 6))
        # A class with no goal of its own makes up the rest.
        positives, negatives = positives or total - negatives, negatives or total - positives
    return Plan(settings, positives, negatives, total, tuple(goals))


def _goal(name: str, rate: float, size: int, confidence: Confidence) -> dict[str, Any]:
    low, high = map(float, sample_size.limits(rate * size, size, confidence))
    return {"metric": name, "expected": rate, "cases": size, "low": low, "high": high}


def _margins(
    rates: dict[str, float], margin: float, confidence: Confidence
) -> Iterator[dict[str, Any]]:
    for name, rate in rates.items():
        size = sample_size.size_for_margin(rate, margin, confidence)
        yield _goal(name, rate, size, confidence) | {"margin": margin}


def _proof(
    rule: Rule, rates: dict[str, float], wanted: float, confidence: Confidence
) -> dict[str, Any]:
    name = _COMPLEMENTS.get(rule.metric, rule.metric)
    if name not in _CLASS or rule.on_value or rule.on_difference:
        raise InputError(
            _("{rule} cannot be planned for. Use a rule on recall or specificity."),
            rule=quoted(rule.text),
        )
    if name not in rates:
        raise InputError(
            _("To plan for {rule}, give the value that you expect with {option}."),
            rule=quoted(rule.text),
            option=option(name),
        )
    rate = rates[name] if name == rule.metric else 1 - rates[name]
    # An upper bound on a proportion is a lower bound on its complement.
    rate, bound = (rate, rule.bound) if rule.at_least else (1 - rate, 1 - rule.bound)
    if rate - bound < 1e-12:
        raise InputError(
            _("No sample can prove {rule} unless the expected {option} is past its bound."),
            rule=quoted(rule.text),
            option=option(name),
        )
    size = sample_size.size_for_power(rate, bound, wanted, confidence)
    reached = float(sample_size.power(float(size), rate, bound, confidence))
    return _goal(name, rates[name], size, confidence) | {"rule": rule.text, "power": reached}
