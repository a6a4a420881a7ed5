"""A table or view of a SQLite file. Each cell has its own type, as in a sheet."""

import re
import shutil
import sqlite3
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import cached_property
from operator import itemgetter
from pathlib import Path
from typing import Any

from fourfold.data.file import File
from fourfold.data.request import Request
from fourfold.data.rows import BATCH, Rows
from fourfold.data.sources import tables
from fourfold.data.sources.columns import ColumnSource
from fourfold.data.sources.source import Format, Source
from fourfold.data.workspace import Workspace
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.progress import progress
from fourfold.text import spell

_NAMES = r"""SELECT name FROM sqlite_master
WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite\_%' ESCAPE '\' ORDER BY type, name"""


class SQLiteSource(ColumnSource):
    adds_position = False

    def __init__(self, file: File, request: Request, workspace: Workspace) -> None:
        super().__init__(request, workspace)
        self.file_name = file.name
        self._database = workspace.enter_context(_connect(file, workspace))
        catalogue: dict[str, list[str]] = {n: [] for (n,) in self._database.execute(_NAMES)}
        for name in catalogue:
            with suppress(sqlite3.OperationalError):  # a broken view matters only if it is chosen
                catalogue[name] = self._columns_of(name)
        self._table = tables.chosen_table(file, catalogue, request)
        self._names = self._columns_of(self._table)
        self.sheets, self.sheet = list(catalogue), self._table

    def _columns_of(self, table: str) -> list[str]:
        query = f"SELECT * FROM {tables.identifier(table)} LIMIT 0"
        return [column[0] for column in self._database.execute(query).description]

    @property
    def columns(self) -> Sequence[str]:
        return self._names

    def _select(self, positions: Iterable[int], most: int | None = None) -> sqlite3.Cursor:
        cells = ", ".join(tables.identifier(self._names[at]) for at in positions)
        query = f"SELECT {cells} FROM {tables.identifier(self._table)} LIMIT ?"
        return self._database.execute(query, [most or -1])

    def _fetch(self, positions: Iterable[int]) -> dict[int, Any]:
        columns: dict[int, list[Any]] = {at: [] for at in positions}
        records = self._select(columns)
        with progress(str(self.file_name), lambda: None):
            while batch := records.fetchmany(BATCH):
                for rank, column in enumerate(columns.values()):
                    column += map(itemgetter(rank), batch)
        return columns

    @cached_property
    def _whole(self) -> dict[int, Any]:
        return self._fetch(range(len(self._names)))

    def load(self, wanted: Collection[int], others: bool) -> dict[int, Any]:
        return self._whole if others else self._fetch(wanted)

    def aggregate(self) -> Rows:
        rows = super().aggregate()
        rows.files = [{"table": self._table}]
        return rows

    def batches(self, is_needed: Callable[[str], bool]) -> Iterator[Rows]:
        # With fewer columns than `take`, SQLite might read an index, in another order.
        yield self._read(self._load_cases(others=True), grouped=False)

    def head(self, positions: Sequence[int], most: int | None) -> Iterable[Sequence[str]]:
        return ([*map(spell, record)] for record in self._select(positions, most))

    def for_preview(self) -> Source:
        return self


@contextmanager
def _connect(file: File, workspace: Workspace) -> Iterator[sqlite3.Connection]:
    """A read-only connection, in a block whose errors become refusals of this file."""
    path, flags = _without_a_trace(file, workspace)
    # SQLite takes no host, so that of a share on Windows goes in the path.
    address = re.sub("^file://(?!/)", "file:////", path.as_uri())
    before = path.stat().st_mtime_ns
    try:
        with (
            closing(sqlite3.connect(f"{address}?mode=ro{flags}", uri=True)) as database,
            tables.time_limit(file, database.interrupt),
        ):
            database.execute("PRAGMA trusted_schema = OFF")
            yield database
    except sqlite3.OperationalError as error:
        raise tables.unreadable(file, error) from None
    except sqlite3.Error:
        raise file.damaged("SQLite") from None
    if "immutable" in flags and path.stat().st_mtime_ns != before:
        message = _("{file} changed while it was being read. Try again.")
        raise InputError(message, "unreadable_file", file=file.name)


def _without_a_trace(file: File, workspace: Workspace) -> tuple[Path, str]:
    """The path to open, and its flags.

    Beside a database that has a write-ahead log, even a reader would create or change two files.
    """
    path = file.path.resolve()
    with file.open() as stream:
        if stream.read(20)[18:] != b"\2\2":
            return path, ""
    log = Path(f"{path}-wal")
    if not log.exists():
        return path, "&immutable=1"
    if Path(f"{path}-shm").exists():
        return path, "&readonly_shm=1"
    copy = shutil.copyfile(path, workspace.new_path())
    shutil.copyfile(log, f"{copy}-wal")
    return copy, ""


FORMAT = Format("sqlite", SQLiteSource, tables.OPTIONS)
