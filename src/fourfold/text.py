"""Users' text: how it is compared, and how it is shown without acting on a terminal."""

import difflib
import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal

import numpy as np

_ACCENTS = re.compile("[\u0300-\u036f]")
# Zero-width space, word joiner, byte-order mark, soft hyphen and direction marks.
_INVISIBLE = re.compile("[\u200b\u2060\ufeff\u00ad\u200e\u200f]")
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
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


def fold(text: str) -> str:
    """The form in which names and labels are compared: no case, accents or spare spaces."""
    if not text.isascii():
        text = _ACCENTS.sub("", unicodedata.normalize("NFKD", _INVISIBLE.sub("", text)))
        text = text.replace("−", "-").replace("’", "'")
    return " ".join(text.casefold().split())


def printable(text: object, longest: int = 60) -> str:
    """One short line, with control characters spelled out."""
    shown = str(text)
    if len(shown) > longest:
        shown = shown[: longest - 3] + "..."
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], shown)


def quoted(text: object) -> str:
    return f'"{printable(text)}"'


def listed(texts: Iterable[object], most: int = 8) -> str:
    """The first few texts, quoted."""
    texts = list(texts)
    shown = ", ".join(quoted(text) for text in texts[:most])
    return shown if len(texts) <= most else f"{shown}, ... (+{len(texts) - most})"


def closest(typed: str, choices: Iterable[str]) -> str | None:
    """The choice that `typed` is most likely a slip for."""
    by_form = {fold(choice[:100]): choice for choice in choices}
    matches = difflib.get_close_matches(fold(typed[:100]), by_form, n=1)
    return by_form[matches[0]] if matches else None
