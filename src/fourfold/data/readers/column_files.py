"""Files that hold columns as they are in memory: NumPy's named arrays, and Arrow's tables."""

import io
import re
import tokenize
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any

import numpy as np

from fourfold.core.confusion import Array
from fourfold.core.limits import LARGEST_ARRAYS
from fourfold.data.file import File
from fourfold.data.header import require_header
from fourfold.data.readers.frames import read_frame, read_picked
from fourfold.data.readers.plain_types import with_pandas_types_spelled
from fourfold.data.request import Request
from fourfold.data.rows import Rows
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.text import quoted

_BROKEN_ZIP = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError)
_BROKEN_ARRAY = (ValueError, SyntaxError, tokenize.TokenError)
# The names of pandas' types, as Arrow's schema writes them: their length, the text and a zero.
_PANDAS_TYPE = re.compile(rb"(?<=[\x0d\x0f]\0\0\0)pandas(?=\.(period|interval)\0)")


def read_npz(file: File, request: Request) -> Rows:
    with _members(file) as (archive, members):
        names = [each.filename.removesuffix(".npy") for each in members]
        header = require_header(names, request, file.name)
        wanted = {at: members[at] for at in header.positions.values()}
        if sum(each.file_size for each in wanted.values()) > LARGEST_ARRAYS:
            raise InputError(
                _(
                    "The arrays of {file} take more than 1 GB once unpacked, which is the "
                    "limit. Save them as Parquet, or pass them in Python."
                ),
                "over_limit",
                file=file.name,
            )
        columns = {at: _array(archive, each, file) for at, each in wanted.items()}
        # Beside counts, any array may show that a row is a total.
        has_counts = header.is_count_table or "count" in header.positions
        if has_counts and sum(each.file_size for each in members) <= LARGEST_ARRAYS:
            shapes = {array.shape[:1] for array in columns.values()}
            for at in (at for at in range(len(members)) if at not in wanted):
                with suppress(InputError):
                    array = _array(archive, members[at], file)
                    if array.dtype.kind == "U" and array.shape in shapes:
                        columns[at] = array
    return read_picked(columns, header, request, file.name)


def npz_columns(file: File) -> dict[str, Array]:
    """Those of its arrays that have a value for each case."""
    columns = {}
    with _members(file) as (archive, members):
        for member in members:
            with suppress(InputError):
                array = _array(archive, member, file)
                if array.ndim and array.size == len(array):
                    columns[member.filename.removesuffix(".npy")] = array.ravel()
    return columns


@contextmanager
def _members(file: File) -> Iterator[tuple[zipfile.ZipFile, list[zipfile.ZipInfo]]]:
    with file.open() as stream:
        try:
            with zipfile.ZipFile(stream) as archive:
                members = [each for each in archive.infolist() if each.filename.endswith(".npy")]
                if not members:
                    raise file.damaged("NumPy .npz")
                yield archive, members
        except InputError:
            raise
        except (*_BROKEN_ZIP, *_BROKEN_ARRAY):
            raise file.damaged("NumPy .npz") from None


def _array(archive: zipfile.ZipFile, member: zipfile.ZipInfo, file: File) -> Array:
    with archive.open(member) as stream:
        try:
            return np.lib.format.read_array(stream, allow_pickle=False)
        except ValueError as error:
            if not str(error).startswith("Object arrays"):
                raise
    raise InputError(
        _(
            "In {file}, array {name} holds pickled objects, which can run code and are never "
            "loaded. Save it as numbers or text, for example with .astype(str)."
        ),
        "bad_column",
        file=file.name,
        name=quoted(member.filename.removesuffix(".npy")),
    )


def read_arrow(file: File, request: Request) -> Rows:
    return read_frame(arrow_table(file), request, file.name)


def arrow_table(file: File) -> Any:
    arrow = file.library("pyarrow", "arrow")

    def read(stream: IO[bytes]) -> Any:
        # Arrow's two layouts share the extension.
        is_file = stream.read(6) == b"ARROW1"
        stream.seek(0)
        table = (arrow.ipc.open_file if is_file else arrow.ipc.open_stream)(stream).read_all()
        table.validate(full=True)
        return with_pandas_types_spelled(table)

    with file.open() as stream:
        try:
            with suppress(TypeError, arrow.ArrowInvalid):
                return read(stream)
            # Once pandas has registered its types, Arrow fails on a categorical of them, such as
            # pandas.cut makes. Under a name that Arrow does not know, it is read.
            stream.seek(0)
            return read(io.BytesIO(_PANDAS_TYPE.sub(b"PANDAS", stream.read())))
        except MemoryError:
            raise
        except (arrow.ArrowException, OSError, UnicodeError, TypeError):
            raise file.damaged("Arrow") from None
