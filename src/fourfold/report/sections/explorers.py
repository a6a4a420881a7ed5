"""The two sliders. Every position is computed here; the page only swaps the text."""

import math
from collections.abc import Mapping

from fourfold.i18n import _
from fourfold.model import confusion as four
from fourfold.report.blocks import Document, Explorer, Section, Sentence, Table
from fourfold.report.material import Material
from fourfold.report.notation import count, exact, interval, percent, stated, value_of
from fourfold.report.sections.policies import SIDES
from fourfold.report.sections.tables import interval_title, matrix, name_of, out_of, population_for
from fourfold.stats.registry import MAIN, METRICS

_SHOWN = (*MAIN, "alert_rate", "cost")
_POPULATION, _FEWEST_POSITIVES = 100_000, 100
_PREVALENCES = (
    *(step / 10**places for places in (4, 3) for step in (1, 2, 3, 5, 7)),
    *(step / 100 for step in (*range(1, 10), *range(10, 100, 5), 99)),
)


def explorer_sections(material: Material) -> list[Section]:
    note = Sentence(_("For exploration only: nothing else in the report changes."), "detail")
    sections = []
    if material.along_thresholds:
        names = tuple(dict.fromkeys((material.document["objective"]["name"], *_SHOWN)))
        explorer = _thresholds(material.along_thresholds(names), material.document)
        sections.append(Section("explore", _("Explore: another threshold"), [note, explorer]))
    if material.having("recall") and material.has_both_classes:
        title = _("Explore: another prevalence")
        sections.append(Section("explore", title, [note, _prevalences(material)]))
    return sections


def _thresholds(entries: list[Document], document: Document) -> Explorer:
    frames = [
        [matrix(entry["counts"]), _measures({_("Value"): entry["metrics"]}, document)]
        for entry in entries
    ]
    thresholds = [entry["threshold"] for entry in entries]
    start = thresholds.index(document["threshold"])
    note = ""
    for prevalence in document["settings"].get("prevalence", ()):
        note = _("The matrix is the sample's; the measures are at a prevalence of {prevalence}.")
        note = note.format(prevalence=stated(prevalence))
    return Explorer("threshold", _("Threshold"), [*map(exact, thresholds)], frames, start, note)


def _prevalences(material: Material) -> Explorer:
    here, sides = material.prevalence, material.having("recall")
    stops = sorted(
        {here, *(stop for stop in _PREVALENCES if not math.isclose(stop, here, rel_tol=0.02))}
    )
    frames, size = [], population_for(here, _POPULATION, _FEWEST_POSITIVES)
    for stop in stops:
        tables, columns = [], {}
        for side in sides:
            name = _(SIDES[side]) if material.compared else ""
            shares = four.Table.of(**material.figures(side)["counts"]).at_prevalence(stop)
            tables.append(matrix(out_of(shares, size), name))
            columns[name or _("Value")] = material.sides[side].at_prevalence(stop, _SHOWN)
        frames.append([*tables, _measures(columns, material.document)])
    labels = [
        percent(stop) if stop == here and not material.stated_prevalence else stated(stop)
        for stop in stops
    ]
    note = _(
        "Expected among {n} cases, if the prevalence is known and recall and specificity hold."
    )
    note = note.format(n=count(size))
    return Explorer("prevalence", _("Prevalence"), labels, frames, stops.index(here), note)


def _measures(columns: Mapping[str, Document], document: Document) -> Table:
    header = [title for name in columns for title in (name, interval_title(document))]
    rows = []
    for name in next(iter(columns.values())):
        metric, row = METRICS[name], [name_of(METRICS[name], document)]
        for estimate in (metrics[name] for metrics in columns.values()):
            limits = "" if estimate["low"] is None else interval(metric, estimate)
            row += [value_of(metric, estimate), limits]
        rows.append(row)
    return Table([_("Measure"), *header], rows, "l" + "rl" * len(columns))
