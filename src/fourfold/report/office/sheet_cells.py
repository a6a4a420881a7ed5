"""A report's table as a spreadsheet has it: a number to a cell, each with its format."""

import math
import re
from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

from fourfold.core.estimate import Difference
from fourfold.i18n import _
from fourfold.report import notation
from fourfold.report.blocks import (
    Cell,
    Count,
    Interval,
    OutOf,
    PValue,
    StatedShare,
    Table,
    Value,
    ValueAndInterval,
)


class Entry(NamedTuple):
    content: str | float
    number_format: str = "General"


def spread(table: Table) -> list[list[Entry]]:
    """Its header, then its rows. An interval or a fraction takes a column for each number."""
    rows: list[list[Entry]] = [[] for _row in (table.header, *table.rows)]
    for title, *cells in zip(table.header, *table.rows, strict=True):
        parts = [[*_entries(cell)] for cell in cells]
        widest = max(
            zip(map(len, parts), cells, strict=True), key=lambda pair: pair[0], default=(1, "")
        )
        titles = _titles(str(title).replace("\n", " "), widest[1]) if widest[0] > 1 else [title]
        for row, entries in zip(rows, [[Entry(str(each)) for each in titles], *parts], strict=True):
            row += [entry or Entry("") for entry, _t in zip_longest(entries, titles)]
    return rows


def _titles(title: str, cell: Cell) -> list[str]:
    if isinstance(cell, OutOf):
        return [title, _("out of")]
    limits = [_("{title}, from").format(title=title), _("to")]
    return limits if isinstance(cell, Interval) else [title, _("from"), _("to")]


def _entries(cell: Cell) -> Iterator[Entry]:
    if isinstance(cell, Count):
        yield _number(cell.value, notation.count(cell.value))
    elif isinstance(cell, OutOf):
        yield from (_number(n, notation.count(n)) for n in (cell.part, cell.whole))
    elif isinstance(cell, StatedShare):
        yield _number(cell.value, str(cell), percent=True)
    elif isinstance(cell, PValue) and cell.value >= 0:
        yield (
            _number(cell.value, str(cell)) if cell.value >= 0.001 else Entry(cell.value, "0.0E+00")
        )
    elif isinstance(cell, Value | Interval | ValueAndInterval):
        yield from _of_an_estimate(cell)
    else:
        yield Entry(str(cell))


def _of_an_estimate(cell: Value | Interval | ValueAndInterval) -> Iterator[Entry]:
    metric, estimate = cell.metric, cell.estimate
    numbers = [] if isinstance(cell, Interval) else [estimate.value]
    if not (isinstance(cell, Value) or math.isnan(estimate.low)):
        numbers += [estimate.low, estimate.high]
    write = notation.writer_of(metric, estimate)
    for number in numbers:
        shown = write(number, getattr(cell, "apart_from", ()))
        content, form = _number(number, shown, metric.percent, isinstance(estimate, Difference))
        mark = getattr(cell, "mark", "")
        yield Entry(content, f'{form}"{mark}"' if mark else form)
    if not numbers:
        yield Entry(str(cell))


def _number(value: float, shown: str, percent: bool = False, signed: bool = False) -> Entry:
    """With the places that the report shows, so that here too rounding crosses no bound."""
    if not math.isfinite(value):
        return Entry(shown)
    if re.search(r"\de[+-]", shown):
        return Entry(float(value), "0.00E+00")
    places = len(re.sub(r"\D", "", shown.partition(notation.decimal_mark())[2]))
    form = ("0" if percent else "#,##0") + ("." + "0" * places) * bool(places) + "%" * percent
    # So that a difference of percentages is not read as a relative one.
    form += '" pt"' * (percent and signed)
    return Entry(float(value), f"+{form};-{form};{form}" if signed else form)
