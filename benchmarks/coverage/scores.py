"""The metrics from scores, and the cost from a column of amounts."""

from itertools import product

import numpy as np

import fourfold as ff
from benchmarks.coverage import binormal, risks
from benchmarks.coverage.scoring import coverage
from benchmarks.pages import metric_table, table
from fourfold.stats.registry import SCORE_METRICS

SAMPLES, PREVALENCE = 2000, 0.2
# The others have a study of their own.
NAMES = [name for name in SCORE_METRICS if name not in risks.NAMES]


def column(extremeness, auc, positives):
    random, results = np.random.default_rng(0), []
    for _ in range(SAMPLES):
        truth, scores = binormal.sample(random, round(positives / PREVALENCE), PREVALENCE, auc)
        results.append(
            ff.evaluate(truth, score=binormal.probabilities(scores, PREVALENCE, auc, extremeness))
        )
    truths = binormal.true_values(PREVALENCE, auc, extremeness=extremeness)
    return [coverage((result[name] for result in results), truths[name]) for name in NAMES]


def study():
    settings, parts = list(product((0.75, 0.9, 0.99), (10, 25, 100))), []
    header = ["AUC, mean positives", *(f"{auc}, {positives}" for auc, positives in settings)]
    for extremeness, title in ((1, "Calibrated:"), (2, "Too extreme:")):
        columns = [column(extremeness, *setting) for setting in settings]
        parts += [title, metric_table(header, NAMES, columns)]
    return "\n\n".join(parts)


def cost_coverage(size, recall, sigma):
    random, estimates = np.random.default_rng(0), []
    for _ in range(SAMPLES):
        truth = random.random(size) < 0.05
        pred = random.random(size) < np.where(truth, recall, 0.05)
        amounts = random.lognormal(np.log(50), sigma, size)
        estimates.append(ff.evaluate(truth, pred, cost_fn_column=amounts).cost)
    true_cost = 0.05 * (1 - recall) * 50 * np.exp(sigma**2 / 2) + 0.95 * 0.05
    return coverage(estimates, true_cost, aim=92, unit=true_cost)


def cost_study():
    sigmas = (1, 1.5, 2)
    rows = [
        [f"{size:,} cases, recall {recall}", *(cost_coverage(size, recall, s) for s in sigmas)]
        for size, recall in product((500, 2000, 10_000), (0.7, 0.95))
    ]
    return table(["Sample", *(f"σ = {sigma}" for sigma in sigmas)], rows)
