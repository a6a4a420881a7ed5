"""Reading columns through DuckDB, which groups them beyond the size of memory."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial, partialmethod
from typing import TYPE_CHECKING, Any

import numpy as np

from fourfold.core.confusion import Array
from fourfold.data.cells.dates import QUARTERS
from fourfold.data.cells.numbers import NO_NUMBER, BadCell, NumberReader, as_stored, check_numbers
from fourfold.data.cells.spelling import MISSING
from fourfold.data.cells.stored_types import Restore, respell
from fourfold.data.count_tables import number_records, read_count_table
from fourfold.data.file import File
from fourfold.data.header import Header
from fourfold.data.readers.empty_rows import ENOUGH_CELLS, empty_is_a_label, shows_padding
from fourfold.data.request import FEATURES, LABELS, NUMBERS, SCORES, Reading, Request
from fourfold.data.rows import (
    BATCH,
    DECIDING,
    Coded,
    PossibleTotals,
    Rows,
    collect,
    find_first_gaps,
    has_scores,
    merged_rows,
)
from fourfold.data.score_grid import Operations, ScoreGrid
from fourfold.data.totals import ANY_HINT, MOST_SEARCHED, hints_at_total
from fourfold.data.workspace import literal

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


# The mark of a column that has shown only whole numbers.
NO_MARK = "none"
UNSEEN = "unseen spelling"
# Up to this many, comparing a cell with each spelling is quicker than looking it up.
_MOST_COMPARED = 8
# These may well first come late.
_GAPS = ("", "NA")


def floor_time_sql(cell: str) -> str:
    for pattern, quarter in QUARTERS.items():
        cell = f"regexp_replace({cell}, {literal(pattern)}, {literal(quarter)})"
    return cell


def mark_of(reader: NumberReader) -> str:
    """The column's decimal mark, `NO_MARK`, or empty if it takes all the cells to tell."""
    return reader.decimal or next(iter(reader.certain), "" if reader.doubtful else NO_MARK)


@dataclass(frozen=True)
class Sql:
    """An expression that takes Python's operators."""

    text: str

    @staticmethod
    def of(value: "Sql | float") -> str:
        # A bare literal would be a DECIMAL, and could not be infinite.
        return value.text if isinstance(value, Sql) else f"'{value!r}'::DOUBLE"

    def _with(self, operator: str, number: float) -> "Sql":
        return Sql(f"({self.text} {operator} {Sql.of(number)})")

    __mul__ = partialmethod(_with, "*")
    __truediv__ = partialmethod(_with, "/")
    __add__ = partialmethod(_with, "+")
    __lt__ = partialmethod(_with, "<")
    __ge__ = partialmethod(_with, ">=")


def call(function: str, *arguments: Sql | float) -> Sql:
    return Sql(f"{function}({', '.join(map(Sql.of, arguments))})")


SQL = Operations(*(partial(call, function) for function in ("abs", "floor", "if")))


def as_number(cell: str, reader: NumberReader) -> str:
    """SQL for the cell as a double, which raises on any cell that needs judgement."""
    mark = mark_of(reader)
    # DuckDB would read 1_0 as ten; and 1.000 may be a thousand, unless others prove the point.
    odd = ["_"] + (["."] if mark != "." or reader.role == "count" else [])
    suspect = " OR ".join(f"contains({cell}, '{text}')" for text in odd)
    digits = f"replace({cell}, ',', '.')" if mark == "," else cell
    number = f"try_cast({digits} AS DOUBLE)"
    # It would also take +-1 and -nan. Ruling those out converts twice, so usual cells skip it.
    is_usual = f"({cell} >= '0' AND {cell} < ':') OR ({cell} >= '-0' AND {cell} < '-:')"
    missing = ", ".join(map(literal, sorted(MISSING | NO_NUMBER | reader.codes)))
    return (
        f"coalesce(CASE WHEN {suspect} THEN NULL WHEN {is_usual} THEN {number} "
        f"WHEN NOT contains({cell}, '+-') THEN nullif({number}, 'nan') END, CAST("
        f"CASE WHEN lower(trim(coalesce({cell}, ''))) IN ({missing}) THEN 'nan' "
        f"ELSE 'not a number: ' || {cell} END AS DOUBLE))"
    )


def code_sql(cell: str, spellings: Sequence[str]) -> str:
    """SQL for the cell's position among spellings, one of which is empty. Any other raises."""
    unseen = f"error('{UNSEEN}')"
    if len(spellings) > _MOST_COMPARED:
        kind = f"ENUM({', '.join(map(literal, spellings))})"
        return f"coalesce(enum_code(try_cast(coalesce({cell}, '') AS {kind})), {unseen})"
    # The gaps come last, since each test is only put to the cells that failed those before it.
    codes = sorted(enumerate(spellings), key=lambda each: each[1] in _GAPS)
    tests = [f"WHEN {cell} = {literal(text)} THEN {code}::UTINYINT" for code, text in codes]
    tests.append(f"WHEN {cell} IS NULL THEN {spellings.index('')}::UTINYINT")
    return f"CASE {' '.join(tests)} ELSE {unseen} END"


