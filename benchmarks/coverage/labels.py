"""Intervals for partly labelled samples."""

import numpy as np
from scipy import special

import fourfold as ff
from benchmarks.coverage import binormal
from benchmarks.coverage.scoring import coverage
from benchmarks.pages import metric_table
from fourfold.core.confusion import Table
from fourfold.core.metric import Parameters
from fourfold.stats.registry import COUNT_METRICS

SAMPLES = 3000
NAMES = [
    *("prevalence", "recall", "specificity", "precision", "npv", "f1", "accuracy"),
    *("lr_positive", "lr_negative", "youden", "mcc", "cost"),
]
# Cases, prevalence, recall, specificity; then the labels among alerts, and among the rest.
SETTINGS = {
    "30%; 20 + 20": (2000, 0.3, 0.8, 0.9, 20, 20),
    "30%; 100 + 100": (100_000, 0.3, 0.95, 0.95, 100, 100),
    "10%; all + 80": (1000, 0.1, 0.8, 0.9, 1000, 80),
    "2%; 30 + 100": (20_000, 0.02, 0.7, 0.98, 30, 100),
    "2%; 300 + 1,000": (20_000, 0.02, 0.7, 0.98, 300, 1000),
    "0.2%; 200 + 2,000": (1_000_000, 0.002, 0.6, 0.998, 200, 2000),
}
PAIRED = ["roc_auc", "average_precision", "brier", "recall.diff", "precision.diff", "roc_auc.diff"]


def from_counts(size, prevalence, recall, specificity, *labels, sites=1):
    random, results = np.random.default_rng(0), []
    truth = Table.of(recall, 1 - specificity, 1 - recall, specificity).at_prevalence(prevalence)
    for _ in range(SAMPLES if sites == 1 else SAMPLES // 5):
        counts = []
        for (positives, negatives), wanted in zip(
            random.multinomial(size, truth, sites).reshape(-1, 2), labels * sites, strict=True
        ):
            labelled = min(wanted, positives + negatives)
            found = random.hypergeometric(positives, negatives, labelled)
            counts += [found, labelled - found, positives + negatives - labelled]
        answers, site = [1, 1, 1, 0, 0, 0] * sites, np.arange(sites).repeat(6)
        options = {"partly_labelled": True, "labelled_by": site if sites > 1 else None}
        result = ff.evaluate([1, 0, None] * 2 * sites, answers, count=counts, cost_fn=10, **options)
        results.append([result[name] for name in NAMES])
    return [
        coverage(estimates, COUNT_METRICS[name].value(truth, Parameters(cost_fn=10)))
        for name, estimates in zip(NAMES, zip(*results, strict=True), strict=True)
    ]


def study():
    columns = [from_counts(*setting) for setting in SETTINGS.values()]
    return metric_table(["Prevalence; labels", *SETTINGS], NAMES, columns)


def sites_study():
    settings = {"30 sites; 5 + 10": (30, 5, 10), "4 sites; 20 + 50": (4, 20, 50)}
    columns = [from_counts(300, 0.1, 0.75, 0.94, *s[1:], sites=s[0]) for s in settings.values()]
    return metric_table(["Labels in each", *settings], NAMES, columns)


def from_scores(size, prevalence, of_alerts, of_the_rest):
    random, aucs, threshold, comparisons = np.random.default_rng(0), np.array([0.9, 0.85]), 1.5, []
    shifts = np.sqrt(2) * special.ndtri(aucs)
    for _ in range(SAMPLES // 3):
        truth, noise = random.random(size) < prevalence, random.normal(size=size)
        noises = noise, binormal.correlated(random, noise, 0.7)
        alert = np.any([n + s * truth >= threshold for n, s in zip(noises, shifts, strict=True)], 0)
        labelled = random.random(size) < np.where(alert, of_alerts, of_the_rest)
        comparisons.append(
            binormal.comparison(truth, noises, prevalence, aucs, threshold, labelled=labelled)
        )
    return binormal.coverages(comparisons, PAIRED, prevalence, aucs, threshold, aim=93)


def paired_study():
    settings = {
        "30%; 90 + 60": (1000, 0.3, 0.3, 0.1),
        "30%; 600 + 400": (2000, 0.3, 1, 0.3),
        "3%; 300 + 200": (5000, 0.03, 0.5, 0.045),
    }
    columns = [from_scores(*setting) for setting in settings.values()]
    return metric_table(["Prevalence; labels", *settings], PAIRED, columns)
