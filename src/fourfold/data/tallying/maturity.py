"""The latest period, and the rows that are too recent for their labels to be in."""

from datetime import UTC, date, datetime, time, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np

from fourfold.core.confusion import Array
from fourfold.core.ledger import Maturity
from fourfold.core.sample import WHOLE, Calendar, Recency, start_of, tick_of
from fourfold.data.cells.dates import Stamp, stamp_of
from fourfold.data.cells.spelling import NO_ROW
from fourfold.data.request import Request
from fourfold.data.rows import Rows
from fourfold.data.tallying.periods import moment_of, on_the_clock, periods_of
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.text import quoted


class Ages(NamedTuple):
    recency: Recency
    # With --mature-after: what the ledger says of it, and a mark on the entries that it sets aside.
    maturity: Maturity | None = None
    young: Array | None = None


def ages_of(rows: Rows, request: Request, real: Array | None) -> Ages:
    """From every row, even one with no truth and no answer, so that no period goes unseen."""
    codes, spellings = rows.text["time"]
    placed = np.ones(len(rows), bool) if real is None else real.copy()
    if NO_ROW in spellings:
        unmatched = placed & (codes == spellings.index(NO_ROW))
        if rows.join and rows.names["time"] in rows.join.columns and unmatched.any():
            message = _(
                "Column {name} was taken from --truth-file, so the rows with no label have no "
                "date, and may be the latest. Keep the dates only beside the predictions."
            )
            raise InputError(message, "missing_values", "time", name=quoted(rows.names["time"]))
        placed &= ~unmatched
    repeats = None if rows.repeats is None else rows.repeats[placed]
    sizes = np.bincount(codes[placed], repeats, len(spellings))
    present = np.flatnonzero(sizes)
    level, periods = periods_of(rows.names["time"], present, spellings, request)
    calendar = periods.calendar
    assert calendar
    last = WHOLE.narrowed(periods, len(calendar.ticks) - 1)
    if not request.mature_after:
        return Ages(Recency(last, last))
    texts = [spellings[code] for code in present]
    ends = [_end_of(text, calendar, request) for text in texts]
    as_of, until = _as_of(request, texts) if request.as_of else (max(filter(None, ends)),) * 2
    zone = ZoneInfo(request.timezone) if request.timezone else UTC
    cutoff = request.mature_after.before(as_of, zone)
    mature = np.array([bool(end and end <= cutoff) for end in ends])
    if not mature.any():
        raise InputError(
            _(
                "No row is {age} old on {as_of}: the first is of {first}. Give a shorter "
                "--mature-after, or a later --as-of."
            ),
            "no_cases",
            "mature_after",
            age=request.mature_after,
            as_of=_written(as_of),
            first=_written(min(filter(None, ends))),
        )
    starts = (moment_of(text, calendar, request) for text in texts)
    maturity = Maturity(
        _written(as_of),
        _written(cutoff),
        after_as_of=int(sizes[present] @ [bool(start and start > until) for start in starts]),
        undated=int(sizes[present] @ [end is None for end in ends]),
    )
    recency = Recency(last, WHOLE.narrowed(periods, int(level[mature].max())), cutoff)
    young = np.zeros(len(spellings), bool)
    young[present] = ~mature
    return Ages(recency, maturity, young[codes] & placed)


def is_mature(text: str, recency: Recency, request: Request) -> bool:
    """Of one cell of the column that gave the `recency`."""
    calendar = recency.last.dimensions[0].calendar
    assert calendar
    end = _end_of(text, calendar, request)
    return recency.cutoff is None or bool(end and end <= recency.cutoff)


def _end_of(text: str, calendar: Calendar, request: Request) -> datetime | None:
    """Its moment. A cell that names only a week or a month may be of the last day of it."""
    stamp, moment = stamp_of(text, request.reading.date_format), moment_of(text, calendar, request)
    if not (stamp and moment) or stamp.finest in ("hour", "day"):
        return moment
    return start_of(tick_of(moment, stamp.finest) + 1, stamp.finest) - timedelta(days=1)


def _as_of(request: Request, texts: list[str]) -> tuple[datetime, datetime]:
    """The moment from which ages count, and the last that is not after it: a day has many."""
    text, form = str(request.as_of), request.reading.date_format
    stamp = (form and stamp_of(text, form)) or stamp_of(text, None)
    readings = {*filter(None, stamp[:2])} if stamp and stamp.finest in ("hour", "day") else set()
    if not stamp or len(readings) != 1:
        message = _("--as-of must be a date with one reading, such as 2026-03-31, and not {value}.")
        raise InputError(message, "bad_value", "as_of", value=quoted(text))
    moment = readings.pop()
    if moment.tzinfo and not any(_has_an_offset(stamp_of(each, form)) for each in texts):
        message = _("--as-of has an offset, but the dates have none. Give it on their clock.")
        raise InputError(message, "ambiguous_date", "as_of")
    moment = on_the_clock(moment, request.timezone)
    return moment, moment if stamp.finest == "hour" else datetime.combine(moment, time.max)


def _has_an_offset(stamp: Stamp | None) -> bool:
    return any(moment and moment.tzinfo for moment in (stamp[:2] if stamp else ()))


def _written(moment: datetime) -> str:
    is_a_date = moment.time() == time.min
    return date.isoformat(moment) if is_a_date else moment.isoformat(" ", "minutes")
