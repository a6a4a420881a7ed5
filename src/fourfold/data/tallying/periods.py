"""From a column of dates to periods in time order."""

from collections.abc import Sequence
from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

import numpy as np

from fourfold.core.confusion import Array
from fourfold.core.limits import MOST_GROUPS
from fourfold.core.sample import PERIODS, Calendar, Dimension, start_of, tick_of
from fourfold.data.cells.dates import Stamp, stamp_of
from fourfold.data.request import Request
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.text import quoted

# An end is partial if it lacks this share of a period, and this many times what any other does.
_LACKING, _TIMES_THE_OTHERS = 0.1, 1.5
_HOUR, _DAY = timedelta(hours=1), timedelta(days=1)
_EASTERN_OFFSETS = {*range(15), 3.5, 4.5, 5.5, 5.75, 6.5, 8.75, 9.5, 10.5, 12.75, 13.75}
_LAST_DAY = datetime.max - _DAY


def periods_of(
    name: str, codes: Array, spellings: Sequence[str], request: Request
) -> tuple[Array, Dimension]:
    """Each row's level. Rows with no date are the last one."""
    period, present = request.period, np.flatnonzero(np.bincount(codes)).tolist()
    stamps = {code: stamp_of(spellings[code], request.reading.date_format) for code in present}
    dated = {code: stamp for code, stamp in stamps.items() if stamp}
    _refuse_too_coarse(name, list(dated.values()), period)
    as_written = _in_one_order(name, dated, spellings)
    moments = _in_one_zone(name, as_written, request.timezone)
    if in_utc := not request.timezone and as_written[0].tzinfo is not None:
        _refuse_eastern_midnights(name, as_written, period)
    month_first = not all(stamp.day_first for stamp in dated.values())
    tick = np.array([tick_of(moment, period) for moment in moments], np.int64)
    ticks, level = np.unique(tick, return_inverse=True)
    if ticks[-1] - ticks[0] >= MOST_GROUPS:
        raise InputError(
            _(
                "Column {name} runs from {first} to {last}, which is more than 10,000 periods. "
                "Check those dates, or give a longer --period."
            ),
            "over_limit",
            "period",
            name=quoted(name),
            first=min(moments).date(),
            last=max(moments).date(),
        )
    levels = np.full(len(spellings), len(ticks), np.int32)
    levels[list(dated)] = level
    partial = _partial(moments, level, ticks, period)
    calendar = Calendar(period, tuple(ticks.tolist()), partial, month_first, in_utc)
    names = (*map(calendar.name, calendar.ticks), *[None] * (len(dated) < len(present)))
    return levels[codes], Dimension(name, names, calendar)


def period_name(text: str, calendar: Calendar, request: Request) -> str | None:
    """Of one cell of the column that gave the calendar."""
    moment = moment_of(text, calendar, request)
    return calendar.name(tick_of(moment, calendar.period)) if moment else None


def moment_of(text: str, calendar: Calendar, request: Request) -> datetime | None:
    """The time of such a cell, on the clock of the periods."""
    stamp = stamp_of(text, request.reading.date_format)
    moment = stamp and (stamp.month_first if calendar.month_first else stamp.day_first)
    return on_the_clock(moment, request.timezone) if moment else None


def _refuse_too_coarse(name: str, stamps: list[Stamp], period: str) -> None:
    """A midnight may be written as a date alone."""
    told = [PERIODS.index(stamp.finest) for stamp in stamps]
    if not told:
        message = _("Column {name} holds no date. Name the column of dates with --time.")
        raise InputError(message, "bad_column", "time", name=quoted(name))
    if min(told) > PERIODS.index(period) or max(told) > max(PERIODS.index(period), 1):
        message = _("The dates in column {name} are not so precise. Give a longer --period.")
        raise InputError(message, "bad_value", "period", name=quoted(name))


