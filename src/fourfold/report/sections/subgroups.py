"""The table of subgroups."""

import math
from collections.abc import Iterator, Sequence
from functools import partial

from fourfold.core.metric import MetricRef
from fourfold.core.results import SampleData
from fourfold.core.row import EstimateRow
from fourfold.core.table import Figures
from fourfold.i18n import _
from fourfold.options.parsers import LONGEST_LINE
from fourfold.report.blocks import (
    Block,
    Cell,
    Count,
    Section,
    Sentence,
    Table,
    Value,
    ValueAndInterval,
    without_limits,
)
from fourfold.report.names import (
    as_errors,
    both_sides,
    column_title,
    fitting,
    group_name,
    has_a_truth,
    name_of,
    names_of,
    side_name,
)
from fourfold.report.notation import count, difference, value_of
from fourfold.report.population import population_note
from fourfold.report.sections.over_time import calendar_sentences, period_name

MOST_GROUPS_SHOWN = 20


def group_metrics(found: SampleData) -> list[MetricRef]:
    present = found.overall.leading
    if found.headline:
        return [present[name].ref for name in fitting(found.headline)]
    third = "roc_auc" if "roc_auc" in present else "precision" if has_a_truth() else "accuracy"
    names = (
        ("recall", "specificity", third) if "recall" in present else (third, "average_precision")
    )
    is_validated = found.overall.first.classifier.is_risk_model and "recall" not in present
    if is_validated and "observed_expected" in present:
        names = (third, "observed_expected", "calibration_slope")
    return [present[name].ref for name in fitting(names)]


def is_by_period(found: SampleData) -> bool:
    return found.timeline is not None and len(found.groups[0].slice.dimensions) == 1


def shown_groups(found: SampleData) -> Sequence[Figures]:
    """All of them in order; or, if they are many, the last periods, or else the weakest."""
    if len(found.groups) <= MOST_GROUPS_SHOWN:
        return found.groups
    if periods := last_periods(found):
        return periods
    first = group_metrics(found)[0].id
    named = {each.slice for each in (*found.gaps, *found.weakest)}

    def rank(group: Figures) -> tuple[bool, float]:
        value = group.in_use[first].value
        return group.slice not in named, math.inf if math.isnan(value) else value

    return sorted(found.groups, key=rank)[:MOST_GROUPS_SHOWN]


def groups_section(found: SampleData, roomy: bool) -> Section:
    if not found.groups:
        return Section("groups", "", [])
    tables, said = (
        [*_blocks(found.as_decided, roomy)],
        [*weakest_sentences(found.as_decided, roomy)],
    )
    blocks = [*said, *tables] if roomy else [*tables, *said]
    return Section("groups", as_errors(groups_title(found), found.of_all), blocks, needs_title=True)


def groups_title(found: SampleData) -> str:
    title = _("Differences by {names}") if found.overall.compared else _("By {names}")
    names = (
        period_name(found.settings) if each.calendar else column_title(each.name)
        for each in found.groups[0].slice.dimensions
    )
    return title.format(names=" / ".join(names))


def last_periods(found: SampleData) -> Sequence[Figures]:
    """The groups to show if they are many periods; otherwise none."""
    if len(found.groups) <= MOST_GROUPS_SHOWN or not is_by_period(found):
        return ()
    late = _too_recent_to_show(found)
    return [each for each in found.groups if group_name(each.slice) not in late][
        -MOST_GROUPS_SHOWN:
    ]


def _too_recent_to_show(found: SampleData) -> Sequence[str]:
    """The periods with no figure. They would fill the table, unless alerts were asked for."""
    asks_for_alerts = any(ref.id in ("alerts", "alert_rate") for ref in found.named)
    return found.timeline.late if found.timeline and not asks_for_alerts else ()


def which_are_shown(found: SampleData, shown: Sequence[Figures], picked: str) -> Iterator[Sentence]:
    """The notes under a table of groups. `picked` says how those were, unless they are periods."""
    if len(shown) < len(found.groups):
        if is_by_period(found):
            picked = _("These are the last {shown} of {all} periods. The JSON output has them all.")
            if _too_recent_to_show(found):
                picked = _(
                    "These are the last {shown} periods that can be judged, of {all}. The JSON "
                    "output has them all."
                )
        sizes = {"shown": count(len(shown)), "all": count(len(found.groups))}
        yield Sentence(picked.format(**sizes, **both_sides()))
    yield from calendar_sentences(found)


