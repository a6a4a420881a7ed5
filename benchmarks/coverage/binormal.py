"""Scores that are normal in each class, with unit variance."""

import numpy as np
from scipy import optimize, special, stats

import fourfold as ff
from benchmarks.coverage.scoring import coverage
from fourfold.core.confusion import Table
from fourfold.core.metric import Parameters
from fourfold.stats.registry import COUNT_METRICS


def separation(auc):
    return np.sqrt(2) * special.ndtri(auc)


def sample(random, size, prevalence, auc):
    truth = random.random(size) < prevalence
    return truth, random.normal(size=size) + separation(auc) * truth


def correlated(random, noise, correlation):
    return correlation * noise + np.sqrt(1 - correlation**2) * random.normal(size=noise.shape)


def probabilities(scores, prevalence, auc, extremeness=1):
    shift = separation(auc)
    logit = special.logit(prevalence) + shift * scores - shift**2 / 2
    return special.expit(np.clip(extremeness * logit, -700, 35))


def true_values(prevalence, auc, threshold=0, extremeness=1):
    """Every metric in the population, with a miss costing 10. Scores need integration."""
    grid, shift = np.linspace(-8, 12, 40_001), separation(auc)
    positives = prevalence * stats.norm.pdf(grid - shift) * (grid[1] - grid[0])
    negatives = (1 - prevalence) * stats.norm.pdf(grid) * (grid[1] - grid[0])
    found, false = prevalence * stats.norm.sf(grid - shift), (1 - prevalence) * stats.norm.sf(grid)
    p = probabilities(grid, prevalence, auc, extremeness)

    def excess(intercept):
        return (positives + negatives) @ special.expit(intercept + special.logit(p)) - prevalence

    recall, specificity = special.ndtr(shift - threshold), special.ndtr(threshold)
    table = Table.of(recall, 1 - specificity, 1 - recall, specificity).at_prevalence(prevalence)
    return {
        **{name: m.value(table, Parameters(cost_fn=10)) for name, m in COUNT_METRICS.items()},
        "roc_auc": auc,
        "average_precision": positives @ (found / (found + false)) / prevalence,
        "brier": positives @ (1 - p) ** 2 + negatives @ p**2,
        "log_loss": -positives @ np.log(p) - negatives @ np.log1p(-p),
        "calibration_intercept": optimize.brentq(excess, -10, 10),
        "calibration_slope": 1 / extremeness,
        "observed_expected": prevalence / ((positives + negatives) @ p),
        "ici": np.abs(positives - (positives + negatives) * p).sum(),
        "recalibration_intercept": 0,
    }


def comparison(truth, noises, prevalence, aucs, threshold, labelled=None, **options):
    """Two calibrated scores, each with its predictions at the same point of the raw scale."""
    raw = [noise + separation(auc) * truth for noise, auc in zip(noises, aucs, strict=True)]
    scores = [probabilities(x, prevalence, auc) for x, auc in zip(raw, aucs, strict=True)]
    pred, baseline = (x >= threshold for x in raw)
    if labelled is not None:
        truth, options = np.where(labelled, truth, np.nan), options | {"partly_labelled": True}
    return ff.compare(
        truth, pred, score=scores[0], baseline=baseline, baseline_score=scores[1], **options
    )


def coverages(comparisons, names, prevalence, aucs, threshold, aim):
    """For each name: the candidate's metric, or with `.diff` its difference from the baseline."""
    first, second = (true_values(prevalence, auc, threshold) for auc in aucs)
    return [
        coverage((c.differences[m] for c in comparisons), first[m] - second[m], aim)
        if (m := name.removesuffix(".diff")) != name
        else coverage((c.candidate[m] for c in comparisons), first[m], aim)
        for name in names
    ]
