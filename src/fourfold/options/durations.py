"""Reading a length of time, in English or French."""

import re
from datetime import timedelta
from fractions import Fraction
from typing import Any

import numpy as np

from fourfold.core.duration import Duration, Unit
from fourfold.i18n import _
from fourfold.options.parsers import refusal
from fourfold.text import normalize

# Neither m nor s, which may be minutes or months, and seconds or semaines.
_NAMES: dict[tuple[int, Unit], str] = {
    (1, "h"): "h hr hrs hour hours heure heures",
    (1, "d"): "d day days j jr jrs jour jours",
    (7, "d"): "w wk wks week weeks sem semaine semaines",
    (1, "mo"): "mo month months mois",
    (3, "mo"): "quarter quarters trimestre trimestres",
    (12, "mo"): "y yr yrs year years an ans annee annees",
}
_UNITS = {name: length for length, names in _NAMES.items() for name in names.split()}
_TYPED = re.compile(r"(\d{1,6}(?:[.,]\d{1,2})?) ?([a-z]+)\.?", re.ASCII)


def duration(keyword: str, value: Any) -> Duration:
    """From a text such as 30d, 2 weeks or 3 mois, or from a timedelta."""
    amount, unit = _length(value)
    if unit == "d" and amount.denominator > 1:
        amount, unit = 24 * amount, "h"
    if amount < 0 or amount.denominator > 1:
        expected = _("whole hours, days, weeks or months, such as 12h, 30d, 2w or 3mo")
        raise refusal(keyword, value, expected)
    return Duration.of(int(amount), unit)


def _length(value: Any) -> tuple[Fraction, Unit]:
    """Negative for what is no length of time."""
    if isinstance(value, np.timedelta64) and np.datetime_data(value.dtype)[0] not in ("M", "Y"):
        value = value.astype("timedelta64[s]").item()
    if isinstance(value, timedelta):
        return Fraction(value // timedelta(seconds=1), 24 * 3600), "d"
    found = _TYPED.fullmatch(normalize(str(value)))
    if not (found and found[2] in _UNITS):
        return Fraction(-1), "h"
    times, unit = _UNITS[found[2]]
    return Fraction(found[1].replace(",", ".")) * times, unit
