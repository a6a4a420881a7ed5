"""Parquet has no durations: Arrow stores bare integers, and their unit in a schema of its own.

That schema is a FlatBuffer, laid out in Arrow's Message.fbs and Schema.fbs.
"""

import base64
from collections.abc import Iterator
from struct import unpack_from
from typing import Any

_STRUCT, _DURATION = 13, 18
_UNITS = ("s", "ms", "us", "ns")


def duration_units(encoded: bytes) -> dict[str, str]:
    """The unit of each column of durations, from the value of the key ARROW:schema."""
    data = base64.b64decode(encoded)

    def number(kind: str, at: int) -> Any:
        return unpack_from("<" + kind, data, at)[0]

    def target(at: int) -> Any:
        return at + number("I", at)

    def slot(table: int, rank: int) -> Any:
        """Where a table has a member, or 0 if that has its default value."""
        layout, entry = table - number("i", table), 4 + 2 * rank
        offset = number("H", layout + entry) if entry < number("H", layout) else 0
        return offset and table + offset

    def units(fields: int, above: str) -> Iterator[tuple[str, str]]:
        for rank in range(number("I", fields)):
            field = target(fields + 4 + 4 * rank)
            text, kind = target(slot(field, 0)), data[slot(field, 2)]
            name = above + data[text + 4 : text + 4 + number("I", text)].decode()
            if kind == _STRUCT:
                yield from units(target(slot(field, 5)), name + ".")
            elif kind == _DURATION:
                unit = slot(target(slot(field, 3)), 0)
                yield name, _UNITS[data[unit]] if unit else "ms"

    message = target(8 if data.startswith(b"\xff" * 4) else 4)
    return dict(units(target(slot(target(slot(message, 2)), 1)), ""))
