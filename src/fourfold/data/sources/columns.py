"""Columns that are held as lists or arrays: a dict, bare arrays, and the base of some formats."""

from abc import abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence, Sized
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import compress
from typing import Any, cast

import numpy as np

from fourfold.core.confusion import Array
from fourfold.data.count_tables import number_records, read_count_table
from fourfold.data.header import Header, arrays_of, caption_positions, match_beside_arrays
from fourfold.data.readers.arrays import array_name, as_array, read_arrays
from fourfold.data.readers.empty_rows import empty_is_a_label, shows_padding
from fourfold.data.request import Request
from fourfold.data.row_tables import ColumnTable, RowTable, free_name
from fourfold.data.rows import PossibleTotals, Rows
from fourfold.data.sources.source import Source
from fourfold.data.totals import hints_at_total
from fourfold.data.workspace import Workspace
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.text import spell


class ColumnSource(Source):
    """Columns that are loaded whole. A subclass gives `columns` and `load`."""

    # As messages show it, if the columns come from a file.
    file_name: str | None = None
    # Whether listed rows gain their position, for want of any other id.
    adds_position = True

    @abstractmethod
    def load(self, wanted: Collection[int], others: bool) -> dict[int, Any]:
        """By position, the values of the wanted columns, and of the `others` if asked."""

    def _for_display(self, position: int, values: Any) -> Any:
        return values

    def _find_header(self) -> Header:
        source = self.file_name or _("the data")
        return match_beside_arrays(self.columns, len(self.columns), self.request, source)

    def _load_cases(self, others: bool) -> dict[int, Any]:
        header, request = self.header, self.request
        # Any column may show that the empty rows are padding.
        padded = may_be_padded(request) and not header.is_count_table
        columns = self.load(header.positions.values(), others or padded)
        return _drop_padding(columns, header, request) if padded else columns

    def _read(self, columns: Mapping[int, Any], grouped: bool = True) -> Rows:
        header, request = self.header, self.request
        if header.is_count_table:
            return self._read_count_table(columns)
        picked = {role: columns[at] for role, at in header.positions.items()}
        request = replace(request, columns=picked | arrays_of(request))
        return read_arrays(request, header.picked, self.file_name, grouped)

    def _read_count_table(self, columns: Mapping[int, Any]) -> Rows:
        source = self.file_name or _("the data")
        table = {at: as_array("data", column) for at, column in columns.items()}
        if len(lengths := set(map(len, table.values()))) > 1:
            raise InputError(
                _("The columns of {file} differ in length. Give each one value for each case."),
                "misaligned_columns",
                file=source,
            )
        blank = [None] * lengths.pop()
        found = zip(*(table.get(at, blank) for at in range(len(self.columns))), strict=True)
        return read_count_table(number_records(found, source), self.header, self.request, source)

    def aggregate(self) -> Rows:
        # Beside counts, any column may show that a row is a total.
        has_counts = "count" in self.header.positions and not arrays_of(self.request)
        columns = self._load_cases(others=has_counts or self.header.is_count_table)
        rows = self._read(columns)
        if has_counts and (totals := _find_totals(columns, self.header)):
            rows.marked = [PossibleTotals(self.file_name or _("The data"), self._read(totals))]
        return rows

    def batches(self, is_needed: Callable[[str], bool]) -> Iterator[Rows]:
        yield self._read(self._load_cases(others=False), grouped=False)

    def take(self, marks: Array) -> RowTable:
        names, columns, rows = [], [], np.flatnonzero(marks)
        for at, values in sorted(self._load_cases(others=True).items()):
            if (column := _as_column(self._for_display(at, values), len(marks))) is not None:
                names.append(self.columns[at])
                columns.append(column[rows])
        beside = take_arrays(self.request, rows, names)
        names, columns = [*names, *beside], [*columns, *beside.values()]
        if self.adds_position:
            names, columns = [free_name("position", names), *names], [rows, *columns]
        return ColumnTable(self.workspace, names, columns, marks[rows])

    @cached_property
    def _displayed(self) -> dict[int, Any]:
        return {at: self._for_display(at, v) for at, v in self.load((), others=True).items()}

    def head(self, positions: Sequence[int], most: int | None) -> Iterable[Sequence[str]]:
        def cells(at: int) -> Iterable[str]:
            try:
                return map(spell, as_array("data", self._displayed.get(at, ()))[:most])
            except InputError:  # it does not hold a plain value for each case
                return ()

        return zip(*map(cells, positions), strict=False)

    def for_preview(self) -> Source:
        columns = {self.columns[at]: values for at, values in self._displayed.items()}
        return DictSource(columns, self.request, self.workspace)


class DictSource(ColumnSource):
    def __init__(self, data: Mapping[Any, Any], request: Request, workspace: Workspace) -> None:
        super().__init__(request, workspace)
        self._names, self._values = [*map(str, data)], dict(enumerate(data.values()))

    @property
    def columns(self) -> Sequence[str]:
        return self._names

    def load(self, wanted: Collection[int], others: bool) -> dict[int, Any]:
        return self._values

    def count_rows(self) -> int:
        return max((len(v) for v in self._values.values() if isinstance(v, Sized)), default=0)


