"""Whether a negative and a positive can be trusted, and at which prevalences."""

import math
from collections.abc import Callable
from dataclasses import replace
from itertools import product

from fourfold.analysis.rules import verdict_rules
from fourfold.analysis.study import Study
from fourfold.analysis.withholding import unless_undermined, unproven_for, withheld
from fourfold.model.finding import Caution, Finding, Judgement, PrevalenceRange, Severity, Verdict
from fourfold.model.rule import Rule
from fourfold.options import table as opt
from fourfold.options.checking import has_verdicts
from fourfold.stats.registry import METRICS

_TARGETS = {"rule_out": opt.TARGET_NPV, "rule_in": opt.TARGET_PRECISION}
# Fewer cases of each class are equal too often by chance.
_FEWEST_BALANCED = 20

# From a study, a rule and a prevalence to the figure that is judged.
Find = Callable[[Study, Rule, float | None], Finding]


def verdicts(
    study: Study, prevalences: tuple[float, ...], find: Find = Study.finding
) -> dict[str, Verdict]:
    """Judged at every one of these prevalences, or at the sample's if there is none."""
    if not has_verdicts(study.settings):
        return {}
    is_balanced = not prevalences and _is_balanced(study)
    study = study.of_all or study
    doubt = _any_doubt(study)

    def judged(rule: Rule, prevalence: float | None) -> Judgement:
        found = find(study, rule, prevalence)
        judged = Judgement(rule, found, rule.judge(found.estimate))
        if found.classifier.assumed_threshold:
            return unproven_for("default_threshold", judged)
        if judged.outcome == "pass" and not study.adds_up:
            judged = _in_a_new_study(judged, study)
        judged = unless_undermined(judged, study.doubts)
        if doubt and judged.outcome == "pass":
            return unproven_for(doubt.code, judged)
        if is_balanced and found.metric.depends_on_prevalence and not judged.undermined_by:
            return unproven_for("precision_depends_on_prevalence", judged)
        return judged

    def verdict(name: str, rules: list[Rule]) -> Verdict:
        each = tuple(judged(rule, at) for at in prevalences or (None,) for rule in rules)
        codes = (one.undermined_by for one in each[::-1] if one.undermined_by)
        found = Verdict(each, _TARGETS[name] not in study.settings, doubt.code if doubt else None)
        if found.outcome != "fail":
            found = replace(found, undermined_by=next(codes, found.undermined_by))
        return replace(found, holds_for=_holds_for(name, found, study))

    return {name: verdict(name, rules) for name, rules in verdict_rules(study.settings).items()}


def _any_doubt(study: Study) -> Caution | None:
    """Even one about its scores alone, since the classes may then be the wrong way round."""
    side = study.sides[0]
    doubts = (each for each in study.doubts if each.concerns(side.classifier))
    for doubt, name in product(doubts, ("recall", "roc_auc")):
        if doubt.reaches(Severity.NO_CONCLUSION, METRICS[name], side.slice):
            return doubt
    return None


def _is_balanced(study: Study) -> bool:
    """As many positives as negatives are a design, and no population's prevalence."""

    def are_equal(each: Study) -> bool:
        classes = each.design.weighed(each.sample.cases).by_class()
        positives, negatives = (members.total_mass for members in classes)
        return math.isclose(positives, negatives) and classes[0].size >= _FEWEST_BALANCED

    size, cases, more = study.size, study.sample.cases, study.sample.unanswered
    if cases.weight is not None or cases.labelled is not None:
        return are_equal(study)
    if size.positives == size.negatives >= _FEWEST_BALANCED:
        return True
    # The design is that of all who were recruited, whether or not they got a result.
    recruited = replace(study, sample=study.sample.including(more)) if more else study
    return bool(more or study.policy) and are_equal(recruited)


def _in_a_new_study(judged: Judgement, study: Study) -> Judgement:
    """The typical study passes, but the whole range to expect in another must too."""
    from fourfold.analysis.sampling.across_studies import in_a_new_study

    found = withheld(in_a_new_study(judged.finding, study), study.doubts)
    holds = judged.rule.judge(found.estimate) == "pass"
    return Judgement(judged.rule, found, "pass" if holds else "unproven")


def _holds_for(name: str, verdict: Verdict, study: Study) -> PrevalenceRange | None:
    """By Bayes's rule, from the worse limit of the likelihood ratio."""
    predictive, ratio = verdict.judgements[:2]
    if ratio.outcome != "pass":
        return None
    target, estimate = predictive.rule.bound, ratio.finding.estimate
    if name == "rule_out":
        edge = (1 - target) / (1 - target + target * estimate.high)
    else:
        edge = target / (target + (1 - target) * estimate.low)
    if predictive.finding.prevalence is None and not predictive.undermined_by:
        # The sample's own predictive value has another interval, and the two must not disagree.
        own = study.sides[0].findings(["prevalence"], None)["prevalence"].value
        extends = (predictive.outcome == "pass") == (name == "rule_out")
        edge = max(edge, own) if extends else min(edge, own)
    return PrevalenceRange(0.0, edge) if name == "rule_out" else PrevalenceRange(edge, 1.0)
