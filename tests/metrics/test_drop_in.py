import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import exceptions
from sklearn import metrics as theirs
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV

import fourfold as ff
from fourfold import metrics
from tests.documents import DATA, PRED, TRUTH, load


def test_specificity_and_npv():
    assert metrics.specificity_score(TRUTH, PRED) == 8 / 10
    assert metrics.npv_score(TRUTH, PRED) == 8 / 11
    assert metrics.specificity_score(TRUTH, PRED, pos_label=0) == 7 / 10
    assert metrics.npv_score(TRUTH, PRED, average=None).tolist() == [7 / 9, 8 / 11]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("f1_score", {"pos_label": "sick"}),
        ("roc_auc_score", {"response_method": "predict_proba"}),
        ("average_precision_score", {"response_method": "decision_function", "pos_label": "sick"}),
        ("log_loss", {"response_method": "predict_proba", "greater_is_better": False}),
    ],
)
def test_grid_search(name, options):
    features, truth = make_classification(80, random_state=0)
    scores = []
    for module in (metrics, theirs):
        scorer = pickle.loads(pickle.dumps(theirs.make_scorer(getattr(module, name), **options)))
        search = GridSearchCV(LogisticRegression(), {"C": [0.01, 1]}, scoring=scorer, cv=2)
        search.fit(features, np.where(truth, "sick", "well"))
        scores.append(search.cv_results_["mean_test_score"])
    np.testing.assert_allclose(*scores)


def test_partial_auc_agrees_with_proc():
    for reference in load("reference/scores.json")["sets"]:
        data = pd.read_csv(DATA / "reference" / reference["file"])
        found = metrics.roc_auc_score(data.truth, data.score_a, max_fpr=0.1)
        assert found == pytest.approx(reference["score_a"]["partial_auc_mcclish"])


def test_undefined_values_warn_at_the_caller():
    with pytest.warns(exceptions.UndefinedMetricWarning) as caught:
        assert metrics.precision_score([1, 0], [0, 0]) == 0
    assert caught[0].filename == __file__
    assert metrics.precision_score([1, 0], [0, 0], zero_division=1) == 1


