"""An index, or a field of a record, as a column."""

import json

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import fourfold as ff
from fourfold.data.sources import json_records
from tests.documents import COUNTS, PRED, TRUTH
from tests.reading.spying import spy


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


def test_wide_json_is_cut_down_to_the_wanted_fields(write, monkeypatch):
    spare = {f"f{rank}": rank for rank in range(300)}
    records = [spare | {"y": y, "m": {"p": p, "q": 0}} for y, p in zip(TRUTH, PRED, strict=True)]
    lines = "".join(json.dumps(record) + "\n" for record in records).replace('"y"', '"Y"', 3)
    narrowed = spy(monkeypatch, json_records, "_copy_wanted_fields")
    assert ff.evaluate("y", "m.p", data=write(lines, "a.jsonl")).counts == COUNTS
    assert len(narrowed[0]) == 303
    for last, words in [
        ('{"y": 1, "y": 0}', "more than one"),
        ('{"y"', "line 21"),
        ("3", "object"),
    ]:
        with pytest.raises(ff.InputError, match=words):
            ff.evaluate("y", "m.p", data=write(lines + last, "a.jsonl"))
