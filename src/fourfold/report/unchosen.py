"""A risk model's report shows nothing at a threshold that nobody chose. Its JSON keeps that."""

from dataclasses import replace
from typing import TypeVar

from fourfold.core.caution import Caution
from fourfold.core.metric import CountMetric, MetricRef
from fourfold.core.results import ResultData, SampleData
from fourfold.core.row import ByMetric, LazyRows
from fourfold.core.table import Figures, Performance
from fourfold.options import table as opt
from fourfold.options.classifiers import slot_named
from fourfold.options.settings import has_costs
from fourfold.stats.registry import COUNT_METRICS, METRICS, find_metric

F = TypeVar("F", bound=ResultData)

_ABOUT_COUNTS = (
    "accuracy_no_better_than_majority",
    "classes_reversed",
    "default_threshold",
    "precision_depends_on_prevalence",
)


def without_the_default(found: F) -> F:
    """As if it had no threshold, unless something that was asked for needs the counts at 0.5."""
    if not isinstance(found, SampleData) or not found.curves or found.overall.ranked:
        return found
    sides = [side.classifier for side in found.overall.performances]
    if not all(each.is_risk_model and each.assumed_threshold for each in sides):
        return found
    asked = (*found.named, *(judged.rule.ref for judged in found.requirements))
    if any(isinstance(ref.metric, CountMetric) for ref in asked) or has_costs(found.settings):
        return found
    if found.settings.given & {opt.STUDY.name, opt.EXPLAIN.name, opt.BETA.name} or found.mistakes:
        return found
    table, timeline = found.table, found.timeline
    none = Caution("no_threshold", {"slot": slot_named(sides[0].slot), "are_risks": True})
    shown = found.with_table(
        overall=_figures(found.overall),
        groups=tuple(map(_figures, table.groups)),
        of_all=table.of_all and _figures(table.of_all),
        groups_of_all=tuple(map(_figures, table.groups_of_all)),
    )
    return replace(
        shown,
        cautions=(*(each for each in found.cautions if each.code not in _ABOUT_COUNTS), none),
        timeline=timeline and replace(timeline, periods=tuple(map(_figures, timeline.periods))),
        design_effects={},
    )


def _figures(figures: Figures) -> Figures:
    sides = (
        Performance(
            replace(side.classifier, threshold=None, assumed_threshold=False),
            _of_scores(side.metrics),
            expected_positives=side.expected_positives,
            ratios=_of_scores(side.ratios),
            gaps=_of_scores(side.gaps),
        )
        for side in figures.performances
    )
    return replace(
        figures,
        performances=tuple(sides),
        differences=_of_scores(figures.differences),
        changes=None,
        at_prevalence=tuple(map(_figures, figures.at_prevalence)),
    )


def _of_scores(rows: ByMetric) -> ByMetric:
    names = (name for name in rows if name not in COUNT_METRICS)
    refs = {name: MetricRef(METRICS.get(name) or find_metric(name)) for name in names}
    return LazyRows(refs, None, lambda ref, _prevalence: rows[ref.id])
