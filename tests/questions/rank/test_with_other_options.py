"""A ranking beside a reference group, periods and a list of mistakes."""

import pandas as pd
import pytest

import fourfold as ff


def group(name, found_by_a, found_by_b):
    """1,000 positives, of which each finds that many, and 1,000 negatives with 100 alarms."""
    return pd.DataFrame(
        {
            "g": name,
            "y": [1] * 1000 + [0] * 1000,
            **{
                model: [1] * found + [0] * (1000 - found) + [1] * 100 + [0] * 900
                for model, found in (("a", found_by_a), ("b", found_by_b))
            },
        }
    )


def words(result):
    return " ".join(str(result).split())


def test_each_classifier_has_one_interval_for_each_ratio():
    data = pd.concat([group("A", 900, 500), group("B", 600, 700)])
    board = ff.rank(
        "y", ["a", "b"], data=data, by="g", reference="A", require_each="recall.ratio>=0.5"
    )
    there = board.groups[1]
    assert (board.classifiers[0].name, there.classifiers[0].name) == ("a", "b")
    assert there.ratios["recall"].value == pytest.approx(600 / 900)
    assert there.ratios["recall"] == there["a"].ratios["recall"] == board.requirements[0].estimate
    assert there["b"].ratios["recall"] == board["b"].groups[1].ratios["recall"]
    assert "Recall 0.667" in words(board)
    assert "Recall 1.40" in words(board)
    assert board.plot("reference").get_xlabel().startswith("a: Ratio")


def test_the_answer_comes_before_the_changes_of_the_others():
    months = [group(f"2026-0{month}-01", 900, 500) for month in range(1, 7)]
    data = pd.concat([*months, group("2026-07-01", 900, 700)])
    board = ff.rank("y", ["a", "b"], data=data, time="g", period="month")
    assert words(board).startswith("Of 2 classifiers, a is the best")
    assert "b: The latest figures differ: since 2026-07-01, recall is 70" in words(board)
    assert board.plot("time").get_ylabel() == "Balanced accuracy"


def test_the_list_of_mistakes_says_that_it_has_only_labelled_rows(tmp_path):
    data = group("A", 900, 500)
    data["y"] = data["y"].where(data.index % 2 == 0)
    board = ff.rank("y", ["a", "b"], data=data, partly_labelled=True, mistakes=tmp_path / "m.csv")
    assert "100 rows were written" in words(board)
    assert "Only the rows that have a label are listed." in words(board)
