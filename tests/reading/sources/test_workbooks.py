"""Errors, hidden rows and stray cells, in each format of workbook."""

import struct
import zipfile

import openpyxl
import pytest
import xlwt

import fourfold as ff

CODES = {"#N/A": 0x2A, "#REF!": 0x17}
HEADER = ["truth", "pred"]
GOOD = [HEADER, ["yes", "yes"], ["no", "yes"]]


def cells_of(rows):
    return {(r, c): v for r, row in enumerate(rows) for c, v in enumerate(row) if v is not None}


def xlsx(path, sheets, hidden=(), hidden_sheet=None):
    book = openpyxl.Workbook()
    for name, cells in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name == hidden_sheet else "visible"
        for (row, column), value in cells.items():
            sheet.cell(row + 1, column + 1, value)
        for row in hidden:
            sheet.row_dimensions[row + 1].hidden = True
    book.save(path)


def xls(path, sheets, hidden=(), hidden_sheet=None):
    book = xlwt.Workbook()
    for name, cells in sheets.items():
        sheet = book.add_sheet(name)
        sheet.visibility = int(name == hidden_sheet)
        for (row, column), value in cells.items():
            if value in CODES:
                sheet.row(row).set_cell_error(column, CODES[value])
            else:
                sheet.write(row, column, value)
        for row in hidden:
            sheet.row(row).hidden = True
    book.save(path)


def archive(path, parts):
    with zipfile.ZipFile(path, "w") as file:
        for name, content in parts.items():
            file.writestr(name, content)


def ods_cell(value):
    """#N/A as LibreOffice writes an error, and #REF! as OpenOffice does."""
    kind = {
        "#N/A": '"string" office:string-value="" calcext:value-type="error"',
        "#REF!": '"float" office:value="0" table:formula="of:=[.#REF!]"',
    }.get(value, '"string"')
    return f"<table:table-cell office:value-type={kind}><text:p>{value}</text:p></table:table-cell>"


def ods(path, sheets, hidden=(), hidden_sheet=None):
    xml = (
        '<office:document-content><office:automatic-styles><style:style style:name="h" '
        'style:family="table"><style:table-properties table:display="false"/></style:style>'
        "</office:automatic-styles><office:body><office:spreadsheet>"
    )
    for name, cells in sheets.items():
        style, top = ' table:style-name="h"' * (name == hidden_sheet), 0
        xml += f'<table:table table:name="{name}"{style}>'
        for row in sorted({row for row, _ in cells} | set(hidden)):
            if row > top:
                xml += f'<table:table-row table:number-rows-repeated="{row - top}">'
                xml += "<table:table-cell/></table:table-row>"
            xml += "<table:table-row" + ' table:visibility="filter"' * (row in hidden) + ">"
            top, left = row + 1, 0
            for column in sorted(c for r, c in cells if r == row):
                if column > left:
                    xml += f'<table:table-cell table:number-columns-repeated="{column - left}"/>'
                xml, left = xml + ods_cell(cells[row, column]), column + 1
            xml += "</table:table-row>"
        xml += "</table:table>"
    xml += "</office:spreadsheet></office:body></office:document-content>"
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    archive(path, {"mimetype": kind, "META-INF/manifest.xml": "<a/>", "content.xml": xml})


def record(kind, body=b""):
    return (
        bytes([kind] if kind < 128 else [kind & 127 | 128, kind >> 7]) + bytes([len(body)]) + body
    )


def wide(text):
    return struct.pack("<I", len(text)) + text.encode("utf-16le")


