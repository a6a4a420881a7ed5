"""A stored value means the same in every container."""

import json
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import fourfold as ff

NULLABLE = {
    pa.int64(): pd.Int64Dtype(),
    pa.float32(): pd.Float32Dtype(),
    pa.bool_(): pd.BooleanDtype(),
}


def containers(column, folder):
    """Each as what `data=` takes, with the column as x beside a truth y and its opposite p."""
    rest = {"y": [1, 0, 1, 0][: len(column)], "p": [0, 1, 0, 1][: len(column)]}
    rest["same"] = [1] * len(column)
    table = pa.table({"x": column, **rest})
    pq.write_table(table, folder / "a.parquet")
    with pa.ipc.new_file(folder / "a.feather", table.schema) as writer:
        writer.write_table(table)
    frames = {
        "pandas": table.to_pandas(types_mapper=NULLABLE.get),
        "pandas arrow": table.to_pandas(types_mapper=pd.ArrowDtype),
        "polars": pl.from_arrow(table),
        "arrow": table,
    }
    if column.type != pa.float16():  # which pandas cannot index, and DuckDB does not have
        frames["pandas categorical"] = frames["pandas"].astype({"x": "category"})
        yield "duckdb", duckdb.from_arrow(table)
    for name, frame in frames.items():
        yield name, frame
        yield f"{name} column", {"x": frame["x"], **rest}
        alone = frame.select(["x"]) if name == "arrow" else frame[["x"]]
        yield f"{name} frame of one column", {"x": alone, **rest}
    yield "polars lazy", frames["polars"].lazy()
    yield "parquet", folder / "a.parquet"
    yield "feather", folder / "a.feather"
    kind = column.type
    if pa.types.is_floating(kind) or pa.types.is_duration(kind) or kind == pa.int64():
        values = column.fill_null(column[0]).to_numpy(zero_copy_only=False)
        masked = np.ma.array(values, mask=column.is_null().to_numpy(zero_copy_only=False))
        yield "masked", {"x": masked, **rest}
        yield "list", {"x": [None if v is np.ma.masked else v for v in masked], **rest}
    else:
        yield "list", {"x": column.to_pylist(), **rest}


def groups(data, answer):
    return [group.key["x"] for group in ff.evaluate("y", by="x", data=data, **{answer: "p"}).groups]


MORNING, NIGHT = datetime(2024, 3, 1, 8, 30, 0, 500_000), datetime(2024, 3, 1)
GROUPS = {
    "large integers": (pa.int64(), [2**60, 2**60 + 1], "1152921504606846976|1152921504606846977"),
    "doubles": (pa.float64(), [0.1, 1e20, np.nan], "0.1|1e+20"),
    "zeros": (pa.float64(), [-0.0, 0.0, 2.0], "0|2"),
    "float32": (pa.float32(), [0.1, 1e7, np.nan], "0.1|10000000.0"),
    "float16": (pa.float16(), [0.1, 1000], "0.1|1000.0"),
    "booleans": (pa.bool_(), [True, False], "false|true"),
    "decimals": (pa.decimal128(8, 8), [Decimal("0.5"), Decimal("1e-8")], "0.00000001|0.50000000"),
    "decimal ids": (
        pa.decimal128(20, 0),
        [Decimal(2**60), Decimal(2**60 + 1)],
        "1152921504606846976|1152921504606846977",
    ),
    "bytes": (pa.binary(), ["é".encode(), b"a"], "a|é"),
    "dictionary": (pa.dictionary(pa.int32(), pa.string()), ["a", "b"], "a|b"),
    "dates": (pa.date32(), [date(2024, 3, 1)], "2024-03-01"),
    "times": (pa.time64("us"), [time(8, 30), MORNING.time()], "08:30:00|08:30:00.500000"),
    "timestamps": (pa.timestamp("ms"), [NIGHT, MORNING], "2024-03-01|2024-03-01 08:30:00.500000"),
    "nanoseconds": (pa.timestamp("ns"), [0, 1], "1970-01-01|1970-01-01 00:00:00.000000001"),
    "instants": (
        pa.timestamp("us", "Europe/Paris"),
        [NIGHT.replace(tzinfo=UTC)],
        "2024-03-01 00:00:00+00:00",
    ),
    **{
        f"durations in {unit}": (
            pa.duration(unit),
            [timedelta(minutes=90), timedelta(days=2)],
            "1:30:00|2 days, 0:00:00",
        )
        for unit in ("ms", "ns")
    },
}


