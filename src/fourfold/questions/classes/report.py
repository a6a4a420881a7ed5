"""The report on any number of classes: the answer, the confusions and the methods."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Annotated, TypedDict

from fourfold.core.row import EstimateRow
from fourfold.core.table import Figures
from fourfold.i18n import _, ngettext
from fourfold.options import table as opt
from fourfold.questions.classes.analysis import ClassData, Confusion
from fourfold.questions.classes.tables import (
    MOST_CLASSES_SHOWN,
    averages_section,
    class_differences_section,
    class_groups_section,
    class_matrix_section,
    classes_section,
)
from fourfold.report.blocks import Chart, Item, Section, Sentence
from fourfold.report.names import about, fitting, interval_title, names_of
from fourfold.report.notation import count, exact, interval, percent, stated
from fourfold.report.outline import Outline, pictures, register
from fourfold.report.sections.answer import follow_up
from fourfold.report.sections.cautions import (
    agreement_note,
    at_face_value,
    cautions_section,
    is_undermined,
    of_all_sentence,
    of_answered_sentence,
    undermining_section,
)
from fourfold.report.sections.command import command_of, with_the_command
from fourfold.report.sections.differences import conclusion_section, differences_sections
from fourfold.report.sections.fairness import reference_section
from fourfold.report.sections.methods import (
    about_intervals,
    about_tests,
    follow_up_methods,
    sampling_sentences,
    subgroup_sentence,
)
from fourfold.report.sections.named_metrics import finding_sentence
from fourfold.report.sections.provenance import (
    design_sentences,
    input_section,
    left_out_section,
    left_out_sentence,
    mistakes_section,
    part_section,
)
from fourfold.report.sections.requirements import gate_section, requirements_section
from fourfold.report.sections.subgroups import groups_section
from fourfold.report.sections.two_groups import difference_first
from fourfold.report.shapes import Threshold
from fourfold.stats.multiclass import MICRO_AVERAGES
from fourfold.stats.weighted_kappa import WEIGHTED_KAPPAS
from fourfold.text import listed, quoted


def _sections(found: ClassData, roomy: bool) -> Iterator[Section]:
    yield from (undermining_section(found), left_out_section(found), hints_section(found))
    compared = found.overall.compared
    answer = conclusion_section(found) if compared else class_answer_section(found)
    yield from difference_first(found, [answer])
    yield from [gate_section(found)] if roomy else [requirements_section(found)]
    groups = [groups_section(found, roomy) if compared else class_groups_section(found)]
    groups.append(reference_section(found))
    yield from groups if roomy else []
    own = [confusions_section(found), *[averages_section(found)] * (not compared)]
    if compared:
        yield from (*differences_sections(found), class_differences_section(found))
    yield from _of_the_candidate(own, found)
    if roomy:
        yield from (requirements_section(found, False), cautions_section(found))
        yield pictures(_charts(found))
    yield from _of_the_candidate([class_matrix_section(found), classes_section(found)], found)
    yield from [] if roomy else [*groups, cautions_section(found)]
    yield from (mistakes_section(found), input_section(found))
    yield from [class_methods_section(found)] if roomy else []


def _of_the_candidate(sections: list[Section], found: ClassData) -> list[Section]:
    """The same sections, which beside a baseline say whose they are."""
    if not found.overall.compared:
        return sections
    candidate = found.overall.first.classifier
    return [replace(s, title=about(candidate, s.title), needs_title=True) for s in sections]


def _charts(found: ClassData) -> list[Chart]:
    from fourfold.questions.classes.charts import class_gallery  # loads Matplotlib

    return class_gallery(found)


_MOST_CONFUSIONS = 5


def hints_section(found: ClassData) -> Section:
    """What the figures are of, and how the input may have been misread."""
    said = [*part_section(found).blocks]
    columns = found.ledger.labels.values() if found.ledger and found.ledger.lost else ()
    words = {text for labels in columns for text in labels.missing if text[:1].isalpha()}
    if words and opt.MISSING_VALUE not in found.settings:
        hint = _("Read as missing: {labels}.[[ If one is a class, name it with --keep-label.]]")
        said.append(Sentence(hint.format(labels=listed(sorted(words)))))
    return Section("part", "", said)


def class_answer_section(found: ClassData) -> Section:
    overall = found.overall
    if not overall.size.total:
        return Section(
            "answer", "", [Sentence(_("No case has both a truth and an answer."), "lead")]
        )
    if overall.first.metrics["accuracy"].is_withheld:
        blocks = [Sentence(_what_is_withheld(found))]
    elif is_undermined(overall.first.metrics["accuracy"], found):
        first, *others = _answer(found)
        blocks = [*map(Sentence, (at_face_value(first), *others))]
    else:
        blocks = [Sentence(text, "lead") for text in _answer(found)]
    blocks += [*agreement_note(), *follow_up(found)]
    blocks += map(Sentence, design_sentences(found, beside_the_answer=True))
    if opt.WEIGHT in found.settings:
        note = _("Counts are sums of weights. Cases checked: {n}.")
        blocks.append(Sentence(note.format(n=count(overall.size.total))))
    blocks += map(Sentence, _from_scores(found))
    return Section("answer", "", blocks)


def _from_scores(found: ClassData) -> Iterator[str]:
    """How the scores became predictions, if they did."""
    columns = found.ledger.columns if found.ledger else {}
    if found.thresholds:
        each = [f"{quoted(label)} {exact(at)}" for label, at in found.thresholds.items()]
        shown = each[:MOST_CLASSES_SHOWN] + ["..."] * (len(each) > MOST_CLASSES_SHOWN)
        if len(distinct := {*found.thresholds.values()}) == 1:
            shown = [*map(exact, distinct)]
        yield _("A label is predicted if its score reaches its threshold: {thresholds}.").format(
            thresholds=_("; ").join(shown)
        )
    elif "score" in columns and "pred" not in columns:
        yield _("The prediction is the class with the highest score.")


def _what_is_withheld(found: ClassData) -> str:
    metrics = found.overall.first.metrics
    names = names_of(metrics[name].ref for name in fitting(metrics) if metrics[name].is_withheld)
    return _("Given the caution above, there is no figure for {metrics}.").format(metrics=names)


def _answer(found: ClassData) -> Iterator[str]:
    answered = list(_averages(found.overall, found))
    if found.of_all:
        if of_all := " ".join([*_averages(found.of_all, found), *_further(found.of_all, found)]):
            yield of_all_sentence(of_all)
        if answered:
            yield of_answered_sentence(" ".join([*answered, *_further(found.overall, found)]))
        yield _("Unless they say otherwise, the tables and charts are of those answered.")
    else:
        yield from (*answered, *_weakest(found), *_further(found.overall, found))
    if not answered:
        yield _("No case has all its labels.")


def _averages(figures: Figures, found: ClassData) -> Iterator[str]:
    metrics, classes = figures.first.metrics, found.overall.classes
    # A label that is only ever predicted is an error, and no class to choose among.
    n = len(classes) if found.matrix is None else found.true_classes
    if found.matrix is None:
        sentence = _("It gets all {n} labels right in {share} of the cases{interval}.")
    else:
        sentence = ngettext(
            "With {n} class, it gives the right one in {share} of the cases{interval}.",
            "Among {n} classes, it gives the right one in {share} of the cases{interval}.",
            n,
        )
    if not math.isnan(metrics["accuracy"].value):
        yield sentence.format(n=count(n), **_told(metrics["accuracy"], found))
    if found.true_classes > 1 and not math.isnan(metrics["macro_recall"].value):
        sentence = _("On average over the classes, it finds {share} of their cases{interval}.")
        yield sentence.format(**_told(metrics["macro_recall"], found))


def _further(figures: Figures, found: ClassData) -> Iterator[str]:
    rows = (figures.first.metrics.get(name) for name in MICRO_AVERAGES | WEIGHTED_KAPPAS)
    return (finding_sentence(row, found) for row in rows if row and not math.isnan(row.value))


def _weakest(found: ClassData) -> Iterator[str]:
    if len(true := [each for each in found.overall.classes if _recall(each) >= 0]) < 2:
        return
    least = min(map(_recall, true))
    lowest = [each.slice.level for each in true if _recall(each) == least]
    if len(lowest) < len(true):
        yield _("In this sample, that share is lowest for {labels}: {share}.").format(
            labels=listed(lowest, 3), share=percent(least)
        )


def _recall(one: Figures) -> float:
    return one.first.metrics["recall"].value


def _told(finding: EstimateRow, found: ClassData) -> dict[str, str]:
    limits = _("{interval}: {limits}").format(
        interval=interval_title(found), limits=interval(finding.metric, finding.estimate)
    )
    known = not math.isnan(finding.estimate.low)
    return {"share": percent(finding.value), "interval": f" ({limits})" * known}


def confusions_section(found: ClassData) -> Section:
    items = [Item(_confusion(each)) for each in found.confusions[:_MOST_CONFUSIONS]]
    return Section("confusions", _("Commonest confusions"), items, needs_title=True)


def _confusion(each: Confusion) -> str:
    values = {"truth": quoted(each.truth), "predicted": quoted(each.predicted)}
    if math.isnan(each.share):
        return ngettext(
            "{truth} was taken for {predicted} in {n} case.",
            "{truth} was taken for {predicted} in {n} cases.",
            math.ceil(each.count),
        ).format(n=count(each.count), **values)
    return ngettext(
        "{truth} was taken for {predicted} in {n} case, {share} of that class.",
        "{truth} was taken for {predicted} in {n} cases, {share} of that class.",
        math.ceil(each.count),
    ).format(n=count(each.count), share=percent(each.share), **values)


def class_methods_section(found: ClassData) -> Section:

    overall, ledger = found.overall, found.ledger
    said = [
        _(
            "Each class was evaluated against all the others (classes: {classes}; cases: {cases})."
        ).format(classes=count(len(overall.classes)), cases=count(overall.size.total)),
        left_out_sentence(ledger) if ledger and ledger.lost else _("No row was left out."),
    ]
    if found.matrix is None:
        said.append(_("A case may have several labels, and is right only if all of them are."))
    said += _from_scores(found)
    if order := found.settings[opt.ORDER]:
        sentence = _(
            "Cohen's weighted kappa has linear and quadratic weights, on equal steps in this "
            "order: {labels}."
        )
        said.append(sentence.format(labels=listed(order, MOST_CLASSES_SHOWN)))
    of_a_class = {
        name: finding
        for each in overall.classes
        for name, finding in each.first.metrics.items()
        if finding.estimate.method
    }
    said += [
        _("Each macro average is the mean over the classes in which its measure is defined."),
        *about_intervals(
            _("Two-sided {level} intervals use {methods}."),
            map(overall.first.metrics.__getitem__, fitting(overall.first.metrics)),
            level=stated(found.level),
        ),
        *about_intervals(
            _("For each class, they use {methods}."),
            map(of_a_class.__getitem__, fitting(of_a_class)),
        ),
        *sampling_sentences(found),
        *(
            subgroup_sentence(each.slice, len(found.groups), found.settings)
            for each in found.groups[:1]
        ),
    ]
    if overall.compared:
        wording = _("Two-sided {level} intervals for the paired differences use {methods}.")
        differences = map(overall.differences.__getitem__, fitting(overall.differences))
        said += about_intervals(wording, differences, level=stated(found.level))
        said += about_tests(found)
        sentence = _("The conclusion rests on {metrics}, with Holm's adjustment.")
        said.append(sentence.format(metrics=names_of(row.ref for row in found.primary_differences)))
    said += follow_up_methods(found)
    if found.settings[opt.REQUIRE_EACH]:
        said.append(
            _(
                "Failures across classes or groups were adjusted by Holm's method, and a rule on "
                "recall, precision, F1 or accuracy was also tested on their mean."
            )
        )
    return with_the_command(said, command_of(found))


class ClassKeys(TypedDict, total=False):
    matrix: Annotated[
        Sequence[Sequence[float]], "A row for each true class, a column for each predicted one."
    ]
    confusions: Annotated[Sequence[Confusion], "The ten commonest errors."]
    thresholds: Annotated[Mapping[str, Threshold], "By label: the score that predicts it."]


def _keys(found: ClassData) -> ClassKeys:
    if found.matrix is None:
        return {"thresholds": found.thresholds} if found.thresholds else {}
    return {"confusions": found.confusions, "matrix": found.matrix.tolist()}


register(
    ClassData,
    Outline(
        title=lambda _found: _("Evaluation of a classifier, class by class"),
        short=lambda found: _sections(found, roomy=False),
        full=lambda found, _interactive: _sections(found, roomy=True),
        charts=_charts,
        keys=_keys,
    ),
)
