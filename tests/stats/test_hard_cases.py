"""Where the usual interval is too narrow or too wide, against calculations made here."""

import numpy as np
import pytest
from scipy import optimize, special, stats

import fourfold as ff

Z = stats.norm.ppf(0.975)


@pytest.mark.parametrize(
    "cells", [(2, 1, 1, 3), (4, 5, 1, 90), (1, 40, 9, 50), (10**9, 1, 7, 10**8)]
)
def test_an_odds_ratio_that_rests_on_one_case(cells):
    tp, fp, fn, tn = cells
    found = ff.from_counts(tp=tp, fp=fp, fn=fn, tn=tn).odds_ratio
    assert found.method == "cornfield"
    assert found.low < found.value < found.high
    for limit in (found.low, found.high):
        # Pearson's statistic against the table that has these margins and that ratio.
        def excess(wrong, limit=limit):
            more = fp - wrong
            return (tp + more) * (tn + more) - limit * wrong * (fn - more)

        wrong = optimize.brentq(excess, max(fp - fn, 0), fp + min(tp, tn), xtol=1e-14)
        expected = np.array(cells) + (fp - wrong) * np.array([1, -1, -1, 1])
        assert ((cells - expected) ** 2 / expected).sum() == pytest.approx(Z**2, rel=1e-6)


def test_the_intercept_allows_for_one_surprising_case():
    random = np.random.default_rng(0)
    truth = random.random(200) < 0.3
    logits = 6 * (random.normal(size=200) + 2 * truth) - 7
    a = optimize.brentq(lambda a: (truth - special.expit(a + logits)).sum(), -9, 9)
    fitted = special.expit(a + logits)
    classes = [(truth - fitted)[members] for members in (truth, ~truth)]
    squares = sum(r @ r * len(r) / (len(r) - 1) for r in classes)
    reach = Z * np.sqrt(squares + 1) / (fitted * (1 - fitted)).sum()
    found = ff.evaluate(truth, score=special.expit(logits)).calibration_intercept
    assert (found.low, found.high) == pytest.approx((a - reach, a + reach), rel=1e-5)


@pytest.mark.parametrize(("sigma", "missed", "warned"), [(0.5, 8, 0), (2, 8, 1), (2, 40, 0)])
def test_skewed_costs(sigma, missed, warned):
    """The costs are a lognormal's quantiles, and cheap cases are missed."""
    costs = np.exp(sigma * stats.norm.ppf((np.arange(101) + 0.5) / 101))
    truth, pred = np.arange(202) < 101, (np.arange(202) >= missed) & (np.arange(202) < 101)
    result = ff.evaluate(truth, pred, cost_fn_column=np.tile(costs, 2))
    assert [caution.code for caution in result.cautions].count("skewed_costs") == warned
    fitted = np.sqrt(2 * np.mean(np.maximum(np.log(costs), 0) ** 2))
    z = min(1.5 * fitted, stats.norm.isf(1 / (5 * missed + 5)))
    unseen = max(costs @ costs / costs.sum(), np.exp(fitted * z))
    lost = costs[:missed]
    mean, variance = lost.sum() + unseen, lost @ lost + unseen**2
    high = stats.gamma.ppf(0.975, mean**2 / variance, scale=variance / mean) / 202
    assert result.cost.high == pytest.approx(high, rel=0.01)


def by_verdict(heavy_misses):
    """All 400 alerts of the first are checked, and 1 in 50 of the rest."""
    rows = [(1, 1, 1, 1, 200), (1, 1, 0, 1, 60), (0, 1, 1, 1, 140), (0, 0, 1, 50, 5)]
    rows += [(0, 0, 0, 50, 300), (1, 0, 0, 50, heavy_misses)]
    return dict(
        zip(("truth", "pred", "baseline", "weight", "count"), np.array(rows).T, strict=True)
    )


def test_a_difference_is_narrow_only_on_the_side_that_was_checked_in_full():
    found = ff.compare(**by_verdict(0)).differences["recall"]
    # At best no heavy positive exists, and 60 of 260 were gained.
    assert found.value < found.high < stats.beta.ppf(0.975, 60.5, 200.5)
    # One heavy positive that only the baseline finds would nearly undo that gain.
    assert found.low < (60 - 50) / 310


def test_light_disagreements_may_be_luck_where_weights_do_not_follow_the_answers():
    columns = by_verdict(0)
    columns["weight"][-1], columns["count"][-1] = 1, 1
    assert ff.compare(**columns).differences["recall"].high > (60 + 50) / 311


def test_a_weighted_difference_of_aucs():
    random = np.random.default_rng(0)
    truth, (own, other) = random.random(300) < 0.2, random.normal(size=(2, 300))
    new = own + 2 * truth
    old, weight = new + other, np.where(new > 1, 1.0, 20)
    variance = 0
    for members, sign in ((truth, 1), (~truth, -1)):
        rest = ~members
        gains = (new[:, None] > new[rest]) * 1 - (old[:, None] > old[rest])
        gains = sign * np.average(gains, axis=1, weights=weight[rest])
        value, total = np.average(gains[members], weights=weight[members]), weight[members].sum()
        moved = ((gains - value) * weight / total)[members]
        variance += moved @ moved * len(moved) / (len(moved) - 1)
        variance += (20 / (20 + total)) ** 2 * np.average((gains - value) ** 2, weights=weight**2)
    found = ff.compare(truth, score=new, baseline_score=old, weight=weight).differences["roc_auc"]
    reach = Z * np.sqrt(variance)
    assert (found.low, found.high) == pytest.approx((value - reach, value + reach), abs=1e-4)
