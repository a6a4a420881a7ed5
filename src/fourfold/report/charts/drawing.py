"""Putting a chart on a figure of its own, into a page as SVG, or into a file."""

import io
import re
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache, lru_cache
from typing import Any, Literal
from xml.etree import ElementTree

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font
from matplotlib.offsetbox import OffsetBox
from matplotlib.text import Text
from matplotlib.textpath import text_to_path

from fourfold.report.blocks import Chart
from fourfold.report.charts.dark_theme import suit_the_ground
from fourfold.report.charts.plain_axes import PlainAxes
from fourfold.report.charts.style import Labels

_GEOMETRY = ("d", "x", "y", "width", "height", "transform")
_PAST_HUNDREDTHS, _DECLARATION = re.compile(r"(?<=\.\d\d)\d+"), re.compile(r"([\w-]+): ([^;]+)")
WIDTH, WIDE, _POINTS_PER_INCH = 4.6, 8.7, 72


class _StandaloneAxes(Axes):
    def _repr_png_(self) -> bytes:
        """The figure as PNG, for a notebook to show although pyplot does not know it."""
        picture = io.BytesIO()
        self.figure.canvas.print_figure(picture, format="png", dpi=120)
        return picture.getvalue()


class _PageRenderer(RendererSVG):
    def get_text_width_height_descent(
        self, s: str, prop: FontProperties, ismath: bool | Literal["TeX"]
    ) -> tuple[float, float, float]:
        return _size_of(s, prop.copy(), ismath)

    def open_group(self, s: str, gid: str | None = None) -> None:
        """Nothing: a page has no use for a group around each artist."""

    def close_group(self, s: str) -> None:
        pass


# Most labels, such as 20% or Threshold, are on several charts.
@lru_cache(maxsize=512)
def _size_of(
    text: str, prop: FontProperties, ismath: bool | Literal["TeX"]
) -> tuple[float, float, float]:
    """The size of the text, counting one em for a glyph that only the browser's fonts have."""
    font = get_font(findfont(prop))
    known = "".join(c if font.get_char_index(ord(c)) else "\N{EM DASH}" for c in text)
    return text_to_path.get_text_width_height_descent(known, prop, ismath)


class _PageCanvas(FigureCanvasBase):
    """An SVG canvas that lays out and writes with one `_PageRenderer`.

    `savefig` would warn of each missing glyph, and catching warnings is not thread-safe.
    """

    def __init__(self, figure: Figure) -> None:
        super().__init__(figure)
        figure.set_dpi(_POINTS_PER_INCH)
        self._picture = io.StringIO()
        self._renderer = _PageRenderer(*figure.bbox.size, self._picture)  # type: ignore[no-untyped-call]

    def get_renderer(self) -> RendererSVG:
        return self._renderer

    def svg(self) -> str:
        # A legend would measure its entries again at each level of its boxes, and at each pass.
        for legend in filter(None, (ax.get_legend() for ax in self.figure.axes)):
            for box in legend.findobj(OffsetBox):
                box.get_bbox = cache(box.get_bbox)  # type: ignore[method-assign]
        self.figure.draw(self._renderer)
        self._renderer.finalize()  # type: ignore[no-untyped-call]
        return self._picture.getvalue()


def _blank(chart: Chart, kind: type[Axes]) -> Axes:
    figure = Figure((WIDE if chart.is_wide else WIDTH, chart.height), layout="constrained")
    return figure.add_subplot(axes_class=kind)


def drawn(chart: Chart, ax: Axes | None = None) -> Axes:
    ax = _blank(chart, _StandaloneAxes) if ax is None else ax
    chart.draw(ax)
    suit_the_ground(ax)
    return ax


def as_svg(chart: Chart) -> str:
    """Inline SVG with its text left as text: the same bytes whatever the user's settings."""
    with default_settings({"svg.fonttype": "none", "svg.hashsalt": chart.kind}):
        ax = _blank(chart, PlainAxes if chart.has_plain_axes else Axes)
        svg = _PageCanvas(drawn(chart, ax).figure.figure).svg()
    return _clean_svg(svg, chart.title)


def as_image(chart: Chart, fonts: str = "system-ui, sans-serif") -> str:
    """Standalone SVG for an <img>, which takes nothing from the page around it."""
    own = f'xmlns="http://www.w3.org/2000/svg" font-family="{fonts}"'
    return as_svg(chart).replace("<svg", f"<svg {own}", 1)


