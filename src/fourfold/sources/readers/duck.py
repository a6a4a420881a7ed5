"""Reading columns through DuckDB, which groups them beyond the size of memory."""

import glob
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial, partialmethod
from pathlib import Path
from typing import Any

import duckdb
import numpy as np

from fourfold.i18n import _
from fourfold.sources.cells.numbers import BadCell, NumberReader, check_numbers
from fourfold.sources.cells.spelling import MISSING
from fourfold.sources.count_tables import by_rank, read_count_table
from fourfold.sources.file import File
from fourfold.sources.header import Header
from fourfold.sources.progress import progress
from fourfold.sources.request import NUMBERS, Reading, Request
from fourfold.sources.rows import BATCH, Coded, Rows, collect, has_scores
from fourfold.sources.score_grid import Operations, ScoreGrid

Connection = duckdb.DuckDBPyConnection

_FIRST_ROWS = 20_000
_MISSING_WORDS = ", ".join(f"'{word}'" for word in sorted(MISSING))


@contextmanager
def connect(file: File) -> Iterator[Connection]:
    """A database that cannot reach the network, and leaves nothing behind."""
    with tempfile.TemporaryDirectory() as spill:
        settings: dict[str, Any] = {
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "python_enable_replacements": False,
            "enable_external_file_cache": False,
            "temp_directory": spill,
        }
        with duckdb.connect(config=settings) as database:
            database.execute(
                "SET enable_progress_bar = true; SET enable_progress_bar_print = false"
            )

            def share_done() -> float | None:
                percent = database.query_progress()
                return percent / 100 if percent >= 0 else None

            try:
                with progress(file.name, share_done):
                    yield database
            except (RuntimeError, duckdb.InterruptException) as error:
                database.interrupt()
                if "interrupt" in str(error).lower():
                    raise KeyboardInterrupt from None
                raise


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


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

    def records(self, selection: str, rest: str = "") -> Iterator[tuple[Any, ...]]:
        result = self.database.execute(f"SELECT {selection} FROM {self.relation} {rest}")
        while batch := result.fetchmany(BATCH):
            yield from batch

    def value(self, role: str, position: int) -> str:
        return (self.floats.get(position) if role in NUMBERS else None) or self.cells[position]


def read_scan(scan: Scan, header: Header, request: Request, file: File) -> Rows:
    """For sources whose rows have a rank but no line number."""
    if header.is_count_table:
        records = by_rank(scan.records(", ".join(scan.cells)), file.name)
        return read_count_table(records, header, request, file.name)
    try:
        return read_columns(scan, header, request)
    except BadCell as bad:
        cells = scan.records(scan.value(bad.role, header.positions[bad.role]))
        rows = (row for row, (cell,) in enumerate(cells, 1) if cell == bad.value)
        places = (_("{file}, row {row}").format(file=file.name, row=row) for row in rows)
        raise bad.located(next(places, file.name), header.picked[bad.role]) from None


def read_columns(scan: Scan, header: Header, request: Request) -> Rows:
    values = ", ".join(scan.value(role, at) for role, at in header.positions.items())
    decimal = request.reading.decimal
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
    marks = {
        role: decimal or _decimal_mark({row[at] for row in first}, role)
        for at, role in enumerate(header.positions)
        if role in NUMBERS
    }
    with suppress(BadCell, duckdb.ConversionException):
        if all(marks.values()) and request.grid and "score" in marks:
            return _read_on_a_grid(scan, header, marks, request.grid)
        if all(marks.values()):
            return _read_plain_numbers(scan, header, marks)
    return collect(scan.records(values), header.picked, request.reading)


def _decimal_mark(cells: set[Any], role: str) -> str:
    """The mark that the first cells prove. Empty if it takes all the cells to tell."""
    reader = NumberReader(role, "", None)
    for cell in cells:
        with suppress(BadCell):
            reader.read([cell or ""])
        if reader.certain:
            return next(iter(reader.certain))
    return "" if reader.doubtful else "."


