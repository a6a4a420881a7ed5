"""The difference between the true rates of two groups that share a validation."""

import math
from statistics import NormalDist

import pytest

import fourfold as ff

JUDGE = ff.Counts(tp=45, fn=5, fp=9, tn=141)


def rates(*alerts, validation=JUDGE, **options):
    count = [n for each in alerts for n in (each, 20_000 - each)]
    by = [name for name in "ABC"[: len(alerts)] for _answer in (1, 0)]
    return ff.true_rate(
        [1, 0] * len(alerts), count=count, by=by, reference="A", validation=validation, **options
    )


def opening(result):
    return " ".join(str(result).split("\n\n")[0].split())


def test_overlapping_intervals_are_no_tie():
    result = rates(3200, 2600, require=["rate.gap<=-2%", "rate.gap>=-1%"])
    gap, (first, second) = result.groups["B"].gaps["rate"], (g.rate for g in result.groups)
    assert first.low < second.high
    assert gap.value == pytest.approx(-0.03 / 0.84)
    # The delta method, which is near for a judge as sure as this one.
    of_alerts, of_judge = (0.16 * 0.84 + 0.13 * 0.87) / 20_000, 0.09 / 50 + 0.06 * 0.94 / 150
    reach = 1.96 * math.sqrt(of_alerts + gap.value**2 * of_judge) / 0.84
    assert (gap.low, gap.high) == pytest.approx((gap.value - reach, gap.value + reach), abs=0.002)
    assert [each.outcome for each in result.requirements] == ["pass", "fail"]
    assert opening(result).startswith(
        "If the classifier errs in both groups as in its validation, the true rate is lower for B "
        "than for A: 8.3% against 11.9%, a difference of -3.6 pt"
    )


def test_its_p_is_that_of_the_shares_flagged():
    result = rates(3200, 3100)
    z = 0.005 / math.sqrt((0.16 * 0.84 + 0.155 * 0.845) / 20_000)
    assert result.groups["B"].gaps["rate"].p == pytest.approx(2 * NormalDist().cdf(-z), rel=0.02)
    assert "is not shown to differ" in opening(result)


@pytest.mark.parametrize("alerts", [(1100, 800), (1400, 900), (1100, 800, 1090)])
def test_it_stands_where_a_rate_is_cut_off_at_zero(alerts):
    result = rates(*alerts)
    gap = result.groups["B"].gaps["rate"]
    assert result.groups["B"].rate.value == 0
    assert gap.value == pytest.approx((alerts[1] - alerts[0]) / 20_000 / 0.84)
    assert gap.high < 0
    assert gap.p < 0.001
    assert "shown to differ" not in opening(result)
    assert "% against" not in opening(result)


def test_a_judge_that_may_be_guessing_shows_no_difference():
    result = rates(11_000, 9000, validation=ff.Counts(tp=6, fn=4, fp=4, tn=6))
    gap = result.groups["B"].gaps["rate"]
    assert (gap.low, gap.high, gap.p) == (-1, 1, 1)
    assert "may be anything" in opening(result)
