"""Risks in percent, and the report of a risk model. All data are synthetic."""

import numpy as np
import pytest

import fourfold as ff

RANDOM = np.random.default_rng(3)
TENTHS = np.rint(1000 * RANDOM.beta(1.5, 6, 900)).clip(1, 999)
PERCENT, SHARE = TENTHS / 10, TENTHS / 1000
TRUTH = RANDOM.random(900) < 0.7 * SHARE
SITE = np.arange(900) % 3
# As a double, 7.3 / 100 is under 0.073.
BENEFIT = "net_benefit@threshold=7.3%"


def in_percent(**options):
    return ff.evaluate(TRUTH, **{"score": PERCENT, "score_type": "percent"} | options)


def flat(text):
    return " ".join(str(text).split())


@pytest.mark.parametrize("typed", [20, "20", "20%", "20 %"])
def test_a_threshold_is_on_the_scale_of_the_scores(typed):
    result = in_percent(threshold=typed)
    assert result.threshold == 20
    assert result.counts.tp == np.count_nonzero(TRUTH & (TENTHS >= 200))
    assert "A score of 20 or more" in flat(result)


def test_a_small_threshold_keeps_its_sign_in_the_command():
    result = in_percent(threshold="0.2%")
    assert result.threshold == 0.2
    assert "0.2%" in result.render("html").partition("fourfold evaluate")[2]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"threshold": 0.2}, "two ways"),
        ({"threshold": 120}, "from 0 to 100"),
        ({"score": PERCENT * 3}, "Not all the scores"),
        ({"score": SHARE}, "far too low"),
        ({"score": SHARE, "prevalence": 0.015}, "far too low"),
        ({"require": "recall>=0.9"}, "needs threshold"),
        ({"metric": "net_benefit@threshold=20"}, "needs its sign"),
        ({"metric": "net_benefit"}, "net_benefit@threshold=10%"),
    ],
)
def test_what_is_off_the_scale_is_refused(options, words):
    with pytest.raises(ff.InputError, match=words):
        in_percent(**options)


def test_cells_with_a_sign_are_not_divided_twice(tmp_path):
    path = tmp_path / "risks.csv"
    path.write_text("y,p\n" + "".join(f"{y:d},{p}%\n" for y, p in zip(TRUTH, PERCENT, strict=True)))
    result = ff.evaluate("y", score="p", data=path, score_type="probability")
    assert result.observed_expected.value == pytest.approx(TRUTH.sum() / SHARE.sum())
    result = ff.evaluate("y", score="p", data=path, score_type="percent", threshold=20)
    assert result.observed_expected.value == pytest.approx(TRUTH.sum() / SHARE.sum())
    assert result.counts.tp == (TRUTH & (TENTHS >= 200)).sum()
    with pytest.raises(ff.InputError, match="shown as 20%"):
        in_percent(score=SHARE)


def test_two_icis_are_not_said_to_be_alike():
    options = {"score": SHARE * 0.7, "baseline_score": SHARE, "score_type": "probability"}
    opening = flat(ff.compare(TRUTH, metric="ici", **options))[:200]
    assert "no test is possible on" in opening
    assert "no difference" not in opening


def test_percents_have_the_figures_of_shares():
    options = {"by": SITE, "metric": BENEFIT, "prevalence": 0.1}
    ours = in_percent(threshold=20, **options).to_dict()
    theirs = ff.evaluate(TRUTH, score=SHARE, score_type="probability", threshold=0.2, **options)
    for key in ("metrics", "groups", "at_prevalence", "expected_positives"):
        assert ours[key] == theirs.to_dict()[key]
    treated = TENTHS >= 73
    by_hand = np.mean(treated * np.where(TRUTH, 1, -73 / 927))
    assert ours["metrics"][BENEFIT]["value"] == pytest.approx(by_hand)


def test_other_questions_keep_the_scale():
    assert in_percent(threshold="by-cost", cost_fn=9).threshold == 10
    assert "by-cost" in str(in_percent(cost_fn=9))
    cutoffs = in_percent(cutoff=["30%", 10]).to_dict()["cutoffs"]
    assert [each["threshold"] for each in cutoffs] == [10, 30]
    chosen = ff.choose_threshold(TRUTH, PERCENT, score_type="percent", optimize="youden")
    assert chosen.threshold in PERCENT
    assert "Threshold 0.5" not in str(chosen)
    for kind, column in (("smoothed_calibration", "score"), ("net_benefit", "threshold")):
        assert 50 < in_percent().curve(kind)[column].max() < 100
    both = ff.compare(
        TRUTH, score=PERCENT, baseline_score=PERCENT / 2, score_type="percent", metric=BENEFIT
    )
    ratio = TRUTH.sum() / SHARE.sum()
    assert both.differences["observed_expected"].value == pytest.approx(-ratio)
    assert "Treat all" in str(both)


def test_two_scores_with_no_threshold_are_compared_in_groups():
    both = ff.compare(TRUTH, score=PERCENT, baseline_score=PERCENT / 2, by=SITE)
    assert [g["differences"]["roc_auc"]["value"] for g in both.to_dict()["groups"]] == [0, 0, 0]


