"""The rows listed are those that the counts hold, in order. Each list was worked out by hand."""

import json
import pickle
import sys
from functools import partial

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyreadstat
import pytest

import fourfold as ff

pytestmark = pytest.mark.filterwarnings("ignore::fourfold.RowsLeftOutWarning")

CASES = {
    "id": ["007", "b", "c", "d", "e", "f", "g"],
    "truth": [1, 0, 1, 0, 1, None, 0],
    "score": [0.4, 0.95, 0.9, 0.1, 0.2, 0.9, 0.5],
    "site": ["North", "south", "north", "south", "NORTH ", "north", None],
}
FOUND = [("b", "false_alarm"), ("e", "miss"), ("007", "miss"), ("g", "false_alarm")]
RECORDS = [dict(zip(CASES, row, strict=True)) for row in zip(*CASES.values(), strict=True)]


def listed(result, *columns):
    frame = result.mistakes(backend="polars")
    return frame.select(columns or ("id", "mistake")).rows()


@pytest.fixture(params=["lines", "engine"])
def text(request, tmp_path, set_limit, treat_as_large):
    """Writes a file, which each of the two readers of delimited text then takes in turn."""
    set_limit("rows of a batch", 3)
    if request.param == "engine":
        treat_as_large()

    def write(content, name="cases.csv", encoding="utf-8"):
        (path := tmp_path / name).write_text(content.replace("|", "\n") + "\n", encoding)
        return path

    return write


def saved(path):
    frame = pl.DataFrame(CASES)
    if path.suffix == ".xlsx":
        frame.write_excel(path)
    elif path.suffix == ".feather":
        frame.write_ipc(path)
    elif path.suffix in (".sav", ".dta"):
        getattr(pyreadstat, f"write_{path.suffix[1:]}")(frame.to_pandas(), path)
    elif path.suffix == ".npz":
        columns = frame.with_columns(pl.col("site").fill_null("")).to_dict(as_series=False)
        np.savez(path, **columns | {"truth": np.array(CASES["truth"], float)})
    elif path.suffix == ".json":
        path.write_text(json.dumps({"cases": RECORDS}))
    else:
        getattr(frame, f"write_{path.suffix[1:]}")(path)
    return path


SOURCES = {
    **{
        kind: lambda folder, kind=kind: saved(folder / f"cases.{kind}")
        for kind in ("csv", "parquet", "xlsx", "json", "ndjson", "feather", "sav", "dta", "npz")
    },
    "dict": lambda _folder: CASES,
    "records": lambda _folder: RECORDS,
    "pandas": lambda _folder: pd.DataFrame(CASES, index=[9, 9, 3, 4, 1, 0, 2]),
    "polars": lambda _folder: pl.DataFrame(CASES),
    "lazy": lambda _folder: pl.LazyFrame(CASES),
    "arrow": lambda _folder: pa.table(CASES),
    "duckdb": lambda _folder: duckdb.connect().from_arrow(pa.table(CASES)),
}


@pytest.mark.parametrize("kind", SOURCES)
def test_every_source_gives_the_same_rows_whole_and_by_group(kind, tmp_path):
    result = ff.evaluate(data=SOURCES[kind](tmp_path), by="site")
    assert listed(result) == FOUND
    assert [listed(group) for group in result.groups] == [FOUND[1:3], FOUND[:1], FOUND[3:]]
    assert result.mistakes(tmp_path / "out.parquet") == 4
    written = pl.read_parquet(tmp_path / "out.parquet").drop("position", strict=False)
    score = "0.95" if kind == "csv" else 0.95
    assert written.columns == [*CASES, "mistake"]
    assert written.drop("truth").row(0) == ("b", score, "south", "false_alarm")


