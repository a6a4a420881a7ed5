"""Reading columns through DuckDB, which groups them beyond the size of memory."""

import glob
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import duckdb
import numpy as np

from fourfold.data.cells.gaps import DECIDING, first_gaps
from fourfold.data.cells.in_sql import (
    NO_MARK,
    SQL,
    Sql,
    as_number,
    call,
    coarse_time,
    literal,
    mark_of,
    note_signs,
    rough_kind,
    sign_of_mark,
)
from fourfold.data.cells.numbers import BadCell, NumberReader, check_numbers
from fourfold.data.count_tables import by_rank, read_count_table
from fourfold.data.database import Connection
from fourfold.data.file import File
from fourfold.data.header import Header
from fourfold.data.readers.empty_rows import ENOUGH_CELLS, empty_is_a_label, shows_padding
from fourfold.data.readers.streaming import read_streamed
from fourfold.data.request import NUMBERS, Reading, Request
from fourfold.data.rows import BATCH, Coded, Marked, Rows, collect, has_scores
from fourfold.data.score_grid import ScoreGrid
from fourfold.data.totals import ANY_HINT, MOST_SEARCHED, hints_at_total
from fourfold.i18n import _

Place = Callable[[int], str]

_FIRST_ROWS = 20_000


def path_literal(path: Path) -> str:
    return literal(glob.escape(str(path)))


@dataclass(frozen=True)
class Scan:
    """A relation, and for each of its columns the SQL that gives the cell as text."""

    database: Connection
    relation: str
    cells: list[str]
    # For the columns that are stored as floating point, the SQL that gives the number itself.
    floats: Mapping[int, str]
    # For text: the number of rows, blank ones included, and the SQL that is false for those.
    size: int | None = None
    filled: str = "true"

    def records(self, selection: str, rest: str = "") -> Iterator[tuple[Any, ...]]:
        result = self.database.execute(f"SELECT {selection} FROM {self.relation} {rest}")
        while batch := result.fetchmany(BATCH):
            yield from batch

    def without_blank_rows(self) -> "Scan":
        return replace(self, relation=f"(SELECT * FROM {self.relation} WHERE {self.filled})")

    def count(self) -> int:
        return int(next(self.without_blank_rows().records("count(*)"))[0])

    def value(self, role: str, position: int) -> str:
        if role == "time":
            return coarse_time(self.cells[position])
        return (self.floats.get(position) if role in NUMBERS else None) or self.cells[position]


def is_padded(scan: Scan, header: Header, request: Request) -> bool:
    """Whether a column shows that the rows with nothing in them are no cases."""
    rows = scan.without_blank_rows()
    checks = ", ".join(f"bool_and({_has_value(scan, at)})" for at in range(len(scan.cells)))
    for at, is_full in enumerate(next(rows.records(checks))):
        # The first rows of an id settle it, before all its values are gathered.
        for limit in (f"LIMIT {_FIRST_ROWS}", "") if is_full else ():
            some = replace(rows, relation=f"(FROM {rows.relation} {limit})")
            cells = some.records(f"DISTINCT {scan.cells[at]}", f"LIMIT {ENOUGH_CELLS}")
            if shows_padding({at: [cell for (cell,) in cells]}, header, request):
                return True
    return False


def without_padding(scan: Scan, header: Header, request: Request) -> Scan:
    """For a source of records, in which an empty one is otherwise a case."""
    if header.is_count_table or not empty_is_a_label(request):
        return scan
    filled = " OR ".join(_has_value(scan, at) for at in range(len(scan.cells)))
    has_empty_rows = list(scan.records("1", f"WHERE NOT ({filled}) LIMIT 1"))
    marked = replace(scan, filled=filled)
    if has_empty_rows and is_padded(marked, header, request):
        return replace(scan, relation=marked.without_blank_rows().relation)
    return scan


def _has_value(scan: Scan, position: int) -> str:
    cell = scan.cells[position]
    cell = f"nullif({cell}, 'nan')" if position in scan.floats else cell
    return rf"regexp_matches(coalesce({cell}, ''), '[^\s\p{{Z}}]')"


def row_of(file: File, row: int) -> str:
    return _("{file}, row {row}").format(file=file.name, row=row)


def read_scan(
    scan: Scan, header: Header, request: Request, file: File, place: Place | None = None
) -> Rows:
    """For sources whose rows have a rank but no line number. `place` says where a row is."""
    if header.is_count_table:
        records = by_rank(scan.records(", ".join(scan.cells)), file.name)
        return read_count_table(records, header, request, file.name)
    place = place or partial(row_of, file)
    try:
        return with_places(read_columns(scan, header, request), scan, header, request, place)
    except BadCell as bad:
        cells = scan.records(scan.value(bad.role, header.positions[bad.role]))
        rows = (row for row, (cell,) in enumerate(cells, 1) if cell == bad.value)
        raise bad.located(next(map(place, rows), file.name), header.picked[bad.role]) from None


