"""Data frames, through Narwhals: the grouping runs in the frame's own engine."""

import sys
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from typing import Any

import narwhals as nw
import numpy as np

from fourfold.errors import InputError, option
from fourfold.i18n import _
from fourfold.model.limits import LARGEST_TALLY
from fourfold.sources.cells.numbers import BadCell
from fourfold.sources.count_tables import by_rank, read_count_table
from fourfold.sources.header import Header, nested_column, require_header
from fourfold.sources.readers.arrays import as_array, read_arrays
from fourfold.sources.request import NUMBERS, PREDICTIONS, SCORES, Request, keyword_of
from fourfold.sources.rows import Rows, check_distinct, collect, has_scores
from fourfold.sources.score_grid import Operations, ScoreGrid
from fourfold.text import spell

_NARROW = {"Float16": np.float16, "Float32": np.float32}
_NARWHALS = Operations(
    abs=nw.Expr.abs,
    floor=lambda column: column.floor().cast(nw.Float64),
    where=lambda condition, then, otherwise: nw.when(condition).then(then).otherwise(otherwise),
)


def read_frame(data: Any, request: Request) -> Rows:
    """Columns are named, or passed beside the frame as arrays."""
    source = _("the data")
    frame = _wrapped(data)
    labels = list(frame if isinstance(frame, Mapping) else frame.collect_schema().names())
    arrays = {role: v for role, v in request.columns.items() if not isinstance(v, str | int)}
    header = _header([str(label) for label in labels], request, arrays, source)
    picked = {role: labels[position] for role, position in header.positions.items()}
    if header.is_count_table:
        return read_count_table(by_rank(_records(frame), source), header, request, source)
    narrow = {}
    if isinstance(frame, Mapping):
        columns = {role: frame[label] for role, label in picked.items()}
    else:
        # Plain aliases, since each engine gives some characters in a name a meaning.
        aliases = {role: f"c{position}" for position, role in enumerate(picked)}
        if frame.implementation.is_spark_like():  # which takes a dot in a name for a field
            frame = nw.from_native(frame.to_native().toDF(*(f"n{at}" for at in range(len(labels)))))
        selected = frame.select(
            nw.nth(header.positions[role]).alias(alias) for role, alias in aliases.items()
        )
        _refuse_nested(selected, header)
        kinds = dict(zip(picked, selected.collect_schema().dtypes(), strict=True))
        narrow = {role: _NARROW[str(kind)] for role, kind in kinds.items() if str(kind) in _NARROW}
        if _is_distributed(frame) and arrays:
            keyword = keyword_of(next(iter(arrays)))
            raise InputError(
                _("With Dask or Spark, {option} must be the name of one of the frame's columns."),
                "bad_value",
                keyword,
                option=option(keyword),
            )
        if not arrays and (request.grid or _is_distributed(frame) or not has_scores(picked)):
            return replace(_grouped(selected, header, request), narrow=narrow)
        columns = dict(zip(aliases, _columns(selected, aliases), strict=True))
    rows = read_arrays(replace(request, columns=columns | arrays), header.picked)
    return replace(rows, narrow=rows.narrow | narrow)


def _wrapped(data: Any) -> Any:
    if isinstance(data, np.ndarray) and data.dtype.names:
        return {name: data[name] for name in data.dtype.names}
    if isinstance(data, Mapping):
        return data
    if isinstance(data, list | tuple) and data and all(isinstance(row, Mapping) for row in data):
        names = dict.fromkeys(name for row in data for name in row)
        return {name: [row.get(name) for row in data] for name in names}
    if (arrow := sys.modules.get("pyarrow")) and isinstance(data, arrow.Table | arrow.RecordBatch):
        # Arrow cannot group a column whose chunks each have a dictionary of their own.
        data = arrow.table(data).unify_dictionaries()
    try:
        return nw.from_native(data)
    except nw.exceptions.DuplicateError:
        raise InputError(
            _("In the data, more than one column has the same name. Rename or remove one of them."),
            "ambiguous_column",
        ) from None
    except TypeError:
        raise InputError(
            _("--data must be a path, a data frame or a dict of columns, not {kind}."),
            "bad_value",
            "data",
            kind=type(data).__name__,
        ) from None


def _header(names: list[str], request: Request, arrays: Mapping[str, Any], source: str) -> Header:
    """Arrays take the place of columns, under names that the frame cannot have."""
    stand_ins = {role: f"\0{role}" for role in arrays}
    wanted = replace(request, columns={**request.columns, **stand_ins})
    header = require_header([*names, *stand_ins.values()], wanted, source)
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


def _records(frame: Any) -> Iterable[tuple[Any, ...]]:
    if isinstance(frame, Mapping):
        return zip(*(as_array("data", column) for column in frame.values()), strict=True)
    if frame.implementation.is_duckdb():
        return frame.to_native().fetchall()  # type: ignore[no-any-return]
    if frame.implementation.is_spark_like():
        return frame.to_native().collect()  # type: ignore[no-any-return]
    eager = frame.collect() if isinstance(frame, nw.LazyFrame) else frame
    return eager.iter_rows()


def _is_distributed(frame: Any) -> bool:
    return bool(frame.implementation.is_dask() or frame.implementation.is_spark_like())


def _brought_back(counted: Any, header: Header) -> list[tuple[Any, ...]]:
    records = list(_records(counted.head(LARGEST_TALLY + 1)))
    if len(records) <= LARGEST_TALLY:
        return records
    for position, (role, name) in enumerate(header.picked.items()):
        check_distinct(role, name, (spell(record[position]) for record in records), set())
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
    names, turned = frame.collect_schema().names(), nw.col(score)
    frame = frame.with_columns(grid.turned(turned.cast(nw.Float64)))
    keys = {f"key{position}": key for position, key in enumerate(grid.keys(turned, _NARWHALS))}
    others = [name for name in names if name != score]
    groups = frame.with_columns(**keys).group_by([*others, *keys], drop_null_keys=False)
    lowest = groups.agg(turned.min(), nw.len())
    return lowest.with_columns(grid.turned(turned)).select(*names, "len")


def _grouped(frame: Any, header: Header, request: Request) -> Rows:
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
    records = _brought_back(counted, header) if _is_distributed(frame) else _records(counted)
    try:
        return collect(records, header.picked, request.reading, counted=True)
    except BadCell as bad:
        raise bad.located(_("The data"), header.picked[bad.role]) from None


def _columns(frame: Any, aliases: Mapping[str, str]) -> list[Any]:
    if frame.implementation.is_duckdb():
        return list(frame.to_native().fetchnumpy().values())
    eager = frame.collect() if isinstance(frame, nw.LazyFrame) else frame
    columns = []
    for role, alias in aliases.items():
        series = eager.get_column(alias)
        # Only a pandas Series has an index to check against those passed beside the frame.
        if eager.implementation.is_pandas_like():
            columns.append(series.to_native())
        elif role not in NUMBERS and series.null_count():
            columns.append(np.array(series.to_list(), dtype=object))
        else:
            columns.append(series.to_numpy())
    return columns