def test_treating_all_is_exact_at_a_stated_prevalence_even_with_clusters():
    result = in_percent(metric=BENEFIT, prevalence=0.1, cluster=np.arange(900) // 2)
    assert result.at_prevalence(0.1)["net_benefit_all@threshold=7.3%"].method == "exact"
    assert "Vickers and Elkin" in result.render("html")


def test_percents_are_offered_and_never_assumed():
    result = ff.evaluate(TRUTH, score=PERCENT)
    assert "brier" not in result.to_dict()["metrics"]
    assert "risks in percent" in flat(result)
    assert "percent" not in flat(ff.evaluate(TRUTH, score=PERCENT / 10))


@pytest.mark.parametrize("form", ["text", "markdown", "html"])
@pytest.mark.parametrize(("score", "kind"), [(PERCENT, "percent"), (SHARE, "probability")])
def test_the_report_has_nothing_at_a_threshold_that_nobody_chose(score, kind, form):
    days = np.datetime64("2025-01-01") + np.arange(900) // 10
    for options in ({}, {"by": SITE, "reference": 0}, {"time": days, "period": "month"}):
        report = flat(ff.evaluate(TRUTH, score=score, score_type=kind, **options).render(form))
        assert "Observed / expected" in report
        assert "logit(new risk)" in report
        assert not any(words in report for words in ("true positives", "Accuracy", "of 0.5"))


def test_programs_keep_the_counts_of_probabilities_and_a_rule_shows_them():
    result = ff.evaluate(TRUTH, score=SHARE, score_type="probability")
    assert result.to_dict()["counts"]["tp"] == np.count_nonzero(TRUTH & (TENTHS >= 500))
    ruled = ff.evaluate(TRUTH, score=SHARE, score_type="probability", require="specificity>=0.5")
    assert ruled.passed
    assert "only a default" in flat(ruled)
    assert "counts" not in in_percent().to_dict()


def test_a_plain_report_is_no_longer():
    report = flat(ff.evaluate(TRUTH, score=SHARE))
    assert not any(words in report for words in ("Observed /", "ICI", "Recalibration"))


def test_net_benefit_is_set_beside_treating_all_and_none():
    truth, risk = np.repeat([1, 0, 1, 0], [300, 500, 100, 1100]), np.repeat([60, 10], [800, 1200])
    names = [f"net_benefit@threshold={at}%" for at in (5, 20, 50)]
    report = flat(ff.evaluate(truth, score=risk, score_type="percent", metric=names))
    assert "At 5%, it is not shown to do better than treating all." in report
    assert "At 20%, it does better than both" in report
    assert "At 50%, it does worse than treating none." in report


def test_a_case_control_study_gets_no_formula_until_its_prevalence_is_stated():
    kept = np.r_[np.flatnonzero(TRUTH)[:80], np.flatnonzero(~TRUTH)[:80]]
    options = {"score": PERCENT[kept], "score_type": "percent"}
    assert "logit(new risk)" not in flat(ff.evaluate(TRUTH[kept], **options))
    assert "logit(new risk)" in flat(ff.evaluate(TRUTH[kept], prevalence=0.14, **options))


def test_many_groups_have_the_ici_only_if_it_is_wanted():
    def of_a_group(**options):
        result = ff.evaluate(TRUTH, score=SHARE, by=np.arange(900) % 150, **options)
        return result.to_dict()["groups"][0]["metrics"]

    assert "ici" not in of_a_group()
    assert "ici" in of_a_group(require_each="ici<=0.5")


def test_readers_may_give_their_risks_in_percent():
    rows = {"reader": np.arange(2700) % 3, "cluster": np.arange(2700) // 3, "score_type": "percent"}
    risks = PERCENT.repeat(3) * np.tile([1, 0.9, 0.8], 900)
    both = ff.compare(
        TRUTH.repeat(3), score=risks, baseline_score=risks / 9, metric=BENEFIT, **rows
    )
    assert both.candidate.observed_expected.value == pytest.approx(TRUTH.sum() / SHARE.sum() / 0.9)
    assert both.baseline.ici.low == 0
    assert both.differences["ici"].low < 0 < both.differences["ici"].high
    assert "Calibration curve" in both.render("html")


EVEN = np.r_[np.flatnonzero(TRUTH)[:80], np.flatnonzero(~TRUTH)[:80]]


@pytest.mark.parametrize("rule", ["observed_expected>=0.1", "ici<=0.9", f"{BENEFIT}>=0.01"])
def test_a_case_control_study_proves_no_rule_on_its_risks(rule):
    options = {"score": PERCENT[EVEN], "score_type": "percent", "require": rule}
    with pytest.warns(ff.CautionWarning, match="set by design"):
        [judged] = ff.evaluate(TRUTH[EVEN], **options).to_dict()["requirements"]
    assert (judged["outcome"], judged["undermined_by"]) == ("unproven", "equal_classes")
    assert ff.evaluate(TRUTH[EVEN], prevalence=0.5, **options).passed


def test_a_case_control_study_names_no_winner_on_net_benefit():
    options = {"score": SHARE[EVEN], "baseline_score": SHARE[EVEN] / 9, "metric": BENEFIT}
    with pytest.warns(ff.CautionWarning, match="set by design"):
        report = flat(ff.compare(TRUTH[EVEN], **options))
    assert report.startswith("Caution. An exactly even split")
    assert "is better" not in report
    assert "is better" in flat(ff.compare(TRUTH[EVEN], prevalence=0.5, **options))


@pytest.mark.parametrize("kind", ["probability", None])
def test_risks_are_too_high_or_too_low_at_the_stated_prevalence(kind):
    # They average about 20%: too low for the sample's 50%, and too high for 2%.
    report = flat(ff.evaluate(TRUTH[EVEN], score=SHARE[EVEN], score_type=kind, prevalence=0.02))
    assert "They are too high" in report
    assert "They are too low" not in report


def test_a_risk_model_that_fits_its_sample_is_still_judged_at_the_stated_prevalence():
    assert "They are too high" in flat(in_percent(score=0.7 * PERCENT, prevalence=0.01))
