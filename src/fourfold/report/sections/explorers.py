"""The two sliders. Every position is computed here; the page only swaps the text."""

import math
from collections.abc import Mapping

from fourfold.core.confusion import Counts
from fourfold.core.confusion import Table as FourCells
from fourfold.core.results import SampleData
from fourfold.core.row import ByMetric
from fourfold.i18n import _
from fourfold.report.blocks import Cell, Explorer, Interval, Section, Sentence, Table, Value
from fourfold.report.names import about, has_a_truth, interval_title, name_of, side_name
from fourfold.report.notation import count, percent, stated
from fourfold.report.population import drawn_at, out_of, population_for, prevalence_shown

BY_PREVALENCE = ("precision", "npv", "alert_rate", "cost")
_POPULATION, _FEWEST_POSITIVES = 100_000, 100
PREVALENCES = (
    *(step / 10**places for places in (4, 3) for step in (1, 2, 3, 5, 7)),
    *(step / 100 for step in (*range(1, 10), *range(10, 100, 5), 99)),
)


def prevalence_slider(found: SampleData) -> Section:
    found = found.as_expected
    sides = [side for side in found.overall.performances if side.has_a_table]
    # Its figures would be of those answered, right below verdicts that are of all.
    if found.of_all or not (sides and found.overall.size.has_both_classes and has_a_truth()):
        return Section("explore", "", [])
    here, compared = prevalence_shown(found), found.overall.compared
    stops = sorted(
        {here, *(stop for stop in PREVALENCES if not math.isclose(stop, here, rel_tol=0.02))}
    )
    size = population_for(here, _POPULATION, _FEWEST_POSITIVES)
    frames: list[list[Sentence | Table]] = []
    for stop in stops:
        said, columns = [], {}
        for side in sides:
            cells = cells_sentence(out_of(FourCells.of(*side.table).at_prevalence(stop), size))
            said.append(Sentence(about(side.classifier, cells) if compared else cells))
            name = side_name(side.classifier) if compared else _("Value")
            columns[name] = found.curves[side.classifier.slot].metrics(stop, BY_PREVALENCE)
        frames.append([*said, measures_table(columns, found)])
    labels = [percent(s) if s == here and not drawn_at(found) else stated(s) for s in stops]
    note = _("This takes the prevalence as known, and assumes that recall and specificity hold.")
    label = _("Try another prevalence:")
    return _section(Explorer("prevalence", label, labels, frames, stops.index(here), note))


def _section(explorer: Explorer) -> Section:
    return Section("explore", "", [explorer])


def cells_sentence(counts: Counts) -> str:
    return _(
        "Out of {n} cases, found: {tp}; missed: {fn}; false alarms: {fp}; rightly cleared: {tn}."
    ).format(n=count(counts.total), **{name: count(n) for name, n in vars(counts).items()})


def measures_table(columns: Mapping[str, ByMetric], found: SampleData) -> Table:
    limits = [interval_title(found)] * found.has_intervals
    header = [title for name in columns for title in (name, *limits)]
    rows = []
    for across in zip(*(metrics.values() for metrics in columns.values()), strict=True):
        row: list[Cell] = [name_of(across[0].ref)]
        for each in across:
            known = "" if math.isnan(each.estimate.low) else Interval(each.metric, each.estimate)
            row += [Value(each.metric, each.estimate), *[known] * len(limits)]
        rows.append(row)
    return Table([_("Measure"), *header], rows, "l" + ("r" + "l" * len(limits)) * len(columns))
