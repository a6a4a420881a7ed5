"""The files that a result can be downloaded as."""

import io
from pathlib import Path

from flask import Response, abort, send_file

from fourfold.app.media_types import BYTES, media_type
from fourfold.client.display import BRIEF, PICTURES, REPORT, Shown
from fourfold.client.outputs import WRITERS
from fourfold.i18n import _

_NAMES = {
    "word": "Word",
    "pdf": "PDF",
    "excel": "Excel",
    "html": "HTML",
    "csv": "CSV",
    "json": "JSON",
}
_ON_PAPER = (".docx", ".pdf")


def report_files() -> dict[str, str]:
    """The name of each report's format by its file name, the likeliest first."""
    order = [*_NAMES, *(writer.name for writer in WRITERS)]
    writers = sorted((w for w in WRITERS if w.is_available), key=lambda w: order.index(w.name))
    names = {each.extensions[0]: _NAMES.get(each.name, each.extensions[0]) for each in writers}
    one_page = _("One page ({format})")
    return {REPORT + extension: name for extension, name in names.items()} | {
        BRIEF + each: one_page.format(format=names[each]) for each in _ON_PAPER if each in names
    }


def chart_files(shown: Shown) -> dict[str, list[str]]:
    """The file names of each chart, by its title."""
    charts = shown.charts().items()
    return {chart.title: [kind + each for each in PICTURES] for kind, chart in charts}


def download(shown: Shown, name: str) -> Response:
    """A report or chart made in memory, or 404 for a name that is not one of those listed."""
    is_a_chart = Path(name).suffix in PICTURES and Path(name).stem in shown.charts()
    if not (is_a_chart or name in report_files()):
        abort(404)
    return send_attachment(shown.file(name), f"fourfold-{name}")


def send_attachment(content: bytes | Path, name: str) -> Response:
    source = io.BytesIO(content) if isinstance(content, bytes) else content
    kind = media_type(name) if isinstance(content, bytes) else BYTES
    response = send_file(source, kind, as_attachment=True, download_name=name, conditional=False)
    response.headers["Cache-Control"] = "no-store"
    return response
