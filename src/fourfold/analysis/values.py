"""Reading the value of one option, as typed or as a Python object."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from fourfold.errors import InputError, option
from fourfold.i18n import _
from fourfold.model.limits import LARGEST_AMOUNT, LARGEST_COUNT
from fourfold.sources.cells.numbers import BadCell, NumberReader
from fourfold.text import quoted


def several(value: Any) -> tuple[Any, ...]:
    """The values of an option that repeats, whether it was given none, one or a list."""
    if value is None:
        return ()
    if isinstance(value, str | bytes) or not isinstance(value, Iterable):
        return (value,)
    return (value,) if getattr(value, "ndim", 1) == 0 else tuple(value)


def as_number(value: Any) -> float:
    """NaN for anything that is not a number."""
    try:
        return float(NumberReader("score", "", None).read([value])[0])
    except (BadCell, TypeError, ValueError, OverflowError):
        return math.nan


def refusal(keyword: str, value: Any, expected: str) -> InputError:
    return InputError(
        _("{option} must be {expected}, not {value}."),
        option=option(keyword),
        expected=expected,
        value=quoted(value),
    )


def needs(keyword: str, *others: str) -> InputError:
    return InputError(
        _("{option} has no effect without {others}. Add that, or leave it out."),
        option=option(keyword),
        others=option(*others, joined_by=_(" or ")),
    )


def refuse_together(options: Mapping[str, Any], first: str, second: str) -> None:
    if options.get(first) is not None and options.get(second) is not None:
        raise InputError(
            _("{first} and {second} cannot be used together. Leave one out."),
            first=option(first),
            second=option(second),
        )


def proportion(keyword: str, value: Any) -> float:
    number = as_number(value)
    if 0 < number < 1:
        return number
    if 1 < number < 100 and "%" not in str(value):
        raise InputError(
            _("{option} must be between 0 and 1. For a percentage, write {value}%."),
            option=option(keyword),
            value=str(value).strip(),
        )
    raise refusal(keyword, value, _("strictly between 0 and 1, such as 0.05 or 5%"))


def amount(keyword: str, value: Any) -> float:
    refuse_thousands(keyword, value, ",")
    number = as_number(value)
    if not 0 <= number <= LARGEST_AMOUNT:
        raise refusal(keyword, value, _("a number from 0 to 10^50"))
    return number


def above_zero(keyword: str, value: Any) -> float:
    if not (number := amount(keyword, value)):
        raise refusal(keyword, value, _("above 0"))
    return number


def whole(keyword: str, value: Any) -> int:
    refuse_thousands(keyword, value, ",.")
    number = math.nan if isinstance(value, bool) or "%" in str(value) else as_number(value)
    if not (0 <= number <= LARGEST_COUNT and number.is_integer()):
        raise refusal(keyword, value, _("a whole number from 0 to 10^15"))
    return int(number)


def choice(keyword: str, value: Any, choices: Sequence[str]) -> str | None:
    if value is None:
        return None
    if (chosen := str(value).strip().lower()) not in choices:
        raise refusal(keyword, value, _(" or ").join(map(quoted, choices)))
    return chosen


def refuse_thousands(keyword: str, value: Any, marks: str, group: str = r"\d{3}") -> None:
    if isinstance(value, str) and re.fullmatch(rf"\s*[1-9]\d{{0,2}}[{marks}]{group}\s*", value):
        raise InputError(
            _("{value} for {option} can be read in two ways. Drop the thousands separator."),
            value=quoted(value),
            option=option(keyword),
        )
