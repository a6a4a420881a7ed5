"""Stored values that an engine would round or spell its own way, and how each gets out whole."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import UTC, datetime, time
from decimal import Decimal
from typing import Any

import numpy as np

from fourfold.text import spell

# From the text that an engine gave for a label or a group, back to the value.
Restore = Callable[[str], object]

NARROW = {"half": np.float16, "float": np.float32}
_FLOATS = ("half", "float", "double")


def instant(text: str) -> datetime:
    """With no offset, it is in local time, as Spark gives it."""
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
    """The cell as text that loses nothing."""
    if kind == "blob":
        return f"hex({sql})"
    return f"CAST({f'epoch_us({sql})' if kind == 'interval' else sql} AS VARCHAR)"


def number_sql(sql: str, kind: str) -> str | None:
    """The cell as a double, if it is stored as a number."""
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
