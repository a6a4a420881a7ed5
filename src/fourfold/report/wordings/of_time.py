"""The cautions about changes over time, and about late labels."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from fourfold.core.results import Shift, Span, Swing, Trend
from fourfold.core.sample import Slice, Thinning
from fourfold.i18n import _, ngettext
from fourfold.report.names import group_name, names_of
from fourfold.report.notation import count, figure, percent
from fourfold.report.wordings.catalogue import wording

_MOST_NAMED = 5


@wording
def latest_period_differs(shifts: list[Shift], of_all: bool) -> str:
    said = []
    named = groupby(shifts[:_MOST_NAMED], lambda each: (each.slice, each.latest.first))
    for (where, start), group in named:
        changes = _("; ").join(
            _("{metric} is {latest}, against {earlier} before").format(
                metric=names_of([each.ref]),
                latest=figure(each.ref.metric, each.latest.value),
                earlier=figure(each.ref.metric, each.earlier.value),
            )
            for each in group
        )
        said.append(_in(where, _("since {start}, {changes}").format(start=start, changes=changes)))
    sentence = _(
        "The latest figures differ: {changes}. The overall figures mix old and new, so they may "
        "not hold today."
    ).format(changes=_joined(said, shifts))
    return " ".join((sentence, *_at_a_half(shifts), *_counting_all(of_all)))


@wording
def trend(trends: list[Trend], ends: tuple[str, str], of_all: bool) -> str:
    said = []
    for each in trends[:_MOST_NAMED]:
        change = _("{metric} fell from {first} to {last}")
        if each.turn:
            change = _("{metric} went from {first} to {turn}, then to {last}")
        elif each.last.value > each.first.value:
            change = _("{metric} rose from {first} to {last}")
        change = change.format(
            metric=names_of([each.ref]),
            first=observed_span(each, each.first, ends[0]),
            turn=each.turn and observed_span(each, each.turn, None),
            last=observed_span(each, each.last, ends[1]),
        )
        said.append(_in(each.slice, change))
    sentence = _(
        "From the first period to the last, {changes}. That trend is more than chance explains, so "
        "the overall figures may not hold today."
    ).format(changes=_joined(said, trends))
    return " ".join((sentence, *_at_a_half(trends), *_counting_all(of_all)))


def observed_span(of: Trend | Swing, span: Span, understood: str | None) -> str:
    """With its periods, unless it is of that one alone."""
    value = figure(of.ref.metric, span.value)
    if span.first != span.last:
        periods = _("{start} to {end}").format(start=span.first, end=span.last)
        return f"{value} ({periods})"
    return value if span.first == understood else f"{value} ({span.first})"


def _in(where: Slice, change: str) -> str:
    if not where.dimensions:
        return change
    return _("in {group}, {change}").format(group=group_name(where), change=change)


def _joined(said: list[str], changes: Sequence[Trend | Shift]) -> str:
    if (more := len(changes) - _MOST_NAMED) > 0:
        said = [*said, ngettext("and {n} more change", "and {n} more changes", more).format(n=more)]
    return _("; ").join(said)


def _counting_all(of_all: bool) -> list[str]:
    return [_("That is of all, with each missing answer as an error.")] * of_all


def _at_a_half(changes: Sequence[Trend | Shift]) -> Iterator[str]:
    if any(each.classifier.rests_on_a_default(each.ref.metric) for each in changes[:_MOST_NAMED]):
        yield _("Figures that need a threshold are at 0.5.")


@wording
def late_labels(thinning: Thinning) -> str:
    said = _(
        "The labels of {periods} are taken to be late: {share} of those cases have a truth, "
        "against {rest} before. They count in the alerts, and in no other figure."
    )
    if not thinning.labelled:
        said = _("From {start} on, no case has a truth: they count in the alerts alone.")
    return said.format(periods=", ".join(thinning.periods), **_shares(thinning))


def thinning_labels(thinning: Thinning, can_weigh: bool) -> str:
    """The words of `labels_depend_on_prediction`, where time is the evidence."""
    said = _(
        "The cases were not labelled evenly: in the last {n} periods, from {start} on, {share} "
        "have a truth, against {rest} before. So the labelled rows alone would give wrong figures. "
        "Remove those periods, or [[give a longer --period|use longer ones]]: up to three are "
        "taken as late."
    ).format(n=count(len(thinning.periods)), **_shares(thinning))
    advice = _(
        "If the prediction and the period alone decided who got a label, [[give "
        "--partly-labelled|the analysis can be run again to allow for that]]."
    )
    return f"{said} {advice}" if can_weigh else said


def _shares(thinning: Thinning) -> dict[str, str]:
    shares = {"share": percent(thinning.share), "rest": percent(thinning.rest)}
    return {"start": thinning.periods[0], **shares}
