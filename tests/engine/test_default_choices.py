"""No conclusion rests on a threshold, a prevalence or a measure that nobody chose."""

import numpy as np
import pytest
from scipy import special, stats

import fourfold as ff

RANDOM = np.random.default_rng(0)
RISK = special.expit(RANDOM.normal(-3, 1.4, 6000))
TRUTH = RANDOM.random(6000) < RISK
NOISY = special.expit(special.logit(RISK) + RANDOM.normal(2, 3, 6000))


def words(result):
    return " ".join(str(result).split())


def codes(result):
    return {each.code for each in result.cautions}


def paired(positives, negatives, **options):
    """For each class: both right, only the candidate, only the baseline, and neither."""
    data = {"truth": [1] * 4 + [0] * 4, "n": [*positives, *negatives]}
    data |= {"pred": [1, 1, 0, 0, 0, 0, 1, 1], "old": [1, 0, 1, 0, 0, 1, 0, 1]}
    return ff.compare(data=data, baseline="old", count="n", **options)


def test_scores_with_no_threshold_open_with_the_auc_and_get_no_verdict():
    result = ff.evaluate(TRUTH, score=RISK)
    assert words(result).startswith("ROC AUC: 0.")
    assert f"add up to {RISK.sum():.0f} positives, against {TRUTH.sum()} observed" in words(result)
    assert "At a threshold of 0.5, which is only a default" in words(result)
    verdicts = result.to_dict()["verdicts"].values()
    assert {(v["outcome"], v["undermined_by"]) for v in verdicts} == {
        ("unproven", "default_threshold")
    }
    assert ff.evaluate(TRUTH, score=RISK, threshold=0.5).verdicts["rule_out"] == "fail"


def test_a_rule_that_names_a_figure_at_the_default_is_still_judged():
    assert ff.evaluate(TRUTH, score=RISK, require="specificity>=0.9").outcome == "pass"
    assert ff.evaluate(TRUTH, score=RISK, require="recall>=0.9").outcome == "fail"


def test_scores_of_only_0_and_1_are_answers():
    assert ff.evaluate(TRUTH, score=1.0 * TRUTH).verdicts == {"rule_out": "pass", "rule_in": "pass"}


def test_no_winner_or_order_rests_on_the_default():
    compared = ff.compare(TRUTH, score=NOISY, baseline_score=RISK, cost_fn=30)
    assert compared.differences["cost"].high < 0
    conclusions = compared.to_dict()["conclusions"]
    assert (conclusions["cost"], conclusions["recall"]) == ("not_shown", "not_shown")
    assert (compared.primary.metrics, compared.primary.conclusion) == (("roc_auc",), "worse")
    scores = {"noisy": NOISY, "risk": RISK}
    board = ff.rank(TRUTH, score=scores, cost_fn=30)
    assert (board.metric, board.classifiers[0].name) == ("roc_auc", "risk")
    with pytest.raises(ff.InputError, match="threshold=") as refusal:
        ff.rank(TRUTH, score=scores, metric="f1")
    assert refusal.value.option == "threshold"
    against_answers = ff.compare(TRUTH, score=RISK, baseline=RISK > 0.1)
    assert against_answers.primary.conclusion == "not_shown"


def test_costs_imply_a_threshold_for_every_probability():
    options = {"cost_fn": 27, "cost_fp": 3, "threshold": "by-cost"}
    result = ff.evaluate(TRUTH, score=RISK, **options)
    missed, alarms = (TRUTH & (RISK < 0.1)).sum(), (~TRUTH & (RISK >= 0.1)).sum()
    assert (result.threshold, result.counts.fn, result.counts.fp) == (0.1, missed, alarms)
    assert result.to_dict()["total_cost"] == pytest.approx(27 * missed + 3 * alarms)
    assert f"That is {27 * missed + 3 * alarms:,} in all" in words(result)
    compared = ff.compare(TRUTH, score=RISK, baseline_score=RISK.round(1), **options)
    assert compared.baseline.threshold == 0.1
    assert 'threshold="by-cost"' in words(ff.evaluate(TRUTH, score=RISK, cost_fn=9))


