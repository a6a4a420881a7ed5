"""What python-calamine does not tell of a sheet: its errors, formulas, hidden rows and size."""

import posixpath
import re
import struct
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, partial
from typing import IO, NamedTuple
from xml.parsers import expat

from fourfold.data.cells.spelling import is_number

# What a damaged file raises here.
DAMAGE = (
    *(expat.ExpatError, zipfile.BadZipFile, zlib.error, struct.error),
    *(LookupError, ValueError, EOFError, RuntimeError),
)

_OLE = bytes.fromhex("d0cf11e0a1b11ae1")
_NOT_AVAILABLE, _FILE_PASS = 0x2A, 0x2F
_ERROR_TEXT = re.compile(r"#N/[AD]|#[^#\s]+[!?]|Err ?:\d+")
# Some programs write control characters, which XML forbids and the library lets through.
_CONTROLS_AS_SPACES = bytes(32 if 0 < byte < 32 else byte for byte in range(256))

Attributes = dict[str, str]


class ErrorCells(NamedTuple):
    rows: range
    columns: range
    # Whether they are #N/A, rather than another error.
    not_available: bool


class FormulaCells(NamedTuple):
    rows: range
    columns: range
    # Whether the file holds a result for them.
    has_value: bool


@dataclass
class SheetSurvey:
    """What a sheet holds besides its values. Rows and columns count from 0."""

    name: str
    errors: list[ErrorCells] = field(default_factory=list)
    hidden: list[range] = field(default_factory=list)
    formulas: list[FormulaCells] = field(default_factory=list)
    # The first and last cell of each merged range. None where the library gives them: all but ODS.
    merged: list[tuple[tuple[int, int], tuple[int, int]]] | None = None
    # Whether the file asks for its formulas to be calculated as it is opened.
    recalculates: bool = False
    # How many cells are written in the file; the first row; the lowest and the rightmost cell.
    cells: int = 0
    top: int = 0
    lowest: tuple[int, int] = (-1, -1)
    rightmost: tuple[int, int] = (-1, -1)

    def add(self, row: int, column: int) -> None:
        if row < self.top or not self.cells:
            self.top = row
        self.cells += 1
        if row >= self.lowest[0]:
            self.lowest = row, column
        if column >= self.rightmost[1]:
            self.rightmost = row, column

    def add_error(self, row: int, column: int, not_available: bool) -> None:
        self.errors.append(
            ErrorCells(range(row, row + 1), range(column, column + 1), not_available)
        )

    @property
    def area(self) -> int:
        return (self.lowest[0] + 1 - self.top) * (self.rightmost[1] + 1)


class Surveyor(NamedTuple):
    # In the workbook's order. Each reads its sheet when it is called.
    sheets: Sequence[Callable[[], SheetSurvey]]
    # Whether the library loads every sheet as it opens the file.
    all_at_once: bool


def open_surveyor(stream: IO[bytes]) -> Surveyor:
    """The surveyor of a workbook. Like calamine, it goes by the content and not the extension."""
    if stream.read(len(_OLE)) == _OLE:
        stream.seek(0)
        return Surveyor(_xls_sheets(_xls_stream(stream)), True)
    archive = zipfile.ZipFile(stream)
    members = {name.replace("\\", "/").lower(): name for name in archive.namelist()}

    def part(name: str) -> IO[bytes]:
        return archive.open(members[name.lower()])

    if "content.xml" in members:
        return Surveyor([partial(_as_it_is, each) for each in _ods(part("content.xml"))], True)
    usual: list[str] = [name for name in ("xl/workbook.xml", "xl/workbook.bin") if name in members]
    book = (usual or [at for at, kind in _links(part, "").values() if kind == "officeDocument"])[0]
    names, read = (_xlsb_names, _xlsb) if book.endswith(".bin") else (_xlsx_names, _xlsx)
    links = _links(part, book)

    recalculates = read is _xlsx and any(map(_recalculates, _elements(part(book), "calcPr")))

    def survey(name: str, link: str) -> SheetSurvey:
        return read(SheetSurvey(name, recalculates=recalculates), part(links[link][0]))

    return Surveyor([partial(survey, name, link) for name, link in names(part(book))], False)


