"""Findings as the JSON document, whose types are in `shapes`."""

import math
from collections.abc import Mapping
from dataclasses import MISSING, fields, is_dataclass, replace
from typing import Any, cast

from fourfold.core.caution import Caution
from fourfold.core.classifier import NoAlertThreshold
from fourfold.core.estimate import CautionCode, Estimate
from fourfold.core.figures import Figures, Performance
from fourfold.core.finding import RuleResult, Verdict
from fourfold.core.findings import Choice, Indeterminates, ResultData, SampleData
from fourfold.core.kinds.in_use import Timeline
from fourfold.core.sample import Slice
from fourfold.options.settings import recorded
from fourfold.options.slots import slot_named
from fourfold.report import shapes
from fourfold.report.names import naming
from fourfold.report.outline import outline_of
from fourfold.report.sections.cautions import message_of, remedy_command
from fourfold.version import __version__


def document(found: ResultData) -> dict[str, Any]:
    head: shapes.Head = {
        "schema": 1,
        "kind": found.kind,
        "version": __version__,
        "level": found.level,
        "settings": recorded(found.settings, "settings"),
    }
    body = outline_of(found).body(found)
    tail: shapes.Tail = {"cautions": [_caution(each, found) for each in found.cautions]}
    if found.requirements:
        tail = {"requirements": [*map(required, found.requirements)], **tail}
    return {key: _plain(value) for key, value in {**head, **body, **tail}.items()}


def _plain(value: Any) -> Any:
    """Strict JSON has no NaN or infinity."""
    if isinstance(value, Estimate):
        return _estimate(value)
    if isinstance(value, float):
        if math.isnan(value) or isinstance(value, NoAlertThreshold):
            return None
        return str(float(value)) if math.isinf(value) else float(value) + 0.0
    if isinstance(value, CautionCode):
        return str(value)
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, Mapping):
        return {key: _plain(each) for key, each in value.items()}
    if is_dataclass(value):
        return {
            field.name: _plain(each)
            for field in fields(value)
            if (each := getattr(value, field.name))
            != (field.default if field.default_factory is MISSING else field.default_factory())
        }
    return [_plain(each) for each in value]


def _estimate(estimate: Estimate) -> dict[str, Any]:
    """A report may hold very many, and most have only ordinary numbers."""
    shown = vars(estimate).copy()
    if estimate.reason is None:
        del shown["reason"]
    for key, each in shown.items():
        if not (type(each) is str or (type(each) is float and 0 < abs(each) < math.inf)):
            shown[key] = _plain(each)
    return shown


def _caution(caution: Caution, found: ResultData) -> shapes.Caution:
    with naming(None):
        shown: shapes.Caution = {"code": caution.code, "message": message_of(caution)}
    if caution.undermines:
        shown["undermines"] = True
    if caution.code == "labels_depend_on_prediction" and (command := remedy_command(found)):
        shown["command"] = command
    return shown


def sample_body(found: SampleData) -> shapes.Body:
    body: shapes.Body = {}
    if key := found.overall.slice.key:
        body["part"] = {"key": key}
    if found.alone:
        body.setdefault("part", {})["classifier"] = (
            found.alone.name if slot_named(found.alone.slot).is_numbered else found.alone.slot
        )
    if found.ledger:
        body["input"] = found.ledger
    body["sample"] = found.overall.size
    # At the top, `gaps` is a list of weak groups.
    overall = replace(found.overall, ratios={}, gaps={})
    body.update(cast(shapes.Body, figures_of(overall, with_thresholds=True)))
    if found.primary:
        body["primary"] = found.primary
    if found.of_all:
        body["of_all"] = figures_of(found.of_all)
    if found.resolution:
        body["resolution"] = found.resolution
    if found.labelling:
        body["labelling"] = found.labelling
    if found.mistakes:
        body["mistakes"] = found.mistakes
    if found.indeterminate:
        body["indeterminate"] = _indeterminate(found.indeterminate, found.overall.compared)
    if found.groups:
        body["groups"] = [
            {"key": g.slice.key, "sample": g.size, **figures_of(g)} for g in found.groups
        ]
        body["weakest"] = {lowest.ref.id: lowest.slice.key for lowest in found.weakest}
        body["gaps"] = [{"metric": gap.ref.id, "key": gap.slice.key} for gap in found.gaps]
    if found.timeline:
        body["time"] = _time(found.timeline, found.groups[0].slice)
    if found.budgets:
        body["budgets"] = found.budgets
    if found.on_new_data:
        body["on_new_data"] = {name: f.estimate for name, f in found.on_new_data.metrics.items()}
    if found.choice:
        body["objective"] = _objective(found.choice)
        body["threshold_range"] = {"low": found.choice.similar[0], "high": found.choice.similar[1]}
    return body