@pytest.mark.parametrize(
    ("content", "options", "ids"),
    [
        ("id,truth,pred|a,1,1|b,0,1|,,|c,1,0|d,1,NA", {}, "bc"),
        ("id,truth,pred|a,x,|b,,x|,,|c,,|d,x,x", {"positive": "x", "negative": ""}, "ab"),
        ("id,truth,pred|a,2,1|b,1,1|c,9,2", {"positive": 2, "missing_value": 9}, "a"),
        ("id,truth,pred,n|a,1,0,0|b,0,1,3|c,what,1,0|d,1,1,2", {"count": "n"}, "b"),
        ("id,truth,pred,w|a,1,0,0|b,0,1,0.5|d,1,1,2", {"weight": "w"}, "b"),
        *(
            (
                "id,truth,pred|a,1,eq|b,0,eq|c,1,0|d,0,0|e,1,1",
                {"indeterminate": "eq", "indeterminate_as": policy},
                ids,
            )
            for policy, ids in {
                "exclude": "c",
                "positive": "bc",
                "negative": "ac",
                "wrong": "abc",
            }.items()
        ),
        ("id,truth,score|a,1,<0.05|b,0,0.05|c,0,<0.05|d,0,>9", {"threshold": 0.05}, "dab"),
        (
            "id,truth,score|a,1,7|b,0,5|c,0,1|d,1,2",
            {"threshold": 5, "lower_is_positive": True},
            "cab",
        ),
        ("id,truth,score|a,1,-9|b,0,8|c,1,7", {"threshold": 5, "missing_value": -9}, "b"),
        ("id,truth,score|a,1,1e-20|b,1,1e-30|c,0,0.1", {}, "ba"),
        (
            "id,truth,pred,score|a,1,0,0.6|b,0,1,0.7|c,1,0,0.9|d,1,1,1",
            {"score_type": "confidence"},
            "cba",
        ),
        (
            "id,truth,pred,score|a,1,0,0.9|b,0,0,0.9|c,1,0,0.95",
            {"pred": "pred", "score": "score", "score_type": "confidence", "threshold": 0.1},
            "cb",
        ),
        (
            "id,truth,score|a,1,0.289|b,0,0.29|c,1,0.281",
            {"threshold": 0.29, "resolution": 0.01},
            "cab",
        ),
        ("Export||id;truth;score|a;oui;0,40|b;non;0,99|c;oui;0,5", {}, "ba"),
        ("id,truth,pred|a,1,0|b,,1|c,0,1|d,,0|e,1,1|f,0,0", {"partly_labelled": True}, "ac"),
    ],
)
def test_cells_mean_what_they_did_for_the_counts(text, content, options, ids):
    assert listed(ff.evaluate(data=text(content), **options), "id") == [*zip(ids)]


def test_a_large_regular_file_is_not_read_line_by_line(text, request, watch):
    result = ff.evaluate(
        data=text("id,truth,score|é,1,0.2|b,0,0.1", encoding="cp1252"), encoding="cp1252"
    )
    by_lines = watch("reread CSV by line")
    converted = watch("reconvert scores in DuckDB")
    assert listed(result) == [("é", "miss")]
    assert (len(by_lines), len(converted)) == ((0, 1) if "engine" in request.node.name else (1, 0))


def test_several_files_keep_all_their_columns(text, tmp_path):
    first = text("id,truth,score|a,1,0.3|b,0,0.2")
    second = text("Score;note;TRUTH;id|0,99;x;0;c", "second.csv")
    found = ff.evaluate(data=[first, second, saved(tmp_path / "third.xlsx")]).mistakes()
    assert list(found) == ["id", "truth", "score", "note", "site", "mistake"]
    assert found["id"].tolist() == ["c", "b", "e", "a", "007", "g"]
    assert found["score"].tolist()[:2] == ["0,99", "0.95"]


