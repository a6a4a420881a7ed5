"""A length of time, as people count it."""

from calendar import monthrange
from datetime import UTC, datetime, timedelta, tzinfo
from typing import Literal, Self

Unit = Literal["h", "d", "mo"]


class Duration(str):
    """Whole hours, days or months. As text it is what an option takes: 12h, 30d or 3mo."""

    @classmethod
    def of(cls, amount: int, unit: Unit) -> Self:
        return cls(f"{amount}{unit}")

    def before(self, moment: datetime, zone: tzinfo = UTC) -> datetime:
        """That long before a time on the zone's clock. Days and months are the calendar's."""
        amount = int(self.rstrip("hdmo"))
        try:
            if self.endswith("h"):
                earlier = moment.replace(tzinfo=zone).astimezone(UTC) - timedelta(hours=amount)
                return earlier.astimezone(zone).replace(tzinfo=None)
            if self.endswith("d"):
                return moment - timedelta(days=amount)
            year, month = divmod(12 * moment.year + moment.month - 1 - amount, 12)
            return moment.replace(year, month + 1, min(moment.day, monthrange(year, month + 1)[1]))
        except (OverflowError, ValueError):
            return datetime.min
