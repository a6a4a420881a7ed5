"""Periods of time, numbered so that neighbours differ by one."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta

PERIODS = ("hour", "day", "week", "month", "quarter", "year")
_LENGTHS = {"hour": timedelta(hours=1), "day": timedelta(days=1), "week": timedelta(weeks=1)}
_MONTHS = {"month": 1, "quarter": 3, "year": 12}
# A Monday.
_ORIGIN = datetime(1, 1, 1)
# Up to this many last periods with few labels are taken as late.
MOST_LATE = 3


def tick_of(moment: datetime, period: str) -> int:
    if period in _LENGTHS:
        return (moment - _ORIGIN) // _LENGTHS[period]
    return (12 * moment.year + moment.month - 1) // _MONTHS[period]


def start_of(tick: int, period: str) -> datetime:
    try:
        if period in _LENGTHS:
            return _ORIGIN + tick * _LENGTHS[period]
        year, month = divmod(tick * _MONTHS[period], 12)
        return datetime(year, month + 1, 1)
    except (OverflowError, ValueError):
        return datetime.max  # the end of the period that holds 9999-12-31


@dataclass(frozen=True)
class Calendar:
    period: str
    # The number of each level of a dimension, but for a last one that has no date.
    ticks: tuple[int, ...]
    # Those that the data cover only in part.
    partial: frozenset[int]
    # How the column as a whole showed that 01/02 is to be read.
    month_first: bool = field(default=False, compare=False)

    def name(self, tick: int) -> str:
        """Its start, as in ISO 8601."""
        start = start_of(tick, self.period)
        return start.isoformat(timespec="minutes") if self.period == "hour" else str(start.date())

    @property
    def empty(self) -> list[int]:
        return sorted({*range(self.ticks[0], self.ticks[-1])} - {*self.ticks})


@dataclass(frozen=True)
class Thinning:
    """The last periods, in which a clearly smaller share of the cases have a truth."""

    calendar: Calendar
    periods: tuple[str, ...]
    # That share, and that of the earlier periods.
    share: float
    rest: float
    # Those of the periods that have a label at all.
    labelled: tuple[str, ...]

    @property
    def late(self) -> tuple[str, ...]:
        """Those that are set aside: all of them if they are few or have no label, else none."""
        return self.periods if len(self.periods) <= MOST_LATE or not self.labelled else ()
