"""The far limits of weighted proportions, which the tests among many groups rest on."""

import numpy as np
import pytest
from scipy import integrate, stats

import fourfold as ff
from tests.white_box.private import Confidence, proportion_limits


def limits(shapes, scales, hits, tail):
    cells = (np.array(each, float) for each in (shapes, scales, hits))
    return proportion_limits(*cells, np.ones(len(shapes)), Confidence(1 - 2 * tail))


@pytest.mark.parametrize("tail", [0.025, 1e-4, 2.5e-6])
@pytest.mark.parametrize("scale", [1, 0.01, 40])
@pytest.mark.parametrize("shapes", [(1, 1), (0.5, 30), (2.3, 7), (500, 12), (1e9, 3e9)])
def test_two_cells_follow_the_beta_law(shapes, scale, tail):
    low, high = (p / (p + scale * (1 - p)) for p in limits(shapes, [scale, 1], [1, 0], tail))
    for beyond in (stats.beta.cdf(low, *shapes), stats.beta.sf(high, *shapes)):
        assert 0.8 * tail < beyond < 1.02 * tail


@pytest.mark.parametrize("shapes", [(4, 9, 60), (0.5, 12.5, 3), (40, 2, 2)])
def test_a_paired_difference(shapes):
    """Of gained, lost and unchanged cases. The share that changed is independent of their split."""
    gained, lost, same = shapes
    changed, split = stats.beta(gained + lost, same), stats.beta(gained, lost)
    low, high = limits(shapes, [1, 1, 1], [1, -1, 0], 1e-4)
    for limit, side in ((low, split.cdf), (high, split.sf)):
        beyond = integrate.quad(
            lambda m, limit=limit, side=side: changed.pdf(m) * side((limit / m + 1) / 2),
            *(0, 1),
            points=[abs(limit)],
        )[0]
        assert beyond == pytest.approx(1e-4, rel=0.15)


def test_empty_and_undefined_cells():
    assert limits([0, 5], [1, 1], [1, 0], 1e-4) == (0, 0)
    assert limits([5, 0], [1, 1], [1, 0], 1e-4) == (1, 1)
    assert np.isnan(limits([0, 0], [1, 1], [1, 0], 1e-4)).all()
    assert np.isnan(limits([np.nan, 5], [1, 1], [1, 0], 1e-4)).all()


def _sites(found):
    """Twelve sites of 40 positives and 40 negatives, all right but in the first."""
    truth = np.tile(np.repeat([1, 0], 40), 12)
    pred = truth.copy()
    pred[found:40] = 0
    return truth, pred, {"by": np.arange(960) // 80, "weight": np.where(truth, 2.5, 7)}


@pytest.mark.parametrize("found", [27, 28, 29, 30, 31])
def test_with_equal_weights_a_failure_takes_the_binomial_test(watch, found):
    truth, pred, options = _sites(found)
    drawn = watch("draw the cells")
    rows = ff.evaluate(truth, pred, require_each="recall>=0.9", **options).requirements
    is_shown = stats.binom.cdf(found, 40, 0.9) < 0.025 / 12
    assert rows[0].outcome == ("fail" if is_shown else "unproven")
    assert {each.shape[1] for each in drawn} == {20_000}, "none in a far tail"


def test_nor_does_a_worse_candidate_take_more_draws(watch):
    truth, pred, options = _sites(20)
    drawn = watch("draw the cells")
    cuts = {"threshold": 0.5, "baseline_threshold": 0.5}
    found = ff.compare(truth, score=pred, baseline_score=truth, **cuts, **options).to_dict()
    assert [(gap["metric"], *gap["key"].values()) for gap in found["gaps"]] == [("recall", "0")]
    assert {each.shape[1] for each in drawn} == {20_000}


@pytest.mark.parametrize(
    ("found", "outcome", "most"), [(10, "fail", 48_000), (32, "unproven", 20_000)]
)
def test_other_measures_take_many_draws_only_if_few_do_not_settle_it(watch, found, outcome, most):
    truth, pred, options = _sites(found)
    drawn = watch("draw the cells")
    row = ff.evaluate(truth, pred, require_each="youden>=0.905", **options).requirements[0]
    assert (row.outcome, max(each.shape[1] for each in drawn)) == (outcome, most)
    assert row.estimate.high < 0.905, "it fails by itself"
