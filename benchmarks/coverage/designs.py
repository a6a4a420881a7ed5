"""Intervals for clustered and for weighted samples."""

import numpy as np
from scipy import special

from benchmarks.coverage import binormal
from benchmarks.pages import metric_table

SAMPLES = 1000
NAMES = [
    *("recall", "specificity", "precision", "npv", "f1", "lr_positive", "lr_negative", "youden"),
    *("mcc", "cost", "roc_auc", "average_precision", "brier", "calibration_intercept"),
    *("recall.diff", "precision.diff", "f1.diff", "roc_auc.diff", "average_precision.diff"),
]


def clustered(patients, declared):
    random, aucs, comparisons = np.random.default_rng(0), (0.9, 0.85), []
    cluster = np.arange(patients).repeat(5)
    for _ in range(SAMPLES):
        truth = (random.random(patients) < 0.4)[cluster]
        own = random.normal(size=patients)
        noises = [
            binormal.correlated(random, shared[cluster], np.sqrt(0.5))
            for shared in (own, binormal.correlated(random, own, 0.5))
        ]
        options = {"cost_fn": 10, "cluster": cluster if declared else None}
        comparisons.append(binormal.comparison(truth, noises, 0.4, aucs, 0.9, **options))
    return binormal.coverages(comparisons, NAMES, 0.4, aucs, 0.9, aim=93)


def cluster_study():
    columns = [clustered(50, True), clustered(10, True), clustered(50, False)]
    return metric_table(["Patients", "50", "10", "50, without `--cluster`"], NAMES, columns)


def weighted(recall):
    random, threshold, comparisons = np.random.default_rng(0), special.ndtri(0.95), []
    shift = threshold + special.ndtri(recall)
    aucs = special.ndtr(np.array([shift, shift - 0.5]) / np.sqrt(2))
    for _ in range(SAMPLES):
        truth, noise = random.random(20_000) < 0.02, random.normal(size=20_000)
        alert = noise + shift * truth >= threshold
        checked = alert | (random.random(20_000) < 1 / 50)
        noises = noise[checked], binormal.correlated(random, noise[checked], 0.7)
        options = {"cost_fn": 10, "weight": np.where(alert, 1, 50)[checked]}
        comparisons.append(
            binormal.comparison(truth[checked], noises, 0.02, aucs, threshold, **options)
        )
    return binormal.coverages(comparisons, NAMES, 0.02, aucs, threshold, aim=92)


def weight_study():
    recalls = (0.6, 0.8, 0.95)
    return metric_table(["Recall", *recalls], NAMES, [weighted(recall) for recall in recalls])
