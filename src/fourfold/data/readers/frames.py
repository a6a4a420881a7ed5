"""Data frames, through Narwhals: the grouping runs in the frame's own engine."""

import sys
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from typing import Any

import narwhals as nw
import numpy as np

from fourfold.core.confusion import Array
from fourfold.core.limits import LARGEST_TALLY
from fourfold.data.cells.numbers import BadCell
from fourfold.data.cells.stored import respell
from fourfold.data.count_tables import by_rank, read_count_table
from fourfold.data.header import Header, match_header, nested_column, require_header
from fourfold.data.memory_totals import totals_in_arrays, totals_in_frame
from fourfold.data.readers.arrays import as_array, read_arrays
from fourfold.data.readers.empty_rows import empty_is_a_label
from fourfold.data.readers.frame_columns import (
    NARROW,
    addressable,
    exact,
    in_plain_types,
    orders_in,
    with_coarse_times,
)
from fourfold.data.readers.frame_padding import arrays_without_padding, filled_in_frame
from fourfold.data.readers.plain_types import (
    plain_pandas,
    taken_from_arrow,
    with_pandas_types_spelled,
)
from fourfold.data.request import NUMBERS, PREDICTIONS, SCORES, Request, keyword_of
from fourfold.data.rows import Marked, Rows, check_distinct, collect, has_scores
from fourfold.data.score_grid import Operations, ScoreGrid
from fourfold.errors import InputError, option
from fourfold.i18n import _
from fourfold.text import spell

_NARWHALS = Operations(
    abs=nw.Expr.abs,
    floor=lambda column: column.floor().cast(nw.Float64),
    where=lambda condition, then, otherwise: nw.when(condition).then(then).otherwise(otherwise),
)


def read_frame(data: Any, request: Request, file: str | None = None) -> Rows:
    """Columns are named, or passed beside the frame as arrays. `file` is where it came from."""
    source = file or _("the data")
    frame = without_padding(wrapped(data), request, source)
    arrays = {role: v for role, v in request.columns.items() if not isinstance(v, str | int)}
    if isinstance(frame, Mapping):
        header = _header([str(label) for label in frame], len(frame), request, source)
        return read_picked(dict(enumerate(frame.values())), header, request, file)
    own = len(frame.collect_schema())
    frame, names, columns = addressable(frame)
    header = _header(names, own, request, source)
    if header.is_count_table:
        table = _selected(frame, columns[: len(header.names)])
        rows = read_count_table(by_rank(records(table), source), header, request, source)
        kinds = [str(kind) for kind in table.collect_schema().dtypes()]
        narrow = {r: NARROW[kinds[at]] for r, at in header.positions.items() if kinds[at] in NARROW}
        respell(rows.text, narrow)
        return rows
    if _is_distributed(frame) and arrays:
        keyword = keyword_of(next(iter(arrays)))
        raise InputError(
            _("With Dask or Spark, {option} must be the name of one of the frame's columns."),
            "bad_value",
            keyword,
            option=option(keyword),
        )
    selected = _selected(frame, [columns[at] for at in header.positions.values()])
    rows = read_selected(selected, header, request, file)
    if _may_have_totals(header, arrays):
        marked = totals_in_frame(_selected(frame, columns), header, records)
        if marked is not None:
            rows.marked = [
                Marked(file or _("The data"), read_selected(marked, header, request, file))
            ]
    return rows


def without_padding(frame: Any, request: Request, source: str) -> Any:
    """A wrapped frame, or a dict. Beside an array, each of its rows is a case."""
    are_named = all(isinstance(column, str | int) for column in request.columns.values())
    if not (empty_is_a_label(request) and are_named):
        return frame
    if isinstance(frame, Mapping):
        header = _header([str(label) for label in frame], len(frame), request, source)
        return frame if header.is_count_table else arrays_without_padding(frame, header, request)
    own = len(frame.collect_schema())
    whole, names, columns = addressable(frame)
    header = _header(names, own, request, source)
    if header.is_count_table:
        return frame
    is_filled = filled_in_frame(_selected(whole, columns), header, request, records)
    if is_filled is None:
        return frame
    if isinstance(frame, nw.LazyFrame):
        return frame.filter(is_filled(columns[:own]))
    plain = _selected(whole, columns)
    marks = plain.select(is_filled([nw.col(name) for name in plain.columns]).alias("kept"))
    return taken(frame, np.flatnonzero(marks["kept"].to_numpy()))


