"""Judging the user's requirements, overall and in every group."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar, Protocol, cast

from fourfold.core.caution import Caution
from fourfold.core.estimate import Confidence
from fourfold.core.finding import EstimateRow, MoreNeeded, RuleResult
from fourfold.core.rule import Rule
from fourfold.core.settings import Settings
from fourfold.engine.rules import Finder, parse_rules
from fourfold.engine.study import Analysis
from fourfold.engine.withholding import unless_undermined
from fourfold.options import table as opt
from fourfold.stats.registry import find_metric


class RuleTarget(Protocol):
    """What rules are judged on: a dataclass, which `replace` gives another confidence."""

    __dataclass_fields__: ClassVar[dict[str, Any]]
    confidence: Confidence
    cautions: tuple[Caution, ...]

    @property
    def groups(self) -> Sequence["RuleTarget"]: ...

    @property
    def adds_up(self) -> bool:
        """Whether it is its groups' cases put together."""

    def finding(self, rule: Rule, prevalence: float | None, /) -> EstimateRow: ...

    def more_needed(self, rule: Rule, prevalence: float | None, /) -> MoreNeeded | None: ...


def requirements(
    analysis: RuleTarget, settings: Settings, find: Finder = find_metric
) -> list[RuleResult]:
    judged = []
    overall = parse_rules(settings[opt.REQUIRE], settings, find=find)
    for rule in (rule for rule in overall if not rule.relation):
        judged += [judged_by(rule, at, analysis) for at in _prevalences(rule, settings)]
    # A ratio or a gap can only be meant of each group.
    of_each = [rule for rule in overall if rule.relation]
    for rule in (*of_each, *parse_rules(settings[opt.REQUIRE_EACH], settings, find=find)):
        for prevalence in _prevalences(rule, settings):
            family = in_every_group(rule, prevalence, analysis)
            judged += [*family, *refuted_by_all(family, analysis)]
    return [unless_undermined(each, analysis.cautions) for each in judged]


def refuted_by_all(family: Sequence[RuleResult], analysis: RuleTarget) -> list[RuleResult]:
    """If a mean of the groups breaks a rule, one of them does, although none shows it alone."""
    rule, prevalence = family[0].rule, family[0].finding.prevalence
    is_a_mean = rule.ref.metric.pooled_by in ("truth", *["answers"] * (not rule.on_difference))
    is_a_mean &= analysis.adds_up and not rule.relation
    if not is_a_mean or prevalence or any(judged.outcome == "fail" for judged in family):
        return []
    overall = judged_by(rule, prevalence, analysis)
    refuted = overall.outcome == "fail" and _fails_among(1, overall, analysis)
    return [replace(overall, pooled=True)] if refuted else []


def in_every_group(rule: Rule, prevalence: float | None, analysis: RuleTarget) -> list[RuleResult]:
    groups = cast(Analysis, analysis).set_against if rule.relation else analysis.groups
    return in_each(rule, prevalence, groups)


def in_each(rule: Rule, prevalence: float | None, groups: Sequence[RuleTarget]) -> list[RuleResult]:
    family = [judged_by(rule, prevalence, group) for group in groups]
    lucky = set() if rule.on_value or _are_exact(family) else _not_surviving_holm(family, groups)
    return [
        replace(judged, outcome="unproven", fails_alone=True) if at in lucky else judged
        for at, judged in enumerate(family)
    ]


def _are_exact(family: Sequence[RuleResult]) -> bool:
    return all(judged.finding.estimate.method == "exact" for judged in family)


def _prevalences(rule: Rule, settings: Settings) -> tuple[float | None, ...]:
    stated = settings[opt.PREVALENCE] if rule.ref.metric.depends_on_prevalence else ()
    return stated or (None,)


def judged_by(rule: Rule, prevalence: float | None, analysis: RuleTarget) -> RuleResult:
    found, more = analysis.finding(rule, prevalence), None
    outcome = rule.judge(found.estimate)
    if outcome == "pass" and found.classifier.tuned:
        outcome = "met"
    if outcome == "unproven" and not (rule.on_difference or rule.relation):
        more = analysis.more_needed(rule, prevalence)
    return RuleResult(rule, found, outcome, more)


def _not_surviving_holm(family: Sequence[RuleResult], groups: Sequence[RuleTarget]) -> set[int]:
    """Holm's (1979) procedure, through intervals."""
    left = sum(judged.outcome != "no_data" for judged in family)
    doubtful = {at for at, judged in enumerate(family) if judged.outcome == "fail"}
    while doubtful and left > 1:
        shown = {at for at in doubtful if _fails_among(left, family[at], groups[at])}
        if not shown:
            return doubtful
        doubtful, left = doubtful - shown, left - len(shown)
    return set()


def _fails_among(tests: int, judged: RuleResult, group: RuleTarget) -> bool:
    level = min(1 - (1 - group.confidence.level) / tests, math.nextafter(1, 0))
    stricter = replace(group, confidence=replace(group.confidence, level=level, exact=True))
    found = stricter.finding(judged.rule, judged.finding.prevalence)
    return judged.rule.judge(found.estimate) == "fail"