def mark_evidence_sql(number: str, cell: str, reader: NumberReader) -> str:
    """SQL for the largest whole number, or for one that may have a thousands separator."""
    if reader.decimal:
        return "NULL"
    if mark_of(reader) == NO_MARK:
        return f"CAST(max(CASE WHEN {_is_real(number, reader)} THEN abs({number}) END) AS VARCHAR)"
    return f"max(CASE WHEN {may_be_thousands(number, cell, reader)} THEN {cell} END)"


def _is_real(number: str, reader: NumberReader) -> str:
    return f"{number} NOT IN ({_doubles({math.nan, math.inf, -math.inf, *reader.coded})})"


def may_be_thousands(number: str, cell: str, reader: NumberReader) -> str:
    mark, real = mark_of(reader), _is_real(number, reader)
    doubtful = rf"regexp_full_match({cell}, '\s*[+-]?[1-9]\d{{0,2}}[{mark}]\d{{3}}\s*')"
    # This spares most numbers the search.
    possible = f"abs({number}) >= 1 AND strlen({cell}) < 16"
    if mark == "," and reader.role not in SCORES:
        doubtful, possible = rf"regexp_matches({cell}, ',\d{{3}}\s*$')", "true"
    return f"CASE WHEN {possible} THEN coalesce({real} AND {doubtful}, false) ELSE false END"


def note_mark_evidence(readers: Mapping[str, NumberReader], signs: Iterable[Iterable[Any]]) -> None:
    for reader, found in zip(readers.values(), signs, strict=False):
        if mark_of(reader) == NO_MARK:
            reader.largest_whole = max((float(cell) for cell in found if cell), default=0.0)
        else:
            reader.read([cell for cell in set(found) if cell])


def gap_kind_sql(role: str, value: str, reading: Reading) -> str:
    """SQL for the cell as text, with one word for all that are plainly no gap, zero or code."""
    text = f"CAST({value} AS VARCHAR)"
    if role in LABELS:
        return text
    if role not in NUMBERS:
        return f"if(regexp_matches({text}, '[0-9]'), 'plain', {text})"
    number = f"try_cast(replace({text}, ',', '.') AS DOUBLE)"
    odd = _doubles(
        {0.0, math.nan, *as_stored(NumberReader.of(role, "", reading).coded, np.float32)}
    )
    return f"if({number} NOT IN ({odd}), 'plain', {text})"


def _doubles(numbers: Iterable[float]) -> str:
    return ", ".join(map(Sql.of, numbers))


Place = Callable[[int], str]

_FIRST_ROWS = 20_000


@dataclass(frozen=True)
class Scan:
    """A relation, and for each of its columns the SQL that gives the cell as text."""

    database: "DuckDBPyConnection"
    relation: str
    cells: list[str]
    # For the columns that are stored as floating point, the SQL that gives the number itself.
    floats: Mapping[int, str]
    # For text: the number of rows, blank ones included, and the SQL that is false for those.
    size: int | None = None
    filled: str = "true"
    # By role: how to restore a label's stored value, and the type of a narrow number.
    restores: Mapping[str, Restore] = field(default_factory=dict)
    narrow: Mapping[str, Any] = field(default_factory=dict)
    # By role: the categories of an ordered group.
    orders: Mapping[str, list[str]] = field(default_factory=dict)
    # Whether to keep the rows in their order too, where that spares reading them again.
    keeps_order: bool = False

    def records(self, selection: str, rest: str = "") -> Iterator[tuple[Any, ...]]:
        result = self.database.execute(f"SELECT {selection} FROM {self.relation} {rest}")
        while batch := result.fetchmany(BATCH):
            yield from batch

    def without_blank_rows(self) -> "Scan":
        return replace(self, relation=f"(SELECT * FROM {self.relation} WHERE {self.filled})")

    def count(self) -> int:
        return int(next(self.without_blank_rows().records("count(*)"))[0])

    def restore_types(self, rows: Rows) -> Rows:
        """The rows that were read from it, with their values spelled as they are stored."""
        respell(rows.text, self.restores)
        rows.narrow = {**rows.narrow, **self.narrow}
        rows.orders = {**rows.orders, **self.orders}
        return rows

    def value(self, role: str, position: int) -> str:
        if role == "time":
            return floor_time_sql(self.cells[position])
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
    """The scan without its empty records if they are padding. Otherwise they are cases."""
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


