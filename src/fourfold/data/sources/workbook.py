"""Excel and OpenDocument workbooks."""

import datetime
import zipfile
from collections import deque
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain, compress, filterfalse, islice, repeat
from typing import IO, TYPE_CHECKING, Any

from fourfold.core.confusion import Array
from fourfold.core.limits import HEADER_SEARCH_LINES, LARGEST_WORKBOOK
from fourfold.data.cells.numbers import StoredBoolean, StoredNumber
from fourfold.data.file import File
from fourfold.data.header import Header
from fourfold.data.names import COUNT_NAMES
from fourfold.data.printed.grids import CandidateGrid
from fourfold.data.printed.reading import find_layout_or_table, holds_a_table
from fourfold.data.readers.empty_rows import Line, empty_cases, is_blank
from fourfold.data.readers.footnotes import find_notes, may_be_a_note
from fourfold.data.readers.lines import (
    batch_lines,
    guess_header,
    iter_cases,
    match_header_line,
    no_header_error,
    pick_cells,
    read_lines,
    request_header,
)
from fourfold.data.readers.sheet_survey import DAMAGE, SheetSurvey, find_uncalculated, open_surveyor
from fourfold.data.request import LABELS, SCORES, Request
from fourfold.data.row_tables import ColumnTable, RowTable
from fourfold.data.rows import Rows
from fourfold.data.sources.source import Format, Source
from fourfold.data.workspace import Workspace
from fourfold.errors import InputError, Remedy, with_remedy
from fourfold.i18n import _
from fourfold.progress import progress
from fourfold.text import listed, normalize, quoted

if TYPE_CHECKING:
    from python_calamine import CalamineSheet, CalamineWorkbook


# The library takes 32 bytes for each cell of a sheet's rectangle, however few hold anything.
_MOST_EMPTY_CELLS = 10_000_000
_EMPTY_FOR_EACH_FILLED = 20
# Both are missing. They differ so that a user who names #N/A as a label does not name #REF! too.
_NOT_AVAILABLE, _OTHER_ERROR = "#N/A", "NaN"
# The errors that a printed table gives when some of its counts are absent.
_OF_EMPTY_CELLS = ("missing_column", "no_header", "ambiguous_column", "missing_values")
_MOST_ROWS, _WIDEST_TABLE = 1 << 24, 200
# The library's own limit on the used area of a sheet.
_MOST_CELLS = 100_000_000


@dataclass(frozen=True)
class _LoadedSheet:
    cells: "CalamineSheet"
    survey: SheetSurvey
    hidden: bool


@dataclass(frozen=True)
class _Candidate:
    sheet: _LoadedSheet
    header: Header
    line: int


class WorkbookSource(Source):
    def __init__(self, file: File, request: Request, workspace: Workspace) -> None:
        super().__init__(request, workspace)
        self.file = file

    def aggregate(self) -> Rows:
        return _read_workbook(self.file, self.request)

    @cached_property
    def _found(self) -> _Candidate:
        return _only_candidate(self.file, self.request, [])

    def _find_header(self) -> Header:
        return self._found.header

    @cached_property
    def _notes(self) -> list[int]:
        return _find_notes(self._found, self.request, self.file.place)

    def _cases(self) -> Iterator[Line]:
        lines = partial(_table_lines, self._found, self.request, self._notes)
        empty = empty_cases(lines(), self.header, self.request)
        return iter_cases(lines(), self.header, self.file.place, empty)

    def head(self, positions: Sequence[int], most: int | None) -> Iterator[Sequence[str]]:
        return pick_cells((cells for _line, cells in islice(self._cases(), most)), positions)

    def batches(self, is_needed: Callable[[str], bool]) -> Iterator[Rows]:
        rows = (cells for _line, cells in self._cases())
        return batch_lines(rows, self.header.only(is_needed), self.request.reading)

    def order_of(self, role: str, spellings: Sequence[str]) -> list[str]:
        return list(spellings)  # its rows are read one by one

    def take(self, marks: Array) -> RowTable:
        stored, names = self._found.sheet.cells.to_python(skip_empty_area=False), list(self.columns)
        records = [
            list(map(_typed, cells, chain(*stored[line - 1 : line], repeat(""))))
            for line, cells in compress(self._cases(), marks)
        ]
        columns = list(zip(*records, strict=True)) or [()] * len(names)
        return ColumnTable(self.workspace, names, columns, marks[marks > 0])

    def for_preview(self) -> Source:
        """It reads the sheet that was chosen, or else the longest."""
        file, request, reading = self.file, self.request, self.request.reading
        lengths, tops = {}, {}
        for sheet in _sheets(file, replace(request, reading=replace(reading, sheet=None))):
            lines = islice(_lines(sheet, reading.skip or 0), HEADER_SEARCH_LINES)
            lengths[sheet.cells.name] = _end(sheet)[0]
            tops[sheet.cells.name] = [cells for _line, cells in lines]
        longest = max(lengths, key=lengths.__getitem__, default="")
        name = reading.sheet if reading.sheet in tops else longest
        request = replace(request, reading=replace(reading, sheet=name))
        header = guess_header([tops[name]] if name else [], file, request.reading)
        source = WorkbookSource(file, request_header(header, request), self.workspace)
        source.sheets, source.sheet = list(tops), name
        return source


