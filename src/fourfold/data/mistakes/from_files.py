"""The mistakes of one file or several, which DuckDB sorts beyond the size of memory."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import numpy as np

from fourfold.core.kinds.mistaken import Mistaken
from fourfold.data.cells.in_sql import literal
from fourfold.data.database import Connection
from fourfold.data.file import File
from fourfold.data.mistakes.file_parts import Part, Rereading
from fourfold.data.mistakes.row_filter import RowFilter
from fourfold.data.mistakes.row_tables import Listed, Queried, RowTable

# A mark holds a row's place in the order, then its kind.
_KINDS = 4


class FileRows:
    def __init__(
        self,
        files: list[File],
        row_filter: RowFilter,
        database: Connection,
        stack: ExitStack,
        scratch: Path,
    ) -> None:
        self.database, request = database, row_filter.request
        # Left alone, DuckDB keeps what it has read for as long as there is memory.
        database.execute("SET threads = 1; SET memory_limit = '160MB'")
        self.parts: list[Part] = []
        for at, file in enumerate(files):
            spool = scratch / f"marks{at}"
            self.parts.append(Rereading(file, request, row_filter, database, stack, spool).part())
            request = replace(request, columns=self.parts[0].header.picked)
        self.starts = np.cumsum([0, *(part.size for part in self.parts)])
        moved = [
            part.found._replace(rows=part.found.rows + start)
            for part, start in zip(self.parts, self.starts, strict=False)
        ]
        self.found = Mistaken.joined(moved)
        self.parts = [part._replace(found=Mistaken.joined([])) for part in self.parts]
        # The columns of all the files, each by its name and its rank among those of that name.
        self.keys = list(dict.fromkeys(key for p in self.parts if p.size for key in self._keys(p)))
        self.names = [name for name, _rank in self.keys]

    def table(self, ordered: Mistaken, added: Mapping[str, Sequence[str]]) -> RowTable:
        size = len(ordered.rows)
        marks = np.zeros(self.starts[-1], np.min_scalar_type(_KINDS * (size + 1)))
        marks[ordered.rows] = _KINDS * np.arange(1, size + 1, dtype=marks.dtype) + ordered.kinds
        pieces = zip(self.parts, np.split(marks, self.starts[1:-1]), strict=True)
        picked = [(part, part.marked(own)) for part, own in pieces if part.size]
        names = [*self.names, *added]
        if len(self.parts) == 1 and isinstance(sheet := picked[0][1], Listed):
            order = np.argsort(sheet.columns[-1])
            columns = [[column[at] for at in order] for column in sheet.columns[:-1]]
            columns += [[words[kind] for kind in ordered.kinds] for words in added.values()]
            return replace(sheet, names=names, columns=columns)
        union = " UNION ALL BY NAME ".join(self._aligned(*each) for each in picked)
        cells = [f"c{at}" for at in range(len(self.keys))]
        cells += [
            f"[{', '.join(map(literal, words))}][mark % {_KINDS} + 1]" for words in added.values()
        ]
        selection = ", ".join(f"{cell} AS c{at}" for at, cell in enumerate(cells))
        return Queried(self.database, f"SELECT {selection} FROM ({union}) ORDER BY mark", names)

    def _aligned(self, part: Part, rows: str | Listed) -> str:
        places = {key: at for at, key in enumerate(self.keys)}
        cells = [f"own.c{at} AS c{places[key]}" for at, key in enumerate(self._keys(part))]
        query = rows if isinstance(rows, str) else rows.query()
        return f"SELECT {', '.join(cells)}, own.c{len(cells)}::BIGINT AS mark FROM ({query}) own"

    def _keys(self, part: Part) -> list[tuple[str, int]]:
        """A column that was taken for the first file's has its name, whatever its case."""
        first = self.parts[0].header
        alike = {
            part.header.names[at]: first.names[first.positions[role]]
            for role, at in part.header.positions.items()
        }
        seen: Counter[str] = Counter()
        keys = []
        for name in (alike.get(name, name) for name in part.names):
            keys.append((name, seen[name]))
            seen[name] += 1
        return keys
