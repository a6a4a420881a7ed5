"""When two cells hold the same label, and when a cell holds none."""

import re
from decimal import ROUND_HALF_EVEN, Context, Decimal

from fourfold.text import exact_name, normalize

# In a join, the cell of a source that has no row for the id. An empty one could be a class.
NO_ROW = "<no row>"
MISSING = frozenset({"", "nan", "-nan", "null", "na", "n/a", "#n/a", "<na>", NO_ROW})
KNOWN = {
    **dict.fromkeys(("1", "true", "yes", "y", "positive", "pos", "vrai", "oui", "positif"), True),
    **dict.fromkeys(("0", "false", "no", "n", "negative", "neg", "faux", "non", "negatif"), False),
}


def _pair(positives: str, negatives: str) -> dict[str, bool]:
    """The class of each word, and of each positive word negated by "non" or "not"."""
    words = positives.split()
    negated = [f"{no}{gap}{w}" for no in ("non", "not") for gap in (" ", "-", "") for w in words]
    return dict.fromkeys(words, True) | dict.fromkeys([*negatives.split(), *negated], False)


# A laboratory's words count only in a column that keeps to one of these: beside yes and no,
# "absent" may be a patient who did not come, and beside "positive", "reactive" a benign node.
# They stay out of KNOWN, for they also name columns, and --positive may name either side.
VOCABULARIES = (
    KNOWN | _pair("detected detecte detectee", "undetected"),
    _pair("reactive reactif", "unreactive"),
    _pair("present presente", "absent absente"),
    _pair("malade malades", "sain saine sains saines"),
    _pair("malignant malin maligne malins malignes", "benign benin benigne benins benignes"),
)

_NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)(e[+-]?\d{1,3})?", re.ASCII)
ZERO_DECIMALS = re.compile(r"(?<=\d)[.,]0+$")
# The caller's own context may round 101 and 102 to one label.
_DIGITS = Context(prec=28, rounding=ROUND_HALF_EVEN, Emin=-9999, Emax=9999, traps=[])


def label_key(spelling: str) -> str:
    """What the spellings of one label share. Numbers are compared by value."""
    key = normalize(spelling)
    if len(key) < 100 and _NUMBER.fullmatch(key):
        return format(_DIGITS.plus(Decimal(key.replace(",", "."))).normalize(_DIGITS), "f")
    return key


def exact_key(spelling: str) -> str:
    """A label's key under --spellings exact. 1 is still 1.0, but not 01, and 1.1 is not 1.10."""
    text = exact_name(spelling)
    if is_number(number := text.lower()):
        return ZERO_DECIMALS.sub("", number).replace(",", ".")
    return text


def is_number(key: str) -> bool:
    return _NUMBER.fullmatch(key) is not None


def is_fraction(key: str) -> bool:
    """Whether a label is more likely a score: 0.91, or 91%."""
    if key.endswith("%"):
        return is_number(key[:-1].rstrip())
    return "." in key and is_number(key)
