"""A weighted sample allows for the heavy case that it lacks, whatever the weights follow."""

import math

import numpy as np
import pytest
from scipy import stats

import fourfold as ff


def of_rows(rows, function=ff.evaluate, **options):
    """Each row is a group, a truth, a prediction or a score, a count and a weight."""
    group, truth, answer, count, weight = map(list, zip(*rows, strict=True))
    options |= {"score" if "threshold" in options else "pred": answer}
    options |= {"by": group} if len({*group}) > 1 else {}
    return function(truth, count=count, weight=weight, **options)


def least_precision(hits, weight):
    """Of light hits against half an unseen false alarm of that weight."""
    share = stats.beta.ppf(0.025, hits + 0.5, 0.5)
    return share / (share + weight * (1 - share))


DOWNSAMPLED = [("", 1, 1, 80, 1), ("", 1, 0, 20, 1), ("", 0, 0, 98, 50)]


@pytest.mark.parametrize("weight", [2, 50])
def test_with_downsampled_negatives_an_unseen_false_alarm_is_heavy(weight):
    result = of_rows([*DOWNSAMPLED[:2], ("", 0, 0, 98, weight)], require="precision>=0.95")
    assert result.precision.low == pytest.approx(least_precision(80, weight), rel=0.03)
    assert result.outcome == "unproven"


def test_and_so_it_is_in_a_comparison():
    rows = [("", 1, 1, 80, 1), ("", 1, 0, 20, 1), ("", 0, 0, 98, 50), ("", 1, 1, 9, 1)]
    gap = of_rows(rows, ff.compare, baseline=[1, 0, 0, 0]).differences["precision"]
    assert gap.value == 0
    assert gap.low < -0.3 < 0.3 < gap.high


def test_and_when_another_site_that_was_kept_whole_has_light_false_alarms():
    rows = [("", 1, 1, 367, 1), ("", 1, 0, 41, 1), ("", 0, 0, 200, 100)]
    result = of_rows([*rows, ("", 0, 1, 12, 1), ("", 0, 0, 380, 1)])
    # With one false alarm of weight 100, it would be 367 of 479.
    assert result.precision.low < 367 / 479


@pytest.mark.parametrize(("hits", "misses"), [(80, 2), (45, 1), (12, 1)])
def test_but_it_is_light_if_a_heavy_miss_shows_that_all_alerts_were_checked(hits, misses):
    result = of_rows([("", 1, 1, hits, 1), ("", 1, 0, misses, 50), ("", 0, 0, 98, 50)])
    assert result.precision.low == pytest.approx(least_precision(hits, 1), rel=0.02)


def test_or_if_a_light_false_alarm_does():
    result = of_rows([("", 1, 1, 200, 1), ("", 0, 1, 1, 1), ("", 0, 0, 40, 50)])
    assert result.precision.low == pytest.approx(stats.beta.ppf(0.025, 200.5, 1.5), abs=0.002)


def test_or_if_the_scores_show_it_far_from_the_threshold():
    rows = [("", 1, 0.9, 20, 1), ("", 1, 0.6, 38, 1), ("", 0, 0.6, 99, 1), ("", 0, 0.1, 98, 50)]
    result = of_rows(rows, threshold=0.8)
    assert result.precision.low == pytest.approx(least_precision(20, 1), rel=0.01)


def test_with_weights_that_follow_nothing_an_answer_may_lack_its_heavy_rows():
    rows = [("", 0, 0, 26, 1), ("", 0, 0, 2, 100), ("", 1, 0, 2, 1), ("", 1, 1, 10, 1)]
    # One alert of weight 100 would make it 110 of 338.
    assert of_rows(rows).alert_rate.high > 110 / 338


def stores(last):
    """All the alerts are checked, and 1 in 50 of the rest."""
    usual = [(1, 0.9, 6, 1), (0, 0.8, 7, 1), (0, 0.1, 4, 50)]
    return [(name, *row) for name in "AB" for row in usual] + [("C", *row) for row in last]


@pytest.mark.parametrize("more", [{}, {"fold": [0] * 8}, {"reference": "A"}])
def test_a_group_that_drew_no_heavy_row_does_not_fail_for_it(more):
    rules = ["specificity>=0.9", "roc_auc>=0.9"]
    rows = stores([(1, 0.7, 6, 1), (0, 0.8, 7, 1)])
    result = of_rows(rows, threshold=0.5, require_each=rules, **more)
    outcomes = [each.outcome for each in result.requirements if each.group == {"group": "C"}]
    assert outcomes == ["unproven", "unproven"]
    assert "group_gap" not in {each.code for each in result.cautions}
    last = result.groups[2]
    # One all-clear would make it 50 of 57.
    assert last.specificity.value == 0 < 50 / 57 < last.specificity.high
    assert (last.roc_auc.reason, math.isnan(last.roc_auc.high)) == ("no_heavy_rows", True)
    assert result.to_dict()["groups"][2]["metrics"]["roc_auc"]["reason"] == "no_heavy_rows"
    assert result.groups[0].roc_auc.reason is None
    assert "none of the heavily weighted rows" in str(result)


def test_its_alerts_are_still_known_to_be_light():
    result = of_rows(stores([(1, 0.9, 12, 1), (0, 0.1, 2, 50)]), threshold=0.5)
    assert result.groups[2].precision.low == pytest.approx(least_precision(12, 1), rel=0.02)


@pytest.mark.parametrize("sites", [2, 30])
def test_a_site_that_was_sampled_at_its_own_rate_keeps_its_own_limits(sites):
    cells = [(1, 0.9, 16), (1, 0.2, 4), (0, 0.8, 3), (0, 0.1, 17)]
    rows = [(at, *cell, 1 if at else 100) for at in range(sites) for cell in cells]
    light = of_rows(rows, threshold=0.5).groups[1]
    assert light.recall.low == pytest.approx(stats.beta.ppf(0.025, 16.5, 4.5), abs=0.01)
    assert light.roc_auc.reason is None


def test_one_heavy_row_in_another_group_does_not_save_a_useless_one():
    random, by = np.random.default_rng(0), np.arange(3000) // 500
    truth, weight = random.random(3000) < 0.3, np.r_[150, random.uniform(0.8, 1.2, 2999)]
    score = random.normal(size=3000) + 2.5 * truth * (by < 5)
    result = ff.evaluate(truth, score=score, weight=weight, by=by, require_each="roc_auc>=0.8")
    assert [each.outcome for each in result.requirements][1:] == ["pass"] * 4 + ["fail"]


def test_one_pair_out_of_order_fails_no_rule_among_twenty_groups():
    """At an AUC of 0.96, that happens in more than half of such samples."""
    truth, score = np.tile([1, 0], 20), np.tile([0.9, 0.1], 20)
    score[0] = 0
    result = ff.evaluate(truth, score=score, by=np.arange(40) // 2, require_each="roc_auc>=0.96")
    assert result.outcome == "unproven"
