import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.metrics import confusion_matrix, f1_score

import fourfold as ff

SMEAR = ff.Counts(tp=190, fp=210, fn=10, tn=3590)
TRUTH, PRED = np.repeat([1, 0, 1, 0], [190, 210, 10, 3590]), np.repeat([1, 0], [400, 3600])
CASES = pd.DataFrame({"actual": TRUTH, "predicted": PRED})


@pytest.mark.parametrize(
    ("matrix", "options"),
    [
        (confusion_matrix(TRUTH, PRED), {"truth_in": "rows"}),
        (confusion_matrix(TRUTH, PRED).T.astype(float), {"truth_in": "columns"}),
        (pd.DataFrame(confusion_matrix(TRUTH, PRED)), {"truth_in": "rows"}),
        ([[190, 210], [10, 3590]], {"truth_in": "columns", "labels": ["cancer", "no cancer"]}),
        ([[190, 10], [210, 3590]], {"truth_in": "rows", "labels": "ab", "positive": "a"}),
        (pd.crosstab(CASES.actual, CASES.predicted), {}),
        (pd.crosstab(TRUTH, PRED, margins=True).to_numpy(), {"truth_in": "rows"}),
        (pd.crosstab(CASES.predicted, CASES.actual, margins=True), {}),
        (pd.crosstab(CASES.actual == 1, CASES.predicted).iloc[::-1], {}),
        (pd.crosstab(CASES.actual, CASES.predicted), {"labels": ["no", "yes"]}),
        (pl.DataFrame({"actual": ["yes", "no"], "yes": [190, 210], "no": [10, 3590]}), {}),
    ],
)
def test_two_classes(matrix, options):
    assert ff.from_matrix(matrix, **options).counts == SMEAR


def test_many_classes_with_the_options_of_their_function():
    truth, pred = list("aaabbbbccc"), list("aabbbbcccb")
    matrix = confusion_matrix(truth, pred)
    found = ff.from_matrix(matrix, truth_in="rows", labels=["a", "b", "c"], require="accuracy>=0.1")
    assert found.macro_f1.value == pytest.approx(f1_score(truth, pred, average="macro"))
    assert (found.classes["a"].recall.value, found.passed) == (2 / 3, True)
    one = ff.from_matrix(matrix, truth_in="rows", positive=1, one_vs_rest=True, pred_positive=1)
    assert one.counts == ff.Counts(tp=3, fp=2, fn=1, tn=4)


def test_a_class_that_is_never_predicted_has_no_column():
    table = pd.crosstab(
        pd.Series(list("aabc"), name="y_true"), pd.Series(list("abbb"), name="y_pred")
    )
    assert ff.from_matrix(table).accuracy.value == 0.5


def test_a_model_that_never_alerts_has_one_column():
    table = pd.crosstab(CASES.actual, CASES.predicted * 0)
    assert ff.from_matrix(table).counts == ff.Counts(tp=0, fp=0, fn=200, tn=3800)


def test_an_array_says_which_class_is_the_positive():
    said = " ".join(str(ff.from_matrix([[3590, 210], [10, 190]], truth_in="rows")).split())
    assert said.startswith("The table has no labels, so its classes were taken to be 0 and then 1")


@pytest.mark.parametrize(
    ("matrix", "options", "words"),
    [
        ([[1, 2], [3, 4]], {}, "truth_in="),
        (pd.crosstab(TRUTH, PRED), {}, "truth_in="),
        (pd.crosstab(CASES.actual, CASES.predicted), {"truth_in": "columns"}, "other side"),
        (pd.crosstab(CASES.actual, CASES.predicted, normalize="index"), {}, "shares"),
        (pd.crosstab(CASES.actual, CASES.predicted), {"labels": [1, 0]}, "another order"),
        ([1, 2, 3, 4], {"truth_in": "rows"}, "a row and a column"),
        ([[1, 2, 3], [4, 5, 6]], {"truth_in": "rows"}, "a row and a column"),
        ([[1, 2], [3, -4]], {"truth_in": "rows"}, "-4"),
        ([[1, 2], [3, np.nan]], {"truth_in": "rows"}, "missing"),
        ([[1, 2], [3, 4]], {"truth_in": "rows", "labels": ["a"]}, "one label"),
        ([[1, 2], [3, 4]], {"truth_in": "rows", "labels": ["a", "A"]}, "one label"),
        ([[1, 2], [3, 4]], {"truth_in": "rows", "by": "site"}, "site"),
    ],
)
def test_refusals(matrix, options, words):
    with pytest.raises(ff.InputError, match=words):
        ff.from_matrix(matrix, **options)
