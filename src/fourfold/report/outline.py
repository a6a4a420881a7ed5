"""What each kind of report says, in order."""

from collections.abc import Iterator
from typing import cast

from fourfold.i18n import _
from fourfold.model.findings import Findings, PlanFindings, SampleFindings
from fourfold.report.blocks import Section
from fourfold.report.sections import differences, policies, tables
from fourfold.report.sections.advice import cautions_section, doubts_section
from fourfold.report.sections.answer import answer_section
from fourfold.report.sections.choice import choice_section
from fourfold.report.sections.explorers import explorer_sections
from fourfold.report.sections.methods import methods_section
from fourfold.report.sections.provenance import input_section, left_out_section, part_section
from fourfold.report.sections.requirements import gate_section, requirements_section
from fourfold.report.sections.study_size import plan_section
from fourfold.report.sections.subgroups import groups_section
from fourfold.report.sections.verdicts import verdicts_section

_PREVALENCES_ON_A_PAGE = 2


def brief(found: Findings) -> list[Section]:
    """For a terminal or a pull request."""
    if isinstance(found, PlanFindings):
        return [plan_section(found)]
    return [s for s in _sections(cast(SampleFindings, found), roomy=False) if s.blocks]


def full(found: Findings, interactive: bool) -> list[Section]:
    """For a page: with whole matrices, what every measure means, charts and methods."""
    if not isinstance(found, SampleFindings):
        return brief(found)
    return [section for section in _on_a_page(found, interactive) if section.blocks]


def _sections(found: SampleFindings, roomy: bool) -> Iterator[Section]:
    yield from (doubts_section(found), part_section(found))
    yield policies.policy_warning_section(found)
    yield left_out_section(found)
    requirements = requirements_section(found, with_outcome=not roomy)
    if found.overall.compared:
        yield from (differences.conclusion_section(found), requirements)
        yield from differences.differences_sections(found)
        yield from (differences.changes_section(found), differences.counts_section(found, roomy))
    else:
        yield from (choice_section(found), answer_section(found), verdicts_section(found))
        yield from (requirements, tables.matrix_section(found), tables.measures_section(found))
        yield from (tables.scores_section(found), *tables.prevalence_sections(found))
        yield tables.others_section(found, roomy)
    yield from (groups_section(found), policies.indeterminate_section(found))
    yield from (cautions_section(found), input_section(found))


def _on_a_page(found: SampleFindings, interactive: bool) -> Iterator[Section]:
    """The conclusion, the matrix and the main measures come first, to fit one printed page."""
    from fourfold.report.charts.gallery import gallery

    sections = list(_sections(found, roomy=True))

    def taken(*ids: str) -> list[Section]:
        chosen = [section for name in ids for section in sections if section.id == name]
        sections[:] = [section for section in sections if section.id not in ids]
        return chosen

    # The verdicts at many prevalences would fill that page by themselves.
    verdicts_fit = len(found.overall.at_prevalence) <= _PREVALENCES_ON_A_PAGE
    yield from taken("doubts", "part", "policy", "left-out", "choice", "answer")
    yield from taken(*["verdicts"] * verdicts_fit)
    yield gate_section(found)
    yield from taken("matrix", "counts", "measures", "differences", "verdicts")
    yield from taken("requirements", "cautions")
    yield Section("charts", _("In pictures"), gallery(found))
    data = taken("input")
    yield from sections
    yield from explorer_sections(found) if interactive else ()
    yield from (*data, methods_section(found))
