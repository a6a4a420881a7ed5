"""Partial labels with clusters and with sampling weights. The data are synthetic."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import recall_score, roc_auc_score

import fourfold as ff

SIZE = 6000
RANDOM = np.random.default_rng(4)
PERSON = np.arange(SIZE) // 10
TRUTH = RANDOM.normal(size=SIZE // 10)[PERSON] + RANDOM.normal(size=SIZE) > 0.8
SCORE = 1.5 * TRUTH + RANDOM.normal(size=SIZE // 10)[PERSON] + RANDOM.normal(size=SIZE) / 2
ALERT, WEIGHT = SCORE >= 1, RANDOM.lognormal(0, 0.6, SIZE)
CHANCE = np.where(ALERT, 0.7, 0.25)
LABELLED = RANDOM.random(SIZE) < CHANCE
DATA = pd.DataFrame({"truth": np.where(LABELLED, TRUTH, np.nan), "score": SCORE})
OPTIONS = {"threshold": 1, "partly_labelled": True}
METRICS = {
    "recall": lambda weight: recall_score(TRUTH, ALERT, sample_weight=weight),
    "roc_auc": lambda weight: roc_auc_score(TRUTH, SCORE, sample_weight=weight),
}


def weighted_up(weight):
    stratum = ALERT.astype(int)
    factor = np.bincount(stratum, weight) / np.bincount(stratum, weight * LABELLED)
    return weight * factor[stratum] * LABELLED


@pytest.mark.parametrize("name", METRICS)
@pytest.mark.parametrize(("weighted", "clustered"), [(True, False), (False, True), (True, True)])
def test_against_a_jackknife_of_the_whole_estimate(name, weighted, clustered):
    weight = WEIGHT if weighted else np.ones(SIZE)
    design = {"weight": WEIGHT if weighted else None, "cluster": PERSON if clustered else None}
    found = ff.evaluate(data=DATA, **OPTIONS, **design)[name]
    assert found.value == pytest.approx(METRICS[name](weighted_up(weight)))
    # A jackknife of 200 random groups knows the standard error to about 5%.
    group = PERSON % 200 if clustered else np.random.default_rng(0).permutation(SIZE) % 200
    others = [METRICS[name](weighted_up(weight * (group != at))) for at in range(200)]
    ratio = (found.high - found.low) / (3.92 * np.sqrt(199 * np.var(others)))
    # The AUC's interval also allows for an unseen positive of the largest weight.
    assert 0.85 < ratio < (1.25 if weighted and name == "roc_auc" else 1.15)


def test_equal_weights_and_copies_of_a_person_change_nothing():
    plain = ff.evaluate(data=DATA, **OPTIONS)
    weighted = ff.evaluate(data=DATA, weight=np.full(SIZE, 100), **OPTIONS)
    copies = pd.concat([DATA.assign(patient_id=range(SIZE))] * 3)
    for other in (weighted, ff.evaluate(data=copies, **OPTIONS)):
        for name in ("recall", "precision", "prevalence", "f1", "roc_auc"):
            ours, theirs = other[name], plain[name]
            assert (ours.low, ours.high) == pytest.approx((theirs.low, theirs.high), abs=1e-3)
    assert weighted.counts.tp == pytest.approx(100 * plain.counts.tp)


def test_a_comparison_of_copies():
    data = DATA.assign(old=(SCORE >= 0.5).astype(int), person=range(SIZE))
    plain = ff.compare(data=data.drop(columns="person"), baseline="old", **OPTIONS)
    copied = ff.compare(data=pd.concat([data] * 3), baseline="old", cluster="person", **OPTIONS)
    for name in ("recall", "f1"):
        ours, theirs = copied.differences[name], plain.differences[name]
        assert (ours.low, ours.high) == pytest.approx((theirs.low, theirs.high), abs=2e-3)


def test_only_the_alerts_have_labels():
    data = DATA.assign(truth=DATA.truth.where(ALERT))
    result = ff.evaluate(data=data, cluster=PERSON, weight=WEIGHT, **OPTIONS)
    seen = ALERT & LABELLED
    assert result.precision.value == pytest.approx(np.average(TRUTH[seen], weights=WEIGHT[seen]))
    assert 0 < result.precision.high - result.precision.low < 0.2
    assert result.recall.reason == "unlabelled_stratum"
    assert str(result)


def test_one_cluster_has_no_limits():
    result = ff.evaluate(data=DATA, cluster=np.zeros(SIZE), **OPTIONS)
    assert {result[name].reason for name in ("recall", "f1", "roc_auc")} == {"too_few_clusters"}


def test_weights_that_already_stand_for_the_unlabelled():
    with pytest.raises(ff.InputError, match="count the others twice"):
        ff.evaluate(data=DATA, weight=1 / CHANCE, **OPTIONS)