def has_password(stream: IO[bytes]) -> bool:
    """Whether it is an encrypted workbook. A password that only forbids changes does not count."""
    import olefile  # type: ignore[import-untyped]

    stream.seek(0)
    start = stream.read(len(_OLE))
    with suppress(OSError, ArithmeticError, *DAMAGE):
        if start == _OLE:
            # An encrypted .xlsx is no archive, but a stream in the container that .xls has.
            with olefile.OleFileIO(stream) as container:
                if container.exists("EncryptedPackage"):
                    return True
            return any(kind == _FILE_PASS for kind, _body in _xls_records(_xls_stream(stream), 0))
        if start.startswith(b"PK"):
            with zipfile.ZipFile(stream) as archive:
                return bool(_elements(archive.open("META-INF/manifest.xml"), "encryption-data"))
    return False


def _as_it_is(survey: SheetSurvey) -> SheetSurvey:
    return survey


@cache
def _local(name: str) -> str:
    return name.rpartition(":")[2]


def _parse(parser: expat.XMLParserType, part: IO[bytes]) -> None:
    with part:
        while chunk := part.read(1 << 20):
            parser.Parse(chunk.translate(_CONTROLS_AS_SPACES))


def _elements(part: IO[bytes], wanted: str) -> list[Attributes]:
    found = []

    def start(tag: str, attributes: Attributes) -> None:
        if _local(tag) == wanted:
            found.append({_local(name): value for name, value in attributes.items()})

    parser = expat.ParserCreate()
    parser.StartElementHandler = start
    _parse(parser, part)
    return found


def _links(part: Callable[[str], IO[bytes]], owner: str) -> dict[str, tuple[str, str]]:
    """By id, the path and the kind of each part that `owner` refers to."""
    folder, name = posixpath.split(owner)
    links = {}
    for link in _elements(part(posixpath.join(folder, "_rels", f"{name}.rels")), "Relationship"):
        base = "" if link["Target"].startswith("xl/") else folder
        path = posixpath.normpath(posixpath.join(base, link["Target"])).lstrip("/")
        links[link["Id"]] = path, posixpath.basename(link.get("Type", ""))
    return links


def _xlsx_names(part: IO[bytes]) -> Iterator[tuple[str, str]]:
    return ((sheet["name"], sheet["id"]) for sheet in _elements(part, "sheet"))


@cache
def _column_at(letters: str) -> int:
    return sum(26**at * (ord(each) - 64) for at, each in enumerate(letters.upper()[::-1])) - 1


def _recalculates(attributes: Attributes) -> bool:
    return attributes.get("fullCalcOnLoad") in ("1", "true")


def _area(reference: str) -> tuple[range, range]:
    """The rows and columns of B2:C9."""
    corners = re.findall(r"([A-Za-z]+)\$?(\d+)", reference)
    (left, top), (right, bottom) = corners[0], corners[-1]
    return range(int(top) - 1, int(bottom)), range(_column_at(left), _column_at(right) + 1)


def _xlsx(survey: SheetSurvey, part: IO[bytes]) -> SheetSurvey:
    parser = expat.ParserCreate()
    parser.buffer_text = True
    row = column = -1
    # Further down, conditional formats and validations have formulas of their own.
    is_in_cells = False
    cell: Attributes = {}
    formula: tuple[range, range] | None = None
    # What the cell of a formula or of an error stores; None if it has no element for that.
    value: list[str] | None = None

    def start(tag: str, attributes: Attributes) -> None:
        nonlocal row, column, cell, formula, value, is_in_cells
        tag = _local(tag)
        if tag == "c":
            is_in_cells = True
            if place := attributes.get("r"):
                letters = place.rstrip("0123456789")
                row, column = int(place[len(letters) :]) - 1, _column_at(letters)
            else:
                column += 1
            cell = attributes
            if attributes.get("t") == "e":
                parser.EndElementHandler = end
        elif tag == "v" or tag == "is":
            survey.add(row, column)
            if parser.EndElementHandler:
                value = []
                parser.CharacterDataHandler = value.append
        elif tag == "f" and is_in_cells:
            # The formula of an array is written in its first cell only.
            area = attributes.get("ref") if attributes.get("t") == "array" else None
            formula = _area(area) if area else (range(row, row + 1), range(column, column + 1))
            parser.EndElementHandler = end
        elif tag == "extLst":
            is_in_cells = False
        elif tag == "sheetCalcPr":
            survey.recalculates |= _recalculates(attributes)
        elif tag == "row":
            row, column = int(attributes.get("r", row + 2)) - 1, -1
            if attributes.get("hidden") in ("1", "true"):
                survey.hidden.append(range(row, row + 1))

    def end(tag: str) -> None:
        nonlocal formula, value
        if _local(tag) != "c":
            return
        kind, text = cell.get("t"), "".join(value or ()).strip()
        if kind == "e":
            survey.add_error(row, column, text == "#N/A")
        if formula:
            # A formula that gave the empty text says that it is text.
            is_text = value is not None and kind in ("str", "inlineStr")
            survey.formulas.append(FormulaCells(*formula, bool(text) or is_text))
        parser.CharacterDataHandler = parser.EndElementHandler = formula = value = None

    parser.StartElementHandler = start
    _parse(parser, part)
    return survey


