"""The first lines of a report, for someone who has never heard of recall."""

from collections.abc import Iterator
from typing import Any

from fourfold.i18n import _, ngettext
from fourfold.model.confusion import Table
from fourfold.report.blocks import Document, Section, Sentence, Tone
from fourfold.report.notation import count, decimal, exact, percent, stated
from fourfold.report.population import at_prevalence


def answer_section(document: Document) -> Section:
    # A chosen threshold has its own opening.
    tone: Tone = "plain" if "objective" in document else "lead"
    blocks = [Sentence(text, tone) for text in answer(document)]
    if "threshold" in document and "objective" not in document:
        blocks.append(Sentence(threshold_sentence(document, document["threshold"])))
    return Section("answer", "", [*blocks, *weights_note(document)])


def weights_note(document: Document) -> Iterator[Sentence]:
    if "weight" in document.get("input", {}).get("columns", {}):
        sample = {name: count(size) for name, size in document["sample"].items()}
        note = _(
            "Counts are sums of weights. Cases checked: {positives} positive, {negatives} negative."
        )
        yield Sentence(note.format(**sample))


def answer(document: Document) -> Iterator[str]:
    if "counts" in document:
        yield from _yes_and_no(document)
    if (auc := document["metrics"].get("roc_auc", {}).get("value")) is not None:
        yield _("Its score ranks a positive above a negative {share} of the time.").format(
            share=percent(auc)
        )


def threshold_sentence(document: Document, threshold: Any) -> str:
    if threshold is None:
        return _("With the threshold at never, no case is an alert.")
    if document["settings"].get("lower_is_positive"):
        return _("A score of {threshold} or less is an alert.").format(threshold=exact(threshold))
    return _("A score of {threshold} or more is an alert.").format(threshold=exact(threshold))


def _yes_and_no(document: Document) -> Iterator[str]:
    stated_prevalences = document.get("at_prevalence", ())
    for figures in stated_prevalences or [document]:
        has_cost = figures["metrics"].get("cost", {}).get("value") is not None
        if has_cost and document.get("objective", {}).get("name") != "cost":
            yield at_prevalence(figures.get("prevalence"), _cost(figures))
    yield from _found_and_right(Table(**document["counts"]), document["metrics"])
    for entry in stated_prevalences:
        precision, npv = (entry["metrics"][name]["value"] for name in ("precision", "npv"))
        if precision is not None and npv is not None:
            yield _(
                "At a prevalence of {prevalence}, {precision} of its alerts and {npv} of its "
                "all-clears would be right."
            ).format(
                prevalence=stated(entry["prevalence"]),
                precision=percent(precision),
                npv=percent(npv),
            )


def _cost(figures: Document) -> str:
    return _(
        "Its errors cost {cost} per case, against {always} for always alerting and {never} for "
        "never alerting."
    ).format(
        cost=decimal(figures["metrics"]["cost"]["value"]),
        always=decimal(figures["cost_if"]["always"]),
        never=decimal(figures["cost_if"]["never"]),
    )


def _found_and_right(table: Table, metrics: Document) -> Iterator[str]:
    if table.positives:
        found = _("It finds {share} of the positives ({found} of {all}) and misses {missed}.")
        if not table.fn:
            found = _("It finds {share} of the positives ({found} of {all}) and misses none.")
        yield found.format(
            share=percent(metrics["recall"]["value"]),
            found=count(table.tp),
            all=count(table.positives),
            missed=count(table.fn),
        )
    else:
        yield _("No case is truly positive, so the share that it finds is unknown.")
    if table.predicted_positives:
        right = ngettext(
            "{share} of its alerts are right ({right} of {all}); {wrong} is a false alarm.",
            "{share} of its alerts are right ({right} of {all}); {wrong} are false alarms.",
            table.fp,
        )
        if not table.fp:
            right = _("{share} of its alerts are right ({right} of {all}); none is a false alarm.")
        yield right.format(
            share=percent(metrics["precision"]["value"]),
            right=count(table.tp),
            all=count(table.predicted_positives),
            wrong=count(table.fp),
        )
    else:
        yield _("It raises no alert: it calls every case negative.")
