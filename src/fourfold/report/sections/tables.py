"""The matrix and the tables of metrics."""

import math
from collections.abc import Iterable, Iterator, Sequence

from fourfold.i18n import _
from fourfold.model.confusion import Counts
from fourfold.model.confusion import Table as FourCells
from fourfold.model.figures import Performance
from fourfold.model.findings import SampleFindings
from fourfold.report.blocks import Block, Section, Table
from fourfold.report.names import cell_names, interval_title, name_of, reason
from fourfold.report.population import of_the_sample, titled
from fourfold.report.table_cells import Cell, Count, Interval, OutOf, Value
from fourfold.stats.registry import COUNT_METRICS, MAIN, SCORE_METRICS

# The number of alerts is in the matrix.
_ELSEWHERE = (*MAIN, "alerts")


def matrix(counts: Counts, name: str = "") -> Table:
    table = FourCells(**vars(counts))
    tp, fp, fn, tn = map(Count, table, cell_names(counts).values())
    return Table(
        [name, _("Truly positive"), _("Truly negative"), _("Total")],
        [
            [_("Predicted positive"), tp, fp, Count(table.predicted_positives)],
            [_("Predicted negative"), fn, tn, Count(table.predicted_negatives)],
            [_("Total"), Count(table.positives), Count(table.negatives), Count(table.total)],
        ],
        "lllr",
        "matrix",
    )


def matrix_section(found: SampleFindings) -> Section:
    counts = found.overall.first.counts
    return counted_section(
        "matrix", _("Confusion matrix"), [matrix(counts)] if counts else [], found
    )


def counted_section(
    name: str, title: str, blocks: Sequence[Block], found: SampleFindings
) -> Section:
    if not found.labelling:
        return sample_section(name, title, blocks, found)
    return Section(
        name, _("{title}, as estimated for all the cases").format(title=title), blocks, True
    )


def explained(
    names: Iterable[str], side: Performance, found: SampleFindings, with_cases: bool = False
) -> Table:
    """Metrics with their meaning."""
    rows = []
    for each in (side.metrics[name] for name in names if name in side.metrics):
        metric, estimate = each.metric, each.estimate
        row: list[Cell] = [name_of(each.ref), Value(metric, estimate), Interval(metric, estimate)]
        if with_cases:
            terms = each.ref.of_counts.fraction
            row.append(OutOf(*terms(side.table)) if terms else "")
        rows.append([*row, reason(estimate) if math.isnan(each.value) else _(metric.meaning)])
    cases = [_("Cases")] * with_cases
    header = [_("Measure"), _("Value"), interval_title(found), *cases, _("Meaning")]
    return Table(header, rows, "lrlrl" if with_cases else "lrll", "explained")


def sample_section(
    name: str, title: str, blocks: Sequence[Block], found: SampleFindings
) -> Section:
    """Beside a stated prevalence, the sample's own figures must say whose they are."""
    return Section(name, of_the_sample(title, found), blocks, found.stated_prevalence is not None)


def measures_section(found: SampleFindings) -> Section:
    side = found.overall.first
    blocks = [explained(MAIN, side, found, not found.labelling)] if "recall" in side.metrics else []
    return sample_section("measures", _("Main measures"), blocks, found)


def scores_section(found: SampleFindings) -> Section:
    table = explained(SCORE_METRICS, found.overall.first, found)
    title = of_the_sample(_("Over all thresholds"), found)
    return Section("scores", title, [table] if table.rows else [], needs_title=True)


def others_section(found: SampleFindings, roomy: bool) -> Section:
    side = found.overall.first
    names = [name for name in COUNT_METRICS if name in side.metrics and name not in _ELSEWHERE]
    rows: list[list[Cell]] = [
        [name_of(f.ref), Value(f.metric, f.estimate), Interval(f.metric, f.estimate, unit=False)]
        for f in map(side.metrics.__getitem__, names)
    ]
    compact = Table([_("Measure"), _("Value"), _("Interval")], rows, "lrl", "compact")
    table = explained(names, side, found) if roomy else compact
    return sample_section("others", _("Other measures"), [table] if names else [], found)


def prevalence_sections(found: SampleFindings) -> Iterator[Section]:
    shown = (*MAIN, "fbeta", "accuracy", "alert_rate", "cost", *SCORE_METRICS)
    for figures in found.overall.at_prevalence:
        table = explained(shown, figures.first, found)
        yield Section("prevalence", titled(figures.prevalence), [table], needs_title=True)
