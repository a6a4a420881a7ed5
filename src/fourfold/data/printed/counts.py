"""The numbers in the cells of a printed table, checked against its totals."""

import re
from collections.abc import Sequence

import numpy as np

from fourfold.core.confusion import Array
from fourfold.data.cells.numbers import BadCell, NumberReader
from fourfold.data.printed.blocks import PrintedTable
from fourfold.data.request import Request
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.text import normalize, numeral, quoted

_SAYS_PERCENT = re.compile(r"percent|pourcent|\bnormali[sz]ee?d?\b|(\(|\b[ie]n )%")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")


def first_share(cells: Sequence[str]) -> str | None:
    """A cell that shows these to be shares. One odd cell among whole numbers is a slip."""
    numbers = {c: found.value for c in cells if (found := numeral(normalize(c)))}
    shares = [c for c in cells if "%" in c or (numbers.get(c, 0) % 1 and not _THOUSANDS.match(c))]
    return shares[0] if shares[1:] else None


def read_counts(
    cells: Sequence[str], columns: Sequence[str], request: Request, source: str
) -> Array:
    """The numbers of the cells, which are listed row by row under `columns`."""
    if share := first_share(cells):
        raise _shares_error(source, share)
    if not request.reading.decimal and any(cell.isdigit() for cell in cells):
        # Beside whole numbers, 3,590 has no decimals.
        cells = [re.sub("[.,]", "", c) if _THOUSANDS.fullmatch(c) else c for c in cells]
    reader = NumberReader("count", columns[0], request.reading.decimal)
    try:
        numbers = reader.read(cells)
        reader.finish(numbers)
    except BadCell as bad:
        column = cells.index(str(bad.value)) % len(columns) if bad.value in cells else 0
        raise bad.located(source, columns[column]) from None
    return numbers.reshape(-1, len(columns))


def checked_counts(table: PrintedTable, request: Request, source: str) -> Array:
    """A row of counts for each of the table's, without its totals."""
    names = [*table.columns.labels, "Total"][: len(table.cells[0])]
    printed = read_counts([cell for row in table.cells for cell in row], names, request, source)
    counts = printed[: table.shape[0], : table.shape[1]]
    for row, column in np.argwhere(np.isnan(counts)):
        raise InputError(
            _("In {file}, the count for {row} and {column} is missing. If there is none, write 0."),
            "missing_values",
            file=source,
            row=quoted(table.rows.labels[row]),
            column=quoted(table.columns.labels[column]),
        )
    sums = np.block(
        [[counts, counts.sum(axis=1, keepdims=True)], [counts.sum(axis=0), counts.sum()]]
    )
    wholes = (sums[-1, :-1], sums[:-1, -1], sums[-1, -1:])
    rounding = max(table.shape) / 2
    says_percent = table.says_percent or _SAYS_PERCENT.search(normalize(table.caption))
    if says_percent and any(np.all(abs(each - 100) <= rounding) for each in wholes):
        raise _shares_error(source, table.cells[0][0])
    for (row, column), total in np.ndenumerate(printed):
        if total != sums[row, column] and not np.isnan(total):
            raise InputError(
                _(
                    "In {file}, a total is {printed} but its cells add up to {found}. Correct the "
                    "one that was mistyped."
                ),
                "bad_row",
                file=source,
                printed=quoted(table.cells[row][column]),
                found=f"{sums[row, column]:.0f}",
            )
    return counts


def _shares_error(source: str, cell: str) -> InputError:
    return InputError(
        _(
            "The cells of {file}, such as {cell}, are shares or percentages, which do not say how "
            "many cases there are. Give the table of counts."
        ),
        "bad_number",
        file=source,
        cell=quoted(cell),
    )
