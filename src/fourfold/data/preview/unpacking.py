"""How large a file is once unpacked, told without unpacking more than a limit."""

import gzip
import zipfile
import zlib
from contextlib import suppress

from fourfold.data.file import File

_CHUNK = 1 << 20


def unpacked_size(file: File, limit: int) -> int:
    """Past `limit`, any larger number. A damaged file is left for its reader to refuse."""
    size = 0
    with suppress(OSError, EOFError, ValueError, RuntimeError, zlib.error, zipfile.BadZipFile):
        if file.format == "parquet":
            size = _of_parquet(file)
        elif file.given.lower().endswith(".gz"):
            with gzip.open(file.path) as stream:
                while size <= limit and (chunk := stream.read(_CHUNK)):
                    size += len(chunk)
        else:
            with zipfile.ZipFile(file.path) as archive:
                size = sum(member.file_size for member in archive.infolist())
    return max(size, file.path.stat().st_size)


def _of_parquet(file: File) -> int:
    from fourfold.data.database import connect
    from fourfold.data.readers.duck import path_literal
    from fourfold.data.readers.parquet import as_input_errors

    query = f"SELECT sum(total_uncompressed_size) FROM parquet_metadata({path_literal(file.path)})"
    with connect(file) as database, as_input_errors(file):
        return int(database.execute(query).fetchall()[0][0] or 0)
