"""The report on one classifier or two: what it says, in order."""

from collections.abc import Iterator

from fourfold.core.findings import SampleData
from fourfold.i18n import N_, _
from fourfold.options.table import NAME
from fourfold.report.blocks import Chart, Section
from fourfold.report.document import sample_body
from fourfold.report.long_table import flat_estimates, folders_of, row_of, rows_of
from fourfold.report.names import are_named, is_clinical, role_title, side_name
from fourfold.report.outline import Outline, Row, pictures
from fourfold.report.sections import differences, indeterminate, tables
from fourfold.report.sections.answer import answer_section
from fourfold.report.sections.cautions import cautions_section, undermining_section
from fourfold.report.sections.choice import choice_section
from fourfold.report.sections.clinical import post_test_section
from fourfold.report.sections.fairness import reference_section
from fourfold.report.sections.labelling import labelling_section
from fourfold.report.sections.named_metrics import named_section, thresholds_section
from fourfold.report.sections.on_new_data import expected_section, marked, marked_chart
from fourfold.report.sections.over_time import budget_section
from fourfold.report.sections.provenance import (
    input_section,
    left_out_section,
    mistakes_section,
    part_section,
)
from fourfold.report.sections.requirements import gate_section, requirements_section
from fourfold.report.sections.subgroups import groups_section
from fourfold.report.sections.verdicts import verdicts_section

_TITLES = {
    "evaluation": N_("Evaluation of a yes/no test"),
    "threshold": N_("Choice of a threshold"),
    "comparison": N_("Comparison of two tests"),
}
_PREVALENCES_ON_A_PAGE = 2


def _title(found: SampleData) -> str:
    """By the data's own names, where they have some."""
    if found.overall.compared and are_named():
        return _("{first} against {second}").format(
            first=side_name("candidate"), second=side_name("baseline")
        )
    side, truth = found.overall.first.classifier, role_title("truth")
    test = side_name(side) if found.alone else role_title(side.slot)
    if test and found.choice:
        return _("Choice of a threshold for {test}").format(test=test)
    if test and truth and not found.overall.compared:
        return _("Evaluation of {test} against {truth}").format(test=test, truth=truth)
    given = filter(None, (test, truth) if NAME in found.settings else ())
    return " – ".join((_(_TITLES[found.kind]), *given))


def _sections(found: SampleData, roomy: bool) -> Iterator[Section]:
    return (marked(section, found) for section in _unmarked(found, roomy))


def _unmarked(found: SampleData, roomy: bool) -> Iterator[Section]:
    yield from (undermining_section(found), part_section(found))
    yield indeterminate.policy_warning_section(found)
    yield left_out_section(found)
    requirements = requirements_section(found, with_outcome=not roomy)
    if found.overall.compared:
        yield from (differences.conclusion_section(found), post_test_section(found))
        yield from (requirements, budget_section(found))
        yield from (*differences.differences_sections(found), thresholds_section([found.overall]))
        yield from (differences.changes_section(found), differences.counts_section(found, roomy))
    else:
        yield from (named_section(found), choice_section(found), answer_section(found))
        yield from (post_test_section(found.as_expected), budget_section(found))
        yield thresholds_section([found.overall], [ref.id for ref in found.named])
        yield verdicts_section(found)
        yield from (requirements, expected_section(found))
        yield from (tables.matrix_section(found), tables.measures_section(found))
        yield from (tables.scores_section(found), *tables.prevalence_sections(found))
        yield tables.others_section(found, roomy)
    yield labelling_section(found)
    yield from (groups_section(found, roomy), reference_section(found))
    yield indeterminate.indeterminate_section(found)
    yield from (cautions_section(found), mistakes_section(found), input_section(found))
    if roomy or is_clinical():
        from fourfold.report.sections.methods import methods_section

        yield methods_section(found, roomy)


def _on_a_page(found: SampleData, interactive: bool) -> Iterator[Section]:
    """The conclusion, the matrix and the main measures come first, to fit one printed page."""
    from fourfold.report.sections.explorers import prevalence_slider, threshold_slider

    sections = list(_sections(found, roomy=True))

    def taken(*ids: str) -> list[Section]:
        chosen = [section for name in ids for section in sections if section.id == name]
        sections[:] = [section for section in sections if section.id not in ids]
        return chosen

    # The verdicts at many prevalences would fill that page by themselves.
    verdicts_fit = len(found.overall.at_prevalence) <= _PREVALENCES_ON_A_PAGE
    yield from taken("doubts", "part", "policy", "left-out", "named", "choice", "answer")
    yield gate_section(found)
    yield from [threshold_slider(found)] if interactive else []
    yield from taken("post-test", "budget", "points", *["verdicts"] * verdicts_fit)
    yield from [prevalence_slider(found)] if interactive else []
    yield from taken(
        "expected", "matrix", "counts", "measures", "of-all", "differences", "verdicts"
    )
    yield from taken("requirements", "labelling", "cautions")
    yield pictures(_charts(found))
    yield from sections


def _charts(found: SampleData) -> list[Chart]:
    from fourfold.report.charts.gallery import gallery

    return [marked_chart(chart, found) for chart in gallery(found)]


def _rows(found: SampleData, only_at: float | None) -> Iterator[Row]:
    yield from rows_of(found.overall, only_at)
    for name, each in found.on_new_data.metrics.items() if found.on_new_data else ():
        row = row_of(each, False)
        yield row._replace(metric=f"{name}_on_new_data", prevalence=only_at or row.prevalence)
    for row in rows_of(found.of_all, only_at) if found.of_all else ():
        yield row._replace(metric=f"{row.metric}_of_all")
    for group in found.groups:
        yield from rows_of(group, only_at)


def _flat(found: SampleData, only_at: float | None) -> dict[str, float]:
    folders = {found.overall.slice: "", **folders_of([group.slice for group in found.groups])}
    flat = flat_estimates(_rows(found, only_at), folders, only_at)
    for figures in (found.overall, *found.groups):
        for side in figures.performances:
            name = folders[figures.slice] + f"{side.classifier.slot}/" * figures.compared
            flat |= {
                name + cell: n for cell, n in (vars(side.counts) if side.counts else {}).items()
            }
            if side.total_cost is not None:
                flat[f"{name}total_cost"] = side.total_cost
            if figures is found.overall:
                flat[f"{name}threshold"] = side.classifier.cut
    return flat


OUTLINE = Outline[SampleData](
    title=_title,
    body=sample_body,
    brief=lambda found: _sections(found, roomy=False),
    full=_on_a_page,
    charts=_charts,
    rows=_rows,
    flat=_flat,
)
