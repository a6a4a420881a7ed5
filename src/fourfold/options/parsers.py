"""Reading the value of one option, as typed or as a Python object."""

import math
import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import combinations
from pathlib import Path, PureWindowsPath
from typing import Any, TypeVar

from fourfold.core.classifier import ByCost, NoAlertThreshold, Percentage
from fourfold.core.limits import LARGEST_AMOUNT, LARGEST_COUNT
from fourfold.core.paths import expanded
from fourfold.errors import InputError, add_advice, option
from fourfold.i18n import _
from fourfold.options.shares import fraction
from fourfold.text import normalize, numeral, quoted, spell

T = TypeVar("T")
Parser = Callable[[str, Any], T]

LONGEST_LINE = 200
_MOST_CUTOFFS = 100
_EITHER_SIDE = re.compile(r"^\s*(±|\+ ?/? ?[-−])\s*")
_DELIMITER_NAMES = {
    "tab": "\t",
    "\\t": "\t",
    "comma": ",",
    "semicolon": ";",
    "bar": "|",
    "space": " ",
}


def several(value: Any) -> tuple[Any, ...]:
    """The values of an option that repeats, whether it was given none, one or a list."""
    if value is None:
        return ()
    if isinstance(value, str | bytes) or not isinstance(value, Iterable):
        return (value,)
    return (value,) if getattr(value, "ndim", 1) == 0 else tuple(value)


def as_number(value: Any) -> float:
    """NaN for anything that is not a number."""
    if isinstance(value, str):
        return found.value if (found := numeral(normalize(value))) else math.nan
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        return math.nan


def refusal(keyword: str, value: Any, expected: str) -> InputError:
    return InputError(
        _("{option} must be {expected}, not {value}."),
        "bad_value",
        keyword,
        option=option(keyword),
        expected=expected,
        value=quoted(value),
    )


def as_share(keyword: str, value: Any) -> float:
    """A number, which may also be typed 1/200, 1 in 200 or 5‰. NaN for anything else."""
    found = fraction(keyword, value) if isinstance(value, str) else None
    return as_number(value) if found is None else found


def as_count(value: Any) -> float:
    """A number of cases, in which a comma before three digits can only mark thousands."""
    found = isinstance(value, str) and numeral(normalize(value), ".")
    return found.value if found else as_number(value)


def proportion(keyword: str, value: Any) -> float:
    number = as_share(keyword, value)
    if 0 < number < 1:
        return number
    if 1 < as_number(value) < 100 and "%" not in str(value):
        raise InputError(
            _("{option} must be between 0 and 1. For a percentage, write {value}%."),
            "bad_value",
            keyword,
            option=option(keyword),
            value=str(value).strip(),
        )
    raise refusal(keyword, value, _("strictly between 0 and 1, such as 0.05 or 5%"))


def margin(keyword: str, value: Any) -> float:
    """A proportion, which may be typed ±5%."""
    return proportion(keyword, _EITHER_SIDE.sub("", value) if isinstance(value, str) else value)


def rate(keyword: str, value: Any) -> float:
    """A proportion that may also be 0 or 1."""
    number = math.nan if isinstance(value, bool) else as_share(keyword, value)
    return abs(number) if number in (0, 1) else proportion(keyword, value)


def amount(keyword: str, value: Any) -> float:
    refuse_thousands(keyword, value, ",")
    number = as_number(value)
    if not 0 <= number <= LARGEST_AMOUNT:
        raise refusal(keyword, value, _("a number from 0 to 10^50"))
    return number


def cost(keyword: str, value: Any) -> float:
    """An amount. What is no number at all was likely meant as a column."""
    try:
        return amount(keyword, value)
    except InputError as error:
        if math.isnan(as_number(value)):
            advice = _("For a column of costs, give {column}.")
            add_advice(error, advice, column=option(f"{keyword}_column"))
        raise


def above_zero(keyword: str, value: Any) -> float:
    if not (number := amount(keyword, value)):
        raise refusal(keyword, value, _("above 0"))
    return number


def whole(keyword: str, value: Any) -> int:
    refuse_thousands(keyword, value, ".")
    number = math.nan if isinstance(value, bool) or "%" in str(value) else as_count(value)
    if not (0 <= number <= LARGEST_COUNT and number.is_integer()):
        raise refusal(keyword, value, _("a whole number from 0 to 10^15"))
    return int(number)


def port(keyword: str, value: Any) -> int:
    if not (re.fullmatch(r"\d{1,5}", str(value), re.ASCII) and int(value) < 2**16):
        raise refusal(keyword, value, _("a whole number from 0 to 65535"))
    return int(value)


