"""Each test runs on both ways of reading delimited text, which must agree, and says which ran."""

import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

import fourfold as ff
from tests.documents import COUNTS, PAIRS
from tests.systems import posix_only

DUCKDB, HANDED_BACK = "DuckDB", "handed back to the line reader"


@pytest.fixture(autouse=True, params=["small", "large"])
def assert_read_by(request, watch, treat_as_large):
    """Checks what became of each file since the last check, if files count as large."""
    large = request.param == "large"
    treat_as_large(large)
    offered = watch("read CSV with DuckDB")
    by_line = watch("read CSV by line")

    def check(*expected):
        found = [HANDED_BACK if rows is None else DUCKDB for rows in offered]
        read_twice = large and len(by_line) > found.count(HANDED_BACK)
        offered.clear()
        by_line.clear()
        assert found == (list(expected) if large else [])
        assert not read_twice

    return check


def text(header="truth,pred", row="{t},{p}", end="\n", after=""):
    return end.join([header, *(row.format(t=t, p=p) for t, p in PAIRS)]) + end + after


ORDINARY = {
    "no final line end": text().rstrip(),
    "old Mac line ends": text(end="\r"),
    "doubled carriage returns": text(end="\r\r\n"),
    "a BOM and quotes": text('\ufeff"Truth";"PRED"', '"{t}";"{p}"', "\r\n"),
    "padded quotes": text('"truth" , "pred"', '"{t}" ,  "{p}" '),
    "bars": text("truth | pred", "{t} | {p}"),
    "titles": 'sep=;\n"Study 5\n\nExport, March;2;3;4\n' + text("truth;pred", "{t};{p}"),
    "a title with another line end": "Export\r\n" + text(),
    "a title with stray quotes": '\ufeff"Study" 5\n\n' + text(end="\r\n"),
    "a header with another line end": text(end="\r\n").replace("\r", "", 1),
    "a title that is a column's name": "Truth\n\n" + text(),
    "blank rows": text("a,truth,pred", "x,{t},{p}\n,,\n \t, ,\n", after="   \n,\n,,,,\n"),
    "separator-only rows": text("a,truth,pred", "x,{t},{p}\n,,\n\u00a0, ,"),
    "rows that start with a hash": text("id,truth,pred", "#1,{t},{p}"),
    "line breaks in cells": text('"a\nb",truth,pred', '"x\n1,""1"",1\n",{t},{p}'),
    "inch marks": text("size,truth,pred", '5",{t},{p}'),
    "separators at line ends": text(row="{t},{p},"),
    "a separator at the header's end": text("truth,pred,"),
    "an unnamed index and repeated spare names": text(",x,x,truth,pred", "0,a,b,{t},{p}"),
    "decimal commas beside semicolons": text("x;truth;pred", "0,5;{t},0;{p}"),
    "a long cell": text("a,truth,pred", "x,{t},{p}").replace("x", "x" * 3_000_000, 1),
}
IRREGULAR = {
    "doubled carriage returns",
    "padded quotes",
    "a header with another line end",
    "blank rows",
    "a separator at the header's end",
    "a long cell",
}


@pytest.mark.parametrize("form", ORDINARY)
def test_ordinary_files(write, assert_read_by, form):
    result = ff.evaluate(data=write(ORDINARY[form]))
    assert (result.counts, result.to_dict()["input"]["rows"]) == (COUNTS, 20)
    assert_read_by(HANDED_BACK if form in IRREGULAR else DUCKDB)


@pytest.mark.parametrize(
    "name",
    [
        "truth=0/a.csv",
        "it's [1]xy.csv",
        pytest.param("it's [1]*?.csv", marks=posix_only("* or ? in names")),
        "a.csv.zst",
        "é.DAT",
    ],
)
def test_a_path_is_only_a_path(write, assert_read_by, name):
    write("truth,pred\n0,0\n", "it's 1xy.csv")
    assert ff.evaluate(data=write(text(), name)).counts == COUNTS
    assert_read_by(DUCKDB)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le", "mac_roman"])
def test_other_encodings_are_named_not_guessed(write, assert_read_by, encoding):
    path = write(gzip.compress(text("vérité,pred").encode(encoding)), "a.CSV.GZ")
    assert ff.evaluate("verite", data=path, encoding=encoding).counts == COUNTS
    assert_read_by(DUCKDB)
    with pytest.raises(ff.InputError, match=r"encoding=.*cp1252"):
        ff.evaluate("verite", data=path)


def test_files_are_matched_by_name_and_each_is_accounted_for(write, assert_read_by):
    paths = [write(text()), write("Title\n\n" + text("PRED;x;truth", "{p};;{t}"), "b.csv")]
    result = ff.evaluate(data=paths)
    assert result.counts == COUNTS + COUNTS
    assert_read_by(DUCKDB, DUCKDB)
    files = result.to_dict()["input"]["files"]
    assert [(file["rows"], file["skipped_lines"]) for file in files] == [(20, 0), (20, 2)]
    assert "2 lines skipped above the header" in " ".join(str(result).split())