@dataclass(frozen=True)
class _Sql:
    """An expression that takes Python's operators."""

    text: str

    @staticmethod
    def of(value: "_Sql | float") -> str:
        # A bare literal would be a DECIMAL, and could not be infinite.
        return value.text if isinstance(value, _Sql) else f"'{value!r}'::DOUBLE"

    def _with(self, operator: str, number: float) -> "_Sql":
        return _Sql(f"({self.text} {operator} {_Sql.of(number)})")

    __mul__ = partialmethod(_with, "*")
    __truediv__ = partialmethod(_with, "/")
    __add__ = partialmethod(_with, "+")
    __lt__ = partialmethod(_with, "<")
    __ge__ = partialmethod(_with, ">=")


def _call(function: str, *arguments: _Sql | float) -> _Sql:
    return _Sql(f"{function}({', '.join(map(_Sql.of, arguments))})")


_SQL = Operations(*(partial(_call, function) for function in ("abs", "floor", "if")))


def _read_on_a_grid(scan: Scan, header: Header, marks: Mapping[str, str], grid: ScoreGrid) -> Rows:
    values = {
        role: _number(scan, role, at, marks[role]) if role in marks else scan.cells[at]
        for role, at in header.positions.items()
    }
    values["score"] = grid.turned(_Sql(values["score"])).text
    # In a query of their own, so that a score is not converted again for each key.
    names = {role: f"r{position}" for position, role in enumerate(values)}
    converted = ", ".join(f"{values[role]} AS {name}" for role, name in names.items())
    scan = replace(scan, relation=f"(SELECT {converted} FROM {scan.relation})")
    keys = [name for role, name in names.items() if role != "score"]
    keys += [key.text for key in grid.keys(_Sql(names["score"]), _SQL)]
    lowest = grid.turned(_call("min", _Sql(names["score"])))
    selection = ", ".join((names | {"score": lowest.text}).values())
    counted = scan.records(f"{selection}, count(*)", f"GROUP BY {', '.join(keys)}")
    return collect(counted, header.picked, Reading(), counted=True)


def _read_plain_numbers(scan: Scan, header: Header, marks: Mapping[str, str]) -> Rows:
    """Let DuckDB convert the numbers. Any that needs judgement raises, to be read as text."""
    text_roles = [role for role in header.positions if role not in NUMBERS]
    selection = [f"coalesce({scan.cells[header.positions[role]]}, '')" for role in text_roles]
    selection += [
        f"list({_number(scan, role, header.positions[role], marks[role])})" for role in marks
    ]
    aliased = ", ".join(f"{sql} AS r{position}" for position, sql in enumerate(selection))
    query = f"SELECT {aliased} FROM {scan.relation} GROUP BY ALL"
    columns = list(scan.database.execute(query).fetchnumpy().values())
    keys = zip(*(column.tolist() for column in columns[: len(text_roles)]), strict=True)
    lists = dict(zip(marks, columns[len(text_roles) :], strict=True))
    sizes = [len(numbers) for numbers in next(iter(lists.values()))]
    names = {role: header.picked[role] for role in text_roles}
    rows = collect(((*key, 1) for key in keys), names, Reading(), counted=True)
    numbers = {role: np.concatenate([np.zeros(0), *column]) for role, column in lists.items()}
    for role, column in numbers.items():
        check_numbers(role, column, column)
    text = {role: Coded(c.codes.repeat(sizes), c.spellings) for role, c in rows.text.items()}
    return replace(rows, names=header.picked, text=text, numbers=numbers, repeats=None)


def _number(scan: Scan, role: str, position: int, mark: str) -> str:
    if position in scan.floats:
        return f"coalesce({scan.floats[position]}, 'nan')"
    cell = scan.cells[position]
    # DuckDB would read 1_0 as ten; and 1.000 may be a thousand where it is a count.
    odd = ["_", "+-"] + (["."] if mark == "," or role == "count" else [])
    suspect = " OR ".join(f"contains({cell}, '{text}')" for text in odd)
    digits = f"replace({cell}, ',', '.')" if mark == "," else cell
    number = f"nullif(try_cast({digits} AS DOUBLE), 'nan')"
    return (
        f"coalesce(CASE WHEN {suspect} THEN NULL ELSE {number} END, CAST("
        f"CASE WHEN lower(trim(coalesce({cell}, ''))) IN ({_MISSING_WORDS}) THEN 'nan' "
        f"ELSE 'not a number: ' || {cell} END AS DOUBLE))"
    )
