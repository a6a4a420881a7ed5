"""What each kind of report says, in order."""

from fourfold.report.answer import answer_section
from fourfold.report.blocks import Document, Section
from fourfold.report.cautions import cautions_section
from fourfold.report.choice import choice_section
from fourfold.report.ledger import input_section, left_out_section
from fourfold.report.measures import (
    matrix_section,
    measures_section,
    others_section,
    prevalence_sections,
    scores_section,
)
from fourfold.report.requirements import requirements_section
from fourfold.report.verdicts import verdicts_section


def outline(document: Document) -> list[Section]:
    sections = [
        left_out_section(document),
        choice_section(document),
        answer_section(document),
        requirements_section(document),
        verdicts_section(document),
        matrix_section(document),
        measures_section(document),
        scores_section(document),
        *prevalence_sections(document),
        others_section(document),
        cautions_section(document),
        input_section(document),
    ]
    return [section for section in sections if section.blocks]