def with_places(rows: Rows, scan: Scan, header: Header, request: Request, place: Place) -> Rows:
    """With the rows that may have to be refused later on: those with gaps, and totals."""
    values = {role: scan.value(role, at) for role, at in header.positions.items()}
    if rows.has_gaps:
        values_at = {role: at for at, role in enumerate(DECIDING.among(values))}
        cells = [values[role] for role in values_at]
        keys = [rough_kind(role, values[role], request.reading) for role in values_at]
        records = ((row, found) for row, _n, *found in _firsts(scan, cells, keys))
        rows.gaps = list(first_gaps(records, values_at, request.reading, place))
    if may_have_totals(scan, header):
        hints = [f"if({_hints(cell)}, {cell}, NULL)" for cell in _captions(scan, header)]
        cells = [*values.values(), *hints]
        marked = [
            (row, (*found[: len(values)], repeats))
            for row, repeats, *found in _firsts(
                scan, cells, cells, f"coalesce({', '.join(hints)}) NOTNULL"
            )
            if any(hints_at_total(cell or "") for cell in found[len(values) :])
        ]
        if marked:
            totals = collect(
                (r for _row, r in marked), header.picked, request.reading, counted=True
            )
            rows.marked = [Marked(place(marked[0][0]), totals)]
    return rows


def may_have_totals(scan: Scan, header: Header) -> bool:
    if "count" not in header.positions or not (captions := _captions(scan, header)):
        return False
    hinting = _hints(f"concat_ws(' ', {', '.join(captions)})")
    return bool(list(scan.records("1", f"WHERE {hinting} LIMIT 1")))


def _captions(scan: Scan, header: Header) -> list[str]:
    numbers = {*scan.floats, *(at for role, at in header.positions.items() if role in NUMBERS)}
    return [cell for at, cell in enumerate(scan.cells) if at not in numbers][:MOST_SEARCHED]


def _hints(text: str) -> str:
    return f"regexp_matches({text}, {literal(ANY_HINT)})"


def _firsts(
    scan: Scan, cells: list[str], keys: list[str], condition: str = "true"
) -> Iterator[tuple[Any, ...]]:
    """For each value of the keys: the rank of its first row, its number of rows, and that row."""
    named = [f"{sql} AS v{at}" for at, sql in enumerate([*cells, *keys])]
    ranked = f"SELECT row_number() OVER () AS n, {condition} AS kept, {', '.join(named)}"
    firsts = ", ".join(f"arg_min_null(v{at}, n)" for at in range(len(cells)))
    groups = ", ".join(f"v{at}" for at in range(len(cells), len(named)))
    return replace(scan, relation=f"({ranked} FROM {scan.relation})").records(
        f"min(n), count(*), {firsts}", f"WHERE kept GROUP BY {groups} ORDER BY 1"
    )


def read_columns(scan: Scan, header: Header, request: Request) -> Rows:
    values = ", ".join(scan.value(role, at) for role, at in header.positions.items())
    # A wrong column shows in the first rows, before millions of distinct values are grouped.
    first = list(scan.records(values, f"LIMIT {_FIRST_ROWS}"))
    labels = [(at, role) for at, role in enumerate(header.positions) if role not in NUMBERS]
    collect(
        (tuple(row[at] for at, _role in labels) for row in first),
        {role: header.picked[role] for _at, role in labels},
        request.reading,
    )
    if not has_scores(header.positions):
        counted = scan.records(f"{values}, count(*)", "GROUP BY ALL")
        return collect(counted, header.picked, request.reading, counted=True)
    cells = {
        role: {row[at] for row in first}
        for at, role in enumerate(header.positions)
        if role in NUMBERS
    }
    seen = {role: {row[at] for row in first} for at, role in labels}
    rows = _read_converted(
        scan, header, request, cells, seen if len(first) == _FIRST_ROWS else None
    )
    if rows is None and _add_later_marks(scan, header, request, cells):
        rows = _read_converted(scan, header, request, cells)
    return collect(scan.records(values), header.picked, request.reading) if rows is None else rows


def _read_converted(
    scan: Scan,
    header: Header,
    request: Request,
    cells: Mapping[str, set[Any]],
    labels: Mapping[str, set[Any]] | None = None,
) -> Rows | None:
    """With the decimal marks that `cells` prove. None if a number needs judgement."""
    readers = {role: _shown(role, header, request, found) for role, found in cells.items()}
    if not all(map(mark_of, readers.values())):
        return None
    converted = Reading(date_format=request.reading.date_format)
    with suppress(BadCell, duckdb.ConversionException):
        if request.grid and "score" in readers:
            return _read_on_a_grid(scan, header, readers, request.grid, converted)
        rows = None if labels is None else read_streamed(scan, header, readers, labels, converted)
        return rows or _read_plain_numbers(scan, header, readers, converted)
    return None