def _ods(part: IO[bytes]) -> list[SheetSurvey]:
    surveys: list[SheetSurvey] = []
    survey, rows, columns = SheetSurvey(""), range(0), range(0)
    cell: Attributes = {}
    shown: list[str] = []
    merged: list[tuple[tuple[int, int], tuple[int, int]]] = []
    has_text = False

    def start(tag: str, attributes: Attributes) -> None:
        nonlocal survey, rows, columns, cell, has_text, merged
        has_text = tag.startswith("text:")
        if tag in ("table:table-cell", "table:covered-table-cell"):
            repeats = int(attributes.get("table:number-columns-repeated", 1))
            cell, columns = attributes, range(columns.stop, columns.stop + repeats)
            if (spanned := int(attributes.get("table:number-rows-spanned", 1))) > 1:
                last = rows.start + spanned - 1, columns.start
                merged.append(((rows.start, columns.start), last))
            if any(name.endswith(("value", "value-type", "formula")) for name in cell):
                survey.add(rows.start, columns.start)
                survey.add(rows.stop - 1, columns.stop - 1)
        elif tag == "table:table-row":
            repeats = int(attributes.get("table:number-rows-repeated", 1))
            rows, columns = range(rows.stop, rows.stop + repeats), range(0)
            if attributes.get("table:visibility", "visible") != "visible":
                survey.hidden.append(rows)
        elif tag == "table:table":
            merged, rows = [], range(0)
            survey = SheetSurvey(attributes.get("table:name", ""), merged=merged)
            if "table:name" in attributes:
                surveys.append(survey)
        shown[:] = shown if tag == "text:span" else ()

    def end(tag: str) -> None:
        if tag in ("table:table-cell", "table:covered-table-cell"):
            text = "".join(shown).strip()
            # OpenOffice stores an error as the number 0, and only its text tells.
            if "error" in (cell.get("calcext:value-type"), cell.get("office:value-type")) or (
                "table:formula" in cell and _ERROR_TEXT.fullmatch(text)
            ):
                survey.errors.append(ErrorCells(rows, columns, text in ("#N/A", "#N/D")))
            if "table:formula" in cell:
                # A formula that gave the empty text may have nothing but an empty paragraph.
                has_value = has_text or any(name.endswith("value") for name in cell)
                survey.formulas.append(FormulaCells(rows, columns, has_value))

    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler = shown.append
    _parse(parser, part)
    return surveys


def _xlsb_records(part: IO[bytes]) -> Iterator[tuple[int, bytes]]:
    """[MS-XLSB] 2.1.4: a type and a size, each at seven bits a byte."""
    with part:
        data, at = part.read(), 0

    def number() -> int:
        nonlocal at
        value = 0
        for shift in (0, 7, 14, 21):
            value |= (data[at] & 0x7F) << shift
            at += 1
            if data[at - 1] < 0x80:
                break
        return value

    while at < len(data):
        kind, size = number(), number()
        at += size
        yield kind, data[at - size : at]


def _xlsb_names(part: IO[bytes]) -> Iterator[tuple[str, str]]:
    for kind, body in _xlsb_records(part):
        if kind == 156 and (length := struct.unpack_from("<i", body, 8)[0]) >= 0:  # BrtBundleSh
            end = 12 + 2 * length
            yield body[end + 4 :].decode("utf-16le", "replace"), body[12:end].decode("utf-16le")


def _xlsb(survey: SheetSurvey, part: IO[bytes]) -> SheetSurvey:
    row = 0
    for kind, body in _xlsb_records(part):
        if kind == 0:  # BrtRowHdr
            row = int.from_bytes(body[:4], "little")
            if body[11] & 0x10:
                survey.hidden.append(range(row, row + 1))
        elif 2 <= kind <= 11 or kind == 62:  # a cell with a value
            survey.add(row, column := int.from_bytes(body[:4], "little"))
            if kind in (3, 11):  # BrtCellError, BrtFmlaError
                survey.add_error(row, column, body[8] == _NOT_AVAILABLE)
    return survey


