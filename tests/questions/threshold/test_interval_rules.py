"""A chosen threshold's interval, and rules on intervals that have no formula."""

import numpy as np
import pytest

import fourfold as ff


def binormal(size, prevalence=0.3, seed=0):
    random = np.random.default_rng(seed)
    truth = random.random(size) < prevalence
    return truth, random.normal(size=size) + 2 * truth


def designs(truth, score):
    rows = np.arange(len(truth))
    return {
        "plain": {},
        "weights": {"weight": np.where(score > 0, 1, 4)},
        "clusters": {"cluster": rows // 3},
        "prevalence": {"prevalence": 0.1},
        "costs": {"cost_fn_column": 1 + rows % 5},
        "labels": {"partly_labelled": True, "pred": score > 0},
    }


@pytest.mark.parametrize(
    ("design", "objective", "rule"),
    [
        ("plain", "recall", "mcc>=0.4"),
        ("plain", "precision", "kappa>=0.35"),
        ("weights", "specificity", "recall>=0.6"),
        ("weights", "recall", "false_positive_rate<=0.2"),
        ("clusters", "recall", "mcc>=0.35"),
        ("prevalence", "recall", "accuracy>=0.7"),
        ("costs", "specificity", "cost<=0.6"),
    ],
)
def test_the_best_of_all_thresholds_at_which_evaluate_passes_the_rule(design, objective, rule):
    truth, score = binormal(240)
    score = score.round(2)
    options = {**designs(truth, score)[design], "require": rule}
    tried = {cut: ff.evaluate(truth, score=score, threshold=cut, **options) for cut in set(score)}
    passing = [(result[objective].value, cut) for cut, result in tried.items() if result.passed]
    choice = ff.choose_threshold(truth, score, optimize=objective, **options)
    assert 0 < len(passing) < len(tried)
    assert choice.threshold == max(passing)[1]
    assert [each.outcome for each in choice.requirements] == ["met"]


def test_among_many_thresholds_the_limit_is_just_past_the_bound():
    truth, score = binormal(50_000)
    options = designs(truth, score)["weights"]
    choice = ff.choose_threshold(truth, score, optimize="npv", require="mcc>=0.5", **options)
    assert 0.5 <= choice.mcc.low < 0.5005


def test_partly_labelled():
    truth, score = binormal(1500)
    seen = np.where((score > 0) | (np.arange(1500) % 3 == 0), truth, np.nan)
    options = designs(truth, score)["labels"]
    choice = ff.choose_threshold(
        seen, score, optimize="precision", require="recall>=0.8", **options
    )
    assert 0.8 <= choice.recall.low < 0.805


def test_in_each_group():
    truth, score = binormal(900)
    score = score.round(1)
    options = {"weight": np.where(score > 0, 1, 2), "by": np.arange(900) % 3}
    options["require_each"] = "recall>=0.7"
    passing = (
        c for c in set(score) if ff.evaluate(truth, score=score, threshold=c, **options).passed
    )
    choice = ff.choose_threshold(truth, score, optimize="specificity", **options)
    assert choice.threshold == max(passing)


@pytest.mark.parametrize(("bound", "outcome"), [(0.6, "unproven"), (0.95, "fail")])
def test_a_rule_that_no_threshold_meets(bound, outcome):
    choice = ff.choose_threshold(*binormal(100), optimize="recall", require=f"mcc>={bound}")
    assert choice.outcome == outcome


def test_the_expected_cost_moves_its_upper_limit_by_the_optimism():
    choice = ff.choose_threshold(*binormal(2000, 0.05), cost_fn=20)
    ordinary, expected = choice.cost, choice.objective.expected
    moved = {"low": ordinary.low, "high": ordinary.high + expected.value - ordinary.value}
    assert expected.value != ordinary.value
    assert {"low": expected.low, "high": expected.high} == pytest.approx(moved)
