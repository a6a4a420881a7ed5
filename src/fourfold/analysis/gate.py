"""Judging the user's requirements, overall and in every group."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Protocol, Self

from fourfold.analysis.document import estimate_dict
from fourfold.analysis.rules import Rule
from fourfold.analysis.settings import Settings
from fourfold.model.estimate import Estimate
from fourfold.stats.registry import METRICS

Key = dict[str, str | None]


class Judgeable(Protocol):
    def for_rule(self, rule: Rule, prevalence: float | None) -> Estimate: ...

    def more_cases(self, rule: Rule, prevalence: float | None) -> dict[str, int] | None: ...

    def with_settings(self, settings: Settings) -> Self: ...


def judgement(rule: Rule, estimate: Estimate, prevalence: float | None) -> dict[str, Any]:
    return {
        "rule": rule.text,
        "prevalence": prevalence,
        "outcome": rule.judge(estimate),
        "metric": rule.metric,
        "bound": rule.bound,
        "estimate": estimate_dict(estimate),
    }


def requirements(
    settings: Settings, whole: Judgeable, groups: Sequence[tuple[Key, Judgeable]]
) -> list[dict[str, Any]]:
    judged = []
    for rule in settings.rules:
        for prevalence in _prevalences(rule, settings):
            judged.append(_requirement(rule, prevalence, None, whole))
    for rule in settings.group_rules:
        for prevalence in _prevalences(rule, settings):
            judged += in_every_group(rule, prevalence, groups, settings)
    return judged


def in_every_group(
    rule: Rule,
    prevalence: float | None,
    groups: Sequence[tuple[Key, Judgeable]],
    settings: Settings,
) -> list[dict[str, Any]]:
    family = [_requirement(rule, prevalence, key, part) for key, part in groups]
    if not rule.on_value:
        _holm(family, [part for _key, part in groups], rule, prevalence, settings)
    return family


def _prevalences(rule: Rule, settings: Settings) -> tuple[float | None, ...]:
    stated = settings.prevalences if METRICS[rule.metric].depends_on_prevalence else ()
    return stated or (None,)


def _requirement(
    rule: Rule, prevalence: float | None, key: Key | None, measures: Judgeable
) -> dict[str, Any]:
    judged = judgement(rule, measures.for_rule(rule, prevalence), prevalence) | {"group": key}
    if judged["outcome"] == "unproven" and (more := measures.more_cases(rule, prevalence)):
        judged["more_needed"] = more
    return judged


def _holm(
    family: list[dict[str, Any]],
    groups: Sequence[Judgeable],
    rule: Rule,
    prevalence: float | None,
    settings: Settings,
) -> None:
    """Holm's (1979) procedure through intervals. A failure that does not survive it is unproven."""
    left = sum(judged["outcome"] != "no_data" for judged in family)
    doubtful = {at for at, judged in enumerate(family) if judged["outcome"] == "fail"}
    while doubtful and left > 1:
        level = min(1 - (1 - settings.confidence.level) / left, math.nextafter(1, 0))
        confidence = replace(settings.confidence, level=level, exact=True)
        stricter = replace(settings, confidence=confidence)
        shown = {
            at
            for at in doubtful
            if rule.judge(groups[at].with_settings(stricter).for_rule(rule, prevalence)) == "fail"
        }
        if not shown:
            for at in doubtful:
                family[at] |= {"outcome": "unproven", "unadjusted": "fail"}
            return
        doubtful, left = doubtful - shown, left - len(shown)
