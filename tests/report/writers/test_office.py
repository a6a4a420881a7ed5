"""Word, Excel and CSV, read back by other libraries; and single charts."""

import csv
import io
import struct
import subprocess
import sys
import zipfile
from xml.etree import ElementTree

import docx
import openpyxl
import pandas as pd
import pytest

import fourfold as ff
from tests.documents import ROOT, SMEAR, SMEAR_FLAGS

HOSTILE = ["=1+1", "@SUM(A1)", "<r><b>x</b></r>", "a\x00\x0b\x1bb", "{=A1}", "http://a.example"]
EXAMPLES = ROOT / "examples"


@pytest.fixture
def _quick_charts(wrap):
    """Drawing takes most of the time, and has its own tests."""
    picture = ff.from_counts(**SMEAR).plot("measures")._repr_png_()
    for step in ("draw a chart for Excel", "draw a chart for Word"):
        wrap(step, lambda *_arguments: picture)


def hostile():
    size = len(HOSTILE)
    data = {"=y": [1, 1, 0, 0] * size, "+p": [1, 0, 1, 0] * size, "-g": sorted(HOSTILE * 4)}
    return ff.evaluate("=y", "+p", data=data, by="-g", title="=HYPERLINK(\x07)")


def rows_of(sheet):
    return {row[0].value: row for row in reversed(list(sheet.iter_rows()))}


@pytest.mark.parametrize(("lang", "value"), [("en", "95.0%"), ("fr", "95,0\u00a0%")])
def test_word_has_real_headings_tables_and_charts(tmp_path, lang, value):
    ff.from_counts(**SMEAR, title="Smear").save(tmp_path / "a.docx", lang=lang)
    document = docx.Document(tmp_path / "a.docx")
    styles = {paragraph.text: paragraph.style.name for paragraph in document.paragraphs}
    assert (styles["Smear"], styles["Verdicts"]) == ("Title", "Heading 1")
    matrix, measures = (
        [[c.text for c in row.cells] for row in t.rows] for t in document.tables[:2]
    )
    assert (matrix[1][1].split()[0], measures[1][1]) == ("190", value)
    assert "w:tblHeader" in document.tables[0].rows[0]._tr.xml
    assert [bool(each._inline.docPr.get("descr")) for each in document.inline_shapes] == [True] * 3
    assert f'w:val="{lang}-' in document.styles.element.xml


@pytest.mark.usefixtures("_quick_charts")
@pytest.mark.parametrize(("lang", "recall"), [("en", "Recall"), ("fr", "Rappel")])
def test_excel_has_numbers_as_numbers(tmp_path, lang, recall):
    ff.from_counts(**SMEAR, prevalence=0.005).save(tmp_path / "a.xlsx", lang=lang)
    report, estimates, charts = openpyxl.load_workbook(tmp_path / "a.xlsx")
    row = rows_of(report)[recall][1:6]
    expected = [0.95, 0.910422, 0.972617, 190, 200]  # Wilson's limits
    assert [cell.value for cell in row] == pytest.approx(expected, abs=1e-6)
    assert [cell.number_format for cell in row] == ["0.0%"] * 3 + ["#,##0"] * 2
    npv = rows_of(report)["NPV" if lang == "en" else "VPN"][1]
    assert npv.number_format == "0.00%"  # 99.97%, which must not show as 100.0%
    table = {row[2].value: row[3] for row in estimates.iter_rows() if row[1].value is None}
    assert (table["precision"].value, table["precision"].number_format) == (0.475, "0.00%")
    assert "%" not in table["lr_positive"].number_format
    assert len(charts._images) == 3


@pytest.mark.usefixtures("_quick_charts")
def test_users_text_is_never_a_formula_or_markup(tmp_path):
    result = hostile()
    for name in ("a.xlsx", "a.docx"):
        result.save(tmp_path / name)
        with zipfile.ZipFile(tmp_path / name) as parts:
            trees = [ElementTree.fromstring(parts.read(n)) for n in parts.namelist() if ".xml" in n]
        tags = {element.tag.rpartition("}")[2] for tree in trees for element in tree.iter()}
        assert tags & {"f", "hyperlink", "instrText"} == set()
    shown = {text.encode("unicode_escape").decode() for text in HOSTILE}
    for sheet in openpyxl.load_workbook(tmp_path / "a.xlsx").worksheets[:2]:
        assert {cell for row in sheet.values for cell in row} >= shown
    tables = docx.Document(tmp_path / "a.docx").tables
    assert {row.cells[0].text for table in tables for row in table.rows} >= shown
    header, *rows = csv.reader(io.StringIO(result.render("csv")))
    assert (header[1], rows[0][0]) == ("'-g", "'+p")
    assert {row[1] for row in rows} >= {"'=1+1", "'@SUM(A1)", r"a\x00\x0b\x1bb"}


