"""How often a leaderboard keeps the true best, and its first classifier's interval holds."""

import numpy as np
from scipy import special

import fourfold as ff
from benchmarks.coverage import binormal
from benchmarks.coverage.scoring import mean_width, shown
from benchmarks.pages import table

SAMPLES = 500
# Classifiers, cases, prevalence, the others' gap in AUC, the noises' correlation, and the options.
SETTINGS = {
    "2 equal scores, 200 cases": (2, 200, 0.3, 0, 0.5, {}),
    "10 equal scores, 200 cases": (10, 200, 0.3, 0, 0.5, {}),
    "10 equal, independent, 20 positives": (10, 400, 0.05, 0, 0, {}),
    "10 scores, the others 0.05 behind": (10, 1000, 0.3, 0.05, 0.5, {}),
    "5 equal, by average precision": (5, 300, 0.1, 0, 0.5, {"metric": "average_precision"}),
    "5 equal, by balanced accuracy": (5, 200, 0.3, 0, 0.5, {"metric": "balanced_accuracy"}),
    "5 equal, 60 clusters of 4 copies": (5, 60, 0.4, 0, 0.5, {"cluster": np.arange(60).repeat(4)}),
}


def row(count, size, prevalence, gap, correlation, options):
    random, aucs = np.random.default_rng(0), np.array([0.85, *[0.85 - gap] * (count - 1)])
    metric, cut = options.get("metric", "roc_auc"), special.ndtri(0.8)
    truths = [binormal.true_values(prevalence, auc, cut)[metric] for auc in aucs]
    kept = held = contenders = 0
    widths = []
    copies = len(options.get("cluster", range(size))) // size
    for _ in range(SAMPLES):
        truth, shared = random.random(size) < prevalence, random.normal(size=size)
        noises = binormal.correlated(random, np.tile(shared, (count, 1)), np.sqrt(correlation))
        scores = (noises + np.outer(binormal.separation(aucs), truth)).repeat(copies, axis=1)
        named = {str(at): score for at, score in enumerate(scores)}
        board = ff.rank(truth.repeat(copies), score=named, threshold=cut, **options)
        first = board.classifiers[0]
        kept += board["0"].could_be_best
        held += first[metric].low <= truths[int(first.name)] <= first[metric].high
        widths.append(first[metric].high - first[metric].low)
        contenders += sum(each.could_be_best for each in board.classifiers)
    best, interval = (shown(100 * times / SAMPLES, 93) for times in (kept, held))
    return [best, f"{interval} ({mean_width(widths)})", f"{contenders / SAMPLES:.1f}"]


def study():
    rows = [[name, *row(*setting)] for name, setting in SETTINGS.items()]
    return table(["Setting", "True best kept", "First one's interval", "Could be best"], rows)