def _clean_svg(svg: str, title: str) -> str:
    """The SVG without the date, global style and unused ids that would clash with a page's."""
    root = ElementTree.fromstring(svg)
    for element in list(root.iter()):
        element.tag = element.tag.rpartition("}")[2]
        element.tail = None
        element.text = element.text if element.tag in ("text", "tspan") else None
        element.attrib = {name.rpartition("}")[2]: v for name, v in element.attrib.items()}
        if element.tag == "g":
            element.attrib.pop("id", None)
        for name in element.attrib.keys() & _GEOMETRY:
            element.set(name, _PAST_HUNDREDTHS.sub("", " ".join(element.attrib[name].split())))
        # As attributes, which a strict content security policy allows. The font is the page's.
        for name, value in _DECLARATION.findall(element.attrib.pop("style", "")):
            if name not in ("font-family", "white-space"):
                element.set(name, value)
        for child in list(element):
            if child.tag.endswith(("}metadata", "}style")):
                element.remove(child)
    root.attrib = {"viewBox": root.attrib["viewBox"], "role": "img", "aria-label": title}
    return ElementTree.tostring(root, encoding="unicode")


_FOR_PRINT = 300
# Journals ask for TrueType fonts. With no date, the same chart gives the same bytes.
_SETTINGS = {"pdf.fonttype": 42, "svg.hashsalt": "fourfold"}
_UNDATED: dict[str, Any] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


def as_file(chart: Chart, format: str, dpi: int = _FOR_PRINT) -> bytes:
    picture = io.BytesIO()
    with default_settings(_SETTINGS):
        ax = drawn(chart)
        _add_fallback_fonts(ax)
        ax.figure.figure.savefig(picture, format=format, dpi=dpi, metadata=_UNDATED.get(format))
    return picture.getvalue()


def _add_fallback_fonts(ax: Axes) -> None:
    """Add installed fonts for missing glyphs, and spell out those that no font has."""
    texts = ax.findobj(Text)
    formatters = (axis.get_major_formatter() for axis in (ax.xaxis, ax.yaxis))
    ticks = [each.texts for each in formatters if isinstance(each, Labels)]
    written = [*(text.get_text() for text in texts), *(t for each in ticks for t in each.values())]
    usual = FontProperties()
    lacking, families = _find_missing_glyphs(findfont(usual), "".join(written)), [usual.get_name()]
    if not lacking:
        return
    for font in sorted(fontManager.ttflist, key=lambda font: font.name):
        if lacking and font.weight == 400 and not font.name.startswith("Last Resort"):
            still = _find_missing_glyphs(font.fname, lacking)
            lacking, families = still, families + [font.name] * (still != lacking)
    spelled = {ord(letter): ascii(letter)[1:-1] for letter in lacking}
    for text in texts:
        text.set(fontfamily=families, text=text.get_text().translate(spelled))
    for labels in ticks:
        labels.update({at: label.translate(spelled) for at, label in labels.items()})


def _find_missing_glyphs(path: str, letters: Iterable[str]) -> set[str]:
    font = get_font(path)
    return {letter for letter in {*letters} - {"\n"} if not font.get_char_index(ord(letter))}


# Using Matplotlib without writing to what all threads share: rcParams and the warning filters.
# `rc_context` and `warnings.catch_warnings` save that state and put it back, which undoes or makes
# permanent whatever another thread did in between. Even iterating over rcParams enters the latter.

_LOCK = threading.Lock()
_SETTINGS_BY_THREAD: dict[int, dict[Any, Any]] = {}


class _PerThread(mpl.RcParams):
    def __getitem__(self, key: Any) -> Any:
        own = _SETTINGS_BY_THREAD.get(threading.get_ident(), {})
        # Not super(): by now another thread may have given rcParams its class back.
        return own[key] if key in own else mpl.RcParams.__getitem__(self, key)


@contextmanager
def default_settings(changes: Mapping[str, Any]) -> Iterator[None]:
    """A block in which this thread reads Matplotlib's defaults, and the others the user's values.

    Matplotlib's modules hold on to the one rcParams object, so its class is what can be swapped.
    """
    defaults = {key: v for key, v in dict.items(mpl.rcParamsDefault) if "backend" not in key}
    with _LOCK:
        usual = type(mpl.rcParams)
        try:
            _SETTINGS_BY_THREAD[threading.get_ident()] = {**defaults, **changes}
            mpl.rcParams.__class__ = _PerThread
            yield
        finally:
            mpl.rcParams.__class__ = usual
            _SETTINGS_BY_THREAD.clear()
