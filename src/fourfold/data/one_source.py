"""The rows of one source: files, a frame, or the arrays of a request."""

import os
from typing import Any

from fourfold.data.file import File
from fourfold.data.readers.arrays import read_arrays
from fourfold.data.request import Request
from fourfold.data.rows import Rows, on_the_threshold
from fourfold.data.several_files import read_files, settle


def files_of(data: Any) -> list[File]:
    """Empty for data in memory."""
    paths = data if isinstance(data, list | tuple) else [data]
    if all(isinstance(path, str | os.PathLike | File) for path in paths):
        return [path if isinstance(path, File) else File(os.fsdecode(path)) for path in paths]
    return []


def formats_of(data: Any) -> set[str]:
    return {file.format for file in files_of(data)} or {"memory"}


def read_source(data: Any, request: Request) -> Rows:
    if files := files_of(data):
        return read_files(files, request)
    if data is None:
        return settle(on_the_threshold(read_arrays(request), request), request)
    from fourfold.data.readers.frames import read_frame

    return settle(on_the_threshold(read_frame(data, request), request), request)
