"""A chart as a file of its own: PNG, SVG or PDF."""

import io
from collections.abc import Iterable
from typing import Any

from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font
from matplotlib.text import Text

from fourfold.report.blocks import Chart
from fourfold.report.charts.pictures.drawing import drawn
from fourfold.report.charts.pictures.isolation import default_settings
from fourfold.report.charts.style import Labels

_FOR_PRINT = 300
# Journals ask for TrueType fonts. With no date, the same chart gives the same bytes.
_SETTINGS = {"pdf.fonttype": 42, "svg.hashsalt": "fourfold"}
_UNDATED: dict[str, Any] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


def as_file(chart: Chart, format: str, dpi: int = _FOR_PRINT) -> bytes:
    picture = io.BytesIO()
    with default_settings(_SETTINGS):
        ax = drawn(chart)
        _find_every_letter(ax)
        ax.figure.figure.savefig(picture, format=format, dpi=dpi, metadata=_UNDATED.get(format))
    return picture.getvalue()


def _find_every_letter(ax: Axes) -> None:
    """In another installed font; or else it is spelled out, since boxes would all look alike."""
    texts = ax.findobj(Text)
    formatters = (axis.get_major_formatter() for axis in (ax.xaxis, ax.yaxis))
    ticks = [each.texts for each in formatters if isinstance(each, Labels)]
    written = [*(text.get_text() for text in texts), *(t for each in ticks for t in each.values())]
    usual = FontProperties()
    lacking, families = _lacking(findfont(usual), "".join(written)), [usual.get_name()]
    if not lacking:
        return
    for font in sorted(fontManager.ttflist, key=lambda font: font.name):
        if lacking and font.weight == 400 and not font.name.startswith("Last Resort"):
            still = _lacking(font.fname, lacking)
            lacking, families = still, families + [font.name] * (still != lacking)
    spelled = {ord(letter): ascii(letter)[1:-1] for letter in lacking}
    for text in texts:
        text.set(fontfamily=families, text=text.get_text().translate(spelled))
    for labels in ticks:
        labels.update({at: label.translate(spelled) for at, label in labels.items()})


def _lacking(path: str, letters: Iterable[str]) -> set[str]:
    font = get_font(path)
    return {letter for letter in {*letters} - {"\n"} if not font.get_char_index(ord(letter))}
