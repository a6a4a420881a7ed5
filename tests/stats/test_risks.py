"""The measures of a risk model, against R and against hand calculations. All data are synthetic."""

from pathlib import Path

import numpy as np
import pytest

import fourfold as ff

REFERENCE = Path(__file__).parents[1] / "data" / "reference"
# From scripts/risk_reference.R, with R 4.5.3 and rms 8.1.1: val.prob's Eavg and intercept, observed
# over expected, glm's Wald limits of that intercept, and lowess at risks of 0.05, 0.2 and 0.5.
IN_R = {
    "calibrated": (0.008693709731, 0.027726321438, 1.012834815491, (-0.1416196858, 0.1970723287)),
    "rare": (0.003782500466, -0.229562301920, 0.975340427336, (-1.0256571039, 0.5665325001)),
    "coarse": (0.06418635028, -0.39017525780, 0.84089823220, (-0.69919368201, -0.08115683359)),
    "small": (0.08610168065, -0.40775407532, 0.82823456360, (-1.072807882, 0.257299731)),
}
CURVES = {
    "calibrated": (0.0449154, 0.2050106, 0.5125445),
    "rare": (0.0901226, 0.1298529, 0.4770966),
}
# At a risk of 20%, 30 of 40 positives and 50 of 160 negatives are treated.
TRUTH = np.repeat([1, 1, 0, 0], [30, 10, 50, 110])
RISK = np.repeat([0.2, 0.1, 0.2, 0.1], [30, 10, 50, 110])
AT_20 = [f"net_benefit{kind}@threshold=20%" for kind in ("", "_all", "_gain")]
OF_RISKS = ["observed_expected", "ici", "recalibration_intercept", *AT_20]


def limited(estimate):
    return estimate.value, estimate.low, estimate.high


def wilson(hits, trials, z=1.959963984540054):
    centre, reach = hits + z * z / 2, z * np.sqrt(hits * (1 - hits / trials) + z * z / 4)
    return (centre - reach) / (trials + z * z), (centre + reach) / (trials + z * z)


@pytest.mark.parametrize("name", IN_R)
def test_the_figures_are_those_of_val_prob(name):
    index, intercept, ratio, limits = IN_R[name]
    data = REFERENCE / f"{name}.csv"
    result = ff.evaluate("truth", score="score_a", data=data, intervals="classic")
    # R interpolates between other points, and fits no slope among risks under about 0.1%.
    assert result.ici.value == pytest.approx(index, rel=0.03, abs=3e-4)
    assert result.observed_expected.value == pytest.approx(ratio)
    assert limited(result.recalibration_intercept) == pytest.approx((intercept, *limits), abs=1e-4)
    if name in CURVES:
        curve = result.curve("smoothed_calibration")
        smoothed = np.interp([0.05, 0.2, 0.5], curve["score"], curve["observed"])
        assert smoothed == pytest.approx(CURVES[name], abs=0.005)


def test_with_one_risk_the_ratio_has_the_limits_of_the_share_of_positives():
    result = ff.evaluate(TRUTH, score=np.full(200, 0.25))
    assert limited(result.observed_expected) == pytest.approx(
        (0.8, *np.divide(wilson(40, 200), 0.25)), rel=0.005
    )
    assert limited(result.ici)[:2] == pytest.approx((0.05, 0))


def test_with_no_event_the_limits_leave_room_for_some():
    result = ff.evaluate(np.zeros(100, int), score=np.full(100, 0.02))
    assert limited(result.observed_expected) == pytest.approx((0, 0, wilson(0, 100)[1] / 0.02))
    assert result.ici.high > 0.05
    assert ff.evaluate([0, 1], score=[0.0, 0.0]).observed_expected.reason == "no_risk"


def test_net_benefit_by_hand():
    own, of_all, gain = (ff.evaluate(TRUTH, score=RISK)[name] for name in AT_20)
    assert (own.value, of_all.value, gain.value) == pytest.approx((0.0875, 0, 0.0875))
    error = np.sqrt((30 / 200 + 50 / 200 / 16 - 0.0875**2) / 200)
    assert own.high - own.low == pytest.approx(2 * 1.96 * error, rel=0.02)
    limits = (np.array(wilson(40, 200)) - 0.2) / 0.8
    assert (of_all.low, of_all.high) == pytest.approx(limits, abs=0.001)


def test_at_a_stated_prevalence_by_hand():
    there = ff.evaluate(TRUTH, score=RISK).at_prevalence(0.05)
    assert there[AT_20[0]].value == pytest.approx(0.05 * 30 / 40 - 0.95 * 50 / 160 / 4)
    assert limited(there[AT_20[1]]) == pytest.approx([0.05 - 0.95 / 4] * 3)
    assert there.observed_expected.value == pytest.approx(0.05 / (0.05 * 0.175 + 0.95 * 0.13125))
    # The formula then gives the population's share of positives among those at 20%.
    logit = there.recalibration_intercept + there.calibration_slope * np.log(0.25)
    assert np.exp(logit) == pytest.approx(0.05 * 30 / 40 / (0.95 * 50 / 160))


@pytest.mark.parametrize("name", OF_RISKS)
def test_copies_of_a_case_in_a_cluster_tell_no_more_than_the_case(name):
    once = ff.evaluate(TRUTH, score=RISK)[name]
    copied = ff.evaluate(TRUTH.repeat(5), score=RISK.repeat(5), cluster=np.arange(1000) // 5)[name]
    assert copied.value == pytest.approx(once.value, abs=1e-9)
    assert copied.high - copied.low == pytest.approx(once.high - once.low, rel=0.06)


@pytest.mark.parametrize(
    "design",
    [
        {"fold": np.random.default_rng(0).integers(5, size=200)},
        {"weight": np.full(200, 3.0)},
        {"partly_labelled": True, "threshold": 0.2},
    ],
    ids=["folds", "weights", "labels"],
)
def test_every_design_has_them(design):
    truth = TRUTH
    if "partly_labelled" in design:
        truth = np.where((RISK < 0.2) & (np.arange(200) % 2 > 0), np.nan, TRUTH)
    result = ff.evaluate(truth, score=RISK, metric=AT_20[0], **design)
    for name, value in (("observed_expected", 40 / 28), (AT_20[0], 0.0875), ("ici", 0.08)):
        assert result[name].value == pytest.approx(value)
        assert result[name].low < value < result[name].high
    curve = result.curve("smoothed_calibration")
    assert curve["observed"] == pytest.approx([10 / 120, 30 / 80])
    assert (curve["low"] < curve["observed"]).all()
    assert (curve["observed"] < curve["high"]).all()


def test_an_upper_limit_passes_a_rule_and_never_names_a_winner():
    truth, risk = TRUTH.repeat(50), RISK.repeat(50)
    assert ff.evaluate(truth, score=risk, require="ici<=0.1").passed
    assert ff.evaluate(truth, score=risk, require="ici<=0.01").outcome == "unproven"
    difference = ff.compare(truth, score=risk, baseline_score=risk + 0.5).differences["ici"]
    assert difference.low < 0 < difference.high
