"""The rows of a frame or a dict that have a cell which hints at a total."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import Any

import narwhals as nw
import numpy as np

from fourfold.data.header import Header
from fourfold.data.readers.arrays import as_array
from fourfold.data.request import NUMBERS
from fourfold.data.totals import ANY_HINT, MOST_SEARCHED, hints_at_total
from fourfold.errors import InputError


def totals_in_frame(
    frame: Any, header: Header, records: Callable[[Any], Iterable[tuple[Any, ...]]]
) -> Any:
    """Their wanted columns, or None. `frame` has every column, under a plain name."""
    schema = frame.collect_schema()
    aliases = schema.names()
    texts = (nw.String, nw.Categorical, nw.Enum, nw.Object)
    marks = []
    for at in _captions((at for at, name in enumerate(aliases) if schema[name] in texts), header):
        cell = nw.col(aliases[at]).cast(nw.String)
        with suppress(nw.exceptions.NarwhalsError):  # objects that have no text
            likely = frame.select(cell).filter(cell.str.contains(ANY_HINT).fill_null(False))
            if found := [text for (text,) in records(likely.unique()) if hints_at_total(text)]:
                marks.append(cell.is_in(found).fill_null(False))
    if not marks:
        return None
    wanted = (nw.nth(at).alias(f"c{rank}") for rank, at in enumerate(header.positions.values()))
    return frame.filter(nw.any_horizontal(*marks, ignore_nulls=False)).select(*wanted)


def totals_in_arrays(columns: Mapping[int, Any], header: Header) -> dict[int, Any]:
    wanted = {at: as_array("data", columns[at]) for at in header.positions.values()}
    marked = np.zeros(len(wanted[header.positions["count"]]), bool)
    for at in _captions(columns, header):
        with suppress(InputError):  # a dict may hold anything beside its columns
            cells = as_array("data", columns[at])
            if cells.dtype.kind in "OUT" and len(cells) == len(marked):
                marked |= np.array([isinstance(c, str) and hints_at_total(c) for c in cells], bool)
    return {at: cells[marked] for at, cells in wanted.items()} if marked.any() else {}


def _captions(positions: Iterable[int], header: Header) -> list[int]:
    numbers = {at for role, at in header.positions.items() if role in NUMBERS}
    return [at for at in positions if at not in numbers][:MOST_SEARCHED]
