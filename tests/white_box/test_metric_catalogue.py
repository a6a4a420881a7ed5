"""What is declared of each metric is true of it."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fourfold as ff
from tests import metric_names
from tests.documents import limits, validate
from tests.stats.test_count_metrics import EVERYTHING, tables
from tests.stats.test_score_metrics import scored
from tests.white_box.private import (
    COUNT_METRICS,
    METHODS,
    METRICS,
    SCORE_METRICS,
    Parameters,
    Table,
    find_metric,
)

# The others are rates, which the size of the sample does not change, and which are never certain.
RATES = {name: metric for name, metric in COUNT_METRICS.items() if name != "alerts"}


def test_results_give_every_metric():
    assert ([*COUNT_METRICS], [*SCORE_METRICS]) == (
        metric_names.COUNT_METRICS,
        metric_names.SCORE_METRICS,
    )


def test_every_interval_has_its_words_in_the_methods_paragraph():
    declared = [
        m for metric in COUNT_METRICS.values() for m in (metric.default, metric.classic) if m
    ]
    assert {method.name for method in declared} - METHODS.keys() == {"exact"}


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


def test_no_name_stands_for_two_metrics():
    for metric in METRICS.values():
        assert all(find_metric(name.upper()) is metric for name in (metric.id, *metric.aliases))


@given(scored, st.sampled_from([None, 0.01]), st.sampled_from(["default", "classic"]))
def test_any_sample_gives_an_interval_or_a_reason(rows, prevalence, family):
    truth, score = zip(*rows, strict=True)
    options = {"prevalence": prevalence, "intervals": family, "score_type": "probability"}
    result = ff.evaluate(truth, score=score, **options)
    validate(result.to_dict())
    assert "nan" not in result.render().split()
    view = result.at_prevalence(prevalence) if prevalence else result
    for name, metric in SCORE_METRICS.items():
        estimate = view[name]
        if estimate.reason is None:
            assert metric.bounds[0] <= estimate.low <= estimate.value <= estimate.high
            assert estimate.high <= metric.bounds[1]
    for kind in ("roc", "precision_recall", "reliability", "net_benefit", "mcc"):
        assert len({len(column) for column in view.curve(kind).values()}) == 1


def test_every_metric_of_ranks_has_its_limits_over_folds():
    ranked = {name for name, metric in METRICS.items() if metric.needs == "scores"}
    assert ranked == {"roc_auc", "average_precision"}, "add it to FoldMean.limits"
