"""Lines of cells under a header: what delimited text and worksheets have in common."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import itemgetter

from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.sources.count_tables import read_count_table
from fourfold.sources.header import Header, likeness, looks_like_data, match_header, missing_column
from fourfold.sources.numbers import BadCell
from fourfold.sources.request import Request
from fourfold.sources.rows import Rows, collect

# A line's number, from 1, and its cells.
Line = tuple[int, list[str]]


def is_blank(cells: Sequence[str]) -> bool:
    return not "".join(cells).strip()


def header_on(cells: list[str], request: Request, source: str) -> Header | None:
    if request.reading.no_header:
        return match_header(numbered(cells), request, source)
    header = match_header(cells, request, source)
    if header and request.reading.skip is None and looks_like_data(cells):
        raise InputError(
            _(
                "In {source}, the line taken for the header looks like a case. Use --no-header if "
                "there is none, or --skip with the number of lines above it (0 for none)."
            ),
            source=source,
        )
    return header


def numbered(cells: Sequence[str]) -> list[str]:
    return [str(position) for position in range(1, len(cells) + 1)]


def no_header_found(lines: Sequence[list[str]], request: Request, source: str) -> InputError:
    """The error for the line that is most likely meant as the header."""
    if not lines:
        return InputError(_("There are no rows in {source}. Check the export."), source=source)
    if request.reading.no_header:
        return missing_column(numbered(max(lines, key=len)), request, source)
    widths = [sum(1 for cell in cells if cell.strip()) for cells in lines]
    usual = Counter(width for width in widths if width > 1).most_common(1) or [(1, 0)]
    best = max(
        range(len(lines)), key=lambda at: (likeness(lines[at], request), widths[at] >= usual[0][0])
    )
    if looks_like_data(lines[best]):
        return InputError(
            _(
                "There seems to be no header in {source}. With --no-header, the columns are "
                "named 1, 2, and so on for --truth and --pred."
            ),
            source=source,
        )
    return missing_column(lines[best], request, source)


def read_lines(
    lines: Callable[[], Iterable[Line]],
    header: Header,
    request: Request,
    source: str,
    place: Callable[[int], str],
) -> Rows:
    """`lines` starts again below the header each time it is called."""
    records = _records(lines(), header, place)
    if header.is_count_table:
        return read_count_table(records, header, request, source)
    try:
        picked = map(itemgetter(*header.positions.values()), records)
        return collect(picked, header.picked, request.reading.decimal)
    except BadCell as bad:
        at = header.positions[bad.role]
        found = (number for number, cells in lines() if cells[at : at + 1] == [bad.value])
        raise bad.located(next(map(place, found), source), header.picked[bad.role]) from None


def _records(
    lines: Iterable[Line], header: Header, place: Callable[[int], str]
) -> Iterator[list[str]]:
    width, first = len(header.names), next(iter(header.positions.values()))
    # Separators at the end of a line, in the header or below it, add no column.
    named = max(position for position, name in enumerate(header.names) if name.strip()) + 1
    for number, cells in lines:
        if len(cells) == width and cells[first].strip():
            yield cells
        elif not is_blank(cells):
            if len(cells) < named or not is_blank(cells[width:]):
                raise InputError(
                    _(
                        "{place}: the row has {found} cells where the header has {width}. Correct "
                        "or remove it, or give the right separator with --delimiter."
                    ),
                    place=place(number),
                    found=len(cells),
                    width=width,
                )
            yield cells
