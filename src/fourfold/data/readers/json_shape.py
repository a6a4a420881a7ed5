"""The outline of a JSON file: how deep it goes, and where its records are."""

import codecs
import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from fourfold.core.limits import DEEPEST_JSON, LONGEST_LINE
from fourfold.data.file import File
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.text import listed

_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{}'))
_STEP = np.zeros(256, np.int8)
_STEP[list(b"[{")], _STEP[list(b"]}")] = 1, -1
_CHUNK = 1 << 20

Record = dict[str, Any]


class Shape(NamedTuple):
    opening: str
    top_values: int
    has_bom: bool
    # Keys and values in quotes.
    texts: int


def check_nesting(file: File, path: Path) -> Shape:
    """Check the limits before a parser, which would run out of stack, sees the file."""
    depth = in_text = top_values = line = longest = texts = 0
    with path.open("rb") as stream:
        start = stream.read(_CHUNK)
        opening = start.removeprefix(codecs.BOM_UTF8).lstrip()[:1].decode("latin-1")
        chunk = start
        while chunk:
            while chunk.endswith(b"\\") and (more := stream.read(_CHUNK)):
                chunk += more
            first, last = chunk.find(b"\n"), chunk.rfind(b"\n")
            longest = max(longest, line + (len(chunk) if first < 0 else first))
            line = line + len(chunk) if last < 0 else len(chunk) - last - 1
            bare = chunk.replace(b"\\\\", b"").replace(b'\\"', b"").translate(None, _NOT_STRUCTURE)
            if bare:
                marks = np.frombuffer(bare, np.uint8)
                quotes = (in_text + np.cumsum(marks == ord('"'))) & 1
                steps = np.where(quotes, 0, _STEP[marks])
                depths = depth + np.cumsum(steps)
                if depths.max() > DEEPEST_JSON:
                    raise InputError(
                        _("{file} is nested more than 128 levels deep, which is the limit."),
                        "over_limit",
                        file=file.name,
                    )
                top_values += int(np.count_nonzero((steps > 0) & (depths == 1)))
                texts += bare.count(b'"') // 2
                depth, in_text = depths[-1], quotes[-1]
            chunk = stream.read(_CHUNK)
    # A whole document on one line is usual; the limit is for a record.
    if longest > LONGEST_LINE and (top_values > 1 or file.is_json_lines):
        raise file.line_too_long()
    return Shape(opening, top_values, start.startswith(codecs.BOM_UTF8), texts)


def records_by_line(path: Path) -> Iterator[Record]:
    """Raises ValueError unless each line is one object, with no key twice."""
    with path.open(encoding="utf-8", newline="\n") as lines:
        for line in lines:
            if line.strip(" \t\r\n"):
                if not isinstance(record := json.loads(line, object_pairs_hook=_record), dict):
                    raise ValueError
                yield record


def _record(pairs: list[tuple[str, Any]]) -> Record:
    if len(record := dict(pairs)) < len(pairs):
        raise ValueError
    return record


def records_in(document: Record, has_columns: Callable[[Record], bool], file: File) -> list[Record]:
    """The records of a file that is a single object: a list in it, its columns, or itself."""
    lists = {
        key: value
        for key, value in document.items()
        if isinstance(value, list) and value and all(isinstance(item, dict) for item in value)
    }
    wanted = [key for key in lists if any(map(has_columns, lists[key][:1000]))] or list(lists)
    if len(wanted) > 1:
        raise InputError(
            _("{file} holds several lists of records: {names}. Save the one to evaluate alone."),
            "invalid_input",
            file=file.name,
            names=listed(wanted),
        )
    if wanted:
        return lists[wanted[0]]
    columns = {key: value for key, value in document.items() if isinstance(value, list)}
    try:
        if columns.keys() >= {"columns", "data"}:
            return [dict(zip(columns["columns"], row, strict=True)) for row in columns["data"]]
        if len(columns) > 1:
            rows = zip(*columns.values(), strict=True)
            return [dict(zip(columns, row, strict=True)) for row in rows]
    except (ValueError, TypeError):
        raise InputError(
            _("The columns of {file} differ in length. Give each one value for each case."),
            "misaligned_columns",
            file=file.name,
        ) from None
    if not has_columns(document) and all(isinstance(value, dict) for value in document.values()):
        if any(map(has_columns, list(document.values())[:1000])):
            return list(document.values())
        # What pandas writes by default: each column maps the index to its values.
        index = dict.fromkeys(row for column in document.values() for row in column)
        return [{name: column.get(row) for name, column in document.items()} for row in index]
    return [document]
