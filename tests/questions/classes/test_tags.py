"""Lists of tags, in every container, against scikit-learn. The data are synthetic."""

import json

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.metrics import accuracy_score, f1_score

import fourfold as ff

RANDOM = np.random.default_rng(0)
NAMES = np.array([f"tag{at:02}" for at in range(14)])
TRUE = RANDOM.random((2500, 14)) < 0.3
TRUE[::7] = False
SAID = TRUE ^ (RANDOM.random(TRUE.shape) < 0.05)
LISTS = {"truth": [NAMES[r].tolist() for r in TRUE], "pred": [NAMES[r].tolist() for r in SAID]}
TEXTS = {name: [*map("|".join, lists)] for name, lists in LISTS.items()}


def agrees(result, true=TRUE, said=SAID, weight=None):
    averages = ("micro", "macro", "weighted")
    expected = [f1_score(true, said, average=each, sample_weight=weight) for each in averages]
    expected.append(accuracy_score(true, said, sample_weight=weight))
    found = [*(result[f"{each}_f1"].value for each in averages), result.accuracy.value]
    return found == pytest.approx(expected)


@pytest.mark.parametrize("kind", [list, tuple, set, frozenset, np.array])
@pytest.mark.parametrize("column", [list, pd.Series])
def test_python_values(kind, column):
    assert agrees(ff.evaluate_classes(*(column([*map(kind, each)]) for each in LISTS.values())))


@pytest.mark.parametrize("frame", [dict, pd.DataFrame, pl.DataFrame, pl.LazyFrame, pa.table])
def test_frames(frame):
    assert agrees(ff.evaluate_classes(data=frame(LISTS)))
    assert agrees(ff.evaluate_classes(data=frame(TEXTS), tags="|"))


@pytest.mark.parametrize("name", ["a.parquet", "a.jsonl", "a.json", "a.feather"])
def test_files_of_lists(tmp_path, name):
    frame, path = pl.DataFrame(LISTS), tmp_path / name
    writers = {".parquet": "parquet", ".jsonl": "ndjson", ".json": "json", ".feather": "ipc"}
    getattr(frame, f"write_{writers[path.suffix]}")(path)
    assert agrees(ff.evaluate_classes(data=path))


@pytest.mark.parametrize(("cells", "separator"), [(TEXTS, "|"), (LISTS, ",")])
def test_text_with_more_lists_than_there_may_be_classes(tmp_path, cells, separator):
    assert len(set(TEXTS["truth"])) > 1000
    pd.DataFrame(cells).to_csv(tmp_path / "a.csv", index_label="id")
    assert agrees(ff.evaluate_classes(data=tmp_path / "a.csv", tags=separator))


def test_too_many_classes_may_be_tags():
    with pytest.raises(ff.InputError, match="look like lists of tags"):
        ff.evaluate_classes(data=TEXTS)


def test_weights_and_groups():
    weight, group = 1 + np.arange(len(TRUE)) % 3, np.arange(len(TRUE)) % 2
    result = ff.evaluate_classes(*LISTS.values(), weight=weight, by=group)
    assert agrees(result, weight=weight)
    assert agrees(result.groups[1], TRUE[1::2], SAID[1::2], weight[1::2])


def test_spellings_repeats_and_empty_cells(write):
    text = "truth,pred\nSpam | abuse,abuse|spam|spam\n,\n,spam\nabuse|,\nNA,spam\nspam,spam\n"
    with pytest.warns(ff.RowsLeftOutWarning, match="1 row of 6"):
        result = ff.evaluate_classes(data=write(text), tags="|")
    assert result.labels == ("abuse", "Spam")
    # Five cases, of which three are right: 3 tags found, 1 missed and 1 false.
    assert (result.accuracy.value, result.micro_f1.value) == (0.6, 0.75)


def test_beside_an_empty_list_a_null_is_missing():
    with pytest.warns(ff.RowsLeftOutWarning):
        assert ff.evaluate_classes([["a"], [], None], [["a"], [], ["a"]]).accuracy.value == 1
    assert ff.evaluate_classes(["a", "a", None], ["a"] * 3, tags="|").accuracy.value == 2 / 3


