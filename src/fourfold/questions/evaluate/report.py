"""The report on one yes/no classifier, and that on published rates."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from fourfold.core.confusion import Counts, Table
from fourfold.core.results import SampleData
from fourfold.i18n import _
from fourfold.options import table as opt
from fourfold.questions.evaluate.analysis import EvaluationData, PublishedData
from fourfold.report.blocks import Chart, Section, Sentence
from fourfold.report.names import has_a_truth
from fourfold.report.notation import count, stated
from fourfold.report.outline import Outline, pictures, register
from fourfold.report.population import out_of, population_for
from fourfold.report.sections import tables
from fourfold.report.sections.answer import answer_section, predictive_sentences
from fourfold.report.sections.cautions import agreement_note, cautions_section
from fourfold.report.sections.clinical import post_test_section
from fourfold.report.sections.command import command_line, with_the_command
from fourfold.report.sections.costs import cost_sentences, stakes_sentences
from fourfold.report.sections.cutoffs import cutoff_sections, cutoffs_by_group
from fourfold.report.sections.explorers import prevalence_slider
from fourfold.report.sections.layout import around, named_title, on_a_page, usual_charts
from fourfold.report.sections.named_metrics import named_section, thresholds_section
from fourfold.report.sections.on_new_data import expected_section
from fourfold.report.sections.over_time import budget_section
from fourfold.report.sections.requirements import requirements_section
from fourfold.report.sections.risks import net_benefit_sections, recalibration_section
from fourfold.report.sections.two_groups import difference_first
from fourfold.report.sections.verdicts import verdicts_section


def _title(found: SampleData) -> str:
    return named_title(found, _("Evaluation of a yes/no test"))


def sections(found: SampleData, roomy: bool, opening: Sequence[Section] = ()) -> list[Section]:
    """`opening` comes before the answer."""
    own = difference_first(found, [named_section(found), *opening, answer_section(found)])
    own += [*cutoff_sections(found, roomy), cutoffs_by_group(found)]
    own += [post_test_section(found.as_expected), budget_section(found)]
    own += [thresholds_section([found.overall], [ref.id for ref in found.named])]
    own += net_benefit_sections(found)
    own += [verdicts_section(found), requirements_section(found, with_outcome=not roomy)]
    own += [expected_section(found), tables.matrix_section(found), tables.measures_section(found)]
    own += [tables.scores_section(found), *tables.prevalence_sections(found)]
    own += [recalibration_section(found)]
    return around(found, roomy, [*own, tables.others_section(found, roomy)])


register(
    EvaluationData,
    Outline(
        title=_title,
        short=lambda found: sections(found, roomy=False),
        full=lambda found, sliders: on_a_page(found, sections(found, roomy=True), sliders),
        charts=usual_charts,
    ),
)

# Published rates are explained on a round number of cases.
_FEWEST_CASES, _FEWEST_POSITIVES, _MOST_TO_BE_WHOLE = 1000, 100, 1_000_000


def _round_number(found: PublishedData) -> Counts:
    """Among the fewest cases that make every cell whole; or else enough to round them fairly."""
    shares = Table.of(*found.overall.first.table).at_prevalence(found.stated_prevalence)
    size = _FEWEST_CASES
    while size <= _MOST_TO_BE_WHOLE:
        if all(math.isclose(size * cell, round(size * cell)) for cell in shares):
            return out_of(shares, size)
        size *= 10
    size = population_for(min(shares.positives, shares.negatives), _FEWEST_CASES, _FEWEST_POSITIVES)
    return out_of(shares, population_for(min(filter(None, shares)), size, 1))


def _answer(found: PublishedData, cells: Counts) -> Iterator[Sentence]:
    first = [*predictive_sentences(found)]
    for figures in found.overall.populations:
        first += cost_sentences(figures.first, figures.prevalence)
    numbers = {name: count(n) for name, n in vars(cells).items()} | {
        "n": count(cells.total),
        "positives": count(cells.tp + cells.fn),
        "negatives": count(cells.fp + cells.tn),
        "alerts": count(cells.tp + cells.fp),
    }
    story = _(
        "Picture {n} cases: {positives} positive and {negatives} negative. It alerts on {tp} of "
        "the former and on {fp} of the latter."
    )
    if cells.tp + cells.fp and has_a_truth():
        story += " " + _("So the share of its alerts that are right is {tp} in {alerts}.")
    yield from (Sentence(text, "lead") for text in (*first, story.format(**numbers)))
    yield from (*map(Sentence, stakes_sentences(found)), *agreement_note())
    yield Sentence(
        _(
            "The rates are taken as exact. Without the counts behind them, nothing tells how sure "
            "these figures are."
        )
    )


def _published_sections(
    found: PublishedData, roomy: bool, sliders: bool = False
) -> Iterator[Section]:
    cells = _round_number(found)
    yield Section("answer", "", [*_answer(found, cells)])
    yield from (cautions_section(found), post_test_section(found))
    if sliders:
        yield prevalence_slider(found)
    requirements = requirements_section(found)
    if any(judged.outcome == "unproven" for judged in found.requirements):
        note = _("Only counts can prove a rule. To judge the rate itself, write recall.value>=0.9.")
        requirements = replace(requirements, blocks=[*requirements.blocks, Sentence(note)])
    yield from (verdicts_section(found), requirements)
    title = _("Out of {n} cases").format(n=count(cells.total))
    yield Section("matrix", title, [tables.matrix(cells)], needs_title=True)
    yield tables.measures_section(found)
    if roomy:
        yield pictures(_published_charts(found))
    yield from tables.prevalence_sections(found)
    yield tables.others_section(found, roomy)


def _published_page(found: PublishedData, interactive: bool) -> Iterator[Section]:
    yield from _published_sections(found, roomy=True, sliders=interactive)
    rates = {each.name: found.settings[each] or 0.0 for each in (opt.RECALL, opt.SPECIFICITY)}
    method = _(
        "The figures follow by Bayes' rule from a recall of {recall} and a specificity of "
        "{specificity}, which were taken as exact and as holding at any prevalence."
    ).format(**{name: stated(rate) for name, rate in rates.items()})
    yield with_the_command([method], command_line("evaluate", [], rates, found))


def _published_title(found: PublishedData) -> str:
    if opt.NAME in found.settings:
        return _title(found)
    return _("A yes/no test, from its published rates")


def _published_charts(found: PublishedData) -> list[Chart]:
    kinds = ("icons", "prevalence", "fagan")
    return [chart for chart in usual_charts(found) if chart.kind in kinds]


register(
    PublishedData,
    Outline(
        title=_published_title,
        short=lambda found: _published_sections(found, roomy=False),
        full=_published_page,
        charts=_published_charts,
    ),
)
