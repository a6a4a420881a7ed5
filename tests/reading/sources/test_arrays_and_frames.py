"""Arrays and frames."""

import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import fourfold as ff
from tests.documents import COUNTS, PRED, TRUTH


class Tensor:
    def __init__(self, values):
        self.values = values

    def __array__(self, dtype=None, copy=None):
        return np.array(self.values, dtype=np.float32)


@pytest.mark.parametrize(
    "wrap",
    [
        tuple,
        iter,
        Tensor,
        pd.Series,
        pd.Categorical,
        pl.Series,
        pa.array,
        pd.DataFrame,
        lambda values: np.array(values, dtype=bool),
        lambda values: np.array(values, dtype=">i2"),
        lambda values: np.array(values)[:, None],
        lambda values: np.array(values).astype("U"),
        lambda values: np.array(values).astype("S"),
        lambda values: np.array(values).astype(np.dtypes.StringDType()),
        lambda values: np.array(values) * 2 - 1,
    ],
)
def test_containers_of_one_column(wrap):
    assert ff.evaluate(wrap(TRUTH), wrap(PRED)).counts == COUNTS


@pytest.mark.parametrize(
    "pred",
    [
        np.ma.array([1, 1, 0], mask=[0, 1, 0]),
        np.array([1, np.nan, 0]),
        ["yes", np.nan, "no"],
        pd.Series([True, None, False], dtype="boolean"),
        pd.Series(["yes", None, "no"], dtype="string"),
        pl.Series([True, None, False]),
        pa.chunked_array([[1, None], [0]]),
    ],
)
def test_every_kind_of_null_is_left_out(pred):
    with pytest.warns(ff.RowsLeftOutWarning, match="1 row of 3"):
        assert ff.evaluate([1, 1, 0], pred).counts == ff.Counts(tp=1, fp=0, fn=0, tn=1)


@pytest.mark.parametrize("stray", [2, -1, 256, 0.5])
def test_one_stray_label_far_into_an_array(stray):
    pred = np.tile([0, 1], 100_000).astype(type(stray))
    truth, pred[-3] = pred.copy(), stray
    with pytest.raises(ff.InputError, match=str(stray)):
        ff.evaluate(truth, pred)


def test_series_pair_by_position_unless_only_their_order_differs():
    truth = pd.Series(TRUTH, index=range(100, 120))
    assert ff.evaluate(truth, pd.Series(PRED)).counts == COUNTS
    shuffled = pd.Series(PRED, index=truth.index)[::-1]
    with pytest.raises(ff.InputError, match="another order"):
        ff.evaluate(truth, shuffled)
    with pytest.raises(ff.InputError, match="another order"):
        ff.evaluate("y", shuffled, data=truth.to_frame("y"))


def test_frames_with_odd_names_unused_categories_or_an_array_beside_them():
    odd = {"^a.*$": TRUTH, "len": PRED, "*": PRED}
    for make in (pd.DataFrame, pl.DataFrame, pa.table):
        assert ff.evaluate("^a.*$", "LEN", data=make(odd)).counts == COUNTS
        assert ff.evaluate("^a.*$", np.array(PRED), data=make(odd)).counts == COUNTS
    assert ff.evaluate(0, 1, data=pd.DataFrame({0: TRUTH, 1: PRED})).counts == COUNTS
    unused = pd.DataFrame({"truth": pd.Categorical(TRUTH, categories=[0, 1, 7]), "pred": PRED})
    assert ff.evaluate(data=unused).counts == COUNTS
    assert ff.evaluate(data=pl.DataFrame([vars(COUNTS)])).counts == COUNTS


@pytest.mark.parametrize(
    ("arguments", "options", "words"),
    [
        (([1, 0, 1], [1, 0]), {}, "truth= has 3 values and pred= has 2"),
        (([], []), {}, "no rows"),
        (([None], [1]), {}, "No case is left"),
        (([1, 0],), {}, "predictions"),
        (("biopsy", "smear"), {}, "data="),
        (({1, 0}, [1, 0]), {}, "one plain value"),
        (([[1], [0, 1]], [1, 0]), {}, "one plain value"),
        (([1, 0], np.eye(2)), {}, "predict_proba"),
        (([1, 0], [1, 0]), {"count": [1, -2]}, 'Position 1, column "count": "-2"'),
        (([1, 0], [1, 0]), {"count": [1, None]}, "no value"),
        (([1, 0], [1, 0]), {"sheet": "a"}, "sheet= does not apply"),
        ((), {"data": 3}, "not int"),
        ((), {"data": pd.DataFrame([[1, 1, 0]], columns=["truth", "pred", "pred"])}, "same name"),
        ((), {"data": pl.DataFrame({"truth": [[1]], "pred": [1]})}, "lists"),
    ],
)
def test_bad_input(arguments, options, words):
    with pytest.raises(ff.InputError, match=words):
        ff.evaluate(*arguments, **options)


def test_lists_load_no_heavy_library():
    script = "import sys, fourfold; str(fourfold.evaluate([1, 0], [1, 1])); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert {"pandas", "polars", "pyarrow", "duckdb", "scipy", "matplotlib"}.isdisjoint(loaded)
    assert {"narwhals", "python_calamine", "olefile", "pyreadstat"}.isdisjoint(loaded)


@pytest.mark.parametrize("resolution", [None, 0.25])
@pytest.mark.parametrize(("threshold", "lower", "alerts"), [(0.7, False, 3), (0.1, True, 1)])
def test_a_float32_is_at_the_threshold_that_it_prints_as(
    tmp_path, resolution, threshold, lower, alerts
):
    columns = {"truth": [1] * 6, "score": np.array([0.9, 0.7, 0.7, 0.6, 0.11, 0.1], np.float32)}
    pl.DataFrame(columns).write_parquet(tmp_path / "a.parquet")
    options = {"threshold": threshold, "lower_is_positive": lower, "resolution": resolution}
    for data in (columns, pd.DataFrame(columns), pl.LazyFrame(columns), tmp_path / "a.parquet"):
        assert ff.evaluate(data=data, **options).counts.tp == alerts
    assert columns["score"][1] == np.float32(0.7)
    assert ff.evaluate([1], score=[float(np.float32(0.7))], threshold=0.7).counts.tp == 0


def test_less_common_containers():
    chunks = [
        pa.table({"truth": pa.array(labels).dictionary_encode(), "pred": [1, 1]})
        for labels in (["yes", "no"], ["no", "yes"])
    ]
    halves = pd.DataFrame({"truth": [1, 0], "pred": [1, 1], "n": np.array([2, 2], np.float16)})
    for data, options in [
        (pa.concat_tables(chunks), {}),
        (pa.record_batch({"truth": [1, 0, 1, 0], "pred": [1] * 4}), {}),
        ([{"truth": 1, "pred": 1}, {"pred": 1, "truth": 0, "note": ""}] * 2, {}),
        (halves, {"count": "n"}),
    ]:
        assert ff.evaluate(data=data, **options).counts == ff.Counts(tp=2, fp=2, fn=0, tn=0)
    with pytest.raises(ff.InputError, match='"pred" holds lists'):
        ff.evaluate(data=pd.DataFrame({"truth": [1, 0], "pred": [[1], [0]]}))
