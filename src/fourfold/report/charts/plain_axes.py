"""Axes that look as `style.frame` and `style.ticks` make them, and are much quicker to draw.

Matplotlib makes five artists for each tick, and measures them again at each step of its layout.
Here an axis has one line for its grid and one text for its labels, which it measures once.
"""

from functools import cached_property
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis, Tick, XAxis, YAxis
from matplotlib.backend_bases import RendererBase
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.transforms import Bbox

from fourfold.core.confusion import Array
from fourfold.report.charts import style


class _WithoutTicks(Axis):
    majorTicks: list[Tick] = []  # noqa: RUF012
    minorTicks = majorTicks
    # Of x and y, the coordinate that changes along the axis.
    _along: int

    def get_major_ticks(self, numticks: int | None = None) -> list[Tick]:
        return []

    get_minor_ticks = get_major_ticks

    @cached_property
    def _labels(self) -> dict[float, str]:
        """Those in view."""
        low, high = sorted(self.get_view_interval())
        margin = (high - low) * 1e-10
        texts = self._formatter.texts
        return {at: text for at, text in texts.items() if low - margin <= at <= high + margin}

    @property
    def _formatter(self) -> style.Labels:
        formatter = self.get_major_formatter()
        assert isinstance(formatter, style.Labels)
        return formatter

    @cached_property
    def _pen(self) -> Text:
        ha, va = ("right", "center_baseline") if self._along else ("center", "top")
        return Text(figure=self.figure, ha=ha, va=va, **self._formatter.look)

    @cached_property
    def _extents(self) -> Array:
        """The two corners of each label, from its anchor."""
        corners = []
        for label in self._labels.values():
            self._pen.set_text(label)
            corners.append(self._pen.get_window_extent().get_points())
        return np.reshape(corners, (-1, 2, 2))

    def _anchors(self) -> Array:
        """Where each label goes, in points."""
        places = np.repeat([*self._labels], 2).reshape(-1, 2)
        anchors: Array = self.axes.transData.transform(places)
        anchors[:, 1 - self._along] = self.axes.bbox.p0[1 - self._along] - style.TICK_PAD
        return anchors

    def _place_title(self) -> Array:
        """The corners of the labels and of the axes, past which the title now is."""
        corners = (self._anchors()[:, None] + self._extents).reshape(-1, 2)
        corners = np.concatenate([corners, self.axes.bbox.get_points()])
        edge = corners[:, 1 - self._along].min() - self.labelpad
        self.label.set_position((edge, 0.5) if self._along else (0.5, edge))
        return corners

    def get_tightbbox(self, renderer: RendererBase | None = None, **_options: Any) -> Bbox:
        """The room to leave. As in Matplotlib's layout, the length of the title does not count."""
        corners, across = self._place_title(), 1 - self._along
        low, high = corners.min(axis=0), corners.max(axis=0)
        if self.label.get_text():
            low[across] = self.label.get_window_extent(renderer).min[across]
        return Bbox([low, high])

    def draw(self, renderer: RendererBase) -> None:
        self._place_title()
        anchors = self._anchors()
        if self.get_tick_params()["gridOn"]:
            ends = anchors.repeat(3, axis=0)
            span = self.axes.bbox.get_points()[:, 1 - self._along]
            ends[:, 1 - self._along] = np.tile([*span, np.nan], len(anchors))
            grid = Line2D(*ends.T, **style.GRID, figure=self.figure, clip_box=self.axes.bbox)
            grid.draw(renderer)
        for anchor, label in zip(anchors, self._labels.values(), strict=True):
            self._pen.set_text(label)
            self._pen.set_position(anchor)
            self._pen.draw(renderer)
        self.label.draw(renderer)


class _Across(_WithoutTicks, XAxis):
    _along = 0


class _Up(_WithoutTicks, YAxis):
    _along = 1


class PlainAxes(Axes):
    """For a figure at 72 dots an inch that is drawn once, and that nobody changes afterwards."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        for spine in self.spines.values():
            spine.set_position(("outward", 0))  # Matplotlib leaves that to the first tick
            spine.set_in_layout(False)

    def _init_axis(self) -> None:
        self.xaxis, self.yaxis = _Across(self, clear=False), _Up(self, clear=False)
