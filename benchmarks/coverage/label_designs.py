"""Partly labelled samples whose cases are in clusters, or have sampling weights."""

from typing import NamedTuple

import numpy as np
from sklearn.metrics import confusion_matrix, roc_auc_score

import fourfold as ff
from benchmarks.coverage.scoring import coverage
from benchmarks.pages import table

SAMPLES, POPULATION, CUT = 500, 2_000_000, 1.0
NAMES = ("recall", "specificity", "precision", "npv", "prevalence", "f1", "roc_auc")
DIFFERENCES = ("recall", "f1", "roc_auc")


class Setting(NamedTuple):
    name: str
    cases: int
    in_a_cluster: int = 1
    # Whether a cluster's cases share their luck in getting a label.
    labelled_together: bool = False
    # "sites": the harder site is sampled four times less. "spread": lognormal weights.
    weights: str | None = None


SETTINGS = [
    Setting("100 clusters of 6", 600, 6),
    Setting("500 clusters of 6", 3000, 6),
    Setting("300 clusters of 6, labelled together", 1800, 6, labelled_together=True),
    Setting("Two sites, 600 cases", 600, weights="sites"),
    Setting("Two sites, 3,000 cases", 3000, weights="sites"),
    Setting("Lognormal weights, 1,800 cases", 1800, weights="spread"),
    Setting("Two sites, 300 clusters of 6", 1800, 6, weights="sites"),
]


def drawn(random, setting, size):
    """The truth, two scores and the weights. A cluster shares half of each kind of luck."""
    each = setting.in_a_cluster

    def normal():
        shared = random.normal(size=size // each).repeat(each)
        return (shared + random.normal(size=size)) / np.sqrt(2)

    is_hard = (setting.weights == "sites") & (random.random(size // each) < 0.3).repeat(each)
    weight = np.where(is_hard, 4.0, 1.0)
    if setting.weights == "spread":
        weight = random.lognormal(0, 0.7, size)
    truth, noise = normal() > 0.8, normal()
    signal = np.where(is_hard, 1.2, 1.8) * truth
    return truth, signal + noise, 0.8 * signal + 0.8 * noise + 0.6 * normal(), weight


def true_values(truth, score, weight):
    tn, fp, fn, tp = confusion_matrix(truth, score >= CUT, sample_weight=weight).ravel()
    shares = tp / (tp + fn), tn / (tn + fp), tp / (tp + fp), tn / (tn + fn)
    more = (tp + fn) / weight.sum(), 2 * tp / (2 * tp + fp + fn)
    auc = roc_auc_score(truth, score, sample_weight=weight)
    return dict(zip(NAMES, (*shares, *more, auc), strict=True))


def compared(random, setting):
    size, each = setting.cases, setting.in_a_cluster
    truth, new, old, weight = drawn(random, setting, size)
    luck = random.random(size // each).repeat(each)
    luck = luck if setting.labelled_together else random.random(size)
    labelled = luck < np.where(np.maximum(new, old) >= CUT, 0.6, 0.2)
    result = ff.compare(
        np.where(labelled, truth, np.nan),
        score=new,
        baseline_score=old,
        threshold=CUT,
        baseline_threshold=CUT,
        partly_labelled=True,
        cluster=np.arange(size) // each if each > 1 else None,
        weight=weight if setting.weights else None,
    )
    own = result.candidate
    return [*(own[name] for name in NAMES), *(result.differences[name] for name in DIFFERENCES)]


def study():
    rows = []
    for seed, setting in enumerate(SETTINGS):
        random = np.random.default_rng(seed)
        truth, *scores, weight = drawn(random, setting, POPULATION // 6 * 6)
        new, old = (true_values(truth, score, weight) for score in scores)
        values = [*new.values(), *(new[name] - old[name] for name in DIFFERENCES)]
        found = zip(*(compared(random, setting) for _ in range(SAMPLES)), strict=True)
        rows.append([setting.name, *map(coverage, found, values)])
    header = [*(f"`{n}`" for n in NAMES), *(f"`{n}.diff`" for n in DIFFERENCES)]
    return table(["Sample", *header], rows)
