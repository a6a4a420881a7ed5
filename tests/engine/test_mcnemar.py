"""Which of two methods is positive more often."""

import math

import numpy as np
import pytest

import fourfold as ff

COUNTS = {"tp": 80, "fp": 18, "fn": 4, "tn": 98}
TRUTH, PRED = (np.repeat(each, [*COUNTS.values()]) for each in ([1, 0, 1, 0], [1, 1, 0, 0]))


def agreement(truth=TRUTH, pred=PRED, **options):
    return ff.evaluate(truth, pred, vocabulary="agreement", **options)


def words(result):
    return " ".join(str(result).split())


def test_p_agrees_with_r():
    """mcnemar.test and binom.test of R 4.5.3, by scripts/two_tests_reference.R."""
    found = agreement().to_dict()["mcnemar"]
    assert (found["value"], found["p"]) == pytest.approx((14 / 200, 0.00283754488879))
    assert agreement(intervals="classic").mcnemar.p == pytest.approx(0.00434350967407)
    assert "mcnemar" not in ff.from_counts(**COUNTS).to_dict()


def test_the_sentence_follows_the_test():
    assert "positive more often than the comparator: +7.0 pt" in words(agreement())
    assert "positive less often than the comparator: -7.0 pt" in words(agreement(PRED, TRUTH))
    even = ff.from_counts(tp=80, fp=12, fn=10, tn=98, vocabulary="agreement")
    assert "Neither the test nor the comparator is shown" in words(even)


def test_copies_within_clusters_add_no_evidence():
    copies = agreement(TRUTH.repeat(5), PRED.repeat(5), cluster=np.arange(1000) // 5)
    assert 0.002 < copies.mcnemar.p < 0.006


def test_weights_can_turn_it_round():
    found = agreement(weight=np.where(PRED, 1.0, 10.0)).mcnemar
    assert (found.value, found.p > 0.05) == (pytest.approx((18 - 40) / (98 + 1020)), True)


def test_it_is_weighed_or_withheld_if_who_was_retested_depends_on_the_result():
    truth, pred = np.r_[TRUTH, [np.nan] * 408], np.r_[PRED, [0] * 408]
    weighed = agreement(truth, pred, partly_labelled=True).mcnemar
    assert weighed.value == pytest.approx((18 - 5 * 4) / 608)
    with pytest.warns((ff.CautionWarning, ff.RowsLeftOutWarning)):
        naive = agreement(truth, pred)
    assert (math.isnan(naive.mcnemar.p), "often" in words(naive)) == (True, False)


def test_no_sentence_rests_on_a_default_threshold():
    scores = 0.1 + 0.8 * PRED
    assert "positive more often" not in words(agreement(pred=None, score=scores))
    assert "positive more often" in words(agreement(pred=None, score=scores, threshold=0.5))
