"""Which population a figure is for: the sample, or one with a prevalence that the user stated."""

from fourfold.i18n import _
from fourfold.report.blocks import Document
from fourfold.report.notation import stated


def stated_prevalence(document: Document) -> float | None:
    """Where there is room for only one, it is the first."""
    return next(iter(document["settings"].get("prevalence", ())), None)


def estimates_of(figures: Document) -> Document:
    """The metrics, or in a comparison their differences, at that prevalence if there is one."""
    key = "differences" if "differences" in figures else "metrics"
    estimates: Document = figures[key] | figures.get("at_prevalence", [figures])[0][key]
    return estimates


def at_prevalence(prevalence: float | None, sentence: str) -> str:
    if prevalence is None:
        return sentence
    return _("At a prevalence of {prevalence}, {text}").format(
        prevalence=stated(prevalence), text=sentence[0].lower() + sentence[1:]
    )


def labelled(label: str, prevalence: float | None, separator: str = "\n") -> str:
    if prevalence is None:
        return label
    where = _("at a prevalence of {prevalence}").format(prevalence=stated(prevalence))
    return label + separator + where if label else where.capitalize()


def of_the_sample(title: str, document: Document) -> str:
    if stated_prevalence(document) is None:
        return title
    return _("{title}, in the sample").format(title=title)