FORMAT = Format(
    "workbook",
    WorkbookSource,
    frozenset({"decimal", "skip", "no_header", "sheet", "truth_in"}),
)


def _read_workbook(file: File, request: Request) -> Rows:
    with progress(file.name, lambda: None):
        found = _cases_or_table(file, request)
        if isinstance(found, Rows):
            return found
        sheet, name = found.sheet, found.sheet.cells.name
        above = _above_and_answers(found, request)[0]
        _refuse_uncalculated_columns(file, found, above)

        def place(row: int) -> str:
            return _("{file}, sheet {sheet}, row {row}").format(
                file=file.name, sheet=quoted(name), row=row
            )

        notes = _find_notes(found, request, place)
        lines = partial(_table_lines, found, request, notes)
        rows = read_lines(lines, found.header, request, file.name, place, is_sheet=True)
        rows.files = [_details(sheet) | {"skipped_lines": found.line - 1}]
        rows.files[0]["note_lines"] = len(notes)
        if empty := _end(sheet)[0] + 1 - above - rows.source_rows - len(notes):
            rows.files[0]["empty_rows"] = empty
        if hidden := _hidden_rows(sheet, above):
            rows.files[0]["hidden_rows"] = hidden
    return rows


def _find_notes(found: _Candidate, request: Request, place: Callable[[int], str]) -> list[int]:
    cells = found.sheet.cells
    # Most sheets end with a case, and are spared a reading as text.
    filled = (row for row in cells.iter_rows() if row.count("") < len(row)) if cells.start else ()
    if not any(map(may_be_a_note, deque(filled, 1))):
        return []
    return find_notes(_table_lines(found, request, []), found.header, request, place)


def _table_lines(found: _Candidate, request: Request, notes: list[int]) -> Iterator[Line]:
    """The rows between the header and the notes."""
    above, answers = _above_and_answers(found, request)
    return islice(_lines(found.sheet, above, answers), notes[0] - 1 - above if notes else None)


def _cases_or_table(file: File, request: Request) -> _Candidate | Rows:
    short: list[_LoadedSheet] = []
    search = partial(_only_candidate, file, request, short)

    def tops(most_lines: int) -> Iterator[CandidateGrid]:
        """The search has filled the list by then."""
        sheets = (sheet for sheet in short if _end(sheet)[0] < most_lines)
        return (CandidateGrid(_details(sheet), _top(sheet, request, "")) for sheet in sheets)

    try:
        return find_layout_or_table(search, tops, request, file.name)
    except InputError as error:
        for sheet in short if error.code in _OF_EMPTY_CELLS else ():
            cells = _uncalculated_in_a_short(sheet)
            if cells and holds_a_table(_top(sheet, request, "0"), request):
                raise _uncalculated_error(file, sheet, min(cells)) from None
        raise


def _top(sheet: _LoadedSheet, request: Request, for_uncalculated: str) -> list[list[str]]:
    """The filled rows of a sheet that is short enough to be a printed table."""
    unknown = _uncalculated_in_a_short(sheet)
    grid = [cells for _line, cells in _lines(sheet, 0)]
    # A cell with no value may lie beyond what the library has loaded.
    for row, column in unknown:
        grid += [[] for _row in range(len(grid), row + 1)]
        grid[row] += [""] * (column + 1 - len(grid[row]))
        grid[row][column] = for_uncalculated
    return list(filterfalse(is_blank, grid[request.reading.skip :]))


def _uncalculated_in_a_short(sheet: _LoadedSheet) -> set[tuple[int, int]]:
    area = range(HEADER_SEARCH_LINES), range(_WIDEST_TABLE)
    return set(find_uncalculated(sheet.survey, partial(_texts, sheet, ()), *area))


def _refuse_uncalculated_columns(file: File, found: _Candidate, above: int) -> None:
    sheet, positions = found.sheet, found.header.positions
    # One of four counts may well be 0 in each row, so they are judged together.
    blocks = [[at] for role, at in positions.items() if role not in COUNT_NAMES]
    blocks.append([at for role, at in positions.items() if role in COUNT_NAMES])
    texts, rows = partial(_texts, sheet, ()), range(above, _MOST_ROWS)
    for columns in blocks:
        for cell in find_uncalculated(sheet.survey, texts, rows, columns):
            raise _uncalculated_error(file, sheet, cell)


