"""A candidate against a baseline."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import cast

from fourfold.audience import current_client
from fourfold.core.caution import Severity
from fourfold.core.estimate import Difference
from fourfold.core.results import SampleData
from fourfold.core.row import EstimateRow
from fourfold.core.sample import UNLABELLED
from fourfold.core.table import Figures
from fourfold.errors import option
from fourfold.i18n import N_, _
from fourfold.options.classifiers import slot_named
from fourfold.report.blocks import (
    Cell,
    Interval,
    PValue,
    Section,
    Sentence,
    Table,
    Value,
    without_limits,
)
from fourfold.report.names import (
    about,
    both_sides,
    fitting,
    interval_title,
    leading,
    name_of,
    names_of,
    side_name,
)
from fourfold.report.notation import value_of
from fourfold.report.population import at_prevalence, titled
from fourfold.report.sections.answer import notes, threshold_sentence
from fourfold.report.sections.labelling import instead_of_the_unknown
from fourfold.report.sections.risks import offered
from fourfold.report.sections.runs import identical_runs
from fourfold.report.sections.tables import in_use_section, sample_section

_CLAUSES = {
    "better": N_("{candidate} is better on {metrics}"),
    "worse": N_("{candidate} is worse on {metrics}"),
    "not_shown": N_("no difference is shown on {metrics}"),
    "unlabelled": N_("the labels tell nothing of {metrics}"),
    "untested": N_("no test is possible on {metrics}"),
}


def conclusion_section(found: SampleData) -> Section:
    return Section("answer", "", [*identical_runs(found), *_conclusion(found), *notes(found)])


def _conclusion(found: SampleData) -> Iterator[Sentence]:
    """Only the primary metrics are judged here. The table has the others, with no correction."""
    differences, sides = found.primary_differences, found.overall.performances
    for prevalence in dict.fromkeys(each.prevalence for each in differences):
        yield _primary([each for each in differences if each.prevalence == prevalence], found)
    if instead_of_the_unknown(overall := found.overall.differences):
        yield Sentence(_against([overall["recall"], overall["specificity"]]))
    if found.of_all:
        yield from map(Sentence, _answered_and_all(found, found.of_all))
    for classifier in (side.classifier for side in sides):
        if classifier.is_cut and not classifier.assumed_threshold:
            yield Sentence(about(classifier, threshold_sentence(classifier)))
        elif classifier.lower_is_positive:
            yield Sentence(about(classifier, _("A lower score points to a positive.")))
    if unchosen := [s.classifier.slot for s in sides if s.classifier.assumed_threshold]:
        flags = option(*(slot_named(slot).threshold for slot in unchosen), joined_by=_(" and "))
        sentence = _(
            "The figures from counts are at a threshold of 0.5, which is only a default, so they "
            "decide nothing.[[ To compare on them, give {options}.]]"
        )
        if has_a_rule_at_the_default(found):
            sentence = _(
                "The figures from counts are at a threshold of 0.5, which is only a default. The "
                "requirements are judged there all the same.[[ To choose another, give {options}.]]"
            )
        yield Sentence(sentence.format(options=current_client()(flags)))


def has_a_rule_at_the_default(found: SampleData) -> bool:
    """Whether a requirement is judged at a threshold that nobody chose."""
    sides = [side.classifier for side in found.overall.performances]
    return any(
        side.rests_on_a_default(judged.row.metric)
        for judged in found.requirements
        for side in (sides if judged.row.against else [judged.row.classifier])
    )


def _primary(differences: list[EstimateRow], found: SampleData) -> Sentence:
    first = differences[0]
    sides = [side.classifier for side in found.overall.performances]
    doubts = (c for c in found.cautions if c.code != "abstains")
    if any(c.undermines_figure(Severity.NO_WINNER, first.metric, first.slice) for c in doubts):
        sentence = _("Given the caution above, there is no conclusion on {metrics}.")
    elif any(side.rests_on_a_default(first.metric) for side in sides):
        sentence = _("Without a chosen threshold, there is no conclusion on {metrics}.")
    else:
        return Sentence(at_prevalence(first.prevalence, _against(differences)), "lead")
    return Sentence(sentence.format(metrics=names_of(each.ref for each in differences)))


def _answered_and_all(found: SampleData, of_all: Figures) -> Iterator[str]:
    names = dict.fromkeys(each.ref.id for each in found.primary_differences)
    for answered, whole in zip(
        found.overall.as_used.performances, of_all.as_used.performances, strict=True
    ):
        said = (
            _("{metric} {all} of all, {answered} of those answered by both").format(
                metric=names_of([each.ref]),
                answered=value_of(each.metric, each.estimate),
                all=value_of(each.metric, whole.metrics[name].estimate),
            )
            for name, each in answered.metrics.items()
            if name in names
        )
        yield about(answered.classifier, _("; ").join(said) + ".")
    yield _("Unless they say otherwise, the tables and charts are of those answered.")


def _after_the_named(found: SampleData, *more: str) -> list[str]:
    usual = fitting(("cost", *leading(), "fbeta", "roc_auc", "average_precision", *more))
    return list(dict.fromkeys((*(ref.id for ref in found.named), *usual)))


def _outcome(difference: EstimateRow) -> str | None:
    if difference.metric.upper_limit_only:
        return "untested"
    return "unlabelled" if difference.estimate.reason == UNLABELLED else difference.conclusion


def _against(differences: list[EstimateRow]) -> str:
    clauses = [
        _(wording).format(metrics=_(" and ").join(map(_with_its_size, alike)), **both_sides())
        for conclusion, wording in _CLAUSES.items()
        if (alike := [each for each in differences if _outcome(each) == conclusion])
    ]
    return _("Against {baseline}, {clauses}.").format(clauses=_("; ").join(clauses), **both_sides())


def _with_its_size(each: EstimateRow) -> str:
    name = names_of([each.ref])
    if math.isnan(each.value):
        return name
    return _("{metric} ({difference})").format(
        metric=name, difference=value_of(each.metric, each.estimate)
    )


def differences_sections(found: SampleData) -> Iterator[Section]:
    overall = found.overall
    if found.of_all:
        title = _("Differences, with each missing answer as an error")
        whole = in_use_section("differences", title, [_table(found.of_all.as_used, found)], found)
        yield replace(whole, id="of-all", needs_title=True)
    table = _table(overall.as_used, found)
    title = _("Differences, of those answered") if found.of_all else _("Differences")
    section = in_use_section("differences", title, [table] if table.rows else [], found)
    yield replace(section, needs_title=section.needs_title or bool(found.of_all))
    for figures in overall.at_prevalence[1:]:
        yield Section("prevalence", titled(figures.prevalence), [_table(figures, found)], True)
    if overall.at_prevalence:
        changed = {name: overall.differences[name] for name in overall.at_prevalence[0].differences}
        table = _table(replace(overall, differences=changed), found)
        yield sample_section("others", _("Differences"), [table] if table.rows else [], found)


def tabled_differences(figures: Figures, found: SampleData) -> Iterator[EstimateRow]:
    usual = _after_the_named(found, "accuracy", "balanced_accuracy", "mcc", "brier", "log_loss")
    usual += [name for name in offered(("observed_expected", "ici"), found) if name not in usual]
    for name in fitting(figures.differences) if found.headline else usual:
        if (each := figures.differences.get(name)) and not (
            each.is_withheld and name not in leading()
        ):
            yield each


def _table(figures: Figures, found: SampleData) -> Table:
    rows: list[list[Cell]] = []
    for each in tabled_differences(figures, found):
        metric, difference = each.metric, cast(Difference, each.estimate)
        own = (
            Value(metric, without_limits(s.metrics[each.ref.id].estimate))
            for s in figures.performances
        )
        between = Value(metric, difference), Interval(metric, difference), PValue(difference.p)
        rows.append([name_of(each.ref), *own, *between])
    sides = (side_name(side.classifier) for side in figures.performances)
    return Table(
        [_("Measure"), *sides, _("Difference"), interval_title(found), _("p-value")], rows, "lrrrlr"
    )
