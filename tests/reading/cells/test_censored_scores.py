"""Scores such as <0,05, which are only known to be past a limit."""

import math
import re

import numpy as np
import pytest

import fourfold as ff
from tests.reading.containers import FRAMES, sources

LAB = {
    "truth": [1, 1, 1, 1, 0, 0, 0, 0],
    "score": ["0,9", "> 50", "12", "<0,05", "<0,05", "< 0,05", "0,05", "14"],
}
UNDER, OVER = math.nextafter(0.05, 0), math.nextafter(50, 99)
SCORES = [UNDER, UNDER, UNDER, 0.05, 0.9, 12, 14, OVER]
LEDGER = {"score": {"below": 3, "above": 1, "spellings": ["< 0,05", "<0,05", "> 50"]}}


def summary(result, positives=4):
    """The score of each case, read off the ROC curve, and the account of those past a limit."""
    document, roc = result.to_dict(), result.curve("roc")
    total = document["input"]["used"]
    alerts = roc["recall"] * positives + roc["false_positive_rate"] * (total - positives)
    scores = np.repeat(roc["threshold"][1:], np.diff(alerts).round().astype(int))
    return sorted(scores.tolist()), document["input"]["censored"]


def in_the_way(function=ff.evaluate, **options):
    """The cell for which a threshold is refused, since it may be on either side; or None."""
    try:
        function(**options)
    except ff.InputError as refusal:
        return re.search('which side of the threshold "(.*)" is', str(refusal))[1]
    return None


@pytest.mark.parametrize(
    ("cell", "limit", "below", "inclusive"),
    [
        ("<0,05", 0.05, True, False),
        (" > 1\u202f200,5 ", 1200.5, False, False),
        ("<=5 %", 0.05, True, True),
        (">= -2", -2, False, True),
        ("≤1e-3", 0.001, True, True),
        ("≥\u00a01,000,000", 1e6, False, True),
    ],
)
def test_spellings(cell, limit, below, inclusive):
    given = {"truth": [1], "score": [cell], "lower_is_positive": not below}
    score = ff.evaluate(**given).curve("roc")["threshold"][-1]
    assert score == math.nextafter(limit, -1e9 if below else 1e9)
    assert (in_the_way(**given, threshold=limit) is not None) == inclusive
    assert in_the_way(**given, threshold=limit + (-1 if below else 1)).split() == cell.split()


@pytest.mark.parametrize(
    ("cell", "role"),
    [
        *((cell, "score") for cell in ("<", "<NA", "<LOD", "<inf", "<>5", "<<5", "5<", "≮5", "≱5")),
        *(("<5", role) for role in ("count", "weight", "cost_fn_column")),
    ],
)
def test_what_is_still_refused(cell, role):
    with pytest.raises(ff.InputError, match="is not a number") as caught:
        ff.evaluate([1], **{"score": [0.5], role: [cell]})
    assert ("leave it empty" in str(caught.value)) == (role != "score")


@pytest.mark.parametrize(("decimal", "example"), [(None, "<0.05"), (",", "<0,05")])
def test_the_advice_for_other_text(decimal, example):
    with pytest.raises(ff.InputError, match=f"{example} or >50. An empty cell leaves the row out"):
        ff.evaluate([0, 1], score=["ND", "3"], decimal=decimal)


@pytest.mark.parametrize("cells", [[">1,000", "3.5"], ["1,200", "<0.5"], ["1.234", ">950"]])
def test_a_limit_takes_part_in_the_doubt_about_the_decimal_mark(cells):
    with pytest.raises(ff.InputError, match=f'"{cells[0]}" may have decimals'):
        ff.evaluate([0, 1], score=cells)


def test_every_source_gives_the_same(tmp_path):
    # No cell straddles the default threshold.
    floored = [0, 0, 0, 0, 0.5, 10, 10, 50]
    for name, data in sources(LAB, tmp_path):
        for resolution, scores in ((None, SCORES), (10, floored)):
            given = {"data": data, "resolution": resolution}
            assert summary(ff.evaluate(**given)) == (scores, LEDGER), name
            assert [in_the_way(**given, threshold=cut) for cut in (0.04, 51)] == ["<0,05", "> 50"]


