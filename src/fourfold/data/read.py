"""From any source to its rows."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from fourfold.data.cells.numbers import as_stored, coded_numbers
from fourfold.data.dispatch import refuse_idle_options
from fourfold.data.full_disk import refusing_a_full_disk
from fourfold.data.one_source import formats_of, read_source
from fourfold.data.request import SCORES, Request
from fourfold.data.rows import Rows
from fourfold.data.totals import refuse_total_among_tables
from fourfold.errors import InputError
from fourfold.i18n import _


@refusing_a_full_disk()
def read(data: Any, request: Request, truth_file: Any = None) -> Rows:
    """`data` is a path, several paths, a frame, or None when the request holds the values."""
    if request.grid:
        codes = coded_numbers(request.reading.missing_value, request.reading.decimal)
        apart = tuple(as_stored(codes, np.float32, np.float16))
        request = replace(request, grid=replace(request.grid, apart=apart))
    if truth_file is None:
        refuse_idle_options(request, formats_of(data) | request.beside)
        rows = read_source(data, request)
        if not rows.files:
            rows.ungrouped = partial(_ungrouped, data, request, rows.names.copy(), rows.source_rows)
    else:
        from fourfold.data.joining.two_sources import read_joined

        refuse_idle_options(request, formats_of(data) | formats_of(truth_file))
        rows = read_joined(data, truth_file, request)
    if request.reading.truth_in and not rows.truth_in:
        raise InputError(
            _("--truth-in is for a printed 2x2 table, and this is not one. Leave it out."),
            "idle_option",
            "truth_in",
        )
    if rows.table:
        refuse_total_among_tables(rows.table, rows.numbers["count"].reshape(-1, 4))
    rows.spellings = request.labels.spellings
    return on_the_grid(rows, request)


def on_the_grid(rows: Rows, request: Request) -> Rows:
    if request.grid and "score" in rows.numbers and len(rows):
        scores = rows.numbers["score"]
        if "score" in rows.limits:
            scores = request.grid.clear_of_limits(scores, rows.limits["score"].sides)
        rows.numbers["score"] = request.grid.floored(scores)
    return rows


def _ungrouped(data: Any, request: Request, names: dict[str, str], size: int) -> Rows:
    """Scores are never grouped, so a column of them keeps the rows apart."""
    columns = dict.fromkeys(SCORES, np.broadcast_to(0.0, size)) | names | dict(request.columns)
    return read_source(data, replace(request, columns=columns, grid=None))
