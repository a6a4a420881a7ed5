"""The names of nested values: `a.b` is a field of a record, and `a.0` an item of a list."""

from collections.abc import Iterable, Iterator
from typing import Any

from fourfold.data.request import Request
from fourfold.text import normalize

# Keys, and positions in lists as digits.
FieldPath = tuple[str, ...]
JsonObject = dict[str, Any]

# A list may be an embedding of thousands of numbers.
_ITEMS_OFFERED = 3


def iter_paths(record: JsonObject, above: FieldPath = ()) -> Iterator[FieldPath]:
    """The path of each value that is no record. A list is one value."""
    for key, value in record.items():
        if isinstance(value, dict):
            yield from iter_paths(value, (*above, key))
        else:
            yield (*above, key)


def iter_items(value: Any, above: FieldPath = (), in_a_list: bool = False) -> Iterator[FieldPath]:
    """The path of each plain value within the first items of lists."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from iter_items(inner, (*above, key), in_a_list)
    elif isinstance(value, list):
        for at, inner in enumerate(value[:_ITEMS_OFFERED]):
            yield from iter_items(inner, (*above, str(at)), True)
    elif in_a_list:
        yield above


def wanted_items(request: Request, names: Iterable[str]) -> list[str]:
    """The requested names that are none of these, but go on from one with a position."""
    known = set(map(normalize, names))

    def is_an_item(name: str) -> bool:
        parts = name.split(".")
        lists = (".".join(parts[:at]) for at, part in enumerate(parts) if at and part.isdecimal())
        return name not in known and not known.isdisjoint(lists)

    wanted = (normalize(each) for each in request.columns.values() if isinstance(each, str))
    return [*filter(is_an_item, dict.fromkeys(wanted))]


def find_item(records: Iterable[JsonObject], name: str) -> FieldPath | None:
    """The path that a normalized name stands for, in the first record that has it."""
    return next((path for record in records for path in _follow(record, name)), None)


def _follow(value: Any, name: str) -> Iterator[FieldPath]:
    steps: list[tuple[str, Any]] = [*value.items()] if isinstance(value, dict) else []
    if isinstance(value, list) and (at := position_in(name)) is not None and at < len(value):
        steps = [(str(at), value[at])]
    # A key may hold a dot of its own.
    for key, inner in steps:
        if (folded := normalize(key)) == name:
            yield (key,)
        elif name.startswith(f"{folded}."):
            yield from ((key, *rest) for rest in _follow(inner, name[len(folded) + 1 :]))


def position_in(name: str) -> int | None:
    """The position in a list that the name starts with."""
    first = name.partition(".")[0]
    return int(first) if first.isdecimal() and len(first) < 10 else None
