"""The labels along a printed table: which side they say they are, and which class."""

import re
from collections.abc import Sequence
from itertools import takewhile
from typing import Literal

from fourfold.sources.cells.spelling import KNOWN, label_key
from fourfold.text import fold

Side = Literal["truth", "pred"]

_WORDS: dict[Side, re.Pattern[str]] = {
    "truth": re.compile(
        r"(test de |ground )?(reference|truth)( test| standard)?|gold standard|actual(ly)?|y true"
        r"|true(?= \S)|truly|real(ite)?|reel(le)?s?|reellement|vraiment|verite|observed|observee?s?"
    ),
    "pred": re.compile(r"(y )?pred(icted|ictions?|ite?s?)?|(index )?test|classified( as)?"),
}
_NAMING = {side: re.compile(rf"\b({words.pattern})\b") for side, words in _WORDS.items()}


def _sides_in(text: str) -> set[Side]:
    # The truth's words go first, since a reference test is no test.
    rest, truths = _NAMING["truth"].subn("", fold(text).replace("_", " "))
    found: dict[Side, object] = {"truth": truths, "pred": _NAMING["pred"].search(rest)}
    return {side for side, named in found.items() if named}


def side_named(labels: Sequence[str], titles: Sequence[str]) -> Side | None:
    """What both labels say, or else the text around them. A text that names both says nothing."""
    in_labels = set.intersection(*map(_sides_in, labels))
    sides = in_labels or set.union(set(), *(s for s in map(_sides_in, titles) if len(s) == 1))
    return sides.pop() if len(sides) == 1 else None


def has_known_labels(labels: Sequence[str]) -> bool:
    return all(label_key(label) in (*KNOWN, "+", "-") for label in bare_labels(labels))


def bare_labels(labels: Sequence[str]) -> Sequence[str]:
    """Without what both start or end with: "yes" for "Actual yes", and "+" for "Frottis +"."""
    words = [re.findall(r"[^\W_]+|(?<!\w)-(?=\d)|[+−–-](?!\w)", label) for label in labels]
    for _end in ("start", "end"):
        pairs = zip(*words, strict=False)
        shared = len(list(takewhile(lambda pair: fold(pair[0]) == fold(pair[1]), pairs)))
        if shared < min(map(len, words)):
            words = [each[shared:] for each in words]
        words = [each[::-1] for each in words]
    bare = [" ".join(each).replace("–", "-") for each in words]
    known = all(label_key(label) in (*KNOWN, "+", "-") for label in bare)
    was_known = all(label_key(label) in (*KNOWN, "+", "-", "-1") for label in labels)
    named = set.intersection(*map(_sides_in, labels))
    return bare if all(bare) and not was_known and (known or named) else labels
