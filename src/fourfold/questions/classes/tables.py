"""The tables of a report on classes. However many those are, each table fits a screen."""

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from fourfold.core.metric import MetricRef
from fourfold.core.row import EstimateRow
from fourfold.core.table import Figures
from fourfold.i18n import _, current_vocabulary
from fourfold.questions.classes.analysis import ClassData
from fourfold.report.blocks import (
    Block,
    Cell,
    Count,
    Interval,
    Section,
    Sentence,
    Table,
    Value,
    ValueAndInterval,
)
from fourfold.report.names import (
    as_errors,
    fitting,
    group_name,
    interval_title,
    name_of,
    reason,
    shortened,
)
from fourfold.report.notation import count
from fourfold.report.sections.subgroups import (
    MOST_GROUPS_SHOWN,
    groups_title,
    last_periods,
    which_are_shown,
)
from fourfold.stats.registry import METRICS
from fourfold.text import printable

MOST_CLASSES_SHOWN = 20
_WIDEST_MATRIX, _LONGEST_LABEL, _ROOM = 12, 24, 80


def of_a_class() -> list[str]:
    if current_vocabulary() == "ml":
        return ["recall", "precision", "f1"]
    return fitting(("recall", "specificity", "precision"))


def class_name(one: Figures, longest: int = _LONGEST_LABEL) -> str:
    return printable(shortened(one.slice.level, longest, one.slice.dimensions[-1].levels)) or _(
        "(empty)"
    )


def _lowest(parts: Sequence[Figures], metric: str, most: int) -> Sequence[Figures]:
    """All of them in order; or, if they are many, the weakest first."""

    def rank(part: Figures) -> tuple[float, float]:
        estimate = part.first.metrics[metric].estimate
        return (math.inf, 0) if math.isnan(estimate.value) else (estimate.value, estimate.high)

    return parts if len(parts) <= most else sorted(parts, key=rank)[:most]


def has_figures(shown: Sequence[Figures], metric: str) -> bool:
    """Whether it is not withheld for all of them, so that they can be ranked and drawn by it."""
    return not all(part.first.metrics[metric].is_withheld for part in shown)


def shown_classes(found: ClassData) -> Sequence[Figures]:
    return _lowest(found.overall.classes, "f1", MOST_CLASSES_SHOWN)


def shown_groups(found: ClassData) -> Sequence[Figures]:
    return last_periods(found) or _lowest(found.groups, "accuracy", MOST_GROUPS_SHOWN)


def class_matrix_section(found: ClassData) -> Section:
    blocks: list[Block] = []
    if table := matrix_table(found):
        blocks = [Sentence(_("Each row is a true class, split by what was predicted.")), table]
    elif found.matrix is not None:
        blocks = [
            Sentence(_("The matrix is too wide for a table. The JSON output has it in full."))
        ]
    return Section("class-matrix", _("Confusion matrix"), blocks)


def matrix_table(found: ClassData) -> Table | None:
    """None if it would be too wide."""
    if found.matrix is None or len(found.overall.classes) > _WIDEST_MATRIX:
        return None
    names = [class_name(each) for each in found.overall.classes]
    numbers = [str(at + 1) for at in range(len(names))]
    numbered = [f"{number}. {name}" for number, name in zip(numbers, names, strict=True)]
    for rows, columns in ((names, names), (numbered, numbers)):
        table = _matrix(rows, columns, found.matrix.tolist())
        cells = zip(table.header, *table.texts, strict=True)
        if sum(2 + max(map(len, column)) for column in cells) <= _ROOM + 2:
            return table
    return None


def _matrix(names: list[str], columns: list[str], matrix: list[list[float]]) -> Table:
    totals = [sum(column) for column in zip(*matrix, strict=True)]
    named = zip([*names, _("Total")], [*matrix, totals], strict=True)
    rows: list[list[Cell]] = [[name, *map(Count, row), Count(sum(row))] for name, row in named]
    return Table([_("Truth"), *columns, _("Total")], rows, "l" + "r" * (len(columns) + 1))


def averages_section(found: ClassData) -> Section:
    rows: list[list[Cell]] = []
    classes = len(found.overall.classes)
    for name in fitting(found.overall.first.metrics):
        each = found.overall.first.metrics[name]
        metric, estimate, over = each.metric, each.estimate, found.averaged.get(name, classes)
        meaning = _(metric.meaning)
        if math.isnan(each.value):
            meaning = reason(estimate)
        elif name == "accuracy" and found.matrix is None:
            meaning = _("cases whose labels are all right")
        elif over < classes:
            meaning = _("mean over {n} of the {all} classes").format(
                n=count(over), all=count(classes)
            )
        if estimate.reason != "several_labels":
            value, limits = Value(metric, estimate), Interval(metric, estimate)
            rows.append([name_of(each.ref), value, limits, meaning])
    header = [_("Measure"), _("Value"), interval_title(found), _("Meaning")]
    return Section("measures", _("Main measures"), [Table(header, rows, "lrll", "explained")])


