"""On random cases of many classes or several labels, each function does as scikit-learn's."""

import inspect

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn import metrics as theirs

from fourfold import metrics as ours
from tests.metrics.comparing import SHARED, assert_same, outcome

SPELLINGS = [
    [0, 1, 2, 3, 4, 5],
    [-7, -1, 1, 30, 1000, 10**12],
    [1.0, 2.0, 3.0, 5.0, 8.0, 13.0],
    ["Zebra", "ant", "bee", "cat", "dog", "élan"],
]
COLUMNS = [list, np.array, pd.Series, pl.Series, pd.Categorical, lambda each: np.c_[each]]
TABLES = [np.ndarray.tolist, np.array, pd.DataFrame, lambda m: pl.DataFrame(m, orient="row")]
SPARSE = [sparse.csr_matrix, sparse.csc_array, sparse.coo_array, sparse.lil_matrix]
OPTIONS = {
    "beta": [0.0, 0.5, 2, np.inf],
    "zero_division": ["warn", 0, 1.0, np.nan],
    "adjusted": [False, True],
    "weights": [None, "linear", "quadratic"],
    "digits": [2, 4],
    "output_dict": [False, True],
    "max_fpr": [None, None, 0.3, 1],
    "drop_intermediate": [False, True],
    "scale_by_half": ["auto", False, True],
    "samplewise": [False, True],
    "k": [1, 2, 3],
    "multi_class": ["ovr", "ovo"],
    "average": ["micro", "macro", "weighted", "samples", None],
    "normalize": [True, False],
}
ALWAYS = {"beta", "average", "multi_class"}
CURVES = {"roc_curve", "precision_recall_curve", "det_curve"}
# What these refuse, they refuse in every call.
TWO_CLASSES = {"class_likelihood_ratios", "det_curve"}
ONE_LABEL = {"confusion_matrix", "balanced_accuracy_score", "cohen_kappa_score"}
ONE_LABEL |= {"matthews_corrcoef", "top_k_accuracy_score", *CURVES, *TWO_CLASSES}


def plain(value):
    """By the path that it takes, scikit-learn gives a float, NumPy's float or the integer 0."""
    return float(value) if type(value) in (np.float64, int) else value


def random_call(random, name, several_labels):
    def one_of(choices):
        return choices[random.integers(len(choices))]

    parameters = inspect.signature(getattr(ours, name)).parameters
    scored = "y_score" in parameters or "y_proba" in parameters
    size, count = one_of([3, 8, 30]), random.integers(2 if several_labels else 3, 6)
    if several_labels:
        classes = spare = list(range(count))
        forms = TABLES if scored else TABLES + SPARSE
        first, second = (
            one_of(forms)(cells.astype(one_of([bool, np.int64, np.uint8, float])))
            for cells in random.random((2, size, count)) < one_of([0.15, 0.5])
        )
    else:
        spare = one_of(SPELLINGS)[: count + 1]
        classes, codes = spare[:count], random.integers(count, size=(2, size))
        codes[0, :3] = random.permutation(count)[:3]
        # scikit-learn stumbles on a truth of shape (n, 1) beside a matrix of scores.
        forms = COLUMNS[:-1] if scored else COLUMNS
        first, second = (one_of(forms)([classes[code] for code in row]) for row in codes)
    chosen = [spare[at] for at in random.permutation(len(spare))[: random.integers(1, 7)]]
    if scored:
        tickets = random.integers(1, one_of([3, 1000]), (size, count))  # few make ties
        second = tickets / tickets.sum(axis=1, keepdims=True)
        second = second[:, 0] if name in CURVES else one_of(TABLES[1:])(second)
        chosen = None if several_labels else one_of([classes, classes, classes, chosen])
    # A report prints every digit of a sum of weights, so its sums must be exact.
    fractions = [0, 0.25, 2.5] if name == "classification_report" else [0, 0.1, 2.7]
    weights = [random.integers(1, 4, size), np.r_[1, random.choice(fractions, size - 1)]]
    choices = OPTIONS | {"labels": [chosen], "sample_weight": weights}
    if name == "confusion_matrix":
        choices["normalize"] = [None, "true", "pred", "all"]
    if name == "jaccard_score":
        choices["zero_division"] = ["warn", 0, 1.0]
    options = {
        key: one_of(choices[key])
        for key in parameters
        if key in choices and (key in ALWAYS or random.random() < 0.5)
    }
    if name in CURVES:
        options["pos_label"] = one_of(classes)
    return (first, second), options


@pytest.mark.parametrize("several_labels", [False, True])
@pytest.mark.parametrize("name", sorted(set(SHARED) - {"auc"}))
def test_values_and_types(name, several_labels):
    refuses = name in (ONE_LABEL if several_labels else TWO_CLASSES)
    random, answers = np.random.default_rng(list(name.encode())), 0
    for _ in range(3 if refuses else 20):
        arguments, options = random_call(random, name, several_labels)
        found = outcome(getattr(ours, name), arguments, options)
        assert_same(found, plain(outcome(getattr(theirs, name), arguments, options)))
        answers += found is not ValueError
    assert answers == 0 if refuses else answers >= 5


def test_very_many_classes_take_no_square_of_memory():
    truth = np.arange(100_000)
    pred = np.where(truth % 2, truth, 0)
    assert ours.recall_score(truth, pred, average="macro") == 50_001 / 100_000
    diagonal = sparse.eye_array(len(truth))
    assert ours.hamming_loss(diagonal, sparse.eye_array(len(truth), k=1)) == 199_999 / 10**10
