"""A formula that was never calculated is neither 0 nor an empty cell."""

import zipfile

import openpyxl
import pytest
import xlsxwriter
import xlwt
from odf import opendocument, table, text

import fourfold as ff

COUNTS = ff.Counts(tp=2, fp=1, fn=1, tn=3)
TRUTH, PRED = [1, 1, 1, 0, 0, 0, 0], [1, 1, 0, 1, 0, 0, 0]
FORMULA = "=1+1"


def is_formula(value):
    return isinstance(value, str) and value.startswith("=")


def with_no_value(path, rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(path := path / "a.xlsx")
    return path


def with_zeros(path, rows, marked=True):
    """A pair is a formula and its result."""
    with xlsxwriter.Workbook(path := path / "a.xlsx") as book:
        book.calc_on_load, sheet = marked, book.add_worksheet()
        for top, row in enumerate(rows):
            for left, value in enumerate(row):
                if isinstance(value, tuple):
                    sheet.write_formula(top, left, value[0], None, value[1])
                else:
                    sheet.write(top, left, value)
    return path


def in_xls(path, rows):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Data")
    for top, row in enumerate(rows):
        for left, value in enumerate(row):
            sheet.write(top, left, xlwt.Formula(value[1:]) if is_formula(value) else value)
    book.save(path := path / "a.xls")
    return path


def in_ods(path, rows):
    """A pair is a formula and the text that it gave."""
    book, sheet = opendocument.OpenDocumentSpreadsheet(), table.Table(name="Data")
    for row in rows:
        sheet.addElement(line := table.TableRow())
        for value in row:
            if is_formula(value):
                cell = table.TableCell(formula=f"of:{value}")
            elif isinstance(value, tuple):
                (cell := table.TableCell(formula=f"of:{value[0]}")).addElement(text.P())
            else:
                (cell := table.TableCell(valuetype="string")).addElement(text.P(text=str(value)))
            line.addElement(cell)
    book.spreadsheet.addElement(sheet)
    book.save(path := path / "a.ods")
    return path


@pytest.fixture(params=[with_no_value, with_zeros, in_xls, in_ods])
def book(request, tmp_path):
    return lambda rows: request.param(tmp_path, rows)


def cases(**columns):
    columns = {"id": range(7), "truth": TRUTH, "pred": PRED} | columns
    return [list(columns), *map(list, zip(*columns.values(), strict=True))]


def stops_at(cell, path, **options):
    with pytest.raises(ff.InputError, match=f"cell {cell}: the formula was never calculated"):
        ff.evaluate(data=path, **options)


def test_a_wanted_column(book):
    stops_at("C2", book(cases(pred=[FORMULA] * 7)))
    stops_at("D2", book(cases(site=[FORMULA] * 7)), by="site")


def test_one_cell_far_down(book):
    stops_at("B1409", book([*cases(), *cases()[1:] * 200, [9, FORMULA, 1]]))


def test_a_last_row_that_has_nothing_else(book):
    stops_at("B9", book([*cases(), ["", FORMULA, FORMULA]]))


def test_an_unused_column_and_a_title_do_not_matter(book):
    assert ff.evaluate(data=book([[FORMULA], *cases(spare=[FORMULA] * 7)])).counts == COUNTS


def test_a_table_of_counts(book):
    stops_at("D3", book([["tp", "fp", "fn", "tn"], [2, 1, 1, 3], [5, 1, 1, FORMULA]]))


def printed(*cells):
    rows = [["", "Actual yes", "Actual no"], ["Predicted yes"], ["Predicted no"]]
    return [rows[0], rows[1] + list(cells[:2]), rows[2] + list(cells[2:])]


def test_a_printed_table(book):
    stops_at("B2", book(printed(*[FORMULA] * 4)))
    stops_at("C3", book(printed(2, 1, 1, FORMULA)))


def test_the_totals_of_a_printed_table_are_not_needed(book):
    rows = [[*row, FORMULA] for row in printed(2, 1, 1, 3)]
    rows[0][-1] = "Total"
    assert ff.evaluate(data=book([*rows, ["Total", *[FORMULA] * 3]])).counts == COUNTS


def test_stored_results_are_read_though_marked_for_recalculation(tmp_path):
    stored = cases(pred=[(FORMULA, value) for value in PRED], spare=[FORMULA] * 7)
    assert ff.evaluate(data=with_zeros(tmp_path, stored)).counts == COUNTS
    four = [(FORMULA, count) for count in (2, 0, 1, 3)]
    for rows in ([["tp", "fp", "fn", "tn"], four], printed(*four)):
        found = ff.evaluate(data=with_zeros(tmp_path, rows)).counts
        assert found == ff.Counts(tp=2, fp=0, fn=1, tn=3)


def test_results_in_one_column_say_nothing_of_another(tmp_path):
    rows = cases(truth=[(FORMULA, value) for value in TRUTH], pred=[FORMULA] * 7)
    stops_at("C2", with_zeros(tmp_path, rows))


def test_zeros_are_results_unless_marked_for_recalculation(tmp_path):
    path = with_zeros(tmp_path, cases(pred=[FORMULA] * 7), marked=False)
    assert ff.evaluate(data=path).counts == ff.Counts(tp=0, fp=0, fn=3, tn=4)


def test_a_formula_that_gave_the_empty_text_is_an_empty_cell(tmp_path):
    ticks = cases(
        truth=["x" * value for value in TRUTH], pred=["x" * v or (FORMULA, "") for v in PRED]
    )
    assert ff.evaluate(data=in_ods(tmp_path, ticks), negative="").counts == COUNTS
    # XlsxWriter cannot store the empty text as Excel does.
    stand_ins = [[(FORMULA, "?") if isinstance(v, tuple) else v for v in row] for row in ticks]
    with zipfile.ZipFile(path := with_zeros(tmp_path, stand_ins)) as book:
        parts = {name: book.read(name).replace(b"<v>?</v>", b"<v/>") for name in book.namelist()}
    with zipfile.ZipFile(path, "w") as book:
        for name, content in parts.items():
            book.writestr(name, content)
    assert ff.evaluate(data=path, negative="").counts == COUNTS


def test_a_zero_among_results_that_are_words(tmp_path):
    words = [(FORMULA, "yes" if value else "no") for value in PRED]
    assert ff.evaluate(data=with_zeros(tmp_path, cases(pred=words))).counts == COUNTS
    stops_at("C8", with_zeros(tmp_path, cases(pred=[*words[:6], FORMULA])))


@pytest.mark.parametrize("has_results", [False, True])
def test_an_array_formula_fills_cells_that_have_none(tmp_path, has_results):
    with xlsxwriter.Workbook(path := tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["truth", "spare", "pred"])
        sheet.write_column(1, 0, TRUTH)
        sheet.write_array_formula("B2:C8", "{=E2:F8}")
        sheet.write_column(1, 2, PRED if has_results else [])
    if has_results:
        assert ff.evaluate(data=path).counts == COUNTS
    else:
        stops_at("C2", path)


def test_zeros_shown_as_dates(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        for top, row in enumerate(cases(month=[FORMULA] * 7)):
            sheet.write_row(top, 0, row[:3])
            sheet.write(top, 3, row[3], book.add_format({"num_format": "yyyy-mm-dd"}))
    stops_at("D2", path, by="month")
