"""Lines of cells under a header: what delimited text and worksheets have in common."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from operator import itemgetter

from fourfold.data.cells.numbers import BadCell
from fourfold.data.cells.spelling import MISSING, is_number, label_key
from fourfold.data.count_tables import read_count_table
from fourfold.data.file import File
from fourfold.data.header import (
    AROUND_A_NAME,
    Header,
    count_matches,
    looks_like_data,
    match_header,
    missing_column_error,
    named_twice_error,
)
from fourfold.data.names import usual
from fourfold.data.readers.empty_rows import EmptyCases, Line, empty_cases, is_blank
from fourfold.data.request import Reading, Request, role_of
from fourfold.data.rows import PossibleTotals, Rows, collect, find_first_gaps, iter_batches
from fourfold.data.totals import hints_at_total, says_total, total_row_error
from fourfold.errors import InputError
from fourfold.i18n import _, ngettext
from fourfold.text import listed, normalize


def match_header_line(cells: list[str], request: Request, source: str) -> Header | None:
    if request.reading.no_header:
        return match_header(numbered(cells), request, source)
    header = match_header(cells, request, source, twins=True)
    if header and request.reading.skip is None and _may_be_a_case(header):
        raise InputError(
            _(
                "In {source}, the line taken for the header looks like a case. Use --no-header if "
                "there is none, or --skip with the number of lines above it (0 for none)."
            ),
            "no_header",
            "no_header",
            source=source,
        )
    return header


def _may_be_a_case(header: Header) -> bool:
    return looks_like_data(header.names) or all(map(is_number, header.picked.values()))


def numbered(cells: Sequence[str]) -> list[str]:
    return [str(position) for position in range(1, len(cells) + 1)]


def no_header_error(lines: Sequence[list[str]], request: Request, source: str) -> InputError:
    """The error for the line that is most likely meant as the header."""
    if not lines:
        return InputError(
            _("There are no rows in {source}. Check the export."), "no_cases", source=source
        )
    if request.reading.no_header:
        return missing_column_error(numbered(max(lines, key=len)), request, source)
    widths = [sum(1 for cell in cells if cell.strip()) for cells in lines]
    usual = Counter(width for width in widths if width > 1).most_common(1) or [(1, 0)]
    best = max(
        range(len(lines)),
        key=lambda at: (count_matches(lines[at], request), widths[at] >= usual[0][0]),
    )
    if looks_like_data(lines[best]):
        return InputError(
            _(
                "There seems to be no header in {source}. With --no-header, the columns are "
                "named 1, 2, and so on for --truth and --pred."
            ),
            "no_header",
            "no_header",
            source=source,
        )
    return missing_column_error(lines[best], request, source)


def read_lines(
    lines: Callable[[], Iterable[Line]],
    header: Header,
    request: Request,
    source: str,
    place: Callable[[int], str],
    is_sheet: bool = False,
) -> Rows:
    """The requested columns. `lines` starts again below the header each time it is called."""
    if header.is_count_table:
        placed = ((place(number), cells) for number, cells in iter_cases(lines(), header, place))
        return read_count_table(placed, header, request, source)
    # With a spare cell, since one position alone would not give a tuple.
    positions, last = list(header.positions.values()), (0, [""])
    pick = itemgetter(*positions, positions[0])
    empty = empty_cases(lines(), header, request)

    def cases() -> Iterator[Line]:
        return iter_cases(lines(), header, place, empty)

    def picked() -> Iterator[tuple[str, ...]]:
        nonlocal last
        for last in cases():
            yield pick(last[1])

    try:
        rows = collect(picked(), header.picked, request.reading)
    except BadCell as bad:
        at = header.positions[bad.role]
        found = (number for number, cells in lines() if cells[at : at + 1] == [bad.value])
        raise bad.located(next(map(place, found), source), header.picked[bad.role]) from None
    if empty:
        empty.refuse_unknown_count(request, source, place, is_sheet)
    title = last[1][0]
    if says_total(title) and sum(cells[:1] == [title] for _number, cells in lines()) == 1:
        raise total_row_error(place(last[0]))
    if rows.has_gaps:
        rows.gaps = list(find_first_gaps(cases(), header.positions, request.reading, place))
    if "count" in header.positions:
        hinting = (line for line in cases() if any(map(hints_at_total, line[1])))
        if first := next(hinting, None):
            records = (pick(cells) for _number, cells in chain([first], hinting))
            rows.marked = [
                PossibleTotals(place(first[0]), collect(records, header.picked, request.reading))
            ]
    return rows


def iter_cases(
    lines: Iterable[Line],
    header: Header,
    place: Callable[[int], str],
    empty: EmptyCases | None = None,
) -> Iterator[Line]:
    """The lines that are not blank, and the `empty` ones that are cases.

    One of the wrong width is refused, as is a second header.
    """
    width, first = len(header.names), next(iter(header.positions.values()))
    # Separators at the end of a line, in the header or below it, add no column.
    named = max(position for position, name in enumerate(header.names) if name.strip()) + 1
    ends_empty, overlong = False, None
    names, twins = header.telling_names, header.twins
    for line in empty.among(lines) if empty else lines:
        cells = line[1]
        if len(cells) == width:
            if not cells[first].strip() and not empty and is_blank(cells):
                continue
            ends_empty = ends_empty or not cells[-1]
        elif is_blank(cells):
            continue
        elif len(cells) < named or not is_blank(cells[width:]):
            raise ragged_row_error(line, header, place)
        elif len(cells) > width and cells[width - 1]:
            overlong = overlong or line
        # Where other rows end with an empty cell, a stray separator may have pushed this one along.
        if ends_empty and overlong:
            raise ragged_row_error(overlong, header, place)
        if cells[first].strip(AROUND_A_NAME).lower() in names and header.is_repeated_by(cells):
            raise _repeated_header_error(place(line[0]), header)
        for one, other in twins:
            if cells[one].strip() != cells[other].strip():
                raise named_twice_error(header.names[one], place(line[0]))
        yield line


def _repeated_header_error(place: str, header: Header) -> InputError:
    return InputError(
        _(
            "{place}: the header ({names}) appears again among the rows, as when files are joined. "
            "Pass the files separately, or remove the repeat if its columns are in the same order."
        ),
        "bad_row",
        place=place,
        names=listed(header.picked.values()),
    )


def ragged_row_error(line: Line, header: Header, place: Callable[[int], str]) -> InputError:
    return InputError(
        ngettext(
            "{place}: the row has {found} cell where the header has {width}. Correct "
            "or remove it, or give the right separator with --delimiter.",
            "{place}: the row has {found} cells where the header has {width}. Correct "
            "or remove it, or give the right separator with --delimiter.",
            len(line[1]),
        ),
        "bad_row",
        "delimiter",
        place=place(line[0]),
        found=len(line[1]),
        width=len(header.names),
    )


_FIRST_LINES, _MOST_TITLES = 60, 10
_USUAL = Request({}, answers=("pred", "score"))


def _filled(cells: Sequence[str]) -> list[str]:
    return [cell for cell in cells if cell.strip()]


def guess_header(splits: Iterable[list[list[str]]], file: File, reading: Reading) -> list[str]:
    """The first row that is about full, under the first split that makes a table."""
    lone: list[str] = []
    for lines in splits:
        rows = [cells for cells in lines if _filled(cells)][:_FIRST_LINES]
        widths = Counter(map(len, rows))
        width = max(widths, key=lambda each: (widths[each], each), default=0)
        if width > 1:
            usual = sorted(len(_filled(cells)) for cells in rows)[len(rows) // 2]
            # A title has one cell. R's header, and a printed table's, lack the first.
            least = min(max(usual - 1, 2), max(map(len, map(_filled, rows))))
            first = next(at for at, cells in enumerate(rows) if len(_filled(cells)) >= least)
            return rows[0] if reading.no_header else _under_titles(rows[first:])
        lone = lone or next(iter(rows), [])
    if not lone:
        raise InputError(_("{file} holds no table."), "no_cases", file=file.name)
    return lone


def _under_titles(rows: list[list[str]]) -> list[str]:
    """The first row, unless it is a title of a few cells and a later one plainly names columns."""
    header = rows[0]
    for at, cells in enumerate(rows[1:_MOST_TITLES], 1):
        size = len(_filled(header))
        may_be_a_title = size < len(_filled(cells)) or size == len(_filled(cells)) == 2
        usual = count_matches(header, _USUAL)
        # A title may have one usual word, such as Score.
        is_no_better = usual <= max(count_matches(cells, _USUAL), size < len(_filled(cells)))
        if may_be_a_title and is_no_better and _names(cells, rows[at + 1 :]):
            header = cells
    return header


def _names(cells: list[str], below: list[list[str]]) -> bool:
    """Whether the cells are words that never come again, one of them over numbers or labels."""
    columns = [_filled([row[at] for row in below if at < len(row)]) for at in range(len(cells))]
    named = [(cell, column) for cell, column in zip(cells, columns, strict=True) if cell.strip()]
    if any(is_number(key := label_key(c)) or key in MISSING or c in rest for c, rest in named):
        return False
    return (
        len({*_filled(cells)}) == len(named)
        and not looks_like_data(cells)
        and any(
            len(column) > 1 and (looks_like_data(column) or 3 * len({*column}) <= len(column))
            for _cell, column in named
        )
    )


def request_header(header: list[str], request: Request) -> Request:
    """A request that leads a reader to this header, by asking for some of its columns."""
    if request.reading.no_header:
        return replace(request, columns={role_of("id", 0): str(len(header))})
    times = Counter(map(normalize, _filled(header)))
    names = [name for name in _filled(header) if times[normalize(name)] == 1] or _filled(header)
    # The usual names say what their columns hold, which tells row names from a stray separator.
    roles = {role: name for role in ("truth", "pred", "score") for name in usual(role, names)}
    others = [name for name in names if name not in roles.values()][:2]
    return replace(request, columns=roles | {role_of("id", at): n for at, n in enumerate(others)})


def pick_cells(rows: Iterable[Sequence[str]], positions: Sequence[int]) -> Iterator[Sequence[str]]:
    """Some cells of each row. A row that ends early has empty ones."""
    width, every = max(positions, default=-1) + 1, list(positions) == list(range(len(positions)))
    for row in rows:
        if every and len(row) == width:
            yield row
        else:
            yield [row[at] if at < len(row) else "" for at in positions]


def batch_lines(rows: Iterable[Sequence[str]], header: Header, reading: Reading) -> Iterator[Rows]:
    """The header's columns of some rows, with an entry for each."""
    # With a spare cell, since one position alone would not give a tuple.
    records = map(itemgetter(*header.positions.values(), 0), rows)
    return iter_batches(records, header.picked, reading)
