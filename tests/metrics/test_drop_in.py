import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import exceptions
from sklearn import metrics as theirs
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV

import fourfold as ff
from fourfold import metrics
from fourfold.stats import threads
from fourfold.stats.scores import ordering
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
        (metrics.f1_score, ([0, 1, 2], [0, 1, 1]), {"average": "macro"}, "scikit-learn"),
        (metrics.accuracy_score, ([0, 1], [1, 2]), {}, "scikit-learn"),
        (metrics.roc_auc_score, ([0, 1], np.eye(2)), {}, r"\[:, 1\].*scikit-learn"),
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


@pytest.mark.parametrize(("prevalence", "tied"), [(0.03, 0.0), (0.5, 0.01), (0.97, 0.9)])
def test_long_arrays_stay_exact_on_any_number_of_cores(monkeypatch, prevalence, tied):
    random, size = np.random.default_rng(0), 2 * threads.LONG + 12_345
    truth = random.random(size) < prevalence
    # Neighbouring doubles of both signs, which any rounding would merge.
    score = (1 + random.permutation(size) * 2.0**-52) * random.choice([-1, 1], size)
    edges = random.choice([-np.inf, -0.0, 0.0, 5e-324, 1.0, np.inf], size)
    score = np.where(random.random(size) < tied, edges, score)
    auc = stats.mannwhitneyu(score[truth], score[~truth]).statistic / (truth.sum() * (~truth).sum())
    pred = (score > 0).astype(np.int64)
    expected = np.bincount(2 * truth + pred).reshape(2, 2).tolist()
    for cores in (1, 2, 5):
        for module in (threads, ordering):
            monkeypatch.setattr(module, "cores", lambda cores=cores: cores)
        assert ff.evaluate(truth, score=score).roc_auc.value == auc, cores
        assert metrics.confusion_matrix(truth.astype(np.int64), pred).tolist() == expected, cores
        with pytest.raises(ValueError, match="more than two"):
            metrics.confusion_matrix(truth, np.append(pred[:-1], 2))


@pytest.mark.parametrize("truth_type", [bool, int, float])
@pytest.mark.parametrize("pred_type", [bool, int, float])
def test_a_report_names_mixed_labels_as_scikit_learn_does(truth_type, pred_type):
    arrays = np.array(TRUTH, truth_type), np.array(PRED, pred_type)
    assert metrics.classification_report(*arrays) == theirs.classification_report(*arrays)


def test_a_function_that_is_not_covered_points_to_scikit_learn():
    with pytest.raises(AttributeError, match=r"sklearn\.metrics"):
        metrics.make_scorer(metrics.f1_score)
