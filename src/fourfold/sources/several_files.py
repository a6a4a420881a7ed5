"""Files whose rows add up."""

from collections.abc import Sequence
from dataclasses import replace

from fourfold.errors import InputError, cause_of, option
from fourfold.i18n import _
from fourfold.sources.dispatch import read_file, refuse_idle_options
from fourfold.sources.file import File
from fourfold.sources.request import Request, keyword_of
from fourfold.sources.rows import Rows, on_the_threshold


def read_files(files: Sequence[File], request: Request) -> Rows:
    refuse_idle_options(request, {file.format for file in files})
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
            rows = on_the_threshold(read_file(file, request), request)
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