@pytest.mark.parametrize("kind", ["feather", "npz", "sav", "xlsx"])
def test_several_typed_files_keep_their_types_though_one_has_no_mistake(kind, tmp_path):
    parts = {"a": ([1, 0], [0.3, 0.2]), "b": ([1, 0], [0.8, 0.1]), "c": ([0, 1], [0.9, 0.7])}
    paths = [tmp_path / f"{name}.{kind}" for name in parts]
    for path, (name, (truth, score)) in zip(paths, parts.items(), strict=True):
        columns = {"id": [f"{name}1", f"{name}2"], "truth": truth, "score": score}
        {
            "feather": pl.DataFrame(columns).write_ipc,
            "xlsx": pl.DataFrame(columns).write_excel,
            "npz": partial(np.savez, **columns),
            "sav": partial(pyreadstat.write_sav, pd.DataFrame(columns)),
        }[kind](path)
    found = listed(ff.evaluate(data=paths), "id", "truth", "score", "mistake")
    assert found == [("c1", 0, 0.9, "false_alarm"), ("a1", 1, 0.3, "miss")]


@pytest.mark.parametrize("positive", ["sick", 2])
@pytest.mark.parametrize("kind", ["sav", "dta"])
def test_codes_are_listed_by_their_value_labels(kind, positive, tmp_path):
    frame = pd.DataFrame({"id": [7, 8, 9], "truth": [2, 1, 2], "pred": [2, 2, 1]})
    labels = {name: {1: "well", 2: "sick"} for name in ("truth", "pred")}
    path, out = tmp_path / f"cases.{kind}", tmp_path / "out.csv"
    getattr(pyreadstat, f"write_{kind}")(frame, path, variable_value_labels=labels)
    ff.evaluate(data=path, positive=positive, mistakes=out)
    rows = ["id,truth,pred,mistake", "8,well,sick,false_alarm", "9,sick,well,miss"]
    assert out.read_text().splitlines() == rows


def test_named_arrays_gain_positions_and_leave_out_what_is_no_column(tmp_path):
    others = {"features": np.ones((3, 2)), "seed": 1, "objects": np.array([{}, {}, {}])}
    np.savez(path := tmp_path / "cases.npz", y_true=[1, 0, 1], y_pred=[[1], [1], [1]], **others)
    found = ff.evaluate(data=path).mistakes().to_dict("records")
    assert found == [{"position": 1, "y_true": 0, "y_pred": 1, "mistake": "false_alarm"}]


@pytest.mark.parametrize("late", ["<0.05,x", "0.04"])
def test_rows_keep_their_place_when_duckdb_gives_up_late(write, late):
    rows = [f"{row},{row % 2},{0.9 if row % 2 else 0.1},x" for row in range(600_000)]
    rows[3] = "first,1,0.3,x"
    # A result past a limit needs Python, and so does a row without its last, unnamed cell.
    path = write("\n".join(["id,truth,score,", *rows, f"last,1,{late}", ""]))
    assert listed(ff.evaluate(data=path, threshold=0.5), "id") == [("last",), ("first",)]


def test_with_the_truth_in_another_source_the_rows_are_those_of_the_answers(text):
    answers = text("id,pred|a,1|b,0|z,1|c,0|d,1")
    truths = text("id,truth,site|d,0,n|c,0,s|b,1,s|a,1,n|y,1,n", "truths.csv")
    for data in (answers, pl.read_csv(answers), pl.read_csv(answers).to_dict(as_series=False)):
        result = ff.evaluate(data=data, truth_file=truths, id="id", by="site")
        assert listed(result) == [("b", "miss"), ("d", "false_alarm")]
        assert listed(result.groups[1]) == [("b", "miss")]


def test_a_float32_is_at_the_threshold_that_it_prints_as(tmp_path):
    frame = pl.DataFrame({"truth": [1, 0, 1], "score": np.array([0.7, 0.7, 0.9], np.float32)})
    frame.write_parquet(path := tmp_path / "narrow.parquet")
    for data in (frame, path, {name: frame[name].to_numpy() for name in frame.columns}):
        result = ff.evaluate(data=data, threshold=0.7, mistakes=tmp_path / "out.csv")
        assert (tmp_path / "out.csv").read_text().endswith("0,0.7,false_alarm\n")
        assert result.mistakes()["score"].dtype == np.float32


