"""Labels for points on a rising curve in the unit square, none over another or over the curve."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from fourfold.report.charts import style

# In the square's units: a line of text, one of its characters, and the way from a point to it.
_LINE, _CHARACTER, _AWAY = 0.055, 0.023, 0.05
MOST_LABELS = 16


def label_points(ax: Axes, points: Sequence[tuple[float, float, str]]) -> float:
    """The height of the lowest label. Each is below its point and to its right, on its own line.

    Of more than there is room for, some are labelled at even steps.
    """
    falling = sorted(points, key=lambda point: (-point[1], -point[0]))
    kept = np.linspace(0, len(falling) - 1, min(len(falling), MOST_LABELS)).round().astype(int)
    height = 1.0 + _LINE
    for position, (x, y, label) in enumerate(falling[at] for at in kept):
        room_for_the_rest = _LINE * (len(kept) - position - 0.5)
        height = max(min(y - _AWAY, height - _LINE), room_for_the_rest)
        ax.annotate(
            label,
            (x, y),
            (min(x + _AWAY, 1 - _CHARACTER * len(label)), height),
            va="center",
            in_layout=False,  # it is inside the square
            arrowprops={"arrowstyle": "-", "color": style.MUTED, "lw": 0.6, "relpos": (0, 0.5)},
            **style.text(fontsize=9),
        )
    return height
