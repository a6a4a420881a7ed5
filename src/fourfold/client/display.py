"""A result in parts, for a client that has a page of its own around them."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from importlib.resources import files
from pathlib import Path
from typing import Any

from fourfold.client.measures import with_other_names
from fourfold.core.results import SampleData
from fourfold.report.blocks import Chart, Section
from fourfold.report.formats import PICTURES, picture_format, writer_for
from fourfold.report.names import has_a_truth, naming
from fourfold.report.notation import percent, stated
from fourfold.report.outline import full, outline_of, short, title_of
from fourfold.report.population import drawn_at, prevalence_shown
from fourfold.report.sections.explorers import PREVALENCES
from fourfold.report.writers.html import as_html
from fourfold.result import Result

__all__ = ["BRIEF", "PICTURES", "REPORT", "Shown", "web_file"]

# The stems of the files that are no chart.
REPORT, BRIEF = "report", "brief"


def web_file(name: str) -> bytes:
    """The report's own style.css or controls.js."""
    return files("fourfold.report").joinpath("web", name).read_bytes()


def _without_the_command(section: Section) -> Section:
    return replace(section, blocks=section.blocks[:1]) if section.id == "methods" else section


@dataclass(frozen=True)
class Shown:
    result: Result[Any]

    def title(self) -> str:
        with self.result._worded(), naming(found := self.result._computation.data):
            return title_of(found)

    def answer(self, *parts: Collection[str]) -> list[str]:
        """For each set of ids, those sections of the short report as HTML, for a learner."""
        with self.result._worded(), naming(found := self.result._computation.data):
            sections = [
                with_other_names(each, found) if each.id == "measures" else each
                for each in map(_without_the_command, short(found))
            ]
            return [as_html([each for each in sections if each.id in ids]) for ids in parts]

    def report(self) -> str:
        """The full report as HTML, but for its command."""
        with self.result._worded(), naming(found := self.result._computation.data):
            sections = [*map(_without_the_command, full(found, interactive=True))]
            return as_html(sections)

    def charts(self) -> dict[str, Chart]:
        with self.result._worded(), naming(found := self.result._computation.data):
            return {chart.kind: chart for chart in outline_of(found).charts(found)}

    def image(self, kind: str) -> str:
        """One of its charts, as SVG."""
        from fourfold.report.charts.drawing import as_image

        chart = self.charts()[kind]
        with self.result._worded(), naming(self.result._computation.data):
            return as_image(chart)

    def file(self, name: str) -> bytes:
        """What `save` would write under that name: report.docx, say, brief.pdf or roc.png."""
        path = Path(name)
        with self.result._worded():
            if path.stem not in (REPORT, BRIEF):
                return self.result._picture(path.stem, picture_format(path))
            # Even text leaves the page, and its fields, behind.
            writer = replace(writer_for(path), is_handed_on=True)
            return self.result._written(writer, brief=path.stem == BRIEF)

    def prevalences(self) -> tuple[list[str], int] | None:
        """The stops of a slider, as they would be typed, and which of them the result is at."""
        found = self.result._computation.data
        with self.result._worded():
            if not (isinstance(found, SampleData) and has_a_truth()):
                return None
            sides = found.overall.performances
            if not (found.overall.size.has_both_classes and any(s.has_a_table for s in sides)):
                return None
            here = prevalence_shown(found)
            at = min(range(len(PREVALENCES)), key=lambda at: abs(PREVALENCES[at] - here))
            stops = [*map(stated, PREVALENCES)]
            stops[at] = stated(here) if drawn_at(found) else percent(here)
            return stops, at
