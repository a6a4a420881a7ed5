"""A cap on the alerts counts every case with a score, here and in the next sample."""

import numpy as np
import pytest

import fourfold as ff

pytestmark = pytest.mark.filterwarnings("ignore::fourfold.RowsLeftOutWarning")

SIZE = 1200
DAY = np.arange(SIZE) % 4
TRUTH = np.random.default_rng(1).random(SIZE) < 0.2
SCORE = np.random.default_rng(2).normal(size=SIZE) + 1.5 * TRUTH
# Half of the cases have a label, and none on the last day.
SOME = np.where((np.arange(SIZE) % 8 < 4) & (DAY != 3), TRUTH, np.nan)
CHECKED = np.where((SCORE > 1) | (np.arange(SIZE) % 5 == 0), TRUTH, np.nan)
SAMPLES = {
    "all labelled": (TRUTH, {}),
    "some labelled": (SOME, {}),
    "in clusters": (SOME, {"cluster": np.arange(SIZE) // 3}),
    "partly labelled": (CHECKED, {"pred": SCORE > 1, "partly_labelled": True}),
}


def best_by_hand(truth, is_allowed):
    """The highest recall with the fewest alerts is at the lowest positive that the cap allows."""
    return min(cut for cut in SCORE[truth == 1] if is_allowed(cut <= SCORE))


@pytest.mark.parametrize("sample", SAMPLES)
@pytest.mark.parametrize("rule", ["alerts<=180", "alert_rate.value<=0.15"])
def test_a_cap_on_all_the_cases(sample, rule):
    truth, options = SAMPLES[sample]
    choice = ff.choose_threshold(truth, SCORE, optimize="recall", require=rule, **options)
    assert choice.threshold == best_by_hand(truth, lambda alerts: alerts.sum() <= 180)
    (judged,) = choice.to_dict()["requirements"]
    unit, alerts = 1 if rule == "alerts<=180" else SIZE, (choice.threshold <= SCORE).sum()
    assert (judged["outcome"], unit * judged["estimate"]["value"]) == ("met", pytest.approx(alerts))
    assert unit * judged["out_of_bag"]["value"] == pytest.approx(alerts, abs=5)
    # A cap that is only just met here is broken by about half of the new samples.
    assert 0.45 < judged["out_of_bag"]["rate"] < 0.8


@pytest.mark.parametrize("sample", SAMPLES)
@pytest.mark.parametrize("rule", ["alerts<=45", "alert_rate.value<=0.15"])
def test_a_cap_on_each_group(sample, rule):
    truth, options = SAMPLES[sample]
    choice = ff.choose_threshold(
        truth, SCORE, optimize="recall", by=DAY, require_each=rule, **options
    )
    assert choice.threshold == best_by_hand(truth, lambda a: np.bincount(DAY, a).max() <= 45)
    assert [each["outcome"] for each in choice.to_dict()["requirements"]] == ["met"] * 4


def test_the_busiest_group_may_have_no_label():
    score = SCORE + (DAY == 3)
    choice = ff.choose_threshold(SOME, score, optimize="recall", by=DAY, require_each="alerts<=45")
    (budget,) = choice.to_dict()["budgets"]
    alerts = np.bincount(DAY, score >= choice.threshold)
    assert 35 < budget["most_alerts"] == alerts[3] <= 45
    assert budget["recall_on_average"] == np.mean(
        score[SOME == 1] >= np.sort(score)[-180], dtype=float
    )


@pytest.mark.parametrize("sample", SAMPLES)
def test_a_cap_on_the_upper_limit_of_the_alert_rate(sample):
    truth, options = SAMPLES[sample]
    choice = ff.choose_threshold(
        truth, SCORE, optimize="recall", require="alert_rate<=0.2", **options
    )
    assert choice.alert_rate.value == pytest.approx(np.mean(choice.threshold <= SCORE))
    assert 0.18 < choice.alert_rate.high <= 0.2


def test_with_weights_the_cap_holds_for_the_upper_limit():
    choice = ff.choose_threshold(
        TRUTH, SCORE, optimize="recall", require="alerts<=300", weight=1 + DAY % 3
    )
    assert choice.passed
    assert 280 < choice.alerts.high <= 300


def test_a_cap_far_above_the_alerts_would_always_hold():
    choice = ff.choose_threshold(TRUTH, SCORE, optimize="f1", require="alerts<=900")
    assert choice.to_dict()["requirements"][0]["out_of_bag"]["rate"] > 0.999
    assert "Alerts ≤ 900 would hold about" in " ".join(choice.render().split())


def test_the_printed_threshold_lets_in_no_unlabelled_case():
    truth, score = [1, 1, 0, 0, None], [0.9, 0.81234, 0.2, 0.1, 0.8122]
    choice = ff.choose_threshold(truth, score, optimize="recall", require="alerts<=2")
    assert "A score of 0.8123 or more" in choice.render()


@pytest.mark.filterwarnings("ignore::fourfold.CautionWarning")
@pytest.mark.parametrize("sample", ["all labelled", "partly labelled"])
def test_a_cap_holds_on_a_day_whose_labels_are_late(sample):
    (truth, options), day = SAMPLES[sample], np.arange(SIZE) // 120
    truth, score = np.where(day == 9, np.nan, truth), SCORE + (day == 9)
    options = options | {
        "time": np.datetime64("2025-03-01") + np.timedelta64(1, "D") * day,
        "period": "day",
    }
    choice = ff.choose_threshold(
        truth, score, optimize="recall", require_each="alerts<=30", **options
    )
    cuts = (cut for cut in score[truth == 1] if np.bincount(day, score >= cut).max() <= 30)
    assert choice.threshold == min(cuts)
    assert choice.alerts == np.sum(score >= choice.threshold)
    assert "On new data, expect" in choice.render()
