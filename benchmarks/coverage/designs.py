"""Intervals for clustered and for weighted samples."""

import numpy as np
from scipy import special

import fourfold as ff
from benchmarks.coverage import binormal
from benchmarks.coverage.scoring import percent
from benchmarks.pages import metric_table, table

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


def by_alert(_random, _truth, alert):
    return np.where(alert, 1, 50)


def by_truth(_random, truth, _alert):
    return np.where(truth, 1, 50)


def by_neither(random, truth, _alert):
    """Nearly all the cases are in a stratum that gives one row in twenty."""
    return np.where(random.random(len(truth)) < 100 / 119, 100, 1)


def weighted(recall, specificity=0.95, design=by_alert, size=20_000, prevalence=0.02):
    random, threshold, comparisons = np.random.default_rng(0), special.ndtri(specificity), []
    shift = threshold + special.ndtri(recall)
    aucs = special.ndtr(np.array([shift, shift - 0.5]) / np.sqrt(2))
    for _ in range(SAMPLES):
        truth, noise = random.random(size) < prevalence, random.normal(size=size)
        weight = design(random, truth, noise + shift * truth >= threshold)
        checked = random.random(size) < 1 / weight
        noises = noise[checked], binormal.correlated(random, noise[checked], 0.7)
        options = {"cost_fn": 10, "weight": weight[checked]}
        comparisons.append(
            binormal.comparison(truth[checked], noises, prevalence, aucs, threshold, **options)
        )
    return binormal.coverages(comparisons, NAMES, prevalence, aucs, threshold, aim=92)


def weight_study():
    recalls = (0.6, 0.8, 0.95)
    return metric_table(["Recall", *recalls], NAMES, [weighted(recall) for recall in recalls])


def other_weight_study():
    columns = {
        "By truth, 95%": weighted(0.8, 0.95, by_truth, 5000),
        "By truth, 99%": weighted(0.8, 0.99, by_truth, 5000),
        "By neither, 90%": weighted(0.8, 0.9, by_neither, 600, 0.3),
    }
    return metric_table(["Weights, specificity", *columns], NAMES, [*columns.values()])


def failures_in_small_groups(design, size, prevalence):
    """How often a gate fails, when each of 20 groups is exactly at its bound."""
    random, threshold, failed = np.random.default_rng(0), special.ndtri(0.95), []
    shift = threshold + special.ndtri(0.8)
    alarms, found = 0.05 * (1 - prevalence), 0.8 * prevalence
    bounds = {"recall": 0.8, "specificity": 0.95, "precision": found / (found + alarms)}
    bounds |= {"alert_rate": found + alarms, "roc_auc": special.ndtr(shift / np.sqrt(2))}
    rules = [f"{name}{sign}{bound:.8f}" for name, bound in bounds.items() for sign in (">=", "<=")]
    for _ in range(SAMPLES // 2):
        truth = random.random(20 * size) < prevalence
        score = random.normal(size=len(truth)) + shift * truth
        weight = design(random, truth, score >= threshold)
        rows = np.flatnonzero(random.random(len(truth)) < 1 / weight)
        options = {"score": score[rows], "weight": weight[rows], "by": rows // size}
        result = ff.evaluate(truth[rows], **options, threshold=threshold, require_each=rules)
        outcomes = {each.rule for each in result.requirements if each.outcome == "fail"}
        failed.append([rule in outcomes for rule in rules])
    pairs = np.reshape(failed, (len(failed), -1, 2)).transpose(1, 2, 0)
    return [" and ".join(map(percent, pair)) for pair in pairs]


def weighted_gate_study():
    rows = [
        ["By alert, 150 cases", *failures_in_small_groups(by_alert, 150, 0.05)],
        ["By truth, 500 cases", *failures_in_small_groups(by_truth, 500, 0.02)],
        ["By neither, 240 cases", *failures_in_small_groups(by_neither, 240, 0.3)],
    ]
    return table(["Weights", "Recall", "Specificity", "Precision", "Alert rate", "ROC AUC"], rows)
