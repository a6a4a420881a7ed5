"""The order of the sections that every report on yes/no classifiers has."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from fourfold.core.results import SampleData
from fourfold.i18n import _
from fourfold.options import table as opt
from fourfold.report.blocks import Chart, Section
from fourfold.report.names import are_named, is_clinical, role_title, side_name
from fourfold.report.outline import roc_and_pictures
from fourfold.report.sections.cautions import cautions_section, undermining_section
from fourfold.report.sections.explorers import prevalence_slider
from fourfold.report.sections.fairness import reference_section
from fourfold.report.sections.indeterminate import indeterminate_section, policy_warning_section
from fourfold.report.sections.labelling import labelling_section
from fourfold.report.sections.methods import methods_section
from fourfold.report.sections.on_new_data import marked, marked_chart
from fourfold.report.sections.provenance import (
    input_section,
    left_out_section,
    mistakes_section,
    part_section,
)
from fourfold.report.sections.readers import readers_section
from fourfold.report.sections.requirements import gate_section
from fourfold.report.sections.subgroups import groups_section

F = TypeVar("F", bound=SampleData)

_PREVALENCES_ON_A_PAGE = 2


def named_title(found: SampleData, title: str) -> str:
    """The title by the data's own names, where they have some; or else that one."""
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
    given = filter(None, (test, truth) if opt.NAME in found.settings else ())
    return " – ".join((title, *given))


def around(found: SampleData, roomy: bool, own: Iterable[Section]) -> list[Section]:
    """A question's own sections, between those that open and close every report."""
    sections = [undermining_section(found), part_section(found), policy_warning_section(found)]
    sections += [left_out_section(found), *own, labelling_section(found)]
    sections += [readers_section(found), groups_section(found, roomy), reference_section(found)]
    sections += [indeterminate_section(found), cautions_section(found)]
    sections += [mistakes_section(found), input_section(found)]
    sections += [methods_section(found, roomy)] if roomy or is_clinical() else []
    return [marked(section, found) for section in sections]


def on_a_page(
    found: F,
    sections: list[Section],
    interactive: bool,
    slider: Section | None = None,
    charts: Callable[[F], list[Chart]] | None = None,
) -> Iterator[Section]:
    """The conclusion comes first, then any AUC and groups, then the matrix and the measures."""

    def taken(*ids: str) -> list[Section]:
        chosen = [section for name in ids for section in sections if section.id == name]
        sections[:] = [section for section in sections if section.id not in ids]
        return chosen

    # The verdicts at many prevalences would fill that page by themselves.
    verdicts_fit = len(found.overall.at_prevalence) <= _PREVALENCES_ON_A_PAGE
    yield from taken("doubts", "part", "policy", "left-out", "named", "choice", "answer")
    yield gate_section(found)
    roc, pictures = roc_and_pictures((charts or usual_charts)(found))
    yield from [slider] if slider else []
    if roc.blocks:
        yield from (*taken("scores", "of-all", "differences"), roc)
    yield from taken("cutoffs", "combinations", "readers", "groups", "cutoff-groups", "reference")
    yield from taken("post-test", "budget", "points", "net-benefit", *["verdicts"] * verdicts_fit)
    yield from taken("recalibration")
    yield from [prevalence_slider(found)] if interactive else []
    yield from taken(
        "expected", "matrix", "counts", "measures", "of-all", "differences", "verdicts"
    )
    yield from taken("requirements", "labelling", "cautions")
    yield pictures
    yield from sections


def usual_charts(found: SampleData) -> list[Chart]:
    from fourfold.report.charts.gallery import gallery  # loads Matplotlib

    return [marked_chart(chart, found) for chart in gallery(found)]