def read_scan(
    scan: Scan, header: Header, request: Request, file: File, place: Place | None = None
) -> Rows:
    """The requested columns, checked. `place` says where a row is, from its rank."""
    if header.is_count_table:
        records = number_records(scan.records(", ".join(scan.cells)), file.name)
        return scan.restore_types(read_count_table(records, header, request, file.name))
    place = place or file.row
    try:
        rows = add_places(read_columns(scan, header, request), scan, header, request, place)
    except BadCell as bad:
        cells = scan.records(scan.value(bad.role, header.positions[bad.role]))
        ranks = (row for row, (cell,) in enumerate(cells, 1) if cell == bad.value)
        raise bad.located(next(map(place, ranks), file.name), header.picked[bad.role]) from None
    return scan.restore_types(rows)


def add_places(rows: Rows, scan: Scan, header: Header, request: Request, place: Place) -> Rows:
    """The rows, with the places of those that may be refused later: gaps and totals."""
    values = {role: scan.value(role, at) for role, at in header.positions.items()}
    if rows.has_gaps:
        values_at = {role: at for at, role in enumerate(DECIDING.among(values))}
        cells = [values[role] for role in values_at]
        keys = [gap_kind_sql(role, values[role], request.reading) for role in values_at]
        records = ((row, found) for row, _n, *found in _firsts(scan, cells, keys))
        rows.gaps = list(find_first_gaps(records, values_at, request.reading, place))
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
            rows.marked = [PossibleTotals(place(marked[0][0]), totals)]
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
    seen = {role: {row[at] for row in first} for at, role in labels}
    is_long = len(first) == _FIRST_ROWS
    if not has_scores(header.positions):
        streams = scan.keeps_order and is_long and len(labels) == len(header.positions)
        if streams and (rows := read_streamed(scan, header, {}, seen, request.reading)):
            return replace(merged_rows(rows), in_order=rows.in_order)
        counted = scan.records(f"{values}, count(*)", "GROUP BY ALL")
        return collect(counted, header.picked, request.reading, counted=True)
    cells = {
        role: {row[at] for row in first}
        for at, role in enumerate(header.positions)
        if role in NUMBERS
    }
    rows = _read_converted(scan, header, request, cells, seen if is_long else None)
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
    """The rows, under the decimal marks that `cells` prove. None if a number needs judgement."""
    import duckdb

    readers = {role: _prime_reader(role, header, request, found) for role, found in cells.items()}
    if not all(map(mark_of, readers.values())):
        return None
    converted = Reading(date_format=request.reading.date_format)
    with suppress(BadCell, duckdb.ConversionException):
        if request.grid and "score" in readers:
            return _read_on_a_grid(scan, header, readers, request.grid, converted)
        if FEATURES.among(header.positions):
            return _read_row_by_row(scan, header, readers, converted)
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
        if (
            at not in scan.floats
            and mark_of(_prime_reader(role, header, request, found)) == NO_MARK
        ):
            marked = f"WHERE regexp_matches({scan.cells[at]}, '[.,][0-9]') LIMIT {_FIRST_ROWS}"
            found.update(later := [cell for (cell,) in scan.records(scan.cells[at], marked)])
            added = added or bool(later)
    return added


def _prime_reader(role: str, header: Header, request: Request, cells: set[Any]) -> NumberReader:
    """A reader that has seen these cells, or enough of them to be sure of the mark."""
    reader = NumberReader.of(role, header.picked[role], request.reading)
    for cell in () if reader.decimal else cells:
        with suppress(BadCell):
            reader.number(cell or "")
        if reader.certain:
            break
    return reader


def _convert_numbers(
    scan: Scan, header: Header, readers: Mapping[str, NumberReader]
) -> tuple[Scan, dict[str, str], str]:
    """A scan that converts each number once, each role's name in it, and SQL for its marks."""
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
            signs.append(mark_evidence_sql(name, f"{name}_text", reader))
    relation = f"(SELECT {', '.join(selection)} FROM {scan.relation})"
    return replace(scan, relation=relation), names, ", ".join(signs)


def _read_on_a_grid(
    scan: Scan, header: Header, readers: dict[str, NumberReader], grid: ScoreGrid, reading: Reading
) -> Rows:
    scan, names, signs = _convert_numbers(scan, header, readers)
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
    note_mark_evidence(readers, found)
    return replace(rows, readers=readers)


def _read_plain_numbers(
    scan: Scan, header: Header, readers: dict[str, NumberReader], reading: Reading
) -> Rows:
    scan, aliases, signs = _convert_numbers(scan, header, readers)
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
    note_mark_evidence(readers, zip(*(each.tolist() for each in found), strict=True))
    text = {role: Coded(c.codes.repeat(sizes), c.spellings) for role, c in rows.text.items()}
    return Rows(header.picked, text, numbers, readers=readers)


