"""Sentences and pictures that must not mislead."""

import re

import numpy as np
import pytest
from babel.messages.pofile import read_po

import fourfold as ff
from tests.documents import ROOT, SMEAR
from tests.results import comparison

ALARMS = {"truth": "fire", "score": "p", "data": ROOT / "examples/alarms.csv"}


def text(result):
    return " ".join(str(result).split())


def test_the_auc_says_how_ties_count():
    # Of 4 pairs, the positive is above in 2 and tied in 2.
    tied = text(ff.evaluate([1, 1, 0, 0], score=[3, 3, 3, 2]))
    assert "75% of the time, counting each tie as half (50% of the pairs are tied)" in tied
    assert "75% of the time. " in text(ff.evaluate([1, 1, 0, 0], score=[5, 3, 4, 2]))


def test_a_comparison_by_group_shows_each_side_and_says_what_is_least():
    report = text(comparison(by="site", threshold=0.5, baseline_threshold=0.5))
    assert "Recall Cases new old Difference north 8 100.0% 50.0% +50.0 pt" in report
    assert "new gains least on recall in south" in report
    assert "weakest" not in report


def test_with_a_stated_prevalence_the_samples_own_figures_say_so():
    result = ff.from_counts(**SMEAR, prevalence=0.001)
    for words in ("In the sample, 47.5% of its alerts", "Confusion matrix, in the sample"):
        assert words in text(result)
    assert any("In the sample" in each.get_text() for each in result.plot("matrix").texts)
    compared = text(comparison(prevalence=0.001))
    assert "Cases gained and lost, in the sample" in compared
    assert "Confusion matrices, in the sample" in compared


def test_the_decision_curve_agrees_with_the_headline_at_a_stated_prevalence():
    choice = ff.choose_threshold(**ALARMS, cost_fn=200, prevalence=0.001)
    curve, point, *_ = choice.plot("net_benefit").lines
    # Bayes' rule moves the odds by the ratio of the prior odds; the sample has 105 in 5,000.
    odds = choice.threshold / (1 - choice.threshold) * (1 / 999) / (105 / 4895)
    benefit = 0.001 * choice.recall - 0.999 * choice.false_positive_rate * odds
    assert point.get_xydata()[0].tolist() == pytest.approx([odds / (1 + odds), benefit])
    assert benefit > 0
    assert np.interp(odds / (1 + odds), *curve.get_data()) == pytest.approx(benefit, rel=0.2)


def test_probabilities_made_for_the_stated_prevalence_are_not_moved():
    truth, score = [1] * 50 + [0] * 50, [0.3] * 30 + [0.005] * 20 + [0.3] + [0.004] * 49
    result = ff.evaluate(truth, score=score, threshold=0.1, prevalence=0.01)
    assert result.plot("net_benefit").lines[1].get_xdata().tolist() == [0.1]


def test_an_infinite_log_loss_counts_its_causes():
    result = ff.evaluate([1, 1, 0, 0], score=[0, 0.8, 1, 0], count=[2, 5, 1, 9])
    assert "In 3 cases, a probability of exactly 0 or 1 was wrong" in text(result)


@pytest.mark.parametrize(
    ("name", "options", "each"),
    [("brier", {}, 0.81), ("log_loss", {}, np.log(10)), ("cost", {"cost_fn_column": [7] * 3}, 7)],
)
def test_three_equal_losses_leave_room_for_cases_that_lose_nothing(name, options, each):
    # Clopper and Pearson's lower limit for 3 of 3 is 0.2924.
    assert ff.evaluate([1, 1, 1], score=[0.1] * 3, **options)[name].low == pytest.approx(
        0.2924 * each, rel=1e-3
    )


def test_a_few_cases_ranked_alike_prove_no_equality():
    truth, score = np.arange(12) % 3 < 1, np.linspace(0.1, 0.9, 12)
    result = ff.compare(
        np.r_[truth, 1],
        score=np.r_[score, 0.5],
        baseline_score=np.r_[score, 0.5],
        require="roc_auc.diff>=0",
    )
    assert result.outcome == "unproven"
    certain = [name for name, each in result.differences.items() if not each.low < 0 < each.high]
    # Those are counted, not estimated.
    assert certain == ["alerts"]


def test_a_percentage_that_a_message_says_to_type_has_no_space(cli):
    with (ROOT / "src/fourfold/locale/fr/LC_MESSAGES/fourfold.po").open("rb") as file:
        french = [str(message.string) for message in read_po(file)]
    assert [each for each in french if re.search(r"[\d}]\s%", each)] == []
    counts = ["evaluate", "--tp=1", "--fp=1", "--fn=1", "--tn=1", "--lang=fr", "--prevalence"]
    remedy = cli(*counts, "2,5").err.split()[-1].removesuffix(".")
    assert (remedy, cli(*counts, remedy).code) == ("2,5%", 0)
