"""Each fast way of counting and ordering runs where it should, and gives the right figure."""

from concurrent import futures

import numpy as np
import pytest

import fourfold as ff
from fourfold import metrics
from fourfold.stats import counting, sorted_scores, threads
from tests.reading.spying import spy

AUC = {
    "evaluate": lambda truth, score, weights=None: (
        ff.evaluate(truth, score=score, weight=weights).roc_auc.value
    ),
    "drop-in": lambda truth, score, weights=None: metrics.roc_auc_score(
        truth, score, sample_weight=weights
    ),
}


def use_cores(monkeypatch, cores):
    for module in (threads, sorted_scores):
        monkeypatch.setattr(module, "cores", lambda: cores)


def alternating(pairs):
    """Negative, positive, negative... by rising score: positive k outranks k negatives."""
    return np.tile([0, 1], pairs), np.arange(2.0 * pairs), (pairs + 1) / (2 * pairs)


@pytest.mark.parametrize(
    ("kind", "size", "cores", "blocks", "pools"),
    [
        (np.int64, threads.BLOCK, 2, 1, 0),
        (np.int64, threads.LONG - 2, 2, 4, 0),
        (np.int64, threads.LONG, 2, 4, 1),
        (np.int64, threads.LONG, 1, 4, 0),
        (np.int8, 2 * threads.LONG, 2, 2, 1),
    ],
)
def test_labels_are_counted_by_blocks_and_on_threads_when_long(
    monkeypatch, kind, size, cores, blocks, pools
):
    use_cores(monkeypatch, cores)
    started = spy(monkeypatch, futures, "ThreadPoolExecutor")
    counted = spy(monkeypatch, counting, "by_blocks")
    truth = np.tile(np.array([0, 1], kind), size // 2)
    counts = ff.evaluate(truth, np.ones(size, kind)).counts
    assert counts == ff.Counts(tp=size // 2, fp=size // 2, fn=0, tn=0)
    assert [len(each) for each in counted] == [blocks]
    assert None not in counted[0]
    assert len(started) == pools


def test_booleans_need_no_comparison(monkeypatch):
    truth, ones = np.array([True, False]), spy(monkeypatch, counting, "_ones")
    assert metrics.accuracy_score(truth, truth) == 1
    assert [np.shares_memory(block, truth) for block, _count in ones] == [True, True]


@pytest.mark.parametrize("auc", AUC)
@pytest.mark.parametrize(("weights", "value_sorts"), [(None, 1), ([2, 2, 2, 2], 0)])
def test_scores_alone_are_sorted_by_value(monkeypatch, auc, weights, value_sorts):
    by_value = spy(monkeypatch, sorted_scores, "sorted_by_class")
    assert AUC[auc]([0, 1, 0, 1], [0.1, 0.2, 0.3, 0.4], weights) == 3 / 4
    assert len(by_value) == value_sorts


@pytest.mark.parametrize(("cores", "pieces"), [(1, 2), (2, 3)])
def test_a_large_class_is_sorted_in_pieces(monkeypatch, cores, pieces):
    use_cores(monkeypatch, cores)
    sorts, size = spy(monkeypatch, sorted_scores, "in_parallel"), 2 * threads.LONG
    started = spy(monkeypatch, futures, "ThreadPoolExecutor")
    score = np.arange(size, 0.0, -1)
    assert metrics.roc_auc_score(score == 11, score) == 10 / (size - 1)
    assert [len(each) for each in sorts] == [pieces]
    assert bool(started) == (cores > 1)


def searches(monkeypatch):
    """The number of scores in each search of a whole class."""
    found = spy(monkeypatch, np, "searchsorted")
    return lambda: [np.size(positions) for positions in found]


@pytest.mark.parametrize(("pairs", "searched"), [(2048, [2048]), (5000, [4])])
def test_many_scores_are_searched_in_runs(monkeypatch, pairs, searched):
    """Only the ends of the runs are sought in the whole class; with no tie, nothing again."""
    truth, score, expected = alternating(pairs)
    sizes = searches(monkeypatch)
    assert metrics.roc_auc_score(truth, score) == expected
    assert sizes() == searched


def test_a_few_ties_are_searched_alone(monkeypatch):
    truth, score, untied = alternating(100)
    score[[1, 3]] = score[[0, 2]]
    sizes = searches(monkeypatch)
    assert metrics.roc_auc_score(truth, score) == pytest.approx(untied - 2 * 0.5 / 100**2)
    assert sizes() == [100, 2]


def test_many_ties_are_searched_once_for_each_score(monkeypatch):
    sizes = searches(monkeypatch)
    assert metrics.roc_auc_score([0, 1] * 90, np.repeat([0.1, 0.2, 0.3], 60)) == 0.5
    assert sizes() == [90, 3]
