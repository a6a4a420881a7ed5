"""The types that Parquet lacks. Arrow stores bare values, and their type in a schema of its own.

That schema is the value of the key ARROW:schema: a FlatBuffer, laid out in Arrow's Message.fbs and
Schema.fbs.
"""

import base64
from collections.abc import Iterator
from struct import unpack_from
from typing import Any, NamedTuple

from fourfold.data.cells.extension_types import Extension, extension_in

_STRUCT, _DURATION = 13, 18
_UNITS = ("s", "ms", "us", "ns")


class _Field(NamedTuple):
    name: str
    # If it is a duration.
    unit: str | None
    metadata: dict[bytes, bytes]


def duration_units(encoded: bytes) -> dict[str, str]:
    """The unit of each column of durations."""
    return {field.name: field.unit for field in _fields(base64.b64decode(encoded)) if field.unit}


def pandas_types(encoded: bytes) -> dict[str, Extension]:
    """The columns of periods and of intervals."""
    data = base64.b64decode(encoded)
    fields = _fields(data) if b"pandas." in data else ()
    found = ((field.name, extension_in(field.metadata)) for field in fields)
    return {name: kind for name, kind in found if kind and kind.is_of_pandas}


def _fields(data: bytes) -> Iterator[_Field]:
    def number(kind: str, at: int) -> Any:
        return unpack_from("<" + kind, data, at)[0]

    def target(at: int) -> Any:
        return at + number("I", at)

    def slot(table: int, rank: int) -> Any:
        """Where a table has a member, or 0 if that has its default value."""
        layout, entry = table - number("i", table), 4 + 2 * rank
        offset = number("H", layout + entry) if entry < number("H", layout) else 0
        return offset and table + offset

    def text(table: int, rank: int) -> bytes:
        at = slot(table, rank) and target(slot(table, rank))
        return data[at + 4 : at + 4 + number("I", at)] if at else b""

    def tables(table: int, rank: int) -> Iterator[int]:
        at = slot(table, rank) and target(slot(table, rank))
        return (target(at + 4 + 4 * each) for each in range(at and number("I", at)))

    def walk(fields: Iterator[int], above: str) -> Iterator[_Field]:
        for field in fields:
            name, kind, unit = above + text(field, 0).decode(), data[slot(field, 2)], None
            if kind == _DURATION:
                at = slot(target(slot(field, 3)), 0)
                unit = _UNITS[data[at]] if at else "ms"
            yield _Field(name, unit, {text(pair, 0): text(pair, 1) for pair in tables(field, 6)})
            if kind == _STRUCT:
                yield from walk(tables(field, 5), name + ".")

    message = target(8 if data.startswith(b"\xff" * 4) else 4)
    return walk(tables(target(slot(message, 2)), 1), "")