def web_address(keyword: str, value: Any) -> str:
    """The address as a browser spells it, with no default port, and with a final slash."""
    found = re.fullmatch(
        r"(https?://(?:[a-z0-9.-]+|\[[0-9a-f:]+\]))(:[1-9]\d{0,4})?((?:/[\w~-][\w.~-]*)*)/?",
        str(value).strip(),
        re.ASCII | re.IGNORECASE,
    )
    if not found or int((found[2] or ":0")[1:]) >= 2**16:
        raise refusal(keyword, value, _("an address such as https://school.example/fourfold/"))
    site = found[1].lower()
    usual = ":443" if site.startswith("https:") else ":80"
    return f"{site}{(found[2] or '').removesuffix(usual)}{found[3]}/"


def choice(keyword: str, value: Any, choices: Sequence[str]) -> str:
    if (chosen := str(value).strip().lower()) not in choices:
        raise refusal(keyword, value, _(" or ").join(map(quoted, choices)))
    return chosen


def one_of(*choices: str) -> Parser[str]:
    return lambda keyword, value: choice(keyword, value, choices)


def each(parse: Parser[T]) -> Parser[tuple[T, ...]]:
    return lambda keyword, values: tuple(parse(keyword, value) for value in several(values))


def proportions(keyword: str, values: Any) -> tuple[float, ...]:
    return tuple(dict.fromkeys(each(proportion)(keyword, values)))


def switch(keyword: str, value: Any) -> bool:
    """A name or "no" would count as true."""
    if isinstance(value, str | list | tuple | dict | set):
        raise refusal(keyword, value, _("True or False"))
    return bool(value)


def text(_keyword: str, value: Any) -> str:
    return str(value)


def trimmed(_keyword: str, value: Any) -> str:
    return str(value).strip()


def line(keyword: str, value: Any) -> str:
    """A few words for a report to show."""
    if not 0 < len(words := " ".join(str(value).split())) <= LONGEST_LINE:
        raise refusal(keyword, value, _("a text of 1 to {n} characters").format(n=LONGEST_LINE))
    return words


def _pairs(keyword: str, values: Any, expected: str) -> list[tuple[str, str]]:
    """From a dict, or from texts such as a=b."""
    if isinstance(values, Mapping):
        return [(str(key), str(value)) for key, value in values.items()]
    pairs = []
    for value in several(values):
        key, _sign, rest = str(value).partition("=")
        if not (key.strip() and rest.strip()):
            raise refusal(keyword, value, expected)
        pairs.append((key.strip(), rest))
    return pairs


def column_names(keyword: str, values: Any) -> tuple[tuple[str, str], ...]:
    pairs = _pairs(keyword, values, _("a column and its name, such as crp=CRP"))
    return tuple((column, line(keyword, name)) for column, name in pairs)


def chart_files(keyword: str, values: Any) -> tuple[tuple[str, str], ...]:
    return tuple(_pairs(keyword, values, _("a chart and its file, such as roc=roc.png")))


def label(_keyword: str, value: Any) -> str:
    return spell(value)


def separator(keyword: str, value: Any) -> str:
    if not isinstance(value, str) or not value or any(map(str.isalnum, value)):
        raise refusal(keyword, value, _("what separates the tags, such as | or ;"))
    return value


def order(keyword: str, values: Any) -> tuple[str, ...]:
    """A single text is parted at its commas. Several are each a label, whatever they hold."""
    names = each(label)(keyword, values)
    names = tuple(map(str.strip, names[0].split(",") if len(names) == 1 else names))
    if len(names) < 2 or not all(names) or isinstance(values, set | frozenset):
        raise refusal(keyword, values, _("the classes in order, such as low,medium,high"))
    return names


def threshold(keyword: str, value: Any) -> float:
    if str(value).strip().lower() in ("never", "jamais"):
        return NoAlertThreshold(math.inf)
    if str(value).strip().lower().replace("_", "-") == repr(ByCost()):
        return ByCost()
    refuse_thousands(keyword, value, ",", r"\d\d0")  # as printed, none ends with 0
    if math.isnan(number := as_number(value)):
        raise refusal(keyword, value, _('a number, "by-cost" or "never"'))
    return Percentage(number) if "%" in str(value) else number


def cutoffs(keyword: str, values: Any) -> tuple[float, ...]:
    """Rising, and each once, in whatever order they were given."""
    for value in several(values):
        if not math.isfinite(as_number(value)):
            raise refusal(keyword, value, _("one number, and be given again for each other"))
    found = sorted({*each(threshold)(keyword, values)})
    if len(found) > _MOST_CUTOFFS:
        raise refusal(keyword, len(found), _("at most {n} values").format(n=_MOST_CUTOFFS))
    return tuple(found)