@pytest.mark.parametrize(
    ("score", "options"),
    [(RISK, {}), (10 * RISK, {"cost_fn": 9}), (RISK, {"cost_fn": 9, "lower_is_positive": True})],
)
def test_by_cost_needs_costs_and_probabilities(score, options):
    with pytest.raises(ff.InputError, match=r"(?i)cost"):
        ff.evaluate(TRUTH, score=score, threshold="by-cost", **options)


def test_miscalibration_withholds_a_winner_by_cost_and_nothing_else():
    options = {"cost_fn": 9, "threshold": "by-cost", "require": "recall>=0.1"}
    compared = ff.compare(TRUTH, score=NOISY, baseline_score=RISK, **options)
    assert compared.differences["cost"].low > 0
    assert (compared.primary.conclusion, compared.outcome) == ("not_shown", "pass")
    board = ff.rank(TRUTH, score={"noisy": NOISY, "risk": RISK}, **options)
    assert all(each.could_be_best for each in board.classifiers)
    alone = ff.evaluate(TRUTH, score=NOISY, **options)
    assert "miscalibrated" in codes(alone)
    assert not any(each.undermines for each in alone.cautions)


@pytest.mark.parametrize(
    ("risk", "size", "is_off"),
    [(0.13, 20_000, True), (0.075, 20_000, True), (0.115, 20_000, False), (0.15, 100, False)],
)
def test_risks_that_are_off_by_a_quarter_beyond_chance_are_said_to_be(risk, size, is_off):
    truth = np.arange(size) % 10 == 0
    result = ff.evaluate(truth, score=np.full(size, risk), threshold=0.1)
    assert ("miscalibrated" in codes(result)) == is_off
    events = f"{risk * size:,.0f} positives, against {size // 10:,} observed"
    assert (events in " ".join(str(result).split("\n\n")[0].split())) == is_off


@pytest.mark.parametrize(
    ("score", "threshold"),
    [
        (RISK, 50),
        (RISK, -1),
        (100 * RISK, "50%"),
        (special.logit(RISK), "50%"),
        (300 + 500 * RISK, 0.5),
    ],
)
def test_a_threshold_off_the_scale_stops(score, threshold):
    with pytest.raises(ff.InputError) as refusal:
        ff.evaluate(TRUTH, score=score, threshold=threshold)
    assert refusal.value.option == "threshold"
    assert ff.evaluate(TRUTH, score=score, threshold=threshold, score_type="measurement").counts


def test_a_verdict_gives_its_risk_its_target_and_its_prevalences():
    result = ff.from_counts(tp=190, fp=210, fn=10, tn=3590)
    out, into = result.to_dict()["verdicts"].values()
    assert (out["risk"]["value"], into["risk"]["value"]) == pytest.approx((10 / 3600, 210 / 400))
    # PropCIs gives 0.0948 as the upper limit of LR-, and 15.0 as the lower one of LR+.
    assert out["holds_for"] == pytest.approx({"low": 0, "high": 1 / (1 + 19 * 0.0948)}, abs=1e-3)
    assert into["holds_for"] == pytest.approx({"low": 19 / (19 + 15.0), "high": 1}, abs=1e-3)
    assert [result.at_prevalence(p).verdicts["rule_out"] for p in (0.35, 0.36)] == [
        "pass",
        "unproven",
    ]
    assert "by default targets" in words(result)
    assert "up to 35% prevalence" in words(result)
    own = ff.from_counts(tp=190, fp=210, fn=10, tn=3590, target_npv=0.99, target_precision=0.4)
    assert "default" not in words(own)


@pytest.mark.parametrize(("lang", "lines"), [("en", 37), ("fr", 38)])
def test_the_lessons_report_stays_short(lang, lines):
    text = str(ff.from_counts(tp=190, fp=210, fn=10, tn=3590, lang=lang))
    assert len(text.splitlines()) <= lines


