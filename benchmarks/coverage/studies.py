"""Intervals for several studies, beside adding them up; and how often `rows_disagree` fires."""

import numpy as np
from scipy import special

import fourfold as ff
from benchmarks.coverage.cautions import fired
from benchmarks.coverage.scoring import coverage, shown
from benchmarks.pages import table

SAMPLES = 300
RECALL, SPECIFICITY = 0.85, 0.9
# Studies, tau, the mean numbers of positives and negatives, and the correlation of the log odds.
SETTINGS = [
    (2, 0.5, 50, 150, -0.4),
    (3, 1.0, 50, 150, -0.4),
    (5, 0.1, 50, 150, -0.4),
    (5, 1.0, 50, 150, -0.4),
    (13, 0.1, 50, 150, -0.4),
    (13, 1.5, 50, 150, -0.4),
    (13, 0.7, 3, 300, -0.4),
    (13, 0.7, 50, 150, 0.4),
    (13, 0.5, 100_000, 1_000_000, -0.4),
    (30, 0.7, 50, 150, -0.4),
]


def rates(random, number, tau, correlation, typical=(RECALL, SPECIFICITY)):
    covariance = tau**2 * np.array([[1, correlation], [correlation, 1]])
    return special.expit(random.multivariate_normal(special.logit(typical), covariance, number)).T


def counts(random, true_rates, positives, negatives):
    sizes = random.lognormal(-0.18, 0.6, true_rates.shape[1])  # their mean is 1
    trials = random.poisson(np.outer([positives, negatives], sizes))
    hits = random.binomial(trials, true_rates)
    (tp, tn), (fn, fp) = hits, trials - hits
    return {"name": np.arange(len(tp)), "tp": tp, "fp": fp, "fn": fn, "tn": tn}


def row(number, tau, positives, negatives, correlation):
    random = np.random.default_rng(0)
    truths = {"recall": RECALL, "specificity": SPECIFICITY, "youden": RECALL + SPECIFICITY - 1}
    pooled, added, new = {name: [] for name in truths}, [], {"recall": [], "specificity": []}
    for _ in range(SAMPLES):
        data = counts(random, rates(random, number, tau, correlation), positives, negatives)
        result = ff.evaluate(data=data, study="name")
        for name, estimates in pooled.items():
            estimates.append(result[name])
        added.append(ff.evaluate(data=data).specificity)
        for name, each in result.between_studies.by_metric.items():
            # The share of all possible new studies that the interval holds.
            limits = special.logit([each.new_study.low, each.new_study.high])
            new[name].append(np.diff(special.ndtr((limits - special.logit(truths[name])) / tau)))
    return [
        *(number, tau, f"{positives:,}", correlation),
        *(coverage(pooled[name], truth) for name, truth in truths.items()),
        *(shown(100 * np.nanmean(held), 93) for held in new.values()),
        coverage(added, SPECIFICITY),
    ]


def study():
    header = ["Studies", "Tau", "Positives", "Correlation", "`recall`", "`specificity`", "`youden`"]
    header += ["New study, `recall`", "New study, `specificity`", "Added up, `specificity`"]
    return table(header, [row(*setting) for setting in SETTINGS])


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
    rows = [
        [number, f"{positives:,}", f"{negatives:,}", "{}, {}".format(*typical)]
        + [share(number, positives, negatives, typical, tau) for tau in (0, 0.5)]
        for number, positives, negatives, typical in settings
    ]
    header = ["Rows", "Positives", "Negatives", "Recall, specificity", "Rows agree", "Tau 0.5"]
    return table(header, rows)
