"""Stored types that an engine would round or spell its own way, and how each is read exactly."""

import base64
import json
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime, time
from decimal import Decimal
from struct import unpack_from
from typing import Any, NamedTuple

import numpy as np

from fourfold.text import spell

# From the text that an engine gave for a label or a group, back to the value.
Restore = Callable[[str], object]

NARROW = {"half": np.float16, "float": np.float32}
_FLOATS = ("half", "float", "double")


def instant(text: str) -> datetime:
    """The time in UTC. Text with no offset is in local time, as Spark gives it."""
    return datetime.fromisoformat(text).astimezone(UTC)


def duration_in(unit: Any) -> Restore:
    return lambda text: np.timedelta64(int(text), unit)


# By the name of DuckDB's type.
RESTORE: dict[str, Restore] = {
    **NARROW,
    "double": float,
    "decimal": Decimal,
    "blob": bytes.fromhex,
    "interval": duration_in("us"),
    **dict.fromkeys(("time", "time_ns"), time.fromisoformat),
    **dict.fromkeys(("timestamp", "timestamp_s", "timestamp_ms"), datetime.fromisoformat),
    "timestamp_ns": np.datetime64,
    "timestamp with time zone": instant,
}


def text_sql(sql: str, kind: str) -> str:
    """SQL for the cell as text that loses nothing."""
    if kind == "blob":
        return f"hex({sql})"
    return f"CAST({f'epoch_us({sql})' if kind == 'interval' else sql} AS VARCHAR)"


def number_sql(sql: str, kind: str) -> str | None:
    """SQL for the cell as a double, or None if it is not stored as a number."""
    if kind == "decimal":
        # Only through its digits is a decimal sure to become the nearest double.
        return f"CAST(CAST({sql} AS VARCHAR) AS DOUBLE)"
    is_number = kind in (*_FLOATS, "boolean") or kind.endswith(("int", "integer"))
    return f"CAST({sql} AS DOUBLE)" if is_number else None


def respell(columns: Mapping[str, Any], restores: Mapping[str, Restore]) -> None:
    """Give the coded columns the spellings that their values have in any other container."""
    for role in columns.keys() & restores.keys():
        spellings = columns[role].spellings
        for code, text in enumerate(spellings):
            # A null, or a date that Python cannot hold, such as infinity.
            with suppress(ValueError, ArithmeticError):
                spellings[code] = spell(restores[role](text))


# Arrow's extension types whose stored values mean nothing alone: January 2026 is stored as 672.
# Each is spelled as pandas prints it, in SQL, so that pandas need not be installed.

_PERIOD, _INTERVAL, _UUID = "pandas.period", "pandas.interval", "arrow.uuid"
_WEEK_ENDS = ("SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT")
# By each name that pandas has had for a frequency: its microseconds, and its format.
_CLOCK = {
    "D": (86_400_000_000, "%Y-%m-%d"),
    **dict.fromkeys(("h", "H"), (3_600_000_000, "%Y-%m-%d %H:00")),
    **dict.fromkeys(("min", "T"), (60_000_000, "%Y-%m-%d %H:%M")),
    **dict.fromkeys(("s", "S"), (1_000_000, "%Y-%m-%d %H:%M:%S")),
    **dict.fromkeys(("ms", "L"), (1_000, "%Y-%m-%d %H:%M:%S.%g")),
    **dict.fromkeys(("us", "U"), (1, "%Y-%m-%d %H:%M:%S.%f")),
}


class Extension(NamedTuple):
    name: str
    # The frequency of a period, or the side on which an interval is closed.
    detail: str

    @property
    def is_of_pandas(self) -> bool:
        return self.name != _UUID

    def text_sql(self, stored: str) -> str:
        if self.name == _PERIOD:
            return _period(stored, self.detail)
        if self.name == _UUID:
            return f"CAST(CAST(hex({stored}) AS UUID) AS VARCHAR)"
        opening = "[" if self.detail in ("left", "both") else "("
        closing = "]" if self.detail in ("right", "both") else ")"
        left, right = (f"CAST(struct_extract_at({stored}, {at}) AS VARCHAR)" for at in (1, 2))
        return f"('{opening}' || nullif({left}, 'nan') || ', ' || {right} || '{closing}')"


def extension_of(name: str, serialized: str | bytes | None) -> Extension | None:
    """The extension type of that name, or None if its stored values can be taken as they are."""
    if name not in (_PERIOD, _INTERVAL):
        return Extension(name, "") if name == _UUID else None
    key = "freq" if name == _PERIOD else "closed"
    try:
        return Extension(name, str(json.loads(serialized or "")[key]))
    except (ValueError, LookupError, TypeError):
        return None


