"""The size of a study."""

from collections.abc import Iterator

from fourfold.i18n import _, ngettext
from fourfold.report.blocks import Block, Document, Section, Sentence, Table
from fourfold.report.notation import count, interval, percent, stated
from fourfold.report.sections.tables import name_of
from fourfold.stats.registry import METRICS
from fourfold.text import printable


def plan_section(document: Document) -> Section:
    return Section("answer", "", list(_blocks(document)))


def _blocks(document: Document) -> Iterator[Block]:
    goals, positives, negatives = (document[key] for key in ("goals", "positives", "negatives"))
    needed = {
        "recall": ngettext("{n} positive", "{n} positives", positives).format(n=count(positives)),
        "specificity": ngettext("{n} negative", "{n} negatives", negatives).format(
            n=count(negatives)
        ),
    }
    classes = [text for name, text in needed.items() if any(g["metric"] == name for g in goals)]
    yield Sentence(_("Cases needed: {classes}.").format(classes=", ".join(classes)), "lead")
    for prevalence in document["settings"].get("prevalence", ()):
        sentence = _(
            "At a prevalence of {prevalence}, that takes {total} cases in all, on average. "
            "Go on until each class has its number."
        )
        yield Sentence(
            sentence.format(prevalence=stated(prevalence), total=count(document["total"]))
        )
    level = stated(document["level"])
    header = [_("Goal"), _("Expected"), _("Cases"), _("{level} interval then").format(level=level)]
    rows = [
        [
            _goal(goal, document),
            stated(goal["expected"]),
            count(goal["cases"]),
            interval(METRICS[goal["metric"]], goal),
        ]
        for goal in goals
    ]
    yield Table(header, rows, "lrrl")
    yield Sentence(_("This assumes independent cases. Several from one patient count for less."))


def _goal(goal: Document, document: Document) -> str:
    if "rule" in goal:
        return _("Prove {rule}, with a power of {power}").format(
            rule=printable(goal["rule"]), power=percent(goal["power"])
        )
    return _("{metric}, with a margin of {margin}").format(
        metric=name_of(METRICS[goal["metric"]], document), margin=stated(goal["margin"])
    )
