"""Reading the metrics and rules that a user names, with their parameters."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from typing import cast, get_args

from fourfold.core.metric import Metric, MetricRef, Parameters
from fourfold.core.row import Relation
from fourfold.core.rule import Rule
from fourfold.core.settings import Settings
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.options import table as opt
from fourfold.options.parsers import as_count, as_share, refuse_thousands
from fourfold.options.settings import costs_of
from fourfold.options.support import (
    PARAMETER,
    RELATION,
    THE_QUESTION,
    Refusal,
    features_of,
    require_support,
)
from fourfold.stats.operating_points import net_benefits_at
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
        miss, alarm = costs_of(settings)
        return MetricRef(metric, Parameters(cost_fn=miss, cost_fp=alarm))
    return MetricRef(metric)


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
    if not parts or math.isnan(bound := as_share(keyword, parts[5])):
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
    if metric.is_amount and not math.isnan(count := as_count(parts[5])):
        bound = count
    elif high > 1:
        refuse_thousands(keyword, parts[5], ",", r"\d\d0")  # as printed, no decimals end with 0
    if relation and opt.REFERENCE not in settings:
        message = _("{rule} sets each group against another. Name that one with --reference.")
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


def named_metrics(settings: Settings) -> list[Metric]:
    """Those of --metric, once each."""
    return list(dict.fromkeys(find_metric(name, opt.METRIC.name) for name in settings[opt.METRIC]))


def with_a_parameter(settings: Settings) -> list[Metric]:
    """Those of --metric and of the rules. They are computed only when they are named."""
    texts = (text for each in opt.RULES for text in settings[each] if "@" in text)
    named = *named_metrics(settings), *(rule.ref.metric for rule in parse_rules(texts, settings))
    found: list[Metric] = []
    for metric in named:
        if metric.at is not None:
            found += [metric] if metric.is_on_a_curve else net_benefits_at(metric.at)
    return list(dict.fromkeys(found))


def all_rules(settings: Settings, find: Finder = find_metric) -> list[tuple[str, Rule]]:
    """The rules of --require, --require-each and --require-latest, each with its keyword."""
    return [
        (each.name, rule)
        for each in opt.RULES
        for rule in parse_rules(settings[each], settings, each.name, find)
    ]


def check_settings(settings: Settings, find: Finder, refusals: Sequence[Refusal], of: str) -> None:
    """Raise for whatever can be refused before any row is read. `of` names the question."""
    features, shown = features_of(settings), {THE_QUESTION: of}
    require_support(features, refusals, shown)
    if settings[opt.COST_FN] == settings[opt.COST_FP] == 0:
        message = _("--cost-fn and --cost-fp are both 0. Give at least one error a cost.")
        raise InputError(message, "bad_value", "cost_fn")
    rules = all_rules(settings, find)
    for keyword, rule in rules:
        if fault := _fault_of(rule, keyword, settings):
            raise InputError(fault, "bad_rule", keyword, rule=quoted(rule.text))
        if rule.relation:
            shown[RELATION] = quoted(rule.text)
    for metric in (*named_metrics(settings), *(rule.ref.metric for _keyword, rule in rules)):
        if metric.is_on_a_curve:
            shown[PARAMETER] = metric.id
    require_support(features | shown.keys(), refusals, shown)


def _fault_of(rule: Rule, keyword: str, settings: Settings) -> str | None:
    baselines = (opt.BASELINE, opt.BASELINE_SCORE, opt.BASELINE_FILE)
    if rule.on_difference and not any(each in settings for each in baselines):
        return _(
            "{rule} is about a difference, which has no meaning without a baseline. Only fourfold "
            "compare and fourfold classes take one."
        )
    is_a_cap = rule.ref.metric.is_amount and not (rule.at_least or rule.on_difference)
    if is_a_cap and keyword == opt.REQUIRE.name and opt.PERIOD in settings:
        return _(
            "Is {rule} a cap for each period, or for all of them together? For each, give "
            "it to --require-each; for all, leave out --time and --period."
        )
    return None
