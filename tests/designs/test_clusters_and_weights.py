"""Clusters and weights."""

import math

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

import fourfold as ff
from tests.documents import figures, limits, validate
from tests.metric_names import METRICS


def patients(count=40, seed=0):
    """Truth, two scores and the patient, for patients with 1 to 7 samples."""
    random = np.random.default_rng(seed)
    cluster = np.arange(count).repeat(random.integers(1, 8, count))
    truth = random.random(len(cluster)) < random.beta(0.6, 0.6, count)[cluster]
    noise = random.normal(size=(2, count))[:, cluster] + 0.5 * random.normal(size=(2, len(cluster)))
    return truth, *(noise + 1.5 * truth), cluster


def clustered_mean(values, cluster):
    """The variance of a mean by statsmodels, and the t quantile that goes with it."""
    fit = sm.OLS(values.astype(float), np.ones(len(values))).fit(
        cov_type="cluster", cov_kwds={"groups": cluster}
    )
    return fit.bse[0] ** 2, stats.t.ppf(0.975, len(set(cluster)) - 1)


@pytest.mark.parametrize("name", ["recall", "specificity", "precision", "accuracy"])
def test_proportions_are_wilson_at_the_effective_size(name):
    truth, score, _other, cluster = patients()
    pred = score > 0.7
    among = {"recall": truth, "specificity": ~truth, "precision": pred, "accuracy": cluster >= 0}[
        name
    ]
    right = (pred == truth)[among]
    variance, t = clustered_mean(right, cluster[among])
    size = right.mean() * (1 - right.mean()) / variance
    expected = proportion_confint(right.mean() * size, size, 2 * stats.norm.sf(t), "wilson")
    assert limits(ff.evaluate(truth, pred, cluster=cluster)[name]) == pytest.approx(expected)


def test_a_paired_difference_has_the_clustered_variance():
    truth, first, second, cluster = patients(4000)
    gained = (first > 0.7).astype(int) - (second > 0.7)
    variance, t = clustered_mean(gained[truth], cluster[truth])
    found = ff.compare(truth, first > 0.7, baseline=second > 0.7, cluster=cluster).differences[
        "recall"
    ]
    assert (found.high - found.low) / 2 == pytest.approx(t * math.sqrt(variance), rel=0.002)


def test_a_likelihood_ratio_has_the_clustered_variance():
    truth, score, _other, cluster = patients(4000)
    model = sm.GLM(1.0 * (score > 0.7), sm.add_constant(1.0 * truth), sm.families.Poisson())
    expected = np.exp(model.fit(cov_type="cluster", cov_kwds={"groups": cluster}).conf_int()[1])
    found = ff.evaluate(truth, score > 0.7, cluster=cluster).lr_positive
    assert limits(found) == pytest.approx(expected, rel=5e-4)


def test_the_auc_has_obuchowskis_variance():
    truth, score, _other, cluster = patients()
    wins = score[truth][:, None] > score[~truth]
    auc, (m, n), total = wins.mean(), wins.shape, cluster.max() + 1
    ours = np.bincount(cluster[truth], wins.mean(axis=1) - auc, total)
    theirs = np.bincount(cluster[~truth], wins.mean(axis=0) - auc, total)
    i10, i01 = len(set(cluster[truth])), len(set(cluster[~truth]))
    variance = i10 / (i10 - 1) * (ours @ ours) / m**2 + i01 / (i01 - 1) * (theirs @ theirs) / n**2
    variance += 2 * total / (total - 1) * (ours @ theirs) / (m * n)
    found = ff.evaluate(truth, score=score, cluster=cluster, intervals="classic").roc_auc
    assert auc - found.low == pytest.approx(
        stats.t.ppf(0.975, min(i10, i01) - 1) * math.sqrt(variance)
    )


def test_with_no_variance_each_cluster_is_worth_one_case():
    found = ff.evaluate([1] * 50, [1] * 50, cluster=np.arange(10).repeat(5)).recall
    assert found.low == pytest.approx(10 / (10 + stats.t.ppf(0.975, 9) ** 2))


def test_one_cluster_gives_no_interval_and_proves_nothing():
    truth, first, second, _cluster = patients()
    options = {"cluster": np.zeros(len(truth)), "threshold": 0.5, "baseline_threshold": 0.5}
    result = ff.compare(
        truth, score=first, baseline_score=second, require="recall>=0.01", **options
    )
    document = validate(result.to_dict())
    assert document["candidate"]["metrics"].pop("alerts")["low"] == np.sum(first >= 0.5)
    more = np.sum(first >= 0.5) - np.sum(second >= 0.5)
    assert document["differences"].pop("alerts")["low"] == more
    estimates = [*document["candidate"]["metrics"].values(), *document["differences"].values()]
    assert {(e["low"], e["reason"]) for e in estimates} == {(None, "too_few_clusters")}
    assert result.outcome == "unproven"
    assert "few_clusters" in [caution["code"] for caution in document["cautions"]]


