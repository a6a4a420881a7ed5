"""A second look at a source that has been read, for any of its columns."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any, NamedTuple, Protocol, cast

import numpy as np

from fourfold.core.confusion import Array
from fourfold.data.cells.spelling import MISSING
from fourfold.text import normalize

# So many rows are looked at in Python, shared between the files. Past them, their engine counts.
FIRST_ROWS, _FEWEST_OF_A_PART = 20_000, 100

Record = tuple[str, ...]


class Tally(NamedTuple):
    rows: int
    distinct: int

    @classmethod
    def of_hashes(cls, hashes: Array) -> "Tally":
        """They are sorted in place."""
        hashes.sort()
        return cls(len(hashes), len(hashes) - int(np.count_nonzero(hashes[1:] == hashes[:-1])))


class Engine(Protocol):
    """Columns go by their position. None asks for the rows to be gone through in Python."""

    def tally(self, filled: int, keys: Sequence[int]) -> Tally | None: ...

    def values(self, column: int) -> Iterable[str] | None: ...


@dataclass(frozen=True)
class Part:
    """One file or frame."""

    names: Sequence[str]
    # The cells at these positions as text, in the source's order: those of so many rows, or all.
    records: Callable[[Sequence[int], int | None], Iterable[Sequence[str]]]

    def position(self, name: str) -> int | None:
        exact = (at for at, each in enumerate(self.names) if each.strip() == name)
        alike = (at for at, each in enumerate(self.names) if normalize(each) == normalize(name))
        return next(chain(exact, alike), None)

    def cells(self, names: Sequence[str], most: int | None) -> Iterator[Record]:
        """A column that it lacks is empty."""
        places = [self.position(name) for name in names]
        if not (found := [at for at in places if at is not None]):
            return
        for record in islice(self.records(found, most), most):
            cells = iter(record)
            yield tuple("" if at is None else next(cells).strip() for at in places)


def lines_part(names: Sequence[str], rows: Callable[[], Iterable[Sequence[Any]]]) -> Part:
    def records(positions: Sequence[int], _most: int | None) -> Iterator[list[str]]:
        return ([row[at] if at < len(row) else "" for at in positions] for row in rows())

    return Part(names, records)


def is_filled(cell: str) -> bool:
    return cell.lower() not in MISSING


class Table:
    """The rows of all its parts, which are opened when first needed."""

    def __init__(
        self,
        names: Sequence[str],
        parts: Callable[[], Sequence[Part]],
        engine: Callable[[], Engine | None] = lambda: None,
    ) -> None:
        self.names = names
        self._open, self._start = parts, engine
        self._parts: Sequence[Part] = ()
        self._engines: list[Engine | None] = []
        self._first: dict[str, list[list[str]]] = {}
        self._tallies: dict[Record, Tally] = {}

    @property
    def parts(self) -> Sequence[Part]:
        self._parts = self._parts or self._open()
        return self._parts

    @property
    def _first_rows(self) -> int:
        return max(FIRST_ROWS // len(self.parts), _FEWEST_OF_A_PART)

    def first_by_part(self, name: str) -> list[list[str]]:
        if name not in self._first:
            self._first[name] = [
                [cell for (cell,) in part.cells([name], self._first_rows + 1)]
                for part in self.parts
            ]
        return self._first[name]

    def first_records(self, *names: str) -> list[Record]:
        """Read together, since a lazy frame may give its rows in another order each time."""
        if len(set(names)) == 1:
            return [
                (cell,) * len(names) for cells in self.first_by_part(names[0]) for cell in cells
            ]
        return [each for part in self.parts for each in part.cells(names, self._first_rows + 1)]

    def first(self, name: str) -> list[str]:
        """The cells that are not missing, among the first of each part."""
        return [cell for cells in self.first_by_part(name) for cell in cells if is_filled(cell)]

    def is_short(self, name: str) -> bool:
        """Whether the first cells are all that there are."""
        return all(len(cells) <= self._first_rows for cells in self.first_by_part(name))

    def first_tally(self, filled: str, keys: Sequence[str]) -> Tally:
        """The same as `tally`, among the first rows."""
        found = [each[1:] for each in self.first_records(filled, *keys) if is_filled(each[0])]
        return Tally(len(found), len(set(found)))

    def tally(self, filled: str, keys: Sequence[str]) -> Tally:
        """The rows that have a value in `filled`, and the distinct `keys` among them."""
        if (filled, *keys) not in self._tallies:
            self._tallies[filled, *keys] = self._counted(filled, keys)
        return self._tallies[filled, *keys]

    def _counted(self, filled: str, keys: Sequence[str]) -> Tally:
        if self.is_short(filled):
            return self.first_tally(filled, keys)
        if found := self._in_the_engine(filled, *keys):
            engine, (first, *others) = found
            if tally := engine.tally(first, others):
                return tally
        records = (each for part in self.parts for each in part.cells([filled, *keys], None))
        hashes = (hash(each[1:]) for each in records if is_filled(each[0]))
        return Tally.of_hashes(np.fromiter(hashes, np.int64))

    def values(self, name: str) -> set[str]:
        """The distinct cells that are not missing."""
        if self.is_short(name):
            return set(self.first(name))
        found = self._in_the_engine(name)
        cells = found[0].values(found[1][0]) if found else None
        if cells is None:
            cells = {cell for part in self.parts for (cell,) in part.cells([name], None)}
        return {cell.strip() for cell in cells if is_filled(cell.strip())}

    def _in_the_engine(self, *names: str) -> tuple[Engine, list[int]] | None:
        """Only if the columns are at the same places in every part."""
        first, *others = {tuple(map(part.position, names)) for part in self.parts}
        if others or None in first:
            return None
        self._engines = self._engines or [self._start()]
        return (engine, cast(list[int], list(first))) if (engine := self._engines[0]) else None
