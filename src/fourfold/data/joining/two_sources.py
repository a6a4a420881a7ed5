"""Choosing where two sources are joined."""

from dataclasses import replace
from typing import Any

from fourfold.data.file import File
from fourfold.data.joining import ids
from fourfold.data.joining.in_memory import join_rows
from fourfold.data.one_source import files_of, read_source
from fourfold.data.readers import delimited
from fourfold.data.request import Request, keyword_of
from fourfold.data.rows import Rows
from fourfold.errors import InputError, option
from fourfold.i18n import _


def read_joined(data: Any, truth_file: Any, request: Request) -> Rows:
    _refuse_arrays(data, request)
    if hasattr(truth_file, "to_frame") and not hasattr(truth_file, "columns"):
        name = request.columns.get("truth", "truth")
        truth_file = truth_file.to_frame(name)  # a Series, with the ids in its index
    files, truth_files = files_of(data), files_of(truth_file)
    if len(truth_files) > 1 or any(f.given == "-" and f in files for f in truth_files):
        raise InputError(_("--truth-file takes one file of its own."), "bad_value", "truth_file")
    sources = (
        ", ".join(file.name for file in files[:3]) or _("the data"),
        truth_files[0].name if truth_files else option("truth_file"),
    )
    rows = None
    if files and truth_files and _suit_duckdb([*files, *truth_files]):
        from fourfold.data.joining.in_duckdb import join_files

        rows = join_files(files, truth_files[0], request, sources)
    elif not truth_files:
        from fourfold.data.joining.in_engine import join_frames
        from fourfold.data.readers.frames import wrapped

        truths = wrapped(truth_file, "truth_file")
        rows = None if files else join_frames(wrapped(data), truths, request, sources)
    if rows is None:
        truths = read_source(truth_file, ids.of_the_truth(request))
        answers = read_source(data, ids.of_the_answers(request, truths.names))
        rows = join_rows(answers, truths, request, sources)
    return replace(rows, names=ids.in_order(rows.names, request))


def _refuse_arrays(data: Any, request: Request) -> None:
    unnamed = [role for role, value in request.columns.items() if not isinstance(value, str | int)]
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


def _suit_duckdb(files: list[File]) -> bool:
    """A pipe could not be read again, should DuckDB give up."""
    try:
        if not all(file.given != "-" and file.path.is_file() for file in files):
            return False
        size = max(file.path.stat().st_size for file in files)
    except OSError:
        return False
    formats = {file.format for file in files}
    return formats <= {"delimited", "parquet"} and size >= delimited.LARGE_FILE
