"""Dates and times as they are written, down to the quarter of an hour that any time zone needs."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone
from functools import cache, lru_cache
from typing import NamedTuple

from fourfold.data.cells.numbers import BadCell
from fourfold.data.cells.spelling import MISSING
from fourfold.i18n import LANGUAGES, _
from fourfold.text import normalize

# With no group to refer back to, since each engine has its own way of doing that.
QUARTERS = {
    rf":({minutes}):[0-5]\d([.,]\d+)?": f":{quarter}:00"
    for quarter, minutes in {
        "00": r"0\d|1[0-4]",
        "15": r"1[5-9]|2\d",
        "30": r"3\d|4[0-4]",
        "45": r"4[5-9]|5\d",
    }.items()
}
_SECONDS = re.compile(r":([0-5]\d):[0-5]\d([.,]\d+)?")
_CLOCK = re.compile(
    r"(?:,? (?:a |at )?|(?<=\d)t)(\d\d?) ?[:h] ?(\d\d)?(?::\d\d)? ?([ap])?(?(3)\.?m\.?) ?"
    r"(z|utc|gmt)?(?:([+-])(\d\d):?(\d\d)?)?$"
)
_YEAR_FIRST = re.compile(r"(\d{4})([-/.])(\d\d?)\2(\d\d?)")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4})")
_NAMED = re.compile(r"(?:(\d\d?)(?:er|st|nd|rd|th)?[ -])?([a-z]+)\.?[ -](?:(\d\d?),? )?(\d{4})")
_TOKENS = {"YYYY": "%Y", "AAAA": "%Y", "YY": "%y", "AA": "%y", "MM": "%m", "DD": "%d", "JJ": "%d"}


class Stamp(NamedTuple):
    """A moment, read with the day first and with the month first. None where that is no date."""

    day_first: datetime | None
    month_first: datetime | None
    # The shortest period that it tells.
    finest: str


def floor_time(text: str) -> str:
    """The text with its time floored to a quarter of an hour, as `QUARTERS` does in an engine."""
    return _SECONDS.sub(lambda found: f":{int(found[1]) // 15 * 15:02}:00", text)


def check_times(spellings: Iterable[str], date_format: str | None) -> list[str]:
    """The spellings, floored so that they are few. Raises `BadCell` on one that is no date."""
    found = []
    for text in spellings:
        found.append(short := floor_time(text))
        if normalize(short) not in MISSING and stamp_of(short, date_format) is None:
            problem = _("is not a date. Write it as 2026-03-31, or say how with --date-format.")
            if date_format:
                problem = _("is not a date in the form that --date-format gives.")
            raise BadCell("time", text, problem, "bad_date")
    return found


@lru_cache(maxsize=2**17)
def stamp_of(text: str, date_format: str | None) -> Stamp | None:
    """The moment that a cell holds, or None.

    No general parser is used: they fill in missing fields, swap the day and month of an ISO date,
    and read UTC+3 as three hours behind.
    """
    text = text.strip()
    with suppress(ValueError, OverflowError, OSError):
        if date_format == "%s":
            return _sure(datetime.fromtimestamp(float(text), UTC), "hour")
        if date_format:
            return _parse_with_format(text, _directives(date_format))
    with suppress(ValueError, OverflowError):
        day, clock, zone = _split(normalize(text))
        if clock is None and re.search(r"\dT\d", text):
            return _sure(datetime.fromisoformat(text), "hour")
        if (stamp := _day(day)) is None or (date_format and not _YEAR_FIRST.fullmatch(day)):
            return None
        return stamp if clock is None else _at(stamp, clock, zone)
    return None


def _directives(date_format: str) -> str:
    """The format as `strptime` takes it, from either that notation or DD/MM/YYYY."""
    if "%" in date_format:
        return re.sub("[.,]%f", "", date_format)
    return re.sub("|".join(_TOKENS), lambda token: _TOKENS[token[0]], date_format.upper())


def _parse_with_format(text: str, form: str) -> Stamp:
    """The moment under a stated format, which may leave out the time of day."""
    finest = "hour" if re.search("%[HI]", form) else "day" if re.search("%[dj]", form) else "month"
    with suppress(ValueError):
        return _sure(datetime.strptime(text, form), finest)
    day, clock, zone = _split(normalize(text))
    stamp = _sure(datetime.strptime(day, re.split("[ T]%[HI]", form)[0]), "day")
    return stamp if clock is None else _at(stamp, clock, zone)


def _sure(moment: datetime, finest: str) -> Stamp:
    return Stamp(moment, moment, finest)


def _split(text: str) -> tuple[str, timedelta | None, timezone | None]:
    if not (found := _CLOCK.search(text)):
        return text, None, None
    hour, minute, half, named, sign, hours, minutes = found.groups()
    if int(hour) > (12 if half else 23) or int(minute or 0) > 59:
        raise ValueError
    hour = int(hour) % 12 + 12 * (half == "p") if half else int(hour)
    offset = timedelta(hours=int(hours or 0), minutes=int(minutes or 0))
    zone = timezone(-offset if sign == "-" else offset) if sign or named else None
    return text[: found.start()], timedelta(hours=hour, minutes=int(minute or 0)), zone


def _at(stamp: Stamp, clock: timedelta, zone: timezone | None) -> Stamp:
    first, second = (day and (day + clock).replace(tzinfo=zone) for day in stamp[:2])
    return Stamp(first, second, "hour")


def _day(text: str) -> Stamp | None:
    if found := _YEAR_FIRST.fullmatch(text):
        return _sure(datetime(*map(int, found.group(1, 3, 4))), "day")  # type: ignore[arg-type]
    if found := _YEAR_LAST.fullmatch(text):
        a, b, year = map(int, found.group(1, 3, 4))
        readings = _valid(year, b, a), _valid(year, a, b)
        return Stamp(*readings, "day") if any(readings) else None
    if found := re.fullmatch(r"([12]\d{3})(?:-(\d\d))?", text):
        return _sure(
            datetime(int(found[1]), int(found[2] or 1), 1), "month" if found[2] else "year"
        )
    if (found := _NAMED.fullmatch(text)) and (month := _months().get(found[2])):
        day = found[1] or found[3]
        return _sure(datetime(int(found[4]), month, int(day or 1)), "day" if day else "month")
    if found := re.fullmatch(r"([12]\d{3})[- ]?[qt]([1-4])", text):
        return _sure(datetime(int(found[1]), 3 * int(found[2]) - 2, 1), "quarter")
    if re.fullmatch(r"\d{4}-\d\d-\d\d/\d{4}-\d\d-\d\d", text):
        # As pandas writes a week. One that starts on another day than Monday straddles two.
        first, last = map(datetime.fromisoformat, text.split("/"))
        return _sure(first, "week") if (first.weekday(), (last - first).days) == (0, 6) else None
    is_iso = re.fullmatch(r"[12]\d{7}|\d{4}-?w\d\d(-?\d)?", text)
    finest = "week" if re.search(r"w\d\d$", text) else "day"
    return _sure(datetime.fromisoformat(text.upper()), finest) if is_iso else None


def _valid(year: int, month: int, day: int) -> datetime | None:
    with suppress(ValueError):
        return datetime(year, month, day)
    return None


@cache
def _months() -> dict[str, int]:
    from babel.dates import get_month_names

    return {
        normalize(name).rstrip("."): month
        for language in LANGUAGES
        for width in ("wide", "abbreviated")
        for month, name in get_month_names(width, locale=language).items()
    }
