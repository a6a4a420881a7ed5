"""From any source to its rows."""

import filecmp
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from fourfold.data.aggregation import read_source
from fourfold.data.cells.numbers import as_stored, coded_numbers
from fourfold.data.file import File, files_of
from fourfold.data.header import arrays_of
from fourfold.data.joining import ids
from fourfold.data.joining.in_memory import join_in_memory
from fourfold.data.request import PREDICTIONS, SCORES, Request, keyword_of
from fourfold.data.rows import Rows
from fourfold.data.sources.formats import (
    format_of,
    formats_of,
    is_frame,
    refuse_idle_options,
    series_as_frame,
)
from fourfold.data.totals import refuse_total_among_tables
from fourfold.data.workspace import refusing_a_full_disk
from fourfold.errors import InputError, option
from fourfold.i18n import _
from fourfold.text import quoted


@refusing_a_full_disk()
def read(data: Any, request: Request, truth_file: Any = None) -> Rows:
    """The requested columns of any data, joined to the truth's source if there is one.

    `data` is a path, several paths, a frame, or None when the request holds the values.
    """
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
        refuse_idle_options(request, formats_of(data), formats_of(truth_file))
        rows = _read_joined(data, truth_file, request)
    if request.reading.truth_in and not rows.truth_in:
        raise InputError(
            _("--truth-in is for a printed table, and this is not one. Leave it out."),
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
    """The rows again, with an entry for each. A dummy score keeps them apart."""
    columns = dict.fromkeys(SCORES, np.broadcast_to(0.0, size)) | names | dict(request.columns)
    return read_source(data, replace(request, columns=columns, grid=None))


def _read_joined(data: Any, truth_file: Any, request: Request) -> Rows:
    _refuse_arrays(data, request)
    truth_file = series_as_frame(truth_file, request)
    files, truth_files = files_of(data), files_of(truth_file)
    if len(truth_files) > 1 or any(f.given == "-" and f in files for f in truth_files):
        raise InputError(_("--truth-file takes one file of its own."), "bad_value", "truth_file")
    names = (
        ", ".join(file.name for file in files[:3]) or _("the data"),
        truth_files[0].name if truth_files else option("truth_file"),
    )
    pair = ids.JoinInput(data, truth_file, request, names)
    rows = _pick_join(pair)(pair)
    rows = join_in_memory(pair) if rows is None else rows
    _refuse_its_own_truth(rows, files, truth_files)
    return replace(rows, names=ids.in_order(rows.names, request))


def _refuse_its_own_truth(rows: Rows, files: list[File], truth_files: list[File]) -> None:
    """One file may be on both sides, but not one column."""
    if not (rows.join and (theirs := rows.join.truth_file)):
        return
    for file, ours in zip(files, rows.files, strict=True):
        is_one_part = (ours.get("sheet"), ours.get("records")) == (theirs.sheet, theirs.records)
        for role in (*PREDICTIONS.among(rows.names), *SCORES.among(rows.names)):
            is_one_name = rows.names[role] == rows.names["truth"]
            if is_one_part and is_one_name and _is_one_table(file, truth_files[0], theirs.sheet):
                raise InputError(
                    _(
                        "Column {name} of {file} is both the truth and {option}. Name two "
                        "different columns, or the truth's own sheet with --truth-sheet."
                    ),
                    "conflicting_options",
                    "truth_sheet" if theirs.sheet else role,
                    name=quoted(rows.names[role]),
                    file=file.name,
                    option=option(role),
                )


def _is_one_table(first: File, second: File, sheet: str | None) -> bool:
    """A workbook that is uploaded twice is two files. Two equal texts may be a perfect score."""
    if not (first.is_on_disk and second.is_on_disk):
        return False
    return first.path.samefile(second.path) or (
        sheet is not None and filecmp.cmp(first.path, second.path, shallow=False)
    )


def _pick_join(pair: ids.JoinInput) -> Callable[[ids.JoinInput], Rows | None]:
    """The fastest backend for these sources. Each loads its own library."""
    if is_frame(pair.truths):
        from fourfold.data.joining.in_frames import join_in_frames

        return join_in_frames
    from fourfold.data.sources.delimited import is_large

    answers, truths = files_of(pair.answers), files_of(pair.truths)
    files = [*answers, *truths] if answers and truths else []
    # A pipe could not be read again, should DuckDB give up.
    suit_duckdb = all(file.is_on_disk and format_of(file).joins_in_duckdb for file in files)
    if suit_duckdb and any(is_large(file.path) for file in files):
        from fourfold.data.joining.in_duckdb import join_in_duckdb

        return join_in_duckdb
    return join_in_memory


def _refuse_arrays(data: Any, request: Request) -> None:
    unnamed = list(arrays_of(request))
    if data is None or unnamed:
        raise InputError(
            _("With --truth-file, pass the predictions as --data, and give columns by name."),
            "bad_value",
            keyword_of(unnamed[0]) if unnamed else "data",
        )
    names = [request.columns[role] for role in ids.id_roles(request)]
    if len(set(names)) < len(names):
        raise InputError(
            _("{option} names the same column twice. Name it once."),
            "bad_value",
            "id",
            option=option("id"),
        )
