"""Two classifiers must not be one column, which could only be found as good as itself."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np

from fourfold.data.request import Request, keyword_of
from fourfold.errors import InputError, option
from fourfold.i18n import _
from fourfold.options.slots import ClassifierKey
from fourfold.text import quoted


def refuse_one_column_twice(
    request: Request, names: Mapping[str, str], cuts: Mapping[ClassifierKey, Hashable]
) -> None:
    """`names` are the columns as they were found. A score may face itself at other `cuts`."""
    seen: dict[Hashable, list[tuple[ClassifierKey, str]]] = {}
    for slot in cuts:
        for role in (role for role in (slot.pred, slot.score) if role in names):
            column = request.columns.get(role, names[role])
            key = names[role] if isinstance(column, str | int) else _identity(column)
            for other, first in seen.setdefault(key, []):
                are_scores = (role, first) == (slot.score, other.score)
                if other != slot and not (are_scores and cuts[slot] != cuts[other]):
                    raise _both_sides(key if isinstance(key, str) else None, first, role)
            seen[key].append((slot, role))


def _identity(column: Any) -> Hashable:
    """Indexing an array or a frame twice gives two objects for the same memory."""
    is_a_series = hasattr(column, "iloc") and isinstance(getattr(column, "dtype", None), np.dtype)
    if not (is_a_series or isinstance(column, np.ndarray)):
        return id(column)
    array = np.asarray(column)
    # Two columns of a frame share their memory until one is changed.
    name = str(column.name) if is_a_series else None
    return name, array.__array_interface__["data"][0], array.shape, array.strides


def _both_sides(name: str | None, first: str, second: str) -> InputError:
    """An array has no name."""
    if keyword_of(first) != keyword_of(second):
        message = _(
            "{first} and {second} are the same column, which cannot differ from itself. Give two "
            "different columns."
        )
    elif name is None:
        message = _("{option} names the same column twice. Name it once.")
    else:
        message = _("Column {name} is given for two classifiers. Give each its own column.")
    flags = {"first": option(first), "second": option(second), "option": option(second)}
    return InputError(message, "conflicting_options", second, name=quoted(name), **flags)