@pytest.mark.parametrize(
    ("function", "arguments", "options", "words"),
    [
        (metrics.f1_score, ([0, 1, 2], [0, 1, 1]), {}, 'average="micro"'),
        (metrics.f1_score, (np.eye(2), np.eye(2)), {}, '"samples"'),
        (metrics.f1_score, ([0, 1], [0, 1]), {"average": "samples"}, "several labels"),
        (
            metrics.f1_score,
            ([0, 1], [0, 1]),
            {"average": None, "labels": ["1"]},
            "text and numbers",
        ),
        (metrics.f1_score, (np.eye(2), np.eye(2)), {"average": None, "labels": [-1]}, "0 to 1"),
        (metrics.accuracy_score, ([0, 1], np.eye(2)), {}, "shape"),
        (metrics.accuracy_score, (np.eye(2), np.eye(2) / 2), {}, "y_pred.*threshold"),
        (metrics.accuracy_score, (np.eye(2) + 1, np.eye(2)), {}, "y_true.*0 or 1"),
        (metrics.accuracy_score, ([[0], [0, 1]], [[0], [1]]), {}, "column for each label"),
        (metrics.accuracy_score, ([{0}, {0, 1}], [{0}, {1}]), {}, "column for each label"),
        (metrics.accuracy_score, (["a", "b", "c", None], list("abcd")), {}, "missing"),
        (metrics.accuracy_score, ([*range(200), np.nan], range(201)), {}, "NaN"),
        (metrics.accuracy_score, ([*range(200), 0.5], range(201)), {}, "continuous"),
        (metrics.confusion_matrix, (np.eye(2), np.eye(2)), {}, "argmax"),
        (metrics.roc_auc_score, ([0, 1], np.eye(2)), {}, r"\[:, 1\]"),
        (metrics.roc_auc_score, ([0, 1, 2], np.eye(3)), {}, 'multi_class="ovr"'),
        (metrics.roc_auc_score, ([0, 1, 2], 2 * np.eye(3)), {"multi_class": "ovr"}, "add up to 1"),
        (metrics.top_k_accuracy_score, ([0, 1, 2], np.eye(3)), {"labels": [2, 1, 0]}, "Sort"),
        (metrics.top_k_accuracy_score, ([0, 1, 2], np.eye(3)), {"k": 0}, "1 or more"),
        (metrics.top_k_accuracy_score, ([0, 1, 2], np.eye(3) * np.nan), {}, "NaN"),
        (metrics.average_precision_score, ([0, 1, 2], [1, 2, 3]), {}, "a column for each"),
        (metrics.det_curve, ([0, 1], [1, 2]), {"pos_label": 2}, "not a valid label"),
        (metrics.auc, ([0, 2, 1], [1, 1, 1]), {}, "order of x"),
        (metrics.recall_score, ([0, 1], [0, 1]), {"sample_weight": []}, "sample_weight is empty"),
        (metrics.recall_score, ([0, 1], [0, 1]), {"sample_weight": [1]}, "sample_weight has"),
        (metrics.recall_score, ([0, 1], [0, 1]), {"sample_weight": [1, -1]}, "not negative"),
        (metrics.recall_score, ([0, 1], [0.2, 0.9]), {}, "continuous"),
        (metrics.recall_score, ([0, 1], [0, np.nan]), {}, "NaN"),
        (metrics.recall_score, ([0, 1], pd.array([True, None])), {}, "missing"),
        (metrics.recall_score, ([0, 1], ["0", "1"]), {}, "text and numbers"),
        (metrics.recall_score, ([0, 1], [0]), {}, "lengths"),
        (metrics.roc_auc_score, ([0, 1, 1], [0.1, np.nan, 0.2]), {}, "NaN"),
        (metrics.roc_auc_score, ([0, 1], [-np.inf, 0.2]), {}, "infinite"),
        (metrics.log_loss, ([0, 1], [0.5, 1.5]), {}, "from 0 to 1"),
    ],
)
def test_refusals(function, arguments, options, words):
    with pytest.raises(ValueError, match=words):
        function(*arguments, **options)


@pytest.mark.parametrize(
    ("function", "truth", "options", "code", "option"),
    [
        (metrics.recall_score, [2, 3], {}, "unknown_label", "pos_label"),
        (metrics.roc_curve, [2, 3], {}, "ambiguous_labels", "pos_label"),
        (metrics.recall_score, [2, 3], {"average": "mean"}, "bad_value", "average"),
        (metrics.confusion_matrix, [2, 3], {"labels": [7]}, "unknown_label", "labels"),
        (metrics.f1_score, [2, 3], {"sample_weight": [0, 0]}, "bad_number", "sample_weight"),
        (metrics.recall_score, [2], {}, "misaligned_columns", None),
    ],
)
def test_a_refusal_names_the_keyword_of_scikit_learn(function, truth, options, code, option):
    with pytest.raises(ff.InputError) as caught:
        function(truth, [2, 3], **options)
    assert (caught.value.code, caught.value.option) == (code, option)


@pytest.mark.parametrize("truth_type", [bool, int, float])
@pytest.mark.parametrize("pred_type", [bool, int, float])
def test_a_report_names_mixed_labels_as_scikit_learn_does(truth_type, pred_type):
    arrays = np.array(TRUTH, truth_type), np.array(PRED, pred_type)
    assert metrics.classification_report(*arrays) == theirs.classification_report(*arrays)


def test_specificity_and_npv_of_many_classes():
    truth, pred = list("aaabbc"), list("aabbca")
    assert metrics.specificity_score(truth, pred, average=None).tolist() == [2 / 3, 3 / 4, 4 / 5]
    assert metrics.npv_score(truth, pred, average="micro") == 9 / 12


@pytest.mark.parametrize("form", [np.array, lambda codes: np.eye(3)[codes]])
def test_rounding_leaves_no_negative_where_there_is_none(form):
    # The only case that is not predicted as 0 has no weight.
    truth, pred = form([0, 1, 2, 0, 1]), form([0, 0, 0, 0, 1])
    for weights in np.random.default_rng(0).random((30, 4)):
        options = {"sample_weight": [*weights, 0], "zero_division": np.nan}
        assert np.isnan(metrics.npv_score(truth, pred, average=None, **options)[0])


