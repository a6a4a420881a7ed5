"""From any source to its rows."""

import os
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from fourfold.sources.cells.numbers import as_stored, coded_numbers
from fourfold.sources.dispatch import refuse_idle_options
from fourfold.sources.file import File
from fourfold.sources.readers.arrays import read_arrays
from fourfold.sources.request import SCORES, Request
from fourfold.sources.rows import Rows, on_the_threshold
from fourfold.sources.several_files import read_files, settle
from fourfold.sources.totals import refuse_total_among_tables


def read(data: Any, request: Request) -> Rows:
    """`data` is a path, several paths, a frame, or None when the request holds the values."""
    if request.grid:
        codes = coded_numbers(request.reading.missing_value, request.reading.decimal)
        apart = tuple(as_stored(codes, np.float32, np.float16))
        request = replace(request, grid=replace(request.grid, apart=apart))
    rows = _read(data, request)
    if not rows.files:
        settle(rows, request).ungrouped = partial(
            _ungrouped, data, request, rows.names.copy(), rows.source_rows
        )
    if rows.table:
        refuse_total_among_tables(rows.table, rows.numbers["count"].reshape(-1, 4))
    if request.grid and "score" in rows.numbers and len(rows):
        scores = rows.numbers["score"]
        if "score" in rows.limits:
            scores = request.grid.clear_of_limits(scores, rows.limits["score"].sides)
        rows.numbers["score"] = request.grid.floored(scores)
    return rows


def _ungrouped(data: Any, request: Request, names: dict[str, str], size: int) -> Rows:
    """Scores are never grouped, so a column of them keeps the rows apart."""
    columns = dict.fromkeys(SCORES, np.broadcast_to(0.0, size)) | names | dict(request.columns)
    return _read(data, replace(request, columns=columns, grid=None))


def _read(data: Any, request: Request) -> Rows:
    paths = data if isinstance(data, list | tuple) and data else [data]
    if all(isinstance(path, str | os.PathLike) for path in paths):
        return read_files([File(os.fsdecode(path)) for path in paths], request)
    refuse_idle_options(request, {"memory"})
    if data is None:
        return on_the_threshold(read_arrays(request), request)
    from fourfold.sources.readers.frames import read_frame

    return on_the_threshold(read_frame(data, request), request)
