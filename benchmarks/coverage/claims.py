"""How often a comparison's answer claims a difference: between equals, and where there is one."""

import numpy as np

import fourfold as ff
from benchmarks.coverage import binormal
from benchmarks.pages import table

SAMPLES, PREVALENCE, AUC = 10_000, 0.3, 0.85
SIZES = (60, 300, 2000)


def answers(first, second):
    return {"pred": first >= 0.4, "baseline": second >= 0.4}


def scores(first, second):
    return {"score": first, "baseline_score": second}


SIDES = {
    "Answers: recall and specificity": answers,
    "Scores: the AUC": scores,
    "Answers with costs: the cost": lambda *sides: answers(*sides) | {"cost_fn": 5},
}


def claims(sides, size, correlation, baseline_auc=AUC, samples=SAMPLES):
    random, claimed = np.random.default_rng([size, round(10 * correlation)]), 0
    for _ in range(samples):
        truth, noise = random.random(size) < PREVALENCE, random.normal(size=size)
        noises = noise, binormal.correlated(random, noise, correlation)
        risks = (
            binormal.probabilities(each + binormal.separation(auc) * truth, PREVALENCE, auc)
            for each, auc in zip(noises, (AUC, baseline_auc), strict=True)
        )
        claimed += ff.compare(truth, **sides(*risks)).primary.conclusion != "not_shown"
    return f"{claimed / samples:.1%}"


def study():
    rows = [
        [
            name,
            correlation,
            *(claims(sides, size, correlation) for size in SIZES),
            claims(sides, 300, correlation, 0.75, SAMPLES // 25),
        ]
        for name, sides in SIDES.items()
        for correlation in (0.3, 0.8)
    ]
    equal = (f"Equal, n = {size:,}" for size in SIZES)
    return table(["Sides and primary measures", "ρ", *equal, "AUC 0.75, n = 300"], rows)
