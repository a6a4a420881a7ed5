"""The report on a candidate against a baseline."""

from collections.abc import Iterator

from fourfold.core.results import SampleData
from fourfold.core.table import Figures
from fourfold.i18n import _
from fourfold.questions.compare.analysis import ComparisonData
from fourfold.report.blocks import Block, Cell, Count, Section, Sentence, Table, ValueAndInterval
from fourfold.report.names import (
    as_errors,
    both_sides,
    class_titles,
    fitting,
    interval_title,
    leading,
    name_of,
    side_name,
)
from fourfold.report.outline import Outline, register
from fourfold.report.population import labelled, of_the_sample
from fourfold.report.sections.clinical import post_test_section
from fourfold.report.sections.differences import conclusion_section, differences_sections
from fourfold.report.sections.layout import around, named_title, on_a_page, usual_charts
from fourfold.report.sections.named_metrics import thresholds_section
from fourfold.report.sections.over_time import budget_section
from fourfold.report.sections.requirements import requirements_section
from fourfold.report.sections.risks import net_benefit_sections
from fourfold.report.sections.tables import counted_section, matrix


def _sections(found: SampleData, roomy: bool) -> list[Section]:
    own = [conclusion_section(found), combinations_section(found), post_test_section(found)]
    own += [requirements_section(found, with_outcome=not roomy), budget_section(found)]
    own += [*differences_sections(found), thresholds_section([found.overall])]
    own += net_benefit_sections(found)
    return around(found, roomy, [*own, changes_section(found), counts_section(found, roomy)])


def combinations_section(found: SampleData) -> Section:
    blocks: list[Block] = []
    if found.overall.combinations:
        note = _(
            "In series, the result is positive if both tests are; in parallel, if either is. In "
            "brackets: the {interval}."
        )
        blocks.append(Sentence(note.format(interval=interval_title(found))))
        if found.of_all:
            blocks.append(_combined(as_errors(_("All"), found.of_all), found.of_all, found))
        corner = _("Of those answered") if found.of_all else _("Measure")
        blocks.append(_combined(corner, found.overall, found))
    return Section("combinations", _("The two tests together"), blocks, needs_title=True)


def _combined(corner: str, figures: Figures, found: SampleData) -> Table:
    header = [corner, _("In series (both)"), _("In parallel (either)")]
    return Table(header, [*_combined_rows(figures, found)], "lll")


def _combined_rows(figures: Figures, found: SampleData) -> Iterator[list[Cell]]:
    own = figures.combinations[0].metrics
    names = (*(ref.id for ref in found.named), *fitting((*leading(), "cost", "fbeta")))
    for ref in dict.fromkeys(own[name].ref for name in names if name in own):
        for there in figures.populations if ref.metric.depends_on_prevalence else [figures]:
            estimates = (each.metrics[ref.id].estimate for each in there.combinations)
            name = labelled(name_of(ref), there.prevalence)
            yield [name, *(ValueAndInterval(ref.metric, each) for each in estimates)]
    if counts := [vars(each.counts).values() for each in figures.combinations if each.counts]:
        for name, *cells in zip(_cell_titles(), *counts, strict=True):
            yield [of_the_sample(name, found), *map(Count, cells)]


def _cell_titles() -> tuple[str, ...]:
    return _("True positives"), _("False positives"), _("False negatives"), _("True negatives")


def changes_section(found: SampleData) -> Section:
    if not (changes := found.overall.changes) or not found.overall.first.counts:
        return Section("changes", "", [])
    cases = found.overall.first.table
    rows: list[list[Cell]] = [
        [name, Count(change.gained), Count(change.lost), Count(size)]
        for name, change, size in (
            (class_titles()[0], changes.positives, cases.positives),
            (class_titles()[1], changes.negatives, cases.negatives),
        )
    ]
    header = _("Gained\n(only {candidate} right)"), _("Lost\n(only {baseline} right)")
    table = Table(["", *(each.format(**both_sides()) for each in header), _("Cases")], rows, "lrrr")
    return counted_section("changes", _("Cases gained and lost"), [table], found)


def counts_section(found: SampleData, roomy: bool) -> Section:
    """Both matrices: whole, or a line each."""
    sides = {s.classifier.slot: s.counts for s in found.overall.performances if s.counts}
    tables = [matrix(counts, side_name(slot), slot) for slot, counts in sides.items()]
    if sides and not roomy:
        rows: list[list[Cell]] = [
            [side_name(slot), *map(Count, vars(c).values())] for slot, c in sides.items()
        ]
        tables = [Table(["", *_cell_titles()], rows, "lrrrr")]
    return counted_section("counts", _("Confusion matrices"), tables, found)


register(
    ComparisonData,
    Outline(
        title=lambda found: named_title(found, _("Comparison of two tests")),
        short=lambda found: _sections(found, roomy=False),
        full=lambda found, sliders: on_a_page(found, _sections(found, roomy=True), sliders),
        charts=usual_charts,
    ),
)
