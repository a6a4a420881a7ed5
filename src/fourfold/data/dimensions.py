"""Subgroups and clusters: which rows belong together."""

import math
import re
from collections.abc import Sequence

import numpy as np

from fourfold.core.confusion import Array
from fourfold.core.limits import MOST_GROUPS, MOST_LEVELS, MOST_STUDIES
from fourfold.data.cells.spelling import MISSING, is_number
from fourfold.errors import InputError, option
from fourfold.i18n import _
from fourfold.text import exact_name, listed, normalize, quoted

# Tools write a column of whole numbers as 1.0, 2.0 once it has a gap. 1,000 may be a thousand.
_ZERO_DECIMALS = re.compile(r"(\.0+|,00?)$")
_DECIMAL_COMMA = re.compile(r",(?!\d{3}$)")
_BOUND = r"[+-]?(?:inf|\d+(?:\.\d*)?(?:e[+-]?\d+)?)"
_ID = re.compile("0|[1-9][0-9]{0,14}")
_BIN = re.compile(rf"[(\[]({_BOUND}), ?{_BOUND}[)\]]", re.ASCII | re.IGNORECASE)


def check_group_count(names: Sequence[str], count: int, keyword: str = "by") -> None:
    if count > MOST_GROUPS:
        raise InputError(
            _(
                "Splitting by {names} gives more than 10,000 groups, which is the limit. "
                "Give {option} a coarser column."
            ),
            "over_limit",
            keyword,
            option=option(keyword),
            names=listed(names),
        )


def check_level_count(name: str, count: int) -> None:
    if count > MOST_LEVELS:
        message = _(
            "Column {name} has more than 200 different texts, which is the limit for --feature. "
            "Leave it out, or group its values."
        )
        raise InputError(message, "over_limit", "feature", name=quoted(name))


def check_study_count(name: str, count: int) -> None:
    if count > MOST_STUDIES:
        raise InputError(
            _(
                "Column {name} has more than 1,000 studies, which is the limit. If they are "
                "patients or the like, give it to --cluster instead."
            ),
            "over_limit",
            "study",
            name=quoted(name),
        )


def ordered_levels(
    codes: Array,
    spellings: Sequence[str],
    repeats: Array | None,
    stated: Sequence[str] = (),
    exact: bool = False,
) -> tuple[Array, list[str | None]]:
    """Each row's level, and the levels in order with the empty one last.

    Unless `exact`, spellings that differ only in case, accents or spaces are one level, shown as
    the commonest. `stated` is an order that the source gives to the spellings.
    """
    frequency = np.bincount(codes, repeats, len(spellings))
    texts = [text.strip() for text in spellings]
    found = [texts[code] for code in np.flatnonzero(frequency) if texts[code]]
    if not stated and len(found) == len(texts) == len({*texts}) and all(map(_ID.fullmatch, texts)):
        # The ids of cases are many, and whole numbers need none of what follows.
        ranks_of_ids = np.argsort(np.argsort(np.array(texts, np.int64))).astype(np.int32)
        return ranks_of_ids[codes], [*sorted(texts, key=int)]
    numeric = all(map(is_number, found))
    if numeric:
        # Not by value: as codes, 1.1 and 1.10 differ, and so do 01 and 1.
        whole = all(_ZERO_DECIMALS.sub("", text).lstrip("-").isdigit() for text in found)
        bare = [_ZERO_DECIMALS.sub("", text) for text in texts]
        keys, texts = [_DECIMAL_COMMA.sub(".", text) for text in bare], bare if whole else texts
    else:
        if all(text.lower() in ("true", "false") for text in found):
            texts = [text.lower() for text in texts]
        keys = [*map(exact_name if exact else normalize, texts)]
    shown: dict[str, str] = {}
    for code in sorted(np.flatnonzero(frequency), key=lambda code: (-frequency[code], texts[code])):
        shown.setdefault(keys[code], texts[code])
    key_of = dict(zip(spellings, keys, strict=True))
    ranked = dict.fromkeys(key_of[text] for text in stated if text in key_of)
    rank = {key: position for position, key in enumerate(ranked)}
    bounds = _lower_bounds([key for key in shown if key])

    def place(key: str) -> tuple[bool, int, float, str, str]:
        number = float(key.replace(",", ".")) if numeric and key else bounds.get(key, 0)
        return not key, rank.get(key, len(rank)), number, normalize(key) if exact else key, key

    order = sorted(shown, key=place)
    level = {key: position for position, key in enumerate(order)}
    levels = np.array([level.get(key, 0) for key in keys], np.int32)[codes]
    return levels, [shown[key] if key else None for key in order]


def _lower_bounds(keys: Sequence[str]) -> dict[str, float]:
    """Where each starts, if all are bins as pandas and R name them: (5, 10] is before (10, 20]."""
    found = [_BIN.fullmatch(key) for key in keys if key.lower() not in MISSING]
    if not all(found):
        return {}
    return dict.fromkeys(keys, math.inf) | {each[0]: float(each[1]) for each in found if each}


def alike_names(spellings: Sequence[str]) -> list[list[str]]:
    """The sets of two or more exact names that are one level, unless they are to stay apart."""
    names: dict[str, set[str]] = {}
    for text in spellings:
        if (key := normalize(text)) and not is_number(key):
            names.setdefault(key, set()).add(exact_name(text))
    return sorted(sorted(each) for each in names.values() if len(each) > 1)


def joined_names(codes: Array, spellings: Sequence[str]) -> tuple[tuple[str, ...], ...]:
    """Those of `alike_names` that are in these rows."""
    if not alike_names(spellings):
        return ()
    found = [spellings[code] for code in np.flatnonzero(np.bincount(codes)).tolist()]
    return tuple(map(tuple, alike_names(found)))


def cross(
    names: Sequence[str], columns: Sequence[tuple[Array, list[str | None]]], keyword: str
) -> tuple[Array, list[tuple[int, ...]]]:
    """Each row's group among the combinations of levels that occur, and those in order."""
    group, first = columns[0]
    keys: list[tuple[int, ...]] = [(level,) for level in range(len(first))]
    check_group_count(names, len(keys), keyword)
    for codes, levels in columns[1:]:
        pairs, group = np.unique(group.astype(np.int64) * len(levels) + codes, return_inverse=True)
        check_group_count(names, len(pairs), keyword)
        keys = [(*keys[pair // len(levels)], int(pair % len(levels))) for pair in pairs]
    return group, keys
