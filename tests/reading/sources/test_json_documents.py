"""Records at any depth of a JSON document, and the items of lists."""

import json

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import fourfold as ff
from tests.documents import COUNTS, PAIRS, PRED, TRUTH

CASES = [{"truth": truth, "pred": pred} for truth, pred in PAIRS]
ANSWERED = [{"vars": {"expected": t}, "answers": [1 - p, {"a.b": [p]}]} for t, p in PAIRS]
NAMES = {"truth": "vars.expected", "pred": "answers.1.a.b.0"}
CURVE = {"fpr": [at / 99 for at in range(100)], "tpr": [at / 99 for at in range(100)]}


@pytest.mark.parametrize(
    ("document", "place"),
    [
        ({"run": {"prompts": [{"name": "p"}], "curve": CURVE, "results": CASES}}, "run.results"),
        ({"config": {"tests": [{"truth": 1}] * 30}, "samples": {"task": CASES}}, "samples.task"),
        ({"runs": [{"name": "a", "cases": CASES}]}, "runs.0.cases"),
        ([{"name": "a", "cases": CASES}], "0.cases"),
        ({"model": "m", "test": {"y_true": TRUTH, "y_pred": PRED}}, "test"),
        ({"model": "m", "cases": {f"c{at}": each for at, each in enumerate(CASES)}}, "cases"),
        ({"model": "m", "frame": pd.DataFrame(CASES).to_dict()}, "frame"),
        ({"model": "m", "frame": pd.DataFrame(CASES).to_dict("split")}, "frame"),
        ({"test": {"y_true": TRUTH, "y_pred": PRED, "classes": [0, 1]}}, "test"),
        ({"model": "m", "metrics": {"f1": 0.7, **vars(COUNTS)}}, "metrics"),
        ({"truth": TRUTH, "pred": PRED, "models": [{"name": "m"}]}, None),
    ],
)
def test_records_at_any_depth(write, document, place):
    result = ff.evaluate(data=write(json.dumps(document), "a.json"))
    assert result.counts == COUNTS
    assert result.to_dict()["input"]["files"][0].get("records") == place
    assert (f'records in "{place}"' in " ".join(str(result).split())) == bool(place)


def test_two_lists_that_fit_need_a_choice(write, cli):
    document = {"splits": {"train": CASES[:9], "test": CASES}}
    path = write(json.dumps(document), "a.json")
    run = cli("evaluate", path)
    assert run.code == 2
    assert '"splits.train", "splits.test". Choose one with --sheet' in run.err
    assert ff.evaluate(data=path, sheet="splits.test").counts == COUNTS
    with pytest.raises(ff.InputError, match=r'no list of records "tests".*"splits\.test"'):
        ff.evaluate(data=path, sheet="tests")


def test_the_counts_of_two_splits_are_not_added_up(write):
    document = {"model": "m", "metrics": {"train": vars(COUNTS), "test": vars(COUNTS)}}
    with pytest.raises(ff.InputError, match=r'"metrics.train", "metrics.test". Choose'):
        ff.evaluate(data=write(json.dumps(document), "a.json"))


def test_the_columns_of_the_likeliest_list_are_offered(write):
    document = {"curve": CURVE, "results": {"prompts": [{"name": "p"}], "results": ANSWERED}}
    with pytest.raises(ff.InputError, match=r'"vars\.expected", "answers", "answers\.0"'):
        ff.evaluate(data=write(json.dumps(document), "a.json"))


def _lines(records):
    return "".join(json.dumps(each) + "\n" for each in records)


@pytest.fixture(params=["document", "array", "lines", "wide", "parquet"])
def answered(request, write):
    if request.param == "parquet":
        rows = [{"vars": {"expected": t}, "answers": [None, {"a.b": [p]}]} for t, p in PAIRS]
        pq.write_table(pa.Table.from_pylist(rows), path := write("", "a.parquet"))
        return path
    spare = {f"x{at}": at for at in range(250)}
    content = {
        "document": json.dumps({"results": {"results": ANSWERED}}),
        "array": json.dumps(ANSWERED),
        "lines": _lines(ANSWERED),
        "wide": _lines(each | spare for each in ANSWERED),
    }
    return write(content[request.param], "a.json")


def test_an_item_of_a_list(answered):
    result = ff.evaluate(data=answered, **NAMES)
    assert result.counts == COUNTS
    with pytest.raises(ff.InputError, match=r'no column "answers\.1\.c"'):
        ff.evaluate("vars.expected", "answers.1.c", data=answered)


def test_the_mistakes_show_the_item(write):
    found = ff.evaluate(data=write(_lines(ANSWERED), "a.jsonl"), **NAMES).mistakes()
    assert sorted(found[NAMES["pred"]]) == [0, 0, 0, 1, 1]


def test_no_item_is_guessed(write):
    batches = _lines([{"cases": [{"true": t, "pred": p} for t, p in PAIRS]}] * 2)
    with pytest.raises(ff.InputError, match="name the column"):
        ff.evaluate(data=write(batches, "a.jsonl"))


@pytest.mark.parametrize("text", [json.dumps({"cases": CASES}), _lines(CASES)])
def test_json_in_a_markdown_fence(write, text):
    assert ff.evaluate(data=write(f"\n```json\n{text}\n```\n", "a.json")).counts == COUNTS


def test_a_whole_list_is_no_label(write):
    with pytest.raises(ff.InputError, match=r'first item of each list is "answers\.0"'):
        ff.evaluate("vars.expected", "answers", data=write(_lines(ANSWERED), "a.jsonl"))


def test_a_list_that_is_too_short_has_a_missing_value(write):
    short = [{"vars": {"expected": 1}, "answers": []}] * 2000
    with pytest.warns(ff.RowsLeftOutWarning, match="2,000 with no prediction"):
        result = ff.evaluate(
            data=write(_lines(short + ANSWERED), "a.jsonl"), missing="drop", **NAMES
        )
    assert result.counts == COUNTS
