"""JSON and JSON Lines. A nested field is named `record.field`, and an item `list.0`."""

import json
import re
import shutil
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import cache, cached_property, partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from fourfold.core.limits import DEEPEST_JSON, LONGEST_LINE
from fourfold.data.file import File
from fourfold.data.header import (
    Header,
    nested_column_error,
    require_header,
)
from fourfold.data.joining.ids import id_roles
from fourfold.data.names import COUNT_NAMES
from fourfold.data.printed.reading import read_array
from fourfold.data.readers.empty_rows import empty_is_a_label
from fourfold.data.readers.json_tables import (
    MOST_PARTS,
    JsonTable,
    check_sheet,
    choose_table,
    has_the_columns,
    wants_nothing,
)
from fourfold.data.readers.markdown import inside_a_fence
from fourfold.data.readers.nested_names import (
    FieldPath,
    JsonObject,
    find_item,
    iter_items,
    iter_paths,
    wanted_items,
)
from fourfold.data.readers.scan import Place, Scan, read_scan, without_padding
from fourfold.data.request import LABELS, NUMBERS, Request
from fourfold.data.rows import Rows
from fourfold.data.sources.scanned import ScannedSource, place_among
from fourfold.data.sources.source import Format, Source
from fourfold.data.workspace import Workspace, literal, path_literal
from fourfold.errors import InputError, add_advice
from fourfold.i18n import _
from fourfold.text import normalize, quoted

_LINES = (".jsonl", ".ndjson")
_START = 1 << 16
_NOT_A_SPACE, _ITEM = re.compile(r"\S"), re.compile("{")
# An array is loaded whole to look for records within its items.
_LARGEST_SEARCHED = 1 << 27
# So many records show which items of lists there are to offer.
_FIRST_RECORDS, _MOST_OFFERED = 100, 200

# DuckDB parses 2,048 records at once, at some 400 bytes for each field, wanted or not.
_WIDE = 200


class _RecordFile(NamedTuple):
    """A file that DuckDB can read as records."""

    path: Path
    is_array: bool
    is_wide: bool
    # Where they were in a document that holds more.
    place: str | None = None


_LONGEST_WITH_A_MATRIX = 1 << 20


