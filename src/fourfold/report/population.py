"""Which population a figure is for: the sample, or one with a prevalence that the user stated."""

import math
from collections.abc import Iterable, Iterator

from fourfold.core.confusion import Counts, Table
from fourfold.core.metric import MetricRef
from fourfold.core.results import SampleData
from fourfold.i18n import _
from fourfold.report.blocks import Sentence
from fourfold.report.names import names_of, without_capital
from fourfold.report.notation import stated


def at_prevalence(prevalence: float | None, sentence: str) -> str:
    if prevalence is None:
        return sentence
    return _("At a prevalence of {prevalence}, {text}").format(
        prevalence=stated(prevalence), text=without_capital(sentence)
    )


def labelled(label: str, prevalence: float | None, separator: str = "\n") -> str:
    if prevalence is None:
        return label
    where = _("at a prevalence of {prevalence}").format(prevalence=stated(prevalence))
    return label + separator + where if label else where.capitalize()


def titled(prevalence: float | None) -> str:
    return _("At a prevalence of {prevalence}").format(prevalence=stated(prevalence or 0))


def of_the_sample(title: str, found: SampleData) -> str:
    if found.stated_prevalence is None:
        return title
    return _("{title}, in the sample").format(title=title)


def population_note(refs: Iterable[MetricRef], found: SampleData) -> Iterator[Sentence]:
    """For a table of these metrics, taken from `in_use`."""
    changed = [ref for ref in refs if ref.metric.depends_on_prevalence]
    if changed and (prevalence := found.stated_prevalence):
        note = _("The figures for {metrics} are at a prevalence of {prevalence}.")
        yield Sentence(note.format(metrics=names_of(changed), prevalence=stated(prevalence)))


def drawn_at(found: SampleData) -> float | None:
    """The stated prevalence of the charts. With one class only, there is nothing to reweigh."""
    return found.stated_prevalence if found.overall.size.has_both_classes else None


def prevalence_shown(found: SampleData) -> float:
    """That one, or else the sample's."""
    side = next(side for side in found.overall.performances if side.has_a_table)
    return drawn_at(found) or side.metrics["prevalence"].value


def out_of(table: Table, size: int) -> Counts:
    """The cells for this many cases, as whole numbers that add up class by class."""
    positives = round(table.positives / table.total * size)
    tp = round(table.tp / (table.positives or 1) * positives)
    fp = round(table.fp / (table.negatives or 1) * (size - positives))
    return Counts(tp=tp, fp=fp, fn=positives - tp, tn=size - positives - fp)


def population_for(prevalence: float, least: int, positives: int) -> int:
    """`least` cases, or the first power of ten beyond it that holds that many positives."""
    needed = round(math.log10(positives) - math.log10(prevalence), 9) if prevalence else 0
    return max(least, int(10 ** min(math.ceil(needed), 15)))
