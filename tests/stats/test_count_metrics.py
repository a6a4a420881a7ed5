"""Properties that hold for every metric of the four counts."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import fourfold as ff
from tests.documents import SMEAR, limits, validate
from tests.metric_names import COUNT_METRICS

EVERYTHING = {"beta": 2, "cost_fn": 10}
cell = st.one_of(st.integers(0, 3), st.integers(0, 200), st.sampled_from([10**9, 10**15]))
tables = st.fixed_dictionaries(dict.fromkeys(SMEAR, cell)).filter(lambda t: any(t.values()))


@given(tables)
def test_a_higher_level_gives_a_wider_interval(table):
    narrow, wide = (ff.from_counts(**table, **EVERYTHING, level=level) for level in (0.8, 0.99))
    for name in COUNT_METRICS:
        assert not wide[name].low > narrow[name].low, name
        assert not wide[name].high < narrow[name].high, name


@given(tables)
def test_values_do_not_depend_on_the_scale(table):
    once = ff.from_counts(**table, **EVERYTHING)
    weight = [table[cell] / 8 for cell in ("tp", "fp", "fn", "tn")]
    scaled = ff.evaluate([1, 0, 1, 0], [1, 1, 0, 0], weight=weight, **EVERYTHING)
    for name in set(COUNT_METRICS) - {"alerts"}:
        assert scaled[name].value == pytest.approx(once[name].value, nan_ok=True), name


@given(tables)
def test_swapping_the_classes_swaps_the_metrics(table):
    result = ff.from_counts(**table)
    swapped = ff.from_counts(tp=table["tn"], fp=table["fn"], fn=table["fp"], tn=table["tp"])
    for name, mirror in [("recall", "specificity"), ("precision", "npv"), ("youden", "youden")]:
        assert limits(result[name]) == pytest.approx(limits(swapped[mirror]), nan_ok=True, abs=1e-9)


@given(tables)
def test_every_document_is_valid_and_every_report_is_written(table):
    result = ff.from_counts(**table, **EVERYTHING, prevalence=0.01)
    validate(result.to_dict())
    assert "nan" not in (result.render() + result.render("markdown", lang="fr")).split()


@pytest.mark.parametrize(
    ("alias", "name"),
    [
        ("sensibilite", "recall"),
        ("Rappel", "recall"),
        ("VPP", "precision"),
        ("vpn", "npv"),
        ("f_mesure", "f1"),
        ("type_I_error_rate", "false_positive_rate"),
        ("type II error rate", "false_negative_rate"),
        ("lr-", "lr_negative"),
    ],
)
def test_aliases(alias, name):
    result = ff.from_counts(**SMEAR)
    assert result[alias] == result[name]


def test_draws_follow_the_dirichlet_distribution():
    # With equal costs, the cost is the error rate, whose marginal is a known beta.
    cost = ff.from_counts(tp=7, fp=2, fn=3, tn=8, cost_fn=1).cost
    assert limits(cost) == pytest.approx(stats.beta(5 + 1, 15 + 1).ppf([0.025, 0.975]), abs=0.005)


def test_draws_at_a_prevalence_take_recall_and_specificity_separately():
    recall, specificity = stats.beta([190.5, 3590.5], [10.5, 210.5]).rvs((10**5, 2), 1).T
    expected = np.quantile(0.5 * recall + 0.5 * specificity, [0.025, 0.975])
    found = ff.from_counts(**SMEAR).at_prevalence(0.5).accuracy
    assert limits(found) == pytest.approx(expected, abs=0.001)


def test_the_seed_settles_the_draws():
    first, again, other = (ff.from_counts(**SMEAR, seed=seed).mcc for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize(
    ("empty", "name", "reason"),
    [
        (("tp", "fn"), "recall", "no_positives"),
        (("fp", "tn"), "specificity", "no_negatives"),
        (("tp", "fp", "fn"), "precision", "no_predicted_positives"),
        (("fn", "tn"), "mcc", "no_predicted_negatives"),
    ],
)
def test_undefined_says_which_margin_is_empty(empty, name, reason):
    assert ff.from_counts(**SMEAR | dict.fromkeys(empty, 0))[name].reason == reason
