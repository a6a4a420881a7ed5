"""Data frames, through Narwhals: the grouping runs in the frame's own engine."""

import sys
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import narwhals as nw
import numpy as np

from fourfold.core.confusion import Array
from fourfold.core.limits import LARGEST_TALLY
from fourfold.core.results import AddedColumns
from fourfold.data.cells.numbers import BadCell
from fourfold.data.cells.spelling import MISSING
from fourfold.data.cells.stored_types import respell
from fourfold.data.count_tables import number_records, read_count_table
from fourfold.data.header import (
    Header,
    arrays_of,
    match_beside_arrays,
    nested_column_error,
)
from fourfold.data.readers.arrays import read_arrays
from fourfold.data.readers.column_types import (
    plain_pandas,
    spell_pandas_types,
    take_from_arrow,
)
from fourfold.data.readers.frame_columns import (
    NARROW_TYPES,
    cast_exactly,
    find_frame_padding,
    find_totals_in_frame,
    floor_times,
    list_columns,
    orders_in,
    records,
    simplify_types,
)
from fourfold.data.request import NUMBERS, PREDICTIONS, SCORES, Request, keyword_of
from fourfold.data.row_tables import ColumnTable, Record, RowTable, from_arrow, spell_kinds
from fourfold.data.rows import PossibleTotals, Rows, check_distinct, collect, has_scores, holds_tags
from fourfold.data.score_grid import Operations, ScoreGrid
from fourfold.data.sources.columns import DictSource, may_be_padded, take_arrays
from fourfold.data.sources.source import DistinctCount, Source
from fourfold.data.workspace import Workspace, path_literal
from fourfold.errors import InputError, option
from fourfold.i18n import _
from fourfold.text import spell

_NARWHALS = Operations(
    abs=nw.Expr.abs,
    floor=lambda column: column.floor().cast(nw.Float64),
    where=lambda condition, then, otherwise: nw.when(condition).then(then).otherwise(otherwise),
)


_GAPS = sorted({spelt for gap in MISSING for spelt in (gap, gap.upper(), gap.title())} | {"NaN"})