def xlsb(path, sheets, hidden=(), hidden_sheet=None):
    """#N/A as a constant, and #REF! as the result of a formula."""
    book, links, parts = record(131), "", {}
    for rank, (name, cells) in enumerate(sheets.items()):
        state = struct.pack("<II", name == hidden_sheet, rank)
        book += record(156, state + wide(f"r{rank}") + wide(name))
        kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/worksheet"
        links += f'<Relationship Id="r{rank}" Type="{kind}" Target="worksheets/{rank}.bin"/>'
        data = record(129) + record(148, bytes(16)) + record(145)
        for row in sorted({row for row, _ in cells} | set(hidden)):
            data += record(0, struct.pack("<I7xB5x", row, 0x10 * (row in hidden)))
            for column in sorted(c for r, c in cells if r == row):
                value, at = cells[row, column], struct.pack("<I4x", column)
                data += {
                    "#N/A": record(3, at + b"\x2a"),
                    "#REF!": record(11, at + b"\x17" + bytes(10)),
                }.get(value) or record(6, at + wide(value))
        parts[f"xl/worksheets/{rank}.bin"] = data + record(146) + record(130)
    parts["xl/workbook.bin"] = book + record(144) + record(157, bytes(26)) + record(132)
    parts["xl/_rels/workbook.bin.rels"] = f"<Relationships>{links}</Relationships>"
    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument"
    link = f'<Relationship Id="r" Type="{kind}" Target="xl/workbook.bin"/>'
    archive(path, parts | {"_rels/.rels": f"<Relationships>{link}</Relationships>"})


@pytest.fixture(params=[xlsx, xls, ods, xlsb])
def book(request, tmp_path):
    def save(sheets, **options):
        path = tmp_path / f"a.{request.param.__name__}"
        request.param(path, sheets, **options)
        return path

    return save


def test_an_error_is_missing_and_never_an_empty_tick_box(book):
    rows = [
        [*HEADER, "name"],
        ["x", "x", "#REF!"],
        [None, None, "a true negative"],
        ["#N/A", "x", "a"],
        ["x", "#REF!", "b"],
        [None, "#N/A", "c"],
        [None, None, "#N/A"],
        ["#REF!", "#REF!", "d"],
    ]
    path = book({"Notes": {(0, 0): "#N/A"}, "Data": cells_of(rows)})
    with pytest.warns(ff.RowsLeftOutWarning):
        result = ff.evaluate(data=path, negative="")
    assert result.counts == ff.Counts(tp=1, fp=0, fn=0, tn=1)
    left_out = result.to_dict()["input"]["left_out"]
    assert (left_out["missing_truth"], left_out["missing_prediction"]) == (3, 2)


def test_a_row_of_errors_stops_a_strict_run(book):
    with pytest.raises(ff.InputError) as raised:
        ff.evaluate(data=book({"Data": cells_of([*GOOD, ["#N/A", "#REF!"]])}), missing="error")
    assert raised.value.code == "missing_values"


def test_naming_one_error_does_not_name_the_others(book):
    path = book({"Data": cells_of([HEADER, ["x", "x"], ["#N/A", "x"], ["#REF!", "x"]])})
    with pytest.warns(ff.RowsLeftOutWarning):
        assert ff.evaluate(data=path, negative="#N/A").counts == ff.Counts(tp=1, fp=1, fn=0, tn=0)


def test_the_ledger_tells_of_what_was_hidden(book, cli):
    # Of the hidden rows, one is the header and one is empty.
    sheets = {"Notes": {(0, 0): "a"}, "Data": cells_of([*GOOD, [], ["no", "no"]])}
    path = book(sheets, hidden=(0, 2, 3, 4), hidden_sheet="Data")
    file = cli("evaluate", path, "--format=json").json["input"]["files"][0]
    assert (file["rows"], file["hidden_rows"], file["hidden_sheet"]) == (3, 2, True)
    text = " ".join(cli("evaluate", path).out.split())
    assert 'hidden sheet "Data", 1 row ignored, being empty, 2 hidden or filtered rows' in text
    file = ff.evaluate(data=book(sheets)).to_dict()["input"]["files"][0]
    assert not file.keys() & {"hidden_rows", "hidden_sheet"}


@pytest.mark.parametrize("sheet", ["Data", "Other"])
def test_a_far_stray_cell_is_named(book, sheet):
    sheets = {"Data": cells_of(GOOD), "Other": {(0, 0): "a"}}
    sheets[sheet][59_999, 199] = " "
    with pytest.raises(ff.InputError, match=f'"{sheet}".* GR60000,') as raised:
        ff.evaluate(data=book(sheets))
    assert raised.value.code == "over_limit"


