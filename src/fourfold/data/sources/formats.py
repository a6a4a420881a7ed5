"""The file formats, and the one place that picks the source for any data."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from functools import cache
from pkgutil import resolve_name
from typing import Any, cast

from fourfold.data.file import File, files_of
from fourfold.data.request import Request, keyword_of
from fourfold.data.sources.columns import (
    Answered,
    AnsweredSource,
    ArraySource,
    DictSource,
    as_columns,
    holds_columns,
)
from fourfold.data.sources.impostors import refuse_impostor
from fourfold.data.sources.source import Format, Matrix, Source
from fourfold.data.workspace import Workspace
from fourfold.errors import InputError, option
from fourfold.i18n import N_, _

# By name: where each `Format` is declared, and its extensions. Each has its own library, so it is
# imported when a file needs it. A file with none of these extensions is delimited text.
FORMATS = {
    "delimited": ("delimited:FORMAT", ""),
    "workbook": ("workbook:FORMAT", ".xlsx .xlsm .xlsb .xls .ods"),
    "json": ("json_records:FORMAT", ".json .jsonl .ndjson"),
    "parquet": ("parquet:FORMAT", ".parquet .pq"),
    "arrow": ("feather:FORMAT", ".feather .arrow"),
    "sqlite": ("sqlite_file:FORMAT", ".sqlite .sqlite3 .db3"),
    "duckdb": ("duckdb_file:FORMAT", ".duckdb .ddb"),
    "npz": ("npz:FORMAT", ".npz"),
    "spss": ("statistical:SPSS", ".sav .zsav"),
    "stata": ("statistical:STATA", ".dta"),
    "sas": ("statistical:SAS", ".sas7bdat"),
}
_BY_EXTENSION = {each: name for name, (_place, own) in FORMATS.items() for each in own.split()}
_OF_TEXT = (".csv", ".tsv", ".txt")
_OF_MEMORY = {"memory": {"decimal"}, "matrix": {"decimal", "truth_in"}}
_OF_ANY_INPUT = ("missing_value", "tags", "date_format", "score_type")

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


@cache
def _format_named(name: str) -> Format:
    return cast(Format, resolve_name(f"fourfold.data.sources.{FORMATS[name][0]}"))


def format_of(file: File) -> Format:
    name = _BY_EXTENSION.get(file.extension, "delimited")
    # Both kinds of database are often named .db, or have no extension.
    if name in ("delimited", "sqlite", "duckdb") and file.extension not in _OF_TEXT:
        name = _database_in(file) or name
    return _format_named(name)


def _database_in(file: File) -> str | None:
    if not file.is_on_disk:
        return "sqlite" if file.extension == ".db" else None
    with suppress(OSError):  # the reading has its own words for it
        if (start := _start(file)).startswith(b"SQLite format 3\0"):
            return "sqlite"
        if start[8:12] == b"DUCK" and b"\0" in start:
            return "duckdb"
    return None


def reading_options(formats: Iterable[str] = FORMATS) -> set[str]:
    """The options about reading that apply to any of these formats, or to "memory"."""
    own = (_OF_MEMORY.get(name) or _format_named(name).options for name in formats)
    return set().union(*own)


def formats_of(data: Any) -> set[str]:
    """The names of the formats of its files, or "memory"."""
    in_memory = "matrix" if isinstance(data, Matrix) else "memory"
    return {format_of(file).name for file in files_of(data)} or {in_memory}


def is_frame(data: Any) -> bool:
    """Whether only Narwhals could read it. This does not import Narwhals."""
    return not (data is None or isinstance(data, Matrix) or files_of(data) or holds_columns(data))


def open_source(data: Any, request: Request, workspace: Workspace) -> Source:
    """The source for one `File`, a frame, a dict, or None if the request holds the arrays."""
    if isinstance(data, File):
        return format_of(data).open(data, request, workspace)
    if isinstance(data, Matrix):
        return data.open(request, workspace)
    if data is None:
        return ArraySource({}, request, workspace)
    if isinstance(data, Answered):
        return AnsweredSource(data, request, workspace)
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
        file.check()
        with Workspace(file.name) as workspace:
            yield open_source(file, request, workspace)
    except InputError:
        # Only now, since text is read whatever its extension.
        refuse_impostor(file)
        if file.is_on_disk:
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


def refuse_idle_options(request: Request, formats: set[str], of_truths: Iterable[str] = ()) -> None:
    """`of_truths` are the formats of the truth's source, if it is another."""
    for keyword in request.truth_reading.keys() - reading_options(of_truths):
        raise _idle_error(f"truth_{keyword}")
    for run in request.runs:
        for keyword in run.reading.keys() - reading_options(formats_of(run.source)):
            raise _idle_error(f"baseline_{keyword}")
    for keyword, value in asdict(request.reading).items():
        given = value not in (None, ()) and value is not False and keyword not in _OF_ANY_INPUT
        readers = formats if keyword in request.truth_reading else {*formats, *of_truths}
        if given and keyword not in reading_options(readers):
            raise _idle_error(keyword)


def _idle_error(keyword: str) -> InputError:
    message = _("{option} does not apply to this kind of input. Leave it out.")
    return InputError(message, "idle_option", keyword, option=option(keyword))