def test_a_row_with_only_an_identifier_is_counted(write, assert_read_by):
    with pytest.warns(ff.RowsLeftOutWarning, match="1 row of 21"):
        ff.evaluate(data=write(text("id,truth,pred", "x,{t},{p}", after=",,\ny,,\n")))
    assert_read_by(DUCKDB)


def test_reading_options(write, assert_read_by):
    assert ff.evaluate(data=write(text("truth:pred", "{t}:{p}")), delimiter=":").counts == COUNTS
    assert ff.evaluate(data=write("truth,pred\n" + text()), skip=1).counts == COUNTS
    bare = write(text("Title", "0,5;{p};{t}"))
    assert ff.evaluate(3, 2, data=bare, no_header=True, skip=1).counts == COUNTS
    assert ff.evaluate("0", "1", data=write(text("0,1")), skip=0).counts == COUNTS
    both = write(text("Y,y,pred", "x,{t},{p}"))
    assert ff.evaluate("y", data=both).counts == COUNTS
    assert_read_by(*[DUCKDB] * 5)


@pytest.mark.parametrize(
    ("content", "options", "words"),
    [
        (text() + text().partition("\n")[2] * 2000 + "1\n", {}, "line 40022: the row has 1"),
        (text(after="1,1,1\n"), {}, "line 22"),
        (text(after='"1,1\n0,0\n'), {}, "line 22: a cell opens a quote"),
        (text("a,truth,pred", '"x,{t},{p}'), {}, "line 2: a cell opens a quote"),
        (text("truth,pred,pred", "{t},{p},{t}"), {}, 'more than one column is named "pred"'),
        (text("truth,label,pred", "{t},{t},{p}"), {}, '"truth", "label".*truth='),
        ("Title\n" + text("biopsy;smear", "{t};{p}"), {}, 'truth=.*"biopsy", "smear"'),
        (text(), {"truth": "pred", "pred": "pred"}, "two different columns"),
        ("1,1\n1,2\n2,2\n", {"truth": "1", "pred": "2"}, "no_header=True"),
        (text("truth,pred,n", "{t},{p},1", after="1,1,-4\n"), {"count": "n"}, 'line 22.*"-4"'),
        (text("truth;pred;n", "{t};{p};1", after="1;1;1,200\n"), {"count": "n"}, "decimal="),
        ("P1,1,2\nP2,2,2\n", {"truth": "1", "pred": "2"}, "no_header=True"),
        ("truth,score,note\n1,0,9,\n0,0,2,\n", {}, "line 2: the row has 4 cells"),
        ("age,truth,pred,note\n7,1,1,\n12,0,1,0,\n", {}, "line 3: the row has 5 cells"),
        ('a,truth,pred\n",1,1\nx,0,0\n",0,1\nx,0,0\n', {}, "line 2: a cell opens a quote"),
        ("truth;score\n1;1.200\n0;450\n", {}, "decimal="),
        ("truth;score\n1;0.2\n0;nan(1)\n", {}, "line 3"),
        (text("id,truth,pred", "x,{t},{p}", after="TOTAL :,1,1\n"), {}, "line 22.* is a total"),
        (text(), {"encoding": "klingon"}, "unknown"),
        ("", {}, "no rows"),
        (text().encode() + b"\xe9,1\n", {}, "encoding="),
    ],
    ids=lambda value: value[-30:] if isinstance(value, str) else "",
)
def test_ambiguous_or_damaged_files(write, content, options, words):
    with pytest.raises(ff.InputError, match=words):
        ff.evaluate(data=write(content), **options)


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("x,1,1\n", "the row has 3 cells"),
        ("x,1,1,1,1\n", "the row has 5 cells"),
        ('"x,1,1,1\n', "a cell opens a quote"),
        ("x,1,1,-4\n", '"-4" is not a count'),
        ("Total,1,1,9\n", "is a total"),
    ],
)
def test_a_fault_is_placed_by_the_line_reader(write, assert_read_by, row, words):
    with pytest.raises(ff.InputError, match=f"line 22.*{words}"):
        ff.evaluate(data=write(text("id,truth,pred,n", "x,{t},{p},1", after=row)), count="n")
    assert_read_by(HANDED_BACK)


def test_a_last_line_longer_than_the_buffer_is_not_lost(write, assert_read_by):
    path = write(text("truth,pred,a", "{t},{p},") + "1,1,\n" * 100_000 + "0,1," + "x" * 9 * 2**20)
    assert ff.evaluate(data=path).counts.fp == 3
    assert_read_by(HANDED_BACK)


line_end = st.sampled_from(["\n", "\r\n", "\r"])
title = st.sampled_from(["Title", "", " ", ",,", '"a,b"', '"a" b', 'a"b', '"a\nb"', "#x"])


@given(st.booleans(), st.lists(st.tuples(title, line_end), max_size=3), line_end, line_end)
def test_no_title_or_line_end_loses_a_row(write, assert_read_by, bom, titles, header_end, end):
    above = "\ufeff" * bom + "".join(map("".join, titles))
    content = above + text(end=end).replace(end, header_end, 1)
    assert ff.evaluate(data=write(content)).counts == COUNTS
    # Below titles, DuckDB gets a copy that has no header, and so one kind of line end.
    assert_read_by(DUCKDB if titles or header_end == end else HANDED_BACK)
