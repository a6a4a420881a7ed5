"""The report on the slices in which a classifier is weak, or got worse."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Annotated, NotRequired, TypedDict

from fourfold.core.estimate import Difference, Estimate
from fourfold.core.metric import MetricRef
from fourfold.core.row import EstimateRow
from fourfold.i18n import _, ngettext
from fourfold.options import table as opt
from fourfold.questions.slices.analysis import Finding, Reach, SlicesData
from fourfold.questions.slices.features import Condition
from fourfold.report.blocks import (
    Cell,
    Chart,
    Count,
    Section,
    Sentence,
    Table,
    Value,
    ValueAndInterval,
    without_limits,
)
from fourfold.report.names import (
    both_sides,
    column_title,
    name_of,
    names_of,
    role_title,
)
from fourfold.report.notation import NO_BREAK, count, difference, exact, percent, value_of
from fourfold.report.outline import Outline, register
from fourfold.report.sections.answer import notes
from fourfold.report.sections.cautions import of_all_sentence
from fourfold.report.sections.cutoffs import with_limits
from fourfold.report.sections.layout import around, on_a_page
from fourfold.report.sections.methods import methods_section
from fourfold.stats.registry import METRICS
from fourfold.text import listed, printable

_LONGEST_IN_A_CHART = 34
_SIGN = re.compile(" ([≤≥=]) ")


def _condition(column: str, condition: Condition) -> str:
    name = column_title(column)
    if condition == [None]:
        return _("{name} is empty").format(name=name)
    if isinstance(condition, list):
        values = (_("empty") if each is None else printable(each, 40) for each in condition)
        return f"{name} = {_(' or ').join(values)}"
    low, high = condition["from"], condition["to"]
    if low is None or high is None:
        return f"{name} ≤ {exact(high)}" if low is None else f"{name} ≥ {exact(low)}"
    return f"{name} = {exact(low)}" if low == high else f"{exact(low)} ≤ {name} ≤ {exact(high)}"


def in_words(where: Mapping[str, Condition]) -> str:
    """A slice's conditions, as a sentence has them."""
    return _(" and ").join(_condition(*pair) for pair in where.items())


def _conditions(each: Finding) -> list[str]:
    return [_condition(*pair) for pair in each.where.items()]


def _bare(row: EstimateRow) -> str:
    return value_of(row.metric, without_limits(row.estimate))


def _size(row: EstimateRow, n: int) -> str:
    if row.ref.id == "recall":
        return ngettext("{n} positive", "{n} positives", n).format(n=count(n))
    return ngettext("{n} negative", "{n} negatives", n).format(n=count(n))


def _worst(each: Finding, found: SlicesData) -> str:
    values = {"where": in_words(each.where), "metric": names_of([each.row.ref])}
    values |= {"value": with_limits(each.row, found), "size": _size(each.row, each.size)}
    if not found.overall.compared:
        sentence = _("Where {where} ({size}), {metric} is {value}, against {rest} elsewhere.")
        return sentence.format(**values, rest=_bare(each.rest))
    return _(
        "Where {where} ({size}), {metric} is {ours} for {candidate} and {theirs} for {baseline}: "
        "a difference of {value}, against {rest} elsewhere."
    ).format(
        **values,
        **both_sides(),
        ours=_bare(each.sides[0]),
        theirs=_bare(each.sides[1]),
        rest=difference(each.rest.metric, each.rest.value),
    )


def _overall(found: SlicesData) -> str:
    rows = (each.overall for each in found.reach)
    figures = _("; ").join(f"{names_of([row.ref])} {with_limits(row, found)}" for row in rows)
    if found.overall.compared:
        sentence = _("Overall, {candidate} less {baseline}: {figures}.")
        return sentence.format(**both_sides(), figures=figures)
    return _("Overall: {figures}.").format(figures=figures)


