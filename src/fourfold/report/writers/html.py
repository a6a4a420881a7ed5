"""Reports as one self-contained HTML page, or as a fragment for a notebook."""

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from fourfold.i18n import _, current_language, language
from fourfold.report.blocks import Explorer, Section, Sentence, Table
from fourfold.report.outline import Rendering
from fourfold.report.writers.pages import pages_of
from fourfold.version import __version__

if TYPE_CHECKING:
    from jinja2 import Environment


def write_html(job: Rendering) -> bytes:
    template = "report.html" if job.embedded else "page.html"
    # The language is fixed, or each of thousands of figures would look for it in the environment.
    with language(current_language()):
        pages = pages_of(job, interactive=not job.embedded)
        brief_scale = pages.scale if pages.is_brief else None
        return as_html(pages.sections, template, pages.title, brief_scale).encode()


def as_html(
    sections: Sequence[Section],
    template: str = "sections.html",
    title: str = "",
    brief_scale: float | None = None,
    folded: Sequence[Section] = (),
) -> str:
    return (
        _environment()
        .get_template(template)
        .render(
            lang=current_language(),
            title=title,
            brief_scale=brief_scale,
            version=__version__,
            only_here=_("Nothing else in the report changes."),
            sections=sections,
            folded=folded,
            more=_("More of the report"),
        )
    )


@cache
def _environment() -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    from fourfold.report.charts.drawing import as_svg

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
        "svg": as_svg,
    }
    return environment


def _changes(explorer: Explorer) -> dict[str, Any]:
    """Which lines of text change with the slider, and what they say at each stop."""

    def lines(block: Sentence | Table) -> list[str]:
        if isinstance(block, Sentence):
            return [block.text]
        return [line for row in block.texts for cell in row[1:] for line in cell.split("\n")]

    frames = [[line for block in blocks for line in lines(block)] for blocks in explorer.frames]
    slots = [at for at, texts in enumerate(zip(*frames, strict=True)) if len(set(texts)) > 1]
    return {
        "labels": explorer.labels,
        "slots": slots,
        "frames": [[frame[at] for at in slots] for frame in frames],
    }