@pytest.mark.parametrize("name", GROUPS)
def test_the_names_of_groups(tmp_path, name):
    kind, values, expected = GROUPS[name]
    found = {
        (container, answer): groups(data, answer)
        for container, data in containers(pa.array([*values, None], kind), tmp_path)
        for answer in ("pred", "score")
    }
    assert {k: v for k, v in found.items() if v != [*expected.split("|"), None]} == {}


SCORES = {
    "float16": (pa.float16(), [0.1, 0.095], 0.1),
    "float32": (pa.float32(), [0.7, 0.6], 0.7),
    "integers": (pa.int64(), [1200, 450], 1200),
    "booleans": (pa.bool_(), [True, False], 1),
    "decimals": (pa.decimal128(6, 3), [Decimal("30.000"), Decimal("1.200")], 30),
    "long decimals": (pa.decimal128(38, 30), [Decimal("0.57"), Decimal("0.5")], 0.57),
}


@pytest.mark.parametrize("name", SCORES)
@pytest.mark.filterwarnings("ignore::fourfold.RowsLeftOutWarning")
def test_a_score_is_at_its_threshold(tmp_path, name):
    kind, values, threshold = SCORES[name]
    wrong = {}
    for container, data in containers(pa.array([*values, None], kind), tmp_path):
        for options in ({}, {"decimal": ","}, {"resolution": 0.01}):
            result = ff.evaluate("same", score="x", data=data, threshold=threshold, **options)
            found = result.curve("roc")["threshold"][1], result.counts
            if found != (threshold, ff.Counts(tp=1, fp=0, fn=1, tn=0)):
                wrong[container, *options] = found
    assert wrong == {}


@pytest.mark.parametrize("decimal", [None, ","])
def test_decimal_counts(tmp_path, decimal):
    for name, data in containers(pa.array([Decimal("30.000"), Decimal("450.000")]), tmp_path):
        counts = ff.evaluate("y", "p", count="x", data=data, decimal=decimal).counts
        assert counts == ff.Counts(tp=0, fp=450, fn=30, tn=0), name
    table = pa.table({cell: [Decimal("30.000")] for cell in ("tp", "fp", "fn", "tn")})
    pq.write_table(table, tmp_path / "a.parquet")
    (tmp_path / "a.jsonl").write_text('{"tp": 30.000, "fp": 30.0, "fn": 30, "tn": 30}')
    for data in (table, pl.from_arrow(table), tmp_path / "a.parquet", tmp_path / "a.jsonl"):
        assert ff.evaluate(data=data, decimal=decimal).counts.total == 120


@pytest.mark.parametrize("nulls", ["mask", "encode"])
def test_a_null_in_a_dictionary_is_no_label(nulls):
    chunks = [pa.array(part).dictionary_encode(nulls) for part in (["yes", None], ["no"])]
    table = pa.table({"truth": pa.chunked_array(chunks), "pred": [1, 1, 0], "s": [0.9, 0.8, 0.1]})
    for data in (table, {name: table[name] for name in table.column_names}):
        for options in ({}, {"pred": "pred", "score": "s"}):
            with pytest.warns(ff.RowsLeftOutWarning, match="1 row of 3"):
                assert ff.evaluate(data=data, **options).counts == ff.Counts(tp=1, fp=0, fn=0, tn=1)


def test_integers_of_128_bits():
    frame = pl.DataFrame({"x": [2**100, 2**100 + 1], "y": [1, 0], "p": [1, 0]}).cast(pl.Int128)
    relation = duckdb.sql(f"FROM (VALUES ({2**100}, 1, 1), ({2**100 + 1}, 0, 0)) t(x, y, p)")
    for data in (frame, frame.lazy(), frame.to_dict(), relation):
        for answer in ("pred", "score"):
            assert groups(data, answer) == [str(2**100), str(2**100 + 1)]


def test_an_interval_that_duckdb_wrote(tmp_path):
    relation = duckdb.sql("SELECT INTERVAL 26 HOUR AS x, 1 AS y, 1 AS p")
    relation.to_parquet(str(tmp_path / "a.parquet"))
    assert groups(tmp_path / "a.parquet", "pred") == ["1 day, 2:00:00"]


def test_json_has_booleans_and_nan(write):
    rows = [{"y": 1, "p": True, "x": "NaN"}, {"y": 0, "p": False, "x": float("nan")}]
    path = write("\n".join(map(json.dumps, rows)), "a.jsonl")
    assert groups(path, "score") == ["NaN", None]
    assert ff.evaluate("y", score="p", data=path).roc_auc.value == 1
