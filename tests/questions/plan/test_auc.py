import math

import numpy as np
import pytest

import fourfold as ff
from tests.documents import validate


def standard_error(auc, positives, negatives):
    """Hanley and McNeil's formula, as they print it."""
    q1, q2 = auc / (2 - auc), 2 * auc**2 / (1 + auc)
    top = auc * (1 - auc) + (positives - 1) * (q1 - auc**2) + (negatives - 1) * (q2 - auc**2)
    return math.sqrt(top / (positives * negatives))


@pytest.mark.parametrize(("prevalence", "odds"), [(None, 1), (0.2, 4)])
def test_a_classic_margin_is_hanley_and_mcneils(prevalence, odds):
    plan = ff.plan(roc_auc=0.85, margin=0.05, prevalence=prevalence, intervals="classic")
    fewest = next(n for n in range(5, 999) if 1.959964 * standard_error(0.85, n, odds * n) <= 0.05)
    assert (plan.positives, plan.negatives, plan.total) == (
        fewest,
        odds * fewest,
        (1 + odds) * fewest,
    )
    validate(plan.to_dict())


# From scripts/reader_reference.R, with pROC 1.19.1, which uses Obuchowski's variance.
@pytest.mark.parametrize(
    ("auc", "power", "prevalence", "positives"), [(0.75, 0.8, 0.5, 18.98), (0.65, 0.9, 0.25, 49.12)]
)
def test_a_rule_takes_a_little_more_than_proc_says(auc, power, prevalence, positives):
    plan = ff.plan(roc_auc=auc, require="auc>=0.5", power=power, prevalence=prevalence)
    assert positives <= plan.positives <= 1.2 * positives


def test_the_planned_study_gets_its_width():
    plan, random = ff.plan(roc_auc=0.85, margin=0.05, prevalence=0.3), np.random.default_rng(0)
    truth = np.arange(plan.total) < plan.positives
    scores = random.exponential(np.where(truth, 0.85 / 0.15, 1), (100, plan.total))
    found = [ff.evaluate(truth, score=each).roc_auc for each in scores]
    assert np.mean([each.high - each.low for each in found]) == pytest.approx(0.1, rel=0.04)


def test_each_class_gets_the_most_that_any_goal_needs():
    alone, recall = ff.plan(roc_auc=0.9, margin=0.05), ff.plan(recall=0.5, margin=0.05)
    both = ff.plan(roc_auc=0.9, recall=0.5, margin=0.05)
    assert (both.positives, both.negatives) == (recall.positives, alone.negatives)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"roc_auc": 0.8, "require": "roc_auc>=0.8"}, "past its bound"),
        ({"recall": 0.8, "require": "roc_auc>=0.7"}, "roc_auc="),
        ({"roc_auc": 0.8, "recall": 0.9, "require": "recall>=0.7"}, "Nothing is asked"),
        ({"roc_auc": 0.8, "require": "roc_auc>=0.79999999"}, "Ask for less"),
        ({"roc_auc": 1, "margin": 0.05}, "between 0 and 1"),
    ],
)
def test_refusals(options, words):
    with pytest.raises(ff.InputError, match=words):
        ff.plan(**options)
