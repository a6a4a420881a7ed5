"""Choosing the reader for a file, and the options that each takes."""

from dataclasses import asdict

from fourfold.data.file import File
from fourfold.data.request import Request
from fourfold.data.rows import Rows
from fourfold.errors import InputError, option
from fourfold.i18n import N_, _

READING_OPTIONS = {
    "delimited": {"encoding", "delimiter", "decimal", "skip", "no_header", "truth_in"},
    "workbook": {"decimal", "skip", "no_header", "sheet", "truth_in"},
    "json": {"encoding", "decimal"},
    **{kind: {"encoding", "decimal"} for kind in ("spss", "stata", "sas")},
    **{kind: {"decimal"} for kind in ("parquet", "npz", "arrow", "memory")},
}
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


def read_file(file: File, request: Request) -> Rows:
    try:
        return _read(file, request)
    except InputError:
        # Only now, since text is read whatever its extension.
        refuse_unread_format(file)
        raise
    except MemoryError:
        raise file.out_of_memory() from None


def refuse_unread_format(file: File) -> None:
    kind, message = _NOT_READ.get(file.extension, ("", ""))
    # Matrices in text are also named .mat.
    if file.extension == ".mat" and b"\0" not in _start(file):
        return
    # Parquet that is compressed inside is often named .gz too.
    is_binary = file.format not in ("delimited", "json")
    if is_binary and file.given.lower().endswith(".gz") and _start(file).startswith(b"\x1f\x8b"):
        kind, message = "gzip", _PACKED
    if message:
        raise InputError(_(message), "unreadable_file", file=file.name, kind=kind) from None


def _start(file: File) -> bytes:
    with file.open() as stream:
        return stream.read(512)


def _read(file: File, request: Request) -> Rows:
    # Each reader loads its own library.
    if file.format in ("npz", "arrow"):
        from fourfold.data.readers.column_files import read_arrow, read_npz

        return (read_npz if file.format == "npz" else read_arrow)(file, request)
    if file.format in ("spss", "stata", "sas"):
        from fourfold.data.readers.statistical import read_statistical

        return read_statistical(file, request)
    if file.format == "parquet":
        from fourfold.data.readers.parquet import read_parquet

        return read_parquet(file, request)
    if file.format == "json":
        from fourfold.data.readers.json_records import read_json

        return read_json(file, request)
    if file.format == "workbook":
        from fourfold.data.readers.workbook import read_workbook

        return read_workbook(file, request)
    from fourfold.data.readers.delimited import read_delimited

    return read_delimited(file, request)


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
