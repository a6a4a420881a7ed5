"""Arrow's extension types whose stored values mean nothing alone: January 2026 is stored as 672.

Each is spelled as pandas prints it, in SQL, so that pandas need not be installed.
"""

import json
import re
from collections.abc import Mapping
from typing import NamedTuple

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
    """None for a type whose stored values can be taken as they are."""
    if name not in (_PERIOD, _INTERVAL):
        return Extension(name, "") if name == _UUID else None
    key = "freq" if name == _PERIOD else "closed"
    try:
        return Extension(name, str(json.loads(serialized or "")[key]))
    except (ValueError, LookupError, TypeError):
        return None


def extension_in(metadata: Mapping[bytes, bytes] | None) -> Extension | None:
    """From the metadata of a field, which is where a type that is not registered stays."""
    metadata = metadata or {}
    name = metadata.get(b"ARROW:extension:name", b"").decode(errors="replace").lower()
    return extension_of(name, metadata.get(b"ARROW:extension:metadata"))


def _period(ordinal: str, frequency: str) -> str:
    """An ordinal counts the periods since the one that holds 1970-01-01."""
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
