"""Choosing the reader for a file, and the options that each takes."""

from dataclasses import asdict

from fourfold.errors import InputError, option
from fourfold.i18n import _
from fourfold.sources.file import File
from fourfold.sources.request import Request
from fourfold.sources.rows import Rows

_READING_OPTIONS = {
    "delimited": {"encoding", "delimiter", "decimal", "skip", "no_header", "truth_in"},
    "workbook": {"decimal", "skip", "no_header", "sheet", "truth_in"},
    "json": {"encoding", "decimal"},
    "parquet": {"decimal"},
    "memory": {"decimal"},
}


def read_file(file: File, request: Request) -> Rows:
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


def refuse_idle_options(request: Request, formats: set[str]) -> None:
    for keyword, value in asdict(request.reading).items():
        given = value not in (None, ()) and value is not False and keyword != "missing_value"
        if given and not any(keyword in _READING_OPTIONS[kind] for kind in formats):
            raise InputError(
                _("{option} does not apply to this kind of input. Leave it out."),
                "idle_option",
                keyword,
                option=option(keyword),
            )
