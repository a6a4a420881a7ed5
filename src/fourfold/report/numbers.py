"""Numbers as the reader's language writes them. Rounding never makes a figure look exact."""

import math
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import cache
from typing import Any

from fourfold.i18n import _, current_language
from fourfold.report.blocks import Document
from fourfold.stats.metric import Metric

NO_BREAK = "\u00a0"
_EXACT = Context(prec=400, rounding=ROUND_HALF_UP)
_MOST_PLACES = 16


@cache
def _symbols(language: str) -> tuple[dict[int, str], str]:
    """How to turn 1,234.5 into this language's form, and what follows a percentage."""
    from babel.numbers import format_percent, get_decimal_symbol, get_group_symbol

    marks = {ord("."): get_decimal_symbol(language), ord(","): get_group_symbol(language)}
    return marks, format_percent(0, locale=language)[1:]


def number(value: Any) -> float:
    """A figure of the JSON document, where NaN is null and infinity is text."""
    return math.nan if value is None else float(value)


def _fixed(value: float, places: int, apart_from: tuple[float, ...], shift: int = 0) -> str:
    """With more places if that is what it takes to tell the value from those in `apart_from`."""
    exact = Decimal(repr(float(value))).scaleb(shift)
    avoided = {Decimal(repr(float(other))).scaleb(shift) for other in apart_from} - {exact}
    while True:
        rounded = exact.quantize(Decimal(1).scaleb(-places), context=_EXACT)
        if rounded not in avoided or places >= _MOST_PLACES:
            return f"{rounded + 0:,f}".translate(_symbols(current_language())[0])
        places += 1


def _trimmed(text: str) -> str:
    mark = _symbols(current_language())[0][ord(".")]
    return text.rstrip("0").removesuffix(mark) if mark in text else text


def _percent_sign() -> str:
    return _symbols(current_language())[1]


def count(value: float) -> str:
    """A number of cases, or a sum of weights."""
    return _fixed(value, 0, ()) if value == int(value) else _fixed(value, 1, (0,))


def percent(value: Any) -> str:
    """For a sentence: 95%, 47.5%, 99.97%."""
    if math.isnan(number(value)):
        return _("undefined")
    return _trimmed(_fixed(value, 1, (0, 1, -1), 2)) + _percent_sign()


def stated(value: float) -> str:
    """A percentage that the user gave, with all its digits."""
    return _trimmed(_fixed(value, 10, (0, 1), 2)) + _percent_sign()


def decimal(value: Any, apart_from: tuple[float, ...] = (), signed_unit: bool = False) -> str:
    """Three significant digits, or three places for a figure between -1 and 1."""
    value = number(value)
    if not math.isfinite(value):
        return _("undefined") if math.isnan(value) else str(value)
    if value and not 1e-6 <= abs(value) < 1e12 and not signed_unit:
        return f"{value:.2e}".translate(_symbols(current_language())[0])
    magnitude = math.floor(math.log10(abs(value))) if value else 2
    places = 3 if signed_unit else max(2 - magnitude, 0)
    return _fixed(value, places, (*apart_from, *((-1, 1) if signed_unit else ())))


def exact(threshold: Any) -> str:
    """Every digit and no grouping, so that it is the same threshold when it is typed back."""
    if threshold is None:
        return _("never")
    return repr(float(threshold)).removesuffix(".0").translate(_symbols(current_language())[0])


def plain(value: float) -> str:
    """A number that the user gave."""
    if value and not 1e-7 <= abs(value) < 1e12:
        return f"{value:g}".translate(_symbols(current_language())[0])
    return _trimmed(_fixed(value, 10, (0,)))


def figure(
    metric: Metric, value: Any, apart_from: tuple[float, ...] = (), unit: bool = True
) -> str:
    """For a table: a metric's value, in its usual form."""
    if metric.percent and math.isfinite(number(value)):
        return _fixed(value, 1, (0, 1, -1, *apart_from), 2) + (_percent_sign() if unit else "")
    return decimal(value, apart_from, signed_unit=metric.bounds[1] == 1)


def span(low: str, high: str) -> str:
    return _("{low} to {high}").format(low=low, high=high).replace(" ", NO_BREAK)


def interval(
    metric: Metric, estimate: Document, apart_from: tuple[float, ...] = (), unit: bool = True
) -> str:
    if estimate["low"] is None:
        return "" if estimate["value"] is None else _("no interval")
    low = figure(metric, estimate["low"], apart_from, unit=False)
    return span(low, figure(metric, estimate["high"], apart_from, unit))


def with_limits(metric: Metric, estimate: Document, separator: str = " ") -> str:
    limits = interval(metric, estimate, unit=False)
    return figure(metric, estimate["value"]) + (f"{separator}({limits})" if limits else "")


def difference(
    metric: Metric, value: Any, apart_from: tuple[float, ...] = (), unit: bool = True
) -> str:
    """Signed, and never rounded to zero. A difference of percentages is in points."""
    text = "+" * (number(value) > 0) + figure(metric, value, (0, *apart_from), unit=False)
    if unit and metric.percent and value is not None:
        return _("{points} pt").format(points=text).replace(" ", NO_BREAK)
    return text


def difference_interval(metric: Metric, found: Document, apart_from: tuple[float, ...] = ()) -> str:
    if found["low"] is None:
        return interval(metric, found)
    return span(
        *(difference(metric, found[end], apart_from, unit=False) for end in ("low", "high"))
    )


def difference_with_limits(metric: Metric, found: Document, separator: str = " ") -> str:
    limits = difference_interval(metric, found)
    return difference(metric, found["value"]) + (f"{separator}({limits})" if limits else "")


def p_value(p: float | None) -> str:
    if p is None:
        return ""
    return "<" + _fixed(0.001, 3, ()) if p < 0.001 else _fixed(p, 3, (0.05,))
