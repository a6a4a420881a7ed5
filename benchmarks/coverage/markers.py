"""Bands between cut-offs, the band of a ROC curve, and what `choose_zones` expects on new data."""

import numpy as np
from scipy.special import ndtr, ndtri

import fourfold as ff
from benchmarks.coverage import binormal
from benchmarks.coverage.scoring import shown
from benchmarks.coverage.threshold import clustered, independent, weighted
from benchmarks.pages import table

AUC, STATED = 0.85, 0.05
SHIFT = binormal.separation(AUC)
CUTOFFS, RATES = [0, 0.75, 1.5], np.array([0.05, 0.2, 0.5])
# How the cases are drawn, the positives, the negatives, and the number of samples.
SETTINGS = {
    "30 and 90": (independent, 30, 90, 2000),
    "300 and 900": (independent, 300, 900, 2000),
    "90 and 270, in clusters of 3": (clustered, 90, 270, 400),
    "300 and 900, weighted": (weighted, 300, 900, 400),
}


def _holds(estimate, true):
    return estimate.low <= true <= estimate.high


def _samples(draw, positives, negatives, samples):
    random = np.random.default_rng([positives, negatives])
    return (draw(random, positives, negatives, AUC) for _ in range(samples))


def _percentages(held):
    return [shown(100 * share, 93) for share in np.nanmean(held, axis=0)]


def band_study():
    """At a stated prevalence, a post-test probability holds just when its ratio does."""
    edges = np.array([-np.inf, *CUTOFFS, np.inf])
    of_positives, of_negatives = np.diff(ndtr(edges - SHIFT)), np.diff(ndtr(edges))
    shares = STATED * of_positives + (1 - STATED) * of_negatives
    rows = []
    for name, setting in SETTINGS.items():
        held = []
        for truth, score, design in _samples(*setting):
            bands = ff.evaluate(
                truth, score=score, cutoff=CUTOFFS, prevalence=STATED, **design
            ).bands
            ratios = [each.likelihood_ratio for each in bands]
            held.append([*map(_holds, ratios, of_positives / of_negatives)])
            held[-1] += map(_holds, (each.share for each in bands), shares)
        rows.append([name, *_percentages(held)])
    names = [f"{figure} {band}" for figure in ("Ratio", "Share") for band in range(1, 5)]
    return table(["Positives and negatives", *names], rows)


def roc_study():
    true, rows = ndtr(SHIFT + ndtri(RATES)), []
    for name, setting in SETTINGS.items():
        held = []
        for truth, score, design in _samples(*setting):
            across, *limits = ff.evaluate(truth, score=score, **design).curve("roc_band").values()
            low, high = (np.interp(RATES, across, each) for each in limits)
            held.append((low <= true) & (true <= high))
        rows.append([name, *_percentages(held)])
    return table(["Positives and negatives", *(f"At {rate:.0%} FPR" for rate in RATES)], rows)


def zone_study():
    """Errors are in points, against the true rates at the chosen thresholds."""
    rows = []
    for name, (draw, positives, negatives, samples) in SETTINGS.items():
        errors, held = [], []
        for truth, score, design in _samples(draw, positives, negatives, min(samples, 1000)):
            zones = ff.choose_zones(truth, score, **design)
            at = np.array([zones.rule_out, zones.rule_in])
            recall, specificity = ndtr(SHIFT - at), ndtr(at)
            true = {
                "recall": recall[0],
                "lr_negative": (1 - recall[0]) / specificity[0],
                "specificity": specificity[1],
                "lr_positive": recall[1] / (1 - specificity[1]),
            }
            expected = zones.on_new_data
            held.append([_holds(expected[metric], value) for metric, value in true.items()])
            errors.append([expected[m].value - true[m] for m in ("recall", "specificity")])
        biases = (f"{100 * error:+.1f}" for error in np.mean(errors, axis=0))
        rows.append([name, *biases, *_percentages(held)])
    header = ["Positives and negatives", "Error of the recall", "Error of the specificity"]
    return table([*header, "Recall", "LR−", "Specificity", "LR+"], rows)
