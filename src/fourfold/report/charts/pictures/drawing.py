"""Putting a chart on a figure of its own, outside pyplot, or into a page as SVG."""

import io
import re
from typing import Literal
from xml.etree import ElementTree

from matplotlib.axes import Axes
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.textpath import text_to_path

from fourfold.report.blocks import Chart
from fourfold.report.charts.pictures.grounds import suit_the_ground
from fourfold.report.charts.pictures.isolation import default_settings

_GEOMETRY = ("d", "x", "y", "width", "height", "transform")
WIDTH, _POINTS_PER_INCH = 4.6, 72


class _StandaloneAxes(Axes):
    def _repr_png_(self) -> bytes:
        """Lets a notebook show a figure that pyplot does not know."""
        picture = io.BytesIO()
        self.figure.canvas.print_figure(picture, format="png", dpi=120)
        return picture.getvalue()


class _PageRenderer(RendererSVG):
    def get_text_width_height_descent(
        self, s: str, prop: FontProperties, ismath: bool | Literal["TeX"]
    ) -> tuple[float, float, float]:
        """A character that only the browser's fonts have gets one em, and so no warning."""
        font = get_font(findfont(prop))
        known = "".join(c if font.get_char_index(ord(c)) else "\N{EM DASH}" for c in s)
        return text_to_path.get_text_width_height_descent(known, prop, ismath)


class _PageCanvas(FigureCanvasBase):
    """Has the layout measure text with the renderer that will write it."""

    def __init__(self, figure: Figure) -> None:
        super().__init__(figure)
        figure.set_dpi(_POINTS_PER_INCH)
        self._picture = io.StringIO()
        self._renderer = _PageRenderer(*figure.bbox.size, self._picture)  # type: ignore[no-untyped-call]

    def get_renderer(self) -> RendererSVG:
        return self._renderer

    def svg(self) -> str:
        self.figure.draw(self._renderer)
        self._renderer.finalize()  # type: ignore[no-untyped-call]
        return self._picture.getvalue()


def drawn(chart: Chart, ax: Axes | None = None) -> Axes:
    if ax is None:
        figure = Figure((WIDTH, chart.height), layout="constrained")
        ax = figure.add_subplot(axes_class=_StandaloneAxes)
    chart.draw(ax)
    suit_the_ground(ax)
    return ax


def as_svg(chart: Chart) -> str:
    """The same bytes whatever the user's Matplotlib settings, with its text left as text."""
    with default_settings({"svg.fonttype": "none", "svg.hashsalt": chart.kind}):
        svg = _PageCanvas(drawn(chart).figure.figure).svg()
    return _for_a_page(svg, chart.title)


def as_image(chart: Chart) -> str:
    """For an <img>, which takes nothing from the page around it."""
    own = 'xmlns="http://www.w3.org/2000/svg" font-family="system-ui, sans-serif"'
    return as_svg(chart).replace("<svg", f"<svg {own}", 1)


def _for_a_page(svg: str, title: str) -> str:
    """Without the date, the global style and the unused ids that would clash with a page's."""
    root = ElementTree.fromstring(svg)
    for element in list(root.iter()):
        element.tag = element.tag.rpartition("}")[2]
        element.tail = None
        element.text = element.text if element.tag in ("text", "tspan") else None
        element.attrib = {name.rpartition("}")[2]: v for name, v in element.attrib.items()}
        if element.tag == "g":
            element.attrib.pop("id", None)
        for name in element.attrib.keys() & _GEOMETRY:
            element.set(name, re.sub(r"(\.\d\d)\d+", r"\1", " ".join(element.attrib[name].split())))
        # As attributes, which a strict content security policy allows. The font is the page's.
        for name, value in re.findall(r"([\w-]+): ([^;]+)", element.attrib.pop("style", "")):
            if name not in ("font-family", "white-space"):
                element.set(name, value)
        for child in list(element):
            if child.tag.endswith(("}metadata", "}style")):
                element.remove(child)
    root.attrib = {"viewBox": root.attrib["viewBox"], "role": "img", "aria-label": title}
    return ElementTree.tostring(root, encoding="unicode")