class FrameSource(Source):
    """Columns are named, or passed beside the frame as arrays."""

    def __init__(
        self, data: Any, request: Request, workspace: Workspace, file_name: str | None = None
    ) -> None:
        super().__init__(request, workspace)
        self.file_name, self._name = file_name, file_name or _("the data")
        self._given = wrap_frame(data)
        # With its index and nested fields as columns too.
        self._frame, self._names, self._columns = list_columns(self._given)

    @property
    def columns(self) -> Sequence[str]:
        return self._names

    def _find_header(self) -> Header:
        own = len(self._given.collect_schema())
        return match_beside_arrays(self._names, own, self.request, self._name)

    def select_wanted(self) -> Any:
        """A frame of the requested columns alone, in the header's order."""
        selected = _select(
            self._frame, [self._columns[at] for at in self.header.positions.values()]
        )
        _refuse_nested(selected, self.header, self.request)
        return selected

    def _without_padding(self) -> "FrameSource":
        if not may_be_padded(self.request) or self.header.is_count_table:
            return self
        frame, plain = self._given, _select(self._frame, self._columns)
        if (is_filled := find_frame_padding(plain, self.header, self.request)) is None:
            return self
        if isinstance(frame, nw.LazyFrame):
            frame = frame.filter(is_filled(self._columns[: len(frame.collect_schema())]))
        else:
            marks = plain.select(is_filled([nw.col(name) for name in plain.columns]).alias("kept"))
            frame = take_rows(frame, np.flatnonzero(marks["kept"].to_numpy()))
        return FrameSource(frame, self.request, self.workspace, self.file_name)

    def aggregate(self) -> Rows:
        header, request, arrays = self.header, self.request, arrays_of(self.request)
        if header.is_count_table:
            return self._read_count_table()
        if _is_distributed(self._frame) and arrays:
            keyword = keyword_of(next(iter(arrays)))
            raise InputError(
                _("With Dask, Spark or Ibis, {option} must be the name of one of its columns."),
                "bad_value",
                keyword,
                option=option(keyword),
            )
        cases = self._without_padding()
        rows = read_selected(cases.select_wanted(), header, request, self.file_name)
        if "count" in header.positions and not arrays:
            totals = find_totals_in_frame(_select(cases._frame, cases._columns), header)
            if totals is not None:
                found = read_selected(totals, header, request, self.file_name)
                rows.marked = [PossibleTotals(self.file_name or _("The data"), found)]
        return rows

    def _read_count_table(self) -> Rows:
        header, table = self.header, _select(self._frame, self._columns[: len(self.header.names)])
        placed = number_records(records(table), self._name)
        rows = read_count_table(placed, header, self.request, self._name)
        kinds = [NARROW_TYPES.get(str(kind)) for kind in table.collect_schema().dtypes()]
        respell(rows.text, {r: kind for r, at in header.positions.items() if (kind := kinds[at])})
        return rows

    @cached_property
    def _collected(self) -> "FrameSource | DictSource":
        """The cases in memory. A query is run once, since it may order its rows anew each time."""
        if not isinstance(frame := self._given, nw.LazyFrame):
            return self._without_padding()
        try:
            return FrameSource(frame.collect(), self.request, self.workspace)._without_padding()
        except ImportError:  # DuckDB has no frame of its own, and Arrow's is absent
            values = map(list, zip(*records(frame), strict=True))
            columns = dict(zip(frame.collect_schema().names(), values, strict=False))
            return DictSource(columns, self.request, self.workspace)

    def batches(self, is_needed: Callable[[str], bool]) -> Iterator[Rows]:
        if isinstance(cases := self._collected, DictSource):
            yield from cases.batches(is_needed)
        else:
            yield read_selected(cases.select_wanted(), cases.header, self.request, grouped=False)

    def order_of(self, role: str, spellings: Sequence[str]) -> list[str]:
        """A query's rows have no order, and may not fit in memory."""
        return [] if isinstance(self._given, nw.LazyFrame) else super().order_of(role, spellings)

    def take(self, marks: Array) -> RowTable:
        if isinstance(cases := self._collected, DictSource):
            return cases.take(marks)
        rows = np.flatnonzero(marks)
        table = _FrameTable(self.workspace, take_rows(cases._given, rows), marks[rows])
        return table.with_columns(take_arrays(self.request, rows, table.names))

    def for_preview(self) -> Source:
        frame = self._given.to_native()
        frame = frame.flatten() if self._given.implementation.is_pyarrow() else frame
        return FrameSource(frame, self.request, self.workspace, self.file_name)

    def count_rows(self) -> int:
        return count_rows(self._frame)

    def _select_exactly(self, positions: Sequence[int], most: int | None = None) -> Any:
        aliases = {f"c{rank}": self._columns[at] for rank, at in enumerate(positions)}
        frame = self._frame.select(**aliases)
        frame = drop_index(frame if most is None else frame.head(most))
        return cast_exactly(frame, {alias: alias for alias in aliases})[0]

    def head(self, positions: Sequence[int], most: int | None) -> Iterator[Sequence[str]]:
        return ([*map(spell, each)] for each in records(self._select_exactly(positions, most)))

    def count_distinct(
        self, filled: int, keys: Sequence[int], others: Sequence[Source]
    ) -> DistinctCount | None:
        # A file is left to Python, which can count it together with the others.
        if self.file_name:
            return None
        positions = list(dict.fromkeys([filled, *keys]))
        frame, first = self._select_exactly(positions), nw.col("c0")
        kind, has_value = frame.collect_schema()["c0"], ~first.is_null()
        if kind.is_float():
            has_value &= ~first.is_nan()
        elif kind in (nw.String, nw.Categorical, nw.Enum):
            has_value &= ~(first if kind == nw.String else first.cast(nw.String)).is_in(_GAPS)
        frame = frame.filter(has_value).select(*(f"c{positions.index(at)}" for at in keys))
        try:
            return DistinctCount(count_rows(frame), count_rows(frame.unique(keep="any")))
        except TypeError:  # pandas gives lists no type of their own
            return None

    def distinct_values(self, column: int, others: Sequence[Source]) -> Iterable[str] | None:
        if self.file_name:
            return None
        try:
            cells = records(self._select_exactly([column]).unique(keep="any"))
            return [spell(cell) for (cell,) in cells]
        except TypeError:
            return None


def count_rows(frame: Any) -> int:
    if isinstance(frame, nw.DataFrame):
        return len(frame)
    return int(next(iter(records(frame.select(nw.len()))))[0])


def drop_index(frame: Any) -> Any:
    """The frame without its pandas index, whose name may be that of a column."""
    if frame.implementation.is_pandas_like():
        return nw.from_native(frame.to_native().reset_index(drop=True))
    return frame


def take_rows(frame: Any, rows: Array) -> Any:
    """The rows of an eager frame, by their positions."""
    try:
        return frame[rows]
    except NotImplementedError:
        # Arrow cannot pick from its views of strings, which Polars writes.
        table = frame.to_native()
        if frame.implementation.is_pandas_like():
            return nw.from_native(table.apply(plain_pandas))[rows]
        columns = [take_from_arrow(column, rows) for column in table]
        return nw.from_native(table.from_arrays(columns, table.column_names))


