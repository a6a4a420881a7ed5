"""Thresholds, and metrics with a parameter, on out-of-fold scores."""

import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn import metrics

import fourfold as ff

RANDOM = np.random.default_rng(0)
TRUTH, FOLD = RANDOM.random(600) < 0.3, np.arange(600) % 4
SCORE, OTHER = RANDOM.normal(size=(2, 600)) + TRUTH * np.array([[1.8], [0.6]])


def at_fpr(truth, score):
    fpr, recall, _thresholds = metrics.roc_curve(truth, score, drop_intermediate=False)
    return recall[fpr <= 0.1].max()


def at_precision(truth, score):
    precision, recall, _thresholds = metrics.precision_recall_curve(truth, score)
    return recall[precision >= 0.8].max()


BY_HAND = {
    "recall@fpr=10%": at_fpr,
    "recall@precision=80%": at_precision,
    "precision@top=100": lambda truth, score: truth[np.argsort(-score)[:25]].mean(),
    "roc_auc@fpr=20%": lambda truth, score: metrics.roc_auc_score(truth, score, max_fpr=0.2),
}


@pytest.mark.parametrize("name", BY_HAND)
def test_a_point_is_the_mean_of_the_folds_whatever_their_scales(name):
    ours, theirs = (
        np.mean([BY_HAND[name](TRUTH[at == FOLD], score[at == FOLD]) for at in range(4)])
        for score in (SCORE, OTHER)
    )
    found = ff.evaluate(TRUTH, score=SCORE, fold=FOLD, metric=name)[name]
    assert found.value == pytest.approx(ours)
    plain = ff.evaluate(TRUTH, score=SCORE)[name]
    widening = (found.high - found.low) / (plain.high - plain.low)
    # Only an area has twice the variance. A mean that small folds flatter widens any interval.
    assert widening > (1.2 if name.startswith("roc_auc") else 0.9)
    rescaled = {"score": SCORE * (1 + FOLD) + 10 * FOLD, "fold": FOLD}
    stacked = {
        "score": np.tile(SCORE, 3),
        "fold": np.tile(FOLD, 3),
        "repeat": np.arange(1800) // 600,
    }
    for truth, options in ((TRUTH, rescaled), (np.tile(TRUTH, 3), stacked)):
        again = ff.evaluate(truth, **options)[name]
        assert (again.value, again.low, again.high) == pytest.approx((ours, found.low, found.high))
    both = ff.compare(TRUTH, score=SCORE, baseline_score=OTHER, fold=FOLD, metric=name)
    assert both.differences[name].value == pytest.approx(ours - theirs)
    assert both.differences[name].low < ours - theirs < both.differences[name].high
    assert "a mean over the folds, which" in " ".join(both.render("text").split())


def test_a_fold_too_small_for_the_condition():
    found = ff.evaluate(TRUTH, score=SCORE, fold=FOLD, metric="recall@fpr=0.5%")
    assert found["recall@fpr=0.5%"].reason == "too_small_folds"
    assert "in a fold" in " ".join(found.render("text").split())


def test_a_rule_constrains_the_threshold_at_twice_the_variance():
    options = {"optimize": "specificity", "require": "recall>=0.8"}
    choice = ff.choose_threshold(TRUTH, SCORE, fold=FOLD, **options)
    half = int(TRUTH.sum() / 2)
    lows = [binomtest(k, half).proportion_ci(method="wilson").low for k in range(half + 1)]
    assert choice.counts.tp == pytest.approx(2 * np.searchsorted(lows, 0.8), abs=2)
    assert choice.counts.tp > ff.choose_threshold(TRUTH, SCORE, **options).counts.tp
    assert choice.requirements[0].outcome == "met"


def test_copies_of_a_repeat_change_no_choice():
    once = ff.choose_threshold(TRUTH, SCORE, fold=FOLD, optimize="youden")
    truth, score, fold = (np.tile(each, 3) for each in (TRUTH, SCORE, FOLD))
    thrice = ff.choose_threshold(
        truth, score, fold=fold, repeat=np.arange(1800) // 600, optimize="youden"
    )
    assert thrice.threshold == once.threshold
    ours, theirs = (each.on_new_data["youden"] for each in (thrice, once))
    assert (ours.value, ours.low) == pytest.approx((theirs.value, theirs.low))
    assert ours.value < thrice.youden.value
    assert "cross-validation" in thrice.render("html")