def _reach(each: Reach, found: SlicesData) -> str:
    row = each.overall
    if math.isnan(each.found_below):
        sentence = _("Among {all}, a slice of a tenth could be missed however low its {metric}.")
        return sentence.format(all=_size(row, each.cases), metric=names_of([row.ref]))
    if found.overall.compared:
        sentence = _(
            "A slice of {size} (a tenth of them) could be missed unless the difference in its "
            "{metric} is about {value} or worse."
        )
        value = difference(row.metric, each.found_below)
    else:
        sentence = _(
            "A slice of {size} (a tenth of them) could be missed unless its {metric} is about "
            "{value} or less."
        )
        value = percent(each.found_below)
    return sentence.format(size=_size(row, each.size), metric=names_of([row.ref]), value=value)


def _answer(found: SlicesData) -> Iterator[Sentence]:
    names = listed(map(column_title, found.features), 12)
    if found.slices:
        text = _worst(found.slices[0], found)
    elif found.overall.compared:
        text = _(
            "No slice of {names} was found in which {candidate} lost more to {baseline} than "
            "elsewhere."
        ).format(names=names, **both_sides())
    else:
        text = _("No slice of {names} was found to be weaker than the rest.").format(names=names)
    yield Sentence(of_all_sentence(text) if found.of_all else text, "lead")
    if more := len(found.slices[1:]):
        sentence = ngettext("The table has {n} more slice.", "The table has {n} more slices.", more)
        yield Sentence(sentence.format(n=count(more)))
    # Otherwise the table has these figures, and they hide no loss.
    if found.slices or found.overall.compared or found.of_all:
        yield Sentence(of_all_sentence(_overall(found)) if found.of_all else _overall(found))
    if not found.slices:
        said = [
            _("That does not show that there is none."),
            *(_reach(r, found) for r in found.reach),
        ]
        said.append(
            _("So could a smaller one, or one that takes three conditions or another column.")
        )
        yield Sentence(" ".join(said), "open")


def _searched(found: SlicesData) -> Table:
    rows: list[list[Cell]] = [
        [name_of(row.ref), Count(cases), ValueAndInterval(row.metric, row.estimate)]
        for row, cases, _size, _value in found.reach
    ]
    figure = _("Difference") if found.overall.compared else _("Overall")
    return Table([_("Measure"), _("Size"), figure], rows, "lrr")


def _table(found: SlicesData, roomy: bool) -> Section:
    if not found.slices:
        return Section("slices", "", [_searched(found)])
    figure = _("Difference") if found.overall.compared else _("In the slice")
    header = [_("Slice"), _("Measure"), _("Size"), figure]
    rows: list[list[Cell]] = [
        [
            _(" and ").join(_SIGN.sub(rf"{NO_BREAK}\1{NO_BREAK}", c) for c in _conditions(each)),
            name_of(each.row.ref),
            Count(each.size),
            ValueAndInterval(each.row.metric, each.row.estimate, "\n" if roomy else " "),
            difference(each.rest.metric, each.rest.value)
            if found.overall.compared
            else Value(each.rest.metric, without_limits(each.rest.estimate)),
        ]
        for each in found.slices
    ]
    note = _(
        "One half of the data was searched. The other half confirmed these slices and gave their "
        "figures, so the search does not flatter them. Their bounds are approximate, and others "
        "may have been missed. The size counts positives for {recall}, and negatives otherwise."
    ).format(recall=names_of([MetricRef(METRICS["recall"])]))
    table = Table([*header, _("Elsewhere")], rows, "llrrr")
    return Section("slices", _("Weak slices"), [table, Sentence(note, "detail")])


def _method(found: SlicesData) -> str:
    said = [
        _(
            "The data were divided in two at random (seed {seed}), with any cluster kept whole. "
            "One half was searched for slices of one or two conditions on {names}, among the "
            "positives and among the negatives apart. Each slice that it suggested ({n}) was "
            "tested against the rest in the other half, one-sided at 5% in all with Bonferroni's "
            "correction, and was estimated in that half alone."
        ).format(
            seed=found.settings[opt.SEED],
            names=listed(map(column_title, found.features), len(found.features)),
            n=count(found.tested),
        )
    ]
    if found.overall.compared:
        said.append(_("Its own difference also had to be below zero, at the same level."))
    return " ".join(said)


