"""The numbers of cases with which an interval is narrow enough, or proves a rule."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Annotated

from fourfold.core.classifier import Classifier
from fourfold.core.estimate import Confidence, Estimate
from fourfold.core.metric import MetricRef
from fourfold.core.results import ResultData
from fourfold.core.row import EstimateRow
from fourfold.core.rule import Rule
from fourfold.core.sample import WHOLE
from fourfold.core.settings import Settings
from fourfold.core.table import EstimateTable
from fourfold.engine.computation import Computation
from fourfold.engine.rules import parse_rules
from fourfold.errors import InputError, option
from fourfold.i18n import _
from fourfold.options import table as opt
from fourfold.options.settings import confidence_of
from fourfold.questions.plan.options import MARGIN, POWER, ROC_AUC
from fourfold.stats import auc_sample_size, sample_size
from fourfold.stats.auc_sample_size import Sizes
from fourfold.stats.registry import METRICS
from fourfold.text import quoted


@dataclass(frozen=True)
class Goal:
    metric: str
    expected: float
    cases: int
    low: Annotated[float, "Of the interval, with that many cases."]
    high: float
    margin: float | None = None
    rule: str | None = None
    power: float | None = None
    cases_for_each_side: Annotated[int | None, "To have both limits within the margin."] = None
    positives: Annotated[int | None, "For an AUC, whose `cases` are of both classes."] = None
    negatives: int | None = None

    @property
    def by_class(self) -> tuple[int, int]:
        """The positives and the negatives that it needs."""
        own = {"recall": (self.cases, 0), "specificity": (0, self.cases)}
        return own.get(self.metric, (self.positives or 0, self.negatives or 0))


@dataclass(frozen=True, eq=False, kw_only=True)
class PlanData(ResultData):
    positives: int
    negatives: int
    total: int
    prevalence: float | None
    goals: tuple[Goal, ...]
    rules: Mapping[str, Rule]


_RATES = (opt.RECALL, opt.SPECIFICITY, ROC_AUC)
_COMPLEMENTS = {"false_negative_rate": "recall", "false_positive_rate": "specificity"}


@dataclass(eq=False, repr=False)
class PlanStudy(Computation):
    kind = "plan"
    found: PlanData

    @cached_property
    def data(self) -> PlanData:
        return self.found

    @classmethod
    def of(cls, settings: Settings) -> "PlanStudy":
        goals, prevalence = _goals(settings), next(iter(settings[opt.PREVALENCE]), None)
        positives, negatives = (max(goal.by_class[at] for goal in goals) for at in (0, 1))
        is_endless = prevalence and math.isinf(positives / prevalence)
        if is_endless or max(positives, negatives) >= sample_size.MOST_CASES:
            message = _("That would take more than 10^12 cases. Ask for less.")
            raise InputError(message, "unreachable_goal")
        total = positives + negatives
        if prevalence:
            total = math.ceil(round(max(positives / prevalence, negatives / (1 - prevalence)), 6))
            # A class with no goal of its own makes up the rest.
            positives, negatives = positives or total - negatives, negatives or total - positives
        sizes = {"positives": positives, "negatives": negatives, "total": total}
        found = PlanData(
            kind=cls.kind,
            settings=settings,
            level=settings[opt.LEVEL],
            table=EstimateTable(
                more=tuple(_row(each, prevalence) for each in goals), amounts=sizes
            ),
            positives=positives,
            negatives=negatives,
            total=total,
            prevalence=prevalence,
            goals=goals,
            rules={rule.text: rule for rule in parse_rules(settings[opt.REQUIRE], settings)},
        )
        return cls(settings, found)


def _goals(settings: Settings) -> tuple[Goal, ...]:
    rules, margin = parse_rules(settings[opt.REQUIRE], settings), settings[MARGIN]
    rates = {each.name: rate for each in _RATES if (rate := settings[each])}
    if not rates or not (margin or rules):
        raise InputError(
            _(
                "Give the --recall, --specificity or --roc-auc that you expect, and a --margin or "
                "a --require."
            ),
            "missing_option",
            "margin" if rates else "recall",
        )
    if len(settings[opt.PREVALENCE]) > 1:
        message = _("A plan is for one population. Give --prevalence once.")
        raise InputError(message, "bad_value", "prevalence")
    confidence = confidence_of(settings)
    goals = [_proof(rule, rates, settings) for rule in rules]
    for name, rate in rates.items():
        if margin and name == ROC_AUC.name:
            goals.append(_auc_margin(rate, margin, settings))
        elif margin:
            size = sample_size.size_for_margin(rate, margin, confidence)
            stricter = sample_size.size_for_each_side(rate, margin, confidence)
            goal = _goal(name, rate, size, confidence)
            goals.append(replace(goal, margin=margin, cases_for_each_side=stricter))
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


def _auc_goal(auc: float, is_enough: Callable[[Sizes], bool], settings: Settings) -> Goal:
    sizes = auc_sample_size.fewest(is_enough, next(iter(settings[opt.PREVALENCE]), 0.5))
    low, high = map(float, auc_sample_size.limits(auc, sizes, confidence_of(settings)))
    return Goal(ROC_AUC.name, auc, sum(sizes), low, high, positives=sizes[0], negatives=sizes[1])


def _auc_margin(auc: float, margin: float, settings: Settings) -> Goal:
    def is_enough(sizes: Sizes) -> bool:
        low, high = auc_sample_size.limits(auc, sizes, confidence_of(settings))
        return bool(high - low <= 2 * margin)

    return replace(_auc_goal(auc, is_enough, settings), margin=margin)


def _proof(rule: Rule, rates: dict[str, float], settings: Settings) -> Goal:
    wanted, confidence = settings[POWER], confidence_of(settings)
    name = _COMPLEMENTS.get(rule.ref.id, rule.ref.id)
    values = {"rule": quoted(rule.text), "option": option(name)}
    if name not in (each.name for each in _RATES) or rule.on_value or rule.on_difference:
        message = _("{rule} cannot be planned for. Use a rule on recall, specificity or the AUC.")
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
    if name == ROC_AUC.name:
        power = partial(auc_sample_size.power, rate, bound, confidence=confidence)
        goal = _auc_goal(rates[name], lambda sizes: power(sizes) >= wanted, settings)
        return replace(goal, rule=rule.text, power=power(goal.by_class))
    size = sample_size.size_for_power(rate, bound, wanted, confidence)
    reached = float(sample_size.power(float(size), rate, bound, confidence))
    return replace(_goal(name, rates[name], size, confidence), rule=rule.text, power=reached)


def _row(goal: Goal, prevalence: float | None) -> EstimateRow:
    estimate, ref = (
        Estimate(goal.expected, goal.low, goal.high, "planned"),
        MetricRef(METRICS[goal.metric]),
    )
    return EstimateRow(Classifier("", ""), WHOLE, prevalence, ref, estimate)