def figures_of(figures: Figures, with_thresholds: bool = False) -> shapes.Group:
    shown: shapes.Group = {}
    if figures.prevalence is not None:
        shown["prevalence"] = figures.prevalence
    sides = [_side(each, with_thresholds) for each in figures.performances]
    if figures.compared:
        shown["candidate"], shown["baseline"] = sides
        if figures.changes:
            shown["changes"] = figures.changes
        differences = figures.differences.items()
        shown["differences"] = {name: found.estimate for name, found in differences}
        shown["conclusions"] = {name: f.conclusion for name, f in differences if f.conclusion}
    else:
        shown.update(cast(shapes.Group, sides[0]))
    if figures.gaps:
        shown["ratios"] = {name: found.estimate for name, found in figures.ratios.items()}
        shown["gaps"] = {name: found.estimate for name, found in figures.gaps.items()}
    if figures.slice.is_partial and figures.prevalence is None and not with_thresholds:
        shown["partial"] = True
    if figures.at_prevalence:
        shown["at_prevalence"] = [figures_of(each) for each in figures.at_prevalence]
    return shown


def _side(performance: Performance, with_threshold: bool) -> shapes.Side:
    side: shapes.Side = {}
    if with_threshold and performance.classifier.threshold is not None:
        side["threshold"] = performance.classifier.threshold
    if with_threshold and performance.classifier.lower_is_positive:
        side["lower_is_positive"] = True
    if performance.counts:
        side["counts"] = performance.counts
    side["metrics"] = {name: found.estimate for name, found in performance.metrics.items()}
    if performance.cost_if:
        side["cost_if"] = performance.cost_if
    if performance.total_cost is not None:
        side["total_cost"] = performance.total_cost
    if performance.expected_positives is not None:
        side["expected_positives"] = performance.expected_positives
    if performance.verdicts:
        side["verdicts"] = {name: _verdict(each) for name, each in performance.verdicts.items()}
    return side


def _verdict(verdict: Verdict) -> shapes.Verdict:
    shown: shapes.Verdict = {
        "outcome": verdict.outcome,
        "rules": [*map(_judged, verdict.judgements)],
        "risk": verdict.risk,
        "default_target": verdict.has_default_target,
    }
    if verdict.holds_for:
        shown["holds_for"] = verdict.holds_for
    if verdict.undermined_by:
        shown["undermined_by"] = verdict.undermined_by
    return shown


def _judged(judgement: RuleResult) -> shapes.Judged:
    return {
        "rule": judgement.rule.text,
        "prevalence": judgement.finding.prevalence,
        "outcome": judgement.outcome,
        "metric": judgement.rule.ref.id,
        "bound": judgement.rule.bound,
        "estimate": judgement.finding.estimate,
    }


def required(judgement: RuleResult) -> shapes.Required:
    required = cast(shapes.Required, _judged(judgement))
    required["group"] = judgement.finding.slice.key or None
    if judgement.rule.relation:
        required["relation"] = judgement.rule.relation
    if judgement.more_needed:
        required["more_needed"] = judgement.more_needed
    if judgement.fails_alone:
        required["unadjusted"] = "fail"
    if judgement.out_of_bag:
        required["out_of_bag"] = judgement.out_of_bag
    if judgement.pooled:
        required["pooled"] = True
    if judgement.undermined_by:
        required["undermined_by"] = judgement.undermined_by
    return required


def _indeterminate(found: Indeterminates, compared: bool) -> shapes.Indeterminate:
    shown: shapes.Indeterminate = {
        "policy": found.policy,
        "tables": found.tables,
        "policies": {name: figures_of(figures) for name, figures in found.policies.items()},
    }
    if compared:
        shown["depends_on_policy"] = [ref.id for ref in found.unsettled]
    return shown


def _time(timeline: Timeline, a_group: Slice) -> shapes.Time:
    calendar = a_group.dimensions[0].calendar
    assert calendar
    trends: list[shapes.Trend] = [
        {
            "metric": each.ref.id,
            "classifier": each.classifier.slot,
            "group": each.slice.key or None,
            "first": each.first.value,
            "last": each.last.value,
            "first_periods": each.first,
            "last_periods": each.last,
            "p": each.p,
            "shown": each.shown,
        }
        for each in timeline.trends
    ]
    for shown, trend in zip(trends, timeline.trends, strict=True):
        if trend.turn:
            shown["turn"] = trend.turn
    latest: list[shapes.Shift] = [
        {
            "metric": each.ref.id,
            "classifier": each.classifier.slot,
            "group": each.slice.key or None,
            "earlier": each.earlier,
            "latest": each.latest,
        }
        for each in timeline.shifts
    ]
    return {
        "period": calendar.period,
        "empty": [*map(calendar.name, calendar.empty)],
        "trends": trends,
        "latest": latest,
        "late": timeline.late,
    }


def _objective(choice: Choice) -> shapes.Objective:
    return {
        "name": choice.apparent.ref.id,
        "apparent": choice.apparent.value,
        "expected": choice.expected.estimate,
        "alternatives": choice.alternatives,
    }
