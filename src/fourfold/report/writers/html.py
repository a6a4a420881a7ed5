"""Reports as one self-contained HTML page, or as a fragment for a notebook."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from fourfold.i18n import N_, _, current_language
from fourfold.report.blocks import Chart, Explorer, Section, Table
from fourfold.report.charts.drawing import as_svg
from fourfold.report.charts.gallery import catalogue
from fourfold.report.material import Material
from fourfold.report.outline import outline
from fourfold.report.sections.explorers import explorer_sections
from fourfold.report.sections.methods import methods_section
from fourfold.report.sections.policies import SIDES
from fourfold.report.sections.requirements import gate_sentence
from fourfold.report.sections.tables import explained, matrix, other_names

_TITLES = {
    "evaluation": N_("Evaluation of a yes/no test"),
    "threshold": N_("Choice of a threshold"),
    "comparison": N_("Comparison of two tests"),
    "plan": N_("Size of a study"),
}
_PREVALENCES_ON_A_PAGE = 2
_FLAG = re.compile(r"(?<= )(--[a-z-]{1,24})")


def write_html(material: Material, whole_page: bool = True) -> str:
    template = _environment().get_template("page.html" if whole_page else "report.html")
    return template.render(
        lang=current_language(),
        title=_(_TITLES[material.document["kind"]]),
        version=material.document["version"],
        sections=[section for section in _sections(material, whole_page) if section.blocks],
    )


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("fourfold.report", "web"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "kind": lambda block: type(block).__name__,
        "changes": _changes,
        "around_flags": _FLAG.split,
    }
    return environment


def _sections(material: Material, interactive: bool) -> Iterator[Section]:
    """The conclusion, the matrix and the main measures come first, to fit one printed page."""
    document = material.document
    sections = [_for_a_page(section, material) for section in outline(document)]

    def taken(*ids: str) -> list[Section]:
        found = [section for name in ids for section in sections if section.id == name]
        sections[:] = [section for section in sections if section.id not in ids]
        return found

    # The verdicts at many prevalences would fill that page by themselves.
    verdicts_fit = len(document.get("at_prevalence", ())) <= _PREVALENCES_ON_A_PAGE
    yield from taken("policy", "left-out", "choice", "answer", *["verdicts"] * verdicts_fit)
    if "requirements" in document and "objective" not in document:
        yield Section("gate", "", [gate_sentence(document)])
    yield from taken("matrix", "counts", "measures", "differences", "verdicts")
    yield from taken("requirements", "cautions")
    charts = [
        Chart(plot.title, plot.caption, as_svg(kind, plot, material))
        for kind, plot in catalogue(material).items()
    ]
    yield Section("charts", _("In pictures"), charts)
    data = taken("input")
    yield from sections
    if material.sides:
        yield from explorer_sections(material) if interactive else ()
        yield from (*data, methods_section(document))


def _for_a_page(section: Section, material: Material) -> Section:
    """A page has room for whole matrices, and for what every measure means."""
    document, blocks = material.document, section.blocks
    if section.id == "counts":
        sides = material.having("recall")
        blocks = [matrix(document[side]["counts"], _(SIDES[side])) for side in sides]
    elif section.id == "others":
        blocks = [explained(other_names(document), document["metrics"], document)]
    elif section.id == "requirements":
        blocks = [block for block in blocks if block != gate_sentence(document)]
    return replace(section, blocks=blocks)


def _changes(explorer: Explorer) -> dict[str, Any]:
    """Which of the tables' lines of text change with the slider, and what they say at each stop."""

    def lines(tables: Sequence[Table]) -> list[str]:
        cells = (cell for table in tables for row in table.rows for cell in row[1:])
        return [line for cell in cells for line in cell.split("\n")]

    frames = [lines(tables) for tables in explorer.frames]
    slots = [at for at, texts in enumerate(zip(*frames, strict=True)) if len(set(texts)) > 1]
    return {
        "labels": explorer.labels,
        "slots": slots,
        "frames": [[frame[at] for at in slots] for frame in frames],
    }