def extension_in(metadata: Mapping[bytes, bytes] | None) -> Extension | None:
    """The extension type that a field's metadata names, as it does for an unregistered one."""
    metadata = metadata or {}
    name = metadata.get(b"ARROW:extension:name", b"").decode(errors="replace").lower()
    return extension_of(name, metadata.get(b"ARROW:extension:metadata"))


def _period(ordinal: str, frequency: str) -> str:
    """SQL for a period's text. Its ordinal counts from the period that holds 1970-01-01."""
    unit, _dash, anchor = re.sub(r"^\d+", "", frequency).partition("-")

    def day(days: str) -> str:
        return f"CAST(DATE '1970-01-01' + CAST({days} AS INTEGER) AS VARCHAR)"

    def divided(number: str, by: int) -> tuple[str, str]:
        """As Python's divmod, also before 1970."""
        rest = f"(({number} % {by} + {by}) % {by})"
        return f"(({number} - {rest}) // {by})", rest

    if unit in ("Y", "A", "YE"):
        return f"CAST(1970 + {ordinal} AS VARCHAR)"
    if unit in ("Q", "QE"):
        years, quarters = divided(ordinal, 4)
        return f"((1970 + {years}) || 'Q' || ({quarters} + 1))"
    if unit in ("M", "ME"):
        return f"strftime(DATE '1970-01-01' + to_months(CAST({ordinal} AS INTEGER)), '%Y-%m')"
    if unit == "W":
        start = f"7 * {ordinal} - 10 + {_WEEK_ENDS.index(anchor) if anchor in _WEEK_ENDS else 0}"
        return f"({day(start)} || '/' || {day(start + ' + 6')})"
    if unit == "B":
        weeks, days = divided(f"({ordinal} + 3)", 5)
        return day(f"7 * {weeks} + {days} - 3")
    if unit in _CLOCK:
        microseconds, form = _CLOCK[unit]
        return f"strftime(make_timestamp({ordinal} * {microseconds}), '{form}')"
    return f"strftime(make_timestamp_ns({ordinal}), '%Y-%m-%d %H:%M:%S.%n')"


# The types that Parquet lacks. Arrow stores bare values, and their type in a schema of its own.
# That schema is the value of the key ARROW:schema: a FlatBuffer, laid out in Arrow's Message.fbs
# and Schema.fbs.

_STRUCT, _DURATION = 13, 18
_UNITS = ("s", "ms", "us", "ns")


class _ArrowField(NamedTuple):
    name: str
    # If it is a duration.
    unit: str | None
    metadata: dict[bytes, bytes]
    # Whether it is a dictionary whose order has a meaning.
    is_ordered: bool


def duration_units(encoded: bytes) -> dict[str, str]:
    """The unit of each column of durations."""
    return {
        field.name: field.unit for field in _decode_fields(base64.b64decode(encoded)) if field.unit
    }


def ordered_columns(encoded: bytes) -> dict[str, list[str]]:
    """The ordered categoricals, each with its categories if the schema has them."""
    return {
        field.name: [*_polars_categories(field.metadata.get(b"_PL_ENUM_VALUES2", b""))]
        for field in _decode_fields(base64.b64decode(encoded))
        if field.is_ordered
    }


def _polars_categories(listed: bytes) -> Iterator[str]:
    """Each comes after its length and a semicolon."""
    while listed:
        size, _semicolon, listed = listed.partition(b";")
        yield listed[: int(size)].decode()
        listed = listed[int(size) :]


def pandas_types(encoded: bytes) -> dict[str, Extension]:
    """The columns of periods and of intervals."""
    data = base64.b64decode(encoded)
    fields = _decode_fields(data) if b"pandas." in data else ()
    found = ((field.name, extension_in(field.metadata)) for field in fields)
    return {name: kind for name, kind in found if kind and kind.is_of_pandas}


def _decode_fields(data: bytes) -> Iterator[_ArrowField]:
    """The fields of an Arrow schema, at any depth.

    PyArrow could decode it but is optional, and without the schema January 2026 would read as 672.
    """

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

    def walk(fields: Iterator[int], above: str) -> Iterator[_ArrowField]:
        for field in fields:
            name, kind, unit = above + text(field, 0).decode(), data[slot(field, 2)], None
            if kind == _DURATION:
                at = slot(target(slot(field, 3)), 0)
                unit = _UNITS[data[at]] if at else "ms"
            ordered = slot(field, 4) and slot(target(slot(field, 4)), 2)
            metadata = {text(pair, 0): text(pair, 1) for pair in tables(field, 6)}
            yield _ArrowField(name, unit, metadata, bool(ordered and data[ordered]))
            if kind == _STRUCT:
                yield from walk(tables(field, 5), name + ".")

    message = target(8 if data.startswith(b"\xff" * 4) else 4)
    return walk(tables(target(slot(message, 2)), 1), "")
