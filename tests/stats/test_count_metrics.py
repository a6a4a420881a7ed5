"""Properties that hold for every metric of the registry."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import fourfold as ff
from fourfold.core.confusion import Table
from fourfold.core.metric import Parameters
from fourfold.stats.registry import COUNT_METRICS, METRICS, find_metric
from tests.documents import SMEAR, limits, validate

# The others are rates, which the size of the sample does not change, and which are never certain.
RATES = {name: metric for name, metric in COUNT_METRICS.items() if name != "alerts"}
EVERYTHING = {"beta": 2, "cost_fn": 10}
cell = st.one_of(st.integers(0, 3), st.integers(0, 200), st.sampled_from([10**9, 10**15]))
tables = st.fixed_dictionaries(dict.fromkeys(Table._fields, cell)).filter(lambda t: any(t.values()))


@given(
    tables,
    st.sampled_from(["default", "classic"]),
    st.sampled_from([0.5, 0.95, 0.999]),
    st.sampled_from([None, 1e-6, 0.3]),
)
def test_intervals_hold_the_value_and_stay_in_range(table, family, level, prevalence):
    result = ff.from_counts(**table, **EVERYTHING, intervals=family, level=level)
    view = result if prevalence is None else result.at_prevalence(prevalence)
    alerts = table["tp"] + table["fp"]
    assert [view.alerts.value, *limits(view.alerts)] == [alerts] * 3
    for name, metric in RATES.items():
        estimate = view[name]
        if math.isnan(estimate.low):
            assert estimate.reason
            assert family == "classic" or math.isnan(estimate.value), name
            continue
        assert metric.bounds[0] <= estimate.low <= estimate.value <= estimate.high
        assert estimate.high <= metric.bounds[1]
        if family == "default" and estimate.method != "stated":
            assert estimate.low < estimate.high, name


@given(tables)
def test_a_higher_level_gives_a_wider_interval(table):
    narrow, wide = (ff.from_counts(**table, **EVERYTHING, level=level) for level in (0.8, 0.99))
    for name in COUNT_METRICS:
        assert not wide[name].low > narrow[name].low, name
        assert not wide[name].high < narrow[name].high, name


@given(tables)
def test_values_do_not_depend_on_the_scale(table):
    cells = Table.of(**table)
    for metric in RATES.values():
        once, scaled = (metric.value(t, Parameters(2, 10)) for t in (cells, cells.scaled(0.125)))
        assert scaled == pytest.approx(once, nan_ok=True)


@given(st.lists(tables, min_size=1, max_size=4))
def test_a_formula_gives_the_same_on_arrays(several):
    stacked = Table.of(*([table[cell] for table in several] for cell in Table._fields))
    for metric in COUNT_METRICS.values():
        one_by_one = [metric.value(Table.of(**table), Parameters()) for table in several]
        np.testing.assert_array_equal(metric.value(stacked, Parameters()), one_by_one)


@given(st.tuples(*[st.integers(1, 50)] * 4))
def test_the_declared_direction_and_dependence_on_prevalence(cells):
    tp, fp, fn, tn = cells
    for metric in RATES.values():

        def value(*table, prevalence=None, metric=metric):
            return metric.value(Table.of(*table), Parameters(2, 10), prevalence)

        if metric.better:
            gain = value(tp + 1, fp - 1, fn - 1, tn + 1) - value(*cells)
            assert gain > 0 if metric.better == "higher" else gain < 0, metric.id
        own = (tp + fn) / sum(cells)
        assert value(*cells, prevalence=own) == pytest.approx(value(*cells), abs=1e-12)
        if not metric.depends_on_prevalence and metric.id != "prevalence":
            assert value(*cells, prevalence=0.01) == pytest.approx(value(*cells), abs=1e-12)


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


def test_no_name_stands_for_two_metrics():
    for metric in METRICS.values():
        assert all(find_metric(name.upper()) is metric for name in (metric.id, *metric.aliases))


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
    assert find_metric(alias).id == name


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