def read_selected(
    selected: Any, header: Header, request: Request, file: str | None = None, grouped: bool = True
) -> Rows:
    """The rows of a frame that has the header's columns alone, in their order."""
    arrays = arrays_of(request)
    aliases = dict(zip(header.positions, selected.collect_schema().names(), strict=True))
    orders = orders_in(selected, aliases)
    if "time" in aliases:
        selected = floor_times(selected, aliases["time"])
    selected, restores = cast_exactly(selected, aliases)
    suits_the_engine = request.grid or _is_distributed(selected) or not has_scores(aliases)
    if request.reading.tags is not None:  # not every engine can group lists
        suits_the_engine = _is_distributed(selected)
    if grouped and suits_the_engine and not arrays:
        rows = _grouped(selected, header, request, file)
    else:
        values = dict(zip(aliases, _columns(selected, aliases), strict=True))
        rows = read_arrays(replace(request, columns=values | arrays), header.picked, file, grouped)
    respell(rows.text, restores)
    kinds = [str(kind) for kind in selected.collect_schema().dtypes()]
    narrow = {
        r: NARROW_TYPES[kind]
        for r, kind in zip(aliases, kinds, strict=True)
        if kind in NARROW_TYPES
    }
    return replace(rows, narrow=rows.narrow | narrow, orders=rows.orders | orders)


def _select(frame: Any, columns: list[nw.Expr]) -> Any:
    """The columns under plain aliases, since each engine gives some characters a meaning."""
    return simplify_types(frame.select(each.alias(f"c{at}") for at, each in enumerate(columns)))


def wrap_frame(data: Any, keyword: str = "data") -> Any:
    """The frame in Narwhals. `keyword` is the option to blame if it is no frame."""
    if (arrow := sys.modules.get("pyarrow")) and isinstance(data, arrow.RecordBatch):
        data = arrow.table(data)
    if arrow and isinstance(data, arrow.Table):
        data = spell_pandas_types(data)
    try:
        return nw.from_native(data)
    except nw.exceptions.DuplicateError:
        raise InputError(
            _("In the data, more than one column has the same name. Rename or remove one of them."),
            "ambiguous_column",
        ) from None
    except TypeError:
        raise InputError(
            _("{option} must be a path, a data frame or a dict of columns, not {kind}."),
            "bad_value",
            keyword,
            option=option(keyword),
            kind=type(data).__name__,
        ) from None


def _refuse_nested(frame: Any, header: Header, request: Request) -> None:
    kinds = frame.collect_schema().dtypes()
    for (role, name), kind in zip(header.picked.items(), kinds, strict=True):
        are_tags = kind in (nw.List, nw.Array) and holds_tags(role, request.reading)
        if kind.is_nested() and (not are_tags or _is_distributed(frame)):
            raise nested_column_error(name)


def _refuse_nested_objects(frame: Any, header: Header) -> None:
    """Refuse a column of lists, to which pandas gives no type of their own."""
    for name, column in zip(header.picked.values(), frame.iter_columns(), strict=True):
        if not all(isinstance(value, Hashable) for value in column):
            raise nested_column_error(name)


def _is_distributed(frame: Any) -> bool:
    engine = frame.implementation
    return bool(engine.is_dask() or engine.is_spark_like() or engine.is_ibis())


def _fetch_counted(counted: Any, header: Header) -> list[tuple[Any, ...]]:
    found = list(records(counted.head(LARGEST_TALLY + 1)))
    if len(found) <= LARGEST_TALLY:
        return found
    for position, (role, name) in enumerate(header.picked.items()):
        check_distinct(role, name, (spell(record[position]) for record in found), set())
    if header.positions.keys() & {*PREDICTIONS[1:], *SCORES} == {"score"}:
        keyword = "resolution"
        message = _(
            "There are more than 1,000,000 distinct scores, which is the limit with Dask, Spark or "
            "Ibis. Floor them to a grid with --resolution, for example 0.0001, or to a coarser one."
        )
    else:
        keyword = None
        message = _(
            "The columns have more than 1,000,000 distinct combinations, which is the limit with "
            "Dask, Spark or Ibis. Round the numbers in them, or use yes/no predictions."
        )
    raise InputError(message, "over_limit", keyword)


def _count_on_a_grid(frame: Any, score: str, grid: ScoreGrid) -> Any:
    names, oriented = frame.collect_schema().names(), nw.col(score)
    frame = frame.with_columns(grid.oriented(oriented.cast(nw.Float64)))
    keys = {f"key{position}": key for position, key in enumerate(grid.keys(oriented, _NARWHALS))}
    others = [name for name in names if name != score]
    groups = frame.with_columns(**keys).group_by([*others, *keys], drop_null_keys=False)
    lowest = groups.agg(oriented.min(), nw.len())
    return lowest.with_columns(grid.oriented(oriented)).select(*names, "len")


