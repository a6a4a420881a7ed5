"""Synthetic fraud: a threshold for each payment, against the best single threshold."""

import numpy as np
from scipy.special import expit

import fourfold as ff
from benchmarks.coverage.scoring import coverage, coverage_of_each, percent
from benchmarks.pages import table

SAMPLES, POPULATION, REVIEW = 200, 2_000_000, 5
# Payments, the σ of their lognormal amounts, and what is added to the model's log odds.
SETTINGS = [(2000, 1.2, 0), (10_000, 1.2, 0), (5000, 1.5, 0), (5000, 0.3, 0), (5000, 1.2, 2)]


def payments(random, size, sigma, shift):
    odds = random.normal(-3.4, 1.4, size)
    return random.random(size) < expit(odds), expit(odds + shift), random.lognormal(4, sigma, size)


def study():
    rows = []
    for seed, (size, *kind) in enumerate(SETTINGS):
        random = np.random.default_rng(seed)
        _fraud, score, amount = payments(random, POPULATION, *kind)
        order = np.argsort(score)
        score, amount = score[order], amount[order]
        risk = expit(np.log(score / (1 - score)) - kind[1])
        missed, reviewed = risk * amount, (1 - risk) * REVIEW
        own = np.where(score >= REVIEW / (REVIEW + amount), reviewed, missed).mean()
        by_rank = (np.r_[0, (missed - reviewed).cumsum()] + reviewed.sum()) / POPULATION
        found, single = [], []
        for _ in range(SAMPLES):
            fraud, p, costs = payments(random, size, *kind)
            choice = ff.choose_threshold(fraud, p, cost_fn_column=costs, cost_fp=REVIEW)
            found.append(choice.by_cost)
            single.append(by_rank[score.searchsorted(choice.threshold)])
        differences = [each.difference for each in found]
        rows.append(
            [
                f"{size:,}, {kind[0]}, {'too high' if kind[1] else 'calibrated'}",
                f"{1 - own / np.mean(single):.0%}",
                f"{-np.mean([each.value for each in differences]) / np.mean(single):.0%}",
                coverage((each.cost for each in found), own),
                coverage_of_each(zip(differences, own - np.array(single), strict=True)),
                percent([each.high < 0 for each in differences]),
                percent([each.miscalibrated for each in found]),
            ]
        )
    header = ["Payments, σ, risks", "True saving", "Reported saving", "`cost`", "`difference`"]
    return table([*header, "Said to be cheaper", "`miscalibrated`"], rows)
