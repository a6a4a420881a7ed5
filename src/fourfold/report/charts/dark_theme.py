"""Charts are drawn for white paper. On a dark figure, their colours give way to light ones."""

from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.colors import to_hex, to_rgba, to_rgba_array

from fourfold.report.charts import style

_ON_DARK = {
    style.INK: "#eef2f5",
    style.MUTED: "#b4bec8",
    style.RULE: "#39424c",
    style.PALE: "#5b6672",
    style.BLUE: "#3d9bd6",
    style.PLUM: "#d673a3",
}
_PAINTS = ("color", "facecolor", "edgecolor", "markerfacecolor", "markeredgecolor")


def _is_dark(color: Any) -> bool:
    red, green, blue, _alpha = to_rgba(color)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue < 0.5


def suit_the_ground(ax: Axes) -> None:
    ground = ax.figure.figure.get_facecolor()
    # A transparent figure is meant for whatever ground its style's text suits.
    is_dark = _is_dark(ground) if to_rgba(ground)[3] else not _is_dark(mpl.rcParams["text.color"])
    if to_rgba(ax.get_facecolor())[3] and _is_dark(ax.get_facecolor()) != is_dark:
        ax.set_facecolor(ground)
    if is_dark:
        ax.tick_params(labelcolor=_ON_DARK[style.MUTED], grid_color=_ON_DARK[style.RULE])
        for artist in ax.findobj():
            _lighten(artist)


def _lighten(artist: Any) -> None:
    paints = [name for name in _PAINTS if hasattr(artist, f"get_{name}")]
    before = {name: to_rgba_array(getattr(artist, f"get_{name}")()) for name in paints}
    for name, colors in before.items():
        if len(colors) == 1 and (light := _ON_DARK.get(to_hex(colors[0]))):
            getattr(artist, f"set_{name}")(to_rgba(light, colors[0][3]))
