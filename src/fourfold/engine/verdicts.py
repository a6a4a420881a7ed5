"""Whether a negative and a positive can be trusted, and at which prevalences."""

import math
from collections.abc import Callable
from dataclasses import replace
from itertools import product
from typing import cast

from fourfold.core.caution import Caution, Severity
from fourfold.core.row import EstimateRow
from fourfold.core.rule import PrevalenceRange, Rule, RuleResult, Verdict
from fourfold.designs.random_effects import SummaryCounts
from fourfold.engine.analysis import Analysis
from fourfold.engine.rules import verdict_rules
from fourfold.engine.withholding import unless_undermined, unproven_for, withheld
from fourfold.options import table as opt
from fourfold.options.settings import has_verdicts
from fourfold.stats.registry import METRICS

_TARGETS = {"rule_out": opt.TARGET_NPV, "rule_in": opt.TARGET_PRECISION}
# Fewer cases of each class are equal too often by chance.
_FEWEST_BALANCED = 20

# From a study, a rule and a prevalence to the figure that is judged.
Find = Callable[[Analysis, Rule, float | None], EstimateRow]


def verdicts(
    analysis: Analysis, prevalences: tuple[float, ...], find: Find = Analysis.row
) -> dict[str, Verdict]:
    """Judged at every one of these prevalences, or at the sample's if there is none."""
    if not has_verdicts(analysis.settings):
        return {}
    by_design = not prevalences and is_balanced(analysis)
    analysis = analysis.deciding
    caution = _any_doubt(analysis)

    def judged(rule: Rule, prevalence: float | None) -> RuleResult:
        found = find(analysis, rule, prevalence)
        judged = RuleResult(rule, found, rule.judge(found.estimate))
        if found.classifier.assumed_threshold:
            return unproven_for("default_threshold", judged)
        if judged.outcome == "pass" and not analysis.design.adds_up:
            judged = _in_a_new_study(judged, analysis)
        judged = unless_undermined(judged, analysis.cautions)
        if caution and judged.outcome == "pass":
            return unproven_for(caution.code, judged)
        if by_design and found.metric.depends_on_prevalence and not judged.undermined_by:
            return unproven_for("precision_depends_on_prevalence", judged)
        return judged

    def verdict(name: str, rules: list[Rule]) -> Verdict:
        each = tuple(judged(rule, at) for at in prevalences or (None,) for rule in rules)
        codes = (one.undermined_by for one in each[::-1] if one.undermined_by)
        found = Verdict(
            each, _TARGETS[name] not in analysis.settings, caution.code if caution else None
        )
        if found.outcome != "fail":
            found = replace(found, undermined_by=next(codes, found.undermined_by))
        return replace(found, holds_for=_holds_for(name, found, analysis))

    return {name: verdict(name, rules) for name, rules in verdict_rules(analysis.settings).items()}


def _any_doubt(analysis: Analysis) -> Caution | None:
    """Even one about its scores alone, since the classes may then be the wrong way round."""
    side = analysis.sides[0]
    cautions = (each for each in analysis.cautions if each.concerns(side.classifier))
    for caution, name in product(cautions, ("recall", "roc_auc")):
        if caution.undermines_figure(Severity.NO_CONCLUSION, METRICS[name], side.slice):
            return caution
    return None


def is_balanced(analysis: Analysis) -> bool:
    """As many positives as negatives are a design, and no population's prevalence."""

    def are_equal(each: Analysis) -> bool:
        classes = each.design.weighed(each.sample.cases).by_class()
        positives, negatives = (members.total_mass for members in classes)
        return math.isclose(positives, negatives) and classes[0].size >= _FEWEST_BALANCED

    size, cases, more = analysis.size, analysis.sample.cases, analysis.sample.unanswered
    if cases.weight is not None or cases.labelled is not None:
        return are_equal(analysis)
    if size.positives == size.negatives >= _FEWEST_BALANCED:
        return True
    # The design is that of all who were recruited, whether or not they got a result.
    recruited = replace(analysis, sample=analysis.sample.including(more)) if more else analysis
    return bool(more or analysis.policy) and are_equal(recruited)


def _in_a_new_study(judged: RuleResult, analysis: Analysis) -> RuleResult:
    """The typical study passes, but the whole range to expect in another must too."""
    counted, row = cast(SummaryCounts, analysis.sides[0].estimator.from_counts), judged.row
    row = replace(row, estimate=counted.in_a_new_study(row.ref, row.prevalence))
    found = withheld(row, analysis.cautions)
    holds = judged.rule.judge(found.estimate) == "pass"
    return RuleResult(judged.rule, found, "pass" if holds else "unproven")


def _holds_for(name: str, verdict: Verdict, analysis: Analysis) -> PrevalenceRange | None:
    """By Bayes's rule, from the worse limit of the likelihood ratio."""
    predictive, ratio = verdict.judgements[:2]
    if ratio.outcome != "pass":
        return None
    target, estimate = predictive.rule.bound, ratio.row.estimate
    if name == "rule_out":
        edge = (1 - target) / (1 - target + target * estimate.high)
    else:
        edge = target / (target + (1 - target) * estimate.low)
    if predictive.row.prevalence is None and not predictive.undermined_by:
        # The sample's own predictive value has another interval, and the two must not disagree.
        own = analysis.sides[0].rows_named(["prevalence"], None)["prevalence"].value
        extends = (predictive.outcome == "pass") == (name == "rule_out")
        edge = max(edge, own) if extends else min(edge, own)
    return PrevalenceRange(0.0, edge) if name == "rule_out" else PrevalenceRange(edge, 1.0)
