"""Users' text: how it is compared, and how it is shown without acting on a terminal."""

import math
import re
import shlex
import sys
import unicodedata
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime, time, timedelta
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from fourfold.i18n import current_language

_ACCENTS = re.compile("[\u0300-\u036f]")
# Zero-width space, word joiner, byte-order mark, soft hyphen and direction marks.
_INVISIBLE = re.compile("[\u200b\u2060\ufeff\u00ad\u200e\u200f]")
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
# Embeddings, overrides and isolates, which show the text after them in another order.
_OVERRIDES = re.compile("[\u202a-\u202e\u2066-\u2069]")
_IN_A_CELL = re.compile(
    f"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]|{_OVERRIDES.pattern}"
)
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]")
# Numbers, and labels such as - or +/-, which a spreadsheet does not compute.
_HARMLESS = re.compile(r"\s*([+-][\d.,][\d.,\s']*([eE][+-]?\d+)?\s*%?|[+/-]+)\s*")
_NULL_TYPES = {"NoneType", "NAType", "NaTType", "MaskedConstant"}
# Letters, digits and signs. A hyphen that joins nothing is a sign: -1, HER2-.
_WORD = re.compile(r"[^\W\d_]+|\.?\d+|(?<![^\W_])-|-(?![^\W_])|[^\w\s'.-]")
_ON_WINDOWS = sys.platform == "win32"
# What cmd and PowerShell both pass on as it is: a flag, a negative number or a plain word.
_BARE = re.compile(r"--?[a-z][a-z-]*|-[\d.]*|[\w%./+][\w%./+=:@-]*")
# What double quotes do not hold: PowerShell's $name, cmd's %name%, and a backslash at their end.
_UNQUOTABLE = re.compile(r"(\\*(?:\$(?=[\w$?^:{(])|%(?=[^\W\d][\w()]*[%:]))|\\+\Z)")
_SOUND_ALIKE = ("aeiouy", "csz", "mn")


def spell(value: object) -> str:
    """A value as a file would hold it. Every kind of null is the empty text."""
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if type(value).__name__ in _NULL_TYPES:
        return ""
    if isinstance(value, float | np.floating):
        # NumPy gives a narrow type's shortest digits, but in a notation of its own.
        is_exact = isinstance(value, float) or (value.is_integer() and abs(float(value)) < 2**53)
        return "" if value != value else str(float(value if is_exact else str(value)) + 0.0)
    if isinstance(value, Decimal):
        return "" if value.is_nan() else format(value, "f")
    if isinstance(value, datetime | timedelta):
        return _spell_time(value, getattr(value, "nanosecond", getattr(value, "nanoseconds", 0)))
    if isinstance(value, np.datetime64 | np.timedelta64):
        if np.isnat(value):
            return ""
        if np.datetime_data(value.dtype)[0] not in ("Y", "M", "generic"):
            coarse = value.astype(f"{value.dtype.kind}8[us]")
            if isinstance(plain := coarse.item(), datetime | timedelta):
                finer = np.datetime_data(value.dtype)[0] == "ns"
                return _spell_time(plain, int(value.astype(np.int64)) % 1000 if finer else 0)
    return str(value)


def _spell_time(value: datetime | timedelta, nanoseconds: int) -> str:
    """A midnight is its date. An instant is in UTC, since some containers keep no zone."""
    zone = ""
    if isinstance(value, timedelta):
        text = timedelta.__str__(value)
    elif value.utcoffset() is not None:
        text, zone = datetime.isoformat(value.astimezone(UTC), " ")[:-6], "+00:00"
    elif value.time() == time() and not nanoseconds:
        text = str(value.date())
    else:
        text = datetime.isoformat(value, " ")
    if nanoseconds:
        text += f"{'' if '.' in text else '.000000'}{nanoseconds:03}"
    return text + zone


def normalize(text: str) -> str:
    """The form in which names and labels are compared: no case, accents or spare spaces."""
    if not text.isascii():
        text = _ACCENTS.sub("", unicodedata.normalize("NFKD", _INVISIBLE.sub("", text)))
        text = text.replace("−", "-").replace("’", "'")
    return " ".join(text.casefold().split())


def exact_name(text: str) -> str:
    """A name with its case and accents. Outer spaces and the Unicode form are no spelling."""
    text = unicodedata.normalize("NFC", text.strip())
    return text.lower() if text.lower() in ("true", "false") else text


def printable(text: object, longest: int = 60) -> str:
    """One short line, with control characters spelled out."""
    shown = str(text)
    if len(shown) > longest:
        shown = shown[: longest - 3] + "..."
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], shown)


def quoted(text: object, longest: int = 60) -> str:
    shown = printable(text, longest)
    return f"«\u00a0{shown}\u00a0»" if current_language() == "fr" else f'"{shown}"'


def without_controls(text: str) -> str:
    """The text with controls and direction overrides spelled out. Tabs and line breaks stay."""
    return _IN_A_CELL.sub(lambda found: printable(found[0]), text)


def without_overrides(text: str) -> str:
    """The text with direction overrides spelled out."""
    return text if text.isascii() else _OVERRIDES.sub(lambda found: printable(found[0]), text)


