"""An index, or a field of a record, as a column."""

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import fourfold as ff
from tests.documents import COUNTS, PRED, TRUTH


@pytest.mark.parametrize("index", [["truth"], ["pred", "truth"], ["c0"], ["c1", "truth"]])
def test_the_levels_of_an_index(index):
    frame = pd.DataFrame({"truth": TRUTH, "pred": PRED, "c0": 1, "c1": 2}).set_index(index)
    before = list(frame)
    assert ff.evaluate(data=frame).counts == COUNTS
    assert ff.evaluate("truth", score="pred", threshold=1, data=frame).counts == COUNTS
    assert list(frame) == before


def test_a_column_comes_before_an_index():
    for name in ("y_true", "label"):
        frame = pd.DataFrame({"y_true": TRUTH, "y_pred": PRED}, pd.Index(PRED, name=name))
        assert ff.evaluate(data=frame).counts == COUNTS


def test_a_table_of_counts_by_its_index():
    frame = pd.DataFrame([[1, 2, 3, 4], [2, 2, 2, 2]], columns=["tp", "fp", "fn", "tn"])
    frame.index = pd.Index(["Lyon", "Nice"], name="site")
    assert '"Nice"' in ff.evaluate(data=frame, by="site").render("json")


@pytest.mark.parametrize(
    "wrap",
    [
        pa.table,
        pl.DataFrame,
        pl.LazyFrame,
        duckdb.from_arrow,
        lambda table: table.to_pandas(types_mapper=pd.ArrowDtype),
    ],
)
def test_the_fields_of_a_struct(wrap):
    model = [{"it's": {"a.b": pred}, "l": [1]} for pred in PRED]
    frame = wrap(pa.table({"y": [*TRUTH, 1], "m": [*model, None]}))
    for answer in ({"pred": "m.it's.a.b"}, {"score": "M.it's.a.b", "threshold": 1}):
        with pytest.warns(ff.RowsLeftOutWarning, match="1 row of 21"):
            assert ff.evaluate("y", data=frame, **answer).counts == COUNTS
    for name in ("m", "m.l"):
        with pytest.raises(ff.InputError, match="lists or records"):
            ff.evaluate("y", name, data=frame)