class JsonSource(ScannedSource):
    @cached_property
    def _text(self) -> Path:
        encoding, is_lines = self.request.reading.encoding, self.file.extension in _LINES
        return self.workspace.files.enter_context(self.file.as_utf8(encoding, is_lines))

    @cached_property
    def _records(self) -> _RecordFile:
        file, workspace, path = self.file, self.workspace, self._text
        is_lines = file.extension in _LINES
        if is_lines:
            _check_line_lengths(file, path)
        with path.open(encoding="utf-8") as stream:
            # DuckDB takes no byte-order mark.
            if stream.read(1) == "\ufeff":
                with (path := workspace.new_path()).open("w", encoding="utf-8") as copy:
                    shutil.copyfileobj(stream, copy)
        if (inside := inside_a_fence(path)) is not None:
            (path := workspace.new_path()).write_text(inside, encoding="utf-8")
        try:
            with _refusing_recursion(file):
                text, first, end = _read_first_object(path)
        except json.JSONDecodeError:
            raise _malformed_error(file, path, is_document=not is_lines) from None
        if first is not None and _NOT_A_SPACE.search(text, end):
            if not is_lines:
                _check_line_lengths(file, path)
            records = _RecordFile(path, False, is_wide=text.count('"', 0, end) > 2 * _WIDE)
        else:
            records = _RecordFile(path, is_array=text.startswith("["), is_wide=False)
            with _refusing_recursion(file):
                if document := first or (records.is_array and self._read_short_array(path, text)):
                    return self._records_in(document)
        # In a join, it may be meant for the other file.
        if not id_roles(self.request):
            check_sheet(["."], self.request, file)
        return records

    def _read_short_array(self, path: Path, start: str) -> list[Any] | None:
        """The array, if its items may be runs or tasks that hold the records."""
        if _holds_cases(start, self.request) or path.stat().st_size > _LARGEST_SEARCHED:
            return None
        try:
            items: list[Any] = _STRICT.decode(path.read_text(encoding="utf-8"))
        except ValueError:  # DuckDB's reading will say what is amiss
            return None
        if {*map(type, items)} != {dict}:
            return None
        return items if choose_table(items, self.request, self.file)[0].path else None

    def _records_in(self, document: Any) -> _RecordFile:
        table, self.sheets = choose_table(document, self.request, self.file)
        records, self.sheet = table.records(self.file), table.name
        with (path := self.workspace.new_path()).open("w") as lines:
            lines.writelines(json.dumps(record) + "\n" for record in records)
        is_wide = max(map(len, records), default=0) > _WIDE
        return _RecordFile(path, False, is_wide, table.name if table.path else None)

    def _open(self, whole: bool) -> tuple[Scan, Header, list[list[FieldPath]]]:
        """The scan, its header and its fields. Unless `whole`, it may lack the unwanted ones."""
        file, request, database = self.file, self.request, self.workspace.database
        (path, is_array, is_wide, _place), fields = self._records, None
        with self._blaming_the_file():
            if is_wide and not whole:
                narrow = self.workspace.new_path()
                path = (
                    narrow if (fields := _copy_wanted_fields(file, path, narrow, request)) else path
                )
            relation = (
                f"read_json_objects({path_literal(path)}, "
                f"format = '{'array' if is_array else 'unstructured'}', hive_partitioning = false, "
                f"compression = 'uncompressed', maximum_object_size = {LONGEST_LINE})"
            )
            if not fields:
                fields = _fields(_iter_shapes(database, relation, file), file)
                fields += _items(fields, partial(_iter_records, database, relation), request)
            header = require_header(_names(fields), request, file.name)
            numeric = {at for r, at in header.positions.items() if r in (*NUMBERS, *COUNT_NAMES)}
            as_number = partial(_number_cell, request.reading.decimal or ".")
            groups = (at for role, at in header.positions.items() if role not in LABELS)
            sql: dict[int, Callable[[FieldPath], str]] = dict.fromkeys(groups, _group_cell)
            sql |= dict.fromkeys(numeric, as_number)
            cells = [
                f"coalesce({', '.join(map(sql.get(at, _text), paths))})"
                for at, paths in enumerate(fields)
            ]
            scan = without_padding(Scan(database, relation, cells, {}), header, request)
        return scan, header, fields

    @cached_property
    def _whole(self) -> tuple[Scan, Header, list[list[FieldPath]]]:
        return self._open(whole=True)

    def _cases(self) -> Scan:
        return self._whole[0]

    def _find_header(self) -> Header:
        return self._whole[1]

    def _whole_columns(self) -> list[tuple[str, str]]:
        scan, header, fields = self._whole
        values = [f"coalesce({', '.join(map(_value, paths))})" for paths in fields]
        kinds = next(scan.records(", ".join(f"list(DISTINCT {_type_sql(v)})" for v in values)))
        return list(zip(header.names, map(_cast_field, values, kinds), strict=True))

    @contextmanager
    def _blaming_the_file(self) -> Iterator[None]:
        import duckdb

        with _refusing_recursion(self.file):
            try:
                yield
            except duckdb.OutOfMemoryException:
                raise self.file.out_of_memory() from None
            except duckdb.InvalidInputException:
                raise _malformed_error(
                    self.file, self._records.path, self._records.is_array
                ) from None

    def for_preview(self) -> Source:
        self._find_header()  # which finds the lists of records too
        return self

    def aggregate(self, place: Place | None = None) -> Rows:
        try:
            # Any field may show that the empty records are padding.
            scan, header, _fields = self._open(whole=empty_is_a_label(self.request))
        except InputError as refusal:
            if refusal.code in ("missing_column", "bad_row") and (matrix := self._matrix()):
                return matrix
            raise
        with self._blaming_the_file():
            rows = read_scan(scan, header, self.request, self.file, place)
        for role, column in rows.text.items():
            is_plain = role in LABELS and self.request.reading.tags is None
            if is_plain and any(text.startswith(("[", "{")) for text in column.spellings):
                error = nested_column_error(rows.names[role])
                if any(text.startswith("[") for text in column.spellings):
                    advice = _("The first item of each list is {name}.")
                    add_advice(error, advice.format(name=quoted(f"{rows.names[role]}.0")))
                raise error
        rows.files = [{"records": self._records.place}]
        return rows

    def _matrix(self) -> Rows | None:
        with self._text.open(encoding="utf-8") as stream:
            text = stream.read(_LONGEST_WITH_A_MATRIX + 1)
        is_short = len(text) <= _LONGEST_WITH_A_MATRIX
        return read_array(text, self.request, self.file.name) if is_short else None


