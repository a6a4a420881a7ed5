"""Distinct counts and values of any column, in a source that has already been read."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property
from itertools import chain
from typing import Any, cast

import numpy as np

from fourfold.data.cells.spelling import MISSING
from fourfold.data.file import files_of
from fourfold.data.request import Match
from fourfold.data.sources.formats import is_frame, open_source
from fourfold.data.sources.source import DistinctCount, Source
from fourfold.data.workspace import Workspace
from fourfold.i18n import _
from fourfold.text import normalize

# So many rows are looked at in Python, shared between the files. Past them, their engine counts.
FIRST_ROWS, _FEWEST_OF_A_FILE = 20_000, 100
Texts = tuple[str, ...]


def is_filled(cell: str) -> bool:
    return cell.lower() not in MISSING


class ColumnProfiler:
    """Answers questions on columns by their name. Its sources are opened when first needed."""

    def __init__(self, names: Iterable[str], open_sources: Callable[[], Sequence[Source]]) -> None:
        # A name that starts with a null stands for an array.
        self.names = [n for n in dict.fromkeys(map(str.strip, names)) if not n.startswith("\0")]
        self._open_sources = open_sources
        self._first: dict[str, list[list[str]]] = {}
        self._tallies: dict[Texts, DistinctCount] = {}

    @cached_property
    def _sources(self) -> Sequence[Source]:
        return self._open_sources()

    @property
    def _first_rows(self) -> int:
        return max(FIRST_ROWS // len(self._sources), _FEWEST_OF_A_FILE)

    def records(self, names: Sequence[str], most: int | None = None) -> Iterator[Texts]:
        """The cells of some columns, for all the rows or for the first `most` of each file."""
        return (each for source in self._sources for each in _read_cells(source, names, most))

    def first_by_file(self, name: str) -> list[list[str]]:
        if name not in self._first:
            self._first[name] = [
                [cell for (cell,) in _read_cells(source, [name], self._first_rows + 1)]
                for source in self._sources
            ]
        return self._first[name]

    def first_records(self, *names: str) -> list[Texts]:
        """The first rows of some columns, read together since a lazy frame may reorder them."""
        if len(set(names)) == 1:
            return [(c,) * len(names) for cells in self.first_by_file(names[0]) for c in cells]
        return list(self.records(names, self._first_rows + 1))

    def first(self, name: str) -> list[str]:
        """The cells that are not missing, among the first of each file."""
        return [cell for cells in self.first_by_file(name) for cell in cells if is_filled(cell)]

    def is_short(self, name: str) -> bool:
        """Whether the first cells are all that there are."""
        return all(len(cells) <= self._first_rows for cells in self.first_by_file(name))

    def first_tally(self, filled: str, keys: Sequence[str]) -> DistinctCount:
        """The same as `tally`, among the first rows."""
        found = [each[1:] for each in self.first_records(filled, *keys) if is_filled(each[0])]
        return DistinctCount(len(found), len(set(found)))

    def tally(self, filled: str, keys: Sequence[str]) -> DistinctCount:
        """The rows that have a value in `filled`, and the distinct `keys` among them."""
        if (filled, *keys) not in self._tallies:
            self._tallies[filled, *keys] = self._count(filled, keys)
        return self._tallies[filled, *keys]

    def _count(self, filled: str, keys: Sequence[str]) -> DistinctCount:
        if self.is_short(filled):
            return self.first_tally(filled, keys)
        (first, *others), at = self._sources, self._shared_positions(filled, *keys)
        if at and (tally := first.count_distinct(at[0], at[1:], others)):
            return tally
        hashes = (hash(each[1:]) for each in self.records([filled, *keys]) if is_filled(each[0]))
        return DistinctCount.of_hashes(np.fromiter(hashes, np.int64))

    def values(self, name: str) -> set[str]:
        """The distinct cells that are not missing."""
        if self.is_short(name):
            return set(self.first(name))
        (first, *others), at = self._sources, self._shared_positions(name)
        cells = first.distinct_values(at[0], others) if at else None
        if cells is None:
            cells = {cell for (cell,) in self.records([name])}
        return {cell.strip() for cell in cells if is_filled(cell.strip())}

    def _shared_positions(self, *names: str) -> list[int]:
        """The columns' positions, if they are the same in every file. Else none."""
        first, *others = {tuple(_position(each, name) for name in names) for each in self._sources}
        return [] if others or None in first else cast(list[int], list(first))


def open_profiler(data: Any, matches: Sequence[Match], stack: ExitStack) -> ColumnProfiler:
    """A profiler of data under the headers that its reading found. `stack` closes it."""
    if not matches:
        return ColumnProfiler([], list)
    files, (request, _names, picked) = files_of(data), matches[0]
    if files and "tp" not in picked:
        request = replace(request, columns=picked, answers=())
    request = replace(request, matches=None)
    workspace = stack.enter_context(Workspace(files[0].name if files else _("the data")))
    if is_frame(data):
        # Its index and nested fields count too, though the reading may not have needed them.
        source = open_source(data, request, workspace)
        return ColumnProfiler(source.columns, lambda: [source])
    return ColumnProfiler(
        (name for match in matches for name in match.names),
        lambda: [open_source(each, request, workspace) for each in files or [data]],
    )


def _position(source: Source, name: str) -> int | None:
    names = source.columns
    exact = (at for at, each in enumerate(names) if each.strip() == name)
    alike = (at for at, each in enumerate(names) if normalize(each) == normalize(name))
    return next(chain(exact, alike), None)


def _read_cells(source: Source, names: Sequence[str], most: int | None) -> Iterator[Texts]:
    """The cells of some columns, without outer spaces. A column that it lacks is empty."""
    places = [_position(source, name) for name in names]
    if found := [at for at in places if at is not None]:
        for cells in map(iter, source.head(found, most)):
            yield tuple("" if at is None else next(cells).strip() for at in places)
