"""JSON and JSON Lines. A nested field is named `record.field`."""

import json
import re
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import Any

import duckdb

from fourfold.core.limits import LONGEST_LINE
from fourfold.data.cells.in_sql import literal
from fourfold.data.database import Connection, connect
from fourfold.data.file import File
from fourfold.data.header import COUNT_NAMES, Header, match_header, nested_column, require_header
from fourfold.data.readers.duck import Place, Scan, path_literal, read_scan, without_padding
from fourfold.data.readers.empty_rows import empty_is_a_label
from fourfold.data.readers.json_shape import Record, check_nesting, records_by_line, records_in
from fourfold.data.request import LABELS, NUMBERS, Request
from fourfold.data.rows import Rows
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.text import normalize

FieldPath = tuple[str, ...]

# DuckDB parses 2,048 records at once, at some 400 bytes for each field, wanted or not.
_WIDE = 200


def read_json(file: File, request: Request, place: Place | None = None) -> Rows:
    with connect(file) as database, json_scan(database, file, request) as (scan, header, _values):
        rows = read_scan(scan, header, request, file, place)
    for role, column in rows.text.items():
        if role in LABELS and any(text.startswith(("[", "{")) for text in column.spellings):
            raise nested_column(rows.names[role])
    return rows


@contextmanager
def json_scan(
    database: Connection, file: File, request: Request, whole: bool = False
) -> Iterator[tuple[Scan, Header, list[str]]]:
    """Then the SQL of each field as JSON. Unless `whole`, only the wanted ones may be there."""
    with (
        file.as_utf8(request.reading.encoding, file.is_json_lines) as path,
        tempfile.TemporaryDirectory() as scratch,
    ):
        path, is_array, is_wide = _as_records(file, path, Path(scratch) / "records", request)
        narrow = Path(scratch) / "narrow"
        # Any field may show that the empty records are padding.
        whole = whole or empty_is_a_label(request)
        fields = _narrowed(file, path, narrow, request) if is_wide and not whole else None
        relation = (
            f"read_json_objects({path_literal(narrow if fields else path)}, "
            f"format = '{'array' if is_array else 'unstructured'}', hive_partitioning = false, "
            f"compression = 'uncompressed', maximum_object_size = {LONGEST_LINE})"
        )
        try:
            fields = fields or _fields(_outlines(database, relation, file), file)
            header = require_header([".".join(paths[0]) for paths in fields], request, file.name)
            numeric = {at for r, at in header.positions.items() if r in (*NUMBERS, *COUNT_NAMES)}
            as_number = partial(_number_cell, request.reading.decimal or ".")
            groups = (at for role, at in header.positions.items() if role not in LABELS)
            sql: dict[int, Callable[[FieldPath], str]] = dict.fromkeys(groups, _group_cell)
            sql |= dict.fromkeys(numeric, as_number)
            cells = [
                f"coalesce({', '.join(map(sql.get(at, _text), paths))})"
                for at, paths in enumerate(fields)
            ]
            values = [f"coalesce({', '.join(map(_value, paths))})" for paths in fields]
            scan = without_padding(Scan(database, relation, cells, {}), header, request)
            yield scan, header, values
        except duckdb.OutOfMemoryException:
            raise file.out_of_memory() from None
        except duckdb.InvalidInputException as error:
            if "maximum_object_size" in str(error):
                raise file.line_too_long() from None
            raise _malformed(file, path, is_array) from None


def _as_records(file: File, path: Path, copy: Path, request: Request) -> tuple[Path, bool, bool]:
    """A file that DuckDB can read as records; whether they are in an array, and are wide."""
    shape = check_nesting(file, path)
    if shape.opening == "{" and shape.top_values == 1:
        try:
            document = json.loads(path.read_text(encoding="utf-8-sig"))
        except ValueError:
            raise _malformed(file, path, True) from None

        def has_columns(record: dict[str, Any]) -> bool:
            if not (request.columns or request.answers or request.has_truth):
                # With no column to look for: it is neither an index nor a table of tables.
                return not all(key.isdigit() or type(v) is dict for key, v in record.items())
            names = [".".join(field) for field in paths_in(record)]
            return match_header(names, request, file.name) is not None

        records = records_in(document, has_columns, file)
        with copy.open("w") as lines:
            lines.writelines(json.dumps(record) + "\n" for record in records)
        return copy, False, max(map(len, records), default=0) > _WIDE
    if shape.has_bom:
        with path.open(encoding="utf-8-sig") as text, copy.open("w", encoding="utf-8") as target:
            shutil.copyfileobj(text, target)
        path = copy
    is_array = shape.opening == "["
    return path, is_array, not is_array and shape.texts > _WIDE * shape.top_values


