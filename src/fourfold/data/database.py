"""The DuckDB database in which files are read."""

import tempfile
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import duckdb

from fourfold.data.cells.in_sql import literal
from fourfold.data.file import File
from fourfold.progress import progress

Connection = duckdb.DuckDBPyConnection

_OFFLINE: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
    "enable_external_file_cache": False,
}
# Without threads of its own it holds no memory of past queries, and the process is safe to fork.
_ASLEEP = "SET temp_directory = ''; SET threads = 1; SET async_threads = 0"
# What readers set for the whole database, and not for their connection alone.
_AWAKE = "RESET memory_limit; RESET preserve_insertion_order; RESET threads; RESET async_threads"

# Starting a database takes longer than reading a small file, so one waits for the next read.
_spare: deque[Connection] = deque(maxlen=1)


@contextmanager
def connect(file: File) -> Iterator[Connection]:
    """A database to itself, that cannot reach the network and leaves nothing behind."""
    with tempfile.TemporaryDirectory() as spill, _borrowed(spill) as database:
        database.execute("SET enable_progress_bar = true; SET enable_progress_bar_print = false")

        def share_done() -> float | None:
            percent = database.query_progress()
            return percent / 100 if percent >= 0 else None

        try:
            with progress(file.name, share_done):
                yield database
        except (RuntimeError, duckdb.InterruptException) as error:
            database.interrupt()
            if "interrupt" in str(error).lower():
                raise KeyboardInterrupt from None
            raise


@contextmanager
def _borrowed(spill: str) -> Iterator[Connection]:
    """A new connection, whose tables and views go with it."""
    try:
        database = _spare.pop()
        database.execute(f"{_AWAKE}; SET temp_directory = {literal(spill)}")
    except IndexError:
        database = duckdb.connect(config=_OFFLINE | {"temp_directory": spill})
    try:
        with database.cursor() as connection:
            yield connection
    finally:
        try:
            database.execute(_ASLEEP)
            _spare.append(database)
        except duckdb.Error:  # it has spilled to disk, or it is broken
            database.close()
