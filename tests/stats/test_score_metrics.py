import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm, rankdata
from sklearn import metrics

import fourfold as ff
from tests.documents import figures
from tests.metric_names import SCORE_METRICS
from tests.reading.containers import sources

probability = st.one_of(st.sampled_from([0.0, 0.5, 1.0, 5e-324, 1 - 2**-53]), st.floats(0, 1))
scored = st.lists(st.tuples(st.booleans(), probability), min_size=1, max_size=25)


def sample(size=300, seed=0):
    random = np.random.default_rng(seed)
    score = random.random(size)
    return random.random(size) < score**2, score


@given(scored, st.data())
def test_a_count_is_repeated_rows(rows, data):
    truth, score = map(np.array, zip(*rows, strict=True))
    score = score.round(2)
    count = data.draw(st.lists(st.integers(1, 3), min_size=len(rows), max_size=len(rows)))
    counted = ff.evaluate(truth, score=score, count=count)
    repeated = ff.evaluate(truth.repeat(count)[::-1], score=score.repeat(count)[::-1])
    for name in SCORE_METRICS:
        first, second = (list(vars(result[name]).values()) for result in (counted, repeated))
        assert first[:3] == pytest.approx(second[:3], rel=1e-6, abs=1e-9, nan_ok=True), name


@pytest.mark.parametrize("large", [False, True])
def test_every_container_gives_the_same_figures(tmp_path, treat_as_large, large):
    treat_as_large(large)
    truth, score = sample(40)
    columns = {
        "truth": [*truth.tolist(), True],
        "score": [*score.round(6).tolist(), None],
        "loss": (np.arange(41) / 8).tolist(),
    }
    expected = figures(
        ff.evaluate(truth, score=score.round(6), cost_fn_column=columns["loss"][:-1])
    )
    for name, data in sources(columns, tmp_path):
        with pytest.warns(ff.RowsLeftOutWarning, match="1 with no prediction or score"):
            assert figures(ff.evaluate(data=data, cost_fn_column="loss")) == expected, name


@pytest.mark.parametrize("early", ["0,25", "0.25"])
@pytest.mark.parametrize(
    ("late", "words"),
    [("91,5 %", None), ("0.915", None), ("ND", "line 60002"), ("1_0", "line 60002")],
)
def test_a_late_cell_is_read_as_an_early_one_would_be(write, early, late, words):
    path = write("truth;score\n" + f"0;{early}\n" * 60_000 + f"1;{late}\n")
    if words:
        with pytest.raises(ff.InputError, match=words):
            ff.evaluate(data=path)
    else:
        assert ff.evaluate(data=path).curve("roc")["threshold"].tolist() == [math.inf, 0.915, 0.25]


@pytest.mark.parametrize(
    ("truth", "score", "name", "expected"),
    [
        ([1, 1], [0.2, 0.7], "roc_auc", "no_negatives"),
        ([0, 0], [0.2, 0.7], "average_precision", "no_positives"),
        ([0, 0], [0.2, 0.4], "brier", 0.1),
        ([1, 0, 0], [0.5] * 3, "calibration_slope", "constant_scores"),
        ([1, 0, 0], [0.5] * 3, "calibration_intercept", -math.log(2)),
        ([1, 1, 0], [0.9, 0.8, 0.1], "calibration_slope", "perfect_separation"),
        ([1, 0], [1.0, 0.0], "log_loss", 0),
        ([1, 0], [0.0, 0.5], "log_loss", math.inf),
        ([1, 0], [0.0, 0.5], "calibration_intercept", "certain_and_wrong"),
        ([1, 0, 1, 0, 0], [1, 0, 0.5, 0.5, 0.5], "calibration_intercept", -math.log(2)),
        ([1, 0], [0.0, -0.0], "roc_auc", 0.5),
        ([1, 0], [np.nextafter(1e300, np.inf), 1e300], "roc_auc", 1),
    ],
)
def test_edges(truth, score, name, expected):
    estimate = ff.evaluate(truth, score=score)[name]
    if isinstance(expected, str):
        assert (math.isnan(estimate.value), estimate.reason) == (True, expected)
    else:
        assert estimate.value == pytest.approx(expected)


@pytest.mark.parametrize("places", [2, 6, 15], ids=["many ties", "a few", "none"])
def test_delong_on_a_long_sample_agrees_with_midranks(places):
    random = np.random.default_rng(3)
    truth = random.random(700_000) < 0.45
    score = (random.normal(size=len(truth)) + truth).round(places)
    ranks, m, n = rankdata(score), truth.sum(), (~truth).sum()
    beaten = (ranks[truth] - rankdata(score[truth])) / n
    beating = (ranks[~truth] - rankdata(score[~truth])) / m
    error = np.sqrt(beaten.var(ddof=1) / m + beating.var(ddof=1) / n)
    auc = ff.evaluate(truth, score=score, intervals="classic").roc_auc
    assert auc.value == pytest.approx(beaten.mean(), rel=1e-12)
    assert auc.high - auc.value == pytest.approx(norm.ppf(0.975) * error, rel=1e-9)