def _sections(found: SlicesData, roomy: bool) -> list[Section]:
    answer = Section("answer", "", [*_answer(found), *notes(found)])
    return [
        methods_section(found, roomy, _method(found)) if each.id == "methods" else each
        for each in around(found, roomy, [answer, _table(found, roomy)])
    ]


def _page(found: SlicesData, _sliders: bool) -> Iterator[Section]:
    """The table of slices comes before their chart."""
    sections = _sections(found, roomy=True)
    table = next(each for each in sections if each.id == "slices")
    sections.remove(table)
    return on_a_page(found, sections, False, table, _charts)


def _charts(found: SlicesData) -> list[Chart]:
    from fourfold.questions.slices.charts import slices  # loads Matplotlib

    labels = [
        "\n".join(
            [
                *(printable(c, _LONGEST_IN_A_CHART) for c in _conditions(each)),
                f"({names_of([each.row.ref])})",
            ]
        )
        for each in found.slices
    ]
    title, caption = _("Weak slices"), _("Each figure is from the half that was not searched.")
    if not labels:
        title, caption = _("Overall"), _("No slice was found to be weaker than these figures.")
    height = 1.3 + 0.65 * max(len(labels), 2)
    return [Chart("slices", title, caption, partial(slices, found, labels), height, is_wide=True)]


def _title(found: SlicesData) -> str:
    if found.overall.compared:
        return _("Where it got worse")
    return " – ".join(
        filter(None, (_("Weak slices"), role_title(found.overall.first.classifier.slot)))
    )


class FoundSlice(TypedDict):
    key: Annotated[Mapping[str, str | None], "What the long table calls it, under `slice`."]
    where: Annotated[
        Mapping[str, Condition],
        "By feature: a range with both ends included, or values, where null is an empty cell.",
    ]
    metric: Annotated[str, "recall or specificity."]
    size: Annotated[int, "Its positives for recall, and its negatives for specificity."]
    held_out: Annotated[int, "Those of them that were not searched, which give the estimates."]
    estimate: Annotated[
        Estimate | Difference, "With a baseline, the candidate's less the baseline's."
    ]
    rest: Annotated[Estimate | Difference, "The same, outside the slice."]
    candidate: NotRequired[Estimate]
    baseline: NotRequired[Estimate]


class Detectable(TypedDict):
    """A slice of this size is found about 8 times in 10 at this value. Null if it is at none."""

    size: int
    value: float | None


class SliceSearch(TypedDict):
    features: Sequence[str]
    tested: Annotated[int, "How many slices were put to the half that was held out."]
    detectable: Annotated[Mapping[str, Detectable], "By metric id."]


class SlicesKeys(TypedDict):
    slices: Annotated[Sequence[FoundSlice], "Worst first."]
    search: SliceSearch


def _slice(each: Finding) -> FoundSlice:
    shown: FoundSlice = {
        "key": each.row.slice.key,
        "where": each.where,
        "metric": each.row.ref.id,
        "size": each.size,
        "held_out": each.held_out,
        "estimate": each.row.estimate,
        "rest": each.rest.estimate,
    }
    if each.sides[1:]:
        shown["candidate"], shown["baseline"] = (side.estimate for side in each.sides)
    return shown


def _keys(found: SlicesData) -> SlicesKeys:
    detectable = {
        r.overall.ref.id: Detectable(size=r.size, value=r.found_below) for r in found.reach
    }
    return {
        "slices": [*map(_slice, found.slices)],
        "search": {"features": found.features, "tested": found.tested, "detectable": detectable},
    }


register(
    SlicesData,
    Outline(
        title=_title,
        short=lambda found: _sections(found, roomy=False),
        full=_page,
        charts=_charts,
        keys=_keys,
    ),
)
