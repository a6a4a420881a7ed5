"""What a report calls the keys and values of a stored document. An unknown key keeps its name."""

from typing import Any

from fourfold.core.metric import MetricRef, Parameters
from fourfold.data.stored import Node
from fourfold.i18n import N_, _
from fourfold.report.names import name_of
from fourfold.report.notation import exact, span, stated
from fourfold.stored.estimates import Path, metric_named, number
from fourfold.text import printable

LONGEST = 2000
TITLES = {
    "evaluation": N_("Evaluation of a yes/no test"),
    "comparison": N_("Comparison of two tests"),
    "threshold": N_("Choice of a threshold"),
    "zones": N_("Rule-out and rule-in thresholds"),
    "slices": N_("Weak slices"),
    "rate": N_("True rate of positives"),
    "classes": N_("Evaluation of a classifier, class by class"),
    "leaderboard": N_("Ranking of classifiers"),
    "plan": N_("Size of a study"),
}
CONCLUSIONS = {
    "better": N_("better"),
    "worse": N_("worse"),
    "trade_off": N_("a trade-off"),
    "not_shown": N_("not shown to differ"),
}
_KEYS = {
    "alternatives": N_("With other thresholds"),
    "always": N_("Always alerting"),
    "at_prevalence": N_("At a stated prevalence"),
    "bands": N_("In each band of scores"),
    "baseline": N_("Baseline"),
    "behind_best": N_("Behind by"),
    "between_studies": N_("Between studies"),
    "both": N_("In series (both)"),
    "bound": N_("Bound"),
    "budgets": N_("Budget of alerts"),
    "candidate": N_("Candidate"),
    "cases": N_("Cases"),
    "changes": N_("Cases gained and lost"),
    "classes": N_("Class by class"),
    "classifier": N_("Classifier"),
    "classifiers": N_("Leaderboard"),
    "columns": N_("Columns"),
    "combinations": N_("The two tests together"),
    "conclusion": N_("Conclusion"),
    "conclusions": N_("Conclusion"),
    "confusions": N_("Commonest confusions"),
    "cost_if": N_("Cost per case"),
    "could_be_best": N_("Could be best"),
    "count": N_("Count"),
    "counts": N_("Four counts"),
    "cutoffs": N_("At each cut-off"),
    "default_target": N_("Default target"),
    "detectable": N_("Could be found"),
    "differences": N_("Candidate minus baseline"),
    "either": N_("In parallel (either)"),
    "estimate": N_("Value"),
    "expected": N_("Expected"),
    "expected_positives": N_("Sum of the probabilities"),
    "features": N_("Columns to search"),
    "files": N_("Files"),
    "first": N_("At the start"),
    "first_periods": N_("First periods"),
    "fn": N_("False negatives"),
    "formula": N_("Formula"),
    "fp": N_("False positives"),
    "gained": N_("Gained"),
    "gaps": N_("Gap"),
    "goals": N_("Goal"),
    "group": N_("Group"),
    "groups": N_("Group by group"),
    "half": N_("Threshold 0.5"),
    "held_out": N_("Not searched"),
    "high": N_("Upper limit"),
    "holds_for": N_("Prevalences at which it would pass"),
    "indeterminate": N_("Indeterminate"),
    "input": N_("The data"),
    "labelling": N_("Who got a label"),
    "labels": N_("Labels"),
    "last": N_("At the end"),
    "last_periods": N_("Last periods"),
    "latest": N_("Latest period"),
    "left_out": N_("Left out"),
    "level": N_("Confidence level"),
    "likelihood_ratio": N_("Likelihood ratio"),
    "lost": N_("Lost"),
    "low": N_("Lower limit"),
    "lower_is_positive": N_("Low values are positive"),
    "margin": N_("Margin of error"),
    "matrix": N_("Confusion matrix"),
    "maturity": N_("Maturity"),
    "as_of": N_("As of"),
    "until": N_("Old enough up to"),
    "mcnemar": N_("McNemar's difference"),
    "metric": N_("Measure"),
    "metrics": N_("The measures"),
    "missing_prediction": N_("No result"),
    "missing_truth": N_("No truth"),
    "mistakes": N_("Mistakes"),
    "more_needed": N_("More needed to settle it"),
    "name": N_("Name"),
    "narrowing": N_("What would narrow it"),
    "negative": N_("Negative"),
    "negatives": N_("Negatives"),
    "never": N_("Never alerting"),
    "new_study": N_("In a new study"),
    "now": N_("Now"),
    "numbers": N_("With your numbers"),
    "objective": N_("Best for"),
    "of_all": N_("Each missing answer is an error"),
    "of_those_answered": N_("Of those answered"),
    "on_new_data": N_("Expected on new data"),
    "outcome": N_("Outcome"),
    "p": N_("p-value"),
    "partial": N_("Covered in part"),
    "path": N_("File"),
    "period": N_("Period"),
    "positive": N_("Positive"),
    "positives": N_("Positives"),
    "post_test": N_("Post-test probability"),
    "power": N_("Power"),
    "pred": N_("Prediction"),
    "predicted": N_("Prediction"),
    "primary": N_("Conclusion"),
    "ratios": N_("Ratio"),
    "readers": N_("Reader by reader"),
    "requirements": N_("Requirements"),
    "rest": N_("Elsewhere"),
    "risk": N_("Share of those results that are wrong"),
    "rows": N_("Rows read"),
    "rule_in": N_("Ruling in"),
    "rule_out": N_("Ruling out"),
    "rules": N_("Rules"),
    "sample": N_("Cases"),
    "score": N_("Score"),
    "search": N_("The search"),
    "sentence": N_("Meaning"),
    "settings": N_("Options"),
    "share": N_("Share"),
    "shown": N_("Beyond chance"),
    "size": N_("Size"),
    "slices": N_("Weak slices"),
    "studies": N_("Studies"),
    "tau": N_("Spread (tau)"),
    "tested": N_("Slices tested"),
    "then": N_("Then"),
    "threshold": N_("Threshold"),
    "threshold_range": N_("About as good"),
    "thresholds": N_("Rule-out and rule-in thresholds"),
    "time": N_("Over time"),
    "tn": N_("True negatives"),
    "total": N_("Total"),
    "too_recent": N_("Too recent"),
    "total_cost": N_("Total cost"),
    "tp": N_("True positives"),
    "trends": N_("Trends"),
    "truth": N_("Truth"),
    "undermined_by": N_("Undermined by"),
    "used": N_("Rows used"),
    "validation": N_("Validation"),
    "value": N_("Value"),
    "verdicts": N_("Verdicts"),
    "weakest": N_("Weakest group"),
    "where": N_("Conditions"),
    "working": N_("The working"),
}


