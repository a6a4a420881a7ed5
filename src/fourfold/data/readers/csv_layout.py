"""How delimited text is laid out: its separator, its header, and where its cases start."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

from fourfold.core.limits import LONGEST_LINE
from fourfold.data.cells.labels import interpret
from fourfold.data.cells.numbers import BadCell, NumberReader, split_sign
from fourfold.data.file import File
from fourfold.data.header import Header
from fourfold.data.names import COUNT_NAMES
from fourfold.data.readers.empty_rows import empty_is_a_label, is_blank
from fourfold.data.readers.lines import match_header_line, no_header_error, ragged_row_error
from fourfold.data.request import LABELS, NUMBERS, Request
from fourfold.errors import InputError
from fourfold.i18n import _

Span = tuple[int, int]
_WORD = re.compile(r'(?:"[^"]*")+|[^ \n]+')


def split(lines: Iterable[str], delimiter: str) -> Any:
    """A `csv` reader. A run of spaces is one separator."""
    # Strict, so that a stray quote cannot swallow rows; spaces after a closing quote are no fault.
    # A whole quoted cell is matched first, so that the spaces inside it stay.
    between = re.escape(delimiter)
    padding = re.compile(f'((?<![^{between}]) *+"(?:[^"]|"")*+"|") *+(?={between}|$)')
    trimmed = (padding.sub(r"\1", line) if '" ' in line else line for line in lines)
    lines = _unpadded(lines) if delimiter == " " else trimmed
    # The limit is the whole process's, so it is only ever raised.
    if csv.field_size_limit() < LONGEST_LINE:
        csv.field_size_limit(LONGEST_LINE)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)


def _unpadded(lines: Iterable[str]) -> Iterator[str]:
    """The lines without spaces at their end, which must not pass for an empty last cell."""
    return (line.rstrip(" \n") + "\n" if "  " in line else line for line in lines)


def spans(line: str) -> list[Span]:
    return [word.span() for word in _WORD.finditer(line)]


def is_misaligned(line: str, names: Sequence[Span], strictly: bool) -> bool:
    """Whether a space within one cell may make up for another that is empty, as in "Ward 1  0".

    `names` is where the header's are. Unless `strictly`, it is enough that each has text under it.
    """
    if "  " not in line:
        return False
    cells = spans(line)
    if all(after[0] - before[1] > 1 for before, after in pairwise(cells)):
        return False
    if not strictly:
        return any(not line[start:end].strip() for start, end in names)
    pairs = zip(reversed(cells), reversed(names), strict=False)
    return any(cell[1] <= name[0] or name[1] <= cell[0] for cell, name in pairs)


# The comma comes last, because it may be a decimal mark between the others.
DELIMITERS = "\t;|,"
_ORANGE_TYPES = {"continuous", "discrete", "string", "text", "time", "c", "d", "s", "t"}
_ORANGE_ROLES = {"class", "meta", "ignore", "weight", "c", "m", "i", "w"}

CellRows = list[list[str]]


@dataclass(frozen=True)
class Layout:
    delimiter: str
    header: Header
    skipped: int
    # The number of lines before the first case.
    above: int
    # Between spaces, where each name is on its line.
    names_at: Sequence[Span] = ()

    @property
    def details(self) -> dict[str, Any]:
        """For the ledger."""
        return {"delimiter": self.delimiter, "skipped_lines": self.skipped}


def find_layout(file: File, head: list[str], request: Request) -> Layout:
    """The layout of a file. `head` has the first lines that --skip leaves."""
    layout, skip = _find_header(file, head, request), request.reading.skip or 0
    if not request.reading.no_header:
        if _has_orange_rows(head[layout.above - skip :], layout):
            return replace(layout, above=layout.above + 2)
        if _has_row_names(file, head[layout.above - skip :], layout, request):
            return replace(layout, header=layout.header.after_row_names())
    elif empty_is_a_label(request):
        # The empty rows at the top may be cases too.
        return replace(layout, skipped=skip, above=skip)
    return layout


def _find_header(file: File, head: list[str], request: Request) -> Layout:
    reading, skip = request.reading, request.reading.skip or 0
    delimiters = reading.delimiter or DELIMITERS
    starts = [at for at, line in enumerate(head) if line.strip().strip(delimiters + ' "')]
    seen: dict[int, list[str]] = {}
    # Any sentence has spaces, so they are tried only once no line gives the header otherwise.
    for choices in (delimiters,) if reading.delimiter else (delimiters, " "):
        for start in starts[:1] if reading.no_header else starts:
            lines = head[start : start + 20]
            if "\0" in lines[0]:
                raise file.undecodable(reading.encoding)
            if choices != delimiters and not _is_spaced(lines):
                continue
            for delimiter in choices:
                reader = split(lines, delimiter)
                try:
                    cells = next(reader)
                except csv.Error:
                    continue
                if delimiter == " " and not reading.no_header and cells and not cells[-1]:
                    cells.pop()
                if header := match_header_line(cells, request, file.name):
                    above = skip + start + (0 if reading.no_header else reader.line_num)
                    names_at = spans(lines[0]) if delimiter == " " else ()
                    return Layout(delimiter, header, skip + start, above, names_at)
                seen[start] = max(seen.get(start, cells), cells, key=len)
    readings = (
        seen.get(start, [head[start]]) for start in starts[: 1 if reading.no_header else None]
    )
    raise no_header_error([cells for cells in readings if not is_blank(cells)], request, file.name)


def _is_spaced(lines: list[str]) -> bool:
    """Whether the first line may name the words of those below, and is no title over a table."""
    if re.search(f"[{DELIMITERS}]", re.sub('"[^"]*"', "", lines[0])):
        return False
    width, *below = (len(spans(line)) for line in lines if line.strip())
    fitting = sum(words - width in (0, 1) for words in below)
    return width > 1 and 2 * fitting >= len(below) > 0


def split_until_bad_quote(lines: list[str], delimiter: str) -> CellRows:
    """The cells of the lines up to the first bad quote, since the last line may end in a cell."""
    table = []
    with suppress(csv.Error):
        for cells in split(lines, delimiter):
            table.append(cells)
    return table


def _has_orange_rows(lines: list[str], layout: Layout) -> bool:
    """Whether Orange's two rows, of types and of roles, are below the header."""
    table = [
        [cell.strip() for cell in cells] for cells in split_until_bad_quote(lines, layout.delimiter)
    ]
    if len(table) < 3 or len(table[0]) != len(layout.header.names):
        return False
    types, roles, *cases = table
    words = {cell for cell in types if cell and " " not in cell}
    flags = {word for cell in roles for word in cell.split() if "=" not in word}
    if not (words <= _ORANGE_TYPES and flags <= _ORANGE_ROLES):
        return False
    if not (any(len(word) > 1 for word in words | flags) or (words and layout.delimiter == "\t")):
        return False
    # Such letters and words may also be the labels of the first two cases.
    wanted = layout.header.positions.values()
    return all(types[at] for at in wanted) and not any(
        cells[at : at + 1] == [types[at]] for cells in cases for at in wanted
    )


