"""Reports as one self-contained HTML page, or as a fragment for a notebook."""

import re
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from fourfold.i18n import current_language
from fourfold.report.blocks import Explorer, Table
from fourfold.report.formats import Job, Writer
from fourfold.report.outline import full, outline_of
from fourfold.version import __version__

if TYPE_CHECKING:
    from jinja2 import Environment

_FLAG = re.compile(r"(?<= )(--[a-z-]{1,24})")


def _write(job: Job) -> bytes:
    template = _environment().get_template("report.html" if job.embedded else "page.html")
    return template.render(
        lang=current_language(),
        title=outline_of(job.findings).title(job.findings),
        version=__version__,
        sections=full(job.findings, interactive=not job.embedded),
    ).encode()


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
        "around_flags": _FLAG.split,
        "svg": as_svg,
    }
    return environment


def _changes(explorer: Explorer) -> dict[str, Any]:
    """Which of the tables' lines of text change with the slider, and what they say at each stop."""

    def lines(tables: Sequence[Table]) -> list[str]:
        cells = (cell for table in tables for row in table.texts for cell in row[1:])
        return [line for cell in cells for line in cell.split("\n")]

    frames = [lines(tables) for tables in explorer.frames]
    slots = [at for at, texts in enumerate(zip(*frames, strict=True)) if len(set(texts)) > 1]
    return {
        "labels": explorer.labels,
        "slots": slots,
        "frames": [[frame[at] for at in slots] for frame in frames],
    }


WRITER = Writer("html", (".html", ".htm"), _write)
