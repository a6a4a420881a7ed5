"""The report on any number of classes: what it says, in order."""

from collections.abc import Iterator
from typing import cast

from fourfold.core.classes import ClassData, ClassFigures
from fourfold.i18n import _
from fourfold.report import shapes
from fourfold.report.blocks import Chart, Section
from fourfold.report.long_table import flat_estimates, folders_of, row_of
from fourfold.report.outline import Outline, Row, pictures
from fourfold.report.sections.cautions import cautions_section, undermining_section
from fourfold.report.sections.classes import class_answer, class_tables
from fourfold.report.sections.provenance import input_section, left_out_section
from fourfold.report.sections.requirements import gate_section, requirements_section


def _opening(found: ClassData) -> Iterator[Section]:
    yield from (
        undermining_section(found),
        left_out_section(found),
        class_answer.hints_section(found),
    )
    yield class_answer.answer_section(found)


def _brief(found: ClassData) -> Iterator[Section]:
    yield from (*_opening(found), requirements_section(found))
    yield from (class_answer.confusions_section(found), class_tables.averages_section(found))
    yield from (class_tables.matrix_section(found), class_tables.classes_section(found))
    yield from (class_tables.groups_section(found), cautions_section(found), input_section(found))


def _on_a_page(found: ClassData, _interactive: bool) -> Iterator[Section]:
    yield from (*_opening(found), gate_section(found), class_answer.confusions_section(found))
    yield from (class_tables.averages_section(found), requirements_section(found, False))
    yield from (cautions_section(found), pictures(_charts(found)))
    yield from (class_tables.matrix_section(found), class_tables.classes_section(found))
    yield from (class_tables.groups_section(found), input_section(found))
    yield class_answer.class_methods_section(found)


def _charts(found: ClassData) -> list[Chart]:
    from fourfold.report.charts.class_charts import class_gallery

    return class_gallery(found)


def _figures(figures: ClassFigures) -> shapes.Figures:
    return {
        "cases": figures.size.total,
        "metrics": {name: found.estimate for name, found in figures.metrics.items()},
        "classes": [
            {
                "label": each.label,
                "sample": each.size,
                "counts": each.counts,
                "metrics": {name: found.estimate for name, found in each.metrics.items()},
            }
            for each in figures.classes
        ],
    }


def _body(found: ClassData) -> shapes.Body:
    body: shapes.Body = {}
    if key := found.overall.slice.key:
        body["part"] = {"key": key}
    if found.ledger:
        body["input"] = found.ledger
    body = {**body, **_figures(found.overall)}
    if found.of_all:
        metrics = {name: each.estimate for name, each in found.of_all.metrics.items()}
        body["of_all"] = {"cases": found.of_all.size.total, "metrics": metrics}
    if found.matrix is not None:
        body["confusions"] = [cast(shapes.Confusion, vars(each)) for each in found.confusions]
        body["matrix"] = found.matrix.tolist()
    if found.groups:
        body["groups"] = [
            cast(shapes.Group, {"key": group.slice.key, **_figures(group)})
            for group in found.groups
        ]
    return body


def _rows(found: ClassData, _only_at: float | None) -> Iterator[Row]:
    for figures in (found.overall, *found.groups):
        for metrics in (figures.metrics, *(each.metrics for each in figures.classes)):
            yield from (row_of(finding, False) for finding in metrics.values())
    for name, finding in found.of_all.metrics.items() if found.of_all else ():
        yield row_of(finding, False)._replace(metric=f"{name}_of_all")


def _flat(found: ClassData, _only_at: float | None) -> dict[str, float]:
    classes = [each for figures in (found.overall, *found.groups) for each in figures.classes]
    folders = folders_of([part.slice for part in found.groups] + [each.slice for each in classes])
    flat = flat_estimates(_rows(found, None), {found.overall.slice: "", **folders}, None)
    for each in classes:
        flat |= {folders[each.slice] + cell: n for cell, n in vars(each.counts).items()}
    return flat


OUTLINE = Outline[ClassData](
    title=lambda _found: _("Evaluation of a classifier, class by class"),
    body=_body,
    brief=_brief,
    full=_on_a_page,
    charts=_charts,
    rows=_rows,
    flat=_flat,
)