def test_as_many_positives_as_negatives_settle_only_the_likelihood_ratio():
    def verdicts(tp, fp, size, **options):
        result = ff.from_counts(tp=tp, fp=fp, fn=size - tp, tn=size - fp, **options)
        return tuple(result.verdicts.values())

    assert verdicts(995, 5, 1000) == ("unproven", "unproven")
    assert verdicts(900, 100, 1000) == ("unproven", "unproven")
    assert verdicts(600, 10, 1000) == ("fail", "unproven")
    assert verdicts(995, 5, 1000, prevalence=0.5) == ("pass", "pass")
    # Fewer than 20 may be equal by chance: a precision of 19 in 22 is under 96%.
    assert verdicts(19, 3, 19, target_precision=0.96)[1] == "fail"


def test_a_pooled_verdict_must_hold_in_a_new_study():
    def rule_out(misses):
        misses = np.array(misses * 4)
        data = {"tp": 1000 - misses, "fn": misses, "fp": 100 + np.arange(20), "tn": [3000] * 20}
        result = ff.evaluate(data=data | {"s": range(20)}, study="s", prevalence=0.1)
        assert result.lr_negative.high < 0.2
        return result.verdicts["rule_out"]

    assert rule_out([28, 29, 30, 31, 32]) == "pass"
    assert rule_out([2, 8, 30, 120, 400]) == "unproven"


def test_the_caution_on_accuracy_is_at_the_stated_prevalence():
    code = "accuracy_no_better_than_majority"
    assert code in codes(ff.from_counts(tp=90, fp=10, fn=10, tn=90, prevalence=0.01))
    assert code not in codes(ff.from_counts(tp=190, fp=210, fn=10, tn=3590, prevalence=0.3))


def test_recall_and_specificity_share_the_risk_of_a_false_claim():
    # McNemar's statistic is 4.5 for 7 against 1: beyond 5%, and not beyond 2.5%.
    assert 0.025 < stats.chi2.sf(4.5, 1) < 0.05
    alone = paired((80, 7, 1, 12), (300, 5, 5, 10))
    assert alone.to_dict()["primary"] == {
        "metrics": ["recall", "specificity"],
        "conclusion": "not_shown",
    }
    assert "better" not in words(alone)
    assert paired((80, 7, 1, 12), (300, 5, 5, 10), metric="recall").primary.conclusion == "better"
    both = paired((80, 7, 1, 12), (300, 2, 30, 10))
    assert both.primary.conclusion == "trade_off"
    assert words(both).startswith("Against old, the candidate is better on recall (+6.0 pt); ")
    assert paired((80, 20, 1, 12), (300, 5, 5, 10)).primary.conclusion == "better"
    assert paired((80, 1, 20, 12), (300, 5, 5, 10)).primary.conclusion == "worse"


def test_with_costs_the_cost_decides_at_every_stated_prevalence():
    cells = (50, 40, 0, 10), (700, 0, 200, 100)
    assert paired(*cells, cost_fn=50).primary.metrics == ("cost",)
    assert paired(*cells, cost_fn=50).primary.conclusion == "better"
    assert paired(*cells, cost_fn=50).at_prevalence(0.001).primary.conclusion == "worse"
    assert paired(*cells, cost_fn=50, prevalence=[0.001, 0.2]).primary.conclusion == "trade_off"


def test_by_cost_is_neither_offered_nor_trusted_at_another_prevalence():
    assert "by-cost" not in words(ff.evaluate(TRUTH, score=RISK, cost_fn=9, prevalence=0.01))
    options = {"cost_fn": 9, "threshold": "by-cost", "prevalence": 0.01}
    compared = ff.compare(TRUTH, score=RISK, baseline_score=RISK.round(1), **options)
    assert [each.code for each in compared.cautions if each.undermines] == ["miscalibrated"] * 2
