"""The metrics from scores, and the cost from a column of amounts."""

from itertools import product

import numpy as np
from scipy import optimize, special, stats

import fourfold as ff
from benchmarks.coverage import binormal
from benchmarks.coverage.scoring import coverage
from benchmarks.pages import table
from fourfold.stats.registry import SCORE_METRICS

SAMPLES, PREVALENCE = 2000, 0.2


def probabilities(scores, auc, extremeness):
    logit = extremeness * binormal.true_logit(scores, PREVALENCE, auc)
    return special.expit(np.clip(logit, -700, 35))


def true_values(auc, extremeness=1):
    grid, shift = np.linspace(-8, 12, 40_001), binormal.separation(auc)
    positives = PREVALENCE * stats.norm.pdf(grid - shift) * (grid[1] - grid[0])
    negatives = (1 - PREVALENCE) * stats.norm.pdf(grid) * (grid[1] - grid[0])
    found, false = PREVALENCE * stats.norm.sf(grid - shift), (1 - PREVALENCE) * stats.norm.sf(grid)
    p = probabilities(grid, auc, extremeness)

    def excess(intercept):
        return (positives + negatives) @ special.expit(intercept + special.logit(p)) - PREVALENCE

    return {
        "roc_auc": auc,
        "average_precision": positives @ (found / (found + false)) / PREVALENCE,
        "brier": positives @ (1 - p) ** 2 + negatives @ p**2,
        "log_loss": -positives @ np.log(p) - negatives @ np.log1p(-p),
        "calibration_intercept": optimize.brentq(excess, -10, 10),
        "calibration_slope": 1 / extremeness,
    }


def column(extremeness, auc, positives):
    random, results = np.random.default_rng(0), []
    for _ in range(SAMPLES):
        truth, scores = binormal.sample(random, round(positives / PREVALENCE), PREVALENCE, auc)
        results.append(ff.evaluate(truth, score=probabilities(scores, auc, extremeness)))
    truths = true_values(auc, extremeness)
    return [coverage((result[name] for result in results), truths[name]) for name in SCORE_METRICS]


def study():
    settings, parts = list(product((0.75, 0.9, 0.99), (10, 25, 100))), []
    header = ["AUC, mean positives", *(f"{auc}, {positives}" for auc, positives in settings)]
    for extremeness, title in ((1, "Calibrated:"), (2, "Too extreme:")):
        columns = [column(extremeness, *setting) for setting in settings]
        names = [f"`{name}`" for name in SCORE_METRICS]
        parts += [title, table(header, zip(names, *columns, strict=True))]
    return "\n\n".join(parts)


def cost_coverage(size, recall, sigma):
    random, estimates = np.random.default_rng(0), []
    for _ in range(SAMPLES):
        truth = random.random(size) < 0.05
        pred = random.random(size) < np.where(truth, recall, 0.05)
        amounts = random.lognormal(np.log(50), sigma, size)
        estimates.append(ff.evaluate(truth, pred, cost_fn_column=amounts).cost)
    true_cost = 0.05 * (1 - recall) * 50 * np.exp(sigma**2 / 2) + 0.95 * 0.05
    return coverage(estimates, true_cost, aim=90)


def cost_study():
    sigmas = (1, 1.5, 2)
    rows = [
        [f"{size:,} cases, recall {recall}", *(cost_coverage(size, recall, s) for s in sigmas)]
        for size, recall in product((500, 2000, 10_000), (0.7, 0.95))
    ]
    return table(["Sample", *(f"σ = {sigma}" for sigma in sigmas)], rows)