def shell_command(words: Iterable[str]) -> str:
    """A line to paste in this system's shell, with no control character."""
    return " ".join(map(_windows_word if _ON_WINDOWS else _posix_word, words))


def shell_continues_lines() -> bool:
    """Whether a backslash continues a command. cmd and PowerShell have no such sign in common."""
    return not _ON_WINDOWS


def _windows_word(word: str) -> str:
    """The word as cmd reads it, and as PowerShell does too if one spelling can serve both.

    The two have no escape in common, so control characters are only spelled out.
    """
    word = _CONTROLS.sub(lambda found: printable(found[0]), word)
    first, *rest = _UNQUOTABLE.split(word)
    if not rest:
        return word if _BARE.fullmatch(word) else _in_double_quotes(word)
    # PowerShell ends a word at its first closing quote, unless the word starts outside quotes.
    start = next(re.finditer(r"[\w%./]*", first))[0]
    spelled = start + (_in_double_quotes(first[len(start) :]) if first != start else "")
    # A quote after $ or % keeps what follows from being a variable's name.
    for sign, text in zip(rest[::2], rest[1::2], strict=True):
        spelled += sign if sign.endswith("\\") else sign + _in_double_quotes(text)
    return spelled


def _in_double_quotes(text: str) -> str:
    """A quote is doubled, since cmd would take \\" for the end. So are backslashes before it."""
    return '"' + re.sub(r'(\\*)"', r'\1\1""', text) + '"'


def _posix_word(word: str) -> str:
    """Control characters are escapes, as Bash and Zsh read them."""
    if not _CONTROLS.search(word):
        return shlex.quote(word)

    def as_bytes(found: re.Match[str]) -> str:
        # These stand for the bytes of a file's name that is not UTF-8.
        errors = "surrogateescape" if "\udc80" <= found[0] <= "\udcff" else "surrogatepass"
        return "".join(f"\\x{byte:02x}" for byte in found[0].encode(errors=errors))

    return "$'" + _CONTROLS.sub(as_bytes, re.sub(r"[\\']", r"\\\g<0>", word)) + "'"


def inert(text: str) -> str:
    """The text as a safe CSV cell: with no control character, and never a formula."""
    text = without_controls(text)
    return f"'{text}" if _FORMULA.match(text) and not _HARMLESS.fullmatch(text) else text


def listed(texts: Iterable[object], most: int = 8) -> str:
    """The first few texts, quoted."""
    texts = list(texts)
    shown = ", ".join(quoted(text) for text in texts[:most])
    return shown if len(texts) <= most else f"{shown}, ... (+{len(texts) - most})"


def closest(
    typed: str, choices: Iterable[str] | Mapping[str, str], *, abbreviations: bool = False
) -> str | None:
    """The one choice that `typed` is a typo of, or None.

    Similarity, as difflib measures it, is not enough: it takes "abnormal" for "normal".
    A mapping gives what each spelling stands for. `abbreviations` is for fourfold's own names:
    among a user's, "count" is not short for "country", nor "harm" for "harmless".
    """
    meanings = choices if isinstance(choices, Mapping) else {each: each for each in choices}
    words = _WORD.findall(normalize(typed))
    joined, same, near = _joined(words), set(), set()
    for spelling, meaning in meanings.items():
        known = _WORD.findall(normalize(spelling))
        if _joined(known) == joined:
            same.add(meaning)
        elif len(known) == len(words) and all(
            a == b or _is_mistyped(a, b) or (abbreviations and _is_short_for(a, b))
            for a, b in zip(words, known, strict=True)
        ):
            near.add(meaning)
    matches = same or near
    return matches.pop() if words and len(matches) == 1 else None


def _joined(words: list[str]) -> str:
    """The words run together, but with numbers kept apart, since 1-2 is not 12."""
    return "".join(word if word.isalpha() else f" {word} " for word in words)


def _is_short_for(typed: str, word: str) -> bool:
    return len(typed) >= 3 and typed.isalpha() and word.startswith(typed)


def _is_mistyped(typed: str, word: str) -> bool:
    """Whether one letter is off, unless that makes another word: atypical, macro, stage IIIb."""
    short, long = sorted((typed, word), key=len)
    both = typed + word
    if len(short) < 3 or len(long) < 4 or not (both.isascii() and both.isalpha()):
        return False
    if typed[0] != word[0] or set(both) <= set("ivx"):
        return False
    at = next((i for i, letter in enumerate(short) if letter != long[i]), len(short))
    if short == long[:-1]:
        return long[-1] in ("s", short[-1]) or (long[-1] == "e" and len(long) >= 5)
    if short == long[:at] + long[at + 1 :]:
        return typed == short or len(word) >= 5
    if len(short) != len(long) or at == len(long) - 1:
        return False
    if short == long[:at] + long[at + 1] + long[at] + long[at + 2 :]:
        return True
    alike = any(short[at] in group and long[at] in group for group in _SOUND_ALIKE)
    return alike and at >= 2 and len(word) >= 6 and short[at + 1 :] == long[at + 1 :]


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
    """The number in normalized text, or None. With no `decimal` mark to go by, 1,200 is 1.2."""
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
