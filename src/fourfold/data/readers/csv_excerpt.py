"""Some rows of a regular delimited file, cut from its bytes.

That takes a fraction of the time that DuckDB needs to parse the others.
"""

from collections import deque
from pathlib import Path
from typing import IO

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from fourfold.core.confusion import Array
from fourfold.data.readers.csv_layout import Layout
from fourfold.data.readers.large_csv import check_boundaries, csv_relation

# Two threads gain only if each step is long beside their turns at the GIL.
_WINDOWS = 6


def excerpt(path: Path, layout: Layout, start: int, marks: Array, copy: Path) -> str | None:
    """A query of the marked rows, with their marks last. It reads them from `copy`.

    None unless there is a mark for each row, as there is not for rows of empty cells.
    """
    from concurrent.futures import Future, ThreadPoolExecutor

    delimiter, width = layout.delimiter, len(layout.header.names)
    if delimiter.isalnum():  # it might be in a mark
        return None
    with copy.open("wb") as target, ThreadPoolExecutor(1) as pool:
        writing: deque[Future[None]] = deque()

        def keep(data: Array, ends: Array, before: int) -> None:
            edges = np.flatnonzero(ends)
            writing.append(pool.submit(_write, data, edges, marks[before:], delimiter, target))
            if len(writing) > 2:
                writing.popleft().result()

        # Under a header, the first row is not searched for a byte-order mark or the line end.
        target.write(f"{delimiter.join('c' * (width + 1))}\n".encode())
        found = check_boundaries(
            path, start, delimiter, width, lambda _text: False, on_rows=keep, windows=_WINDOWS
        )
        for each in writing:
            each.result()
    if not found or found.rows != len(marks):
        return None
    cells = "".join(f"c{at + 1} AS c{at}, " for at in range(width))
    return f"SELECT {cells}c0::BIGINT AS c{width} FROM {csv_relation(copy, delimiter, width + 1)}"


def _write(data: Array, edges: Array, marks: Array, delimiter: str, target: IO[bytes]) -> None:
    """The marked lines of some text, each after its mark in hexadecimal. Empty ones have none."""
    edges = np.concatenate([[-1], edges])
    filled = np.flatnonzero(edges[1:] - edges[:-1] > 1)
    rows = np.flatnonzero(marks[: len(filled)] > 0)
    if not len(rows):
        return
    digits = marks[rows].astype(marks.dtype.newbyteorder(">")).data.hex().encode()
    heads = np.full((len(rows), 2 * marks.itemsize + 3), ord(delimiter), np.uint8)
    heads[:, :2], heads[:, 2:-1] = (
        list(b"0x"),
        np.frombuffer(digits, np.uint8).reshape(len(rows), -1),
    )
    starts, stops = edges[filled[rows]] + 1, edges[filled[rows] + 1] + 1
    lengths = heads.shape[1] + stops - starts
    after = lengths.cumsum()
    places = (stops - after).repeat(lengths)
    places += np.arange(after[-1])
    text = data.take(places, mode="clip")
    sliding_window_view(text, heads.shape[1], writeable=True)[after - lengths] = heads
    # All the rows get the same line end, since DuckDB refuses a mixture.
    text[after - 1] = ord("\n")
    target.write(text.data)
