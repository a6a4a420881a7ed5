"""Cells that list the same tags in another order, and so name one class."""

import re

import numpy as np

from fourfold.core.confusion import Array
from fourfold.data.cells.spelling import is_number
from fourfold.data.rows import Rows
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.text import listed, normalize

# Not / or >, which part the steps of a path. A + that ends a word is a sign, as in ER+.
_SEPARATOR = re.compile(r"[,;|]|(?<=\w) ?\+ ?(?=\w)")
# A list, set or array as Python or JSON writes it.
_BRACKETED = re.compile(r"[\[{](.*)[\]}]")
_BETWEEN_QUOTES = re.compile(r"""(?<=['"]) (?=['"])""")

Tags = tuple[str, ...]


def same_tags(rows: Rows, real: Array) -> dict[str, str]:
    """For each folded label that is the same tags as another, the key that they share."""
    columns = {role: rows.text[role] for role in ("truth", "pred") if role in rows.text}
    folded = {role: [*map(normalize, column.spellings)] for role, column in columns.items()}
    lists = _lists({text for texts in folded.values() for text in texts})
    by_tags: dict[Tags, list[str]] = {}
    for text in sorted(lists):
        by_tags.setdefault(tuple(sorted(lists[text])), []).append(text)
    alike = [texts for tags, texts in by_tags.items() if texts[1:] and tags[1:]]
    keys = {text: ", ".join(sorted(lists[text])) for texts in alike for text in texts}
    if not keys or rows.spellings == "join" or _are_plainly_tags(lists, alike):
        return keys
    # Always so many parts may be ordered, as are a first and a second choice.
    true = {lists[text] for text in folded["truth"] if text in keys}
    if len({frozenset(tags) for tags in true}) == len(true):
        return keys
    if "pred" in columns:
        pairs = np.unique(np.column_stack([each.codes[real] for each in columns.values()]), axis=0)
        for truth, pred in ((folded["truth"][t], folded["pred"][p]) for t, p in pairs.tolist()):
            if lists[truth] != lists[pred] and keys.get(truth, truth) == keys.get(pred, pred):
                raise _order_may_matter(truth, pred)
    return {}


def _lists(labels: set[str]) -> dict[str, Tags]:
    """The parts of each label. Words are parts only if each is also a label by itself."""
    # 1,2 is a number with a decimal comma, unless longer lists show otherwise.
    of_numbers = any(re.fullmatch(r"\d+(,\d+){2,}", text) for text in labels)
    lists = {}
    for text in labels:
        inside = _BRACKETED.fullmatch(text)
        parts = _SEPARATOR.split(_BETWEEN_QUOTES.sub(",", inside[1]) if inside else text)
        if is_number(text) and not of_numbers:
            parts = [text]
        elif len(parts) == 1 and not inside and labels.issuperset(text.split()):
            parts = text.split()
        lists[text] = tuple(filter(None, (part.strip(" '\"") for part in parts)))
    return lists


def _are_plainly_tags(lists: dict[str, Tags], alike: list[list[str]]) -> bool:
    """Whether one of their tags is also in a list of another length, or alone."""
    lengths = {tag: len(lists[texts[0]]) for texts in alike for tag in lists[texts[0]]}
    return any(lengths.get(tag, len(tags)) != len(tags) for tags in lists.values() for tag in tags)


def _order_may_matter(first: str, second: str) -> InputError:
    return InputError(
        _(
            "{labels} have the same parts in another order. If they are lists of tags, count them "
            "as one class with --spellings join. If the order matters, give --spellings exact."
        ),
        "ambiguous_labels",
        "spellings",
        labels=listed([first, second]),
    )
