"""A candidate against a baseline."""

from collections.abc import Iterator

from fourfold.i18n import N_, _
from fourfold.model import confusion as four
from fourfold.report.blocks import Document, Section, Sentence, Table
from fourfold.report.notation import count, figure, interval, p_value, stated, value_of
from fourfold.report.population import at_prevalence
from fourfold.report.sections.answer import threshold_sentence, weights_note
from fourfold.report.sections.policies import SIDES
from fourfold.report.sections.tables import interval_title, name_of, names_of, sample_section
from fourfold.stats.registry import MAIN, METRICS

HEADLINE = ("cost", *MAIN, "fbeta", "roc_auc", "average_precision")
_CLAUSES = {
    "better": N_("the candidate is better on {metrics}"),
    "worse": N_("the candidate is worse on {metrics}"),
    "not_shown": N_("no difference is shown on {metrics}"),
}


def conclusion_section(document: Document) -> Section:
    return Section("answer", "", [*_conclusion(document), *weights_note(document)])


def _conclusion(document: Document) -> Iterator[Sentence]:
    for entry in document.get("at_prevalence") or [document]:
        conclusions = document["conclusions"] | entry["conclusions"]
        clauses = [
            _(wording).format(metrics=names_of(names, document))
            for conclusion, wording in _CLAUSES.items()
            if (names := [name for name in HEADLINE if conclusions.get(name) == conclusion])
        ]
        sentence = _("Against the baseline, {clauses}.").format(clauses=_("; ").join(clauses))
        yield Sentence(at_prevalence(entry.get("prevalence"), sentence), "lead")
    for side, name in SIDES.items():
        if "threshold" in document[side]:
            text = threshold_sentence(document, document[side]["threshold"])
            yield Sentence(_("{side}: {text}").format(side=_(name), text=text))


def changes_section(document: Document) -> Section:
    if "changes" not in document:
        return Section("changes", "", [])
    cases = four.Table(**document["candidate"]["counts"])
    rows = [
        [name, count(changed["gained"]), count(changed["lost"]), count(getattr(cases, members))]
        for members, name in (
            ("positives", _("Truly positive")),
            ("negatives", _("Truly negative")),
        )
        for changed in [document["changes"][members]]
    ]
    header = ["", _("Gained\n(only the candidate right)"), _("Lost\n(only the baseline right)")]
    table = Table([*header, _("Cases")], rows, "lrrr")
    return Section("changes", _("Cases gained and lost"), [table])


def counts_section(document: Document) -> Section:
    """Both matrices, a line each."""
    sides = [side for side in SIDES if "counts" in document[side]]
    rows = [[_(SIDES[side]), *map(count, document[side]["counts"].values())] for side in sides]
    cells = [_("True positives"), _("False positives"), _("False negatives"), _("True negatives")]
    tables = [Table(["", *cells], rows, "lrrrr")] if rows else []
    return Section("counts", _("Confusion matrices"), tables)


def differences_sections(document: Document) -> list[Section]:
    table = _differences(document, document)
    sections = [sample_section("differences", _("Differences"), [table], document)]
    for entry in document.get("at_prevalence", ()):
        title = _("At a prevalence of {prevalence}").format(prevalence=stated(entry["prevalence"]))
        sections.append(Section("prevalence", title, [_differences(entry, document)], True))
    return sections


def _differences(figures: Document, document: Document) -> Table:
    rows = []
    for name in (*HEADLINE, "accuracy", "balanced_accuracy", "mcc", "brier", "log_loss"):
        if found := figures["differences"].get(name):
            metric = METRICS[name]
            values = (figure(metric, figures[side]["metrics"][name]["value"]) for side in SIDES)
            rows.append(
                [
                    name_of(metric, document),
                    *values,
                    value_of(metric, found),
                    interval(metric, found),
                    p_value(found["p"]),
                ]
            )
    header = [_("Measure"), *map(_, SIDES.values()), _("Difference"), interval_title(document), "p"]
    return Table(header, rows, "lrrrlr")