def _read_row_by_row(
    scan: Scan, header: Header, readers: dict[str, NumberReader], reading: Reading
) -> Rows:
    """For features, of which few rows are alike. Text comes as codes, once its values are known."""
    scan, aliases, signs = _convert_numbers(scan, header, readers)
    roles = [role for role in header.positions if role not in NUMBERS]
    lists = "".join(f"list(DISTINCT {aliases[role]}), " for role in roles)
    *distinct, marks = next(scan.records(f"{lists}[{signs}]::VARCHAR[]"))
    note_mark_evidence(readers, ([mark] for mark in marks))
    known = {}
    for at, (role, cells) in enumerate(zip(roles, distinct, strict=True)):
        records = ((cell, 1) for cell in cells or ())
        known[role] = collect(records, {role: header.picked[role]}, reading, counted=True).text[
            role
        ]
        spellings = ", ".join(map(literal, cells or [""]))
        aliases[role] = f"enum_code(CAST({aliases[role]} AS ENUM({spellings}))) AS code{at}"
    query = f"SELECT {', '.join(aliases.values())} FROM {scan.relation}"
    fetched = map(np.asarray, scan.database.execute(query).fetchnumpy().values())
    columns = dict(zip(aliases, fetched, strict=True))
    for role in readers:
        check_numbers(role, columns[role], columns[role])
    text = {role: Coded(c.codes[columns[role]], c.spellings) for role, c in known.items()}
    return Rows(header.picked, text, {role: columns[role] for role in readers}, readers=readers)


# A long table of a few labels and plain scores, which DuckDB can hand over row by row.
# Grouping the scores by label, as any other table needs, takes half as much time and memory again.

_MOST_SPELLINGS = 12


def read_streamed(
    scan: Scan,
    header: Header,
    readers: Mapping[str, NumberReader],
    seen: Mapping[str, set[str | None]],
    reading: Reading,
) -> Rows | None:
    """The rows, fetched without grouping. None if a label or the decimal mark is not yet known.

    `seen` has the labels of the first rows.
    """
    import duckdb

    places = header.positions
    is_marked = (
        r.decimal or r.certain or places[role] in scan.floats for role, r in readers.items()
    )
    are_few = (1 < len(cells) <= _MOST_SPELLINGS for cells in seen.values())
    if not (all(role in SCORES for role in readers) and all(is_marked) and all(are_few)):
        return None
    known = {role: sorted({*filter(None, cells)}.union(_GAPS)) for role, cells in seen.items()}
    inner, selection = [], []
    for at, (role, spellings) in enumerate(known.items()):
        inner.append(f"{scan.value(role, places[role])} AS label{at}")
        selection.append(code_sql(f"label{at}", spellings))
    for at, (role, reader) in enumerate(readers.items()):
        cell, stored = scan.cells[places[role]], scan.floats.get(places[role])
        number = f"coalesce({stored}, 'nan')" if stored else as_number(cell, reader)
        inner += [f"{number} AS number{at}", f"{cell} AS text{at}"]
        is_sure = stored or reader.decimal
        doubt = "false" if is_sure else may_be_thousands(f"number{at}", f"text{at}", reader)
        selection += [f"number{at}", doubt]
    named = ", ".join(f"{sql} AS column{at}" for at, sql in enumerate(selection))
    query = f"SELECT {named} FROM (SELECT {', '.join(inner)} FROM {scan.relation})"
    # With less, one thread waits for the rows of another to be taken.
    scan.database.execute(f"SET max_streaming_buffer_size = '{8 if readers else 4}MB'")
    try:
        columns = map(np.asarray, scan.database.execute(query).fetchnumpy().values())
    except duckdb.InvalidInputException:
        return None
    text = {
        role: _code_streamed(role, header, next(columns), known[role], reading) for role in known
    }
    scores = {}
    for role, reader in readers.items():
        scores[role] = next(columns)
        for doubtful in scores[role][next(columns)][:1]:
            reader.read([f"{doubtful:.3f}".replace(".", mark_of(reader))])
    in_order = Rows(dict(header.picked), dict(text), dict(scores)) if scan.keeps_order else None
    return Rows(header.picked, text, scores, readers=dict(readers), in_order=in_order)


def _code_streamed(
    role: str, header: Header, codes: Array, known: list[str], reading: Reading
) -> Coded:
    used = [code for code in range(len(known)) if (codes == code).any()]
    records = ((known[code], 1) for code in used)
    found = collect(records, {role: header.picked[role]}, reading, counted=True).text[role]
    moved = np.zeros(256, np.uint8)
    moved[used] = found.codes
    # An index would first be copied as 64-bit integers.
    translated = bytearray(codes.data).translate(moved.tobytes())
    return Coded(np.frombuffer(translated, np.uint8), found.spellings)
