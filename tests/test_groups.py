"""The order of `result.groups`, and finding one by its name."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import fourfold as ff
from tests.documents import COUNTS, PRED, TRUTH

FRAME = pd.DataFrame(
    {"truth": TRUTH, "pred": PRED, "old": TRUTH, "site": ["Lyon", "Évry"] * 10, "ward": [2, 1] * 10}
)
LEVELS = ["low", "middle", "high"]
GRADES = pd.Categorical(["high", "low", None, "middle"] * 5, LEVELS, ordered=True)


@pytest.mark.parametrize(
    "ask",
    [
        ff.evaluate,
        ff.evaluate_classes,
        lambda **given: ff.compare(baseline="old", **given),
        lambda **given: ff.rank(pred=["pred", "old"], **given),
        lambda **given: ff.true_rate(
            "pred", validation=COUNTS, data=FRAME[["pred", "site"]], by="site"
        ),
    ],
)
def test_a_group_by_its_name(ask):
    groups = ask(data=FRAME, by="site").groups
    assert groups["Lyon"].key == groups[-1].key == {"site": "Lyon"}
    assert groups["evry"].key == groups[{"site": "Évry"}].key == {"site": "Évry"}
    assert "Lyon" in groups
    assert "Nice" not in groups
    with pytest.raises(KeyError, match='Did you mean "Lyon"'):
        groups["Lyons"]


def test_a_number_is_a_position():
    groups = ff.evaluate(data=FRAME, by="ward").groups
    assert groups[1].key == groups[np.int64(1)].key == groups["2"].key == {"ward": "2"}
    assert [each.key for each in groups[:1]] == [groups["1"].key] == [{"ward": "1"}]
    with pytest.raises(IndexError, match="in quotes"):
        groups[2]


def test_crossed_groups_and_the_empty_one():
    groups = ff.evaluate(data=FRAME.assign(grade=GRADES), by=["grade", "ward"]).groups
    assert groups["low", 1].key == {"grade": "low", "ward": "1"}
    assert groups[{"ward": 2, "grade": None}].key == {"grade": None, "ward": "2"}


def _order(**given):
    return [each.key["grade"] for each in ff.evaluate(by="grade", **given).groups]


@pytest.mark.parametrize("library", ["pandas", "polars"])
@pytest.mark.parametrize("is_large", [False, True])
def test_an_ordered_categorical_in_parquet(tmp_path, treat_as_large, library, is_large):
    treat_as_large(is_large)
    frame, path = FRAME.assign(grade=GRADES, id=range(20)), tmp_path / "a.parquet"
    if library == "pandas":
        frame.to_parquet(path)
    else:
        pl.from_pandas(frame).cast({"grade": pl.Enum(LEVELS)}).write_parquet(path)
    frame[::-1].to_parquet(other := tmp_path / "b.parquet")
    joined = {"data": other, "truth_file": path, "id": "id"}
    for given in ({"data": path}, {"data": [path, other]}, joined):
        assert _order(**given) == [*LEVELS, None]


@pytest.mark.parametrize(
    "wrap",
    [pd.DataFrame, pa.table, lambda frame: frame.astype(object), lambda f: f.to_dict("list")],
)
def test_the_bins_of_cut_beside_a_missing_value(wrap):
    grade = pd.cut(pd.Series([150, 7, np.nan, 50, -1] * 4), [-np.inf, 5, 10, 100, 200])
    bins = ["(-inf, 5.0]", "(5.0, 10.0]", "(10.0, 100.0]", "(100.0, 200.0]", None]
    assert _order(data=wrap(FRAME.assign(grade=grade))) == bins