def _xls_stream(stream: IO[bytes]) -> bytes:
    """The workbook's records, from the OLE container that holds them."""
    import olefile

    try:
        with olefile.OleFileIO(stream) as container:
            name = "Workbook" if container.exists("Workbook") else "Book"
            return bytes(container.openstream(name).read())
    except (OSError, ArithmeticError) as error:
        raise ValueError from error


def _xls_records(data: bytes, at: int) -> Iterator[tuple[int, bytes]]:
    """[MS-XLS] 2.1.4: those after the BOF at `at`, up to the EOF, or the BOF of a chart."""
    at += 4 + struct.unpack_from("<HH", data, at)[1]
    while at + 4 <= len(data):
        kind, size = struct.unpack_from("<HH", data, at)
        if kind in (0x0A, 0x809):
            return
        at += 4 + size
        yield kind, data[at - size : at]


def _xls_sheets(data: bytes) -> list[Callable[[], SheetSurvey]]:
    return [partial(_xls, data, body) for kind, body in _xls_records(data, 0) if kind == 0x85]


def _xls(data: bytes, entry: bytes) -> SheetSurvey:
    # Before Excel 97, no byte told how the name is encoded.
    name = entry[7:].removeprefix(b"\0").decode("latin-1")
    survey = SheetSurvey(entry[8:].decode("utf-16le", "replace") if entry[7:8] == b"\1" else name)
    has_results = False
    for kind, body in _xls_records(data, int.from_bytes(entry[:4], "little")):
        if kind == 0x5E:  # Uncalced
            survey.recalculates = True
        elif kind == 0x208 and body[12] & 0x20:  # Row
            row = int.from_bytes(body[:2], "little")
            survey.hidden.append(range(row, row + 1))
        elif kind in (0x06, 0xBD, 0xD6, 0xFD, 0x203, 0x204, 0x205, 0x27E):  # a cell with a value
            row, column = struct.unpack_from("<HH", body)
            for offset in range(len(body) // 6 - 1 if kind == 0xBD else 1):  # MulRk has several
                survey.add(row, column + offset)
            if kind == 0x205 and body[7]:  # BoolErr
                survey.add_error(row, column, body[6] == _NOT_AVAILABLE)
            elif kind == 0x06:  # Formula
                result = body[6] if body[12:14] == b"\xff\xff" else None
                if result == 2:
                    survey.add_error(row, column, body[8] == _NOT_AVAILABLE)
                has_results |= result != 3
                area = range(row, row + 1), range(column, column + 1)
                survey.formulas.append(FormulaCells(*area, True))
    # The format must store some result, so a program that has none gives each the empty text.
    if not has_results:
        survey.formulas = [each._replace(has_value=False) for each in survey.formulas]
    return survey


# The number 0, and what it is in a cell formatted as a date or a duration.
_ZEROS = ("0", "00:00:00", "0:00:00")


def find_uncalculated(
    survey: SheetSurvey,
    texts: Callable[[], Iterable[list[str]]],
    rows: range,
    columns: Collection[int],
) -> Iterator[tuple[int, int]]:
    """The row and column of each such cell in a block. `texts` gives the sheet's rows.

    It has no value; or it holds 0, the file asks to be recalculated, and no formula of the block
    holds another number.
    """
    inside = [
        each
        for each in survey.formulas
        if each.rows.stop > rows.start and any(at in each.columns for at in columns)
    ]

    def cells(formulas: Iterable[FormulaCells]) -> Iterator[tuple[int, int]]:
        for each in formulas:
            wanted = [at for at in columns if at in each.columns]
            for row in range(max(each.rows.start, rows.start), min(each.rows.stop, rows.stop)):
                yield from ((row, at) for at in wanted)

    yield from cells(each for each in inside if not each.has_value)
    if survey.recalculates and (stored := set(cells(each for each in inside if each.has_value))):
        zeros = []
        for row, line in enumerate(texts()):
            for at in (at for at in columns if at < len(line) and (row, at) in stored):
                if line[at] in _ZEROS:
                    zeros.append((row, at))
                elif is_number(line[at]):
                    return
        yield from zeros
