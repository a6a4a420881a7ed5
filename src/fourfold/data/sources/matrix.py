"""A confusion matrix in memory: an array, nested lists or a crosstab."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from fourfold.core.confusion import Array
from fourfold.core.limits import MOST_LABELS
from fourfold.data.cells.spelling import label_key
from fourfold.data.header import Header, require_header
from fourfold.data.printed.axes import Axis
from fourfold.data.printed.blocks import PrintedTable, is_total, without_margins
from fourfold.data.printed.rows import rows_of
from fourfold.data.request import Request
from fourfold.data.row_tables import RowTable
from fourfold.data.rows import Rows
from fourfold.data.sources.source import Source
from fourfold.data.workspace import Workspace
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.text import spell


def table_of(matrix: Any, labels: Iterable[Any] | None) -> PrintedTable:
    """The matrix with its labels: those given, or else its own, or else 0, 1 and so on."""
    axes, values = _own_axes(matrix)
    cells = np.asarray(values, dtype=object)
    if cells.ndim != 2 or max(cells.shape) < 2 or not (axes or len(cells) == cells.shape[1]):
        message = _("A confusion matrix has a row and a column for each class, and two at least.")
        raise InputError(message, "bad_value", "matrix")
    if max(cells.shape) > MOST_LABELS + 1:
        message = _("There are {n} classes, and the limit is 1,000. Merge the rare ones into one.")
        raise InputError(message, "over_limit", n=max(cells.shape))
    numbers = Axis([*map(str, range(len(cells)))])
    table = PrintedTable(*(axes or (numbers, numbers)), [[*map(spell, row)] for row in cells])
    table = without_margins(table)
    if labels is not None:
        return _relabelled(table, [*map(spell, labels)], has_its_own=bool(axes))
    return _with_distinct_labels(replace(table, is_numbered=not axes))


def _own_axes(matrix: Any) -> tuple[tuple[Axis, Axis] | None, Any]:
    """A frame's labels without those of its totals, if it has any; and its counts."""
    if not hasattr(matrix, "columns"):
        return None, matrix
    index = getattr(matrix, "index", None)
    columns, values = [*map(spell, matrix.columns)], matrix.to_numpy()
    if index is not None and not _are_positions(index):
        rows = [*map(spell, index)]
    elif isinstance(values[0, 0] if values.size else None, str):
        # A pivot has the labels of its rows in its first column.
        rows, index = [*map(spell, values[:, 0])], matrix[matrix.columns[0]]
        columns, values = columns[1:], values[:, 1:]
    elif _are_positions(matrix.columns):
        return None, values
    else:
        rows = list(Axis(columns).bare)

    def axis(labels: list[str], of: Any) -> Axis:
        return Axis(
            labels[: -1 if is_total(labels[-1]) else None], [spell(getattr(of, "name", ""))]
        )

    return (axis(rows, index), axis(columns, matrix.columns)) if rows and columns else None, values


def _are_positions(index: Any) -> bool:
    return type(index).__name__ == "RangeIndex" and index.name is None and index.start == 0


def _relabelled(table: PrintedTable, labels: list[str], has_its_own: bool) -> PrintedTable:
    if table.shape != (len(labels), len(labels)):
        message = _("Give one label for each row and column of the matrix, in their order.")
        raise InputError(message, "bad_value", "labels")
    own = [[*map(label_key, axis.bare)] for axis in (table.rows, table.columns)]
    given = [*map(label_key, labels)]
    if own[0] != own[1] or (has_its_own and set(given) == set(own[0]) and given != own[0]):
        message = _("The matrix has labels of its own, in another order. Give it no others.")
        raise InputError(message, "conflicting_options", "labels")
    rows, columns = (Axis(labels, axis.titles) for axis in (table.rows, table.columns))
    return _with_distinct_labels(replace(table, rows=rows, columns=columns))


def _with_distinct_labels(table: PrintedTable) -> PrintedTable:
    if any(len(axis.keys) < len(axis.labels) for axis in (table.rows, table.columns)):
        message = _("Give one label for each row and column of the matrix, in their order.")
        raise InputError(message, "bad_value", "labels")
    return table


class MatrixSource(Source):
    """It has counts alone, and so no rows to show or to list."""

    def __init__(self, table: PrintedTable, request: Request, workspace: Workspace) -> None:
        super().__init__(request, workspace)
        self.table = table

    def aggregate(self) -> Rows:
        require_header((), replace(self.request, answers=(), has_truth=False), _("the matrix"))
        return rows_of(self.table, self.request, _("the matrix"))

    def _find_header(self) -> Header:
        return Header((), {})

    def head(self, positions: Sequence[int], most: int | None) -> Iterable[Sequence[str]]:
        return ()

    def batches(self, is_needed: Callable[[str], bool]) -> Iterator[Rows]:
        return iter(())

    def take(self, marks: Array) -> RowTable:
        raise NotImplementedError
