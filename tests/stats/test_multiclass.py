"""The averages over classes, and their intervals."""

import math

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics as sk

import fourfold as ff
from tests.documents import limits


def answers(classes, each, recall, seed=0):
    random, truth = np.random.default_rng(seed), np.arange(classes).repeat(each)
    wrong = (truth + random.integers(1, classes, len(truth))) % classes
    return truth, np.where(random.random(len(truth)) < recall, truth, wrong)


@pytest.mark.filterwarnings("ignore:y_pred contains classes")
@pytest.mark.parametrize("weighted", [False, True])
def test_values_are_scikit_learns_with_undefined_classes_left_out(weighted):
    truth, pred = answers(6, 20, 0.7)
    pred[pred == 5], pred[:3] = 0, 9  # one class is never predicted, and one never true
    weight = np.random.default_rng(1).random(len(truth)) + 0.1 if weighted else None
    result, given = ff.evaluate_classes(truth, pred, weight=weight), {"sample_weight": weight}
    macro = {"average": "macro", "zero_division": np.nan, **given}
    expected = {
        "accuracy": sk.accuracy_score(truth, pred, **given),
        "macro_recall": sk.balanced_accuracy_score(truth, pred, **given),
        "macro_precision": sk.precision_score(truth, pred, **macro),
        "macro_f1": sk.f1_score(truth, pred, **macro),
        "weighted_f1": sk.f1_score(truth, pred, average="weighted", **given),
        "kappa": sk.cohen_kappa_score(truth, pred, **given),
        "mcc": sk.matthews_corrcoef(truth, pred, **given),
    }
    assert {name: result[name].value for name in expected} == pytest.approx(expected)
    assert result.matrix == pytest.approx(sk.confusion_matrix(truth, pred, **given))


@pytest.mark.parametrize(("classes", "method"), [(4, "joint_draws"), (40, "jackknife_beta")])
def test_with_large_classes_the_interval_is_the_normal_one(classes, method):
    truth, pred = answers(classes, 2000, 0.7)
    recalls = (truth == pred).reshape(classes, -1).mean(axis=1)
    reach = 1.96 * math.sqrt(np.sum(recalls * (1 - recalls) / 2000)) / classes
    found = ff.evaluate_classes(truth, pred).macro_recall
    assert found.method == method
    assert limits(found) == pytest.approx(
        recalls.mean() + np.array([-reach, reach]), abs=reach / 12
    )


@pytest.mark.parametrize("classes", [5, 200])
def test_a_perfect_classifier_is_allowed_one_unseen_error_however_many_classes(classes):
    truth = np.arange(classes).repeat(30)
    found = ff.evaluate_classes(truth, truth).macro_recall
    assert found.high == 1
    assert 1 - found.low == pytest.approx(stats.gamma.ppf(0.975, 0.75) / 31 / classes, rel=0.1)


def test_the_unseen_error_may_be_a_false_alarm_in_the_smallest_class():
    found = ff.evaluate_classes([*"abc"], [*"abc"], count=[10, 1000, 1000]).macro_precision
    assert found.low < (10 / 12 + 2) / 3


def test_the_bias_of_many_small_classes_is_allowed_for():
    # Every class's precision is 0.7, but the mean of the sample's is well above that.
    found = ff.evaluate_classes(*answers(1000, 10, 0.7)).macro_precision
    assert found.value - 0.7 > found.high - found.value
    assert found.low < 0.7


def test_a_class_that_is_never_predicted_may_have_any_precision():
    result = ff.evaluate_classes([*"abcd"], [*"abcc"], count=[10**6] * 4)
    assert result.classes["d"].precision.reason == "no_predicted_positives"
    assert result.macro_precision.value == pytest.approx(2.5 / 3)
    assert limits(result.macro_precision) == pytest.approx([2.5 / 4, 3.5 / 4], abs=0.001)


def test_copies_within_a_cluster_do_not_narrow_the_interval():
    truth, pred = answers(5, 60, 0.7)
    once = ff.evaluate_classes(truth, pred).macro_f1
    copies = ff.evaluate_classes(truth, pred, count=[8] * 300, cluster=np.arange(300)).macro_f1
    assert copies.method.endswith("_clustered")
    assert limits(copies) == pytest.approx(limits(once), abs=0.006)


def test_agreement_needs_two_classes():
    result = ff.evaluate_classes([*"aab"], [*"aaa"])
    assert (result.kappa.value, result.mcc.reason) == (0, "one_class")
