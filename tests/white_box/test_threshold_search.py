"""The shortcuts of the search for a threshold run, and change no choice and no estimate."""

import numpy as np
import pytest

import fourfold as ff
from tests.questions.threshold.test_interval_rules import binormal, designs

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
def test_rounds_in_a_batch(options, watch, set_limit):
    set_limit("bootstrap rounds", ROUNDS)
    searches = watch("search thresholds")
    together = ff.choose_threshold(TRUTH, SCORE, **options).to_dict()
    in_one_batch = len(searches)
    set_limit("size of a bootstrap batch", 1)
    set_limit("bins drawn one at a time", 0)
    assert ff.choose_threshold(TRUTH, SCORE, **options).to_dict() == together
    assert len(searches) - in_one_batch == in_one_batch + ROUNDS - 1


@pytest.mark.parametrize("rule", ["lr_positive>=6", "lr_negative<=0.05"])
def test_a_run_of_thresholds_stays_within_its_round(rule, watch, set_limit):
    truth = np.arange(200) % 4 == 0
    score = np.random.default_rng(3).normal(size=200) + 1.5 * truth
    options = {"optimize": "specificity", "require": ["recall>=0.85", "specificity>=0.7", rule]}
    set_limit("bootstrap rounds", ROUNDS)
    runs = watch("keep runs of thresholds")
    by_runs = ff.choose_threshold(truth, score, **options).to_dict()
    assert any(len(kept) and kept[-1] > len(truth) for kept in runs)  # beyond the first round
    runs.clear()
    set_limit("thresholds of a run", 1000)
    assert ff.choose_threshold(truth, score, **options).to_dict() == by_runs
    assert not runs


@pytest.mark.parametrize("design", ["plain", "clusters", "prevalence"])
@pytest.mark.parametrize("rule", ["lr_positive>=3.6", "odds_ratio>=200", "lr_negative<=0.0001"])
def test_dropping_runs_of_thresholds_changes_no_choice(design, rule, wrap, set_limit):
    """With the recall, these are out of reach, or nearly."""
    truth, score = binormal(1500)
    options = {**designs(truth, score)[design], "require": ["recall>=0.96", rule, "f1>=0.7"]}
    dropped = []

    def counting(real, self, sweep, rule, entries, length):
        kept = real(self, sweep, rule, entries, length)
        dropped.append(len(entries) - len(kept))
        return kept

    wrap("keep thresholds within reach", counting)
    found = []
    for run in (4, 2000):
        set_limit("thresholds of a run", run)
        found.append(ff.choose_threshold(truth, score, optimize="specificity", **options).threshold)
        assert any(dropped) == (run == 4)
        dropped.clear()
    assert found[0] == found[1]