def test_copies_of_a_label_do_not_narrow_the_interval():
    true, said = TRUE[:400, 0], SAID[:400, 0]
    alone = ff.evaluate(true, said).f1
    copied = ff.evaluate_classes(*(np.tile(e[:, None], 9) for e in (true, said))).micro_f1
    assert (copied.low, copied.high) == pytest.approx((alone.low, alone.high), abs=0.005)


def test_a_threshold_for_each_label():
    scores = (0.3 * TRUE + 0.7 * np.random.default_rng(1).random(TRUE.shape)).round(1)
    named = pd.DataFrame(scores.astype(np.float32), columns=NAMES)
    said = scores >= np.r_[0.7, [0.5] * 13]
    for truth in (LISTS["truth"], pd.DataFrame(TRUE, columns=NAMES)):
        result = ff.evaluate_classes(
            truth, score=named, threshold=0.5, threshold_for={"TAG00": 0.7}
        )
        assert agrees(result, said=said)
        assert result.classes["tag00"].threshold == 0.7
        assert json.loads(result.render("json"))["thresholds"]["tag01"] == 0.5
        assert '"tag00" 0.7; "tag01" 0.5' in " ".join(str(result).split())
    assert agrees(
        ff.evaluate_classes(LISTS["truth"], score=scores, threshold=0.5), said=scores >= 0.5
    )


SCORES = {"a": [0.9, 0.2], "b": [0.1, 0.8]}


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"score": SCORES}, "needs a threshold"),
        ({"score": SCORES, "threshold_for": {"a": 0.5}}, 'have none: "b"'),
        ({"score": SCORES, "threshold_for": {"c": 0.5}}, "not a label"),
        ({"score": SCORES, "threshold": 50}, "from 0 to 1"),
        ({"score": SCORES, "threshold": 0.5, "pred": [{"a"}, {"b"}]}, "cannot be used together"),
        ({"pred": [{1}, {2}]}, "no label in common"),
        ({"pred": [{"a"}, {"b"}], "baseline": [{"a"}, {"a"}]}, "not yet supported"),
        ({"pred": [[["a"]], ["b"]]}, "lists or records"),
        ({"pred": ["a", "b"], "tags": "x"}, "what separates"),
    ],
)
def test_refusals(options, words):
    with pytest.raises(ff.InputError, match=words):
        ff.evaluate_classes([{"a"}, {"a", "b"}], **options)


def test_what_is_not_tags():
    marks = pl.DataFrame({"truth": [[0, 1], [1, 0]], "pred": [[0, 1], [0, 1]]})
    with pytest.raises(ff.InputError, match="a 0 or a 1 for each label"):
        ff.evaluate_classes(data=marks)
    best_two = pl.DataFrame({"truth": ["a", "b"], "pred": [["a", "b"], ["b", "a"]]})
    with pytest.raises(ff.InputError, match="lists or records"):
        ff.evaluate_classes(data=best_two)
    classes = ["Diabetes", "Diabetes, type 1", "Diabetes, type 2"]
    assert len(ff.evaluate_classes(classes, classes).labels) == 3
    with pytest.raises(ff.InputError, match="equals the accuracy"):
        ff.evaluate_classes(classes, classes, require="micro_f1>=0.5")
    with pytest.raises(ff.InputError, match="has no use"):
        ff.evaluate_classes(["a", "b"], score=SCORES, threshold=0.5)


def test_the_proposed_command_has_the_separator(cli, write):
    path = write("id,truth,pred\n1,a|b,a\n2,a,a\n3,b,b|c\n4,c,\n")
    for run in (cli(path), cli("classes", path)):
        assert run.code == 2
        assert "--tags" in run.err.splitlines()[-1]
    assert "look like lists of tags" in cli("classes", path, "--tags", ";").err
    assert cli("classes", path, "--tags", "|", "--require", "micro_f1>=0.01").code == 0
