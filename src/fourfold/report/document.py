"""A result as the JSON document, whose types are in `shapes`."""

import math
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import MISSING, dataclass, fields, is_dataclass, replace
from functools import cache
from itertools import starmap, zip_longest
from typing import Any, cast

from fourfold.core.caution import Caution
from fourfold.core.classifier import NoAlertThreshold
from fourfold.core.confusion import Counts
from fourfold.core.estimate import CautionCode, Difference, Estimate
from fourfold.core.results import Indeterminates, ResultData, SampleData, Timeline
from fourfold.core.row import ByMetric, LazyRows, Record, conclusions_of
from fourfold.core.rule import RuleResult, Verdict, worst
from fourfold.core.sample import Slice
from fourfold.core.table import Band, Figures, Performance
from fourfold.options.settings import recorded
from fourfold.options.table import EXPLAIN
from fourfold.report import shapes
from fourfold.report.names import naming
from fourfold.report.outline import outline_of
from fourfold.report.sections.cautions import remedy_command
from fourfold.report.sections.working import WorkedTable, worked_tables
from fourfold.report.wordings.catalogue import message_of
from fourfold.version import __version__

_FIELDS = "value", "low", "high", "method", "p"


@dataclass
class Records:
    """Estimates by metric: finite records, or else as the document has them."""

    by_metric: dict[str, Record | dict[str, Any]]


def document(found: ResultData, keeps_records: bool = False) -> dict[str, Any]:
    """With `keeps_records`, a writer finds `Records` in place of each set of estimates."""
    if stored := outline_of(found).stored:
        return deepcopy(stored(found))
    found.table.fill()
    head: shapes.Head = {
        "schema": 1,
        "kind": found.kind,
        "version": __version__,
        "level": found.level,
        "settings": recorded(found.settings, "settings"),
    }
    body: dict[str, Any] = {**_body(found)} if isinstance(found, SampleData) else {}
    if own := outline_of(found).keys:
        body |= own(found)
    tail: shapes.Tail = {"cautions": [_caution(each, found) for each in found.cautions]}
    if found.requirements:
        tail = {"requirements": [*map(_required, found.requirements)], **tail}
    return cast(dict[str, Any], _plain({**head, **body, **tail}, keeps_records))


def _estimates(rows: ByMetric) -> Any:
    known = rows.records() if isinstance(rows, LazyRows) and rows.records else [None] * len(rows)
    found = zip(rows, known, strict=True)
    return Records({name: each or _record(rows[name].estimate) for name, each in found})


def _record(estimate: Estimate) -> Record | dict[str, Any]:
    if type(estimate) in (Estimate, Difference) and estimate.method and not estimate.reason:
        value, low, high, method, _reason, *p = vars(estimate).values()
        # Adding 0 turns a negative zero into a plain one.
        numbers = [float(each) + 0.0 for each in (value, low, high, *p)]
        if math.isfinite(sum(numbers)):
            return *numbers[:3], method, *numbers[3:]
    return _estimate(estimate)


def _expanded(records: Records) -> dict[str, Any]:
    return {
        name: each
        if isinstance(each, dict)
        else {"value": each[0], "low": each[1], "high": each[2], "method": each[3]}
        if len(each) < len(_FIELDS)
        else dict(zip(_FIELDS, each, strict=True))
        for name, each in records.by_metric.items()
    }


def _plain(value: Any, keeps_records: bool = False) -> Any:
    """Strict JSON has no NaN or infinity."""
    if type(value) is dict:
        return {
            key: each if type(each) in (str, int) else _plain(each, keeps_records)
            for key, each in value.items()
        }
    if type(value) is Records:
        return value if keeps_records else _expanded(value)
    if type(value) in (str, int):
        return value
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
            name: _plain(each)
            for name, default in _defaults(type(value))  # type: ignore[arg-type]
            if (each := getattr(value, name)) != default
        }
    return [_plain(each, keeps_records) for each in value]


@cache
def _defaults(kind: Any) -> list[tuple[str, Any]]:
    return [
        (field.name, field.default if field.default_factory is MISSING else field.default_factory())
        for field in fields(kind)
    ]


def _estimate(estimate: Estimate) -> dict[str, Any]:
    shown = vars(estimate).items()
    return {key: _plain(each) for key, each in shown if key != "reason" or each is not None}