def _uncalculated_error(file: File, sheet: _LoadedSheet, cell: tuple[int, int]) -> InputError:
    return InputError(
        _(
            "{file}, sheet {sheet}, cell {cell}: the formula was never calculated, so the file "
            "does not hold its result. Open the file in Excel or LibreOffice, recalculate "
            "everything and save it, or write values in place of the formulas."
        ),
        "bad_column",
        file=file.name,
        sheet=quoted(sheet.cells.name),
        cell=_cell_name(cell),
    )


def _typed(text: str, value: Any) -> Any:
    """The cell in its stored type. An error, or a cell merged with the one above, is text."""
    if not text or text != _text(value):
        return text or None
    is_whole = isinstance(value, float) and value.is_integer() and abs(value) < 2**53
    return int(value) if is_whole else value


def _above_and_answers(found: _Candidate, request: Request) -> tuple[int, list[int]]:
    answers = [
        at for role, at in found.header.positions.items() if role in LABELS or role in SCORES
    ]
    return found.line - 1 if request.reading.no_header else found.line, answers


def _details(sheet: _LoadedSheet) -> dict[str, Any]:
    return {"sheet": sheet.cells.name} | ({"hidden_sheet": True} if sheet.hidden else {})


def _hidden_rows(sheet: _LoadedSheet, above: int) -> int:
    stop = _end(sheet)[0] + 1
    hidden = {
        row for rows in sheet.survey.hidden for row in range(rows.start, min(rows.stop, stop))
    }
    lines = _lines(sheet, above) if hidden else ()
    return sum(line - 1 in hidden and not is_blank(cells) for line, cells in lines)


def _sheets(file: File, request: Request) -> Iterator[_LoadedSheet]:
    """The wanted sheets. Each is surveyed before it is loaded, which could exhaust the memory."""
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    with _as_input_errors(file), file.open() as stream:
        _check_size(file, stream)
        surveyor = open_surveyor(stream)
        loaded = [survey() for survey in surveyor.sheets] if surveyor.all_at_once else []
        _check_areas(file, loaded)
        stream.seek(0)
        with CalamineWorkbook.from_filelike(stream) as book:
            for name in _sheet_names(file, book, request):
                rank = book.sheet_names.index(name)
                if not surveyor.all_at_once:
                    loaded.append(surveyor.sheets[rank]())
                    _check_areas(file, loaded)
                survey = loaded[rank if surveyor.all_at_once else -1]
                hidden = book.sheets_metadata[rank].visible != SheetVisibleEnum.Visible
                cells = book.get_sheet_by_name(name, load_merged_cells=survey.merged is None)
                yield _LoadedSheet(cells, survey, hidden)


@contextmanager
def _as_input_errors(file: File) -> Iterator[None]:
    from python_calamine import CalamineError

    try:
        yield
    except InputError:
        raise
    except (CalamineError, *DAMAGE):
        raise file.damaged(file.path.suffix[1:].lower()) from None


def _check_areas(file: File, surveys: Sequence[SheetSurvey]) -> None:
    def excess(survey: SheetSurvey) -> int:
        return max(survey.area - _EMPTY_FOR_EACH_FILLED * survey.cells, 0)

    if sum(map(excess, surveys)) > _MOST_EMPTY_CELLS:
        worst = max(surveys, key=excess)
        raise InputError(
            _(
                "In {file}, sheet {sheet} is almost empty but reaches as far as {cells}, which "
                "would take too much memory. Delete what lies beyond the data, even a space, or "
                "save the data as CSV."
            ),
            "over_limit",
            file=file.name,
            sheet=quoted(worst.name),
            cells=", ".join(dict.fromkeys(map(_cell_name, (worst.lowest, worst.rightmost)))),
        )
    if any(survey.area > _MOST_CELLS for survey in surveys):
        message = _("{file} has a sheet of more than 100 million cells. Save it as CSV.")
        raise InputError(message, "over_limit", file=file.name)


def _cell_name(cell: tuple[int, int]) -> str:
    letters, left = "", cell[1] + 1
    while left:
        left, letter = divmod(left - 1, 26)
        letters = chr(ord("A") + letter) + letters
    return f"{letters}{cell[0] + 1}"


