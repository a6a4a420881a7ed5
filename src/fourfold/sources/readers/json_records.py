"""JSON and JSON Lines. A nested field is named `record.field`."""

import json
import re
import shutil
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import duckdb

from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.model.limits import LONGEST_LINE
from fourfold.sources.file import File
from fourfold.sources.header import match_header, nested_column, require_header
from fourfold.sources.readers.duck import (
    Connection,
    Scan,
    connect,
    literal,
    path_literal,
    read_scan,
)
from fourfold.sources.readers.json_shape import check_nesting, records_in
from fourfold.sources.request import LABELS, NUMBERS, Request
from fourfold.sources.rows import Rows
from fourfold.text import fold

FieldPath = tuple[str, ...]


def read_json(file: File, request: Request) -> Rows:
    with (
        file.as_utf8(request.reading.encoding, file.is_json_lines) as path,
        tempfile.TemporaryDirectory() as scratch,
    ):
        path, is_array = _as_records(file, path, Path(scratch) / "records", request)
        relation = (
            f"read_json_objects({path_literal(path)}, compression = 'uncompressed', "
            f"format = '{'array' if is_array else 'unstructured'}', hive_partitioning = false, "
            f"maximum_object_size = {LONGEST_LINE})"
        )
        with connect(file) as database:
            try:
                fields = _fields(database, relation, file)
                header = require_header(
                    [".".join(paths[0]) for paths in fields], request, file.name
                )
                numeric = {at for role, at in header.positions.items() if role in NUMBERS}
                as_number = partial(_number_cell, request.reading.decimal or ".")
                cells = [
                    f"coalesce({', '.join(map(as_number if at in numeric else _cell, paths))})"
                    for at, paths in enumerate(fields)
                ]
                rows = read_scan(Scan(database, relation, cells, {}), header, request, file)
            except duckdb.InvalidInputException as error:
                if "maximum_object_size" in str(error):
                    raise file.line_too_long() from None
                raise _malformed(file, path, is_array) from None
    for role, column in rows.text.items():
        if role in LABELS and any(text.startswith(("[", "{")) for text in column.spellings):
            raise nested_column(rows.names[role])
    return rows


def _as_records(file: File, path: Path, copy: Path, request: Request) -> tuple[Path, bool]:
    """A file that DuckDB can read as records, and whether it has them in an array."""
    shape = check_nesting(file, path)
    if shape.opening == "{" and shape.top_values == 1:
        try:
            document = json.loads(path.read_text(encoding="utf-8-sig"))
        except ValueError:
            raise _malformed(file, path, True) from None

        def has_columns(record: dict[str, Any]) -> bool:
            names = [".".join(field) for field in _paths(record)]
            return match_header(names, request, file.name) is not None

        with copy.open("w") as lines:
            lines.writelines(json.dumps(r) + "\n" for r in records_in(document, has_columns, file))
        return copy, False
    if shape.has_bom:
        with path.open(encoding="utf-8-sig") as text, copy.open("w", encoding="utf-8") as target:
            shutil.copyfileobj(text, target)
        path = copy
    return path, shape.opening == "["


def _fields(database: Connection, relation: str, file: File) -> list[list[FieldPath]]:
    """Every field of any record. Spellings of a name that no record has together are one field."""
    shapes = database.execute(
        f"SELECT DISTINCT json_structure(json), json_keys(json) FROM {relation} ORDER BY ALL"
    )
    spellings: dict[str, dict[FieldPath, None]] = {}
    apart, twice = set(), set()
    while batch := shapes.fetchmany(1000):
        for structure, keys in batch:
            record = json.loads(structure)
            if not isinstance(record, dict) and record != "NULL":
                raise InputError(
                    _("{file} must hold one JSON object for each case."), "bad_row", file=file.name
                )
            twice |= {(key,) for key in keys if len(keys) > len(record) and keys.count(key) > 1}
            seen = set()
            for path in _paths(record) if isinstance(record, dict) else ():
                key = fold(".".join(path))
                spellings.setdefault(key, {})[path] = None
                if key in seen:
                    apart.add(key)
                seen.add(key)
    if not spellings:
        raise InputError(
            _("There are no rows in {source}. Check the export."), "no_cases", source=file.name
        )
    fields: list[list[FieldPath]] = [[path] for path in sorted(twice)]
    for key, paths in spellings.items():
        fields += [[path] for path in paths] if key in apart else [list(paths)]
    return fields


def _paths(record: dict[str, Any], above: FieldPath = ()) -> Iterator[FieldPath]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _paths(value, (*above, key))
        else:
            yield (*above, key)


def _pointer(path: FieldPath) -> str:
    return literal("".join("/" + key.replace("~", "~0").replace("/", "~1") for key in path))


def _cell(path: FieldPath) -> str:
    return f"json_extract_string(json, {_pointer(path)})"


def _number_cell(mark: str, path: FieldPath) -> str:
    """A JSON number is written with the user's mark, and never as if it had thousands."""
    certain = rf"replace(regexp_replace({_cell(path)}, '\.\d{{3}}$', '\00'), '.', '{mark}')"
    return f"if(json_type(json, {_pointer(path)}) = 'DOUBLE', {certain}, {_cell(path)})"


def _malformed(file: File, path: Path, whole: bool) -> InputError:
    """Python's parser is asked for the line, which DuckDB does not give reliably."""
    text, decoder, position = path.read_text(encoding="utf-8-sig"), json.JSONDecoder(), 0
    start = re.compile(r"\S")
    try:
        while value := start.search(text, position):
            position = value.start()
            position = decoder.raw_decode(text, position)[1]
    except json.JSONDecodeError as error:
        line = error.lineno if whole else text.count("\n", 0, position) + 1
        return InputError(
            _("{place}: this is not valid JSON, or it is cut short. Correct or remove it."),
            "damaged_file",
            place=file.place(line),
        )
    return file.damaged("JSON")
