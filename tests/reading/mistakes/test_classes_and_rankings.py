"""The mistakes among many classes, and those of the first of a ranking."""

import csv

import numpy as np
import pandas as pd
import pytest

import fourfold as ff
from tests.documents import DATA, validate

TREES, MODELS = DATA / "field" / "trees.csv", DATA / "field" / "two_models.csv"
FRAME = pd.read_csv(TREES)


def own_columns(listed, like):
    return listed[list(like.columns)].values.tolist()


@pytest.mark.parametrize("data", [TREES, FRAME], ids=["file", "frame"])
def test_each_confusion_is_listed_and_named(data):
    wrong = FRAME[FRAME.truth != FRAME.pred]
    listed = ff.evaluate_classes("truth", "pred", data=data).mistakes()
    assert listed.mistake.tolist() == (wrong.truth + " -> " + wrong.pred).tolist()
    assert listed.site.tolist() == wrong.site.tolist()


def test_with_a_baseline_both_may_be_wrong():
    differ = FRAME[FRAME.pred != FRAME.old]
    result = ff.evaluate_classes("truth", "pred", baseline="old", data=FRAME)
    right = [differ.pred == differ.truth, differ.old == differ.truth]
    expected = np.select(right, ["candidate", "baseline"], "neither").tolist()
    assert "neither" in expected
    assert result.mistakes().right.tolist() == expected
    assert own_columns(result.mistakes(), FRAME) == differ.values.tolist()
    assert len(result.baseline.mistakes()) == (FRAME.old != FRAME.truth).sum()


def test_a_group_a_period_and_a_class_list_their_own():
    wrong = FRAME[FRAME.truth != FRAME.pred]
    west = ff.evaluate_classes("truth", "pred", data=FRAME, by="site").groups[1]
    assert own_columns(west.mistakes(), FRAME) == wrong[wrong.site == "west"].values.tolist()
    week = ff.evaluate_classes("truth", "pred", data=FRAME, time="day", period="week").groups[0]
    assert len(week.mistakes()) == (wrong.day < "2026-01-12").sum()
    oak = west.classes["oak"].mistakes()
    own = wrong[(wrong.site == "west") & ((wrong.truth == "oak") | (wrong.pred == "oak"))]
    assert oak.mistake.tolist() == np.where(own.truth == "oak", "miss", "false_alarm").tolist()


def test_from_scores_the_most_confident_come_first():
    data = {
        "id": [1, 2, 3, 4, 5, 6],
        "y": ["a", "B", "c", "b", "c", None],
        "p_a": [0.6, 0.5, 0.9, 0.1, 0.1, 0.8],
        "p_b": [0.3, 0.3, 0.05, 0.8, 0.7, 0.1],
        "p_c": [0.1, 0.2, 0.05, 0.1, 0.2, 0.1],
    }
    with pytest.warns(ff.RowsLeftOutWarning):
        result = ff.evaluate_classes("y", score=["p_c", "p_a", "p_b"], data=data)
    assert result.mistakes().id.tolist() == [3, 5, 2]
    assert result.classes["c"].mistakes().id.tolist() == [3, 5]


def test_none_is_an_empty_table_and_changed_rows_are_refused():
    data = {"y": [*"abcabc"], "p": [*"abcabc"]}
    result = ff.evaluate_classes("y", "p", data=data)
    assert (list(result.mistakes().columns), len(result.mistakes())) == (
        ["position", *data, "mistake"],
        0,
    )
    data["p"][0] = "b"
    with pytest.raises(ff.InputError, match="no longer match"):
        result.mistakes()


def test_several_labels_to_a_case_are_not_yet_supported():
    marks = np.array([[1, 0], [0, 1], [1, 1]])
    with pytest.raises(ff.InputError, match="not yet supported"):
        ff.evaluate_classes(marks, marks[::-1]).mistakes()


@pytest.mark.parametrize("lang", ["en", "fr"])
def test_the_command_writes_them(cli, tmp_path, lang):
    path = tmp_path / "wrong.csv"
    run = cli("classes", TREES, "--mistakes", path, "--lang", lang)
    with path.open(encoding="utf-8", newline="") as file:
        assert len([*csv.DictReader(file)]) == (FRAME.truth != FRAME.pred).sum() == 125
    assert ("125 rows were" if lang == "en" else "125 lignes ont") in run.out


@pytest.mark.parametrize("order", [["a", "b"], ["b", "a"]])
def test_a_ranking_lists_those_of_its_first(order, tmp_path):
    frame = pd.read_csv(MODELS)
    path = tmp_path / "wrong.parquet"
    board = ff.rank("truth", score=order, data=MODELS, threshold=0.4, mistakes=path)
    wrong = {name: frame[(frame[name] >= 0.4) != frame.truth] for name in order}
    assert sorted(pd.read_parquet(path).a.astype(float)) == sorted(wrong["a"].a)
    assert validate(board.to_dict())["mistakes"]["rows"] == len(wrong["a"])
    assert sorted(board["b"].mistakes().b.astype(float)) == sorted(wrong["b"].b)
