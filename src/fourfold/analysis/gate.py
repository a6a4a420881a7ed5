"""Judging the user's requirements, overall and in every group."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar, Protocol, cast

from fourfold.analysis.rules import Finder, parse_rules
from fourfold.analysis.study import Study
from fourfold.analysis.withholding import unless_undermined
from fourfold.model.estimate import Confidence
from fourfold.model.finding import Caution, Finding, Judgement, MoreNeeded
from fourfold.model.rule import Rule
from fourfold.model.settings import Settings
from fourfold.options import table as opt
from fourfold.stats.registry import find_metric


class Gated(Protocol):
    """What rules are judged on: a dataclass, which `replace` gives another confidence."""

    __dataclass_fields__: ClassVar[dict[str, Any]]
    confidence: Confidence
    doubts: tuple[Caution, ...]

    @property
    def groups(self) -> Sequence["Gated"]: ...

    @property
    def adds_up(self) -> bool:
        """Whether it is its groups' cases put together."""

    def finding(self, rule: Rule, prevalence: float | None, /) -> Finding: ...

    def more_needed(self, rule: Rule, prevalence: float | None, /) -> MoreNeeded | None: ...


def requirements(study: Gated, settings: Settings, find: Finder = find_metric) -> list[Judgement]:
    judged = []
    overall = parse_rules(settings[opt.REQUIRE], settings, find=find)
    for rule in (rule for rule in overall if not rule.relation):
        judged += [judged_by(rule, at, study) for at in _prevalences(rule, settings)]
    # A ratio or a gap can only be meant of each group.
    of_each = [rule for rule in overall if rule.relation]
    for rule in (*of_each, *parse_rules(settings[opt.REQUIRE_EACH], settings, find=find)):
        for prevalence in _prevalences(rule, settings):
            family = in_every_group(rule, prevalence, study)
            judged += [*family, *refuted_by_all(family, study)]
    return [unless_undermined(each, study.doubts) for each in judged]


def refuted_by_all(family: Sequence[Judgement], study: Gated) -> list[Judgement]:
    """If a mean of the groups breaks a rule, one of them does, although none shows it alone."""
    rule, prevalence = family[0].rule, family[0].finding.prevalence
    is_a_mean = rule.ref.metric.pooled_by in ("truth", *["answers"] * (not rule.on_difference))
    is_a_mean &= study.adds_up and not rule.relation
    if not is_a_mean or prevalence or any(judged.outcome == "fail" for judged in family):
        return []
    overall = judged_by(rule, prevalence, study)
    refuted = overall.outcome == "fail" and _fails_among(1, overall, study)
    return [replace(overall, pooled=True)] if refuted else []


def in_every_group(rule: Rule, prevalence: float | None, study: Gated) -> list[Judgement]:
    groups = cast(Study, study).set_against if rule.relation else study.groups
    return in_each(rule, prevalence, groups)


def in_each(rule: Rule, prevalence: float | None, groups: Sequence[Gated]) -> list[Judgement]:
    family = [judged_by(rule, prevalence, group) for group in groups]
    lucky = set() if rule.on_value or _are_exact(family) else _not_surviving_holm(family, groups)
    return [
        replace(judged, outcome="unproven", fails_alone=True) if at in lucky else judged
        for at, judged in enumerate(family)
    ]


def _are_exact(family: Sequence[Judgement]) -> bool:
    return all(judged.finding.estimate.method == "exact" for judged in family)


def _prevalences(rule: Rule, settings: Settings) -> tuple[float | None, ...]:
    stated = settings[opt.PREVALENCE] if rule.ref.metric.depends_on_prevalence else ()
    return stated or (None,)


def judged_by(rule: Rule, prevalence: float | None, study: Gated) -> Judgement:
    found, more = study.finding(rule, prevalence), None
    outcome = rule.judge(found.estimate)
    if outcome == "pass" and found.classifier.tuned:
        outcome = "met"
    if outcome == "unproven" and not (rule.on_difference or rule.relation):
        more = study.more_needed(rule, prevalence)
    return Judgement(rule, found, outcome, more)


def _not_surviving_holm(family: Sequence[Judgement], groups: Sequence[Gated]) -> set[int]:
    """Holm's (1979) procedure, through intervals."""
    left = sum(judged.outcome != "no_data" for judged in family)
    doubtful = {at for at, judged in enumerate(family) if judged.outcome == "fail"}
    while doubtful and left > 1:
        shown = {at for at in doubtful if _fails_among(left, family[at], groups[at])}
        if not shown:
            return doubtful
        doubtful, left = doubtful - shown, left - len(shown)
    return set()


def _fails_among(tests: int, judged: Judgement, group: Gated) -> bool:
    level = min(1 - (1 - group.confidence.level) / tests, math.nextafter(1, 0))
    stricter = replace(group, confidence=replace(group.confidence, level=level, exact=True))
    found = stricter.finding(judged.rule, judged.finding.prevalence)
    return judged.rule.judge(found.estimate) == "fail"
