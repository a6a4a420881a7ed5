"""Paired differences, the gate on every group, and the power of a plan."""

from functools import cache
from itertools import product

import numpy as np
from scipy import special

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
    return [
        *binormal.coverages(plain, NAMES, 0.3, aucs, 0.9, 93),
        coverage(priced, first - second),
    ]


def paired_study():
    settings = list(product((0.9, 0.8), (40, 150, 1000)))
    header = ["Baseline's AUC, n", *(f"{auc}, {size:,}" for auc, size in settings)]
    return metric_table(header, [*NAMES, "cost.diff (column)"], [paired(*s) for s in settings])


def stops(make):
    """The share of runs that the gate stops, and of those that some group stops by itself."""
    random = np.random.default_rng(0)
    runs = [make(random).requirements for _ in range(SAMPLES)]
    failures = [[each.group for each in run if each.outcome == "fail"] for run in runs]
    return [f"{np.mean(list(map(test, failures))):.1%}" for test in (bool, any)]


def against_a_baseline(positives, recall, loss, correlation):
    group = np.arange(12).repeat(positives)

    def make(random):
        ease = random.normal(size=len(group))
        pred = binormal.correlated(random, ease, correlation) < special.ndtri(recall - loss)
        options = {"baseline": ease < special.ndtri(recall), "require_each": "recall.diff>=0"}
        return ff.compare(np.ones(len(group)), pred, by=group, **options)

    model = f"{100 * loss:.0f} points under {recall}" if loss else f"Equal, at {recall}"
    return ["`recall.diff>=0`", f"{model}; ρ = {correlation}", positives, *stops(make)]


def against_a_bound(positives, recall, loss):
    group = np.arange(12).repeat(positives)

    def make(random):
        pred = random.random(len(group)) < recall - loss
        return ff.evaluate(np.ones(len(group)), pred, by=group, require_each=f"recall>={recall}")

    model = f"{100 * loss:.0f} points under" if loss else "On the bound"
    return [f"`recall>={recall}`", model, positives, *stops(make)]


def gate_study():
    equal = [(20, 0.8, 0, 0), (150, 0.9, 0, 0), (150, 0.9, 0, 0.9), (500, 0.7, 0, 0)]
    worse = [(150, 0.9, 0.03, correlation) for correlation in (0.9, 0.6, 0)]
    bounds = [(10, 0.95, 0), (30, 0.99, 0), (500, 0.9, 0), (150, 0.9, 0.03)]
    rows = [against_a_baseline(*setting) for setting in (*equal, *worse)]
    rows += [against_a_bound(*setting) for setting in bounds]
    return table(["Rule", "True recall", "Positives in a group", "Stopped", "By one group"], rows)


def gaps_between_readers(cases, lower, cluster):
    random, truth, gaps = np.random.default_rng(0), np.arange(cases) % 2 == 0, 0
    options = {"by": np.repeat(["a", "b"], cases)}
    options["cluster"] = np.tile(np.arange(cases), 2) if cluster else None
    for _ in range(SAMPLES // 2):
        ease = random.normal(size=cases)
        cuts = special.ndtri(0.8), special.ndtri(0.8 - lower * truth)
        pred = [truth == (binormal.correlated(random, ease, 0.97) < cut) for cut in cuts]
        result = ff.evaluate(np.tile(truth, 2), np.concatenate(pred), **options)
        gaps += "group_gap" in [caution.code for caution in result.cautions]
    return f"{gaps / (SAMPLES // 2):.1%}"


def readers_study():
    rows = [
        [f"{cases} cases, recall 0.8 and {0.8 - lower:.1f}"]
        + [gaps_between_readers(cases, lower, cluster) for cluster in (True, False)]
        for cases, lower in ((40, 0), (200, 0), (1000, 0), (200, 0.1))
    ]
    return table(["Two readers", "With `--cluster`", "Without"], rows)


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