def taken(frame: Any, rows: Array) -> Any:
    """The rows of an eager frame, by their positions."""
    try:
        return frame[rows]
    except NotImplementedError:
        # Arrow cannot pick from its views of strings, which Polars writes.
        table = frame.to_native()
        if frame.implementation.is_pandas_like():
            return nw.from_native(table.apply(plain_pandas))[rows]
        columns = [taken_from_arrow(column, rows) for column in table]
        return nw.from_native(table.from_arrays(columns, table.column_names))


def _may_have_totals(header: Header, arrays: Mapping[str, Any]) -> bool:
    return "count" in header.positions and not arrays


def wanted_columns(frame: Any, request: Request, source: str) -> tuple[Any, Header]:
    own = len(frame.collect_schema())
    frame, names, columns = addressable(frame)
    header = _header(names, own, request, source)
    selected = _selected(frame, [columns[at] for at in header.positions.values()])
    _refuse_nested(selected, header)
    return selected, header


def read_selected(selected: Any, header: Header, request: Request, file: str | None = None) -> Rows:
    """The frame has the header's columns alone, in their order."""
    _refuse_nested(selected, header)
    arrays = {role: v for role, v in request.columns.items() if not isinstance(v, str | int)}
    aliases = dict(zip(header.positions, selected.collect_schema().names(), strict=True))
    orders = orders_in(selected, aliases)
    if "time" in aliases:
        selected = with_coarse_times(selected, aliases["time"])
    selected, restores = exact(selected, aliases)
    if not arrays and (request.grid or _is_distributed(selected) or not has_scores(aliases)):
        rows = _grouped(selected, header, request, file)
    else:
        values = dict(zip(aliases, _columns(selected, aliases), strict=True))
        rows = read_arrays(replace(request, columns=values | arrays), header.picked, file)
    respell(rows.text, restores)
    kinds = [str(kind) for kind in selected.collect_schema().dtypes()]
    narrow = {r: NARROW[kind] for r, kind in zip(aliases, kinds, strict=True) if kind in NARROW}
    return replace(rows, narrow=rows.narrow | narrow, orders=rows.orders | orders)


def read_picked(
    columns: Mapping[int, Any], header: Header, request: Request, file: str | None
) -> Rows:
    """From columns by their position in the header. Those that it does not pick may be absent."""
    if not header.is_count_table:
        arrays = {role: v for role, v in request.columns.items() if not isinstance(v, str | int)}

        def read(found: Mapping[int, Any]) -> Rows:
            picked = {role: found[at] for role, at in header.positions.items()}
            return read_arrays(replace(request, columns=picked | arrays), header.picked, file)

        rows = read(columns)
        if _may_have_totals(header, arrays) and (marked := totals_in_arrays(columns, header)):
            rows.marked = [Marked(file or _("The data"), read(marked))]
        return rows
    source = file or _("the data")
    table = {at: as_array("data", column) for at, column in columns.items()}
    if len(lengths := set(map(len, table.values()))) > 1:
        raise InputError(
            _("The columns of {file} differ in length. Give each one value for each case."),
            "misaligned_columns",
            file=source,
        )
    blank = [None] * lengths.pop()
    found = zip(*(table.get(at, blank) for at in range(len(header.names))), strict=True)
    return read_count_table(by_rank(found, source), header, request, source)


def _selected(frame: Any, columns: list[nw.Expr]) -> Any:
    """Under plain aliases, since each engine gives some characters in a name a meaning."""
    return in_plain_types(frame.select(each.alias(f"c{at}") for at, each in enumerate(columns)))


def wrapped(data: Any, keyword: str = "data") -> Any:
    if isinstance(data, np.ndarray) and data.dtype.names:
        return {name: data[name] for name in data.dtype.names}
    if isinstance(data, Mapping):
        return data
    if isinstance(data, list | tuple) and data and all(isinstance(row, Mapping) for row in data):
        names = dict.fromkeys(name for row in data for name in row)
        return {name: [row.get(name) for row in data] for name in names}
    if (arrow := sys.modules.get("pyarrow")) and isinstance(data, arrow.RecordBatch):
        data = arrow.table(data)
    if arrow and isinstance(data, arrow.Table):
        data = with_pandas_types_spelled(data)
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