def named_thresholds(keyword: str, values: Any) -> tuple[tuple[str, float], ...]:
    """From a dict, or from texts such as crp=24."""
    if isinstance(values, Mapping):
        return tuple((str(name), threshold(keyword, value)) for name, value in values.items())
    pairs = []
    for value in several(values):
        name, _sign, number = str(value).rpartition("=")
        if not name.strip():
            raise refusal(keyword, value, _("a column and its threshold, such as crp=24"))
        pairs.append((name, threshold(keyword, number)))
    return tuple(pairs)


def date_format(keyword: str, value: Any) -> str:
    """Without a year, every date would fall in 1900."""
    form = str(value).strip()
    if not re.search("%[YyGs]" if "%" in form else "(?i)yy|aa", form):
        raise refusal(keyword, value, _("a form with a year, such as %d/%m/%Y"))
    return form


def timezone(keyword: str, value: Any) -> str:
    from zoneinfo import available_timezones

    zones = {name.lower(): name for name in available_timezones()}
    if (name := str(value).strip().lower()) not in zones:
        raise refusal(keyword, value, _("the name of a zone, such as Europe/Paris or UTC"))
    return zones[name]


def delimiter(keyword: str, value: Any) -> str:
    character = _DELIMITER_NAMES.get(str(value).lower(), str(value))
    if len(character) != 1 or character in '"\r\n\0':
        raise refusal(keyword, character, _('one character, or "tab"'))
    return character


def refuse_thousands(keyword: str, value: Any, marks: str, group: str = r"\d{3}") -> None:
    if isinstance(value, str) and re.fullmatch(rf"\s*[1-9]\d{{0,2}}[{marks}]{group}\s*", value):
        message = _("{value} for {option} can be read in two ways. Drop the thousands separator.")
        if marks == ",":
            message += " " + _("For decimals, write a point.")
        raise InputError(
            message,
            "ambiguous_number",
            keyword,
            value=quoted(value),
            option=option(keyword),
        )


def source(_keyword: str, value: Any) -> Any:
    """A path, a frame or the like, as it was given."""
    return value


def named_sources(keyword: str, values: Any) -> tuple[tuple[str, Any], ...]:
    """From a dict, or from texts such as new=run.csv. A file alone is named after itself."""
    if isinstance(values, Mapping):
        pairs = [(line(keyword, name), source) for name, source in values.items()]
    else:
        listed = values if isinstance(values, list | tuple) else [values]
        pairs = [named_file(keyword, value) for value in listed]
    for (name, _source), (other, _again) in combinations(pairs, 2):
        if normalize(name) == normalize(other):
            message = _("Two classifiers are called {name}. Give each its own, as in new=run.csv.")
            raise InputError(message, "bad_value", keyword, name=quoted(name))
    if any(source is None for _name, source in pairs):
        raise refusal(keyword, None, _("a name and its file, such as new=run.csv"))
    return tuple(pairs)


def named_file(keyword: str, value: Any, folder: str | Path = "") -> tuple[str, str]:
    """Names and paths may both hold =, so the text is cut where a file that exists begins."""
    text = os.fsdecode(value) if isinstance(value, str | os.PathLike) else ""
    cuts = [(text[:at], text[at + 1 :]) for at, sign in enumerate(text) if sign == "="]
    cuts.append((PureWindowsPath(text).stem, text))
    found = (cut for cut in (cuts[-1], *cuts) if os.path.lexists(Path(folder, expanded(cut[1]))))
    name, file = next(found, cuts[0])
    if not (name.strip() and file.strip()):
        raise refusal(
            keyword, text or type(value).__name__, _("a name and its file, such as new=run.csv")
        )
    return line(keyword, name), file


labels = each(label)

# What Python may give each parser. Text is read as people type it: "0.5%", "0,5 %".
TYPES: dict[Parser[Any], str] = {
    **dict.fromkeys(
        (proportion, margin, rate, amount, above_zero, whole, threshold), "float | str"
    ),
    **dict.fromkeys((label, labels, order, source), "Any"),
    **dict.fromkeys((proportions, cutoffs), "float | str | Iterable[float | str]"),
    named_thresholds: "Mapping[str, float | str] | str | Iterable[str]",
    column_names: "Mapping[str, str] | str | Iterable[str]",
    named_sources: "Mapping[str, Any] | Iterable[str | PathLike[str]]",
    switch: "bool",
}
