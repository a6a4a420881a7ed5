"""Judging the user's requirements, overall and in every group."""

import math
from collections.abc import Sequence
from dataclasses import replace

from fourfold.analysis.rules import parse_rules
from fourfold.analysis.study import Study
from fourfold.model.finding import Judgement
from fourfold.model.rule import Rule
from fourfold.model.settings import Settings
from fourfold.options import table as opt


def requirements(study: Study, settings: Settings) -> list[Judgement]:
    judged = []
    for rule in parse_rules(settings[opt.REQUIRE], settings):
        judged += [_judged(rule, at, study) for at in _prevalences(rule, settings)]
    for rule in parse_rules(settings[opt.REQUIRE_EACH], settings):
        for prevalence in _prevalences(rule, settings):
            judged += in_every_group(rule, prevalence, study)
    return judged


def in_every_group(rule: Rule, prevalence: float | None, study: Study) -> list[Judgement]:
    family = [_judged(rule, prevalence, group) for group in study.groups]
    lucky = set() if rule.on_value else _not_surviving_holm(family, study.groups)
    return [
        replace(judged, outcome="unproven", fails_alone=True) if at in lucky else judged
        for at, judged in enumerate(family)
    ]


def _prevalences(rule: Rule, settings: Settings) -> tuple[float | None, ...]:
    stated = settings[opt.PREVALENCE] if rule.ref.metric.depends_on_prevalence else ()
    return stated or (None,)


def _judged(rule: Rule, prevalence: float | None, study: Study) -> Judgement:
    found, more = study.finding(rule, prevalence), None
    outcome = rule.judge(found.estimate)
    if outcome == "pass" and found.classifier.tuned:
        outcome = "met"
    if outcome == "unproven" and not rule.on_difference:
        more = study.sides[0].more_needed(rule, prevalence)
    return Judgement(rule, found, outcome, more)


def _not_surviving_holm(family: Sequence[Judgement], groups: Sequence[Study]) -> set[int]:
    """Holm's (1979) procedure, through intervals."""
    left = sum(judged.outcome != "no_data" for judged in family)
    doubtful = {at for at, judged in enumerate(family) if judged.outcome == "fail"}
    while doubtful and left > 1:
        shown = {at for at in doubtful if _fails_among(left, family[at], groups[at])}
        if not shown:
            return doubtful
        doubtful, left = doubtful - shown, left - len(shown)
    return set()


def _fails_among(tests: int, judged: Judgement, group: Study) -> bool:
    level = min(1 - (1 - group.confidence.level) / tests, math.nextafter(1, 0))
    stricter = replace(group, confidence=replace(group.confidence, level=level, exact=True))
    found = stricter.finding(judged.rule, judged.finding.prevalence)
    return judged.rule.judge(found.estimate) == "fail"
