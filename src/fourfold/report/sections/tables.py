"""The matrix and the tables of metrics."""

import math
from collections.abc import Iterable, Iterator, Sequence

from fourfold.core.confusion import Counts
from fourfold.core.confusion import Table as FourCells
from fourfold.core.results import SampleData
from fourfold.core.row import EstimateRow
from fourfold.core.table import Performance
from fourfold.i18n import _
from fourfold.options.classifiers import SLOTS
from fourfold.report.blocks import Block, Cell, Count, Interval, OutOf, Section, Table, Value
from fourfold.report.names import (
    answer_titles,
    cell_names,
    class_titles,
    fitting,
    interval_title,
    leading,
    name_of,
    reason,
)
from fourfold.report.population import labelled, of_the_sample, titled
from fourfold.report.sections.risks import offered
from fourfold.stats.registry import COUNT_METRICS, MAIN, SCORE_METRICS

_AT_A_PREVALENCE = (*MAIN, "fbeta", "accuracy", "alert_rate", "cost", *SCORE_METRICS)


def matrix(counts: Counts, name: str = "", slot: str = SLOTS[0].name) -> Table:
    table = FourCells(**vars(counts))
    tp, fp, fn, tn = map(Count, table, cell_names(counts).values())
    columns, rows = class_titles(), answer_titles(slot)
    return Table(
        [name, *columns, _("Total")],
        [
            [rows[0], tp, fp, Count(table.predicted_positives)],
            [rows[1], fn, tn, Count(table.predicted_negatives)],
            [_("Total"), Count(table.positives), Count(table.negatives), Count(table.total)],
        ],
        "lllr",
        "matrix",
    )


def matrix_section(found: SampleData) -> Section:
    side = found.overall.first
    blocks = [matrix(side.counts, slot=side.classifier.slot)] if side.counts else []
    return counted_section("matrix", _("Confusion matrix"), blocks, found)


def counted_section(name: str, title: str, blocks: Sequence[Block], found: SampleData) -> Section:
    if any(side.counts and not side.has_a_table for side in found.overall.performances):
        return Section(name, _("{title}, at face value").format(title=title), blocks, True)
    if not found.labelling:
        return sample_section(name, title, blocks, found)
    return Section(
        name, _("{title}, as estimated for all the cases").format(title=title), blocks, True
    )


def counts_behind(each: EstimateRow, found: SampleData, side: Performance) -> OutOf | None:
    """The counts whose ratio a figure is, if any."""
    terms = each.ref.of_counts.fraction
    if not terms or each.prevalence or each.is_withheld:
        return None
    part, whole = terms(side.table)
    # A mean of the readers' shares is not always the share of their mean counts.
    if found.overall.size.readers and not math.isclose(each.value * whole, part):
        return None
    return OutOf(part, whole)


def explained(
    names: Iterable[str], side: Performance, found: SampleData, with_cases: bool = False
) -> Table:
    """Metrics with their meaning."""
    rows = []
    for each in (side.metrics[name] for name in names if name in side.metrics):
        metric, estimate = each.metric, each.estimate
        row: list[Cell] = [name_of(each.ref), Value(metric, estimate)]
        row += [Interval(metric, estimate)] * found.has_intervals
        if with_cases:
            row.append(counts_behind(each, found, side) or "")
        rows.append([*row, reason(estimate) if math.isnan(each.value) else _(metric.meaning)])
    cases = [_("Cases")] * with_cases
    limits = [interval_title(found)] * found.has_intervals
    header = [_("Measure"), _("Value"), *limits, *cases, _("Meaning")]
    return Table(header, rows, "lr" + "l" * len(limits) + "r" * len(cases) + "l", "explained")


def sample_section(name: str, title: str, blocks: Sequence[Block], found: SampleData) -> Section:
    """Beside a stated prevalence, the sample's own figures must say whose they are."""
    return Section(name, of_the_sample(title, found), blocks, found.stated_prevalence is not None)


def measures_section(found: SampleData) -> Section:
    side = found.overall.as_used.first
    counted = side.counts is not None and not found.labelling
    blocks = [explained(leading(), side, found, counted)] if "recall" in side.metrics else []
    return in_use_section("measures", _("Main measures"), blocks, found)


def in_use_section(name: str, title: str, blocks: Sequence[Block], found: SampleData) -> Section:
    prevalence = found.stated_prevalence
    return Section(name, labelled(title, prevalence, ", "), blocks, prevalence is not None)


def scores_section(found: SampleData) -> Section:
    table = explained(offered(fitting(SCORE_METRICS), found), found.overall.first, found)
    title = of_the_sample(_("Over all thresholds"), found)
    return Section("scores", title, [table] if table.rows else [], needs_title=True)


def others_section(found: SampleData, roomy: bool) -> Section:
    side = found.overall.first
    if not found.has_intervals:
        side = found.overall.as_used.first
    # The number of alerts is in the matrix.
    elsewhere = {"alerts", *leading(), *["prevalence"] * (not found.has_intervals)}
    if found.stated_prevalence and found.has_intervals:
        elsewhere -= found.overall.at_prevalence[0].leading.keys()
    elsewhere |= {name for name, each in side.metrics.items() if each.is_withheld}
    names = fitting(name for name in COUNT_METRICS if name in side.metrics.keys() - elsewhere)
    rows: list[list[Cell]] = [
        [name_of(f.ref), Value(f.metric, f.estimate), Interval(f.metric, f.estimate, unit=False)]
        for f in map(side.metrics.__getitem__, names)
    ]
    kept = slice(3 if found.has_intervals else 2)
    header = [_("Measure"), _("Value"), _("Interval")]
    compact = Table(header[kept], [row[kept] for row in rows], "lrl"[kept], "compact")
    table = explained(names, side, found) if roomy else compact
    section = sample_section if found.has_intervals else in_use_section
    return section("others", _("Other measures"), [table] if names else [], found)


def prevalence_sections(found: SampleData) -> Iterator[Section]:
    """The main measures at the first of them have their own table."""
    names = offered(fitting((*leading(), *_AT_A_PREVALENCE)), found)
    for position, figures in enumerate(found.overall.at_prevalence):
        if position or found.has_intervals:
            table = explained(names[0 if position else len(leading()) :], figures.first, found)
            blocks = [table] if table.rows else []
            yield Section("prevalence", titled(figures.prevalence), blocks, needs_title=True)