@pytest.mark.parametrize("kind", [object, str, bytes])
def test_arrays(kind):
    columns = LAB | {"score": np.array(LAB["score"], kind)}
    assert summary(ff.evaluate(**columns)) == (SCORES, LEDGER)
    cells = [in_the_way(**columns, threshold=cut) for cut in (0.04, 0.05, 50, 51)]
    assert cells == ["<0,05", None, None, "> 50"]


def test_the_area_counts_them_as_tied():
    # The positives beat 3, 4, 3 and none of the negatives, and the last ties with two: 11 of 16.
    assert ff.evaluate(data=LAB).to_dict()["metrics"]["roc_auc"]["value"] == 11 / 16


@pytest.mark.parametrize("grid", [None, 0.5])
def test_late_in_a_large_file(write, watch, set_limit, treat_as_large, grid):
    treat_as_large()
    set_limit("rows previewed", 2)
    set_limit("rows of a batch", 2)
    by_duckdb = watch("read CSV with DuckDB")
    path = write("truth,score\n1,7.5\n0,2.5\n0,<1\n1,>=9\n1,3\n1,3\n0,<1\n")
    scores, ledger = summary(ff.evaluate(data=path, resolution=grid))
    assert by_duckdb[0] is not None
    assert scores == pytest.approx([0.5 if grid else 1] * 2 + [2.5, 3, 3, 7.5, 9])
    assert ledger == {"score": {"below": 2, "above": 1, "spellings": ["<1", ">=9"]}}


@pytest.mark.parametrize("order", [1, -1])
def test_several_files_in_any_order(write, order):
    rows = ["1;≤2\n0;<2,0\n", "1;3\n", "0;<2\n1;>4\n0;<2,0\n"]
    paths = [write("truth;score\n" + part, f"{at}.csv") for at, part in enumerate(rows)][::order]
    ledger = {"score": {"below": 4, "above": 1, "spellings": ["<2", "<2,0", ">4", "≤2"]}}
    assert ff.evaluate(data=paths).to_dict()["input"]["censored"] == ledger
    cells = [in_the_way(data=paths, threshold=cut) for cut in (1.5, 2, 3, 4, 5)]
    assert cells == ["<2", "≤2", None, None, ">4"]


@pytest.mark.filterwarnings("ignore::fourfold.RowsLeftOutWarning")
def test_only_those_evaluated_count_and_each_side_has_its_own():
    columns = {
        "truth": [1, 0, 0, None, 1],
        "score": [" <0.05", "<0.05", UNDER, "<9", ">3"],
        "baseline_score": [1, ">7", 2, 3, 4],
        "count": [5, 1, 1, 1, 0],
    }
    assert ff.compare(**columns).to_dict()["input"]["censored"] == {
        "score": {"below": 2, "above": 0, "spellings": ["<0.05"]},
        "baseline_score": {"below": 0, "above": 1, "spellings": [">7"]},
    }
    cells = [
        in_the_way(ff.compare, **columns, threshold=own, baseline_threshold=other)
        for own, other in ((8, 0.01), (0.01, 0.01), (8, 8))
    ]
    assert cells == [None, "<0.05", ">7"]


@pytest.mark.parametrize(("lower", "expected"), [(False, [4, 5, 50, 50]), (True, [5, 5, 50, 51])])
def test_a_grid_keeps_them_on_their_side_of_a_cell_s_edge(lower, expected):
    data = FRAMES["polars"]({"truth": [0, 0, 1, 1], "score": ["<5", "5", "50", ">50"]})
    assert (
        summary(ff.evaluate(data=data, resolution=1, lower_is_positive=lower), positives=2)[0]
        == expected
    )


def test_a_first_case_is_not_taken_for_a_header(write):
    with pytest.raises(ff.InputError, match="no header"):
        ff.evaluate(data=write("0;<0,05\n1;>3\n"))


def test_an_unquoted_decimal_comma_is_not_a_limit_of_zero(write):
    with pytest.raises(ff.InputError, match="line 3: the row has 4 cells"):
        ff.evaluate(data=write("truth,score,note\n1,3,a\n0,<0,05,\n"))
