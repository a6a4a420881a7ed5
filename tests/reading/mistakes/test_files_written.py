"""What --mistakes writes, and what the report says of it."""

import csv
from datetime import UTC, date, datetime
from decimal import Decimal

import pandas as pd
import polars as pl
import pytest
from python_calamine import CalamineWorkbook

import fourfold as ff

FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", " =1", "-1e3+A1"]
PLAIN = ["-5", "-1,50", "+3.2e-5", "-", "+/-", "007", 'a "b",\nc', "x\ry", "<r>&</r>"]
TYPED = {
    "truth": [True, False],
    "pred": [False, False],
    "day": [date(2024, 2, 29), None],
    "at": [datetime(2024, 2, 29, 8, 30), None],
    "zoned": [datetime(2024, 2, 29, 8, 30, tzinfo=UTC), None],
    "price": [Decimal("-1.50"), None],
    "long": [2**60 + 1, None],
    "tags": [["a", "b"], []],
}


def missed(notes):
    return ff.evaluate(data={"truth": [1] * len(notes), "pred": [0] * len(notes), "=note": notes})


def cells(path):
    if path.suffix == ".xlsx":
        with CalamineWorkbook.from_path(path) as book:
            return book.get_sheet_by_index(0, load_merged_cells=False).to_python()
    with path.open(newline="") as text:
        return list(csv.reader(text))


def test_no_cell_of_a_csv_file_is_a_formula_or_holds_a_control_character(tmp_path):
    missed([*FORMULAS, *PLAIN, "a\0\x1b\ud800"]).mistakes(path := tmp_path / "out.csv")
    quoted = [f"'{cell}" for cell in ["=note", *FORMULAS]]
    assert [row[3] for row in cells(path)] == [*quoted, *PLAIN, r"a\x00\x1b\ud800"]


def test_text_stays_text_in_excel(tmp_path):
    notes = [*FORMULAS, *PLAIN, "a\x01b", "{=1}"]
    missed(notes).mistakes(path := tmp_path / "out.xlsx")
    assert [row[3] for row in cells(path)] == ["=note", *notes]


def test_a_french_export_keeps_its_spelling_and_opens_where_it_came_from(tmp_path):
    (source := tmp_path / "in.csv").write_text("n°;truth;pred;x;x;\n007;oui;non;1,50;;\n", "cp1252")
    result = ff.evaluate(data=source, encoding="cp1252", mistakes=tmp_path / "out.csv")
    written = "\ufeffn°;truth;pred;x;x;;mistake\r\n007;oui;non;1,50;;;miss\r\n"
    assert (tmp_path / "out.csv").read_bytes() == written.encode()
    assert list(result.mistakes()) == ["n°", "truth", "pred", "x", "x_2", "column", "mistake"]


@pytest.mark.parametrize("kind", ["file", "frame"])
def test_typed_columns_keep_their_types(kind, tmp_path):
    frame = pl.DataFrame(TYPED)
    frame.write_parquet(source := tmp_path / "in.parquet")
    result = ff.evaluate(data=source if kind == "file" else frame)
    result.mistakes(tmp_path / "out.parquet")
    assert pl.read_parquet(tmp_path / "out.parquet").drop("mistake").equals(frame[:1])
    result.mistakes(tmp_path / "out.xlsx")
    row = dict(zip(*cells(tmp_path / "out.xlsx"), strict=True))
    assert row["truth"] is True
    assert (row["day"], row["at"]) == (TYPED["day"][0], TYPED["at"][0])
    assert (row["price"], row["long"]) == (-1.5, "1152921504606846977")
    assert datetime.fromisoformat(row["zoned"]) == TYPED["zoned"][0]


def test_nanoseconds_are_written_out(tmp_path):
    moment = "2024-02-29 08:30:00.123456789"
    frame = pd.DataFrame({"truth": [1], "pred": [0], "at": pd.to_datetime([moment])})
    frame.to_parquet(source := tmp_path / "in.parquet")
    for data in (frame, source):
        ff.evaluate(data=data, mistakes=tmp_path / "out.csv")
        assert cells(tmp_path / "out.csv")[1] == ["1", "0", moment, "miss"]


def test_a_column_of_mixed_types_is_kept_in_a_sheet_and_is_text_in_parquet(tmp_path):
    frame = pd.DataFrame({"truth": [1, 1], "score": [0.5, "<0.05"], "id": [7, 8]}).set_index("id")
    ff.evaluate(data=frame, threshold=1, mistakes=(sheet := tmp_path / "first.xlsx"))
    for data in (frame, sheet):
        result = ff.evaluate(data=data, threshold=1)
        result.mistakes(tmp_path / "out.xlsx")
        assert [row[:3] for row in cells(tmp_path / "out.xlsx")[1:]] == [
            [8, 1, "<0.05"],
            [7, 1, 0.5],
        ]
        result.mistakes(tmp_path / "out.parquet")
        assert pl.read_parquet(tmp_path / "out.parquet")["score"].to_list() == ["<0.05", "0.5"]


@pytest.mark.parametrize("extension", [".csv", ".parquet", ".xlsx"])
def test_with_no_mistake_the_file_has_only_its_header(extension, tmp_path):
    (source := tmp_path / "in.csv").write_text("truth,pred\n1,1\n0,0\n")
    for data in (source, pd.read_csv(source), {"truth": [1, 0], "pred": [1, 0]}):
        result, path = ff.evaluate(data=data), tmp_path / f"out{extension}"
        assert result.mistakes(path) == len(result.mistakes()) == 0
        rows = [pl.read_parquet(path).columns] if extension == ".parquet" else cells(path)
        assert [row[-3:] for row in rows] == [["truth", "pred", "mistake"]]


def test_what_excel_cannot_hold_leaves_the_old_file(tmp_path, set_limit):
    set_limit("rows of an Excel sheet", 2)
    (path := tmp_path / "out.xlsx").write_text("old")
    for notes in (["a", "b", "c"], ["a", "b" * 32_768]):
        with pytest.raises(ff.InputError, match="do not fit in an Excel sheet"):
            missed(notes).mistakes(path)
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")


def test_the_report_says_how_many_rows_went_where(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (source := tmp_path / "in.csv").write_text(content := "truth,pred,old\n1,0,1\n0,1,1\n1,1,1\n")
    run = cli("evaluate", "in.csv", "--mistakes", "out.csv", "--format", "json")
    said = {"path": "out.csv", "rows": 2, "columns": ["mistake"]}
    assert (run.code, run.json["mistakes"]) == (0, said)
    run = cli("compare", "in.csv", "--baseline", "old", "--mistakes", "out.csv")
    assert (run.code, "1 row on which the two differ was written to out.csv." in run.out) == (
        0,
        True,
    )
    run = cli("evaluate", "in.csv", "--mistakes", source)
    assert (run.code, "is an input" in run.err) == (2, True)
    assert source.read_text() == content
