"""Real Dask workers and a real Spark session, both on loopback: make test-engines"""

import os
import sys
from datetime import UTC, datetime
from decimal import Decimal

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from distributed import Client, LocalCluster
from pyspark.sql import SparkSession

import fourfold as ff
from tests.documents import figures

pytestmark = pytest.mark.filterwarnings("ignore::fourfold.RowsLeftOutWarning")


def on_dask():
    settings = {"n_workers": 2, "threads_per_worker": 1, "processes": True}
    with (
        LocalCluster(host="127.0.0.1", dashboard_address=None, **settings) as cluster,
        Client(cluster),
    ):
        yield lambda path: dd.read_parquet(path, split_row_groups=True)


def on_spark():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        session = (
            SparkSession.builder.master("local[2]")
            .config("spark.driver.host", "127.0.0.1")
            .config("spark.driver.bindAddress", "127.0.0.1")
            .config("spark.ui.enabled", "false")
            .config("spark.sql.shuffle.partitions", "4")
            .getOrCreate()
        )
        yield lambda path: session.read.parquet(os.fspath(path)).repartition(3)
        session.stop()


@pytest.fixture(scope="module")
def local():
    random, size = np.random.default_rng(0), 20_000
    truth = random.random(size) < 0.2
    score = random.normal(size=size) + 1.5 * truth
    frame = pd.DataFrame(
        {
            "ref.truth": np.where(truth, "Positif", "négatif "),
            "new pred": pd.array(score > 1, dtype="boolean"),
            "old": (score + random.normal(size=size) > 1).astype(int),
            "score": score,
            "rounded": score.round(1),
            "site": random.choice(["NA", "EU", None], size),
            "batch": random.integers(0, 300, size),
            "w": random.choice([1.0, 50.0], size),
        }
    )
    frame.loc[:9, "ref.truth"] = frame.loc[5:19, "new pred"] = None
    frame.loc[20:24, "score"] = [np.nan, np.inf, -np.inf, 1e300, 0.29]
    return frame


@pytest.fixture(scope="module", params=[on_dask, on_spark])
def read(request):
    yield from request.param()


@pytest.fixture(scope="module")
def spread(read, local, tmp_path_factory):
    path = tmp_path_factory.mktemp("data") / "cases.parquet"
    local.to_parquet(path, row_group_size=5000)
    return read(path)


@pytest.mark.parametrize(
    ("question", "options"),
    [
        (ff.evaluate, {"pred": "new pred"}),
        (ff.evaluate, {"pred": "old", "by": "site", "weight": "w", "cluster": "batch"}),
        (ff.evaluate, {"score": "score", "threshold": 0.777, "resolution": 0.01}),
        (ff.evaluate, {"score": "score", "resolution": 0.1, "lower_is_positive": True}),
        (ff.choose_threshold, {"score": "rounded", "cost_fn": 5, "cost_fp_column": "w"}),
        (ff.choose_threshold, {"score": "score", "optimize": "f1", "resolution": 0.01}),
        (ff.compare, {"pred": "new pred", "baseline": "old", "by": "site"}),
        (ff.evaluate_classes, {"score": {"positif": "rounded", "négatif": "old"}, "weight": "w"}),
        (ff.evaluate, {"pred": "old", "partly_labelled": True, "labelled_by": "site"}),
        (ff.evaluate, {"score": "rounded", "threshold": 1, "fold": "batch"}),
    ],
)
def test_the_same_document_as_in_memory(spread, local, question, options):
    found, expected = (question("ref.truth", data=data, **options) for data in (spread, local))
    assert found.to_dict() == expected.to_dict()


@pytest.mark.parametrize("kind", ["naive", "zoned", "text"])
def test_dates_are_made_coarse_in_the_engine(read, local, tmp_path, set_limit, kind):
    at = pd.Series(pd.date_range("2026-03-28 12:00", periods=len(local), freq="11s", unit="us"))
    at = {"naive": at, "zoned": at.dt.tz_localize("UTC"), "text": at.dt.strftime("%d/%m/%Y %T")}[
        kind
    ]
    local.assign(at=at).to_parquet(tmp_path / "dated", row_group_size=5000)
    options = {"pred": "old", "time": "at", "period": "day"}
    options["timezone"] = "Asia/Kolkata" if kind == "zoned" else None
    expected = ff.evaluate("ref.truth", data=local.assign(at=at), **options).to_dict()
    set_limit("rows collected from a frame", 2000)
    assert ff.evaluate("ref.truth", data=read(tmp_path / "dated"), **options).to_dict() == expected


def test_a_join_stays_in_the_engine(read, local, tmp_path, wrap):
    cases = local.assign(key=np.arange(len(local)))
    truths = cases[["key", "ref.truth", "site"]][30:]
    answers = cases[["key", "old"]][:-7].astype({"key": str})
    for name, frame in (("truths", truths), ("answers", answers)):
        frame.to_parquet(tmp_path / name, row_group_size=5000, index=False)
    options = {"truth": "ref.truth", "pred": "old", "id": "key", "by": "site", "missing": "drop"}
    expected = ff.evaluate(data=answers.to_dict("list"), truth_file=truths, **options).to_dict()
    assert expected["input"]["join"]["matched"] == len(local) - 37
    wrap("join in memory", lambda *_arguments, **_options: pytest.fail("It left the engine."))
    data, truth_file = read(tmp_path / "answers"), read(tmp_path / "truths")
    assert ff.evaluate(data=data, truth_file=truth_file, **options).to_dict() == expected