def _blocks(found: SampleData, roomy: bool) -> Iterator[Block]:
    refs, groups, compared = group_metrics(found), shown_groups(found), found.overall.compared
    asked = [ref for ref in found.named if ref not in refs]
    name = partial(group_name, longest=LONGEST_LINE) if roomy else group_name
    named = [*((name(group.slice), group) for group in groups), (_("All"), found.overall)]
    size = _("Labelled") if found.labelling else _("Cases")
    yield from (
        (_side_by_side(ref, named, size) for ref in (*asked, *refs))
        if compared
        else [_table(each, named, size) for each in (asked, refs) if each]
    )
    yield from population_note([*asked, *refs], found)
    picked = _("These are the {shown} weakest of {all} groups. The JSON output has them all.")
    if compared:
        picked = _(
            "These are the {shown} groups, of {all}, in which {candidate} gains least. "
            "The JSON output has them all."
        )
    yield from which_are_shown(found, groups, picked)


def weakest_sentences(found: SampleData, roomy: bool) -> Iterator[Sentence]:
    """For each metric watched: the weakest group, how far behind it is, and if that is chance."""
    name = partial(group_name, longest=LONGEST_LINE) if roomy else group_name
    compared = found.overall.compared
    trending = found.timeline.changing if found.timeline else ()
    tested = [each.gap.ref for each in found.two_groups]
    for lowest in (each for each in found.weakest if each.ref not in tested):
        sentence = _("The weakest group on {metric} is {group}.")
        if compared and lowest.value < 0:
            sentence = _("Against {baseline}, {candidate} loses most on {metric} in {group}.")
        elif compared:
            sentence = _("Against {baseline}, {candidate} gains least on {metric} in {group}.")
        sentence = sentence.format(
            metric=names_of([lowest.ref]), group=name(lowest.slice), **both_sides()
        )
        said = [sentence, *_size_of_the_gap(lowest, found.overall)]
        if any((gap.ref, gap.slice) == (lowest.ref, lowest.slice) for gap in found.gaps):
            loss, gap = _("That loss is beyond chance."), _("That gap is beyond chance.")
            said.append(loss if compared else gap)
        elif lowest.ref not in trending:
            said.append(_without_a_gap(lowest))
        yield Sentence(" ".join(said))


def _size_of_the_gap(lowest: EstimateRow, overall: Figures) -> Iterator[str]:
    metric = lowest.metric
    whole = (overall.in_use if lowest.prevalence else overall.leading)[lowest.ref.id]
    if math.isnan(whole.value):
        return
    sentence = _("There it is {value}, against {overall} overall, a gap of {gap}.")
    if lowest.against:
        sentence = _("The difference there is {value}, against {overall} overall.")
    yield sentence.format(
        value=value_of(metric, lowest.estimate),
        overall=value_of(metric, whole.estimate),
        gap=difference(metric, lowest.value - whole.value),
    )


def _table(refs: Sequence[MetricRef], named: Sequence[tuple[str, Figures]], size: str) -> Table:
    def row(name: str, figures: Figures) -> list[Cell]:
        cells = (ValueAndInterval(ref.metric, figures.in_use[ref.id].estimate) for ref in refs)
        return [name, Count(figures.size.total), *cells]

    header = [_("Group"), size, *map(name_of, refs)]
    return Table(header, [row(*each) for each in named], "lr" + "l" * len(refs))


def _side_by_side(ref: MetricRef, named: Sequence[tuple[str, Figures]], size: str) -> Table:
    def row(name: str, figures: Figures) -> list[Cell]:
        there = figures.populations[0] if ref.metric.depends_on_prevalence else figures
        own = (
            Value(ref.metric, without_limits(s.metrics[ref.id].estimate))
            for s in there.performances
        )
        difference = ValueAndInterval(ref.metric, there.differences[ref.id].estimate)
        return [name, Count(figures.size.total), *own, difference]

    sides = (side_name(side.classifier) for side in named[0][1].performances)
    header = [name_of(ref), size, *sides, _("Difference")]
    return Table(header, [row(*each) for each in named], "lrrrl")


def _without_a_gap(lowest: EstimateRow) -> str:
    if math.isnan(lowest.estimate.low):
        return _("It has no interval, so nothing tells whether that is chance.")
    if lowest.against and lowest.estimate.low >= 0:
        return _("Even there, the interval rules out a loss.")
    if lowest.against:
        worst = difference(lowest.metric, lowest.estimate.low)
        return _(
            "Allowing for the number of groups, no loss is shown there; but none is ruled out "
            "either, as the interval goes down to {worst}."
        ).format(worst=worst)
    return _("Chance could explain that.")
