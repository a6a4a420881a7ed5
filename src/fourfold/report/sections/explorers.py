"""The two sliders. Every position is computed here; the page only swaps the text."""

import math
from collections.abc import Mapping

from fourfold.i18n import _
from fourfold.model.confusion import Table as FourCells
from fourfold.model.figures import ByMetric
from fourfold.model.findings import Choice, SampleFindings
from fourfold.report.blocks import Explorer, Section, Sentence, Table
from fourfold.report.names import interval_title, name_of, side_name
from fourfold.report.notation import count, exact, percent, stated
from fourfold.report.population import drawn_at, out_of, population_for, prevalence_shown
from fourfold.report.sections.tables import matrix
from fourfold.report.table_cells import Cell, Interval, Value
from fourfold.stats.registry import MAIN

_SHOWN = (*MAIN, "alert_rate", "cost")
_POPULATION, _FEWEST_POSITIVES = 100_000, 100
_PREVALENCES = (
    *(step / 10**places for places in (4, 3) for step in (1, 2, 3, 5, 7)),
    *(step / 100 for step in (*range(1, 10), *range(10, 100, 5), 99)),
)


def explorer_sections(found: SampleFindings) -> list[Section]:
    note = Sentence(_("For exploration only: nothing else in the report changes."), "detail")
    sections = []
    if found.choice:
        explorer = _thresholds(found, found.choice)
        sections.append(Section("explore", _("Explore: another threshold"), [note, explorer]))
    if (
        any(side.counts for side in found.overall.performances)
        and found.overall.size.has_both_classes
    ):
        title = _("Explore: another prevalence")
        sections.append(Section("explore", title, [note, _prevalences(found)]))
    return sections


def _thresholds(found: SampleFindings, choice: Choice) -> Explorer:
    stops = choice.along(tuple(dict.fromkeys((choice.apparent.ref.id, *_SHOWN))))
    frames = [
        [matrix(stop.counts), _measures({_("Value"): stop.metrics}, found)]
        for stop in stops
        if stop.counts
    ]
    labels, note = [exact(stop.classifier.threshold) for stop in stops], ""
    if prevalence := found.stated_prevalence:
        note = _("The matrix is the sample's; the measures are at a prevalence of {prevalence}.")
        note = note.format(prevalence=stated(prevalence))
    start = labels.index(exact(found.overall.first.classifier.threshold))
    return Explorer("threshold", _("Threshold"), labels, frames, start, note)


def _prevalences(found: SampleFindings) -> Explorer:
    here = prevalence_shown(found)
    stops = sorted(
        {here, *(stop for stop in _PREVALENCES if not math.isclose(stop, here, rel_tol=0.02))}
    )
    frames, size = [], population_for(here, _POPULATION, _FEWEST_POSITIVES)
    for stop in stops:
        tables, columns = [], {}
        for side in found.overall.having("recall"):
            name = side_name(side.classifier) if found.overall.compared else ""
            tables.append(matrix(out_of(FourCells.of(*side.table).at_prevalence(stop), size), name))
            columns[name or _("Value")] = found.probes[side.classifier.slot].metrics(stop, _SHOWN)
        frames.append([*tables, _measures(columns, found)])
    labels = [percent(s) if s == here and not drawn_at(found) else stated(s) for s in stops]
    note = _(
        "Expected among {n} cases, if the prevalence is known and recall and specificity hold."
    )
    note = note.format(n=count(size))
    return Explorer("prevalence", _("Prevalence"), labels, frames, stops.index(here), note)


def _measures(columns: Mapping[str, ByMetric], found: SampleFindings) -> Table:
    header = [title for name in columns for title in (name, interval_title(found))]
    rows = []
    for across in zip(*(metrics.values() for metrics in columns.values()), strict=True):
        row: list[Cell] = [name_of(across[0].ref)]
        for each in across:
            limits = "" if math.isnan(each.estimate.low) else Interval(each.metric, each.estimate)
            row += [Value(each.metric, each.estimate), limits]
        rows.append(row)
    return Table([_("Measure"), *header], rows, "l" + "rl" * len(columns))