def _read_first_object(path: Path) -> tuple[str, JsonObject | None, int]:
    """The start of the text, the object that it opens with if any, and where that ends.

    The text goes past the object if the file does.
    """
    text = ""
    with path.open(encoding="utf-8") as stream:
        # Most first records are short, and only a lone document needs the whole file.
        for size in (_START, LONGEST_LINE):
            text = (text + stream.read(size)).lstrip()
            if text[:1] not in ("{", ""):
                return text, None, 0
            with suppress(json.JSONDecodeError):
                found, end = json.JSONDecoder().raw_decode(text)
                if _NOT_A_SPACE.search(text, end) or not (more := stream.read(1)):
                    return text, found, end
                text += more
        text = (text + stream.read()).lstrip()
    return (text, *json.JSONDecoder().raw_decode(text)) if text[:1] == "{" else (text, None, 0)


def _holds_cases(start: str, request: Request) -> bool:
    """Whether the start of an array shows that its own items are the records."""
    items: list[Any] = []
    decoder, end = json.JSONDecoder(), 0
    with suppress(json.JSONDecodeError):
        while len(items) <= MOST_PARTS and (item := _ITEM.search(start, end)):
            value, end = decoder.raw_decode(start, item.start())
            items.append(value)
    first = JsonTable((), len(items), lambda: iter(items))
    return len(items) > MOST_PARTS or (not wants_nothing(request) and first.fits(request))


def _check_line_lengths(file: File, path: Path) -> None:
    with path.open("rb") as stream:
        lines = iter(partial(stream.readline, LONGEST_LINE + 2), b"")
        if max(map(len, lines), default=0) > LONGEST_LINE + 1:
            raise file.line_too_long()


def _depth_of(value: Any) -> int:
    if not isinstance(value, dict | list):
        return 0
    return 1 + max(map(_depth_of, value.values() if isinstance(value, dict) else value), default=0)


def _too_deep_error(file: File) -> InputError:
    message = _("{file} is nested more than 128 levels deep, which is the limit.")
    return InputError(message, "over_limit", file=file.name)


@contextmanager
def _refusing_recursion(file: File) -> Iterator[None]:
    try:
        yield
    except RecursionError:
        raise _too_deep_error(file) from None


def _malformed_error(file: File, path: Path, is_document: bool) -> InputError:
    """The error for a file that does not parse. DuckDB does not give the line reliably."""
    text, decoder, position = path.read_text(encoding="utf-8"), json.JSONDecoder(), 0
    try:
        while start := _NOT_A_SPACE.search(text, position):
            position = start.start()
            value, position = decoder.raw_decode(text, position)
            if position - start.start() > LONGEST_LINE and any(
                len(json.dumps(record, ensure_ascii=False).encode(errors="replace")) > LONGEST_LINE
                for record in (value if isinstance(value, list) else [value])
            ):
                return file.line_too_long()
    except json.JSONDecodeError as error:
        line = error.lineno if is_document else text.count("\n", 0, position) + 1
        return InputError(
            _("{place}: this is not valid JSON, or it is cut short. Correct or remove it."),
            "damaged_file",
            place=file.place(line),
        )
    return file.damaged("JSON")


