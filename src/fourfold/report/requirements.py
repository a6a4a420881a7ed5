"""The user's rules, and how each fared."""

from collections.abc import Iterator

from fourfold.i18n import _
from fourfold.report.blocks import Block, Document, Section, Sentence, Table
from fourfold.report.measures import interval_title
from fourfold.report.numbers import figure, interval, percent
from fourfold.report.verdicts import OUTCOMES
from fourfold.stats.registry import METRICS
from fourfold.text import printable


def requirements_section(document: Document) -> Section:
    blocks = list(_blocks(document)) if "requirements" in document else []
    return Section("requirements", _("Requirements"), blocks)


def _blocks(document: Document) -> Iterator[Block]:
    requirements = document["requirements"]
    header = [_("Rule"), _("Outcome"), _("Value"), interval_title(document)]
    yield Table(header, [_row(requirement) for requirement in requirements], "llrl")
    for requirement in requirements:
        if (resampled := requirement.get("out_of_bag", {})).get("rate") is not None:
            yield Sentence(
                _(
                    "{rule} held for the cases left out in {rate} of resamples; "
                    "expect {value} on new data."
                ).format(
                    rule=printable(requirement["rule"]),
                    rate=percent(resampled["rate"]),
                    value=figure(METRICS[requirement["metric"]], resampled["value"]),
                )
            )


def _row(requirement: Document) -> list[str]:
    metric, estimate = METRICS[requirement["metric"]], requirement["estimate"]
    bound = (requirement["bound"],)
    return [
        printable(requirement["rule"]),
        _(OUTCOMES[requirement["outcome"]]),
        figure(metric, estimate["value"], bound),
        interval(metric, estimate, bound),
    ]
