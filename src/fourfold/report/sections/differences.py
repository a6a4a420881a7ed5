"""A candidate against a baseline."""

from collections.abc import Iterator
from dataclasses import replace
from typing import cast

from fourfold.i18n import N_, _
from fourfold.model.estimate import Difference, Estimate
from fourfold.model.figures import Figures
from fourfold.model.finding import Finding, Reach
from fourfold.model.findings import SampleFindings
from fourfold.model.labelling import UNLABELLED
from fourfold.report.blocks import Section, Sentence, Table
from fourfold.report.emphasis import fitting, leading
from fourfold.report.names import (
    about,
    both_sides,
    class_titles,
    interval_title,
    name_of,
    names_of,
    side_name,
)
from fourfold.report.population import at_prevalence, titled
from fourfold.report.sections.advice import at_face_value
from fourfold.report.sections.answer import notes, threshold_sentence
from fourfold.report.sections.sampling.who_was_labelled import instead_of_the_unknown
from fourfold.report.sections.tables import counted_section, in_use_section, matrix, sample_section
from fourfold.report.table_cells import Cell, Count, Interval, PValue, Value

_CLAUSES = {
    "better": N_("{candidate} is better on {metrics}"),
    "worse": N_("{candidate} is worse on {metrics}"),
    "not_shown": N_("no difference is shown on {metrics}"),
    "unlabelled": N_("the labels tell nothing of {metrics}"),
}


def conclusion_section(found: SampleFindings) -> Section:
    return Section("answer", "", [*_conclusion(found), *notes(found)])


def _conclusion(found: SampleFindings) -> Iterator[Sentence]:
    for figures in found.overall.populations:
        there = {**found.overall.differences, **figures.differences}
        # The probabilities are news only where they differ.
        differing = ["brier"] * ("brier" in there and there["brier"].conclusion != "not_shown")
        headline = [
            there[name]
            for name in _after_the_named(found, *instead_of_the_unknown(there), *differing)
            if name in there
        ]
        standing = [each for each in headline if not found.doubts(Reach.NO_WINNER, each.metric)]
        doubted = [each for each in standing if found.doubts(Reach.UNDERMINES, each.metric)]
        if sound := [each for each in standing if each not in doubted]:
            yield Sentence(at_prevalence(figures.prevalence, _against(sound)), "lead")
        if doubted:
            yield Sentence(at_face_value(at_prevalence(figures.prevalence, _against(doubted))))
    differences = found.overall.differences
    headline = [differences[name] for name in _after_the_named(found) if name in differences]
    if void := [each.ref for each in headline if found.doubts(Reach.NO_WINNER, each.metric)]:
        sentence = _("Given the caution above, there is no conclusion on {metrics}.")
        yield Sentence(sentence.format(metrics=names_of(void)))
    for classifier in (side.classifier for side in found.overall.performances):
        if classifier.threshold is not None:
            yield Sentence(about(classifier, threshold_sentence(classifier)))
        elif classifier.lower_is_positive:
            yield Sentence(about(classifier, _("A lower score points to a positive.")))


def _after_the_named(found: SampleFindings, *more: str) -> list[str]:
    usual = fitting(("cost", *leading(), "fbeta", "roc_auc", "average_precision", *more))
    return list(dict.fromkeys((*(ref.id for ref in found.named), *usual)))


def _outcome(difference: Finding) -> str | None:
    return "unlabelled" if difference.estimate.reason == UNLABELLED else difference.conclusion


def _against(differences: list[Finding]) -> str:
    clauses = [
        _(wording).format(metrics=names_of(refs), **both_sides())
        for conclusion, wording in _CLAUSES.items()
        if (refs := [each.ref for each in differences if _outcome(each) == conclusion])
    ]
    return _("Against {baseline}, {clauses}.").format(clauses=_("; ").join(clauses), **both_sides())


def changes_section(found: SampleFindings) -> Section:
    if not (changes := found.overall.changes) or not found.overall.first.counts:
        return Section("changes", "", [])
    cases = found.overall.first.table
    rows: list[list[Cell]] = [
        [name, Count(change.gained), Count(change.lost), Count(size)]
        for name, change, size in (
            (class_titles()[0], changes.positives, cases.positives),
            (class_titles()[1], changes.negatives, cases.negatives),
        )
    ]
    header = _("Gained\n(only {candidate} right)"), _("Lost\n(only {baseline} right)")
    table = Table(["", *(each.format(**both_sides()) for each in header), _("Cases")], rows, "lrrr")
    return counted_section("changes", _("Cases gained and lost"), [table], found)


def counts_section(found: SampleFindings, roomy: bool) -> Section:
    """Both matrices: whole, or a line each."""
    sides = {s.classifier.slot: s.counts for s in found.overall.performances if s.counts}
    tables = [matrix(counts, side_name(slot), slot) for slot, counts in sides.items()]
    if sides and not roomy:
        cells = _("True positives"), _("False positives"), _("False negatives"), _("True negatives")
        rows: list[list[Cell]] = [
            [side_name(slot), *map(Count, vars(c).values())] for slot, c in sides.items()
        ]
        tables = [Table(["", *cells], rows, "lrrrr")]
    return counted_section("counts", _("Confusion matrices"), tables, found)


def differences_sections(found: SampleFindings) -> Iterator[Section]:
    overall = found.overall
    yield in_use_section("differences", _("Differences"), [_table(overall.as_used, found)], found)
    for figures in overall.at_prevalence[1:]:
        yield Section("prevalence", titled(figures.prevalence), [_table(figures, found)], True)
    if overall.at_prevalence:
        changed = {name: overall.differences[name] for name in overall.at_prevalence[0].differences}
        table = _table(replace(overall, differences=changed), found)
        yield sample_section("others", _("Differences"), [table] if table.rows else [], found)


def _table(figures: Figures, found: SampleFindings) -> Table:
    rows: list[list[Cell]] = []
    for name in _after_the_named(
        found, "accuracy", "balanced_accuracy", "mcc", "brier", "log_loss"
    ):
        if each := figures.differences.get(name):
            metric, difference = each.metric, cast(Difference, each.estimate)
            own = (Value(metric, Estimate(s.metrics[name].value)) for s in figures.performances)
            between = Value(metric, difference), Interval(metric, difference), PValue(difference.p)
            rows.append([name_of(each.ref), *own, *between])
    sides = (side_name(side.classifier) for side in figures.performances)
    return Table(
        [_("Measure"), *sides, _("Difference"), interval_title(found), _("p-value")], rows, "lrrrlr"
    )