def _header(names: list[str], own: int, request: Request, source: str) -> Header:
    """The names past the frame's `own` count only if those are not enough.

    Arrays take the place of columns, under names that the frame cannot have.
    """
    arrays = {r: f"\0{r}" for r, v in request.columns.items() if not isinstance(v, str | int)}
    wanted = replace(request, columns={**request.columns, **arrays})
    if match_header([*names[:own], *arrays.values()], wanted, source):
        names = names[:own]
    header = require_header([*names, *arrays.values()], wanted, source)
    return Header(names, {r: at for r, at in header.positions.items() if r not in arrays})


def _refuse_nested(frame: Any, header: Header) -> None:
    for name, kind in zip(header.picked.values(), frame.collect_schema().dtypes(), strict=True):
        if kind.is_nested():
            raise nested_column(name)


def _refuse_nested_objects(frame: Any, header: Header) -> None:
    """pandas gives lists no type of their own."""
    for name, column in zip(header.picked.values(), frame.iter_columns(), strict=True):
        if not all(isinstance(value, Hashable) for value in column):
            raise nested_column(name)


def records(frame: Any) -> Iterable[tuple[Any, ...]]:
    if frame.implementation.is_duckdb():
        return frame.to_native().fetchall()  # type: ignore[no-any-return]
    if frame.implementation.is_spark_like():
        return frame.to_native().collect()  # type: ignore[no-any-return]
    eager = frame.collect() if isinstance(frame, nw.LazyFrame) else frame
    return eager.iter_rows()


def _is_distributed(frame: Any) -> bool:
    return bool(frame.implementation.is_dask() or frame.implementation.is_spark_like())


def _brought_back(counted: Any, header: Header) -> list[tuple[Any, ...]]:
    found = list(records(counted.head(LARGEST_TALLY + 1)))
    if len(found) <= LARGEST_TALLY:
        return found
    for position, (role, name) in enumerate(header.picked.items()):
        check_distinct(role, name, (spell(record[position]) for record in found), set())
    if header.positions.keys() & {*PREDICTIONS[1:], *SCORES} == {"score"}:
        keyword = "resolution"
        message = _(
            "There are more than 1,000,000 distinct scores, which is the limit with Dask or Spark. "
            "Floor them to a grid with --resolution, for example 0.0001, or to a coarser one."
        )
    else:
        keyword = None
        message = _(
            "The columns have more than 1,000,000 distinct combinations, which is the limit with "
            "Dask or Spark. Round the numbers in them, or use yes/no predictions."
        )
    raise InputError(message, "over_limit", keyword)


def _counted_on_a_grid(frame: Any, score: str, grid: ScoreGrid) -> Any:
    names, oriented = frame.collect_schema().names(), nw.col(score)
    frame = frame.with_columns(grid.oriented(oriented.cast(nw.Float64)))
    keys = {f"key{position}": key for position, key in enumerate(grid.keys(oriented, _NARWHALS))}
    others = [name for name in names if name != score]
    groups = frame.with_columns(**keys).group_by([*others, *keys], drop_null_keys=False)
    lowest = groups.agg(oriented.min(), nw.len())
    return lowest.with_columns(grid.oriented(oriented)).select(*names, "len")


def _grouped(frame: Any, header: Header, request: Request, file: str | None) -> Rows:
    if frame.implementation.is_pandas_like():  # whose index may have a column's name
        frame = nw.from_native(frame.to_native().reset_index(drop=True))
    schema = frame.collect_schema()
    if halves := [name for name, kind in schema.items() if str(kind) == "Float16"]:
        frame = frame.with_columns(nw.col(halves).cast(nw.Float32))  # engines cannot group these
    score = dict(zip(header.positions, schema, strict=True)).get("score")
    if request.grid and score and schema[score].is_numeric():
        counted = _counted_on_a_grid(frame, score, request.grid)
    else:
        try:
            counted = frame.group_by(schema.names(), drop_null_keys=False).agg(nw.len())
        except TypeError:
            _refuse_nested_objects(frame, header)
            raise
    found = _brought_back(counted, header) if _is_distributed(frame) else records(counted)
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
        elif role not in NUMBERS and series.null_count() and not series.dtype.is_temporal():
            columns.append(np.array(series.to_list(), dtype=object))
        else:
            columns.append(series.to_native())
    return columns
