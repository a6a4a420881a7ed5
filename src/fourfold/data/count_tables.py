"""Sources whose rows are whole tables: columns tp, fp, fn and tn."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from fourfold.core.confusion import Array
from fourfold.data.cells.numbers import BadCell, NumberReader
from fourfold.data.cells.spelling import is_number
from fourfold.data.header import CELLS, HITS_AND_TOTALS, Header
from fourfold.data.request import Request
from fourfold.data.rows import Coded, Rows, check_time_column, read_numbers
from fourfold.data.totals import TableRow
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.text import quoted, spell

# Where a row is, as a message names it, and all its cells.
Placed = tuple[str, Sequence[Any]]


def number_records(records: Iterable[Sequence[Any]], source: str) -> Iterator[Placed]:
    """Each record with its place, for sources whose rows have no line number."""
    for rank, record in enumerate(records, 1):
        yield _("{file}, row {row}").format(file=source, row=rank), record


def read_count_table(
    records: Iterable[Placed], header: Header, request: Request, source: str
) -> Rows:
    # Its groups and studies have spellings all the same.
    of_labels = asdict(request.labels) | {"spellings": None}
    if given := [keyword for keyword, value in of_labels.items() if value]:
        raise InputError(
            _("{source} is a table of counts: it has no labels for --positive and the like."),
            "idle_option",
            given[0],
            source=source,
        )
    table = list(records)
    places = [place for place, _row in table]
    cells = {role: [row[at] for _place, row in table] for role, at in header.positions.items()}
    found = {
        role: _counts(cells.pop(role), header.picked[role], places, request)
        for role in (CELLS if "fp" in cells else HITS_AND_TOTALS)
    }
    if "fp" not in found:
        found |= _errors(found, header, places)
    counts = np.column_stack([found[role] for role in CELLS])
    text = {role: Coded.of([cell for cell in cells[role] for _ in CELLS]) for role in cells}
    try:
        text = check_time_column(text, request.reading)
    except BadCell as bad:
        at = [*map(spell, cells["time"])].index(str(bad.value))
        raise bad.located(places[at], header.picked["time"]) from None
    text["truth"] = Coded(np.tile([1, 0, 1, 0], len(table)), ["0", "1"])
    text["pred"] = Coded(np.tile([1, 1, 0, 0], len(table)), ["0", "1"])
    names = {role: header.picked.get(role, role) for role in ("truth", "pred", "count", *cells)}
    rows = [TableRow(place, _captions(row)) for place, row in table]
    return Rows(names, text, {"count": counts.ravel()}, table=rows)


def _errors(found: dict[str, Array], header: Header, places: list[str]) -> dict[str, Array]:
    """The misses and false alarms, from the right answers and their totals."""
    errors = {}
    for error, hits, total in (("fn", "tp", "cases"), ("fp", "tn", "controls")):
        errors[error] = found[total] - found[hits]
        for at in np.flatnonzero(errors[error] < 0):
            raise InputError(
                _("{place}: {hits} is more than {total}, of which it is a part. Correct the row."),
                "bad_row",
                place=places[at],
                hits=quoted(header.picked[hits]),
                total=quoted(header.picked[total]),
            )
    return errors


def _captions(row: Sequence[Any]) -> tuple[str, ...]:
    texts = (spell(cell).strip() for cell in row)
    return tuple(text for text in texts if not is_number("".join(text.split())))


def _counts(cells: list[Any], name: str, places: list[str], request: Request) -> Array:
    reader = NumberReader("count", name, request.reading.decimal)
    try:
        counts = read_numbers(cells, reader)
        reader.finish(counts)
    except BadCell as bad:
        at = next((at for at, cell in enumerate(cells) if cell == bad.value), 0)
        raise bad.located(places[at], name) from None
    if np.isnan(counts).any():
        raise InputError(
            _(
                "{place}: column {name} has an empty cell. Write 0 where there is no case, or "
                "remove the row if it is a note."
            ),
            "missing_values",
            place=places[int(np.isnan(counts).argmax())],
            name=quoted(name),
        )
    return counts
