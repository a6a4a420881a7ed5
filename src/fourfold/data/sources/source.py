"""The interface through which all data is read, previewed, profiled and listed."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from fourfold.core.confusion import Array
from fourfold.data.file import File
from fourfold.data.header import Header
from fourfold.data.request import Request
from fourfold.data.row_tables import RowTable
from fourfold.data.rows import Rows
from fourfold.data.workspace import Workspace

if TYPE_CHECKING:
    from fourfold.data.readers.scan import Scan


class DistinctCount(NamedTuple):
    rows: int
    distinct: int

    @classmethod
    def of_hashes(cls, hashes: Array) -> "DistinctCount":
        """Count from a hash of each row. The array is sorted in place."""
        hashes.sort()
        return cls(len(hashes), len(hashes) - int(np.count_nonzero(hashes[1:] == hashes[:-1])))


class Source(ABC):
    """One file, frame or set of arrays, under one request. It lasts as long as its workspace."""

    # For a preview: the names of all the sheets or tables, and of the one that is read.
    sheets: Sequence[str] = ()
    sheet: str | None = None

    def __init__(self, request: Request, workspace: Workspace) -> None:
        self.request, self.workspace = request, workspace

    @cached_property
    def header(self) -> Header:
        return self._find_header()

    @property
    def columns(self) -> Sequence[str]:
        """The names of all the columns. `head` takes positions among these."""
        return self.header.names

    @abstractmethod
    def _find_header(self) -> Header:
        """Where the requested columns are. Raises if one is absent or ambiguous."""

    @abstractmethod
    def head(self, positions: Sequence[int], most: int | None) -> Iterable[Sequence[str]]:
        """The cells of some columns as text, for the first `most` rows or for all."""

    @abstractmethod
    def aggregate(self) -> Rows:
        """The requested columns, checked, with equal rows grouped where that pays."""

    @abstractmethod
    def batches(self, is_needed: Callable[[str], bool]) -> Iterator[Rows]:
        """At least the needed roles, in the source's order and with an entry for each row."""

    @abstractmethod
    def take(self, marks: Array) -> RowTable:
        """Every column of the rows whose mark is not 0. `marks` has one for each of `batches`."""

    def order_of(self, role: str, spellings: Sequence[str]) -> list[str]:
        """A column's spellings as they first come. Reading stops once it has met them all."""
        found: dict[str, None] = {}
        for batch in self.batches(role.__eq__):
            codes, texts = batch.text[role]
            first = np.sort(np.unique(codes, return_index=True)[1])
            found |= dict.fromkeys(texts[code] for code in codes[first])
            if found.keys() >= set(spellings):
                break
        return list(found)

    # The rest is optional, and mostly for speed.

    def for_preview(self) -> "Source":
        """A source with the likeliest header, for a request that names no column."""
        return self

    def count_rows(self) -> int | None:
        """The number of rows, if that is known without going through them."""
        return None

    @property
    def details(self) -> Mapping[str, Any]:
        """What the ledger says of the file's layout, such as its delimiter."""
        return {}

    def scan(self) -> "Scan | None":
        """The rows as a relation in the workspace's database, if DuckDB can read them."""
        return None

    def count_distinct(
        self, filled: int, keys: Sequence[int], others: Sequence["Source"]
    ) -> DistinctCount | None:
        """The rows with a value in `filled`, and the distinct `keys` among them.

        The `others` are more files with the same columns. None if no engine can count them.
        """
        return None

    def distinct_values(self, column: int, others: Sequence["Source"]) -> Iterable[str] | None:
        """The distinct cells of a column. None if no engine can find them."""
        return None


class Matrix:
    """Counts in memory, such as a confusion matrix or a tally, as the data of a question."""

    def __init__(self, open: Callable[[Request, Workspace], Source]) -> None:
        self.open = open


class Format(NamedTuple):
    """A kind of file, and how to open it."""

    # As the ledger shows it.
    name: str
    open: Callable[[File, Request, Workspace], Source]
    # The options about reading that apply to it.
    options: frozenset[str] = frozenset({"decimal"})
    may_be_gzipped: bool = False
    joins_in_duckdb: bool = False
    # The rows of many small files and the number in each, or None if they are not alike.
    read_together: Callable[[Sequence[File], Request], tuple[Rows, list[int]] | None] | None = None
    # For a format with a compression of its own: the size of a file's contents.
    unpacked_size: Callable[[File], int] | None = None

    @property
    def part(self) -> str:
        """The option that chooses among the `sheets` of its source."""
        return "table" if "table" in self.options else "sheet"