def _caution(caution: Caution, found: ResultData) -> shapes.Caution:
    with naming(None):
        shown: shapes.Caution = {"code": caution.code, "message": message_of(caution)}
    if caution.undermines:
        shown["undermines"] = True
    if caution.code == "labels_depend_on_prediction" and (command := remedy_command(found)):
        shown["command"] = command
    return shown


def _body(found: SampleData) -> shapes.Body:
    body, overall = shapes.Body(), found.overall
    if key := overall.slice.key:
        body["part"] = {"key": key}
    if found.alone:
        body.setdefault("part", {})["classifier"] = found.alone.key
    if found.ledger:
        body["input"] = found.ledger
    if found.has_intervals and not overall.amounts:
        body["sample"] = overall.size
    own = _figures(overall, with_thresholds=True)
    for name in ("ratios", "gaps"):  # at the top, `gaps` is a list of weak groups
        cast(dict[str, Any], own).pop(name, None)
    body.update(cast(shapes.Body, own))
    parts = {
        "primary": found.primary,
        "of_all": found.of_all and _figures(found.of_all),
        "resolution": found.resolution,
        "labelling": found.labelling,
        "mistakes": found.mistakes,
        "indeterminate": found.indeterminate
        and _indeterminate(found.indeterminate, overall.compared),
        "groups": [*starmap(_group, zip_longest(found.groups, found.table.groups_of_all))],
        "time": found.timeline and _time(found.timeline, found.groups[0].slice),
        "budgets": found.budgets,
        "on_new_data": found.on_new_data and _estimates(found.on_new_data.metrics),
    }
    body.update(cast(shapes.Body, {name: part for name, part in parts.items() if part}))
    if found.settings[EXPLAIN]:
        with naming(None):
            body["working"] = [*map(_worked, worked_tables(found))]
    if found.groups and found.watches_groups:
        body["weakest"] = {lowest.ref.id: lowest.slice.key for lowest in found.weakest}
        body["gaps"] = [{"metric": gap.ref.id, "key": gap.slice.key} for gap in found.gaps]
    return body


def _worked(table: WorkedTable) -> shapes.WorkedTable:
    shown: shapes.WorkedTable = {
        "title": table.title,
        "classifier": table.side.classifier.key,
        "cells": Counts(**table.cells._asdict()),
        "metrics": {
            name: {
                "formula": each.formula,
                "numbers": each.numbers,
                "value": each.row.value,
                "sentence": each.sentence,
            }
            for name, each in table.workings.items()
        },
    }
    if table.label is not None:
        shown["label"] = table.label
    if table.prevalence:
        shown["prevalence"] = table.prevalence
    if table.is_of_all:
        shown["of_all"] = True
    if table.origin:
        shown["origin"] = table.origin
    return shown


def _group(figures: Figures, of_all: Figures | None = None) -> shapes.Group:
    shown: shapes.Group = {"key": figures.slice.key}
    if not figures.amounts:
        shown["sample"] = figures.size
    if figures.slice.is_partial:
        shown["partial"] = True
    shown |= _figures(figures)
    if of_all:
        shown["of_all"] = _figures(of_all)
    return shown


def _figures(figures: Figures, with_thresholds: bool = False) -> shapes.Group:
    """One part of the table, whatever the question."""
    shown = cast(shapes.Group, dict(figures.amounts))
    if figures.prevalence is not None:
        shown["prevalence"] = figures.prevalence
    if figures.ranked:
        return shown | {"classifiers": [_contender(figures, s) for s in figures.performances]}
    sides = [_side(each, with_thresholds, figures.has_truth) for each in figures.performances]
    if figures.compared:
        shown["candidate"], shown["baseline"] = sides
        if figures.changes:
            shown["changes"] = figures.changes
        if figures.combinations:
            shown["combinations"] = {
                each.classifier.slot: _side(each, False, True) for each in figures.combinations
            }
        shown["differences"] = _estimates(figures.differences)
        shown["conclusions"] = conclusions_of(figures.differences)
    # Beside a baseline, classes keep the keys that they have without one.
    if not figures.compared or figures.amounts or figures.slice != figures.slice.group:
        shown.update(cast(shapes.Group, sides[0]))
    if bands := figures.populations[0].first.bands:
        shown["cutoffs"] = [*map(_cutoff, figures.first.cutoffs)]
        shown["bands"] = [*map(_band, bands)]
    if figures.by_class:
        shown["classes"] = [
            cast(shapes.OneClass, {"label": c.slice.level, "sample": c.size, **_figures(c)})
            for c in figures.classes
        ]
    if figures.between:
        shown["between_studies"] = figures.between
    if figures.studies:
        shown["studies"] = [*map(_group, figures.studies)]
    if figures.readers:
        shown["readers"] = [*map(_group, figures.readers)]
    if figures.at_prevalence:
        shown["at_prevalence"] = [*map(_figures, figures.at_prevalence)]
    return shown