def _add_later_marks(
    scan: Scan, header: Header, request: Request, cells: Mapping[str, set[Any]]
) -> bool:
    """Whether a column that starts with whole numbers has decimals further down."""
    added = False
    for role, found in cells.items():
        at = header.positions[role]
        if at not in scan.floats and mark_of(_shown(role, header, request, found)) == NO_MARK:
            marked = f"WHERE regexp_matches({scan.cells[at]}, '[.,][0-9]') LIMIT {_FIRST_ROWS}"
            found.update(later := [cell for (cell,) in scan.records(scan.cells[at], marked)])
            added = added or bool(later)
    return added


def _shown(role: str, header: Header, request: Request, cells: set[Any]) -> NumberReader:
    """A reader that has seen these cells, or enough of them to be sure of the mark."""
    reader = NumberReader.of(role, header.picked[role], request.reading)
    for cell in () if reader.decimal else cells:
        with suppress(BadCell):
            reader.number(cell or "")
        if reader.certain:
            break
    return reader


def _converted(
    scan: Scan, header: Header, readers: Mapping[str, NumberReader]
) -> tuple[Scan, dict[str, str], str]:
    """A query of their own, so that a number is converted once; and each role's name in it.

    The last is an aggregate for `note_signs`: of each column, what else bears on its decimal mark.
    """
    names = {role: f"r{position}" for position, role in enumerate(header.positions)}
    selection, signs = [], []
    for role, at in header.positions.items():
        name = names[role]
        if role not in readers:
            selection.append(f"coalesce({scan.value(role, at)}, '') AS {name}")
            continue
        reader = readers[role]
        if at in scan.floats:
            selection.append(f"coalesce({scan.floats[at]}, 'nan') AS {name}")
            signs.append("NULL")
        else:
            cell = scan.cells[at]
            selection += [f"{as_number(cell, reader)} AS {name}", f"{cell} AS {name}_text"]
            signs.append(sign_of_mark(name, f"{name}_text", reader))
    relation = f"(SELECT {', '.join(selection)} FROM {scan.relation})"
    return replace(scan, relation=relation), names, ", ".join(signs)


def _read_on_a_grid(
    scan: Scan, header: Header, readers: dict[str, NumberReader], grid: ScoreGrid, reading: Reading
) -> Rows:
    scan, names, signs = _converted(scan, header, readers)
    oriented = grid.oriented(Sql(names["score"]))
    keys = [name for role, name in names.items() if role != "score"]
    keys += [key.text for key in grid.keys(oriented, SQL)]
    selection = ", ".join((names | {"score": grid.oriented(call("min", oriented)).text}).values())
    found: list[set[Any]] = [set() for _reader in readers]

    def counted() -> Iterator[tuple[Any, ...]]:
        for record in scan.records(
            f"{selection}, {signs}, count(*)", f"GROUP BY {', '.join(keys)}"
        ):
            for cells, cell in zip(found, record[len(names) :], strict=False):
                cells.add(cell)
            yield record

    rows = collect(counted(), header.picked, reading, counted=True)
    note_signs(readers, found)
    return replace(rows, readers=readers)


def _read_plain_numbers(
    scan: Scan, header: Header, readers: dict[str, NumberReader], reading: Reading
) -> Rows:
    scan, aliases, signs = _converted(scan, header, readers)
    text_roles = [role for role in header.positions if role not in NUMBERS]
    selection = [aliases[role] for role in text_roles]
    groups = f"GROUP BY {', '.join(selection)}" if selection else "HAVING count(*) > 0"
    selection += [f"list({aliases[role]}) AS list_{aliases[role]}" for role in readers]
    query = f"SELECT {', '.join(selection)}, [{signs}]::VARCHAR[] FROM {scan.relation} {groups}"
    *columns, found = scan.database.execute(query).fetchnumpy().values()
    lists = dict(zip(readers, columns[len(text_roles) :], strict=True))
    sizes = [len(numbers) for numbers in next(iter(lists.values()))]
    keys = zip(*(column.tolist() for column in columns[: len(text_roles)]), sizes, strict=True)
    names = {role: header.picked[role] for role in text_roles}
    rows = collect(keys, names, reading, counted=True)
    numbers = {role: np.concatenate([np.zeros(0), *column]) for role, column in lists.items()}
    for role, column in numbers.items():
        check_numbers(role, column, column)
    note_signs(readers, zip(*(each.tolist() for each in found), strict=True))
    text = {role: Coded(c.codes.repeat(sizes), c.spellings) for role, c in rows.text.items()}
    return Rows(header.picked, text, numbers, readers=readers)
