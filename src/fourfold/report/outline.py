"""What each kind of report says, in order."""

from fourfold.report.blocks import Document, Section
from fourfold.report.sections import differences, policies, tables
from fourfold.report.sections.advice import cautions_section
from fourfold.report.sections.answer import answer_section
from fourfold.report.sections.choice import choice_section
from fourfold.report.sections.provenance import input_section, left_out_section
from fourfold.report.sections.requirements import requirements_section
from fourfold.report.sections.study_size import plan_section
from fourfold.report.sections.subgroups import groups_section
from fourfold.report.sections.verdicts import verdicts_section


def outline(document: Document) -> list[Section]:
    if document["kind"] == "plan":
        return [plan_section(document)]
    sections = [
        policies.policy_warning_section(document),
        left_out_section(document),
        *(_comparison(document) if document["kind"] == "comparison" else _evaluation(document)),
        groups_section(document),
        policies.indeterminate_section(document),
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
        tables.matrix_section(document),
        tables.measures_section(document),
        tables.scores_section(document),
        *tables.prevalence_sections(document),
        tables.others_section(document),
    ]


def _comparison(document: Document) -> list[Section]:
    return [
        differences.conclusion_section(document),
        requirements_section(document),
        *differences.differences_sections(document),
        differences.changes_section(document),
        differences.counts_section(document),
    ]
