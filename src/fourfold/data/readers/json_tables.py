"""Where the records of a JSON document are. They may be at any depth."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Any

from fourfold.data.file import File
from fourfold.data.header import CELLS, count_matches, match_header
from fourfold.data.names import count_role
from fourfold.data.readers.nested_names import (
    FieldPath,
    JsonObject,
    find_item,
    iter_paths,
    wanted_items,
)
from fourfold.data.request import Request
from fourfold.errors import InputError, Remedy, with_remedy
from fourfold.i18n import _
from fourfold.text import listed, normalize, quoted

_SAMPLE = 1000
# Anything longer holds cases, and is not searched for tables of its own.
MOST_PARTS, _MOST_KEYS = 50, 1000
# Fewer records under keys, or within a list's item, are more likely a summary or a case's details.
_FEWEST = 10


@dataclass(frozen=True)
class JsonTable:
    """A part of a document that can be read as records."""

    path: FieldPath
    size: int
    # It raises ValueError or TypeError at the end of columns that differ in length.
    iterate: Callable[[], Iterator[JsonObject]]
    # Whether it looks like the details of one record in a list.
    is_detail: bool = False

    @property
    def name(self) -> str:
        return ".".join(self.path) or "."

    @cached_property
    def sample(self) -> list[JsonObject]:
        return [*islice(self.iterate(), min(self.size, _SAMPLE))]

    @cached_property
    def fields(self) -> list[str]:
        return [*dict.fromkeys(".".join(path) for each in self.sample for path in iter_paths(each))]

    def names_for(self, request: Request) -> list[str]:
        items = wanted_items(request, self.fields)
        return self.fields + [name for name in items if find_item(self.sample, name)]

    def fits(self, request: Request) -> bool:
        return has_the_columns(self.names_for(request), request)

    @property
    def has_labels(self) -> bool:
        """Whether some field has a few words or whole numbers, as the points of a curve do not."""
        seen: dict[FieldPath, list[Any]] = {}
        for record in self.sample:
            for path in iter_paths(record):
                value: Any = record
                for key in path:
                    value = value[key]
                seen.setdefault(path, []).append(value if isinstance(value, str | int) else None)
        return any(
            1 < len({*each} - {None}) < len(each) - each.count(None) for each in seen.values()
        )

    def records(self, file: File) -> list[JsonObject]:
        try:
            return list(self.iterate())
        except (ValueError, TypeError):
            raise InputError(
                _("The columns of {file} differ in length. Give each one value for each case."),
                "misaligned_columns",
                file=file.name,
            ) from None


def choose_table(document: Any, request: Request, file: File) -> tuple[JsonTable, list[str]]:
    """The one table that has the wanted columns, or else the likeliest; and the names of all.

    A request for no column, as a preview makes, gets the likeliest.
    """
    is_a_preview = wants_nothing(request)
    usual = Request({}, answers=("pred", "score")) if is_a_preview else request
    tables = [*_tables(document, (), lambda table: table.fits(usual))]
    # A summary does not take the place of cases, whatever their columns are called.
    if not any(each.size >= _FEWEST or each.fits(usual) for each in tables):
        tables += _of_counts(document, ())
    names = [each.name for each in tables if each.size > 1 and not each.is_detail]
    if (wanted := request.reading.sheet) is not None:
        named = [each for each in tables if normalize(each.name) == normalize(wanted)]
        check_sheet(names + [each.name for each in named], request, file)
        tables = named or tables
    fitting = [each for each in tables if each.fits(usual)]
    if len(fitting) > 1 and not is_a_preview:
        rivals = [each.name for each in fitting]
        error = file.option_error(
            _(
                "{file} holds several lists of records that have the columns: {names}. Choose one "
                "with --sheet."
            ),
            "ambiguous_sheet",
            "sheet",
            names=listed(rivals),
        )
        raise with_remedy(error, Remedy({str(error.option): rivals[0]}, rivals))
    alone = JsonTable((), 1, lambda: iter([document] * isinstance(document, dict)))
    if not fitting and (not tables or (alone.fits(usual) and wanted is None)):
        return alone, []

    def likelihood(table: JsonTable) -> tuple[int, ...]:
        matches = 0 if is_a_preview else count_matches(table.names_for(request), request)
        return not table.is_detail, matches, table.has_labels, table.size, len(table.fields)

    chosen = fitting[0] if len(fitting) == 1 else max(fitting or tables, key=likelihood)
    return chosen, [*dict.fromkeys([*names, chosen.name])]


def check_sheet(names: list[str], request: Request, file: File) -> None:
    """Refuse a --sheet that names none of these lists, unless it may be meant for a workbook."""
    wanted = request.reading.sheet
    if wanted is None or wants_nothing(request) or "workbook" in request.beside:
        return
    if normalize(wanted) not in map(normalize, names):
        message = _("{file} has no list of records {name} for --sheet. Its lists are {names}.")
        shown = {"name": quoted(wanted), "names": listed(names) or "-"}
        raise file.option_error(message, "unknown_sheet", "sheet", **shown)


def has_the_columns(names: list[str], request: Request) -> bool:
    try:
        return match_header(names, replace(request, matches=None), "") is not None
    except InputError:  # it has one in two ways, as its reading will say
        return True


def wants_nothing(request: Request) -> bool:
    return not (request.columns or request.answers or request.has_truth)


def _tables(value: Any, path: FieldPath, fits: Callable[[JsonTable], bool]) -> Iterator[JsonTable]:
    """The tables at or under this value. A list that `fits` is not searched any further."""
    if _are_records(value):
        yield (
            own := JsonTable(path, len(value), lambda: (each for each in value if each is not None))
        )
        for at, item in enumerate(value) if len(value) <= MOST_PARTS and not fits(own) else ():
            for inner in _tables(item, (*path, str(at)), fits):
                is_short = inner.size < max(_FEWEST, 2 * len(value))
                yield replace(inner, is_detail=inner.is_detail or is_short)
    elif isinstance(value, dict):
        parts = value.items() if len(value) <= _MOST_KEYS else ()
        inside = [table for key, part in parts for table in _tables(part, (*path, key), fits)]
        yield from _of_columns(value, path)
        if any(map(fits, inside)):
            yield from inside
        else:
            keyed = [*_of_keys(value, path, fits)]
            yield from keyed
            is_long = any(table.size >= _FEWEST for table in keyed) and len(value) >= _FEWEST
            yield from (replace(each, is_detail=each.is_detail or is_long) for each in inside)


def _are_records(value: Any) -> bool:
    return isinstance(value, list) and {*map(type, value)} - {type(None)} == {dict}


def _of_columns(value: JsonObject, path: FieldPath) -> Iterator[JsonTable]:
    """An object of columns, or one with the `columns` and `data` that pandas writes."""
    lists = {
        k: each for k, each in value.items() if isinstance(each, list) and not _are_records(each)
    }
    if lists.keys() >= {"columns", "data"}:
        names, rows = [*map(str, lists["columns"])], lists["data"]
        # The sample stops before the first row that is amiss.
        is_whole = [isinstance(row, list) and len(row) == len(names) for row in rows]
        size = [*is_whole, False].index(False)
        yield JsonTable(path, size, lambda: (dict(zip(names, row, strict=True)) for row in rows))
        return
    lists = {key: each for key, each in lists.items() if each}
    # A much shorter list beside the columns is something else, such as the names of the classes.
    longest = max(map(len, lists.values()), default=0)
    long = {key: each for key, each in lists.items() if 2 * len(each) > longest}
    if len(columns := long if len(long) > 1 else lists) > 1:
        yield JsonTable(path, min(map(len, columns.values())), lambda: _rows(columns))


def _of_counts(value: Any, path: FieldPath) -> Iterator[JsonTable]:
    """Each object that holds four counts."""
    if not isinstance(value, dict):
        return
    if set(map(count_role, value)) >= set(CELLS):
        yield JsonTable(path, 1, lambda: iter([value]))
    else:
        yield from (table for key in value for table in _of_counts(value[key], (*path, key)))


def _rows(columns: dict[str, list[Any]]) -> Iterator[JsonObject]:
    return (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))


def _of_keys(
    value: JsonObject, path: FieldPath, fits: Callable[[JsonTable], bool]
) -> Iterator[JsonTable]:
    """Records under their ids; or, as pandas writes by default, columns of values under theirs."""
    if {*map(type, value.values())} != {dict}:
        return
    index = dict.fromkeys(row for column in value.values() for row in column)
    by_id = JsonTable(path, len(value), lambda: iter(value.values()))
    by_column = JsonTable(
        path, len(index), lambda: ({name: c.get(row) for name, c in value.items()} for row in index)
    )
    # The parts of a document, such as its settings and its results, have no key in common.
    are_alike = 2 * sum(map(len, value.values())) > len(index) * len(value) + len(index) / 2
    found = [each for each in (by_id, by_column) if not path or each.size >= _FEWEST]
    if not path and fits(JsonTable(path, 1, lambda: iter([value]))):
        return
    if len(index) * len(value) > 100 * sum(map(len, value.values())):
        found = found[:1]
    if fitting := next(filter(fits, found), None):
        yield fitting
    elif are_alike and len(value) > 1 and found:
        are_ids = all(key.isdigit() for key in index) or len(index) > len(value)
        yield found[-1] if are_ids and not all(key.isdigit() for key in value) else found[0]
