"""Exit codes, and standard streams that may lack colours or accents, or be closed."""

import codecs
import errno
import io
import os
import sys
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, suppress
from typing import TextIO

# Only a rule that failed may give 1.
DONE, FAILED, BAD_INPUT, UNSETTLED, INTERNAL_ERROR, INTERRUPTED = 0, 1, 2, 3, 70, 130

_IN_ASCII = {"«": '"', "»": '"', "’": "'", "–": "-", "œ": "oe", "±": "+/-", "×": "x"}
_IN_ASCII |= {"≥": ">=", "≤": "<=", "→": "->", "−": "-", "∞": "inf"}


def _nearest_ascii(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    character = error.object[error.start]
    bare = unicodedata.normalize("NFKD", character).encode("ascii", "ignore").decode()
    return _IN_ASCII.get(character, bare or ascii(character)[1:-1]), error.start + 1


@contextmanager
def usable_streams() -> Iterator[None]:
    """A block in which accents that cannot be encoded are dropped, and standard error exists."""
    codecs.register_error("nearest_ascii", _nearest_ascii)
    # A Windows console takes UTF-8, but Python gives a file or a pipe the ANSI code page.
    in_utf8 = sys.platform == "win32" and not os.environ.get("PYTHONIOENCODING")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8" if in_utf8 else None, errors="nearest_ascii")
    with redirect_stderr(sys.stderr or io.StringIO()):
        try:
            yield
        finally:
            write_error("")  # a warning may be stuck in the buffer


def redirect_as_saved() -> None:
    """Have a file or a pipe get the bytes that saving would write, whatever the locale."""
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        sys.stdout.reconfigure(encoding="utf-8", errors=sys.stdout.errors, newline="\n")


def is_unread(error: OSError) -> bool:
    """Whether a write failed because its pipe has no reader, which Windows calls invalid."""
    return error.errno == errno.EPIPE or (sys.platform == "win32" and error.errno == errno.EINVAL)


def discard(stream: TextIO) -> None:
    """Point a broken stream at the null device, or its flush on exit would change the exit code."""
    with suppress(OSError), open(os.devnull, "wb") as nowhere:  # noqa: PTH123
        os.dup2(nowhere.fileno(), stream.fileno())


def wants_color() -> bool:
    """Whether standard output is a terminal that shows ANSI colours, and they are not refused."""
    if sys.stdout is None or not sys.stdout.isatty():
        return False
    from rich.console import Console

    console = Console()
    return console.color_system not in (None, "windows") and not console.no_color


def write_error(text: str) -> None:
    try:
        sys.stderr.write(text)
        sys.stderr.flush()
    except OSError:
        discard(sys.stderr)


def print_error(message: str) -> None:
    write_error("fourfold: " + message.replace("\u00a0", " ").replace("\u202f", " ") + "\n")
