"""Judging the user's requirements, overall and in every group."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from fourfold.core.metric import CountMetric
from fourfold.core.results import Budget
from fourfold.core.rule import Rule, RuleResult
from fourfold.core.settings import Settings
from fourfold.engine.analysis import Analysis
from fourfold.engine.latest import Latest, last_period
from fourfold.engine.rules import all_rules
from fourfold.engine.withholding import unless_undermined
from fourfold.options import table as opt
from fourfold.progress import advancing

_NEARER_LEVELS = 0.99, 0.998


def requirements(analysis: Analysis, settings: Settings) -> list[RuleResult]:
    """The outcome of every rule: on all the cases, in each group, then in the latest period."""
    rules = all_rules(settings, analysis.find_metric)
    of_late = [rule for keyword, rule in rules if keyword == opt.REQUIRE_LATEST.name]
    rules = [each for each in rules if each[0] != opt.REQUIRE_LATEST.name]
    # A ratio or a gap can only be meant of each group.
    overall = [rule for keyword, rule in rules if keyword == opt.REQUIRE.name and not rule.relation]
    judged = [judged_by(r, at, analysis) for r in overall for at in _prevalences(r, settings)]
    for rule in (rule for _keyword, rule in rules if not any(rule is each for each in overall)):
        for prevalence in _prevalences(rule, settings):
            family = in_each(rule, prevalence, old_enough(rule, prevalence, analysis))
            judged += [*family, *(refuted_by_all(family, analysis) if family else ())]
    judged = [unless_undermined(each, analysis.cautions) for each in judged]
    return [*judged, *in_the_latest_period(of_late, Latest(analysis), settings)]


def old_enough(rule: Rule, prevalence: float | None, analysis: Analysis) -> Sequence[Analysis]:
    """The parts that a rule for each is judged in, but for the periods left for later."""
    parts = analysis.subjects_of(rule)
    if not analysis.sample.recency:
        return parts
    last = str(last_period(analysis, rule, prevalence).period)
    # With nothing left to judge, the rule would hold for want of a check.
    return [part for part in parts if (part.slice.period or "") <= last] or parts


def in_the_latest_period(
    rules: Sequence[Rule], latest: Latest, settings: Settings
) -> Iterator[RuleResult]:
    for rule in rules:
        for prevalence in _prevalences(rule, settings):
            parts = latest.subjects_of(rule, prevalence)
            for judged in in_each(rule, prevalence, parts):
                yield replace(unless_undermined(judged, latest.by_period.cautions), latest=True)
            if not parts:
                yield replace(latest.without_data(rule, prevalence), latest=True)


def refuted_by_all(family: Sequence[RuleResult], analysis: Analysis) -> list[RuleResult]:
    """If a mean of the groups breaks a rule, one of them does, although none shows it alone."""
    rule, prevalence = family[0].rule, family[0].row.prevalence
    is_a_mean = rule.ref.metric.pooled_by in ("truth", *["answers"] * (not rule.on_difference))
    is_a_mean &= analysis.design.adds_up and not rule.relation
    mean = analysis.mean_of(rule.ref) if is_a_mean else None
    if not mean or prevalence or any(judged.outcome == "fail" for judged in family):
        return []
    overall = judged_by(replace(rule, ref=mean), prevalence, analysis)
    refuted = overall.outcome == "fail" and _fails_among(1, overall, analysis)
    return [replace(overall, rule=rule, pooled=True)] if refuted else []


def in_each(rule: Rule, prevalence: float | None, groups: Sequence[Analysis]) -> list[RuleResult]:
    family = [judged_by(rule, prevalence, group) for group in groups]
    lucky = set() if rule.on_value or _are_exact(family) else _not_surviving_holm(family, groups)
    return [
        replace(judged, outcome="unproven", fails_alone=True) if at in lucky else judged
        for at, judged in enumerate(family)
    ]


def _are_exact(family: Sequence[RuleResult]) -> bool:
    return all(judged.row.estimate.method == "exact" for judged in family)


def _prevalences(rule: Rule, settings: Settings) -> tuple[float | None, ...]:
    stated = settings[opt.PREVALENCE] if rule.ref.metric.depends_on_prevalence else ()
    return stated or (None,)


def judged_by(rule: Rule, prevalence: float | None, analysis: Analysis) -> RuleResult:
    found, more = analysis.row(rule, prevalence), None
    outcome = rule.judge(found.estimate)
    if outcome == "pass" and found.classifier.tuned:
        outcome = "met"
    if outcome == "unproven" and not (rule.on_difference or rule.relation):
        more = analysis.more_needed(rule, prevalence)
    return RuleResult(rule, found, outcome, more)


def _not_surviving_holm(family: Sequence[RuleResult], groups: Sequence[Analysis]) -> set[int]:
    """Holm's (1979) procedure, through intervals."""
    left = sum(judged.outcome != "no_data" for judged in family)
    doubtful = {at for at, judged in enumerate(family) if judged.outcome == "fail"}
    while doubtful and left > 1:
        tested = advancing(sorted(doubtful))
        shown = {at for at in tested if _fails_among(left, family[at], groups[at])}
        if not shown:
            return doubtful
        doubtful, left = doubtful - shown, left - len(shown)
    return set()


def _fails_among(tests: int, judged: RuleResult, group: Analysis) -> bool:
    level = min(1 - (1 - group.confidence.level) / tests, math.nextafter(1, 0))
    rule, row = judged.rule, judged.row
    is_a_share = isinstance(row.metric, CountMetric) and row.metric.fraction and not row.prevalence
    is_drawn = str(row.estimate.method).startswith(group.design.weighting.draws) and not is_a_share
    stricter = (
        group.with_confidence(level=each, exact=True).row(rule, row.prevalence)
        for each in (levels_up_to(level) if is_drawn else [level])
    )
    return all(rule.judge(found.estimate) == "fail" for found in stricter)


def levels_up_to(level: float) -> list[float]:
    """A far tail takes many draws, and what is not shown at a nearer one is not shown there."""
    return [*(each for each in _NEARER_LEVELS if each < level), level]


def budgets(judgements: Sequence[RuleResult]) -> Iterator[Budget]:
    caps = (j for j in judgements if j.rule.ref.metric.is_amount and j.row.slice.dimensions)
    for rule, each in groupby((j for j in caps if not j.latest), lambda judged: judged.rule):
        if rule.at_least or rule.on_difference or len(family := list(each)) < 2:
            continue
        busiest = max((judged.row for judged in family), key=lambda found: found.value)
        over = [rule.shortfall(judged.row.value) > 0 for judged in family]
        whole = sum(o or not j.row.slice.is_partial for o, j in zip(over, family, strict=True))
        # A new one is as likely to take any rank among them.
        chance = (sum(over) + 1) / (whole + 1)
        yield Budget(rule.text, busiest.slice.key, busiest.value, len(family), sum(over), chance)