def _copy_wanted_fields(
    file: File, path: Path, copy: Path, request: Request
) -> list[list[FieldPath]] | None:
    """All the fields, once the wanted ones are in `copy`. None leaves the file to DuckDB."""

    def outlines(records: Iterator[JsonObject]) -> Iterator[tuple[JsonObject, list[str]]]:
        last = None
        for record in records:
            keys = list(record)
            if keys != last or dict in map(type, record.values()):
                yield record, keys
                last = None if dict in map(type, record.values()) else keys

    try:
        with closing(records_by_line(path)) as by_line:
            fields = _fields(outlines(by_line), file)
    except ValueError:
        return None
    fields += _items(fields, partial(records_by_line, path), request)
    header = require_header(_names(fields), request, file.name)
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


def _iter_shapes(
    database: Any, relation: str, file: File
) -> Iterator[tuple[JsonObject, list[str]]]:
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


def _fields(outlines: Iterable[tuple[JsonObject, list[str]]], file: File) -> list[list[FieldPath]]:
    """Every field of any record. Spellings of a name that no record has together are one field."""
    spellings: dict[str, dict[FieldPath, None]] = {}
    apart, twice, folded = set(), set(), cache(normalize)
    for record, keys in outlines:
        if _depth_of(record) > DEEPEST_JSON:
            raise _too_deep_error(file)
        if len(keys) > len(record):
            twice |= {(key,) for key in keys if keys.count(key) > 1}
        seen = set()
        for path in iter_paths(record):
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


def _names(fields: list[list[FieldPath]]) -> list[str]:
    return [".".join(paths[0]) for paths in fields]


def _items(
    fields: list[list[FieldPath]], records: Callable[[], Iterable[JsonObject]], request: Request
) -> list[list[FieldPath]]:
    """The wanted items of lists; and the first of each, for a preview or a list of the columns."""
    names = _names(fields)
    found = {n: path for n in wanted_items(request, names) if (path := find_item(records(), n))}
    if wants_nothing(request) or not has_the_columns([*names, *found], request):
        offered = (path for each in islice(records(), _FIRST_RECORDS) for path in iter_items(each))
        more = {normalize(".".join(p)): p for p in islice(dict.fromkeys(offered), _MOST_OFFERED)}
        # An item is never guessed, since the others of its list would be lost in silence.
        if wants_nothing(request) or not has_the_columns([*names, *(more | found)], request):
            found = more | found
    taken = set(map(normalize, names))
    return [[path] for name, path in found.items() if name not in taken]


def _iter_records(database: Any, relation: str) -> Iterator[JsonObject]:
    texts = database.execute(f"SELECT json FROM {relation}")
    while batch := texts.fetchmany(_FIRST_RECORDS):
        yield from (record for (text,) in batch if (record := json.loads(text or "null")))


def _pointer(path: FieldPath) -> str:
    return literal("".join("/" + key.replace("~", "~0").replace("/", "~1") for key in path))


def _value(path: FieldPath) -> str:
    return f"json_extract(json, {_pointer(path)})"


def _text(path: FieldPath) -> str:
    return f"json_extract_string(json, {_pointer(path)})"


def _group_cell(path: FieldPath) -> str:
    """SQL for a group's text. A bare NaN is a null, unlike the text "NaN"."""
    is_number = f"json_type(json, {_pointer(path)}) = 'DOUBLE'"
    is_nan = f"if({_text(path)} = 'NaN', {is_number}, false)"
    return f"if({is_nan}, NULL, {_text(path)})"


