"""Scores such as <0,05, which are only known to be past a limit."""

import math

import numpy as np
import pytest

import fourfold as ff
from fourfold.core.classifier import Censored
from fourfold.core.ledger import PastLimits
from fourfold.data.cells.numbers import BadCell, NumberReader
from fourfold.data.read import read
from fourfold.data.request import Request
from fourfold.data.score_grid import ScoreGrid
from fourfold.data.sources import delimited
from fourfold.data.tallying.yes_no import reduced
from tests.reading.containers import FRAMES, sources
from tests.reading.spying import spy

LAB = {
    "truth": [1, 1, 1, 1, 0, 0, 0, 0],
    "score": ["0,9", "> 50", "12", "<0,05", "<0,05", "< 0,05", "0,05", "14"],
}
UNDER, OVER = math.nextafter(0.05, 0), math.nextafter(50, 99)
SCORES = [UNDER, UNDER, UNDER, 0.05, 0.9, 12, 14, OVER]
LIMITS = (Censored("<0,05", 0.05, True), Censored("> 50", 50, False))
LEDGER = {"score": PastLimits(3, 1, ("< 0,05", "<0,05", "> 50"))}


def sample_of(data, columns=None, grid=None):
    request = Request(columns or {}, ("score",), grid=grid)
    return reduced(read(data, request), request, True)


def summary(sample):
    (model,), count = sample.classifiers, sample.cases.count
    scores = np.repeat(model.score, 1 if count is None else count.astype(int))
    return sorted(scores.tolist()), model.censored, sample.ledger.censored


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
    reader = NumberReader("score", "x", None)
    assert reader.read([cell]).tolist() == [math.nextafter(limit, -1e9 if below else 1e9)]
    assert list(reader.censored.values()) == [Censored(cell.strip(), limit, below, inclusive)]


@pytest.mark.parametrize(
    ("cell", "role"),
    [
        *((cell, "score") for cell in ("<", "<NA", "<LOD", "<inf", "<>5", "<<5", "5<", "≮5", "≱5")),
        *(("<5", role) for role in ("count", "weight", "cost_fn_column")),
    ],
)
def test_what_is_still_refused(cell, role):
    with pytest.raises(BadCell) as caught:
        NumberReader(role, "x", None).read([cell])
    assert ("leave it empty" in caught.value.problem) == (role != "score")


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
        assert summary(sample_of(data)) == (SCORES, LIMITS, LEDGER), name
        assert summary(sample_of(data, grid=ScoreGrid(10))) == (floored, LIMITS, LEDGER), name


@pytest.mark.parametrize("kind", [object, str, bytes])
def test_arrays(kind):
    columns = LAB | {"score": np.array(LAB["score"], kind)}
    assert summary(sample_of(None, columns)) == (SCORES, LIMITS, LEDGER)


def test_the_area_counts_them_as_tied():
    # The positives beat 3, 4, 3 and none of the negatives, and the last ties with two: 11 of 16.
    assert ff.evaluate(data=LAB).to_dict()["metrics"]["roc_auc"]["value"] == 11 / 16


@pytest.mark.parametrize("grid", [None, ScoreGrid(0.5)])
def test_late_in_a_large_file(write, monkeypatch, treat_as_large, grid):
    treat_as_large()
    monkeypatch.setattr("fourfold.data.readers.scan._FIRST_ROWS", 2)
    monkeypatch.setattr("fourfold.data.rows.BATCH", 2)
    by_duckdb = spy(monkeypatch, delimited, "read_large_csv")
    path = write("truth,score\n1,7.5\n0,2.5\n0,<1\n1,>=9\n1,3\n1,3\n0,<1\n")
    scores, _limits, ledger = summary(sample_of(path, grid=grid))
    assert by_duckdb[0] is not None
    assert scores == pytest.approx([0.5 if grid else 1] * 2 + [2.5, 3, 3, 7.5, 9])
    assert ledger == {"score": PastLimits(2, 1, ("<1", ">=9"))}


def test_several_files_in_any_order(write):
    rows = ["1;≤2\n0;<2,0\n", "1;3\n", "0;<2\n1;>1\n0;<2,0\n"]
    paths = [write("truth;score\n" + part, f"{at}.csv") for at, part in enumerate(rows)]
    limits = (Censored(">1", 1, False), Censored("<2", 2, True), Censored("≤2", 2, True, True))
    ledger = {"score": PastLimits(4, 1, ("<2", "<2,0", ">1", "≤2"))}
    assert summary(sample_of(paths))[1:] == summary(sample_of(paths[::-1]))[1:] == (limits, ledger)


def test_only_those_evaluated_count_and_each_side_has_its_own():
    columns = {
        "truth": [1, 0, 0, None, 1],
        "score": [" <0.05", "<0.05", UNDER, "<9", ">3"],
        "baseline_score": [1, ">7", 2, 3, 4],
        "count": [5, 1, 1, 1, 0],
    }
    sample = sample_of(None, columns)
    assert sample.ledger.censored == {
        "score": PastLimits(2, 0, ("<0.05",)),
        "baseline_score": PastLimits(0, 1, (">7",)),
    }
    assert {each.name: each.censored for each in sample.classifiers} == {
        "score": (Censored("<0.05", 0.05, True),),
        "baseline_score": (Censored(">7", 7, False),),
    }


@pytest.mark.parametrize(("sign", "expected"), [(1, [4, 5, 50, 50]), (-1, [5, 5, 50, 51])])
def test_a_grid_keeps_them_on_their_side_of_a_cell_s_edge(sign, expected):
    data = FRAMES["polars"]({"truth": [0, 0, 1, 1], "score": ["<5", "5", "50", ">50"]})
    assert summary(sample_of(data, grid=ScoreGrid(1, sign)))[0] == expected


def test_a_first_case_is_not_taken_for_a_header(write):
    with pytest.raises(ff.InputError, match="no header"):
        ff.evaluate(data=write("0;<0,05\n1;>3\n"))


def test_an_unquoted_decimal_comma_is_not_a_limit_of_zero(write):
    with pytest.raises(ff.InputError, match="line 3: the row has 4 cells"):
        ff.evaluate(data=write("truth,score,note\n1,3,a\n0,<0,05,\n"))
