"""Cells that list a case's tags, as marks with a column for each label."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Set
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from fourfold.core.confusion import Array
from fourfold.data.cells.lists import is_list, items_of
from fourfold.data.cells.spelling import (
    MISSING,
    ZERO_DECIMALS,
    exact_key,
    is_number,
    label_key,
)
from fourfold.data.classes.multilabel import Marks
from fourfold.data.header import nested_column_error
from fourfold.data.request import LABELS, Request
from fourfold.data.rows import Rows
from fourfold.errors import InputError, Remedy, with_remedy
from fourfold.i18n import _
from fourfold.text import normalize, quoted, spell

_SEPARATORS = "|;,"
_MARKS = frozenset({"0", "1", "true", "false", ""})
_FIRST_CELLS = 1000


def are_lists_of_tags(truth: Any, pred: Any) -> bool:
    """Whether these Python values list each case's tags, and are not the rows of a matrix."""
    if not (true := _first_lists(truth)):
        return False
    cells = [*true, *_first_lists(pred)]
    if any(isinstance(cell, Set) or not len(cell) for cell in cells):
        return True
    keys = {label_key(spell(item)) for cell in cells for item in cell} - _MARKS
    lengths = set(map(len, cells))
    has_words = any(isinstance(i, str) and not is_number(i) for cell in true for i in cell)
    return bool(keys) and (len(set(map(len, true))) > 1 or (has_words and lengths != {1}))


def _first_lists(values: Any) -> list[Any]:
    is_a_column = isinstance(values, list | tuple) or str(getattr(values, "dtype", "")) == "object"
    return [*filter(is_list, islice(values, _FIRST_CELLS))] if is_a_column else []


def refuse_unsplit_tags(labels: Collection[str]) -> None:
    """Raises if the labels are plainly lists: their parts come again in lists of other lengths."""
    # 1,2 is a number with a decimal comma.
    texts = {text for text in map(normalize, labels) if not is_number(text)}
    for separator in (each for each in _SEPARATORS if any(each in text for text in texts)):
        lists = {text: set(_split(text, separator)) for text in {*map(normalize, labels)}}
        longer = sorted(text for text in texts if len(lists[text]) > 1)
        listed = {tag for text in longer for tag in lists[text]}
        lengths = Counter(tag for tag, _n in {(t, len(e)) for e in lists.values() for t in e})
        again = sum(lengths[tag] > 1 for tag in listed)
        if again > 1 and 2 * again > len(listed):
            message = _(
                "Cells such as {cell} look like lists of tags. To evaluate each tag, name what "
                "separates them with --tags. If each cell is one class, give --spellings join."
            )
            error = InputError(message, "ambiguous_labels", "tags", cell=quoted(longer[0]))
            raise with_remedy(error, Remedy({"tags": separator}))


def _split(text: str, separator: str | None) -> list[str]:
    items = items_of(text)
    # Brackets may also belong to the tags themselves, as in [bug]|[ui].
    if items is None or (separator and f"]{separator}[" in text.replace(" ", "")):
        items = text.split(separator.strip() or None) if separator else [text]
    elif separator and len(items) == 1 and not {*text} & {*"'\""} and isinstance(items[0], str):
        items = items[0].split(separator.strip() or None)
    return [tag for item in items if (tag := spell(item).strip())]


@dataclass(frozen=True)
class TagLists:
    """The tags in the truth and in the predictions."""

    rows: Rows
    # For each role, the tags of each spelling of its column; None if it means a missing value.
    lists: Mapping[str, list[list[str] | None]]
    key_of: Callable[[str], str]

    @classmethod
    def of(cls, rows: Rows, request: Request) -> "TagLists":
        rules, roles = request.labels, LABELS.among(rows.text)
        written = {role: [*map(items_of, rows.text[role].spellings)] for role in roles}
        for role in roles:
            _refuse_other_lists(rows.names[role], [e for e in written[role] if e is not None])
        split = {
            role: [_split(text, request.reading.tags) for text in rows.text[role].spellings]
            for role in roles
        }
        in_lists = {t for own in split.values() for tags in own if tags[1:] for t in tags}
        # Where no tag is written [], an empty cell is something else.
        none = [""] * all([] not in own for own in written.values())
        tags = {*map(label_key, (*in_lists, *request.kept_labels, *none))}
        missing = (MISSING - tags) | {*map(label_key, rules.missing_value)}
        gaps = {"truth": missing | {*map(label_key, rules.unknown_truth)}, "pred": missing}
        lists = {
            role: [
                None if label_key(text) in gaps[role] else own
                for text, own in zip(rows.text[role].spellings, split[role], strict=True)
            ]
            for role in roles
        }
        return cls(rows, lists, exact_key if rows.exact else label_key)

    def spellings(self, role: str, entries: Array) -> dict[str, list[str]]:
        """Of each tag among these entries, the commonest first."""
        codes, repeats = self.rows.text[role].codes, self.rows.repeats
        frequency = np.bincount(codes[entries], None if repeats is None else repeats[entries])
        seen: Counter[str] = Counter()
        for code in np.flatnonzero(frequency):
            for tag in self.lists[role][code] or ():
                seen[ZERO_DECIMALS.sub("", tag) if is_number(tag) else tag] += frequency[code]
        found: dict[str, list[str]] = {}
        for tag in sorted(seen, key=lambda tag: (-seen[tag], tag)):
            found.setdefault(self.key_of(tag), []).append(tag)
        return found

    def missing_spellings(self, role: str) -> list[str]:
        pairs = zip(self.rows.text[role].spellings, self.lists[role], strict=True)
        return [text for text, tags in pairs if tags is None]

    def marks(self, role: str, keys: Iterable[str]) -> Marks:
        """For each entry and each of these tags: whether it has it, and whether that is unknown."""
        lists, place = self.lists[role], {key: at for at, key in enumerate(keys)}
        column = {t: place.get(self.key_of(t)) for t in {t for e in lists for t in e or ()}}
        ones, gaps = np.zeros((2, len(lists), len(place)), bool)
        for code, tags in enumerate(lists):
            gaps[code] = tags is None
            ones[code, [at for tag in tags or () if (at := column[tag]) is not None]] = True
        codes = self.rows.text[role].codes
        return Marks(ones[codes], gaps[codes])


def _refuse_other_lists(name: str, lists: list[list[Any]]) -> None:
    items = [item for each in lists for item in each]
    if any(isinstance(item, list | dict) for item in items):
        raise nested_column_error(name)
    are_marks = {label_key(spell(item)) for item in items} <= _MARKS
    if are_marks and len({*map(len, lists)}) == 1 and len(lists[0]) > 1:
        raise InputError(
            _(
                "Column {name} holds a 0 or a 1 for each label, rather than the names of a case's "
                "tags. List the tags by name or, in Python, pass two matrices."
            ),
            "bad_column",
            name=quoted(name),
        )
