import math

import pytest

import fourfold as ff
from tests.documents import limits, load

pytestmark = pytest.mark.parametrize(
    "table", load("reference/tables.json")["tables"], ids=lambda table: table["name"]
)
CELLS = ("tp", "fp", "fn", "tn")
KEYS = {
    "default": ("wilson", "koopman", "woolf_add_half", "newcombe"),
    "classic": ("exact", "log", "woolf", "newcombe"),
}


def evaluated(table, **options):
    return ff.from_counts(**{cell: table[cell] for cell in CELLS}, **options)


def close(expected):
    numbers = [math.nan if value is None else float(value) for value in expected or [None, None]]
    return pytest.approx(numbers, rel=1e-6, abs=1e-15, nan_ok=True)


def test_estimates(table):
    result = evaluated(table, beta=2)
    for name, expected in table["estimates"].items():
        estimate = result["fbeta" if name == "f2" else name]
        assert [estimate.value] == close([expected]), name
        assert (estimate.reason is not None) == (expected is None), name


@pytest.mark.parametrize("family", KEYS)
def test_intervals(table, family):
    result = evaluated(table, intervals=family)
    for name, methods in table["intervals"].items():
        (key,) = methods.keys() & KEYS[family]
        expected, value = methods[key], table["estimates"][name]
        if value is None and expected is not None:
            # A report gives no interval around nothing. test_kernels.py checks the formula.
            assert limits(result[name]) == close(None)
            continue
        if key == "woolf_add_half" and min(table[cell] for cell in CELLS) == 1:
            assert result[name].method == "cornfield"  # which test_hard_cases.py checks
            continue
        if key == "woolf_add_half":
            expected = [min(expected[0], float(value)), max(expected[1], float(value))]
        assert limits(result[name]) == close(expected), name


def test_mapped_intervals(table):
    result = evaluated(table)
    youden = table["intervals"]["youden"]["newcombe"]
    assert limits(result.balanced_accuracy) == close(youden and [(1 + j) / 2 for j in youden])
    from statsmodels.stats.proportion import proportion_confint

    tp, fp, fn = table["tp"], table["fp"], table["fn"]
    jaccard = proportion_confint(tp, tp + fp + fn, method="wilson")
    assert limits(result.f1) == close([2 * j / (1 + j) for j in jaccard])


def test_predictive_values_at_a_prevalence(table):
    result = evaluated(table, intervals="classic")
    for prevalence, expected in table["at_prevalence"].items():
        for name in ("precision", "npv"):
            estimate = result.at_prevalence(prevalence)[name]
            assert [estimate.value] == close([expected[name]])
            assert limits(estimate) == close(expected[f"{name}_interval"])


def test_default_precision_at_a_prevalence_follows_koopman(table):
    ratio = table["intervals"]["lr_positive"]["koopman"]
    expected = None
    if table["at_prevalence"]["0.2"]["precision"] is not None:
        expected = [1 if limit == "inf" else limit / (limit + 4) for limit in ratio]
    assert limits(evaluated(table).at_prevalence(0.2).precision) == close(expected)
