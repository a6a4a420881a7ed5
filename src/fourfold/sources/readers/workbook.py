"""Excel and OpenDocument workbooks."""

import datetime
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import IO, Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum

from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.model.limits import HEADER_SEARCH_LINES, LARGEST_WORKBOOK
from fourfold.sources.cells.numbers import StoredNumber
from fourfold.sources.file import File
from fourfold.sources.header import Header
from fourfold.sources.progress import progress
from fourfold.sources.readers.lines import Line, header_on, is_blank, no_header_found, read_lines
from fourfold.sources.request import Request
from fourfold.sources.rows import Rows
from fourfold.text import fold, listed, quoted


@dataclass(frozen=True)
class _Candidate:
    sheet: CalamineSheet
    header: Header
    line: int


def read_workbook(file: File, request: Request) -> Rows:
    with file.open() as stream, progress(file.name, lambda: None):
        try:
            _check_size(file, stream)
            with CalamineWorkbook.from_filelike(stream) as book:
                found = _only_candidate(file, book, request)
        except (CalamineError, zipfile.BadZipFile) as error:
            if "limit" in str(error):
                raise InputError(
                    _("{file} has a sheet of more than 100 million cells. Save it as CSV."),
                    "over_limit",
                    file=file.name,
                ) from None
            raise file.damaged(file.path.suffix[1:].lower()) from None
        name = found.sheet.name
        above = found.line - 1 if request.reading.no_header else found.line

        def place(row: int) -> str:
            return _("{file}, sheet {sheet}, row {row}").format(
                file=file.name, sheet=quoted(name), row=row
            )

        rows = read_lines(
            lambda: _lines(found.sheet, above), found.header, request, file.name, place
        )
    rows.files = [{"sheet": name, "skipped_lines": found.line - 1}]
    # The library gives #N/A and other errors as empty cells, so such rows must at least be counted.
    if empty := (found.sheet.end or (0, 0))[0] + 1 - above - rows.source_rows:
        rows.files[0]["empty_rows"] = empty
    return rows


def first_lines(file: File, request: Request) -> Iterator[tuple[dict[str, Any], list[list[str]]]]:
    """The top of each sheet as cells, with the ledger's details."""
    with file.open() as stream, CalamineWorkbook.from_filelike(stream) as book:
        for name in _sheet_names(file, book, request):
            lines = _lines(book.get_sheet_by_name(name), request.reading.skip or 0)
            yield {"sheet": name}, [cells for _line, cells in islice(lines, HEADER_SEARCH_LINES)]


def _sheet_names(file: File, book: CalamineWorkbook, request: Request) -> list[str]:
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


def _only_candidate(file: File, book: CalamineWorkbook, request: Request) -> _Candidate:
    candidates, seen = [], []
    for name in _sheet_names(file, book, request):
        sheet = book.get_sheet_by_name(name)
        for line, cells in islice(_lines(sheet, request.reading.skip or 0), HEADER_SEARCH_LINES):
            if is_blank(cells):
                continue
            if header := header_on(cells, request, file.name):
                candidates.append(_Candidate(sheet, header, line))
                break
            seen.append(cells)
    if not candidates:
        raise no_header_found(seen, request, file.name)
    if len(candidates) > 1:
        raise InputError(
            _("Several sheets of {file} have the columns: {names}. Choose one with --sheet."),
            "ambiguous_sheet",
            "sheet",
            file=file.name,
            names=listed(candidate.sheet.name for candidate in candidates),
        )
    return candidates[0]


def _named_sheet(file: File, names: list[str], wanted: str) -> list[str]:
    by_rank = [name for rank, name in enumerate(names, 1) if str(rank) == wanted]
    if matches := [name for name in names if name == wanted] or (
        [name for name in names if fold(name) == fold(wanted)] or by_rank
    ):
        return matches
    raise InputError(
        _("{file} has no sheet {name} for --sheet. Its sheets are {names}."),
        "unknown_sheet",
        "sheet",
        file=file.name,
        name=quoted(wanted),
        names=listed(names),
    )


def _lines(sheet: CalamineSheet, above: int) -> Iterator[Line]:
    """Rows as text, numbered and aligned as the spreadsheet shows them."""
    if sheet.start is None:
        return
    margin = [""] * sheet.start[1]
    # A cell merged down over several rows holds the value of each of them.
    merged: dict[int, list[tuple[int, int]]] = {}
    for (top, left), (bottom, _right) in sheet.merged_cell_ranges or ():
        merged.setdefault(top, []).append((left, bottom))
    carried: dict[int, tuple[str, int]] = {}
    for row, values in enumerate(sheet.iter_rows()):
        cells = margin + [_text(value) for value in values]
        filled = not is_blank(cells)
        for column, (text, bottom) in carried.items():
            if filled and row <= bottom:
                cells[column] = text
        for column, bottom in merged.get(row, ()):
            if column < len(cells) and row >= above:
                carried[column] = cells[column], bottom
        if row >= above:
            yield row + 1, cells


def _text(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.0f}" if value.is_integer() else StoredNumber(value)
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return str(value.date())
    return str(value)