def _cutoff(side: Performance) -> shapes.Cutoff:
    counts = {"counts": side.counts} if side.counts else {}
    shown = {"threshold": side.classifier.cut, **counts, "metrics": _estimates(side.metrics)}
    return cast(shapes.Cutoff, shown)


def _band(band: Band) -> shapes.Band:
    shown: shapes.Band = {
        "low": band.low,
        "high": band.high,
        "positives": band.positives,
        "negatives": band.negatives,
        "share": band.share.estimate,
        "likelihood_ratio": band.likelihood_ratio.estimate,
        "post_test": band.post_test.estimate,
    }
    if band.post_test.prevalence is not None:
        shown["prevalence"] = band.post_test.prevalence
    return {"name": band.name, **shown} if band.name else shown


def _contender(figures: Figures, side: Performance) -> shapes.Contender:
    standing, own = side.standing, figures.only(side.classifier)
    assert standing
    own = replace(own, performances=(replace(side, standing=None),))
    shown: shapes.Contender = {
        "name": side.classifier.name,
        "could_be_best": standing.could_be_best,
        "behind_best": standing.behind_best.estimate,
        "level": standing.level,
        **_figures(own, with_thresholds=True),  # type: ignore[typeddict-item]
    }
    if standing.requirements:
        shown["outcome"] = worst(judged.outcome for judged in standing.requirements)
        shown["requirements"] = [*map(_required, standing.requirements)]
    return shown


def _side(performance: Performance, with_threshold: bool, has_truth: bool) -> shapes.Side:
    side: shapes.Side = {}
    if with_threshold and performance.classifier.threshold is not None:
        side["threshold"] = performance.classifier.threshold
    if with_threshold and performance.classifier.lower_is_positive:
        side["lower_is_positive"] = True
    if performance.counts:
        side["counts"] = performance.counts
    if has_truth:
        side["metrics"] = _estimates(performance.metrics)
    else:
        side.update(cast(shapes.Side, {n: row.estimate for n, row in performance.metrics.items()}))
    if performance.gaps:
        side["ratios"], side["gaps"] = map(_estimates, (performance.ratios, performance.gaps))
    if performance.mcnemar:
        side["mcnemar"] = performance.mcnemar.estimate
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
        "prevalence": judgement.row.prevalence,
        "outcome": judgement.outcome,
        "metric": judgement.rule.ref.id,
        "bound": judgement.rule.bound,
        "estimate": judgement.row.estimate,
    }


def _required(judgement: RuleResult) -> shapes.Required:
    shown = cast(shapes.Required, _judged(judgement))
    shown["group"] = judgement.row.slice.key or None
    if judgement.rule.relation:
        shown["relation"] = judgement.rule.relation
    if judgement.more_needed:
        shown["more_needed"] = judgement.more_needed
    if judgement.fails_alone:
        shown["unadjusted"] = "fail"
    if judgement.out_of_bag:
        shown["out_of_bag"] = judgement.out_of_bag
    if judgement.latest:
        shown["latest"] = True
    if judgement.pooled:
        shown["pooled"] = True
    if judgement.undermined_by:
        shown["undermined_by"] = judgement.undermined_by
    return shown


def _indeterminate(found: Indeterminates, compared: bool) -> shapes.Indeterminate:
    shown: shapes.Indeterminate = {
        "policy": found.policy,
        "tables": found.tables,
        "policies": {name: _figures(figures) for name, figures in found.policies.items()},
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
            "classifier": each.classifier.key,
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
            "classifier": each.classifier.key,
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
