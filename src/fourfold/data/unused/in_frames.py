"""Counting the distinct rows of a frame, in its own engine."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import narwhals as nw

from fourfold.data.cells.spelling import MISSING
from fourfold.data.readers.frame_columns import addressable, exact
from fourfold.data.readers.frames import records
from fourfold.data.unused.table import Part, Tally
from fourfold.text import spell

_GAPS = sorted({spelt for gap in MISSING for spelt in (gap, gap.upper(), gap.title())} | {"NaN"})


def as_frame(data: Any) -> Any:
    """None if it is no frame."""
    frame = nw.from_native(data, pass_through=True)
    return frame if isinstance(frame, nw.DataFrame | nw.LazyFrame) else None


class Frame:
    def __init__(self, frame: Any) -> None:
        self._frame, self.names, self._columns = addressable(frame)

    def part(self) -> Part:
        return Part(self.names, self._records)

    def _selected(self, positions: Sequence[int], most: int | None = None) -> Any:
        aliases = {f"c{rank}": self._columns[at] for rank, at in enumerate(positions)}
        frame = self._frame.select(**aliases)
        frame = frame if most is None else frame.head(most)
        if frame.implementation.is_pandas_like():  # whose index may have a column's name
            frame = nw.from_native(frame.to_native().reset_index(drop=True))
        return exact(frame, {alias: alias for alias in aliases})[0]

    def _records(self, positions: Sequence[int], most: int | None) -> Iterator[list[str]]:
        return ([*map(spell, record)] for record in records(self._selected(positions, most)))

    def tally(self, filled: int, keys: Sequence[int]) -> Tally | None:
        positions = list(dict.fromkeys([filled, *keys]))
        frame, first = self._selected(positions), nw.col("c0")
        kind, has_value = frame.collect_schema()["c0"], ~first.is_null()
        if kind.is_float():
            has_value &= ~first.is_nan()
        elif kind in (nw.String, nw.Categorical, nw.Enum):
            has_value &= ~(first if kind == nw.String else first.cast(nw.String)).is_in(_GAPS)
        frame = frame.filter(has_value).select(*(f"c{positions.index(at)}" for at in keys))
        try:
            return Tally(_size(frame), _size(_distinct(frame)))
        except TypeError:  # pandas gives lists no type of their own
            return None

    def values(self, column: int) -> Iterable[str] | None:
        try:
            return [spell(cell) for (cell,) in records(_distinct(self._selected([column])))]
        except TypeError:
            return None


def _distinct(frame: Any) -> Any:
    return frame.unique(keep="any")


def _size(frame: Any) -> int:
    if isinstance(frame, nw.DataFrame):
        return len(frame)
    return int(next(iter(records(frame.select(nw.len()))))[0])