def _grouped(frame: Any, header: Header, request: Request, file: str | None) -> Rows:
    frame = drop_index(frame)
    schema = frame.collect_schema()
    if halves := [name for name, kind in schema.items() if str(kind) == "Float16"]:
        frame = frame.with_columns(nw.col(halves).cast(nw.Float32))  # engines cannot group these
    score = dict(zip(header.positions, schema, strict=True)).get("score")
    if request.grid and score and schema[score].is_numeric():
        counted = _count_on_a_grid(frame, score, request.grid)
    else:
        try:
            counted = frame.group_by(schema.names(), drop_null_keys=False).agg(nw.len())
        except TypeError:
            _refuse_nested_objects(frame, header)
            raise
    found = _fetch_counted(counted, header) if _is_distributed(frame) else records(counted)
    try:
        return collect(found, header.picked, request.reading, counted=True)
    except BadCell as bad:
        raise bad.located(file or _("The data"), header.picked[bad.role]) from None


def _columns(frame: Any, aliases: Mapping[str, str]) -> list[Any]:
    if frame.implementation.is_duckdb():
        return list(frame.to_native().fetchnumpy().values())
    eager = frame.collect() if isinstance(frame, nw.LazyFrame) else frame
    columns = []
    for role, alias in aliases.items():
        series = eager.get_column(alias)
        # NumPy would make 1.0 of the label 1 beside a null. A pandas Series keeps its index.
        if eager.implementation.is_pandas_like():
            columns.append(series.to_native())
        elif series.dtype.is_nested():
            columns.append(series.to_list())
        elif role not in NUMBERS and series.null_count() and not series.dtype.is_temporal():
            columns.append(np.array(series.to_list(), dtype=object))
        else:
            columns.append(series.to_native())
    return columns


@dataclass(frozen=True)
class _FrameTable:
    """A `RowTable` that keeps a frame's own types and index."""

    workspace: Workspace
    rows: Any
    marks: Array

    @property
    def names(self) -> list[str]:
        return list(map(str, self._flat.columns))

    def with_columns(self, columns: Mapping[str, Array]) -> "_FrameTable":
        engine = self.rows.implementation
        more = [
            nw.new_series(name, each.tolist() if each.dtype == object else each, backend=engine)
            for name, each in columns.items()
        ]
        return replace(self, rows=self.rows.with_columns(more)) if more else self

    def arranged(self, added: AddedColumns) -> RowTable:
        table = replace(self, rows=take_rows(self.rows, np.argsort(self.marks)))
        words = spell_kinds(self.marks, added)
        return table.with_columns({name: np.array(each, str) for name, each in words.items()})

    def query(self) -> str:
        # Parquet carries the types into DuckDB.
        path, flat = self.workspace.new_path(), self._flat
        flat = flat.rename({name: f"c{at}" for at, name in enumerate(flat.columns)})
        marked = replace(self, rows=flat).with_columns({f"c{len(flat.columns)}": self.marks})
        marked.write_parquet(path)
        return f"FROM read_parquet({path_literal(path)}, hive_partitioning = false)"

    def records(self) -> Iterator[Record]:
        return self._as_columns().records()

    def frame(self, module: Any) -> Any:
        if self.rows.implementation.value == module:
            return self.rows.to_native()
        # Conversions go through Arrow, which may be absent and takes no column of mixed types.
        with suppress(ImportError, TypeError, ValueError):
            return from_arrow(self._flat.to_arrow(), module)
        return self._as_columns().frame(module)

    def write_parquet(self, path: Path) -> None:
        try:
            self._flat.write_parquet(path)
        except (ImportError, TypeError, ValueError, OverflowError, NotImplementedError):
            self._as_columns().write_parquet(path)

    @property
    def _flat(self) -> Any:
        """The rows, with each named level of a pandas index as a column."""
        if not self.rows.implementation.is_pandas_like():
            return self.rows
        native = self.rows.to_native()
        if named := [n for n in native.index.names if isinstance(n, str) and n not in native]:
            native = native.reset_index(named)
        return nw.from_native(native.reset_index(drop=True).rename(columns=str))

    def _as_columns(self) -> ColumnTable:
        columns = [
            # Python would widen a float32, and show digits that it never had.
            column.to_numpy() if column.dtype == nw.Float32 else column.to_list()
            for column in self._flat.iter_columns()
        ]
        return ColumnTable(self.workspace, self.names, columns)