def _in_one_order(name: str, stamps: dict[int, Stamp], spellings: Sequence[str]) -> list[datetime]:
    orders = [[stamp[at] for stamp in stamps.values()] for at in (0, 1)]
    whole = [[m for m in order if isinstance(m, datetime)] for order in orders if all(order)]
    if whole and whole[0] == whole[-1]:
        return whole[0]
    if whole:
        example = next(code for code, stamp in stamps.items() if stamp[0] != stamp[1])
        raise InputError(
            _(
                "In column {name}, nothing tells whether {value} has the day or the month first. "
                "Give --date-format %d/%m/%Y or --date-format %m/%d/%Y, with its own separators."
            ),
            "ambiguous_date",
            "date_format",
            name=quoted(name),
            value=quoted(spellings[example]),
        )
    first, second = (next(c for c, s in stamps.items() if s[at] is None) for at in (1, 0))
    raise InputError(
        _(
            "In column {name}, {first} has the day first and {second} the month. Write all the "
            "dates in one way; --date-format finds the line of the first that differs."
        ),
        "ambiguous_date",
        "date_format",
        name=quoted(name),
        first=quoted(spellings[first]),
        second=quoted(spellings[second]),
    )


def _in_one_zone(name: str, moments: list[datetime], timezone: str | None) -> list[datetime]:
    """A time with no offset is already on the clock of that zone."""
    zoned = sum(moment.tzinfo is not None for moment in moments)
    if timezone and not zoned:
        message = _(
            "No time in column {name} has an offset for --timezone to convert. Leave it out."
        )
        raise InputError(message, "idle_option", "timezone", name=quoted(name))
    if not timezone and 0 < zoned < len(moments):
        raise InputError(
            _(
                "In column {name}, some times have an offset and some have none. Say with "
                "--timezone which zone those are in."
            ),
            "ambiguous_date",
            "timezone",
            name=quoted(name),
        )
    return [on_the_clock(moment, timezone) for moment in moments]


def _refuse_eastern_midnights(name: str, moments: list[datetime], period: str) -> None:
    """Dates that were given a zone east of UTC would each fall on the day before.

    Frames and typed files hand them over in UTC, where they all have one time of day, or two
    with summer time.
    """
    offsets, would_move = set[timedelta](), False
    for moment in moments:
        in_utc = on_the_clock(moment, None)
        offsets.add(offset := (datetime.combine(in_utc, time()) - in_utc) % _DAY)
        if (
            offset / _HOUR not in _EASTERN_OFFSETS
            or (moment.utcoffset() and moment.utcoffset() != offset)
            or max(offsets) - min(offsets) not in (timedelta(), _HOUR)
        ):
            return
        would_move |= tick_of(in_utc, period) != tick_of(min(in_utc, _LAST_DAY) + offset, period)
    if would_move and period != "hour" and len({*moments}) > 1:
        raise InputError(
            _(
                "The times in column {name} may be midnights of a zone east of UTC, and in UTC "
                "each would fall on the day before. Name the zone with --timezone, such as "
                "Europe/Paris, or UTC if that is meant."
            ),
            "ambiguous_date",
            "timezone",
            name=quoted(name),
        )


def on_the_clock(moment: datetime, timezone: str | None) -> datetime:
    if moment.tzinfo is None:
        return moment
    return moment.astimezone(ZoneInfo(timezone) if timezone else UTC).replace(tzinfo=None)


def _partial(moments: list[datetime], level: Array, ticks: Array, period: str) -> frozenset[int]:
    """The first period if it starts late, and the last if it ends early, unlike the others."""
    starts, ends = (
        np.array([start_of(tick + step, period) for tick in ticks.tolist()], "datetime64[s]")[level]
        for step in (0, 1)
    )
    passed = (np.array(moments, "datetime64[s]") - starts) / (ends - starts)
    partial = set()
    for end, shares in ((0, passed), (len(ticks) - 1, 1 - passed)):
        lacking = np.ones(len(ticks))
        np.minimum.at(lacking, level, shares)
        usual = np.median(np.delete(lacking, end)) if len(ticks) > 1 else np.inf
        if lacking[end] >= max(usual + _LACKING, _TIMES_THE_OTHERS * usual):
            partial.add(int(ticks[end]))
    return frozenset(partial)
