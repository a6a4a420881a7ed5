"""The report on published rates, which explains them on a round number of cases."""

import math
from collections.abc import Iterator
from dataclasses import replace

from fourfold.core.confusion import Counts, Table
from fourfold.core.findings import PublishedData
from fourfold.i18n import _
from fourfold.options import table as opt
from fourfold.report import shapes
from fourfold.report.blocks import Chart, Section, Sentence
from fourfold.report.kinds import sample_report
from fourfold.report.names import has_a_truth
from fourfold.report.notation import count, stated
from fourfold.report.outline import Outline, pictures
from fourfold.report.population import out_of, population_for
from fourfold.report.sections import tables
from fourfold.report.sections.answer import predictive_sentences
from fourfold.report.sections.cautions import agreement_note, cautions_section
from fourfold.report.sections.clinical import post_test_section
from fourfold.report.sections.costs import cost_sentences, stakes_sentences
from fourfold.report.sections.requirements import requirements_section
from fourfold.report.sections.verdicts import verdicts_section

_OF_A_SAMPLE = sample_report.OUTLINE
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


def _sections(found: PublishedData, roomy: bool, sliders: bool = False) -> Iterator[Section]:
    cells = _round_number(found)
    yield Section("answer", "", [*_answer(found, cells)])
    yield from (cautions_section(found), post_test_section(found))
    if sliders:
        from fourfold.report.sections.explorers import prevalence_slider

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
        yield pictures(_charts(found))
    yield from tables.prevalence_sections(found)
    yield tables.others_section(found, roomy)


def _on_a_page(found: PublishedData, interactive: bool) -> Iterator[Section]:
    from fourfold.report.sections.command import command_line, with_the_command

    yield from _sections(found, roomy=True, sliders=interactive)
    rates = {each.name: found.settings[each] or 0.0 for each in (opt.RECALL, opt.SPECIFICITY)}
    method = _(
        "The figures follow by Bayes' rule from a recall of {recall} and a specificity of "
        "{specificity}, which were taken as exact and as holding at any prevalence."
    ).format(**{name: stated(rate) for name, rate in rates.items()})
    yield with_the_command([method], command_line("evaluate", [], rates, found))


def _title(found: PublishedData) -> str:
    if opt.NAME in found.settings:
        return _OF_A_SAMPLE.title(found)
    return _("A yes/no test, from its published rates")


def _charts(found: PublishedData) -> list[Chart]:
    kinds = ("icons", "prevalence", "fagan")
    return [chart for chart in _OF_A_SAMPLE.charts(found) if chart.kind in kinds]


def _body(found: PublishedData) -> shapes.Body:
    body = _OF_A_SAMPLE.body(found)
    del body["sample"]
    return body


OUTLINE = Outline[PublishedData](
    title=_title,
    body=_body,
    brief=lambda found: _sections(found, roomy=False),
    full=_on_a_page,
    charts=_charts,
    rows=_OF_A_SAMPLE.rows,
    flat=_OF_A_SAMPLE.flat,
)