def _sheet_names(file: File, book: "CalamineWorkbook", request: Request) -> list[str]:
    from python_calamine import SheetTypeEnum

    names = [sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    wanted = request.reading.sheet
    return names if wanted is None else _named_sheet(file, names, wanted)


def _check_size(file: File, stream: IO[bytes]) -> None:
    size = file.path.stat().st_size
    if zipfile.is_zipfile(stream):
        with zipfile.ZipFile(stream) as archive:
            size = sum(member.file_size for member in archive.infolist())
    stream.seek(0)
    if size > LARGEST_WORKBOOK:
        raise InputError(
            _("{file} unpacks to more than 1 GB, which is the limit. Save the sheet as CSV."),
            "over_limit",
            file=file.name,
        )


def _only_candidate(file: File, request: Request, short: list[_LoadedSheet]) -> _Candidate:
    """The one sheet with the columns. `short` gains those that may be a printed table."""
    candidates, seen = [], []
    for sheet in _sheets(file, request):
        if _end(sheet)[0] < HEADER_SEARCH_LINES:
            short.append(sheet)
        for line, cells in islice(_lines(sheet, request.reading.skip or 0), HEADER_SEARCH_LINES):
            if is_blank(cells):
                continue
            if header := match_header_line(cells, request, file.name):
                candidates.append(_Candidate(sheet, header, line))
                break
            seen.append(cells)
    if not candidates:
        raise no_header_error(seen, request, file.name)
    if len(candidates) > 1:
        names = [candidate.sheet.cells.name for candidate in candidates]
        message = _("Several sheets of {file} have the columns: {names}. Choose one with --sheet.")
        error = file.option_error(message, "ambiguous_sheet", "sheet", names=listed(names))
        raise with_remedy(error, Remedy({str(error.option): names[0]}, names))
    # A summary on another sheet does not take the place of the cases.
    short[:] = [sheet for sheet in short if sheet is candidates[0].sheet]
    return candidates[0]


def _named_sheet(file: File, names: list[str], wanted: str) -> list[str]:
    by_rank = [name for rank, name in enumerate(names, 1) if str(rank) == wanted]
    if matches := [name for name in names if name == wanted] or (
        [name for name in names if normalize(name) == normalize(wanted)] or by_rank
    ):
        return matches
    raise file.option_error(
        _("{file} has no sheet {name} for --sheet. Its sheets are {names}."),
        "unknown_sheet",
        "sheet",
        name=quoted(wanted),
        names=listed(names),
    )


def _end(sheet: _LoadedSheet) -> tuple[int, int]:
    """The last row and column. The library leaves some errors out of its own."""
    ends = [(each.rows.stop - 1, each.columns.stop - 1) for each in sheet.survey.errors]
    rows, columns = zip(sheet.cells.end or (-1, -1), *ends, strict=True)
    return max(rows), max(columns)


def _texts(sheet: _LoadedSheet, answers: Collection[int]) -> Iterator[list[str]]:
    """Each row from the first, with its errors, which the library gives as empty cells."""
    errors: dict[int, list[tuple[range, str]]] = {}
    for rows, columns, not_available in sheet.survey.errors:
        text = _NOT_AVAILABLE if not_available else _OTHER_ERROR
        for row in rows:
            errors.setdefault(row, []).append((columns, text))
    (bottom, right), start = _end(sheet), sheet.cells.start
    margin = [""] * (start[1] if start else 0)
    stored = chain(sheet.cells.iter_rows() if start else (), repeat(()))
    for row, values in enumerate(islice(stored, bottom + 1)):
        cells = margin + [_text(value) for value in values]
        cells += [""] * (right + 1 - len(cells))
        if row in errors:
            marks = {column: text for columns, text in errors[row] for column in columns}
            others = [text for column, text in enumerate(cells) if column not in marks]
            # An error at the side of an empty row must not make a case of its unticked boxes.
            if is_blank(others) and marks.keys().isdisjoint(answers):
                marks |= dict.fromkeys(answers, _OTHER_ERROR)
            cells = [marks.get(column, text) for column, text in enumerate(cells)]
        yield cells


def _lines(sheet: _LoadedSheet, above: int, answers: Collection[int] = ()) -> Iterator[Line]:
    """Rows as text, numbered and aligned as the spreadsheet shows them."""
    # A cell merged down over several rows holds the value of each of them.
    merged: dict[int, list[tuple[int, int]]] = {}
    ranges = sheet.cells.merged_cell_ranges if sheet.survey.merged is None else sheet.survey.merged
    for (top, left), (bottom, _right) in ranges:
        merged.setdefault(top, []).append((left, bottom))
    carried: dict[int, tuple[str, int]] = {}
    for row, cells in enumerate(_texts(sheet, answers)):
        has_text = not is_blank(cells)
        for column, (text, bottom) in carried.items():
            if has_text and row <= bottom:
                cells[column] = text
        for column, bottom in merged.get(row, ()):
            if column < len(cells) and row >= above:
                carried[column] = cells[column], bottom
        if row >= above:
            yield row + 1, cells


def _text(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.0f}" if value.is_integer() else StoredNumber(value)
    if isinstance(value, bool):
        return StoredBoolean(value)
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return str(value.date())
    return str(value)
