"""The matrix and the tables of metrics."""

import math
from collections.abc import Iterable, Iterator, Sequence

from fourfold.i18n import N_, _, ngettext
from fourfold.model import confusion as four
from fourfold.model.metric import Metric
from fourfold.report.blocks import Block, Document, Section, Sentence, Table
from fourfold.report.notation import count, interval, plain, stated, value_of
from fourfold.report.population import of_the_sample, stated_prevalence
from fourfold.stats.registry import COUNT_METRICS, MAIN, METRICS, SCORE_METRICS

_REASONS = {
    "no_positives": N_("there is no positive case"),
    "no_negatives": N_("there is no negative case"),
    "no_predicted_positives": N_("it raised no alert"),
    "no_predicted_negatives": N_("it gave no all-clear"),
    "no_cases": N_("there is no case"),
    "perfect_separation": N_("the scores separate the classes perfectly"),
    "constant_scores": N_("all the scores are equal"),
    "certain_and_wrong": N_("a probability of exactly 0 or 1 was wrong"),
    "no_convergence": N_("the fit does not settle"),
    "too_few_cases": N_("there are too few cases to resample"),
    "too_few_clusters": N_("there are too few clusters"),
    "no_interval": N_("the method has no interval for these data"),
}


def reason(estimate: Document) -> str:
    return _(_REASONS[estimate["reason"]])


def name_of(metric: Metric, document: Document) -> str:
    if metric.id == "fbeta":
        return f"{_(metric.name)} ({plain(document['settings']['beta'])})"
    return _(metric.short_name or metric.name)


def in_a_sentence(name: str) -> str:
    """Without its capital, unless it is an acronym or a person's name."""
    keeps = not name[1:2].islower() or name.startswith(("Youden", "Brier"))
    return name if keeps else name[0].lower() + name[1:]


def names_of(names: Iterable[str], document: Document) -> str:
    *others, last = (in_a_sentence(name_of(METRICS[name], document)) for name in names)
    return _("{others} and {last}").format(others=", ".join(others), last=last) if others else last


def interval_title(document: Document) -> str:
    return _("{level} interval").format(level=stated(document["level"]))


def cell_names(counts: Document) -> dict[str, str]:
    tp, fp, fn, tn = (counts[cell] for cell in four.Table._fields)
    return {
        "tp": ngettext("true positive", "true positives", tp),
        "fp": ngettext("false positive\n(type I error)", "false positives\n(type I errors)", fp),
        "fn": ngettext("false negative\n(type II error)", "false negatives\n(type II errors)", fn),
        "tn": ngettext("true negative", "true negatives", tn),
    }


def out_of(table: four.Table, size: int) -> dict[str, int]:
    """The cells for this many cases, as whole numbers that add up class by class."""
    positives = round(table.positives / table.total * size)
    tp = round(table.tp / (table.positives or 1) * positives)
    fp = round(table.fp / (table.negatives or 1) * (size - positives))
    return {"tp": tp, "fp": fp, "fn": positives - tp, "tn": size - positives - fp}


def population_for(prevalence: float, least: int, positives: int) -> int:
    """`least` cases, or the first power of ten beyond it that holds that many positives."""
    needed = round(math.log10(positives) - math.log10(prevalence), 9) if prevalence else 0
    return max(least, int(10 ** min(math.ceil(needed), 15)))


def matrix(counts: Document, name: str = "") -> Table:
    table = four.Table(**counts)
    cell = {key: f"{count(counts[key])}\n{words}" for key, words in cell_names(counts).items()}
    return Table(
        [name, _("Truly positive"), _("Truly negative"), _("Total")],
        [
            [_("Predicted positive"), cell["tp"], cell["fp"], count(table.predicted_positives)],
            [_("Predicted negative"), cell["fn"], cell["tn"], count(table.predicted_negatives)],
            [_("Total"), count(table.positives), count(table.negatives), count(table.total)],
        ],
        "lllr",
        "matrix",
    )


def matrix_section(document: Document) -> Section:
    blocks = [matrix(document["counts"])] if "counts" in document else []
    return Section("matrix", _("Confusion matrix"), blocks)


def explained(
    names: Iterable[str], metrics: Document, document: Document, counts: Document | None = None
) -> Table:
    """Metrics with their meaning and, given the counts, their fraction."""
    table = None if counts is None else four.Table(**counts)
    rows = []
    for name in filter(metrics.__contains__, names):
        metric, estimate = METRICS[name], metrics[name]
        row = [
            name_of(metric, document),
            value_of(metric, estimate),
            interval(metric, estimate),
        ]
        if table:
            terms = COUNT_METRICS[name].fraction
            row.append("/".join(map(count, terms(table))) if terms else "")
        rows.append([*row, reason(estimate) if estimate["value"] is None else _(metric.meaning)])
    cases = [_("Cases")] if table else []
    header = [_("Measure"), _("Value"), interval_title(document), *cases, _("Meaning")]
    return Table(header, rows, "lrlrl" if table else "lrll", "explained")


def sample_section(name: str, title: str, blocks: Sequence[Block], document: Document) -> Section:
    """Beside a stated prevalence, the sample's own figures must say whose they are."""
    needs_title = stated_prevalence(document) is not None
    return Section(name, of_the_sample(title, document), blocks, needs_title)


def population_note(names: Iterable[str], document: Document) -> Iterator[Sentence]:
    """For a table of these metrics, taken from `estimates_of`."""
    changed = [name for name in names if METRICS[name].depends_on_prevalence]
    if changed and (prevalence := stated_prevalence(document)):
        note = _("The figures for {metrics} are at a prevalence of {prevalence}.")
        yield Sentence(
            note.format(metrics=names_of(changed, document), prevalence=stated(prevalence))
        )


def measures_section(document: Document) -> Section:
    counts = document.get("counts")
    blocks = [explained(MAIN, document["metrics"], document, counts)] if counts else []
    return sample_section("measures", _("Main measures"), blocks, document)


def scores_section(document: Document) -> Section:
    table = explained(SCORE_METRICS, document["metrics"], document)
    title = of_the_sample(_("Over all thresholds"), document)
    return Section("scores", title, [table] if table.rows else [], needs_title=True)


def other_names(document: Document) -> list[str]:
    return [name for name in COUNT_METRICS if name in document["metrics"] and name not in MAIN]


def others_section(document: Document) -> Section:
    metrics = document["metrics"]
    rows = [
        [
            name_of(METRICS[name], document),
            value_of(METRICS[name], metrics[name]),
            interval(METRICS[name], metrics[name], unit=False),
        ]
        for name in other_names(document)
    ]
    table = Table([_("Measure"), _("Value"), _("Interval")], rows, "lrl", "compact")
    return sample_section("others", _("Other measures"), [table] if rows else [], document)


def prevalence_sections(document: Document) -> list[Section]:
    sections = []
    for entry in document.get("at_prevalence", ()):
        shown = (*MAIN, "fbeta", "accuracy", "alert_rate", "cost", *SCORE_METRICS)
        blocks: list[Block] = [explained(shown, entry["metrics"], document)]
        title = _("At a prevalence of {prevalence}").format(prevalence=stated(entry["prevalence"]))
        sections.append(Section("prevalence", title, blocks, needs_title=True))
    return sections
