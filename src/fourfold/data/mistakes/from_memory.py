"""The mistakes of a frame, a dict of columns or bare arrays, in the types that they have there."""

from collections.abc import Iterator, Mapping, Sequence, Sized
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import narwhals as nw
import numpy as np

from fourfold.core.confusion import Array
from fourfold.core.kinds.mistaken import Mistaken
from fourfold.data.database import Connection
from fourfold.data.mistakes.origin import changed
from fourfold.data.mistakes.row_filter import RowFilter
from fourfold.data.mistakes.row_tables import Listed, Record, RowTable, free_name, from_arrow
from fourfold.data.one_source import read_source
from fourfold.data.readers.arrays import as_array
from fourfold.data.readers.frames import records, taken, without_padding, wrapped
from fourfold.errors import InputError


class MemoryRows:
    def __init__(
        self, data: Any, row_filter: RowFilter, database: Connection, scratch: Path
    ) -> None:
        origin, request = row_filter.origin, row_filter.request
        self.empty = Listed(database, [], [], scratch / "rows")
        source = None if data is None else wrapped(data)
        source = _collected(source) if isinstance(source, nw.LazyFrame) else source
        try:
            source = None if source is None else without_padding(source, request, "")
        except InputError:
            raise changed() from None
        self.frame = source if isinstance(source, nw.DataFrame) else None
        own = source if isinstance(source, Mapping) else {}
        lengths = [len(v) for v in own.values() if isinstance(v, Sized) and not isinstance(v, str)]
        size = max(lengths) if lengths and row_filter.ledger.join else row_filter.ledger.rows
        size = size if self.frame is None else len(self.frame)
        answers = {r: n for r, n in origin.names.items() if r in ("pred", "score")}
        # With an array of costs, which nothing here reads, no engine groups the rows.
        columns = answers | dict(request.columns) | {"cost_fn_column": np.broadcast_to(0.0, size)}
        try:
            data = source if self.frame is None else self.frame.to_native()
            rows = read_source(data, replace(request, columns=columns, grid=None))
        except InputError:
            raise changed() from None
        self.found = row_filter.sift([rows])[1]
        self.columns = [(str(n), a) for n, v in own.items() if (a := _column(v, size)) is not None]
        self.names = [name for name, _values in self.columns]
        if self.frame is not None:
            self.names = [*_index_names(self.frame), *map(str, self.frame.columns)]
        for role, values in request.columns.items():
            if not isinstance(values, str | int):
                self.names.append(free_name(origin.names[role], self.names))
                self.columns.append((self.names[-1], as_array(role, values)))
        if self.frame is None:
            self.names.insert(0, free_name("position", self.names))
            self.columns.insert(0, (self.names[0], np.arange(size)))

    def table(self, ordered: Mistaken, added: Mapping[str, Sequence[str]]) -> RowTable:
        columns = [(name, values[ordered.rows]) for name, values in self.columns]
        columns += [(name, np.array(words)[ordered.kinds]) for name, words in added.items()]
        if self.frame is None:
            names, values = zip(*columns, strict=True)
            return replace(self.empty, names=list(names), columns=values)
        engine = self.frame.implementation
        more = (
            nw.new_series(
                name, values.tolist() if values.dtype == object else values, backend=engine
            )
            for name, values in columns
        )
        return _Framed(taken(self.frame, ordered.rows).with_columns(more), self.empty)


def _collected(frame: Any) -> Any:
    """Once, since a query may give its rows in another order each time."""
    try:
        return frame.collect()
    except ImportError:
        # DuckDB has no frame of its own, and Arrow's is absent.
        columns = zip(*records(frame), strict=True)
        return dict(zip(frame.collect_schema().names(), map(list, columns), strict=False))


def _column(values: Any, size: int) -> Array | None:
    """None for what a dict holds beside its columns."""
    if isinstance(values, str | bytes | Mapping) or not isinstance(values, Sized):
        return None
    if len(values) != size:
        return None
    with suppress(InputError):
        array = as_array("data", values)
        if hasattr(values, "__array__") or array.dtype != float:
            return array
    # As they are, whether lists or whole numbers beside a NaN.
    return np.fromiter(values, object, size)  # type: ignore[call-overload,no-any-return]


def _index_names(frame: Any) -> list[str]:
    """Those of a pandas index that no column repeats."""
    names = frame.to_native().index.names if frame.implementation.is_pandas_like() else []
    return [name for name in names if isinstance(name, str) and name not in frame.columns]


@dataclass(frozen=True)
class _Framed:
    rows: Any
    empty: Listed

    @property
    def names(self) -> list[str]:
        return list(map(str, self._flat.columns))

    def records(self) -> Iterator[Record]:
        return self._listed.records()

    def frame(self, module: Any) -> Any:
        if self.rows.implementation.value == module:
            return self.rows.to_native()
        # Conversions go through Arrow, which may be absent and takes no column of mixed types.
        with suppress(ImportError, TypeError, ValueError):
            return from_arrow(self._flat.to_arrow(), module)
        return self._listed.frame(module)

    def write_parquet(self, path: Path) -> None:
        try:
            self._flat.write_parquet(path)
        except (ImportError, TypeError, ValueError, OverflowError, NotImplementedError):
            self._listed.write_parquet(path)

    @property
    def _flat(self) -> Any:
        if not self.rows.implementation.is_pandas_like():
            return self.rows
        native = self.rows.to_native()
        if named := _index_names(self.rows):
            native = native.reset_index(named)
        return nw.from_native(native.reset_index(drop=True).rename(columns=str))

    @property
    def _listed(self) -> Listed:
        columns = [
            # Python would widen them, and show digits that they never had.
            column.to_numpy() if column.dtype == nw.Float32 else column.to_list()
            for column in self._flat.iter_columns()
        ]
        return replace(self.empty, names=self.names, columns=columns)
