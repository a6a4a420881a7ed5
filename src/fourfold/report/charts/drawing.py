"""Putting a chart on a figure of its own, outside pyplot, or into a page as SVG."""

import io
import re
import warnings
from xml.etree import ElementTree

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from fourfold.report.charts.gallery import WIDTH, Plot
from fourfold.report.material import Material

_GEOMETRY = ("d", "x", "y", "width", "height", "transform")


class _StandaloneAxes(Axes):
    def _repr_png_(self) -> bytes:
        """Lets a notebook show a figure that pyplot does not know."""
        picture = io.BytesIO()
        self.figure.canvas.print_figure(picture, format="png", dpi=120)
        return picture.getvalue()


def drawn(plot: Plot, material: Material, ax: Axes | None = None) -> Axes:
    if ax is None:
        figure = Figure((WIDTH, plot.height), layout="constrained")
        ax = figure.add_subplot(axes_class=_StandaloneAxes)
    plot.draw(ax, material)
    return ax


def as_svg(kind: str, plot: Plot, material: Material) -> str:
    """The same bytes whatever the user's Matplotlib settings, with its text left as text."""
    defaults = {key: value for key, value in mpl.rcParamsDefault.items() if "backend" not in key}
    picture = io.StringIO()
    with mpl.rc_context(defaults), warnings.catch_warnings():
        mpl.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": kind})
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently")  # the browser has the fonts
        drawn(plot, material).figure.canvas.print_figure(picture, format="svg")
    return _for_a_page(picture.getvalue(), plot.title)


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
        if "font" in element.get("style", ""):
            element.set("style", re.sub(r"font-family:[^;]*;? ?", "", element.attrib["style"]))
        for child in list(element):
            if child.tag.endswith(("}metadata", "}style")):
                element.remove(child)
    root.attrib = {"viewBox": root.attrib["viewBox"], "role": "img", "aria-label": title}
    return ElementTree.tostring(root, encoding="unicode")
