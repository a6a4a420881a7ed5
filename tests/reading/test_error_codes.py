"""A refusal says what went wrong, and which option would settle it, in a form for programs."""

import pandas as pd
import pytest

import fourfold as ff

CASES = "truth,pred\n1,1\n0,1\n"
TABLE = "tp,fp,fn,tn\n1,2,3,4\n"


@pytest.mark.parametrize(
    ("content", "options", "code", "option"),
    [
        (CASES, {"encoding": "klingon"}, "bad_value", "encoding"),
        (CASES, {"one_vs_rest": True}, "missing_option", "positive"),
        (CASES, {"pred": "truth", "truth": "truth"}, "conflicting_options", "pred"),
        (CASES, {"sheet": "May"}, "idle_option", "sheet"),
        (TABLE, {"negative": "a"}, "idle_option", "negative"),
        (b"truth,pred\n\xe9,1\n", {}, "wrong_encoding", "encoding"),
        ("1,1\n0,1\n", {}, "no_header", "no_header"),
        ("truth,test\n1,1\n", {}, "missing_column", "pred"),
        (CASES, {"by": "site"}, "missing_column", "by"),
        ("truth,label,pred\n1,1,1\n", {}, "ambiguous_column", "truth"),
        ("truth,pred,pred\n1,1,0\n", {}, "ambiguous_column", None),
        (CASES + "1\n", {}, "bad_row", "delimiter"),
        (CASES + '"1,1\n', {}, "bad_row", None),
        (CASES + "Total,2\n", {}, "counted_twice", None),
        ("", {}, "no_cases", None),
        ("truth,pred\n1,1\n2,2\n", {}, "ambiguous_labels", "positive"),
        ("truth,pred\n1,a\n0,b\n", {}, "ambiguous_labels", "pred_positive"),
        ("truth,pred\na,1\nb,0\nc,0\n", {"positive": "a"}, "ambiguous_labels", "positive"),
        (CASES + "0,0\n0,2\n", {"pred_positive": 1}, "ambiguous_labels", "pred_positive"),
        (CASES, {"negative": "well"}, "unknown_label", "negative"),
        ("truth,pred\n1,0.9\n", {}, "scores_as_labels", "score"),
        ("truth,score\n1,high\n", {}, "bad_number", None),
        ("truth;score\n1;1.200\n0;450\n", {}, "ambiguous_number", "decimal"),
        (TABLE + "1,2,3,\n", {}, "missing_values", None),
    ],
)
def test_delimited_text(write, content, options, code, option):
    assert refusal(data=write(content), **options) == (code, option)


@pytest.mark.parametrize(
    ("options", "code", "option"),
    [
        ({"truth": [1]}, "missing_option", "pred"),
        ({"truth": "biopsy", "pred": "smear"}, "missing_option", "data"),
        ({"truth": [1], "pred": {1}}, "bad_column", "pred"),
        ({"truth": [1], "pred": [1], "by": {"site": [1, 2]}}, "misaligned_columns", "by"),
        ({"truth": range(1001), "pred": [1] * 1001}, "over_limit", "truth"),
        ({"data": 3}, "bad_value", "data"),
    ],
)
def test_values_in_memory(options, code, option):
    assert refusal(**options) == (code, option)


def test_other_files(write, tmp_path):
    cases, book = write(CASES), tmp_path / "a.xlsx"
    with pd.ExcelWriter(book) as sheets:
        for name in ("May", "June"):
            pd.read_csv(cases).to_excel(sheets, sheet_name=name)
    assert refusal(data=book) == ("ambiguous_sheet", "sheet")
    assert refusal(data=book, sheet="July") == ("unknown_sheet", "sheet")
    assert refusal(data=tmp_path / "absent.csv") == ("unreadable_file", None)
    assert refusal(data=write(CASES, "a.csv.gz")) == ("damaged_file", None)
    assert refusal(data=[cases, cases]) == ("counted_twice", None)
    assert refusal(data=[write(TABLE, "b.csv"), cases]) == ("invalid_input", None)


def refusal(**options):
    with pytest.raises(ff.InputError) as caught:
        ff.evaluate(**options)
    return caught.value.code, caught.value.option


def test_many_whole_numbers_as_predictions_point_to_the_score():
    with pytest.raises(ff.InputError, match="If they are scores, pass it with score="):
        ff.evaluate([1, 0, 1, 0, 1], [12, 3, 17, 5, 22])
