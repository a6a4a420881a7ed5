"""Reading a source again, to take whole the rows that a classifier got wrong."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple, Protocol

import numpy as np

from fourfold.core.results import AddedColumns, Mistaken
from fourfold.data.cells.numbers import BadCell
from fourfold.data.file import File, files_of
from fourfold.data.mistakes.origin import Origin, changed
from fourfold.data.mistakes.row_filter import RowFilter
from fourfold.data.row_tables import QueryTable, RowTable, free_name
from fourfold.data.rows import on_the_threshold
from fourfold.data.sources.formats import open_source
from fourfold.data.sources.source import Source
from fourfold.data.workspace import Workspace
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.stats.threads import cores
from fourfold.text import printable


class MistakeJudge(Protocol):
    def agrees(self, found: Mistaken) -> bool:
        """Whether the rows still give the result's counts."""

    def arranged(self, found: Mistaken) -> tuple[Mistaken, AddedColumns]:
        """The mistakes in order, and the columns to add, in which each kind is now a position."""


class MistakeListing(NamedTuple):
    table: RowTable
    size: int
    # The names of the columns that were added.
    added: tuple[str, ...]


@contextmanager
def list_mistakes(
    origin: Origin, row_filter: RowFilter, judge: MistakeJudge
) -> Iterator[MistakeListing]:
    """The mistaken rows in the judge's order, with its columns added. They last for the block."""
    import duckdb

    origin.check_unchanged()
    files = files_of(origin.data)
    shown = files[0] if files else File("mistakes")
    with Workspace(shown.name) as workspace:
        if files:
            # Left alone, DuckDB keeps what it has read for as long as there is memory.
            workspace.database.execute(
                f"SET threads = {min(cores(), 2)}; SET memory_limit = '200MB'"
            )
        try:
            yield _listing(origin, row_filter, judge, workspace)
        except BadCell:
            raise changed() from None
        except duckdb.InterruptException:
            raise
        except (duckdb.OutOfMemoryException, MemoryError):
            raise shown.out_of_memory() from None
        except duckdb.Error as error:
            # Such as a column that was not read before, or that two files type in two ways.
            message = _("The mistakes cannot be listed: {cause}")
            cause = printable(str(error).partition("\n")[0], 200)
            raise InputError(message, "invalid_input", "mistakes", cause=cause) from None


def _listing(
    origin: Origin, row_filter: RowFilter, judge: MistakeJudge, workspace: Workspace
) -> MistakeListing:
    sources, sizes, found = _find_mistakes(origin, row_filter, workspace)
    if not judge.agrees(found):
        raise changed()
    found, added = judge.arranged(found)
    table = _take_rows(sources, sizes, found, len(added["mistake"]))
    added = {free_name(name, table.names): words for name, words in added.items()}
    return MistakeListing(table.arranged(added), len(found.rows), tuple(added))


def _find_mistakes(
    origin: Origin, row_filter: RowFilter, workspace: Workspace
) -> tuple[list[Source], list[int], Mistaken]:
    """The sources that have rows, their sizes, and the mistakes by their position in them all."""
    files, request = files_of(origin.data), row_filter.request
    if not (files or origin.run):
        # A frame may have gained a column with a conventional name since.
        answers = {role: name for role, name in origin.names.items() if role in ("pred", "score")}
        request = replace(request, columns=answers | dict(request.columns))
    sources, sizes, parts = [], list[int](), []
    for at, data in enumerate(files or [origin.data]):
        try:
            source = open_source(data, request, workspace)
            if origin.rows:
                size, found = row_filter.sift_kept(origin.rows)
            else:
                batches = source.batches(row_filter.needs)
                size, found = row_filter.sift(on_the_threshold(each, request) for each in batches)
        except InputError:
            # A file is known to be as it was; data in memory is not.
            if files:
                raise
            raise changed() from None
        if files and not at:
            request = replace(request, columns=source.header.picked)
        if size:
            parts.append(found._replace(rows=found.rows + sum(sizes)))
            sources.append(source)
            sizes.append(size)
    return sources, sizes, Mistaken.joined(parts)


def _take_rows(
    sources: Sequence[Source], sizes: Sequence[int], ordered: Mistaken, kinds: int
) -> RowTable:
    size = len(ordered.rows)
    marks = np.zeros(sum(sizes), np.min_scalar_type(kinds * (size + 1)))
    marks[ordered.rows] = kinds * np.arange(1, size + 1, dtype=marks.dtype) + ordered.kinds
    pieces = zip(sources, np.split(marks, np.cumsum(sizes)[:-1]), strict=True)
    tables = [source.take(own) for source, own in pieces]
    return tables[0] if len(tables) == 1 else _stack_tables(sources, tables)


def _stack_tables(sources: Sequence[Source], tables: Sequence[RowTable]) -> RowTable:
    """The rows of several files, with every column that any of them has."""
    places: dict[tuple[str, int], int] = {}
    queries, first = [], sources[0].header
    for source, table in zip(sources, tables, strict=True):
        # A column that was taken for the first file's has that one's name, whatever its case.
        own = source.header
        alike = {own.names[at]: first.names[first.positions[r]] for r, at in own.positions.items()}
        seen: Counter[str] = Counter()
        cells = []
        for at, name in enumerate(alike.get(name, name) for name in table.names):
            cells.append(f"own.c{at} AS c{places.setdefault((name, seen[name]), len(places))}")
            seen[name] += 1
        cells.append(f"own.c{len(cells)}::BIGINT AS mark")
        queries.append(f"SELECT {', '.join(cells)} FROM ({table.query()}) own")
    selection = ", ".join(f"c{at}" for at in range(len(places)))
    sql = f"SELECT {selection}, mark AS c{len(places)} FROM ({' UNION ALL BY NAME '.join(queries)})"
    return QueryTable(sources[0].workspace, [name for name, _rank in places], sql)
