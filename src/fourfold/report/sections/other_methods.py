"""The end of a Methods paragraph: whatever the report quotes and the question did not describe."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from fourfold.core.estimate import Difference, Estimate
from fourfold.core.metric import Metric, MetricRef, Parameters, declared_in
from fourfold.core.results import ResultData
from fourfold.i18n import N_, _
from fourfold.options import table as opt
from fourfold.report.blocks import (
    Chart,
    Interval,
    Section,
    Sentence,
    Table,
    Value,
    ValueAndInterval,
)
from fourfold.report.names import names_of
from fourfold.report.quoted import Quotations, note_quoted, recording
from fourfold.report.sections.methods import METHODS, method_clauses, method_of
from fourfold.version import __version__

# For the metrics that other programs compute in other ways, by id.
_OF_METRICS = {
    "roc_auc": N_("The area under the ROC curve (AUC) is the empirical one, with ties as half."),
    "average_precision": N_(
        "Average precision is the area under the steps of the precision–recall curve, without "
        "interpolation."
    ),
    "calibration_slope": N_(
        "The calibration slope and intercept come from logistic regressions on the log odds of "
        "the probabilities, the intercept with the slope held at 1."
    ),
}
# For the figures that are no estimate of a metric, by the id of a section or the kind of a chart.
_OF_PARTS = {
    "points": N_("Each operating point is at the best threshold that meets its constraint here."),
    "requirements": N_(
        "A rule was judged on its interval, unless it names the estimate alone or a count."
    ),
    "narrowing": N_("The intervals for larger numbers assume that the shares stay as observed."),
    "prevalence": N_(
        "Figures at other prevalences follow by Bayes' rule, with the same recall and specificity."
    ),
    "reliability": N_(
        "The calibration plot sets the observed share against the mean probability in bins."
    ),
    "net_benefit": N_("The decision curve shows net benefit, as Vickers and Elkin define it."),
}


def with_all_methods(write: Callable[[], Iterable[Section]], found: ResultData) -> list[Section]:
    """The sections that `write` gives, with a Methods paragraph that covers all their figures."""
    with recording() as quotations:
        sections = [each for each in write() if each.blocks]
        if not any(each.id == "methods" for each in sections):
            return sections
        for table in (b for each in sections for b in each.blocks if isinstance(b, Table)):
            for cell in (cell for row in table.rows for cell in row):
                if isinstance(cell, Value | Interval | ValueAndInterval):
                    note_quoted(cell.metric, cell.estimate)
    version = _("The analysis used fourfold {version}.").format(version=__version__)
    said = [*_intervals(quotations, found), *_definitions(quotations, sections), version]
    return [_continued(each, said) if each.id == "methods" else each for each in sections]


def _continued(section: Section, said: list[str]) -> Section:
    paragraph, *rest = section.blocks
    assert isinstance(paragraph, Sentence)
    return replace(section, blocks=[Sentence(" ".join([paragraph.text, *said])), *rest])


def _key(metric: Metric, estimate: Estimate) -> tuple[bool, str, str]:
    return isinstance(estimate, Difference), method_of(estimate), metric.id


def _is_a_ratio(metric: Metric) -> bool:
    """Whether it is that to the reference group, which has a sentence of its own."""
    return metric.bounds == (0, math.inf) and declared_in(metric.home).get(metric.id) is not metric


def _intervals(quotations: Quotations, found: ResultData) -> Iterator[str]:
    parameters = Parameters(beta=found.settings[opt.BETA] or 1.0)
    described = {_key(*each) for each in quotations.described}
    others = {
        key: MetricRef(metric, parameters)
        for metric, estimate in quotations.quoted
        if (key := _key(metric, estimate)) not in described
        and not math.isnan(estimate.low)
        and estimate.method not in (None, "exact")
        and not (_is_a_ratio(metric) and opt.REFERENCE in found.settings)
    }
    for are_differences, sentence in (
        (False, _("The other intervals use {methods}.")),
        (True, _("The intervals of the other differences use {methods}.")),
    ):
        refs: dict[str, list[MetricRef]] = {}
        for (is_a_difference, method, _id), ref in others.items():
            if is_a_difference == are_differences:
                refs.setdefault(_(METHODS[method]) if method in METHODS else method, []).append(ref)
        yield from [sentence.format(methods=method_clauses(refs))] if refs else []
    named = {name for *_how, name in (*described, *others)}
    if rest := {m.id: MetricRef(m, parameters) for m, _e in quotations.quoted if m.id not in named}:
        yield _("The report also gives {metrics}.").format(metrics=names_of(rest.values()))


def _definitions(quotations: Quotations, sections: list[Section]) -> Iterator[str]:
    metrics = {metric.id for metric, _estimate in quotations.quoted}
    parts = {each.id for each in sections}
    parts |= {b.kind for each in sections for b in each.blocks if isinstance(b, Chart)}
    yield from (_(text) for name, text in _OF_METRICS.items() if name in metrics)
    yield from (_(text) for name, text in _OF_PARTS.items() if name in parts)
