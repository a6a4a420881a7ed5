"""The labels along a printed table: which side they say they are, and which class."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Literal

from fourfold.data.cells.spelling import KNOWN, VOCABULARIES, label_key
from fourfold.text import normalize

Side = Literal["truth", "pred"]

_NAMING: dict[Side, re.Pattern[str]] = {
    "truth": re.compile(
        r"\b(reference|truth|gold|actual(ly)?|y (true|test)|test (y|labels?)|true(?= \S)|truly"
        r"|real(ite)?|reel(le)?s?|reellement|vraiment|verite)\b"
    ),
    "pred": re.compile(r"\b(pred(icted|ictions?|ite?s?|s)?|index test|classified)\b"),
}
# A reference is a test too, and a disease may be predicted; so these count only face to face.
_HINTING: dict[Side, re.Pattern[str]] = {
    "truth": re.compile(r"\b(disease|diseased|condition|maladie|malades?)\b"),
    "pred": re.compile(r"\btest\b"),
}
# A longer text is a caption, which may speak of either side.
_LONGEST_TITLE = 4
_SIGNS = {"+": True, "-": False}


@dataclass(frozen=True)
class Axis:
    labels: Sequence[str]
    # The text that stands beside or above them.
    titles: Sequence[str]

    @property
    def side(self) -> Side | None:
        return self._said(_NAMING)

    @property
    def hinted_side(self) -> Side | None:
        return self._said(_HINTING)

    def _said(self, words: dict[Side, re.Pattern[str]]) -> Side | None:
        """By both labels, or else by the text around them. Text that names both says nothing."""
        in_labels = set.intersection(*(_sides_in(label, words) for label in self.labels))
        titles = (_sides_in(t, words) for t in self.titles if len(t.split()) <= _LONGEST_TITLE)
        sides = in_labels or set.union(set(), *(each for each in titles if len(each) == 1))
        return sides.pop() if len(sides) == 1 else None

    @property
    def bare(self) -> Sequence[str]:
        """Without what both start or end with: "yes" for "Actual yes", and "+" for "Frottis +"."""
        words = [re.findall(r"[^\W_]+|(?<!\w)-(?=\d)|[+−–-](?!\w)", each) for each in self.labels]
        for _end in ("start", "end"):
            pairs = zip(*words, strict=False)
            shared = len(
                list(takewhile(lambda pair: normalize(pair[0]) == normalize(pair[1]), pairs))
            )
            if shared < min(map(len, words)):
                words = [each[shared:] for each in words]
            words = [each[::-1] for each in words]
        bare = [" ".join(each).replace("–", "-") for each in words]
        was_known = all(class_of(each) is not None or each == "-1" for each in self.labels)
        named = set.intersection(*(_sides_in(label, _NAMING) for label in self.labels))
        return bare if all(bare) and not was_known and (named or _known(bare)) else self.labels

    @property
    def is_known(self) -> bool:
        return _known(self.bare)

    def holds(self, named: Iterable[str], as_printed: bool = False) -> bool:
        keys = set(map(label_key, (*self.labels, *(() if as_printed else self.bare))))
        return any(label_key(label) in keys for label in named)


def class_of(label: str) -> bool | None:
    key = label_key(label)
    return next((words[key] for words in (KNOWN, _SIGNS, *VOCABULARIES) if key in words), None)


def _known(labels: Sequence[str]) -> bool:
    return all(class_of(label) is not None for label in labels)


def _sides_in(text: str, words: dict[Side, re.Pattern[str]]) -> set[Side]:
    plain = re.sub(r"[_.]", " ", normalize(text))
    return {side for side, pattern in words.items() if pattern.search(plain)}
