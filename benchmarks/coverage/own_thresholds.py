"""Synthetic fraud: a threshold for each payment, against the best single threshold."""

import numpy as np
from scipy.special import expit

import fourfold as ff
from benchmarks.coverage.scoring import coverage, coverage_of_each, percent
from benchmarks.pages import table

SAMPLES, POPULATION, REVIEW = 100, 2_000_000, 5
# Payments, and the σ of their lognormal amounts.
SETTINGS = [(10_000, 1.2), (5000, 0.3)]


def payments(random, size, sigma):
    risk = expit(random.normal(-3.4, 1.4, size))
    return random.random(size) < risk, risk, random.lognormal(4, sigma, size)


def study():
    rows = []
    for seed, (size, sigma) in enumerate(SETTINGS):
        random = np.random.default_rng(seed)
        _fraud, score, amount = payments(random, POPULATION, sigma)
        order = np.argsort(score)
        score, amount = score[order], amount[order]
        missed, reviewed = score * amount, (1 - score) * REVIEW
        own = np.where(score >= REVIEW / (REVIEW + amount), reviewed, missed).mean()
        by_rank = (np.r_[0, (missed - reviewed).cumsum()] + reviewed.sum()) / POPULATION
        found, single = [], []
        for _ in range(SAMPLES):
            fraud, p, costs = payments(random, size, sigma)
            choice = ff.choose_threshold(fraud, p, cost_fn_column=costs, cost_fp=REVIEW)
            found.append(choice.by_cost)
            single.append(by_rank[score.searchsorted(choice.threshold)])
        differences = [each.difference for each in found]
        rows.append(
            [
                f"{size:,}, {sigma}",
                f"{1 - own / np.mean(single):.0%}",
                f"{-np.mean([each.value for each in differences]) / np.mean(single):.0%}",
                coverage((each.cost for each in found), own),
                coverage_of_each(zip(differences, own - np.array(single), strict=True)),
                percent([each.high < 0 for each in differences]),
            ]
        )
    header = ["Payments, σ", "True saving", "Reported saving", "`cost`", "`difference`"]
    return table([*header, "Said to be cheaper"], rows)
