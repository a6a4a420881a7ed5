"""One number as people write it: 0,9 or 91.5% or 1 200."""

import math
import re
from fractions import Fraction
from typing import NamedTuple

_PLAIN = re.compile(r"([+-]?(?:\d+[.,]?\d*|[.,]\d+))(?:e([+-]?\d{1,9}))?", re.ASCII)
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([ ',.])\d{3}(?:\1\d{3})*(?:(?!\1)([.,])\d+)?", re.ASCII)
# A decimal number, or a whole one with its thousands marked.
EITHER = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}", re.ASCII)
_INFINITE = re.compile(r"[+-]?(inf|infinity|∞)")
OTHER_MARK = {".": ",", ",": "."}


class Numeral(NamedTuple):
    value: float
    # As written, with the decimal mark; and what marked its thousands.
    digits: str = ""
    thousands: str = ""


def numeral(text: str, decimal: str | None = None) -> Numeral | None:
    """Of folded text. With no `decimal` mark to go by, 1,200 is 1.2."""
    if _INFINITE.fullmatch(text):
        return Numeral(-math.inf if text[0] == "-" else math.inf)
    shift = -2 if text.endswith("%") else 0
    text, thousands = text.removesuffix("%").rstrip(), ""
    grouped = _GROUPED.fullmatch(text)
    if grouped and grouped[1] != decimal and (decimal or not EITHER.fullmatch(text)):
        text, thousands = text.replace(grouped[1], ""), grouped[1]
    plain = _PLAIN.fullmatch(text)
    if not plain or (decimal and OTHER_MARK[decimal] in plain[1]):
        return None
    # Moving the exponent keeps 91.5% the same double as 0.915.
    value = float(f"{plain[1].replace(',', '.')}e{int(plain[2] or 0) + shift}")
    return Numeral(value, plain[1], thousands)


def ratio(text: str) -> float | None:
    """Of folded text: 1/200 or 5‰. Not for a cell, where 1/2 may be a date."""
    parts = [text[:-1], "1000"] if text.endswith("‰") else text.split("/")
    terms = []
    for part in map(str.strip, parts):
        found = numeral(part)
        # Read with decimals, 1/100,000 would be a thousand times too large.
        doubtful = "/" in text and EITHER.fullmatch(part)
        if not found or doubtful or "%" in part or not abs(found.value) < 1e100:
            return None
        terms.append(Fraction(repr(found.value)))
    if len(terms) != 2 or terms[1] < 1e-100:
        return None
    # Exact terms keep 0.7‰ the same double as 0.0007.
    return float(terms[0] / terms[1])