def _number_cell(mark: str, path: FieldPath) -> str:
    """SQL for a number's text, with the user's mark and never as if it had thousands."""
    certain = rf"replace(regexp_replace({_text(path)}, '\.\d{{3}}$', '\00'), '.', '{mark}')"
    return (
        f"CASE json_type(json, {_pointer(path)}) WHEN 'DOUBLE' THEN {certain} "
        f"WHEN 'BOOLEAN' THEN if({_text(path)} = 'true', '1', '0') ELSE {_text(path)} END"
    )


def records_by_line(path: Path) -> Generator[JsonObject, None, None]:
    """The record on each line. Raises ValueError unless it is one object, with no key twice."""
    with path.open(encoding="utf-8", newline="\n") as lines:
        for line in lines:
            if line.strip(" \t\r\n"):
                if not isinstance(record := json.loads(line, object_pairs_hook=_record), dict):
                    raise ValueError
                yield record


def _record(pairs: list[tuple[str, Any]]) -> JsonObject:
    if len(record := dict(pairs)) < len(pairs):
        raise ValueError
    return record


def _type_sql(value: str) -> str:
    """SQL for a value's type. A whole number that is too long for any type is text, as an id."""
    return rf"if(regexp_full_match({value}::VARCHAR, '-?\d{{19,}}'), 'VARCHAR', json_type({value}))"


def _cast_field(value: str, kinds: list[str | None]) -> str:
    """SQL for a field in the one type that all its values have, or else as text."""
    found, text = set(kinds) - {None, "NULL"}, f"({value} ->> '$')"
    for kind, held in (
        ("BOOLEAN", {"BOOLEAN"}),
        ("BIGINT", {"BIGINT", "UBIGINT"}),
        ("DOUBLE", {"BIGINT", "UBIGINT", "DOUBLE"}),
    ):
        if found and found <= held:
            return f"{text}::{kind}"
    return text


def _read_together(files: Sequence[File], request: Request) -> tuple[Rows, list[int]] | None:
    if any(file.extension not in _LINES for file in files):
        return None
    fields, sizes = set(), []
    with Workspace(files[0].name) as workspace:
        # What is amiss in all of them alike, such as an absent column, is said of the first.
        joined = File(files[0].given, workspace.new_path())
        with joined.path.open("wb") as target:
            for file in files:
                if not (found := _read_plain_lines(file)):
                    return None
                lines, paths = found
                fields.add(paths)
                sizes.append(len(lines))
                target.write(b"\n".join([*lines, b""]))
        if len(fields) > 1:
            return None
        return JsonSource(joined, request, workspace).aggregate(place_among(files, sizes)), sizes


def _read_plain_lines(file: File) -> tuple[list[bytes], frozenset[FieldPath]] | None:
    """A small file's lines and fields. None unless it has a sound record on each of several."""
    try:
        lines = [line for line in file.path.read_bytes().split(b"\n") if line.strip()]
        text = b",".join(lines).decode()
        records = _STRICT.decode(f"[{text}]")
        # A lone object may be a whole table.
        if len(records) < 2 or len(records) != len(lines) or {*map(type, records)} != {dict}:
            return None
        if "\\u" in text:  # Python lets half a surrogate pass, unlike DuckDB
            json.dumps(records, ensure_ascii=False).encode()
        if text.count("{") == len(records) and "[" not in text:
            return lines, frozenset(zip(set().union(*records)))
        if _depth_of(records) > DEEPEST_JSON:
            return None
        return lines, frozenset(path for record in records for path in iter_paths(record))
    except (OSError, ValueError, RecursionError):
        return None


_STRICT = json.JSONDecoder(object_pairs_hook=_record)
FORMAT = Format(
    "json",
    JsonSource,
    frozenset({"encoding", "decimal", "sheet", "truth_in"}),
    may_be_gzipped=True,
    read_together=_read_together,
)
