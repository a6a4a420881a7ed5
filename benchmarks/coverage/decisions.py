"""Paired differences, the gate on every group, and the power of a plan."""

from functools import cache
from itertools import product

import numpy as np

import fourfold as ff
from benchmarks.coverage import binormal
from benchmarks.coverage.scoring import coverage
from benchmarks.pages import metric_table, table

SAMPLES = 1000
NAMES = [
    f"{name}.diff"
    for name in (
        *("recall", "specificity", "accuracy", "precision", "npv", "f1", "balanced_accuracy"),
        *("mcc", "lr_negative", "cost", "roc_auc", "average_precision", "brier", "log_loss"),
    )
]


def paired(baseline_auc, size):
    random, aucs, plain, priced = np.random.default_rng(0), (0.9, baseline_auc), [], []
    for _ in range(SAMPLES):
        truth, noise = random.random(size) < 0.3, random.normal(size=size)
        sample = truth, (noise, binormal.correlated(random, noise, 0.7)), 0.3, aucs, 0.9
        plain.append(binormal.comparison(*sample, cost_fn=10))
        amounts = random.lognormal(np.log(10) - 0.5, 1, size)  # whose mean is 10
        priced.append(binormal.comparison(*sample, cost_fn_column=amounts).differences["cost"])
    first, second = (binormal.true_values(0.3, auc, 0.9)["cost"] for auc in aucs)
    return [*binormal.coverages(plain, NAMES, 0.3, aucs, 0.9, 93), coverage(priced, first - second)]


def paired_study():
    settings = list(product((0.9, 0.8), (40, 150, 1000)))
    header = ["Baseline's AUC, n", *(f"{auc}, {size:,}" for auc, size in settings)]
    return metric_table(header, [*NAMES, "cost.diff (column)"], [paired(*s) for s in settings])


def failures_of_an_equal(positives, recall):
    random, group = np.random.default_rng(0), np.arange(12).repeat(positives)
    adjusted = unadjusted = 0
    for _ in range(SAMPLES):
        pred, baseline = random.random((2, len(group))) < recall
        options = {"by": group, "require_each": "recall.diff>=0", "allow_unproven": True}
        result = ff.compare(np.ones(len(group)), pred, baseline=baseline, **options)
        adjusted += not result.passed
        unadjusted += any(part.differences["recall"].high < 0 for part in result.groups)
    return adjusted, unadjusted


def failures_on_the_bound(positives, recall):
    random, group = np.random.default_rng(0), np.arange(12).repeat(positives)
    options = {"by": group, "require_each": f"recall>={recall}", "allow_unproven": True}
    adjusted = unadjusted = 0
    for _ in range(SAMPLES):
        result = ff.evaluate(np.ones(len(group)), random.random(len(group)) < recall, **options)
        adjusted += not result.passed
        unadjusted += any(part.recall.high < recall for part in result.groups)
    return adjusted, unadjusted


def gate_study():
    studies = [
        ("recall.diff>=0", failures_of_an_equal, [(20, 0.8), (100, 0.9), (500, 0.7)]),
        ("recall>={}", failures_on_the_bound, [(10, 0.95), (30, 0.99), (500, 0.9)]),
    ]
    rows = [
        [f"`{rule.format(recall)}`", recall, positives]
        + [f"{stopped / SAMPLES:.1%}" for stopped in failures(positives, recall)]
        for rule, failures, settings in studies
        for positives, recall in settings
    ]
    header = ["Rule", "True recall", "Positives in a group", "Stopped", "Without Holm's adjustment"]
    return table(header, rows)


def power(recall, bound, wanted, intervals):
    options = {"require": f"recall>={bound}", "intervals": intervals}
    size = ff.plan(recall=recall, power=wanted, **options).positives

    @cache
    def passes(found):
        return ff.from_counts(tp=found, fn=size - found, fp=0, tn=1, **options).passed

    share = np.mean(
        [passes(found) for found in np.random.default_rng(0).binomial(size, recall, 4000)]
    )
    return [
        f"`recall>={bound}`, expecting {recall}",
        intervals,
        f"{wanted:.0%}",
        size,
        f"{share:.1%}",
    ]


def plan_study():
    settings = [
        (0.95, 0.9, 0.8, "default"),
        (0.95, 0.9, 0.9, "classic"),
        (0.8, 0.75, 0.8, "default"),
        (0.99, 0.9, 0.9, "default"),
    ]
    header = ["Rule", "Intervals", "Power asked", "Positives planned", "Passed"]
    return table(header, [power(*setting) for setting in settings])