def classes_section(found: ClassData) -> Section:
    blocks = list(_class_by_class(found))
    return Section("classes", _("Each class against the rest"), blocks, needs_title=True)


def _class_by_class(found: ClassData) -> Iterator[Block]:
    shown, every = shown_classes(found), found.overall.classes
    if len(shown) < len(every) and not has_figures(shown, "f1"):
        sentence = _("These are {shown} classes, of {all}. The JSON output has them all.")
        yield Sentence(sentence.format(shown=count(len(shown)), all=count(len(every))))
    elif len(shown) < len(every):
        sentence = _(
            "These are the {shown} classes, of {all}, with the lowest F1. Being picked for that, "
            "they may do better on new cases. The JSON output has them all."
        )
        yield Sentence(sentence.format(shown=count(len(shown)), all=count(len(every))))
    yield _table(_("Class"), shown, class_name, of_a_class())
    header = [_("Class"), _("Found"), _("Missed"), _("False alarms"), _("Rightly cleared")]
    rows: list[list[Cell]] = [
        [
            class_name(one),
            *map(
                Count,
                (one.first.table.tp, one.first.table.fn, one.first.table.fp, one.first.table.tn),
            ),
        ]
        for one in shown
    ]
    yield Table(header, rows, "lrrrr")
    if ranked := [each for each in shown if "roc_auc" in each.first.metrics]:
        yield _table(_("Class"), ranked, class_name, ("roc_auc", "average_precision"))


def _table(
    title: str, parts: Sequence[Figures], name: Callable[[Figures], str], metrics: Sequence[str]
) -> Table:
    metrics = fitting(metrics)

    def row(part: Figures) -> list[Cell]:
        size = part.size.total if part.amounts else part.size.positives
        found: list[EstimateRow] = [part.first.metrics[each] for each in metrics]
        return [name(part), Count(size), *(ValueAndInterval(f.metric, f.estimate) for f in found)]

    header = [title, _("Cases"), *(name_of(parts[0].first.metrics[each].ref) for each in metrics)]
    return Table(header, [*map(row, parts)], "lr" + "l" * len(metrics))


def name_of_group(group: Figures, longest: int = 40) -> str:
    return group_name(group.slice, longest) if group.slice.dimensions else _("All")


def class_groups_section(found: ClassData) -> Section:
    found = found.as_decided
    if not (shown := shown_groups(found)):
        return Section("groups", "", [])
    blocks: list[Block] = [
        _table(_("Group"), [*shown, found.overall], name_of_group, found.headline)
    ]
    picked = _("These are the {shown} weakest of {all} groups. The JSON output has them all.")
    if not has_figures(shown, "accuracy"):
        picked = _("These are {shown} groups, of {all}. The JSON output has them all.")
    blocks += which_are_shown(found, shown, picked)
    blocks.append(Sentence(_("A group's averages are over the classes that occur in it.")))
    return Section("groups", as_errors(groups_title(found), found.of_all), blocks, needs_title=True)


def class_differences_section(found: ClassData) -> Section:
    """Those of many classes in which the candidate loses most recall."""
    every, names = found.overall.classes, of_a_class()
    shown = every
    if len(every) > MOST_CLASSES_SHOWN:
        losses = sorted(
            every, key=lambda one: np.nan_to_num(one.differences["recall"].value, nan=2)
        )
        shown = tuple(losses[:MOST_CLASSES_SHOWN])
    rows: list[list[Cell]] = []
    for one in shown:
        cells = (
            ValueAndInterval(METRICS[name], one.differences[name].estimate, "\n") for name in names
        )
        rows.append([class_name(one), Count(one.size.positives), *cells])
    header = [_("Class"), _("Cases"), *(name_of(MetricRef(METRICS[name])) for name in names)]
    said = [_("Among several classes, one may stand out by chance.")]
    if len(shown) < len(every):
        sentence = _("These are {shown} classes, of {all}. The JSON output has them all.")
        said.append(sentence.format(shown=count(len(shown)), all=count(len(every))))
    blocks: list[Block] = [Table(header, rows, "lr" + "l" * len(names)), Sentence(" ".join(said))]
    return Section("class-differences", _("Differences, class by class"), blocks, needs_title=True)
