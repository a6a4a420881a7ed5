"""The files of SPSS, Stata and SAS. A value that they declare missing is missing."""

from typing import Any

import numpy as np

from fourfold.data.cells.value_labels import apply_value_labels
from fourfold.data.file import File
from fourfold.data.header import require_header
from fourfold.data.readers.empty_rows import empty_is_a_label
from fourfold.data.readers.frame_padding import arrays_without_padding
from fourfold.data.readers.frames import read_picked
from fourfold.data.request import Request
from fourfold.data.rows import Rows
from fourfold.errors import InputError
from fourfold.i18n import _

_PROGRAMS = {
    "spss": ("SPSS", "read_sav"),
    "stata": ("Stata", "read_dta"),
    "sas": ("SAS", "read_sas7bdat"),
}


def read_statistical(file: File, request: Request) -> Rows:
    names = _load(file, request, metadataonly=True)[1].column_names
    if None in names:
        raise file.damaged(_PROGRAMS[file.format][0])
    header = require_header(names, request, file.name)
    # Beside counts, any column may show that a row is a total; and any may show padding.
    has_counts = header.is_count_table or "count" in header.positions
    needs_all = has_counts or empty_is_a_label(request)
    wanted = range(len(names)) if needs_all else set(header.positions.values())
    values, about = _load(file, request, usecols=[names[at] for at in wanted])
    if empty_is_a_label(request) and not header.is_count_table:
        values = arrays_without_padding({name: values[name] for name in names}, header, request)
    columns = {at: values[names[at]] for at in wanted}
    for at in wanted:
        if about.readstat_variable_types[names[at]] == "float":
            columns[at] = _as_stored(columns[at])
    rows = read_picked(columns, header, request, file.name)
    labels = {
        role: about.variable_value_labels.get(names[at], {})
        for role, at in header.positions.items()
    }
    for part in (rows, *(each.rows for each in rows.marked)):
        apply_value_labels(part.text, labels, rows.names, request.labels)
    return rows


def labelled_columns(file: File, request: Request) -> dict[str, list[Any]]:
    """Every column, with each code that has a label spelled by it."""
    values, about = _load(file, request)
    books = about.variable_value_labels
    return {
        str(name): [books.get(name, {}).get(value, value) for value in column]
        for name, column in values.items()
    }


def _as_stored(values: list[Any]) -> Any:
    """Stata's default type is a float32, which may also hold dates."""
    is_number = all(value is None or isinstance(value, float) for value in values)
    return np.array(values, np.float32) if is_number else values


def _load(file: File, request: Request, **options: Any) -> Any:
    library = file.library("pyreadstat", "stats")
    program, function = _PROGRAMS[file.format]
    read = getattr(library, function)
    with file.open() as stream:
        try:
            return read(stream, output_format="dict", encoding=request.reading.encoding, **options)
        except (library.ReadstatError, library.PyreadstatError, ValueError, OverflowError) as error:
            if not any(word in str(error) for word in ("encoding", "character set", "codec")):
                raise file.damaged(program) from None
    raise InputError(
        _(
            "The text in {file} cannot be decoded. Name its encoding with --encoding, for example "
            "cp1252 or utf-8."
        ),
        "wrong_encoding",
        "encoding",
        file=file.name,
    )
