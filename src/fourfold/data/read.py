"""From any source to its rows."""

import filecmp
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from fourfold.core.ledger import FileRead
from fourfold.data.aggregation import read_source
from fourfold.data.cells.numbers import as_stored, coded_numbers
from fourfold.data.file import File, files_of
from fourfold.data.header import arrays_of
from fourfold.data.joining import ids
from fourfold.data.joining.in_memory import join_in_memory
from fourfold.data.joining.runs import join_runs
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
    if request.runs:
        rows = _read_runs(truth_file, request)
    elif truth_file is None:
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


def _read_runs(truth_file: Any, request: Request) -> Rows:
    first = request.runs[0]
    keyword = "baseline_file" if first.is_the_data else "classifier_file"
    _refuse_arrays(first.source, request, keyword)
    files = [file for run in request.runs for file in files_of(run.source)]
    if sum(file.given == "-" for file in files) > 1:
        message = _("Standard input can be only one of the runs. Save the others in files.")
        raise InputError(message, "bad_value", keyword)
    _refuse_several_truth_files(files, files_of(truth_file))
    formats = {name for run in request.runs for name in formats_of(run.source)}
    refuse_idle_options(request, formats, () if truth_file is None else formats_of(truth_file))
    rows = join_runs(request, series_as_frame(truth_file, request))
    assert rows.runs
    for run, found in zip(request.runs, rows.runs.each, strict=True):
        _refuse_its_own_truth(rows, found.columns, found.files, run.source, truth_file)
    return replace(rows, names=ids.in_order(rows.names, request))


def _refuse_several_truth_files(files: list[File], truth_files: list[File]) -> None:
    if len(truth_files) > 1 or any(f.given == "-" and f in files for f in truth_files):
        raise InputError(_("--truth-file takes one file of its own."), "bad_value", "truth_file")


def _read_joined(data: Any, truth_file: Any, request: Request) -> Rows:
    _refuse_arrays(data, request, "truth_file")
    truth_file = series_as_frame(truth_file, request)
    files, truth_files = files_of(data), files_of(truth_file)
    _refuse_several_truth_files(files, truth_files)
    names = (
        ", ".join(file.name for file in files[:3]) or _("the data"),
        truth_files[0].name if truth_files else option("truth_file"),
    )
    pair = ids.JoinInput(data, truth_file, request, names)
    rows = _pick_join(pair)(pair)
    rows = join_in_memory(pair) if rows is None else rows
    read_from = [FileRead(**file) for file in rows.files]
    _refuse_its_own_truth(rows, rows.names, read_from, data, truth_file)
    return replace(rows, names=ids.in_order(rows.names, request))


def _refuse_its_own_truth(
    rows: Rows, names: Mapping[str, str], read_from: Sequence[FileRead], data: Any, truth_file: Any
) -> None:
    """One file may be on both sides, but not one column."""
    if not (rows.join and (theirs := rows.join.truth_file)):
        return
    [of_truths], part = files_of(truth_file), theirs.sheet or theirs.table
    for file, ours in zip(files_of(data), read_from, strict=True):
        is_one_part = (ours.sheet or ours.table, ours.records) == (part, theirs.records)
        for role in (*PREDICTIONS.among(names), *SCORES.among(names)):
            is_one_name = names[role] == rows.names["truth"]
            if is_one_part and is_one_name and _is_one_table(file, of_truths, part):
                message = _(
                    "Column {name} of {file} is both the truth and {option}. Name two "
                    "different columns, or the truth's own sheet with --truth-sheet."
                )
                if theirs.table:
                    message = _(
                        "Column {name} of {file} is both the truth and {option}. Name two "
                        "different columns, or the truth's own table with --truth-table."
                    )
                raise InputError(
                    message,
                    "conflicting_options",
                    f"truth_{format_of(file).part}" if part else role,
                    name=quoted(names[role]),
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


def _refuse_arrays(data: Any, request: Request, keyword: str) -> None:
    unnamed = list(arrays_of(request))
    if data is None or unnamed:
        raise InputError(
            _("With {option}, pass the predictions as a table, and give columns by name.")
            if keyword == "classifier_file"
            else _("With {option}, pass the predictions as --data, and give columns by name."),
            "bad_value",
            keyword_of(unnamed[0]) if unnamed else "data",
            option=option(keyword),
        )
    names = [request.columns[role] for role in ids.id_roles(request)]
    if len(set(names)) < len(names):
        raise InputError(
            _("{option} names the same column twice. Name it once."),
            "bad_value",
            "id",
            option=option("id"),
        )
