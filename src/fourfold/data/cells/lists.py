"""Cells that hold a list, which every reader gives as the text of a JSON array."""

import json
import re
from collections.abc import Set
from contextlib import suppress
from typing import Any

import numpy as np

from fourfold.text import spell

# A list or a set as Python, NumPy or JSON writes it.
_BRACKETED = re.compile(r"[\[{](.*)[\]}]|set\(\)", re.DOTALL)
_ITEM = re.compile(r"""'([^']*)'|"([^"]*)"|([^\s,'"][^,]*)""")


def is_list(cell: Any) -> bool:
    return isinstance(cell, list | tuple | Set) or (isinstance(cell, np.ndarray) and cell.ndim > 0)


def lists_as_text(values: Any) -> Any:
    """The same column, with text in place of each list or set. Itself if it has none."""
    if getattr(getattr(values, "dtype", None), "kind", "O") != "O" and np.ndim(values) == 1:
        return values
    convert = next((name for name in ("to_pylist", "to_list") if hasattr(values, name)), None)
    cells = getattr(values, convert)() if convert else values
    if not (isinstance(cells, list | tuple | np.ndarray) and any(map(is_list, cells))):
        return values
    return [_as_text(cell) if is_list(cell) else cell for cell in cells]


def _as_text(cell: Any) -> str:
    # An inner list or record stays one, so that it is refused.
    return json.dumps([[] if is_list(e) or isinstance(e, dict) else spell(e) for e in cell])


def items_of(text: str) -> list[Any] | None:
    """The items of a cell that is written as a list or a set. None if it is not."""
    if not (found := _BRACKETED.fullmatch(text.strip())):
        return None
    with suppress(ValueError, RecursionError):
        value = json.loads(text)
        return value if isinstance(value, list) else [value] * bool(value)
    return ["".join(item) for item in _ITEM.findall(found[1] or "")]
