"""Sources whose rows are whole tables: columns tp, fp, fn and tn."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.sources.header import COUNT_NAMES, Header
from fourfold.sources.numbers import BadCell, NumberReader
from fourfold.sources.request import LabelRules, Request
from fourfold.sources.rows import Coded, Rows, read_numbers
from fourfold.sources.spelling import spell
from fourfold.stats.counts import Array
from fourfold.text import fold, quoted

_TOTAL_WORDS = {"total", "totals", "totaux", "subtotal", "sous-total"}
_WHOLE_WORDS = {"all", "overall", "sum", "pooled", "tous", "toutes", "ensemble", "somme", "global"}


def read_count_table(
    records: Iterable[Sequence[Any]], header: Header, request: Request, source: str
) -> Rows:
    """Records hold every column, since any of them may say that a row is a total."""
    if request.labels != LabelRules():
        raise InputError(
            _("{source} is a table of counts: it has no labels for --positive and the like."),
            source=source,
        )
    table = list(records)
    cells = {role: [row[at] for row in table] for role, at in header.positions.items()}
    counts = np.column_stack(
        [_counts(cells.pop(cell), header.picked[cell], request, source) for cell in COUNT_NAMES]
    )
    _refuse_total(table, counts, source)
    text = {role: Coded.of([cell for cell in cells[role] for _ in COUNT_NAMES]) for role in cells}
    text["truth"] = Coded(np.tile([1, 0, 1, 0], len(table)), ["0", "1"])
    text["pred"] = Coded(np.tile([1, 1, 0, 0], len(table)), ["0", "1"])
    names = {role: header.picked.get(role, role) for role in ("truth", "pred", "count", *cells)}
    return Rows(names, text, {"count": counts.ravel()}, table_rows=len(table))


def _counts(cells: list[Any], name: str, request: Request, source: str) -> Array:
    reader = NumberReader("count", name, request.reading.decimal)
    try:
        counts = read_numbers(cells, reader)
        reader.finish(counts)
    except BadCell as bad:
        raise bad.located(source, name) from None
    if np.isnan(counts).any():
        raise InputError(
            _("In {source}, column {name} has an empty cell. Write 0 where there is no case."),
            source=source,
            name=quoted(name),
        )
    return counts


def _refuse_total(table: list[Sequence[Any]], counts: Array, source: str) -> None:
    filled = counts.any(axis=1)
    sums_the_rest = (2 * counts == counts.sum(axis=0)).all(axis=1) & filled
    for position, row in enumerate(table if len(table) > 1 else []):
        words = {word for cell in row for word in fold(spell(cell)).split()}
        # Of two equal rows, either is the sum of the rest; only its name can tell.
        by_sum = sums_the_rest[position] and (filled.sum() > 2 or words & _WHOLE_WORDS)
        if by_sum or (words & _TOTAL_WORDS and _sums_neighbours(counts, position)):
            raise InputError(
                _(
                    "In {source}, row {row} of the table is a total of other rows, whose cases "
                    "would count twice. Remove the total."
                ),
                source=source,
                row=position + 1,
            )


def _sums_neighbours(counts: Array, position: int) -> bool:
    """Whether a row is the sum of a run of rows next to it, as a subtotal is."""
    runs = (counts[:position][::-1].cumsum(axis=0), counts[position + 1 :].cumsum(axis=0))
    return any((run == counts[position]).all(axis=1).any() for run in runs)
