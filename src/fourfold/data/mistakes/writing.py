"""Writing rows as CSV or Excel, so that no cell can act as a formula or break the file."""

import csv
import math
import re
import shutil
import traceback
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import date, datetime, time
from decimal import Decimal
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from fourfold.core.ledger import Ledger
from fourfold.data.mistakes.csv_copy import copy_as_csv
from fourfold.data.mistakes.origin import Origin
from fourfold.data.row_tables import QueryTable, RowTable
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.text import inert, spell, without_overrides

EXTENSIONS = (".csv", ".tsv", ".parquet", ".xlsx")
SHEET_ROWS, _SHEET_COLUMNS, _CELL_LENGTH, _DIGITS = 1_048_575, 16_384, 32_767, 15


def write_rows(
    table: RowTable, path: Path, origin: Origin, ledger: Ledger, hidden: Collection[str]
) -> None:
    """`hidden` names the columns that a sheet keeps out of sight."""
    if path.suffix == ".parquet":
        table.write_parquet(path)
    elif path.suffix == ".xlsx":
        _write_sheet(table, path, hidden)
    else:
        files = ledger.files or ledger.every_file * bool(ledger.runs)
        has_semicolons = any(file.delimiter == ";" for file in files)
        delimiter = "\t" if path.suffix == ".tsv" else ";" if has_semicolons else ","
        # These all suggest Excel, which needs a byte-order mark to read UTF-8.
        has_sheets = any(file.sheet is not None for file in files)
        marked = has_semicolons or has_sheets or origin.request.reading.encoding
        _write_csv(table, path, delimiter, "utf-8-sig" if marked else "utf-8")


def _write_csv(table: RowTable, path: Path, delimiter: str, encoding: str) -> None:
    copied = copy_as_csv(table, delimiter) if isinstance(table, QueryTable) else None
    with path.open("w", encoding=encoding, newline="") as text:
        records = chain([table.names], () if copied else table.records())
        csv.writer(text, delimiter=delimiter).writerows(map(_as_text, records))
    if copied:
        with copied.open("rb") as rows, path.open("ab") as target:
            shutil.copyfileobj(rows, target)
        copied.unlink()


def _as_text(record: Iterable[Any]) -> list[str]:
    return [
        value
        if type(value) is str and value[:1].isalnum() and value.isprintable()
        else _safe(value)
        for value in record
    ]


def _safe(value: Any) -> str:
    return spell(value) if isinstance(value, float | np.floating) else inert(spell(value))


def too_large_for_excel() -> InputError:
    return InputError(
        _(
            "The mistakes do not fit in an Excel sheet, which holds 1,048,575 rows, 16,384 columns "
            "and 32,767 characters in a cell. Write them as .csv or .parquet."
        ),
        "over_limit",
        "mistakes",
    )


@contextmanager
def _workbook(path: Path) -> Iterator[Any]:
    """An open workbook. The library's own block would pack it after Ctrl-C, and leak on error."""
    import xlsxwriter  # type: ignore[import-untyped]

    options = {"constant_memory": True, "tmpdir": path.parent, "use_zip64": True}
    with path.open("wb") as stream:
        book = xlsxwriter.Workbook(stream, options)
        try:
            yield book
            book.close()
        except BaseException as error:
            _close_files_of(book, error)
            if isinstance(error, xlsxwriter.exceptions.FileCreateError):
                raise error.args[0] from None
            raise


def _close_files_of(book: Any, error: BaseException) -> None:
    """Close the library's files, which would else print errors and, on Windows, stay locked."""
    files = [file for sheet in book.worksheets() for file in (sheet.row_data_fh, sheet.fh)]
    # The archive, and the part that was being written, are known only to the calls that failed.
    for each in filter(None, (error, error.__context__)):
        for frame, _line in traceback.walk_tb(each.__traceback__):
            if frame.f_globals["__name__"].startswith("xlsxwriter."):
                names = frame.f_locals
                files += [names.get("xlsx_file"), getattr(names.get("self"), "fh", None)]
    for file in filter(None, files):
        with suppress(OSError, ValueError):
            file.close()


class _Exact(float):
    """The library asks for 16 digits, and a double may need 17."""

    def __format__(self, _form: str) -> str:
        return repr(float(self)).removesuffix(".0").upper()


def _write_sheet(table: RowTable, path: Path, hidden: Collection[str]) -> None:
    if len(table.names) > _SHEET_COLUMNS:
        raise too_large_for_excel()
    with _workbook(path) as book:
        sheet, row = book.add_worksheet(_("mistakes")), 0
        for column in map(table.names.index, hidden):
            sheet.set_column(column, column, options={"hidden": True})
        shown = {datetime: "yyyy-mm-dd hh:mm:ss", date: "yyyy-mm-dd", time: "hh:mm:ss"}
        formats = {kind: book.add_format({"num_format": each}) for kind, each in shown.items()}
        # So that a cell stays text when it is edited, too.
        as_text = book.add_format({"quote_prefix": True})
        for row, record in enumerate(chain([table.names], table.records())):
            for column, cell in enumerate(map(_for_a_sheet, record)):
                if isinstance(cell, bool):
                    sheet.write_boolean(row, column, cell)
                elif isinstance(cell, float):
                    sheet.write_number(row, column, _Exact(cell))
                elif not isinstance(cell, str):
                    sheet.write_datetime(row, column, cell, formats[type(cell)])
                elif cell.startswith("<r>") and cell.endswith("</r>"):
                    # The library would take it for its own markup, and not escape it.
                    sheet.write_rich_string(row, column, cell[0], cell[1], cell[2:], as_text)
                elif cell:
                    sheet.write_string(row, column, cell, as_text)
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, row, len(table.names) - 1)


def _for_a_sheet(value: Any) -> bool | float | str | date | time:
    """The value as a sheet can hold it, or else as text."""
    if len(text := without_overrides(spell(value))) > _CELL_LENGTH:
        raise too_large_for_excel()
    if not text or isinstance(value, str | np.timedelta64):
        return text.encode(errors="backslashreplace").decode()
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, float | np.floating):
        return float(text) if math.isfinite(value) else text
    if isinstance(value, int | np.integer | Decimal):
        return float(text) if sum(map(str.isdigit, text)) <= _DIGITS else text
    if isinstance(value, date | np.datetime64) and re.fullmatch(
        r"(19|[2-9]\d)\d\d-\d\d-[\d :.]+", text
    ):
        return (date if len(text) == len("2000-01-01") else datetime).fromisoformat(text)
    return value if type(value) is time and not value.tzinfo else text
