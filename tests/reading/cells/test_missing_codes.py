"""Marks and codes that stand for a missing value."""

import numpy as np
import pytest

import fourfold as ff
from tests.reading.containers import FILES, FRAMES

pytestmark = pytest.mark.filterwarnings("ignore::fourfold.RowsLeftOutWarning")


def outcome(*columns, **options):
    result = ff.evaluate(*columns, **options)
    found, left_out = result.counts, result.to_dict()["input"]["left_out"]
    missing = left_out["missing_truth"], left_out["missing_prediction"]
    return (found.tp, found.fp, found.fn, found.tn), missing


@pytest.mark.parametrize("resolution", [None, 10])
@pytest.mark.parametrize("kind", [float, np.float32])
@pytest.mark.parametrize("name", ["dict", "polars", "duckdb", "a.csv", "a.parquet"])
def test_a_code_is_matched_by_value_and_kept_from_its_neighbours(
    tmp_path, treat_as_large, name, kind, resolution
):
    treat_as_large()
    # On the grid, 99.9 is the lowest of its cell among the negatives, and not among the positives.
    scores = np.array([99.9, 95, 99.9, 99.95, 1, 60], kind)
    columns = {"truth": np.array([1, 1, 0, 0, 0, 9]), "score": scores}
    data = FRAMES[name](columns) if name in FRAMES else tmp_path / name
    if name in FILES:
        FILES[name](columns, data)
    options = {"threshold": 50, "resolution": resolution, "missing_value": ["99,90", 9.0]}
    assert outcome(data=data, **options) == ((1, 1, 0, 1), (1, 2))


@pytest.mark.parametrize("large", [True, False])
@pytest.mark.parametrize(
    ("cells", "codes", "missing"),
    [
        (["1.200", "0", "999"], [999], 1),
        (["1.200", "0", "999,0", "999.00"], [999], 2),
        (["2", "0", ".", " ? "], [], 2),
        (["2", "0", "Not  Done"], ["not done"], 1),
        ([">999", "0", "999"], [999], 1),
    ],
)
def test_a_code_says_nothing_of_the_decimal_mark(
    write, treat_as_large, large, cells, codes, missing
):
    treat_as_large(large)
    path = write("truth;score\n" + "".join(f"{int(n != 1)};{c}\n" for n, c in enumerate(cells)))
    assert outcome(data=path, threshold=1, missing_value=codes) == ((1, 0, 0, 1), (0, missing))


def test_labels_have_codes_but_counts_and_groups_do_not():
    options = {"count": [9, 1, 1, 1], "by": [9, 9, 9, 9], "missing_value": [9, "inconnu"]}
    assert outcome([1, 0, "Inconnu ", 1], [1, 0, 1, 9], **options) == ((9, 0, 0, 1), (1, 1))


def test_a_known_word_can_be_a_code():
    assert outcome(["yes", "no", "n"], [1, 0, 0], missing_value="n") == ((1, 0, 0, 1), (1, 0))


def test_a_mark_is_missing_only_among_numbers():
    assert outcome(["1", "0", "."], ["1", "?", "0"]) == ((1, 0, 0, 0), (1, 1))
    assert outcome(["1", "."], ["1", "."], positive=1) == ((1, 0, 0, 1), (0, 0))
    with pytest.raises(ff.InputError, match="more than one way"):
        ff.evaluate(["yes", "no", "?"], [1, 0, 0])


@pytest.mark.parametrize(
    "keywords", [["positive"], ["unknown_truth", "pred_negative"], ["indeterminate"]]
)
def test_a_code_is_no_class_in_both_columns(keywords):
    with pytest.raises(ff.InputError, match="two meanings"):
        ff.evaluate([9, 0], [9, 0], missing_value="9.0", **dict.fromkeys(keywords, 9))


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"pred_positive": [1, 9], "pred_negative": 0}, ((2, 0, 0, 1), (1, 0))),
        ({"positive": [1, 9], "negative": 0, "pred_positive": 1}, ((1, 0, 1, 1), (0, 1))),
        ({"unknown_truth": 9}, ((1, 0, 0, 1), (1, 1))),
    ],
)
def test_a_code_may_mean_something_in_one_column(options, expected):
    assert outcome([1, 0, 9, 1], [1, 0, 0, 9], missing_value=9, **options) == expected


@pytest.mark.parametrize("keyword", ["indeterminate", "unknown_truth"])
def test_a_doubtful_truth_is_not_a_missing_one(keyword):
    truth, pred = [1, 0, "doubtful", None], [1, 0, 1, 0]
    result = ff.evaluate(truth, pred, count=[5, 7, 3, 2], **{keyword: "doubtful"})
    cases = result.to_dict()["input"]["cases"]
    assert (cases["doubtful_truths"], cases["left_out"]["missing_truth"]) == (3, 3 + 2)
    assert "1 with no truth, 1 with a doubtful truth" in " ".join(str(result).split())