@pytest.mark.usefixtures("_quick_charts")
@pytest.mark.parametrize(
    "command",
    [
        "evaluate --sensitivity=1 --specificity=1 --prevalence=1% --vocabulary=clinical",
        "evaluate --tp=0 --fp=0 --fn=0 --tn=3 --vocabulary=agreement --require=ppa>=0.9",
        "evaluate studies.csv --study=study",
        "evaluate reviews.csv --truth=fraud --pred=flagged --partly-labelled",
        "threshold alarms.csv --truth=fire --score=p --cost-fn=200",
        "compare alarms.csv --truth=fire --score=p --baseline-score=p_old --by=building",
        "rank models.csv --truth=churn --score=tree --score=forest",
        "classes birds.csv --truth=bird --pred=heard",
        "rate --alerts=180 --total=1000 --tp=90 --fn=10 --fp=10 --tn=190",
        "plan --recall=0.9 --margin=0.1",
    ],
)
def test_every_command_says_in_each_file_what_it_prints(cli, command, tmp_path, monkeypatch):
    monkeypatch.chdir(EXAMPLES)
    outputs = [f"--output={tmp_path}/a.{extension}" for extension in ("docx", "xlsx", "csv")]
    opening = cli(*command.split(), *outputs, "--lang=fr").out.split()[:5]
    assert docx.Document(tmp_path / "a.docx").paragraphs[1].text.split()[:5] == opening
    book = openpyxl.load_workbook(tmp_path / "a.xlsx")
    assert book.worksheets[0]["A3"].value.split()[:5] == opening
    assert book.worksheets[1].max_row == len(pd.read_csv(tmp_path / "a.csv")) + 1 > 1


def test_the_csv_is_the_long_table():
    result = ff.evaluate([1, 1, 0, 0], [1, 0, 0, 0], by=["a", "b,c"] * 2).at_prevalence(0.1)
    read = pd.read_csv(io.StringIO(result.render("csv", lang="fr")))
    pd.testing.assert_frame_equal(read, result.to_frame(), check_dtype=False)


def test_single_charts(cli, tmp_path, write):
    charts = {"icons": "a.png", "fagan": "a.svg", "matrix": "a.PDF"}
    flags = [f"--chart={kind}={tmp_path / name}" for kind, name in charts.items()]
    assert cli("evaluate", *SMEAR_FLAGS, *flags).code == 0
    png = (tmp_path / "a.png").read_bytes()
    per_metre = struct.unpack_from(">I", png, png.index(b"pHYs") + 4)[0]
    assert (round(per_metre * 0.0254), struct.unpack_from(">I", png, 16)[0]) == (300, 1380)
    assert ElementTree.parse(tmp_path / "a.svg").getroot().tag.endswith("svg")
    assert (tmp_path / "a.PDF").read_bytes().startswith(b"%PDF")
    config = write('[chart]\nicons = "b.png"', "a.toml")
    assert cli("evaluate", *SMEAR_FLAGS, "--config", config).code == 0
    assert (tmp_path / "b.png").read_bytes() == png


def test_letters_that_no_font_has_stay_apart(tmp_path):
    pictures = []
    for group in ("\U000f0001", "\U000f0002"):
        result = ff.evaluate([1, 0, 1, 0], [1, 0, 0, 0], by=["a", "a", group, group])
        result.save(tmp_path / "a.png", chart="groups")
        pictures.append((tmp_path / "a.png").read_bytes())
    assert pictures[0] != pictures[1]


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["--chart=roc=a.png"], "It has: matrix"),
        (["--chart=icons=a.jpg"], ".png, .svg, .pdf"),
        (["--chart=a.png"], "roc=roc.png"),
        (["--chart=icons=a.png", "--chart=matrix=a.png"], "its own file"),
        (["--format=docx"], "report.docx"),
        (["-o", "a.docx", "-o", "a.doc"], ".docx"),
    ],
)
def test_a_refused_output_writes_nothing(cli, flags, said, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run = cli("evaluate", *SMEAR_FLAGS, *flags)
    assert (run.code, said in run.err, list(tmp_path.iterdir())) == (2, True, []), run.err


def test_the_input_is_never_overwritten(cli, write):
    path = write("y_true,y_pred\n1,1\n0,0\n")
    assert cli("evaluate", path, "-o", path).code == 2
    assert path.read_text() == "y_true,y_pred\n1,1\n0,0\n"


def test_no_library_loads_before_it_is_needed():
    program = [sys.executable, "-X", "importtime", "-m", "fourfold"]
    command = [*program, "evaluate", *SMEAR_FLAGS, "--vocabulary=clinical"]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    loaded = {line.split()[-1].split(".")[0] for line in lines}
    assert loaded & {"numpy", "docx", "xlsxwriter", "matplotlib", "flask", "waitress"} == {"numpy"}
