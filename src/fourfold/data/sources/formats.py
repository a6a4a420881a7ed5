"""The file formats, and the one place that picks the source for any data."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any

from fourfold.data.file import File, files_of
from fourfold.data.request import Request, keyword_of
from fourfold.data.sources import (
    delimited,
    feather,
    json_records,
    npz,
    parquet,
    statistical,
    workbook,
)
from fourfold.data.sources.columns import ArraySource, DictSource, as_columns, holds_columns
from fourfold.data.sources.source import Format, Source
from fourfold.data.workspace import Workspace
from fourfold.errors import InputError, option
from fourfold.i18n import N_, _

# A file with none of these extensions is delimited text.
FORMATS = (
    delimited.FORMAT,
    workbook.FORMAT,
    json_records.FORMAT,
    parquet.FORMAT,
    feather.FORMAT,
    npz.FORMAT,
    *statistical.FORMATS,
)
_BY_EXTENSION = {extension: each for each in FORMATS for extension in each.extensions}
READING_OPTIONS = {each.name: each.options for each in FORMATS} | {"memory": frozenset({"decimal"})}
_OF_ANY_INPUT = ("missing_value", "date_format")

_PACKED = N_("{file} is compressed or an archive ({kind}). Unpack it first.")
_EXPORT = N_(
    "{file} is in the {kind} format, which fourfold does not read. Export its table as CSV."
)
_ONE_ARRAY = N_(
    "{file} is a single {kind} array, with no name. Save the columns together, as in "
    'numpy.savez("cases.npz", y_true=..., y_pred=...).'
)
_PICKLE = N_(
    "{file} is a {kind} file, which can run code and is never loaded. If you trust it, load it in "
    "Python, and pass the data to fourfold or save it as CSV."
)
_NOT_READ = {
    extension: (kind, message)
    for message, kinds in {
        _ONE_ARRAY: {"NumPy": ".npy"},
        _PICKLE: {"pickle": ".pkl .pickle .joblib", "PyTorch": ".pt .pth"},
        _PACKED: {
            "ZIP": ".zip",
            "tar": ".tar .tgz",
            "7-Zip": ".7z",
            "RAR": ".rar",
            "bzip2": ".bz2",
            "xz": ".xz",
            "Zstandard": ".zst",
        },
        _EXPORT: {
            "R": ".rds .rdata .rda",
            "HDF5": ".h5 .hdf5 .hdf",
            "MATLAB": ".mat",
            "Word": ".docx .doc",
            "OpenDocument Text": ".odt",
            "PDF": ".pdf",
            "SQLite": ".sqlite .sqlite3",
            "DuckDB": ".duckdb",
            "Access": ".mdb .accdb",
            "ORC": ".orc",
            "Avro": ".avro",
            "Numbers": ".numbers",
            "SAS XPORT": ".xpt",
            "SPSS Portable": ".por",
            "jamovi": ".omv",
            "JASP": ".jasp",
        },
    }.items()
    for kind, extensions in kinds.items()
    for extension in extensions.split()
}


def format_of(file: File) -> Format:
    return _BY_EXTENSION.get(file.extension, delimited.FORMAT)


def formats_of(data: Any) -> set[str]:
    """The names of the formats of its files, or "memory"."""
    return {format_of(file).name for file in files_of(data)} or {"memory"}


def is_frame(data: Any) -> bool:
    """Whether only Narwhals could read it. This does not import Narwhals."""
    return not (data is None or files_of(data) or holds_columns(data))


def open_source(data: Any, request: Request, workspace: Workspace) -> Source:
    """The source for one `File`, a frame, a dict, or None if the request holds the arrays."""
    if isinstance(data, File):
        return format_of(data).open(data, request, workspace)
    if data is None:
        return ArraySource({}, request, workspace)
    if holds_columns(data):
        return DictSource(as_columns(data), request, workspace)
    from fourfold.data.sources.frame import FrameSource  # loads Narwhals

    return FrameSource(series_as_frame(data, request), request, workspace)


def series_as_frame(data: Any, request: Request) -> Any:
    """A Series of truths, whose index has the ids, as a frame. Anything else as it is."""
    is_series = hasattr(data, "to_frame") and not hasattr(data, "columns")
    if is_series and request.has_truth and "id" in map(keyword_of, request.columns):
        return data.to_frame(request.columns.get("truth", "truth"))
    return data


@contextmanager
def open_file(file: File, request: Request) -> Iterator[Source]:
    """The source of a file that is read for the first time, in a workspace of its own."""
    try:
        with Workspace(file.name) as workspace:
            yield open_source(file, request, workspace)
    except InputError:
        # Only now, since text is read whatever its extension.
        _refuse_unread_format(file)
        raise
    except MemoryError:
        raise file.out_of_memory() from None


def _refuse_unread_format(file: File) -> None:
    kind, message = _NOT_READ.get(file.extension, ("", ""))
    # Matrices in text are also named .mat.
    if file.extension == ".mat" and b"\0" not in _start(file):
        return
    # Parquet that is compressed inside is often named .gz too.
    is_binary = not format_of(file).may_be_gzipped
    if is_binary and file.is_gzipped and _start(file).startswith(b"\x1f\x8b"):
        kind, message = "gzip", _PACKED
    if message:
        raise InputError(_(message), "unreadable_file", file=file.name, kind=kind) from None


def _start(file: File) -> bytes:
    with file.open() as stream:
        return stream.read(512)


def refuse_idle_options(request: Request, formats: set[str]) -> None:
    for keyword, value in asdict(request.reading).items():
        given = value not in (None, ()) and value is not False and keyword not in _OF_ANY_INPUT
        if given and not any(keyword in READING_OPTIONS[kind] for kind in formats):
            raise InputError(
                _("{option} does not apply to this kind of input. Leave it out."),
                "idle_option",
                keyword,
                option=option(keyword),
            )
