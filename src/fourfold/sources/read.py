"""Choosing the reader for a source."""

import os
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

from fourfold.errors import InputError, cause_of, option
from fourfold.i18n import _
from fourfold.sources.cells.numbers import stored_as
from fourfold.sources.file import File
from fourfold.sources.readers.arrays import read_arrays
from fourfold.sources.request import Request, keyword_of
from fourfold.sources.rows import Rows
from fourfold.sources.totals import refuse_total_among_tables

_READING_OPTIONS = {
    "delimited": {"encoding", "delimiter", "decimal", "skip", "no_header"},
    "workbook": {"decimal", "skip", "no_header", "sheet"},
    "json": {"encoding", "decimal"},
    "parquet": {"decimal"},
    "memory": {"decimal"},
}


def read(data: Any, request: Request) -> Rows:
    """`data` is a path, several paths, a frame, or None when the request holds the values."""
    rows = _read(data, request)
    if rows.table:
        refuse_total_among_tables(rows.table, rows.numbers["count"].reshape(-1, 4))
    if request.grid and "score" in rows.numbers and len(rows):
        scores = rows.numbers["score"]
        if "score" in rows.limits:
            scores = request.grid.clear_of_limits(scores, rows.limits["score"].sides)
        rows.numbers["score"] = request.grid.floored(scores)
    return rows


def _read(data: Any, request: Request) -> Rows:
    paths = data if isinstance(data, list | tuple) and data else [data]
    if all(isinstance(path, str | os.PathLike) for path in paths):
        return _read_files([File(os.fsdecode(path)) for path in paths], request)
    _refuse_idle_options(request, {"memory"})
    if data is None:
        return _on_the_threshold(read_arrays(request), request)
    from fourfold.sources.readers.frames import read_frame

    return _on_the_threshold(read_frame(data, request), request)


def _on_the_threshold(rows: Rows, request: Request) -> Rows:
    """A float32 that prints as 0.7 is at a threshold of 0.7, although it widens to 0.69999999."""
    for role in rows.narrow.keys() & request.thresholds.keys():
        scores, threshold = rows.numbers[role], request.thresholds[role]
        scores[scores == stored_as(rows.narrow[role], threshold)] = threshold
    return rows


def _read_files(files: Sequence[File], request: Request) -> Rows:
    _refuse_idle_options(request, {file.format for file in files})
    for role, column in request.columns.items():
        if not isinstance(column, str | int):
            raise InputError(
                _("With a file, {option} must be the name of one of its columns."),
                "bad_value",
                keyword_of(role),
                option=option(keyword_of(role)),
            )
    parts: list[Rows] = []
    seen = set()
    for file in files:
        try:
            file.check()
            if (real := file.path.resolve()) in seen:
                raise InputError(
                    _("{file} is given twice, so its cases would count twice. Give it once."),
                    "counted_twice",
                    file=file.name,
                )
            seen.add(real)
            rows = _on_the_threshold(_read_file(file, request), request)
        except OSError as error:
            raise InputError(
                _("{file} cannot be read: {cause}."),
                "unreadable_file",
                file=file.name,
                cause=cause_of(error),
            ) from None
        details = rows.files[0] if rows.files else {}
        rows.files = [
            {"path": file.given, "format": file.format, "rows": rows.source_rows} | details
        ]
        if parts and (rows.table is None) != (parts[0].table is None):
            raise InputError(
                _("Tables of counts and files of cases cannot be read together."), "invalid_input"
            )
        if not parts and rows.table is None:
            # The other files must have the columns that the first one was found to have.
            request = replace(request, columns=rows.names)
        parts.append(rows)
    return Rows.joined(parts)


def _read_file(file: File, request: Request) -> Rows:
    # Each reader loads its own library.
    if file.format == "parquet":
        from fourfold.sources.readers.parquet import read_parquet

        return read_parquet(file, request)
    if file.format == "json":
        from fourfold.sources.readers.json_records import read_json

        return read_json(file, request)
    if file.format == "workbook":
        from fourfold.sources.readers.workbook import read_workbook

        return read_workbook(file, request)
    from fourfold.sources.readers.delimited import read_delimited

    return read_delimited(file, request)


def _refuse_idle_options(request: Request, formats: set[str]) -> None:
    for keyword, value in asdict(request.reading).items():
        given = value is not None and value is not False
        if given and not any(keyword in _READING_OPTIONS[kind] for kind in formats):
            raise InputError(
                _("{option} does not apply to this kind of input. Leave it out."),
                "idle_option",
                keyword,
                option=option(keyword),
            )
