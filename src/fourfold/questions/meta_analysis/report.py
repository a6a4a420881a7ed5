"""The report on several studies. No figure in it comes from adding them up."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from fourfold.core.caution import Severity
from fourfold.core.estimate import Estimate
from fourfold.core.metric import Metric, MetricRef
from fourfold.core.sample import Slice
from fourfold.core.table import Figures
from fourfold.i18n import N_, _
from fourfold.options import table as opt
from fourfold.questions.meta_analysis.analysis import MetaAnalysisData
from fourfold.report.blocks import (
    Block,
    Cell,
    Chart,
    Count,
    Interval,
    Section,
    Sentence,
    Table,
    Tone,
    ValueAndInterval,
)
from fourfold.report.names import (
    fitting,
    group_name,
    has_a_truth,
    is_clinical,
    leading,
    name_of,
    names_of,
    reason,
)
from fourfold.report.notation import count, decimal, interval, percent, span, stated
from fourfold.report.outline import Outline, pictures, register
from fourfold.report.population import (
    drawn_at,
    out_of,
    population_for,
    population_note,
    prevalence_shown,
)
from fourfold.report.sections import tables
from fourfold.report.sections.answer import threshold_sentence
from fourfold.report.sections.cautions import (
    agreement_note,
    at_face_value,
    at_the_default,
    beside_the_answer,
    cautions_section,
    shows_verdicts,
    undermining_section,
)
from fourfold.report.sections.clinical import post_test_section
from fourfold.report.sections.costs import cost_sentences, stakes_sentences
from fourfold.report.sections.explorers import prevalence_slider
from fourfold.report.sections.fairness import reference_section, widest_gap_sentences
from fourfold.report.sections.indeterminate import indeterminate_section
from fourfold.report.sections.layout import usual_charts
from fourfold.report.sections.methods import about_intervals, methods_section, size_sentence
from fourfold.report.sections.new_study import in_a_new_study
from fourfold.report.sections.provenance import (
    input_section,
    left_out_section,
    mistakes_section,
    part_section,
)
from fourfold.report.sections.requirements import requirements_section
from fourfold.report.sections.subgroups import (
    MOST_GROUPS_SHOWN,
    groups_title,
    shown_groups,
    which_are_shown,
)
from fourfold.report.sections.verdicts import verdicts_section
from fourfold.report.wordings.catalogue import message_of
from fourfold.stats.registry import COUNT_METRICS, METRICS

_POPULATION, _FEWEST_POSITIVES = 1000, 20
# Of the 2 that a correlation can span: a wider interval says next to nothing.
_UNINFORMATIVE = 1.5


def _without_scores(found: MetaAnalysisData) -> MetaAnalysisData:
    """The typical study has no measure of scores, which one sentence says better than a table."""

    def kept(figures: Figures) -> Figures:
        metrics = {name: f for name, f in figures.leading.items() if name in COUNT_METRICS}
        return replace(
            figures,
            performances=(replace(figures.first, metrics=metrics),),
            at_prevalence=tuple(map(kept, figures.at_prevalence)),
        )

    return found.with_table(overall=kept(found.overall))


def _noted(section: Section, note: str) -> Section:
    return replace(section, blocks=[*section.blocks, Sentence(note)]) if section.blocks else section


def _verdicts(found: MetaAnalysisData) -> Section:
    section = verdicts_section(found)
    note = _("The risks are the typical study's. A yes must hold over the range of a new one.")
    return _noted(section, note) if shows_verdicts(found.overall.first) else section


def _sections(found: MetaAnalysisData, roomy: bool, sliders: bool = False) -> Iterator[Section]:
    if found.parts:
        yield from _by_group(found, roomy)
        return
    found = _without_scores(found)
    yield from (undermining_section(found), part_section(found), left_out_section(found))
    yield typical_answer_section(found)
    typical = _("These figures are for the typical study.")
    yield _noted(post_test_section(found), typical)
    yield _verdicts(found)
    if sliders:
        yield _noted(prevalence_slider(found), typical)
    requirements = requirements_section(found)
    if found.settings[opt.REQUIRE]:
        note = _(
            "[[--require judges|The requirements judge]] the typical study. A new one may differ."
        )
        requirements = _noted(requirements, note)
    yield from (requirements, between_section(found))
    yield each_study_section(found)
    if roomy:
        yield pictures(_charts(found))
    yield from _typical_study(found, roomy)
    yield from tables.prevalence_sections(found)
    yield _noted(
        indeterminate_section(found),
        _("These counts add up the studies; the measures are those of the typical one."),
    )
    yield from (cautions_section(found), mistakes_section(found), input_section(found))
    if roomy or is_clinical():
        yield methods_section(found, roomy, _model([found], typical_prevalence(found)))


def _typical_study(found: MetaAnalysisData, roomy: bool) -> Iterator[Section]:
    side, where = found.overall.as_used.first, typical_prevalence(found)
    if prevalence := drawn_at(found):
        where = _("a prevalence of {share}").format(share=stated(prevalence))
    title = _("Summary estimates, at {where}").format(where=where)
    blocks = [tables.explained(leading(), side if prevalence else found.overall.first, found)]
    if found.overall.size.has_both_classes and side.has_a_table:
        size = population_for(prevalence_shown(found), _POPULATION, _FEWEST_POSITIVES)
        corner = _("Out of {n} cases").format(n=count(size))
        blocks.insert(0, tables.matrix(out_of(side.table.at_prevalence(prevalence), size), corner))
    yield Section("measures", title, blocks, needs_title=True)
    others = tables.others_section(found, roomy)
    title = _("Other measures, at {where}").format(where=typical_prevalence(found))
    yield replace(others, title=title if found.stated_prevalence else _("Other measures"))


def _model(pooled: Sequence[MetaAnalysisData], where: str) -> str:
    """The Methods of these meta-analyses, which have their settings in common."""
    said = [
        _(
            "Summary estimates come from the bivariate random-effects model, with a binomial "
            "likelihood in each study and correlated normal effects on the log odds of recall and "
            "specificity, whose standard deviations are tau."
        )
    ]
    if pooled[0].settings[opt.INTERVALS] == "classic":
        fit = _(
            "It was fitted by maximum likelihood with Laplace's approximation. Prediction "
            "intervals use Student's t, with two degrees of freedom fewer than there are studies, "
            "and the correlation was tested by the likelihood ratio."
        )
    else:
        fit = _(
            "The fit was Bayesian, by importance sampling. The priors were Jeffreys's on each "
            "summary rate, an exponential with mean 2, cut at 6, on each tau, and the arcsine law "
            "on the correlation. Estimates are posterior medians, and prediction intervals are "
            "quantiles of the posterior predictive distribution."
        )
    derived = _(
        "No correction was added to zero cells. The other measures derive from the summary recall "
        "and specificity, with their correlation, at {where} unless another is stated, which is "
        "taken as known."
    )
    said += [fit, derived.format(where=where)]
    if any(each.between.correlation is not None for each in pooled):
        said.append(
            _(
                "A threshold effect was taken to be a correlation of −0.5 or less, below zero at "
                "the two-sided 5% level, among five studies or more. The summary ROC curve is "
                "Rutter and Gatsonis's."
            )
        )
    if any(each.overall.size.has_both_classes for each in pooled):
        regions = _(
            "The confidence region and the prediction region are ellipses in the normal scores of "
            "the two log odds."
        )
        said.append(regions)
    studies = (study.leading for each in pooled for study in each.groups[:MOST_LISTED])
    own = (rows[name] for rows in studies for name in (*_TYPICAL, "roc_auc") if name in rows)
    distinct = {(row.ref, row.estimate.method): row for row in own}.values()
    said += about_intervals(_("Each study's own intervals use {methods}."), distinct)
    return " ".join(said)


def _charts(found: MetaAnalysisData) -> list[Chart]:
    from fourfold.questions.meta_analysis import charts  # loads Matplotlib

    if found.parts:
        return [
            *charts.of_groups(found),
            *(c for c in usual_charts(found) if c.kind == "reference"),
        ]

    note = _("This is the typical study.")
    if not found.stated_prevalence:
        where = typical_prevalence(found)
        note = _("This is the typical study, at {where}.").format(where=where)
    kinds = ("measures", "prevalence", "fagan", *["icons"] * found.overall.size.has_both_classes)
    of_the_typical = (
        chart for chart in usual_charts(_without_scores(found)) if chart.kind in kinds
    )
    return [
        *charts.of_studies(found),
        *(replace(chart, caption=f"{note} {chart.caption}") for chart in of_the_typical),
    ]


def _by_group(found: MetaAnalysisData, roomy: bool) -> Iterator[Section]:
    parts = [_without_scores(part) for part in found.parts[:MOST_GROUPS_SHOWN]]
    yield from (undermining_section(found), left_out_section(found))
    yield Section("answer", "", list(_answer_by_group(found, parts)))
    note = _("Each rule is judged on the typical study. A new one may differ.")
    yield _noted(requirements_section(found), note)
    yield from (_groups_table(found, parts), reference_section(found))
    yield from [pictures(_charts(found))] if roomy else []
    for part in parts:
        own = post_test_section(part), _verdicts(part)
        for section in (*own, between_section(part), each_study_section(part)):
            yield replace(section, title=_of_group(part, section.title), needs_title=True)
    yield from (cautions_section(found), mistakes_section(found), input_section(found))
    if roomy or is_clinical():
        sizes = [_of_group(part, size_sentence(part.overall.size)) for part in parts]
        model = _model(parts, _("the median prevalence of each group's studies"))
        typical = replace(found.overall, performances=parts[0].overall.performances)
        yield methods_section(found.with_table(overall=typical), roomy, model, sizes)


def _of_group(part: MetaAnalysisData, text: str) -> str:
    return _("{side}: {text}").format(side=group_name(part.overall.slice), text=text)


def _answer_by_group(found: MetaAnalysisData, parts: list[MetaAnalysisData]) -> Iterator[Sentence]:
    for part in (*parts, *[found] * bool(found.overall.between)):
        said = " ".join([_typical(part), *_in_a_new_study(part)])
        is_in_doubt = part.undermines(Severity.NO_CONCLUSION, METRICS["recall"])
        said = at_face_value(said) if is_in_doubt else said
        if part is found:
            yield Sentence(_("{side}: {text}").format(side=_("All"), text=said))
            continue
        yield Sentence(_of_group(part, said), "plain" if is_in_doubt else "lead")
        for caution in beside_the_answer(part):
            yield Sentence(_of_group(part, message_of(caution)), "open")
        yield from (Sentence(_of_group(part, text), "open") for text in _threshold_effect(part))
    yield from widest_gap_sentences(found)
    yield from (*map(Sentence, stakes_sentences(found)), *agreement_note())
    if found.overall.first.classifier.threshold is not None:
        yield Sentence(threshold_sentence(found.overall.first.classifier))


def _groups_table(found: MetaAnalysisData, parts: list[MetaAnalysisData]) -> Section:
    names = fitting((*_TYPICAL, *["precision", "npv"] * bool(found.stated_prevalence)))
    rows: list[list[Cell]] = []
    # All the cases have no typical study where one study is in several groups.
    for figures in (part.overall for part in (*parts, *[found] * bool(found.overall.between))):
        name = group_name(figures.slice) if figures.slice.dimensions else _("All")
        cells = (ValueAndInterval(METRICS[each], figures.in_use[each].estimate) for each in names)
        rows.append([name, Count(figures.size.studies or 0), *cells])
    refs = [MetricRef(METRICS[name]) for name in names]
    header = [_("Summary estimate"), _("Studies"), *map(name_of, refs)]
    blocks: list[Block] = [
        Table(header, rows, "lr" + "l" * len(refs)),
        *population_note(refs, found),
    ]
    picked = _("These are {shown} groups, of {all}. The JSON output has them all.")
    blocks += which_are_shown(found, [part.overall for part in parts], picked)
    return Section("groups", groups_title(found), blocks, needs_title=True)


def study_name(study: Figures, longest: int = 40) -> str:
    """Its name without that of its group."""
    return group_name(Slice(study.slice.dimensions[-1:], study.slice.positions[-1:]), longest)


_TYPICAL = {
    "recall": N_("In the typical study, it finds {share} of the positives ({limits})."),
    "specificity": N_("In the typical study, it clears {share} of the negatives ({limits})."),
}
_BOTH = N_(
    "In the typical study, it finds {recall} of the positives ({recall_limits}) and clears "
    "{specificity} of the negatives ({specificity_limits})."
)
# A reviewer expects every study to be listed, up to about a page of them.
MOST_LISTED = 60


def typical_answer_section(found: MetaAnalysisData) -> Section:
    side = found.overall.first
    said = [_typical(found), *_in_a_new_study(found), *_predictive_values(found)]
    tone: Tone = "lead"
    if side.metrics["recall"].is_withheld:
        tone = "plain"
    elif found.undermines(Severity.NO_CONCLUSION, METRICS["recall"]):
        said[0], tone = at_face_value(said[0]), "plain"
    blocks = [Sentence(text, tone) for text in said]
    blocks += [*map(Sentence, stakes_sentences(found)), *agreement_note()]
    blocks += [Sentence(message_of(each), "open") for each in beside_the_answer(found)]
    blocks += [Sentence(text, "open") for text in _threshold_effect(found)]
    estimates = (side.metrics[name].estimate for name in _TYPICAL)
    if lacking := [each for each in estimates if each.method and each.reason]:
        sentence = _(
            "Some limits are absent: {reason}. [[To have them, leave out --intervals classic|The "
            "default method of intervals would give them]]."
        )
        blocks.append(Sentence(sentence.format(reason=reason(lacking[0])), "open"))
    if side.classifier.threshold is not None:
        blocks.append(Sentence(threshold_sentence(side.classifier)))
    return Section("answer", "", blocks)


def _typical(found: MetaAnalysisData) -> str:
    words = {}
    for name in _TYPICAL:
        each = found.overall.first.metrics[name]
        if not math.isnan(each.value):
            words[name] = percent(each.value)
            words[f"{name}_limits"] = interval(each.metric, each.estimate)
    if not words:
        withheld = names_of(MetricRef(METRICS[name]) for name in _TYPICAL)
        return _("Given the caution above, there is no figure for {metrics}.").format(
            metrics=withheld
        )
    if words.keys() >= _TYPICAL.keys():
        said = _(_BOTH).format(**words)
    else:
        name = next(iter(words))
        said = _(_TYPICAL[name]).format(share=words[name], limits=words[f"{name}_limits"])
    return at_the_default(said) if found.overall.first.classifier.assumed_threshold else said


def _in_a_new_study(found: MetaAnalysisData) -> Iterator[str]:
    return in_a_new_study({name: each.new_study for name, each in found.between.by_metric.items()})


def _threshold_effect(found: MetaAnalysisData) -> Iterator[str]:
    if found.between.threshold_effect:
        yield _(
            "The studies trade recall against specificity, which suggests a threshold effect: "
            "they may not call the same results positive. If so, the summary ROC curve describes "
            "the test better than one point does."
        )


def typical_prevalence(found: MetaAnalysisData) -> str:
    """For the middle of a sentence."""
    estimate = found.overall.first.metrics["prevalence"].estimate
    wording = _("the prevalence of all the cases ({share})")
    if estimate.method == "median":
        wording = _("the studies' median prevalence ({share})")
    return wording.format(share=percent(estimate.value))


def _predictive_values(found: MetaAnalysisData) -> Iterator[str]:
    for figures in found.overall.populations:
        precision, npv = (figures.first.metrics[name].value for name in ("precision", "npv"))
        where = typical_prevalence(found)
        if figures.prevalence:
            where = _("a prevalence of {share}").format(share=stated(figures.prevalence))
        if has_a_truth() and not math.isnan(precision + npv):
            yield _(
                "At {where}, {precision} of its alerts and {npv} of its all-clears would be right "
                "in the typical study."
            ).format(where=where, precision=percent(precision), npv=percent(npv))
        for cost in cost_sentences(figures.first):
            yield _("In the typical study at {where}, {text}").format(
                where=where, text=cost[0].lower() + cost[1:]
            )


def between_section(found: MetaAnalysisData) -> Section:
    size = found.overall.size
    studies = size.studies_with_positives, size.studies_with_negatives
    rows: list[list[Cell]] = []
    for (name, each), number in zip(found.between.by_metric.items(), studies, strict=True):
        typical = found.overall.first.metrics[name]
        cells = _new_study(typical.metric, each.new_study), _tau(each.tau)
        rows += [[name_of(typical.ref), Count(number), *cells]] if number else []
    header = [_("Measure"), _("Studies"), _("In a new study"), _("Spread (tau)")]
    said = [
        _(
            "The summary estimate is that of the typical, or median, study. The range for a new "
            "study is a {level} prediction interval for its true rate. Tau is the standard "
            "deviation of the studies' log odds."
        ).format(level=stated(found.level))
    ]
    if size.has_both_classes and not found.overall.first.metrics["recall"].is_withheld:
        said += _correlation(found)
    if found.settings[opt.INTERVALS] == "classic":
        said.append(_("Classic limits take the spread as known, so they tend to be too narrow."))
    blocks: list[Block] = [Table(header, rows, "lrll"), Sentence(" ".join(said))]
    return Section("between", _("Between studies"), blocks, needs_title=True)


def _correlation(found: MetaAnalysisData) -> Iterator[str]:
    between = found.between
    value, low, high = between.correlation, between.correlation_low, between.correlation_high

    def written(number: float) -> str:
        return decimal(round(number, 3), signed_unit=True)

    if value is None:
        yield _("These studies cannot show how the two log odds are correlated.")
    elif low is None or high is None:
        yield _("The correlation of the two log odds is {value}.").format(value=written(value))
        if abs(round(value, 3)) == 1:
            yield _("That is the edge of its range, where a fit often ends with little data.")
    else:
        yield _("The correlation of the two log odds is {value} ({limits}).").format(
            value=written(value), limits=span(written(low), written(high))
        )
        if high - low > _UNINFORMATIVE:
            yield _("The studies are too few or too alike to settle it; all limits allow for that.")


def _new_study(metric: Metric, estimate: Estimate) -> Cell:
    return _("no interval") if math.isnan(estimate.low) else Interval(metric, estimate)


def _tau(tau: Estimate) -> str:
    value, low, high = (decimal(round(x, 4)) for x in (tau.value, tau.low, tau.high))
    return value if math.isnan(tau.low) else f"{value} ({span(low, high)})"


def each_study_section(found: MetaAnalysisData) -> Section:
    studies = found.groups
    if len(studies) > MOST_LISTED:
        studies = tuple(sorted(shown_groups(found), key=studies.index))
    scored = "roc_auc" in studies[0].leading
    refs = [MetricRef(METRICS[name]) for name in (*_TYPICAL, *["roc_auc"] * scored)]

    def row(name: str, figures: Figures) -> list[Cell]:
        found = (figures.leading.get(ref.id) for ref in refs)
        cells = [ValueAndInterval(each.metric, each.estimate) if each else "" for each in found]
        return [name, Count(figures.size.positives), Count(figures.size.negatives), *cells]

    header = [_("Study"), _("Positives"), _("Negatives"), *map(name_of, refs)]
    typical = row(_("Summary estimate"), found.overall)
    typical[1:3] = "", ""
    rows = [*(row(study_name(study), study) for study in studies), typical]
    blocks: list[Block] = [Table(header, rows, "lrr" + "l" * len(refs))]
    if len(studies) < len(found.groups):
        sentence = _(
            "These are the {shown} weakest of {all} studies. The JSON output has them all."
        )
        blocks.append(
            Sentence(sentence.format(shown=count(len(studies)), all=count(len(found.groups))))
        )
    if scored:
        sentence = _(
            "Measures of scores, such as the AUC, are given for each study and not pooled."
        )
        blocks.append(Sentence(sentence))
    return Section("groups", _("Study by study"), blocks, needs_title=True)


register(
    MetaAnalysisData,
    Outline(
        title=lambda _found: _("Evaluation of a yes/no test across studies"),
        short=lambda found: _sections(found, roomy=False),
        full=lambda found, interactive: _sections(found, roomy=True, sliders=interactive),
        charts=_charts,
    ),
)