def test_a_perfect_auc_is_not_certain():
    assert ff.evaluate([1] * 5 + [0] * 5, score=range(10, 0, -1)).roc_auc.low < 0.9


def test_metrics_at_a_prevalence_reweight_the_classes():
    truth, score = sample()
    weights = np.where(truth, 0.01 / truth.sum(), 0.99 / (~truth).sum())
    view = ff.evaluate(truth, score=score).at_prevalence(0.01)
    for name, oracle in (
        ("average_precision", metrics.average_precision_score),
        ("brier", metrics.brier_score_loss),
        ("log_loss", metrics.log_loss),
    ):
        assert view[name].value == pytest.approx(oracle(truth, score, sample_weight=weights))


def test_calibration_of_a_long_sample_agrees_with_statsmodels():
    import statsmodels.api as sm

    truth, score = sample(250_000)
    model = sm.Logit(truth, sm.add_constant(np.log(score / (1 - score))))
    plain, robust = model.fit(disp=0), model.fit(disp=0, cov_type="HC0")
    slope = ff.evaluate(truth, score=score).calibration_slope
    assert slope.value == pytest.approx(plain.params[1], rel=1e-9)
    reach = 1.959964 * max(plain.bse[1], robust.bse[1])
    assert slope.high - slope.value == pytest.approx(reach, rel=1e-4)


def test_reliability_by_hand():
    curve = ff.evaluate([1] * 2 + [0] * 8 + [1] * 7 + [0] * 3, score=[0.1] * 10 + [0.8] * 10).curve(
        "reliability"
    )
    found = [curve[name].tolist() for name in ("score", "observed", "cases")]
    assert found == [pytest.approx([0.1, 0.8]), [0.2, 0.7], [10, 10]]


def test_a_prediction_beside_a_score_gives_the_counts():
    result = ff.evaluate([1, 0], [0, 0], score=[0.9, 0.1])
    assert (result.counts.fn, result.roc_auc.value, result.threshold) == (1, 1, None)


def test_never_leaves_out_even_an_infinite_score():
    result = ff.evaluate([1, 0], score=[math.inf, 0], threshold="never")
    assert (result.counts.tp, result.to_dict()["threshold"]) == (0, None)
    assert ff.evaluate([1, 0], score=[math.inf, 0], threshold=math.inf).counts.tp == 1


def test_costs_from_columns():
    truth, pred = [1, 1, 1, 0, 0], [1, 0, 0, 1, 0]
    options = {"cost_fn_column": [100, 20, 30, None, None], "cost_fp": 4}
    document = ff.evaluate(truth, pred, **options, prevalence=0.5).to_dict()
    assert document["metrics"]["cost"]["value"] == pytest.approx((20 + 30 + 4) / 5)
    assert document["cost_if"] == pytest.approx({"always": 8 / 5, "never": 150 / 5})
    at_half = document["at_prevalence"][0]["metrics"]["cost"]["value"]
    assert at_half == pytest.approx(0.5 * 50 / 3 + 0.5 * 4 / 2)


def test_cautions():
    codes = [c["code"] for c in ff.evaluate([1, 0], score=[2, 3]).to_dict()["cautions"]]
    assert {"score_reversed", "no_threshold"} <= set(codes)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"score": np.eye(2, 3)}, "one plain value for each case"),
        ({"pred": [1, 0], "score": [1, 0], "threshold": 0.3}, "pred= and threshold= cannot"),
        ({"pred": [1, 0], "lower_is_positive": True}, "without score="),
        ({"score": [1, 0], "pred_positive": 1}, "without pred="),
        ({"score": [1, 0], "threshold": "high"}, "never"),
        ({"score": [1, 0], "cost_fn": 2, "cost_fn_column": [1, 1]}, "cannot be used together"),
        ({"score": [1, 0], "cost_fn_column": [None, 1]}, "no value"),
        ({"score": ["high", "low"]}, "not a number"),
    ],
)
def test_bad_input(options, words):
    with pytest.raises(ff.InputError, match=words):
        ff.evaluate([1, 0], **options)


def test_curves_that_do_not_exist():
    result = ff.evaluate([1, 0], score=[3, 2])
    for kind, words in (("rocc", '"roc"'), ("reliability", "probability"), ("cost", "cost_fn=")):
        with pytest.raises(ff.InputError, match=words):
            result.curve(kind)
