"""What the files of databases share: choosing a table, and wording what goes wrong."""

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from fourfold.data.file import File
from fourfold.data.header import count_matches
from fourfold.data.request import Request
from fourfold.errors import InputError, Remedy, with_remedy
from fourfold.i18n import _
from fourfold.text import listed, normalize, printable, quoted

# By the name of each table or view, those of its columns.
Catalogue = Mapping[str, Sequence[str]]

OPTIONS = frozenset({"decimal", "table"})
_MOST_LISTED = 30
# In seconds. A view is a program, and one that was uploaded may never end.
_PATIENCE = 120


def chosen_table(file: File, tables: Catalogue, request: Request) -> str:
    """The table that was named, or the only one. A preview takes the likeliest instead."""
    wanted, names = request.reading.table, listed(tables, _MOST_LISTED)
    if not tables:
        message = _("{file} has no table. Check that the export is complete.")
        raise InputError(message, "no_cases", file=file.name)
    alike = [name for name in tables if wanted is None or normalize(name) == normalize(wanted)]
    alike = [name for name in alike if name == wanted] or alike
    if len(alike) == 1:
        return alike[0]
    is_a_preview = not (request.columns or request.answers)
    sought = Request({}, ("pred", "score")) if is_a_preview else request
    likeliest = max(tables, key=lambda name: count_matches(tables[name], sought))
    if is_a_preview:
        return likeliest
    if wanted is not None:
        message = _("{file} has no table {name} for --table. Its tables are {names}.")
        raise file.option_error(message, "unknown_table", "table", name=quoted(wanted), names=names)
    message = _("{file} has several tables: {names}. Choose one with --table.")
    error = file.option_error(message, "ambiguous_table", "table", names=names)
    raise with_remedy(error, Remedy({str(error.option): likeliest}, list(tables)))


def identifier(name: str) -> str:
    """The text as a name in SQL."""
    return '"' + name.replace('"', '""') + '"'


def unreadable(file: File, error: Exception) -> InputError:
    cause = printable(str(error).partition("\n")[0].rstrip("."), 300)
    message = _("{file} cannot be read: {cause}.")
    return InputError(message, "unreadable_file", file=file.name, cause=cause)


@contextmanager
def time_limit(file: File, interrupt: Callable[[], None]) -> Iterator[None]:
    """A block in which a query on an upload is stopped if it takes too long."""
    timer = threading.Timer(_PATIENCE, interrupt)
    timer.daemon = True
    if file.stored:
        timer.start()
    try:
        yield
    finally:
        timer.cancel()
