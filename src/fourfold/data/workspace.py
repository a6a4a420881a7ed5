"""What a reading borrows: a DuckDB database and temporary files."""

import errno
import glob
import os
import tempfile
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fourfold.errors import InputError, cause_of
from fourfold.i18n import _
from fourfold.progress import progress

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


OFFLINE: dict[str, Any] = {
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
_spare: "deque[DuckDBPyConnection]" = deque(maxlen=1)


class Workspace(ExitStack):
    """Holds what sources open until it closes. `title` names it in a progress bar."""

    def __init__(self, title: str) -> None:
        super().__init__()
        self.title, self._numbers = title, count()
        # For temporary files. They go last, since Windows cannot remove one that is still open.
        self.files = self.enter_context(ExitStack())

    @cached_property
    def database(self) -> "DuckDBPyConnection":
        """Started when first used, so that small inputs never load DuckDB."""
        return self.enter_context(connect(self.title))

    @cached_property
    def _folder(self) -> Path:
        return Path(self.files.enter_context(tempfile.TemporaryDirectory()))

    def new_path(self) -> Path:
        """An unused path for a temporary file. Its name is also a valid name in SQL."""
        return self._folder / f"scratch{next(self._numbers)}"


@contextmanager
def connect(title: str) -> Iterator["DuckDBPyConnection"]:
    """A private database that cannot reach the network and leaves nothing behind."""
    import duckdb

    with tempfile.TemporaryDirectory() as spill, _borrow(spill) as database:
        database.execute("SET enable_progress_bar = true; SET enable_progress_bar_print = false")

        def share_done() -> float | None:
            percent = database.query_progress()
            return percent / 100 if percent >= 0 else None

        try:
            with progress(title, share_done):
                yield database
        except (RuntimeError, duckdb.InterruptException) as error:
            database.interrupt()
            # On Ctrl-C, DuckDB raises a bare RuntimeError that only its text identifies.
            if isinstance(error, duckdb.InterruptException) or "interrupt" in str(error).lower():
                raise KeyboardInterrupt from None
            raise


@contextmanager
def _borrow(spill: str) -> Iterator["DuckDBPyConnection"]:
    """A new connection, whose tables and views go with it."""
    import duckdb

    try:
        database = _spare.pop()
        database.execute(f"{_AWAKE}; SET temp_directory = {literal(spill)}")
    except IndexError:
        database = duckdb.connect(config=OFFLINE | {"temp_directory": spill})
    try:
        with database.cursor() as connection:
            yield connection
    finally:
        try:
            database.execute(_ASLEEP)
            _spare.append(database)
        except duckdb.Error:  # it has spilled to disk, or it is broken
            database.close()


def end_query(database: "DuckDBPyConnection") -> None:
    """Close the files of a query whose rows were not all fetched, as starting another one does."""
    import duckdb

    with suppress(duckdb.Error):
        database.execute("SELECT 1").fetchall()


def literal(text: str) -> str:
    """The text as a string in SQL."""
    return "'" + text.replace("'", "''") + "'"


def path_literal(path: Path) -> str:
    return literal(glob.escape(str(path)))


# DuckDB gives no error number. Its own limit on spills is the disk's free space.
_IN_DUCKDB = {
    **{os.strerror(code): code for code in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)},
    "not enough space on the disk": errno.ENOSPC,
    "max_temp_directory_size": errno.ENOSPC,
}


@contextmanager
def refusing_a_full_disk(keyword: str | None = None) -> Iterator[None]:
    """A block in which a lack of room for temporary files is refused as such.

    That holds even if the block has blamed its input. It must write no other file.
    """
    try:
        yield
    except Exception as error:
        if (cause := _cause(error)) is None:
            raise
        raise InputError(
            _(
                "A temporary file cannot be written: {cause}. Free some space, or name another "
                "folder in the environment variable TMPDIR."
            ),
            "unwritable_output",
            keyword,
            cause=cause,
        ) from None


def _cause(error: BaseException | None) -> str | None:
    """Why there was no room, if that led to this error."""
    while error is not None:
        if isinstance(error, OSError) and error.errno in _IN_DUCKDB.values():
            return cause_of(error)
        if isinstance(error, FileNotFoundError) and "No usable temporary" in str(error):
            return _("the disk is full or read-only")
        if type(error).__name__ in ("IOException", "OutOfMemoryException"):
            for code in (code for words, code in _IN_DUCKDB.items() if words in str(error)):
                return cause_of(OSError(code, os.strerror(code)))
        error = error.__context__
    return None
