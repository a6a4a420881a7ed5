"""When two cells hold the same label, and when a cell holds none."""

import re
from decimal import ROUND_HALF_EVEN, Context, Decimal

import numpy as np

from fourfold.text import fold

MISSING = frozenset({"", "nan", "-nan", "null", "na", "n/a", "#n/a", "<na>"})
KNOWN = {
    **dict.fromkeys(("1", "true", "yes", "y", "positive", "pos", "vrai", "oui", "positif"), True),
    **dict.fromkeys(("0", "false", "no", "n", "negative", "neg", "faux", "non", "negatif"), False),
}

_NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)(e[+-]?\d{1,3})?", re.ASCII)
# The caller's own context may round 101 and 102 to one label.
_DIGITS = Context(prec=28, rounding=ROUND_HALF_EVEN, Emin=-9999, Emax=9999, traps=[])
_NULL_TYPES = {"NoneType", "NAType", "NaTType", "MaskedConstant"}


def spell(value: object) -> str:
    """A value as a file would hold it. Every kind of null is the empty text."""
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if type(value).__name__ in _NULL_TYPES:
        return ""
    if isinstance(value, float | np.floating | Decimal) and value != value:
        return ""
    return str(value)


def label_key(spelling: str) -> str:
    """What the spellings of one label share. Numbers are compared by value."""
    key = fold(spelling)
    if len(key) < 100 and _NUMBER.fullmatch(key):
        return format(_DIGITS.plus(Decimal(key.replace(",", "."))).normalize(_DIGITS), "f")
    return key


def is_number(key: str) -> bool:
    return _NUMBER.fullmatch(key) is not None


def is_fraction(key: str) -> bool:
    """Whether a label is more likely a score: 0.91, or 91%."""
    if key.endswith("%"):
        return is_number(key[:-1].rstrip())
    return "." in key and is_number(key)
