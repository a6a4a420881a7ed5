"""The report on several studies. No figure in it comes from adding them up."""

from collections.abc import Iterator
from dataclasses import replace

from fourfold.core.figures import Figures
from fourfold.core.kinds.studies import MetaAnalysisData
from fourfold.i18n import _
from fourfold.options import table as opt
from fourfold.report import shapes
from fourfold.report.blocks import Chart, Section, Sentence
from fourfold.report.kinds import sample_report
from fourfold.report.long_table import flat_estimates
from fourfold.report.names import is_clinical, leading
from fourfold.report.notation import count, stated
from fourfold.report.outline import Outline, Row, pictures
from fourfold.report.population import drawn_at, out_of, population_for, prevalence_shown
from fourfold.report.sections import tables
from fourfold.report.sections.cautions import cautions_section, undermining_section
from fourfold.report.sections.clinical import post_test_section
from fourfold.report.sections.indeterminate import indeterminate_section
from fourfold.report.sections.provenance import input_section, left_out_section
from fourfold.report.sections.requirements import requirements_section
from fourfold.report.sections.sampling import between_studies
from fourfold.report.sections.verdicts import verdicts_section
from fourfold.stats.registry import COUNT_METRICS

_OF_A_SAMPLE = sample_report.OUTLINE
_POPULATION, _FEWEST_POSITIVES = 1000, 20


def _without_scores(found: MetaAnalysisData) -> MetaAnalysisData:
    """The typical study has no measure of scores, which one sentence says better than a table."""

    def kept(figures: Figures) -> Figures:
        metrics = {name: f for name, f in figures.leading.items() if name in COUNT_METRICS}
        return replace(
            figures,
            performances=(replace(figures.first, metrics=metrics),),
            at_prevalence=tuple(map(kept, figures.at_prevalence)),
        )

    return replace(found, overall=kept(found.overall))


def _noted(section: Section, note: str) -> Section:
    return replace(section, blocks=[*section.blocks, Sentence(note)]) if section.blocks else section


def _sections(found: MetaAnalysisData, roomy: bool, sliders: bool = False) -> Iterator[Section]:
    found = _without_scores(found)
    yield from (undermining_section(found), left_out_section(found))
    yield between_studies.typical_answer_section(found)
    typical = _("These figures are for the typical study.")
    yield _noted(post_test_section(found), typical)
    yield _noted(
        verdicts_section(found),
        _("The risks are the typical study's. A yes must hold over the range of a new one."),
    )
    if sliders:
        from fourfold.report.sections.explorers import prevalence_slider

        yield _noted(prevalence_slider(found), typical)
    requirements = requirements_section(found)
    if found.settings[opt.REQUIRE]:
        note = _("--require judges the typical study. A new one may differ.")
        requirements = _noted(requirements, note)
    yield from (requirements, between_studies.between_section(found))
    yield between_studies.each_study_section(found)
    if roomy:
        yield pictures(_charts(found))
    yield from _typical_study(found, roomy)
    yield from tables.prevalence_sections(found)
    yield _noted(
        indeterminate_section(found),
        _("These counts add up the studies; the measures are those of the typical one."),
    )
    yield from (cautions_section(found), input_section(found))
    if roomy or is_clinical():
        from fourfold.report.sections.methods import methods_section

        yield methods_section(found, roomy, _model(found))


def _typical_study(found: MetaAnalysisData, roomy: bool) -> Iterator[Section]:
    side, where = found.overall.as_used.first, between_studies.typical_prevalence(found)
    if prevalence := drawn_at(found):
        where = _("a prevalence of {share}").format(share=stated(prevalence))
    title = _("The typical study, at {where}").format(where=where)
    blocks = [tables.explained(leading(), side if prevalence else found.overall.first, found)]
    if found.overall.size.has_both_classes:
        size = population_for(prevalence_shown(found), _POPULATION, _FEWEST_POSITIVES)
        corner = _("Out of {n} cases").format(n=count(size))
        blocks.insert(0, tables.matrix(out_of(side.table.at_prevalence(prevalence), size), corner))
    yield Section("measures", title, blocks, needs_title=True)
    others = tables.others_section(found, roomy)
    title = _("Other measures, at {where}").format(where=between_studies.typical_prevalence(found))
    yield replace(others, title=title if found.stated_prevalence else _("Other measures"))


def _model(found: MetaAnalysisData) -> str:
    if found.settings[opt.INTERVALS] == "classic":
        model = _(
            "The studies were pooled by the bivariate binomial model, with normal random effects "
            "on the log odds of recall and specificity, fitted by maximum likelihood with "
            "Laplace's approximation. Prediction intervals use Student's t, with two degrees of "
            "freedom fewer than there are studies."
        )
    else:
        model = _(
            "Recall and specificity were each pooled by a binomial model with a normal random "
            "effect on the log odds. The priors were Jeffreys's on the typical rate and, on tau, "
            "an exponential with mean 2, cut at 6. Estimates are posterior medians."
        )
    return f"{model} " + _(
        "No correction was added to zero cells. The other measures derive from the typical recall "
        "and specificity, at {where} unless another is stated, which is taken as known."
    ).format(where=between_studies.typical_prevalence(found))


def _charts(found: MetaAnalysisData) -> list[Chart]:
    from fourfold.report.charts.forest import charts_of_studies
    from fourfold.report.charts.gallery import gallery

    note = _("This is the typical study.")
    if not found.stated_prevalence:
        where = between_studies.typical_prevalence(found)
        note = _("This is the typical study, at {where}.").format(where=where)
    kinds = ("measures", "prevalence", "fagan", *["icons"] * found.overall.size.has_both_classes)
    of_the_typical = (chart for chart in gallery(_without_scores(found)) if chart.kind in kinds)
    return [
        *charts_of_studies(found),
        *(replace(chart, caption=f"{note} {chart.caption}") for chart in of_the_typical),
    ]


def _body(found: MetaAnalysisData) -> shapes.Body:
    return {**_OF_A_SAMPLE.body(found), "between_studies": found.between}


def _between(found: MetaAnalysisData, only_at: float | None) -> Iterator[Row]:
    name, whole = found.overall.first.classifier.name, found.overall.slice
    for metric, each in found.between.by_metric.items():
        yield Row(name, None, whole, only_at, f"{metric}_in_new_study", each.new_study)
        yield Row(name, None, whole, only_at, f"{metric}_tau", each.tau)


def _rows(found: MetaAnalysisData, only_at: float | None) -> list[Row]:
    rows = [*_OF_A_SAMPLE.rows(found, only_at), *_between(found, only_at)]
    return sorted(rows, key=lambda row: row.slice != found.overall.slice)


def _flat(found: MetaAnalysisData, only_at: float | None) -> dict[str, float]:
    between = flat_estimates(_between(found, only_at), {found.overall.slice: ""}, only_at)
    return _OF_A_SAMPLE.flat(found, only_at) | between


OUTLINE = Outline[MetaAnalysisData](
    title=lambda _found: _("Evaluation of a yes/no test across studies"),
    body=_body,
    brief=lambda found: _sections(found, roomy=False),
    full=lambda found, interactive: _sections(found, roomy=True, sliders=interactive),
    charts=_charts,
    rows=_rows,
    flat=_flat,
)
