"""Feather and Arrow files, which are loaded whole and read as a frame."""

import io
import re
from contextlib import suppress
from typing import IO, Any

from fourfold.data.file import File
from fourfold.data.readers.column_types import spell_pandas_types
from fourfold.data.request import Request
from fourfold.data.sources.source import Format, Source
from fourfold.data.workspace import Workspace

# The names of pandas' types, as Arrow's schema writes them: their length, the text and a zero.
_PANDAS_TYPE = re.compile(rb"(?<=[\x0d\x0f]\0\0\0)pandas(?=\.(period|interval)\0)")


def _load_table(file: File) -> Any:
    arrow = file.library("pyarrow", "arrow")

    def read(stream: IO[bytes]) -> Any:
        # Arrow's two layouts share the extension.
        is_file = stream.read(6) == b"ARROW1"
        stream.seek(0)
        table = (arrow.ipc.open_file if is_file else arrow.ipc.open_stream)(stream).read_all()
        table.validate(full=True)
        return spell_pandas_types(table)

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


def _open(file: File, request: Request, workspace: Workspace) -> Source:
    from fourfold.data.sources.frame import FrameSource  # loads Narwhals

    return FrameSource(_load_table(file), request, workspace, file.name)


FORMAT = Format("arrow", _open)
