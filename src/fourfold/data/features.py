"""Which features to read as numbers, since a million of them as text would be slow."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from fourfold.data.cells.numbers import BadCell, NumberReader, StoredBoolean
from fourfold.data.file import files_of
from fourfold.data.header import arrays_of
from fourfold.data.joining import ids
from fourfold.data.request import AS_NUMBERS, FEATURES, Request
from fourfold.data.sources.formats import open_source
from fourfold.data.workspace import Workspace
from fourfold.errors import InputError
from fourfold.i18n import _

_FIRST_ROWS = 200
# With fewer, the column may be codes that have labels, and is read quickly as text.
_FEWEST_VALUES = 13


def numeric_features(data: Any, truth_file: Any, request: Request) -> dict[str, str]:
    """By role, the names of the features whose first rows are many different numbers."""
    if not FEATURES.among(request.columns):
        return {}
    found = {
        role: role
        for role, values in arrays_of(request).items()
        if role in FEATURES and _holds_numbers(values)
    }
    sources = [(data, request)]
    if truth_file is not None:
        of_truths = ids.of_the_truth(request)
        of_answers = replace(ids.of_the_answers(request, ["truth"]), optional=of_truths.optional)
        sources = [(data, of_answers), (truth_file, of_truths)]
    for source, wanted in sources if data is not None else ():
        # The reading will meet any fault again, and explain it.
        with suppress(InputError, OSError):
            found |= dict(_in_a_table((files_of(source) or [source])[0], wanted))
    return found


def read_as_numbers(request: Request, roles: Mapping[str, str]) -> Request:
    columns = {r + AS_NUMBERS * (r in roles): column for r, column in request.columns.items()}
    return replace(request, columns=columns)


def _holds_numbers(values: Any) -> bool:
    kind = getattr(values, "dtype", None)
    return getattr(kind, "kind", None) in ("i", "u", "f") or getattr(kind, "is_numeric", bool)()


def _in_a_table(data: Any, request: Request) -> Iterator[tuple[str, str]]:
    for file in files_of(data):
        file.check()
    with Workspace(_("the data")) as workspace:
        source = open_source(data, request, workspace)
        header = source.header
        if header.is_count_table or not (roles := FEATURES.among(header.positions)):
            return
        first = source.head([header.positions[role] for role in roles], _FIRST_ROWS)
        for role, cells in zip(roles, zip(*first, strict=True), strict=False):
            if len(set(cells)) >= _FEWEST_VALUES and not are_codes(cells):
                with suppress(BadCell):
                    NumberReader.of(role, "", request.reading).read(cells)
                    yield role, header.picked[role]


def are_codes(cells: Sequence[str]) -> bool:
    """Whether they only look like numbers, as the postcode 01200 does."""
    return any(isinstance(c, StoredBoolean) or (c[:1] == "0" and c[1:2].isdigit()) for c in cells)