def _has_row_names(file: File, lines: list[str], layout: Layout, request: Request) -> bool:
    """Whether each row starts with a name that has no header, as R writes them."""
    header, width = layout.header, len(layout.header.names)
    table = [
        cells for cells in split_until_bad_quote(lines, layout.delimiter) if not is_blank(cells)
    ]
    wide = [row[: width + 1] for row in table if len(row) > width and is_blank(row[width + 1 :])]
    # One faulty row among them is to be refused with its own line number.
    if 2 * len(wide) <= len(table) or len({cells[0] for cells in wide}) < len(wide):
        return False
    after_names = [cells[1:] for cells in wide]
    filled = [line.strip() for line in lines if line.strip(f' \n"{layout.delimiter}')]
    quoted = filled[0].startswith('"')
    ends_empty = not any(cells[-1].strip() for cells in wide)
    # A few odd cells must not tip the choice towards the wrong columns.
    few = [after_names[at : at + 4] for at in range(0, min(len(wide), 100), 4)]
    mostly = 2 * sum(_holds_valid_cells(rows, header, request, rare=False) for rows in few) > len(
        few
    )
    shifted = mostly or _holds_valid_cells(after_names, header, request)
    as_they_are = _holds_valid_cells(wide, header, request)
    # R leaves numbers bare; a tool that quotes everything says nothing by it.
    decided = quoted and not re.search(r'."-?[\d.]+"', filled[0])
    if decided and all(cells[0].isdigit() for cells in wide):
        shifted = not any(map(is_blank, _wanted(after_names, header).values()))
    if not (shifted if ends_empty else quoted or (shifted and not as_they_are)):
        return False
    if layout.delimiter == "," and any(
        _wanted(each, header) != _wanted(after_names, header)
        and _holds_valid_cells(each, header, request)
        for each in _with_a_decimal_comma(wide)
    ):
        first = next(at for at, line in enumerate(lines) if line.strip(' \n",'))
        raise ragged_row_error((layout.above + first + 1, wide[0]), header, file.place)
    if ends_empty and as_they_are and not decided:
        raise InputError(
            _(
                "In {source}, the rows have one cell more than the header, and the last is empty. "
                "If they start with row names, as R writes them, add a name for those at the start "
                "of the header. Otherwise add a name at its end."
            ),
            "bad_row",
            source=file.name,
        )
    return True


def _with_a_decimal_comma(table: CellRows) -> Iterator[CellRows]:
    """Each reading of the table in which the extra cell comes from a decimal comma."""
    for at in range(len(table[0]) - 1):
        if all(is_split_number(cells, at) for cells in table):
            yield [[*row[:at], f"{row[at]}.{row[at + 1]}", *row[at + 2 :]] for row in table]


def is_split_number(cells: list[str], at: int) -> bool:
    """Whether two cells may be one number that a comma split, such as 0,9 or <0,05."""
    return split_sign(cells[at])[1].lstrip("-").isdigit() and cells[at + 1].isdigit()


def _wanted(table: CellRows, header: Header) -> dict[str, list[str]]:
    return {role: [cells[at] for cells in table] for role, at in header.positions.items()}


def _holds_valid_cells(
    table: CellRows, header: Header, request: Request, rare: bool = True
) -> bool:
    """Whether the wanted columns hold what they should. A `rare` label may be absent."""
    columns = _wanted(table, header)
    if any(map(is_blank, columns.values())):
        return False
    try:
        for role in (*NUMBERS.among(columns), *columns.keys() & COUNT_NAMES):
            kind = "count" if role in COUNT_NAMES else role
            NumberReader.of(kind, "", request.reading).read(columns[role])
        if "truth" in columns and not request.of_classes:
            labels = {role: set(columns[role]) for role in LABELS.among(columns)}
            interpret(labels, header.picked, request.labels)
    except BadCell:
        return False
    except InputError as error:
        # A rare label may only come further down, but not one of a column of ids.
        few = all(len(set(columns[role])) < len(table) for role in LABELS.among(columns))
        return rare and few and error.code == "unknown_label"
    return True
