"""Numbers as the reader's language writes them. Rounding never makes a figure look exact."""

import math
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import cache, lru_cache, partial

from fourfold.core.classifier import NoAlertThreshold
from fourfold.core.estimate import ROUNDING, Difference, Estimate
from fourfold.core.metric import Metric
from fourfold.i18n import _, current_language
from fourfold.report.quoted import note_quoted

NO_BREAK = "\u00a0"
_EXACT = Context(prec=400, rounding=ROUND_HALF_UP)
_MOST_PLACES, _MOST_MORE = 16, 8


@cache
def _symbols(language: str) -> tuple[dict[int, str], str]:
    """A table that translates 1,234.5 into this language's form, and its percent sign."""
    if language == "en":  # Babel's data take long to load
        return {ord("."): ".", ord(","): ","}, "%"
    from babel.numbers import format_percent, get_decimal_symbol, get_group_symbol

    marks = {ord("."): get_decimal_symbol(language), ord(","): get_group_symbol(language)}
    return marks, format_percent(0, locale=language)[1:]


def _fixed(value: float, places: int, apart_from: tuple[float, ...], shift: int = 0) -> str:
    """The value to `places` decimals, or more if rounding would reach one of `apart_from`."""
    return _rounded(float(value), places, apart_from, shift).translate(
        _symbols(current_language())[0]
    )


# Each limit of an interval is written several times, to see how many places tell them apart.
@lru_cache(maxsize=64)
def _rounded(value: float, places: int, apart_from: tuple[float, ...], shift: int) -> str:
    exact = Decimal(repr(float(value))).scaleb(shift)
    avoided = {Decimal(repr(float(other))).scaleb(shift) for other in apart_from} - {exact}
    while True:
        rounded = exact.quantize(Decimal(1).scaleb(-places), context=_EXACT)
        if all((rounded - x) * (exact - x) > 0 for x in avoided) or places >= _MOST_PLACES:
            return f"{rounded + 0:,f}"
        places += 1


def decimal_mark() -> str:
    return _symbols(current_language())[0][ord(".")]


def _trimmed(text: str) -> str:
    mark = decimal_mark()
    return text.rstrip("0").removesuffix(mark) if mark in text else text


def _percent_sign() -> str:
    return _symbols(current_language())[1]


def _percent_places(share: float) -> int:
    """The decimals of a percentage: one, or below 1% enough for two significant digits."""
    return max(-1 - Decimal(f"{share:.1e}").adjusted(), 1) if share else 1


def count(value: float) -> str:
    """A number of cases, or a sum of weights."""
    return (
        _fixed(value, 0, ())
        if math.isclose(value, round(value), rel_tol=1e-12)
        else _fixed(value, 1, (0,))
    )


def percent(value: float) -> str:
    """A percentage for a sentence: 95%, 47.5%, 99.97%."""
    if math.isnan(value):
        return _("undefined")
    return _trimmed(_fixed(value, _percent_places(value), (0, 1, -1), 2)) + _percent_sign()


def stated(value: float) -> str:
    """A percentage that the user gave, with all its digits unless they recur, as in 1/3."""
    ends = math.isclose(value, float(f"{value:.9g}"), rel_tol=1e-13)
    places = 10 if ends else _percent_places(value) + 1
    return _trimmed(_fixed(value, places, (0, 1), 2)) + _percent_sign()


def decimal(
    value: float, apart_from: tuple[float, ...] = (), signed_unit: bool = False, more: int = 0
) -> str:
    """Three significant digits, or three places for a figure between -1 and 1."""
    if not math.isfinite(value):
        return _("undefined") if math.isnan(value) else str(value).replace("inf", "∞")
    if value and not 1e-6 <= abs(value) < 1e12 and not signed_unit:
        return f"{value:.2e}".translate(_symbols(current_language())[0])
    magnitude = math.floor(math.log10(abs(value))) if value else 2
    places = 3 if signed_unit else max(2 - magnitude, 0)
    return _fixed(value, places + more, (*apart_from, *((-1, 1) if signed_unit else ())))


def exact(threshold: float | None) -> str:
    """A threshold with every digit and no grouping, so that it can be typed back."""
    if threshold is None or isinstance(threshold, NoAlertThreshold):
        return _("never")
    return (
        repr(float(threshold) + 0.0).removesuffix(".0").translate(_symbols(current_language())[0])
    )


def plain(value: float) -> str:
    """A number that the user gave."""
    if value and not 1e-7 <= abs(value) < 1e12:
        return f"{value:g}".translate(_symbols(current_language())[0])
    return _trimmed(_fixed(value, 10, (0,)))


def figure(
    metric: Metric,
    value: float,
    apart_from: tuple[float, ...] = (),
    unit: bool = True,
    more: int = 0,
) -> str:
    """A metric's value for a table, in its usual form or with `more` places."""
    # What differs from a bound only by rounding is judged as being on it.
    value = next((x for x in apart_from if x and math.isclose(value, x, rel_tol=ROUNDING)), value)
    if metric.is_amount and math.isfinite(value):
        return count(value)
    if metric.percent and math.isfinite(value):
        digits = _fixed(value, _percent_places(value) + more, (0, 1, -1, *apart_from), 2)
        return digits + (_percent_sign() if unit else "")
    return decimal(value, apart_from, metric.bounds[1] == 1, more)


def difference(
    metric: Metric,
    value: float,
    apart_from: tuple[float, ...] = (),
    unit: bool = True,
    more: int = 0,
) -> str:
    """A signed difference, never rounded to zero. That of percentages is in points."""
    text = "+" * (value > 0) + figure(metric, value, (0, *apart_from), False, more)
    if unit and metric.percent and not math.isnan(value):
        return _("{points} pt").format(points=text).replace(" ", NO_BREAK)
    return text


def writer_of(metric: Metric, estimate: Estimate) -> Callable[..., str]:
    """A formatter with enough decimals to tell this estimate's limits apart."""
    note_quoted(metric, estimate)
    write = partial(difference if isinstance(estimate, Difference) else figure, metric)
    low, high = estimate.low, estimate.high
    apart = (more for more in range(_MOST_MORE) if write(low, more=more) != write(high, more=more))
    return partial(write, more=0 if not low < high else next(apart, 0))


def value_of(metric: Metric, estimate: Estimate, apart_from: tuple[float, ...] = ()) -> str:
    if estimate.is_withheld and math.isnan(estimate.value):
        return _("withheld")
    return writer_of(metric, estimate)(estimate.value, apart_from)


def span(low: str, high: str) -> str:
    return _("{low} to {high}").format(low=low, high=high).replace(" ", NO_BREAK)


def interval(
    metric: Metric, estimate: Estimate, apart_from: tuple[float, ...] = (), unit: bool = True
) -> str:
    if math.isnan(estimate.low):
        return "" if math.isnan(estimate.value) else _("no interval")
    if estimate.method == "exact":
        return _("exact")
    write = partial(writer_of(metric, estimate), apart_from=apart_from)
    unit = unit and not isinstance(estimate, Difference)
    return span(write(estimate.low, unit=False), write(estimate.high, unit=unit))


def p_value(p: float) -> str:
    if math.isnan(p):
        return ""
    return "<" + _fixed(0.001, 3, ()) if p < 0.001 else _fixed(p, 3, (0.05,))
