"""NumPy's files of named arrays. Pickled objects are never loaded."""

import math
import tokenize
import zipfile
import zlib
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np

from fourfold.core.confusion import Array
from fourfold.core.limits import LARGEST_ARRAYS
from fourfold.data.file import File
from fourfold.data.request import Request
from fourfold.data.row_tables import RowTable
from fourfold.data.sources.columns import ColumnSource
from fourfold.data.sources.source import Format
from fourfold.data.workspace import Workspace
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.text import quoted

_BROKEN_ZIP = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError)
_BROKEN_ARRAY = (ValueError, SyntaxError, tokenize.TokenError)


class NpzSource(ColumnSource):
    def __init__(self, file: File, request: Request, workspace: Workspace) -> None:
        super().__init__(request, workspace)
        self.file, self.file_name = file, file.name
        with self._open_archive() as archive:
            self._members = [each for each in archive.infolist() if each.filename.endswith(".npy")]
        if not self._members:
            raise file.damaged("NumPy .npz")

    @property
    def columns(self) -> Sequence[str]:
        return [each.filename.removesuffix(".npy") for each in self._members]

    @contextmanager
    def _open_archive(self) -> Iterator[zipfile.ZipFile]:
        with self.file.open() as stream:
            try:
                with zipfile.ZipFile(stream) as archive:
                    yield archive
            except InputError:
                raise
            except (*_BROKEN_ZIP, *_BROKEN_ARRAY):
                raise self.file.damaged("NumPy .npz") from None

    def load(self, wanted: Collection[int], others: bool) -> dict[int, Any]:
        self._check_size(wanted)
        with self._open_archive() as archive:
            columns = {at: self._read_array(archive, at) for at in wanted}
            spare = self._find_columns(archive, wanted) if others else []
            if not wanted or self._size_of(spare) <= LARGEST_ARRAYS:
                columns |= {at: self._read_array(archive, at) for at in spare if at not in wanted}
        return columns

    def take(self, marks: Array) -> RowTable:
        # Every column is wanted now.
        with self._open_archive() as archive:
            self._check_size(self._find_columns(archive, self.header.positions.values()))
        return super().take(marks)

    def _find_columns(self, archive: zipfile.ZipFile, wanted: Collection[int]) -> list[int]:
        """The arrays with one plain value for each case, and as long as the wanted ones."""
        lengths = {}
        for at in range(len(self._members)):
            with suppress(*_BROKEN_ARRAY):
                shape, kind = self._describe(archive, at)
                if shape and math.prod(shape) == shape[0] and kind.kind not in "OVc":
                    lengths[at] = shape[0]
        sought = {lengths.get(at) for at in wanted}
        return [at for at, length in lengths.items() if not wanted or length in sought]

    def _describe(self, archive: zipfile.ZipFile, at: int) -> tuple[tuple[int, ...], Any]:
        """An array's shape and type, without loading it."""
        with archive.open(self._members[at]) as stream:
            if np.lib.format.read_magic(stream) == (1, 0):
                return np.lib.format.read_array_header_1_0(stream)[::2]
            return np.lib.format.read_array_header_2_0(stream)[::2]

    def _read_array(self, archive: zipfile.ZipFile, at: int) -> Array:
        if self._describe(archive, at)[1].hasobject:
            raise InputError(
                _(
                    "In {file}, array {name} holds pickled objects, which can run code and are "
                    "never loaded. Save it as numbers or text, for example with .astype(str)."
                ),
                "bad_column",
                file=self.file.name,
                name=quoted(self.columns[at]),
            )
        with archive.open(self._members[at]) as stream:
            return np.lib.format.read_array(stream, allow_pickle=False)

    def _size_of(self, positions: Collection[int]) -> int:
        return sum(self._members[at].file_size for at in set(positions))

    def _check_size(self, positions: Collection[int]) -> None:
        if self._size_of(positions) > LARGEST_ARRAYS:
            raise InputError(
                _(
                    "The arrays of {file} take more than 1 GB once unpacked, which is the "
                    "limit. Save them as Parquet, or pass them in Python."
                ),
                "over_limit",
                file=self.file.name,
            )


FORMAT = Format("npz", NpzSource)
