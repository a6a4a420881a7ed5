"""A share that is typed as two numbers: 1/200, 1 in 1,000, 1 sur 1000, 1:1000 or 5‰."""

import re
from fractions import Fraction

from fourfold.errors import InputError, option
from fourfold.i18n import _
from fourfold.text import EITHER, normalize, numeral, quoted

_BETWEEN = re.compile(r"([/:⁄])| (in|out of|per|sur|pour) ")
_ENGLISH = ("in", "out of", "per")
# From here, the odds of 1:100 and a share of 1 in 100 differ by less than 1%.
_LEAST_ODDS = 100


def fraction(keyword: str, typed: str) -> float | None:
    """The value, or None if it is not written so. Not for a cell, where 1/2 may be a date."""
    text = normalize(typed)
    if text.endswith("‰"):
        parts, sign = [text[:-1].strip(), "1000"], "‰"
    elif between := _BETWEEN.search(text):
        parts = [text[: between.start()].strip(), text[between.end() :].strip()]
        sign = between[1] or between[2]
    else:
        return None
    found = [each.value for part in parts if "%" not in part and (each := numeral(part))]
    if len(found) < 2 or not max(map(abs, found)) < 1e100 or found[1] < 1e-100:
        return None
    # Exact terms keep 0.7‰ the same double as 0.0007.
    terms = [Fraction(repr(value)) for value in found]
    doubtful = [at for at, part in enumerate(parts) if EITHER.fullmatch(part) and sign != "‰"]
    if doubtful and not _marks_thousands(parts, sign, terms):
        raise _two_ways_error(keyword, typed)
    part, whole = (term * 1000 if at in doubtful else term for at, term in enumerate(terms))
    if sign == ":" and whole < _LEAST_ODDS * part:
        raise _odds_error(keyword, typed, part, whole)
    return float(part / whole)


def _marks_thousands(parts: list[str], sign: str, terms: list[Fraction]) -> bool:
    """Whether a comma before three digits is surely no decimal mark, as it is in 1 sur 2,125."""
    part, whole = parts
    if "." in whole or (EITHER.fullmatch(part) and "." in part):
        return False
    if EITHER.fullmatch(part):
        return sign in _ENGLISH or "," in whole
    return sign in _ENGLISH or whole.endswith("0") or terms[0] > terms[1]


def _two_ways_error(keyword: str, typed: str) -> InputError:
    return InputError(
        _("{value} for {option} can be read in two ways. Drop the thousands separator."),
        "ambiguous_number",
        keyword,
        value=quoted(typed),
        option=option(keyword),
    )


def _odds_error(keyword: str, typed: str, part: Fraction, whole: Fraction) -> InputError:
    return InputError(
        _(
            "{value} for {option} may be a share or a ratio. Write {share} for the share, or "
            "{ratio} if it sets one kind of case against the other."
        ),
        "ambiguous_number",
        keyword,
        value=quoted(typed),
        option=option(keyword),
        share=f"{float(part):.12g}/{float(whole):.12g}",
        ratio=f"{float(part):.12g}/{float(part + whole):.12g}",
    )
