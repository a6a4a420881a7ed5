"""Numbers that are text, as DuckDB's SQL reads them wherever `NumberReader` would agree."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial, partialmethod
from typing import Any

import numpy as np

from fourfold.data.cells.numbers import NO_NUMBER, NumberReader, as_stored
from fourfold.data.cells.spelling import MISSING
from fourfold.data.request import LABELS, NUMBERS, SCORES, Reading
from fourfold.data.score_grid import Operations

# The mark of a column that has shown only whole numbers.
NO_MARK = "none"


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def coarse_time(cell: str) -> str:
    from fourfold.data.cells.dates import QUARTERS

    for pattern, quarter in QUARTERS.items():
        cell = f"regexp_replace({cell}, {literal(pattern)}, {literal(quarter)})"
    return cell


def mark_of(reader: NumberReader) -> str:
    """Empty if it takes all the cells to tell."""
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
    """SQL that raises on any cell that needs judgement."""
    mark = mark_of(reader)
    # DuckDB would read 1_0 as ten; and 1.000 may be a thousand, unless others prove the point.
    odd = ["_", "+-"] + (["."] if mark != "." or reader.role == "count" else [])
    suspect = " OR ".join(f"contains({cell}, '{text}')" for text in odd)
    digits = f"replace({cell}, ',', '.')" if mark == "," else cell
    number = f"nullif(try_cast({digits} AS DOUBLE), 'nan')"
    missing = ", ".join(map(literal, sorted(MISSING | NO_NUMBER | reader.codes)))
    return (
        f"coalesce(CASE WHEN {suspect} THEN NULL ELSE {number} END, CAST("
        f"CASE WHEN lower(trim(coalesce({cell}, ''))) IN ({missing}) THEN 'nan' "
        f"ELSE 'not a number: ' || {cell} END AS DOUBLE))"
    )


def sign_of_mark(number: str, cell: str, reader: NumberReader) -> str:
    """An aggregate for `note_signs`: the largest whole number, or one that may have thousands."""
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


def note_signs(readers: Mapping[str, NumberReader], signs: Iterable[Iterable[Any]]) -> None:
    for reader, found in zip(readers.values(), signs, strict=False):
        if mark_of(reader) == NO_MARK:
            reader.largest_whole = max((float(cell) for cell in found if cell), default=0.0)
        else:
            reader.read([cell for cell in set(found) if cell])


def rough_kind(role: str, value: str, reading: Reading) -> str:
    """The cell as text, or one word for all those that are plainly no gap, zero or code."""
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
