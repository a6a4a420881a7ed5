"""Zeros and ones are counted directly, and so are close integers; other labels are told apart."""

import numpy as np
import pytest

from fourfold import metrics
from tests.documents import PRED, TRUTH
from tests.white_box.private import BLOCK


@pytest.mark.parametrize(
    ("labels", "weights", "columns_coded"),
    [
        ([False, True], None, 0),
        ([0, 1], None, 0),
        ([0.0, 1.0], None, 0),
        ([0, 1], [1] * 20, 2),
        ([1, 2], None, 2),
    ],
)
def test_unweighted_zeros_and_ones_are_only_counted(watch, labels, weights, columns_coded):
    coded, labels = watch("encode labels"), np.array(labels)
    matrix = metrics.confusion_matrix(labels[TRUTH], labels[PRED], sample_weight=weights)
    assert matrix.tolist() == [[8, 2], [3, 7]]
    assert len(coded) == columns_coded


@pytest.mark.parametrize(("truth", "searches"), [([0, 1, 0, 1], 0), ([1, 2, 1, 2], 1)])
def test_a_truth_of_zeros_and_ones_is_not_searched_for_its_labels(watch, truth, searches):
    searched = watch("sort labels")
    assert metrics.roc_auc_score(truth, [0.1, 0.2, 0.3, 0.4]) == 3 / 4
    assert len(searched) == searches


@pytest.mark.parametrize(
    ("labels", "searches"), [([3, 8], 0), (["a", "b"], 0), (["a", "b", "c"], 2), ([3, 8, 9], 2)]
)
def test_two_labels_are_told_apart_without_a_search(watch, labels, searches):
    searched = watch("search many labels")
    assert metrics.accuracy_score(labels, labels) == 1
    assert len(searched) == searches


def test_long_zeros_and_ones_are_not_counted_as_any_integers(watch):
    paired, truth = watch("count pairs of integers"), np.tile([0, 1], BLOCK)
    assert metrics.confusion_matrix(truth, truth).tolist() == [[BLOCK, 0], [0, BLOCK]]
    assert paired == []


@pytest.mark.parametrize(
    ("labels", "in_one_pass"),
    [
        (np.arange(10), True),
        (np.arange(-150, 150), True),
        (np.array([-128, 0, 127], np.int8), True),
        (np.array([0, 7, 255], np.uint8), True),
        (np.array([2**64 - 9, 2**64 - 2, 2**64 - 1], np.uint64), True),
        (np.array([-(2**63), 1 - 2**63, 20 - 2**63]), True),
        (np.array([-(2**63), 0, 2**63 - 1]), False),
        (np.array([0, 1, 1000]), False),
        (np.arange(3.0), False),
    ],
)
def test_close_integers_are_counted_in_one_pass(watch, labels, in_one_pass):
    paired, binary = watch("count pairs of integers"), watch("count zeros and ones")
    true, predicted = np.random.default_rng(0).integers(len(labels), size=(2, BLOCK + 99))
    true[BLOCK:] = len(labels) - 1  # so that the blocks differ in their range
    expected = np.zeros((len(labels), len(labels)), int)
    np.add.at(expected, (true, predicted), 1)
    assert (metrics.confusion_matrix(labels[true], labels[predicted]) == expected).all()
    assert [pairs is not None for pairs in paired] == [in_one_pass]
    assert binary == [None]