def test_arrays_come_with_their_positions():
    found = ff.evaluate(np.array([1, 0, 1, 0]), [1, 1, 0, 0]).mistakes()
    assert found.to_dict("list") == {
        "position": [1, 2],
        "truth": [0, 1],
        "pred": [1, 0],
        "mistake": ["false_alarm", "miss"],
    }


def test_a_frame_keeps_its_index_and_types_and_gains_the_arrays_beside_it():
    frame = pd.DataFrame({"truth": [1, 0], "Mistake": pd.Categorical(["u", "v"])}, index=[5, 8])
    found = ff.evaluate(pred=[1, 1], data=frame).mistakes()
    assert found.to_dict("index") == {
        8: {"truth": 0, "Mistake": "v", "pred": 1, "mistake_2": "false_alarm"}
    }
    assert found["Mistake"].dtype == "category"


def test_a_frame_needs_no_arrow(tmp_path, monkeypatch):
    results = [ff.evaluate(data=SOURCES[kind](tmp_path)) for kind in ("parquet", "dict")]
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    assert list(map(listed, results)) == [FOUND, FOUND]


def test_a_chosen_threshold_is_the_one_applied():
    choice = ff.choose_threshold([0, 1, 0, 1], [0.1, 0.2, 0.3, 0.9], cost_fn=10)
    assert listed(choice, "position", "mistake") == [(2, "false_alarm")]


def test_a_comparison_lists_where_the_two_differ():
    truth, baseline = [1, 1, 0, 0, 1, 0], [0, 1, 1, 0, 0, None]
    result = ff.compare(truth, score=[0.6, 0.3, 0.1, 0.99, 0.2, 0.9], baseline=baseline)
    assert listed(result, "position", "mistake", "right") == [
        (3, "false_alarm", "baseline"),
        (2, "false_alarm", "candidate"),
        (1, "miss", "baseline"),
        (0, "miss", "candidate"),
    ]
    assert listed(result.baseline, "position") == [(0,), (2,), (4,)]


def test_a_source_that_has_changed_is_refused(tmp_path):
    path, truth = saved(tmp_path / "cases.csv"), np.array([1, 0, 1])
    results = ff.evaluate(data=path), ff.evaluate(truth, [1, 1, 0])
    path.write_text(path.read_text().replace("007", "7"))
    truth[0] = 0
    for result in results:
        with pytest.raises(ff.InputError, match="no longer match"):
            result.mistakes(tmp_path / "out.csv")
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ff.from_counts(tp=1, fp=1, fn=1, tn=1).mistakes(), "Counts have no rows"),
        (
            lambda: ff.evaluate(data=dict.fromkeys(("tp", "fp", "fn", "tn"), (1,))).mistakes(),
            "Counts have",
        ),
        (lambda: ff.evaluate([1, 0], score=[5, 7]).mistakes(), "Give one with threshold="),
        (lambda: ff.evaluate(iter([1, 0]), [1, 1]).mistakes(), "iterator"),
        (lambda: ff.evaluate(data="-", mistakes="out.csv"), "standard input is not yet supported"),
        (lambda: ff.evaluate(data="unread.csv", mistakes="out.txt"), "must name a format"),
        (lambda: ff.evaluate(data="unread.csv", mistakes="no/out.csv"), "no such folder"),
        (lambda: pickle.loads(pickle.dumps(ff.evaluate([1, 0], [1, 1]))).mistakes(), "pickled"),
    ],
)
def test_what_cannot_be_listed_is_refused_by_name(call, message):
    with pytest.raises(ff.InputError, match=message):
        call()


def test_two_scores_have_their_mistakes_listed():
    given = {"score": [0.9, 0.2, 0.7, 0.1], "baseline_score": [0.3, 0.1, 0.8, 0.2]}
    result = ff.compare([1, 0, 1, 0], **given, threshold=0.5, baseline_threshold=0.5)
    assert len(result.mistakes()) == 1
