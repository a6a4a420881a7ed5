"""The table of subgroups."""

import math
from collections.abc import Iterator

from fourfold.i18n import _
from fourfold.report.blocks import Block, Document, Section, Sentence, Table
from fourfold.report.notation import count, number, with_limits
from fourfold.report.population import estimates_of
from fourfold.report.sections.tables import in_a_sentence, name_of, population_note
from fourfold.stats.registry import METRICS
from fourfold.text import printable

MOST_GROUPS_SHOWN = 20
GROUP_METRICS = ("recall", "specificity", "precision", "roc_auc", "average_precision")


def group_name(key: Document, longest: int = 40) -> str:
    parts = (_("(empty)") if value is None else value for value in key.values())
    return " / ".join(printable(_shortened(part, longest)) for part in parts)


def _shortened(name: str, longest: int) -> str:
    """In the middle, since long names often differ only at their end."""
    head = (longest - 3) // 2
    return name if len(name) <= longest else f"{name[:head]}...{name[head + 3 - longest :]}"


def group_metrics(document: Document) -> list[str]:
    present = estimates_of(document)
    third = "roc_auc" if "roc_auc" in present else "precision"
    names = (
        ("recall", "specificity", third) if "recall" in present else (third, "average_precision")
    )
    return list(names)


def shown_groups(document: Document) -> list[Document]:
    """All of them in order; or, if they are many, those with a gap and then the weakest."""
    groups: list[Document] = document["groups"]
    if len(groups) <= MOST_GROUPS_SHOWN:
        return groups
    first = group_metrics(document)[0]
    named = [gap["key"] for gap in document["gaps"]] + list(document["weakest"].values())

    def rank(group: Document) -> tuple[bool, float]:
        value = number(estimates_of(group)[first]["value"])
        return group["key"] not in named, math.inf if math.isnan(value) else value

    return sorted(groups, key=rank)[:MOST_GROUPS_SHOWN]


def groups_section(document: Document) -> Section:
    if "groups" not in document:
        return Section("groups", "", [])
    names = " / ".join(map(printable, document["groups"][0]["key"]))
    title = _("Differences by {names}") if "differences" in document else _("By {names}")
    return Section("groups", title.format(names=names), list(_blocks(document)), needs_title=True)


def _blocks(document: Document) -> Iterator[Block]:
    metrics, groups = [METRICS[name] for name in group_metrics(document)], shown_groups(document)

    def row(name: str, figures: Document) -> list[str]:
        size = figures["sample"]["positives"] + figures["sample"]["negatives"]
        return [name, count(size), *(with_limits(m, estimates_of(figures)[m.id]) for m in metrics)]

    yield Table(
        [_("Group"), _("Cases"), *(name_of(metric, document) for metric in metrics)],
        [*(row(group_name(group["key"]), group) for group in groups), row(_("All"), document)],
        "lr" + "l" * len(metrics),
    )
    yield from population_note(group_metrics(document), document)
    if len(groups) < len(document["groups"]):
        yield Sentence(
            _(
                "These are the {shown} weakest of {all} groups. The JSON output has them all."
            ).format(shown=count(len(groups)), all=count(len(document["groups"])))
        )
    for name, key in document["weakest"].items():
        values = {
            "metric": in_a_sentence(name_of(METRICS[name], document)),
            "group": group_name(key),
        }
        sentence = _("The weakest group on {metric} is {group}.").format(**values)
        if {"metric": name, "key": key} not in document["gaps"]:
            sentence += " " + _without_a_gap(document, name, key)
        yield Sentence(sentence)


def _without_a_gap(document: Document, name: str, key: Document) -> str:
    group = next(group for group in document["groups"] if group["key"] == key)
    if estimates_of(group)[name]["low"] is None:
        return _("It has no interval, so nothing tells whether that is chance.")
    if "differences" in document:
        return _("The candidate is not shown to be worse there.")
    return _("Chance could explain that.")