def text(value: object) -> str:
    """Text of the file's, whole but with no control character."""
    return printable(value, LONGEST)


def metric_title(name: str, document: Node) -> str:
    metric = metric_named(name)
    if not metric:
        return text(name)
    return name_of(MetricRef(metric, Parameters(number(document["settings"].get("beta", 1)))))


def title(path: Path, document: Node) -> str:
    """Of the figure or the part at the end of these keys."""
    if path[-2:] == ("objective", "apparent"):
        return _("On this data (optimistic)")
    keys = [key for key in path if key != "metrics"] or path
    return " / ".join(_(_KEYS[k]) if k in _KEYS else metric_title(k, document) for k in keys)


def described(value: Any) -> str:
    """Any stored value on one line, such as a group's key or an option."""
    if isinstance(value, dict):
        nested = (dict, list)
        pairs = (
            (k, f"({described(v)})" if type(v) in nested else described(v))
            for k, v in value.items()
        )
        return _("; ").join(f"{text(name)} = {shown}" for name, shown in pairs)
    if isinstance(value, list):
        return _("; ").join(map(described, value))
    if isinstance(value, bool):
        return _("yes") if value else _("no")
    if isinstance(value, float):
        return exact(value)
    return _("(empty)") if value is None else text(value)


def _levels(key: Node) -> str:
    return " / ".join(map(described, key.values()))


def item_name(key: str, item: Node) -> tuple[str, set[str]]:
    """What an item of the list under `key` is called, and which of its keys that uses up."""
    if key == "at_prevalence":
        return _("prevalence {share}").format(share=stated(item["prevalence"])), {"prevalence"}
    if key == "cutoffs":
        return exact(number(item["threshold"])), {"threshold"}
    if key == "bands":
        low, high = item["low"], item["high"]
        scores = span("-∞" if low is None else exact(low), "∞" if high is None else exact(high))
        there = item_name("at_prevalence", item)[0] if "prevalence" in item else ""
        names = filter(None, (text(item.get("name", "")), scores, there))
        return " / ".join(names), {"name", "low", "high", "prevalence"}
    if isinstance(item.get("key"), dict):
        return _levels(item["key"]), {"key"}
    if key == "requirements" and item.get("group"):
        return f"{text(item['rule'])} [{_levels(item['group'])}]", {"rule", "group"}
    own = next((k for k in ("rule", "label", "name", "title", "where") if item.get(k)), None)
    return (described(item[own]), {own}) if own else ("", set())
