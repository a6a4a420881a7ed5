"""How many cases does a study need?"""

import math
from dataclasses import dataclass, replace

from fourfold.core.estimate import Confidence
from fourfold.core.findings import Goal, PlanData
from fourfold.core.rule import Rule
from fourfold.core.settings import Settings
from fourfold.engine.questions.question import Question
from fourfold.engine.rules import parse_rules
from fourfold.errors import InputError, option
from fourfold.i18n import _
from fourfold.options import table as opt
from fourfold.options.settings import confidence_of
from fourfold.stats import sample_size
from fourfold.text import quoted

_RATES = (opt.RECALL, opt.SPECIFICITY)
_COMPLEMENTS = {"false_negative_rate": "recall", "false_positive_rate": "specificity"}


@dataclass(eq=False, repr=False)
class PlanStudy(Question):
    kind = "plan"
    found: PlanData

    def findings(self, complete: bool = False) -> PlanData:
        return self.found

    @classmethod
    def of(cls, settings: Settings) -> "PlanStudy":
        goals, prevalence = _goals(settings), next(iter(settings[opt.PREVALENCE]), None)
        positives, negatives = (
            max((goal.cases for goal in goals if goal.metric == rate.name), default=0)
            for rate in _RATES
        )
        is_endless = prevalence and math.isinf(positives / prevalence)
        if is_endless or max(positives, negatives) >= sample_size.MOST_CASES:
            message = _("That would take more than 10^12 cases. Ask for less.")
            raise InputError(message, "unreachable_goal")
        total = positives + negatives
        if prevalence:
            total = math.ceil(round(max(positives / prevalence, negatives / (1 - prevalence)), 6))
            # A class with no goal of its own makes up the rest.
            positives, negatives = positives or total - negatives, negatives or total - positives
        found = PlanData(
            kind=cls.kind,
            settings=settings,
            level=settings[opt.LEVEL],
            positives=positives,
            negatives=negatives,
            total=total,
            prevalence=prevalence,
            goals=goals,
            rules={rule.text: rule for rule in parse_rules(settings[opt.REQUIRE], settings)},
        )
        return cls(settings, found)


def _goals(settings: Settings) -> tuple[Goal, ...]:
    rules, margin = parse_rules(settings[opt.REQUIRE], settings), settings[opt.MARGIN]
    rates = {each.name: rate for each in _RATES if (rate := settings[each])}
    if not rates or not (margin or rules):
        raise InputError(
            _("Give the --recall or --specificity that you expect, and a --margin or a --require."),
            "missing_option",
            "margin" if rates else "recall",
        )
    if len(settings[opt.PREVALENCE]) > 1:
        message = _("A plan is for one population. Give --prevalence once.")
        raise InputError(message, "bad_value", "prevalence")
    confidence = confidence_of(settings)
    goals = [_proof(rule, rates, settings[opt.POWER], confidence) for rule in rules]
    for name, rate in rates.items():
        if margin:
            size = sample_size.size_for_margin(rate, margin, confidence)
            goals.append(replace(_goal(name, rate, size, confidence), margin=margin))
        elif all(goal.metric != name for goal in goals):
            raise InputError(
                _("Nothing is asked of {option}. Add a --margin or a rule on it, or leave it out."),
                "idle_option",
                name,
                option=option(name),
            )
    return tuple(goals)


def _goal(name: str, rate: float, size: int, confidence: Confidence) -> Goal:
    low, high = map(float, sample_size.limits(rate * size, size, confidence))
    return Goal(name, rate, size, low, high)


def _proof(rule: Rule, rates: dict[str, float], wanted: float, confidence: Confidence) -> Goal:
    name = _COMPLEMENTS.get(rule.ref.id, rule.ref.id)
    values = {"rule": quoted(rule.text), "option": option(name)}
    if name not in _COMPLEMENTS.values() or rule.on_value or rule.on_difference:
        message = _("{rule} cannot be planned for. Use a rule on recall or specificity.")
        raise InputError(message, "bad_rule", "require", **values)
    if name not in rates:
        message = _("To plan for {rule}, give the value that you expect with {option}.")
        raise InputError(message, "missing_option", name, **values)
    rate = rates[name] if name == rule.ref.id else 1 - rates[name]
    # An upper bound on a proportion is a lower bound on its complement.
    rate, bound = (rate, rule.bound) if rule.at_least else (1 - rate, 1 - rule.bound)
    if rate - bound < 1e-12:
        message = _("No sample can prove {rule} unless the expected {option} is past its bound.")
        raise InputError(message, "unreachable_goal", name, **values)
    size = sample_size.size_for_power(rate, bound, wanted, confidence)
    reached = float(sample_size.power(float(size), rate, bound, confidence))
    return replace(_goal(name, rates[name], size, confidence), rule=rule.text, power=reached)
