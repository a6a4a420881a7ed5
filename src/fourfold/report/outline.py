"""What each kind of report says, in order."""

from fourfold.report import comparison, indeterminate, measures
from fourfold.report.answer import answer_section
from fourfold.report.blocks import Document, Section
from fourfold.report.cautions import cautions_section
from fourfold.report.choice import choice_section
from fourfold.report.groups import groups_section
from fourfold.report.ledger import input_section, left_out_section
from fourfold.report.plan import plan_section
from fourfold.report.requirements import requirements_section
from fourfold.report.verdicts import verdicts_section


def outline(document: Document) -> list[Section]:
    if document["kind"] == "plan":
        return [plan_section(document)]
    sections = [
        indeterminate.policy_warning_section(document),
        left_out_section(document),
        *(_comparison(document) if document["kind"] == "comparison" else _evaluation(document)),
        groups_section(document),
        indeterminate.indeterminate_section(document),
        cautions_section(document),
        input_section(document),
    ]
    return [section for section in sections if section.blocks]


def _evaluation(document: Document) -> list[Section]:
    return [
        choice_section(document),
        answer_section(document),
        verdicts_section(document),
        requirements_section(document),
        measures.matrix_section(document),
        measures.measures_section(document),
        measures.scores_section(document),
        *measures.prevalence_sections(document),
        measures.others_section(document),
    ]


def _comparison(document: Document) -> list[Section]:
    return [
        comparison.conclusion_section(document),
        requirements_section(document),
        *comparison.differences_sections(document),
        comparison.changes_section(document),
        comparison.counts_section(document),
    ]