def test_a_matrix_may_mark_absence_with_minus_one():
    truth, pred = [[1, -1], [1, 1]], [[1, 1], [-1, 1]]
    assert metrics.recall_score(truth, pred, average=None).tolist() == [1 / 2, 1]


def test_a_sparse_matrix_is_left_as_it_was_and_its_stored_zeros_are_zeros():
    truth = sparse.csr_array(([1, 0, 1], [0, 1, 1], [0, 2, 3]))
    assert metrics.hamming_loss(truth, np.eye(2)) == 0
    assert truth.data.tolist() == [1, 0, 1]


def test_integer_weights_stay_exact_and_never_wrap():
    most = 2**63 - 1
    exact = metrics.confusion_matrix([0, 1, 1], [0, 1, 1], sample_weight=[most, 2**53, 1])
    assert (exact.dtype, exact.tolist()) == (np.int64, [[most, 0], [0, 2**53 + 1]])
    beyond = metrics.confusion_matrix([0, 1, 1], [0, 1, 1], sample_weight=[most] * 3)
    assert (beyond.dtype, beyond.tolist()) == (np.float64, [[2.0**63, 0], [0, 2.0**64]])


@pytest.mark.parametrize(
    "instead",
    [0.5, "nan", {"LR+": 1}, {"LR+": 0.5, "LR-": 0}, {"LR+": 1, "LR-": 2}, {"LR+": 1, "LR-": "0"}],
)
def test_a_likelihood_ratio_is_replaced_only_by_a_possible_one(instead):
    with pytest.raises(ff.InputError, match="replace_undefined_by must be"):
        metrics.class_likelihood_ratios(TRUTH, PRED, replace_undefined_by=instead)


def test_bytes_are_labels_that_match_only_bytes():
    truth = [b"a", b"b"]
    assert metrics.recall_score(truth, truth, pos_label=b"a") == 1
    for call in (
        lambda: metrics.roc_curve(truth, [0, 1]),
        lambda: metrics.roc_curve(truth, [0, 1], pos_label="a"),
        lambda: metrics.recall_score(truth, truth),
        lambda: metrics.accuracy_score(truth, ["a", "b"]),
    ):
        with pytest.raises(TypeError, match="Decode") as caught:
            call()
        assert isinstance(caught.value, ff.InputError)


@pytest.mark.parametrize("average", ["micro", "macro", "weighted", None])
@pytest.mark.parametrize("truth", [[0, 1], [0, 1, 2], ["a", "b"], np.eye(3)])
def test_an_empty_list_of_labels(average, truth):
    options = {"labels": [], "average": average, "zero_division": 1}
    expected = {"micro": 1.0, None: np.array([])}.get(average, np.nan)
    np.testing.assert_array_equal(metrics.f1_score(truth, truth, **options), expected, strict=True)


@pytest.mark.parametrize(
    ("function", "arguments", "options", "words"),
    [
        (metrics.f1_score, ([1, 2], [1, 2]), {"average": "macro", "pos_label": 2}, "ignored"),
        (metrics.confusion_matrix, (["a"], ["a"]), {}, "1×1"),
        (metrics.balanced_accuracy_score, ([0, 1, 1], [0, 1, 2]), {}, 'left out of the mean: "2"'),
        (metrics.top_k_accuracy_score, ([0, 1, 2], np.eye(3)), {"k": 3}, "every answer"),
        (metrics.log_loss, ([0, 1, 2], np.eye(3)), {"labels": [2, 1, 0]}, 'for "0", "1", "2"'),
        (metrics.recall_score, ([0, 1], [0, 2]), {"average": "macro"}, "zero_division"),
    ],
)
def test_advice_is_given_at_the_caller(function, arguments, options, words):
    with pytest.warns(UserWarning, match=words) as caught:
        function(*arguments, **options)
    assert [warning.filename for warning in caught] == [__file__]
