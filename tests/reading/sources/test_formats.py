"""Parquet, JSON, workbooks, tables of counts, and what is no file at all."""

import gzip
import json

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import fourfold as ff
from tests.documents import COUNTS, PAIRS, PRED, TRUTH
from tests.reading.containers import FILES, records

COLUMNS = {"truth": TRUTH, "pred": PRED}
LINES = "".join(json.dumps(record) + "\n" for record in records(COLUMNS))


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize("name", ["a.parquet", "a.txt.gz", "a.xlsx", "a.ods", "a.xls", "a.json"])
def test_a_truncated_file_is_named(tmp_path, name):
    path = tmp_path / name
    FILES[name](COLUMNS, path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    with pytest.raises(ff.InputError, match=f"{name}.*cut short"):
        ff.evaluate(data=path)


def test_what_is_not_a_file(tmp_path, write):
    path = write("truth,pred\n1,1\n")
    for data, words in [
        (tmp_path, "directory"),
        ("s3://bucket/a.csv", "URL"),
        (tmp_path / "*.csv", "There is no file"),
        ([path, path], "twice"),
        ([path, write("tp,fp,fn,tn\n1,1,1,1\n", "b.csv")], 'no column "truth"'),
    ]:
        with pytest.raises(ff.InputError, match=words):
            ff.evaluate(data=data)


def test_parquet_with_records_and_names_that_differ_by_case(tmp_path):
    path = tmp_path / "pred=0" / "a[1].parquet"
    path.parent.mkdir()
    nested = [{"it's": {"ok": bool(value)}} for value in TRUTH]
    pq.write_table(pa.table({"ref": nested, "Pred": TRUTH, "pred": PRED, "l": [[1]] * 20}), path)
    assert ff.evaluate("ref.it's.ok", "pred", data=path).counts == COUNTS
    with pytest.raises(ff.InputError, match="lists"):
        ff.evaluate("l", "pred", data=path)


@pytest.mark.parametrize("orient", ["records", "columns", "index", "split", "table"])
def test_every_json_layout_of_pandas(write, orient):
    path = write(pd.DataFrame(COLUMNS).to_json(orient=orient), "a.json")
    assert ff.evaluate(data=path).counts == COUNTS


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + LINES.replace("\n", "\r\n\r\n"),
        LINES.replace('"pred"', '"Pred"', 5),
        LINES.replace("{", '{"note": "\\\\\\"[[[{", "x": NaN, '),
        json.dumps({"model": "m", "tags": [{"a": 1}], "results": records(COLUMNS)}),
    ],
    ids=range(4),
)
def test_ordinary_json(write, content):
    assert ff.evaluate(data=write(gzip.compress(content.encode()), "a.jsonl.gz")).counts == COUNTS


@pytest.mark.parametrize(("second", "decimal"), [("450", None), ('"450,0"', ",")])
def test_a_json_number_has_no_thousands_separator(write, second, decimal):
    content = f'{{"truth": 0, "score": 1.234}}\n{{"truth": 1, "score": {second}}}\n'
    result = ff.evaluate(data=write(content, "a.jsonl"), decimal=decimal)
    assert result.curve("roc")["threshold"][1:].tolist() == [450, 1.234]


def test_a_json_field_that_first_appears_late(write):
    path = write(
        '{"truth": 1, "a": null}\n' * 50_000 + '{"truth": 1, "a": {"b/~": "yes"}}', "a.jsonl"
    )
    with pytest.warns(ff.RowsLeftOutWarning, match="50,000 rows of 50,001"):
        assert ff.evaluate("truth", "a.b/~", data=path, missing="drop").counts.tp == 1


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (LINES + '{"truth": 1, "pre', "line 21"),
        (LINES + "oops\n" + LINES, "line 21"),
        (LINES + '{"truth": 1, "pred": 1, "pred": 0}', "more than one column"),
        (LINES + '{"truth": 1, "pred": [1]}', "lists"),
        ("[[1, 1], [0, 0], [0, 1]]", "one JSON object for each case"),
        ('{"truth": [1, 0], "pred": [1]}', "differ in length"),
        (json.dumps({"a": records(COLUMNS), "b": records(COLUMNS)}), "several lists"),
        ("[]", "no rows"),
        ("", "no rows"),
    ],
    ids=range(9),
)
def test_damaged_json(write, content, words):
    with pytest.raises(ff.InputError, match=words):
        ff.evaluate(data=write(content, "a.json"))


def test_the_sheet_that_has_the_columns_is_found(tmp_path):
    data = [[], [None, "Title"], [None, "truth", "pred"], *([None, *pair] for pair in PAIRS)]
    path = workbook(tmp_path / "a.XLSX", Notes=[["Read me"]], Données=data)
    result = ff.evaluate(data=path)
    assert result.counts == COUNTS
    assert result.to_dict()["input"]["files"][0].items() >= {
        ("sheet", "Données"),
        ("skipped_lines", 2),
    }
    assert ff.evaluate(2, 3, data=path, sheet="donnees", no_header=True, skip=3).counts == COUNTS


def test_several_candidate_sheets(tmp_path):
    data = [["truth", "pred", "n"], [1, 1, 1], [0, 0, "many"]]
    path = workbook(tmp_path / "a.xlsx", May=data, June=data)
    for options, words in [
        ({}, '"May", "June".*sheet='),
        ({"sheet": "July"}, 'no sheet "July"'),
        ({"sheet": "June", "count": "n"}, 'sheet "June", row 3.*"many"'),
    ]:
        with pytest.raises(ff.InputError, match=words):
            ff.evaluate(data=path, **options)


def test_a_merged_cell_holds_the_value_of_each_of_its_rows(tmp_path):
    book = openpyxl.Workbook()
    for row in [["truth", "pred", "n"], [1, 1, 7], [None, 0, 3], [0, 1, 2], [None, 0, 8]]:
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    book.active.merge_cells("A4:A5")
    book.save(tmp_path / "a.xlsx")
    assert ff.evaluate(data=tmp_path / "a.xlsx", count="n").counts == COUNTS


def test_tables_of_counts_add_up(write):
    result = ff.evaluate(data=write("fold,TN,fn,fp,tp\na,4,1,1,3\nb,4,1,1,3\nc,0,1,0,1\n"))
    assert result.counts == COUNTS
    assert "they were added up" in " ".join(str(result).split())
    assert ff.evaluate(data=write("fold,tp,fp,fn,tn\na,1,2,3,4\nb,1,2,3,4\n")).counts.total == 20


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ("a,1,1,1,1\n\nSource: lab,,,,", "line 4.*empty cell"),
        ("a,1,-1,1,1", "not a count"),
    ],
)
def test_bad_tables_of_counts(write, rows, words):
    with pytest.raises(ff.InputError, match=words):
        ff.evaluate(data=write(f"site,tp,fp,fn,tn\n{rows}\n"))