@pytest.mark.parametrize("lower", [False, True])
@pytest.mark.parametrize(
    "name", ["recall", "specificity", "precision", "npv", "f1", "youden", "lr+"]
)
def test_a_clustered_constraint_holds_on_the_clustered_interval(name, lower):
    truth, score, _other, cluster = patients(25)
    score = score.round(1) * (-1 if lower else 1)
    options = {"score": score, "cluster": cluster, "lower_is_positive": lower}
    results = [ff.evaluate(truth, threshold=t, **options) for t in np.unique(score)]
    bound = round(float(np.nanquantile([result[name].low for result in results], 0.8)), 3)
    best = max((r for r in results if r[name].low >= bound), key=lambda r: r.accuracy.value)
    choice = ff.choose_threshold(truth, optimize="accuracy", require=f"{name}>={bound}", **options)
    assert choice.passed
    assert choice.accuracy.value == best.accuracy.value


def test_a_threshold_resamples_clusters_whole():
    truth, score, _other, _cluster = patients()
    copies = truth.repeat(20), score.repeat(20)
    naive = ff.choose_threshold(*copies, cost_fn=1).objective
    honest = ff.choose_threshold(
        *copies, cost_fn=1, cluster=np.arange(len(truth)).repeat(20)
    ).objective
    alone = ff.choose_threshold(truth, score, cost_fn=1).objective
    assert honest.expected.value == pytest.approx(alone.expected.value, abs=0.01)
    assert naive.expected.value < alone.expected.value - 0.015


def test_a_sample_with_no_miss_leaves_room_for_heavy_ones():
    truth, pred, weight = [1, 0, 0], [1, 1, 0], [1, 1, 50]
    recall = ff.evaluate(truth, pred, weight=weight, count=[100, 100, 200]).recall
    # tp is gamma(100.5), and fn is 50 times gamma(1/2).
    tp, fn = stats.gamma([100.5, 0.5]).rvs((10**5, 2), 1).T
    assert limits(recall) == pytest.approx([np.quantile(tp / (tp + 50 * fn), 0.025), 1], abs=0.015)


def test_the_unit_of_the_weights_and_rows_of_weight_zero_change_nothing():
    truth, score, weight, _cluster = patients()
    score, weight = stats.norm.cdf(score), np.abs(weight) + 0.1
    first = ff.evaluate(truth, score=score, weight=weight, cost_fn=3)
    second = ff.evaluate([*truth, 1], score=[*score, 7], weight=[*weight * 1024, 0], cost_fn=3)
    for name in set(METRICS) - {"fbeta"}:
        unit = 1024 if name == "alerts" else 1
        assert [unit * end for end in limits(first[name])] == pytest.approx(limits(second[name]))


@settings(max_examples=40)
@given(
    st.lists(
        st.tuples(
            st.booleans(),
            *[st.sampled_from([0, 0.2, 0.5, 0.9, 1])] * 2,
            st.sampled_from([0.5, 1, 50]),
            st.integers(0, 3),
            st.integers(0, 1),
        ),
        min_size=1,
        max_size=14,
    ),
    st.sets(st.sampled_from(["weight", "cluster", "cost_fn_column", "by", "prevalence"])),
)
def test_any_design_gives_valid_figures_in_any_row_order(rows, chosen):
    def results(rows):
        truth, score, other, weight, cluster, group = zip(*rows, strict=True)
        every = {"weight": weight, "cluster": cluster, "cost_fn_column": weight, "by": group}
        options = {name: (every | {"prevalence": 0.1})[name] for name in chosen}
        yield ff.evaluate(truth, score=score, **options)
        yield ff.compare(truth, score=score, baseline_score=other, **options)

    for result, reverse in zip(results(rows), results(rows[::-1]), strict=True):
        document = validate(result.to_dict())
        assert "nan" not in result.render().split()
        for estimate in (document.get("metrics") or document["differences"]).values():
            if estimate["low"] is not None:
                assert float(estimate["low"]) <= float(estimate["value"]) <= float(estimate["high"])
        assert figures(result) == figures(reverse)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"weight": [1, -1]}, "weight or a cost"),
        ({"weight": [1, math.inf]}, "weight or a cost"),
        ({"weight": [1, None]}, "no value"),
        ({"weight": [0, 0]}, "No case is left"),
        ({"cluster": ["a", None]}, "no value"),
    ],
)
def test_bad_designs(options, words):
    with pytest.raises(ff.InputError, match=words):
        ff.evaluate([1, 0], [1, 0], **options)
