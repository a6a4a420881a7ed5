"""Several studies: the typical one, their spread, and each by itself."""

import math
from collections.abc import Iterator

from fourfold.core.caution import Severity
from fourfold.core.estimate import Estimate
from fourfold.core.figures import Figures
from fourfold.core.kinds.studies import MetaAnalysisData
from fourfold.core.metric import Metric, MetricRef
from fourfold.i18n import N_, _
from fourfold.options import table as opt
from fourfold.report.blocks import (
    Block,
    Cell,
    Count,
    Interval,
    Section,
    Sentence,
    Table,
    Tone,
    ValueAndInterval,
)
from fourfold.report.names import group_name, has_a_truth, name_of, reason
from fourfold.report.notation import count, decimal, interval, percent, span, stated
from fourfold.report.sections.answer import threshold_sentence
from fourfold.report.sections.cautions import (
    agreement_note,
    at_face_value,
    beside_the_answer,
    message_of,
)
from fourfold.report.sections.costs import cost_sentences, stakes_sentences
from fourfold.report.sections.subgroups import shown_groups
from fourfold.stats.registry import METRICS

_TYPICAL = {
    "recall": N_("In the typical study, it finds {share} of the positives ({limits})."),
    "specificity": N_("In the typical study, it clears {share} of the negatives ({limits})."),
}
_BOTH = N_(
    "In the typical study, it finds {recall} of the positives ({recall_limits}) and clears "
    "{specificity} of the negatives ({specificity_limits})."
)
# A reviewer expects every study to be listed, up to about a page of them.
_MOST_LISTED = 60


def typical_answer_section(found: MetaAnalysisData) -> Section:
    side = found.overall.first
    said = [_typical(found), *_in_a_new_study(found), *_predictive_values(found)]
    tone: Tone = "lead"
    if found.undermines(Severity.NO_CONCLUSION, METRICS["recall"]):
        said[0], tone = at_face_value(said[0]), "plain"
    blocks = [Sentence(text, tone) for text in said]
    blocks += [*map(Sentence, stakes_sentences(found)), *agreement_note()]
    blocks += [Sentence(message_of(each), "open") for each in beside_the_answer(found)]
    estimates = (side.metrics[name].estimate for name in _TYPICAL)
    if lacking := [each for each in estimates if each.method and each.reason]:
        sentence = _(
            "Some limits are absent: {reason}. To have them, leave out --intervals classic."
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
    if found.overall.size.has_both_classes:
        return _(_BOTH).format(**words)
    name = next(iter(words))
    return _(_TYPICAL[name]).format(share=words[name], limits=words[f"{name}_limits"])


def _in_a_new_study(found: MetaAnalysisData) -> Iterator[str]:
    ranges = {
        name: interval(METRICS[name], each.new_study)
        for name, each in found.between.by_metric.items()
        if not math.isnan(each.new_study.low)
    }
    if len(ranges) == 2:
        yield _(
            "In a new study, expect it to find {recall} of the positives and to clear "
            "{specificity} of the negatives."
        ).format(**ranges)
    elif "recall" in ranges:
        yield _("In a new study, expect it to find {recall} of the positives.").format(**ranges)
    elif ranges:
        yield _("In a new study, expect it to clear {specificity} of the negatives.").format(
            **ranges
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
            "The range for a new study is a {level} prediction interval for its true rate. Tau is "
            "the standard deviation of the studies' log odds."
        ).format(level=stated(found.level))
    ]
    if (correlation := found.between.correlation) is not None:
        wording = _("The correlation of the two log odds is {value}.")
        said.append(wording.format(value=decimal(round(correlation, 3), signed_unit=True)))
    if found.settings[opt.INTERVALS] == "classic":
        said.append(_("Classic limits take the spread as known, so they tend to be too narrow."))
    blocks: list[Block] = [Table(header, rows, "lrll"), Sentence(" ".join(said))]
    return Section("between", _("Between studies"), blocks, needs_title=True)


def _new_study(metric: Metric, estimate: Estimate) -> Cell:
    return _("no interval") if math.isnan(estimate.low) else Interval(metric, estimate)


def _tau(tau: Estimate) -> str:
    value, low, high = (decimal(round(x, 4)) for x in (tau.value, tau.low, tau.high))
    return value if math.isnan(tau.low) else f"{value} ({span(low, high)})"


def each_study_section(found: MetaAnalysisData) -> Section:
    studies = found.groups if len(found.groups) <= _MOST_LISTED else shown_groups(found)
    scored = "roc_auc" in studies[0].leading
    refs = [MetricRef(METRICS[name]) for name in (*_TYPICAL, *["roc_auc"] * scored)]

    def row(name: str, figures: Figures) -> list[Cell]:
        found = (figures.leading.get(ref.id) for ref in refs)
        cells = [ValueAndInterval(each.metric, each.estimate) if each else "" for each in found]
        return [name, Count(figures.size.positives), Count(figures.size.negatives), *cells]

    header = [_("Study"), _("Positives"), _("Negatives"), *map(name_of, refs)]
    typical = row(_("Typical study"), found.overall)
    typical[1:3] = "", ""
    rows = [*(row(group_name(study.slice), study) for study in studies), typical]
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
