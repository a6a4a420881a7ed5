"""The metrics with a parameter, on continuous and on tied scores."""

import math

import numpy as np
from scipy import special

import fourfold as ff
from benchmarks.coverage import binormal
from benchmarks.coverage.scoring import coverage
from benchmarks.pages import table

SAMPLES = 500
NAMES = (
    *("recall@fpr=1%", "specificity@recall=95%", "precision@recall=80%", "recall@precision=70%"),
    *("precision@top=100", "recall@top=100", "roc_auc@fpr=10%"),
)
# Tied scores are floored to these. In the worst case, the false positive rate at one of them is
# just over 1%, so that half the samples take it for a threshold that meets the condition.
TIES = np.arange(-3, 6, 0.5)
WORST = TIES + (-special.ndtri(0.0101)) % 0.5


def floored(scores, edges):
    return scores if edges is None else np.searchsorted(edges, scores).astype(float)


def true_values(size, prevalence, auc, edges):
    cuts = np.r_[np.inf, (np.linspace(-8, 10, 36_001) if edges is None else edges)[::-1], -np.inf]
    recall, fpr = special.ndtr(binormal.separation(auc) - cuts), special.ndtr(-cuts)
    alerts = prevalence * recall + (1 - prevalence) * fpr
    precision = prevalence * recall / np.maximum(alerts, 1e-300)
    in_top, start = np.interp(100 / size, alerts, recall), np.linspace(0, 0.1, 10_001)
    area = np.trapezoid(np.interp(start, fpr, recall), start)
    values = (
        recall[fpr <= 0.01].max(),
        1 - fpr[recall >= 0.95].min(),
        precision[recall >= 0.8].max(),
        recall[precision >= 0.7].max(initial=0),
        in_top * prevalence * size / 100,
        in_top,
        (1 + (area - 0.005) / 0.095) / 2,
    )
    return dict(zip(NAMES, values, strict=True))


def column(size, prevalence, auc, edges, samples=SAMPLES):
    random, found = np.random.default_rng(0), []
    for _ in range(samples):
        truth, scores = binormal.sample(random, size, prevalence, auc)
        result = ff.evaluate(truth, score=floored(scores, edges))
        found.append([result[name] for name in NAMES])
    return _covered(found, true_values(size, prevalence, auc, edges))


def _covered(found, truths):
    return [
        coverage(estimates, truths[name]) if any(map(math.isfinite, estimates)) else "-"
        for name, estimates in zip(NAMES, zip(*found, strict=True), strict=True)
    ]


def _table(columns):
    rows = zip((f"`{name}`" for name in NAMES), *columns.values(), strict=True)
    return table(["Metric", *columns], [list(row) for row in rows])


def study():
    settings = {"300, 0.8": (300, 0.2, 0.8), "3,000, 0.95": (3000, 0.1, 0.95)}
    return _table(
        {
            f"{name}, {kind}": column(*setting, edges)
            for kind, edges in (("continuous", None), ("tied", TIES), ("worst tie", WORST))
            for name, setting in settings.items()
        }
    )


def design_column(design, edges=None, samples=300, size=2000, prevalence=0.15, auc=0.9):
    random, found = np.random.default_rng(0), []
    truths = true_values(size, 0.05 if design == "prevalence" else prevalence, auc, edges)
    for _ in range(samples):
        result = _result(design, random, size, prevalence, auc, edges)
        found.append([result[name] for name in NAMES])
    if design == "difference":
        theirs = true_values(size, prevalence, auc - 0.03, edges)
        truths = {name: truths[name] - theirs[name] for name in NAMES}
    return _covered(found, truths)


def _result(design, random, size, prevalence, auc, edges):
    truth, noise = random.random(size) < prevalence, random.normal(size=size)
    if design == "clusters":
        cluster = np.arange(size) // 20
        noise = np.sqrt(0.7) * noise + np.sqrt(0.3) * random.normal(size=size // 20)[cluster]
    raw = noise + binormal.separation(auc) * truth
    scores = floored(raw, edges)
    if design == "clusters":
        return ff.evaluate(truth, score=scores, cluster=cluster)
    if design == "weights":
        weight = np.where(raw > 1.5, 1, 5)
        kept = random.random(size) < 1 / weight
        return ff.evaluate(truth[kept], score=scores[kept], weight=weight[kept])
    if design == "prevalence":
        return ff.evaluate(truth, score=scores).at_prevalence(0.05)
    other = binormal.correlated(random, noise, 0.9) + binormal.separation(auc - 0.03) * truth
    return ff.compare(truth, score=scores, baseline_score=floored(other, edges)).differences


def design_study():
    designs = ("clusters", "weights", "prevalence", "difference")
    columns = {design.capitalize(): design_column(design) for design in designs}
    return _table(columns | {"Difference, worst tie": design_column("difference", WORST)})