def test_totals_are_refused_beside_counts(read, tmp_path):
    cells = {"site": ["a", "a", "Total", "Total"], "truth": [1, 0] * 2, "pred": [1, 0] * 2}
    pd.DataFrame(cells | {"n": [3, 4] * 2}).to_parquet(tmp_path / "counts")
    with pytest.raises(ff.InputError, match="count twice"):
        ff.evaluate(data=read(tmp_path / "counts"), count="n")


def test_unused_columns_are_looked_at_in_the_engine(read, local, tmp_path):
    people = local.rename(columns={"batch": "patient"})
    people.to_parquet(tmp_path / "people", row_group_size=5000)
    expected = ff.evaluate("ref.truth", "old", data=people, cluster="patient").recall
    assert ff.evaluate("ref.truth", "old", data=read(tmp_path / "people")).recall == expected
    cells = {"truth": [1, 0, 1, 0], "pred": [1, 1, 0, 0], "count": [61, 12, 32, 239]}
    pd.DataFrame(cells).to_parquet(tmp_path / "cells")
    assert ff.evaluate(data=read(tmp_path / "cells")).counts == ff.Counts(
        tp=61, fp=12, fn=32, tn=239
    )


def test_mistakes_are_refused(spread, tmp_path):
    result = ff.evaluate("ref.truth", "old", data=spread)
    with pytest.raises(ff.InputError, match="from Dask, Spark or Ibis is not yet supported"):
        result.mistakes(tmp_path / "mistakes.csv")
    assert not any(tmp_path.iterdir())


def test_exact_scores_and_a_grid_give_the_same_counts(spread, local):
    exact, coarse = (
        ff.evaluate("ref.truth", score="score", data=spread, threshold=0.777, resolution=step)
        for step in (None, 0.1)
    )
    used = local.dropna(subset=["ref.truth", "score"])
    assert exact.counts.tp == ((used["ref.truth"] == "Positif") & (used.score >= 0.777)).sum()
    assert exact.counts == coarse.counts
    error = figures(coarse)["resolution"]["roc_auc_error"]
    assert 0 < abs(exact.roc_auc.value - coarse.roc_auc.value) <= error


@pytest.mark.parametrize(
    "options",
    [{"pred": "new pred", "by": "site"}, {"score": "score", "threshold": 1, "resolution": 0.1}],
)
def test_a_true_rate(spread, local, options):
    counts = ff.Counts(tp=70, fn=30, fp=16, tn=84)
    found, expected = (ff.true_rate(data=d, validation=counts, **options) for d in (spread, local))
    assert found.to_dict() == expected.to_dict()


def test_only_the_tally_comes_back(spread, set_limit):
    set_limit("rows collected from a frame", 300)
    assert ff.evaluate("ref.truth", "old", data=spread).counts.total == 19_990
    assert ff.evaluate("ref.truth", score="score", data=spread, resolution=0.1).roc_auc.value > 0.8
    with pytest.raises(ff.InputError, match="resolution="):
        ff.evaluate("ref.truth", score="score", data=spread)


def test_typed_values(read, tmp_path):
    columns = {
        "y": [1, 0],
        "n": [Decimal("30.000"), Decimal("450.000")],
        "dose": pa.array([0.1, 0.1], pa.float32()),
        "at": [datetime(2024, 3, 1, tzinfo=UTC)] * 2,
        "p": [1, 1],
    }
    pq.write_table(pa.table(columns), path := tmp_path / "a.parquet")
    result = ff.evaluate("y", "p", count="n", by=["dose", "at"], decimal=",", data=read(path))
    assert result.counts == ff.Counts(tp=30, fp=450, fn=0, tn=0)
    assert '"0.1"' in result.render("json")
    assert '"2024-03-01 00:00:00+00:00"' in result.render("json")


def test_the_field_of_a_struct(read, tmp_path):
    pq.write_table(pa.table({"y": [1, 0], "m": [{"a.b": {"p": 1}}] * 2}), path := tmp_path / "a")
    if isinstance(frame := read(path), dd.DataFrame):
        pytest.skip("Dask reads a struct as objects")
    assert ff.evaluate("y", "m.a.b.p", data=frame).counts == ff.Counts(tp=1, fp=1, fn=0, tn=0)


@pytest.mark.parametrize("name", ["c0", "len", "site"])
def test_a_named_dask_index(name):
    frame = pd.DataFrame({"y": [1, 1, 0], "p": [1, 0, 0]}, pd.Index([0, 1, 1], name=name))
    spread = dd.from_pandas(frame, npartitions=2)
    result = ff.evaluate("y", "p", data=spread, count="none")
    assert result.counts == ff.Counts(tp=1, fp=0, fn=1, tn=1)
    assert ff.evaluate("y", name, data=spread).counts == ff.Counts(tp=1, fp=1, fn=1, tn=0)


def test_bad_input(spread):
    with pytest.raises(ff.InputError, match='Did you mean "old"'):
        ff.evaluate("ref.truth", "olds", data=spread)
    with pytest.raises(ff.InputError, match="must be the name"):
        ff.evaluate("ref.truth", [1, 0], data=spread)
