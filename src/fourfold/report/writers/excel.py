"""A workbook of three sheets: the report, every estimate as a long table, and the charts.

A brief has only the first, with its chart.
"""

import io
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import Any, NamedTuple

import xlsxwriter  # type: ignore[import-untyped]

from fourfold.core.estimate import Difference
from fourfold.core.row import EstimateRow
from fourfold.errors import InputError
from fourfold.i18n import _, current_language
from fourfold.report import notation
from fourfold.report.blocks import (
    Cell,
    Chart,
    Code,
    Count,
    Interval,
    Item,
    OutOf,
    PValue,
    Section,
    Sentence,
    StatedShare,
    Table,
    Value,
    ValueAndInterval,
)
from fourfold.report.charts.drawing import as_file
from fourfold.report.long_table import NUMBER_COLUMNS, long_table
from fourfold.report.worded_table import worded_columns
from fourfold.report.writers import palette
from fourfold.report.writers.pages import Pages
from fourfold.text import without_controls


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


_MOST_ROWS, _LONGEST_TEXT, _TALLEST_ROW, _A4 = 1_048_575, 32_767, 409, 9
# In characters; and the height of a line, in points.
_FIRST_WIDTH, _WIDTH, _FEWEST_COLUMNS, _LINE = 28, 13, 8, 15
_DPI, _CHART_COLUMNS, _ROWS_PER_INCH = 150, 8, 72 / _LINE
# A picture that is not tied to its cells keeps its shape, whatever their font.
_FIXED = 3
_HEADING = {"bold": True, "font_size": 13, "font_color": f"#{palette.BLUE}"}
_TONES: dict[str, dict[str, Any]] = {
    "lead": {"font_size": 12},
    "detail": {"font_color": f"#{palette.MUTED}"},
    **{tone: {"bold": True, "bg_color": f"#{fill}"} for tone, fill in palette.TONES.items()},
}


class _Sheet:
    def __init__(self, book: Any, name: str, looks: dict[str, Any]) -> None:
        self.book, self.sheet, self._looks = book, book.add_worksheet(name), looks
        self.sheet.set_paper(_A4)
        self.sheet.fit_to_pages(1, 0)

    def look(self, **facts: Any) -> Any:
        if (key := repr(facts)) not in self._looks:
            self._looks[key] = self.book.add_format({"valign": "top", **facts})
        return self._looks[key]

    def put(self, row: int, column: int, entry: Entry, across: int = 1, **facts: Any) -> None:
        """Text is written as such, and stays text when it is edited."""
        if not isinstance(entry.content, str):
            look = self.look(num_format=entry.number_format, **facts)
            self.sheet.write_number(row, column, entry.content, look)
            return
        text, look = without_controls(entry.content), self.look(quote_prefix=True, **facts)
        text = text[:_LONGEST_TEXT]
        if across > 1:
            self.sheet.merge_range(row, column, row, column + across - 1, "", look)
        if text.startswith("<r>") and text.endswith("</r>"):
            # The library would take it for its own markup, and not escape it.
            self.sheet.write_rich_string(row, column, text[0], text[1], text[2:], look)
        elif text:
            self.sheet.write_string(row, column, text, look)
        else:
            self.sheet.write_blank(row, column, None, look)

    def fit(self, row: int, lines: int, size: float = 11) -> None:
        """A spreadsheet does not fit the height of a row to its merged cells."""
        self.sheet.set_row(row, min(max(lines, 1) * _LINE * size / 11 + 2, _TALLEST_ROW))


def excel_workbook(pages: Pages, estimates: Iterable[EstimateRow]) -> bytes:
    saved, looks = io.BytesIO(), dict[str, Any]()
    charts = [b for each in pages.sections for b in each.blocks if isinstance(b, Chart)]
    with xlsxwriter.Workbook(saved, {"in_memory": True}) as book:
        book.set_properties({"title": pages.title})
        end = _report(first := _Sheet(book, _("Report"), looks), pages.title, pages.sections)
        if pages.is_brief:
            first.sheet.fit_to_pages(1, 1)
            _charts(first, charts, end + 1)
        else:
            _estimates(_Sheet(book, _("Estimates"), looks), list(estimates))
            if charts:
                _charts(_Sheet(book, _("Charts"), looks), charts)
    return saved.getvalue()


def _beside(column: int) -> dict[str, Any]:
    """Words keep clear of a number on their left."""
    return {"align": "left", "indent": int(column > 0)}


def _lines(text: str, width: float) -> int:
    return sum(math.ceil(1.05 * len(line) / width) for line in text.split("\n"))


