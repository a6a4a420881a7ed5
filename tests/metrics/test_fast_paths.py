"""Zeros and ones are counted directly; any other labels are first told apart."""

import numpy as np
import pytest

from fourfold import metrics
from fourfold.metrics import _inputs
from tests.documents import PRED, TRUTH
from tests.sources.spying import spy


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
def test_unweighted_zeros_and_ones_are_only_counted(monkeypatch, labels, weights, columns_coded):
    coded, labels = spy(monkeypatch, _inputs, "labels_of"), np.array(labels)
    matrix = metrics.confusion_matrix(labels[TRUTH], labels[PRED], sample_weight=weights)
    assert matrix.tolist() == [[8, 2], [3, 7]]
    assert len(coded) == columns_coded


@pytest.mark.parametrize(("truth", "searches"), [([0, 1, 0, 1], 0), ([1, 2, 1, 2], 1)])
def test_a_truth_of_zeros_and_ones_is_not_searched_for_its_labels(monkeypatch, truth, searches):
    searched = spy(monkeypatch, _inputs, "_in_order")
    assert metrics.roc_auc_score(truth, [0.1, 0.2, 0.3, 0.4]) == 3 / 4
    assert len(searched) == searches
