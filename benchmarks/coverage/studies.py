"""Intervals for several studies; and how often `rows_disagree` fires."""

from functools import cache

import numpy as np
from matplotlib.path import Path
from scipy import special

import fourfold as ff
from benchmarks.coverage.cautions import fired
from benchmarks.coverage.scoring import coverage, shown
from benchmarks.pages import table
from fourfold.core.estimate import Confidence
from fourfold.stats.meta_analysis import SummaryPoint

SAMPLES = 400
RECALL, SPECIFICITY = 0.85, 0.9
# Studies, tau, the mean numbers of positives and negatives, and the correlation of the log odds.
SETTINGS = [
    (2, 0.7, 30, 90, -0.4),
    (2, 1.0, 300, 900, -0.4),
    (3, 1.0, 30, 90, -0.4),
    (3, 0.7, 300, 900, 0),
    (5, 0.1, 30, 90, -0.4),
    (5, 1.0, 30, 90, -0.4),
    (5, 0.7, 300, 900, -0.4),
    (13, 0.1, 30, 90, -0.4),
    (13, 1.5, 30, 90, -0.4),
    (13, 0.7, 3, 300, -0.4),
    (13, 0.7, 30, 90, 0.4),
    (13, 0.7, 30, 90, -0.8),
    (13, 0.7, 300, 900, -0.8),
    (13, 0.7, 300, 900, 0),
    (13, 0.5, 100_000, 1_000_000, -0.4),
    (30, 0.7, 30, 90, -0.4),
]
SETTING = ["Studies", "Tau", "Positives", "Correlation"]
TRUTHS = {
    "recall": RECALL,
    "specificity": SPECIFICITY,
    "youden": RECALL + SPECIFICITY - 1,
    "lr_positive": RECALL / (1 - SPECIFICITY),
    "odds_ratio": RECALL * SPECIFICITY / (1 - RECALL) / (1 - SPECIFICITY),
}


def rates(random, number, tau, correlation, typical=(RECALL, SPECIFICITY)):
    covariance = tau**2 * np.array([[1, correlation], [correlation, 1]])
    return special.expit(random.multivariate_normal(special.logit(typical), covariance, number)).T


def counts(random, true_rates, positives, negatives):
    sizes = random.lognormal(-0.18, 0.6, true_rates.shape[1])  # their mean is 1
    trials = random.poisson(np.outer([positives, negatives], sizes))
    hits = random.binomial(trials, true_rates)
    (tp, tn), (fn, fp) = hits, trials - hits
    return {"name": np.arange(len(tp)), "tp": tp, "fp": fp, "fn": fn, "tn": tn}


def regions_hold(data, new_studies):
    """Whether the confidence region holds the truth, and the share that the other one holds."""
    tables = np.column_stack([data[cell] for cell in ("tp", "fp", "fn", "tn")])
    point, confidence = SummaryPoint.of(tables[tables.any(axis=1)], False), Confidence()
    return (
        Path(point.confidence_region(confidence).T).contains_point((RECALL, SPECIFICITY)),
        Path(point.prediction_region(confidence).T).contains_points(new_studies.T).mean(),
    )


@cache
def rows(number, tau, positives, negatives, correlation):
    """The setting's row in the table of summary estimates, and in that of the spread."""
    random = np.random.default_rng(0)
    new_studies = rates(np.random.default_rng(1), 2000, tau, correlation)
    pooled, held, effects = {name: [] for name in TRUTHS}, [], []
    for _ in range(SAMPLES):
        data = counts(random, rates(random, number, tau, correlation), positives, negatives)
        result = ff.evaluate(data=data, study="name")
        for name, estimates in pooled.items():
            estimates.append(result[name])
        between = result.between_studies
        ranges = zip(between.by_metric.values(), new_studies, strict=True)
        low, high = np.array([between.correlation_low, between.correlation_high], float)
        held.append(
            [
                *(np.mean((v.new_study.low <= r) & (r <= v.new_study.high)) for v, r in ranges),
                *regions_hold(data, new_studies),
                between.recall.tau.low <= tau <= between.recall.tau.high,
                low <= correlation <= high,
            ]
        )
        effects.append(bool(between.threshold_effect))
    setting = [number, tau, f"{positives:,}", correlation]
    summary = [coverage(pooled[name], truth) for name, truth in TRUTHS.items()]
    spread = [shown(100 * share, 93) for share in np.mean(held, axis=0)]
    spread[-1] = spread[-1] if number > 2 else ""
    return (
        [*setting, *summary],
        [*setting, *spread, f"{np.mean(effects):.1%}"],
    )


def study():
    header = [*SETTING, *(f"`{name}`" for name in TRUTHS)]
    return table(header, [rows(*setting)[0] for setting in SETTINGS])


def spread_study():
    header = [*SETTING, "New study, `recall`", "New study, `specificity`", "Confidence region"]
    header += ["Prediction region", "`tau`", "`correlation`", "Threshold effect called"]
    return table(header, [rows(*setting)[1] for setting in SETTINGS])


def disagreement_study():
    def share(number, positives, negatives, typical, tau):
        def run(random):
            true_rates = rates(random, number, tau, 0, typical)
            ff.evaluate(data=counts(random, true_rates, positives, negatives))

        return f"{fired(run, 'rows_disagree'):.1%}"

    usual, nearly_perfect = (RECALL, SPECIFICITY), (0.99, 0.998)
    settings = [
        (2, 50, 150, usual),
        (2, 50, 150, nearly_perfect),
        (13, 50, 150, usual),
        (13, 3, 300, usual),
        (30, 5000, 15_000, usual),
    ]
    found = [
        [number, f"{positives:,}", f"{negatives:,}", "{}, {}".format(*typical)]
        + [share(number, positives, negatives, typical, tau) for tau in (0, 0.5)]
        for number, positives, negatives, typical in settings
    ]
    header = ["Rows", "Positives", "Negatives", "Recall, specificity", "Rows agree", "Tau 0.5"]
    return table(header, found)