def test_a_near_stray_cell_is_harmless(book):
    path = book({"Data": cells_of(GOOD) | {(499, 94): " "}})
    assert ff.evaluate(data=path).counts == ff.Counts(tp=1, fp=1, fn=0, tn=0)


def test_a_sheet_that_need_not_be_loaded_is_no_obstacle(tmp_path):
    xlsx(tmp_path / "a.xlsx", {"Data": cells_of(GOOD), "Other": {(0, 0): "a", (999_999, 94): " "}})
    assert ff.evaluate(data=tmp_path / "a.xlsx", sheet="Data").counts == ff.Counts(
        tp=1, fp=1, fn=0, tn=0
    )


def test_an_error_from_a_formula_in_an_old_workbook(tmp_path):
    path = tmp_path / "a.xls"
    rows = [[*HEADER, "id"], ["x", "x", 1], [xlwt.Formula("1/0"), "x", 2], [None, "x", 3]]
    xls(path, {"Data": cells_of(rows)})
    empty, error = b"\3\0\0\0\0\0\xff\xff", b"\2\0\7\0\0\0\xff\xff"
    path.write_bytes(path.read_bytes().replace(empty, error))
    with pytest.warns(ff.RowsLeftOutWarning):
        assert ff.evaluate(data=path, negative="").counts == ff.Counts(tp=1, fp=1, fn=0, tn=0)


def test_an_old_workbook_small_enough_for_the_short_sectors(tmp_path):
    source = xlwt.Workbook()
    sheet = source.add_sheet("Data")
    for place, value in cells_of(GOOD).items():
        sheet.write(*place, value)
    sheet.row(3).set_cell_error(0, CODES["#N/A"])
    data, end = source.get_biff_data().ljust(2048, b"\0"), 0xFFFFFFFE

    def table(*numbers, size=128):
        return struct.pack(f"<{size}I", *numbers, *[0xFFFFFFFF] * (size - len(numbers)))

    def entry(name, kind, child, first):
        name = f"{name}\0".encode("utf-16le")
        return struct.pack("<64sHBBiii36xIQ", name, len(name), kind, 1, -1, -1, child, first, 2048)

    # Sectors: their table, the directory, the table of short sectors, then four that hold those.
    header = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack(
        "<16x5H10x8I", 0x3E, 3, 0xFFFE, 9, 6, 1, 1, 0, 4096, 2, 1, end, 0
    )
    directory = (entry("Root Entry", 5, 1, 3) + entry("Workbook", 2, -1, 0)).ljust(512, b"\0")
    sectors = table(0xFFFFFFFD, end, end, 4, 5, 6, end) + directory + table(*range(1, 32), end)
    (tmp_path / "a.xls").write_bytes(header + table(0, size=109) + sectors + data)
    with pytest.warns(ff.RowsLeftOutWarning, match="1 row of 3"):
        ff.evaluate(data=tmp_path / "a.xls")


@pytest.mark.parametrize("save", [ods, xlsb])
def test_a_cell_merged_over_rows_counts_in_each(tmp_path, save):
    rows = [HEADER, ["yes", "yes"], [None, "no"], ["no", "no"]]
    save(path := tmp_path / f"a.{save.__name__}", {"Data": cells_of(rows)})
    with zipfile.ZipFile(path) as file:
        parts = {name: file.read(name) for name in file.namelist()}
    if save is ods:
        cell = ods_cell("yes")
        spanning = cell.replace(" ", ' table:number-rows-spanned="2" ', 1)
        parts["content.xml"] = parts["content.xml"].decode().replace(cell, spanning, 1)
    else:
        merged = record(176, struct.pack("<4I", 1, 2, 0, 0))
        parts["xl/worksheets/0.bin"] = parts["xl/worksheets/0.bin"][:-3] + merged + record(130)
    archive(path, parts)
    assert ff.evaluate(data=path).counts == ff.Counts(tp=1, fp=0, fn=1, tn=1)
