"""The resamples of a threshold give the same outlook together as one by one."""

import numpy as np
import pytest

import fourfold as ff
from fourfold.questions.threshold.search import Search
from fourfold.stats.bootstrap import _for_each
from tests.reading.spying import spy

ROUNDS = 60
# So few positives that some bags have none, and that some bags alone can meet a rule.
TRUTH = np.arange(24) % 8 == 0
SCORE = (np.random.default_rng(3).normal(size=24) + 1.5 * TRUTH).round(1)


@pytest.mark.parametrize(
    "options",
    [
        {"optimize": "youden"},
        {"optimize": "recall", "require": ["precision>=0.6", "specificity>=0.5"]},
        {"optimize": "f1", "require": "mcc>=0.5", "cluster": np.arange(24) // 2},
        {"cost_fn_column": np.arange(24) % 5, "weight": 1 + np.arange(24) % 3},
        {"optimize": "f1", "by": np.arange(24) % 3, "require_each": "alert_rate<=0.4"},
    ],
)
def test_rounds_in_a_batch(options, monkeypatch):
    monkeypatch.setattr("fourfold.questions.threshold.out_of_bag.ROUNDS", ROUNDS)
    searches = spy(monkeypatch, Search, "best_of_each")
    together = ff.choose_threshold(TRUTH, SCORE, **options).to_dict()
    in_one_batch = len(searches)
    monkeypatch.setattr("fourfold.designs.design._IN_A_BATCH", 1)
    monkeypatch.setattr("fourfold.stats.bootstrap._FEW_BINS", 0)
    assert ff.choose_threshold(TRUTH, SCORE, **options).to_dict() == together
    assert len(searches) - in_one_batch == in_one_batch + ROUNDS - 1


@pytest.mark.parametrize("rule", ["lr_positive>=6", "lr_negative<=0.05"])
def test_a_run_of_thresholds_stays_within_its_round(rule, monkeypatch):
    truth = np.arange(200) % 4 == 0
    score = np.random.default_rng(3).normal(size=200) + 1.5 * truth
    options = {"optimize": "specificity", "require": ["recall>=0.85", "specificity>=0.7", rule]}
    monkeypatch.setattr("fourfold.questions.threshold.out_of_bag.ROUNDS", ROUNDS)
    runs = spy(monkeypatch, Search, "_in_runs_that_may_pass")
    by_runs = ff.choose_threshold(truth, score, **options).to_dict()
    assert any(len(kept) and kept[-1] > len(truth) for kept in runs)  # beyond the first round
    runs.clear()
    monkeypatch.setattr("fourfold.questions.threshold.search._MANY", 1000)
    assert ff.choose_threshold(truth, score, **options).to_dict() == by_runs
    assert not runs


@pytest.mark.parametrize(("bins", "calls"), [(8, 8), (9, 1)])
def test_few_bins_are_drawn_one_at_a_time(bins, calls):
    random, sizes, asked = np.random.default_rng(0), np.arange(bins) ** 3, []
    drawn = _for_each(lambda n, p: asked.append(n) or random.binomial(n, p), sizes, 0.4)
    assert drawn.tolist() == np.random.default_rng(0).binomial(sizes, 0.4).tolist()
    assert len(asked) == calls
