import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score, roc_auc_score

import fourfold as ff
from tests.documents import figures, validate
from tests.reading.containers import sources

scores = st.one_of(
    st.floats(allow_nan=False),
    st.floats(-0.1, 1.1),
    st.sampled_from([0.29, 0.3, 0.1 + 0.2, 0.3 - 1e-12, 0.5, 1.0, 1 + 1e-12, -0.0]),
)
rows = st.lists(st.tuples(st.booleans(), scores), max_size=20).map(
    lambda drawn: [(True, 0.35), (False, 0.31), *drawn]
)


@settings(max_examples=200)
@given(rows, st.sampled_from([0.01, 0.1, 0.3, 7]), st.none() | scores, st.booleans())
def test_counts_stay_exact_and_the_auc_within_its_bound(table, step, threshold, lower):
    truth, score = zip(*table, strict=True)
    options = {"score": score, "lower_is_positive": lower}
    # Any threshold is meant, even one that is off the scale of a few scores.
    options |= {} if threshold is None else {"score_type": "measurement"}
    exact = ff.evaluate(truth, **options, threshold=threshold)
    coarse = ff.evaluate(truth, **options, threshold=threshold, resolution=step)
    assert coarse.threshold == exact.threshold
    assert exact.threshold is None or coarse.counts == exact.counts
    bound = coarse.to_dict()["resolution"]["roc_auc_error"]
    assert abs(coarse.roc_auc.value - exact.roc_auc.value) <= bound + 1e-15
    choice = ff.choose_threshold(truth, **options, optimize="youden", resolution=step)
    assert ff.evaluate(truth, **options, threshold=choice.threshold).counts == choice.counts


def test_a_grid_by_hand():
    result = ff.evaluate([1, 0, 1, 0], score=[0.295, 0.29, 0.914, 0.101], resolution=0.01)
    assert result.curve("roc")["threshold"].tolist() == [np.inf, 0.91, 0.29, 0.1]
    document = validate(result.to_dict())
    assert document["resolution"] == {"step": 0.01, "roc_auc_error": 1 / 8}
    assert "coarse_scores" in [caution["code"] for caution in document["cautions"]]
    assert "log_loss" not in document["metrics"]


@pytest.mark.parametrize("lower", [False, True])
def test_every_engine_floors_alike(tmp_path, treat_as_large, lower):
    treat_as_large()
    random = np.random.default_rng(0)
    score = [*random.normal(size=60).round(3).tolist(), 0.3, 1e30, 2e30]
    columns = {"truth": random.integers(0, 2, 63).tolist(), "score": score}
    options = {"resolution": 0.1, "threshold": 0.333, "lower_is_positive": lower}
    expected = figures(ff.evaluate(columns["truth"], score=score, **options))
    for name, data in sources(columns, tmp_path):
        assert figures(ff.evaluate(data=data, **options)) == expected, name


@pytest.mark.parametrize("lean", [0.04, -0.04])
def test_intervals_allow_for_the_order_that_a_grid_hides(lean):
    random = np.random.default_rng(0)
    truth = random.random(20_000) < 0.3
    score = 0.05 + 0.1 * random.binomial(3, 0.3 + 0.4 * truth) + lean * truth
    score += random.uniform(0, 0.005, len(truth))
    result = ff.evaluate(truth, score=score, resolution=0.1)
    assert result.roc_auc.low < roc_auc_score(truth, score) < result.roc_auc.high
    found = result.average_precision
    assert found.low < average_precision_score(truth, score) < found.high