def _report(page: _Sheet, title: str, sections: Sequence[Section]) -> int:
    """The first row that it leaves free."""
    tables = {id(b): spread(b) for each in sections for b in each.blocks if isinstance(b, Table)}
    columns = max([_FEWEST_COLUMNS, *(len(rows[0]) + 1 for rows in tables.values())])
    page.sheet.hide_gridlines(2)
    page.sheet.set_column(0, 0, _FIRST_WIDTH)
    page.sheet.set_column(1, columns - 1, _WIDTH)

    def paragraph(row: int, text: str, **facts: Any) -> int:
        size = facts.get("font_size", 11)
        page.put(row, 0, Entry(text), columns, text_wrap=True, **facts)
        page.fit(row, _lines(text, (_FIRST_WIDTH + _WIDTH * (columns - 1)) * 11 / size), size)
        return row + 1

    row = paragraph(0, title, bold=True, font_size=16)
    for section in (each for each in sections if not isinstance(each.blocks[0], Chart)):
        row = paragraph(row + 1, section.title, **_HEADING) if section.title else row + 1
        for at, block in enumerate(section.blocks):
            row += at > 0 and isinstance(section.blocks[at - 1], Table)
            if isinstance(block, Table):
                row = _table(page, row, block, tables[id(block)], columns)
            elif isinstance(block, Sentence):
                row = paragraph(row, block.text, **_TONES.get(block.tone, {}))
            elif isinstance(block, Item | Code):
                row = paragraph(row, block.text)
    return row


def _table(page: _Sheet, top: int, table: Table, rows: list[list[Entry]], columns: int) -> int:
    numeric = [any(not isinstance(e.content, str) for e in c) for c in zip(*rows, strict=True)]
    # A last column of words takes the rest of the width.
    spans = [1] * len(numeric)
    spans[-1] += 0 if numeric[-1] else columns - len(spans)
    for down, row in enumerate(rows):
        lines = 1
        for across, entry in enumerate(row):
            facts: dict[str, Any] = {"text_wrap": True, "bold": not (down and across), "bottom": 1}
            facts["bottom_color"] = f"#{palette.RULE if down else palette.INK}"
            facts |= {"align": "right"} if numeric[across] else _beside(across)
            if table.kind == "matrix" and (fill := palette.CELLS.get((down, across))):
                facts["bg_color"] = f"#{fill}"
            page.put(top + down, across, entry, spans[across], **facts)
            width = (_WIDTH * spans[across] if across else _FIRST_WIDTH) - 2
            if isinstance(entry.content, str):
                lines = max(lines, _lines(entry.content, width))
        page.fit(top + down, lines)
    return top + len(rows)


def _estimates(page: _Sheet, rows: list[EstimateRow]) -> None:
    columns = long_table(rows)
    if (size := len(columns["metric"])) > _MOST_ROWS:
        message = _("The estimates do not fit in an Excel sheet. Save them as .csv.")
        raise InputError(message, "over_limit", "output")
    shares = [row.metric.percent for row in rows]
    # Programs find the long table in any language. A reader sees its translation instead.
    worded = {} if current_language() == "en" else worded_columns(rows, columns)
    every = [(name, name, cells) for name, cells in columns.items()]
    every += [(name, *translation) for name, translation in worded.items()]
    for across, (name, heading, cells) in enumerate(every):
        place = {"align": "center"} if name in NUMBER_COLUMNS else _beside(across)
        page.put(0, across, Entry(heading), bold=True, bottom=1, **place)
        for down, (cell, share) in enumerate(zip(cells, shares, strict=True), 1):
            if isinstance(cell, str):
                page.put(down, across, Entry(cell), **_beside(across))
            elif cell is not None and not math.isnan(cell):
                form = "0.00%" if share or name == "prevalence" else "0.0000"
                form = "0.0000%" if "%" in form and 0 < min(abs(cell), 1 - cell) < 1e-3 else form
                page.put(down, across, Entry(cell if math.isfinite(cell) else str(cell), form))
        longest = max((len(cell) for cell in (heading, *cells) if isinstance(cell, str)), default=0)
        hidden = {"hidden": name in worded and across < len(columns)}
        page.sheet.set_column(across, across, min(max(longest + 3, _WIDTH), 40), None, hidden)
    page.sheet.freeze_panes(1, 0)
    page.sheet.autofilter(0, 0, size, len(every) - 1)


def _charts(page: _Sheet, charts: Sequence[Chart], row: int = 0) -> None:
    page.sheet.hide_gridlines(2)
    breaks = []
    for at, chart in enumerate(charts):
        breaks += [row] * (at > 0 and at % 2 == 0)
        page.put(row, 0, Entry(chart.title), _CHART_COLUMNS, **_HEADING)
        page.put(row + 1, 0, Entry(chart.caption), _CHART_COLUMNS, text_wrap=True)
        page.fit(row + 1, _lines(chart.caption, 9 * _CHART_COLUMNS))
        picture = {
            "image_data": io.BytesIO(as_file(chart, "png", _DPI)),
            "description": without_controls(chart.title),
            "object_position": _FIXED,
        }
        page.sheet.insert_image(row + 2, 0, f"{chart.kind}.png", picture)
        row += 3 + math.ceil(chart.height * _ROWS_PER_INCH)
    page.sheet.set_h_pagebreaks(breaks)
