"""A long table of a few labels and plain scores, which DuckDB can hand over row by row.

Grouping the scores by label, as any other table needs, takes half as much time and memory again.
"""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import duckdb
import numpy as np

from fourfold.core.confusion import Array
from fourfold.data.cells.in_sql import as_number, literal, mark_of, may_be_thousands
from fourfold.data.cells.numbers import NumberReader
from fourfold.data.header import Header
from fourfold.data.request import SCORES, Reading
from fourfold.data.rows import Coded, Rows, collect

if TYPE_CHECKING:
    from fourfold.data.readers.duck import Scan

_MOST_SPELLINGS = 12
# These may well first come late.
_GAPS = ("", "NA")


def read_streamed(
    scan: "Scan",
    header: Header,
    readers: Mapping[str, NumberReader],
    seen: Mapping[str, set[str | None]],
    reading: Reading,
) -> Rows | None:
    """`seen` has the first rows' labels. None if they, or the decimal mark, are not all known."""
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
        inner.append(f"coalesce({scan.value(role, places[role])}, '') AS label{at}")
        codes = " ".join(f"WHEN {literal(each)} THEN {code}" for code, each in enumerate(spellings))
        selection.append(f"CAST(CASE label{at} {codes} ELSE error('unseen') END AS UTINYINT)")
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
    scan.database.execute("SET max_streaming_buffer_size = '32MB'")
    try:
        columns = map(np.asarray, scan.database.execute(query).fetchnumpy().values())
    except duckdb.InvalidInputException:
        return None
    text = {role: _coded(role, header, next(columns), known[role], reading) for role in known}
    scores = {}
    for role, reader in readers.items():
        scores[role] = next(columns)
        for doubtful in scores[role][next(columns)][:1]:
            reader.read([f"{doubtful:.3f}".replace(".", mark_of(reader))])
    return Rows(header.picked, text, scores, readers=dict(readers))


def _coded(role: str, header: Header, codes: Array, known: list[str], reading: Reading) -> Coded:
    used = [code for code in range(len(known)) if (codes == code).any()]
    records = ((known[code], 1) for code in used)
    found = collect(records, {role: header.picked[role]}, reading, counted=True).text[role]
    moved = np.zeros(256, np.uint8)
    moved[used] = found.codes
    # An index would first be copied as 64-bit integers.
    translated = bytearray(codes.tobytes().translate(moved.tobytes()))
    return Coded(np.frombuffer(translated, np.uint8), found.spellings)