class Answered(dict[str, Any]):
    """Models' answers and the columns that options name. Only mistakes show the `others`."""

    # Those of the features, by name; and in a cross-validation, the row that each case has there.
    others: Mapping[str, Any] = {}
    rows: Array | None = None


class AnsweredSource(DictSource):
    def __init__(self, data: Answered, request: Request, workspace: Workspace) -> None:
        super().__init__(data, request, workspace)
        self._data = data
        # Its own column then has the position among the features.
        self.adds_position = data.rows is None

    def take(self, marks: Array) -> RowTable:
        table, rows = cast(ColumnTable, super().take(marks)), np.flatnonzero(marks)
        rows = rows if self._data.rows is None else self._data.rows[rows]
        names, columns = list(table.names), list(table.columns)
        for name, values in self._data.others.items():
            if (column := _as_column(values, len(values))) is not None:
                names.append(free_name(name, names))
                columns.append(column[rows])
        return replace(table, names=names, columns=columns)


class ArraySource(DictSource):
    """The arrays of the request, with no table beside them."""

    def _find_header(self) -> Header:
        return Header([], {})

    def _load_cases(self, others: bool) -> dict[int, Any]:
        return {}

    def _read(self, columns: Mapping[int, Any], grouped: bool = True) -> Rows:
        return read_arrays(self.request, grouped=grouped)


def holds_columns(data: Any) -> bool:
    """Whether it is a dict of columns, a list of records or a structured array."""
    if isinstance(data, list | tuple):
        return bool(data) and all(isinstance(row, Mapping) for row in data)
    return isinstance(data, Mapping) or (isinstance(data, np.ndarray) and bool(data.dtype.names))


def as_columns(data: Any) -> Mapping[Any, Any]:
    """A dict of columns, from what `holds_columns`."""
    if isinstance(data, Mapping):
        return data
    if isinstance(data, np.ndarray):
        return {name: data[name] for name in data.dtype.names or ()}
    names = dict.fromkeys(name for row in data for name in row)
    return {name: [row.get(name) for row in data] for name in names}


def may_be_padded(request: Request) -> bool:
    """Whether empty rows need a look. Beside an array, each row of a table is a case."""
    return empty_is_a_label(request) and not arrays_of(request)


def take_arrays(request: Request, rows: Array, taken: Sequence[str]) -> dict[str, Array]:
    """Some rows of the request's arrays, under names that are not `taken`."""
    found: dict[str, Array] = {}
    for role, values in arrays_of(request).items():
        found[free_name(array_name(role, values), [*taken, *found])] = as_array(role, values)[rows]
    return found


def _as_column(values: Any, size: int) -> Array | None:
    """An array of the values as they are. None for what a dict holds beside its columns."""
    if isinstance(values, str | bytes | Mapping) or not isinstance(values, Sized):
        return None
    if len(values) != size:
        return None
    with suppress(InputError):
        array = as_array("data", values)
        if hasattr(values, "__array__") or array.dtype != float:
            return array
    # They are lists, or whole numbers beside a NaN.
    return np.fromiter(values, object, size)  # type: ignore[call-overload,no-any-return]


def _find_totals(columns: Mapping[int, Any], header: Header) -> dict[int, Any]:
    """The wanted columns of the rows that have a cell which hints at a total."""
    wanted = {at: as_array("data", columns[at]) for at in header.positions.values()}
    marked = np.zeros(len(wanted[header.positions["count"]]), bool)
    for at in caption_positions(columns, header):
        with suppress(InputError):  # a dict may hold anything beside its columns
            cells = as_array("data", columns[at])
            if cells.dtype.kind in "OUT" and len(cells) == len(marked):
                marked |= np.array([isinstance(c, str) and hints_at_total(c) for c in cells], bool)
    return {at: cells[marked] for at, cells in wanted.items()} if marked.any() else {}


def _drop_padding(columns: dict[int, Any], header: Header, request: Request) -> dict[int, Any]:
    """The columns without their empty rows, if those are padding."""
    arrays = {}
    for at, values in columns.items():
        with suppress(InputError):  # a dict may hold anything beside its columns
            arrays[at] = as_array("data", values)
    sizes = {len(arrays.get(at, ())) for at in header.positions.values()}
    if len(sizes) > 1 or sizes == {0}:
        return columns
    filled = {at: _filled(array) for at, array in arrays.items() if len(array) in sizes}
    kept = np.logical_or.reduce([*filled.values()])
    if kept.all():
        return columns
    full = {at: {*map(spell, arrays[at][kept])} for at, own in filled.items() if own[kept].all()}
    if not shows_padding(full, header, request):
        return columns
    return columns | {at: _kept(columns[at], arrays[at], kept) for at in filled}


def _filled(array: Any) -> Any:
    if array.dtype.kind in "OUST":
        return np.array([bool(spell(cell).strip()) for cell in array.tolist()], bool)
    return array == array


def _kept(values: Any, array: Any, kept: Any) -> Any:
    return list(compress(values, kept)) if isinstance(values, list) else array[kept]
