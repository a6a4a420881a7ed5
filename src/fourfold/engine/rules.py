"""Reading the metrics and rules that a user names, with their parameters."""

import math
import re
from collections.abc import Callable, Iterable
from typing import cast, get_args

from fourfold.core.metric import Metric, MetricRef, Parameters
from fourfold.core.rule import Relation, Rule
from fourfold.core.settings import Settings
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.options import table as opt
from fourfold.options.parsers import as_share
from fourfold.stats.registry import find_metric
from fourfold.text import quoted

_NAME = r"[^<>=≥≤]+?|[^<>=≥≤@]+@[^<>=≥≤]+=[^<>=≥≤]+?"
_GRAMMAR = re.compile(
    rf"({_NAME})(\.diff|\.ratio|\.gap)?(\.value)?\s*(>=|<=|≥|≤)([^<>=≥≤]+)", re.IGNORECASE
)
_LONGEST_RULE = 200
# From a name, and the option that gave it, to the metric.
Finder = Callable[[str, str | None], Metric]


def ref_of(metric: Metric, settings: Settings) -> MetricRef:
    """With the parameters that it takes from the options."""
    if metric.needs == "beta":
        return MetricRef(metric, Parameters(beta=settings[opt.BETA] or 1.0))
    if metric.needs == "costs":
        miss, alarm = (
            1.0 if c is None else c for c in (settings[opt.COST_FN], settings[opt.COST_FP])
        )
        return MetricRef(metric, Parameters(cost_fn=miss, cost_fp=alarm))
    return MetricRef(metric)


def has_costs(settings: Settings) -> bool:
    return any(cost in settings for cost in opt.COSTS)


def check_priorities(settings: Settings) -> None:
    """What can be refused before any row is read."""
    if settings[opt.COST_FN] == settings[opt.COST_FP] == 0:
        message = _("--cost-fn and --cost-fp are both 0. Give at least one error a cost.")
        raise InputError(message, "bad_value", "cost_fn")
    for option in (opt.REQUIRE, opt.REQUIRE_EACH):
        parse_rules(settings[option], settings, option.name)
    if opt.PERIOD in settings:
        _refuse_a_cap_on_all(parse_rules(settings[opt.REQUIRE], settings))
    for name in settings[opt.METRIC]:
        find_metric(name, opt.METRIC.name)


def _refuse_a_cap_on_all(rules: list[Rule]) -> None:
    for rule in rules:
        if rule.ref.metric.is_amount and not (rule.at_least or rule.on_difference):
            raise InputError(
                _(
                    "Is {rule} a cap for each period, or for all of them together? For each, give "
                    "it to --require-each; for all, leave out --time and --period."
                ),
                "bad_rule",
                "require",
                rule=quoted(rule.text),
            )


def parse_rules(
    texts: Iterable[str], settings: Settings, keyword: str = "require", find: Finder = find_metric
) -> list[Rule]:
    return [_rule(text, settings, keyword, find) for text in texts]


def verdict_rules(settings: Settings) -> dict[str, list[Rule]]:
    # The likelihood ratio is there because at low prevalence a coin toss has a high NPV.
    rules = {
        "rule_out": (f"npv>={settings[opt.TARGET_NPV]!r}", "lr_negative<=0.2"),
        "rule_in": (f"precision>={settings[opt.TARGET_PRECISION]!r}", "lr_positive>=5"),
    }
    return {name: parse_rules(texts, settings) for name, texts in rules.items()}


def _rule(text: str, settings: Settings, keyword: str, find: Finder) -> Rule:
    parts = _GRAMMAR.fullmatch(text) if len(text) <= _LONGEST_RULE else None
    if not parts or math.isnan(bound := as_share(parts[5])):
        raise InputError(
            _('{rule} is not a rule. Write a metric, >= or <=, and a number: "recall>=0.9".')
            + " "
            + _("A shell needs the quotes."),
            "bad_rule",
            keyword,
            rule=quoted(text),
        )
    metric = find(parts[1], keyword)
    suffix = (parts[2] or "")[1:].lower()
    relation = cast(Relation, suffix) if suffix in get_args(Relation) else None
    low, high = (
        (0, math.inf)
        if suffix == "ratio"
        else metric.difference_bounds
        if suffix
        else metric.bounds
    )
    if relation and opt.REFERENCE not in settings:
        message = _(
            "{rule} sets each group against another. In evaluate, name it with --reference."
        )
        raise InputError(message, "missing_option", "reference", rule=quoted(text))
    if relation and not metric.has(relation):
        message = _(
            "{rule} has no meaning between groups. Use a rate, or the gap of a signed measure."
        )
        raise InputError(message, "bad_rule", keyword, rule=quoted(text))
    if not (low <= bound <= high and math.isfinite(bound)):
        raise InputError(
            _(
                "In {rule}, the bound must be from {low:g} to {high:g}. "
                "A percentage needs its sign, as in 5%."
            ),
            "bad_rule",
            keyword,
            rule=quoted(text),
            low=low,
            high=high,
        )
    ref = ref_of(metric, settings)
    return Rule(
        text, ref, parts[4] in (">=", "≥"), bound, bool(parts[3]), suffix == "diff", relation
    )
