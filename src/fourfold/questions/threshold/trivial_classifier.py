"""Whether a chosen threshold is no better than giving one answer to everyone, and why."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from fourfold.core.caution import Caution, Severity
from fourfold.core.estimate import Confidence
from fourfold.core.metric import MetricRef
from fourfold.core.rule import Rule
from fourfold.engine.measures import Measures
from fourfold.engine.rules import parse_rules
from fourfold.options import table as opt
from fourfold.questions.threshold.search import Search
from fourfold.stats.registry import METRICS
from fourfold.stats.sample_size import MOST_CASES, size_for_power
from fourfold.stats.sorted_scores import Sweep

# Of a class: the share below which hardly any of it is recognised; and that, if chance explains it.
_HARDLY_ANY, _FEW = 0.05, 0.2
# So many positives found make a small recall a choice, such as a budget of alerts.
_ENOUGH_FOUND = 30
_POWER = 0.8
_CLASSES = {
    "recall": "positives",
    "false_negative_rate": "positives",
    "specificity": "negatives",
    "false_positive_rate": "negatives",
}


def fixed_answer(
    measures: Measures, search: Search, sweep: Sweep, expected: Callable[[], float]
) -> Caution | None:
    """`expected` gives the objective on new data, which takes a bootstrap."""
    recall, specificity, youden = (
        measures.row(METRICS[name]).estimate for name in ("recall", "specificity", "youden")
    )
    size, discerns = measures.estimator.design.size(measures.estimator.cases), youden.low > 0
    budgeted = discerns and recall.value * size.positives >= _ENOUGH_FOUND
    least = _HARDLY_ANY if discerns else _FEW
    values: dict[str, Any] = {"objective": search.objective}
    if specificity <= least and not recall < specificity:
        values |= {"answer": "positive", "share": 1 - specificity}
    elif recall <= least and not budgeted:
        values |= {"answer": "negative", "share": 1 - recall}
    elif search.is_constrained or not _no_better_on_new_data(measures, search, sweep, expected):
        return None
    if of_each := measures.settings[opt.REQUIRE_EACH] or measures.settings[opt.REQUIRE_LATEST]:
        values["rule"] = parse_rules(of_each, measures.settings)[0]
    if search.rules and size.has_both_classes:
        balanced = np.argmax(sweep.values(MetricRef(METRICS["youden"]), None))
        for rule in search.unmet_at(sweep, int(balanced))[:1]:
            values["rule"] = rule
            members = _CLASSES.get(rule.ref.id)
            needed = _needed(rule, search.confidence) if members else 0
            if members and getattr(size, members) < needed < MOST_CASES:
                values |= {"members": members, "needed": needed, "present": getattr(size, members)}
    return Caution(
        "no_better_than_fixed_answer", values, severity=Severity.NO_CONCLUSION, aspects=("answers",)
    )


def _no_better_on_new_data(
    measures: Measures, search: Search, sweep: Sweep, expected: Callable[[], float]
) -> bool:
    sign = 1 if search.maximises else -1
    fixed = sign * search.values(sweep.at(np.array([0, -1])))
    apparent = measures.row(search.objective, search.prevalence).estimate
    # Where even the ordinary interval is twice its reach away, no bootstrap is needed to tell.
    far = 2 * (apparent.low if search.maximises else apparent.high) - apparent.value
    return not (fixed < sign * far).all() and bool((fixed >= sign * expected()).any())


def _needed(rule: Rule, confidence: Confidence) -> int:
    """The size of a class with which a threshold that errs on some of it can satisfy the rule."""
    bound = rule.bound if rule.at_least else 1 - rule.bound
    if bound >= 1 or rule.at_least != (rule.ref.metric.better == "higher"):
        return 0
    if rule.on_value:
        return math.ceil(round(1 / (1 - bound), 6))
    return size_for_power((1 + bound) / 2, bound, _POWER, confidence)