def _narrowed(file: File, path: Path, copy: Path, request: Request) -> list[list[FieldPath]] | None:
    """All the fields, with the wanted ones copied. None leaves an irregular file to DuckDB."""

    def outlines() -> Iterator[tuple[Record, list[str]]]:
        last = None
        for record in records_by_line(path):
            keys = list(record)
            if keys != last or dict in map(type, record.values()):
                yield record, keys
                last = None if dict in map(type, record.values()) else keys

    try:
        fields = _fields(outlines(), file)
    except ValueError:
        return None
    header = require_header([".".join(paths[0]) for paths in fields], request, file.name)
    if header.is_count_table:
        return None
    wanted = [field for at in header.positions.values() for field in fields[at]]
    with path.open("rb") as source, copy.open("w") as lines:
        records = map(json.loads, filter(bytes.strip, source))
        lines.writelines(json.dumps(_only(record, wanted)) + "\n" for record in records)
    return fields


def _only(value: Any, wanted: list[FieldPath]) -> Any:
    if () in wanted or not isinstance(value, dict):
        return value
    keys = {path[0] for path in wanted if path[0] in value}
    return {key: _only(value[key], [p[1:] for p in wanted if p[0] == key]) for key in keys}


def _outlines(
    database: Connection, relation: str, file: File
) -> Iterator[tuple[Record, list[str]]]:
    """A record of each shape, and its keys as they are written."""
    shapes = database.execute(
        f"SELECT DISTINCT json_structure(json), json_keys(json) FROM {relation} ORDER BY ALL"
    )
    while batch := shapes.fetchmany(1000):
        for structure, keys in batch:
            if isinstance(record := json.loads(structure), dict):
                yield record, keys
            elif record != "NULL":
                raise InputError(
                    _("{file} must hold one JSON object for each case."), "bad_row", file=file.name
                )


def _fields(outlines: Iterable[tuple[Record, list[str]]], file: File) -> list[list[FieldPath]]:
    """Every field of any record. Spellings of a name that no record has together are one field."""
    spellings: dict[str, dict[FieldPath, None]] = {}
    apart, twice, folded = set(), set(), cache(normalize)
    for record, keys in outlines:
        if len(keys) > len(record):
            twice |= {(key,) for key in keys if keys.count(key) > 1}
        seen = set()
        for path in paths_in(record):
            key = folded(".".join(path))
            spellings.setdefault(key, {})[path] = None
            if key in seen:
                apart.add(key)
            seen.add(key)
    if not spellings:
        raise InputError(
            _("There are no rows in {source}. Check the export."), "no_cases", source=file.name
        )
    fields: list[list[FieldPath]] = [[path] for path in sorted(twice) * 2]
    for key, paths in spellings.items():
        fields += [[path] for path in paths] if key in apart else [list(paths)]
    return fields


def paths_in(record: dict[str, Any], above: FieldPath = ()) -> Iterator[FieldPath]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from paths_in(value, (*above, key))
        else:
            yield (*above, key)


def _pointer(path: FieldPath) -> str:
    return literal("".join("/" + key.replace("~", "~0").replace("/", "~1") for key in path))


def _value(path: FieldPath) -> str:
    return f"json_extract(json, {_pointer(path)})"


def _text(path: FieldPath) -> str:
    return f"json_extract_string(json, {_pointer(path)})"


def _group_cell(path: FieldPath) -> str:
    """A bare NaN is a null, unlike the text "NaN"."""
    is_number = f"json_type(json, {_pointer(path)}) = 'DOUBLE'"
    is_nan = f"if({_text(path)} = 'NaN', {is_number}, false)"
    return f"if({is_nan}, NULL, {_text(path)})"


def _number_cell(mark: str, path: FieldPath) -> str:
    """A JSON number is written with the user's mark, and never as if it had thousands."""
    certain = rf"replace(regexp_replace({_text(path)}, '\.\d{{3}}$', '\00'), '.', '{mark}')"
    return (
        f"CASE json_type(json, {_pointer(path)}) WHEN 'DOUBLE' THEN {certain} "
        f"WHEN 'BOOLEAN' THEN if({_text(path)} = 'true', '1', '0') ELSE {_text(path)} END"
    )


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
