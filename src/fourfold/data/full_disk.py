"""Recognising that temporary files had no room, whichever library was writing them."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager

from fourfold.errors import InputError, cause_of
from fourfold.i18n import _

# DuckDB gives no error number. Its own limit on spills is the disk's free space.
_IN_DUCKDB = {
    **{os.strerror(code): code for code in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)},
    "not enough space on the disk": errno.ENOSPC,
    "max_temp_directory_size": errno.ENOSPC,
}


@contextmanager
def refusing_a_full_disk(keyword: str | None = None) -> Iterator[None]:
    """For a block that writes only temporary files. It may have blamed its input for them."""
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
